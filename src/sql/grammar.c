#include "sql/grammar.h"

#include <assert.h>

// clang-format off
#define LOGIC_POWERS [LEVEL_OR] = 1, [LEVEL_AND] = 2, [LEVEL_NOT] = 3

#define POSTGRES_POWERS {                                                                          \
    LOGIC_POWERS,                                                                                  \
    [LEVEL_IS] = 4,                                                                                \
    [LEVEL_EQUAL] = 5, [LEVEL_UNEQUAL] = 5,                                                        \
    [LEVEL_LIKE] = 6,                                                                              \
    [LEVEL_OTHER] = 7, [LEVEL_ARROW] = 7, [LEVEL_CONCAT] = 7, [LEVEL_SHIFT] = 7,                   \
    [LEVEL_BIT_OR] = 7, [LEVEL_BIT_AND] = 7, [LEVEL_PREFIX] = 7, [LEVEL_MATCH] = 7,                \
    [LEVEL_ADD] = 8,                                                                               \
    [LEVEL_MULTIPLY] = 9,                                                                          \
    [LEVEL_CARET] = 10,                                                                            \
    [LEVEL_ZONE] = 11,                                                                             \
    [LEVEL_COLLATE] = 12,                                                                          \
    [LEVEL_SIGN] = 13,                                                                             \
}

static const Grammar grammars[] = {
    {IN_POSTGRES, POSTGRES_POWERS, "benxu", "bfnrtxu", ""},
    {IN_DUCKDB, POSTGRES_POWERS, "benxu", "bfnrtx", ""},
    {IN_REDSHIFT, POSTGRES_POWERS, "benx", "bfnrt", ""},
    {IN_SNOWFLAKE, {
        LOGIC_POWERS,
        [LEVEL_IS] = 4, [LEVEL_EQUAL] = 4, [LEVEL_UNEQUAL] = 4, [LEVEL_LIKE] = 4,
        [LEVEL_ADD] = 5, [LEVEL_CONCAT] = 5,
        [LEVEL_MULTIPLY] = 6,
        [LEVEL_SIGN] = 7,
        [LEVEL_COLLATE] = 8, [LEVEL_ZONE] = 8,
    }, "x", "bfnrtxu", ""},
    {IN_BIGQUERY, {
        LOGIC_POWERS,
        [LEVEL_IS] = 4, [LEVEL_EQUAL] = 4, [LEVEL_UNEQUAL] = 4, [LEVEL_LIKE] = 4,
        [LEVEL_ZONE] = 5, [LEVEL_COLLATE] = 5,
        [LEVEL_BIT_OR] = 6,
        [LEVEL_CARET] = 7,
        [LEVEL_BIT_AND] = 8,
        [LEVEL_SHIFT] = 9,
        [LEVEL_ADD] = 10,
        [LEVEL_MULTIPLY] = 11, [LEVEL_CONCAT] = 11,
        [LEVEL_SIGN] = 12, [LEVEL_PREFIX] = 12,
    }, "br", "abfnrtvxu", ""},
    {IN_DATABRICKS, {
        LOGIC_POWERS,
        [LEVEL_IS] = 4, [LEVEL_LIKE] = 4,
        [LEVEL_EQUAL] = 5, [LEVEL_UNEQUAL] = 5,
        [LEVEL_BIT_OR] = 6,
        [LEVEL_CARET] = 7,
        [LEVEL_BIT_AND] = 8,
        [LEVEL_SHIFT] = 9,
        [LEVEL_ADD] = 10, [LEVEL_CONCAT] = 10,
        [LEVEL_MULTIPLY] = 11,
        [LEVEL_SIGN] = 12, [LEVEL_PREFIX] = 12,
        [LEVEL_COLLATE] = 13,
    }, "rx", "bnrtu", "%_"},
    {IN_TRINO, {
        LOGIC_POWERS,
        [LEVEL_IS] = 4, [LEVEL_EQUAL] = 4, [LEVEL_UNEQUAL] = 4, [LEVEL_LIKE] = 4,
        [LEVEL_CONCAT] = 5,
        [LEVEL_ADD] = 6,
        [LEVEL_MULTIPLY] = 7,
        [LEVEL_SIGN] = 8,
        [LEVEL_ZONE] = 9,
    }, "xu", "", ""},
};
// clang-format on

/* Sets of levels. */
enum {
    IS_TESTS = 1 << LEVEL_IS,
    UNEQUALS = 1 << LEVEL_UNEQUAL,
    PREDICATES = IS_TESTS | UNEQUALS | 1 << LEVEL_EQUAL | 1 << LEVEL_LIKE,
    CONCATS = 1 << LEVEL_CONCAT,
    BITWISE = 1 << LEVEL_BIT_OR | 1 << LEVEL_BIT_AND | 1 << LEVEL_SHIFT,
    OTHERS = 1 << LEVEL_OTHER,
    MATCHES = 1 << LEVEL_MATCH,
    SYMBOLS = CONCATS | BITWISE | OTHERS | MATCHES | 1 << LEVEL_ARROW,
    ARITHMETIC = 1 << LEVEL_ADD | 1 << LEVEL_MULTIPLY | 1 << LEVEL_CARET,
    POSTFIXES = 1 << LEVEL_ZONE | 1 << LEVEL_COLLATE,
};

static const struct {
    unsigned dialects, levels, other_levels;
} unsettled[] = {
    /* Snowflake's manual ranks only arithmetic and logic. */
    {IN_SNOWFLAKE, PREDICATES, PREDICATES},
    {IN_SNOWFLAKE, CONCATS, 1 << LEVEL_ADD},
    {IN_SNOWFLAKE, POSTFIXES, ARITHMETIC | CONCATS},
    /* Redshift's grammar comes from Postgres 8.0, where IS bound tightly and `<>` like `||`. */
    {IN_REDSHIFT, PREDICATES, PREDICATES},
    {IN_REDSHIFT, IS_TESTS | UNEQUALS, SYMBOLS},
    {IN_REDSHIFT, IS_TESTS, ARITHMETIC},
    /* Redshift's manual and DuckDB 2 rank some symbols that Postgres takes from the left. */
    {IN_REDSHIFT | IN_DUCKDB, BITWISE, CONCATS | OTHERS},
    {IN_REDSHIFT | IN_DUCKDB, MATCHES, SYMBOLS},
    {IN_REDSHIFT | IN_DUCKDB, 1 << LEVEL_PREFIX, SYMBOLS | ARITHMETIC | POSTFIXES},
    /* DuckDB's `->` also makes lambdas, so it takes more on either side than other symbols do. */
    {IN_DUCKDB, 1 << LEVEL_ARROW, PREDICATES | ARITHMETIC | POSTFIXES | CONCATS | BITWISE},
};

const Grammar *grammar_of(const Dialect *dialect) {
    size_t index = 0;
    while (!dialect_in(dialect, grammars[index].dialects)) {
        index++;
        assert(index < COUNTOF(grammars));
    }
    return &grammars[index];
}

bool grammar_settles(const Dialect *dialect, GrammarLevel one, GrammarLevel other) {
    for (size_t i = 0; i < COUNTOF(unsettled); i++) {
        unsigned these = unsettled[i].levels;
        unsigned those = unsettled[i].other_levels;
        bool covered = (these >> one & those >> other & 1) || (these >> other & those >> one & 1);
        if (covered && dialect_in(dialect, unsettled[i].dialects))
            return false;
    }
    return true;
}
