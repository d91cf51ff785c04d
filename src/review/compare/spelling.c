#include "review/compare/spelling.h"

#include <assert.h>

#include "base/buf.h"

static const Spelling spellings[] = {
    {
        IN_DUCKDB,
        .as_text = "cast($1 as varchar)",
        .exact_text = "$1 collate \"binary\"",
        .same_key = "$1 is not distinct from $2",
        .as_float = "cast($1 as double)",
        .wide_integer = "cast($1 as hugeint)",
        .hours_before = "$1 - interval '$2 hours'",
        .both_bits = "($1 & $2)",
        .create_table = "create table",
        /* The text alone would not do: up to version 1.2 it writes ['a, b'] as ['a', 'b']. */
        .paired = "case when $1 is not null "
                  "then struct_pack(whole := $1, bytes := encode(cast($1 as varchar))) end",
        .unpaired = "struct_extract($1, 'whole')",
    },
    {
        IN_POSTGRES,
        .as_text = "cast($1 as text)",
        .exact_text = "$1 collate \"C\"",
        .same_key = "array[$1] = array[$2]",
        .as_float = "cast($1 as double precision)",
        .wide_integer = "cast($1 as numeric)",
        .hours_before = "$1 - interval '$2 hours'",
        .both_bits = "($1 & $2)",
        .create_table = "create unlogged table",
    },
    {
        IN_SNOWFLAKE,
        .as_text = "to_varchar($1)",
        .nested_text = "to_json(cast($1 as variant))",
        .exact_text = "collate($1, '')",
        .same_key = "equal_null($1, $2)",
        .as_float = "cast($1 as double)",
        .wide_integer = "$1",
        .hours_before = "dateadd(hour, -$2, $1)",
        .both_bits = "bitand($1, $2)",
        .create_table = "create transient table",
    },
    {
        IN_BIGQUERY,
        .as_text = "if($1 is null, null, format('%t', $1))",
        .nested_text = "if($1 is null, null, format('%T', $1))",
        .exact_text = "collate($1, '')",
        .same_key = "to_json_string($1) = to_json_string($2)",
        .as_float = "cast($1 as float64)",
        .wide_integer = "cast($1 as numeric)",
        .hours_before = "timestamp_sub($1, interval $2 hour)",
        .both_bits = "($1 & $2)",
        .create_table = "create table",
    },
    {
        IN_DATABRICKS,
        .as_text = "cast($1 as string)",
        /* The cast quotes no text, and JSON drops a timestamp's microseconds. */
        .nested_text = "concat(cast($1 as string), ' ', to_json($1))",
        .exact_text = "$1",
        .same_key = "$1 <=> $2",
        .as_float = "cast($1 as double)",
        .wide_integer = "cast($1 as decimal(20, 0))",
        .hours_before = "$1 - interval $2 hours",
        .both_bits = "($1 & $2)",
        .create_table = "create table",
    },
};

const Spelling *spelling_of(const Dialect *dialect) {
    size_t i = 0;
    while (i + 1 < COUNTOF(spellings) && !dialect_in(dialect, spellings[i].dialects))
        i++;
    assert(dialect_in(dialect, spellings[i].dialects));
    return &spellings[i];
}

Str spelling_fill(Arena *out, const char *template, Str first, Str second) {
    Buf text = {out};
    for (const char *c = template; *c; c++) {
        if (*c == '$')
            buf_add(&text, *++c == '1' ? first : second);
        else
            buf_add_char(&text, *c);
    }
    return buf_str(&text);
}
