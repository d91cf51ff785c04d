/* big_int.h - integers past 64 bits, such as addresses and token amounts.
 *
 * Invariant: a number that fits 64 bits is always a JINJA_INT, so none of these equals one. */
#pragma once

#include "jinja/render.h"

enum { JINJA_DIGIT_LIMIT = 4300 }; /* the most that Python will print */

bool jinja_is_big_int(JinjaValue value);
double jinja_big_int_to_float(Jinja *jinja, JinjaValue value);
/* Like jinja_parse_int, for any size. */
bool jinja_parse_big_int(Jinja *jinja, Str text, int base, JinjaValue *result);
/* `left op right`, where both are integers of any size and `op` is an arithmetic operator. */
JinjaValue jinja_big_int_operate(Jinja *jinja, JinjaValue left, const char *op, JinjaValue right);
