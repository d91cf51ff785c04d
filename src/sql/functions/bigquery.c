/* bigquery.c - BigQuery's built-ins. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Syntax and conditions. */
    {STRICT, "offset, ordinal, safe_offset, safe_ordinal"},
    {PURE, "struct, in unnest, if, iferror, iserror, nulliferror, nullifzero, zeroifnull, typeof"},

    /* Numbers. */
    {STRICT,
     "log10, div, ieee_divide, safe_divide, safe_add, safe_subtract, safe_multiply, safe_negate, "
     "is_nan, is_inf, bit_count, csc, sec, coth, csch, sech, parse_numeric, parse_bignumeric"},
    {PURE, "range_bucket, cosine_distance, euclidean_distance"},

    /* Text and bytes. */
    {STRICT, "byte_length, char_length, strpos, instr, starts_with, ends_with, unicode, split, "
             "regexp_contains, regexp_extract, regexp_extract_all, regexp_instr, regexp_replace, "
             "edit_distance, sha1, sha256, sha512, farm_fingerprint, to_hex, from_hex, to_base32, "
             "from_base32, to_base64, from_base64, to_code_points, code_points_to_string, "
             "code_points_to_bytes, safe_convert_bytes_to_string"},
    {STRICT, "normalize, normalize_and_casefold", WORD_SECOND},
    {PURE, "format, contains_substr, search, net.host, net.reg_domain, net.public_suffix, "
           "net.ip_from_string, net.safe_ip_from_string, net.ip_to_string, net.ip_trunc, "
           "net.ip_net_mask, net.ipv4_from_int64, net.ipv4_to_int64"},

    /* Dates. */
    {STRICT, "date_trunc, datetime_trunc, timestamp_trunc, time_trunc, last_day", WORD_SECOND},
    {STRICT, "date_diff, datetime_diff, timestamp_diff, time_diff", WORD_THIRD},
    {STRICT,
     "date, datetime, time, timestamp, date_add, date_sub, datetime_add, datetime_sub, time_add, "
     "time_sub, timestamp_add, timestamp_sub, format_date, format_datetime, format_time, "
     "format_timestamp, parse_date, parse_datetime, parse_time, parse_timestamp, "
     "date_from_unix_date, timestamp_seconds, timestamp_millis, timestamp_micros, unix_date, "
     "unix_seconds, unix_millis, unix_micros, justify_days, justify_hours, justify_interval"},
    {PURE, "make_interval, date_bucket, datetime_bucket, timestamp_bucket, generate_date_array, "
           "generate_timestamp_array, range, range_start, range_end, range_contains, "
           "range_overlaps, range_intersect, generate_range_array"},

    /* `week(monday)` is a date part. */
    {PURE, "week", WORD_FIRST},

    /* Arrays and JSON. */
    {STRICT, "array_length, array_reverse, array_concat"},
    {PURE, "array_to_string, array_first, array_last, array_slice, array_includes, generate_array, "
           "parse_json, to_json, to_json_string, json_extract, json_extract_scalar, "
           "json_extract_array, json_extract_string_array, json_query, json_query_array, "
           "json_value, json_value_array, json_type, json_keys, json_array, json_object, json_set, "
           "json_remove, json_strip_nulls, json_array_append, json_array_insert, bool, int64, "
           "float64, string, lax_bool, lax_int64, lax_float64, lax_string"},

    /* Geography. */
    {PURE, "st_geogpoint, st_geogfrom, st_geogfromtext, st_geogfromgeojson, st_geogfromwkb, "
           "st_geogpointfromgeohash, st_makeline, st_makepolygon, st_astext, st_asgeojson, "
           "st_asbinary, st_geohash, st_x, st_y, st_area, st_length, st_perimeter, st_distance, "
           "st_maxdistance, st_dwithin, st_azimuth, st_angle, st_contains, st_covers, "
           "st_coveredby, st_within, st_intersects, st_intersectsbox, st_touches, st_disjoint, "
           "st_equals, st_intersection, st_union, st_difference, st_buffer, st_boundary, "
           "st_boundingbox, st_centroid, st_closestpoint, st_convexhull, st_simplify, "
           "st_snaptogrid, st_dump, st_dimension, st_geometrytype, st_isempty, st_isclosed, "
           "st_npoints, st_numpoints, st_numgeometries, st_startpoint, st_endpoint, st_pointn, "
           "st_linelocatepoint, st_lineinterpolatepoint, st_linesubstring, s2_cellidfrompoint"},

    /* The session. */
    {SESSION_WORD, "current_datetime"},
    {SESSION, "session_user"},
    {VOLATILE, "rand, generate_uuid, error"},

    /* Aggregates. */
    {EXTREME, "logical_and, logical_or, bit_and, bit_or"},
    {STATISTIC, "countif, bit_xor"},
    {AGGREGATE, "approx_count_distinct, st_extent, st_centroid_agg"},
    {ORDERED_AGGREGATE,
     "string_agg, array_concat_agg, min_by, max_by, approx_quantiles, approx_top_count, "
     "approx_top_sum, st_union_agg, hll_count.init, hll_count.merge, hll_count.merge_partial"},
    {PURE, "hll_count.extract"},
    {FRAMED_WINDOW, "st_clusterdbscan"},

    /* Rows. */
    {ROWS, "unnest"},
    {OUTSIDE_ROWS, "external_query"},
};

static const SynonymRow synonyms[] = {
    {"coalesce", "ifnull"},
    {"ceil", "ceiling"},
    {"power", "pow"},
    {"substring", "substr"},
    {"char_length", "character_length"},
    {"regexp_extract", "regexp_substr"},
    {"stddev_samp", "stddev"},
    {"var_samp", "variance"},
};

const FunctionTable function_table_bigquery = {IN_BIGQUERY, rows, COUNTOF(rows), synonyms,
                                               COUNTOF(synonyms)};
