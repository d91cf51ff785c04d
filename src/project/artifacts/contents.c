/* contents.c - what decides a resource besides its SQL and its config. */
#include "base/path.h"
#include "project/artifacts/entry.h"
#include "project/artifacts/table_summary.h"
#include "project/dbt/python_model.h"

static Hash hash_members(const Data *node, const char *keys) {
    Hash hash = {0};
    for (Str rest = str_from(keys); rest.len > 0;)
        hash = hash_mix(hash, data_hash(data_find(node, str_take_until(&rest, ' '))));
    return hash;
}

static Hash hash_template(Reading *reading, Str source) {
    CodeReach reach = macros_reach_of_text(reading->macros, source);
    return hash_mix(reach.code, reach.vars);
}

/* ---- Seeds ---- */

static const Data *seed_summary(Arena *out, const Artifacts *artifacts, const Data *node) {
    return data_find(artifacts->tables,
                     manifest_table_key(out, node, manifest_text(node, "original_file_path")));
}

static void read_seed(Reading *reading, Entry *entry) {
    Arena *out = reading->arena;
    Resource *resource = &entry->node.resource;
    const Data *twin = data_find(data_get(reading->other->manifest, "nodes"), resource->id);
    const Data *checksum = data_get(entry->data, "checksum");
    bool is_same = str_is(manifest_text(checksum, "name"), "sha256") &&
                   hash_eq(data_hash(checksum), data_hash(data_get(twin, "checksum")));
    const Data *own = seed_summary(out, reading->artifacts, entry->data);
    const Data *summary = own || !is_same ? own : seed_summary(out, reading->other, twin);

    resource->content = summary ? table_summary_content(summary) : data_hash(checksum);
    resource->written = hash_mix(data_hash(checksum), is_same ? (Hash){0} : resource->content);
    if (summary) {
        StrVec header = table_summary_header(out, summary);
        resource->declared =
            dbt_seed_columns(out, reading->project->dialect, resource->config, &header);
        resource->column_contents = resource->declared ? table_summary_columns(out, summary) : NULL;
    } else if (twin && !is_same) {
        /* Each side says it in its own words, or equal problems would pass for no change. */
        diag_set(out, &resource->problem, resource->place,
                 "the seed may differ, and the file that %.*s was made from is not at hand",
                 STR_ARG(reading->artifacts->path));
        diag_hint(out, &resource->problem, "`downwind snapshot` keeps what is needed of seeds.");
    }
}

/* ---- Tests ---- */

/* The node that an expression such as "ref('orders')" names, among the test's parents or theirs. */
static const Resource *find_named(const ResourceVec *candidates, Str expression) {
    Str space[2];
    StrVec names = {space, 0, COUNTOF(space)};
    size_t call = str_find(expression, STR("source("));
    bool is_source = call != STR_NOT_FOUND;
    for (size_t at = 0; at < expression.len && names.len < names.cap; at++) {
        char c = expression.ptr[at];
        if (c == '=')
            break;
        if (c != '\'' && c != '"')
            continue;
        Str rest = str_slice(expression, at + 1, expression.len);
        names.items[names.len++] = str_take_until(&rest, c);
        at += vec_last(&names).len + 1;
    }
    for (size_t i = 0; names.len > 0 && i < candidates->len; i++) {
        const Resource *candidate = candidates->items[i];
        const Entry *entry = candidate->reader;
        if ((entry->node.kind == DBT_SOURCE) == is_source &&
            str_eq(entry->node.ref_name, vec_last(&names)) &&
            (!is_source || (candidate->fqn.len > 1 &&
                            str_eq(candidate->fqn.items[candidate->fqn.len - 2], names.items[0]))))
            return candidate;
    }
    return NULL;
}

static void use_column(Reading *reading, Resource *test, const Resource *relation, Str name) {
    name = str_trim(name);
    if (relation && dbt_is_column_name(name))
        vec_push(reading->arena, &test->tested,
                 (TestedColumn){relation, entry_column_key(reading, name)});
    else
        test->tests_unknown_columns = true;
}

static Hash hash_argument(Reading *reading, const Data *value) {
    Hash hash = data_hash_ordered(value);
    for (size_t i = 0; i < data_len(value); i++)
        hash = hash_mix(hash, hash_argument(reading, value->items[i]));
    /* An argument that looks like a call is Jinja even without braces. */
    Str text = data_text(value);
    if (str_starts_with(text, STR("var(")))
        text = str_format(reading->arena, "{{ %.*s }}", STR_ARG(text));
    return jinja_has_markup(text) ? hash_mix(hash, hash_template(reading, text)) : hash;
}

static void read_generic_test(Reading *reading, Entry *entry) {
    Resource *test = &entry->node.resource;
    const Data *call = data_get(entry->data, "test_metadata");
    const Data *arguments = data_get(call, "kwargs");
    Str name = manifest_text(call, "name");
    CodeReach macro = macros_reach(reading->macros, str_concat(reading->arena, STR("test_"), name));
    test->source = macro.code;
    test->written = data_hash(arguments);
    test->content = hash_mix(macro.code, macro.vars);
    for (size_t i = 0; i < data_len(arguments); i++)
        if (!str_is(data_key_at(arguments, i), "model"))
            test->content =
                hash_add(test->content, hash_mix_str(hash_argument(reading, arguments->items[i]),
                                                     data_key_at(arguments, i)));

    const Entry *attached = map_get(&reading->entries, manifest_text(entry->data, "attached_node"));
    const Resource *subject = attached
                                  ? &attached->node.resource
                                  : find_named(&test->parents, manifest_text(arguments, "model"));
    use_column(reading, test, subject, manifest_text(arguments, "column_name"));
    if (str_starts_with(name, STR("relationships")))
        use_column(reading, test, find_named(&test->parents, manifest_text(arguments, "to")),
                   manifest_text(arguments, "field"));
    const Data *combination = data_get(arguments, "combination_of_columns");
    for (size_t i = 0; i < data_len(combination); i++)
        use_column(reading, test, subject, data_text(combination->items[i]));
    if (!dbt_is_standard_test(name) || !hash_eq(macro.code, (Hash){0}) ||
        data_get(test->config, "where") || !data_bool_or(data_get(arguments, "quote"), true))
        test->tests_unknown_columns = true;
}

static void read_fixture(Reading *reading, Entry *entry, const Data *fixture,
                         const Resource *relation) {
    Arena *out = reading->arena;
    Resource *test = &entry->node.resource;
    const Data *rows = data_get(fixture, "rows");
    Str file = manifest_text(fixture, "fixture");
    const Data *summary =
        data_find(reading->artifacts->tables, manifest_table_key(out, entry->data, file));
    if (summary)
        test->content = hash_mix(test->content, table_summary_content(summary));
    if (!relation || str_is(manifest_text(fixture, "format"), "sql") ||
        (file.len > 0 && !summary && data_is_nothing(rows))) {
        test->tests_unknown_columns = true;
        return;
    }
    StrVec names = data_is(rows, DATA_STRING) ? csv_header(out, rows->text, ',')
                                              : table_summary_header(out, summary);
    for (size_t i = 0; i < data_len(rows); i++)
        for (size_t k = 0; data_is(rows->items[i], DATA_MAP) && k < rows->items[i]->len; k++)
            vec_push(out, &names, data_key_at(rows->items[i], k));
    strvec_sort_unique(&names);
    for (size_t i = 0; i < names.len; i++)
        if (str_trim(names.items[i]).len > 0)
            vec_push(out, &test->tested,
                     (TestedColumn){relation, entry_column_key(reading, str_trim(names.items[i]))});
}

/* The manifest lists only the tested model as its parent, and the inputs are that model's. */
static void read_unit_test(Reading *reading, Entry *entry) {
    Resource *test = &entry->node.resource;
    const Resource *model = test->parents.len > 0 ? test->parents.items[0] : NULL;
    const Data *given = data_get(entry->data, "given");
    test->content = hash_members(entry->data, "given expect overrides");
    for (size_t i = 0; model && i < data_len(given); i++) {
        Str input = str_trim(manifest_text(given->items[i], "input"));
        const Resource *relation =
            str_is(input, "this") ? model : find_named(&model->parents, input);
        if (relation)
            vec_push(reading->arena, &test->parents, relation);
        read_fixture(reading, entry, given->items[i], relation);
    }
    read_fixture(reading, entry, data_get(entry->data, "expect"), model);
    test->written = test->content;
}

void entry_read_content(Reading *reading, Entry *entry) {
    Resource *resource = &entry->node.resource;
    const Data *node = entry->data;
    switch (entry->node.kind) {
    case DBT_MODEL:
    case DBT_SNAPSHOT:
        if (!resource->has_sql)
            resource->content =
                python_read_model(reading->arena, resource->place.path, entry->node.text).content;
        break;
    case DBT_SEED:
        read_seed(reading, entry);
        break;
    case DBT_SOURCE:
        resource->content = hash_mix(data_hash(data_get(node, "external")),
                                     hash_members(data_get(node, "meta"), "external_location"));
        break;
    case DBT_DATA_TEST:
        if (data_get(node, "test_metadata"))
            read_generic_test(reading, entry);
        else
            resource->tests_unknown_columns = true;
        break;
    case DBT_UNIT_TEST:
        read_unit_test(reading, entry);
        break;
    case DBT_EXPOSURE:
        resource->written = resource->content = hash_members(node, "type url owner maturity");
        break;
    case DBT_FUNCTION:
    case DBT_OPERATION:
        entry->hooks_read_var =
            macros_reach_of_text(reading->macros, entry->node.text).uses & USES_VAR;
        resource->content = hash_mix(hash_template(reading, entry->node.text),
                                     hash_members(node, "arguments returns"));
        break;
    }
    resource->source = hash_mix(resource->source, resource->written);
}
