/* parser.h - from SQL text to a syntax tree. For a file of statements, see script.h.
 *
 * Invariant: time is linear in the text, and any text gives a tree or a Diag.
 * The tree lives in `out` and borrows from `text`. A Diag's place has no path. */
#pragma once

#include "base/diag.h"
#include "sql/ast.h"
#include "sql/dialect.h"

/* Levels of parentheses, subqueries, CASE and the like. AST_MAX_HEIGHT limits chains. */
enum { PARSER_MAX_NESTING = 2000 };

/* One query, perhaps with semicolons after it. On failure returns NULL, fills `error`, and gives
 * the byte offset of the fault in `error_at` unless that is NULL. */
AstQuery *parser_read_query(Arena *out, const Dialect *dialect, Str text, Diag *error,
                            uint32_t *error_at);
/* One expression. On failure returns NULL and fills `error`. */
AstExpr *parser_read_expression(Arena *out, const Dialect *dialect, Str text, Diag *error);
/* One table name, such as `"db".schema.t`. False if the text is anything else. */
bool parser_read_table_name(Arena *out, const Dialect *dialect, Str text, AstNameVec *path);
