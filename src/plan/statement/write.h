/* write.h - a statement that writes a table, on its way to being a query.
 *
 * The query is a UNION ALL with one branch for each way in which the statement can write a row.
 * Its columns are all that the target lists, then any others that the statement writes. Where a
 * branch writes none, a keyword says what becomes of it: default, unchanged or deleted. */
#pragma once

#include "base/map.h"
#include "plan/bind.h"
#include "sql/script.h"

typedef struct {
    AstQuery *select; /* its items are added last, when all the columns are known */
    AstQuery *query;  /* `select`, or a query around it */
    Map values;       /* an AstExpr for each key */
    const char *otherwise;
} Branch;

typedef struct {
    Plan *plan;
    Arena *arena;
    const Catalog *catalog;
    const Statement *statement;
    const Schema *target;
    Schema columns;
    Map listed; /* the keys in `columns` */
    VEC(Branch *) branches;
    VEC(BindProblem) problems;
} Write;

Write write_begin(Plan *plan, const Catalog *catalog, const Statement *statement,
                  const Schema *target);
Branch *write_add_branch(Write *write, AstFrom *from, AstExpr *where, const char *otherwise);
/* Ends the branches, and starts again with none. */
AstQuery *write_take_branches(Write *write);
/* Binds a query that has the write's columns. */
const Query *write_finish(Write *write, AstQuery *syntax);

void write_problem(Write *write, uint32_t at, Str missing_column, Str message);
/* A name that finds this column. */
AstName write_column_name(const Write *write, const SchemaColumn *column);
/* The name that the statement knows its target by. */
AstName write_target_name(const Write *write);

/* These give a branch its values. */

void write_assignments(Write *write, Branch *branch, const StatementAction *action);
/* Each value goes to the column in its position: among `names`, or the target's if there are
 * none. */
void write_by_position(Write *write, Branch *branch, const AstNameVec *names,
                       const AstExprVec *values);
/* For the columns of `source`, when it is not known which goes where. */
void write_unplaced(Write *write, Branch *branch, const AstNameVec *names, AstName source);
void write_value(Write *write, Branch *branch, AstName column, AstExpr *value);
