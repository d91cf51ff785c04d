/* rules.h - how the dialects differ in resolving names, as a table. */
#pragma once

#include "sql/dialect.h"

/* Whether a name in some clause may mean an alias of the select list. */
typedef enum {
    ALIAS_NEVER,
    ALIAS_AFTER_COLUMNS,
    ALIAS_FIRST,
    ALIAS_AFTER_KEYS, /* only a column that is grouped by comes before it */
    ALIAS_UNSURE,     /* the precedence is not documented, so a clash keeps both meanings */
} AliasRule;

/* What an expression without an alias is called, unless it is a column. */
typedef enum { NAMED_BY_TEXT, NAMED_BY_FUNCTION, NAMED_BY_POSITION, NAMED_BY_COUNT } Unnamed;

typedef enum { NULLS_LARGEST, NULLS_SMALLEST, NULLS_ALWAYS_LAST } NullOrder;

typedef struct {
    unsigned dialect;
    AliasRule in_select, in_from, in_where, in_having, in_qualify;
    AliasRule as_group_key, in_group_key; /* the whole key, and a part of one */
    AliasRule in_order_key;               /* a whole key is always an output column first */
    Unnamed unnamed;
    const char *count_star; /* what NAMED_BY_TEXT calls count(*) */
    NullOrder nulls;
    const char *values_prefix; /* of the columns of VALUES */
    size_t values_first;
    const char *pseudo_columns; /* separated by spaces; a final `*` matches any ending */
} BindRules;

const BindRules *bind_rules_of(const Dialect *dialect);
bool bind_rules_is_pseudo_column(const BindRules *rules, Str key);
/* Where NULLs go in an order that does not say. */
bool bind_rules_nulls_come_first(const BindRules *rules, bool descending);

/* Whether `word` is among those of `list`, which spaces separate. */
bool bind_word_in(Str word, const char *list);

/* The rules that a dialect either has or lacks, for dialect_in. */
enum {
    /* `s.a` may be a field of the column s. */
    RULE_DOTTED_FIELDS = IN_BIGQUERY | IN_REDSHIFT | IN_DUCKDB | IN_DATABRICKS | IN_TRINO,
    /* It may also be a key of JSON, in which case matters. */
    RULE_JSON_FIELDS = IN_BIGQUERY | IN_DUCKDB | IN_REDSHIFT,
    /* A table's alias alone is its whole row. */
    RULE_WHOLE_ROWS = IN_BIGQUERY | IN_POSTGRES | IN_DUCKDB,
    /* That alias hides a column of the same name. */
    RULE_RANGES_FIRST = IN_BIGQUERY,
    /* `from t, t.items` unnests an array. */
    RULE_ARRAY_PATHS = IN_BIGQUERY | IN_REDSHIFT,
    /* A subquery in FROM sees the items before it, even without LATERAL. */
    RULE_IMPLICIT_LATERAL = IN_DUCKDB,
    /* A CTE may read itself without RECURSIVE. */
    RULE_IMPLICIT_RECURSION = IN_SNOWFLAKE,
    /* One WITH may define a name twice, and the later hides the earlier. */
    RULE_REPEATED_CTES = IN_SNOWFLAKE,
    /* An aggregate of outer columns alone belongs to the outer query. */
    RULE_OUTER_AGGREGATES = IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB | IN_DATABRICKS,
    /* A call in the select list may return rows. */
    RULE_SELECT_SETS = IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB | IN_DATABRICKS,
    /* Such a call must be the whole item. */
    RULE_SETS_ONLY_AS_ITEMS = IN_DATABRICKS,
    /* Such a call may stand under CASE, AND, OR, NOT and coalesce. */
    RULE_CONDITIONAL_SETS = IN_DUCKDB | IN_REDSHIFT,
    /* `t (a, b)` may name fewer columns than there are. */
    RULE_PARTIAL_COLUMN_LISTS = IN_POSTGRES | IN_REDSHIFT | IN_DUCKDB,
    /* A USING column stays where the left one stood, instead of coming first. */
    RULE_USING_IN_PLACE = IN_DUCKDB,
    /* It belongs to neither table, so `t.*` leaves it out. */
    RULE_UNQUALIFIED_USING = IN_TRINO,
    /* It hides any other column of its name. */
    RULE_USING_FIRST = IN_DUCKDB,
    /* After USING, any other name that both sides have means the left one's. An account with the
     * 2026_04 bundle rejects it instead. */
    RULE_USING_PREFERS_LEFT = IN_SNOWFLAKE,
    /* A USING column takes the common type of both sides, whatever the join. */
    RULE_COERCED_USING = IN_ALL & ~(IN_DUCKDB | IN_DATABRICKS),
    /* A subquery's second `a` becomes `a_1`, instead of being ambiguous. */
    RULE_RENAMED_DUPLICATES = IN_DUCKDB,
    /* A column keeps its own spelling in the output, instead of the query's. */
    RULE_STORED_SPELLING = IN_DUCKDB,
    /* `x.f(y)` is f(x, y). */
    RULE_METHOD_CALLS = IN_DUCKDB,
    /* COLUMNS(...) and `* like '...'`. */
    RULE_COLUMN_PATTERNS = IN_DUCKDB,
    /* `safe.f(x)` is f(x), with NULL for an error. */
    RULE_SAFE_PREFIX = IN_BIGQUERY,
    /* A column named current_date hides the function. */
    RULE_HIDDEN_BARE_CALLS = IN_BIGQUERY | IN_DUCKDB | IN_DATABRICKS,
    /* IS NULL on a row asks about each of its fields. */
    RULE_FIELDWISE_NULL_TESTS = IN_POSTGRES,
    /* GROUP BY ALL leaves constants out. */
    RULE_NO_CONSTANT_KEYS = IN_BIGQUERY | IN_DUCKDB,
    /* identifier('a') is the column a. */
    RULE_IDENTIFIER_CALLS = IN_SNOWFLAKE | IN_DATABRICKS,
    /* `$1` is a column, and `s.nextval` draws from a sequence. */
    RULE_DOLLAR_COLUMNS = IN_SNOWFLAKE,
    RULE_NEXTVAL = IN_SNOWFLAKE,
    /* UNNEST gives a table of values, whose fields are its columns. */
    RULE_VALUE_TABLES = IN_BIGQUERY,
    /* A table function of one column is named after its alias. */
    RULE_SCALAR_TABLES = IN_POSTGRES | IN_REDSHIFT,
    /* A star may name that column after the alias or after the function, by version. */
    RULE_ALIASED_SCALARS = IN_DUCKDB,
    /* UNNEST of rows gives a column for each field. */
    RULE_SPREAD_UNNEST = IN_POSTGRES | IN_TRINO,
    /* So does unnest() of a struct in the select list. */
    RULE_STRUCT_UNNEST = IN_DUCKDB,
    /* An unnamed field, cast column or variant path is called after its last name. */
    RULE_NAMED_FIELDS = IN_ALL & ~IN_SNOWFLAKE,
    RULE_NAMED_CASTS = IN_POSTGRES | IN_REDSHIFT | IN_DATABRICKS,
    RULE_NAMED_PATHS = IN_DATABRICKS,
    /* A name made from an operator's text is in parentheses. */
    RULE_PARENTHESISED_NAMES = IN_DUCKDB | IN_DATABRICKS,
    /* The columns of PIVOT keep a value's quotes, or put the aggregate's alias first. */
    RULE_QUOTED_PIVOT_NAMES = IN_SNOWFLAKE,
    RULE_PREFIXED_PIVOT_NAMES = IN_BIGQUERY,
    /* The alias of a PIVOT's only aggregate is not used. */
    RULE_SHORT_PIVOT_NAMES = IN_DATABRICKS,
    /* UNPIVOT's label follows its values. */
    RULE_LABEL_LAST = IN_BIGQUERY,
};
