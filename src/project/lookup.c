/* lookup.c - finding a project's resources by id and by table name. */
#include "base/buf.h"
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
