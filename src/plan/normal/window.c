/* Window functions, and the order lists that they share with LIMIT. */
#include "plan/normal/rules.h"

const Node *settle_order(Norm *n, Sealed *sealed, const Node *order, const Node *constant_keys) {
    NodeMap seen = {0};
    for (size_t i = 0; constant_keys && i < constant_keys->count; i++)
        nodemap_add(n->arena, &seen, constant_keys->args[i]);

    NodeVec keys = {0};
    for (size_t i = 0; i < order->count; i++) {
        const Node *key = sealed_settle_args(sealed, order->args[i]);
        if (nodemap_add(n->arena, &seen, key->args[ARG_VALUE]))
            vec_push(n->arena, &keys, key);
    }
    return node_list(n->plan, keys.items, keys.len);
}

static bool bound_is(const Node *bound, const char *words) {
    return node_kind(bound) == EXPR_KEYWORD && str_is(bound->head.name, words);
}

/* Whether the frame is the one that the window has when it names none. */
static bool is_default_frame(const Norm *n, const Node *window) {
    const Node *frame = window->args[WINDOW_ARG_FRAME];
    const Function *function = window->args[ARG_VALUE]->head.function;
    if (frame->head.op == FRAME_DEFAULT)
        return true;
    if (!bound_is(frame->args[2], ""))
        return false;
    if (function_has(function, FN_IGNORES_FRAME) && !call_has_order(window->args[ARG_VALUE]))
        return true;
    if (!bound_is(frame->args[0], "unbounded preceding"))
        return false;
    if (window->args[WINDOW_ARG_ORDER]->count == 0 && frame_is_whole(frame))
        return true;
    /* Snowflake and Redshift give first_value and its kin the whole partition instead. */
    bool is_standard =
        function_has(function, FN_AGGREGATE) || !dialect_in(n->dialect, IN_SNOWFLAKE | IN_REDSHIFT);
    return is_standard && frame->head.op == FRAME_RANGE && bound_is(frame->args[1], "current row");
}

/* A filter that keeps or drops whole partitions changes no value in those that remain, so the
 * window forgets it. Any other filter is part of the rows that the window saw. */
const Node *norm_window(Norm *n, const Node *window) {
    const Node *partition = norm_expr(n, window->args[WINDOW_ARG_PARTITION]);
    const Node *block = norm_rows(n, window->args[ARG_SEEN]);
    Partitioning p = partitioning_of(n, block, partition);
    block = partitioning_split(&p, block, &(NodeVec){0});
    Sealed *seen = block_seal(n, block, LOOKUPS_MOVE);

    const Node *call = sealed_apply(seen, norm_expr(n, window->args[ARG_VALUE]));
    call = sealed_settle_args(seen, simplify_aggregate_call(n, call));
    const Node *keys = sealed_settle_args(seen, sealed_needed_keys(n, seen, block, partition));

    const Node *frame = node_make(n->plan, (NodeHead){.kind = EXPR_FRAME}, NULL, 0);
    bool has_default_frame = is_default_frame(n, window);
    if (!has_default_frame)
        frame = sealed_settle(seen, norm_expr(n, window->args[WINDOW_ARG_FRAME]));
    /* A frame may measure its distances along a key, even a constant one. */
    const Node *order = settle_order(n, seen, norm_expr(n, window->args[WINDOW_ARG_ORDER]),
                                     has_default_frame ? keys : NULL);

    /* Over the whole partition, an order means nothing to such an aggregate. */
    if (function_has(call->head.function, FN_AGGREGATE | FN_ORDER_FREE) &&
        frame_is_whole(window->args[WINDOW_ARG_FRAME])) {
        order = node_list(n->plan, NULL, 0);
        frame = node_make(n->plan, (NodeHead){.kind = EXPR_FRAME}, NULL, 0);
    }

    const Node *normal =
        NODE(n->plan, EXPR_WINDOW, 0, call, sealed_block(seen), keys, order, frame);
    return norm_append_marks(n, normal, window, WINDOW_ARG_FRAME + 1);
}
