#include "plan/bind/rules.h"

#include <assert.h>

static const BindRules all_rules[] = {
    {
        .dialect = IN_SNOWFLAKE,
        .in_select = ALIAS_AFTER_COLUMNS,
        .in_from = ALIAS_AFTER_COLUMNS,
        .in_where = ALIAS_AFTER_COLUMNS,
        .in_having = ALIAS_AFTER_KEYS,
        .in_qualify = ALIAS_AFTER_COLUMNS,
        .as_group_key = ALIAS_AFTER_COLUMNS,
        .in_group_key = ALIAS_AFTER_COLUMNS,
        .in_order_key = ALIAS_UNSURE,
        .unnamed = NAMED_BY_TEXT,
        .count_star = "COUNT(*)",
        .nulls = NULLS_LARGEST,
        .values_prefix = "column",
        .values_first = 1,
        .pseudo_columns = "metadata$*",
    },
    {
        .dialect = IN_BIGQUERY,
        .in_having = ALIAS_FIRST,
        .in_qualify = ALIAS_FIRST,
        .as_group_key = ALIAS_FIRST,
        .in_order_key = ALIAS_FIRST,
        .unnamed = NAMED_BY_COUNT,
        .nulls = NULLS_SMALLEST,
        .values_prefix = "col",
        .pseudo_columns = "_partitiontime _partitiondate _table_suffix _file_name _change_*",
    },
    {
        .dialect = IN_POSTGRES,
        .as_group_key = ALIAS_AFTER_COLUMNS,
        .unnamed = NAMED_BY_FUNCTION,
        .nulls = NULLS_LARGEST,
        .values_prefix = "column",
        .values_first = 1,
        .pseudo_columns = "ctid tableoid xmin xmax cmin cmax",
    },
    {
        .dialect = IN_REDSHIFT,
        .in_select = ALIAS_AFTER_COLUMNS,
        .in_where = ALIAS_AFTER_COLUMNS,
        .in_having = ALIAS_AFTER_KEYS,
        .in_qualify = ALIAS_AFTER_COLUMNS,
        .as_group_key = ALIAS_AFTER_COLUMNS,
        .in_group_key = ALIAS_AFTER_COLUMNS,
        .in_order_key = ALIAS_AFTER_COLUMNS,
        .unnamed = NAMED_BY_FUNCTION,
        .nulls = NULLS_LARGEST,
        .values_prefix = "column",
        .values_first = 1,
        .pseudo_columns = "oid tableoid insertxid deletexid $path $size $spectrum_oid",
    },
    {
        .dialect = IN_DUCKDB,
        .in_select = ALIAS_AFTER_COLUMNS,
        .in_where = ALIAS_AFTER_COLUMNS,
        .in_having = ALIAS_AFTER_KEYS,
        .in_qualify = ALIAS_AFTER_COLUMNS,
        .as_group_key = ALIAS_AFTER_COLUMNS,
        .in_group_key = ALIAS_AFTER_COLUMNS,
        .in_order_key = ALIAS_AFTER_COLUMNS,
        .unnamed = NAMED_BY_TEXT,
        .count_star = "count_star()",
        .nulls = NULLS_ALWAYS_LAST,
        .values_prefix = "col",
        .pseudo_columns = "rowid",
    },
    {
        .dialect = IN_DATABRICKS,
        .in_select = ALIAS_AFTER_COLUMNS,
        .in_having = ALIAS_AFTER_KEYS,
        .in_qualify = ALIAS_UNSURE,
        .as_group_key = ALIAS_AFTER_COLUMNS,
        .in_group_key = ALIAS_AFTER_COLUMNS,
        .in_order_key = ALIAS_FIRST,
        .unnamed = NAMED_BY_TEXT,
        .count_star = "count(1)",
        .nulls = NULLS_SMALLEST,
        .values_prefix = "col",
        .values_first = 1,
        .pseudo_columns = "_metadata",
    },
    {
        .dialect = IN_TRINO,
        .in_order_key = ALIAS_FIRST,
        .unnamed = NAMED_BY_POSITION,
        .nulls = NULLS_ALWAYS_LAST,
        .values_prefix = "_col",
        .pseudo_columns = "$*",
    },
};

const BindRules *bind_rules_of(const Dialect *dialect) {
    size_t i = 0;
    while (i + 1 < COUNTOF(all_rules) && !dialect_in(dialect, all_rules[i].dialect))
        i++;
    assert(dialect_in(dialect, all_rules[i].dialect));
    return &all_rules[i];
}

bool bind_word_in(Str word, const char *list) {
    /* Most words are in no list, and strchr passes over those that start otherwise. */
    for (const char *entry = list; word.len && word.ptr[0] && (entry = strchr(entry, word.ptr[0]));
         entry++) {
        if (entry > list && entry[-1] != ' ')
            continue;
        size_t same = 1;
        while (same < word.len && entry[same] == word.ptr[same] && entry[same] > ' ')
            same++;
        if (entry[same] == '*' || (same == word.len && entry[same] <= ' '))
            return true;
    }
    return false;
}

bool bind_rules_is_pseudo_column(const BindRules *rules, Str key) {
    return bind_word_in(key, rules->pseudo_columns);
}

bool bind_rules_nulls_come_first(const BindRules *rules, bool descending) {
    return rules->nulls == (descending ? NULLS_LARGEST : NULLS_SMALLEST);
}
