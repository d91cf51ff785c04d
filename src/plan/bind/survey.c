/* What an expression holds at its own query level, told from its syntax before it is bound. */
#include "plan/bind/binder.h"

static unsigned survey_all(Binder *b, const AstExprVec *exprs) {
    unsigned has = 0;
    for (size_t i = 0; i < exprs->len; i++)
        has |= expr_survey(b, exprs->items[i]);
    return has;
}

unsigned expr_survey_window(Binder *b, const AstWindow *window) {
    unsigned has = survey_all(b, &window->partition);
    for (size_t i = 0; i < window->order.len; i++)
        has |= expr_survey(b, window->order.items[i].expr);
    return has;
}

unsigned expr_survey(Binder *b, const AstExpr *expr) {
    if (!expr)
        return 0;
    unsigned has = survey_all(b, &expr->args);
    for (size_t i = 0; expr->kind == AST_STAR && i < expr->star->replace.len; i++)
        has |= expr_survey(b, expr->star->replace.items[i].expr);
    if (expr->kind != AST_CALL)
        return has;

    const AstWindow *over = expr->call->over;
    if (over) {
        has |= ITEM_WINDOW | expr_survey_window(b, over);
    } else if (call_is_aggregate(b, expr)) {
        has |= ITEM_AGGREGATE;
    } else if (binder_has(b, RULE_COLUMN_PATTERNS) && call_is_named(expr, "columns")) {
        has |= ITEM_COLUMNS_CALL;
    } else if (call_is_named(expr, "unpack")) {
        has &= ~(unsigned)ITEM_COLUMNS_CALL;
    }
    return has;
}

const AstExpr *expr_find_columns_call(const AstExpr *expr) {
    if (call_is_named(expr, "columns"))
        return expr;
    const AstExpr *found = NULL;
    for (size_t i = 0; !found && !call_is_named(expr, "unpack") && i < expr->args.len; i++)
        found = expr_find_columns_call(expr->args.items[i]);
    return found;
}
