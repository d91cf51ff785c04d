/* text.c - strings: joining, formatting and their methods. */
#include "python/evaluate/state.h"

enum { LONGEST_CODE_SHOWN = 60, WIDEST_FIELD = 200 };

/* ---- Joining ---- */

void py_join_add_text(PyJoin *join, Str text) {
    join->text.arena = join->evaluator->arena;
    if (join->text.len + text.len <= PY_TEXT_LIMIT &&
        py_spend(join->evaluator, 1 + text.len / PY_BYTES_PER_STEP))
        buf_add(&join->text, text);
    else
        join->is_partial = true;
}

/* It looks like Jinja, so that whoever reads the text has one kind of placeholder to mind. */
static void add_hole(PyJoin *join, Str code) {
    char shown[LONGEST_CODE_SHOWN];
    size_t length = 0;
    if (code.len > sizeof shown)
        code = str_slice(code, 0, str_find_char(code, '('));
    for (size_t i = 0; i < code.len && length < sizeof shown; i++)
        if (ascii_is_word(code.ptr[i]) || (code.ptr[i] && strchr(".,()[]", code.ptr[i])))
            shown[length++] = code.ptr[i];
    py_join_add_text(join, STR("{{ "));
    py_join_add_text(join, length > 0 ? (Str){shown, length} : STR("value"));
    py_join_add_text(join, STR(" }}"));
    join->is_partial = true;
}

void py_join_add(PyJoin *join, PyValue *value) {
    PyEvaluator *evaluator = join->evaluator;
    if (value->type == PY_TEXT) {
        if (join->text.len == 0)
            join->place = value->place;
        py_join_add_text(join, value->text);
        join->is_partial |= value->is_partial;
    } else if (value->type == PY_INT) {
        py_join_add_text(join, str_format(evaluator->arena, "%lld", (long long)value->number));
    } else if (value->type == PY_BOOL || value->type == PY_NONE) {
        py_join_add_text(join, value->type == PY_NONE ? STR("None")
                               : value->number        ? STR("True")
                                                      : STR("False"));
    } else {
        add_hole(join,
                 value->type == PY_UNKNOWN ? value->text : py_code_of(evaluator, evaluator->at));
    }
}

void py_join_add_field(PyJoin *join, PyValue *value, Str conversion, Str format) {
    int64_t width = 0;
    Str digits = str_slice(format, 0, format.len - str_ends_with(format, STR("d")));
    bool is_padded = value->type == PY_INT && str_starts_with(digits, STR("0")) &&
                     str_to_int(digits, &width) && width < WIDEST_FIELD;
    bool is_quoted = value->type == PY_TEXT && conversion.len > 0 && !str_is(conversion, "s");
    if (is_padded) {
        py_join_add_text(join, str_format(join->evaluator->arena, "%0*lld", (int)width,
                                          (long long)value->number));
    } else if ((digits.len > 0 && !str_is(format, "s")) ||
               (is_quoted && str_find_char(value->text, '\'') != STR_NOT_FOUND)) {
        add_hole(join, value->text);
    } else {
        py_join_add_text(join, is_quoted ? STR("'") : (Str){0});
        py_join_add(join, value);
        py_join_add_text(join, is_quoted ? STR("'") : (Str){0});
    }
}

PyValue *py_join_finish(PyJoin *join) {
    PyValue *text = py_text(join->evaluator, buf_str(&join->text));
    text->is_partial = join->is_partial;
    if (join->place.line > 0)
        text->place = join->place;
    return text;
}

PyValue *py_to_text(PyEvaluator *evaluator, PyValue *value) {
    if (value->type == PY_TEXT && !value->is_path)
        return value;
    PyJoin join = {evaluator};
    py_join_add(&join, value);
    PyValue *text = py_join_finish(&join);
    text->origin = value;
    return text;
}

/* Another text from the same place, and known as well as `text` is. */
static PyValue *text_like(PyEvaluator *evaluator, const PyValue *text, Str changed) {
    PyValue *result = py_text(evaluator, changed);
    result->is_partial = text->is_partial;
    result->place = text->place;
    return result;
}

static PyJoin join_like(PyEvaluator *evaluator, const PyValue *text) {
    return (PyJoin){evaluator, .is_partial = text->is_partial};
}

static PyValue *finish_like(PyJoin *join, const PyValue *text) {
    join->place = text->place;
    return py_join_finish(join);
}

/* ---- Formatting ---- */

static PyValue *unknown_named(PyEvaluator *evaluator, Str name) {
    PyValue *unknown = py_unknown(evaluator, NULL);
    unknown->text = name;
    return unknown;
}

static PyValue *field_value(PyEvaluator *evaluator, const PyCall *call, Str field, size_t *next) {
    Str name = str_take_until(&field, '.');
    int64_t position = name.len == 0 ? (int64_t)(*next)++ : -1;
    str_to_int(name, &position);
    PyValue *value = position >= 0 && (size_t)position < call->positional.len
                         ? call->positional.items[position]
                         : map_get(&call->keywords->members, name);
    while (value && field.len > 0)
        value = py_attribute(evaluator, value, str_take_until(&field, '.'));
    return value ? value : unknown_named(evaluator, name);
}

static PyValue *format_braces(PyEvaluator *evaluator, PyValue *format, const PyCall *call) {
    PyJoin join = join_like(evaluator, format);
    size_t next = 0;
    for (Str rest = format->text; rest.len > 0 && !evaluator->ran_out;) {
        size_t plain = 0;
        while (plain < rest.len && rest.ptr[plain] != '{' && rest.ptr[plain] != '}')
            plain++;
        bool is_doubled = plain + 1 < rest.len && rest.ptr[plain + 1] == rest.ptr[plain];
        py_join_add_text(&join, str_slice(rest, 0, plain + is_doubled));
        rest = str_slice(rest, plain + is_doubled + 1, rest.len);
        if (is_doubled || rest.len == 0)
            continue;
        Str spec = str_take_until(&rest, '}');
        Str conversion = str_take_until(&spec, ':');
        Str field = str_take_until(&conversion, '!');
        py_join_add_field(&join, field_value(evaluator, call, field, &next), conversion, spec);
    }
    return finish_like(&join, format);
}

PyValue *py_percent_format(PyEvaluator *evaluator, PyValue *format, PyValue *values) {
    PyJoin join = join_like(evaluator, format);
    size_t next = 0;
    for (Str rest = format->text; rest.len > 0 && !evaluator->ran_out;) {
        py_join_add_text(&join, str_take_until(&rest, '%'));
        if (rest.len == 0)
            break;
        PyValue *value = values;
        if (rest.ptr[0] == '(') {
            Str name = str_slice(str_take_until(&rest, ')'), 1, SIZE_MAX);
            value = values->type == PY_MAPPING ? map_get(&values->members, name) : NULL;
        } else if (values->type == PY_SEQUENCE && rest.ptr[0] != '%') {
            value = next < values->items.len && !values->is_partial ? values->items.items[next++]
                                                                    : NULL;
        }
        size_t length = 0;
        while (length < rest.len && !ascii_is_letter(rest.ptr[length]) && rest.ptr[length] != '%')
            length++;
        Str letter = str_slice(rest, length, length + 1);
        if (str_is(letter, "%"))
            py_join_add_text(&join, letter);
        else
            py_join_add_field(&join, value ? value : py_unknown(evaluator, NULL),
                              str_is(letter, "r") ? letter : (Str){0},
                              str_slice(rest, 0, length + !str_is(letter, "r")));
        rest = str_slice(rest, length + 1, rest.len);
    }
    return finish_like(&join, format);
}

static size_t indent_of(Str line) {
    size_t width = 0;
    while (width < line.len && ascii_is_space(line.ptr[width]))
        width++;
    return width;
}

PyValue *py_dedent(PyEvaluator *evaluator, PyValue *text) {
    size_t least = SIZE_MAX;
    for (Str rest = text->text; rest.len > 0;) {
        Str line = str_take_until(&rest, '\n');
        if (indent_of(line) < line.len && indent_of(line) < least)
            least = indent_of(line);
    }
    PyJoin join = join_like(evaluator, text);
    for (Str rest = text->text; rest.len > 0;) {
        size_t before = rest.len;
        Str line = str_take_until(&rest, '\n');
        py_join_add_text(&join, str_slice(line, least, line.len));
        py_join_add_text(&join, before > line.len ? STR("\n") : (Str){0});
    }
    return finish_like(&join, text);
}

/* ---- Methods ---- */

static PyValue *join_items(PyEvaluator *evaluator, PyValue *separator, PyValue *items) {
    const PyValue *sequence = py_to_sequence(evaluator, items);
    PyJoin join = {evaluator};
    if (sequence->is_partial)
        add_hole(&join, py_code_of(evaluator, evaluator->at));
    for (size_t i = 0; !sequence->is_partial && i < sequence->items.len; i++) {
        if (i > 0)
            py_join_add(&join, separator);
        py_join_add(&join, sequence->items.items[i]);
    }
    return py_join_finish(&join);
}

static PyValue *replace(PyEvaluator *evaluator, PyValue *text, Str old, PyValue *new) {
    PyJoin join = join_like(evaluator, text);
    Str rest = text->text;
    for (size_t at; !evaluator->ran_out && (at = str_find(rest, old)) != STR_NOT_FOUND;) {
        py_join_add_text(&join, str_slice(rest, 0, at));
        py_join_add(&join, new);
        rest = str_slice(rest, at + old.len, rest.len);
    }
    py_join_add_text(&join, rest);
    return finish_like(&join, text);
}

static bool is_stripped(char c, const PyValue *characters) {
    return py_is_nothing(characters) ? ascii_is_space(c)
                                     : str_find_char(characters->text, c) != STR_NOT_FOUND;
}

static PyValue *strip(PyEvaluator *evaluator, PyValue *text, Str name, const PyValue *characters) {
    size_t start = 0, end = text->text.len, lines = 0;
    for (; name.ptr[0] != 'r' && start < end && is_stripped(text->text.ptr[start], characters);)
        lines += text->text.ptr[start++] == '\n';
    while (name.ptr[0] != 'l' && end > start && is_stripped(text->text.ptr[end - 1], characters))
        end--;
    PyValue *stripped = text_like(evaluator, text, str_slice(text->text, start, end));
    stripped->place.line += (uint32_t)lines;
    return stripped;
}

/* An empty separator means any white space. */
static PyValue *split(PyEvaluator *evaluator, Str rest, Str separator, int64_t most) {
    PyValue *parts = py_new(evaluator, PY_SEQUENCE);
    for (bool more = true; more && !evaluator->ran_out; most--) {
        size_t at = 0;
        if (separator.len > 0) {
            at = str_find(rest, separator);
        } else {
            rest = str_slice(rest, indent_of(rest), rest.len);
            while (at < rest.len && !ascii_is_space(rest.ptr[at]))
                at++;
        }
        more = most != 0 && at < rest.len;
        if (separator.len > 0 || rest.len > 0)
            py_append(evaluator, parts, py_text(evaluator, more ? str_slice(rest, 0, at) : rest));
        if (more)
            rest = str_slice(rest, at + separator.len, rest.len);
    }
    return parts;
}

bool py_is_ascii(Str text) {
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] & 0x80)
            return false;
    return true;
}

static PyValue *with_affix(PyEvaluator *evaluator, Str text, Str name, Str affix) {
    bool at_start = str_is(name, "startswith") || str_is(name, "removeprefix");
    bool has = at_start ? str_starts_with(text, affix) : str_ends_with(text, affix);
    if (str_ends_with(name, STR("with")))
        return evaluator->booleans[has];
    size_t cut = has ? affix.len : 0;
    return py_text(evaluator,
                   at_start ? str_slice(text, cut, text.len) : str_slice(text, 0, text.len - cut));
}

PyValue *py_text_method(PyEvaluator *evaluator, PyValue *text, Str name, const PyCall *call) {
    static const char *const strips[] = {"strip", "lstrip", "rstrip"};
    static const char *const affixes[] = {"startswith", "endswith", "removeprefix", "removesuffix"};
    PyValue *first = py_argument(call, "sep", 0), *second = py_argument(call, "maxsplit", 1);
    bool is_given = py_is_whole(first, PY_TEXT) && first->text.len > 0;
    if (!py_spend(evaluator, text->text.len / PY_BYTES_PER_STEP))
        return NULL;
    if (str_is(name, "read") && text->is_file)
        return text;
    if (str_is(name, "join") && first)
        return join_items(evaluator, text, first);
    if (str_is(name, "replace") && is_given && call->positional.len == 2)
        return replace(evaluator, text, first->text, second);
    if (str_is_among(name, strips, COUNTOF(strips)) && (is_given || py_is_nothing(first)))
        return strip(evaluator, text, name, first);
    if (text->is_partial)
        return NULL;
    if (str_is(name, "format"))
        return format_braces(evaluator, text, call);
    if (str_is(name, "lower") && py_is_ascii(text->text))
        return text_like(evaluator, text, str_lower(evaluator->arena, text->text));
    if (str_is(name, "upper") && py_is_ascii(text->text))
        return text_like(evaluator, text, str_upper(evaluator->arena, text->text));
    if (str_is(name, "split") && (is_given || py_is_nothing(first)) &&
        (!second || (second->type == PY_INT && second->number >= 0)))
        return split(evaluator, text->text, py_text_of(first), second ? second->number : -1);
    if (str_is_among(name, affixes, COUNTOF(affixes)) && is_given && !second)
        return with_affix(evaluator, text->text, name, first->text);
    return NULL;
}
