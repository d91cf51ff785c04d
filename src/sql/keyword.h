/* keyword.h - the words and symbols that the parser knows by number.
 *
 * A word is a keyword only in the dialects that know it, so `from a semi join b` has an alias in
 * Postgres and a semi join in DuckDB. Rare words are not here; the parser reads their text. */
#pragma once

#include "sql/grammar.h"

typedef enum {
    KEYWORD_PLAIN,  /* may be an alias without AS */
    KEYWORD_CALL,   /* the same, and calls a function without parentheses */
    KEYWORD_STOP,   /* continues what precedes it, so it is not taken for an alias */
    KEYWORD_CLAUSE, /* the same, and ends a list */
} KeywordRole;

/* In alphabetical order: the role, the dialects that know the word, and those in which it cannot
 * start a name. */
// clang-format off
#define KEYWORD_WORDS(X) \
    X(ALL, "all", PLAIN, IN_ALL, IN_ALL & ~(IN_DATABRICKS | IN_TRINO)) \
    X(AND, "and", STOP, IN_ALL, IN_ALL) \
    X(ANTI, "anti", STOP, IN_DUCKDB | IN_DATABRICKS, 0) \
    X(ANY, "any", PLAIN, IN_ALL, 0) \
    X(ARRAY, "array", PLAIN, IN_ALL, 0) \
    X(AS, "as", STOP, IN_ALL, IN_ALL) \
    X(ASC, "asc", STOP, IN_ALL, IN_POSTGRES_FAMILY | IN_BIGQUERY) \
    X(ASOF, "asof", STOP, IN_SNOWFLAKE | IN_DUCKDB, 0) \
    X(AT, "at", PLAIN, IN_ALL, 0) \
    X(BETWEEN, "between", STOP, IN_ALL, IN_SNOWFLAKE | IN_BIGQUERY | IN_TRINO) \
    X(BY, "by", PLAIN, IN_ALL, 0) \
    X(CASE, "case", PLAIN, IN_ALL, IN_ALL) \
    X(CAST, "cast", PLAIN, IN_ALL, 0) \
    X(CLUSTER, "cluster", CLAUSE, IN_DATABRICKS, 0) \
    X(COLLATE, "collate", STOP, IN_ALL, IN_POSTGRES_FAMILY) \
    X(CONNECT, "connect", CLAUSE, IN_SNOWFLAKE | IN_REDSHIFT, IN_SNOWFLAKE) \
    X(CROSS, "cross", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(CUBE, "cube", PLAIN, IN_ALL, 0) \
    X(CURRENT_CATALOG, "current_catalog", CALL, IN_POSTGRES | IN_DUCKDB | IN_TRINO, 0) \
    X(CURRENT_DATE, "current_date", CALL, IN_ALL, 0) \
    X(CURRENT_DATETIME, "current_datetime", CALL, IN_BIGQUERY, 0) \
    X(CURRENT_ROLE, "current_role", CALL, IN_POSTGRES | IN_DUCKDB | IN_TRINO, 0) \
    X(CURRENT_SCHEMA, "current_schema", CALL, IN_POSTGRES_FAMILY | IN_TRINO, 0) \
    X(CURRENT_TIME, "current_time", CALL, IN_ALL, 0) \
    X(CURRENT_TIMESTAMP, "current_timestamp", CALL, IN_ALL, 0) \
    X(CURRENT_USER, "current_user", CALL, IN_ALL & ~IN_BIGQUERY, 0) \
    X(DEFAULT, "default", PLAIN, IN_ALL, 0) \
    X(DESC, "desc", STOP, IN_ALL, IN_POSTGRES_FAMILY | IN_BIGQUERY) \
    X(DISTINCT, "distinct", STOP, IN_ALL, IN_ALL) \
    X(DISTRIBUTE, "distribute", CLAUSE, IN_DATABRICKS, 0) \
    X(DIV, "div", STOP, IN_DATABRICKS, 0) \
    X(ELSE, "else", STOP, IN_ALL, IN_ALL) \
    X(END, "end", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(EXCEPT, "except", CLAUSE, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(EXCLUDE, "exclude", PLAIN, IN_ALL, 0) \
    X(EXISTS, "exists", PLAIN, IN_ALL, 0) \
    X(FALSE, "false", PLAIN, IN_ALL, IN_ALL) \
    X(FETCH, "fetch", CLAUSE, IN_ALL, IN_POSTGRES_FAMILY | IN_BIGQUERY) \
    X(FILTER, "filter", PLAIN, IN_ALL, 0) \
    X(FOR, "for", CLAUSE, IN_ALL, IN_ALL & ~IN_DATABRICKS) \
    X(FROM, "from", CLAUSE, IN_ALL, IN_ALL) \
    X(FULL, "full", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(GLOB, "glob", STOP, IN_DUCKDB, 0) \
    X(GROUP, "group", CLAUSE, IN_ALL, IN_ALL & ~IN_DATABRICKS) \
    X(GROUPING, "grouping", PLAIN, IN_ALL, 0) \
    X(HAVING, "having", CLAUSE, IN_ALL, IN_ALL) \
    X(IDENTIFIER, "identifier", PLAIN, IN_SNOWFLAKE | IN_DATABRICKS, 0) \
    X(IGNORE, "ignore", PLAIN, IN_ALL, 0) \
    X(ILIKE, "ilike", STOP, IN_ALL & ~(IN_BIGQUERY | IN_TRINO), 0) \
    X(IN, "in", STOP, IN_ALL, IN_ALL) \
    X(INNER, "inner", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(INTERSECT, "intersect", CLAUSE, IN_ALL, IN_ALL) \
    X(INTERVAL, "interval", PLAIN, IN_ALL, 0) \
    X(INTO, "into", CLAUSE, IN_ALL, IN_ALL) \
    X(IS, "is", STOP, IN_ALL, IN_ALL) \
    X(ISNULL, "isnull", STOP, IN_POSTGRES_FAMILY, 0) \
    X(JOIN, "join", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(LAMBDA, "lambda", PLAIN, IN_DUCKDB, 0) \
    X(LATERAL, "lateral", STOP, IN_ALL & ~IN_BIGQUERY, 0) \
    X(LEFT, "left", STOP, IN_ALL, 0) \
    X(LIKE, "like", STOP, IN_ALL, 0) \
    X(LIMIT, "limit", CLAUSE, IN_ALL, IN_POSTGRES_FAMILY | IN_BIGQUERY) \
    X(LOCALTIME, "localtime", CALL, IN_ALL & ~(IN_BIGQUERY | IN_DATABRICKS), 0) \
    X(LOCALTIMESTAMP, "localtimestamp", CALL, IN_ALL & ~(IN_BIGQUERY | IN_DATABRICKS), 0) \
    X(MAP, "map", PLAIN, IN_DUCKDB, 0) \
    X(MINUS, "minus", CLAUSE, IN_SNOWFLAKE | IN_REDSHIFT | IN_DATABRICKS, IN_SNOWFLAKE | IN_REDSHIFT) \
    X(NATURAL, "natural", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(NOT, "not", PLAIN, IN_ALL, IN_ALL) \
    X(NOTNULL, "notnull", STOP, IN_POSTGRES_FAMILY, 0) \
    X(NULL, "null", PLAIN, IN_ALL, IN_ALL) \
    X(NULLS, "nulls", PLAIN, IN_ALL, 0) \
    X(OFFSET, "offset", CLAUSE, IN_ALL, IN_POSTGRES_FAMILY) \
    X(ON, "on", CLAUSE, IN_ALL, IN_ALL) \
    X(ONLY, "only", PLAIN, IN_POSTGRES, IN_POSTGRES) \
    X(OPERATOR, "operator", PLAIN, IN_POSTGRES, 0) \
    X(OR, "or", STOP, IN_ALL, IN_ALL) \
    X(ORDER, "order", CLAUSE, IN_ALL, IN_ALL & ~IN_DATABRICKS) \
    X(OUTER, "outer", STOP, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(OVER, "over", PLAIN, IN_ALL, 0) \
    X(OVERLAPS, "overlaps", STOP, IN_POSTGRES_FAMILY, 0) \
    X(PARTITION, "partition", PLAIN, IN_ALL, 0) \
    X(PIVOT, "pivot", PLAIN, IN_ALL & ~(IN_POSTGRES | IN_TRINO), 0) \
    X(POSITIONAL, "positional", STOP, IN_DUCKDB, 0) \
    X(QUALIFY, "qualify", CLAUSE, IN_ALL & ~(IN_POSTGRES | IN_TRINO), IN_SNOWFLAKE | IN_DUCKDB) \
    X(RANGE, "range", PLAIN, IN_ALL, 0) \
    X(REGEXP, "regexp", STOP, IN_SNOWFLAKE | IN_DATABRICKS, 0) \
    X(RESPECT, "respect", PLAIN, IN_ALL, 0) \
    X(RETURNING, "returning", CLAUSE, IN_POSTGRES_FAMILY, IN_POSTGRES_FAMILY) \
    X(RIGHT, "right", STOP, IN_ALL, 0) \
    X(RLIKE, "rlike", STOP, IN_SNOWFLAKE | IN_DATABRICKS, 0) \
    X(ROLLUP, "rollup", PLAIN, IN_ALL, 0) \
    X(ROWS, "rows", PLAIN, IN_ALL, 0) \
    X(SAFE_CAST, "safe_cast", PLAIN, IN_BIGQUERY, 0) \
    X(SELECT, "select", CLAUSE, IN_ALL, IN_ALL) \
    X(SEMI, "semi", STOP, IN_DUCKDB | IN_DATABRICKS, 0) \
    X(SESSION_USER, "session_user", CALL, IN_POSTGRES_FAMILY | IN_DATABRICKS, 0) \
    X(SET, "set", STOP, IN_ALL, 0) \
    X(SIMILAR, "similar", STOP, IN_POSTGRES_FAMILY, 0) \
    X(SOME, "some", PLAIN, IN_ALL, 0) \
    X(SORT, "sort", CLAUSE, IN_DATABRICKS, 0) \
    X(START, "start", PLAIN, IN_SNOWFLAKE | IN_REDSHIFT, 0) \
    X(STRUCT, "struct", PLAIN, IN_BIGQUERY | IN_DATABRICKS, 0) \
    X(SYSDATE, "sysdate", CALL, IN_REDSHIFT, 0) \
    X(TABLE, "table", PLAIN, IN_ALL, IN_POSTGRES_FAMILY | IN_SNOWFLAKE | IN_TRINO) \
    X(TABLESAMPLE, "tablesample", STOP, IN_ALL, 0) \
    X(THEN, "then", STOP, IN_ALL, IN_ALL) \
    X(TOP, "top", PLAIN, IN_SNOWFLAKE | IN_REDSHIFT, 0) \
    X(TRUE, "true", PLAIN, IN_ALL, IN_ALL) \
    X(TRY_CAST, "try_cast", PLAIN, IN_ALL & ~(IN_POSTGRES | IN_BIGQUERY), 0) \
    X(UNION, "union", CLAUSE, IN_ALL, IN_ALL) \
    X(UNNEST, "unnest", PLAIN, IN_ALL, 0) \
    X(UNPIVOT, "unpivot", PLAIN, IN_ALL & ~(IN_POSTGRES | IN_TRINO), 0) \
    X(USER, "user", CALL, IN_POSTGRES | IN_REDSHIFT, 0) \
    X(USING, "using", CLAUSE, IN_ALL, IN_ALL & ~(IN_SNOWFLAKE | IN_DATABRICKS)) \
    X(VALUES, "values", PLAIN, IN_ALL & ~IN_BIGQUERY, 0) \
    X(WHEN, "when", CLAUSE, IN_ALL, IN_ALL) \
    X(WHERE, "where", CLAUSE, IN_ALL, IN_ALL) \
    X(WINDOW, "window", CLAUSE, IN_ALL, IN_POSTGRES | IN_DUCKDB | IN_BIGQUERY) \
    X(WITH, "with", CLAUSE, IN_ALL, IN_ALL) \
    X(WITHIN, "within", PLAIN, IN_ALL, 0)
// clang-format on

/* A symbol of one character is its own code, as in '('. */
enum {
    KW_NONE = 0,
    KW_ARROW = 128,  /* -> */
    KW_NAMES,        /* => or := */
    KW_DOUBLE_COLON, /* :: */
    KW_TRY_COLONS,   /* ?:: */
    KW_PIPE,         /* |> */
    KW_CONCAT,       /* || */
    KW_UNEQUAL,      /* <> or != */
    KW_AT_MOST,      /* <= */
    KW_AT_LEAST,     /* >= */
    KW_NULL_SAFE,    /* <=> */
    KW_SHIFT,        /* <<, >> or >>> */
    KW_POWER,        /* two stars */
    KW_FLOOR_DIVIDE, /* two slashes */
#define X(name, text, role, known, reserved) KW_##name,
    KEYWORD_WORDS(X)
#undef X
        KEYWORD_COUNT
};

typedef uint16_t Keyword;

/* The words of one dialect. Built on first use, then constant until the process ends. */
typedef struct KeywordIndex KeywordIndex;

const KeywordIndex *keyword_index(const Dialect *dialect);
/* For the text of a TOKEN_WORD, in any case. KW_NONE if the dialect has no such word. */
Keyword keyword_find_word(const KeywordIndex *index, Str word);
/* The longest symbol that `text` starts with, and its length. */
Keyword keyword_find_symbol(const Dialect *dialect, Str text, size_t *len);
/* A word in lower case; NULL for anything else. */
const char *keyword_text(Keyword keyword);
KeywordRole keyword_role(Keyword keyword);
bool keyword_is_reserved(const Dialect *dialect, Keyword keyword);
