/* nodes.c - `model`, and the nodes of `graph`. Attributes are made when they are asked for. */
#include "base/path.h"
#include "base/text.h"
#include "project/dbt/render/run.h"

typedef enum {
    FIELD_NAME,
    FIELD_RESOURCE_TYPE,
    FIELD_PACKAGE_NAME,
    FIELD_UNIQUE_ID,
    FIELD_DATABASE,
    FIELD_SCHEMA,
    FIELD_ALIAS,
    FIELD_IDENTIFIER,
    FIELD_RELATION_NAME,
    FIELD_SOURCE_NAME,
    FIELD_PATH,
    FIELD_ORIGINAL_FILE_PATH,
    FIELD_FQN,
    FIELD_TAGS,
    FIELD_VERSION,
    FIELD_LANGUAGE,
    FIELD_RAW_CODE,
    FIELD_CONFIG,
    FIELD_META,
    FIELD_DESCRIPTION,
    FIELD_COLUMNS,
    FIELD_DEPENDS_ON,
} Field;

static const Str field_names[] = {
#define NAME(text)                                                                                 \
    { text, sizeof(text) - 1 }
    NAME("name"),          NAME("resource_type"), NAME("package_name"), NAME("unique_id"),
    NAME("database"),      NAME("schema"),        NAME("alias"),        NAME("identifier"),
    NAME("relation_name"), NAME("source_name"),   NAME("path"),         NAME("original_file_path"),
    NAME("fqn"),           NAME("tags"),          NAME("version"),      NAME("language"),
    NAME("raw_code"),      NAME("config"),        NAME("meta"),         NAME("description"),
    NAME("columns"),       NAME("depends_on"),
#undef NAME
};

_Static_assert(COUNTOF(field_names) == FIELD_DEPENDS_ON + 1, "every field needs a name");

typedef struct {
    const Resource *resource;    /* NULL before the second render */
    const EngineNode *described; /* NULL until it is needed */
    bool is_model;               /* the global of that name */
} Node;

static size_t field_index(Str name) {
    size_t index = 0;
    while (index < COUNTOF(field_names) && !str_eq(field_names[index], name))
        index++;
    return index;
}

uint32_t nodes_field_bit(Str name) {
    size_t index = field_index(name);
    return index < COUNTOF(field_names) ? 1U << index : 0;
}

static const EngineNode *describe(const Job *job, Node *node) {
    if (!node->described) {
        EngineNode *described = NEW(job->worker->scratch, EngineNode);
        job->links->describe(job->links->context, node->resource, described);
        node->described = described;
    }
    return node->described;
}

static Str resource_type(ResourceKind kind) {
    switch (kind) {
    case RESOURCE_MODEL:
        return STR("model");
    case RESOURCE_SEED:
        return STR("seed");
    case RESOURCE_SNAPSHOT:
        return STR("snapshot");
    case RESOURCE_SOURCE:
    case RESOURCE_TABLE:
        return STR("source");
    case RESOURCE_DATA_TEST:
        return STR("test");
    case RESOURCE_UNIT_TEST:
        return STR("unit_test");
    case RESOURCE_EXPOSURE:
        return STR("exposure");
    case RESOURCE_SCRIPT:
        break;
    }
    return STR("operation");
}

static const Data *optional_text(Arena *out, Str text) {
    return text.len > 0 ? data_string(out, text) : data_null();
}

static const Data *list_of(Arena *out, const StrVec *texts) {
    DataVec items = {0};
    for (size_t i = 0; i < texts->len; i++)
        vec_push(out, &items, data_string(out, texts->items[i]));
    return data_list(out, &items, 0);
}

static const Data *empty_map(Arena *out) {
    return data_map_finish(&(DataMapBuilder){out}, 0);
}

/* With dbt's defaults first. */
static const Data *full_config(Arena *out, const EngineNode *node) {
    static const char *const unset[] = {"alias",      "schema",       "database",
                                        "unique_key", "full_refresh", "incremental_strategy"};
    static const char *const maps[] = {"meta", "quoting", "column_types", "persist_docs", "grants"};
    DataMapBuilder config = {out};
    size_t most = 4 + COUNTOF(unset) + COUNTOF(maps) + data_len(node->config);
    vec_reserve(out, &config.keys, most);
    vec_reserve(out, &config.values, most);
    Str materialized = node->kind == RESOURCE_MODEL ? STR("view") : resource_type(node->kind);
    data_map_set(&config, STR("enabled"), data_bool(true));
    data_map_set(&config, STR("materialized"), data_string(out, materialized));
    data_map_set(&config, STR("on_schema_change"), data_string(out, STR("ignore")));
    for (size_t i = 0; i < COUNTOF(unset); i++)
        data_map_set(&config, str_from(unset[i]), NULL);
    const Data *empty = empty_map(out);
    for (size_t i = 0; i < COUNTOF(maps); i++)
        data_map_set(&config, str_from(maps[i]), empty);
    data_map_set_all(&config, node->config);
    StrVec tags = data_texts(out, data_get(node->config, "tags"));
    data_map_set(&config, STR("tags"), list_of(out, &tags));
    return data_map_finish(&config, 0);
}

/* That of the job's own node, which each of its runs may ask for. */
static const Data *own_config(Job *job) {
    if (!job->config)
        job->config = full_config(job->worker->scratch, job->node);
    return job->config;
}

JinjaValue nodes_config(Run *run) {
    return convert_from_data(run->jinja, own_config(run->job));
}

/* dbt shows `meta` both beside `config` and in it, wherever it was written. */
static const Data *meta_of(Arena *out, const Data *properties, const Data *config) {
    return data_merge(out, data_merge(out, empty_map(out), data_get(properties, "meta")),
                      data_get(config, "meta"));
}

static const Data *documented_column(Arena *out, const Data *entry) {
    const Data *meta = meta_of(out, entry, data_get(entry, "config"));
    const Data *none = data_list(out, &(DataVec){0}, 0);
    DataMapBuilder column = {out}, config = {out};
    data_map_set(&config, STR("tags"), none);
    data_map_set_all(&config, data_get(entry, "config"));
    data_map_set(&config, STR("meta"), meta);
    data_map_set(&column, STR("name"), NULL);
    data_map_set(&column, STR("description"), data_string(out, STR("")));
    data_map_set(&column, STR("data_type"), NULL);
    data_map_set(&column, STR("quote"), NULL);
    data_map_set(&column, STR("constraints"), none);
    data_map_set(&column, STR("tags"), none);
    for (size_t i = 0; i < data_len(entry); i++)
        if (!text_is_choice("tests|data_tests", data_key_at(entry, i)))
            data_map_set(&column, data_key_at(entry, i), data_at(entry, i));
    data_map_set(&column, STR("meta"), meta);
    data_map_set(&column, STR("config"), data_map_finish(&config, 0));
    return data_map_finish(&column, 0);
}

static const Data *documented_columns(Arena *out, const Data *entries) {
    DataMapBuilder columns = {out};
    for (size_t i = 0; i < data_len(entries); i++) {
        const Data *entry = data_at(entries, i);
        if (data_is(entry, DATA_MAP))
            data_map_set(&columns, data_text(data_get(entry, "name")),
                         documented_column(out, entry));
    }
    return data_map_finish(&columns, 0);
}

static const Data *dependencies(Arena *out, const Resource *resource) {
    StrVec ids = {0};
    for (size_t i = 0; resource && i < resource->parents.len; i++)
        vec_push(out, &ids, resource->parents.items[i]->id);
    DataMapBuilder map = {out};
    data_map_set(&map, STR("nodes"), list_of(out, &ids));
    return data_map_finish(&map, 0);
}

/* From "source.package.name.table". */
static Str source_name(const EngineNode *node) {
    Str rest = str_slice(node->id, strlen("source..") + node->package.len, node->id.len);
    return str_take_until(&rest, '.');
}

/* NULL if a node of this kind has no such attribute. */
static const Data *field_data(Run *run, Node *self, Field field) {
    Arena *out = run->arena;
    const EngineNode *node = describe(run->job, self);
    bool is_source = node->kind == RESOURCE_SOURCE;
    switch (field) {
    case FIELD_NAME:
        return data_string(out,
                           is_source ? data_text(data_get(node->properties, "name")) : node->name);
    case FIELD_RESOURCE_TYPE:
        return data_string(out, resource_type(node->kind));
    case FIELD_PACKAGE_NAME:
        return data_string(out, node->package);
    case FIELD_UNIQUE_ID:
        return data_string(out, node->id);
    case FIELD_DATABASE:
        return optional_text(out, node->database);
    case FIELD_SCHEMA:
        return optional_text(out, node->schema);
    case FIELD_ALIAS:
    case FIELD_IDENTIFIER:
        return data_string(out, node->identifier.len > 0 ? node->identifier : node->name);
    case FIELD_RELATION_NAME:
        if (!self->resource || str_is(self->resource->materialization, "ephemeral"))
            return data_null();
        return optional_text(out, relation_text(run, relation_of_resource(run, self->resource)));
    case FIELD_SOURCE_NAME:
        return is_source ? data_string(out, source_name(node)) : NULL;
    case FIELD_PATH:
        return data_string(out, node->path);
    case FIELD_ORIGINAL_FILE_PATH:
        return data_string(out, node->file_path);
    case FIELD_FQN:
        return list_of(out, &node->fqn);
    case FIELD_TAGS:
        return list_of(out, &node->tags);
    case FIELD_VERSION:
        return optional_text(out, node->version);
    case FIELD_LANGUAGE:
        return data_string(out, path_has_extension(node->path, ".py") ? STR("python") : STR("sql"));
    case FIELD_RAW_CODE:
        return data_string(out, str_trim(node->text));
    case FIELD_CONFIG:
        return full_config(out, node);
    case FIELD_META:
        return meta_of(out, node->properties, node->config);
    case FIELD_DESCRIPTION:
        return data_string(out, self->resource ? self->resource->description : (Str){0});
    case FIELD_COLUMNS:
        return documented_columns(out, data_get(node->properties, "columns"));
    case FIELD_DEPENDS_ON:
        break;
    }
    return dependencies(out, self->resource);
}

/* Drops the null entries of the maps that lie `depth` levels down. */
static const Data *without_nulls(Arena *out, const Data *map, int depth) {
    DataMapBuilder kept = {out};
    for (size_t i = 0; i < map->len; i++)
        if (!data_is_nothing(map->items[i]))
            data_map_set_key(&kept, map->keys[i],
                             depth > 0 ? without_nulls(out, map->items[i], depth - 1)
                                       : map->items[i]);
    return data_map_finish(&kept, 0);
}

/* As in dbt it is one dict, so a template that changes it sees the change. */
static JinjaValue model_config(Run *run) {
    if (run->model_config.kind != JINJA_UNDEFINED)
        return run->model_config;
    const Data *config = own_config(run->job);
    JinjaValue dict = run->model_config = jinja_dict(run->jinja);
    vec_reserve(run->arena, dict.dict, config->len);
    for (size_t i = 0; i < config->len; i++)
        if (!data_is_nothing(config->items[i]))
            jinja_dict_add(run->jinja, dict.dict, jinja_string(data_key_at(config, i)),
                           convert_from_data(run->jinja, config->items[i]));
    return dict;
}

/* One of dbt's attributes that the project reader does not keep. */
static bool unkept_field(Run *run, Str name, JinjaValue *result) {
    static const char *const names =
        "access|attached_node|checksum|column_name|compiled_code|constraints|contract|external|"
        "freshness|group|latest_version|loaded_at_field|loader|patch_path|refs|source_meta|"
        "sources|test_metadata|unrendered_config";
    if (!text_is_choice(names, name))
        return false;
    Str text = str_format(run->arena, "%.*s of a node", STR_ARG(name));
    run_approximate(run, NULL, "the SQL depends on the %.*s", STR_ARG(text));
    *result = jinja_unknown(jinja_doubt(run->jinja, text));
    return true;
}

/* Loops over the whole graph ask for these of every node, and need not have it described. */
static bool resource_field(const Resource *resource, Field field, JinjaValue *result) {
    bool is_versioned =
        resource->kind == RESOURCE_MODEL && !str_ends_with(resource->id, resource->name);
    if (field == FIELD_RESOURCE_TYPE)
        *result = jinja_string(resource_type(resource->kind));
    else if (field == FIELD_PACKAGE_NAME)
        *result = jinja_string(resource->package);
    else if (field == FIELD_NAME && resource->kind != RESOURCE_SOURCE && !is_versioned)
        *result = jinja_string(resource->name);
    else
        return false;
    return true;
}

/* `model` lacks what is None, unlike the nodes of `graph`. */
static bool model_field(Run *run, Node *node, Field field, JinjaValue *result) {
    if (field == FIELD_CONFIG) {
        *result = model_config(run);
        return true;
    }
    const Data *data = field_data(run, node, field);
    if (field == FIELD_COLUMNS)
        data = without_nulls(run->arena, data, 1);
    if (run->job->kind == JOB_RENDER && (field == FIELD_DATABASE || field == FIELD_SCHEMA))
        place_note(run, str_concat(run->arena, STR("model."), field_names[field]), data_text(data));
    *result = convert_from_data(run->jinja, data);
    return !data_is_nothing(data);
}

static bool node_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    Run *run = run_of(jinja);
    run_entangle(run);
    Node *node = self;
    Str name = key.kind == JINJA_STRING ? key.string : (Str){0};
    size_t index = field_index(name);
    if (index == COUNTOF(field_names))
        return unkept_field(run, name, result);
    if (node->resource && resource_field(node->resource, (Field)index, result))
        return true;
    if (node->is_model)
        return model_field(run, node, (Field)index, result);
    const Data *data = field_data(run, node, (Field)index);
    *result = convert_from_data(jinja, data);
    return data != NULL;
}

static bool node_truth(Jinja *jinja, void *self) {
    (void)jinja, (void)self;
    return true;
}

static JinjaValue node_keys(Jinja *jinja, void *self) {
    (void)self;
    return convert_texts(jinja, &(StrVec){(Str *)field_names, COUNTOF(field_names)});
}

static Str node_repr(Jinja *jinja, void *self) {
    run_entangle(run_of(jinja));
    return describe(run_of(jinja)->job, self)->id;
}

static const JinjaClass node_class = {"node",
                                      .item = node_item,
                                      .repr = node_repr,
                                      .iterate = node_keys,
                                      .truth = node_truth,
                                      .is_mapping = true};

JinjaValue nodes_model(Run *run) {
    Node *node = NEW(run->arena, Node);
    *node = (Node){run->job->resource, run->job->node, run->job->kind != JOB_NAME};
    return jinja_object(&node_class, node);
}

/* A node of the graph has its Resource as `self`, so that listing them all costs little. */
static bool member_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    return node_item(jinja, &(Node){self}, key, result);
}

static Str member_repr(Jinja *jinja, void *self) {
    (void)jinja;
    return ((const Resource *)self)->id;
}

JinjaValue nodes_member(const Resource *resource) {
    static const JinjaClass type = {"node",
                                    .item = member_item,
                                    .repr = member_repr,
                                    .iterate = node_keys,
                                    .truth = node_truth,
                                    .is_mapping = true};
    return jinja_object(&type, (void *)resource);
}

/* ---- Hashing ---- */

static Hash hash_node(Run *run, Node *node, uint32_t fields) {
    Hash hash = {0};
    for (size_t field = 0; field < COUNTOF(field_names); field++) {
        if (!(fields & (1U << field)))
            continue;
        const EngineNode *described = describe(run->job, node);
        /* These two are large, and follow from what is hashed. */
        const Data *data = field == FIELD_COLUMNS  ? data_get(described->properties, "columns")
                           : field == FIELD_CONFIG ? described->config
                                                   : field_data(run, node, (Field)field);
        hash = hash_mix(hash, data_hash_ordered(data));
    }
    return hash;
}

static Hash hash_graph(Run *run, uint32_t fields) {
    const ResourceVec *all = &job_project(run->job)->resources;
    Memo *hashes = run->engine->graph->hashes;
    Hash key = hash_mix_int((Hash){0}, fields), total = {0};
    const Hash *known = memo_get(hashes, key);
    if (known)
        return *known;
    for (size_t i = 0; i < all->len; i++) {
        Node node = {all->items[i]};
        total = hash_add(total, hash_mix_str(hash_node(run, &node, fields), node.resource->id));
    }
    Arena *keep = run->job->worker->keep;
    memo_put(keep, hashes, key, arena_copy(keep, &total, sizeof total));
    return total;
}

Hash nodes_hash(Job *job, uint32_t fields, bool whole_graph) {
    Run *run = run_new(job, NULL, 0, GUESSES_SHOWN);
    Hash hash = hash_node(run, &(Node){job->resource, job->node}, fields);
    return whole_graph ? hash_add(hash, hash_graph(run, fields)) : hash;
}
