/* build.h - make syntax trees in an arena, for statements that are bound as queries.
 *
 * A tree made here may share parts, and has no place of its own in any text. */
#pragma once

#include "sql/ast.h"

AstExpr *build_word(Arena *out, const char *word);
AstExpr *build_string(Arena *out, Str text);
/* `qualifier` may be absent. */
AstExpr *build_column(Arena *out, AstName qualifier, AstName column);
AstExpr *build_star(Arena *out, AstName qualifier);
/* `text` is its name; see AstOp. `second` may be NULL, and more operands may be pushed. */
AstExpr *build_operator(Arena *out, AstOp op, const char *text, AstExpr *first, AstExpr *second);
/* Either may be NULL, for no condition. */
AstExpr *build_and(Arena *out, AstExpr *left, AstExpr *right);
AstExpr *build_not(Arena *out, AstExpr *operand);
AstExpr *build_subquery(Arena *out, AstSubquery kind, AstQuery *query);

AstFrom *build_table(Arena *out, AstNameVec path, AstName alias);
AstFrom *build_derived(Arena *out, AstQuery *query, AstName alias);
/* `right` may be NULL. */
AstFrom *build_product(Arena *out, AstFrom *left, AstFrom *right);

/* With one item, unless `item` is NULL. */
AstQuery *build_select(Arena *out, AstExpr *item, AstFrom *from, AstExpr *where);
AstQuery *build_union_all(Arena *out, AstQueryVec branches);
AstQuery *build_with(Arena *out, AstWith with, AstQuery *query);
