/* duckdb.c - DuckDB's built-ins. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators and syntax. */
    {STRICT, "//, **, @, !, ^@, ~~, !~~, ~~*, !~~*, ~~~, !~, ~*, !~*, glob, similar to, ->, ->>, "
             "&&, @>, <@, <->, <=>"},
    {PURE, "||, map, struct, comprehension, if, try"},

    /* These join lists too, and take NULL for an empty one. See infer_is_strict. */
    {PURE, "+, add, date_add"},

    /* Numbers. */
    {STRICT,
     "log2, log10, even, gamma, lgamma, factorial, gcd, lcm, isnan, isinf, isfinite, signbit, "
     "nextafter, round_even, bit_count, xor, fdiv, fmod, subtract, multiply, divide"},

    /* Text and bytes. */
    {STRICT,
     "strlen, bit_length, length_grapheme, left_grapheme, right_grapheme, substring_grapheme, "
     "instr, contains, starts_with, ends_with, prefix, unicode, strip_accents, nfc_normalize, "
     "like_escape, ilike_escape, not_like_escape, not_ilike_escape, levenshtein, "
     "damerau_levenshtein, hamming, jaccard, jaro_similarity, jaro_winkler_similarity, "
     "regexp_matches, regexp_full_match, regexp_escape, sha1, sha256, md5_number, "
     "md5_number_lower, md5_number_upper, hex, unhex, bin, unbin, to_base, to_base64, from_base64, "
     "encode, decode, url_encode, url_decode, format_bytes"},
    {PURE, "concat, concat_ws, split_part, format, printf, string_split, string_split_regex, "
           "regexp_replace, regexp_extract, regexp_extract_all, overlay, bar, hash, typeof, "
           "parse_path, parse_dirname, parse_dirpath, parse_filename, get_bit, set_bit, "
           "bit_position, bitstring, uuid_extract_timestamp, uuid_extract_version"},

    /* Dates. */
    {STRICT,
     "date_trunc, date_part, date_diff, date_sub, strftime, strptime, try_strptime, year, quarter, "
     "month, week, day, hour, minute, second, millisecond, microsecond, nanosecond, decade, "
     "century, millennium, era, dayofweek, dayofyear, isodow, isoyear, yearweek, dayname, "
     "monthname, last_day, days_in_month, julian, epoch, epoch_ms, epoch_us, epoch_ns, "
     "to_timestamp, make_date, make_time, make_timestamp, make_timestamp_ms, make_timestamp_ns, "
     "make_timestamptz, timezone, timezone_hour, timezone_minute, to_millennia, to_centuries, "
     "to_decades, to_years, to_quarters, to_months, to_weeks, to_days, to_hours, to_minutes, "
     "to_seconds, to_milliseconds, to_microseconds, date"},
    {PURE, "time_bucket"},

    /* Lists, structs and maps. Outside FROM, `range` and `generate_series` give one list. */
    {PURE, "list_value, array_value, list_concat, list_append, list_prepend, array_append, "
           "array_prepend, array_push_back, array_push_front, array_pop_back, array_pop_front, "
           "list_contains, list_position, list_has_all, list_has_any, list_extract, array_extract, "
           "list_slice, list_select, list_where, list_resize, list_reverse, array_reverse, "
           "list_sort, list_reverse_sort, list_grade_up, list_distinct, list_unique, "
           "list_intersect, list_zip, list_transform, list_filter, list_reduce, list_aggregate, "
           "flatten, array_length, array_to_string, range, generate_series"},
    {PURE, "list_any_value, list_first, list_last, list_min, list_max, list_sum, list_avg, "
           "list_count, list_median, list_mode, list_product, list_string_agg, list_bool_and, "
           "list_bool_or, list_histogram, list_stddev_pop, list_stddev_samp, list_var_pop, "
           "list_var_samp, list_distance, list_cosine_distance, list_cosine_similarity, "
           "list_inner_product, array_distance, array_cosine_distance, array_cosine_similarity, "
           "array_inner_product, array_cross_product"},
    {PURE, "struct_pack, struct_extract, struct_extract_at, struct_insert, struct_update, "
           "struct_concat, struct_contains, struct_keys, struct_values, map_keys, map_values, "
           "map_entries, map_from_entries, map_extract, map_extract_value, map_concat, "
           "map_contains, map_contains_entry, map_contains_value, cardinality, union_value, "
           "union_extract, union_tag, enum_code, enum_first, enum_last, enum_range"},

    /* JSON. */
    {STRICT,
     "json, json_extract, json_extract_string, json_value, json_exists, json_type, json_keys, "
     "json_valid, json_array_length, json_contains, json_structure, json_pretty"},
    {PURE, "to_json, json_quote, json_array, json_object, json_merge_patch, array_to_json, "
           "row_to_json, from_json, from_json_strict, json_transform, json_transform_strict, "
           "variant_extract, variant_typeof, normalized_interval, path_join"},

    /* The session. With one argument, `age` counts up to today. */
    {SESSION_WORD, "current_catalog, current_schema, current_role, session_user, user"},
    {SESSION,
     "age, ago, get_current_time, current_localtime, current_localtimestamp, current_database, "
     "current_schemas, current_setting, getvariable, version, txid_current"},
    {VOLATILE, "random, uuid, gen_random_uuid, uuidv4, uuidv7, nextval, currval, setseed, error, "
               "current_query"},

    /* Aggregates. */
    {EXTREME, "bool_and, bool_or, bit_and, bit_or"},
    {STATISTIC, "bit_xor, count_if, median, product, geomean, geometric_mean, skewness, kurtosis, "
                "kurtosis_pop, sem, mad, entropy, favg, kahan_sum"},
    {AGGREGATE, "count_star, grouping_id, quantile_cont, quantile_disc, histogram, "
                "approx_count_distinct, bitstring_agg, wavg, weighted_avg"},
    {ORDERED_AGGREGATE, "string_agg, first, last, arg_min, arg_max, arg_min_null, arg_max_null, "
                        "mode, approx_quantile, approx_top_k, reservoir_quantile, "
                        "json_group_array, json_group_object, json_group_structure"},
    {FRAMED_WINDOW, "fill"},

    /* Rows. */
    {ROWS, "unnest, unlist, generate_subscripts, regexp_split_to_table, json_each, json_tree"},
    {OUTSIDE_ROWS, "read_csv, read_csv_auto, read_parquet, parquet_scan, read_json, "
                   "read_json_auto, read_json_objects, read_ndjson, read_ndjson_auto, read_text, "
                   "read_blob, read_xlsx, delta_scan, iceberg_scan"},
};

static const SynonymRow synonyms[] = {
    {"coalesce", "ifnull"},
    {"current_timestamp", "now, get_current_timestamp, transaction_timestamp"},
    {"current_date", "today"},
    {"ceil", "ceiling"},
    {"power", "pow"},
    {"gcd", "greatest_common_divisor"},
    {"lcm", "least_common_multiple"},
    {"round_even", "roundbankers"},
    {"length", "len, char_length, character_length"},
    {"lower", "lcase"},
    {"upper", "ucase"},
    {"substring", "substr"},
    {"instr", "strpos"},
    {"ends_with", "suffix"},
    {"unicode", "ord"},
    {"hex", "to_hex"},
    {"unhex", "from_hex"},
    {"to_base64", "base64"},
    {"levenshtein", "editdist3"},
    {"hamming", "mismatches"},
    {"string_split", "split, str_split, string_to_array"},
    {"string_split_regex", "str_split_regex, regexp_split_to_array"},
    {"date_trunc", "datetrunc"},
    {"date_part", "datepart"},
    {"date_diff", "datediff"},
    {"date_sub", "datesub"},
    {"day", "dayofmonth"},
    {"dayofweek", "weekday"},
    {"week", "weekofyear"},
    {"list_value", "list_pack"},
    {"list_inner_product", "list_dot_product"},
    {"list_concat", "list_cat, array_concat, array_cat"},
    {"list_contains", "list_has, array_contains, array_has"},
    {"list_position", "list_indexof, array_position, array_indexof"},
    {"list_has_all", "array_has_all"},
    {"list_has_any", "array_has_any"},
    {"list_extract", "list_element"},
    {"list_slice", "array_slice"},
    {"list_select", "array_select"},
    {"list_where", "array_where"},
    {"list_resize", "array_resize"},
    {"list_sort", "array_sort"},
    {"list_reverse_sort", "array_reverse_sort"},
    {"list_distinct", "array_distinct"},
    {"list_unique", "array_unique"},
    {"list_intersect", "array_intersect"},
    {"list_zip", "array_zip"},
    {"list_transform", "list_apply, array_transform, array_apply, apply"},
    {"list_filter", "array_filter, filter"},
    {"list_reduce", "array_reduce, reduce"},
    {"list_aggregate", "list_aggr, array_aggregate, array_aggr, aggregate"},
    {"map_extract", "element_at"},
    {"json_extract", "json_extract_path"},
    {"json_extract_string", "json_extract_path_text"},
    {"avg", "mean"},
    {"stddev_samp", "stddev"},
    {"var_samp", "variance"},
    {"count_if", "countif"},
    {"kahan_sum", "fsum, sumkahan"},
    {"quantile_disc", "quantile"},
    {"array_agg", "list"},
    {"string_agg", "listagg, group_concat"},
    {"first", "arbitrary"},
    {"arg_min", "argmin, min_by"},
    {"arg_max", "argmax, max_by"},
    {"dense_rank", "rank_dense"},
};

const FunctionTable function_table_duckdb = {IN_DUCKDB, rows, COUNTOF(rows), synonyms,
                                             COUNTOF(synonyms)};
