/* context.c - the global names that dbt gives a template. */
#include <md5.h>

#include "jinja/modules/modules.h"
#include "project/dbt/render/run.h"

/* 2024-03-13 14:15:16 UTC: a Wednesday, inside its month, quarter and year. */
static const JinjaClock fixed_clock = {1710339316, .is_guess = true};

JinjaValue context_macro(Run *run, const Macro *macro) {
    JinjaValue stand_in;
    if (run->job->live && live_override(run, macro->package->name, macro->code->name, &stand_in))
        return stand_in;
    const MacroCode *code = library_code(macro, run->job->worker);
    run->called_macro = true;
    if (macro->package->is_stale)
        run_approximate(run, "Compare the two versions of the package by hand.",
                        "it calls package '%.*s', whose version differs between the revisions",
                        STR_ARG(macro->package->name));
    return code->macro ? jinja_macro(code->macro) : jinja_fail_with(run->jinja, &code->error);
}

static JinjaValue *keep_global(Run *run, const Global *global, JinjaValue value) {
    return run->globals[global - context_globals] = arena_copy(run->arena, &value, sizeof value);
}

void context_set(Run *run, const char *name, JinjaValue value) {
    keep_global(run, library_symbol(run->engine, str_from(name))->global, value);
}

static JinjaValue global_value(Run *run, const Global *global) {
    const JinjaValue *value = run->globals[global - context_globals];
    if (!value && global->make)
        value = keep_global(run, global, global->make(run));
    return value ? *value : jinja_function(&global->function, NULL);
}

static bool find_global(Run *run, const Symbol *symbol, JinjaValue *result) {
    if (!symbol || !symbol->global || run->job->kind < symbol->global->first_job)
        return false;
    if (!symbol->global->is_common)
        run_entangle(run);
    *result = global_value(run, symbol->global);
    return true;
}

static void note_missed_name(Run *run) {
    run->missed_name = true;
    run_entangle(run);
}

/* Whether the running code calls `name`, or a member of it. */
static bool is_called(Run *run, Str name) {
    for (Str rest = run_source(run);;) {
        size_t at = str_find(rest, name);
        if (at == STR_NOT_FOUND)
            return false;
        rest = str_slice(rest, at + name.len, rest.len);
        size_t end = 0;
        if (str_starts_with(rest, STR(".")))
            for (end = 1; end < rest.len && ascii_is_word(rest.ptr[end]);)
                end++;
        while (end < rest.len && ascii_is_space(rest.ptr[end]))
            end++;
        if (end < rest.len && rest.ptr[end] == '(')
            return true;
    }
}

/* ---- Packages, `context` and `builtins` ---- */

static bool package_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    Run *run = run_of(jinja);
    const MacroPackage *package = self;
    const Symbol *symbol = library_symbol(run->engine, name);
    const Macro *macro = library_macro_of(symbol, package);
    if (!macro)
        note_missed_name(run);
    if (macro)
        *result = context_macro(run, macro);
    else if (package == run->engine->dbt && str_is(name, "is_incremental"))
        return find_global(run, symbol, result);
    else if (package->is_missing || (run->job->undefined_is_opaque && !str_is(name, "get")))
        *result = opaque_macro(run, package->name, name);
    else
        return false;
    return true;
}

static bool package_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    return key.kind == JINJA_STRING && package_member(jinja, self, key.string, result);
}

static const JinjaClass package_class = {"package", package_member, package_item,
                                         .is_mapping = true};

static bool find_name(Run *run, Str name, JinjaValue *result) {
    const Symbol *symbol = library_symbol(run->engine, name);
    if (symbol && run->job->kind != JOB_YAML) {
        const Macro *macro = library_find(run->engine, run->job->package, symbol);
        if (macro && (macro->package != run->engine->dbt || !symbol->package)) {
            *result = context_macro(run, macro);
            return true;
        }
        if (symbol->package) {
            *result = jinja_object(&package_class, (void *)symbol->package);
            return true;
        }
    }
    return find_global(run, symbol, result);
}

bool context_resolve(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    Run *run = self;
    if (find_name(run, name, result))
        return true;
    if (adapter_lists("range|dict|namespace|cycler|joiner|caller", name))
        return false;
    note_missed_name(run);
    if (!run->job->undefined_is_opaque || !is_called(run, name))
        return false;
    *result = opaque_macro(run, (Str){0}, name);
    return true;
}

static bool context_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)self;
    return key.kind == JINJA_STRING && find_name(run_of(jinja), key.string, result);
}

static bool builtins_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)self;
    Run *run = run_of(jinja);
    return key.kind == JINJA_STRING &&
           find_global(run, library_symbol(run->engine, key.string), result);
}

static JinjaValue make_context(Run *run) {
    static const JinjaClass type = {"context", .item = context_item, .is_mapping = true};
    return jinja_object(&type, run);
}

static JinjaValue make_builtins(Run *run) {
    static const JinjaClass type = {"builtins", .item = builtins_item, .is_mapping = true};
    return jinja_object(&type, run);
}

/* ---- Functions ---- */

static JinjaValue call_return(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue value;
    return jinja_bind(jinja, args, "return(data)", &value) ? jinja_return(jinja, value) : value;
}

static JinjaValue call_nothing(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)self, (void)args;
    return jinja_string(STR(""));
}

static JinjaValue call_raise(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue message;
    if (!jinja_bind(jinja, args, "raise(msg?, ...)", &message))
        return message;
    Str text = str_trim(jinja_str(jinja, message));
    return jinja_fail(jinja, "the template raised an error: %.*s",
                      STR_ARG(str_slice(text, 0, str_find_char(text, '\n'))));
}

static JinjaValue call_render(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue text;
    if (!jinja_bind(jinja, args, "render(string)", &text))
        return text;
    return jinja_render_string(jinja, jinja_str(jinja, text));
}

static JinjaValue call_doc(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    const EngineScope *scope = run_of(jinja)->job->scope;
    JinjaValue names[2];
    if (!jinja_bind(jinja, args, "doc(first, second?)", names))
        return names[0];
    bool has_package = jinja_given(names[1]);
    Str package = has_package ? jinja_str(jinja, names[0]) : (Str){0};
    Str name = jinja_str(jinja, names[has_package]), text;
    if (!scope || !scope->find_doc)
        return jinja_fail(jinja, "doc() is only available in descriptions");
    if (!scope->find_doc(scope->context, scope->package, package, name, &text))
        return jinja_fail(jinja, "no docs block is named '%.*s'", STR_ARG(name));
    return jinja_string(text);
}

static JinjaValue call_local_md5(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue value;
    if (!jinja_bind(jinja, args, "local_md5(value)", &value))
        return value;
    Str text = jinja_str(jinja, value);
    char *digest = arena_alloc(jinja_arena(jinja), MD5_DIGEST_STRING_LENGTH);
    return jinja_string(
        str_from(MD5Data((const uint8_t *)(text.ptr ? text.ptr : ""), text.len, digest)));
}

static JinjaValue call_set_strict(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue value;
    return jinja_bind(jinja, args, "set(value, ...)", &value) ? jinja_set(jinja, value) : value;
}

static JinjaValue call_set(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "set(value, default?)", bound))
        return bound[0];
    if (!jinja_is_iterable(bound[0]))
        return jinja_given(bound[1]) ? bound[1] : jinja_none();
    return call_set_strict(jinja, self, args);
}

static JinjaValue call_zip_strict(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    Arena *arena = jinja_arena(jinja);
    const JinjaList **lists = NEW_ARRAY(arena, const JinjaList *, args->len);
    size_t shortest = args->len > 0 ? SIZE_MAX : 0;
    for (size_t i = 0; i < args->len; i++) {
        lists[i] = jinja_items(jinja, args->items[i]);
        shortest = lists[i]->len < shortest ? lists[i]->len : shortest;
    }
    JinjaValue rows = jinja_list(jinja), *row = NEW_ARRAY(arena, JinjaValue, args->len);
    for (size_t at = 0; at < shortest && !jinja_stopped(jinja); at++) {
        for (size_t i = 0; i < args->len; i++)
            row[i] = lists[i]->items[at];
        jinja_append(jinja, rows.list, jinja_tuple(jinja, row, args->len));
    }
    return rows;
}

static JinjaValue call_zip(Jinja *jinja, void *self, const JinjaArgs *args) {
    const JinjaValue *fallback = jinja_keyword(args, "default");
    for (size_t i = 0; i < args->len; i++)
        if (!jinja_is_iterable(args->items[i]))
            return fallback ? *fallback : jinja_none();
    return call_zip_strict(jinja, self, args);
}

/* ---- Values ---- */

static bool exception_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja, (void)self;
    static const JinjaNative warn = {"warn", call_nothing, JINJA_SEES_DOUBT};
    static const JinjaNative raise = {"raise", call_raise, JINJA_SEES_DOUBT};
    *result = jinja_function(str_starts_with(name, STR("warn")) ? &warn : &raise, NULL);
    return true;
}

static JinjaValue make_exceptions(Run *run) {
    static const JinjaClass type = {"exceptions", .attribute = exception_member};
    return jinja_object(&type, run);
}

/* Some packages reach dbt's own objects through `ref.config`. */
static bool ref_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    if (!str_is(name, "config"))
        return false;
    run_approximate(self, NULL, "it uses ref.config, which is private to dbt");
    *result = jinja_unknown(jinja_doubt(jinja, STR("ref.config")));
    return true;
}

static JinjaValue make_ref(Run *run) {
    static const JinjaClass type = {"ref", ref_member, .call = relation_ref,
                                    .call_flags = JINJA_SEES_DOUBT};
    return jinja_object(&type, run);
}

static bool api_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    *result = str_is(name, "Column") ? column_factory(self) : relation_factory(self);
    return str_is(name, "Column") || str_is(name, "Relation");
}

static JinjaValue make_api(Run *run) {
    static const JinjaClass type = {"api", api_member};
    return jinja_object(&type, run);
}

static JinjaValue make_execute(Run *run) {
    return jinja_bool(run->job->kind == JOB_RENDER);
}

static JinjaValue make_modules(Run *run) {
    return jinja_modules(run->jinja, fixed_clock);
}

static JinjaValue make_run_started_at(Run *run) {
    return jinja_guess(jinja_datetime(run->jinja, fixed_clock.seconds),
                       jinja_doubt(run->jinja, STR("run_started_at")));
}

static JinjaValue make_invocation_id(Run *run) {
    return jinja_guess(jinja_string(STR("00000000-0000-4000-8000-000000000000")),
                       jinja_doubt(run->jinja, STR("invocation_id")));
}

static JinjaValue make_invocation_args(Run *run) {
    return jinja_unknown(jinja_doubt(run->jinja, STR("invocation_args_dict")));
}

static JinjaValue make_thread_id(Run *run) {
    return jinja_unknown(jinja_doubt(run->jinja, STR("thread_id")));
}

static JinjaValue make_dbt_version(Run *run) {
    (void)run;
    return jinja_string(STR("1.11.7"));
}

static JinjaValue make_project_name(Run *run) {
    return jinja_string(run->engine->setup.project_name);
}

static JinjaValue make_empty_dict(Run *run) {
    return jinja_dict(run->jinja);
}

static JinjaValue make_database(Run *run) {
    return jinja_attribute(run->jinja, relation_this(run), STR("database"));
}

static JinjaValue make_schema(Run *run) {
    return jinja_attribute(run->jinja, relation_this(run), STR("schema"));
}

enum { OWN = false, COMMON = true };

#define FUNCTION(name, first_job, is_common, call, flags)                                          \
    {                                                                                              \
        name, first_job, is_common, {                                                              \
            name, call, flags                                                                      \
        }                                                                                          \
    }
#define VALUE(name, first_job, is_common, maker)                                                   \
    { name, first_job, is_common, .make = (maker) }

const Global context_globals[] = {
    VALUE("builtins", JOB_YAML, COMMON, make_builtins),
    VALUE("context", JOB_YAML, COMMON, make_context),
    VALUE("dbt_metadata_envs", JOB_YAML, OWN, make_empty_dict),
    VALUE("dbt_version", JOB_YAML, COMMON, make_dbt_version),
    VALUE("exceptions", JOB_YAML, COMMON, make_exceptions),
    VALUE("flags", JOB_YAML, OWN, settings_flags),
    VALUE("invocation_args_dict", JOB_YAML, OWN, make_invocation_args),
    VALUE("invocation_id", JOB_YAML, OWN, make_invocation_id),
    VALUE("modules", JOB_YAML, OWN, make_modules),
    VALUE("project_name", JOB_YAML, COMMON, make_project_name),
    VALUE("run_started_at", JOB_YAML, OWN, make_run_started_at),
    VALUE("target", JOB_YAML, COMMON, settings_target),
    VALUE("thread_id", JOB_YAML, OWN, make_thread_id),
    VALUE("var", JOB_YAML, COMMON, settings_var),
    FUNCTION("doc", JOB_YAML, OWN, call_doc, 0),
    FUNCTION("env_var", JOB_YAML, COMMON, settings_env_var, JINJA_SEES_DOUBT),
    FUNCTION("fromjson", JOB_YAML, COMMON, convert_fromjson, 0),
    FUNCTION("fromyaml", JOB_YAML, COMMON, convert_fromyaml, 0),
    FUNCTION("local_md5", JOB_YAML, COMMON, call_local_md5, 0),
    FUNCTION("log", JOB_YAML, COMMON, call_nothing, JINJA_SEES_DOUBT),
    FUNCTION("print", JOB_YAML, COMMON, call_nothing, JINJA_SEES_DOUBT),
    FUNCTION("return", JOB_YAML, COMMON, call_return, JINJA_SEES_DOUBT),
    FUNCTION("set", JOB_YAML, COMMON, call_set, 0),
    FUNCTION("set_strict", JOB_YAML, COMMON, call_set_strict, 0),
    FUNCTION("tojson", JOB_YAML, COMMON, convert_tojson, 0),
    FUNCTION("toyaml", JOB_YAML, COMMON, convert_toyaml, 0),
    FUNCTION("zip", JOB_YAML, COMMON, call_zip, 0),
    FUNCTION("zip_strict", JOB_YAML, COMMON, call_zip_strict, 0),

    VALUE("adapter", JOB_NAME, COMMON, warehouse_adapter),
    VALUE("api", JOB_NAME, COMMON, make_api),
    VALUE("config", JOB_NAME, OWN, settings_config),
    VALUE("database", JOB_NAME, OWN, make_database),
    VALUE("execute", JOB_NAME, COMMON, make_execute),
    VALUE("graph", JOB_NAME, OWN, manifest_graph),
    VALUE("model", JOB_NAME, OWN, nodes_model),
    VALUE("ref", JOB_NAME, OWN, make_ref),
    VALUE("schema", JOB_NAME, OWN, make_schema),
    VALUE("selected_resources", JOB_NAME, OWN, manifest_selected),
    VALUE("this", JOB_NAME, OWN, relation_this),
    FUNCTION("is_incremental", JOB_NAME, OWN, warehouse_is_incremental, 0),
    FUNCTION("load_result", JOB_NAME, OWN, query_load_result, JINJA_SEES_DOUBT),
    FUNCTION("render", JOB_NAME, COMMON, call_render, 0),
    FUNCTION("source", JOB_NAME, OWN, relation_source, JINJA_SEES_DOUBT),
    FUNCTION("store_result", JOB_NAME, OWN, query_store_result, JINJA_SEES_DOUBT),
    FUNCTION("write", JOB_NAME, COMMON, call_nothing, JINJA_SEES_DOUBT),
};

_Static_assert(COUNTOF(context_globals) == GLOBAL_COUNT, "each run has a slot for each global");
