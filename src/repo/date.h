/* date.h - the dates that may stand for a revision. For repo/ alone. */
#pragma once

#include <time.h>

#include "base/str.h"

/* Whether `text` has the form of a day, with or without a time. */
bool date_is_written(Str text);
/* Reads one in the local time zone. False for a day or an hour that the calendar does not have. */
bool date_read(Str date, time_t *seconds);
