/* parse.c - what runs while a project is read: YAML values, first renders and naming macros. */
#include "base/buf.h"
#include "project/dbt/render/run.h"

static Job job_for(const Engine *engine, JobKind kind, Str package, Worker *worker) {
    return (Job){kind, engine, worker, library_package(engine, package)};
}

/* Covers each path whose outcome is not the usual one, with all the answers that lead there. */
static Hash hash_exceptions(const RunVec *runs, Hash usual, const Hash *outcomes) {
    Hash total = {0};
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = runs->items[i];
        Hash hash = outcomes[i];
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

/* ---- Jobs that give one value ---- */

static Hash hash_result(const Run *run) {
    const JinjaDoubt *doubt = jinja_doubt_in(run->jinja, run->result);
    if (diag_failed(&run->error))
        return (Hash){0};
    if (doubt)
        return doubt->hash;
    return hash_str(run->job->kind == JOB_NAME ? str_trim(jinja_str(run->jinja, run->result))
                                               : jinja_repr(run->jinja, run->result));
}

/* Adds to `doubt` what else the job's result could be. NULL on an error. */
static const Run *evaluate(Job *job, Place place, Hash *doubt, Diag *error) {
    Run *first = run_guessed(job);
    if (diag_failed(&first->error)) {
        first->error.place = place;
        *error = diag_copy(job->worker->keep, &first->error);
        return NULL;
    }
    if (!doubt)
        return first;
    RunVec runs = {0};
    vec_push(first->arena, &runs, first);
    bool is_exact = run_other_paths(&runs);
    Hash *results = NEW_ARRAY(first->arena, Hash, runs.len);
    for (size_t i = 0; i < runs.len; i++) {
        is_exact &= !diag_failed(&runs.items[i]->approximate);
        results[i] = hash_result(runs.items[i]);
    }
    Hash usual = results[0];
    if (jinja_doubt_in(first->jinja, first->result))
        *doubt = hash_add(*doubt, usual);
    *doubt =
        hash_add(*doubt, is_exact ? hash_exceptions(&runs, usual, results) : recipe_of_job(job));
    return first;
}

/* ---- YAML ---- */

static JinjaValue evaluate_string(Run *run) {
    JinjaValue value = jinja_render_native(run->jinja, run->job->input->text, NULL);
    return value.kind == JINJA_UNDEFINED ? jinja_guess(jinja_string(STR("")), value.doubt) : value;
}

typedef struct {
    const Data *data;
    Hash doubt;
    MacroNames macros; /* that its doubt may cover */
} Value;

static const Value *evaluate_value(Job *job, const Data *string, bool wants_doubt, Diag *error) {
    Arena *keep = job->worker->keep;
    Place place = job->scope->place;
    place = string->line > 0 ? (Place){place.path, string->line} : place;
    job->input = string;
    Value value = {0};
    Job watched = *job;
    watched.engine = engine_watched(job->worker->scratch, job->engine, &value.macros);
    const Run *run = evaluate(&watched, place, wants_doubt ? &value.doubt : NULL, error);
    if (!run)
        return NULL;
    value.data = convert_to_data(run->jinja, keep, run->result);
    return arena_copy(keep, &value, sizeof value);
}

static const Data *render_string(Job *job, const Data *string, Hash *doubt, Diag *error) {
    Arena *keep = job->worker->keep;
    Hash key = hash_mix_int(hash_mix_str(hash_str(string->text), job->package->name), !doubt);
    /* Descriptions seldom repeat, and the engine does not know what their doc() calls give. */
    Memo *values = job->scope->find_doc ? NULL : job->engine->values;
    const Value *value = values ? memo_get(values, key) : NULL;
    if (!value)
        value = evaluate_value(job, string, doubt != NULL, error);
    if (!value)
        return NULL;
    if (values)
        memo_put(keep, values, key, value);
    library_note(job->engine, &value->macros);
    if (doubt)
        *doubt = hash_add(*doubt, value->doubt);
    Data *data = arena_copy(keep, value->data, sizeof *data);
    data->line = string->line;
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
    job.evaluate = evaluate_string;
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
    Hash hash = {0};
    for (size_t i = 0; i < run->configs.len; i++)
        hash = hash_mix(hash, data_hash(run->configs.items[i]));
    return hash;
}

static Hash hash_setting_doubts(const Run *run, Str key) {
    Hash hash = {0};
    for (size_t i = 0; i < run->config_doubts.len; i++)
        if (str_eq(run->config_doubts.items[i].key, key))
            hash = hash_mix(hash, run->config_doubts.items[i].hash);
    return hash;
}

static Hash hash_setting(const Run *run, Str key) {
    Hash hash = hash_setting_doubts(run, key);
    for (size_t i = 0; i < run->configs.len; i++)
        if (data_find(run->configs.items[i], key))
            hash = hash_mix(hash, data_hash(data_find(run->configs.items[i], key)));
    return hash;
}

/* Each setting has a doubt of its own, so that an edit to another is judged for what it is. */
static void add_config_doubts(Arena *keep, EngineParse *parse, const RunVec *runs,
                              const Run *first) {
    StrVec keys = {0};
    for (size_t i = 0; i < runs->len; i++) {
        const DataVec *configs = &runs->items[i]->configs;
        for (size_t k = 0; k < configs->len; k++) {
            const Data *config = configs->items[k];
            for (size_t at = 0; at < data_len(config); at++)
                vec_push(first->arena, &keys, data_key_at(config, at));
            if (runs->items[i] != first)
                vec_push(keep, &parse->other_configs, config);
        }
    }
    strvec_sort_unique(&keys);
    Hash *values = NEW_ARRAY(first->arena, Hash, runs->len);
    for (size_t k = 0; k < keys.len; k++) {
        Str key = keys.items[k];
        for (size_t i = 0; i < runs->len; i++)
            values[i] = hash_setting(runs->items[i], key);
        Hash doubt = hash_add(hash_setting_doubts(first, key),
                              hash_exceptions(runs, hash_setting(first, key), values));
        if (!hash_eq(doubt, (Hash){0}))
            vec_push(keep, &parse->config_doubts, (EngineDoubt){key, doubt});
    }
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
    vec_push(worker->scratch, &runs, run_guessed(job));
    bool is_complete = run_other_paths(&runs);
    const Run *first = run_first_success(&runs);
    Map seen = {0};
    bool calls_macros = str_find(job->node->text, STR("execute")) != STR_NOT_FOUND;
    add_refs(worker->keep, parse, &seen, first);
    for (size_t i = 0; i < runs.len; i++) {
        if (runs.items[i] != first)
            add_refs(worker->keep, parse, &seen, runs.items[i]);
        parse->enabled_is_doubtful |= runs.items[i]->enabled_is_doubtful ||
                                      !hash_eq(hash_enabled(runs.items[i]), hash_enabled(first));
        calls_macros |= runs.items[i]->called_macro;
        if (job->node->is_hook)
            parse->output = str_format(worker->keep, "%.*s%.*s\n;", STR_ARG(parse->output),
                                       STR_ARG(runs.items[i]->sql));
    }
    if (calls_macros && !job->node->is_hook)
        template->calls = recipe_of_calls(job, &parse->reads_graph);
    for (size_t i = 0; i < first->configs.len; i++)
        vec_push(worker->keep, &parse->configs, first->configs.items[i]);
    if (runs.len > 1 || first->config_doubts.len > 0)
        add_config_doubts(worker->keep, parse, &runs, first);
    /* The first render drops the calls of macros that we lack, and dbt may well have them. */
    if (first->missed_name && first->configs.len > 0) {
        job->undefined_is_opaque = true;
        Hash with_calls = hash_configs(run_guessed(job));
        if (!hash_eq(with_calls, hash_configs(first)))
            parse->config_doubt = hash_add(parse->config_doubt, with_calls);
    }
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
    template->template =
        node->is_hook ? library_template(engine, node->text, node->place.line, worker, &(Diag){0})
                      : jinja_parse(worker->keep, node->place, node->text, &parse->error);
    if (template->template && jinja_has_markup(node->text)) {
        Job job = job_for(engine, JOB_PARSE, node->package, worker);
        job.node = node;
        job.template = template->template;
        collect(&job, parse, template);
    }
    if (node->is_hook)
        parse->template = NULL;
    return parse;
}

Hash engine_macros_hash(const Engine *engine, const EngineParse *parse, Worker *worker) {
    (void)engine, (void)worker;
    return parse->template->calls;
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
        buf_add_char(&alias, (char)(node->version.ptr[i] == '.' ? '_' : node->version.ptr[i]));
    return buf_str(&alias);
}

static JinjaValue evaluate_name(Run *run) {
    JinjaValue arguments[] = {convert_from_data(run->jinja, run->job->input), nodes_model(run)};
    JinjaValue callee = context_macro(run, run->job->naming_macro);
    return jinja_call(run->jinja, callee, &(JinjaArgs){arguments, 2});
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
    job.evaluate = evaluate_name;
    job.input = custom;
    job.naming_macro = macro;
    const Run *run = evaluate(&job, node->place, doubt, error);
    if (run)
        *name = str_copy(worker->keep, str_trim(convert_argument(run->jinja, run->result)));
    return run != NULL;
}
