/* deflate.h - compress text as RFC 1951 has it, which every browser can undo.
 *
 * It is made for speed on text that repeats itself, so it looks for one match at each place and has
 * only the fixed codes. */
#pragma once

#include "base/str.h"

/* A whole stream, with no header. `text` is shorter than 4 GB. */
Str deflate_text(Arena *out, Str text);
