/* postgres.c - the built-ins of PostgreSQL. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators and syntax. */
    {STRICT, "#, @, |/, ||/, ^@, ~~, !~~, ~~*, !~~*, !~, ~*, !~*, ->, ->>, #>, #>>, #-, ?, ?|, ?&, "
             "@?, @@, @>, <@, &&, <->, -|-, &<, &>"},
    {PURE, "||, similar to, overlaps"},

    /* Numbers. */
    {STRICT, "log10, div, gcd, lcm, factorial, scale, min_scale, trim_scale, width_bucket, sind, "
             "cosd, tand, cotd, asind, acosd, atand, atan2d, bit_count"},

    /* Text and bytes. `substr(a, '2')` counts, where `substring(a, '2')` matches a pattern. */
    {STRICT, "substr, btrim, char_length, bit_length, strpos, starts_with, overlay, "
             "regexp_replace, regexp_match, regexp_like, regexp_count, regexp_instr, "
             "regexp_substr, regexp_split_to_array, to_hex, to_ascii, encode, decode, "
             "convert_from, convert_to, sha224, sha256, sha384, sha512, hashtext, quote_ident, "
             "quote_literal, get_byte, set_byte, get_bit, set_bit, unistr, to_char, to_number"},
    {PURE, "concat, concat_ws, format, quote_nullable, string_to_array, array_to_string, "
           "num_nulls, num_nonnulls, pg_typeof"},
    {STRICT, "normalize", WORD_SECOND},
    {STRICT, "to_tsvector, to_tsquery, plainto_tsquery, phraseto_tsquery, websearch_to_tsquery, "
             "ts_rank, ts_rank_cd, ts_headline, setweight"},

    /* Dates. */
    {STRICT, "date, date_trunc, date_part, date_bin, to_date, to_timestamp, timezone, make_date, "
             "make_time, make_timestamp, make_timestamptz, make_interval, justify_days, "
             "justify_hours, justify_interval, isfinite"},

    /* Arrays and ranges. */
    {STRICT, "array_length, array_lower, array_upper, array_ndims, array_dims, cardinality, "
             "trim_array, isempty, lower_inc, upper_inc, lower_inf, upper_inf, range_merge"},
    {PURE,
     "array_append, array_prepend, array_cat, array_remove, array_replace, array_position, "
     "array_positions, array_fill, int4range, int8range, numrange, daterange, tsrange, tstzrange"},

    /* JSON. */
    {STRICT, "to_json, to_jsonb, row_to_json, array_to_json, json_array_length, "
             "jsonb_array_length, json_typeof, jsonb_typeof, json_strip_nulls, jsonb_strip_nulls, "
             "jsonb_set, jsonb_insert, jsonb_pretty, jsonb_exists, jsonb_path_exists, "
             "jsonb_path_match, jsonb_path_query_array, jsonb_path_query_first"},
    {PURE, "json_build_object, jsonb_build_object, json_build_array, jsonb_build_array, "
           "json_object, jsonb_object, json_extract_path, jsonb_extract_path, "
           "json_extract_path_text, jsonb_extract_path_text, jsonb_set_lax, json_populate_record, "
           "jsonb_populate_record, json_to_record, jsonb_to_record"},

    /* Points, addresses and XML. */
    {STRICT, "netmask, family, abbrev, textlen, point, box, circle, polygon, host, masklen, "
             "network, inet_same_family, xpath, xpath_exists"},

    /* PostGIS, without the names that are aggregates too, such as st_union and st_makeline. */
    {PURE,
     "st_point, st_makepoint, st_makepolygon, st_makeenvelope, st_geomfromtext, "
     "st_geomfromgeojson, st_geomfromewkt, st_geogfromtext, st_linefromencodedpolyline, st_astext, "
     "st_asewkt, st_asgeojson, st_asbinary, st_srid, st_setsrid, st_transform, st_x, st_y, "
     "st_area, st_length, st_perimeter, st_azimuth, st_distance, st_distancesphere, st_dwithin, "
     "st_contains, st_covers, st_within, st_intersects, st_touches, st_crosses, st_overlaps, "
     "st_equals, st_intersection, st_difference, st_buffer, st_centroid, st_envelope, "
     "st_convexhull, st_simplify, st_closestpoint, st_startpoint, st_endpoint, st_pointn, "
     "st_npoints, st_reverse, st_linemerge, st_linesubstring, st_linelocatepoint, "
     "st_lineinterpolatepoint, st_multi, st_isvalid, st_makevalid, st_isempty, st_geometrytype"},
    {ROWS, "st_dump, st_dumppoints"},

    /* The session. With one argument, `age` counts up to today. */
    {SESSION_WORD, "current_catalog, current_schema, current_role, session_user, user"},
    {SESSION, "age, statement_timestamp, current_database, current_schemas, current_setting, "
              "version, txid_current, pg_backend_pid"},
    {VOLATILE, "random, setseed, gen_random_uuid, clock_timestamp, timeofday, nextval, currval, "
               "lastval, setval, pg_sleep"},

    /* Aggregates. With WITHIN GROUP a rank is one too. */
    {EXTREME, "bool_and, bool_or, bit_and, bit_or"},
    {STATISTIC, "bit_xor"},
    {AGGREGATE, "range_agg, range_intersect_agg"},
    {ORDERED_AGGREGATE,
     "string_agg, mode, json_agg, jsonb_agg, json_object_agg, jsonb_object_agg, xmlagg"},
    {RANK_WINDOW | FN_AGGREGATE, "rank, dense_rank, percent_rank, cume_dist"},

    /* Rows. */
    {ROWS,
     "unnest, generate_series, generate_subscripts, regexp_matches, regexp_split_to_table, "
     "string_to_table, json_each, jsonb_each, json_each_text, jsonb_each_text, "
     "json_array_elements, jsonb_array_elements, json_array_elements_text, "
     "jsonb_array_elements_text, json_object_keys, jsonb_object_keys, json_to_recordset, "
     "jsonb_to_recordset, json_populate_recordset, jsonb_populate_recordset, jsonb_path_query"},
};

static const SynonymRow synonyms[] = {
    {"current_timestamp", "now, transaction_timestamp"},
    {"ceil", "ceiling"},
    {"power", "pow"},
    {"char_length", "character_length"},
    {"stddev_samp", "stddev"},
    {"var_samp", "variance"},
    {"bool_and", "every"},
};

const FunctionTable function_table_postgres = {IN_POSTGRES, rows, COUNTOF(rows), synonyms,
                                               COUNTOF(synonyms)};
