/* contract.c - whether a model's SQL meets its enforced contract, and whether the contract still
 * promises what it did. */
#include "change/check/checker.h"
#include "plan/infer.h"

static const Rule violated = {RULE_CONTRACT_VIOLATED, SEVERITY_WARNING, "contract", NULL,
                              "Give the SQL and the YAML the same columns and types."};
static const Rule unverified = {"contract-unverified", SEVERITY_WARNING, "contract", NULL,
                                "Cast it to the contract's type in the SQL."};
static const Rule weakened = {
    "contract-changed", SEVERITY_WARNING, "contract", NULL,
    "Tell its consumers, or make the change in a new version of the model."};
static const Rule wrong_mode = {
    RULE_CONTRACT_VIOLATED, SEVERITY_WARNING, "contract",
    "dbt rejects an enforced contract on an incremental model in this mode",
    "Set `on_schema_change` to append_new_columns or fail."};

static bool is_enforced(const Resource *resource) {
    return resource && resource->kind == RESOURCE_MODEL &&
           data_bool_or(data_get(data_get(resource->config, "contract"), "enforced"), false);
}

/* ---- The SQL against the contract ---- */

static Finding *violate(Subject *subject, const Ripple *ripple, Str column, Str gist) {
    checker_operate_once(subject, "CONTRACT VIOLATION");
    return checker_say_at(subject, &violated, ripple, column, gist);
}

static bool types_agree(const Dialect *dialect, const Type *promised, const Type *given) {
    if (type_same(promised, given))
        return true;
    if (promised->family != given->family)
        return false;
    /* dbt does not compare lengths, nor in these dialects digits. A lost digit still counts. */
    if (promised->family == TYPE_DECIMAL &&
        dialect_in(dialect, IN_SNOWFLAKE | IN_POSTGRES | IN_REDSHIFT))
        return promised->scale < 0 || (given->scale >= 0 && promised->scale >= given->scale);
    return promised->family == TYPE_TEXT;
}

/* Whether agreeing on the family is agreeing on the type. */
static bool family_decides(const Dialect *dialect, TypeFamily family) {
    if (family == TYPE_INTEGER || family == TYPE_FLOAT || family == TYPE_DECIMAL)
        return dialect_in(dialect, IN_SNOWFLAKE) ||
               (dialect_in(dialect, IN_BIGQUERY) && family != TYPE_DECIMAL);
    return family == TYPE_TEXT || family == TYPE_BOOLEAN || family == TYPE_DATE ||
           family == TYPE_BYTES;
}

static const char *family_name(TypeFamily family) {
    static const char *const names[] = {
        [TYPE_OTHER] = "something else", [TYPE_BOOLEAN] = "a boolean",
        [TYPE_INTEGER] = "an integer",   [TYPE_DECIMAL] = "a decimal",
        [TYPE_FLOAT] = "a float",        [TYPE_TEXT] = "text",
        [TYPE_BYTES] = "bytes",          [TYPE_DATE] = "a date",
        [TYPE_TIME] = "a time",          [TYPE_TIMESTAMP] = "a timestamp",
        [TYPE_INTERVAL] = "an interval", [TYPE_DOCUMENT] = "a document",
        [TYPE_ARRAY] = "an array",       [TYPE_MAP] = "a map",
        [TYPE_STRUCT] = "a struct",
    };
    return names[family];
}

/* dbt translates a few names that the warehouse does not have. */
static const Type *translate(const Subject *subject, const Type *promised) {
    static const struct {
        unsigned dialects;
        const char *written, *meant;
    } aliases[] = {
        {IN_POSTGRES | IN_REDSHIFT, "string", "text"},
        {IN_TRINO, "string", "varchar"},
        {IN_BIGQUERY | IN_DATABRICKS, "text", "string"},
        {IN_BIGQUERY, "float", "float64"},
    };
    const Dialect *dialect = subject->checker->project->dialect;
    bool translates =
        data_bool_or(data_get(data_get(subject->head->config, "contract"), "alias_types"), true);
    for (size_t i = 0; promised && translates && i < COUNTOF(aliases); i++)
        if (dialect_in(dialect, aliases[i].dialects) && str_is(promised->name, aliases[i].written))
            return type_from_text(subject->checker->worker->scratch, dialect,
                                  str_from(aliases[i].meant));
    return promised;
}

static void check_type(Subject *subject, const Query *query, const SchemaColumn *column,
                       const Ripple *ripple) {
    const Dialect *dialect = subject->checker->project->dialect;
    const Node *value = query_column(query, column->key);
    const Type *promised = translate(subject, column->type);
    if (!value || !promised || (value->holds & HOLDS_ERROR))
        return;
    const Type *given = infer_stored_type(query->plan, value);
    TypeFamily family = given ? given->family : infer_family(query->plan, value);
    if (given ? types_agree(dialect, promised, given)
              : family == promised->family && family_decides(dialect, family))
        return;
    bool both_known = family != TYPE_OTHER && promised->family != TYPE_OTHER;
    if (both_known && (given || family != promised->family)) {
        Finding *finding =
            violate(subject, ripple, column->name,
                    str_format(subject->out, "the contract says %.*s, and the SQL gives %.*s",
                               STR_ARG(promised->name),
                               STR_ARG(given ? given->name : str_from(family_name(family)))));
        /* Most adapters let other digits pass, and the values are then rounded. */
        if (family == TYPE_DECIMAL && promised->family == family)
            checker_doubt(finding, EVIDENCE_CONSERVATIVE);
        return;
    }
    Rule rule = unverified;
    /* No table or consumer depends on a new model yet, and its first build will tell. */
    if (!subject->pair->sides[SIDE_BASE])
        rule.severity = SEVERITY_NOTE;
    checker_doubt(checker_say_at(subject, &rule, ripple, column->name,
                                 STR("the type that the SQL gives is not known, and the build "
                                     "fails unless it is the contract's")),
                  EVIDENCE_UNKNOWN);
}

/* The input's ripple that a star passes into, or no longer passes into, this column. */
static const Ripple *ripple_above(const Subject *subject, const Query *query, Str key) {
    const Checker *checker = subject->checker;
    for (size_t i = 0; subject->pair->same_text && i < query->starred.len; i++) {
        const Pair *input = pair_of(checker->revisions, query->starred.items[i]->owner);
        const Ripple *ripple = input ? map_get(&checker->ripples[input->index].by_key, key) : NULL;
        if (ripple && input != subject->pair)
            return ripple;
    }
    return NULL;
}

static void check_sql(Subject *subject, const Query *query) {
    const Resource *base = subject->pair->sides[SIDE_BASE];
    const Schema *promised = subject->head->declared;
    const Schema *earlier = is_enforced(base) ? base->declared : NULL;
    for (size_t i = 0; i < query->columns.len; i++) {
        const SchemaColumn *column = &query->columns.items[i].column;
        if (!column->is_rest && !schema_find(promised, column->key))
            violate(subject, ripple_above(subject, query, column->key),
                    str_copy(subject->out, column->name),
                    STR("in the SQL but not in the contract, so the build fails"));
    }
    /* What is as it was has been built under this contract, whatever we would infer. */
    const Ripple *star = map_get(&subject->ripples->by_key, (Str){0});
    for (size_t i = 0; i < promised->len; i++) {
        const SchemaColumn *column = &promised->items[i];
        const Ripple *ripple = map_get(&subject->ripples->by_key, column->key);
        if (!query_column(query, column->key))
            violate(subject, ripple_above(subject, query, column->key), column->name,
                    STR("in the contract but not in the SQL, so the build fails"));
        else if (ripple || !earlier)
            check_type(subject, query, column, ripple);
    }
    bool is_open = schema_is_open(query_schema(subject->checker->worker->scratch, query));
    bool is_reshaped = star || !earlier || ripple_find(subject->ripples, RIPPLE_REMOVED);
    if (is_open && base && is_reshaped) {
        Rule rule = unverified;
        rule.fix = "List its columns, or give the sources' columns with --catalog.";
        checker_doubt(checker_say_at(subject, &rule, star, (Str){0},
                                     STR("a star brings unknown columns, and the build fails "
                                         "unless they are the contract's")),
                      EVIDENCE_UNKNOWN);
    }
}

static void check_types_given(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE];
    const DocumentedColumnVec *columns = &subject->head->documented;
    for (size_t i = 0; i < columns->len; i++) {
        const DocumentedColumn *column = &columns->items[i];
        const SchemaColumn *was =
            is_enforced(base) && base->declared ? schema_find(base->declared, column->key) : NULL;
        /* A struct's type may be given by its fields, whose names have a dot. */
        bool may_be_struct = dialect_in(subject->checker->project->dialect, IN_BIGQUERY);
        if (column->data_type.len == 0 && !may_be_struct && (!was || was->type))
            violate(subject, NULL, column->name,
                    STR("has no data_type in the contract, so the build fails"));
    }
}

/* ---- The contract against its earlier self ---- */

static bool only_widens(const Type *was, const Type *now) {
    return type_is(was, TYPE_TEXT) && type_is(now, TYPE_TEXT) &&
           (now->precision < 0 || (was->precision >= 0 && now->precision >= was->precision));
}

static void check_constraints(Subject *subject, const Resource *base) {
    const Data *was = data_get(base->config, "constraints");
    for (size_t i = 0; i < data_len(was); i++) {
        Str owner = data_key_at(was, i);
        const Data *now = data_find(data_get(subject->head->config, "constraints"), owner);
        bool is_column = !str_starts_with(owner, STR("("));
        bool is_kept = true;
        for (size_t j = 0; is_kept && j < data_len(was->items[i]); j++) {
            is_kept = false;
            for (size_t k = 0; !is_kept && k < data_len(now); k++)
                is_kept = hash_eq(data_hash(data_at(was->items[i], j)), data_hash(now->items[k]));
        }
        const Ripple *ripple = map_get(&subject->ripples->by_key, str_lower(subject->out, owner));
        if (!is_kept && !(ripple && ripple->kind == RIPPLE_REMOVED))
            checker_say_at(subject, &weakened, NULL, is_column ? owner : (Str){0},
                           STR("a constraint that the contract promised is removed or changed"));
    }
}

static void check_promises(Subject *subject, const Resource *base) {
    if (!is_enforced(subject->head)) {
        checker_say(subject, &weakened, NULL, "its contract is no longer enforced");
        return;
    }
    const Schema *was = base->declared, *now = subject->head->declared;
    for (size_t i = 0; was && now && was != now && i < was->len; i++) {
        const SchemaColumn *column = &was->items[i], *twin = schema_find(now, column->key);
        if (!twin)
            checker_say_at(subject, &weakened, NULL, column->name,
                           STR("removed from the contract, which its consumers rely on"));
        else if (column->type && twin->type && !type_same(column->type, twin->type) &&
                 !only_widens(column->type, twin->type))
            checker_say_at(subject, &weakened, NULL, column->name,
                           str_format(subject->out, "the contract goes from %.*s to %.*s",
                                      STR_ARG(column->type->name), STR_ARG(twin->type->name)));
    }
    check_constraints(subject, base);
}

void contract_check(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE], *head = subject->head;
    if (is_enforced(base))
        check_promises(subject, base);
    if (!is_enforced(head))
        return;
    Str mode = checker_setting(head, "on_schema_change");
    if (str_is(head->materialization, "incremental") && subject->model.is_changed &&
        !str_is(mode, "append_new_columns") && !str_is(mode, "fail"))
        checker_find(subject, &wrong_mode, NULL);
    if (!head->declared) {
        violate(subject, NULL, (Str){0}, STR("its contract lists no columns, so the build fails"));
        return;
    }
    check_types_given(subject);
    /* Only a change to its own columns, or one that was bound again, can break it. */
    bool was_bound = subject->pair->verdict.analyses[SIDE_HEAD] != NULL;
    if (!was_bound && is_enforced(base) && subject->ripples->columns.len == 0)
        return;
    const Binding *binding = checker_bind(subject, SIDE_HEAD);
    const Query *query = binding ? binding->variants.items[0].query : NULL;
    if (query && !diag_failed(&binding->rendering->approximate))
        check_sql(subject, query);
    else if (subject->pair->verdict.refusals.len == 0)
        checker_doubt(checker_say(subject, &(Rule){unverified.id, SEVERITY_WARNING, "contract"},
                                  NULL,
                                  "its columns are not known, so its contract is not checked"),
                      EVIDENCE_UNKNOWN);
}
