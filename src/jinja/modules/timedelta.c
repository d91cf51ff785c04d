#include "jinja/modules/timedelta.h"

#include <math.h>

#include "jinja/modules/calendar.h"

static const JinjaClass timedelta_class;

static const char *const part_names[] = {"days", "seconds", "microseconds"};

JinjaValue jinja_timedelta(Jinja *jinja, int64_t micros) {
    return jinja_object(&timedelta_class, arena_copy(jinja->arena, &micros, sizeof micros));
}

const int64_t *jinja_timedelta_micros(JinjaValue value) {
    return jinja_self(value, &timedelta_class);
}

static JinjaValue from_number(Jinja *jinja, JinjaValue micros) {
    if (micros.kind == JINJA_FLOAT)
        micros = jinja_float_to_int(jinja, nearbyint(micros.real));
    return jinja_timedelta(jinja, jinja_need_int(jinja, micros));
}

static int64_t part_of(const void *self, size_t part) {
    int64_t micros = *(const int64_t *)self, time = jinja_floor_modulo(micros, JINJA_DAY);
    int64_t parts[] = {jinja_floor_divide(micros, JINJA_DAY), time / JINJA_SECOND,
                       time % JINJA_SECOND};
    return parts[part];
}

static bool timedelta_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    for (size_t i = 0; i < COUNTOF(part_names); i++) {
        if (str_is(name, part_names[i])) {
            *result = jinja_int(part_of(self, i));
            return true;
        }
    }
    return false;
}

static Str timedelta_str(Jinja *jinja, void *self) {
    Buf text = {jinja->arena};
    long long days = part_of(self, 0);
    if (days != 0)
        buf_printf(&text, "%lld day%s, ", days, days == 1 || days == -1 ? "" : "s");
    JinjaMoment time = {jinja_floor_modulo(*(const int64_t *)self, JINJA_DAY)};
    jinja_calendar_format(&text, time, part_of(self, 2) ? STR("%-H:%M:%S.%f") : STR("%-H:%M:%S"));
    return buf_str(&text);
}

static Str timedelta_repr(Jinja *jinja, void *self) {
    Buf parts = {jinja->arena};
    for (size_t i = 0; i < COUNTOF(part_names); i++)
        if (part_of(self, i) != 0)
            buf_printf(&parts, "%s%s=%lld", parts.len ? ", " : "", part_names[i],
                       (long long)part_of(self, i));
    Str inside = parts.len ? buf_str(&parts) : STR("0");
    return str_format(jinja->arena, "datetime.timedelta(%.*s)", STR_ARG(inside));
}

static bool timedelta_compare(Jinja *jinja, void *self, JinjaValue other, int *order) {
    (void)jinja;
    const int64_t *left = self, *right = jinja_timedelta_micros(other);
    *order = right ? (*left > *right) - (*left < *right) : 0;
    return right != NULL;
}

static bool timedelta_equals(Jinja *jinja, void *self, JinjaValue other) {
    int order;
    return timedelta_compare(jinja, self, other, &order) && order == 0;
}

static bool timedelta_truth(Jinja *jinja, void *self) {
    (void)jinja;
    return *(const int64_t *)self != 0;
}

/* It is the same operation on microseconds. Only the ratio of two is not itself a timedelta. */
static bool timedelta_arithmetic(Jinja *jinja, const char *op, JinjaValue left, JinjaValue right,
                                 JinjaValue *result) {
    const int64_t *a = jinja_timedelta_micros(left), *b = jinja_timedelta_micros(right);
    bool divides = op[0] == '/', multiplies = strcmp(op, "*") == 0;
    bool is_allowed =
        a && b ? op[0] != '*' : jinja_is_number(a ? right : left) && (multiplies || (a && divides));
    if (!is_allowed)
        return false;
    *result = jinja_operate(jinja, a ? jinja_int(*a) : left, op, b ? jinja_int(*b) : right);
    if (!(a && b && divides))
        *result = from_number(jinja, *result);
    return true;
}

JINJA_BUILTIN(total_seconds) {
    jinja_bind(jinja, args, "total_seconds()", NULL);
    return jinja_float((double)*(const int64_t *)self / JINJA_SECOND);
}

JINJA_BUILTIN(construct) {
    static const int64_t units[] = {JINJA_DAY,  JINJA_SECOND, 1, 1000, JINJA_MINUTE,
                                    JINJA_HOUR, 7 * JINJA_DAY};
    JinjaValue arg[COUNTOF(units)], total = jinja_int(0);
    jinja_bind(jinja, args,
               "timedelta(days?, seconds?, microseconds?, milliseconds?, minutes?, hours?, weeks?)",
               arg);
    for (size_t i = 0; i < COUNTOF(units); i++) {
        if (!jinja_given(arg[i]))
            continue;
        if (!jinja_is_number(arg[i]))
            return jinja_fail_type(jinja, "a number", arg[i]);
        total = jinja_operate(jinja, total, "+",
                              jinja_operate(jinja, arg[i], "*", jinja_int(units[i])));
    }
    return from_number(jinja, total);
}

static const JinjaNative methods[] = {{"total_seconds", total_seconds}, {0}};

static const JinjaClass timedelta_class = {
    .name = "timedelta",
    .attribute = timedelta_attribute,
    .methods = methods,
    .str = timedelta_str,
    .repr = timedelta_repr,
    .equals = timedelta_equals,
    .truth = timedelta_truth,
    .compare = timedelta_compare,
    .arithmetic = timedelta_arithmetic,
};

const JinjaModule jinja_timedelta_type = {"datetime.timedelta", .construct = construct};
