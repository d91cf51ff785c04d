/* buf.h - build a string in an arena. Start with `Buf text = {arena};`. */
#pragma once

#include "base/str.h"

typedef struct {
    Arena *arena;
    char *items;
    size_t len, cap;
} Buf;

void buf_add(Buf *buf, Str text);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(Buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
void buf_repeat(Buf *buf, char c, size_t count);

static inline void buf_add_c(Buf *buf, const char *text) {
    buf_add(buf, str_from(text));
}

static inline void buf_add_char(Buf *buf, char c) {
    vec_push(buf->arena, buf, c);
}

/* The text so far. It stays valid when more is added. */
static inline Str buf_str(const Buf *buf) {
    return (Str){buf->items, buf->len};
}
