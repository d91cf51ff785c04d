#include "base/buf.h"

#include <stdio.h>

void buf_add(Buf *buf, Str text) {
    if (text.len == 0)
        return;
    vec_reserve(buf->arena, buf, buf->len + text.len);
    memcpy(buf->items + buf->len, text.ptr, text.len);
    buf->len += text.len;
}

void buf_vprintf(Buf *buf, const char *format, va_list args) {
    char small[256];
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(small, sizeof small, format, args);
    if (length >= (int)sizeof small) {
        vec_reserve(buf->arena, buf, buf->len + (size_t)length + 1);
        vsnprintf(buf->items + buf->len, (size_t)length + 1, format, again);
        buf->len += (size_t)length;
    } else if (length > 0) {
        buf_add(buf, (Str){small, (size_t)length});
    }
    va_end(again);
}

void buf_printf(Buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_repeat(Buf *buf, char c, size_t count) {
    for (size_t i = 0; i < count; i++)
        buf_add_char(buf, c);
}
