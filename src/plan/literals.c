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

static const Type *default_type(Plan *plan, const Node *literal) {
    const Dialect *dialect = plan_dialect(plan);
    const char *spelling = dialect_in(dialect, IN_BIGQUERY) ? "string" : "text";
    if (!is_string(literal)) {
        int64_t number = 0;
        str_to_int((literal->count ? literal->args[0] : literal)->head.name, &number);
        spelling = number <= INT32_MAX ? "integer" : "bigint";
    }
    return type_from_text(plan_arena(plan), dialect, str_from(spelling));
}

bool literal_adapts_to(Plan *plan, const Node *literal, const Node *other) {
    if (!dialect_in(plan_dialect(plan), is_string(literal) ? STRINGS_ADAPT : INTEGERS_ADAPT))
        return false;
    while (node_kind(other) == EXPR_IF_JOINED)
        other = other->args[ARG_VALUE];
    if (node_kind(other) == EXPR_LITERAL || can_adapt(other))
        return false;

    TypeFamily family = infer_family(plan, other);
    const Type *type = infer_type(plan, other);
    if (is_string(literal)) /* a char(n) ignores trailing spaces */
        return family != TYPE_TEXT || (type && (str_starts_with(type->name, STR("char(")) ||
                                                str_starts_with(type->name, STR("bpchar"))));
    if (family != TYPE_INTEGER)
        return family == TYPE_OTHER || family == TYPE_ARRAY || family == TYPE_STRUCT;
    bool is_unsigned = type && str_starts_with(type->name, STR("u"));
    return !type || is_unsigned || type->precision < default_type(plan, literal)->precision;
}

/* The arguments of a node that are brought to one type fall into the same group. 0 is none. */
static size_t group_of(const Node *node, size_t slot) {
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
    return is_arithmetic || result == RESULT_COMMON || result == RESULT_NULLIF ? RESULTS : NONE;
}

/* It compares as text does, but a result is whichever of the two comes first. */
static bool is_postgres_varchar(Plan *plan, const Node *value) {
    const Type *type = infer_type(plan, value);
    return dialect_in(plan_dialect(plan), IN_POSTGRES) && type &&
           str_starts_with(type->name, STR("varchar"));
}

static bool adapts_in(Plan *plan, const Node *literal, const Node *node, size_t slot) {
    size_t group = group_of(node, slot);
    /* Integers compare alike in any width. */
    bool only_compares = node_kind(node) == EXPR_COMPARE || node_kind(node) == EXPR_IN ||
                         node_kind(node) == EXPR_BETWEEN;
    if (!group || (only_compares && !is_string(literal)))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        if (i == slot || group_of(node, i) != group)
            continue;
        if (literal_adapts_to(plan, literal, node->args[i]) ||
            (!only_compares && is_string(literal) && is_postgres_varchar(plan, node->args[i])))
            return true;
    }
    return false;
}

const Node *literal_keep_type(Plan *plan, const Node *node, size_t slot) {
    const Node *literal = node->args[slot];
    if (!can_adapt(literal) || !adapts_in(plan, literal, node, slot))
        return node;
    return node_with_arg(plan, node, slot,
                         node_cast(plan, CAST_PLAIN, literal, default_type(plan, literal)));
}

const Node *literal_keep_types(Plan *plan, const Node *before, const Node *after) {
    for (size_t i = 0; i < after->count && after != before; i++) {
        const Node *arg = after->args[i];
        bool was_written = can_adapt(before->args[i]);
        if (after->head.unordered && can_adapt(arg)) { /* they may have moved */
            was_written = false;
            for (size_t j = 0; j < before->count; j++)
                was_written |= before->args[j] == arg;
        }
        if (!was_written)
            after = literal_keep_type(plan, after, i);
    }
    return after;
}

const Node *literal_under_cast(Plan *plan, const Node *value) {
    if (!node_is(value, EXPR_CAST, CAST_PLAIN) || !can_adapt(value->args[ARG_VALUE]))
        return NULL;
    const Node *literal = value->args[ARG_VALUE];
    bool has_known_default = dialect_in(plan_dialect(plan), IN_DUCKDB | IN_POSTGRES);
    return has_known_default && type_same(value->head.type, default_type(plan, literal)) ? literal
                                                                                         : NULL;
}
