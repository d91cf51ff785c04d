/* text_filters.c - the filters that make or change text. */
#include "jinja/builtins.h"

static Str bind_text(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue value;
    jinja_bind(jinja, args, "filter(value)", &value);
    return jinja_str(jinja, value);
}

JINJA_BUILTIN(to_string) {
    return jinja_string(bind_text(jinja, args));
}

JINJA_BUILTIN(lower) {
    return jinja_string(jinja_text_recase(jinja->arena, bind_text(jinja, args), JINJA_LOWER));
}

JINJA_BUILTIN(upper) {
    return jinja_string(jinja_text_recase(jinja->arena, bind_text(jinja, args), JINJA_UPPER));
}

JINJA_BUILTIN(capitalize) {
    return jinja_string(jinja_text_recase(jinja->arena, bind_text(jinja, args), JINJA_CAPITALIZE));
}

static bool precedes_title_word(uint32_t c) {
    return jinja_char_is_space(c) ||
           (c < 0x80 && str_find_char(STR("-({[<"), (char)c) != STR_NOT_FOUND);
}

/* Unlike the method of this name, it starts no word after a digit, an apostrophe or "_". */
JINJA_BUILTIN(title) {
    Str text = bind_text(jinja, args);
    Buf result = {jinja->arena};
    for (size_t at = 0; at < text.len && jinja_spend(jinja, 4);) {
        size_t start = at;
        bool ended = precedes_title_word(text_next_character(text, &at));
        size_t second = at;
        while (!ended && at < text.len)
            ended = precedes_title_word(text_next_character(text, &at));
        buf_add(&result,
                jinja_text_recase(jinja->arena, str_slice(text, start, second), JINJA_UPPER));
        buf_add(&result, jinja_text_recase(jinja->arena, str_slice(text, second, at), JINJA_LOWER));
    }
    return jinja_string(buf_str(&result));
}

JINJA_BUILTIN(trim) {
    return jinja_strip(jinja, args, JINJA_BOTH_SIDES);
}

JINJA_BUILTIN(replace) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "replace(s, old, new, count?)", arg);
    int64_t count = jinja_is_absent(arg[3]) ? -1 : jinja_need_int(jinja, arg[3]);
    return jinja_string(jinja_replace(jinja, jinja_str(jinja, arg[0]), jinja_str(jinja, arg[1]),
                                      jinja_str(jinja, arg[2]), count));
}

JINJA_BUILTIN(format) {
    JinjaArgs rest = jinja_args_after(args, 1);
    if (rest.len > 0 && rest.keyword_count > 0)
        return jinja_fail(jinja, "format takes positional or keyword arguments, but not both");
    JinjaValue values = jinja_tuple(jinja, rest.items, rest.len);
    if (rest.keyword_count > 0) {
        values = jinja_dict(jinja);
        jinja_dict_update(jinja, values.dict, &rest);
    }
    return jinja_percent_format(jinja, jinja_str(jinja, args->items[0]), values);
}

JINJA_BUILTIN(center) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "center(value, width?)", arg);
    return jinja_string(jinja_pad(jinja, jinja_str(jinja, arg[0]), jinja_size_or(jinja, arg[1], 80),
                                  STR(" "), JINJA_BOTH_SIDES));
}

JINJA_BUILTIN(indent) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "indent(s, width?, first?, blank?)", arg);
    bool is_text = arg[1].kind == JINJA_STRING;
    Str unit = is_text ? arg[1].string : STR(" ");
    size_t count = is_text ? 1 : jinja_size_or(jinja, arg[1], 4);
    bool first = jinja_flag_or(jinja, arg[2], false), blank = jinja_flag_or(jinja, arg[3], false);
    Str text = str_concat(jinja->arena, jinja_need_string(jinja, arg[0]), STR("\n"));
    const JinjaList *lines = jinja_split_lines(jinja, text, false).list;
    Buf result = {jinja->arena};
    for (size_t i = 0; i < lines->len; i++) {
        Str line = lines->items[i].string;
        if (i > 0)
            buf_add_char(&result, '\n');
        if (i == 0 ? first : blank || line.len > 0)
            jinja_add_repeated(jinja, &result, unit, count);
        jinja_add_text(jinja, &result, line);
    }
    return jinja_string(buf_str(&result));
}

JINJA_BUILTIN(truncate_text) {
    JinjaValue arg[5];
    jinja_bind(jinja, args, "truncate(s, length?, killwords?, end?, leeway?)", arg);
    size_t limit = jinja_size_or(jinja, arg[1], 255);
    size_t leeway = jinja_is_absent(arg[4]) ? 5 : jinja_size_or(jinja, arg[4], 0);
    Str end = jinja_string_or(jinja, arg[3], STR("..."));
    if (limit < jinja_text_length(end))
        return jinja_fail(jinja, "truncate's length is shorter than its ending");
    if (jinja_length(jinja, arg[0]) <= limit + leeway)
        return arg[0];
    Str text = jinja_need_string(jinja, arg[0]);
    text = str_slice(text, 0, jinja_text_offset(text, limit - jinja_text_length(end)));
    if (!jinja_flag_or(jinja, arg[2], false))
        text = str_slice(text, 0, str_rfind_char(text, ' '));
    return jinja_string(str_concat(jinja->arena, text, end));
}

JINJA_BUILTIN(count_words) {
    Str text = bind_text(jinja, args);
    int64_t count = 0;
    bool in_word = false;
    for (size_t at = 0; at < text.len;) {
        uint32_t c = text_next_character(text, &at);
        bool was_in_word = in_word;
        in_word = c == '_' || jinja_char_is_alnum(c);
        count += in_word && !was_in_word;
    }
    return jinja_int(count);
}

/* `table` has pairs of a text and its replacement, and ends with NULL. */
static JinjaValue replace_all(Jinja *jinja, Str text, const char *const *table) {
    for (; *table; table += 2)
        text = jinja_replace(jinja, text, str_from(table[0]), str_from(table[1]), -1);
    return jinja_string(text);
}

JINJA_BUILTIN(escape) {
    static const char *const entities[] = {"&", "&amp;", "<",  "&lt;",  ">", "&gt;",
                                           "'", "&#39;", "\"", "&#34;", NULL};
    return replace_all(jinja, bind_text(jinja, args), entities);
}

JINJA_BUILTIN(to_json) {
    static const char *const html_safe[] = {"<",       "\\u003c", ">",       "\\u003e", "&",
                                            "\\u0026", "'",       "\\u0027", NULL};
    JinjaValue arg[2];
    jinja_bind(jinja, args, "tojson(value, indent?)", arg);
    size_t width = jinja_is_absent(arg[1]) ? 0 : jinja_size_or(jinja, arg[1], 0);
    if (!jinja_text_fits(jinja, width))
        return (JinjaValue){0};
    Str json = jinja_json(jinja, arg[0], true, jinja_is_absent(arg[1]) ? -1 : (int)width);
    return replace_all(jinja, json, html_safe);
}

/* Python would wrap what is wider than 80 columns. This gives the same items on one line. */
JINJA_BUILTIN(pretty_print) {
    JinjaValue value;
    jinja_bind(jinja, args, "pprint(value)", &value);
    return jinja_string(jinja_sorted_repr(jinja, value));
}

static void add_url_quoted(Jinja *jinja, Buf *url, JinjaValue value, bool in_query) {
    Str text = jinja_str(jinja, value), safe = in_query ? STR("_.-~") : STR("_.-~/");
    for (size_t i = 0; i < text.len && jinja_spend(jinja, 1); i++) {
        char c = text.ptr[i];
        if (ascii_is_letter(c) || ascii_is_digit(c) || str_find_char(safe, c) != STR_NOT_FOUND)
            buf_add_char(url, c);
        else if (c == ' ' && in_query)
            buf_add_char(url, '+');
        else
            buf_printf(url, "%%%02X", (unsigned char)c);
    }
}

JINJA_BUILTIN(url_encode) {
    JinjaValue value;
    jinja_bind(jinja, args, "urlencode(value)", &value);
    Buf url = {jinja->arena};
    if (value.kind == JINJA_STRING || !jinja_is_iterable(value)) {
        add_url_quoted(jinja, &url, value, false);
        return jinja_string(buf_str(&url));
    }
    const JinjaList *pairs = jinja_consume(
        jinja, jinja_is_mapping(value) ? jinja_mapping_pairs(jinja, value, NULL) : value);
    for (size_t i = 0; i < pairs->len; i++) {
        const JinjaList *pair = jinja_items(jinja, pairs->items[i]);
        if (pair->len != 2)
            return jinja_fail(jinja, "urlencode needs pairs of a key and a value");
        buf_add_c(&url, i > 0 ? "&" : "");
        add_url_quoted(jinja, &url, pair->items[0], true);
        buf_add_char(&url, '=');
        add_url_quoted(jinja, &url, pair->items[1], true);
    }
    return jinja_string(buf_str(&url));
}

const JinjaNative jinja_text_filters[] = {
    {"lower", lower},
    {"upper", upper},
    {"trim", trim, JINJA_KEEPS_PIECES},
    {"string", to_string, JINJA_KEEPS_PIECES},
    {"safe", to_string, JINJA_KEEPS_PIECES},
    {"indent", indent, JINJA_KEEPS_PIECES},
    {"replace", replace},
    {"format", format},
    {"tojson", to_json},
    {"capitalize", capitalize},
    {"title", title},
    {"center", center},
    {"truncate", truncate_text},
    {"wordcount", count_words},
    {"escape", escape},
    {"e", escape},
    {"forceescape", escape},
    {"pprint", pretty_print},
    {"urlencode", url_encode},
    {0},
};
