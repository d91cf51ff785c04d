/* recipe.c - hash all that a template can reach, without running it.
 *
 * A recipe is a walk over surveys.
 * Invariant: a recipe may cover too much, never too little. It holds no path or line number. */
#include "project/dbt/render/survey.h"

typedef struct {
    const Engine *engine;
    Worker *worker;
    bool *seen_macros, *seen_vars;
    VEC(const Survey *) found;
    unsigned traits;
    uint32_t fields;
    StrVec missing;
    bool leaves_dbt; /* it met a macro that is not dbt's own */
    Hash hash;
} Walk;

static Walk walk_begin(const Engine *engine, Worker *worker) {
    return (Walk){engine, worker, NEW_ARRAY(worker->scratch, bool, engine->macro_count),
                  NEW_ARRAY(worker->scratch, bool, engine->vars.len)};
}

static void walk_macro(Walk *walk, Macro *macro) {
    if (walk->seen_macros[macro->index])
        return;
    walk->seen_macros[macro->index] = true;
    walk->leaves_dbt |= macro->package != walk->engine->dbt;
    const Survey *survey = survey_of_macro(walk->engine, macro, walk->worker);
    vec_push(walk->worker->scratch, &walk->found, survey);
}

static void walk_vars(Walk *walk, const VarVec *vars) {
    for (size_t i = 0; i < vars->len; i++) {
        if (walk->seen_vars[vars->items[i]->index])
            continue;
        walk->seen_vars[vars->items[i]->index] = true;
        const Survey *survey = survey_of_var(walk->engine, vars->items[i], walk->worker);
        vec_push(walk->worker->scratch, &walk->found, survey);
    }
}

static bool is_implementation(const Engine *engine, Str name) {
    return strvec_contains(&engine->prefixes, str_slice(name, 0, str_find(name, STR("__"))));
}

static void widen(Walk *walk, unsigned traits) {
    const Engine *engine = walk->engine;
    if (traits & READS_ANY_VAR)
        walk_vars(walk, &engine->vars);
    if (!(traits & (CALLS_ANY_MACRO | CALLS_ANY_IMPLEMENTATION)))
        return;
    sharing_note_all(engine);
    for (size_t i = 0; i < engine->macros.len; i++)
        if (traits & CALLS_ANY_MACRO ||
            is_implementation(engine, engine->macros.items[i]->code->name))
            walk_macro(walk, engine->macros.items[i]);
}

static Walk walk_from(const Engine *engine, Str package, const Survey *start, Worker *worker) {
    Walk walk = walk_begin(engine, worker);
    vec_push(worker->scratch, &walk.found, start);
    for (size_t next = 0; next < walk.found.len; next++) {
        const Survey *survey = walk.found.items[next];
        sharing_note(engine, &survey->names);
        walk.hash = hash_add(walk.hash, survey->hash);
        walk.fields |= survey->fields;
        for (size_t i = 0; i < survey->macros.len; i++)
            walk_macro(&walk, survey->macros.items[i]);
        for (size_t i = 0; i < survey->missing.len; i++)
            vec_push(worker->scratch, &walk.missing, survey->missing.items[i]);
        walk_vars(&walk, &survey->vars);
        widen(&walk, survey->traits & ~walk.traits);
        walk.traits |= survey->traits;
    }
    walk.hash = hash_mix_str(walk.hash, library_package(engine, package)->name);
    walk.hash = hash_mix_str(walk.hash, engine->adapter_name);
    if (walk.traits & READS_TARGET)
        walk.hash = hash_mix(walk.hash, data_hash(engine->target));
    if (walk.traits & DISPATCHES)
        walk.hash = hash_mix(walk.hash, data_hash(engine->setup.dispatch));
    return walk;
}

typedef struct {
    Hash hash;
    bool reads_meta;
    MacroNames macros;
} Recipe;

static const Recipe *make_recipe(const Engine *engine, Str package, Str text, Worker *worker) {
    Recipe *recipe = NEW(worker->keep, Recipe);
    Engine watched = sharing_watched(engine, &recipe->macros);
    Walk walk = walk_from(&watched, package, survey_of_text(engine, text, worker), worker);
    recipe->hash = walk.hash;
    recipe->reads_meta = walk.traits & (READS_MODEL | READS_CONFIG) &&
                         (walk.traits & READS_META || walk.fields & nodes_field_bit(STR("meta")));
    return recipe;
}

static const Recipe *recipe_of_text(const Engine *engine, Str package, Str text, Worker *worker) {
    Hash key = hash_mix_str(hash_str(text), package);
    const Recipe *recipe = memo_get(engine->recipes, key);
    if (!recipe) {
        recipe = make_recipe(engine, package, text, worker);
        memo_put(worker->keep, engine->recipes, key, recipe);
    }
    sharing_note(engine, &recipe->macros);
    return recipe;
}

Hash engine_recipe(const Engine *engine, Str package, Str text, Worker *worker) {
    return recipe_of_text(engine, package, text, worker)->hash;
}

bool engine_reads_meta(const Engine *engine, Str package, Str text, Worker *worker) {
    return recipe_of_text(engine, package, text, worker)->reads_meta;
}

Hash engine_macro_recipe(const Engine *engine, Str package, Str name, Worker *worker) {
    const Survey *survey = survey_of_call(engine, name, worker);
    if (survey->macros.len == 0)
        return hash_str(name);
    Walk walk = walk_from(engine, package, survey, worker);
    return walk.leaves_dbt ? walk.hash : hash_str(name);
}

static bool is_for_adapter(const Engine *engine, const JinjaBlock *block) {
    Str header = str_slice(block->text, 0, str_find(block->text, STR("%}")));
    for (size_t i = 0; i < engine->prefixes.len; i++)
        if (str_find(header, engine->prefixes.items[i]) != STR_NOT_FOUND)
            return true;
    return str_find(header, STR("adapter")) == STR_NOT_FOUND;
}

Hash engine_materialization_recipe(const Engine *engine, Str package, Str name, Worker *worker) {
    Survey survey = {0};
    for (size_t i = 0; i < engine->materializations.len; i++) {
        Macro *macro = engine->materializations.items[i];
        if (str_eq(macro->code->name, name) && is_for_adapter(engine, &macro->code->block))
            vec_push(worker->scratch, &survey.macros, macro);
    }
    return survey.macros.len > 0 ? walk_from(engine, package, &survey, worker).hash : (Hash){0};
}

Hash recipe_of_calls(const Job *job, bool *reads_graph) {
    const Engine *engine = job->engine;
    Hash hash = {0};
    Walk walk = walk_begin(engine, job->worker);
    const Survey *start = survey_of_job(job);
    vec_push(job->worker->scratch, &walk.found, start);
    for (size_t next = 0; next < walk.found.len; next++) {
        const Survey *survey = walk.found.items[next];
        sharing_note(engine, &survey->names);
        *reads_graph |= (survey->traits & READS_GRAPH) != 0;
        for (size_t i = 0; i < survey->called; i++) {
            Macro *macro = survey->macros.items[i];
            if (!walk.seen_macros[macro->index] && macro->package != engine->dbt)
                hash = hash_add(hash, macro->code->text_hash);
            walk_macro(&walk, macro);
        }
    }
    return hash;
}

Hash recipe_of_job(Job *job) {
    const Engine *engine = job->engine;
    if (job->kind == JOB_NAME) {
        Hash code = engine_macro_recipe(engine, job->package->name, job->naming_macro->code->name,
                                        job->worker);
        uint32_t fields = ~nodes_field_bit(STR("raw_code"));
        return hash_mix(hash_mix(code, data_hash(job->input)), nodes_hash(job, fields, false));
    }
    if (!job->template)
        return engine_recipe(engine, job->package->name,
                             job->kind == JOB_YAML ? job->input->text : job->node->text,
                             job->worker);
    Walk walk = walk_from(engine, job->package->name, survey_of_job(job), job->worker);
    if (job->kind != JOB_RENDER)
        return walk.hash;
    uint32_t fields = walk.traits & (READS_MODEL | READS_GRAPH) ? walk.fields : 0;
    Hash hash = hash_mix(walk.hash, nodes_hash(job, fields, walk.traits & READS_GRAPH));
    if (walk.traits & READS_CONFIG)
        hash = hash_mix(hash, data_hash(job->node->config));
    if (walk.missing.len == 0 && job->resource->missing.len == 0)
        return hash;
    const Project *project = job_project(job);
    for (size_t i = 0; i < project->packages.len; i++) {
        const Package *package = &project->packages.items[i];
        /* A ref to nothing may be to a model of any package that is missing. */
        bool may_hold_parent = package->missing && job->resource->missing.len > 0;
        if (may_hold_parent || strvec_contains(&walk.missing, package->name))
            hash = hash_mix_str(hash, package->version);
        for (size_t k = 0; may_hold_parent && k < engine->vars.len; k++)
            hash = hash_add(hash, engine->vars.items[k]->hash);
    }
    return hash;
}
