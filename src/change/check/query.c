/* query.c - a query that binds, and that still cannot fill its table as it should. */
#include "change/check/checker.h"

static const Rule repeated = {"duplicate-column", SEVERITY_WARNING, "fails",
                              "given twice, and a relation cannot have two columns of one name",
                              "Rename or drop one of the two."};
static const Rule carries_over = {
    "reads-own-table", SEVERITY_WARNING, "stale",
    "it is built from its own table, which still has the old columns and rows",
    "Bring the existing table up to date first, or drop it."};

static bool is_renumbered(const Binding *binding, Str key) {
    /* A mere likeness may have a star where the real SQL lists some of the columns. */
    if (diag_failed(&binding->rendering->approximate))
        return false;
    const Query *query = binding->variants.len > 0 ? binding->variants.items[0].query : NULL;
    for (size_t i = 0; query && i < query->columns.len; i++)
        if (str_eq(query->columns.items[i].column.key, key))
            return query->columns.items[i].is_renumbered;
    return false;
}

/* The binder tells two columns of one name apart by a number, so only such names are looked at. */
static void check_repeats(Subject *subject) {
    const Schema *schema = checker_schema(subject, SIDE_HEAD);
    for (size_t i = 0; i < schema->len; i++) {
        Str key = schema->items[i].key;
        size_t suffix = str_rfind_char(key, '_');
        if (suffix == STR_NOT_FOUND || !ascii_is_digit(key.ptr[key.len - 1]))
            continue;
        const SchemaColumn *first = schema_find(schema, str_slice(key, 0, suffix));
        if (!first || (subject->pair->sides[SIDE_BASE] &&
                       schema_find(checker_schema(subject, SIDE_BASE), key)))
            continue;
        if (is_renumbered(checker_bind(subject, SIDE_HEAD), key))
            checker_say_at(subject, &repeated, map_get(&subject->ripples->by_key, key), first->name,
                           str_from(repeated.gist));
    }
}

static void check_own_table(Subject *subject) {
    const Ripple *cause = ripple_first(subject->ripples);
    if (cause && checker_analysis(subject)->reads_itself)
        checker_doubt(
            checker_say_at(subject, &carries_over, cause, (Str){0}, str_from(carries_over.gist)),
            EVIDENCE_CONSERVATIVE);
}

void query_check(Subject *subject) {
    const Resource *head = subject->head;
    const Pair *pair = subject->pair;
    if (!head->has_sql || pair->verdict.refusals.len > 0 ||
        str_is(head->materialization, "ephemeral") || resource_is_bare_query(head))
        return;
    bool is_new = !pair->sides[SIDE_BASE];
    /* DuckDB renames the second of two columns. */
    if ((is_new || pair->verdict.shape) &&
        !dialect_in(subject->checker->project->dialect, IN_DUCKDB))
        check_repeats(subject);
    if (project_has_statements(subject->checker->project, head))
        return;
    if (!is_new && !head->may_be_incremental && str_is(head->materialization, "table"))
        check_own_table(subject);
}
