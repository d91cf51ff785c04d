/* generic_tests.c - the data tests that YAML attaches to relations and columns.
 *
 * A project has thousands, so they are not rendered: a test is known by its arguments and the
 * recipe of its macro. Only one whose macro calls ref(), source() or config() has a first render.
 */
#include "project/dbt/loader.h"
#include "project/dbt/python_repr.h"
#include "project/dbt/test_names.h"

/* These read no column but those that their arguments name. */
static const char *const standard_tests[] = {"unique", "not_null", "accepted_values",
                                             "relationships"};

/* Arguments that dbt takes as config. */
static const char *const config_keys[] = {
    "severity",  "tags",           "enabled",           "where", "limit",    "warn_if", "error_if",
    "fail_calc", "store_failures", "store_failures_as", "meta",  "database", "schema",  "alias",
};

/* An argument that looks like a call of one of these is Jinja even without braces. */
static const char *const implicit_calls[] = {"ref", "source", "var", "env_var", "doc"};

typedef struct {
    TestCall call;
    Str written_name; /* "dbt_utils.at_least_one" */
    Str custom_name;
    const Data *settings, *config;
} Test;

static bool contains(Str text, const char *part) {
    return str_find(text, str_from(part)) != STR_NOT_FOUND;
}

bool dbt_is_standard_test(Str name) {
    return str_is_among(name, standard_tests, COUNTOF(standard_tests));
}

static bool has_effects(Str code) {
    return contains(code, "ref(") || contains(code, "source(") || contains(code, "config(");
}

/* The name of the test that a macro or test block defines, or the empty string. */
static Str defined_test(const JinjaBlock *block) {
    if (str_is(block->tag, "test"))
        return block->name;
    size_t at = str_find(block->name, STR("test_"));
    bool is_test =
        at == 0 || (at != STR_NOT_FOUND && str_ends_with(str_slice(block->name, 0, at), STR("__")));
    return is_test ? str_slice(block->name, at + STR("test_").len, block->name.len) : (Str){0};
}

void dbt_generic_tests_survey(Loader *loader) {
    static const char *const tags[] = {"test", "macro", NULL};
    for (size_t i = 0; i < loader->files.len; i++) {
        const DbtFile *file = loader->files.items[i];
        bool is_ours = file->package->is_root || file->package->is_local;
        if (file->role != ROLE_MACROS || !is_ours || !has_effects(file->text) ||
            !contains(file->text, "test"))
            continue;
        JinjaBlockVec blocks = {0};
        Diag reported_by_engine = {0};
        jinja_scan_blocks(loader->worker->scratch, file->path, file->text, tags, &blocks,
                          &reported_by_engine);
        for (size_t b = 0; b < blocks.len; b++)
            if (has_effects(blocks.items[b].body))
                map_add(loader->arena, &loader->active_tests, defined_test(&blocks.items[b]));
    }

    /* A macro that no package defines has the same recipe where there are no packages. */
    Loader bare = *loader;
    bare.engine = loader->settings_engine;
    for (size_t i = 0; i < COUNTOF(standard_tests); i++) {
        Str macro = str_concat(loader->worker->scratch, STR("test_"), str_from(standard_tests[i]));
        Str root = dbt_root(loader)->name;
        if (hash_eq(dbt_dispatched_recipe(loader, root, macro, loader->worker),
                    dbt_dispatched_recipe(&bare, root, macro, loader->worker)))
            map_add(loader->arena, &loader->standard_tests, str_from(standard_tests[i]));
    }
}

/* A test is a name, a map from a name to its settings, or settings that have `test_name`. */
static bool read_definition(DbtReading *reading, const Data *entry, Str column, Test *test) {
    const Data *settings = NULL;
    if (data_get(entry, "test_name")) {
        test->written_name = data_text(data_get(entry, "test_name"));
        settings = entry;
    } else if (data_is(entry, DATA_MAP) && entry->len == 1) {
        test->written_name = data_key_at(entry, 0);
        settings = entry->items[0];
    } else {
        test->written_name = data_text(entry);
    }
    if (!test->written_name.len || !(data_is_nothing(settings) || data_is(settings, DATA_MAP)))
        return false;
    size_t dot = str_find_char(test->written_name, '.');
    test->call.package = str_slice(test->written_name, 0, dot == STR_NOT_FOUND ? 0 : dot);
    test->call.macro =
        str_slice(test->written_name, dot == STR_NOT_FOUND ? 0 : dot + 1, test->written_name.len);

    Arena *scratch = reading->worker->scratch;
    DataMapBuilder flat = {scratch};
    data_map_set_all(&flat, settings);
    if (column.len)
        data_map_set(&flat, STR("column_name"), data_string(scratch, column));
    data_map_set_all(&flat, data_get(settings, "arguments"));
    settings = data_map_finish(&flat, 0);

    DataMapBuilder arguments = {scratch};
    DataMapBuilder config = {scratch};
    for (size_t i = 0; i < settings->len; i++) {
        static const char *const not_arguments[] = {"test_name", "arguments", "config", "name",
                                                    "description"};
        Str key = data_key_at(settings, i);
        if (str_is_among(key, config_keys, COUNTOF(config_keys)))
            data_map_set(&config, key, settings->items[i]);
        else if (!str_is_among(key, not_arguments, COUNTOF(not_arguments)))
            data_map_set(&arguments, key, settings->items[i]);
    }
    data_map_set_all(&config, data_get(settings, "config"));
    test->call.arguments = data_map_finish(&arguments, 0);
    test->config = data_map_finish(&config, entry->line);
    test->custom_name = data_text(data_get(settings, "name"));
    test->settings = settings;
    return true;
}

static bool is_implicit_call(Str text) {
    text = str_trim(text);
    return str_ends_with(text, STR(")")) && str_is_among(str_trim(str_take_until(&text, '(')),
                                                         implicit_calls, COUNTOF(implicit_calls));
}

/* Adds the refs that the Jinja in an argument makes, and folds in what it can reach. */
static void read_argument(DbtReading *reading, DbtNode *node, const Data *value) {
    for (size_t i = 0; i < value->len; i++)
        read_argument(reading, node, value->items[i]);
    Str text = data_is(value, DATA_STRING) ? value->text : (Str){0};
    if (is_implicit_call(text))
        text = str_format(reading->worker->scratch, "{{ %.*s }}", STR_ARG(text));
    if (!jinja_has_markup(text))
        return;
    size_t ref;
    dbt_node_add_ref(reading, node, value, &ref);
    Hash recipe =
        engine_recipe(reading->loader->engine, node->resource.package, text, reading->worker);
    node->resource.content = hash_add(node->resource.content, recipe);
}

bool dbt_is_column_name(Str text) {
    if (text.len > 2 && (text.ptr[0] == '"' || text.ptr[0] == '`'))
        return str_find_char(str_slice(text, 1, text.len), text.ptr[0]) == text.len - 2;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (!ascii_is_letter(c) && c != '_' && !(c & 0x80) &&
            !(i && (ascii_is_digit(c) || c == '$')))
            return false;
    }
    return text.len > 0;
}

/* Where a test expects a column, any expression may stand. */
static void use_column(DbtReading *reading, DbtNode *node, size_t ref, const Data *value) {
    Str text = str_trim(data_text(value));
    if (dbt_is_column_name(text) && ref < node->refs.len) {
        DbtColumnUse use = {ref, str_copy(reading->out, dbt_column_key(reading, text))};
        vec_push(reading->out, &node->columns, use);
    } else {
        node->resource.tests_unknown_columns = true;
    }
}

static void read_arguments(DbtReading *reading, DbtNode *node, const TestCall *call) {
    const Data *arguments = call->arguments;
    size_t far_side = SIZE_MAX;
    for (size_t i = 0; i < arguments->len; i++) {
        size_t before = node->refs.len;
        read_argument(reading, node, arguments->items[i]);
        if (str_is(data_key_at(arguments, i), "to") && node->refs.len > before)
            far_side = before;
    }
    use_column(reading, node, 0, data_get(arguments, "column_name"));
    if (str_starts_with(call->macro, STR("relationships")))
        use_column(reading, node, far_side, data_get(arguments, "field"));
    const Data *combination = data_get(arguments, "combination_of_columns");
    for (size_t i = 0; i < data_len(combination); i++)
        use_column(reading, node, 0, combination->items[i]);
    /* Unquoted values are SQL. */
    if (!config_is_true(data_get(arguments, "quote"), true))
        node->resource.tests_unknown_columns = true;
}

static Str macro_name(Arena *out, const TestCall *call) {
    Str name = str_concat(out, STR("test_"), call->macro);
    return call->package.len ? dbt_qualified_name(out, call->package, name) : name;
}

static Hash test_recipe(DbtReading *reading, const Test *test) {
    Arena *scratch = reading->worker->scratch;
    const Hash *known = map_get(&reading->test_recipes, test->written_name);
    if (known)
        return *known;
    Hash recipe = dbt_dispatched_recipe(reading->loader, reading->package->name,
                                        macro_name(scratch, &test->call), reading->worker);
    map_put(scratch, &reading->test_recipes, test->written_name,
            arena_copy(scratch, &recipe, sizeof recipe));
    return recipe;
}

/* Text with Jinja is rendered, and a lone `{{ value }}` keeps its type. */
static void write_argument(Buf *text, const Data *value) {
    Str string = data_is(value, DATA_STRING) ? str_trim(value->text) : (Str){0};
    Str inside = str_slice(string, 2, string.len - 2);
    if (value->len > 0) {
        buf_add_c(text, value->kind == DATA_MAP ? "{ " : "[");
        for (size_t i = 0; i < value->len; i++) {
            if (value->kind == DATA_MAP) {
                python_write_repr(text, value->keys[i]);
                buf_add_char(text, ':');
            }
            write_argument(text, value->items[i]);
            buf_add_c(text, ", ");
        }
        buf_add_c(text, value->kind == DATA_MAP ? "} " : "]");
    } else if (is_implicit_call(string)) {
        buf_add(text, string);
    } else if (str_starts_with(string, STR("{{")) && str_ends_with(string, STR("}}")) &&
               !jinja_has_markup(inside) && !str_starts_with(inside, STR("-")) &&
               !str_ends_with(inside, STR("-"))) {
        buf_printf(text, "(%.*s)", STR_ARG(inside));
    } else if (data_is(value, DATA_STRING)) {
        buf_add_c(text, jinja_has_markup(string) ? "render(" : "(");
        python_write_string_repr(text, value->text);
        buf_add_char(text, ')');
    } else {
        python_write_repr(text, value);
    }
}

/* `wrapper` is a macro that the tested relation goes through, or the empty string. */
static Str call_template(Arena *out, const TestCall *call, const char *wrapper) {
    Buf text = {out};
    buf_printf(&text, "{{ %.*s(model=%s(", STR_ARG(macro_name(out, call)), wrapper);
    test_name_write_subject(&text, call->subject);
    buf_add_char(&text, ')');
    for (size_t i = 0; i < call->arguments->len; i++) {
        buf_printf(&text, ", %.*s=", STR_ARG(data_key_at(call->arguments, i)));
        write_argument(&text, call->arguments->items[i]);
    }
    buf_add_c(&text, ") }}");
    return buf_str(&text);
}

Str dbt_generic_test_template(const DbtNode *node, Worker *worker) {
    Test test = {.call.subject = &node->refs.items[0]};
    if (!read_definition(&(DbtReading){.worker = worker}, node->resource.properties,
                         node->tested_column, &test))
        return (Str){0};
    return call_template(worker->scratch, &test.call, "get_where_subquery");
}

const Rendering *dbt_render_generic_test(const Project *project, const Resource *test,
                                         const Warehouse *warehouse, Worker *worker) {
    const Loader *loader = project->reader;
    EngineNode node;
    dbt_node_describe(test->reader, test, &node);
    node.text = str_copy(worker->keep, dbt_generic_test_template(test->reader, worker));
    EngineLinks links = dbt_links(project);
    return engine_render(loader->engine, &links, test, engine_parse(loader->engine, &node, worker),
                         warehouse, worker);
}

/* Runs the macro for its refs, and returns the config that it sets. */
static Config run_macro(DbtReading *reading, DbtNode *node, const TestCall *call) {
    Str text = call_template(reading->out, call, "");
    const EngineParse *parse = dbt_node_parse(reading, node, text, node->resource.place);
    ConfigContext rendered = reading->config;
    rendered.engine = NULL;
    DataMapBuilder settings = {reading->out};
    for (size_t i = 0; i < parse->configs.len; i++)
        data_map_set_all(&settings, parse->configs.items[i]);
    return config_layer(&rendered, data_map_finish(&settings, 0));
}

static DbtNode *new_node(DbtReading *reading, const Test *test, const Data *entry) {
    Arena *scratch = reading->worker->scratch;
    Str name = test->custom_name.len ? test->custom_name
                                     : test_name_make(reading->out, scratch, &test->call);
    /* dbt drops the first folder here, whatever the length of the path that it searched. */
    Str path = reading->file->package_path;
    str_take_until(&path, '/');
    DbtNode *node = dbt_node_new(reading, DBT_DATA_TEST, path, name);
    Resource *resource = &node->resource;
    resource->id = dbt_qualified_name(reading->out, resource->id,
                                      test_name_digest(scratch, &test->call, name));
    resource->place.line = entry->line;
    resource->properties_path = reading->file->path;
    resource->properties = entry;
    resource->description = dbt_description(reading, test->settings);
    resource->written = data_hash(entry);
    resource->source = test_recipe(reading, test);
    resource->content = hash_mix(resource->source, data_hash_ordered(test->call.arguments));
    vec_push(reading->out, &node->refs, *test->call.subject);
    return node;
}

static void read_test(DbtReading *reading, const DbtTestSubject *subject, const Data *entry,
                      Str column_name, const Data *column) {
    Test test = {.call.subject = &subject->ref};
    if (!read_definition(reading, entry, column_name, &test)) {
        dbt_refuse_entry(reading, entry, "a test",
                         "a name, or a map from one name to its settings");
        return;
    }
    DbtNode *node = new_node(reading, &test, entry);
    node->tested_column = str_copy(reading->out, column_name);
    read_arguments(reading, node, &test.call);

    Config layers[2] = {{0}, config_layer(&reading->config, test.config)};
    if (map_find(&reading->loader->active_tests, test.call.macro))
        layers[0] = run_macro(reading, node, &test.call);
    dbt_node_set_config(reading, node, dbt_node_config(reading, node, layers, COUNTOF(layers)));
    for (size_t i = 0; i < subject->tags.len; i++)
        dbt_node_add_tags(reading, node, subject->tags.items[i]);
    dbt_node_add_tags(reading, node, data_get(column, "tags"));
    dbt_node_add_tags(reading, node, data_get(data_get(column, "config"), "tags"));

    Resource *resource = &node->resource;
    if (!map_find(&reading->loader->standard_tests, test.written_name) ||
        data_get(resource->config, "where"))
        resource->tests_unknown_columns = true;
    resource->builder = *(const Hash *)map_get(&reading->loader->builders, STR("test"));
    dbt_node_add(reading, node);
}

static void read_tests(DbtReading *reading, const DbtTestSubject *subject, const Data *column) {
    const Data *owner = column ? column : subject->entry;
    const Data *tests = data_get(owner, "data_tests");
    if (data_is_nothing(tests))
        tests = data_get(owner, "tests");
    if (!data_is(tests, DATA_LIST)) {
        if (!data_is_nothing(tests))
            dbt_refuse_entry(reading, tests, "tests", "a list");
        return;
    }
    Str name = data_text(data_get(column, "name"));
    char quote = reading->config.dialect->quote;
    if (column && config_is_true(data_get(column, "quote"), subject->quotes_columns))
        name = str_format(reading->worker->scratch, "%c%.*s%c", quote, STR_ARG(name), quote);
    for (size_t i = 0; i < tests->len; i++)
        read_test(reading, subject, tests->items[i], name, column);
}

void dbt_generic_tests_read(DbtReading *reading, const DbtTestSubject *subject) {
    const Data *columns = data_get(subject->entry, "columns");
    for (size_t i = 0; data_is(columns, DATA_LIST) && i < columns->len; i++)
        read_tests(reading, subject, columns->items[i]);
    read_tests(reading, subject, NULL);
}
