#include "change/check/sheet.h"

#include "project/dbt/csv.h"

/* In `pattern`, a 9 stands for any digit. */
static bool starts_like(Str text, const char *pattern) {
    for (size_t i = 0; pattern[i]; i++)
        if (i == text.len ||
            (pattern[i] == '9' ? !ascii_is_digit(text.ptr[i]) : text.ptr[i] != pattern[i]))
            return false;
    return true;
}

static unsigned look_of_number(Str cell) {
    size_t digits = 0, marks = 0;
    for (size_t i = 0; i < cell.len; i++) {
        char c = ascii_lower(cell.ptr[i]);
        bool is_sign = (c == '-' || c == '+') && (i == 0 || ascii_lower(cell.ptr[i - 1]) == 'e');
        if (ascii_is_digit(c))
            digits++;
        else if (c == '.' || (c == 'e' && digits > 0 && i + 1 < cell.len))
            marks++;
        else if (!is_sign)
            return CELL_TEXT;
    }
    if (digits == 0 || marks > 2 || str_find_char(cell, '.') != str_rfind_char(cell, '.'))
        return CELL_TEXT;
    return marks > 0 ? CELL_DECIMAL : CELL_INTEGER;
}

static bool is_among_nocase(Str word, const char *words) {
    for (Str rest = str_from(words); rest.len > 0;)
        if (str_eq_nocase(str_take_until(&rest, ' '), word))
            return true;
    return false;
}

static bool is_plain_word(Str cell) {
    for (size_t i = 0; i < cell.len; i++)
        if (ascii_is_digit(cell.ptr[i]))
            return false;
    return !is_among_nocase(cell, "t f y n yes no on off epoch now today");
}

/* With its sign. */
static int bits_of_integer(Str cell) {
    enum { BITS_BEYOND_BIGINT = 128 };
    int64_t value;
    if (!str_to_int(cell, &value))
        return BITS_BEYOND_BIGINT;
    int bits = 1;
    for (int64_t rest = value < 0 ? -(value + 1) : value; rest > 0; rest /= 2)
        bits++;
    return bits;
}

static unsigned look_of(Str cell) {
    if (cell.len == 0 || str_eq_nocase(cell, STR("null")))
        return 0;
    if (is_among_nocase(cell, "true false"))
        return CELL_BOOLEAN;
    if (is_among_nocase(cell, "nan inf -inf infinity -infinity"))
        return CELL_DECIMAL;
    if (starts_like(cell, "9999-99-99 99:99") || starts_like(cell, "9999-99-99T99:99"))
        return CELL_TIMESTAMP;
    if (starts_like(cell, "9999-99-99") && cell.len == strlen("9999-99-99"))
        return CELL_DATE;
    return is_plain_word(cell) ? CELL_TEXT | CELL_WORD : look_of_number(cell);
}

typedef struct {
    Sheet sheet;
    size_t cells_in_row; /* so far */
} Reader;

static void end_row(Reader *reader) {
    Sheet *sheet = &reader->sheet;
    sheet->has_short_row |= reader->cells_in_row > 0 && reader->cells_in_row < sheet->count;
    sheet->has_long_row |= reader->cells_in_row > sheet->count;
}

static void note_cell(void *context, size_t column, Str cell) {
    Reader *reader = context;
    if (column == 0)
        end_row(reader);
    /* An empty line is no row. */
    reader->cells_in_row = column == 0 && cell.len == 0 ? 0 : column + 1;
    if (column >= reader->sheet.count)
        return;
    Cells *cells = &reader->sheet.columns[column];
    unsigned look = look_of(str_trim(cell));
    int bits = look & CELL_INTEGER ? bits_of_integer(str_trim(cell)) : 0;
    cells->looks |= look;
    if (bits > cells->bits)
        cells->bits = bits;
    if (cell.len > cells->longest)
        cells->longest = cell.len;
}

Sheet sheet_read(Arena *out, Str text, char delimiter, size_t count) {
    Reader reader = {{NEW_ARRAY(out, Cells, count), count}};
    csv_each_cell(out, text, delimiter, note_cell, &reader);
    /* An empty cell at the very end of the file is not visited. */
    reader.cells_in_row += str_ends_with(text, (Str){&delimiter, 1});
    end_row(&reader);
    return reader.sheet;
}
