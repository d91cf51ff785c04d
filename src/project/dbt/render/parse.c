/* parse.c - the first render, which finds a node's refs and config. */
#include "base/buf.h"
#include "project/dbt/render/run.h"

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
                              run_hash_exceptions(runs, hash_setting(first, key), values));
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

static void collect_refs(Arena *keep, EngineParse *parse, const RunVec *runs, const Run *first) {
    Map seen = {0};
    add_refs(keep, parse, &seen, first);
    for (size_t i = 0; i < runs->len; i++)
        if (runs->items[i] != first)
            add_refs(keep, parse, &seen, runs->items[i]);
}

static void collect_config(Job *job, EngineParse *parse, const RunVec *runs, const Run *first) {
    Arena *keep = job->worker->keep;
    for (size_t i = 0; i < runs->len; i++)
        parse->enabled_is_doubtful |= runs->items[i]->enabled_is_doubtful ||
                                      (runs->items[i] != first &&
                                       !hash_eq(hash_enabled(runs->items[i]), hash_enabled(first)));
    for (size_t i = 0; i < first->configs.len; i++)
        vec_push(keep, &parse->configs, first->configs.items[i]);
    if (runs->len > 1 || first->config_doubts.len > 0)
        add_config_doubts(keep, parse, runs, first);
    /* The first render drops the calls of macros that we lack, and dbt may well have them. */
    if (first->missed_name && first->configs.len > 0) {
        job->undefined_is_opaque = true;
        Hash with_calls = hash_configs(run_guessed(job));
        if (!hash_eq(with_calls, hash_configs(first)))
            parse->config_doubt = with_calls;
    }
}

static Str hook_output(Arena *keep, const RunVec *runs) {
    Buf all = {runs->items[0]->arena};
    for (size_t i = 0; i < runs->len; i++) {
        buf_add(&all, runs->items[i]->sql);
        buf_add(&all, STR("\n;"));
    }
    return str_copy(keep, buf_str(&all));
}

/* Code under `execute` has not run yet. */
static bool may_call_macros(const Job *job, const RunVec *runs) {
    for (size_t i = 0; i < runs->len; i++)
        if (runs->items[i]->called_macro)
            return true;
    return str_find(job->node->text, STR("execute")) != STR_NOT_FOUND;
}

static void collect(Job *job, EngineParse *parse) {
    Arena *keep = job->worker->keep;
    RunVec runs = {0};
    vec_push(job->worker->scratch, &runs, run_guessed(job));
    bool is_complete = run_other_paths(&runs);
    const Run *first = run_first_success(&runs);
    collect_refs(keep, parse, &runs, first);
    collect_config(job, parse, &runs, first);
    if (job->node->is_hook)
        parse->output = hook_output(keep, &runs);
    else if (may_call_macros(job, &runs))
        parse->macros = recipe_of_calls(job, &parse->reads_graph);
    if (!is_complete)
        parse->config_doubt = hash_mix(parse->config_doubt, recipe_of_job(job));
    /* What is opaque has a shape of our own choosing, on which dbt's parser would not fail. */
    if (diag_failed(&first->error) && !diag_failed(&first->approximate))
        parse->error = diag_copy(keep, &first->error);
}

const EngineParse *engine_parse(const Engine *engine, const EngineNode *node, Worker *worker) {
    EngineParse *parse = NEW(worker->keep, EngineParse);
    Job job = job_new(engine, JOB_PARSE, node->package, worker);
    job.node = node;
    if (node->is_hook)
        job.template = library_template(engine, node->text, node->place.line, worker, &(Diag){0});
    else
        job.template = parse->template =
            jinja_parse(worker->keep, node->place, node->text, &parse->error);
    if (job.template && jinja_has_markup(node->text))
        collect(&job, parse);
    return parse;
}
