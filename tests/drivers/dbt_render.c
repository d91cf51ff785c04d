/* dbt_render.c - print, as JSON, all that rendering finds out about each model in a folder.
 *
 * Usage: dbt_render FOLDER [target=NAME] [env=NAME]... [dialect=NAME] */
#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "graph/graph.h"
#include "repo/file_tree.h"

typedef struct {
    Graph *graph;
    JsonWriter json;
} Printer;

static void print_rendering(JsonWriter *json, const Rendering *rendering) {
    json_begin_list(json, "variants");
    for (size_t i = 0; i < rendering->variants.len; i++) {
        const Variant *variant = &rendering->variants.items[i];
        json_begin_object(json, NULL);
        json_string(json, "label", variant->label);
        json_bool(json, "is_incremental", variant->is_incremental);
        json_string(json, "sql", variant->sql);
        json_string(json, "error", variant->error.message);
        json_int(json, "line", variant->error.place.line);
        json_end_object(json);
    }
    json_end_list(json);
    json_string(json, "approximate", rendering->approximate.message);
    json_string(json, "hint", rendering->approximate.hint);
    json_strings(json, "doubts", &rendering->doubts);
    json_bool(json, "reads_clock", rendering->reads_clock);
    json_string(json, "recipe", str_format(json->out->arena, "%016" PRIx64, rendering->recipe.low));
}

static void print_model(void *context, size_t index, Worker *worker) {
    Printer *printer = context;
    JsonWriter *json = &printer->json;
    const Resource *model = graph_project(printer->graph)->resources.items[index];
    if (model->kind != RESOURCE_MODEL || !model->has_sql)
        return;
    json_key(json, model->name);
    json_begin_object(json, NULL);
    json_string(json, "id", model->id);
    json_string(json, "problem", model->problem.message);
    json_data(json, "config", model->config);
    json_begin_list(json, "parents");
    for (size_t i = 0; i < model->parents.len; i++)
        json_string(json, NULL, model->parents.items[i]->name);
    json_end_list(json);
    const Rendering *rendering = graph_render(printer->graph, model, worker);
    if (rendering)
        print_rendering(json, rendering);
    const Analysis *analysis = graph_analyse(printer->graph, model, worker);
    json_begin_list(json, "columns");
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const SchemaColumn *column = &analysis->schema->items[i];
        json_string(json, NULL, column->is_rest ? STR("*") : column->name);
    }
    json_end_list(json);
    json_string(json, "refusal",
                analysis->refusals.len > 0 ? analysis->refusals.items[0].why.message : (Str){0});
    json_end_object(json);
}

typedef struct {
    int argc;
    char **argv;
    int status;
} Program;

static ProjectOptions read_options(Arena *arena, const Program *program) {
    ProjectOptions options = {0};
    for (int i = 2; i < program->argc; i++) {
        Str value = str_from(program->argv[i]), name = str_take_until(&value, '=');
        if (str_is(name, "target"))
            options.target = value;
        else if (str_is(name, "dialect"))
            options.dialect = dialect_find(value);
        else if (str_is(name, "env"))
            vec_push(arena, &options.environment, value);
    }
    return options;
}

static void run(void *context) {
    Program *program = context;
    Arena *arena = arena_new();
    Pool *pool = pool_new(arena, 1);
    ProjectOptions options = read_options(arena, program);
    Diag error = {0};
    FileTree *files = file_tree_open_folder(arena, str_from(program->argv[1]), &error);
    const Project *project =
        files ? project_load(arena, pool, files, &options, NULL, &error) : NULL;
    if (project) {
        Buf out = {arena};
        Printer printer = {graph_new(arena, project), {&out}};
        json_begin_object(&printer.json, NULL);
        pool_for(pool, project->resources.len, print_model, &printer);
        json_end_object(&printer.json);
        fwrite(out.items, 1, out.len, stdout);
        program->status = 0;
    } else {
        fprintf(stderr, "%.*s\n", STR_ARG(error.message));
    }
    arena_free(arena);
}

int main(int argc, char **argv) {
    Program program = {argc, argv, 1};
    if (argc >= 2)
        run_on_deep_stack(run, &program);
    return program.status;
}
