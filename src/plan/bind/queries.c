/* A whole query: its WITH, its body, and the ORDER BY and LIMIT around that. */
#include "plan/bind/binder.h"

const Node *relation_values(Binder *b, const Relation *relation) {
    if (relation->as != AST_AS_STRUCT)
        return columns_sequence(b->plan, &relation->columns, 0, relation->columns.len);
    return NODE(b->plan, NODE_LIST, 0, make_row(b, STR("struct"), &relation->columns));
}

const Node *relation_order_key(Binder *b, const Scope *scope, const AstExpr *expr,
                               const Columns *outputs) {
    size_t ordinal;
    if (item_is_ordinal(expr, &ordinal)) {
        const Node *value = item_at_ordinal(b, outputs, expr, ordinal);
        return expr->parenthesised ? NODE(b->plan, EXPR_EITHER, 0, value, make_number(b, ordinal))
                                   : value;
    }
    /* After a set operation, which has no tables, a qualifier names one of a branch. */
    if (expr->kind != AST_NAME || (expr->path.len > 1 && scope->select))
        return expr_bind(b, scope, expr);
    Str key = binder_key(b, vec_last(&expr->path));
    const Column *output = columns_find(outputs, key, NULL);
    if (expr->path.len > 1 && name_find(b, scope, expr->path.items, 1, true, NULL))
        return expr_bind(b, scope, expr);
    if (output) {
        binder_note_named(b, output->value);
        return output->value;
    }
    const Node *guess = columns_guess(b->plan, outputs, key);
    if (guess && !scope->select) {
        binder_note_named(b, guess);
        return guess;
    }
    const Node *input = expr_bind(b, scope, expr);
    return guess && guess != input ? NODE(b->plan, EXPR_FIRST_OF, 0, guess, input) : input;
}

NodeVec relation_order(Binder *b, const Scope *scope, const AstOrderVec *order,
                       const Columns *outputs) {
    NodeVec keys = {0};
    for (size_t i = 0; i < order->len; i++) {
        const AstOrder *key = &order->items[i];
        if (key->expr->kind != AST_WORD) {
            const Node *value = relation_order_key(b, scope, key->expr, outputs);
            vec_push(b->arena, &keys, expr_sort_key(b, key, value));
            continue;
        }
        const Node *all = columns_sequence(b->plan, outputs, 0, outputs->len);
        for (size_t j = 0; j < all->count; j++)
            vec_push(b->arena, &keys, expr_sort_key(b, key, all->args[j]));
    }
    return keys;
}

const Node *relation_limit(Binder *b, const Scope *scope, const AstQuery *syntax,
                           const NodeVec *order, bool is_top) {
    Scope current = *scope;
    for (size_t i = 0; i < syntax->trailing.len; i++)
        current.rows = opaque_bind_clause(b, &current, syntax->trailing.items[i]);
    const Node *rows = current.rows;
    if (!syntax->limit && !syntax->offset)
        return is_top || order->len == 0 ? rows
                                         : NODE(b->plan, REL_SORT, 0, rows, make_list(b, order));

    Scope constant = from_scope(scope->outer, NULL);
    const Node *absent = make_constant(b, LITERAL_NULL);
    const Node *limit = syntax->limit ? expr_bind(b, &constant, syntax->limit) : absent;
    const Node *offset = syntax->offset ? expr_bind(b, &constant, syntax->offset) : absent;
    unsigned flags =
        (syntax->with_ties ? LIMIT_WITH_TIES : 0) | (syntax->limit_percent ? LIMIT_PERCENT : 0);
    return NODE(b->plan, REL_LIMIT, (uint8_t)flags, rows, make_list(b, order), limit, offset);
}

static Relation bind_opaque(Binder *b, const Scope *scope, const AstQuery *syntax) {
    From input = {0};
    if (syntax->inner) {
        Relation inner = relation_bind(b, scope, syntax->inner, false);
        input = (From){.rows = inner.rows, .columns = inner.columns};
    }
    Scope over_input = from_scope(scope, syntax->inner ? &input : NULL);
    return opaque_bind_relation(b, &over_input, syntax->opaque);
}

/* Anything but a SELECT, whose ORDER BY sees more than its outputs. */
static Relation bind_unordered(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top,
                               Cte *cte) {
    if (syntax->kind == AST_QUERY_SET)
        return set_bind(b, scope, syntax, cte);
    if (syntax->kind == AST_QUERY_VALUES)
        return generator_bind_values(b, scope, syntax);
    if (syntax->kind == AST_QUERY_NESTED)
        return relation_bind_in(b, scope, syntax->inner,
                                is_top && !syntax->limit && !syntax->offset, cte);
    return bind_opaque(b, scope, syntax);
}

static Relation bind_body(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top,
                          Cte *cte) {
    if (syntax->kind == AST_QUERY_SELECT)
        return select_bind(b, scope, syntax, is_top);
    Relation relation = bind_unordered(b, scope, syntax, is_top, cte);
    From outputs = {.rows = relation.rows, .columns = relation.columns};
    Scope over_outputs = from_scope(scope, &outputs);
    NodeVec order = relation_order(b, &over_outputs, &syntax->order, &relation.columns);
    relation.rows = relation_limit(b, &over_outputs, syntax, &order, is_top);
    return relation;
}

Relation relation_bind_in(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top,
                          Cte *cte) {
    if (binder_exhausted(b, syntax->at, NULL))
        return make_failed_relation(b);
    b->depth++;
    Scope with;
    if (syntax->with.ctes.len) {
        with = from_scope(scope, NULL);
        cte_bind_all(b, &with, &syntax->with);
        scope = &with;
    }
    Relation relation = bind_body(b, scope, syntax, is_top, cte);
    b->depth--;
    return binder_exhausted(b, syntax->at, relation.rows) ? make_failed_relation(b) : relation;
}

Relation relation_bind(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top) {
    return relation_bind_in(b, scope, syntax, is_top, NULL);
}

Relation relation_bind_top(Binder *b, const AstQuery *syntax) {
    Relation relation = relation_bind(b, &(Scope){0}, syntax, true);
    if (relation.as == AST_AS_VALUE && relation.columns.len == 1)
        relation.columns = from_element_columns(b, relation.columns.items[0]->value, (AstName){0});
    return (Relation){relation.rows, output_make_distinct(b, &relation.columns)};
}
