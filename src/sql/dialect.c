#include "sql/dialect.h"

static const Dialect dialects[] = {
    {"snowflake", IN_SNOWFLAKE, NULL, '"', CASE_FOLDS_UPPER, CASE_FOLDS_UPPER},
    {"bigquery", IN_BIGQUERY, NULL, '`', CASE_IGNORED, CASE_EXACT},
    {"postgres", IN_POSTGRES, "public", '"', CASE_FOLDS_LOWER, CASE_FOLDS_LOWER},
    {"redshift", IN_REDSHIFT, "public", '"', CASE_IGNORED, CASE_IGNORED},
    {"duckdb", IN_DUCKDB, "main", '"', CASE_IGNORED, CASE_IGNORED},
    {"databricks", IN_DATABRICKS, NULL, '`', CASE_IGNORED, CASE_IGNORED},
    {"trino", IN_TRINO, NULL, '"', CASE_IGNORED, CASE_IGNORED},
};

static const struct {
    const char *other, *name;
} other_names[] = {
    {"postgresql", "postgres"}, {"spark", "databricks"},  {"athena", "trino"},
    {"presto", "trino"},        {"motherduck", "duckdb"},
};

const Dialect *dialect_find(Str name) {
    for (size_t i = 0; i < COUNTOF(other_names); i++) {
        if (str_eq_nocase(name, str_from(other_names[i].other)))
            name = str_from(other_names[i].name);
    }
    for (size_t i = 0; i < COUNTOF(dialects); i++) {
        if (str_eq_nocase(name, str_from(dialects[i].name)))
            return &dialects[i];
    }
    return NULL;
}

const Dialect *dialect_at(size_t index) {
    return index < COUNTOF(dialects) ? &dialects[index] : NULL;
}

/* Where bare names are upper case, "ID" has the key id, so "id" needs another: itself in quotes.
 * A name in mixed case is its own key. */
static Str upper_folding_key(Arena *out, Str name) {
    bool has_lower = false;
    bool has_upper = false;
    for (size_t i = 0; i < name.len; i++) {
        has_lower |= name.ptr[i] != ascii_upper(name.ptr[i]);
        has_upper |= name.ptr[i] != ascii_lower(name.ptr[i]);
    }
    if ((has_lower && !has_upper) || str_starts_with(name, STR("\"")))
        return str_format(out, "\"%.*s\"", STR_ARG(name));
    return has_lower ? name : str_lower(out, name);
}

static Str name_key(Arena *out, NameCase rule, Str name, bool quoted) {
    switch (rule) {
    case CASE_IGNORED:
        return str_lower(out, name);
    case CASE_FOLDS_LOWER:
        return quoted ? name : str_lower(out, name);
    case CASE_FOLDS_UPPER:
        return quoted ? upper_folding_key(out, name) : str_lower(out, name);
    case CASE_EXACT:
        break;
    }
    return name;
}

Str dialect_column_key(Arena *out, const Dialect *dialect, Str name, bool quoted) {
    return name_key(out, dialect->column_case, name, quoted);
}

Str dialect_table_key(Arena *out, const Dialect *dialect, Str name, bool quoted) {
    return name_key(out, dialect->table_case, name, quoted);
}
