/* settings.c - what a template is told from outside: var, env_var, target, flags and config. */
#include "base/text.h"
#include "project/dbt/render/run.h"

static JinjaValue doubt_of_call(Jinja *jinja, Str function, const JinjaArgs *args) {
    return jinja_unknown(jinja_doubt_of_call(jinja, function, args));
}

/* ---- var ---- */

static JinjaValue var_value(Run *run, Str name, const Data *data) {
    if (data->kind == DATA_STRING && jinja_has_markup(data->text))
        return jinja_render_string(run->jinja, data->text);
    if (data_is_scalar(data))
        return convert_from_data(run->jinja, data);
    run_entangle(run);
    JinjaValue *value = map_get(&run->vars, name);
    if (!value) {
        value = NEW(run->arena, JinjaValue);
        *value = convert_from_data(run->jinja, data);
        map_put(run->arena, &run->vars, name, value);
    }
    return *value;
}

static JinjaValue call_var(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = self;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "var(var_name, default?)", bound))
        return bound[0];
    if (bound[0].doubt)
        jinja_approximate(jinja, bound[0].doubt, "a var named by");
    Str name = bound[0].kind == JINJA_STRING ? bound[0].string : (Str){0};
    const Live *live = run->job->live;
    const Data *data = live ? data_find(data_get(live->overrides, "vars"), name) : NULL;
    data = data ? data : library_var(run->engine, run->job->package, name);
    if (data)
        return var_value(run, name, data);
    if (jinja_given(bound[1]))
        return bound[1];
    /* A run cannot start unless the command line supplies the var. */
    return doubt_of_call(jinja, STR("var"), &(JinjaArgs){bound, 1});
}

static JinjaValue call_has_var(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Run *run = self;
    JinjaValue name;
    if (!jinja_bind(jinja, args, "has_var(var_name)", &name))
        return name;
    return jinja_bool(library_var(run->engine, run->job->package, jinja_str(jinja, name)) != NULL);
}

JinjaValue settings_var(Run *run) {
    static const JinjaNative methods[] = {{"has_var", call_has_var}, {0}};
    static const JinjaClass type = {"var", .methods = methods, .call = call_var,
                                    .call_flags = JINJA_SEES_DOUBT};
    return jinja_object(&type, run);
}

/* ---- env_var ---- */

JinjaValue settings_env_var(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    Run *run = run_of(jinja);
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "env_var(var, default?)", bound))
        return bound[0];
    bool has_default = jinja_given(bound[1]);
    const EngineSetup *setup = &run->engine->setup;
    bool is_named = bound[0].kind == JINJA_STRING && !bound[0].doubt;
    /* dbt keeps these out of SQL, and here they would be printed in formulas. */
    bool is_secret = is_named && run->job->kind != JOB_YAML &&
                     str_starts_with(bound[0].string, STR("DBT_ENV_SECRET"));
    bool is_allowed =
        is_named && !is_secret && strvec_contains(&setup->environment, bound[0].string);
    if (is_allowed || (is_named && setup->knows_environment)) {
        const char *value = getenv(str_to_c(run->arena, bound[0].string));
        if (value && is_allowed)
            return jinja_string(str_from(value));
        if (!value && has_default)
            return bound[1];
    }
    JinjaValue unknown = doubt_of_call(jinja, STR("env_var"), &(JinjaArgs){bound, 1 + has_default});
    return has_default && bound[1].kind != JINJA_UNKNOWN ? jinja_guess(bound[1], unknown.doubt)
                                                         : unknown;
}

/* ---- target ---- */

/* As in '{{ target.schema }}', where the name becomes data. */
static bool is_printed_as_string(Run *run, Str member) {
    Str rest = run->job->kind == JOB_RENDER ? run_source(run) : (Str){0};
    for (size_t at; (at = str_find(rest, STR("'{{"))) != STR_NOT_FOUND;) {
        rest = str_slice(rest, at + 3, rest.len);
        if (str_starts_with(str_trim(str_take_until(&rest, '}')), member) &&
            str_starts_with(rest, STR("}'")))
            return true;
    }
    return false;
}

typedef enum { TARGET_SETTING, TARGET_NAME, TARGET_PLACE, TARGET_TYPE } TargetRole;

static TargetRole role_in_target(Str key) {
    static const char *const places[] = {"schema",  "database", "catalog",
                                         "dataset", "dbname",   "project"};
    if (str_is(key, "type"))
        return TARGET_TYPE;
    if (str_is(key, "name") || str_is(key, "target_name"))
        return TARGET_NAME;
    return str_is_among(key, places, COUNTOF(places)) ? TARGET_PLACE : TARGET_SETTING;
}

static bool target_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    static const char *const usual =
        "account|database|host|http_path|location|path|port|role|schema|threads|user|warehouse";
    Run *run = self;
    if (key.kind != JINJA_STRING)
        return false;
    const Data *data = data_find(run->engine->target, key.string);
    if (!data && !text_is_choice(usual, key.string))
        return false;
    *result = convert_from_data(jinja, data);
    TargetRole role = role_in_target(key.string);
    if (data && (!run->engine->setup.target_is_guess || role == TARGET_TYPE))
        return true;
    Str text = role == TARGET_NAME ? STR("target.name")
                                   : str_concat(run->arena, STR("target."), key.string);
    if (!data)
        *result = jinja_unknown(jinja_doubt(jinja, text));
    else if (role != TARGET_PLACE || is_printed_as_string(run, text))
        *result = jinja_guess(*result, jinja_doubt(jinja, text));
    else if (result->kind == JINJA_STRING)
        place_note(run, text, result->string);
    return true;
}

static JinjaValue target_keys(Jinja *jinja, void *self) {
    const Data *target = ((const Run *)self)->engine->target;
    JinjaValue keys = jinja_list(jinja);
    for (size_t i = 0; i < target->len; i++)
        jinja_append(jinja, keys.list, jinja_string(data_key_at(target, i)));
    return keys;
}

JinjaValue settings_target(Run *run) {
    static const JinjaClass type = {"target", .item = target_item, .iterate = target_keys,
                                    .is_mapping = true};
    return jinja_object(&type, run);
}

/* ---- flags ---- */

static bool obeys_full_refresh(const Resource *model) {
    return data_is_nothing(data_get(model->config, "full_refresh")) &&
           !project_doubts_setting(model, "full_refresh");
}

static bool flag(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    Run *run = self;
    const Decision *incremental = run_decision(run, QUESTION_INCREMENTAL);
    const Decision *exists = run_decision(run, QUESTION_THIS_EXISTS);
    /* An incremental model whose table exists is built in full on a full refresh, and only then. */
    if (str_is(name, "FULL_REFRESH") && incremental && obeys_full_refresh(run->job->resource) &&
        (incremental->answer || (exists && exists->answer))) {
        *result = jinja_bool(!incremental->answer);
        return true;
    }
    JinjaValue guess = str_is(name, "WHICH") ? jinja_string(STR("run")) : jinja_bool(false);
    *result = jinja_guess(guess, jinja_doubt(jinja, str_concat(run->arena, STR("flags."), name)));
    return true;
}

JinjaValue settings_flags(Run *run) {
    static const JinjaClass type = {"flags", .attribute = flag};
    return jinja_object(&type, run);
}

/* ---- config ---- */

typedef struct {
    Run *run;
    JinjaValue values; /* made when first needed */
} Config;

/* The macro of a package's generic test first runs in a review, and may set `fail_calc`. */
static bool records_config(const Job *job) {
    return job->kind == JOB_PARSE || (job->live && job->resource->kind == RESOURCE_DATA_TEST);
}

static JinjaValue record_config(Run *run, JinjaValue options) {
    if (records_config(run->job)) {
        for (size_t i = 0; i < options.dict->len; i++) {
            JinjaValue key = options.dict->items[i].key;
            const JinjaDoubt *doubt = options.doubt ? options.doubt : key.doubt;
            doubt = doubt ? jinja_doubt_in(run->jinja, options)
                          : jinja_doubt_in(run->jinja, options.dict->items[i].value);
            if (doubt)
                vec_push(run->arena, &run->config_doubts,
                         (EngineDoubt){jinja_str(run->jinja, key), doubt->hash});
        }
        const JinjaValue *enabled =
            jinja_dict_find(run->jinja, options.dict, jinja_string(STR("enabled")));
        run->enabled_is_doubtful |= enabled && enabled->doubt;
        const Data *config = convert_to_data(run->jinja, run->job->worker->keep, options);
        vec_push(run->arena, &run->configs, config);
    }
    return jinja_string(STR(""));
}

static JinjaValue call_config(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = ((Config *)self)->run;
    if (!records_config(run->job))
        return jinja_string(STR(""));
    if (args->len == 1 && args->keyword_count == 0 && args->items[0].kind == JINJA_DICT)
        return record_config(run, args->items[0]);
    if (args->len > 0)
        return jinja_fail(jinja, "config() takes either keyword arguments or one dict");
    JinjaValue options = jinja_dict(jinja);
    for (size_t i = 0; i < args->keyword_count; i++)
        jinja_dict_put(jinja, options.dict, jinja_string(args->keywords[i].name),
                       args->keywords[i].value);
    return record_config(run, options);
}

static JinjaValue config_set(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[2], options = jinja_dict(jinja);
    if (!jinja_bind(jinja, args, "set(name, value)", bound))
        return bound[0];
    jinja_dict_put(jinja, options.dict, bound[0], bound[1]);
    return record_config(((Config *)self)->run, options);
}

enum { IN_CONFIG = 0, IN_META = 1 << 0, REQUIRED = 1 << 1 };

static JinjaValue config_lookup(Config *config, const JinjaArgs *args, unsigned how) {
    Jinja *jinja = config->run->jinja;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "get(name, default?, ...)", bound))
        return bound[0];
    if (config->run->job->kind != JOB_RENDER)
        return jinja_string(STR(""));
    if (bound[0].doubt)
        jinja_approximate(jinja, bound[0].doubt, "a config named by");
    if (config->values.kind == JINJA_UNDEFINED)
        config->values = nodes_config(config->run);
    JinjaValue values = config->values;
    if (how & IN_META)
        values = jinja_attribute(jinja, values, STR("meta"));
    const JinjaValue *found =
        values.kind == JINJA_DICT ? jinja_dict_find(jinja, values.dict, bound[0]) : NULL;
    if (found)
        return *found;
    if (how & REQUIRED)
        return jinja_fail(jinja, "the config '%.*s' is required, and is not set",
                          STR_ARG(jinja_str(jinja, bound[0])));
    return jinja_given(bound[1]) ? bound[1] : jinja_none();
}

static JinjaValue config_get(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja;
    return config_lookup(self, args, IN_CONFIG);
}

static JinjaValue config_require(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja;
    return config_lookup(self, args, IN_CONFIG | REQUIRED);
}

static JinjaValue config_meta_get(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja;
    return config_lookup(self, args, IN_META);
}

static JinjaValue config_meta_require(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja;
    return config_lookup(self, args, IN_META | REQUIRED);
}

static bool config_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    if (!str_is(name, "model"))
        return false;
    *result = nodes_model(((Config *)self)->run);
    return true;
}

JinjaValue settings_config(Run *run) {
    static const JinjaNative methods[] = {
        {"get", config_get, JINJA_SEES_DOUBT},
        {"meta_get", config_meta_get, JINJA_SEES_DOUBT},
        {"meta_require", config_meta_require, JINJA_SEES_DOUBT},
        {"require", config_require, JINJA_SEES_DOUBT},
        {"set", config_set, JINJA_SEES_DOUBT},
        {0},
    };
    static const JinjaClass type = {"config", config_attribute, .methods = methods,
                                    .call = call_config, .call_flags = JINJA_SEES_DOUBT};
    Config *config = NEW(run->arena, Config);
    config->run = run;
    return jinja_object(&type, config);
}
