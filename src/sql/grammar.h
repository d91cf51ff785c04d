/* grammar.h - which dialect has which piece of syntax, and how tightly its operators bind.
 *
 * The parser takes some syntax that a dialect lacks, but never where that dialect would read the
 * same text in another way. */
#pragma once

#include "sql/dialect.h"

enum { IN_POSTGRES_FAMILY = IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB };

/* Each rule is the set of dialects that have it; test one with dialect_in. */
enum {
    /* Comments and white space */
    HAS_NESTED_COMMENTS = IN_POSTGRES_FAMILY | IN_DATABRICKS,
    HAS_HASH_COMMENTS = IN_BIGQUERY,
    HAS_SLASH_COMMENTS = IN_SNOWFLAKE,
    HAS_CONTINUED_COMMENTS = IN_DATABRICKS, /* a backslash carries `--` over a line's end */
    HAS_UNICODE_SPACES = IN_ALL & ~IN_POSTGRES,
    HAS_PSQL_COMMANDS = IN_POSTGRES | IN_REDSHIFT,

    /* Quotes */
    HAS_BACKTICKS = IN_BIGQUERY | IN_DATABRICKS | IN_TRINO,
    HAS_DOUBLE_QUOTED_STRINGS = IN_BIGQUERY | IN_DATABRICKS,
    HAS_TRIPLE_QUOTES = IN_BIGQUERY,
    HAS_DOLLAR_QUOTES = IN_POSTGRES_FAMILY | IN_SNOWFLAKE | IN_DATABRICKS,
    HAS_DOUBLED_QUOTES = IN_ALL & ~IN_BIGQUERY,
    HAS_UNSETTLED_DOUBLED_QUOTES = IN_DATABRICKS, /* 'a''b' is ab or a'b, by version */
    HAS_BACKSLASH_ESCAPES = IN_SNOWFLAKE | IN_BIGQUERY | IN_REDSHIFT | IN_DATABRICKS,
    HAS_BACKSLASH_IN_ALL_QUOTES = IN_BIGQUERY, /* even in a name or a raw string, \' ends nothing */
    HAS_BYTES_PREFIX = IN_BIGQUERY,            /* elsewhere b'..' is bits */
    HAS_ADJACENT_STRINGS = IN_BIGQUERY | IN_DATABRICKS,
    HAS_CONTINUED_STRINGS = IN_POSTGRES_FAMILY, /* adjacent, with a line break between */
    HAS_STRING_ALIASES = IN_DUCKDB,

    /* Other tokens */
    HAS_RADIX_NUMBERS = IN_BIGQUERY | IN_POSTGRES | IN_TRINO,
    HAS_DIGIT_SEPARATORS = IN_POSTGRES | IN_DUCKDB | IN_TRINO,
    HAS_NUMBER_SUFFIXES = IN_DATABRICKS, /* 1L; and 1st is a name */
    HAS_USER_OPERATORS = IN_POSTGRES_FAMILY,
    HAS_AT_PARAMETERS = IN_BIGQUERY,
    HAS_STAGES = IN_SNOWFLAKE,
    HAS_CASE_IN_DATA = IN_BIGQUERY | IN_DUCKDB | IN_DATABRICKS, /* a field's case can be seen */

    /* Expressions */
    HAS_VARIANT_PATHS = IN_SNOWFLAKE | IN_DATABRICKS,
    HAS_FIELDS_AS_PATHS = IN_SNOWFLAKE, /* `v[0].a` is `v[0]:a` */
    HAS_SLICES = IN_POSTGRES_FAMILY,
    HAS_SUBSCRIPT_MODES = IN_BIGQUERY,
    HAS_ARRAY_TYPE_SUFFIXES = IN_POSTGRES_FAMILY,
    HAS_ANGLE_CONSTRUCTORS = IN_BIGQUERY,
    HAS_BRACE_STRUCTS = IN_DUCKDB, /* elsewhere the keys in braces are expressions */
    HAS_ARROW_LAMBDAS = IN_SNOWFLAKE | IN_DATABRICKS | IN_TRINO,
    HAS_LAMBDAS_BY_FUNCTION = IN_DUCKDB, /* elsewhere than in these functions, `->` reads JSON */
    HAS_METHOD_CALLS = IN_DUCKDB | IN_BIGQUERY,
    HAS_BANG_AS_NOT = IN_DATABRICKS,
    HAS_QUANTIFIED_COMPARISONS = IN_ALL & ~IN_DATABRICKS, /* where any() is an aggregate */
    HAS_IN_WITHOUT_PARENTHESES = IN_DUCKDB,
    HAS_IN_DOUBLE_PARENTHESES = IN_POSTGRES_FAMILY, /* `in ((select ..))` is not a list of one */
    HAS_INTERVAL_EXPRESSIONS = IN_BIGQUERY,
    HAS_INTERVAL_PARENTHESES = IN_DUCKDB,
    HAS_INTERVAL_LISTS = IN_DATABRICKS,
    HAS_MORE_INTERVAL_UNITS = IN_ALL & ~(IN_POSTGRES | IN_TRINO),
    HAS_ARRAY_BRACKETS =
        IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS), /* else array[1] is a subscript */
    HAS_ARRAY_SUBQUERIES = IN_POSTGRES | IN_DUCKDB | IN_BIGQUERY,
    HAS_FILTER_WITHOUT_WHERE = IN_DUCKDB,
    HAS_POSTFIX_NOT_NULL = IN_DUCKDB,
    HAS_BARE_ARRAYS = IN_SNOWFLAKE | IN_BIGQUERY | IN_DUCKDB,
    HAS_VARIADIC = IN_POSTGRES,
    HAS_MATRICES = IN_POSTGRES, /* a[1:2][1] is one subscript, unlike (a[1:2])[1] */
    HAS_PYTHON_PLACEHOLDERS = IN_POSTGRES | IN_REDSHIFT, /* %s, %(name)s and {name} */
    HAS_INSTANCE_METHODS = IN_SNOWFLAKE,                 /* model!predict(..) */
    HAS_BETWEEN_SYMMETRIC = IN_POSTGRES | IN_DUCKDB,
    HAS_COLUMN_POSITIONS = IN_DUCKDB, /* #1 */

    /* Queries */
    HAS_TRAILING_COMMAS = IN_SNOWFLAKE | IN_BIGQUERY | IN_DUCKDB, /* after columns and CTEs */
    HAS_TRAILING_COMMAS_ANYWHERE = IN_DUCKDB,
    HAS_EMPTY_SELECT_LIST = IN_POSTGRES,
    HAS_PREFIX_ALIASES = IN_DUCKDB,
    HAS_FROM_FIRST = IN_DUCKDB | IN_BIGQUERY | IN_DATABRICKS,
    HAS_PIVOT_STATEMENTS = IN_DUCKDB,
    HAS_STAR_EXCEPT = IN_BIGQUERY | IN_DATABRICKS,
    HAS_STAR_EXCLUDE = IN_SNOWFLAKE | IN_DUCKDB,
    HAS_STAR_ILIKE = IN_SNOWFLAKE,
    HAS_LIST_EXCLUDE = IN_REDSHIFT,
    HAS_GROUP_BY_ALL = IN_ALL & ~IN_TRINO, /* where it means a column of that name */
    HAS_ORDER_BY_ALL = IN_SNOWFLAKE | IN_DUCKDB | IN_DATABRICKS,
    HAS_LIMIT_PERCENT = IN_DUCKDB,
    HAS_BARE_VALUES = IN_DATABRICKS | IN_TRINO, /* values 1, 2 */
    HAS_CONNECT_BY = IN_SNOWFLAKE | IN_REDSHIFT,
    HAS_CTE_WITHOUT_AS = IN_DATABRICKS | IN_SNOWFLAKE,
    HAS_VALUES_ALIAS = IN_DATABRICKS, /* values (1) as t (a), as a query */
    HAS_SET_MODES = IN_BIGQUERY,      /* full union all by name */

    /* FROM */
    HAS_TIGHT_COMMA = IN_BIGQUERY, /* a comma binds like any join, not looser */
    /* A comma is looser, yet a later join's ON sees what is before it. */
    HAS_TRANSPARENT_COMMA = IN_SNOWFLAKE,
    HAS_OPTIONAL_JOIN_CONDITIONS = IN_SNOWFLAKE | IN_BIGQUERY | IN_DATABRICKS,
    HAS_DASHED_TABLE_NAMES = IN_BIGQUERY,
    HAS_DOTS_IN_QUOTED_PATHS = IN_BIGQUERY,
    HAS_OMITTED_SCHEMA = IN_SNOWFLAKE, /* db..t */
    HAS_HASH_TABLE_NAMES = IN_REDSHIFT,
    HAS_AT_INDEX = IN_REDSHIFT, /* from t, t.items as item at position */
    HAS_EQUALS_ARGUMENTS = IN_DUCKDB,
    HAS_STREAMS = IN_DATABRICKS,
    HAS_SAMPLE_KEYWORD = IN_SNOWFLAKE,
    HAS_TIME_TRAVEL_CALLS = IN_SNOWFLAKE | IN_DUCKDB,

    /* Scripts */
    HAS_BARE_RETYPE = IN_SNOWFLAKE, /* alter column a varchar(9) */
    HAS_SCRIPT_BLOCKS = IN_SNOWFLAKE | IN_BIGQUERY | IN_DATABRICKS,
};

/* Operators that bind alike in every dialect share a level. */
typedef enum {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_IS,
    LEVEL_EQUAL,   /* = < > */
    LEVEL_UNEQUAL, /* <> <= >= */
    LEVEL_LIKE,    /* LIKE, BETWEEN, IN and their kin */
    LEVEL_ARROW,
    LEVEL_MATCH, /* ~, !~*, ~~ and so on */
    LEVEL_OTHER, /* any other symbol */
    LEVEL_CONCAT,
    LEVEL_BIT_OR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_CARET,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_ZONE,
    LEVEL_COLLATE,
    LEVEL_SIGN,
    LEVEL_PREFIX, /* ~, and any other symbol before its operand */
    LEVEL_COUNT,
} GrammarLevel;

typedef struct {
    unsigned dialects;
    uint8_t power[LEVEL_COUNT];  /* higher binds tighter; 0 if the dialect has no such operator */
    const char *string_prefixes; /* letters that may precede a string's quote */
    const char *escapes;         /* letters with a meaning after a backslash */
    const char *kept_escapes;    /* characters before which a backslash stays */
} Grammar;

const Grammar *grammar_of(const Dialect *dialect);
/* False where the dialect's manual is silent, or its versions differ, on which binds tighter. */
bool grammar_settles(const Dialect *dialect, GrammarLevel one, GrammarLevel other);
