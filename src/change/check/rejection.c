#include "change/check/rejection.h"

#include "base/text.h"
#include "plan/infer.h"

/* Types that an engine converts into one another make one class. */
enum {
    CLASS_UNKNOWN = 0,
    CLASS_BOOLEAN = 1 << 0,
    CLASS_NUMBER = 1 << 1,
    CLASS_TEXT = 1 << 2,
    CLASS_MOMENT = 1 << 3,
    CLASS_ANY = CLASS_BOOLEAN | CLASS_NUMBER | CLASS_TEXT | CLASS_MOMENT,
};

/* These convert no class into another unless they are told to. */
enum { STRICT = IN_POSTGRES | IN_BIGQUERY | IN_TRINO };

typedef struct {
    const char *names;
    unsigned dialects;
    unsigned slot;     /* of the argument */
    unsigned rejected; /* classes */
} Signature;

static const Signature signatures[] = {
    {"sum avg", STRICT, 0, CLASS_ANY & ~CLASS_NUMBER},
    {"sum", IN_DUCKDB, 0, CLASS_TEXT | CLASS_MOMENT},
    {"avg", IN_DUCKDB, 0, CLASS_TEXT | CLASS_BOOLEAN},
    {"abs round floor ceil ceiling sqrt ln exp power", STRICT | IN_DUCKDB, 0,
     CLASS_ANY & ~CLASS_NUMBER},
    {"lower upper length trim ltrim rtrim replace substr substring split_part lpad rpad like ilike",
     STRICT | IN_DUCKDB, 0, CLASS_ANY & ~CLASS_TEXT},
    {"date_trunc date_part", IN_POSTGRES | IN_DUCKDB | IN_TRINO, 1, CLASS_ANY & ~CLASS_MOMENT},
    {"extract", STRICT | IN_DUCKDB, 2, CLASS_ANY & ~CLASS_MOMENT}, /* after its part and FROM */
    {"date_trunc timestamp_trunc", IN_BIGQUERY, 0, CLASS_ANY & ~CLASS_MOMENT},
    {"bool_and bool_or logical_and logical_or", STRICT | IN_DUCKDB, 0, CLASS_ANY & ~CLASS_BOOLEAN},
    {"min max", IN_POSTGRES, 0, CLASS_BOOLEAN},
};

typedef struct {
    Plan *plan;
    RejectionVec *found;
} Search;

static unsigned class_of(const Search *search, const Node *expr) {
    static const unsigned classes[TYPE_STRUCT + 1] = {
        [TYPE_BOOLEAN] = CLASS_BOOLEAN, [TYPE_INTEGER] = CLASS_NUMBER,
        [TYPE_DECIMAL] = CLASS_NUMBER,  [TYPE_FLOAT] = CLASS_NUMBER,
        [TYPE_TEXT] = CLASS_TEXT,       [TYPE_DATE] = CLASS_MOMENT,
        [TYPE_TIMESTAMP] = CLASS_MOMENT};
    return classes[infer_family(search->plan, expr)];
}

static const char *class_name(unsigned class) {
    return class == CLASS_BOOLEAN  ? "a boolean"
           : class == CLASS_NUMBER ? "a number"
           : class == CLASS_TEXT   ? "text"
                                   : "a date or timestamp";
}

static bool runs_on(const Search *search, unsigned dialects) {
    return dialect_in(plan_dialect(search->plan), dialects);
}

PRINTF_LIKE(3, 4)
static void reject(Search *search, const Node *expr, const char *format, ...) {
    Arena *arena = plan_arena(search->plan);
    va_list args;
    va_start(args, format);
    Rejection rejection = {expr, str_vformat(arena, format, args)};
    va_end(args);
    vec_push(arena, search->found, rejection);
}

/* ---- Values that must have one type ---- */

/* A string literal takes the type of what it meets, so only its text can be wrong. */
static bool is_no_number(const Node *expr) {
    if (!node_is(expr, EXPR_LITERAL, LITERAL_STRING))
        return false;
    static const char *const special[] = {"nan", "inf"};
    Str text = str_trim(expr->head.name);
    for (size_t i = 0; i < COUNTOF(special); i++)
        if (str_eq_nocase(str_slice(text, 0, strlen(special[i])), str_from(special[i])))
            return false;
    return text.len == 0 || ascii_is_letter(text.ptr[0]);
}

/* DuckDB takes a boolean for a number, and converts text where it only tests for equality. */
static bool clash(const Search *search, unsigned a, unsigned b, bool is_equality) {
    if (a == CLASS_UNKNOWN || b == CLASS_UNKNOWN || a == b)
        return false;
    if (runs_on(search, IN_DUCKDB))
        return !is_equality && (a | b) != (CLASS_BOOLEAN | CLASS_NUMBER);
    return runs_on(search, STRICT);
}

/* `values` are converted to one type by `expr`, which `whole` names. */
static void check_alike(Search *search, const Node *expr, const NodeVec *values,
                        const char *whole) {
    bool is_equality =
        node_kind(expr) == EXPR_IN || (node_kind(expr) == EXPR_COMPARE &&
                                       (expr->head.op < COMPARE_LT || expr->head.op > COMPARE_GE));
    unsigned first = CLASS_UNKNOWN;
    bool has_word = false;
    for (size_t i = 0; i < values->len; i++) {
        unsigned class = class_of(search, values->items[i]);
        if (clash(search, first, class, is_equality)) {
            reject(search, expr, "%s of %s and %s", whole, class_name(first), class_name(class));
            return;
        }
        first = first == CLASS_UNKNOWN ? class : first;
        has_word |= is_no_number(values->items[i]);
    }
    /* DuckDB converts the word only once it is needed, as it is for an equality. */
    if (first == CLASS_NUMBER && has_word &&
        runs_on(search, is_equality ? STRICT | IN_DUCKDB : STRICT))
        reject(search, expr, "%s of a number and a word", whole);
}

static void check_all_alike(Search *search, const Node *expr, const char *whole) {
    NodeVec values = {0};
    nodevec_add_args(search->plan, &values, expr);
    check_alike(search, expr, &values, whole);
}

static void check_condition(Search *search, const Node *condition) {
    unsigned class = class_of(search, condition);
    if (runs_on(search, STRICT) && (class & ~CLASS_BOOLEAN))
        reject(search, condition, "%s as a condition", class_name(class));
}

static void check_case(Search *search, const Node *expr) {
    size_t first_when = node_kind(expr) == EXPR_CASE_OF;
    NodeVec results = {0};
    for (size_t i = first_when; i < expr->count; i++) {
        bool is_when = (i - first_when) % 2 == 0 && i + 1 < expr->count;
        if (!is_when)
            vec_push(plan_arena(search->plan), &results, expr->args[i]);
        else if (node_kind(expr) == EXPR_CASE)
            check_condition(search, expr->args[i]);
    }
    check_alike(search, expr, &results, "a CASE");
}

/* ---- Calls ---- */

static void check_arithmetic(Search *search, const Node *call) {
    if (!runs_on(search, STRICT | IN_DUCKDB) || call->count != 2)
        return;
    unsigned left = class_of(search, call->args[0]), right = class_of(search, call->args[1]);
    /* Postgres removes a key from a document with `- text`. */
    unsigned classes = left == CLASS_UNKNOWN && str_is(call->head.name, "-") ? left : left | right;
    if (classes & (CLASS_TEXT | CLASS_BOOLEAN))
        reject(search, call, "arithmetic on %s",
               class_name(classes & CLASS_TEXT ? CLASS_TEXT : CLASS_BOOLEAN));
}

static void check_call(Search *search, const Node *call) {
    Str name = call->head.name;
    if (!call->head.function)
        return;
    if (text_is_listed("+ - * /", name))
        check_arithmetic(search, call);
    else if (text_is_listed("coalesce greatest least", name))
        check_all_alike(search, call, str_to_c(plan_arena(search->plan), name));
    else if (str_is(name, "round") && call->count == 2 && runs_on(search, IN_POSTGRES) &&
             infer_family(search->plan, call->args[0]) == TYPE_FLOAT)
        reject(search, call, "round of a float to given digits");

    for (size_t i = 0; i < COUNTOF(signatures); i++) {
        const Signature *signature = &signatures[i];
        if (!runs_on(search, signature->dialects) || signature->slot >= call->count ||
            !text_is_listed(signature->names, name))
            continue;
        unsigned class = class_of(search, call->args[signature->slot]);
        if (class & signature->rejected)
            reject(search, call, "%.*s of %s", STR_ARG(name), class_name(class));
    }
}

static WalkStep visit(void *context, const Node *node) {
    Search *search = context;
    NodeKind kind = node_kind(node);
    if (kind == EXPR_CALL)
        check_call(search, node);
    else if (kind == EXPR_COMPARE || kind == EXPR_IN || kind == EXPR_BETWEEN)
        check_all_alike(search, node, "a comparison");
    else if (kind == EXPR_CASE || kind == EXPR_CASE_OF)
        check_case(search, node);
    else if (kind == EXPR_CHOICE && runs_on(search, STRICT))
        check_all_alike(search, node, "a union");
    else if (kind == REL_FILTER)
        check_condition(search, node->args[ARG_PREDICATE]);
    else if (kind == EXPR_IS && node->head.op != LITERAL_NULL)
        check_condition(search, node->args[0]);
    for (size_t i = 0; (kind == EXPR_AND || kind == EXPR_OR || kind == EXPR_NOT) && i < node->count;
         i++)
        check_condition(search, node->args[i]);
    return WALK_INTO;
}

void rejection_find(const Query *query, RejectionVec *found) {
    Search search = {query->plan, found};
    NodeMap seen = {0};
    node_walk(query->plan, query->rows, &seen, visit, &search);
    for (size_t i = 0; i < query->columns.len; i++)
        node_walk(query->plan, query->columns.items[i].value, &seen, visit, &search);
}
