#include "review/keys.h"

/* Each one that is tried costs a pass over both sides. */
enum { MOST_CANDIDATES = 3 };

typedef struct {
    Arena *out;
    KeyCandidateVec candidates;
    Map seen;
} Keys;

static void add_candidate(Keys *keys, const StrVec *texts, const char *origin) {
    KeyCandidate candidate = {.origin = origin};
    for (size_t i = 0; i < texts->len; i++)
        for (Str rest = texts->items[i]; rest.len > 0;)
            vec_push(keys->out, &candidate.names, str_trim(str_take_until(&rest, ',')));
    Str identity = str_lower(keys->out, strvec_join(keys->out, &candidate.names, STR(",")));
    if (candidate.names.len > 0 && keys->candidates.len < MOST_CANDIDATES &&
        map_add(keys->out, &keys->seen, identity))
        vec_push(keys->out, &keys->candidates, candidate);
}

static void add_written(Keys *keys, const Data *value, const char *origin) {
    StrVec texts = data_texts(keys->out, value);
    add_candidate(keys, &texts, origin);
}

static const Data *primary_key_among(const Data *constraints) {
    for (size_t i = 0; i < data_len(constraints); i++)
        if (str_is(data_text(data_get(constraints->items[i], "type")), "primary_key"))
            return constraints->items[i];
    return NULL;
}

static void add_primary_key(Keys *keys, const Resource *resource) {
    const Data *constraint = primary_key_among(data_get(resource->properties, "constraints"));
    add_written(keys, data_get(constraint, "columns"), "its primary key");
    add_written(keys, review_meta(resource->config, resource->properties, "primary_key"),
                "its primary key");
    StrVec marked = {0};
    for (size_t i = 0; i < resource->documented.len; i++) {
        const Data *column = resource->documented.items[i].properties;
        if (primary_key_among(data_get(column, "constraints")) ||
            data_bool_or(review_meta(data_get(column, "config"), column, "primary_key"), false))
            vec_push(keys->out, &marked, resource->documented.items[i].name);
    }
    add_candidate(keys, &marked, "its primary key");
}

/* Up to the next comma outside parentheses, such as those of decimal(9, 2). */
static Str take_column(Str *rest) {
    size_t end = 0;
    for (int depth = 0; end < rest->len && (depth > 0 || rest->ptr[end] != ','); end++)
        depth += (rest->ptr[end] == '(') - (rest->ptr[end] == ')');
    Str column = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, end + 1, rest->len);
    return str_trim(column);
}

/* A plain SQL table's constraints are kept as text: "id integer primary key, ..." for those of its
 * columns, and "primary key (a, b)" among its options. */
static void add_declared_key(Keys *keys, const Resource *resource) {
    Str columns = data_text(data_get(resource->config, "constraints"));
    while (columns.len > 0) {
        Str column = take_column(&columns);
        if (str_find(str_lower(keys->out, column), STR("primary key")) != STR_NOT_FOUND) {
            Str name = str_take_until(&column, ' ');
            add_candidate(keys, &(StrVec){&name, 1, 1}, "its primary key");
        }
    }
    Str options = data_text(data_get(resource->config, "options"));
    Str rest = str_slice(options, str_find(str_lower(keys->out, options), STR("primary key")),
                         options.len);
    str_take_until(&rest, '(');
    Str names = str_take_until(&rest, ')');
    add_candidate(keys, &(StrVec){&names, 1, 1}, "its primary key");
}

/* A test is written as a name, as a map from its name to its settings, or with `test_name`. */
static bool tests_uniqueness(const Resource *test) {
    const Data *entry = test->properties;
    Str name = data_text(data_is(entry, DATA_MAP) ? data_get(entry, "test_name") : entry);
    name = name.len > 0 ? name : data_key_at(entry, 0);
    return test->kind == RESOURCE_DATA_TEST && !data_get(test->config, "where") &&
           (str_is(name, "unique") || str_ends_with(name, STR("unique_combination_of_columns")));
}

static void add_tested(Keys *keys, Graph *graph, const Resource *resource) {
    const ResourceVec *children = graph_children(graph, resource);
    for (size_t i = 0; i < children->len; i++) {
        const Resource *test = children->items[i];
        if (!tests_uniqueness(test))
            continue;
        StrVec names = {0};
        for (size_t j = 0; j < test->tested.len; j++)
            if (test->tested.items[j].relation == resource)
                vec_push(keys->out, &names, test->tested.items[j].key);
        add_candidate(keys, &names, "a unique test");
    }
}

static const Rule *last_rule(const ReviewNode *node, RuleKind kind) {
    for (size_t i = node->rules.len; i-- > 0;)
        if (node->rules.items[i].kind == kind)
            return &node->rules.items[i];
    return NULL;
}

KeyCandidateVec keys_of(const Review *review, const ReviewNode *node) {
    Keys keys = {review->arena};
    const Rule *rule = last_rule(node, RULE_KEY);
    if (rule)
        add_candidate(&keys, &rule->columns, "the review's settings");
    add_written(&keys, data_get(node->resource->config, "unique_key"), "its unique_key");
    if (review->diff->head->kind == PROJECT_PLAIN)
        add_declared_key(&keys, node->resource);
    add_primary_key(&keys, node->resource);
    add_tested(&keys, review->diff->head_graph, node->resource);
    /* A branch that breaks a key may well drop its test too. */
    if (node->base)
        add_tested(&keys, review->diff->base_graph, node->base);
    return keys.candidates;
}

Str keys_cursor_of(const ReviewNode *node) {
    const Rule *rule = last_rule(node, RULE_CURSOR);
    const Data *config = node->resource->config;
    const Data *named[] = {data_get(config, "event_time"), data_get(config, "updated_at"),
                           data_get(data_get(config, "partition_by"), "field"),
                           data_get(config, "partition_by")};
    Str cursor = rule ? rule->columns.items[0] : (Str){0};
    for (size_t i = 0; i < COUNTOF(named) && cursor.len == 0; i++)
        cursor = data_text(named[i]);
    return cursor;
}
