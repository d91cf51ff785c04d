/* snowflake.c - Snowflake's built-ins. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators, syntax and conditions. */
    {STRICT, "rlike, regexp, :"},
    {PURE, "object, iff, nvl2, decode, zeroifnull, nullifzero, equal_null, greatest_ignore_nulls, "
           "least_ignore_nulls, booland, boolor, boolxor, boolnot, regr_valx, regr_valy"},

    /* Numbers. */
    {STRICT, "square, factorial, haversine, width_bucket, bitand, bitor, bitxor, bitnot, "
             "bitshiftleft, bitshiftright, getbit"},
    {PURE, "div0, div0null"},

    /* Text and bytes. */
    {STRICT,
     "concat_ws, bit_length, charindex, contains, startswith, endswith, editdistance, "
     "jarowinkler_similarity, insert, space, split, strtok, strtok_to_array, unicode, "
     "rtrimmed_length, regexp_like, regexp_count, regexp_instr, regexp_replace, regexp_substr, "
     "regexp_substr_all, sha1, sha2, md5_binary, sha1_binary, sha2_binary, md5_number_lower64, "
     "md5_number_upper64, base64_encode, base64_decode_string, base64_decode_binary, "
     "try_base64_decode_string, try_base64_decode_binary, hex_encode, hex_decode_string, "
     "hex_decode_binary, try_hex_decode_string, try_hex_decode_binary"},
    {PURE, "hash, parse_url, parse_ip, soundex_p123, collation, compress, decompress_string, "
           "decompress_binary, search"},

    /* Conversions. */
    {STRICT, "to_char, to_number, to_double, to_boolean, to_binary, to_date, date, to_time, time, "
             "to_timestamp, to_timestamp_ntz, to_timestamp_ltz, to_timestamp_tz, try_to_number, "
             "try_to_double, try_to_boolean, try_to_binary, try_to_date, try_to_time, "
             "try_to_timestamp, try_to_timestamp_ntz, try_to_timestamp_ltz, try_to_timestamp_tz"},

    /* Dates. */
    {STRICT, "dateadd, datediff, date_part, date_trunc", WORD_FIRST},
    {STRICT, "last_day", WORD_SECOND},
    {STRICT, "year, quarter, month, week, weekiso, day, dayofweek, dayofweekiso, dayofyear, "
             "yearofweek, yearofweekiso, hour, minute, second, dayname, monthname, add_months, "
             "months_between, next_day, previous_day, time_slice, convert_timezone, "
             "date_from_parts, time_from_parts, timestamp_from_parts, timestamp_ntz_from_parts, "
             "timestamp_ltz_from_parts, timestamp_tz_from_parts"},

    /* Variants, arrays and objects. */
    {STRICT, "parse_json, try_parse_json, array_size"},
    {PURE,
     "parse_xml, check_json, check_xml, xmlget, to_json, to_xml, to_variant, to_array, to_object, "
     "typeof, strip_null_value, get, get_path, get_ignore_case, json_extract_path_text, "
     "is_null_value, is_array, is_object, is_boolean, is_integer, is_decimal, is_double, is_real, "
     "is_char, is_varchar, is_binary, is_date, is_date_value, is_time, is_timestamp_ntz, "
     "is_timestamp_ltz, is_timestamp_tz, as_array, as_object, as_boolean, as_integer, as_number, "
     "as_decimal, as_double, as_real, as_char, as_varchar, as_binary, as_date, as_time, "
     "as_timestamp_ntz, as_timestamp_ltz, as_timestamp_tz"},
    {PURE,
     "array_construct, array_construct_compact, array_append, array_prepend, array_cat, "
     "array_compact, array_contains, array_position, array_distinct, array_except, "
     "array_intersection, array_flatten, array_generate_range, array_insert, array_remove, "
     "array_remove_at, array_reverse, array_slice, array_sort, array_min, array_max, "
     "array_to_string, arrays_overlap, arrays_to_object, arrays_zip, filter, transform, reduce, "
     "object_construct, object_construct_keep_null, object_insert, object_delete, object_pick, "
     "object_keys, map_cat, map_contains_key, map_delete, map_insert, map_keys, map_pick, "
     "map_size, vector_cosine_similarity, vector_inner_product, vector_l2_distance"},

    /* Geography. */
    {PURE,
     "to_geography, to_geometry, try_to_geography, try_to_geometry, st_makepoint, st_point, "
     "st_makeline, st_makepolygon, st_geomfromwkt, st_geomfromtext, st_geographyfromwkt, "
     "st_geogfromtext, st_geomfromwkb, st_aswkt, st_astext, st_aswkb, st_asgeojson, st_x, st_y, "
     "st_xmin, st_xmax, st_ymin, st_ymax, st_area, st_length, st_perimeter, st_distance, "
     "st_dwithin, st_contains, st_covers, st_coveredby, st_within, st_intersects, st_disjoint, "
     "st_intersection, st_union, st_difference, st_buffer, st_centroid, st_envelope, st_simplify, "
     "st_isvalid, st_npoints, st_srid, st_setsrid, st_transform, st_geohash, h3_latlng_to_cell, "
     "h3_latlng_to_cell_string, h3_point_to_cell, h3_point_to_cell_string, h3_cell_to_parent, "
     "h3_cell_to_point, h3_cell_to_boundary"},

    /* The session. */
    {SESSION, "sysdate, systimestamp, current_account, current_account_name, "
              "current_organization_name, current_region, current_role, current_database, "
              "current_schema, current_schemas, current_warehouse, current_session, "
              "current_version, current_client, invoker_role, is_role_in_session, getvariable"},
    {VOLATILE, "random, randstr, uniform, normal, zipf, uuid_string, seq1, seq2, seq4, seq8, "
               "encrypt, last_query_id"},

    /* Aggregates. */
    {EXTREME, "booland_agg, boolor_agg, bitand_agg, bitor_agg"},
    {STATISTIC, "median, skew, kurtosis, boolxor_agg, bitxor_agg"},
    {AGGREGATE, "count_if, grouping_id, hash_agg, approx_count_distinct, hll, hll_accumulate, "
                "hll_combine, object_agg, st_collect, st_union_agg"},
    {ORDERED_AGGREGATE, "listagg, min_by, max_by, mode, array_unique_agg, array_union_agg, "
                        "approx_percentile, approx_top_k, minhash"},
    {PURE, "hll_estimate"},
    {RANK_WINDOW, "ratio_to_report"},
    {POSITION_WINDOW, "conditional_true_event, conditional_change_event"},

    /* Rows. A generator may run for a given time. */
    {ROWS, "flatten, split_to_table, strtok_split_to_table"},
    {FN_SET, "generator, result_scan"},
};

static const SynonymRow synonyms[] = {
    {"coalesce", "ifnull, nvl"},
    {"current_timestamp", "getdate"},
    {"power", "pow"},
    {"trunc", "truncate"},
    {"length", "len"},
    {"substring", "substr"},
    {"chr", "char"},
    {"md5", "md5_hex"},
    {"sha1", "sha1_hex"},
    {"sha2", "sha2_hex"},
    {"regexp_substr_all", "regexp_extract_all"},
    {"to_char", "to_varchar"},
    {"to_number", "to_decimal, to_numeric"},
    {"try_to_number", "try_to_decimal, try_to_numeric"},
    {"dateadd", "timeadd, timestampadd"},
    {"datediff", "timediff, timestampdiff"},
    {"day", "dayofmonth"},
    {"week", "weekofyear"},
    {"date_from_parts", "datefromparts"},
    {"time_from_parts", "timefromparts"},
    {"timestamp_from_parts", "timestampfromparts"},
    {"stddev_samp", "stddev"},
    {"var_samp", "variance, variance_samp"},
    {"var_pop", "variance_pop"},
    {"array_agg", "arrayagg"},
};

const FunctionTable function_table_snowflake = {IN_SNOWFLAKE, rows, COUNTOF(rows), synonyms,
                                                COUNTOF(synonyms)};
