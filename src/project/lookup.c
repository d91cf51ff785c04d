/* lookup.c - finding a project's resources by id and by table name. */
#include "base/buf.h"
#include "base/data.h"
#include "project/project.h"

const Resource *project_find(const Project *project, Str id) {
    return map_get(&project->by_id, id);
}

const Resource *project_find_twin(const Project *project, const Resource *other) {
    const ResourceVec *all = &project->resources;
    const Resource *beside = other->index < all->len ? all->items[other->index] : NULL;
    return beside && str_eq(beside->id, other->id) ? beside : project_find(project, other->id);
}

static void add_key_part(Buf *key, Str part) {
    if (key->len && part.len)
        buf_add_char(key, '.');
    buf_add(key, part);
}

Str project_table_key(Arena *out, const Project *project, const Str *parts, size_t count) {
    Buf key = {out};
    if (count < 3)
        add_key_part(&key, project->default_database);
    if (count < 2)
        add_key_part(&key, project->default_schema);
    for (size_t i = 0; i < count; i++)
        add_key_part(&key, parts[i]);
    return buf_str(&key);
}

const Resource *project_find_table(const Project *project, Str table_key) {
    return map_get(&project->by_table_key, table_key);
}

bool project_doubts_setting(const Resource *resource, const char *key) {
    for (size_t i = 0; i < data_len(resource->config); i++) {
        Str rest = data_key_at(resource->config, i);
        if (str_is(str_take_until(&rest, ' '), key) && str_ends_with(rest, STR("(unrendered)")))
            return true;
    }
    return false;
}

bool project_doubt_is_clock(Str doubt) {
    static const char *const clocks[] = {"run_started_at", "invocation_id", "now(", "today("};
    for (size_t i = 0; i < COUNTOF(clocks); i++)
        if (str_find(doubt, str_from(clocks[i])) != STR_NOT_FOUND)
            return true;
    return false;
}
