/* databricks.c - the built-ins of Databricks and Spark. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators, syntax and conditions. */
    {STRICT, "div, rlike, :"},
    {PURE, "<=>, if, nvl2, decode, isnull, isnotnull, isnan, nanvl, equal_null, nullifzero, "
           "zeroifnull, typeof"},

    /* Numbers. */
    {STRICT,
     "log2, log10, log1p, expm1, pmod, bround, rint, hypot, factorial, signum, negative, positive, "
     "e, csc, sec, bin, conv, bit_count, bit_get, getbit, shiftleft, shiftright, "
     "shiftrightunsigned, width_bucket, try_add, try_subtract, try_multiply, try_divide, try_mod"},

    /* Text and bytes. */
    {STRICT,
     "btrim, bit_length, instr, contains, startswith, endswith, substring_index, overlay, space, "
     "split, levenshtein, find_in_set, regexp_extract, regexp_extract_all, regexp_replace, "
     "regexp_substr, regexp_count, regexp_instr, format_number, sha1, sha2, crc32, hex, unhex, "
     "base64, unbase64, encode, url_encode, url_decode, to_char, to_number, try_to_number"},
    {PURE, "concat_ws, format_string, printf, locate, elt, mask, hash, xxhash64, parse_url, "
           "try_parse_url, try_url_decode, sentences, luhn_check, to_binary, try_to_binary, "
           "aes_decrypt, try_aes_decrypt"},

    /* Casts that are written as calls. */
    {STRICT, "string, boolean, tinyint, smallint, int, bigint, float, double, decimal, binary, "
             "date, timestamp"},

    /* Dates. With two arguments, `dateadd` and its kin take no unit. */
    {STRICT, "timestampadd, timestampdiff, timediff, dateadd, datediff, date_add, date_diff",
     WORD_FIRST},
    {STRICT,
     "date_trunc, date_part, datepart, date_sub, date_format, add_months, months_between, "
     "last_day, next_day, year, quarter, month, weekofyear, day, dayofweek, weekday, dayofyear, "
     "dayname, monthname, hour, minute, second, to_date, to_timestamp, to_timestamp_ntz, "
     "to_timestamp_ltz, try_to_date, try_to_timestamp, to_unix_timestamp, from_unixtime, "
     "from_utc_timestamp, to_utc_timestamp, convert_timezone, make_date, make_timestamp, "
     "make_timestamp_ntz, date_from_unix_date, timestamp_seconds, timestamp_millis, "
     "timestamp_micros, unix_date, unix_seconds, unix_millis, unix_micros"},
    {PURE, "make_interval, make_dt_interval, make_ym_interval"},

    /* Arrays, maps and structs. */
    {PURE,
     "size, cardinality, array_size, array_append, array_prepend, array_insert, array_compact, "
     "array_contains, array_position, array_distinct, array_except, array_intersect, array_union, "
     "array_join, array_max, array_min, array_remove, array_repeat, array_sort, sort_array, "
     "arrays_overlap, arrays_zip, element_at, try_element_at, get, slice, flatten, sequence, "
     "transform, filter, exists, forall, aggregate, reduce, zip_with, map, map_keys, map_values, "
     "map_entries, map_concat, map_contains_key, map_filter, map_from_arrays, map_from_entries, "
     "map_zip_with, str_to_map, transform_keys, transform_values, struct, named_struct"},

    /* JSON, CSV and XML. */
    {PURE, "get_json_object, from_json, to_json, schema_of_json, json_array_length, "
           "json_object_keys, parse_json, try_parse_json, variant_get, try_variant_get, "
           "is_variant_null, schema_of_variant, from_csv, to_csv, from_xml, xpath, xpath_string, "
           "xpath_int, xpath_long, xpath_double, xpath_boolean"},

    /* The session. Without arguments, `unix_timestamp` reads the clock. */
    {SESSION_WORD, "session_user, user"},
    {SESSION, "unix_timestamp, localtimestamp, current_timezone, current_catalog, "
              "current_database, current_schema, current_metastore, current_version, version, "
              "is_member, is_account_group_member"},
    {VOLATILE, "rand, randn, random, randstr, uniform, uuid, shuffle, monotonically_increasing_id, "
               "spark_partition_id, input_file_name, raise_error, assert_true, aes_encrypt"},

    /* Aggregates. */
    {EXTREME, "bool_and, bool_or, bit_and, bit_or"},
    {STATISTIC, "count_if, bit_xor, median, skewness, kurtosis, try_sum, try_avg"},
    {AGGREGATE, "grouping_id, percentile, approx_count_distinct"},
    {ORDERED_AGGREGATE,
     "collect_list, collect_set, listagg, string_agg, first, last, min_by, max_by, mode, "
     "approx_percentile, approx_top_k, histogram_numeric, hll_sketch_agg, hll_union_agg"},
    {PURE, "hll_sketch_estimate, hll_union"},

    /* Rows. */
    {ROWS, "explode, explode_outer, posexplode, posexplode_outer, inline, inline_outer, stack, "
           "json_tuple, range, variant_explode, variant_explode_outer"},
    {OUTSIDE_ROWS, "read_files, table_changes"},
};

static const SynonymRow synonyms[] = {
    {"coalesce", "ifnull, nvl"},
    {"if", "iff"},
    {"current_timestamp", "now, getdate"},
    {"current_date", "curdate"},
    {"ceil", "ceiling"},
    {"power", "pow"},
    {"length", "len, char_length, character_length"},
    {"lower", "lcase"},
    {"upper", "ucase"},
    {"substring", "substr"},
    {"chr", "char"},
    {"rlike", "regexp, regexp_like"},
    {"sha1", "sha"},
    {"to_char", "to_varchar"},
    {"day", "dayofmonth"},
    {"avg", "mean"},
    {"stddev_samp", "stddev, std"},
    {"var_samp", "variance"},
    {"bool_and", "every"},
    {"bool_or", "any, some"},
    {"approx_percentile", "percentile_approx"},
};

const FunctionTable function_table_databricks = {IN_DATABRICKS, rows, COUNTOF(rows), synonyms,
                                                 COUNTOF(synonyms)};
