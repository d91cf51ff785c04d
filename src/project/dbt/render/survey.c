#include "project/dbt/render/survey.h"

#include "base/text.h"
#include "sql/token.h"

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
        {"builtins", CALLS_BY_CONTEXT},
        {"render", READS_ANY_VAR | CALLS_ANY_MACRO | READS_TARGET | READS_CONFIG},
    };
    for (size_t i = 0; i < COUNTOF(globals); i++)
        if (str_is(name, globals[i].name))
            return globals[i].traits;
    return 0;
}

/* Whether an attribute or a key may be a global, as in `builtins.var` and `context['graph']`. */
static bool lists_globals(const JinjaFacts *facts) {
    return strvec_contains(&facts->globals, STR("context")) ||
           strvec_contains(&facts->globals, STR("builtins"));
}

static void survey_computed(Surveyor *surveyor, const JinjaFacts *facts) {
    Survey *survey = surveyor->survey;
    bool has_context = strvec_contains(&facts->globals, STR("context"));
    bool has_global_members = lists_globals(facts);
    for (size_t i = 0; i < facts->computed.len; i++) {
        Str name = facts->computed.items[i];
        const Symbol *symbol = library_symbol(surveyor->engine, name);
        bool is_global = strvec_contains(&facts->globals, name) || has_global_members;
        if ((str_is(name, "var") && is_global) || str_is(name, "has_var"))
            survey->traits |= READS_ANY_VAR;
        else if (str_is(name, "render") && is_global)
            survey->traits |= traits_of_global(name);
        else if (str_is(name, "dispatch"))
            survey->traits |= CALLS_ANY_IMPLEMENTATION;
        else if ((symbol && symbol->package && is_global) ||
                 (has_context && text_is_choice("context|get", name)))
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
    bool has_global_members = lists_globals(facts);
    bool has_config = strvec_contains(&facts->globals, STR("config"));
    for (size_t i = 0; i < facts->attributes.len; i++) {
        Str name = facts->attributes.items[i];
        add_macros(surveyor, library_symbol(surveyor->engine, name));
        survey->fields |= nodes_field_bit(name);
        if (has_config && text_is_choice("get|require|meta_get|meta_require|model", name))
            survey->traits |= READS_CONFIG | (str_is(name, "model") ? READS_MODEL : 0);
        if (str_starts_with(name, STR("meta_")))
            survey->traits |= READS_META;
        if (str_is(name, "dispatch"))
            survey->traits |= DISPATCHES;
        /* Relations have a `render` too. survey_computed tells the two apart. */
        if (has_global_members && !str_is(name, "render"))
            survey->traits |= traits_of_global(name);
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

const Survey *survey_of_macro(const Engine *engine, Macro *macro, Worker *worker) {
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

const Survey *survey_of_var(const Engine *engine, Var *var, Worker *worker) {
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
        Str text = token_source(sql, &tokens->items[i]);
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

const Survey *survey_of_job(const Job *job) {
    Surveyor surveyor = survey_begin(job->engine, job->worker, job->worker->scratch);
    JinjaFacts facts = jinja_template_facts(job->worker->scratch, job->template);
    if (job->kind == JOB_RENDER)
        loosen(job, &facts);
    survey_facts(&surveyor, &facts);
    return survey_end(&surveyor);
}

const Survey *survey_of_text(const Engine *engine, Str text, Worker *worker) {
    Surveyor surveyor = survey_begin(engine, worker, worker->scratch);
    survey_text(&surveyor, text);
    return survey_end(&surveyor);
}

const Survey *survey_of_call(const Engine *engine, Str name, Worker *worker) {
    Surveyor surveyor = survey_begin(engine, worker, worker->scratch);
    size_t dot = str_rfind_char(name, '.');
    Str bare = dot == STR_NOT_FOUND ? name : str_slice(name, dot + 1, name.len);
    surveyor.survey->hash = hash_str(name);
    add_macros(&surveyor, library_symbol(surveyor.engine, bare));
    add_implementations(&surveyor, bare);
    return survey_end(&surveyor);
}
