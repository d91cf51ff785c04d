#include "plan/infer_number.h"

enum { INTEGER_BITS = 32, BIGINT_BITS = 64 };
/* DuckDB keeps a decimal of up to 18 digits in 64 bits, and prefers to stay there. */
enum { SHORT_DECIMAL_DIGITS = 18, MOST_DECIMAL_DIGITS = 38 };

const Type *infer_vague(TypeFamily family) {
#define VAGUE(family) [family] = { family, {0}, -1, -1 }
    static const Type types[] = {VAGUE(TYPE_BOOLEAN),  VAGUE(TYPE_INTEGER),  VAGUE(TYPE_DECIMAL),
                                 VAGUE(TYPE_FLOAT),    VAGUE(TYPE_TEXT),     VAGUE(TYPE_BYTES),
                                 VAGUE(TYPE_DATE),     VAGUE(TYPE_TIME),     VAGUE(TYPE_TIMESTAMP),
                                 VAGUE(TYPE_INTERVAL), VAGUE(TYPE_DOCUMENT), VAGUE(TYPE_ARRAY),
                                 VAGUE(TYPE_MAP),      VAGUE(TYPE_STRUCT)};
#undef VAGUE
    return family == TYPE_OTHER ? NULL : &types[family];
}

const Type *infer_small_literal(void) {
    static const Type literal = {TYPE_INTEGER, {0}, INTEGER_BITS, -1};
    return &literal;
}

const Type *infer_named(Plan *plan, const char *spelling) {
    return type_from_text(plan_arena(plan), plan_dialect(plan), str_from(spelling));
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static const Type *decimal(Plan *plan, int precision, int scale) {
    Str spelling = str_format(plan_arena(plan), "decimal(%d,%d)", precision, scale);
    return type_from_text(plan_arena(plan), plan_dialect(plan), spelling);
}

static const Type *double_type(Plan *plan) {
    if (infer_in(plan, IN_BIGQUERY | IN_DATABRICKS))
        return infer_named(plan, infer_in(plan, IN_BIGQUERY) ? "float64" : "double");
    return infer_named(plan, "double precision");
}

static const Type *integer_literal(Plan *plan, int64_t value) {
    if (infer_in(plan, IN_SNOWFLAKE))
        return infer_vague(TYPE_DECIMAL);
    if (value <= INT32_MAX)
        return infer_in(plan, IN_DUCKDB) ? infer_small_literal() : infer_named(plan, "integer");
    /* After a minus sign, the first number past the limit fits again. */
    if (value == (int64_t)INT32_MAX + 1 || infer_in(plan, IN_DUCKDB))
        return infer_vague(TYPE_INTEGER);
    return infer_named(plan, "bigint");
}

const Type *infer_number_literal(Plan *plan, Str spelling) {
    int64_t value;
    if (str_to_int(spelling, &value))
        return value < 0 ? NULL : integer_literal(plan, value);

    size_t point = str_find_char(spelling, '.');
    for (size_t i = 0; i < spelling.len; i++)
        if (i != point && !ascii_is_digit(spelling.ptr[i]))
            return NULL;
    if (point == STR_NOT_FOUND || spelling.len > MOST_DECIMAL_DIGITS)
        return NULL;
    if (infer_in(plan, IN_DUCKDB))
        return decimal(plan, (int)spelling.len - 1, (int)(spelling.len - point) - 1);
    if (infer_in(plan, IN_POSTGRES))
        return infer_named(plan, "numeric");
    /* BigQuery's takes its type from the context, and Athena's is not Trino's. */
    return infer_in(plan, IN_BIGQUERY | IN_TRINO) ? NULL : infer_vague(TYPE_DECIMAL);
}

/* DuckDB's unsigned types and its widest mix with others by rules of their own. */
static bool is_usual_integer(const Type *type) {
    return type == infer_small_literal() ||
           (type_is(type, TYPE_INTEGER) && infer_is_exact(type) && type->name.ptr[0] != 'u');
}

static const Type *wider_integer(Plan *plan, const Type *a, const Type *b) {
    if (!is_usual_integer(a) || !is_usual_integer(b))
        return infer_in(plan, IN_DUCKDB) ? NULL : infer_vague(TYPE_INTEGER);
    if (!infer_is_exact(a) && !infer_is_exact(b))
        return infer_named(plan, "integer");
    if (a->precision == b->precision)
        return infer_is_exact(a) ? a : b;
    const Type *wider = a->precision > b->precision ? a : b;
    return infer_is_exact(wider) ? wider : infer_vague(TYPE_INTEGER);
}

const Type *infer_wider(Plan *plan, const Type *a, const Type *b) {
    if (!infer_is_number(a) || !infer_is_number(b))
        return NULL;
    if (a->family == TYPE_INTEGER && b->family == TYPE_INTEGER)
        return wider_integer(plan, a, b);
    if (type_is_double(a) || type_is_double(b))
        return double_type(plan);
    if (a->family == TYPE_FLOAT || b->family == TYPE_FLOAT)
        return infer_vague(TYPE_FLOAT);
    if (infer_in(plan, IN_POSTGRES))
        return infer_named(plan, "numeric");
    bool usual = (a->family == TYPE_DECIMAL || is_usual_integer(a)) &&
                 (b->family == TYPE_DECIMAL || is_usual_integer(b));
    return usual ? infer_vague(TYPE_DECIMAL) : NULL;
}

typedef struct {
    int whole, scale; /* digits before and after the point */
} Digits;

/* False if they are not known. */
static bool digits_of(const Type *type, Digits *digits) {
    static const struct { int bits, digits; } integers[] = {{8, 3}, {16, 5}, {32, 10}, {64, 19}};
    if (type->family == TYPE_DECIMAL) {
        *digits = (Digits){type->precision - type->scale, type->scale};
        return infer_is_exact(type) && type->precision <= MOST_DECIMAL_DIGITS &&
               type->scale <= type->precision;
    }
    for (size_t i = 0; i < COUNTOF(integers); i++) {
        *digits = (Digits){integers[i].digits, 0};
        if (type->precision == integers[i].bits)
            return true;
    }
    return false;
}

static const Type *duckdb_decimal(Plan *plan, char symbol, const Type *left, const Type *right) {
    Digits a, b;
    if (!digits_of(left, &a) || !digits_of(right, &b))
        return infer_vague(TYPE_DECIMAL);
    int scale = symbol == '*' ? a.scale + b.scale : larger(a.scale, b.scale);
    int precision = scale + (symbol == '*' ? a.whole + b.whole : larger(a.whole, b.whole) + 1);
    /* Where a result outgrows its storage, versions differ in how far they widen it. */
    bool short_inputs = larger(a.whole + a.scale, b.whole + b.scale) <= SHORT_DECIMAL_DIGITS;
    if (precision > (short_inputs ? SHORT_DECIMAL_DIGITS : MOST_DECIMAL_DIGITS))
        return infer_vague(TYPE_DECIMAL);
    return decimal(plan, precision, scale);
}

static const Type *quotient(Plan *plan, const Type *wider) {
    bool to_float = infer_in(plan, IN_DUCKDB) ||
                    (infer_in(plan, IN_BIGQUERY | IN_DATABRICKS) && wider->family != TYPE_DECIMAL);
    if (!to_float)
        return wider;
    return wider == infer_vague(TYPE_FLOAT) ? wider : double_type(plan);
}

static const Type *date_arithmetic(Plan *plan, Str symbol, const Type *left, const Type *right) {
    bool shifts = str_is(symbol, "+") || str_is(symbol, "-");
    if (!shifts || !infer_in(plan, IN_POSTGRES | IN_DUCKDB) || !type_is(left, TYPE_DATE))
        return NULL;
    if (type_is(right, TYPE_DATE))
        return infer_named(plan, infer_in(plan, IN_DUCKDB) ? "bigint" : "integer");
    if (type_is(right, TYPE_INTERVAL))
        return infer_named(plan, "timestamp");
    return type_is(right, TYPE_INTEGER) ? left : NULL;
}

const Type *infer_arithmetic(Plan *plan, Str symbol, const Type *left, const Type *right) {
    const Type *wider = infer_wider(plan, left, right);
    if (!wider)
        return date_arithmetic(plan, symbol, left, right);
    if (str_is(symbol, "/"))
        return quotient(plan, wider);
    if (wider->family != TYPE_DECIMAL || !infer_in(plan, IN_DUCKDB))
        return wider;
    if (str_is(symbol, "%") || str_is(symbol, "//"))
        return NULL;
    return duckdb_decimal(plan, symbol.ptr[0], left, right);
}

static const Type *sum_of_integers(Plan *plan, const Type *input) {
    if (!is_usual_integer(input))
        return NULL;
    if (infer_in(plan, IN_DUCKDB))
        return infer_named(plan, "hugeint");
    bool overflows = infer_in(plan, IN_POSTGRES) && input->precision == BIGINT_BITS;
    return infer_named(plan, overflows ? "numeric" : "bigint");
}

const Type *infer_sum(Plan *plan, const Type *input) {
    if (!infer_is_number(input))
        return NULL;
    if (input->family == TYPE_INTEGER)
        return sum_of_integers(plan, input);
    if (input->family == TYPE_FLOAT)
        return infer_in(plan, IN_POSTGRES | IN_TRINO) ? input : double_type(plan);
    if (infer_in(plan, IN_POSTGRES))
        return infer_named(plan, "numeric");
    if (infer_in(plan, IN_DUCKDB | IN_TRINO) && infer_is_exact(input))
        return decimal(plan, MOST_DECIMAL_DIGITS, input->scale);
    return infer_vague(TYPE_DECIMAL);
}

const Type *infer_average(Plan *plan, const Type *input) {
    if (!infer_is_number(input))
        return NULL;
    if (infer_in(plan, IN_DUCKDB) || type_is_double(input))
        return double_type(plan);
    if (infer_in(plan, IN_POSTGRES))
        return input->family == TYPE_FLOAT ? double_type(plan) : infer_named(plan, "numeric");
    if (input->family == TYPE_INTEGER && !infer_in(plan, IN_REDSHIFT))
        return double_type(plan);
    return infer_vague(input->family);
}

const Type *infer_rounded(Plan *plan, const Type *input) {
    /* Databricks rounds a double down to a bigint, and a whole number's result varies widely. */
    if (type_is(input, TYPE_FLOAT) && !infer_in(plan, IN_DATABRICKS))
        return type_is_double(input) ? input : infer_vague(TYPE_FLOAT);
    if (!type_is(input, TYPE_DECIMAL))
        return NULL;
    return infer_in(plan, IN_POSTGRES) ? infer_named(plan, "numeric") : infer_vague(TYPE_DECIMAL);
}
