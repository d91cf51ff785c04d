#include "base/diag.h"

#include "base/buf.h"

bool diag_set(Arena *out, Diag *diag, Place place, const char *format, ...) {
    va_list args;
    va_start(args, format);
    *diag = (Diag){.place = place, .message = str_vformat(out, format, args)};
    va_end(args);
    return false;
}

bool diag_hint(Arena *out, Diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    diag->hint = str_vformat(out, format, args);
    va_end(args);
    return false;
}

Diag diag_copy(Arena *out, const Diag *diag) {
    Diag copy = {diag->place, str_copy(out, diag->message), str_copy(out, diag->hint)};
    copy.place.path = str_copy(out, diag->place.path);
    return copy;
}

Place place_at(Str path, Str text, size_t offset) {
    Place place = {path, 1, 1};
    for (size_t i = 0; i < offset && i < text.len; i++) {
        bool continues_character = ((unsigned char)text.ptr[i] & 0xC0) == 0x80;
        if (text.ptr[i] == '\n') {
            place.line++;
            place.column = 1;
        } else if (!continues_character) {
            place.column++;
        }
    }
    return place;
}

Str place_format(Arena *out, Place place) {
    Buf text = {out};
    buf_add(&text, place.path);
    if (place.line)
        buf_printf(&text, "%s%u", place.path.len ? ":" : "", place.line);
    if (place.line && place.column)
        buf_printf(&text, ":%u", place.column);
    return buf_str(&text);
}
