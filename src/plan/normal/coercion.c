/* What is known about types, and where a conversion could make two spellings differ. */
#include "plan/normal/rules.h"

/* Dialects that never take a number or a string for a boolean. */
enum { ONLY_BOOLEANS_ARE_TRUE = IN_POSTGRES | IN_BIGQUERY | IN_TRINO };

bool expr_is_boolean(Norm *n, const Node *expr) {
    if (node_kind(expr) == EXPR_LITERAL)
        return expr == n->yes || expr == n->no;
    NodeKind kind = node_kind(expr);
    if (kind == EXPR_AND || kind == EXPR_OR || kind == EXPR_NOT || kind == EXPR_COMPARE ||
        kind == EXPR_IS || kind == EXPR_IN || kind == EXPR_BETWEEN)
        return true;
    return infer_family(n->plan, expr) == TYPE_BOOLEAN;
}

bool operand_is_boolean(Norm *n, const Node *operand) {
    bool must_be = dialect_in(n->dialect, ONLY_BOOLEANS_ARE_TRUE);
    return (must_be && node_kind(operand) != EXPR_LITERAL) || expr_is_boolean(n, operand);
}

static TypeFamily family_of(Norm *n, const Node *expr) {
    int64_t ignored;
    return literal_integer(expr, &ignored) ? TYPE_INTEGER : infer_family(n->plan, expr);
}

bool expr_is_exact_number(Norm *n, const Node *expr) {
    TypeFamily family = family_of(n, expr);
    return family == TYPE_INTEGER || family == TYPE_DECIMAL;
}

bool expr_is_number(Norm *n, const Node *expr) {
    return expr_is_exact_number(n, expr) || family_of(n, expr) == TYPE_FLOAT ||
           node_is(expr, EXPR_LITERAL, LITERAL_NUMBER);
}

bool expr_is_double(Norm *n, const Node *expr) {
    return type_is_double(infer_type(n->plan, expr));
}

bool expr_is_plain(Norm *n, const Node *expr) {
    TypeFamily family = infer_family(n->plan, expr);
    return literal_is_non_null(expr) || (family >= TYPE_BOOLEAN && family <= TYPE_TIMESTAMP);
}

static bool is_adaptable_literal(const Node *expr) {
    int64_t ignored;
    return node_is(expr, EXPR_LITERAL, LITERAL_STRING) || literal_integer(expr, &ignored);
}

static const Node *unguarded(const Node *value) {
    return node_kind(value) == EXPR_IF_JOINED ? value->args[ARG_VALUE] : value;
}

static bool share_type(Norm *n, const Node *a, const Node *b) {
    if (node_kind(a) == EXPR_IF_JOINED || node_kind(b) == EXPR_IF_JOINED)
        return share_type(n, unguarded(a), unguarded(b));
    if (a == b)
        return true;
    if (is_adaptable_literal(a) && is_adaptable_literal(b))
        return a->head.op == b->head.op;
    return type_same(infer_type(n->plan, a), infer_type(n->plan, b));
}

/* Counts up to three. An expression of unknown type counts as a type of its own. */
static size_t count_types(Norm *n, const NodeVec *values) {
    const Node *seen[3];
    size_t count = 0;
    for (size_t i = 0; i < values->len && count < COUNTOF(seen); i++) {
        bool is_new = values->items[i] != n->null;
        for (size_t j = 0; j < count && is_new; j++)
            is_new = !share_type(n, seen[j], values->items[i]);
        if (is_new)
            seen[count++] = values->items[i];
    }
    return count;
}

bool values_share_type(Norm *n, const NodeVec *values) {
    return count_types(n, values) <= 1;
}

static bool narrows_a_literal(Norm *n, const NodeVec *values) {
    const Node *literal = NULL;
    int64_t ignored;
    for (size_t i = 0; i < values->len && !literal; i++)
        if (literal_integer(unguarded(values->items[i]), &ignored))
            literal = unguarded(values->items[i]);
    for (size_t i = 0; literal && i < values->len; i++)
        if (type_is(infer_type(n->plan, values->items[i]), TYPE_INTEGER) &&
            literal_adapts_to(n->plan, literal, values->items[i]))
            return true;
    return false;
}

/* Grouping matters when a value is converted twice, as an integer that becomes the float 1.0 and
 * then the text '1.0', or when a literal takes the type of only some of the others. So no literal
 * may be among narrower integers, and either:
 *  (1) there are at most two types, or
 *  (2) all are exact numbers, which widen without loss, or
 *  (3) the dialect is BigQuery, where only the last step, to a float, can lose anything. */
bool values_regroup_safely(Norm *n, const NodeVec *values) {
    if (narrows_a_literal(n, values))
        return false;
    if (count_types(n, values) <= 2 || dialect_in(n->dialect, IN_BIGQUERY)) /* (1), (3) */
        return true;
    for (size_t i = 0; i < values->len; i++)
        if (values->items[i] != n->null && !expr_is_exact_number(n, values->items[i]))
            return false;
    return true; /* (2) */
}

static bool may_name_fields(Norm *n, const Node *value) {
    TypeFamily family = infer_family(n->plan, value);
    return node_is(unguarded(value), EXPR_CALL, CALL_ROW) || family == TYPE_STRUCT ||
           family == TYPE_ARRAY || family == TYPE_MAP;
}

/* A struct takes its field names from the first value. Engines that convert value by value give
 * another result in another order among three or more types, and outside DuckDB also among two,
 * unless both are numbers. */
bool values_order_matters(Norm *n, const NodeVec *values) {
    if (values_share_type(n, values))
        return false;
    NodeVec typed = {0};
    bool all_numbers = true;
    for (size_t i = 0; i < values->len; i++) {
        const Node *value = values->items[i];
        if (may_name_fields(n, value))
            return true;
        if (infer_type(n->plan, value)) {
            vec_push(n->arena, &typed, value);
            all_numbers &= expr_is_number(n, value);
        }
    }
    if (!all_numbers && !dialect_in(n->dialect, IN_DUCKDB))
        return !values_share_type(n, &typed);
    return !values_regroup_safely(n, &typed);
}

bool expr_has_loose_equality(Norm *n, const Node *expr) {
    if (expr->holds & HOLDS_COLLATION)
        return true;
    TypeFamily family = infer_family(n->plan, expr);
    const Type *type = infer_type(n->plan, expr);
    if (family == TYPE_DECIMAL)
        return dialect_in(n->dialect, IN_POSTGRES) && !type_equality_is_identity(n->dialect, type);
    return family == TYPE_FLOAT || family == TYPE_INTERVAL || family == TYPE_DOCUMENT;
}

/* CAST(x AS T) => x, provided:
 *  (1) x already has exactly the type T.
 *  (2) x is no number or string, which would take its type from its context once the cast is gone.
 * And T 'text' => CAST('text' AS T), in the dialects where the text does not decide T's size. */
const Node *simplify_cast(Norm *n, const Node *cast) {
    const Node *value = cast->args[ARG_VALUE];
    bool is_truth = value == n->yes || value == n->no;
    if ((node_kind(value) != EXPR_LITERAL || is_truth) &&       /* (2) */
        type_same(infer_type(n->plan, value), cast->head.type)) /* (1) */
        return value;

    bool is_plain_cast =
        type_is(cast->head.type, TYPE_DATE) || dialect_in(n->dialect, IN_DUCKDB | IN_POSTGRES);
    return cast->head.op == CAST_LITERAL && is_plain_cast
               ? node_cast(n->plan, CAST_PLAIN, value, cast->head.type)
               : cast;
}
