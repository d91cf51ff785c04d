#include "project/plain/plain.h"

#include "base/buf.h"
#include "base/data.h"
#include "base/path.h"
#include "project/plain/tasks.h"

typedef struct {
    SqlFileVec files;
    Map by_path;
} Plain;

typedef struct {
    const ReaderInput *input;
    const Plain *similar;
    SqlFile *files;
} Loader;

/* ---- Files ---- */

/* Hidden folders, installed code and dbt projects hold SQL that is not this project's. */
static bool is_foreign(Arena *arena, const ReaderInput *input, Map *verdicts, Str folder) {
    if (folder.len <= input->options->directory.len)
        return false;
    const MapEntry *known = map_find(verdicts, folder);
    if (known)
        return known->value != NULL;
    Str name = path_basename(folder);
    bool foreign = name.ptr[0] == '.' || str_is(name, "node_modules") ||
                   str_is(name, "site-packages") || str_is(name, "downwind-out") ||
                   is_foreign(arena, input, verdicts, path_dirname(folder)) ||
                   file_tree_exists(input->files, path_join(arena, folder, STR("dbt_project.yml")));
    map_put(arena, verdicts, folder, foreign ? verdicts : NULL);
    return foreign;
}

static StrVec list_files(const ReaderInput *input) {
    StrVec paths = file_tree_list(input->arena, input->files, input->options->directory, ".sql");
    StrVec own = {0};
    Map verdicts = {0};
    for (size_t i = 0; i < paths.len; i++)
        if (!is_foreign(input->arena, input, &verdicts, path_dirname(paths.items[i])))
            vec_push(input->arena, &own, paths.items[i]);
    return own;
}

static void read_file(void *context, size_t index, Worker *worker) {
    const Loader *loader = context;
    SqlFile *file = &loader->files[index];
    file->content = file_tree_read(worker->keep, loader->input->files, file->path, &file->error);
    if (!file->content)
        return;
    const SqlFile *twin = loader->similar ? map_get(&loader->similar->by_path, file->path) : NULL;
    if (twin && twin->content && hash_eq(twin->content->hash, file->content->hash))
        file->steps = twin->steps;
    else
        file->steps = steps_read(worker->keep, worker->scratch, loader->input->options->dialect,
                                 file->content->text);
}

static const Plain *read_files(const ReaderInput *input, const StrVec *paths, Project *project) {
    Plain *plain = NEW(input->arena, Plain);
    for (size_t i = 0; i < paths->len; i++)
        vec_push(input->arena, &plain->files, (SqlFile){paths->items[i]});
    bool alike = input->similar && input->similar->dialect == project->dialect;
    Loader loader = {input, alike ? input->similar->reader : NULL, plain->files.items};
    file_tree_prefetch(input->files, input->pool, paths);
    pool_for(input->pool, paths->len, read_file, &loader);
    for (size_t i = 0; i < paths->len; i++) {
        const SqlFile *file = &plain->files.items[i];
        map_put(input->arena, &plain->by_path, file->path, file);
        if (!file->content)
            vec_push(input->arena, &project->unreadable, (Refusal){.why = file->error});
    }
    return plain;
}

/* ---- Scripts ---- */

/* Whether it does the same wherever it stands among the statements that write. */
static bool is_timeless(const Step *step) {
    static const char *const verbs[] = {"grant", "revoke", "comment", "create index", "analyze"};
    for (size_t i = 0; i < COUNTOF(verbs); i++)
        if (str_starts_with(step->verb, str_from(verbs[i])))
            return true;
    return false;
}

typedef struct {
    Resource resource;
    Buf body; /* its statements, or a routine's overloads */
} Script;

/* A routine is a script of its own, under its bare name. All else belongs to its file's. */
static Resource *add_to_script(Arena *out, const Project *project, Map *scripts,
                               const Event *event) {
    const Mention *routine = &event->step->target;
    bool is_routine = event->step->kind == STEP_SCRIPT && routine->keys.len > 0;
    Str full_name = is_routine ? strvec_join(out, &routine->keys, STR(".")) : event->file->path;
    MapEntry *entry = map_entry(out, scripts, full_name);
    if (!entry->value) {
        Resource resource = {.kind = RESOURCE_SCRIPT,
                             .id = str_concat(out, STR("script."), full_name),
                             .name = is_routine ? vec_last(&routine->names) : full_name,
                             .package = project->name,
                             .place = {event->file->path, event->step->line}};
        entry->value = arena_copy(out, &(Script){resource, {out}}, sizeof(Script));
    }
    Script *script = entry->value;
    buf_add(&script->body, event->step->sql);
    buf_add_c(&script->body, ";\n");
    script->resource.body = buf_str(&script->body);
    return &script->resource;
}

static void add_scripts(Arena *out, const Project *project, const Relations *relations,
                        DraftVec *drafts) {
    Map scripts = {0};
    Hash written = {0}; /* by the file's statements so far */
    for (size_t i = 0; i < relations->events.len; i++) {
        const Event *event = &relations->events.items[i];
        if (i > 0 && event->file != event[-1].file)
            written = (Hash){0};
        if ((!event->relation || event->step->also_script) && event->file->task_label.len == 0) {
            Resource *script = add_to_script(out, project, &scripts, event);
            script->content = hash_mix(script->content, event->step->hash);
            if (!is_timeless(event->step))
                script->content = hash_mix(script->content, written);
            script->source = script->written = script->content;
        }
        /* A name is unique, but a temporary table's may have its file's path. */
        const Relation *target = event->relation;
        if (target)
            written = hash_add(written, hash_str(target->temporary ? target->resource.identifier
                                                                   : target->resource.name));
    }
    for (size_t i = 0; i < scripts.entries.len; i++)
        vec_push(out, drafts, &((Script *)scripts.entries.items[i].value)->resource);
}

/* ---- The project ---- */

static Project *new_project(const ReaderInput *input) {
    const ProjectOptions *options = input->options;
    Project *project = NEW(input->arena, Project);
    project->kind = PROJECT_PLAIN;
    project->files = input->files;
    project->directory = options->directory;
    project->name = path_basename(options->directory.len > 0 ? options->directory
                                                             : file_tree_root(input->files));
    project->dialect = options->dialect;
    project->output = options->output;
    Str schema =
        options->output ? data_text(data_get(options->output, "schema")) : options->default_schema;
    project->default_schema = schema.len > 0
                                  ? dialect_table_key(input->arena, options->dialect, schema, false)
                                  : str_from(options->dialect->default_schema);
    return project;
}

static bool can_load(const ReaderInput *input, const StrVec *paths, Diag *error) {
    Place place = {input->options->directory};
    if (paths->len == 0) {
        diag_set(input->arena, error, place, "found no dbt_project.yml and no .sql files");
        return diag_hint(input->arena, error,
                         "Run downwind in a project's folder, or name one with --project-dir.");
    }
    if (!input->options->dialect) {
        diag_set(input->arena, error, place, "found .sql files, but no dialect to read them in");
        return diag_hint(
            input->arena, error,
            "Pass --dialect, or write `dialect: postgres` or the like in downwind.yml. "
            "For a dbt project, name its folder with --project-dir.");
    }
    return true;
}

const Project *plain_load(const ReaderInput *input, Diag *error) {
    Arena *out = input->arena;
    StrVec paths = list_files(input);
    if (!can_load(input, &paths, error))
        return NULL;
    Project *project = new_project(input);
    const Plain *plain = read_files(input, &paths, project);
    project->reader = plain;

    if (input->options->catalog_path.len > 0)
        vec_push(out, &project->warnings,
                 (Diag){{input->options->catalog_path},
                        STR("a catalog is used only for a dbt project"),
                        STR("Declare the tables with CREATE TABLE in a .sql file.")});

    TaskFiles files = task_files_read(input, project, &plain->files);
    Relations relations = relations_gather(out, project, &files.files);
    relations_find_feeders(out, &relations);
    DraftVec drafts = {0};
    for (size_t i = 0; i < relations.all.len; i++) {
        Relation *relation = relations.all.items[i];
        relation_declare_columns(out, relation);
        relation_describe(out, project, relation);
        vec_push(out, &drafts, &relation->resource);
    }
    add_scripts(out, project, &relations, &drafts);
    task_files_describe(&files, &relations, &drafts);
    reader_finish(out, project, &drafts);
    relations_index_assumed(out, &relations, project);
    return project;
}

const Resource *plain_find_later_state(Arena *scratch, const Project *project, Str table_key) {
    while (table_key.len > 0 && !str_is(str_take_until(&table_key, '.'), EARLIER_SCHEMA))
        continue;
    StrVec parts = {0};
    while (table_key.len > 0)
        vec_push(scratch, &parts, str_take_until(&table_key, '.'));
    if (parts.len == 0)
        return NULL;
    const Resource *relation =
        project_find_table(project, project_table_key(scratch, project, parts.items, parts.len));
    return relation && project_has_statements(project, relation) ? relation : NULL;
}

const Rendering *plain_render(const Project *project, const Resource *resource,
                              const Warehouse *warehouse, Worker *worker) {
    (void)warehouse;
    return relation_render(worker->keep, project, resource->reader);
}
