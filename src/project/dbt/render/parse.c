/* parse.c - what runs while a project is read: YAML values, first renders and naming macros. */
#include "base/buf.h"
#include "project/dbt/render/run.h"

static Job job_for(const Engine *engine, JobKind kind, Str package, Worker *worker) {
    return (Job){kind, engine, worker, library_package(engine, package)};
}

static bool met_doubt(const Run *run, JinjaValue result) {
    return run->decisions.len > 0 || diag_failed(&run->approximate) ||
           jinja_doubt_in(run->jinja, result);
}

static bool take_error(const Run *run, Place place, Diag *error) {
    Diag found = {0};
    if (!jinja_take_error(run->jinja, &found))
        return false;
    found.place = place;
    *error = diag_copy(run->job->worker->keep, &found);
    return true;
}

/* ---- YAML ---- */

static const Data *render_string(Job *job, const Data *string, Hash *doubt, Diag *error) {
    Arena *keep = job->worker->keep;
    Run *run = run_new(job, NULL, 0, false);
    JinjaValue value = jinja_render_native(run->jinja, string->text, NULL);
    if (value.kind == JINJA_UNDEFINED)
        value = jinja_string(STR(""));
    Data *data = arena_copy(keep, convert_to_data(run->jinja, keep, value), sizeof *data);
    data->line = string->line;
    Place place = job->scope->place;
    if (take_error(run, string->line > 0 ? (Place){place.path, string->line} : place, error))
        return NULL;
    if (doubt && met_doubt(run, value))
        *doubt = hash_add(
            *doubt, engine_recipe(job->engine, job->package->name, string->text, job->worker));
    return data;
}

static const Data *render_data(Job *job, const Data *data, Hash *doubt, Diag *error) {
    if (data->kind == DATA_STRING && jinja_has_markup(data->text))
        return render_string(job, data, doubt, error);
    Arena *keep = job->worker->keep;
    const Data **items = NULL;
    for (size_t i = 0; i < data->len; i++) {
        const Data *item = render_data(job, data->items[i], doubt, error);
        if (!item)
            return NULL;
        if (item != data->items[i] && !items)
            items = arena_copy(keep, data->items, data->len * sizeof(const Data *));
        if (items)
            items[i] = item;
    }
    if (!items)
        return data;
    Data *changed = arena_copy(keep, data, sizeof *data);
    changed->items = items;
    return changed;
}

const Data *engine_value(const Engine *engine, const EngineScope *scope, const Data *value,
                         Worker *worker, Hash *doubt, Diag *error) {
    Job job = job_for(engine, JOB_YAML, scope->package, worker);
    job.scope = scope;
    return value ? render_data(&job, value, doubt, error) : data_null();
}

/* ---- The first render ---- */

static void add_refs(Arena *keep, EngineParse *parse, Map *seen, const Run *run) {
    for (size_t i = 0; i < run->refs.len; i++) {
        EngineRef ref = run->refs.items[i];
        Hash *key = NEW(run->arena, Hash);
        *key = hash_mix_str(hash_mix_str(hash_str(ref.package), ref.name), ref.version);
        *key = hash_mix_int(*key, ref.is_source);
        if (!map_add(run->arena, seen, (Str){(const char *)key, sizeof *key}))
            continue;
        ref.package = str_copy(keep, ref.package);
        ref.name = str_copy(keep, ref.name);
        ref.version = str_copy(keep, ref.version);
        vec_push(keep, &parse->refs, ref);
    }
}

static Hash hash_configs(const Run *run) {
    Hash hash = run->config_doubt;
    for (size_t i = 0; i < run->configs.len; i++)
        hash = hash_mix(hash, data_hash(run->configs.items[i]));
    return hash;
}

/* Covers each other path whose config differs, with all the answers that lead there. */
static Hash hash_other_configs(const RunVec *runs, const Run *first) {
    Hash total = first->config_doubt, usual = hash_configs(first);
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = runs->items[i];
        Hash hash = hash_configs(run);
        if (hash_eq(hash, usual))
            continue;
        for (size_t k = 0; k < run->decisions.len; k++) {
            const Decision *decision = &run->decisions.items[k];
            hash = hash_mix_int(hash_mix(hash, decision->doubt->hash), decision->answer);
        }
        total = hash_add(total, hash);
    }
    return total;
}

static Hash hash_enabled(const Run *run) {
    const Data *enabled = NULL;
    for (size_t i = 0; i < run->configs.len; i++)
        if (data_get(run->configs.items[i], "enabled"))
            enabled = data_get(run->configs.items[i], "enabled");
    return data_hash(enabled);
}

static void collect(Job *job, EngineParse *parse, struct EngineTemplate *template) {
    Worker *worker = job->worker;
    RunVec runs = {0};
    vec_push(worker->scratch, &runs, run_template(job, NULL, 0, false));
    bool is_complete = run_other_paths(&runs);
    const Run *first = run_first_success(&runs);
    Map seen = {0};
    add_refs(worker->keep, parse, &seen, first);
    for (size_t i = 0; i < runs.len; i++) {
        if (runs.items[i] != first)
            add_refs(worker->keep, parse, &seen, runs.items[i]);
        parse->enabled_is_doubtful |= runs.items[i]->enabled_is_doubtful ||
                                      !hash_eq(hash_enabled(runs.items[i]), hash_enabled(first));
        template->calls_macros |= runs.items[i]->called_macro;
    }
    for (size_t i = 0; i < first->configs.len; i++)
        vec_push(worker->keep, &parse->configs, first->configs.items[i]);
    parse->config_doubt = hash_other_configs(&runs, first);
    if (!is_complete)
        parse->config_doubt = hash_mix(parse->config_doubt, recipe_of_job(job));
    /* What is opaque has a shape of our own choosing, on which dbt's parser would not fail. */
    if (diag_failed(&first->error) && !diag_failed(&first->approximate))
        parse->error = diag_copy(worker->keep, &first->error);
}

const EngineParse *engine_parse(const Engine *engine, const EngineNode *node, Worker *worker) {
    EngineParse *parse = NEW(worker->keep, EngineParse);
    struct EngineTemplate *template = NEW(worker->keep, struct EngineTemplate);
    parse->template = template;
    template->template = jinja_parse(worker->keep, node->place, node->text, &parse->error);
    if (template->template && jinja_has_markup(node->text)) {
        Job job = job_for(engine, JOB_PARSE, node->package, worker);
        job.node = node;
        job.template = template->template;
        collect(&job, parse, template);
    }
    return parse;
}

/* ---- Names ---- */

static Str default_name(const Engine *engine, const EngineNode *node, EngineNamePart part,
                        const Data *custom, Arena *out) {
    Str given = str_trim(data_text(custom));
    Str schema = data_text(data_get(engine->target, "schema"));
    switch (part) {
    case ENGINE_DATABASE:
        if (engine->adapter->omits_database)
            return (Str){0};
        return data_is_nothing(custom) ? data_text(data_get(engine->target, "database")) : given;
    case ENGINE_SCHEMA:
        return data_is_nothing(custom)
                   ? schema
                   : str_format(out, "%.*s_%.*s", STR_ARG(schema), STR_ARG(given));
    case ENGINE_ALIAS:
        break;
    }
    if (given.len > 0 || node->version.len == 0)
        return given.len > 0 ? given : node->name;
    Buf alias = {out};
    buf_printf(&alias, "%.*s_v", STR_ARG(node->name));
    for (size_t i = 0; i < node->version.len; i++)
        buf_add_char(&alias, node->version.ptr[i] == '.' ? '_' : node->version.ptr[i]);
    return buf_str(&alias);
}

bool engine_name(const Engine *engine, const EngineNode *node, EngineNamePart part,
                 const Data *custom, Worker *worker, Str *name, Hash *doubt, Diag *error) {
    if (!engine->overrides_name[part]) {
        *name = default_name(engine, node, part, custom, worker->keep);
        return true;
    }
    Str macro_name = str_from(library_naming_macro(part));
    const Macro *macro = library_find(engine, library_package(engine, node->package),
                                      library_symbol(engine, macro_name));
    Job job = job_for(engine, JOB_NAME, macro->package->name, worker);
    job.node = node;
    Run *run = run_new(&job, NULL, 0, false);
    JinjaValue arguments[] = {convert_from_data(run->jinja, custom), nodes_model(run)};
    JinjaValue callee = context_macro(run, macro);
    JinjaValue result = jinja_call(run->jinja, callee, &(JinjaArgs){arguments, 2});
    *name = str_copy(worker->keep, str_trim(convert_argument(run->jinja, result)));
    if (take_error(run, node->place, error))
        return false;
    if (doubt && met_doubt(run, result)) {
        Hash recipe = engine_macro_recipe(engine, macro->package->name, macro_name, worker);
        *doubt = hash_add(*doubt, hash_mix(recipe, data_hash(custom)));
    }
    return true;
}
