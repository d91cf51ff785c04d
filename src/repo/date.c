#include "repo/date.h"

bool date_is_written(Str text) {
    Str shape = STR("0000-00-00 00:00:00"); /* each 0 is a digit */
    if (text.len != strlen("0000-00-00") && text.len != strlen("0000-00-00 00:00") &&
        text.len != shape.len)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (shape.ptr[i] != (ascii_is_digit(c) ? '0' : c == 'T' ? ' ' : c))
            return false;
    }
    return true;
}

static int number_at(Str text, size_t start, size_t length) {
    int64_t number;
    return str_to_int(str_slice(text, start, start + length), &number) ? (int)number : 0;
}

bool date_read(Str date, time_t *seconds) {
    const struct tm written = {
        .tm_year = number_at(date, 0, 4) - 1900,
        .tm_mon = number_at(date, 5, 2) - 1,
        .tm_mday = number_at(date, 8, 2),
        .tm_hour = number_at(date, 11, 2),
        .tm_min = number_at(date, 14, 2),
        .tm_sec = number_at(date, 17, 2),
        .tm_isdst = -1,
    };
    struct tm normal = written;
    *seconds = mktime(&normal);
    return normal.tm_mon == written.tm_mon && normal.tm_mday == written.tm_mday &&
           written.tm_min < 60 && written.tm_sec < 60;
}
