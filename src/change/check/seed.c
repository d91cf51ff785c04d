/* seed.c - dbt empties and refills a seed's table, and never alters it. So its columns must stay,
 * and the new cells must fit the types that are set, or that were inferred from the old ones. */
#include "change/check/checker.h"
#include "graph/shape.h"
#include "project/dbt/csv.h"
#include "repo/file_tree.h"

static const Rule reshaped = {"seed-columns-changed", SEVERITY_WARNING, "seed", .refreshes = true};
static const Rule mistyped = {"seed-columns-changed", SEVERITY_WARNING, "seed", NULL,
                              "Correct the cells, or change `column_types` and refresh the seed."};
static const Rule ragged = {
    "seed-columns-changed", SEVERITY_WARNING, "seed", NULL,
    "Give each row a cell for each column, and quote those that hold the delimiter."};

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
    size_t cells_in_row;              /* so far, while it is read */
} Sheet;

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

static void end_row(Sheet *sheet) {
    sheet->has_short_row |= sheet->cells_in_row > 0 && sheet->cells_in_row < sheet->count;
    sheet->has_long_row |= sheet->cells_in_row > sheet->count;
}

static void note_cell(void *context, size_t column, Str cell) {
    Sheet *sheet = context;
    if (column == 0)
        end_row(sheet);
    /* An empty line is no row. */
    sheet->cells_in_row = column == 0 && cell.len == 0 ? 0 : column + 1;
    if (column >= sheet->count)
        return;
    Cells *cells = &sheet->columns[column];
    unsigned look = look_of(str_trim(cell));
    int bits = look & CELL_INTEGER ? bits_of_integer(str_trim(cell)) : 0;
    cells->looks |= look;
    if (bits > cells->bits)
        cells->bits = bits;
    if (cell.len > cells->longest)
        cells->longest = cell.len;
}

static Sheet read_sheet(const Subject *subject, Side side) {
    Arena *scratch = subject->checker->worker->scratch;
    FileTree *files = subject->checker->revisions->projects[side]->files;
    const Resource *seed = subject->pair->sides[side];
    Diag unread = {0};
    const FileContent *file =
        files && seed->declared ? file_tree_read(scratch, files, seed->place.path, &unread) : NULL;
    if (!file)
        return (Sheet){0};
    Str delimiter = checker_setting(seed, "delimiter");
    if (delimiter.len == 0)
        delimiter = STR(",");
    Sheet sheet = {NEW_ARRAY(scratch, Cells, seed->declared->len), seed->declared->len};
    csv_each_cell(scratch, file->text, delimiter.ptr[0], note_cell, &sheet);
    /* An empty cell at the very end of the file is not visited. */
    sheet.cells_in_row += str_ends_with(file->text, delimiter);
    end_row(&sheet);
    return sheet;
}

static bool is_text(unsigned looks) {
    return (looks & ~CELL_NUMBER) && (looks & ~CELL_MOMENT) && looks != CELL_BOOLEAN;
}

/* Why the new cells may not fit the column that the old ones gave, or NULL. */
static const char *misfit(const Dialect *dialect, Cells was, Cells now) {
    enum { INTEGER_BITS = 32 };
    if (is_text(was.looks))
        return dialect_in(dialect, IN_REDSHIFT) && now.longest > was.longest
                   ? "has longer text than its column was sized for"
                   : NULL;
    /* A column of nothing but NULLs is made an integer. */
    unsigned fits = was.looks ? was.looks : CELL_INTEGER;
    if (fits & CELL_DECIMAL)
        fits = CELL_NUMBER;
    if (fits & CELL_TIMESTAMP)
        fits |= CELL_DATE;
    if (was.bits <= INTEGER_BITS && now.bits > INTEGER_BITS && !(fits & CELL_DECIMAL) &&
        !dialect_in(dialect, IN_SNOWFLAKE | IN_BIGQUERY | IN_DATABRICKS))
        return "has a number that is too large for its column";
    return now.looks & ~fits ? "has cells of another type than its column, which rounds or "
                               "rejects them"
                             : NULL;
}

/* The same, for a column whose type is set. What a warehouse accepts as a date varies too much. */
static const char *misfit_for(const Dialect *dialect, const Type *type, Cells was, Cells now) {
    unsigned fresh = now.looks & ~was.looks;
    bool is_number = type_is(type, TYPE_DECIMAL) || type_is(type, TYPE_FLOAT);
    if ((is_number && fresh & ~CELL_NUMBER) ||
        (type_is(type, TYPE_INTEGER) && fresh & ~CELL_INTEGER))
        return "has cells that its type rounds or rejects";
    bool is_no_word =
        type_is(type, TYPE_BOOLEAN) || type_is(type, TYPE_DATE) || type_is(type, TYPE_TIMESTAMP);
    if (is_no_word && fresh & CELL_WORD)
        return "has cells that its type rejects";
    if (type_is(type, TYPE_INTEGER) && type->precision > 0 && now.bits > type->precision &&
        now.bits > was.bits)
        return "has a number that is too large for its type";
    bool is_too_long = type_is(type, TYPE_TEXT) && type->precision > 0 &&
                       now.longest > (size_t)type->precision && now.longest > was.longest;
    return is_too_long && !dialect_in(dialect, IN_DUCKDB) ? "has longer text than its type allows"
                                                          : NULL;
}

/* `was` has no columns where the table is made anew. */
static void check_rows(Subject *subject, const Sheet *was, const Sheet *now) {
    if (now->has_long_row && !was->has_long_row)
        checker_say(subject, &ragged, NULL,
                    "a row has more cells than the header, so the load fails");
    /* DuckDB reads the file itself. Elsewhere dbt fills such a row with NULLs. */
    else if (now->has_short_row && !was->has_short_row &&
             dialect_in(subject->checker->project->dialect, IN_DUCKDB))
        checker_say(subject, &ragged, NULL,
                    "a row has fewer cells than the header, so the load fails");
}

static void check_new_table(Subject *subject) {
    const Schema *schema = subject->head->declared;
    Sheet now = read_sheet(subject, SIDE_HEAD);
    check_rows(subject, &(Sheet){0}, &now);
    for (size_t i = 0; i < now.count; i++) {
        const char *why = misfit_for(subject->checker->project->dialect, schema->items[i].type,
                                     (Cells){0}, now.columns[i]);
        if (why)
            checker_say_at(subject, &mistyped, NULL, schema->items[i].name, str_from(why));
    }
}

static void check_cells(Subject *subject) {
    const Schema *base = subject->existing->declared, *head = subject->head->declared;
    Sheet was = read_sheet(subject, SIDE_BASE), now = read_sheet(subject, SIDE_HEAD);
    if (!was.columns || !now.columns) {
        checker_doubt(
            checker_say(subject, &reshaped, NULL,
                        "changed, and its cells cannot be compared with its table's types"),
            EVIDENCE_UNKNOWN);
        return;
    }
    check_rows(subject, &was, &now);
    for (size_t i = 0; i < head->len; i++) {
        const SchemaColumn *column = &head->items[i], *twin = schema_find(base, column->key);
        if (!twin || !twin->type != !column->type)
            continue;
        const Dialect *dialect = subject->checker->project->dialect;
        Cells earlier = was.columns[twin - base->items];
        const char *why = column->type ? misfit_for(dialect, column->type, earlier, now.columns[i])
                                       : misfit(dialect, earlier, now.columns[i]);
        if (why)
            checker_say_at(subject, column->type ? &mistyped : &reshaped, NULL, column->name,
                           str_from(why));
    }
}

void seed_check(Subject *subject) {
    if (!subject->existing || checker_always_refreshes(subject->head)) {
        checker_create(subject);
        check_new_table(subject);
        return;
    }
    checker_operate(subject, "TRUNCATE AND INSERT", (Str){0});
    column_order_keep(subject);
    for (size_t i = 0; i < subject->ripples->columns.len; i++) {
        const Ripple *ripple = subject->ripples->columns.items[i];
        Str types = retyping_describe(subject->out, ripple->types);
        if (ripple->kind == RIPPLE_ADDED)
            checker_say(subject, &reshaped, ripple, "not in the existing table, so the load fails");
        else if (ripple->kind == RIPPLE_REMOVED)
            checker_say(subject, &reshaped, ripple,
                        "removed from the file but still in the table, so the load fails or "
                        "leaves NULLs");
        else if (ripple->kind == RIPPLE_RETYPED)
            checker_say(subject, &reshaped, ripple, "retyped%.*s, but the table keeps its type",
                        STR_ARG(types));
    }
    /* DuckDB copies the file into the table by position. */
    if (subject->pair->verdict.shape & SHAPE_ORDER &&
        dialect_in(subject->checker->project->dialect, IN_DUCKDB))
        checker_say(subject, &reshaped, NULL,
                    "its columns are reordered, so cells may be loaded into the wrong ones");
    if (!hash_eq(subject->existing->content, subject->head->content))
        check_cells(subject);
}
