/* code.c - the nodes that have a file of their own: models, seeds, snapshots, tests, functions. */
#include "base/path.h"
#include "project/dbt/loader.h"
#include "project/dbt/python_model.h"

static void apply_patch(DbtReading *reading, DbtNode *node, const DbtPatch *patch) {
    Resource *resource = &node->resource;
    resource->properties_path = patch->path;
    resource->properties = patch->properties;
    resource->description = patch->description;
    resource->documented = patch->columns;
    dbt_node_fail(node, &patch->error);
    if (!patch->version.len)
        return;

    Str suffix = str_concat(reading->out, STR("v"), patch->version);
    node->ref_name = patch->name;
    node->version = patch->version;
    node->is_latest = patch->is_latest;
    vec_last(&resource->fqn) = patch->name;
    vec_push(reading->out, &resource->fqn, suffix);
    resource->name = dbt_versioned_name(reading->out, patch->name, patch->version);
    resource->id = str_format(reading->out, "model.%.*s.%.*s.%.*s", STR_ARG(resource->package),
                              STR_ARG(patch->name), STR_ARG(suffix));
}

typedef VEC(Config) ConfigVec;

static void add_config_calls(DbtReading *reading, ConfigVec *layers, const DataVec *calls) {
    ConfigContext rendered = reading->config;
    rendered.engine = NULL;
    for (size_t i = 0; i < calls->len; i++)
        vec_push(reading->worker->scratch, layers, config_layer(&rendered, calls->items[i]));
}

static void read_python(DbtReading *reading, DbtNode *node, ConfigVec *layers) {
    Resource *resource = &node->resource;
    PythonModel model = python_read_model(reading->out, resource->place.path, node->text);
    if (!node->is_unreadable)
        resource->content = model.content;
    dbt_node_fail(node, &model.error);
    for (size_t i = 0; i < model.refs.len; i++)
        vec_push(reading->out, &node->refs, model.refs.items[i]);
    add_config_calls(reading, layers, &model.configs);
}

/* The first render sees the config that the YAML gives, and the relation's default name. */
static void read_template(DbtReading *reading, DbtNode *node, ConfigVec *layers) {
    Resource *resource = &node->resource;
    resource->has_sql = true;
    resource->config = dbt_node_config(reading, node, layers->items, layers->len).values;
    resource->database = reading->loader->target.database;
    resource->schema = reading->loader->target.schema;
    resource->identifier = resource->name;
    node->parse = dbt_node_parse(reading, node, node->text, resource->place);
    resource->source = node->parse->macros;
    resource->database = resource->schema = resource->identifier = (Str){0};
    resource->reads_graph = node->parse->reads_graph;
    dbt_node_fail(node, &node->parse->error);
    add_config_calls(reading, layers, &node->parse->configs);
}

static void name_relation(DbtReading *reading, DbtNode *node, Config *config) {
    Resource *resource = &node->resource;
    const DbtTarget *target = &reading->loader->target;
    const struct {
        EngineNamePart part;
        const char *key, *snapshot_key;
        Str *name;
    } parts[] = {
        {ENGINE_DATABASE, "database", "target_database", &resource->database},
        {ENGINE_SCHEMA, "schema", "target_schema", &resource->schema},
        {ENGINE_ALIAS, "alias", NULL, &resource->identifier},
    };
    resource->database = target->database;
    resource->schema = target->schema;
    resource->identifier = resource->name;

    Hash doubt = reading->loader->settings_doubt;
    for (size_t i = 0; i < COUNTOF(parts); i++) {
        Str fixed = {0};
        if (node->kind == DBT_SNAPSHOT && parts[i].snapshot_key)
            fixed = data_text(data_get(config->values, parts[i].snapshot_key));
        EngineNode description;
        dbt_node_describe(node, resource, &description);
        Diag error = {0};
        if (fixed.len || engine_name(reading->loader->engine, &description, parts[i].part,
                                     data_get(config->values, parts[i].key), reading->worker,
                                     &fixed, &doubt, &error))
            *parts[i].name = fixed;
        dbt_node_fail(node, &error);
    }
    config_add_doubt(reading->out, config, "relation name", doubt);

    Resource named = *resource;
    const Data *quoting = reading->loader->quoting;
    if (str_is(resource->materialization, "ephemeral")) {
        named = (Resource){.identifier =
                               str_concat(reading->out, STR("__dbt__cte__"), named.identifier)};
        DataMapBuilder bare = {reading->worker->scratch};
        data_map_set(&bare, STR("identifier"), data_bool(false));
        quoting = data_map_finish(&bare, 0);
    }
    resource->table_key = dbt_table_key(reading, &named, quoting);
}

const Data *dbt_contract_apply(Arena *out, const Dialect *dialect, Resource *model) {
    Schema *schema = NEW(out, Schema);
    DataMapBuilder constraints = {out};
    if (data_len(data_get(model->properties, "constraints")))
        data_map_set(&constraints, STR("(model)"), data_get(model->properties, "constraints"));
    for (size_t i = 0; i < model->documented.len; i++) {
        const DocumentedColumn *documented = &model->documented.items[i];
        /* A dotted name is a field of a struct, whose type we do not put together. */
        Str field = documented->name;
        Str name = str_take_until(&field, '.');
        SchemaColumn column = {name,
                               field.len ? dbt_spelled_key(out, dialect, name) : documented->key};
        if (documented->data_type.len && !field.len)
            column.type = type_from_text(out, dialect, documented->data_type);
        if (field.len)
            model->content =
                hash_mix_str(hash_mix_str(model->content, documented->name), documented->data_type);
        if (!schema_find(schema, column.key))
            vec_push(out, schema, column);
        if (data_len(data_get(documented->properties, "constraints")))
            data_map_set(&constraints, documented->name,
                         data_get(documented->properties, "constraints"));
    }
    model->declared = schema;
    return constraints.keys.len ? data_map_finish(&constraints, 0) : NULL;
}

/* As in dbt, a model depends on what its foreign keys point to. */
static void add_constraint_refs(DbtReading *reading, DbtNode *node, const Data *owner) {
    const Data *constraints = data_get(owner, "constraints");
    size_t ref;
    for (size_t i = 0; i < data_len(constraints); i++)
        dbt_node_add_ref(reading, node, data_get(constraints->items[i], "to"), &ref);
}

/* An enforced contract fixes the columns and their types, and applies the constraints. */
static void read_contract(DbtReading *reading, DbtNode *node, const DbtPatch *patch,
                          Config *config) {
    if (!config_is_true(data_get(data_get(config->values, "contract"), "enforced"), false) ||
        !patch || !patch->columns.len)
        return;
    Arena *out = reading->out;
    const Data *constraints =
        dbt_contract_apply(out, reading->loader->target.dialect, &node->resource);
    add_constraint_refs(reading, node, patch->properties);
    for (size_t i = 0; i < patch->columns.len; i++)
        add_constraint_refs(reading, node, patch->columns.items[i].properties);
    config_add_doubt(out, config, "contract columns", patch->doubt);
    if (constraints) {
        DataMapBuilder layer = {out};
        data_map_set(&layer, STR("constraints"), constraints);
        *config = config_apply(out, *config, (Config){data_map_finish(&layer, 0)});
    }
}

static Config table_by_default(Arena *out) {
    DataMapBuilder map = {out};
    data_map_set(&map, STR("materialized"), data_string(out, STR("table")));
    return (Config){data_map_finish(&map, 0)};
}

/* Keeps a doubt of config() apart from one that the YAML has about the same setting. */
#define IN_CONFIG_CALL " in config()"

static void add_call_doubts(DbtReading *reading, const EngineParse *parse, Config *config) {
    for (size_t i = 0; i < parse->config_doubts.len; i++) {
        const EngineDoubt *doubt = &parse->config_doubts.items[i];
        Str key = str_concat(reading->out, doubt->key, STR(IN_CONFIG_CALL));
        config_add_doubt(reading->out, config, str_to_c(reading->out, key), doubt->hash);
    }
    config_add_doubt(reading->out, config, "config()", parse->config_doubt);
}

static Hash enabled_doubt(const EngineParse *parse) {
    for (size_t i = 0; i < parse->config_doubts.len; i++)
        if (str_is(parse->config_doubts.items[i].key, "enabled"))
            return parse->config_doubts.items[i].hash;
    return parse->config_doubt;
}

static Config read_code(DbtReading *reading, DbtNode *node, const DbtPatch *patch) {
    Arena *scratch = reading->worker->scratch;
    bool is_python = path_has_extension(node->package_path, ".py");
    ConfigVec layers = {0};
    if (is_python && node->kind == DBT_MODEL)
        vec_push(scratch, &layers, table_by_default(reading->out));
    if (patch)
        vec_push(scratch, &layers, patch->config);

    if (node->kind != DBT_SEED && is_python)
        read_python(reading, node, &layers);
    else if (node->kind != DBT_SEED)
        read_template(reading, node, &layers);

    if (node->parse && layers.len) {
        Config *last = &vec_last(&layers);
        if (node->parse->enabled_is_doubtful)
            config_add_doubt(reading->out, last, "enabled", enabled_doubt(node->parse));
    }
    Config config = dbt_node_config(reading, node, layers.items, layers.len);
    if (node->parse)
        add_call_doubts(reading, node->parse, &config);
    return config;
}

/* Where the materialization rests on a guess, any mention of the word is taken as a sign. */
static bool may_be_materialized(const DbtNode *node, const Config *config, Str word) {
    Str inherited = data_text(data_get(config->doubts, "materialized"));
    if (str_eq(node->resource.materialization, word))
        return true;
    if (!inherited.len && !data_get(config->doubts, "materialized" IN_CONFIG_CALL))
        return false;
    for (size_t i = 0; node->parse && i < node->parse->other_configs.len; i++)
        if (str_eq(data_text(data_get(node->parse->other_configs.items[i], "materialized")), word))
            return true;
    return str_find(inherited, word) != STR_NOT_FOUND ||
           str_find(node->text, word) != STR_NOT_FOUND;
}

/* A function is not analysed, so all that it is made from counts as its content. */
static void finish_function(DbtReading *reading, DbtNode *node) {
    Resource *resource = &node->resource;
    Hash recipe =
        engine_recipe(reading->loader->engine, resource->package, node->text, reading->worker);
    resource->has_sql = false;
    resource->content = hash_mix(recipe, data_hash(data_get(resource->properties, "arguments")));
    resource->content =
        hash_mix(resource->content, data_hash(data_get(resource->properties, "returns")));
}

static void finish_node(DbtReading *reading, DbtNode *node, const DbtPatch *patch) {
    Resource *resource = &node->resource;
    if (patch)
        apply_patch(reading, node, patch);
    Config config = read_code(reading, node, patch);
    dbt_node_set_config(reading, node, config);
    resource->may_be_incremental = may_be_materialized(node, &config, STR("incremental"));
    resource->may_be_view = may_be_materialized(node, &config, STR("view"));

    if (node->state != DBT_DISABLED) {
        if (node->kind == DBT_FUNCTION)
            finish_function(reading, node);
        else if (node->kind == DBT_DATA_TEST)
            resource->tests_unknown_columns = true;
        else
            name_relation(reading, node, &config);
        if (node->kind == DBT_SEED)
            dbt_seed_read(reading, node);
        if (node->kind == DBT_MODEL)
            read_contract(reading, node, patch, &config);
        resource->config = config_finish(reading->out, config);
        dbt_hooks_read(reading, node);
        dbt_builders_read(reading, resource);
    }
    dbt_node_add(reading, node);
}

static void read_whole_file(DbtReading *reading, DbtKind kind) {
    const DbtFile *file = reading->file;
    DbtNode *node = dbt_node_new(reading, kind, file->resource_path, path_stem(file->path));
    node->text = kind == DBT_SEED ? (Str){0} : file->text;
    node->resource.written = file->hash;
    if (diag_failed(&file->error)) {
        node->is_unreadable = true;
        node->resource.problem = file->error;
        node->resource.content = file->hash;
    } else if (kind != DBT_SEED) {
        node->resource.written = hash_str(str_trim(file->text));
    }
    finish_node(reading, node, file->applied[0]);
}

static void read_snapshot_blocks(DbtReading *reading) {
    const DbtFile *file = reading->file;
    /* The file's own name is part of a snapshot's fqn, as if it were a folder. */
    Str path = file->resource_path;
    path = str_concat(reading->out, str_slice(path, 0, path.len - path_extension(path).len),
                      STR("/_"));
    for (size_t i = 0; i < file->blocks.len; i++) {
        const JinjaBlock *block = &file->blocks.items[i];
        DbtNode *node = dbt_node_new(reading, DBT_SNAPSHOT, path, block->name);
        node->text = block->body;
        node->resource.place.line = block->body_line;
        node->resource.written = hash_str(block->body);
        finish_node(reading, node, file->applied[i]);
    }
}

void dbt_code_read_snapshot(DbtReading *reading, const DbtPatch *patch) {
    const Data *relation = data_get(patch->properties, "relation");
    DbtNode *node = dbt_node_new(reading, DBT_SNAPSHOT, reading->file->resource_path, patch->name);
    node->text = str_format(reading->out, "select * from {{ %.*s }}", STR_ARG(data_text(relation)));
    node->resource.place.line = data_line(relation);
    node->resource.written = data_hash(patch->properties);
    node->resource.content = patch->doubt;
    finish_node(reading, node, patch);
}

bool dbt_code_kind(DbtRole role, DbtKind *kind) {
    switch (role) {
    case ROLE_MODEL:
        *kind = DBT_MODEL;
        return true;
    case ROLE_SEED:
        *kind = DBT_SEED;
        return true;
    case ROLE_SNAPSHOT:
        *kind = DBT_SNAPSHOT;
        return true;
    case ROLE_SINGULAR_TEST:
        *kind = DBT_DATA_TEST;
        return true;
    case ROLE_FUNCTION:
        *kind = DBT_FUNCTION;
        return true;
    case ROLE_PROPERTIES:
    case ROLE_MACROS:
    case ROLE_DOCS:
    case ROLE_FIXTURE:
        break;
    }
    return false;
}

void dbt_code_read(DbtReading *reading, DbtKind kind) {
    if (kind == DBT_SNAPSHOT)
        read_snapshot_blocks(reading);
    else
        read_whole_file(reading, kind);
}
