/* globals.c - the table of dbt's global names, and those that are too small for a file. */
#include <md5.h>

#include "jinja/modules/modules.h"
#include "project/dbt/render/run.h"

/* 2024-03-13 14:15:16 UTC: a Wednesday, inside its month, quarter and year. */
static const JinjaClock fixed_clock = {1710339316, .is_guess = true};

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

/* ---- The table ---- */

enum { OWN = false, COMMON = true };

#define FUNCTION(name, first_job, is_common, call, flags)                                          \
    {                                                                                              \
        name, first_job, is_common, {                                                              \
            name, call, flags                                                                      \
        }                                                                                          \
    }
#define VALUE(name, first_job, is_common, maker)                                                   \
    { name, first_job, is_common, .make = (maker) }

const Global globals_table[] = {
    VALUE("builtins", JOB_YAML, COMMON, context_builtins),
    VALUE("context", JOB_YAML, COMMON, context_all_names),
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

_Static_assert(COUNTOF(globals_table) == GLOBAL_COUNT, "each run has a slot for each global");
