/* IN and BETWEEN, as separate comparisons. */
#include <inttypes.h>

#include "plan/normal/rules.h"

/* IN and BETWEEN may bring all their operands to one type, where separate comparisons convert pair
 * by pair. The two agree if the items share a type, if every operand is an exact number, or if
 * numbers are compared with a double, which each of them then becomes. */
static bool compares_pairwise(Norm *n, const Node *node) {
    NodeVec items = {0};
    bool all_exact = true;
    bool all_numbers = true;
    for (size_t i = 0; i < node->count; i++) {
        const Node *arg = node->args[i];
        if (node_is(arg, EXPR_CALL, CALL_ROW))
            return false;
        all_exact &= arg == n->null || expr_is_exact_number(n, arg);
        all_numbers &= expr_is_number(n, arg);
        if (i > 0)
            vec_push(n->arena, &items, arg);
    }
    return all_exact || (all_numbers && expr_is_double(n, node->args[0])) ||
           values_share_type(n, &items);
}

/* Postgres gives the constants of a list the operand's type, where = would convert the operand. So
 * the real 0.1 is in (0.1, 0.2) yet differs from 0.1, and a char(n) pads the texts in a list. */
static bool keeps_value_in_list(Norm *n, const Node *operand, const Node *item) {
    enum { EXACT_IN_A_REAL = 1 << 24 };
    int64_t number;
    if (node_is(item, EXPR_LITERAL, LITERAL_STRING) ||
        (literal_integer(item, &number) && imaxabs(number) <= EXACT_IN_A_REAL))
        return true;
    if (expr_is_number(n, item))
        return expr_is_exact_number(n, operand) || expr_is_double(n, operand);
    return expr_is_plain(n, item) && infer_family(n->plan, item) != TYPE_TEXT;
}

/* Outside ANSI mode Spark compares a list as text if either side is text, where = would convert the
 * text. So 1 = '01', but 1 is not in ('01'). */
static bool stays_text_or_not(Norm *n, const Node *operand, const Node *item) {
    TypeFamily family = infer_family(n->plan, operand);
    if (!node_is(item, EXPR_LITERAL, LITERAL_STRING))
        return expr_is_plain(n, operand) && expr_is_plain(n, item) &&
               (family == TYPE_TEXT) == (infer_family(n->plan, item) == TYPE_TEXT);
    Str text = item->head.name;
    bool may_be_number_or_time = false;
    for (size_t i = 0; i < text.len && !ascii_is_letter(text.ptr[i]); i++)
        may_be_number_or_time |= ascii_is_digit(text.ptr[i]);
    return family == TYPE_TEXT || !may_be_number_or_time;
}

/* Whether IN converts the operand and each item as = would. */
static bool converts_like_equals(Norm *n, const Node *in) {
    const Node *operand = in->args[0];
    bool is_list = in->count > 2;
    for (size_t i = 1; i < in->count; i++) {
        const Node *item = in->args[i];
        if (item == n->null || type_same(infer_type(n->plan, operand), infer_type(n->plan, item)))
            continue;
        if (dialect_in(n->dialect, IN_POSTGRES | IN_REDSHIFT) && is_list &&
            !keeps_value_in_list(n, operand, item))
            return false;
        if (dialect_in(n->dialect, IN_DATABRICKS) && !stays_text_or_not(n, operand, item))
            return false;
    }
    return true;
}

const Node *simplify_in(Norm *n, const Node *in) {
    const Node *operand = in->args[0];
    if (in->count == 2 && node_kind(in->args[1]) == NODE_LIST) /* already a set */
        return in;

    bool pairwise = in->count > 1 && compares_pairwise(n, in) && converts_like_equals(n, in);
    NodeVec items = {0};
    for (size_t i = 1; i < in->count; i++) {
        const Node *item = in->args[i];
        if (pairwise)
            item = compare_values(n, COMPARE_EQ, operand, item);
        vec_push(n->arena, &items, item);
    }
    if (pairwise)
        return logic_combine(n, EXPR_OR, &items);
    return NODE(n->plan, EXPR_IN, 0, operand, node_set(n->plan, &items));
}

const Node *simplify_between(Norm *n, const Node *between) {
    bool converts_pair_by_pair =
        dialect_in(n->dialect, IN_POSTGRES | IN_REDSHIFT | IN_DATABRICKS | IN_SNOWFLAKE);
    if (!converts_pair_by_pair && !compares_pairwise(n, between))
        return between;
    const Node *low = compare_values(n, COMPARE_GE, between->args[0], between->args[1]);
    const Node *high = compare_values(n, COMPARE_LE, between->args[0], between->args[2]);
    return logic_pair(n, EXPR_AND, low, high);
}
