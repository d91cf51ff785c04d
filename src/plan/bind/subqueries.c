/* Subqueries that stand in an expression. */
#include "plan/bind/binder.h"

/* `operand` may be NULL. */
static const Node *bind_subquery(Binder *b, const Scope *scope, const AstQuery *query,
                                 SubqueryKind kind, Str name, const Node *operand) {
    Relation relation = relation_bind(b, scope, query, false);
    NodeVec args = {0};
    vec_push(b->arena, &args, relation.rows);
    const Node *columns =
        kind == SUBQUERY_EXISTS ? node_list(b->plan, NULL, 0) : relation_values(b, &relation);
    vec_push(b->arena, &args, columns);
    if (operand && node_is(operand, EXPR_CALL, CALL_ROW) && str_is(operand->head.name, "row") &&
        columns->count > 1) {
        nodevec_add_args(b->plan, &args, operand);
    } else if (operand) {
        vec_push(b->arena, &args, operand);
    }
    const Node *subquery = make_node(b, EXPR_SUBQUERY, kind, name, &args);
    bool is_volatile = (relation.rows->holds | columns->holds) & HOLDS_SITE;
    return is_volatile ? make_draw(b, scope, subquery) : subquery;
}

const Node *subquery_bind(Binder *b, const Scope *scope, const AstExpr *expr) {
    switch (expr->subquery) {
    case AST_SUBQUERY_SCALAR:
        return bind_subquery(b, scope, expr->query, SUBQUERY_SCALAR, (Str){0}, NULL);
    case AST_SUBQUERY_EXISTS:
        return bind_subquery(b, scope, expr->query, SUBQUERY_EXISTS, (Str){0}, NULL);
    case AST_SUBQUERY_ARRAY:
        return bind_subquery(b, scope, expr->query, SUBQUERY_ARRAY, (Str){0}, NULL);
    case AST_SUBQUERY_ROWS:
        break;
    }
    /* A table that is passed to a function shows it the names of its columns too. */
    Relation relation = relation_bind(b, scope, expr->query, false);
    const Node *row = make_row(b, STR("row of"), &relation.columns);
    const Node *rows =
        NODE(b->plan, EXPR_SUBQUERY, SUBQUERY_ARRAY, relation.rows, node_list(b->plan, &row, 1));
    return MAKE_CALL(b, "table of", rows->holds & HOLDS_SITE ? make_draw(b, scope, rows) : rows);
}

bool subquery_is_compared(const AstExpr *expr) {
    const AstExpr *last = expr->args.len == 2 ? expr->args.items[1] : NULL;
    return last && last->kind == AST_SUBQUERY && last->subquery == AST_SUBQUERY_ROWS;
}

const Node *subquery_bind_comparison(Binder *b, const Scope *scope, const AstExpr *expr) {
    const Node *operand = expr_bind(b, scope, expr->args.items[0]);
    const AstQuery *query = expr->args.items[1]->query;
    if (expr->op == AST_OP_IN_QUERY || str_is(expr->text, "= any"))
        return bind_subquery(b, scope, query, SUBQUERY_IN, (Str){0}, operand);
    SubqueryKind kind = str_ends_with(expr->text, STR(" all")) ? SUBQUERY_ALL : SUBQUERY_ANY;
    Str comparison = str_slice(expr->text, 0, str_rfind_char(expr->text, ' '));
    return bind_subquery(b, scope, query, kind, comparison, operand);
}
