#include "plan/statement/build.h"

static AstExpr *new_expr(Arena *out, AstExpr expr) {
    return arena_copy(out, &expr, sizeof expr);
}

AstExpr *build_word(Arena *out, const char *word) {
    return new_expr(out, (AstExpr){.kind = AST_WORD, .text = str_from(word)});
}

AstExpr *build_string(Arena *out, Str text) {
    return new_expr(out, (AstExpr){.kind = AST_LITERAL, .literal = AST_STRING, .text = text});
}

AstExpr *build_column(Arena *out, AstName qualifier, AstName column) {
    AstExpr *name = new_expr(out, (AstExpr){.kind = AST_NAME, .at = column.at, .path = {0}});
    if (qualifier.text.len > 0)
        vec_push(out, &name->path, qualifier);
    vec_push(out, &name->path, column);
    return name;
}

AstExpr *build_star(Arena *out, AstName qualifier) {
    AstExpr *star = new_expr(out, (AstExpr){.kind = AST_STAR, .star = NEW(out, AstStar)});
    if (qualifier.text.len > 0)
        vec_push(out, &star->star->qualifier, qualifier);
    return star;
}

AstExpr *build_operator(Arena *out, AstOp op, const char *text, AstExpr *first, AstExpr *second) {
    AstExpr *expr = new_expr(
        out, (AstExpr){.kind = AST_OPERATOR, .op = op, .at = first->at, .text = str_from(text)});
    vec_push(out, &expr->args, first);
    if (second)
        vec_push(out, &expr->args, second);
    return expr;
}

AstExpr *build_and(Arena *out, AstExpr *left, AstExpr *right) {
    if (!left || !right)
        return left ? left : right;
    return build_operator(out, AST_OP_AND, "and", left, right);
}

AstExpr *build_not(Arena *out, AstExpr *operand) {
    return build_operator(out, AST_OP_NOT, "not", operand, NULL);
}

AstExpr *build_subquery(Arena *out, AstSubquery kind, AstQuery *query) {
    return new_expr(out, (AstExpr){.kind = AST_SUBQUERY, .subquery = kind, .query = query});
}

AstFrom *build_table(Arena *out, AstNameVec path, AstName alias) {
    AstFrom *table = NEW(out, AstFrom);
    *table =
        (AstFrom){.kind = AST_FROM_TABLE, .at = path.items[0].at, .alias = alias, .path = path};
    return table;
}

AstFrom *build_derived(Arena *out, AstQuery *query, AstName alias) {
    AstFrom *derived = NEW(out, AstFrom);
    *derived = (AstFrom){.kind = AST_FROM_QUERY, .at = query->at, .alias = alias, .query = query};
    return derived;
}

AstFrom *build_product(Arena *out, AstFrom *left, AstFrom *right) {
    if (!right)
        return left;
    AstFrom *product = NEW(out, AstFrom);
    *product = (AstFrom){.kind = AST_FROM_JOIN, .at = left->at, .join = NEW(out, AstJoin)};
    *product->join = (AstJoin){.kind = AST_JOIN_COMMA, .left = left, .right = right};
    return product;
}

AstQuery *build_select(Arena *out, AstExpr *item, AstFrom *from, AstExpr *where) {
    AstQuery *query = NEW(out, AstQuery);
    *query = (AstQuery){.kind = AST_QUERY_SELECT, .select = NEW(out, AstSelect)};
    *query->select = (AstSelect){.from = from, .where = where};
    if (item)
        vec_push(out, &query->select->items, (AstItem){item});
    return query;
}

AstQuery *build_union_all(Arena *out, AstQueryVec branches) {
    if (branches.len == 1)
        return branches.items[0];
    AstQuery *query = NEW(out, AstQuery);
    *query = (AstQuery){.kind = AST_QUERY_SET, .set = NEW(out, AstSet)};
    *query->set = (AstSet){.op = AST_UNION, .all = true, .branches = branches};
    return query;
}

AstQuery *build_with(Arena *out, AstWith with, AstQuery *query) {
    if (with.ctes.len == 0)
        return query;
    AstQuery *outer = NEW(out, AstQuery);
    *outer = (AstQuery){.kind = AST_QUERY_NESTED, .with = with, .inner = query};
    return outer;
}
