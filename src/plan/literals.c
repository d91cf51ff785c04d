#include "plan/literals.h"

#include "plan/infer.h"

enum {
    INTEGERS_ADAPT = IN_DUCKDB,
    STRINGS_ADAPT = IN_DUCKDB | IN_POSTGRES | IN_REDSHIFT | IN_BIGQUERY,

};

static bool is_string(const Node *value) {
    return node_is(value, EXPR_LITERAL, LITERAL_STRING);
}

/* A string, or an integer with or without a minus sign. */
static bool can_adapt(const Node *value) {
    if (is_string(value))
        return true;
    if (node_is(value, EXPR_CALL, CALL_PREFIX) && str_is(value->head.name, "-"))
        value = value->args[0];
    int64_t number;
    return node_is(value, EXPR_LITERAL, LITERAL_NUMBER) && str_to_int(value->head.name, &number);
}

bool literal_is_untyped(const Node *value) {
    return is_string(value) || node_is(value, EXPR_LITERAL, LITERAL_NULL);
}

static bool is_row(const Node *value) {
    return node_is(value, EXPR_CALL, CALL_ROW) && str_is(value->head.name, "row");
}

static bool in_postgres(const Plan *plan) {
    return dialect_in(plan_dialect(plan), IN_POSTGRES);
}

static const Type *default_type(Plan *plan, const Node *literal) {
    const Dialect *dialect = plan_dialect(plan);
    const char *spelling = dialect_in(dialect, IN_BIGQUERY) ? "string" : "text";
    if (!literal_is_untyped(literal)) {
        int64_t number = 0;
        str_to_int((literal->count ? literal->args[0] : literal)->head.name, &number);
        spelling = number <= INT32_MAX ? "integer" : "bigint";
    }
    return type_from_text(plan_arena(plan), dialect, str_from(spelling));
}

bool literal_adapts_to(Plan *plan, const Node *literal, const Node *other) {
    if (!dialect_in(plan_dialect(plan),
                    literal_is_untyped(literal) ? STRINGS_ADAPT : INTEGERS_ADAPT))
        return false;
    while (node_kind(other) == EXPR_IF_JOINED)
        other = other->args[ARG_VALUE];
    if (node_kind(other) == EXPR_LITERAL || can_adapt(other))
        return false;

    TypeFamily family = infer_family(plan, other);
    const Type *type = infer_type(plan, other);
    if (literal_is_untyped(literal)) /* a char(n) ignores trailing spaces */
        return family != TYPE_TEXT || (type && (str_starts_with(type->name, STR("char(")) ||
                                                str_starts_with(type->name, STR("bpchar"))));
    if (family != TYPE_INTEGER)
        return family == TYPE_OTHER || family == TYPE_ARRAY || family == TYPE_STRUCT;
    bool is_unsigned = type && str_starts_with(type->name, STR("u"));
    return !type || is_unsigned || type->precision < default_type(plan, literal)->precision;
}

/* Built-ins whose overload depends on a literal, although their result's type is not inferred. */
static bool unifies_arguments(const Plan *plan, const Function *function) {
    static const char *const of_duckdb[] = {"&",   "|",          "<<",       ">>",       "xor",
                                            "add", "date_add",   "subtract", "multiply", "divide",
                                            "mod", "list_value", "histogram"};
    static const char *const of_postgres[] = {"lag", "lead"};
    Str name = str_from(function->same_as ? function->same_as : function->name);
    if (dialect_in(plan_dialect(plan), IN_DUCKDB))
        return str_is_among(name, of_duckdb, COUNTOF(of_duckdb));
    return in_postgres(plan) && str_is_among(name, of_postgres, COUNTOF(of_postgres));
}

/* The arguments of a node that are brought to one type fall into the same group. 0 is none. */
static size_t group_of(const Plan *plan, const Node *node, size_t slot) {
    enum { NONE, COMPARED, RESULTS };
    NodeKind kind = node_kind(node);
    bool is_last = slot + 1 == node->count;
    if (kind == EXPR_COMPARE || kind == EXPR_IN || kind == EXPR_BETWEEN)
        return COMPARED;
    if (kind == EXPR_CASE)
        return is_last || slot % 2 == 1 ? RESULTS : NONE;
    if (kind == EXPR_CASE_OF)
        return is_last || (slot > 0 && slot % 2 == 0) ? RESULTS : COMPARED;
    if (node_is(node, EXPR_CALL, CALL_ARRAY))
        return RESULTS;
    if (kind != EXPR_CALL || !node->head.function || node_kind(node->args[slot]) == EXPR_MODIFIER)
        return NONE;

    FunctionResult result = node->head.function->result;
    if (result == RESULT_BRANCHES)
        return slot > 0 ? RESULTS : NONE;
    bool is_arithmetic = result == RESULT_ARITHMETIC && !str_is(node->head.name, "/");
    bool unifies = is_arithmetic || result == RESULT_COMMON || result == RESULT_NULLIF ||
                   unifies_arguments(plan, node->head.function);
    return unifies ? RESULTS : NONE;
}

/* It compares as text does, but a result is whichever of the two comes first. */
static bool is_postgres_varchar(Plan *plan, const Node *value) {
    const Type *type = infer_type(plan, value);
    return in_postgres(plan) && type && str_starts_with(type->name, STR("varchar"));
}

static bool adapts_in(Plan *plan, const Node *literal, const Node *node, size_t slot) {
    size_t group = group_of(plan, node, slot);
    /* Integers compare alike in any width. */
    bool only_compares = node_kind(node) == EXPR_COMPARE || node_kind(node) == EXPR_IN ||
                         node_kind(node) == EXPR_BETWEEN;
    if (!group || (only_compares && !is_string(literal)))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        if (i == slot || group_of(plan, node, i) != group)
            continue;
        if (literal_adapts_to(plan, literal, node->args[i]) ||
            (!only_compares && literal_is_untyped(literal) &&
             is_postgres_varchar(plan, node->args[i])))
            return true;
    }
    return false;
}

/* `array || '{a}'` joins two arrays, where a text would be one more element. */
static bool may_join_as_other_type(Plan *plan, const Node *other) {
    TypeFamily family = infer_family(plan, other);
    return node_kind(other) != EXPR_LITERAL && (family == TYPE_OTHER || family == TYPE_ARRAY ||
                                                family == TYPE_DOCUMENT || family == TYPE_BYTES);
}

/* The further places where Postgres reads a string or a NULL as something other than text. */
static bool adapts_in_postgres(Plan *plan, const Node *node, size_t slot) {
    if (node_is(node, EXPR_CALL, CALL_INFIX) && str_is(node->head.name, "||"))
        return may_join_as_other_type(plan, node->args[1 - slot]);
    if (node_kind(node) == EXPR_CALL && str_is(node->head.name, "pg_typeof"))
        return true;
    bool has_unit =
        node_kind(node) == EXPR_CAST && str_starts_with(node->head.name, STR("interval "));
    return is_string(node->args[slot]) && (is_row(node) || has_unit);
}

/* Postgres compares two ROW(...) field by field, so that a NULL field leaves the answer open, and
 * casts each element of an ARRAY[...]. A row or an array from elsewhere is taken as a whole. */
static bool is_taken_apart(const Node *node, size_t slot) {
    NodeKind kind = node_kind(node);
    if (kind == EXPR_CAST)
        return node_is(node->args[slot], EXPR_CALL, CALL_ARRAY) &&
               type_is(node->head.type, TYPE_ARRAY);
    bool compares = kind == EXPR_IN || kind == EXPR_BETWEEN ||
                    (kind == EXPR_COMPARE && node->head.op < COMPARE_NOT_DISTINCT);
    return compares && is_row(node->args[slot]);
}

const Node *literal_keep_type(Plan *plan, const Node *node, size_t slot) {
    const Node *value = node->args[slot];
    if (in_postgres(plan) && is_taken_apart(node, slot))
        return node_with_arg(plan, node, slot,
                             node_call(plan, CALL_FUNCTION, STR("as a whole"), &value, 1));

    bool adapts = in_postgres(plan) && literal_is_untyped(value)
                      ? adapts_in(plan, value, node, slot) || adapts_in_postgres(plan, node, slot)
                      : can_adapt(value) && adapts_in(plan, value, node, slot);
    if (!adapts)
        return node;
    return node_with_arg(plan, node, slot,
                         node_cast(plan, CAST_PLAIN, value, default_type(plan, value)));
}

static size_t count_rows(const Node *node) {
    size_t count = 0;
    for (size_t i = 0; i < node->count; i++)
        count += is_row(node->args[i]);
    return count;
}

/* Whether a rewrite of the arguments has made this one a literal or a constructor. A NULL that it
 * makes may stand for one of any type, and is left as it is. */
static bool has_surfaced(const Node *before, const Node *after, size_t slot) {
    const Node *arg = after->args[slot];
    if (is_row(arg) && after->head.unordered) /* one of two will do */
        return count_rows(after) > count_rows(before);
    if (is_row(arg) || node_is(arg, EXPR_CALL, CALL_ARRAY))
        return !node_is(before->args[slot], EXPR_CALL, arg->head.op);
    if (!can_adapt(arg))
        return false;
    if (!after->head.unordered)
        return !can_adapt(before->args[slot]);
    for (size_t i = 0; i < before->count; i++) /* they may have moved */
        if (before->args[i] == arg)
            return false;
    return true;
}

const Node *literal_keep_types(Plan *plan, const Node *before, const Node *after) {
    for (size_t i = 0; i < after->count && after != before; i++)
        if (has_surfaced(before, after, i))
            after = literal_keep_type(plan, after, i);
    return after;
}

const Node *literal_compared_with(Plan *plan, const Node *value, const Node *other) {
    if (!in_postgres(plan) || !(is_string(value) || is_row(value)))
        return value;
    return literal_keep_type(plan, NODE(plan, EXPR_COMPARE, COMPARE_EQ, value, other), 0)->args[0];
}

const Node *literal_under_cast(Plan *plan, const Node *value) {
    if (!node_is(value, EXPR_CAST, CAST_PLAIN) || !can_adapt(value->args[ARG_VALUE]))
        return NULL;
    const Node *literal = value->args[ARG_VALUE];
    bool has_known_default = dialect_in(plan_dialect(plan), IN_DUCKDB | IN_POSTGRES);
    return has_known_default && type_same(value->head.type, default_type(plan, literal)) ? literal
                                                                                         : NULL;
}
