/* Subqueries in expressions.
 *
 * A finished subquery is *closed*: its own variables get identities that depend only on what it
 * says, so that two writings of it are one node. The identities hold its height, one more than that
 * of any subquery inside it, which keeps the two from meeting. */
#include "plan/normal/rules.h"

enum { NUMBER_BITS = 18, MOST_HEIGHT = (CLOSED_VARIABLE >> NUMBER_BITS) - 1 };

static uint32_t height_of(Norm *n, const Node *node) {
    if (node_kind(node) == NODE_ROW && variable_is_closed(node))
        return (node->head.id & ~(uint32_t)CLOSED_VARIABLE) >> NUMBER_BITS;
    if (!node->row_bits)
        return 0;
    const uint32_t *known = nodemap_get(&n->heights, node);
    if (known)
        return *known;
    uint32_t height = 0;
    for (size_t i = 0; i < node->count; i++) {
        uint32_t inner = height_of(n, node->args[i]);
        height = inner > height ? inner : height;
    }
    nodemap_put(n->arena, &n->heights, node, arena_copy(n->arena, &height, sizeof height));
    return height;
}

static const Node *close_subquery(Norm *n, const Node *subquery, const Node *block) {
    Variables own = variables_of(n->plan, block);
    uint32_t height = height_of(n, subquery);
    if (height == MOST_HEIGHT || own.rows.len >> NUMBER_BITS)
        return subquery;

    RootVec stage = {&(Root){subquery}, 1};
    const uint32_t *numbers = number_variables(&(Labelling){n->plan}, &own, &stage, 1);
    Renaming renaming = {n->plan};
    for (size_t i = 0; i < own.rows.len; i++) {
        NodeHead head = own.rows.items[i]->head;
        head.id = CLOSED_VARIABLE | (height + 1) << NUMBER_BITS | numbers[i];
        renaming_add(&renaming, own.rows.items[i], node_make(n->plan, head, NULL, 0));
    }
    return renaming_apply(&renaming, subquery);
}

/* A limit of at least one row, with no offset, does not change whether there is any. */
static const Node *without_limit(const Norm *n, const Node *block) {
    if (block_inputs(block)->count != 1 || block_conjuncts(block)->count)
        return block;
    const Node *limit = block_inputs(block)->args[0];
    int64_t count;
    return node_is(limit, REL_LIMIT, 0) && limit->args[LIMIT_ARG_OFFSET] == n->null &&
                   literal_integer(limit->args[LIMIT_ARG_COUNT], &count) && count > 0
               ? limit->args[ARG_INPUT]
               : block;
}

const Node *subquery_exists(Norm *n, const Node *block) {
    block = block_ignore_duplicates(n, without_limit(n, block));
    const Node *rows = sealed_block(block_seal(n, block, LOOKUPS_UNCOUNTED));
    const Node *exists =
        NODE(n->plan, EXPR_SUBQUERY, SUBQUERY_EXISTS, rows, node_list(n->plan, NULL, 0));
    return close_subquery(n, exists, block);
}

const Node *norm_subquery(Norm *n, const Node *subquery) {
    SubqueryKind kind = subquery->head.op;
    const Node *block = norm_rows(n, subquery->args[SUBQUERY_ARG_ROWS]);
    if (kind == SUBQUERY_EXISTS)
        return subquery_exists(n, block);
    if (kind == SUBQUERY_ALL && str_is(subquery->head.name, "<>")) { /* which is NOT IN */
        NodeHead in = {.kind = EXPR_SUBQUERY, .op = SUBQUERY_IN};
        return logic_negate(n,
                            norm_expr(n, node_make(n->plan, in, subquery->args, subquery->count)));
    }
    if (kind == SUBQUERY_SCALAR && block_is_single_row(block)) {
        const Node *columns = norm_expr(n, subquery->args[SUBQUERY_ARG_COLUMNS]);
        if (columns->count == 1 && !columns->row_bits && columns->args[0] != n->null)
            return columns->args[0];
    }
    if (kind != SUBQUERY_SCALAR && kind != SUBQUERY_ARRAY)
        block = block_ignore_duplicates(n, block);

    Sealed *rows = block_seal(n, block, LOOKUPS_STAY);
    const Node *columns =
        sealed_settle_args(rows, norm_expr(n, subquery->args[SUBQUERY_ARG_COLUMNS]));
    const Node *parts[] = {sealed_block(rows), columns};
    const Node *normal = node_make(n->plan, subquery->head, parts, COUNTOF(parts));
    return close_subquery(n, norm_append_marks(n, normal, subquery, SUBQUERY_ARG_OPERAND), block);
}

static bool find_comparison(const Node *subquery, Comparison *op) {
    static const char *const symbols[] = {
        [COMPARE_EQ] = "=",  [COMPARE_NE] = "<>", [COMPARE_LT] = "<",
        [COMPARE_LE] = "<=", [COMPARE_GT] = ">",  [COMPARE_GE] = ">=",
    };
    *op = COMPARE_EQ;
    if (subquery->head.op == SUBQUERY_IN)
        return true;
    while (*op < COUNTOF(symbols) && !str_is(subquery->head.name, symbols[*op]))
        ++*op;
    return *op < COUNTOF(symbols) && subquery->args[SUBQUERY_ARG_COLUMNS]->count == 1;
}

/* x IN (SELECT y FROM B) => EXISTS (B WHERE x = y), only as a predicate: where IN is NULL, EXISTS
 * is FALSE. So NOT IN is never NOT EXISTS. Likewise for ANY, and for a tuple of plain values. */
const Node *subquery_in_as_exists(Norm *n, const Node *in) {
    const Node *columns = in->args[SUBQUERY_ARG_COLUMNS];
    const Node *const *operands = in->args + SUBQUERY_ARG_OPERAND;
    Comparison op;
    if (in->count != SUBQUERY_ARG_OPERAND + columns->count || !find_comparison(in, &op))
        return in;
    for (size_t i = 0; i < columns->count; i++)
        if (node_is(operands[i], EXPR_CALL, CALL_ROW) ||
            (columns->count > 1 && !expr_is_plain(n, operands[i])))
            return in;

    Variables own = variables_of(n->plan, in->args[SUBQUERY_ARG_ROWS]);
    Renaming reopening = renaming_fresh(n->plan, &own);
    const Node *block = renaming_apply(&reopening, in->args[SUBQUERY_ARG_ROWS]);
    for (size_t i = 0; i < columns->count; i++) {
        const Node *column = renaming_apply(&reopening, columns->args[i]);
        const Node *test =
            compare_values(n, op, operands[i], literal_compared_with(n->plan, column, operands[i]));
        block = block_filter(n, block, norm_as_predicate(n, test));
    }
    return subquery_exists(n, block);
}
