/* One function under several spellings: operators, keywords among the arguments, and defaults. */
#include "plan/normal/rules.h"

enum { POSTGRES_AND_DUCKDB = IN_POSTGRES | IN_DUCKDB, MOST_WORDS = 5 };

/* A pattern lists arguments, separated by spaces. A digit is any value and a word is that keyword.
 * After an equals sign comes a literal: a number, a string, or null. */
typedef struct {
    unsigned dialects;
    const char *name, *pattern;
    const char *same_name, *same_pattern;
} Spelling;

/* No result leads back to its own spelling. */
static const Spelling spellings[] = {
    {POSTGRES_AND_DUCKDB, "~~", "1 2", "like", "1 2"},
    {POSTGRES_AND_DUCKDB, "~~*", "1 2", "ilike", "1 2"},
    {POSTGRES_AND_DUCKDB, "^@", "1 2", "starts_with", "1 2"},
    {POSTGRES_AND_DUCKDB, "@", "1", "abs", "1"},
    {POSTGRES_AND_DUCKDB, "^", "1 2", "power", "1 2"},
    {IN_DUCKDB, "**", "1 2", "power", "1 2"},
    {IN_DUCKDB, "similar to", "1 2", "regexp_full_match", "1 2"},
    {IN_DUCKDB, "~", "1 2", "regexp_full_match", "1 2"},
    {POSTGRES_AND_DUCKDB | IN_SNOWFLAKE | IN_DATABRICKS | IN_TRINO, "mod", "1 2", "%", "1 2"},
    {IN_DUCKDB, "date_add", "1 2", "+", "1 2"},
    {IN_DUCKDB, "log10", "1", "log", "1"},

    {IN_ALL, "substring", "1 from 2 for 3", "substring", "1 2 3"},
    {IN_ALL, "substring", "1 from 2", "substring", "1 2"},
    {IN_ALL, "trim", "both from 1", "trim", "1"},
    {IN_ALL, "trim", "leading from 1", "ltrim", "1"},
    {IN_ALL, "trim", "trailing from 1", "rtrim", "1"},
    {POSTGRES_AND_DUCKDB, "trim", "both 2 from 1", "trim", "1 2"},
    {POSTGRES_AND_DUCKDB, "trim", "2 from 1", "trim", "1 2"},
    {POSTGRES_AND_DUCKDB, "trim", "leading 2 from 1", "ltrim", "1 2"},
    {POSTGRES_AND_DUCKDB, "trim", "trailing 2 from 1", "rtrim", "1 2"},
    {IN_DUCKDB, "position", "2 in 1", "instr", "1 2"},
    {IN_SNOWFLAKE, "position", "1 in 2", "position", "1 2"},

    /* In Postgres, extract gives a numeric and date_part a float. */
    {IN_DUCKDB | IN_SNOWFLAKE, "extract", "1 from 2", "date_part", "1 2"},
    {IN_DUCKDB | IN_SNOWFLAKE, "year", "1", "date_part", "year 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "quarter", "1", "date_part", "quarter 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "month", "1", "date_part", "month 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "week", "1", "date_part", "week 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "day", "1", "date_part", "day 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "hour", "1", "date_part", "hour 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "minute", "1", "date_part", "minute 1"},
    {IN_DUCKDB | IN_SNOWFLAKE, "second", "1", "date_part", "second 1"},

    {IN_DUCKDB | IN_SNOWFLAKE | IN_BIGQUERY, "round", "1 =0", "round", "1"},
    {IN_ALL, "lag", "1 2 =null", "lag", "1 2"},
    {IN_ALL, "lag", "1 =1", "lag", "1"},
    {IN_ALL, "lead", "1 2 =null", "lead", "1 2"},
    {IN_ALL, "lead", "1 =1", "lead", "1"},
    {IN_DUCKDB | IN_BIGQUERY, "string_agg", "1 =,", "string_agg", "1"},
};

static bool is_literal_spelled(const Norm *n, const Node *value, Str text) {
    if (str_is(text, "null"))
        return value == n->null;
    int64_t number;
    LiteralKind kind = str_to_int(text, &number) ? LITERAL_NUMBER : LITERAL_STRING;
    return node_is(value, EXPR_LITERAL, kind) && str_eq(value->head.name, text);
}

/* Fills `values` by their digits. Returns how many arguments the pattern took, or 0 if it does not
 * match all but the trailing modifiers. */
static size_t match(const Norm *n, const Node *call, const char *pattern, const Node **values) {
    size_t count = 0;
    for (Str rest = str_from(pattern); rest.len; count++) {
        Str word = str_take_until(&rest, ' ');
        const Node *arg = count < call->count ? call->args[count] : NULL;
        if (!arg || node_kind(arg) == EXPR_MODIFIER)
            return 0;
        if (ascii_is_digit(word.ptr[0]))
            values[word.ptr[0] - '0'] = arg;
        else if (word.ptr[0] == '='
                     ? !is_literal_spelled(n, arg, str_slice(word, 1, word.len))
                     : node_kind(arg) != EXPR_KEYWORD || !str_eq(arg->head.name, word))
            return 0;
    }
    bool is_whole = count == call->count || (node_kind(call->args[count]) == EXPR_MODIFIER &&
                                             call->args[count]->head.op != MODIFIER_NAMED);
    return is_whole ? count : 0;
}

const Node *call_named(Norm *n, Str name, const Node *const *args, size_t count) {
    bool is_operator = (name.len && !ascii_is_letter(name.ptr[0])) || str_is(name, "like") ||
                       str_is(name, "ilike");
    CallSyntax syntax = is_operator && count == 2 ? CALL_INFIX : CALL_FUNCTION;
    return node_call(n->plan, syntax, name, args, count);
}

static const Node *respell(Norm *n, const Node *call, const Spelling *spelling) {
    const Node *values[MOST_WORDS + 1];
    size_t matched = match(n, call, spelling->pattern, values);
    if (!matched)
        return NULL;
    NodeVec args = {0};
    for (Str rest = str_from(spelling->same_pattern); rest.len;) {
        Str word = str_take_until(&rest, ' ');
        const Node *arg =
            ascii_is_digit(word.ptr[0]) ? values[word.ptr[0] - '0'] : node_keyword(n->plan, word);
        vec_push(n->arena, &args, arg);
    }
    for (size_t i = matched; i < call->count; i++)
        vec_push(n->arena, &args, call->args[i]);
    return call_named(n, str_from(spelling->same_name), args.items, args.len);
}

/* date(x) => CAST(x AS DATE) */
static const Node *date_as_cast(Norm *n, const Node *call) {
    if (!dialect_in(n->dialect, IN_DUCKDB) || !call_is(call, "date") || call->count != 1 ||
        node_kind(call->args[0]) == EXPR_MODIFIER)
        return NULL;
    return node_cast(n->plan, CAST_PLAIN, call->args[0],
                     type_from_text(n->arena, n->dialect, STR("date")));
}

/* DuckDB and Postgres take a date part as a string, in any case and with its synonyms. */
static const Node *name_date_part(Norm *n, const Node *call) {
    static const char *const takers[] = {"date_part", "date_trunc", "date_diff", "date_sub"};
    if (!dialect_in(n->dialect, POSTGRES_AND_DUCKDB) || call->count < 2 ||
        !node_is(call->args[0], EXPR_LITERAL, LITERAL_STRING) ||
        !str_is_among(call->head.name, takers, COUNTOF(takers)))
        return NULL;
    Str part = date_part_find(n->dialect, call->args[0]->head.name);
    return part.len ? node_with_arg(n->plan, call, 0, node_keyword(n->plan, part)) : NULL;
}

/* a !~~ b => NOT (a LIKE b) */
static const Node *negated_like(Norm *n, const Node *call) {
    if (call->count != 2 || !(call_is(call, "!~~") || call_is(call, "!~~*")))
        return NULL;
    Str name = call_is(call, "!~~") ? STR("like") : STR("ilike");
    return NODE(n->plan, EXPR_NOT, 0, call_named(n, name, call->args, call->count));
}

/* The constructors that DuckDB has both as syntax and as functions. */
static const Node *constructor_syntax(Norm *n, const Node *call) {
    if (!dialect_in(n->dialect, IN_DUCKDB))
        return NULL;
    if (call_is(call, "list_value"))
        return node_call(n->plan, CALL_ARRAY, STR("array"), call->args, call->count);
    if (call_is(call, "struct_pack"))
        return node_call(n->plan, CALL_ROW, STR("struct"), call->args, call->count);
    return NULL;
}

/* x = ANY (ARRAY[a, b]) => x IN (a, b), for numbers: strings in an array are text already. */
static const Node *any_as_in(Norm *n, const Node *call) {
    if (!call_is(call, "= any") || call->count != 2 ||
        !node_is(call->args[1], EXPR_CALL, CALL_ARRAY) || call->args[1]->count == 0)
        return NULL;
    NodeVec args = {0};
    vec_push(n->arena, &args, call->args[0]);
    nodevec_add_args(n->plan, &args, call->args[1]);
    for (size_t i = 0; i < args.len; i++)
        if (!expr_is_exact_number(n, args.items[i]))
            return NULL;
    return node_make(n->plan, (NodeHead){.kind = EXPR_IN}, args.items, args.len);
}

const Node *spelling_replace(Norm *n, const Node *call) {
    if (!call->head.function)
        return NULL;
    for (size_t i = 0; i < COUNTOF(spellings); i++) {
        const Spelling *spelling = &spellings[i];
        const Node *same = NULL;
        if (dialect_in(n->dialect, spelling->dialects) && str_is(call->head.name, spelling->name))
            same = respell(n, call, spelling);
        if (same)
            return same;
    }
    static const Node *(*const others[])(Norm *, const Node *) = {
        name_date_part, negated_like, any_as_in, date_as_cast, constructor_syntax,
    };
    const Node *same = NULL;
    for (size_t i = 0; i < COUNTOF(others) && !same; i++)
        same = others[i](n, call);
    return same;
}
