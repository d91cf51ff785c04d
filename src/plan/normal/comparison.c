/* Comparisons. The normal form has =, <>, <, <= and IS NOT DISTINCT FROM. */
#include "plan/normal/rules.h"

enum {
    /* Elsewhere every comparison with NaN is false, so NOT (a < b) is not b <= a. */
    NAN_IS_ORDERED = IN_DUCKDB | IN_POSTGRES | IN_REDSHIFT | IN_SNOWFLAKE | IN_DATABRICKS,
    /* Here 1.5 is an exact number, and not a float. */
    DECIMAL_LITERALS = IN_ALL & ~IN_BIGQUERY & ~IN_TRINO,
    /* Here a string literal takes the type of what it is compared with. */
    STRINGS_ADAPT = IN_DUCKDB | IN_POSTGRES,
};

static bool cannot_be_nan(Norm *n, const Node *value) {
    return node_kind(value) == EXPR_LITERAL ||
           (expr_is_plain(n, value) && infer_family(n->plan, value) != TYPE_FLOAT);
}

bool values_are_ordered(Norm *n, const Node *left, const Node *right) {
    return dialect_in(n->dialect, NAN_IS_ORDERED) ||
           (cannot_be_nan(n, left) && cannot_be_nan(n, right));
}

static bool is_tuple(const Node *value) {
    return node_is(value, EXPR_CALL, CALL_ROW);
}

static const Node *fold_comparison(Norm *n, Comparison op, const Node *left, const Node *right) {
    int64_t a = 0;
    int64_t b = 0;
    bool same_literal = left == right && literal_is_non_null(left);
    if ((op == COMPARE_EQ || op == COMPARE_NE) && literals_surely_differ(left, right))
        return op == COMPARE_NE ? n->yes : n->no;
    if (!same_literal && !(literal_integer(left, &a) && literal_integer(right, &b)))
        return NULL;
    bool holds = a == b;
    if (op == COMPARE_NE)
        holds = a != b;
    else if (op == COMPARE_LT)
        holds = a < b;
    else if (op == COMPARE_LE)
        holds = a <= b;
    return holds ? n->yes : n->no;
}

/* 1.50 => 1.5 and 10.0 => 10, for a literal that is only compared. */
static const Node *trim_zeros(Norm *n, const Node *number) {
    enum { LONGEST = 16 }; /* a longer one may round on its way to a double */
    Str digits = number->head.name;
    size_t point = str_find_char(digits, '.');
    if (point == STR_NOT_FOUND || point == 0 || digits.len > LONGEST)
        return number;
    for (size_t i = 0; i < digits.len; i++)
        if (i != point && !ascii_is_digit(digits.ptr[i]))
            return number;
    while (digits.ptr[digits.len - 1] == '0')
        digits.len--;
    if (digits.len == point + 1)
        digits.len = point;
    return node_literal(n->plan, LITERAL_NUMBER, digits);
}

static bool is_iso_date(Str text) {
    static const char pattern[] = "0000-00-00";
    for (size_t i = 0; i < text.len && text.len == sizeof pattern - 1; i++)
        if (pattern[i] == '-' ? text.ptr[i] != '-' : !ascii_is_digit(text.ptr[i]))
            return false;
    return text.len == sizeof pattern - 1;
}

/* Spells a literal as the comparison with `other` reads it. */
static const Node *adapt_literal(Norm *n, const Node *literal, const Node *other) {
    const Node *bare = literal_under_cast(n->plan, literal);
    if (bare && node_kind(other) != EXPR_LITERAL && !literal_adapts_to(n->plan, bare, other))
        literal = bare;
    if (node_kind(literal) != EXPR_LITERAL || node_kind(other) == EXPR_LITERAL)
        return literal;
    TypeFamily family = infer_family(n->plan, other);
    if (literal->head.op == LITERAL_NUMBER && dialect_in(n->dialect, DECIMAL_LITERALS) &&
        (family == TYPE_INTEGER || family == TYPE_DECIMAL || expr_is_double(n, other)))
        return trim_zeros(n, literal);

    const Type *type = infer_type(n->plan, other);
    if (literal->head.op != LITERAL_STRING || !type)
        return literal;
    bool reads_as_date =
        family == TYPE_DATE && is_iso_date(literal->head.name) && !dialect_in(n->dialect, IN_TRINO);
    bool reads_as_timestamp =
        str_is(type->name, "timestamp") && dialect_in(n->dialect, STRINGS_ADAPT);
    if (!reads_as_date && !reads_as_timestamp)
        return literal;
    return node_cast(n->plan, CAST_PLAIN, literal, type);
}

/* x < 3 => x <= 2, if x is an integer. */
static const Node *close_integer_bound(Norm *n, const Node *left, const Node *right) {
    int64_t bound;
    if (literal_integer(right, &bound) && infer_family(n->plan, left) == TYPE_INTEGER)
        return compare_values(n, COMPARE_LE, left, literal_from_integer(n, bound - 1));
    if (literal_integer(left, &bound) && infer_family(n->plan, right) == TYPE_INTEGER)
        return compare_values(n, COMPARE_LE, literal_from_integer(n, bound + 1), right);
    return NULL;
}

static bool counts_from_one(const Node *value) {
    if (node_kind(value) != EXPR_WINDOW)
        return false;
    const Node *call = value->args[ARG_VALUE];
    return call_is(call, "row_number") || call_is(call, "rank") || call_is(call, "dense_rank");
}

/* p = TRUE => p, and p = FALSE => NOT p, if p is boolean. */
static const Node *compare_with_truth(Norm *n, Comparison op, const Node *value,
                                      const Node *truth) {
    if ((truth != n->yes && truth != n->no) || !operand_is_boolean(n, value))
        return NULL;
    if (op == COMPARE_NOT_DISTINCT)
        return simplify_is(n, NODE(n->plan, EXPR_IS, truth->head.op, value));
    return (op == COMPARE_EQ) == (truth == n->yes) ? value : logic_negate(n, value);
}

static const Node *compare_symmetric(Norm *n, Comparison op, const Node *left, const Node *right) {
    const Node *operands[] = {left, right};
    for (size_t i = 0; i < 2; i++) {
        const Node *value = operands[i];
        const Node *other = operands[1 - i];
        if (op == COMPARE_NOT_DISTINCT && other == n->null && !is_tuple(value))
            return simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_NULL, value));
        const Node *truth = compare_with_truth(n, op, value, other);
        if (truth)
            return truth;
    }
    NodeHead head = {.kind = EXPR_COMPARE, .op = op, .unordered = true};
    return node_make(n->plan, head, operands, 2);
}

const Node *compare_values(Norm *n, Comparison op, const Node *left, const Node *right) {
    if (op == COMPARE_GT || op == COMPARE_GE)
        return compare_values(n, op == COMPARE_GT ? COMPARE_LT : COMPARE_LE, right, left);
    if (op == COMPARE_DISTINCT)
        return logic_negate(n, compare_values(n, COMPARE_NOT_DISTINCT, left, right));

    const Node *folded = fold_comparison(n, op, left, right);
    if (folded)
        return folded;
    left = adapt_literal(n, left, right);
    right = adapt_literal(n, right, left);
    if (op != COMPARE_LT && op != COMPARE_LE)
        return compare_symmetric(n, op, left, right);

    int64_t bound;
    if (op == COMPARE_LE && counts_from_one(left) && literal_integer(right, &bound) && bound == 1)
        return compare_symmetric(n, COMPARE_EQ, left, right);
    const Node *closed = op == COMPARE_LT ? close_integer_bound(n, left, right) : NULL;
    return closed ? closed : NODE(n->plan, EXPR_COMPARE, op, left, right);
}

const Node *simplify_compare(Norm *n, const Node *compare) {
    if (compare->count != 2) /* a class of equal values; see facts.c */
        return compare;
    return compare_values(n, compare->head.op, compare->args[0], compare->args[1]);
}

const Node *compare_negate(Norm *n, const Node *compare) {
    Comparison op = compare->head.op;
    const Node *left = compare->args[0];
    const Node *right = compare->args[1];
    if (compare->count != 2 || op == COMPARE_NOT_DISTINCT)
        return NULL;
    if (op == COMPARE_EQ || op == COMPARE_NE)
        return compare_values(n, op == COMPARE_EQ ? COMPARE_NE : COMPARE_EQ, left, right);
    if (!values_are_ordered(n, left, right))
        return NULL;
    return compare_values(n, op == COMPARE_LT ? COMPARE_GE : COMPARE_GT, left, right);
}

/* x = x => x IS NOT NULL, as a predicate, provided:
 *  (1) x has a plain type. A tuple with a NULL in it is not equal to itself.
 *  (2) x cannot be a NaN that differs from itself. */
const Node *compare_with_itself(Norm *n, const Node *compare) {
    const Node *value = compare->args[0];
    if (compare->head.op != COMPARE_EQ || compare->count != 2 || compare->args[1] != value)
        return NULL;
    if (!expr_is_plain(n, value)) /* (1) */
        return NULL;
    if (!values_are_ordered(n, value, value)) /* (2) */
        return NULL;
    return logic_negate(n, simplify_is(n, NODE(n->plan, EXPR_IS, LITERAL_NULL, value)));
}

/* The comparison must not convert x: '1' and '01' both equal 1. */
const Node *conjunct_pins(Norm *n, const Node *conjunct, const Node **literal) {
    *literal = NULL;
    if (node_is(conjunct, EXPR_IS, LITERAL_NULL))
        return expr_is_plain(n, conjunct->args[0]) ? conjunct->args[0] : NULL;
    if (!node_is(conjunct, EXPR_COMPARE, COMPARE_EQ) || conjunct->count != 2)
        return NULL;
    size_t at = node_kind(conjunct->args[1]) == EXPR_LITERAL;
    const Node *value = conjunct->args[1 - at];
    *literal = conjunct->args[at];
    if (node_kind(*literal) != EXPR_LITERAL || node_kind(value) == EXPR_LITERAL)
        return NULL;
    bool is_text =
        (*literal)->head.op == LITERAL_STRING && infer_family(n->plan, value) == TYPE_TEXT;
    return is_text || (expr_is_exact_number(n, value) && expr_is_exact_number(n, *literal)) ? value
                                                                                            : NULL;
}
