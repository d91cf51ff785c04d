/* Syntax that is not modelled. Its identity is its text, with whatever its words could mean. */
#include "plan/bind/binder.h"

static void add_range_meanings(Binder *b, const Range *range, const Map *words, NodeVec *values) {
    for (size_t i = 0; i < words->entries.len; i++) {
        Str key = words->entries.items[i].key;
        const Node *value = columns_value(b->plan, &range->columns, key);
        if (value)
            vec_push(
                b->arena, values,
                make_named(b, str_format(b->arena, "%.*s.%.*s", STR_ARG(range->key), STR_ARG(key)),
                           value));
    }
}

static void add_meanings(Binder *b, const Scope *scope, const AstOpaque *opaque, NodeVec *values) {
    size_t problems = b->query->problems.len;
    Map words = {0};
    for (size_t i = 0; i < opaque->names.len; i++) {
        const AstName *name = &opaque->names.items[i];
        Str key = binder_key(b, *name);
        const Node *value =
            map_add(b->arena, &words, key) ? name_find(b, scope, name, 1, true, NULL) : NULL;
        if (value && node_kind(value) != EXPR_ERROR)
            vec_push(b->arena, values, make_named(b, key, value));
    }
    /* A word that is ambiguous may be qualified, or no column at all. */
    b->query->problems.len = problems;

    bool has_star = str_find_char(opaque->text, '*') != STR_NOT_FOUND;
    for (const Scope *level = scope; level; level = level->outer) {
        for (size_t i = 0; level->from && i < level->from->ranges.len; i++) {
            const Range *range = level->from->ranges.items[i];
            if (has_star && level == scope)
                vec_push(b->arena, values, name_whole_row(b, range));
            if (map_find(&words, range->key))
                add_range_meanings(b, range, &words, values);
        }
    }
    for (size_t i = 0; i < opaque->queries.len; i++) {
        Relation relation = relation_bind(b, scope, opaque->queries.items[i], false);
        const Node *row = make_row(b, STR("row of"), &relation.columns);
        vec_push(b->arena, values,
                 NODE(b->plan, EXPR_SUBQUERY, SUBQUERY_ARRAY, relation.rows,
                      node_list(b->plan, &row, 1)));
    }
}

static Str full_text(Binder *b, const AstOpaque *opaque) {
    if (str_starts_with(opaque->text, opaque->label))
        return opaque->text;
    return str_format(b->arena, "%.*s: %.*s", STR_ARG(opaque->label), STR_ARG(opaque->text));
}

const Node *opaque_bind_expr(Binder *b, const Scope *scope, const AstExpr *expr) {
    Scope inner = *scope;
    inner.in_unknown_call = true;
    NodeVec args = {0};
    vec_push(b->arena, &args, node_keyword(b->plan, full_text(b, expr->opaque)));
    expr_bind_all(b, &inner, &expr->args, &args);
    add_meanings(b, &inner, expr->opaque, &args);
    const Node *call = node_call(b->plan, CALL_FUNCTION, STR("as written"), args.items, args.len);
    return call_wrap_unknown(b, scope, expr, call);
}

const Node *opaque_bind_clause(Binder *b, const Scope *scope, const AstOpaque *opaque) {
    NodeVec values = {0};
    add_meanings(b, scope, opaque, &values);
    vec_push(b->arena, &values, node_new_site(b->plan));
    return make_opaque(b, full_text(b, opaque), scope->rows, &values);
}

Relation opaque_bind_relation(Binder *b, const Scope *scope, const AstOpaque *opaque) {
    NodeVec values = {0};
    if (scope->from) {
        binder_note_stars(b, scope->from);
        make_fields(b, &scope->from->columns, &values);
    }
    add_meanings(b, scope, opaque, &values);
    const Node *inputs = make_list(b, &values);
    vec_push(b->arena, &values, node_new_site(b->plan));

    Relation relation = {.rows = make_opaque(b, full_text(b, opaque), scope->rows, &values)};
    const Node *rest = make_output(b, relation.rows->args[0], STR("*"), &inputs, 1);
    columns_add_copy(b->arena, &relation.columns, columns_new_rest(rest));
    return relation;
}
