#include "plan/bind/shape.h"

#include "plan/bind/rules.h"

static bool call_carries(const Node *call, size_t slot) {
    static const char *const pickers =
        "array_agg list collect_list array_concat_agg any_value arbitrary first last max_by min_by "
        "arg_max arg_min first_value last_value nth_value lag lead element_at array_reverse "
        "array_first array_last unnest explode explode_outer";
    if (call->head.op == CALL_ARRAY)
        return true;
    if (call->head.op == CALL_SUBSCRIPT)
        return slot == 0;
    if (call->head.op != CALL_FUNCTION || !call->head.function)
        return false;
    if (bind_word_in(call->head.name, "if iff"))
        return slot > 0;
    if (bind_word_in(call->head.name, "coalesce ifnull array_concat"))
        return true;
    return slot == 0 && bind_word_in(call->head.name, pickers) &&
           !node_has_modifier(call, MODIFIER_DISTINCT);
}

bool shape_is_carried(const Node *node, size_t slot) {
    NodeKind kind = node_kind(node);
    if (kind == EXPR_CALL)
        return call_carries(node, slot);
    if (kind == EXPR_CHOICE || kind == NODE_LIST)
        return true;
    if (kind == EXPR_CASE)
        return slot % 2 == 1 || slot + 1 == node->count;
    if (kind == EXPR_OUTPUT)
        return slot == 1 &&
               (str_is(node->head.name, SHAPE_ELEMENT) || str_is(node->head.name, SHAPE_EACH));
    if (kind == EXPR_SUBQUERY)
        return slot == SUBQUERY_ARG_COLUMNS && node->args[slot]->count == 1 &&
               (node->head.op == SUBQUERY_SCALAR || node->head.op == SUBQUERY_ARRAY);
    return slot == ARG_VALUE &&
           (kind == EXPR_VIA || kind == EXPR_IF_JOINED || kind == EXPR_ARM || kind == EXPR_DRAW ||
            kind == EXPR_AGGREGATE || kind == EXPR_WINDOW || kind == EXPR_GROUP_KEY);
}
