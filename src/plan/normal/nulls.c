/* What follows when an outer join finds no row, or a value is NULL. "False" means "not certain". */
#include "plan/normal/rules.h"

static void add_anchors(Norm *n, const Node *rows, NodeVec *anchors) {
    const Node *own = node_own_row(rows);
    if (own) {
        vec_push(n->arena, anchors, own);
        return;
    }
    NodeVec inputs = rows_inputs(n->plan, rows);
    for (size_t i = 0; i < inputs.len; i++)
        if (node_kind(inputs.items[i]) != REL_OPTIONAL)
            nodevec_add_args(n->plan, anchors, rows_anchors(n, inputs.items[i]));
}

const Node *rows_anchors(Norm *n, const Node *rows) {
    const Node *known = nodemap_get(&n->anchors, rows);
    if (known)
        return known;
    NodeVec anchors = {0};
    add_anchors(n, rows, &anchors);
    return norm_remember(n, &n->anchors, rows, node_set(n->plan, &anchors));
}

static bool all_absent(const Supposing *s, const Node *anchors) {
    for (size_t i = 0; i < anchors->count; i++)
        if (!variables_have(&s->absent, anchors->args[i]))
            return false;
    return anchors->count > 0;
}

static bool any_is_null(Supposing *s, const Node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (supposing_is_null(s, node->args[i]))
            return true;
    return false;
}

static bool all_are_null(Supposing *s, const Node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (!supposing_is_null(s, node->args[i]))
            return false;
    return node->count > 0;
}

static bool case_is_null(Supposing *s, const Node *node) {
    for (size_t i = 0; i + 1 < node->count; i += 2)
        if (!supposing_rejects(s, node->args[i]) && !supposing_is_null(s, node->args[i + 1]))
            return false;
    return supposing_is_null(s, node->args[node->count - 1]);
}

static bool call_is_null(Supposing *s, const Node *call) {
    if (infer_is_strict(s->n->plan, call))
        return any_is_null(s, call);
    return call_is(call, "coalesce") && all_are_null(s, call);
}

/* A cast to JSON or VARIANT may turn NULL into a null of its own. */
static bool cast_is_null(Supposing *s, const Node *cast) {
    const Type *type = cast->head.type;
    return type && type->family != TYPE_DOCUMENT && type->family != TYPE_OTHER &&
           supposing_is_null(s, cast->args[ARG_VALUE]);
}

static bool is_null_once(Supposing *s, const Node *expr) {
    switch (node_kind(expr)) {
    case EXPR_COLUMN:
    case EXPR_REST:
    case EXPR_OUTPUT:
        return variables_have(&s->absent, expr->args[0]);
    case EXPR_VIA:
        return variables_have(&s->absent, expr->args[1]);
    case EXPR_AGGREGATE:
    case EXPR_GROUP_KEY:
    case EXPR_WINDOW:
    case EXPR_DRAW:
        return all_absent(s, rows_anchors(s->n, expr->args[ARG_SEEN]));
    case EXPR_IF_JOINED:
    case EXPR_ARM:
        return all_absent(s, expr->args[ARG_SEEN]) || supposing_is_null(s, expr->args[ARG_VALUE]);
    case EXPR_CHOICE:
    case EXPR_EITHER:
    case EXPR_FIRST_OF:
    case EXPR_SAME:
    case EXPR_AND:
    case EXPR_OR:
        return all_are_null(s, expr);
    case EXPR_NOT:
    case EXPR_BETWEEN:
        return supposing_is_null(s, expr->args[0]);
    case EXPR_IN: /* an empty list makes it FALSE */
        return expr->args[1]->count > 0 && supposing_is_null(s, expr->args[0]);
    case EXPR_COMPARE:
        return expr->head.op != COMPARE_NOT_DISTINCT && expr->count == 2 && any_is_null(s, expr);
    case EXPR_CASE:
        return case_is_null(s, expr);
    case EXPR_CALL:
        return call_is_null(s, expr);
    case EXPR_CAST:
        return cast_is_null(s, expr);
    default: /* for any other kind, "not certain" is always a sound answer */
        return false;
    }
}

typedef bool Question(Supposing *s, const Node *expr);

static bool ask_once(Supposing *s, NodeMap *answers, Question *question, const Node *expr) {
    const Node *answer = nodemap_get(answers, expr);
    if (!answer)
        answer = norm_remember(s->n, answers, expr, question(s, expr) ? s->n->yes : s->n->no);
    return answer == s->n->yes;
}

static bool is_concerned(const Supposing *s, const Node *expr) {
    uint64_t bits = s->absent.bits | (s->null_value ? s->null_value->row_bits : 0);
    return (expr->row_bits & bits) != 0;
}

bool supposing_is_null(Supposing *s, const Node *expr) {
    if (expr == s->null_value || expr == s->n->null)
        return true;
    return is_concerned(s, expr) && ask_once(s, &s->is_null, is_null_once, expr);
}

static bool any_rejects(Supposing *s, const Node *node) {
    for (size_t i = 0; i < node->count; i++)
        if (supposing_rejects(s, node->args[i]))
            return true;
    return false;
}

static bool rejects_once(Supposing *s, const Node *predicate) {
    NodeKind kind = node_kind(predicate);
    if (kind == EXPR_AND || node_is(predicate, EXPR_IS, LITERAL_TRUE))
        return any_rejects(s, predicate);
    if (kind == EXPR_OR) {
        for (size_t i = 0; i < predicate->count; i++)
            if (!supposing_rejects(s, predicate->args[i]))
                return false;
        return true;
    }
    if (node_is(predicate, EXPR_COMPARE, COMPARE_EQ))
        return any_is_null(s, predicate);
    if (kind == EXPR_NOT && node_is(predicate->args[0], EXPR_IS, LITERAL_NULL))
        return supposing_is_null(s, predicate->args[0]->args[0]);
    if (node_is(predicate, EXPR_SUBQUERY, SUBQUERY_EXISTS))
        return supposing_block_rejects(s, predicate->args[SUBQUERY_ARG_ROWS]);
    return supposing_is_null(s, predicate);
}

bool supposing_rejects(Supposing *s, const Node *predicate) {
    return is_concerned(s, predicate) && ask_once(s, &s->rejects, rejects_once, predicate);
}

bool supposing_block_rejects(Supposing *s, const Node *block) {
    if (any_rejects(s, block_conjuncts(block)))
        return true;
    const Node *inputs = block_inputs(block);
    for (size_t i = 0; i < inputs->count; i++) {
        const Node *below = rows_picked_from(inputs->args[i]);
        if (below && is_concerned(s, below) && supposing_block_rejects(s, below))
            return true;
    }
    return false;
}

static const Node *guard(Supposing *unmatched, const Node *value, const Node *anchors) {
    Norm *n = unmatched->n;
    if (supposing_is_null(unmatched, value))
        return value;
    if (!call_is(value, "coalesce"))
        return NODE(n->plan, EXPR_IF_JOINED, 0, value, anchors);

    /* Only a default needs the guard, and there it can meet the same default outside the join. */
    NodeVec args = {0};
    for (size_t i = 0; i < value->count; i++) {
        const Node *arg = value->args[i];
        if (!supposing_is_null(unmatched, arg))
            arg = NODE(n->plan, EXPR_IF_JOINED, 0, arg, anchors);
        vec_push(n->arena, &args, arg);
    }
    return node_make(n->plan, value->head, args.items, args.len);
}

/* IF_JOINED(x) => x, if x is NULL anyway when its side is absent. `coalesce(b.x, 0)` and `1` are
 * not, so they keep the wrapper. It names the side by its anchors, which no filter changes. */
const Node *norm_if_joined(Norm *n, const Node *node) {
    const Node *value = norm_expr(n, node->args[ARG_VALUE]);
    const Node *side = norm_rows(n, node->args[ARG_SEEN]);
    Supposing *unmatched = (Supposing *)nodemap_get(&n->unmatched, side);
    if (!unmatched) {
        unmatched = NEW(n->arena, Supposing);
        *unmatched = (Supposing){n, variables_of(n->plan, side)};
        nodemap_put(n->arena, &n->unmatched, side, unmatched);
    }
    return guard(unmatched, value, rows_anchors(n, side));
}
