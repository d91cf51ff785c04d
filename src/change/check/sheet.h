/* sheet.h - what the cells of a seed's file look like, column by column. */
#pragma once

#include "base/str.h"

/* What a cell looks like. A column of one of these gets that type, and of a mix mostly text. */
enum {
    CELL_INTEGER = 1 << 0,
    CELL_DECIMAL = 1 << 1,
    CELL_BOOLEAN = 1 << 2,
    CELL_DATE = 1 << 3,
    CELL_TIMESTAMP = 1 << 4,
    CELL_TEXT = 1 << 5,
    CELL_WORD = 1 << 6, /* text that no warehouse reads as a boolean, a number or a date */
    CELL_NUMBER = CELL_INTEGER | CELL_DECIMAL,
    CELL_MOMENT = CELL_DATE | CELL_TIMESTAMP,
};

typedef struct {
    unsigned looks;
    size_t longest;
    int bits; /* that the largest integer needs */
} Cells;

typedef struct {
    Cells *columns; /* NULL if the file cannot be read */
    size_t count;
    bool has_long_row, has_short_row; /* than the header */
} Sheet;

/* `count` is that of the names in its header. */
Sheet sheet_read(Arena *out, Str text, char delimiter, size_t count);
