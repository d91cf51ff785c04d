/* timedelta.h - Python's timedelta, in microseconds. */
#pragma once

#include "jinja/modules/members.h"

extern const JinjaModule jinja_timedelta_type;

JinjaValue jinja_timedelta(Jinja *jinja, int64_t micros);
/* NULL if `value` is no timedelta. */
const int64_t *jinja_timedelta_micros(JinjaValue value);
