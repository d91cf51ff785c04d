/* table.h - the form in which built-in functions are listed.
 *
 * Invariant: a name is listed once for a dialect, and only if that dialect or a well-known
 * extension has it. Any other name is free for a user's function, of which nothing is promised.
 * Invariant: a trait holds for every overload. When in doubt, list a name with fewer traits. */
#pragma once

#include "sql/functions.h"

/* The usual sets of traits. */
enum {
    PURE = FN_SCALAR | FN_STABLE, /* but may turn a NULL into a value */
    STRICT = PURE | FN_STRICT,
    SESSION = PURE | FN_CLOCK,
    SESSION_WORD = SESSION | FN_BARE,
    VOLATILE = FN_SCALAR,

    ORDERED_AGGREGATE = FN_AGGREGATE | FN_STABLE, /* the order of its rows may show */
    AGGREGATE = ORDERED_AGGREGATE | FN_ORDER_FREE,
    STATISTIC = AGGREGATE | FN_SKIPS_NULLS,
    EXTREME = STATISTIC | FN_DUPLICATE_FREE,

    FRAMED_WINDOW = FN_WINDOW | FN_STABLE,
    POSITION_WINDOW = FRAMED_WINDOW | FN_IGNORES_FRAME,
    RANK_WINDOW = POSITION_WINDOW | FN_ORDER_FREE,

    ROWS = FN_SET | FN_STABLE,
    OUTSIDE_ROWS = ROWS | FN_CLOCK, /* from a file or a service, which may change between queries */
};

/* For `keyword_arguments`. */
enum { WORD_FIRST = 1 << 0, WORD_SECOND = 1 << 1, WORD_THIRD = 1 << 2 };

/* Lists of names are separated by commas. */
typedef struct {
    unsigned traits;
    const char *names;
    unsigned keyword_arguments;
    unsigned except; /* dialects of its table for which the row does not hold */
} FunctionRow;

/* A synonym has the traits of the function it stands for, but is never written bare. */
typedef struct {
    const char *same_as;
    const char *names;
} SynonymRow;

typedef struct {
    unsigned dialects;
    const FunctionRow *rows;
    size_t row_count;
    const SynonymRow *synonyms;
    size_t synonym_count;
} FunctionTable;

extern const FunctionTable function_table_common, function_table_snowflake, function_table_bigquery,
    function_table_postgres, function_table_redshift, function_table_duckdb,
    function_table_databricks, function_table_trino;

/* Names that a dialect lacks are passed over, and a synonym has the result of its target. */
typedef struct {
    unsigned dialects;
    FunctionResult result;
    const char *type;
    const char *names;
} ResultRow;

/* NULL past the last. */
const ResultRow *function_result_at(size_t index);
