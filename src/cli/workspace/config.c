#include "cli/workspace/config.h"

#include "base/yaml.h"
#include "cli/arguments.h"
#include "cli/workspace/locate.h"
#include "review/settings.h"
#include "sql/dialect.h"

static const struct {
    const char *name;
    DataKind kind; /* any scalar will do for a string, and one scalar for a list */
    const char *example;
} keys[] = {
    {"base", DATA_STRING, "develop"},
    {"catalog", DATA_STRING, "artifacts/catalog.json"},
    {"connections", DATA_MAP, "{prod: {type: duckdb, path: shop.duckdb}}"},
    {"dags", DATA_LIST, "[airflow/dags]"},
    {"default_schema", DATA_STRING, "analytics"},
    {"dialect", DATA_STRING, "snowflake"},
    {"drivers", DATA_MAP, "{duckdb: /opt/lib/libduckdb.so}"},
    {"env", DATA_LIST, "[DBT_DATABASE]"},
    {"fail_on", DATA_STRING, "destructive"},
    {"ignore_models", DATA_LIST, "[legacy_orders]"},
    {"repositories", DATA_LIST, "[../finance]"},
    {"review", DATA_MAP, "{against: prod}"},
    {"target", DATA_STRING, "prod"},
    {"vars", DATA_MAP, "{region: eu}"},
    {"warning_exit_code", DATA_INT, "0"},
};

/* Those of dbt's that review/warehouse/ reads, for one platform or another. */
static const char *const connection_keys[] = {
    "account",
    "attach",
    "authenticator",
    "catalog",
    "client_id",
    "client_secret",
    "config_options",
    "connect_timeout",
    "database",
    "dataset",
    "dbname",
    "execution_project",
    "extensions",
    "host",
    "impersonate_service_account",
    "keyfile",
    "keyfile_json",
    "location",
    "method",
    "options",
    "pass",
    "password",
    "path",
    "port",
    "private_key",
    "private_key_passphrase",
    "private_key_path",
    "project",
    "protocol",
    "refresh_token",
    "region_name",
    "role",
    "schema",
    "search_path",
    "secrets",
    "settings",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "threads",
    "token",
    "type",
    "uri",
    "user",
    "warehouse",
};

static bool check_kinds(Arena *out, const Config *config, Diag *error) {
    for (size_t i = 0; i < COUNTOF(keys); i++) {
        const Data *value = data_get(config->values, keys[i].name);
        if (data_is_nothing(value) || value->kind == keys[i].kind ||
            (data_is_scalar(value) && keys[i].kind != DATA_MAP))
            continue;
        size_t index = 0;
        while (!str_is(data_key_at(config->values, index), keys[i].name))
            index++;
        diag_set(out, error, (Place){config->path, config->values->keys[index]->line},
                 "'%s' cannot be %s", keys[i].name, data_kind_name(value));
        return diag_hint(out, error, "Write it as in `%s: %s`.", keys[i].name, keys[i].example);
    }
    return true;
}

/* `prefix` is the way to `map`, as in "connections.prod.". */
static void warn_in_map(Arena *out, Str path, const Data *map, Str prefix, const StrVec *known,
                        DiagVec *warnings) {
    for (size_t i = 0; data_is(map, DATA_MAP) && i < map->len; i++) {
        const Data *key = map->keys[i];
        if (strvec_contains(known, key->text))
            continue;
        Diag warning;
        diag_set(out, &warning, (Place){path, key->line}, "unknown key '%.*s%.*s' is ignored",
                 STR_ARG(prefix), STR_ARG(key->text));
        arguments_suggest(out, &warning, key->text, known);
        vec_push(out, warnings, warning);
    }
}

static void warn_of_unknown_keys(Arena *out, const Config *config, DiagVec *warnings) {
    StrVec at_top = {0}, of_connection = {0}, platforms = {0};
    for (size_t i = 0; i < COUNTOF(keys); i++)
        vec_push(out, &at_top, str_from(keys[i].name));
    warn_in_map(out, config->path, config->values, (Str){0}, &at_top, warnings);

    const Data *connections = data_get(config->values, "connections");
    for (size_t i = 0; i < COUNTOF(connection_keys); i++)
        vec_push(out, &of_connection, str_from(connection_keys[i]));
    for (size_t i = 0; i < data_len(connections); i++)
        warn_in_map(out, config->path, connections->items[i],
                    str_format(out, "connections.%.*s.", STR_ARG(data_key_at(connections, i))),
                    &of_connection, warnings);

    const Data *drivers = data_get(config->values, "drivers");
    for (size_t i = 0; dialect_at(i); i++)
        vec_push(out, &platforms, str_from(dialect_at(i)->name));
    for (size_t i = 0; i < data_len(drivers); i++)
        if (dialect_find(data_key_at(drivers, i))) /* also by another name, such as spark */
            vec_push(out, &platforms, data_key_at(drivers, i));
    warn_in_map(out, config->path, drivers, STR("drivers."), &platforms, warnings);

    review_settings_check_keys(
        out, (SettingsBlock){data_get(config->values, "review"), config->path}, warnings);
}

bool config_read(Arena *out, FileTree *files, Str directory, Config *config, DiagVec *warnings,
                 Diag *error) {
    *config = (Config){0};
    Str path = locate_nearest(out, files, directory, CONFIG_FILE);
    if (path.len == 0)
        return true;
    const FileContent *content = file_tree_read(out, files, path, error);
    const Data *values = content ? yaml_read(out, path, content->text, error) : NULL;
    if (!values)
        return false;
    if (!data_is_nothing(values) && values->kind != DATA_MAP) {
        diag_set(out, error, (Place){path, values->line}, "the settings must be a map, not %s",
                 data_kind_name(values));
        return diag_hint(out, error, "Write one on each line, as in `dialect: snowflake`.");
    }

    Config read = {path, values->kind == DATA_MAP ? values : NULL};
    if (!check_kinds(out, &read, error))
        return false;
    if (warnings)
        warn_of_unknown_keys(out, &read, warnings);
    *config = read;
    return true;
}
