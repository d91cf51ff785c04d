/* tasks_in_dbt.c - the relations of tasks' SQL, linked to those of a dbt project. */
#include "base/path.h"
#include "base/yaml.h"
#include "project/plain/table_names.h"
#include "project/plain/tasks.h"

typedef struct {
    Arena *arena;
    const Project *project;
    TableNames names;
    Map by_key;  /* dbt's relations */
    Map schemas; /* in lower case; a table that is said to be in one of these is there or nowhere */
} Linker;

static const Resource *find_in_dbt(Linker *linker, Resource *reader, const Mention *mention,
                                   bool may_assume) {
    Arena *arena = linker->arena;
    const StrVec *names = &mention->names;
    Str key = project_table_key(arena, linker->project, mention->keys.items, names->len);
    const Resource *found = map_get(&linker->by_key, key);
    if (found)
        return found;
    Str schema = names->len > 1 ? names->items[names->len - 2] : (Str){0};
    found = table_names_find(&linker->names, schema, vec_last(names),
                             may_assume && !map_find(&linker->schemas, str_lower(arena, schema)));
    if (found && found->kind == RESOURCE_SOURCE && schema.len > 0 &&
        !table_names_is_in(found, schema))
        return NULL;
    if (found)
        map_put(arena, &reader->assumed_keys, key, &found->table_key);
    return found;
}

static void link_reads(Linker *linker, Event *event) {
    Resource *reader = &event->relation->resource;
    for (size_t i = 0; i < event->step->reads.len; i++) {
        const Mention *mention = &event->step->reads.items[i];
        Link *link = &event->reads[i];
        bool is_sure = !diag_failed(&event->step->error) || mention->keys.len > 1;
        if (!link->relation && link->schema.len == 0)
            link->outside = find_in_dbt(linker, reader, mention, is_sure);
        else if (link->relation && link->relation->stands_for)
            link->outside = find_in_dbt(linker, reader, mention, true);
        if (link->outside && link->outside->kind == RESOURCE_SOURCE && link->relation)
            link->outside = NULL;
        if (!link->outside)
            continue;
        link->relation = NULL;
        vec_push(linker->arena, &reader->parents, link->outside);
    }
}

/* A task that writes a source is what builds that. One that writes a model only reads it, since
 * dbt has the last word there. Either way it keeps its own name apart. */
static void link_target(Linker *linker, Relation *relation) {
    Arena *arena = linker->arena;
    Resource *resource = &relation->resource;
    Event *first = (Event *)relation->events.items[0];
    if (first->step->kind == STEP_QUERY || relation->temporary)
        return;
    bool creates = false;
    for (size_t i = 0; i < relation->events.len; i++)
        creates |= step_creates(relation->events.items[i]->step);
    const Resource *same = find_in_dbt(linker, resource, &first->step->target, !creates);
    if (table_names_has(&linker->names, resource->name))
        resource->name = str_format(arena, "%.*s:%.*s", STR_ARG(first->file->task_label),
                                    STR_ARG(resource->name));
    if (!same)
        return;
    relation->stands_for = same;
    for (size_t i = 0; i < relation->events.len; i++)
        ((Event *)relation->events.items[i])->target.outside = same;
    if (same->kind == RESOURCE_SOURCE) {
        resource->table_key = same->table_key;
        return;
    }
    resource->table_key = str_concat(arena, resource->table_key, STR(" (by tasks)"));
    resource->identifier = resource->name;
    vec_push(arena, &resource->parents, same);
}

static void link_to_dbt(Arena *arena, const Project *project, const Relations *relations,
                        const DraftVec *drafts) {
    static const char *const system_schemas[] = {"information_schema", "pg_catalog",
                                                 "account_usage"};
    Linker linker = {arena, project, table_names_index(arena, drafts)};
    for (size_t i = 0; i < COUNTOF(system_schemas); i++)
        map_add(arena, &linker.schemas, str_from(system_schemas[i]));
    for (size_t i = 0; i < drafts->len; i++) {
        const Resource *resource = drafts->items[i];
        if (resource->table_key.len > 0 && !map_find(&linker.by_key, resource->table_key))
            map_put(arena, &linker.by_key, resource->table_key, resource);
        if (resource->schema.len > 0)
            map_add(arena, &linker.schemas, str_lower(arena, resource->schema));
    }
    for (size_t i = 0; i < relations->all.len; i++)
        link_target(&linker, relations->all.items[i]);
    for (size_t i = 0; i < relations->events.len; i++)
        if (relations->events.items[i].relation)
            link_reads(&linker, &relations->events.items[i]);
}

static const Data *read_selectors(const ReaderInput *input) {
    Str path = path_join(input->arena, input->options->directory, STR("selectors.yml"));
    Diag reported_when_used = {0};
    const FileContent *content =
        file_tree_exists(input->files, path)
            ? file_tree_read(input->arena, input->files, path, &reported_when_used)
            : NULL;
    return content ? yaml_read(input->arena, path, content->text, &reported_when_used) : NULL;
}

void task_files_finish_dbt(const ReaderInput *input, Project *project, DraftVec *drafts) {
    Arena *arena = input->arena;
    TaskFiles files = task_files_read(input, project, &(SqlFileVec){0});
    Relations relations = relations_gather(arena, project, &files.files);
    if (relations.all.len > 0)
        link_to_dbt(arena, project, &relations, drafts);
    relations_find_feeders(arena, &relations);
    for (size_t i = 0; i < relations.all.len; i++) {
        relation_declare_columns(arena, relations.all.items[i]);
        relation_describe(arena, project, relations.all.items[i]);
        vec_push(arena, drafts, &relations.all.items[i]->resource);
    }
    task_files_describe(&files, &relations, drafts);
    project->selectors = project->workflows ? read_selectors(input) : NULL;
    reader_finish(arena, project, drafts);

    for (size_t i = 0; i < relations.all.len; i++) {
        Relation *relation = relations.all.items[i];
        Str key = relation->resource.table_key;
        if (relation->stands_for && project_find_table(project, key)->kind == RESOURCE_SOURCE)
            map_put(arena, &project->by_table_key, key, &relation->resource);
    }
    relations_index_assumed(arena, &relations, project);
}
