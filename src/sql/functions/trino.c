/* trino.c - the built-ins of Trino and Athena. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Conditions. */
    {PURE, "if, try, typeof"},

    /* Numbers. */
    {STRICT, "log2, log10, truncate, e, nan, infinity, is_nan, is_finite, is_infinite, from_base, "
             "to_base, width_bucket, bit_count, bitwise_and, bitwise_or, bitwise_xor, bitwise_not, "
             "bitwise_left_shift, bitwise_right_shift, bitwise_right_shift_arithmetic, normal_cdf, "
             "inverse_normal_cdf, beta_cdf, inverse_beta_cdf, wilson_interval_lower, "
             "wilson_interval_upper"},
    {PURE, "cosine_similarity"},

    /* Text and bytes. */
    {STRICT,
     "strpos, starts_with, codepoint, split, levenshtein_distance, hamming_distance, regexp_like, "
     "regexp_extract, regexp_extract_all, regexp_count, regexp_position, regexp_split, to_utf8, "
     "from_utf8, to_hex, from_hex, to_base32, from_base32, to_base64, from_base64, to_base64url, "
     "from_base64url, to_big_endian_32, from_big_endian_32, to_big_endian_64, from_big_endian_64, "
     "to_ieee754_32, from_ieee754_32, to_ieee754_64, from_ieee754_64, sha1, sha256, sha512, crc32, "
     "xxhash64, murmur3, spooky_hash_v2_32, spooky_hash_v2_64, hmac_md5, hmac_sha1, hmac_sha256, "
     "hmac_sha512, url_encode, url_decode, url_extract_host, url_extract_path, url_extract_port, "
     "url_extract_protocol, url_extract_query, url_extract_fragment, url_extract_parameter, "
     "luhn_check, word_stem"},
    {STRICT, "normalize", WORD_SECOND},
    {PURE, "concat_ws, format, format_number, regexp_replace, split_to_map, split_to_multimap"},

    /* Dates. */
    {STRICT,
     "date, date_trunc, date_add, date_diff, date_format, date_parse, format_datetime, "
     "parse_datetime, parse_duration, last_day_of_month, from_unixtime, from_unixtime_nanos, "
     "to_unixtime, from_iso8601_date, from_iso8601_timestamp, from_iso8601_timestamp_nanos, "
     "to_iso8601, to_milliseconds, at_timezone, with_timezone, human_readable_seconds, year, "
     "quarter, month, week, day, day_of_week, day_of_year, year_of_week, hour, minute, second, "
     "millisecond, timezone_hour, timezone_minute, to_char, to_date, to_timestamp"},

    /* Arrays and maps. */
    {STRICT, "cardinality"},
    {PURE,
     "element_at, contains, contains_sequence, array_position, array_distinct, array_except, "
     "array_intersect, array_union, array_join, array_max, array_min, array_remove, array_sort, "
     "array_histogram, arrays_overlap, combinations, ngrams, flatten, repeat, sequence, slice, "
     "trim_array, zip, zip_with, transform, filter, reduce, all_match, any_match, none_match, map, "
     "map_keys, map_values, map_entries, map_concat, map_filter, map_from_entries, "
     "multimap_from_entries, map_zip_with, transform_keys, transform_values"},

    /* JSON. */
    {STRICT, "json_parse, json_format, json_extract, json_extract_scalar, json_array_length, "
             "json_array_get, json_size, is_json_scalar"},
    {PURE, "json_array_contains, json_query, json_value, json_exists, json_array, json_object"},

    /* DuneSQL's additions, for bytes. */
    {PURE,
     "varbinary_concat, varbinary_length, varbinary_ltrim, varbinary_rtrim, varbinary_position, "
     "varbinary_replace, varbinary_reverse, varbinary_starts_with, varbinary_substring, "
     "varbinary_to_integer, varbinary_to_bigint, varbinary_to_decimal, varbinary_to_int256, "
     "varbinary_to_uint256, bytearray_concat, bytearray_length, bytearray_ltrim, bytearray_rtrim, "
     "bytearray_position, bytearray_replace, bytearray_reverse, bytearray_starts_with, "
     "bytearray_substring, bytearray_to_integer, bytearray_to_bigint, bytearray_to_decimal, "
     "bytearray_to_int256, bytearray_to_uint256, from_base58, to_base58, frombase58, tobase58, "
     "from_tron_address, to_tron_address, keccak"},

    /* Geometry. */
    {PURE, "st_point, st_polygon, st_linestring, st_geometryfromtext, st_geomfrombinary, "
           "st_astext, st_asbinary, st_x, st_y, st_area, st_length, st_distance, st_contains, "
           "st_within, st_intersects, st_intersection, st_union, st_buffer, st_centroid, "
           "st_envelope, st_isvalid, to_spherical_geography, to_geometry, great_circle_distance"},

    /* The session. */
    {SESSION_WORD, "current_catalog, current_schema, current_path"},
    {SESSION, "current_timezone, current_groups, version"},
    {VOLATILE, "rand, random, uuid, shuffle, fail"},

    /* Aggregates. */
    {EXTREME, "bool_and, bool_or, bitwise_and_agg, bitwise_or_agg"},
    {STATISTIC, "count_if, geometric_mean, skewness, kurtosis, bitwise_xor_agg"},
    {AGGREGATE, "checksum, approx_distinct"},
    {ORDERED_AGGREGATE, "listagg, min_by, max_by, map_agg, multimap_agg, map_union, histogram, "
                        "reduce_agg, approx_percentile, approx_most_frequent, approx_set, "
                        "numeric_histogram, merge, tdigest_agg, qdigest_agg, geometry_union_agg"},
    {PURE, "value_at_quantile, values_at_quantiles"},
    {ROWS, "unnest"},
};

static const SynonymRow synonyms[] = {
    {"current_timestamp", "now"}, {"ceil", "ceiling"},       {"power", "pow"},
    {"substring", "substr"},      {"day", "day_of_month"},   {"day_of_week", "dow"},
    {"day_of_year", "doy"},       {"week", "week_of_year"},  {"year_of_week", "yow"},
    {"any_value", "arbitrary"},   {"stddev_samp", "stddev"}, {"var_samp", "variance"},
    {"bool_and", "every"},
};

const FunctionTable function_table_trino = {IN_TRINO, rows, COUNTOF(rows), synonyms,
                                            COUNTOF(synonyms)};
