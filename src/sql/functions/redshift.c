/* redshift.c - Redshift's built-ins. */
#include "sql/functions/table.h"

static const FunctionRow rows[] = {
    /* Operators and syntax. */
    {STRICT, "#, @, |/, ||/, ~~, !~~, ~~*, !~~*, !~, ~*, !~*"},
    {PURE, "similar to, overlaps, nvl2, decode"},

    /* Numbers. */
    {STRICT, "dexp, dlog1, dlog10, to_number"},

    /* Text and bytes. */
    {STRICT, "btrim, bpcharcmp, charindex, strpos, strtol, textlen, quote_ident, quote_literal, "
             "regexp_count, regexp_instr, regexp_replace, regexp_substr, difference, crc32, sha1, "
             "sha2, func_sha1, to_hex, from_hex, to_char"},
    {PURE, "fnv_hash, farmfingerprint64, murmur3_32_hash, checksum, to_varbyte, from_varbyte, "
           "text_to_int_alt, text_to_numeric_alt"},

    /* Dates. The first argument of `convert` is a type. */
    {STRICT, "dateadd, datediff, date_part, pgdate_part", WORD_FIRST},
    {STRICT,
     "date, date_trunc, date_part_year, add_months, months_between, last_day, next_day, to_date, "
     "to_timestamp, convert_timezone, timezone, date_cmp, timestamp_cmp, interval_cmp"},
    {PURE, "convert", WORD_FIRST},

    /* JSON and SUPER. */
    {PURE,
     "json_parse, can_json_parse, json_serialize, json_typeof, json_size, json_extract_path_text, "
     "json_extract_array_element_text, json_array_length, is_valid_json, is_valid_json_array, "
     "object, array_concat, array_flatten, get_array_length, split_to_array, subarray, is_array, "
     "is_bigint, is_boolean, is_char, is_decimal, is_float, is_integer, is_object, is_scalar, "
     "is_smallint, is_varchar, decimal_precision, decimal_scale, size"},

    /* Geometry. */
    {PURE, "st_point, st_makepoint, st_geomfromtext, st_astext, st_asgeojson, st_x, st_y, "
           "st_distance, st_distancesphere, st_contains, st_within, st_intersects, st_dwithin, "
           "st_area, st_setsrid, st_transform"},

    /* The session. */
    {SESSION_WORD, "sysdate, user, session_user, current_user_id, current_schema, "
                   "current_aws_account, current_namespace"},
    {SESSION, "getdate, now, age, current_database, current_schemas, current_setting, version"},
    {VOLATILE, "random, timeofday"},

    /* Aggregates. */
    {EXTREME, "bool_and, bool_or, bit_and, bit_or"},
    {STATISTIC, "median"},
    {ORDERED_AGGREGATE, "listagg, hll, hll_create_sketch, hll_combine"},
    {PURE, "hll_cardinality"},
    {RANK_WINDOW, "ratio_to_report"},
    {ROWS, "generate_series, unnest"},
};

static const SynonymRow synonyms[] = {
    {"coalesce", "nvl"},       {"ceil", "ceiling"},
    {"power", "pow"},          {"length", "len, char_length, character_length"},
    {"substring", "substr"},   {"repeat", "replicate"},
    {"stddev_samp", "stddev"}, {"var_samp", "variance"},
};

const FunctionTable function_table_redshift = {IN_REDSHIFT, rows, COUNTOF(rows), synonyms,
                                               COUNTOF(synonyms)};
