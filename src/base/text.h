/* text.h - UTF-8, and files as people save them. */
#pragma once

#include "base/buf.h"

enum { TEXT_REPLACEMENT_CHARACTER = 0xFFFD };

/* A file's bytes as valid UTF-8 with LF line ends and no byte order mark. Reads UTF-16, with or
 * without a mark, and CRLF or CR line ends. A byte that is not UTF-8 is read as Windows-1252, so
 * files that differ in such bytes still differ. Borrows `bytes` when they need no change. */
Str text_decode(Arena *out, Str bytes);

/* The character at `*offset`, which is inside `text` and moves past it. An invalid byte is one
 * replacement character. */
uint32_t text_next_character(Str text, size_t *offset);
void text_add_character(Buf *buf, uint32_t character);
/* At most the first or the last `size` bytes, without splitting a character. */
Str text_prefix(Str text, size_t size);
Str text_suffix(Str text, size_t size);

/* Whether showing it could move the cursor, start an escape sequence or reorder a line. */
bool text_is_control(uint32_t character);

/* Terminal cells: 0 for a combining mark, 2 for a wide character, else 1. Needs no locale. */
size_t text_character_width(uint32_t character);
size_t text_width(Str text);

/* The candidate that `typed` is most likely a slip for, or the empty string if none is close. */
Str text_nearest(Str typed, const StrVec *candidates);

/* Quoted where a shell needs it. */
Str text_shell_word(Arena *out, Str word);

/* Whether `word` is one of `words`, which single spaces separate. */
bool text_is_listed(const char *words, Str word);
/* The same in any case, for a list such as "a|b c" whose items may hold spaces. It may be NULL. */
bool text_is_choice(const char *list, Str word);
