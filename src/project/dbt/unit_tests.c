/* unit_tests.c - unit tests, and the columns that their fixtures name. */
#include "project/dbt/loader.h"

/* The text of a fixture that is CSV or SQL, from the entry or from the file that it names. */
static Str fixture_text(DbtReading *reading, DbtNode *node, const Data *fixture) {
    const Data *name = data_get(fixture, "fixture");
    if (data_is_nothing(name))
        return data_text(data_get(fixture, "rows"));
    Str key = dbt_qualified_name(reading->worker->scratch, reading->package->name, data_text(name));
    const DbtFile *file = map_get(&reading->loader->fixtures, key);
    if (!file) {
        Diag problem = {0};
        diag_set(reading->out, &problem, (Place){reading->file->path, name->line},
                 "there is no fixture called '%.*s'", STR_ARG(data_text(name)));
        diag_hint(reading->out, &problem, "Fixtures are .csv or .sql files in tests/fixtures.");
        dbt_node_fail(node, &problem);
        return (Str){0};
    }
    dbt_node_fail(node, &file->error);
    node->resource.written = hash_mix(node->resource.written, file->hash);
    node->resource.content = hash_mix(node->resource.content, file->hash);
    return file->text;
}

/* dbt matches a fixture's names with the relation's in any case, so a bare name is the best key. */
static void read_fixture(DbtReading *reading, DbtNode *node, const Data *fixture, size_t ref) {
    Arena *scratch = reading->worker->scratch;
    Str format = data_text(data_get(fixture, "format"));
    Str text = fixture_text(reading, node, fixture);
    StrVec names = {0};
    if (str_is(format, "csv"))
        names = csv_header(scratch, text, ',');
    else if (str_is(format, "sql"))
        node->resource.tests_unknown_columns = true;

    const Data *rows = data_get(fixture, "rows");
    for (size_t i = 0; i < data_len(rows); i++)
        for (size_t k = 0; data_is(rows->items[i], DATA_MAP) && k < rows->items[i]->len; k++)
            vec_push(scratch, &names, data_key_at(rows->items[i], k));
    strvec_sort_unique(&names);
    for (size_t i = 0; i < names.len; i++) {
        Str name = str_copy(reading->out, str_trim(names.items[i]));
        if (name.len)
            vec_push(reading->out, &node->columns,
                     (DbtColumnUse){ref, dbt_column_key(reading, name)});
    }
}

static void read_given(DbtReading *reading, DbtNode *node, const Data *given) {
    for (size_t i = 0; i < data_len(given); i++) {
        const Data *input = data_get(given->items[i], "input");
        size_t ref = 0;
        if (str_is(str_trim(data_text(input)), "this") ||
            dbt_node_add_ref(reading, node, input, &ref))
            read_fixture(reading, node, given->items[i], ref);
    }
}

void dbt_unit_test_read(DbtReading *reading, const Data *entry) {
    Arena *out = reading->out;
    Diag error = {0};
    Hash doubt = {0};
    const Data *rendered = config_render(&reading->config, entry, &doubt, &error);
    Str name = data_text(data_get(rendered, "name"));
    Str model = data_text(data_get(rendered, "model"));

    Str path = reading->file->package_path;
    str_take_until(&path, '/');
    DbtNode *node = dbt_node_new(reading, DBT_UNIT_TEST, path, model);
    Resource *resource = &node->resource;
    node->ref_name = resource->name = name;
    vec_push(out, &resource->fqn, name);
    resource->id = dbt_qualified_name(out, resource->id, name);
    resource->place.line = entry->line;
    resource->properties_path = reading->file->path;
    resource->properties = rendered;
    resource->description = dbt_description(reading, entry);
    resource->written = data_hash(entry);
    dbt_node_fail(node, &error);

    static const char *const compared[] = {"given", "expect", "overrides"};
    resource->content = doubt;
    for (size_t i = 0; i < COUNTOF(compared); i++)
        resource->content = hash_mix(resource->content, data_hash(data_get(rendered, compared[i])));

    EngineRef tested = {.package = resource->package, .line = entry->line};
    tested.name = str_take_until(&model, ' ');
    tested.version = str_trim(model);
    vec_push(out, &node->refs, tested);
    read_given(reading, node, data_get(rendered, "given"));
    read_fixture(reading, node, data_get(rendered, "expect"), 0);

    Config own = config_layer(&reading->config, data_get(entry, "config"));
    dbt_node_set_config(reading, node, dbt_node_config(reading, node, &own, 1));
    dbt_node_add(reading, node);
}
