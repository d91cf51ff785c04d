/* Prints a project's resources as JSON.
 *
 * usage: project_dump ROOT DIRECTORY [dialect=NAME] [target=NAME] [vars=YAML] [similar=ROOT]
 *
 * With `similar`, the project under that root is loaded first, as a diff loads its head. */
#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/yaml.h"
#include "project/dbt/selectors.h"
#include "project/reader.h"

static void write_hash(JsonWriter *json, const char *key, Hash hash) {
    json_string(json, key, str_format(json->out->arena, "%016" PRIx64, hash.low));
}

static void write_diag(JsonWriter *json, const char *key, const Diag *diag) {
    Arena *arena = json->out->arena;
    Str text = str_format(arena, "%.*s: %.*s. %.*s", STR_ARG(place_format(arena, diag->place)),
                          STR_ARG(diag->message), STR_ARG(diag->hint));
    json_string_or_null(json, key, diag_failed(diag) ? str_trim(text) : (Str){0});
}

static void write_links(JsonWriter *json, const Resource *resource) {
    json_begin_list(json, "parents");
    for (size_t i = 0; i < resource->parents.len; i++)
        json_string(json, NULL, resource->parents.items[i]->id);
    json_end_list(json);
    json_begin_list(json, "missing");
    for (size_t i = 0; i < resource->missing.len; i++)
        json_string(json, NULL, resource->missing.items[i].name);
    json_end_list(json);
    json_begin_list(json, "tested");
    for (size_t i = 0; i < resource->tested.len; i++) {
        const TestedColumn *column = &resource->tested.items[i];
        json_string(json, NULL,
                    str_format(json->out->arena, "%.*s.%.*s", STR_ARG(column->relation->name),
                               STR_ARG(column->key)));
    }
    json_end_list(json);
}

static void write_columns(JsonWriter *json, const Resource *resource) {
    json_begin_object(json, "declared");
    for (size_t i = 0; resource->declared && i < resource->declared->len; i++) {
        const SchemaColumn *column = &resource->declared->items[i];
        json_key(json, column->key);
        json_string_or_null(json, NULL, column->type ? column->type->name : (Str){0});
    }
    json_end_object(json);
    json_begin_list(json, "column_contents");
    for (size_t i = 0;
         resource->declared && resource->column_contents && i < resource->declared->len; i++)
        write_hash(json, NULL, resource->column_contents[i]);
    json_end_list(json);
    json_begin_object(json, "documented");
    for (size_t i = 0; i < resource->documented.len; i++) {
        json_key(json, resource->documented.items[i].name);
        json_string(json, NULL, resource->documented.items[i].description);
    }
    json_end_object(json);
}

static void write_resource(JsonWriter *json, Selectors *selectors, const Resource *resource) {
    json_key(json, resource->id);
    json_begin_object(json, NULL);
    json_string(json, "name", resource->name);
    Str selector = selectors_text(json->out->arena, selectors, resource);
    json_string(json, "selector", resource->kind == RESOURCE_SCRIPT ? (Str){0} : selector);
    json_strings(json, "fqn", &resource->fqn);
    json_strings(json, "tags", &resource->tags);
    json_string(json, "place", place_format(json->out->arena, resource->place));
    json_string_or_null(json, "database", resource->database);
    json_string_or_null(json, "schema", resource->schema);
    json_string_or_null(json, "identifier", resource->identifier);
    json_string_or_null(json, "table_key", resource->table_key);
    json_string(json, "description", resource->description);
    json_data(json, "config", resource->config);
    write_links(json, resource);
    write_columns(json, resource);
    json_bool(json, "tests_unknown_columns", resource->tests_unknown_columns);
    json_bool(json, "is_dormant", resource->is_dormant);
    json_bool(json, "has_sql", resource->has_sql);
    json_bool(json, "has_hooks", resource->has_hooks);
    write_hash(json, "written", resource->written);
    write_hash(json, "source", resource->source);
    write_hash(json, "content", resource->content);
    write_hash(json, "hooks", hash_mix(resource->hooks, resource->builder));
    write_diag(json, "problem", &resource->problem);
    json_end_object(json);
}

static void write_project(JsonWriter *json, const Project *project) {
    json_string(json, "dialect", str_from(project->dialect->name));
    json_string(json, "dialect_origin", project->dialect_origin);
    json_bool(json, "dialect_assumed", project->dialect_assumed);
    json_string(json, "target", project->target);
    json_begin_object(json, "packages");
    for (size_t i = 0; i < project->packages.len; i++) {
        const Package *package = &project->packages.items[i];
        json_key(json, package->name);
        Str state = package->is_local ? STR("local") : package->version;
        json_string(json, NULL, package->missing ? STR("missing") : state);
    }
    json_end_object(json);
    json_begin_list(json, "unreadable");
    for (size_t i = 0; i < project->unreadable.len; i++)
        write_diag(json, NULL, &project->unreadable.items[i].why);
    json_end_list(json);
    json_begin_list(json, "warnings");
    for (size_t i = 0; i < project->warnings.len; i++)
        write_diag(json, NULL, &project->warnings.items[i]);
    json_end_list(json);
    Selectors selectors = {json->out->arena, project};
    json_begin_object(json, "resources");
    for (size_t i = 0; i < project->resources.len; i++)
        write_resource(json, &selectors, project->resources.items[i]);
    json_end_object(json);
}

static const Project *load(Arena *arena, Pool *pool, Str root, const ProjectOptions *options,
                           const Project *similar, Diag *error) {
    FileTree *files = file_tree_open_folder(arena, root, error);
    return files ? project_load(arena, pool, files, options, similar, error) : NULL;
}

static void run(void *context) {
    char **arguments = context;
    Arena *arena = arena_new();
    Pool *pool = pool_new(arena, 0);
    Diag error = {0};
    ProjectOptions options = {str_from(arguments[2])};
    Str similar_root = {0};
    for (char **argument = arguments + 3; *argument; argument++) {
        Str value = str_from(*argument);
        Str key = str_take_until(&value, '=');
        if (str_is(key, "dialect"))
            options.dialect = dialect_find(value);
        else if (str_is(key, "target"))
            options.target = value;
        else if (str_is(key, "vars"))
            options.vars = yaml_read(arena, key, value, &error);
        else if (str_is(key, "similar"))
            similar_root = value;
    }
    const Project *similar =
        similar_root.len ? load(arena, pool, similar_root, &options, NULL, &error) : NULL;
    const Project *project = load(arena, pool, str_from(arguments[1]), &options, similar, &error);

    Buf text = {arena};
    JsonWriter json = {&text};
    json_begin_object(&json, NULL);
    write_diag(&json, "error", &error);
    if (project)
        write_project(&json, project);
    json_end_object(&json);
    fwrite(text.items, 1, text.len, stdout);
    arena_free(arena);
}

int main(int count, char **arguments) {
    if (count < 3)
        return 2;
    run_on_deep_stack(run, arguments);
    return 0;
}
