/* values.c - jobs that give one value while a project is read: Jinja in YAML, and names. */
#include "base/buf.h"
#include "project/dbt/render/run.h"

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
        job->sees_node |= runs.items[i]->entanglements > 0;
        results[i] = hash_result(runs.items[i]);
    }
    job->sees_node |= !is_exact;
    Hash usual = results[0];
    if (jinja_doubt_in(first->jinja, first->result))
        *doubt = hash_add(*doubt, usual);
    *doubt = hash_add(*doubt,
                      is_exact ? run_hash_exceptions(&runs, usual, results) : recipe_of_job(job));
    return first;
}

/* ---- YAML ---- */

static JinjaValue evaluate_string(Run *run) {
    JinjaValue value = jinja_render_native(run->jinja, run->job->input->text);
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
    sharing_note(job->engine, &value.macros);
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
    sharing_note(job->engine, &value->macros);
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
    Job job = job_new(engine, JOB_YAML, scope->package, worker);
    job.scope = scope;
    job.evaluate = evaluate_string;
    return value ? render_data(&job, value, doubt, error) : data_null();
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

typedef struct {
    Str text;
    Hash doubt;
    MacroNames macros;
} Name;

/* A schema's name mostly follows from the custom one alone, which many nodes share. */
static const Name *name_by_macro(const Engine *engine, const EngineNode *node, const Macro *macro,
                                 const Data *custom, Worker *worker, Diag *error) {
    Hash key = hash_mix_int(data_hash_ordered(custom), macro->index);
    const Name *known = memo_get(engine->names, key);
    if (known)
        return known;
    Name *name = NEW(worker->keep, Name);
    Engine watched = sharing_watched(engine, &name->macros);
    Job job = job_new(&watched, JOB_NAME, macro->package->name, worker);
    job.node = node;
    job.evaluate = evaluate_name;
    job.input = custom;
    job.naming_macro = macro;
    const Run *run = evaluate(&job, node->place, &name->doubt, error);
    sharing_note(engine, &name->macros);
    if (!run)
        return NULL;
    name->text = str_copy(worker->keep, str_trim(convert_argument(run->jinja, run->result)));
    if (!job.sees_node && run->entanglements == 0)
        memo_put(worker->keep, engine->names, key, name);
    return name;
}

bool engine_name(const Engine *engine, const EngineNode *node, EngineNamePart part,
                 const Data *custom, Worker *worker, Str *name, Hash *doubt, Diag *error) {
    if (!engine->overrides_name[part]) {
        *name = default_name(engine, node, part, custom, worker->keep);
        return true;
    }
    const Symbol *symbol = library_symbol(engine, str_from(library_naming_macro(part)));
    const Macro *macro = library_find(engine, library_package(engine, node->package), symbol);
    const Name *made = name_by_macro(engine, node, macro, custom, worker, error);
    if (!made)
        return false;
    sharing_note(engine, &made->macros);
    *name = made->text;
    if (doubt)
        *doubt = hash_add(*doubt, made->doubt);
    return true;
}
