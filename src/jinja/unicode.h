/* unicode.h - strings as Python sees them: sequences of characters.
 *
 * Case is known for the Latin, Greek and Cyrillic alphabets. Other letters have none. */
#pragma once

#include "base/text.h"

typedef enum { JINJA_LEFT = 1, JINJA_RIGHT = 2, JINJA_BOTH_SIDES = 3 } JinjaSides;

typedef enum {
    JINJA_LOWER,
    JINJA_UPPER,
    JINJA_CAPITALIZE,
    JINJA_TITLE,
    JINJA_SWAP_CASE,
    JINJA_FOLD_CASE,
} JinjaCase;

bool jinja_char_is_space(uint32_t c);
bool jinja_char_is_letter(uint32_t c);
bool jinja_char_is_digit(uint32_t c);
bool jinja_char_is_alnum(uint32_t c);
bool jinja_char_is_printable(uint32_t c);
/* From 0 for '0' to 35 for 'z' or 'Z', and 36 for anything else. */
int jinja_digit_value(char c);

size_t jinja_text_length(Str text);
/* The byte offset of a character, or the text's size if there are too few. */
size_t jinja_text_offset(Str text, size_t index);
/* The bytes of the character at `*offset`, which moves past it. */
Str jinja_text_next(Str text, size_t *offset);
/* Removes any of `characters`, or white space if that is NULL. */
Str jinja_text_strip(Str text, const Str *characters, JinjaSides sides);
Str jinja_text_recase(Arena *out, Str text, JinjaCase style);
/* Whether it has a cased letter, and all that it has are in this case. */
bool jinja_text_has_case(Str text, bool upper);
size_t jinja_text_count_newlines(Str text);
