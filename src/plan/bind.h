/* bind.h - resolve the names in a syntax tree, giving a plan.
 *
 * Invariant: the plan is the query as written, with CTEs, subqueries and aliases inlined. Nothing
 * is simplified, so that it can be shown to its author.
 * Invariant: binding always gives a query. What does not resolve is an EXPR_ERROR and a problem.
 * Invariant: the plan depends on no alias, CTE name, comment or layout. */
#pragma once

#include "plan/query.h"
#include "sql/script.h"

typedef struct {
    /* Never fails: an unknown name is a table with an unknown schema. `parts` are the keys of the
     * name as written (see dialect_table_key). One table is always the same pointer. */
    const Table *(*resolve)(void *context, const Str *parts, size_t count);
    void *context;
} Catalog;

/* The result lives in the plan's arena and borrows from the syntax tree. */
const Query *bind_query(Plan *plan, const Catalog *catalog, const struct AstQuery *syntax);

/* A statement that writes a relation, as a query: its rows are those that the statement inserts,
 * updates or deletes, and its columns are the values it writes, under the target's names; see
 * statement/write.h. If an UPDATE, DELETE or MERGE reads its target twice, equal queries do not
 * show that the same reading is the one written. */
const Query *bind_statement(Plan *plan, const Catalog *catalog, const Statement *statement);
