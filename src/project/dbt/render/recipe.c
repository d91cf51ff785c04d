/* recipe.c - hash all that a template can reach, without running it.
 *
 * Each macro, var and template is surveyed once, for the macros and vars that its names and strings
 * may mean in any package. A recipe is a walk over those surveys.
 * Invariant: a recipe may cover too much, never too little. It holds no path or line number. */
#include "project/dbt/render/run.h"
#include "sql/token.h"

enum {
    READS_ANY_VAR = 1 << 0,
    CALLS_ANY_IMPLEMENTATION = 1 << 1,
    CALLS_ANY_MACRO = 1 << 2,
    READS_TARGET = 1 << 3,
    READS_MODEL = 1 << 4,
    READS_CONFIG = 1 << 5,
    READS_GRAPH = 1 << 6,
    DISPATCHES = 1 << 7,
    CALLS_BY_CONTEXT = 1 << 8,
    READS_META = 1 << 9,
};

typedef struct Survey {
    Hash hash;
    MacroVec macros;
    size_t called; /* the first macros, which are those that dbt counts as dependencies */
    VarVec vars;
    StrVec missing; /* packages */
    unsigned traits;
    uint32_t fields;  /* of nodes */
    MacroNames names; /* those that were looked up for it */
} Survey;

typedef struct {
    const Engine *engine;
    Worker *worker;
    Arena *out;
    Survey *survey;
    StrVec strings;
} Surveyor;

/* Strings may hold templates, whose strings may hold more. */
enum { NESTED_TEMPLATE_LIMIT = 8 };

static void add_macros(Surveyor *surveyor, const Symbol *symbol) {
    for (size_t i = 0; symbol && i < symbol->macros.len; i++)
        vec_push(surveyor->out, &surveyor->survey->macros, symbol->macros.items[i]);
}

static void add_implementations(Surveyor *surveyor, Str name) {
    const Engine *engine = surveyor->engine;
    for (size_t i = 0; i < engine->prefixes.len; i++)
        add_macros(surveyor, library_implementation(engine, engine->prefixes.items[i], name));
}

static unsigned traits_of_global(Str name) {
    static const struct {
        const char *name;
        unsigned traits;
    } globals[] = {
        {"target", READS_TARGET},
        {"model", READS_MODEL},
        {"graph", READS_GRAPH},
        {"selected_resources", READS_GRAPH},
        {"context", CALLS_BY_CONTEXT},
        {"render", READS_ANY_VAR | CALLS_ANY_MACRO | READS_TARGET | READS_CONFIG},
    };
    for (size_t i = 0; i < COUNTOF(globals); i++)
        if (str_is(name, globals[i].name))
            return globals[i].traits;
    return 0;
}

static void survey_computed(Surveyor *surveyor, const JinjaFacts *facts) {
    Survey *survey = surveyor->survey;
    bool has_context = strvec_contains(&facts->globals, STR("context"));
    for (size_t i = 0; i < facts->computed.len; i++) {
        Str name = facts->computed.items[i];
        const Symbol *symbol = library_symbol(surveyor->engine, name);
        bool is_global = strvec_contains(&facts->globals, name);
        if ((str_is(name, "var") && is_global) || str_is(name, "has_var"))
            survey->traits |= READS_ANY_VAR;
        else if (str_is(name, "dispatch"))
            survey->traits |= CALLS_ANY_IMPLEMENTATION;
        else if ((symbol && symbol->package && is_global) ||
                 (has_context && adapter_lists("context|get", name)))
            survey->traits |= CALLS_ANY_MACRO;
    }
}

/* Its code is not at hand, but a macro of a missing package is likely to dispatch to the project's
 * own version of it, and to read the vars that are named after the package or after the macro. */
static void survey_missing(Surveyor *surveyor, const JinjaFacts *facts, Str package) {
    const VarVec *vars = &surveyor->engine->vars;
    Survey *survey = surveyor->survey;
    vec_push(surveyor->out, &survey->missing, package);
    survey->traits |= DISPATCHES;
    bool makes_keys = strvec_contains(&facts->attributes, STR("generate_surrogate_key"));
    for (size_t i = 0; i < vars->len; i++)
        if (str_starts_with(vars->items[i]->name, package) ||
            (makes_keys && str_starts_with(vars->items[i]->name, STR("surrogate_key"))))
            vec_push(surveyor->out, &survey->vars, vars->items[i]);
    for (size_t i = 0; i < facts->attributes.len; i++)
        add_implementations(surveyor, facts->attributes.items[i]);
}

static void survey_facts(Surveyor *surveyor, const JinjaFacts *facts) {
    Survey *survey = surveyor->survey;
    survey->hash = hash_mix(survey->hash, facts->hash);
    for (size_t i = 0; i < facts->globals.len; i++) {
        const Symbol *symbol = library_symbol(surveyor->engine, facts->globals.items[i]);
        add_macros(surveyor, symbol);
        if (symbol && symbol->global)
            survey->traits |= traits_of_global(facts->globals.items[i]);
        if (symbol && symbol->package && symbol->package->is_missing)
            survey_missing(surveyor, facts, symbol->package->name);
    }
    bool has_config = strvec_contains(&facts->globals, STR("config"));
    for (size_t i = 0; i < facts->attributes.len; i++) {
        Str name = facts->attributes.items[i];
        add_macros(surveyor, library_symbol(surveyor->engine, name));
        survey->fields |= nodes_field_bit(name);
        if (has_config && adapter_lists("get|require|meta_get|meta_require|model", name))
            survey->traits |= READS_CONFIG | (str_is(name, "model") ? READS_MODEL : 0);
        if (str_starts_with(name, STR("meta_")))
            survey->traits |= READS_META;
        if (str_is(name, "dispatch"))
            survey->traits |= DISPATCHES;
    }
    /* `config` may be handed to a macro, which reads it under any name. */
    if (has_config && strvec_contains(&facts->computed, STR("config")) && survey->macros.len > 0)
        survey->traits |= READS_CONFIG;
    survey_computed(surveyor, facts);
    for (size_t i = 0; i < facts->strings.len; i++) {
        vec_push(surveyor->worker->scratch, &surveyor->strings, facts->strings.items[i]);
        if (survey->traits & DISPATCHES)
            add_implementations(surveyor, facts->strings.items[i]);
    }
}

static void survey_text(Surveyor *surveyor, Str text) {
    Arena *scratch = surveyor->worker->scratch;
    const JinjaTemplate *template = jinja_parse(scratch, (Place){0}, text, &(Diag){0});
    JinjaFacts facts = {hash_str(text)};
    if (template)
        facts = jinja_template_facts(scratch, template);
    survey_facts(surveyor, &facts);
}

/* A string may name a var, a macro, an attribute of a node, or be a template itself. */
static void survey_string(Surveyor *surveyor, Str text) {
    const Symbol *symbol = library_symbol(surveyor->engine, text);
    Survey *survey = surveyor->survey;
    survey->fields |= nodes_field_bit(str_slice(text, 0, str_find_char(text, '.')));
    add_macros(surveyor, symbol);
    for (size_t i = 0; symbol && !symbol->package && i < symbol->vars.len; i++)
        vec_push(surveyor->out, &survey->vars, symbol->vars.items[i]);
    if (survey->traits & CALLS_BY_CONTEXT)
        survey->traits |= traits_of_global(text) | (str_is(text, "var") ? READS_ANY_VAR : 0);
    if (jinja_has_markup(text))
        survey_text(surveyor, text);
}

static Surveyor survey_begin(const Engine *engine, Worker *worker, Arena *out) {
    Survey *survey = NEW(out, Survey);
    return (Surveyor){engine_watched(worker->scratch, engine, &survey->names), worker, out, survey};
}

static const Survey *survey_end(Surveyor *surveyor) {
    surveyor->survey->called = surveyor->survey->macros.len;
    size_t next = 0;
    for (int depth = 0; depth < NESTED_TEMPLATE_LIMIT; depth++)
        for (size_t end = surveyor->strings.len; next < end; next++)
            survey_string(surveyor, surveyor->strings.items[next]);
    if (next < surveyor->strings.len)
        surveyor->survey->traits |= traits_of_global(STR("render"));
    return surveyor->survey;
}

static const Survey *survey_of_macro(const Engine *engine, Macro *macro, Worker *worker) {
    if (once_begin(&macro->surveyed)) {
        const MacroCode *code = library_code(macro, worker);
        Surveyor surveyor = survey_begin(engine, worker, worker->keep);
        JinjaFacts facts = {hash_str(code->block.text)};
        if (code->macro)
            facts = jinja_macro_facts(worker->scratch, code->macro);
        else if (code->body)
            facts = jinja_template_facts(worker->scratch, code->body);
        Str version = macro->package == engine->root ? (Str){0} : macro->package->version;
        surveyor.survey->hash = hash_mix_str(hash_str(macro->package->name), code->name);
        surveyor.survey->hash = hash_mix_str(surveyor.survey->hash, version);
        survey_facts(&surveyor, &facts);
        macro->survey = survey_end(&surveyor);
        once_end(&macro->surveyed);
    }
    return macro->survey;
}

static void add_strings(Surveyor *surveyor, const Data *data) {
    if (data_is(data, DATA_STRING))
        vec_push(surveyor->worker->scratch, &surveyor->strings, data->text);
    for (size_t i = 0; i < data_len(data); i++)
        add_strings(surveyor, data->items[i]);
}

static const Survey *survey_of_var(const Engine *engine, Var *var, Worker *worker) {
    if (once_begin(&var->surveyed)) {
        Surveyor surveyor = survey_begin(engine, worker, worker->keep);
        surveyor.survey->hash = var->hash;
        add_strings(&surveyor, var->value);
        var->survey = survey_end(&surveyor);
        once_end(&var->surveyed);
    }
    return var->survey;
}

static size_t count_controls(Str sql, const TokenVec *tokens) {
    const Str word = STR(JINJA_OUTLINE_CONTROL);
    size_t count = 0;
    for (size_t i = 0; i < tokens->len; i++) {
        Str text = {sql.ptr + tokens->items[i].at, tokens->items[i].len};
        if (tokens->items[i].kind == TOKEN_INVALID)
            return SIZE_MAX;
        for (size_t at; (at = str_find(text, word)) != STR_NOT_FOUND; count++)
            text = str_slice(text, at + word.len, text.len);
    }
    return count;
}

/* Leaves out the SQL's layout and comments, and config(), which is compared by what it sets. Where
 * a branch starts or ends inside a comment, the text around it may be SQL, so the hash stays exact.
 */
static void loosen(const Job *job, JinjaFacts *facts) {
    Arena *scratch = job->worker->scratch;
    const Dialect *dialect = job->engine->setup.dialect;
    JinjaOutline outline = jinja_template_outline(scratch, job->template, STR("config"));
    TokenVec tokens = token_scan(scratch, dialect, outline.text);
    if (count_controls(outline.text, &tokens) == outline.controls)
        facts->hash = hash_mix(outline.code, token_hash_text(scratch, dialect, outline.text));
    StrVec globals = {0};
    for (size_t i = 0; i < facts->globals.len; i++)
        if (outline.uses_silent || !str_is(facts->globals.items[i], "config"))
            vec_push(scratch, &globals, facts->globals.items[i]);
    facts->globals = globals;
}

static const Survey *survey_of_job(const Job *job) {
    Surveyor surveyor = survey_begin(job->engine, job->worker, job->worker->scratch);
    JinjaFacts facts = jinja_template_facts(job->worker->scratch, job->template);
    if (job->kind == JOB_RENDER)
        loosen(job, &facts);
    survey_facts(&surveyor, &facts);
    return survey_end(&surveyor);
}

/* ---- Walking ---- */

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
    library_note_all(engine);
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
        library_note(engine, &survey->names);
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
    Engine watched = library_watched(engine, &recipe->macros);
    Surveyor surveyor = survey_begin(engine, worker, worker->scratch);
    survey_text(&surveyor, text);
    Walk walk = walk_from(&watched, package, survey_end(&surveyor), worker);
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
    library_note(engine, &recipe->macros);
    return recipe;
}

Hash engine_recipe(const Engine *engine, Str package, Str text, Worker *worker) {
    return recipe_of_text(engine, package, text, worker)->hash;
}

bool engine_reads_meta(const Engine *engine, Str package, Str text, Worker *worker) {
    return recipe_of_text(engine, package, text, worker)->reads_meta;
}

Hash engine_macro_recipe(const Engine *engine, Str package, Str name, Worker *worker) {
    Surveyor surveyor = survey_begin(engine, worker, worker->scratch);
    size_t dot = str_rfind_char(name, '.');
    Str bare = dot == STR_NOT_FOUND ? name : str_slice(name, dot + 1, name.len);
    surveyor.survey->hash = hash_str(name);
    add_macros(&surveyor, library_symbol(engine, bare));
    add_implementations(&surveyor, bare);
    if (surveyor.survey->macros.len == 0)
        return hash_str(name);
    Walk walk = walk_from(engine, package, survey_end(&surveyor), worker);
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
        library_note(engine, &survey->names);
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
