/* Calls that turn an error into a value, such as try(x).
 *
 * The rules may drop or regroup a step that could fail, since proofs ignore errors. Inside such a
 * call an error is part of the result, so the steps that the rules lost are kept beside it. */
#include "plan/normal/rules.h"

bool call_catches_errors(const Node *node) {
    static const char *const names[] = {"try", "iferror", "iserror", "nulliferror"};
    return node->head.function && str_is_among(node->head.name, names, COUNTOF(names));
}

static bool can_fail(const Node *step) {
    static const char *const safe[] = {"coalesce", "||", "concat"};
    return node_kind(step) == EXPR_CAST ||
           (node_kind(step) == EXPR_CALL && !str_is_among(step->head.name, safe, COUNTOF(safe)));
}

typedef struct {
    Norm *n;
    NodeMap kept; /* the parts of the normal form */
    NodeVec lost;
} Steps;

static WalkStep enter_formula(void *context, const Node *node) {
    (void)context;
    return node_is_rows(node) || expr_is_sealed_off(node) || node_kind(node) == EXPR_SUBQUERY
               ? WALK_PAST
               : WALK_INTO;
}

static WalkStep note_if_lost(void *context, const Node *written) {
    Steps *steps = context;
    const Node *step = can_fail(written) ? norm_expr(steps->n, written) : NULL;
    if (step && can_fail(step) && !nodemap_get(&steps->kept, step))
        vec_push(steps->n->arena, &steps->lost, step);
    return enter_formula(NULL, written);
}

const Node *norm_caught(Norm *n, const Node *call) {
    const Node *normal = norm_args(n, call);
    Steps steps = {n};
    node_walk(n->plan, normal, &steps.kept, enter_formula, NULL);
    NodeMap seen = {0};
    for (size_t i = 0; i < call->count; i++)
        node_walk(n->plan, call->args[i], &seen, note_if_lost, &steps);
    return steps.lost.len ? node_append(n->plan, normal, node_set(n->plan, &steps.lost)) : normal;
}
