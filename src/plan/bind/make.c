/* The nodes that several parts of the binder build. */
#include "plan/bind/binder.h"
#include "plan/bind/shape.h"

const Node *make_node(Binder *b, NodeKind kind, unsigned op, Str name, const NodeVec *args) {
    NodeHead head = {.kind = kind, .op = (uint8_t)op, .name = name};
    return node_make(b->plan, head, args->items, args->len);
}

const Node *make_list(Binder *b, const NodeVec *items) {
    return node_list(b->plan, items->items, items->len);
}

const Node *make_error(Binder *b, Str name) {
    return node_make(b->plan, (NodeHead){.kind = EXPR_ERROR, .name = name}, NULL, 0);
}

const Node *make_constant(Binder *b, LiteralKind kind) {
    return node_literal(b->plan, kind, (Str){0});
}

const Node *make_number(Binder *b, size_t number) {
    return node_literal(b->plan, LITERAL_NUMBER, str_format(b->arena, "%zu", number));
}

const Node *make_named(Binder *b, Str name, const Node *value) {
    NodeHead head = {.kind = EXPR_MODIFIER, .op = MODIFIER_NAMED, .name = name};
    return node_make(b->plan, head, &value, 1);
}

const Node *make_modifier(Binder *b, Str words, const Node *value) {
    NodeHead head = {.kind = EXPR_MODIFIER, .op = MODIFIER_OTHER, .name = words};
    return node_make(b->plan, head, &value, value ? 1 : 0);
}

const Node *make_draw(Binder *b, const Scope *scope, const Node *value) {
    const Node *rows = scope->rows ? scope->rows : make_one_row(b);
    return NODE(b->plan, EXPR_DRAW, 0, value, rows, node_new_site(b->plan));
}

static const Node *with_row_first(Binder *b, NodeHead head, const Node *row,
                                  const Node *const *others, size_t count) {
    const Node **args = NEW_ARRAY(b->arena, const Node *, count + 1);
    args[0] = row;
    for (size_t i = 0; i < count; i++)
        args[i + 1] = others[i];
    return node_make(b->plan, head, args, count + 1);
}

const Node *make_output(Binder *b, const Node *row, Str name, const Node *const *inputs,
                        size_t count) {
    return with_row_first(b, (NodeHead){.kind = EXPR_OUTPUT, .name = name}, row, inputs, count);
}

Str make_position_name(Binder *b, size_t position) {
    return str_format(b->arena, "#%zu", position + 1);
}

const Node *make_one_row(Binder *b) {
    const Node *row = node_new_row(b->plan, (Str){0});
    return NODE(b->plan, REL_ONE, 0, row);
}

const Node *make_cross_join(Binder *b, const Node *left, const Node *right) {
    return NODE(b->plan, REL_JOIN, JOIN_CROSS, left, right, make_constant(b, LITERAL_TRUE));
}

const Node *make_generator(Binder *b, Str name, const Node *row, const NodeVec *sources) {
    NodeHead head = {.kind = REL_GENERATE, .name = name};
    return with_row_first(b, head, row, sources->items, sources->len);
}

const Node *make_opaque(Binder *b, Str name, const Node *input, const NodeVec *values) {
    const Node *args[3];
    args[0] = node_new_row(b->plan, (Str){0});
    args[1] = node_list(b->plan, &input, input ? 1 : 0);
    args[2] = make_list(b, values);
    return node_make(b->plan, (NodeHead){.kind = REL_OPAQUE, .name = name}, args, COUNTOF(args));
}

Str make_spelling(const Binder *b, const Column *column) {
    return b->dialect->column_case == CASE_IGNORED ? column->name : column->key;
}

void make_fields(Binder *b, const Columns *columns, NodeVec *fields) {
    for (size_t i = 0; i < columns->len; i++) {
        const Column *column = columns->items[i];
        const Node *field = column->is_rest
                                ? make_modifier(b, STR(SHAPE_REST), column->value)
                                : make_named(b, make_spelling(b, column), column->value);
        if (column->unplaced)
            vec_push(b->arena, fields, make_modifier(b, STR("in its place"), NULL));
        vec_push(b->arena, fields, field);
    }
}

const Node *make_row(Binder *b, Str name, const Columns *columns) {
    NodeVec fields = {0};
    make_fields(b, columns, &fields);
    return node_call(b->plan, CALL_ROW, name, fields.items, fields.len);
}

Relation make_failed_relation(Binder *b) {
    const Node *error = make_error(b, STR("*"));
    Relation failed = {.rows = make_opaque(b, STR("error"), NULL, &(NodeVec){&error, 1, 1})};
    columns_add_copy(b->arena, &failed.columns, columns_new_rest(error));
    return failed;
}
