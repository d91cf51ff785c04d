/* statement.c - bind_statement: each kind of statement as an equivalent query. See write.h. */
#include "plan/statement/build.h"
#include "plan/statement/write.h"

static const Schema no_columns;

static AstName inner_name(const char *text) {
    return (AstName){str_from(text), .quoted = true};
}

static bool has_option(const Statement *statement, const char *words) {
    return str_find(statement->options, str_from(words)) != STR_NOT_FOUND;
}

static AstFrom *read_target(Write *write) {
    return build_table(write->arena, write->statement->target, write->statement->alias);
}

static AstExpr *none_in(Arena *arena, AstFrom *from, AstExpr *where) {
    AstQuery *rows = build_select(arena, build_word(arena, "row"), from, where);
    return build_not(arena, build_subquery(arena, AST_SUBQUERY_EXISTS, rows));
}

/* ---- INSERT ---- */

/* The query's columns, which only binding it can tell. */
static const OutputColumnVec *columns_of(Write *write, AstQuery *query) {
    AstQuery *whole = build_with(write->arena, write->statement->with, query);
    return &bind_query(write->plan, write->catalog, whole)->columns;
}

static bool has_rest(const OutputColumnVec *columns) {
    for (size_t i = 0; i < columns->len; i++)
        if (columns->items[i].column.is_rest)
            return true;
    return false;
}

static void insert_rows(Write *write, const StatementAction *insert) {
    Arena *arena = write->arena;
    if (!insert->query) {
        write_add_branch(write, NULL, NULL, "default");
        return;
    }
    const OutputColumnVec *columns = columns_of(write, insert->query);
    AstFrom *source = build_derived(arena, insert->query, inner_name("(inserted)"));
    Branch *branch = write_add_branch(write, source, NULL, "default");
    /* A partition that is given a value takes none from the query. */
    if (has_rest(columns) || has_option(write->statement, "partition")) {
        write_unplaced(write, branch, &insert->columns, source->alias);
        return;
    }

    AstExprVec values = {0};
    AstNameVec own_names = {0};
    for (size_t i = 0; i < columns->len; i++) {
        AstName position = {str_format(arena, "(%zu)", i + 1), .quoted = true};
        vec_push(arena, &source->columns, position);
        vec_push(arena, &values, build_column(arena, source->alias, position));
        vec_push(arena, &own_names, write_column_name(write, &columns->items[i].column));
    }
    write_by_position(write, branch, insert->all_columns ? &own_names : &insert->columns, &values);
}

/* Whether a row of the target stands in the way of a row of `excluded`. Unless the keys are plain
 * columns, any value may decide that. */
static AstExpr *conflict_test(Write *write, const AstExprVec *keys, AstName excluded) {
    Arena *arena = write->arena;
    AstExpr *equal = NULL;
    bool all_plain = keys->len > 0;
    for (size_t i = 0; all_plain && i < keys->len; i++) {
        const AstExpr *key = keys->items[i];
        all_plain = key->kind == AST_NAME && key->path.len == 1 &&
                    map_find(&write->listed, dialect_column_key(arena, plan_dialect(write->plan),
                                                                key->path.items[0].text,
                                                                key->path.items[0].quoted));
        if (all_plain)
            equal = build_and(
                arena, equal,
                build_operator(arena, AST_OP_EQ, "=",
                               build_column(arena, write_target_name(write), key->path.items[0]),
                               build_column(arena, excluded, key->path.items[0])));
    }
    if (all_plain)
        return equal;

    AstExpr *index = build_operator(arena, AST_OP_ROW, "row", build_word(arena, "unique"), NULL);
    for (size_t i = 0; i < keys->len; i++)
        vec_push(arena, &index->args, keys->items[i]);
    AstExpr *row = build_operator(arena, AST_OP_OTHER, "struct", build_star(arena, excluded), NULL);
    return build_operator(arena, AST_OP_OTHER, "in", row, index);
}

/* The rows on offer become the CTE `excluded`. Each is inserted or meets a row of the target. */
static AstQuery *upsert(Write *write, const StatementAction *on_conflict) {
    Arena *arena = write->arena;
    AstCte offered = {{STR("excluded")}, .query = write_take_branches(write)};
    for (size_t i = 0; i < write->columns.len; i++)
        vec_push(arena, &offered.columns, write_column_name(write, &write->columns.items[i]));
    AstNameVec path = {0};
    vec_push(arena, &path, offered.name);
    AstFrom *excluded = build_table(arena, path, (AstName){0});
    AstExpr *conflict = conflict_test(write, &on_conflict->conflict_keys, offered.name);

    Branch *inserted =
        write_add_branch(write, excluded, none_in(arena, read_target(write), conflict), "default");
    for (size_t i = 0; i < offered.columns.len; i++)
        write_value(write, inserted, offered.columns.items[i],
                    build_column(arena, offered.name, offered.columns.items[i]));

    if (on_conflict->verb == STATEMENT_DO_UPDATE) {
        /* In a scope of its own, so that a bare name means the target's column. */
        AstExpr *where = build_and(arena, conflict, on_conflict->condition);
        Branch *updated = write_add_branch(write, read_target(write), where, "unchanged");
        write_assignments(write, updated, on_conflict);
        AstFrom *met = build_derived(arena, updated->select, inner_name("(updated)"));
        met->lateral = true;
        updated->query = build_select(arena, build_star(arena, met->alias),
                                      build_product(arena, excluded, met), NULL);
    }
    AstWith with = {0};
    vec_push(arena, &with.ctes, offered);
    return build_with(arena, with, write_take_branches(write));
}

static AstQuery *insert_query(Write *write) {
    const Statement *statement = write->statement;
    insert_rows(write, &statement->actions.items[0]);
    if (statement->actions.len > 1)
        return upsert(write, &statement->actions.items[1]);
    /* With these too, the values that are written decide which rows are left. */
    bool displaces = has_option(statement, "replace") || has_option(statement, "or ignore") ||
                     (statement->overwrite && !dialect_in(plan_dialect(write->plan), IN_SNOWFLAKE));
    if (displaces)
        return upsert(write, &(StatementAction){.verb = STATEMENT_DO_NOTHING});
    return write_take_branches(write);
}

/* ---- MERGE ---- */

static AstName source_name(const AstFrom *source) {
    bool is_bare_table = source->alias.text.len == 0 && source->kind == AST_FROM_TABLE;
    return is_bare_table ? vec_last(&source->path) : source->alias;
}

static void merge_values(Write *write, Branch *branch, const StatementAction *action) {
    const AstQuery *values = action->query;
    AstName source = source_name(write->statement->from);
    bool by_name = dialect_in(plan_dialect(write->plan), IN_DATABRICKS) && source.text.len > 0 &&
                   !schema_is_open(write->target) && !has_option(write->statement, "evolution");
    if (action->all_columns && by_name) {
        for (size_t i = 0; i < write->target->len; i++) {
            AstName column = write_column_name(write, &write->target->items[i]);
            write_value(write, branch, column, build_column(write->arena, source, column));
        }
    } else if (action->all_columns) {
        write_unplaced(write, branch, &action->columns, source);
    } else if (values && values->kind == AST_QUERY_VALUES && values->rows.len == 1) {
        write_by_position(write, branch, &action->columns, &values->rows.items[0]->args);
    } else if (values) {
        write_problem(write, values->at, (Str){0}, STR("expected one row of VALUES"));
    } else {
        write_assignments(write, branch, action);
    }
}

/* One branch for each clause, of the rows that no earlier clause of its sort has taken. */
static void merge_clauses(Write *write, StatementWhen when, AstFrom *from, AstExpr *where) {
    static const char *const otherwise[] = {[STATEMENT_DO_INSERT] = "default",
                                            [STATEMENT_DO_UPDATE] = "unchanged",
                                            [STATEMENT_DO_DELETE] = "deleted",
                                            [STATEMENT_DO_NOTHING] = "unchanged"};
    Arena *arena = write->arena;
    for (size_t i = 0; i < write->statement->actions.len; i++) {
        const StatementAction *action = &write->statement->actions.items[i];
        if (action->when != when)
            continue;
        AstExpr *taken = build_and(arena, where, action->condition);
        merge_values(write, write_add_branch(write, from, taken, otherwise[action->verb]), action);
        if (!action->condition)
            return;
        AstExpr *holds = build_operator(arena, AST_OP_IS_TRUE, "is true", action->condition, NULL);
        where = build_and(arena, where, build_not(arena, holds));
    }
}

static AstQuery *merge_query(Write *write) {
    enum { MOST_CLAUSES = 200 }; /* each repeats the conditions of those before it */
    Arena *arena = write->arena;
    AstFrom *target = read_target(write), *source = write->statement->from;
    AstExpr *on = write->statement->where;
    if (write->statement->actions.len > MOST_CLAUSES) {
        write_problem(write, write->statement->at, (Str){0},
                      str_format(arena, "a MERGE has more than %d clauses", MOST_CLAUSES));
        write_add_branch(write, target, NULL, "unchanged");
        return write_take_branches(write);
    }
    merge_clauses(write, STATEMENT_MATCHED, build_product(arena, target, source), on);
    merge_clauses(write, STATEMENT_NOT_MATCHED, source, none_in(arena, target, on));
    merge_clauses(write, STATEMENT_NOT_MATCHED_BY_SOURCE, target, none_in(arena, source, on));
    return write_take_branches(write);
}

/* ---- The other statements ---- */

static AstQuery *update_query(Write *write) {
    const Statement *statement = write->statement;
    AstFrom *from = build_product(write->arena, read_target(write), statement->from);
    Branch *branch = write_add_branch(write, from, statement->where, "unchanged");
    if (statement->kind == STATEMENT_UPDATE)
        write_assignments(write, branch, &statement->actions.items[0]);
    return write_take_branches(write);
}

static const Schema *target_schema(Plan *plan, const Catalog *catalog, const AstNameVec *path) {
    Str *parts = NEW_ARRAY(plan_arena(plan), Str, path->len);
    for (size_t i = 0; i < path->len; i++)
        parts[i] = dialect_table_key(plan_arena(plan), plan_dialect(plan), path->items[i].text,
                                     path->items[i].quoted);
    return catalog->resolve(catalog->context, parts, path->len)->schema;
}

/* A statement's target is never a CTE, but in its query that name would be. */
static void check_target_is_visible(Write *write) {
    const Statement *statement = write->statement;
    bool is_read = statement->kind != STATEMENT_INSERT || statement->actions.len > 1;
    for (size_t i = 0; is_read && statement->target.len == 1 && i < statement->with.ctes.len; i++) {
        AstName cte = statement->with.ctes.items[i].name;
        if (str_eq_nocase(cte.text, statement->target.items[0].text))
            write_problem(write, cte.at, (Str){0},
                          str_format(write->arena, "the CTE '%.*s' hides the table that is written",
                                     STR_ARG(cte.text)));
    }
}

static const Query *bind_change(Plan *plan, const Catalog *catalog, const Statement *statement,
                                AstQuery *(*as_query)(Write *)) {
    const Schema *target = statement->kind == STATEMENT_DELETE
                               ? &no_columns
                               : target_schema(plan, catalog, &statement->target);
    Write write = write_begin(plan, catalog, statement, target);
    check_target_is_visible(&write);
    return write_finish(&write, as_query(&write));
}

static AstQuery *everything_in(Arena *arena, AstFrom *from) {
    return build_select(arena, build_star(arena, (AstName){0}), from, NULL);
}

/* A list of columns renames the query's, as it would after a subquery's alias. */
static const Query *bind_create(Plan *plan, const Catalog *catalog, const Statement *statement) {
    Arena *arena = plan_arena(plan);
    AstQuery *query = statement->query;
    if (!query)
        query = everything_in(arena, build_table(arena, statement->like.items[0], (AstName){0}));
    if (statement->columns.len == 0)
        return bind_query(plan, catalog, query);
    AstFrom *renamed = build_derived(arena, query, inner_name("(created)"));
    for (size_t i = 0; i < statement->columns.len; i++)
        vec_push(arena, &renamed->columns, statement->columns.items[i].name);
    return bind_query(plan, catalog, everything_in(arena, renamed));
}

/* One row and no columns, which is all there is to say of a TRUNCATE. */
static const Query *bind_nothing(Plan *plan, const Catalog *catalog, const Statement *statement) {
    Write write = write_begin(plan, catalog, statement, &no_columns);
    if (statement->kind != STATEMENT_TRUNCATE)
        write_problem(&write, statement->at, (Str){0}, STR("the statement writes no rows"));
    write_add_branch(&write, NULL, NULL, "deleted");
    return write_finish(&write, write_take_branches(&write));
}

const Query *bind_statement(Plan *plan, const Catalog *catalog, const Statement *statement) {
    Arena *arena = plan_arena(plan);
    switch (statement->kind) {
    case STATEMENT_QUERY:
    case STATEMENT_CREATE_TABLE:
    case STATEMENT_CREATE_VIEW:
        if (statement->query || (statement->clone && statement->like.len > 0))
            return bind_create(plan, catalog, statement);
        break;
    case STATEMENT_INSERT:
        return bind_change(plan, catalog, statement, insert_query);
    case STATEMENT_UPDATE:
    case STATEMENT_DELETE:
        return bind_change(plan, catalog, statement, update_query);
    case STATEMENT_MERGE:
        return bind_change(plan, catalog, statement, merge_query);
    case STATEMENT_ALTER:
        if (statement->alterations.len == 1 &&
            statement->alterations.items[0].kind == STATEMENT_RENAME_TABLE)
            return bind_query(
                plan, catalog,
                everything_in(arena, build_table(arena, statement->target, (AstName){0})));
        break;
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_OTHER:
    case STATEMENT_FAILED:
        break;
    }
    return bind_nothing(plan, catalog, statement);
}
