/* dialect.h - how the SQL dialects differ, as a table.
 *
 * Syntax and name resolution have tables of their own, in sql/grammar.h and plan/bind/rules.h. */
#pragma once

#include "base/str.h"

/* One bit for each dialect, for tables whose rows hold in several. */
enum {
    IN_SNOWFLAKE = 1 << 0,
    IN_BIGQUERY = 1 << 1,
    IN_POSTGRES = 1 << 2,
    IN_REDSHIFT = 1 << 3,
    IN_DUCKDB = 1 << 4,
    IN_DATABRICKS = 1 << 5,
    IN_TRINO = 1 << 6,
    DIALECT_COUNT = 7,
    IN_ALL = (1 << DIALECT_COUNT) - 1,
};

typedef enum {
    CASE_IGNORED,     /* quoted or not, case does not matter */
    CASE_FOLDS_LOWER, /* a bare name is lower case; a quoted one is exact */
    CASE_FOLDS_UPPER, /* a bare name is upper case; a quoted one is exact */
    CASE_EXACT,       /* quoted or not, case matters */
} NameCase;

typedef struct {
    const char *name;
    unsigned bit;               /* its IN_ bit */
    const char *default_schema; /* what a bare table name means; NULL if there is none */
    char quote;                 /* the usual quote around a name */
    NameCase column_case, table_case;
} Dialect;

/* Also takes the other names of a dialect, such as "spark" and "athena". NULL if unknown. */
const Dialect *dialect_find(Str name);
/* The dialects in a fixed order. NULL past the last. */
const Dialect *dialect_at(size_t index);

/* The key under which a name is looked up: two spellings name the same thing exactly when their
 * keys are equal. A name that could be written bare has its lower-case spelling as its key. */
Str dialect_column_key(Arena *out, const Dialect *dialect, Str name, bool quoted);
Str dialect_table_key(Arena *out, const Dialect *dialect, Str name, bool quoted);

/* Below DIALECT_COUNT, for a table that has an entry for each dialect. */
static inline size_t dialect_position(const Dialect *dialect) {
    return (size_t)__builtin_ctz(dialect->bit);
}

static inline bool dialect_in(const Dialect *dialect, unsigned bits) {
    return (dialect->bit & bits) != 0;
}
