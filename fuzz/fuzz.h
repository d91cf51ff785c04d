/* fuzz.h - what the libFuzzer targets share. */
#pragma once

#include "base/text.h"
#include "sql/dialect.h"

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as it would arrive from a file. */
static inline Str fuzz_text(Arena *out, const uint8_t *data, size_t size) {
    return text_decode(out, (Str){(const char *)data, size});
}

/* The text's first byte chooses, and is taken off it. */
static inline const Dialect *fuzz_take_dialect(Str *text) {
    size_t count = 1;
    while (dialect_at(count))
        count++;
    size_t choice = text->len > 0 ? (unsigned char)text->ptr[0] : 0;
    *text = str_slice(*text, 1, text->len);
    return dialect_at(choice % count);
}
