/* live.c - one run of a template for a review, in which the static run's guesses are real. */
#include "base/buf.h"
#include "jinja/modules/modules.h"
#include "project/dbt/render/run.h"
#include "sql/token.h"

/* ---- Where relations are ---- */

typedef struct {
    EngineLinks links; /* the project's own */
    const Live *live;
} Mover;

static const Resource *resolve(void *context, const Resource *from, const EngineRef *ref) {
    const EngineLinks *links = &((const Mover *)context)->links;
    return links->resolve(links->context, from, ref);
}

static const Data *quoting(void *context, const Resource *source) {
    const EngineLinks *links = &((const Mover *)context)->links;
    return links->quoting(links->context, source);
}

/* So that `model.schema` and the nodes of `graph` agree with `this` and ref(). */
static void describe(void *context, const Resource *resource, EngineNode *node) {
    const Mover *mover = context;
    mover->links.describe(mover->links.context, resource, node);
    RelationName name;
    if (mover->live->locate(mover->live->context, resource, &name)) {
        node->database = name.database;
        node->schema = name.schema;
        node->identifier = name.identifier;
    }
}

static void filter_to_batch(Run *run, const Resource *resource, Relation *relation) {
    const Live *live = run->job->live;
    Str column = data_text(data_get(resource->config, "event_time"));
    if (live->batch_start.len == 0 || column.len == 0 || resource == run->job->resource)
        return;
    Buf text = {run->arena};
    buf_printf(&text, "(select * from %.*s where %.*s >= '%.*s' and %.*s < '%.*s')",
               STR_ARG(relation_text(run, relation)), STR_ARG(column), STR_ARG(live->batch_start),
               STR_ARG(column), STR_ARG(live->batch_end));
    if (dialect_in(run->engine->setup.dialect, IN_POSTGRES))
        buf_printf(&text, " _dbt_et_filter_subq_%.*s", STR_ARG(resource->name));
    relation->filtered = buf_str(&text);
}

static const Data *source_setting(const Resource *source, Str key) {
    const Data *value = data_find(source->config, key);
    return value ? value : data_find(data_get(source->config, "meta"), key);
}

static Str location_field(const Resource *source, Str field) {
    const Str own[][2] = {{STR("name"), source->name},
                          {STR("identifier"), source->identifier},
                          {STR("schema"), source->schema},
                          {STR("database"), source->database}};
    Str value = data_text(source_setting(source, field));
    for (size_t i = 0; value.len == 0 && i < COUNTOF(own); i++)
        value = str_eq(field, own[i][0]) ? own[i][1] : value;
    return value;
}

/* On DuckDB a source may be files, which a pattern names by the source's fields: "{name}.csv". */
static void read_from_files(Run *run, const Resource *source, Relation *relation) {
    Str rest = data_text(source_setting(source, STR("external_location")));
    Str formatter = data_text(source_setting(source, STR("formatter")));
    bool has_fields = formatter.len == 0 || str_is(formatter, "newstyle");
    if (source_setting(source, STR("plugin")))
        run_approximate(run, NULL, "a Python plugin loads '%.*s'", STR_ARG(source->name));
    if (rest.len == 0)
        return;
    bool is_known = !project_doubts_setting(source, "meta") &&
                    !project_doubts_setting(source, "external_location") &&
                    (has_fields || str_find_char(rest, str_is(formatter, "template") ? '$' : '%') ==
                                       STR_NOT_FOUND);
    bool is_path = str_find_char(rest, '(') == STR_NOT_FOUND && rest.ptr[0] != '\'';
    Buf text = {run->arena};
    while (has_fields && str_find_char(rest, '{') != STR_NOT_FOUND) {
        buf_add(&text, str_take_until(&rest, '{'));
        Str value = location_field(source, str_take_until(&rest, '}'));
        is_known &= value.len > 0;
        buf_add(&text, value);
    }
    buf_add(&text, rest);
    if (!is_known)
        run_approximate(run, NULL, "the external_location of '%.*s' is not known here",
                        STR_ARG(source->name));
    relation->external =
        is_path ? str_format(run->arena, "'%.*s'", STR_ARG(buf_str(&text))) : buf_str(&text);
}

void live_locate(Run *run, const Resource *resource, Relation *relation) {
    const Live *live = run->job->live;
    RelationName name;
    if (live->locate(live->context, resource, &name)) {
        Str deployed = relation_text(run, relation);
        *relation = (Relation){{name.database, name.schema, name.identifier},
                               {true, true, true},
                               {true, true, true},
                               .resource = resource};
        map_put(run->arena, &run->moved, relation_text(run, relation),
                arena_copy(run->arena, &deployed, sizeof deployed));
    } else if (resource->kind == RESOURCE_SOURCE &&
               dialect_in(run->engine->setup.dialect, IN_DUCKDB)) {
        read_from_files(run, resource, relation);
    }
    filter_to_batch(run, resource, relation);
}

/* In `'{{ ref("a") }}' as origin` the name is data, and must not differ for being a review's. */
static Str with_deployed_labels(const Run *run, Str sql) {
    TokenVec tokens = token_scan(run->arena, run->engine->setup.dialect, sql);
    Buf text = {run->arena};
    size_t copied = 0;
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        Str inside = str_slice(token_source(sql, token), 1, token->len - 1);
        const Str *deployed = token->kind == TOKEN_STRING ? map_get(&run->moved, inside) : NULL;
        if (!deployed || !str_eq_nocase(token_source(sql, token + 1), STR("as")))
            continue;
        buf_add(&text, str_slice(sql, copied, token->at + 1));
        buf_add(&text, *deployed);
        copied = token->at + token->len - 1;
    }
    buf_add(&text, str_slice(sql, copied, sql.len));
    return buf_str(&text);
}

/* ---- Globals ---- */

static JinjaValue call_constant(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return convert_from_data(jinja, self);
}

static JinjaValue constant_function(const Data *value) {
    static const JinjaNative constant = {"macro", call_constant};
    return jinja_function(&constant, (void *)value);
}

bool live_override(Run *run, Str package, Str macro, JinjaValue *function) {
    const Data *macros = data_get(run->job->live->overrides, "macros");
    if (data_len(macros) == 0)
        return false;
    const Data *value =
        data_find(macros, str_format(run->arena, "%.*s.%.*s", STR_ARG(package), STR_ARG(macro)));
    if (!value && (str_is(package, "dbt") || str_eq(package, run->job->package->name)))
        value = data_find(macros, macro);
    if (value)
        *function = constant_function(value);
    return value != NULL;
}

static JinjaValue call_env_var(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Data *overrides = data_get(run_of(jinja)->job->live->overrides, "env_vars");
    const Data *value = args->len > 0 && args->items[0].kind == JINJA_STRING
                            ? data_find(overrides, args->items[0].string)
                            : NULL;
    return value ? convert_from_data(jinja, value) : settings_env_var(jinja, self, args);
}

static Str command_name(const Run *run) {
    return run->job->resource->kind == RESOURCE_MODEL ? STR("run") : STR("build");
}

static bool flag(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Run *run = self;
    Str upper = str_upper(jinja_arena(jinja), name);
    *result = str_is(upper, "WHICH")
                  ? jinja_string(command_name(run))
                  : jinja_bool(str_is(upper, "FULL_REFRESH") && run->job->live->is_full_refresh);
    return true;
}

static void set_globals(Run *run) {
    static const JinjaClass flags = {"flags", .attribute = flag};
    static const JinjaNative env_var = {"env_var", call_env_var, JINJA_SEES_DOUBT};
    const Live *live = run->job->live;
    Jinja *jinja = run->jinja;
    context_set(run, "adapter", live_adapter(run));
    context_set(run, "env_var", jinja_function(&env_var, NULL));
    context_set(run, "flags", jinja_object(&flags, run));
    context_set(run, "invocation_id", jinja_string(live->invocation_id));
    context_set(run, "modules", jinja_modules(jinja, (JinjaClock){live->started_at}));
    context_set(run, "run_started_at", jinja_datetime(jinja, live->started_at));
    context_set(run, "thread_id", jinja_string(STR("Thread-1")));

    JinjaValue arguments = jinja_dict(jinja);
    convert_put(jinja, arguments, "which", jinja_string(command_name(run)));
    convert_put(jinja, arguments, "full_refresh", jinja_bool(live->is_full_refresh));
    context_set(run, "invocation_args_dict", arguments);

    JinjaValue is_incremental = constant_function(data_bool(live->is_incremental));
    live_override(run, STR("dbt"), STR("is_incremental"), &is_incremental);
    context_set(run, "is_incremental", is_incremental);
    if (live->target)
        context_set(
            run, "target",
            convert_from_data(jinja, engine_visible_target(run->arena, run->engine, live->target)));
    RelationName own;
    if (live->locate(live->context, run->job->resource, &own))
        context_set(run, "this", relation_value(relation_of_resource(run, run->job->resource)));
}

/* ---- The run ---- */

static Diag unsupported(const Run *run) {
    Diag why = run->approximate;
    if (diag_failed(&why))
        return why;
    Place place = run->job->node->place;
    if (run->doubts.len > 0 || run->decisions.len > 0) {
        Str doubt =
            run->doubts.len > 0 ? run->doubts.items[0] : run->decisions.items[0].doubt->text;
        diag_set(run->arena, &why, place, "it depends on %.*s, which is not known here",
                 STR_ARG(doubt));
        if (str_find(doubt, STR("DBT_ENV_SECRET")) != STR_NOT_FOUND)
            diag_hint(run->arena, &why, "As in dbt, SQL cannot read a secret.");
        else if (str_find(doubt, STR("env_var(")) != STR_NOT_FOUND)
            diag_hint(run->arena, &why, "Set the variable, and allow it with --env.");
        else if (str_find(doubt, STR("var(")) != STR_NOT_FOUND)
            diag_hint(run->arena, &why, "Give it with --vars.");
    } else if (run->called_opaque) {
        diag_set(run->arena, &why, place, "it calls a macro that is not installed");
        diag_hint(run->arena, &why, "Run `dbt deps`.");
    } else if (run->missed_name &&
               str_find(run->error.message, STR("undefined")) != STR_NOT_FOUND) {
        why = run->error; /* it may be one of dbt's own that we lack */
    }
    return why;
}

LiveText engine_render_live(const Engine *engine, const EngineLinks *links,
                            const Resource *resource, const EngineParse *parse, Str text,
                            const Live *live, Worker *worker) {
    Mover mover = {*links, live};
    EngineLinks moved = {links->project, resolve, describe, quoting, &mover};
    EngineNode node = {0};
    describe(&mover, resource, &node);
    LiveText result = {0};
    const JinjaTemplate *template = jinja_parse(worker->scratch, node.place, text, &result.error);
    if (!template)
        return result;
    Job job = job_new(engine, JOB_RENDER, resource->package, worker);
    job.node = &node;
    job.template = template;
    job.links = &moved;
    job.resource = resource;
    job.parse = parse;
    job.live = live;
    Run *run = run_new(&job, NULL, 0, GUESSES_SHOWN);
    set_globals(run);
    jinja_render(run->jinja, template, &run->output, &run->error);

    result.error = unsupported(run);
    result.is_unsupported = diag_failed(&result.error);
    if (!result.is_unsupported)
        result.error = run->error;
    result.sql = live->overrides ? run->output.text : with_deployed_labels(run, run->output.text);
    for (size_t i = 0; i < run->configs.len; i++)
        result.config = data_merge(run->arena, result.config, run->configs.items[i]);
    return result;
}
