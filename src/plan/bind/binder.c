/* The binder's entry, its limits, and what it records of a query besides the plan. */
#include "plan/bind/binder.h"

#include "base/text.h"

enum {
    MOST_MEGABYTES = 512,
    MOST_NESTING = 30000,
    MOST_SUGGESTIONS = 100, /* each costs a pass over the names in scope */
};

typedef struct {
    bool is_read, is_starred;
    Map named;
} TableNotes;

BindProblem *binder_problem(Binder *b, uint32_t at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    BindProblem problem = {.diag.message = str_vformat(b->arena, format, args), .at = at};
    va_end(args);
    vec_push(b->arena, &b->query->problems, problem);
    return &vec_last(&b->query->problems);
}

void binder_suggest(Binder *b, BindProblem *problem, Str typed, const StrVec *candidates,
                    const char *advice) {
    Str nearest = {0};
    if (b->query->problems.len <= MOST_SUGGESTIONS)
        nearest = text_nearest(typed, candidates);
    if (nearest.len)
        diag_hint(b->arena, &problem->diag, "Did you mean '%.*s'?", STR_ARG(nearest));
    else
        problem->diag.hint = str_from(advice);
}

void binder_stop(Binder *b, uint32_t at, const char *format, ...) {
    if (diag_failed(&b->limit.diag))
        return;
    va_list args;
    va_start(args, format);
    b->limit.diag.message = str_vformat(b->arena, format, args);
    va_end(args);
    b->limit.diag.hint = STR("Split it into several models.");
    b->limit.at = at;
}

bool binder_exhausted(Binder *b, uint32_t at, const Node *newest) {
    if (newest && newest->depth > PLAN_MOST_DEPTH)
        binder_stop(b, at, "the query's plan is over the limit of %d levels", PLAN_MOST_DEPTH);
    else if (b->depth > MOST_NESTING)
        binder_stop(b, at, "the query nests over the limit of %d levels", MOST_NESTING);
    else if (arena_used(b->arena) - b->memory_at_start > (size_t)MOST_MEGABYTES << 20)
        binder_stop(b, at, "the query's plan is over the limit of %d MB", MOST_MEGABYTES);
    return diag_failed(&b->limit.diag);
}

static TableNotes *notes_of(Binder *b, const Table *table) {
    MapEntry *entry = map_entry(b->arena, &b->tables, table->key);
    if (!entry->value) {
        entry->value = NEW(b->arena, TableNotes);
        vec_push(b->arena, &b->query->tables, table);
    }
    return entry->value;
}

void binder_note_table(Binder *b, const Table *table, const Node *row) {
    TableNotes *notes = notes_of(b, table);
    b->rereads_table |= notes->is_read;
    notes->is_read = true;
    nodemap_put(b->arena, &b->query->readings, row, table);
}

void binder_note_star(Binder *b, const Range *range) {
    for (size_t i = 0; i < range->inner.len; i++)
        binder_note_star(b, range->inner.items[i]);
    if (!range->table)
        return;
    TableNotes *notes = notes_of(b, range->table);
    if (!notes->is_starred)
        vec_push(b->arena, &b->query->starred, range->table);
    notes->is_starred = true;
}

void binder_note_stars(Binder *b, const From *from) {
    for (size_t i = 0; i < from->ranges.len; i++)
        binder_note_star(b, from->ranges.items[i]);
}

void binder_note_named(Binder *b, const Node *value) {
    /* Of a union, a name reaches only the first branch. */
    for (; node_passes_on(value) || node_kind(value) == EXPR_GROUP_KEY;
         value = value->args[ARG_VALUE])
        if (!nodemap_add(b->arena, &b->noted, value))
            return;
    if (node_kind(value) != EXPR_COLUMN || !nodemap_add(b->arena, &b->noted, value))
        return;
    Str key = value->head.name;
    if (value->head.type || !bind_rules_is_pseudo_column(b->rules, key))
        vec_push(b->arena, &b->query->named,
                 (ColumnRef){query_table_of(b->query, value->args[0]), key});
}

/* Two readings of a table have a node each for the same column. */
static void drop_repeated_names(Binder *b) {
    ColumnRefVec *named = &b->query->named;
    size_t kept = 0;
    for (size_t i = 0; i < named->len; i++)
        if (map_add(b->arena, &notes_of(b, named->items[i].table)->named, named->items[i].key))
            named->items[kept++] = named->items[i];
    named->len = kept;
}

/* An item that is bound for several clauses reports its problems each time. */
static void drop_repeated_problems(Binder *b) {
    Map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < b->query->problems.len; i++) {
        BindProblem problem = b->query->problems.items[i];
        Str identity = str_format(b->arena, "%u %.*s", problem.at, STR_ARG(problem.diag.message));
        if (map_add(b->arena, &seen, identity))
            b->query->problems.items[kept++] = problem;
    }
    b->query->problems.len = kept;
}

const Query *bind_query(Plan *plan, const Catalog *catalog, const AstQuery *syntax) {
    Arena *arena = plan_arena(plan);
    Query *query = NEW(arena, Query);
    query->plan = plan;
    Binder b = {
        .plan = plan,
        .arena = arena,
        .dialect = plan_dialect(plan),
        .rules = bind_rules_of(plan_dialect(plan)),
        .catalog = catalog,
        .query = query,
        .memory_at_start = arena_used(arena),
    };

    Relation result = relation_bind_top(&b, syntax);
    if (binder_exhausted(&b, syntax->at, columns_list(plan, &result.columns))) {
        result = make_failed_relation(&b);
        query->problems.len = 0;
        vec_push(arena, &query->problems, b.limit);
    }
    drop_repeated_problems(&b);
    if (b.rereads_table)
        drop_repeated_names(&b);

    query->rows = result.rows;
    vec_reserve(arena, &query->columns, result.columns.len);
    for (size_t i = 0; i < result.columns.len; i++) {
        const Column *column = result.columns.items[i];
        SchemaColumn declared = {.name = column->name,
                                 .key = column->key,
                                 .is_rest = column->is_rest,
                                 .hidden = column->hidden};
        if (column->unplaced)
            declared.place_of = columns_place_key(column);
        vec_push(arena, &query->columns,
                 (OutputColumn){declared, column->value, column->is_renumbered});
    }
    return query;
}
