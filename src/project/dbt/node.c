/* node.c - the steps that nodes of every kind go through. */
#include "base/buf.h"
#include "base/path.h"
#include "base/yaml.h"
#include "project/dbt/loader.h"

#define COMMON_DEFAULTS "enabled: true, tags: [], meta: {}"
#define RELATION_DEFAULTS                                                                          \
    COMMON_DEFAULTS ", pre-hook: [], post-hook: [], grants: {}, persist_docs: {}, quoting: {}, "   \
                    "column_types: {}, contract: {enforced: false}"

static const DbtKindInfo kinds[DBT_KIND_COUNT] = {
    [DBT_MODEL] = {"model", "models", RESOURCE_MODEL,
                   "{materialized: view, " RELATION_DEFAULTS "}"},
    [DBT_SEED] = {"seed", "seeds", RESOURCE_SEED,
                  "{materialized: seed, delimiter: ',', " RELATION_DEFAULTS "}"},
    [DBT_SNAPSHOT] = {"snapshot", "snapshots", RESOURCE_SNAPSHOT,
                      "{materialized: snapshot, " RELATION_DEFAULTS "}"},
    [DBT_SOURCE] = {"source", "sources", RESOURCE_SOURCE, "{" COMMON_DEFAULTS "}"},
    [DBT_DATA_TEST] = {"test", "data_tests", RESOURCE_DATA_TEST,
                       "{materialized: test, severity: ERROR, " COMMON_DEFAULTS "}"},
    [DBT_UNIT_TEST] = {"unit_test", "unit_tests", RESOURCE_UNIT_TEST, "{" COMMON_DEFAULTS "}"},
    [DBT_EXPOSURE] = {"exposure", "exposures", RESOURCE_EXPOSURE, "{" COMMON_DEFAULTS "}"},
    [DBT_FUNCTION] = {"function", "functions", RESOURCE_SCRIPT, "{" COMMON_DEFAULTS "}"},
    [DBT_OPERATION] = {"operation", "operations", RESOURCE_SCRIPT, "{" COMMON_DEFAULTS "}"},
};

const DbtKindInfo *dbt_kind(DbtKind kind) {
    return &kinds[kind];
}

/* Known by its address, so that it can be told from an `ignore` that someone wrote. */
static const Data default_schema_mode = {DATA_STRING, .text = {"ignore", sizeof "ignore" - 1}};

const Data *dbt_kind_defaults(Arena *out, DbtKind kind) {
    Diag none = {0};
    DataMapBuilder defaults = {out};
    data_map_set_all(&defaults, yaml_read(out, (Str){0}, str_from(kinds[kind].defaults), &none));
    if (kind == DBT_MODEL || kind == DBT_SEED || kind == DBT_SNAPSHOT)
        data_map_set(&defaults, STR("on_schema_change"), &default_schema_mode);
    return data_map_finish(&defaults, 0);
}

Str dbt_versioned_name(Arena *out, Str name, Str version) {
    return version.len ? str_format(out, "%.*s_v%.*s", STR_ARG(name), STR_ARG(version)) : name;
}

Str dbt_qualified_name(Arena *out, Str package, Str name) {
    Buf text = {out};
    vec_reserve(out, &text, package.len + 1 + name.len);
    buf_add(&text, package);
    buf_add_char(&text, '.');
    buf_add(&text, name);
    return buf_str(&text);
}

DbtReading dbt_reading(const Loader *loader, DbtFile *file, Worker *worker) {
    const DbtPackage *package = file->package;
    EngineScope scope = {.package = package->name, .place = {file->path}};
    ConfigContext config = {loader->engine, loader->target.dialect, scope, worker};
    return (DbtReading){loader, file, package, worker->keep, worker, config};
}

DbtNode *dbt_node_new(DbtReading *reading, DbtKind kind, Str path, Str name) {
    Arena *out = reading->out;
    DbtNode *node = NEW(out, DbtNode);
    node->kind = kind;
    node->ref_name = name;
    node->package_path = reading->file->package_path;
    node->resource_path = reading->file->resource_path;

    Resource *resource = &node->resource;
    resource->kind = kinds[kind].resource_kind;
    resource->name = name;
    resource->package = reading->package->name;
    resource->place = (Place){reading->file->path, 1};
    resource->reader = node;
    vec_push(out, &resource->fqn, resource->package);
    for (Str folders = path_dirname(path); folders.len;) {
        Str folder = str_take_until(&folders, '/');
        vec_push(out, &resource->fqn, folder);
    }
    vec_push(out, &resource->fqn, name);

    Str prefix =
        dbt_qualified_name(reading->worker->scratch, str_from(kinds[kind].type), resource->package);
    resource->id = dbt_qualified_name(out, prefix, name);
    return node;
}

void dbt_node_add(DbtReading *reading, DbtNode *node) {
    Resource *resource = &node->resource;
    resource->source = hash_mix(resource->source, resource->written);
    /* Only one version of an installed package is at hand, whichever the revision asks for. */
    if (reading->package->version.len) {
        resource->content = hash_mix_str(resource->content, reading->package->version);
        resource->column_contents = NULL;
    }
    vec_push(reading->out, &reading->file->yield.nodes, node);
}

void dbt_node_fail(DbtNode *node, const Diag *problem) {
    if (problem && !diag_failed(&node->resource.problem))
        node->resource.problem = *problem;
}

Config dbt_node_config(DbtReading *reading, const DbtNode *node, const Config *own, size_t count) {
    const StrVec *fqn = &node->resource.fqn;
    Config inherited = config_tree_find(reading->package->configs[node->kind], fqn);
    Config config = inherited;
    for (size_t i = 0; i < count; i++)
        config = config_apply(reading->out, config, own[i]);
    if (config.values != inherited.values)
        config = config_restore_unset(reading->out, config, inherited);
    if (reading->package->is_root)
        return config;
    return config_tree_apply(reading->out, dbt_root(reading->loader)->configs[node->kind], fqn,
                             config);
}

void dbt_node_add_tags(DbtReading *reading, DbtNode *node, const Data *tags) {
    StrVec texts = data_texts(reading->worker->scratch, tags);
    for (size_t i = 0; i < texts.len; i++)
        if (!strvec_contains(&node->resource.tags, texts.items[i]))
            vec_push(reading->out, &node->resource.tags, texts.items[i]);
}

void dbt_node_set_config(DbtReading *reading, DbtNode *node, Config config) {
    Resource *resource = &node->resource;
    resource->config = config_finish(reading->out, config);
    dbt_node_add_tags(reading, node, data_get(config.values, "tags"));
    dbt_node_fail(node, config.error);
    if (node->kind == DBT_MODEL || node->kind == DBT_SEED || node->kind == DBT_SNAPSHOT)
        resource->materialization = data_text(data_get(config.values, "materialized"));
    node->is_private = str_is(data_text(data_get(config.values, "access")), "private");
    const Data *mode = data_get(config.values, "on_schema_change");
    resource->sets_schema_mode = !data_is_nothing(mode) && mode != &default_schema_mode;
    if (!config_is_true(data_get(config.values, "enabled"), true))
        node->state = data_get(config.doubts, "enabled") ? DBT_DORMANT : DBT_DISABLED;
}

void dbt_node_describe(const DbtNode *node, const Resource *resource, EngineNode *description) {
    *description = (EngineNode){
        .kind = resource->kind,
        .id = resource->id,
        .name = node->ref_name,
        .package = resource->package,
        .place = resource->place,
        .text = node->text,
        .file_path = node->package_path,
        .path = node->resource_path,
        .fqn = resource->fqn,
        .tags = resource->tags,
        .version = node->version,
        .database = resource->database,
        .schema = resource->schema,
        .identifier = resource->identifier,
        .config = resource->config,
        .properties = resource->properties,
    };
}

static const EngineParse *parse_text(DbtReading *reading, DbtNode *node, Str text, Place place,
                                     bool is_hook) {
    EngineNode description;
    dbt_node_describe(node, &node->resource, &description);
    description.text = text;
    description.place = place;
    description.is_hook = is_hook;
    const EngineParse *parse = engine_parse(reading->loader->engine, &description, reading->worker);
    for (size_t i = 0; i < parse->refs.len; i++)
        vec_push(reading->out, &node->refs, parse->refs.items[i]);
    return parse;
}

const EngineParse *dbt_node_parse(DbtReading *reading, DbtNode *node, Str text, Place place) {
    return parse_text(reading, node, text, place, false);
}

Str dbt_node_parse_hook(DbtReading *reading, DbtNode *node, Str text) {
    return parse_text(reading, node, text, node->resource.place, true)->output;
}

bool dbt_node_add_ref(DbtReading *reading, DbtNode *node, const Data *expression, size_t *ref) {
    Str text = data_text(expression);
    if (!text.len)
        return false;
    if (!jinja_has_markup(text))
        text = str_format(reading->out, "{{ %.*s }}", STR_ARG(text));
    *ref = node->refs.len;
    Place place = {reading->file->path, expression->line};
    dbt_node_fail(node, &dbt_node_parse(reading, node, text, place)->error);
    for (size_t i = *ref; i < node->refs.len; i++)
        node->refs.items[i].line = place.line;
    return node->refs.len > *ref;
}

/* Removes the quotes around a name, and says whether it had any. */
static bool unquote(Str *name) {
    if (name->len < 2 || (name->ptr[0] != '"' && name->ptr[0] != '`') ||
        name->ptr[name->len - 1] != name->ptr[0])
        return false;
    *name = str_slice(*name, 1, name->len - 1);
    return true;
}

Str dbt_spelled_key(Arena *out, const Dialect *dialect, Str spelling) {
    bool quoted = unquote(&spelling);
    return dialect_column_key(out, dialect, spelling, quoted);
}

Str dbt_column_key(DbtReading *reading, Str spelling) {
    return dbt_spelled_key(reading->out, reading->loader->target.dialect, spelling);
}

Str dbt_table_key(DbtReading *reading, const Resource *resource, const Data *quoting) {
    const Dialect *dialect = reading->loader->target.dialect;
    const struct {
        const char *setting;
        Str name;
    } parts[] = {{"database", resource->database},
                 {"schema", resource->schema},
                 {"identifier", resource->identifier}};
    StrVec keys = {0};
    for (size_t i = 0; i < COUNTOF(parts); i++) {
        bool by_default = !dialect_in(dialect, IN_SNOWFLAKE);
        bool by_dbt = config_is_true(data_get(quoting, parts[i].setting), by_default);
        /* What dbt does not quote is SQL, and may hold dots and quotes of its own. */
        for (Str rest = parts[i].name; rest.len;) {
            bool quoted = by_dbt || unquote(&rest);
            Str name = str_take_until(&rest, quoted ? '\0' : '.');
            vec_push(reading->worker->scratch, &keys,
                     dialect_table_key(reading->worker->scratch, dialect, name, quoted));
        }
    }
    return project_table_key(reading->out, reading->loader->project, keys.items, keys.len);
}
