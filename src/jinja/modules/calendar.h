/* calendar.h - the Gregorian calendar from year 1 to 9999, and its text in English. */
#pragma once

#include "base/buf.h"

#define JINJA_SECOND INT64_C(1000000)
#define JINJA_MINUTE (60 * JINJA_SECOND)
#define JINJA_HOUR (60 * JINJA_MINUTE)
#define JINJA_DAY (24 * JINJA_HOUR)

enum {
    JINJA_YEARS,
    JINJA_MONTHS,
    JINJA_DAYS,
    JINJA_HOURS,
    JINJA_MINUTES,
    JINJA_SECONDS,
    JINJA_MICROSECONDS,
    JINJA_FIELD_COUNT,
};

typedef struct {
    int64_t at[JINJA_FIELD_COUNT];
} JinjaFields;

typedef struct {
    bool exists;
    int64_t offset; /* in microseconds east of UTC */
    Str name;       /* may be empty */
} JinjaZone;

/* What a clock on the wall shows. */
typedef struct {
    int64_t micros; /* since the start of 1970 */
    JinjaZone zone;
} JinjaMoment;

bool jinja_calendar_holds(int64_t micros);
JinjaFields jinja_calendar_fields(int64_t micros);
/* False if there is no such date or time. */
bool jinja_calendar_micros(JinjaFields fields, int64_t *micros);
/* Monday is 0. */
int64_t jinja_calendar_weekday(int64_t micros);
/* Such as "+01:00" with the separator ":". */
Str jinja_calendar_offset(Arena *out, int64_t offset, const char *separator);
Str jinja_calendar_zone_name(Arena *out, JinjaZone zone);

/* Python's strftime, strptime and fromisoformat. The last two are false if `text` does not fit. */
void jinja_calendar_format(Buf *out, JinjaMoment moment, Str format);
bool jinja_calendar_parse(Str text, Str format, JinjaMoment *moment);
bool jinja_calendar_parse_iso(Str text, JinjaMoment *moment, bool *has_time);
