/* arguments.c - find natives by name, and bind and check their arguments. */
#include "jinja/builtins.h"

/* Its address marks an Undefined as an omitted parameter. */
static const char omitted[] = "argument";

const JinjaNative *jinja_find_native(const JinjaNative *table, Str name) {
    for (; table && table->name && name.len > 0; table++)
        if (table->name[0] == name.ptr[0] && str_is(name, table->name))
            return table;
    return NULL;
}

const JinjaNative *jinja_find_filter(Str name) {
    const JinjaNative *const tables[] = {jinja_sequence_filters, jinja_text_filters,
                                         jinja_value_filters};
    const JinjaNative *filter = NULL;
    for (size_t i = 0; i < COUNTOF(tables) && !filter; i++)
        filter = jinja_find_native(tables[i], name);
    return filter;
}

bool jinja_given(JinjaValue parameter) {
    return parameter.kind != JINJA_UNDEFINED || parameter.string.ptr != omitted;
}

static const JinjaValue *find_keyword(const JinjaArgs *args, Str name) {
    for (size_t i = 0; i < args->keyword_count; i++)
        if (str_eq(args->keywords[i].name, name))
            return &args->keywords[i].value;
    return NULL;
}

const JinjaValue *jinja_keyword(const JinjaArgs *args, const char *name) {
    return find_keyword(args, str_from(name));
}

/* Takes the next name from a signature's list of parameters. */
static Str next_parameter(Str *parameters, bool *is_optional) {
    Str name = str_trim(str_take_until(parameters, ','));
    *is_optional = name.len > 0 && name.ptr[name.len - 1] == '?';
    name.len -= *is_optional;
    return name;
}

static void fail_unknown_keyword(Jinja *jinja, const JinjaArgs *args, Str function,
                                 Str parameters) {
    for (size_t i = 0; i < args->keyword_count; i++) {
        bool is_known = false, is_optional;
        for (Str rest = parameters; rest.len > 0 && !is_known;)
            is_known = str_eq(next_parameter(&rest, &is_optional), args->keywords[i].name);
        if (!is_known)
            jinja_fail(jinja, "%.*s() takes no keyword argument '%.*s'", STR_ARG(function),
                       STR_ARG(args->keywords[i].name));
    }
}

/* Most calls need no parameter's name. False if this one does, if only for an error. */
static bool bind_by_position(const JinjaArgs *args, const char *signature, JinjaValue *bound) {
    if (args->keyword_count > 0)
        return false;
    size_t count = 0;
    for (const char *at = strchr(signature, '('); *at != ')'; count++) {
        do
            at++;
        while (*at != ',' && *at != ')');
        if (at[-1] == '.')
            return true;
        if (at[-1] == '(')
            break;
        if (count >= args->len && at[-1] != '?')
            return false;
        bound[count] = count < args->len ? args->items[count] : jinja_undefined(str_from(omitted));
    }
    return args->len <= count;
}

bool jinja_bind(Jinja *jinja, const JinjaArgs *args, const char *signature, JinjaValue *bound) {
    if (bind_by_position(args, signature, bound))
        return !jinja_stopped(jinja);
    Str parameters = str_from(signature);
    parameters.len--;
    Str function = str_take_until(&parameters, '(');
    size_t count = 0, keywords_used = 0;
    for (Str rest = parameters; rest.len > 0; count++) {
        bool is_optional;
        Str name = next_parameter(&rest, &is_optional);
        if (str_is(name, "..."))
            return !jinja_stopped(jinja);
        const JinjaValue *keyword = find_keyword(args, name);
        keywords_used += keyword != NULL;
        bound[count] = keyword ? *keyword : jinja_undefined(str_from(omitted));
        if (count < args->len)
            bound[count] = args->items[count];
        if (count < args->len && keyword)
            jinja_fail(jinja, "%.*s() is given '%.*s' twice", STR_ARG(function), STR_ARG(name));
        if (count >= args->len && !keyword && !is_optional)
            jinja_fail(jinja, "%.*s() needs the argument '%.*s'", STR_ARG(function), STR_ARG(name));
    }
    if (args->len > count)
        jinja_fail(jinja, "%.*s() is given too many arguments", STR_ARG(function));
    if (keywords_used < args->keyword_count)
        fail_unknown_keyword(jinja, args, function, parameters);
    return !jinja_stopped(jinja);
}

JinjaValue jinja_fail_undefined(Jinja *jinja, JinjaValue undefined) {
    if (undefined.string.len == 0)
        return jinja_fail(jinja, "a value is undefined");
    return jinja_fail(jinja, "'%.*s' is undefined", STR_ARG(undefined.string));
}

JinjaValue jinja_fail_type(Jinja *jinja, const char *expected, JinjaValue value) {
    if (value.kind == JINJA_UNDEFINED)
        return jinja_fail_undefined(jinja, value);
    return jinja_fail(jinja, "expected %s, not %s", expected, jinja_type_name(value));
}

int64_t jinja_need_int(Jinja *jinja, JinjaValue value) {
    if (jinja_is_integer(value))
        return value.kind == JINJA_BOOL ? value.boolean : value.integer;
    if (jinja_is_big_int(value))
        jinja_fail(jinja, "an integer is too large for this use");
    jinja_fail_type(jinja, "an integer", value);
    return 0;
}

double jinja_need_float(Jinja *jinja, JinjaValue value) {
    if (jinja_is_big_int(value))
        return jinja_big_int_to_float(jinja, value);
    if (jinja_is_number(value))
        return value.kind == JINJA_FLOAT ? value.real : (double)jinja_need_int(jinja, value);
    jinja_fail_type(jinja, "a number", value);
    return 0;
}

Str jinja_need_string(Jinja *jinja, JinjaValue value) {
    if (value.kind == JINJA_STRING)
        return value.string;
    jinja_fail_type(jinja, "a string", value);
    return (Str){0};
}

int64_t jinja_int_or(Jinja *jinja, JinjaValue parameter, int64_t standard) {
    return jinja_given(parameter) ? jinja_need_int(jinja, parameter) : standard;
}

size_t jinja_size_or(Jinja *jinja, JinjaValue parameter, size_t standard) {
    int64_t size = jinja_int_or(jinja, parameter, (int64_t)standard);
    return size > 0 ? (size_t)size : 0;
}

Str jinja_string_or(Jinja *jinja, JinjaValue parameter, Str standard) {
    return jinja_given(parameter) ? jinja_need_string(jinja, parameter) : standard;
}

bool jinja_flag_or(Jinja *jinja, JinjaValue parameter, bool standard) {
    return jinja_given(parameter) ? jinja_plain_truth(jinja, parameter) : standard;
}
