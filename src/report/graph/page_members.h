/* page_members.h - members of the page's data, which are left out when empty. */
#pragma once

#include "base/json.h"
#include "base/positions.h"

static inline void write_text(JsonWriter *json, const char *key, Str text) {
    if (text.len > 0)
        json_string(json, key, text);
}

static inline void write_flag(JsonWriter *json, const char *key, bool is_set) {
    if (is_set)
        json_bool(json, key, true);
}

static inline void write_place(JsonWriter *json, Place place) {
    write_text(json, "path", place.path);
    if (place.line > 1)
        json_int(json, "line", place.line);
}

static inline void write_positions(JsonWriter *json, const char *key,
                                   const PositionVec *positions) {
    if (positions->len == 0)
        return;
    json_begin_list(json, key);
    for (size_t i = 0; i < positions->len; i++)
        json_int(json, NULL, positions->items[i]);
    json_end_list(json);
}
