/* datetime.c - Python's date, time, datetime and timezone, and pytz.
 *
 * There is no table of zones. A pytz zone other than UTC is a guess that behaves as UTC. */
#include <math.h>

#include "jinja/modules/calendar.h"
#include "jinja/modules/timedelta.h"

/* A date is a moment at midnight, and a time is one on the first day of 1970. */
static const JinjaClass date_class, time_class, datetime_class, zone_class;

static const char *const field_names[JINJA_FIELD_COUNT] = {"year",   "month",  "day",        "hour",
                                                           "minute", "second", "microsecond"};

static const JinjaZone utc = {.exists = true};

typedef struct {
    JinjaMoment moment;
    const JinjaClass *type;
} Stamp;

static size_t first_field(const JinjaClass *type) {
    return type == &time_class ? JINJA_HOURS : JINJA_YEARS;
}

static size_t end_field(const JinjaClass *type) {
    return type == &date_class ? JINJA_HOURS : JINJA_FIELD_COUNT;
}

/* Keeps only the part of `moment` that the type has. */
static JinjaValue make(Jinja *jinja, const JinjaClass *type, JinjaMoment moment) {
    if (!jinja_calendar_holds(moment.micros))
        return jinja_fail(jinja, "a date is outside the years 1 to 9999");
    int64_t time = jinja_floor_modulo(moment.micros, JINJA_DAY);
    if (type == &date_class)
        moment = (JinjaMoment){moment.micros - time};
    else if (type == &time_class)
        moment.micros = time;
    Stamp stamp = {moment, type};
    return jinja_object(type, arena_copy(jinja->arena, &stamp, sizeof stamp));
}

static const Stamp *stamp_in(JinjaValue value) {
    const JinjaClass *type = value.kind == JINJA_OBJECT ? value.object.type : NULL;
    return type == &date_class || type == &time_class || type == &datetime_class ? value.object.self
                                                                                 : NULL;
}

static JinjaMoment need_moment(Jinja *jinja, JinjaValue value) {
    const Stamp *stamp = stamp_in(value);
    if (!stamp)
        jinja_fail_type(jinja, "a date or a time", value);
    return stamp ? stamp->moment : (JinjaMoment){0};
}

static int64_t instant_of(JinjaMoment moment) {
    return moment.micros - moment.zone.offset;
}

static JinjaValue datetime_in(Jinja *jinja, int64_t instant, JinjaZone zone) {
    int64_t shift = jinja_calendar_holds(instant) ? zone.offset : 0;
    return make(jinja, &datetime_class, (JinjaMoment){instant + shift, zone});
}

static Str formatted(Jinja *jinja, JinjaMoment moment, Str format) {
    Buf text = {jinja->arena};
    if (jinja_spend(jinja, 4 * format.len) &&
        jinja_text_fits(jinja, moment.zone.name.len * format.len))
        jinja_calendar_format(&text, moment, format);
    return buf_str(&text);
}

/* ---- Zones ---- */

static JinjaValue make_zone(Jinja *jinja, JinjaZone zone) {
    return zone.exists ? jinja_object(&zone_class, arena_copy(jinja->arena, &zone, sizeof zone))
                       : jinja_none();
}

static JinjaZone need_zone(Jinja *jinja, JinjaValue value) {
    const JinjaZone *zone = jinja_self(value, &zone_class);
    if (!zone && !jinja_is_absent(value))
        jinja_fail_type(jinja, "a time zone", value);
    return zone ? *zone : (JinjaZone){0};
}

static Str zone_str(Jinja *jinja, void *self) {
    return jinja_calendar_zone_name(jinja->arena, *(const JinjaZone *)self);
}

static bool zone_equals(Jinja *jinja, void *self, JinjaValue other) {
    return jinja_self(other, &zone_class) &&
           str_eq(zone_str(jinja, self), zone_str(jinja, other.object.self));
}

static bool zone_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    *result = jinja_string(zone_str(jinja, self));
    return str_is(name, "zone");
}

JINJA_BUILTIN(zone_localize) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "localize(dt, is_dst?)", arg);
    JinjaMoment moment = need_moment(jinja, arg[0]);
    if (moment.zone.exists)
        return jinja_fail(jinja, "localize() needs a datetime that has no zone yet");
    return make(jinja, &datetime_class, (JinjaMoment){moment.micros, *(const JinjaZone *)self});
}

JINJA_BUILTIN(zone_normalize) {
    JinjaValue value;
    jinja_bind(jinja, args, "normalize(dt)", &value);
    return datetime_in(jinja, instant_of(need_moment(jinja, value)), *(const JinjaZone *)self);
}

JINJA_BUILTIN(construct_zone) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "timezone(offset, name?)", arg);
    const int64_t *offset = jinja_timedelta_micros(arg[0]);
    if (!offset || *offset <= -JINJA_DAY || *offset >= JINJA_DAY || *offset % JINJA_MINUTE)
        return jinja_fail(jinja,
                          "a zone's offset must be a timedelta of whole minutes, under a day");
    return make_zone(jinja, (JinjaZone){true, *offset, jinja_string_or(jinja, arg[1], STR(""))});
}

JINJA_BUILTIN(named_zone) {
    JinjaValue value;
    jinja_bind(jinja, args, "timezone(zone)", &value);
    Str name = jinja_need_string(jinja, value);
    if (str_eq_nocase(name, STR("UTC")))
        return make_zone(jinja, utc);
    return jinja_guess(make_zone(jinja, (JinjaZone){true, 0, name}),
                       jinja_doubt_of_call(jinja, STR("pytz.timezone"), args));
}

static bool find_utc(Jinja *jinja, JinjaClock *clock, Str name, JinjaValue *result) {
    (void)clock;
    *result = make_zone(jinja, utc);
    return str_is(name, "utc") || str_is(name, "UTC");
}

static const JinjaNative zone_methods[] = {
    {"localize", zone_localize}, {"normalize", zone_normalize}, {0}};

static const JinjaClass zone_class = {"timezone", zone_attribute, .methods = zone_methods,
                                      .str = zone_str, .equals = zone_equals};

/* ---- Dates, times and datetimes ---- */

static bool stamp_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Stamp *stamp = self;
    for (size_t i = first_field(stamp->type); i < end_field(stamp->type); i++) {
        if (str_is(name, field_names[i])) {
            *result = jinja_int(jinja_calendar_fields(stamp->moment.micros).at[i]);
            return true;
        }
    }
    *result = make_zone(jinja, stamp->moment.zone);
    return stamp->type != &date_class && str_is(name, "tzinfo");
}

/* `precision` is a `timespec` of Python's isoformat. */
static Str iso_text(Jinja *jinja, const Stamp *stamp, Str separator, Str precision) {
    static const struct {
        const char *name;
        size_t length;
    } precisions[] = {
        {"hours", 2}, {"minutes", 5}, {"seconds", 8}, {"milliseconds", 12}, {"microseconds", 15}};
    JinjaMoment moment = stamp->moment;
    JinjaFields fields = jinja_calendar_fields(moment.micros);
    int at[JINJA_FIELD_COUNT];
    for (size_t i = 0; i < JINJA_FIELD_COUNT; i++)
        at[i] = (int)fields.at[i];
    Buf text = {jinja->arena};
    if (stamp->type != &time_class)
        buf_printf(&text, "%04d-%02d-%02d", at[JINJA_YEARS], at[JINJA_MONTHS], at[JINJA_DAYS]);
    if (stamp->type == &date_class)
        return buf_str(&text);
    if (stamp->type == &datetime_class)
        buf_add(&text, separator);
    Str time = str_format(jinja->arena, "%02d:%02d:%02d.%06d", at[JINJA_HOURS], at[JINJA_MINUTES],
                          at[JINJA_SECONDS], at[JINJA_MICROSECONDS]);
    if (str_is(precision, "auto"))
        precision = moment.micros % JINJA_SECOND ? STR("microseconds") : STR("seconds");
    size_t row = 0;
    while (row < COUNTOF(precisions) && !str_is(precision, precisions[row].name))
        row++;
    if (row == COUNTOF(precisions))
        jinja_fail(jinja, "'%.*s' is no timespec", STR_ARG(precision));
    else
        buf_add(&text, str_slice(time, 0, precisions[row].length));
    if (moment.zone.exists)
        buf_add(&text, jinja_calendar_offset(jinja->arena, moment.zone.offset, ":"));
    return buf_str(&text);
}

static Str stamp_str(Jinja *jinja, void *self) {
    return iso_text(jinja, self, STR(" "), STR("auto"));
}

static Str stamp_repr(Jinja *jinja, void *self) {
    const Stamp *stamp = self;
    JinjaFields fields = jinja_calendar_fields(stamp->moment.micros);
    size_t first = first_field(stamp->type), end = end_field(stamp->type);
    while (end > JINJA_SECONDS && fields.at[end - 1] == 0)
        end--;
    Buf text = {jinja->arena};
    buf_printf(&text, "datetime.%s(", stamp->type->name);
    for (size_t i = first; i < end; i++)
        buf_printf(&text, "%s%lld", i > first ? ", " : "", (long long)fields.at[i]);
    if (stamp->moment.zone.exists)
        buf_printf(&text, ", tzinfo=<%.*s>",
                   STR_ARG(jinja_calendar_zone_name(jinja->arena, stamp->moment.zone)));
    buf_add_char(&text, ')');
    return buf_str(&text);
}

static bool are_alike(const Stamp *a, const Stamp *b) {
    return a && b && a->type == b->type && a->moment.zone.exists == b->moment.zone.exists;
}

static bool stamp_compare(Jinja *jinja, void *self, JinjaValue other, int *order) {
    (void)jinja;
    const Stamp *left = self, *right = stamp_in(other);
    if (!are_alike(left, right))
        return false;
    int64_t difference = instant_of(left->moment) - instant_of(right->moment);
    *order = (difference > 0) - (difference < 0);
    return true;
}

static bool stamp_equals(Jinja *jinja, void *self, JinjaValue other) {
    int order;
    return stamp_compare(jinja, self, other, &order) && order == 0;
}

static bool stamp_arithmetic(Jinja *jinja, const char *op, JinjaValue left, JinjaValue right,
                             JinjaValue *result) {
    const Stamp *a = stamp_in(left), *b = stamp_in(right), *stamp = a ? a : b;
    const int64_t *delta = jinja_timedelta_micros(a ? right : left);
    bool subtracts = op[0] == '-';
    if (subtracts && are_alike(a, b)) {
        *result = jinja_timedelta(jinja, instant_of(a->moment) - instant_of(b->moment));
        return true;
    }
    if (!stamp || !delta || (op[0] != '+' && !(subtracts && a)))
        return false;
    /* A date moves by whole days only. */
    JinjaValue shift = jinja_int(*delta);
    if (stamp->type == &date_class)
        shift = jinja_operate(jinja, shift, "-", jinja_int(jinja_floor_modulo(*delta, JINJA_DAY)));
    int64_t micros =
        jinja_need_int(jinja, jinja_operate(jinja, jinja_int(stamp->moment.micros), op, shift));
    *result = make(jinja, stamp->type, (JinjaMoment){micros, stamp->moment.zone});
    return true;
}

/* `start`, with the fields that the arguments give. They are the type's fields, then its zone. */
static JinjaValue with_fields(Jinja *jinja, Stamp start, const JinjaArgs *args,
                              const char *signature) {
    JinjaValue arg[JINJA_FIELD_COUNT + 1];
    size_t first = first_field(start.type), end = end_field(start.type);
    jinja_bind(jinja, args, signature, arg + first);
    JinjaFields fields = jinja_calendar_fields(start.moment.micros);
    for (size_t i = first; i < end; i++)
        fields.at[i] = jinja_int_or(jinja, arg[i], fields.at[i]);
    if (start.type != &date_class && jinja_given(arg[end]))
        start.moment.zone = need_zone(jinja, arg[end]);
    if (!jinja_calendar_micros(fields, &start.moment.micros))
        return jinja_fail(jinja, "there is no such %s", start.type->name);
    return make(jinja, start.type, start.moment);
}

#define TIME_PARAMETERS "hour?, minute?, second?, microsecond?, tzinfo?)"

JINJA_BUILTIN(construct_date) {
    return with_fields(jinja, (Stamp){.type = &date_class}, args, "date(year, month, day)");
}

JINJA_BUILTIN(construct_time) {
    return with_fields(jinja, (Stamp){.type = &time_class}, args, "time(" TIME_PARAMETERS);
}

JINJA_BUILTIN(construct_datetime) {
    return with_fields(jinja, (Stamp){.type = &datetime_class}, args,
                       "datetime(year, month, day, " TIME_PARAMETERS);
}

JINJA_BUILTIN(stamp_replace) {
    const Stamp *stamp = self;
    const char *signature = "replace(year?, month?, day?, " TIME_PARAMETERS;
    if (stamp->type != &datetime_class)
        signature = stamp->type == &date_class ? "replace(year?, month?, day?)"
                                               : "replace(" TIME_PARAMETERS;
    return with_fields(jinja, *stamp, args, signature);
}

JINJA_BUILTIN(stamp_format) {
    JinjaValue format;
    jinja_bind(jinja, args, "strftime(format)", &format);
    return jinja_string(
        formatted(jinja, ((const Stamp *)self)->moment, jinja_need_string(jinja, format)));
}

JINJA_BUILTIN(stamp_iso_format) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "isoformat(sep?, timespec?)", arg);
    Str separator = jinja_string_or(jinja, arg[0], STR("T"));
    return jinja_string(
        iso_text(jinja, self, separator, jinja_string_or(jinja, arg[1], STR("auto"))));
}

JINJA_BUILTIN(stamp_as_zone) {
    JinjaValue value;
    jinja_bind(jinja, args, "astimezone(tz?)", &value);
    JinjaZone zone = need_zone(jinja, value);
    return datetime_in(jinja, instant_of(((const Stamp *)self)->moment), zone.exists ? zone : utc);
}

static JinjaValue number_for(Jinja *jinja, JinjaMoment moment, Str directive) {
    int64_t number = 0;
    str_to_int(formatted(jinja, moment, directive), &number);
    return jinja_int(number);
}

static JinjaValue iso_calendar(Jinja *jinja, JinjaMoment moment) {
    JinjaValue parts[] = {number_for(jinja, moment, STR("%G")),
                          number_for(jinja, moment, STR("%V")),
                          number_for(jinja, moment, STR("%u"))};
    return jinja_tuple(jinja, parts, COUNTOF(parts));
}

/* Defines a method without parameters. `result` calls the receiver `moment`. */
#define GETTER(name, result)                                                                       \
    JINJA_BUILTIN(name) {                                                                          \
        JinjaMoment moment = ((const Stamp *)self)->moment;                                        \
        jinja_bind(jinja, args, "method()", NULL);                                                 \
        return (result);                                                                           \
    }

enum { ORDINAL_OF_1970 = 719163 };

GETTER(stamp_date, make(jinja, &date_class, moment))
GETTER(stamp_time, make(jinja, &time_class, (JinjaMoment){moment.micros}))
GETTER(stamp_weekday, jinja_int(jinja_calendar_weekday(moment.micros)))
GETTER(stamp_iso_weekday, jinja_int(jinja_calendar_weekday(moment.micros) + 1))
GETTER(stamp_iso_calendar, iso_calendar(jinja, moment))
GETTER(stamp_ordinal, jinja_int(jinja_floor_divide(moment.micros, JINJA_DAY) + ORDINAL_OF_1970))
GETTER(stamp_timestamp, jinja_float((double)instant_of(moment) / JINJA_SECOND))
GETTER(stamp_offset, moment.zone.exists ? jinja_timedelta(jinja, moment.zone.offset) : jinja_none())

/* Each type has the methods from some point in this table on. */
enum { DATE_METHODS = 5, TIME_METHODS = 9 };
static const JinjaNative stamp_methods[] = {
    {"date", stamp_date},
    {"time", stamp_time},
    {"timestamp", stamp_timestamp},
    {"astimezone", stamp_as_zone},
    {"utcoffset", stamp_offset},
    [DATE_METHODS] = {"weekday", stamp_weekday},
    {"isoweekday", stamp_iso_weekday},
    {"isocalendar", stamp_iso_calendar},
    {"toordinal", stamp_ordinal},
    [TIME_METHODS] = {"strftime", stamp_format},
    {"isoformat", stamp_iso_format},
    {"replace", stamp_replace},
    {0},
};

#define STAMP_BEHAVIOUR                                                                            \
    .attribute = stamp_attribute, .str = stamp_str, .repr = stamp_repr, .equals = stamp_equals,    \
    .compare = stamp_compare

static const JinjaClass datetime_class = {"datetime", STAMP_BEHAVIOUR, .methods = stamp_methods,
                                          .arithmetic = stamp_arithmetic};
static const JinjaClass date_class = {"date", STAMP_BEHAVIOUR,
                                      .methods = &stamp_methods[DATE_METHODS],
                                      .arithmetic = stamp_arithmetic};
static const JinjaClass time_class = {"time", STAMP_BEHAVIOUR,
                                      .methods = &stamp_methods[TIME_METHODS]};

/* ---- Ways to get one ---- */

JinjaValue jinja_datetime(Jinja *jinja, int64_t seconds) {
    JinjaValue micros = jinja_operate(jinja, jinja_int(seconds), "*", jinja_int(JINJA_SECOND));
    return datetime_in(jinja, jinja_need_int(jinja, micros), utc);
}

/* With `type` NULL, a date if the text has no time. */
static JinjaValue from_iso(Jinja *jinja, const JinjaClass *type, Str text) {
    JinjaMoment moment;
    bool has_time;
    if (!jinja_calendar_parse_iso(text, &moment, &has_time) || (has_time && type == &date_class))
        return jinja_fail(jinja, "'%.*s' is not a date in ISO format", STR_ARG(text));
    if (!type)
        type = has_time ? &datetime_class : &date_class;
    return make(jinja, type, moment);
}

JinjaValue jinja_date_from_iso(Jinja *jinja, Str text) {
    return from_iso(jinja, NULL, text);
}

static Str bind_iso_text(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue text;
    jinja_bind(jinja, args, "fromisoformat(date_string)", &text);
    return jinja_need_string(jinja, text);
}

JINJA_BUILTIN(date_from_iso) {
    return from_iso(jinja, &date_class, bind_iso_text(jinja, args));
}

JINJA_BUILTIN(datetime_from_iso) {
    return from_iso(jinja, &datetime_class, bind_iso_text(jinja, args));
}

static JinjaValue read_clock(Jinja *jinja, const JinjaClock *clock, const JinjaArgs *args,
                             const JinjaClass *type, Str function) {
    JinjaValue value;
    jinja_bind(jinja, args, "now(tz?)", &value);
    JinjaZone zone = need_zone(jinja, value);
    value = make(jinja, type, (JinjaMoment){clock->seconds * JINJA_SECOND + zone.offset, zone});
    return clock->is_guess ? jinja_guess(value, jinja_doubt_of_call(jinja, function, args)) : value;
}

JINJA_BUILTIN(date_today) {
    return read_clock(jinja, self, args, &date_class, STR("date.today"));
}

JINJA_BUILTIN(datetime_now) {
    return read_clock(jinja, self, args, &datetime_class, STR("datetime.now"));
}

JINJA_BUILTIN(datetime_utc_now) {
    return read_clock(jinja, self, args, &datetime_class, STR("datetime.utcnow"));
}

JINJA_BUILTIN(datetime_from_timestamp) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "fromtimestamp(timestamp, tz?)", arg);
    JinjaValue micros =
        jinja_float_to_int(jinja, nearbyint(jinja_need_float(jinja, arg[0]) * JINJA_SECOND));
    return datetime_in(jinja, jinja_need_int(jinja, micros), need_zone(jinja, arg[1]));
}

JINJA_BUILTIN(date_from_timestamp) {
    return make(jinja, &date_class, need_moment(jinja, datetime_from_timestamp(jinja, NULL, args)));
}

JINJA_BUILTIN(datetime_parse) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "strptime(date_string, format)", arg);
    Str text = jinja_need_string(jinja, arg[0]), format = jinja_need_string(jinja, arg[1]);
    JinjaMoment moment;
    if (!jinja_calendar_parse(text, format, &moment))
        return jinja_fail(jinja, "'%.*s' does not match the format '%.*s'", STR_ARG(text),
                          STR_ARG(format));
    return make(jinja, &datetime_class, moment);
}

JINJA_BUILTIN(datetime_combine) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "combine(date, time)", arg);
    JinjaMoment day = need_moment(jinja, arg[0]), time = need_moment(jinja, arg[1]);
    time.micros = day.micros - jinja_floor_modulo(day.micros, JINJA_DAY) +
                  jinja_floor_modulo(time.micros, JINJA_DAY);
    return make(jinja, &datetime_class, time);
}

/* `datetime.strftime(value, format)`: a method, called through its type. */
JINJA_BUILTIN(unbound_format) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "strftime(self, format)", arg);
    JinjaMoment moment = need_moment(jinja, arg[0]);
    return jinja_string(formatted(jinja, moment, jinja_need_string(jinja, arg[1])));
}

static const JinjaNative date_functions[] = {
    {"today", date_today},
    {"fromisoformat", date_from_iso},
    {"fromtimestamp", date_from_timestamp},
    {"strftime", unbound_format},
    {0},
};

static const JinjaNative datetime_functions[] = {
    {"now", datetime_now},
    {"today", datetime_now},
    {"utcnow", datetime_utc_now},
    {"fromisoformat", datetime_from_iso},
    {"fromtimestamp", datetime_from_timestamp},
    {"utcfromtimestamp", datetime_from_timestamp},
    {"strptime", datetime_parse},
    {"strftime", unbound_format},
    {"combine", datetime_combine},
    {0},
};

static bool find_type(Jinja *jinja, JinjaClock *clock, Str name, JinjaValue *result) {
    static const JinjaModule date = {"datetime.date", date_functions, .construct = construct_date};
    static const JinjaModule datetime = {"datetime.datetime", datetime_functions,
                                         .construct = construct_datetime};
    static const JinjaModule time = {"datetime.time", .construct = construct_time};
    static const JinjaModule zone = {"datetime.timezone", .member = find_utc,
                                     .construct = construct_zone};
    const JinjaModule *const types[] = {&date, &datetime, &time, &zone, &jinja_timedelta_type};
    for (size_t i = 0; i < COUNTOF(types); i++) {
        if (str_is(name, types[i]->name + strlen("datetime."))) {
            *result = jinja_module(jinja, types[i], clock);
            return true;
        }
    }
    return false;
}

static const JinjaNative pytz_functions[] = {{"timezone", named_zone}, {0}};

const JinjaModule jinja_datetime_module = {"datetime", .member = find_type};
const JinjaModule jinja_pytz_module = {"pytz", pytz_functions, find_utc};
