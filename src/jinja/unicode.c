#include "jinja/unicode.h"

enum { SHARP_S = 0xDF, DOTTED_CAPITAL_I = 0x130, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

typedef struct {
    uint32_t first, last;
} Range;

/* Every `step`th character from `first` to `last` is a capital, `shift` from its small letter. */
static const struct {
    uint32_t first, last, step;
    int32_t shift;
} capitals[] = {
    {0xC0, 0xD6, 1, 32},   {0xD8, 0xDE, 1, 32},    {0x100, 0x12E, 2, 1},    {0x132, 0x136, 2, 1},
    {0x139, 0x147, 2, 1},  {0x14A, 0x176, 2, 1},   {0x178, 0x178, 1, -121}, {0x179, 0x17D, 2, 1},
    {0x1A0, 0x1A4, 2, 1},  {0x1AF, 0x1AF, 1, 1},   {0x1CD, 0x1DB, 2, 1},    {0x1DE, 0x1EE, 2, 1},
    {0x1F8, 0x21E, 2, 1},  {0x222, 0x232, 2, 1},   {0x386, 0x386, 1, 38},   {0x388, 0x38A, 1, 37},
    {0x38C, 0x38C, 1, 64}, {0x38E, 0x38F, 1, 63},  {0x391, 0x3A1, 1, 32},   {0x3A3, 0x3AB, 1, 32},
    {0x400, 0x40F, 1, 80}, {0x410, 0x42F, 1, 32},  {0x460, 0x480, 2, 1},    {0x48A, 0x4BE, 2, 1},
    {0x4D0, 0x52E, 2, 1},  {0x1E00, 0x1E94, 2, 1}, {0x1EA0, 0x1EFE, 2, 1},
};

/* Small letters whose capital belongs to another small letter. */
static const struct {
    uint32_t small, capital;
} shared_capitals[] = {{0xB5, 0x39C}, {0x131, 'I'}, {0x17F, 'S'}, {FINAL_SIGMA, CAPITAL_SIGMA}};

static const Range spaces[] = {
    {0x09, 0x0D},     {0x1C, 0x20},     {0x85, 0x85},     {0xA0, 0xA0},     {0x1680, 0x1680},
    {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000},
};

static const Range letters[] = {
    {'A', 'Z'},       {'a', 'z'},       {0xAA, 0xAA},     {0xB5, 0xB5},     {0xBA, 0xBA},
    {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2C1},    {0x386, 0x386},   {0x388, 0x481},
    {0x48A, 0x52F},   {0x5D0, 0x5EA},   {0x620, 0x64A},   {0x1E00, 0x1FBC}, {0x3041, 0x3096},
    {0x30A1, 0x30FA}, {0x30FC, 0x30FF}, {0x3400, 0x9FFF}, {0xAC00, 0xD7A3},
};

static const Range invisibles[] = {
    {0x00, 0x1F},     {0x7F, 0xA0},     {0xAD, 0xAD},     {0x1680, 0x1680}, {0x2000, 0x200F},
    {0x2028, 0x202F}, {0x205F, 0x206F}, {0x3000, 0x3000}, {0xD800, 0xF8FF}, {0xFEFF, 0xFEFF},
};

static bool in_ranges(uint32_t c, const Range *ranges, size_t count) {
    for (size_t i = 0; i < count && c >= ranges[i].first; i++)
        if (c <= ranges[i].last)
            return true;
    return false;
}

static bool is_capital_in_row(uint32_t c, size_t row) {
    return c >= capitals[row].first && c <= capitals[row].last &&
           (c - capitals[row].first) % capitals[row].step == 0;
}

static uint32_t to_lower(uint32_t c) {
    if (c < 0x80)
        return (uint32_t)ascii_lower((char)c);
    for (size_t i = 0; i < COUNTOF(capitals); i++)
        if (is_capital_in_row(c, i))
            return c + (uint32_t)capitals[i].shift;
    return c;
}

static uint32_t to_upper(uint32_t c) {
    if (c < 0x80)
        return (uint32_t)ascii_upper((char)c);
    for (size_t i = 0; i < COUNTOF(shared_capitals); i++)
        if (c == shared_capitals[i].small)
            return shared_capitals[i].capital;
    for (size_t i = 0; i < COUNTOF(capitals); i++)
        if (is_capital_in_row(c - (uint32_t)capitals[i].shift, i))
            return c - (uint32_t)capitals[i].shift;
    return c;
}

bool jinja_char_is_space(uint32_t c) {
    return in_ranges(c, spaces, COUNTOF(spaces));
}

bool jinja_char_is_letter(uint32_t c) {
    return in_ranges(c, letters, COUNTOF(letters));
}

bool jinja_char_is_digit(uint32_t c) {
    return c >= '0' && c <= '9';
}

bool jinja_char_is_alnum(uint32_t c) {
    return jinja_char_is_digit(c) || jinja_char_is_letter(c);
}

static bool is_lower(uint32_t c) {
    return c == SHARP_S || to_upper(c) != c;
}

static bool is_upper(uint32_t c) {
    return c == DOTTED_CAPITAL_I || to_lower(c) != c;
}

bool jinja_char_is_printable(uint32_t c) {
    return !in_ranges(c, invisibles, COUNTOF(invisibles));
}

int jinja_digit_value(char c) {
    if (ascii_is_digit(c))
        return c - '0';
    return ascii_is_letter(c) ? ascii_lower(c) - 'a' + 10 : 36;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t jinja_text_length(Str text) {
    size_t length = text.len > 0;
    for (size_t i = 1; i < text.len; i++)
        length += !continues_character(text.ptr[i]);
    return length;
}

Str jinja_text_next(Str text, size_t *offset) {
    size_t start = (*offset)++;
    while (*offset < text.len && continues_character(text.ptr[*offset]))
        (*offset)++;
    return str_slice(text, start, *offset);
}

size_t jinja_text_offset(Str text, size_t index) {
    if (index >= text.len)
        return text.len;
    size_t offset = 0;
    for (; index > 0 && offset < text.len; index--)
        jinja_text_next(text, &offset);
    return offset;
}

static bool is_stripped(Str character, const Str *characters) {
    if (characters)
        return str_find(*characters, character) != STR_NOT_FOUND;
    size_t offset = 0;
    return jinja_char_is_space(text_next_character(character, &offset));
}

Str jinja_text_strip(Str text, const Str *characters, JinjaSides sides) {
    while ((sides & JINJA_LEFT) && text.len > 0) {
        size_t next = 0;
        if (!is_stripped(jinja_text_next(text, &next), characters))
            break;
        text = str_slice(text, next, text.len);
    }
    while ((sides & JINJA_RIGHT) && text.len > 0) {
        size_t last = text.len - 1;
        while (last > 0 && continues_character(text.ptr[last]))
            last--;
        if (!is_stripped(str_slice(text, last, text.len), characters))
            break;
        text.len = last;
    }
    return text;
}

static bool is_cased(uint32_t c) {
    return is_lower(c) || is_upper(c);
}

static bool wants_capital(JinjaCase style, uint32_t c, bool is_first, bool after_cased) {
    switch (style) {
    case JINJA_UPPER:
        return true;
    case JINJA_CAPITALIZE:
        return is_first;
    case JINJA_TITLE:
        return !after_cased;
    case JINJA_SWAP_CASE:
        return is_lower(c);
    case JINJA_LOWER:
    case JINJA_FOLD_CASE:
        break;
    }
    return false;
}

static bool cased_at(Str text, size_t offset) {
    return offset < text.len && is_cased(text_next_character(text, &offset));
}

Str jinja_text_recase(Arena *out, Str text, JinjaCase style) {
    Buf result = {out};
    vec_reserve(out, &result, text.len);
    bool after_cased = false;
    for (size_t offset = 0; offset < text.len;) {
        bool is_first = offset == 0;
        uint32_t c = text_next_character(text, &offset);
        bool capital = wants_capital(style, c, is_first, after_cased);
        if (c < 0x80)
            buf_add_char(&result, (char)(capital ? to_upper(c) : to_lower(c)));
        else if (c == SHARP_S && capital)
            buf_add_c(&result, style == JINJA_TITLE || style == JINJA_CAPITALIZE ? "Ss" : "SS");
        else if (c == SHARP_S && style == JINJA_FOLD_CASE)
            buf_add_c(&result, "ss");
        else if (c == DOTTED_CAPITAL_I && !capital)
            buf_add_c(&result, "i\xCC\x87");
        else if (c == CAPITAL_SIGMA && !capital && style != JINJA_FOLD_CASE && after_cased &&
                 !cased_at(text, offset))
            text_add_character(&result, FINAL_SIGMA);
        else
            text_add_character(&result, capital ? to_upper(c) : to_lower(c));
        after_cased = is_cased(c);
    }
    return buf_str(&result);
}

bool jinja_text_has_case(Str text, bool upper) {
    bool found = false;
    for (size_t offset = 0; offset < text.len;) {
        uint32_t c = text_next_character(text, &offset);
        if (upper ? is_lower(c) : is_upper(c))
            return false;
        found = found || is_cased(c);
    }
    return found;
}

size_t jinja_text_count_newlines(Str text) {
    size_t count = 0;
    for (size_t at; (at = str_find_char(text, '\n')) != STR_NOT_FOUND; count++)
        text = str_slice(text, at + 1, text.len);
    return count;
}
