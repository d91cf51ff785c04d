/* modules.h - the parts of Python's library that templates use: re, datetime, pytz, itertools.
 *
 * Invariant: nothing here reads the real clock, the locale or the machine's time zone. */
#pragma once

#include "jinja/render.h"

typedef struct {
    int64_t seconds; /* since 1970, in UTC, which is also the local zone */
    /* If set, now(), utcnow() and today() are guesses, with doubts such as "datetime.now()". */
    bool is_guess;
} JinjaClock;

/* A mapping with the members `re`, `datetime`, `pytz` and `itertools`. */
JinjaValue jinja_modules(Jinja *jinja, JinjaClock clock);
/* A datetime in UTC. */
JinjaValue jinja_datetime(Jinja *jinja, int64_t seconds);
/* A date, or a datetime without a zone, from ISO 8601 text. Fails on any other text. */
JinjaValue jinja_date_from_iso(Jinja *jinja, Str text);
