#include "base/text.h"

enum {
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATES_END = 0xE000,
    LAST_CHARACTER = 0x10FFFF,
};

typedef struct {
    uint32_t first, last;
} Range;

static const Range controls[] = {
    {0x00, 0x1F},     {0x7F, 0x9F},     {0x061C, 0x061C},
    {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069},
};

static const Range zero_width[] = {
    {0x0300, 0x036F}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x200B, 0x200F}, {0x2060, 0x2064},
    {0x20D0, 0x20FF}, {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF},
};

static const Range double_width[] = {
    {0x1100, 0x115F},   {0x2E80, 0x303E},   {0x3041, 0xA4CF},   {0xAC00, 0xD7A3},
    {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},   {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},
    {0x1F300, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD},
};

/* Bytes 0x80 to 0x9F. The rest of Windows-1252 has the numbers of Unicode. */
static const uint16_t windows_1252[] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178,
};

static bool in_ranges(const Range *ranges, size_t count, uint32_t character) {
    for (size_t i = 0; i < count && ranges[i].first <= character; i++)
        if (character <= ranges[i].last)
            return true;
    return false;
}

static uint32_t byte_at(Str text, size_t offset) {
    return (unsigned char)text.ptr[offset];
}

static bool is_surrogate(uint32_t unit) {
    return unit >= HIGH_SURROGATES && unit < SURROGATES_END;
}

/* The length of the UTF-8 sequence at `offset`, or 0 if it is not valid. */
static size_t read_utf8(Str text, size_t offset, uint32_t *character) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint32_t lead = byte_at(text, offset);
    if (lead < 0x80) {
        *character = lead;
        return 1;
    }
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || length > text.len - offset)
        return 0;
    uint32_t value = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte_at(text, offset + i) & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (byte_at(text, offset + i) & 0x3F);
    }
    if (value < smallest[length] || value > LAST_CHARACTER || is_surrogate(value))
        return 0;
    *character = value;
    return length;
}

uint32_t text_next_character(Str text, size_t *offset) {
    uint32_t character = TEXT_REPLACEMENT_CHARACTER;
    size_t length = read_utf8(text, *offset, &character);
    *offset += length ? length : 1;
    return character;
}

void text_add_character(Buf *buf, uint32_t character) {
    static const uint32_t lead_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (character > LAST_CHARACTER || is_surrogate(character))
        character = TEXT_REPLACEMENT_CHARACTER;
    size_t following = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buf_add_char(buf, (char)(lead_marks[following] | character >> (6 * following)));
    while (following-- > 0)
        buf_add_char(buf, (char)(0x80 | (character >> (6 * following) & 0x3F)));
}

static bool is_inside_character(Str text, size_t offset) {
    return offset < text.len && (byte_at(text, offset) & 0xC0) == 0x80;
}

Str text_prefix(Str text, size_t size) {
    while (size > 0 && is_inside_character(text, size))
        size--;
    return str_slice(text, 0, size);
}

Str text_suffix(Str text, size_t size) {
    size_t start = text.len > size ? text.len - size : 0;
    while (is_inside_character(text, start))
        start++;
    return str_slice(text, start, text.len);
}

/* `high` is the position of the high byte within a unit. */
static uint32_t utf16_unit(Str bytes, size_t offset, size_t high) {
    return byte_at(bytes, offset + high) << 8 | byte_at(bytes, offset + 1 - high);
}

static Str from_utf16(Arena *out, Str bytes, size_t high) {
    Buf text = {out};
    for (size_t at = 0; at + 1 < bytes.len; at += 2) {
        uint32_t character = utf16_unit(bytes, at, high);
        uint32_t next = at + 3 < bytes.len ? utf16_unit(bytes, at + 2, high) : 0;
        if (is_surrogate(character) && character < LOW_SURROGATES && is_surrogate(next) &&
            next >= LOW_SURROGATES) {
            character = 0x10000 + ((character - HIGH_SURROGATES) << 10) + (next - LOW_SURROGATES);
            at += 2;
        }
        text_add_character(&text, character);
    }
    return buf_str(&text);
}

/* Without a mark, UTF-16 shows by its first character, which is ASCII in any SQL, YAML or JSON. */
static bool is_utf16(Str bytes, size_t high) {
    if (bytes.len < 2 || bytes.len % 2 != 0)
        return false;
    uint32_t first = utf16_unit(bytes, 0, high);
    return first == 0xFEFF || (first > 0 && first < 0x80);
}

/* Where the valid UTF-8 that starts at `offset` ends. */
static size_t valid_until(Str bytes, size_t offset) {
    while (offset < bytes.len) {
        uint64_t eight;
        if (bytes.len - offset >= sizeof eight) {
            memcpy(&eight, bytes.ptr + offset, sizeof eight);
            if ((eight & UINT64_C(0x8080808080808080)) == 0) {
                offset += sizeof eight;
                continue;
            }
        }
        uint32_t character;
        size_t length = read_utf8(bytes, offset, &character);
        if (length == 0)
            break;
        offset += length;
    }
    return offset;
}

static Str with_valid_utf8(Arena *out, Str bytes) {
    size_t end = valid_until(bytes, 0);
    if (end == bytes.len)
        return bytes;
    Buf text = {out};
    for (size_t start = 0; start < bytes.len; start = end + 1, end = valid_until(bytes, start)) {
        buf_add(&text, str_slice(bytes, start, end));
        if (end < bytes.len) {
            uint32_t byte = byte_at(bytes, end);
            text_add_character(&text, byte < 0xA0 ? windows_1252[byte - 0x80] : byte);
        }
    }
    return buf_str(&text);
}

static Str with_line_feeds(Arena *out, Str rest) {
    size_t at = str_find_char(rest, '\r');
    if (at == STR_NOT_FOUND)
        return rest;
    Buf text = {out};
    vec_reserve(out, &text, rest.len);
    for (; at != STR_NOT_FOUND; at = str_find_char(rest, '\r')) {
        buf_add(&text, str_slice(rest, 0, at));
        rest = str_slice(rest, at + 1, rest.len);
        if (!str_starts_with(rest, STR("\n")))
            buf_add_char(&text, '\n');
    }
    buf_add(&text, rest);
    return buf_str(&text);
}

Str text_decode(Arena *out, Str bytes) {
    Str mark = STR("\xEF\xBB\xBF");
    if (is_utf16(bytes, 0))
        bytes = from_utf16(out, bytes, 0);
    else if (is_utf16(bytes, 1))
        bytes = from_utf16(out, bytes, 1);
    if (str_starts_with(bytes, mark))
        bytes = str_slice(bytes, mark.len, bytes.len);
    return with_line_feeds(out, with_valid_utf8(out, bytes));
}

bool text_is_control(uint32_t character) {
    return in_ranges(controls, COUNTOF(controls), character);
}

size_t text_character_width(uint32_t character) {
    if (in_ranges(zero_width, COUNTOF(zero_width), character))
        return 0;
    return in_ranges(double_width, COUNTOF(double_width), character) ? 2 : 1;
}

size_t text_width(Str text) {
    size_t width = 0;
    for (size_t at = 0; at < text.len;)
        width += text_character_width(text_next_character(text, &at));
    return width;
}

Str text_shell_word(Arena *out, Str word) {
    bool is_plain = true;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        is_plain &= ascii_is_letter(c) || ascii_is_digit(c) || strchr("_.,:/+@-", c);
    }
    if (is_plain)
        return word;
    Buf quoted = {out};
    buf_add_char(&quoted, '\'');
    for (size_t i = 0; i < word.len; i++)
        buf_add(&quoted, word.ptr[i] == '\'' ? STR("'\\''") : str_slice(word, i, i + 1));
    buf_add_char(&quoted, '\'');
    return buf_str(&quoted);
}

bool text_is_listed(const char *words, Str word) {
    for (Str rest = str_from(words); rest.len > 0;)
        if (str_eq(str_take_until(&rest, ' '), word))
            return true;
    return false;
}

bool text_is_choice(const char *list, Str word) {
    for (const char *at = list; at && *at;) {
        size_t same = 0;
        while (same < word.len && at[same] && at[same] != '|' &&
               ascii_lower(at[same]) == ascii_lower(word.ptr[same]))
            same++;
        if (same == word.len && (at[same] == '|' || !at[same]))
            return true;
        at = strchr(at + same, '|');
        if (at)
            at++;
    }
    return false;
}
