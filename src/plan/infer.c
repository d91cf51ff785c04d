#include "plan/infer.h"

#include "plan/infer_number.h"

/* May be vague; see infer_number.h. */
static const Type *type_of(Plan *plan, const Node *expr);

static const Type *family_only(const Type *type) {
    return type ? infer_vague(type->family) : NULL;
}

static const Type *plain_text(Plan *plan) {
    if (infer_in(plan, IN_SNOWFLAKE | IN_REDSHIFT | IN_TRINO))
        return infer_vague(TYPE_TEXT); /* its length follows from the arguments */
    return infer_named(plan, infer_in(plan, IN_POSTGRES) ? "text" : "string");
}

/* The type of a value that a function hands on. Only in DuckDB is that always the one it had:
 * elsewhere a length or precision may be dropped, and a domain or an alias resolved. */
static const Type *handed_on(Plan *plan, const Type *type) {
    if (!infer_is_exact(type) || type->family == TYPE_OTHER)
        return family_only(type);
    if (infer_in(plan, IN_DUCKDB))
        return type;
    if (infer_in(plan, IN_POSTGRES) && type->family == TYPE_DECIMAL)
        return infer_named(plan, "numeric");
    if (type->family == TYPE_TEXT && !type_same(type, plain_text(plan)))
        return family_only(type);
    bool sized = str_find_char(type->name, '(') != STR_NOT_FOUND;
    return sized && !infer_in(plan, IN_DATABRICKS | IN_TRINO) ? family_only(type) : type;
}

static bool is_literal(const Node *expr, LiteralKind kind) {
    return node_is(node_kind(expr) == EXPR_ARM ? expr->args[ARG_VALUE] : expr, EXPR_LITERAL, kind);
}

/* ---- The type that several values convert to ---- */

typedef struct {
    const Type *type;
    bool any_typed, any_null, any_string;
} Arms;

static const Type *common_of_two(Plan *plan, const Type *a, const Type *b) {
    if (!a || !b)
        return NULL;
    if (infer_is_exact(a) && type_same(a, b))
        return a->family == TYPE_OTHER ? NULL : a;
    if (infer_is_number(a))
        return infer_wider(plan, a, b);
    return a->family == b->family ? family_only(a) : NULL;
}

static void add_arm(Plan *plan, Arms *arms, const Node *arm) {
    if (is_literal(arm, LITERAL_NULL)) {
        arms->any_null = true;
    } else if (is_literal(arm, LITERAL_STRING)) {
        arms->any_string = true;
    } else {
        const Type *type = type_of(plan, arm);
        arms->type = arms->any_typed ? common_of_two(plan, arms->type, type) : type;
        arms->any_typed = true;
    }
}

static const Type *common_type(Plan *plan, const Arms *arms) {
    if (arms->any_string && !arms->any_typed)
        return plain_text(plan);
    if (arms->any_string && !type_is(arms->type, TYPE_TEXT))
        return NULL;
    if (arms->type == infer_small_literal())
        return infer_named(plan, "integer");
    /* Postgres keeps a precision only if every arm has it. */
    bool kept = infer_in(plan, IN_POSTGRES) && !arms->any_null && !arms->any_string;
    return kept ? arms->type : handed_on(plan, arms->type);
}

static const Type *common_of(Plan *plan, const Node *const *values, size_t count) {
    Arms arms = {0};
    for (size_t i = 0; i < count; i++)
        add_arm(plan, &arms, values[i]);
    return common_type(plan, &arms);
}

static const Type *case_type(Plan *plan, const Node *expr, size_t first_when) {
    Arms arms = {0};
    for (size_t i = first_when + 1; i < expr->count; i += 2)
        add_arm(plan, &arms, expr->args[i]);
    if ((expr->count - first_when) % 2 == 1)
        add_arm(plan, &arms, expr->args[expr->count - 1]);
    else
        arms.any_null = true;
    return common_type(plan, &arms);
}

/* For a node that is one of its arguments, with no conversion. */
static const Type *shared_type(Plan *plan, const Node *expr) {
    const Type *shared = type_of(plan, expr->args[0]);
    for (size_t i = 1; shared && i < expr->count; i++) {
        const Type *type = type_of(plan, expr->args[i]);
        if (!type_same(shared, type))
            shared = type_is(type, shared->family) ? family_only(type) : NULL;
    }
    return shared;
}

/* ---- Calls ---- */

bool infer_is_text(Plan *plan, const Node *expr) {
    return is_literal(expr, LITERAL_STRING) || type_is(type_of(plan, expr), TYPE_TEXT);
}

static const Type *joined_type(Plan *plan, const Node *call, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!infer_is_text(plan, call->args[i]))
            return NULL;
    return plain_text(plan);
}

static const Type *nullif_type(Plan *plan, const Node *call, size_t count) {
    const Type *first = type_of(plan, call->args[0]);
    const Type *compared = common_of(plan, call->args, count);
    if (!first || !type_is(compared, first->family))
        return NULL;
    bool unconverted = type_same(first, compared) && type_same(first, handed_on(plan, first));
    return unconverted ? first : family_only(first);
}

static const Type *operator_type(Plan *plan, const Node *call, size_t count) {
    const Type *first = type_of(plan, call->args[0]);
    if (count == 2)
        return infer_arithmetic(plan, call->head.name, first, type_of(plan, call->args[1]));
    if (count != 1 || !infer_is_number(first))
        return NULL;
    return first == infer_small_literal() ? first : handed_on(plan, first);
}

/* For a rule that reads the first argument's type alone. */
static const Type *first_type(Plan *plan, const Node *call, size_t count, size_t most) {
    return count <= most ? type_of(plan, call->args[0]) : NULL;
}

static const Type *function_type(Plan *plan, const Node *call) {
    const Function *function = call->head.function;
    size_t count = 0;
    while (count < call->count && node_kind(call->args[count]) != EXPR_MODIFIER)
        count++;
    bool by_name = count < call->count && call->args[count]->head.op == MODIFIER_NAMED;
    if (!function || (!function->result_type && (count == 0 || by_name)))
        return NULL;

    switch (function->result) {
    case RESULT_UNKNOWN:
        return NULL;
    case RESULT_FIXED:
        return function->result_type;
    case RESULT_FAMILY:
        return family_only(function->result_type);
    case RESULT_TEXT:
        return type_is(type_of(plan, call->args[0]), TYPE_TEXT) ? plain_text(plan) : NULL;
    case RESULT_JOINED:
        return joined_type(plan, call, count);
    case RESULT_ONLY:
        return handed_on(plan, first_type(plan, call, count, 1));
    case RESULT_FIRST_OF_TWO:
        return handed_on(plan, first_type(plan, call, count, 2));
    case RESULT_NULLIF:
        return nullif_type(plan, call, count);
    case RESULT_COMMON:
        return common_of(plan, call->args, count);
    case RESULT_BRANCHES:
        return common_of(plan, call->args + 1, count - 1);
    case RESULT_SUM:
        return infer_sum(plan, first_type(plan, call, count, 1));
    case RESULT_AVERAGE:
        return infer_average(plan, first_type(plan, call, count, 1));
    case RESULT_MAGNITUDE: {
        const Type *input = first_type(plan, call, count, 1);
        return infer_is_number(input) ? handed_on(plan, input) : NULL;
    }
    case RESULT_ROUNDED:
        return infer_rounded(plan, first_type(plan, call, count, 2));
    case RESULT_ARITHMETIC:
        return operator_type(plan, call, count);
    }
    return NULL;
}

static const Type *field_type(const Type *owner, Str name) {
    const Type *found = NULL;
    for (size_t i = 0; type_is(owner, TYPE_STRUCT) && i < owner->field_count; i++) {
        if (!str_eq_nocase(owner->fields[i].name, name))
            continue;
        if (found)
            return NULL; /* two fields that differ only in case */
        found = owner->fields[i].type;
    }
    return found;
}

static const Type *element_type(Plan *plan, const Node *subscript) {
    const Type *owner = type_of(plan, subscript->args[0]);
    if (subscript->count != 2 || !str_is(subscript->head.name, "[]") || !infer_is_exact(owner))
        return NULL;
    if (owner->family == TYPE_STRUCT && is_literal(subscript->args[1], LITERAL_STRING))
        return field_type(owner, subscript->args[1]->head.name);
    /* Older versions of DuckDB give a list for a map's key. */
    if (owner->family == TYPE_ARRAY || (owner->family == TYPE_MAP && !infer_in(plan, IN_DUCKDB)))
        return owner->fields[owner->field_count - 1].type;
    return NULL;
}

static const Type *call_type(Plan *plan, const Node *call) {
    switch ((CallSyntax)call->head.op) {
    case CALL_FUNCTION:
    case CALL_INFIX:
    case CALL_PREFIX:
    case CALL_POSTFIX:
        return function_type(plan, call);
    case CALL_FIELD:
        return field_type(type_of(plan, call->args[0]), call->args[1]->head.name);
    case CALL_SUBSCRIPT:
        return element_type(plan, call);
    case CALL_ARRAY:
        return infer_in(plan, IN_SNOWFLAKE | IN_REDSHIFT) ? NULL : infer_vague(TYPE_ARRAY);
    case CALL_INTERVAL:
        return infer_vague(TYPE_INTERVAL);
    case CALL_ROW:
    case CALL_LAMBDA:
        return NULL;
    }
    return NULL;
}

/* ---- Other expressions ---- */

static const Type *literal_type(Plan *plan, const Node *literal) {
    switch ((LiteralKind)literal->head.op) {
    case LITERAL_TRUE:
    case LITERAL_FALSE:
        return infer_named(plan, "boolean");
    case LITERAL_NUMBER:
        return infer_number_literal(plan, literal->head.name);
    case LITERAL_NULL:
    case LITERAL_STRING:
    case LITERAL_OTHER:
        return NULL;
    }
    return NULL;
}

static const Type *cast_type(Plan *plan, const Node *cast) {
    /* `timestamp '...'` and `char '...'` in Trino take their size from the text. */
    const Type *type = cast->head.type;
    bool sized_by_text = cast->head.op == CAST_LITERAL && !infer_in(plan, IN_DUCKDB) && type &&
                         str_find_char(type->name, '(') != STR_NOT_FOUND;
    return sized_by_text ? family_only(type) : type;
}

static const Type *subquery_type(Plan *plan, const Node *subquery) {
    const Node *columns = subquery->args[SUBQUERY_ARG_COLUMNS];
    switch ((SubqueryKind)subquery->head.op) {
    case SUBQUERY_SCALAR:
        return columns->count == 1 ? type_of(plan, columns->args[0]) : NULL;
    case SUBQUERY_ARRAY:
        return infer_vague(TYPE_ARRAY);
    case SUBQUERY_EXISTS:
    case SUBQUERY_IN:
    case SUBQUERY_ANY:
    case SUBQUERY_ALL:
        return infer_named(plan, "boolean");
    }
    return NULL;
}

static const Type *work_out(Plan *plan, const Node *expr) {
    switch (node_kind(expr)) {
    case EXPR_LITERAL:
        return literal_type(plan, expr);
    case EXPR_COLUMN:
    case EXPR_OUTPUT:
        return expr->head.type;
    case EXPR_CAST:
        return cast_type(plan, expr);
    case EXPR_CALL:
        return call_type(plan, expr);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
    case EXPR_COMPARE:
    case EXPR_IS:
    case EXPR_IN:
    case EXPR_BETWEEN:
        return infer_named(plan, "boolean");
    case EXPR_CASE:
        return case_type(plan, expr, 0);
    case EXPR_CASE_OF:
        return case_type(plan, expr, 1);
    case EXPR_CHOICE:
        return common_of(plan, expr->args, expr->count);
    case EXPR_EITHER:
    case EXPR_FIRST_OF:
    case EXPR_SAME:
        return shared_type(plan, expr);
    case EXPR_SUBQUERY:
        return subquery_type(plan, expr);
    case EXPR_AGGREGATE:
    case EXPR_WINDOW:
    case EXPR_GROUP_KEY:
    case EXPR_DRAW:
    case EXPR_IF_JOINED:
    case EXPR_ARM:
    case EXPR_VIA:
    case EXPR_LOOKUP:
        return type_of(plan, expr->args[ARG_VALUE]);
    case NODE_ROW:
    case NODE_SITE:
    case EXPR_SORTED:
    case NODE_LIST:
    case EXPR_KEYWORD:
    case EXPR_REST:
    case EXPR_PARAMETER:
    case EXPR_ERROR:
    case EXPR_MODIFIER:
    case EXPR_SORT_KEY:
    case EXPR_FRAME:
    case REL_ONE:
    case REL_READ:
    case REL_GENERATE:
    case REL_INSTANCE:
    case REL_FILTER:
    case REL_JOIN:
    case REL_GROUP:
    case REL_SORT:
    case REL_PICK:
    case REL_LIMIT:
    case REL_UNION:
    case REL_INTERSECT:
    case REL_EXCEPT:
    case REL_RECURSIVE:
    case REL_WORKING:
    case REL_OPAQUE:
    case REL_BLOCK:
    case REL_OPTIONAL:
    case REL_FULL:
        return NULL;
    }
    return NULL;
}

static const Type *type_of(Plan *plan, const Node *expr) {
    static const Type unknown = {TYPE_OTHER};
    if (node_kind(expr) == EXPR_COLUMN)
        return expr->head.type;
    const Type *type = nodemap_get(plan_types(plan), expr);
    if (!type) {
        type = work_out(plan, expr);
        nodemap_put(plan_arena(plan), plan_types(plan), expr, type ? type : &unknown);
    }
    return type == &unknown ? NULL : type;
}

const Type *infer_type(Plan *plan, const Node *expr) {
    const Type *type = type_of(plan, expr);
    return infer_is_exact(type) ? type : NULL;
}

const Type *infer_stored_type(Plan *plan, const Node *expr) {
    const Node *value = expr;
    while (node_kind(value) == EXPR_IF_JOINED || node_kind(value) == EXPR_VIA ||
           node_kind(value) == EXPR_GROUP_KEY)
        value = value->args[ARG_VALUE];
    const Type *type = type_of(plan, expr);
    if (is_literal(value, LITERAL_STRING))
        type = plain_text(plan);
    else if (type == infer_small_literal())
        type = infer_named(plan, "integer");
    return infer_is_exact(type) ? type : NULL;
}

TypeFamily infer_family(Plan *plan, const Node *expr) {
    const Type *type = type_of(plan, expr);
    return type ? type->family : TYPE_OTHER;
}

static bool is_no_array(Plan *plan, const Node *expr) {
    TypeFamily family = infer_family(plan, expr);
    return family != TYPE_OTHER && family != TYPE_ARRAY;
}

bool infer_is_strict(Plan *plan, const Node *call) {
    if (function_has(call->head.function, FN_STRICT))
        return true;
    bool is_plus = str_is(call->head.name, "+");
    if (!call->head.function || call->count != 2 || !(is_plus || str_is(call->head.name, "||")))
        return false;
    bool left = is_no_array(plan, call->args[0]), right = is_no_array(plan, call->args[1]);
    /* DuckDB joins a list only to a list, while Postgres also adds an element to one. In both, a
     * string literal can spell an array. */
    if (infer_in(plan, IN_DUCKDB))
        return left || right;
    return (left && (right || is_literal(call->args[1], LITERAL_STRING))) ||
           (right && is_literal(call->args[0], LITERAL_STRING));
}
