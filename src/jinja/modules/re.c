/* re.c - Python's re, over PCRE2. Its memory comes from the arena and its work is paid in steps. */
#include <pcre2.h>

#include "jinja/modules/members.h"

enum { IGNORE_CASE = 2, MULTILINE = 8, DOT_ALL = 16, UNICODE = 32, VERBOSE = 64, ASCII = 256 };
enum { HEAP_LIMIT_KIB = 64 * 1024 };

static const struct {
    const char *letter, *name;
    int64_t value;
    uint32_t option;
} flag_table[] = {
    {"I", "IGNORECASE", IGNORE_CASE, PCRE2_CASELESS},
    {"M", "MULTILINE", MULTILINE, PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX},
    {"S", "DOTALL", DOT_ALL, PCRE2_DOTALL},
    {"X", "VERBOSE", VERBOSE, PCRE2_EXTENDED},
    {"U", "UNICODE", UNICODE, 0},
    {"A", "ASCII", ASCII, 0},
};

typedef struct {
    Jinja *jinja;
    Str source;
    int64_t flags;
    pcre2_code *code;
    pcre2_match_data *data;
    pcre2_match_context *context;
    uint32_t groups;
    size_t position; /* where the running match last was */
} Pattern;

typedef struct {
    Pattern *pattern;
    Str text;
    const size_t *spans; /* two byte offsets for each group, or PCRE2_UNSET */
} Match;

static const JinjaClass pattern_class, match_class;

/* ---- Compiling and matching ---- */

static void *allocate(size_t size, void *arena) {
    return arena_alloc_raw(arena, size);
}

static void release(void *memory, void *arena) {
    (void)memory;
    (void)arena;
}

static int pay_for_step(pcre2_callout_block *block, void *self) {
    Pattern *pattern = self;
    size_t at = block->current_position;
    size_t moved = at > pattern->position ? at - pattern->position : 0;
    pattern->position = at;
    return jinja_spend(pattern->jinja, 1 + moved / 16) ? 0 : PCRE2_ERROR_CALLOUT;
}

/* Respells the few things that mean something else to PCRE2. */
static Str translate(Arena *out, Str source) {
    Buf text = {out};
    buf_add_c(&text, "(*LF)");
    for (size_t i = 0; i < source.len; i++) {
        Str rest = str_slice(source, i, source.len);
        size_t taken = source.ptr[i] == '\\' ? 2 : 1;
        if (str_starts_with(rest, STR("\\Z")))
            buf_add_c(&text, "\\z");
        else if (str_starts_with(rest, STR("\\v")))
            buf_add_c(&text, "\\x0b");
        else if (rest.len > 2 && str_starts_with(rest, STR("{,")) && ascii_is_digit(rest.ptr[2]))
            buf_add_c(&text, "{0");
        else
            buf_add(&text, str_slice(rest, 0, taken));
        i += taken - 1;
    }
    return buf_str(&text);
}

static void fail_with_code(Jinja *jinja, Str source, int code) {
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(code, reason, sizeof reason);
    jinja_fail(jinja, "the regular expression '%.*s' fails: %s", STR_ARG(source), (char *)reason);
}

static Pattern *build(Jinja *jinja, Str source, int64_t flags) {
    uint32_t options = PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_AUTO_CALLOUT | PCRE2_NEVER_BACKSLASH_C |
                       (flags & ASCII ? 0 : PCRE2_UCP);
    for (size_t i = 0; i < COUNTOF(flag_table); i++)
        options |= flags & flag_table[i].value ? flag_table[i].option : 0;
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, jinja->arena);
    Str text = translate(jinja->arena, source);
    int error;
    size_t offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text.ptr, text.len, options, &error, &offset,
                                     pcre2_compile_context_create(memory));
    if (!code) {
        fail_with_code(jinja, source, error);
        return NULL;
    }
    Pattern *pattern = NEW(jinja->arena, Pattern);
    *pattern = (Pattern){jinja,
                         source,
                         flags,
                         code,
                         pcre2_match_data_create_from_pattern(code, memory),
                         pcre2_match_context_create(memory)};
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &pattern->groups);
    pcre2_set_callout(pattern->context, pay_for_step, pattern);
    pcre2_set_heap_limit(pattern->context, HEAP_LIMIT_KIB);
    return pattern;
}

/* NULL if the render has stopped. */
static Pattern *compile(Jinja *jinja, JinjaValue source, JinjaValue flags) {
    Pattern *pattern = jinja_self(source, &pattern_class);
    Str text = pattern ? pattern->source : jinja_need_string(jinja, source);
    int64_t bits = jinja_int_or(jinja, flags, 0);
    if (!jinja_spend(jinja, 32 + text.len))
        return NULL;
    if (pattern)
        return pattern;
    Str key = str_concat(jinja->arena, (Str){(const char *)&bits, sizeof bits}, text);
    pattern = map_get(&jinja->patterns, key);
    if (!pattern) {
        pattern = build(jinja, text, bits);
        map_put(jinja->arena, &jinja->patterns, key, pattern);
    }
    return pattern;
}

/* NULL if there is no match. */
static Match *run(Jinja *jinja, Pattern *pattern, Str text, size_t start, uint32_t options) {
    if (!pattern || jinja_stopped(jinja))
        return NULL;
    pattern->position = start;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)(text.ptr ? text.ptr : ""), text.len, start,
                             options, pattern->data, pattern->context);
    if (result < 0) {
        if (result != PCRE2_ERROR_NOMATCH)
            fail_with_code(jinja, pattern->source, result);
        return NULL;
    }
    Match *match = NEW(jinja->arena, Match);
    size_t size = 2 * ((size_t)pattern->groups + 1) * sizeof(size_t);
    *match = (Match){pattern, text,
                     arena_copy(jinja->arena, pcre2_get_ovector_pointer(pattern->data), size)};
    return match;
}

static Match *run_after(Jinja *jinja, const Match *previous) {
    bool was_empty = previous->spans[0] >= previous->spans[1];
    return run(jinja, previous->pattern, previous->text, previous->spans[1],
               PCRE2_NO_UTF_CHECK | (was_empty ? PCRE2_NOTEMPTY_ATSTART : 0));
}

/* ---- Matches ---- */

static size_t group_number(Jinja *jinja, const Match *match, JinjaValue group) {
    int64_t number =
        group.kind == JINJA_STRING
            ? pcre2_substring_number_from_name(match->pattern->code,
                                               (PCRE2_SPTR)str_to_c(jinja->arena, group.string))
            : jinja_int_or(jinja, group, 0);
    if (number >= 0 && number <= match->pattern->groups)
        return (size_t)number;
    jinja_fail(jinja, "the regular expression has no group %.*s",
               STR_ARG(jinja_repr(jinja, group)));
    return 0;
}

static JinjaValue group_or(const Match *match, size_t number, JinjaValue unmatched) {
    const size_t *span = &match->spans[2 * number];
    if (span[0] != PCRE2_UNSET)
        return jinja_string(str_slice(match->text, span[0], span[1]));
    return jinja_given(unmatched) ? unmatched : jinja_none();
}

static JinjaValue all_groups(Jinja *jinja, const Match *match, JinjaValue unmatched) {
    JinjaValue groups = jinja_tuple(jinja, NULL, 0);
    for (size_t i = 1; i <= match->pattern->groups; i++)
        jinja_append(jinja, groups.list, group_or(match, i, unmatched));
    return groups;
}

static bool match_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    const Match *match = self;
    if (key.kind == JINJA_STRING &&
        pcre2_substring_number_from_name(match->pattern->code,
                                         (PCRE2_SPTR)str_to_c(jinja->arena, key.string)) < 0)
        return false;
    *result = group_or(match, group_number(jinja, match, key), jinja_none());
    return true;
}

JINJA_BUILTIN(match_group) {
    JinjaValue groups = jinja_tuple(jinja, NULL, 0);
    for (size_t i = 0; i < args->len; i++)
        jinja_append(jinja, groups.list,
                     group_or(self, group_number(jinja, self, args->items[i]), jinja_none()));
    if (groups.list->len == 0)
        return group_or(self, 0, jinja_none());
    return groups.list->len == 1 ? groups.list->items[0] : groups;
}

JINJA_BUILTIN(match_groups) {
    JinjaValue unmatched;
    jinja_bind(jinja, args, "groups(default?)", &unmatched);
    return all_groups(jinja, self, unmatched);
}

JINJA_BUILTIN(match_group_dict) {
    const Match *match = self;
    JinjaValue unmatched, named = jinja_dict(jinja);
    jinja_bind(jinja, args, "groupdict(default?)", &unmatched);
    uint32_t count, entry_size;
    const unsigned char *table;
    pcre2_pattern_info(match->pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(match->pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(match->pattern->code, PCRE2_INFO_NAMETABLE, (void *)&table);
    JinjaEntry *entries = NEW_ARRAY(jinja->arena, JinjaEntry, count);
    for (size_t i = 0; i < count; i++, table += entry_size)
        entries[i] = (JinjaEntry){jinja_int(table[0] << 8 | table[1]),
                                  jinja_string(str_from((const char *)table + 2))};
    jinja_sort(jinja, entries, count, false);
    for (size_t i = 0; i < count; i++)
        jinja_dict_put(jinja, named.dict, entries[i].value,
                       group_or(match, (size_t)entries[i].key.integer, unmatched));
    return named;
}

/* In characters. `side` is 0 for the start and 1 for the end. */
static JinjaValue group_edge(Jinja *jinja, const Match *match, const JinjaArgs *args, size_t side) {
    JinjaValue group;
    jinja_bind(jinja, args, "span(group?)", &group);
    size_t offset = match->spans[2 * group_number(jinja, match, group) + side];
    jinja->steps += match->text.len / JINJA_BYTES_PER_STEP;
    return jinja_int(
        offset == PCRE2_UNSET ? -1 : (int64_t)jinja_text_length(str_slice(match->text, 0, offset)));
}

JINJA_BUILTIN(match_start) {
    return group_edge(jinja, self, args, 0);
}

JINJA_BUILTIN(match_end) {
    return group_edge(jinja, self, args, 1);
}

JINJA_BUILTIN(match_span) {
    return jinja_pair(jinja, match_start(jinja, self, args), match_end(jinja, self, args));
}

static Str match_repr(Jinja *jinja, void *self) {
    Str span = jinja_repr(jinja, match_span(jinja, self, &(JinjaArgs){0}));
    Str text = jinja_repr(jinja, group_or(self, 0, jinja_none()));
    return str_format(jinja->arena, "<re.Match object; span=%.*s, match=%.*s>", STR_ARG(span),
                      STR_ARG(text));
}

static const JinjaNative match_methods[] = {
    {"group", match_group},
    {"groups", match_groups},
    {"groupdict", match_group_dict},
    {"start", match_start},
    {"end", match_end},
    {"span", match_span},
    {0},
};

static const JinjaClass match_class = {"Match", .item = match_item, .methods = match_methods,
                                       .repr = match_repr};

/* ---- Functions ---- */

typedef struct {
    Pattern *pattern; /* NULL if the render has stopped */
    Str text;
} Search;

static Search bind_search(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "search(pattern, string, flags?)", arg);
    Str text = jinja_need_string(jinja, arg[1]);
    return (Search){compile(jinja, arg[0], arg[2]), text};
}

static JinjaValue find_one(Jinja *jinja, const JinjaArgs *args, uint32_t options) {
    Search search = bind_search(jinja, args);
    Match *match = run(jinja, search.pattern, search.text, 0, options);
    return match ? jinja_object(&match_class, match) : jinja_none();
}

JINJA_BUILTIN(re_search) {
    return find_one(jinja, args, 0);
}

JINJA_BUILTIN(re_match) {
    return find_one(jinja, args, PCRE2_ANCHORED);
}

JINJA_BUILTIN(re_full_match) {
    return find_one(jinja, args, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

JINJA_BUILTIN(re_find_iter) {
    Search search = bind_search(jinja, args);
    JinjaValue matches = jinja_list_as(jinja, "generator");
    for (Match *match = run(jinja, search.pattern, search.text, 0, 0); match;
         match = run_after(jinja, match))
        jinja_append(jinja, matches.list, jinja_object(&match_class, match));
    return matches;
}

JINJA_BUILTIN(re_find_all) {
    JinjaValue found = re_find_iter(jinja, NULL, args), empty = jinja_string((Str){0});
    found.list->python_type = NULL;
    for (size_t i = 0; i < found.list->len; i++) {
        const Match *match = found.list->items[i].object.self;
        size_t groups = match->pattern->groups;
        found.list->items[i] =
            groups > 1 ? all_groups(jinja, match, empty) : group_or(match, groups, empty);
    }
    return found;
}

JINJA_BUILTIN(re_split) {
    JinjaValue arg[4], parts = jinja_list(jinja);
    jinja_bind(jinja, args, "split(pattern, string, maxsplit?, flags?)", arg);
    Str text = jinja_need_string(jinja, arg[1]);
    int64_t most = jinja_int_or(jinja, arg[2], 0), count = 0;
    size_t copied = 0;
    Match *match = run(jinja, compile(jinja, arg[0], arg[3]), text, 0, 0);
    for (; match && (most == 0 || count++ < most); match = run_after(jinja, match)) {
        jinja_append(jinja, parts.list, jinja_string(str_slice(text, copied, match->spans[0])));
        jinja_extend(jinja, parts.list, all_groups(jinja, match, jinja_none()).list);
        copied = match->spans[1];
    }
    jinja_append(jinja, parts.list, jinja_string(str_slice(text, copied, text.len)));
    return parts;
}

/* Takes `1`, `12`, `g<1>` or `g<name>` from after a backslash. Undefined if it is none of them. */
static JinjaValue take_reference(Str *rest) {
    Str name = str_slice(*rest, 0, rest->len > 1 && ascii_is_digit(rest->ptr[1]) ? 2 : 1);
    if (str_starts_with(*rest, STR("g<"))) {
        *rest = str_slice(*rest, 2, rest->len);
        name = str_take_until(rest, '>');
    } else if (rest->ptr[0] >= '1' && rest->ptr[0] <= '9') {
        *rest = str_slice(*rest, name.len, rest->len);
    } else {
        return (JinjaValue){0};
    }
    int64_t number;
    return str_to_int(name, &number) ? jinja_int(number) : jinja_string(name);
}

static void expand(Jinja *jinja, Buf *out, const Match *match, Str rest) {
    static const char letters[] = "\\abfnrtv0", meanings[] = "\\\a\b\f\n\r\t\v";
    while (rest.len > 0 && jinja_spend(jinja, 1)) {
        jinja_add_text(jinja, out, str_take_until(&rest, '\\'));
        if (rest.len == 0)
            break;
        JinjaValue group = take_reference(&rest);
        if (group.kind != JINJA_UNDEFINED) {
            size_t number = group_number(jinja, match, group);
            jinja_add_text(jinja, out, group_or(match, number, jinja_string((Str){0})).string);
            continue;
        }
        size_t known = str_find_char(str_from(letters), rest.ptr[0]);
        if (known == STR_NOT_FOUND && ascii_is_letter(rest.ptr[0]))
            jinja_fail(jinja, "the replacement has the unknown escape \\%c", rest.ptr[0]);
        buf_add_char(out, (char)(known == STR_NOT_FOUND ? '\\' : meanings[known]));
        rest = str_slice(rest, known != STR_NOT_FOUND, rest.len);
    }
}

JINJA_BUILTIN(re_substitute_and_count) {
    JinjaValue arg[5];
    jinja_bind(jinja, args, "sub(pattern, repl, string, count?, flags?)", arg);
    Str text = jinja_need_string(jinja, arg[2]);
    int64_t most = jinja_int_or(jinja, arg[3], 0), count = 0;
    JinjaWriter writer = jinja_writer(jinja);
    size_t copied = 0;
    Match *match = run(jinja, compile(jinja, arg[0], arg[4]), text, 0, 0);
    for (; match && (most == 0 || count < most); match = run_after(jinja, match), count++) {
        jinja_write_text(jinja, &writer, str_slice(text, copied, match->spans[0]), 0);
        JinjaValue found = jinja_object(&match_class, match);
        if (arg[1].kind == JINJA_STRING)
            expand(jinja, &writer.guessed, match, arg[1].string);
        else
            jinja_write(jinja, &writer, jinja_call(jinja, arg[1], &(JinjaArgs){&found, 1}), 0);
        copied = match->spans[1];
    }
    jinja_write_text(jinja, &writer, str_slice(text, copied, text.len), 0);
    return jinja_pair(jinja, jinja_written(jinja, &writer), jinja_int(count));
}

JINJA_BUILTIN(re_substitute) {
    return re_substitute_and_count(jinja, NULL, args).list->items[0];
}

JINJA_BUILTIN(re_compile) {
    JinjaValue arg[2];
    jinja_bind(jinja, args, "compile(pattern, flags?)", arg);
    Pattern *pattern = compile(jinja, arg[0], arg[1]);
    return pattern ? jinja_object(&pattern_class, pattern) : (JinjaValue){0};
}

JINJA_BUILTIN(re_escape) {
    JinjaValue source;
    jinja_bind(jinja, args, "escape(pattern)", &source);
    Str text = jinja_need_string(jinja, source);
    Buf escaped = {jinja->arena};
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_space(text.ptr[i]) ||
            str_find_char(STR("()[]{}?*+-|^$\\.&~#"), text.ptr[i]) != STR_NOT_FOUND)
            buf_add_char(&escaped, '\\');
        buf_add_char(&escaped, text.ptr[i]);
    }
    return jinja_string(buf_str(&escaped));
}

static const JinjaNative functions[] = {
    {"sub", re_substitute},
    {"subn", re_substitute_and_count},
    {"search", re_search},
    {"match", re_match},
    {"fullmatch", re_full_match},
    {"findall", re_find_all},
    {"finditer", re_find_iter},
    {"split", re_split},
    {"compile", re_compile},
    {"escape", re_escape},
    {0},
};

/* A pattern's methods are the module's functions, with the pattern as their first argument. */
static bool pattern_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Pattern *pattern = self;
    const JinjaNative *function = jinja_find_native(functions, name);
    if (function)
        *result = jinja_bind_method(jinja, function, jinja_object(&pattern_class, self), false);
    else if (str_is(name, "pattern"))
        *result = jinja_string(pattern->source);
    else if (str_is(name, "groups"))
        *result = jinja_int(pattern->groups);
    else
        return false;
    return true;
}

static Str pattern_repr(Jinja *jinja, void *self) {
    const Pattern *pattern = self;
    Buf text = {jinja->arena};
    buf_add_c(&text, "re.compile(");
    buf_add(&text, jinja_repr(jinja, jinja_string(pattern->source)));
    const char *separator = ", ";
    for (size_t i = 0; i < COUNTOF(flag_table); i++) {
        if (pattern->flags & flag_table[i].value) {
            buf_printf(&text, "%sre.%s", separator, flag_table[i].name);
            separator = "|";
        }
    }
    buf_add_char(&text, ')');
    return buf_str(&text);
}

static const JinjaClass pattern_class = {"Pattern", pattern_attribute, .repr = pattern_repr};

static bool find_flag(Jinja *jinja, JinjaClock *clock, Str name, JinjaValue *result) {
    (void)jinja;
    (void)clock;
    for (size_t i = 0; i < COUNTOF(flag_table); i++) {
        if (str_is(name, flag_table[i].letter) || str_is(name, flag_table[i].name)) {
            *result = jinja_int(flag_table[i].value);
            return true;
        }
    }
    return false;
}

const JinjaModule jinja_re_module = {"re", functions, find_flag};
