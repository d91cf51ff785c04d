/* seed.c - load a CSV file, with the types that dbt would infer for its columns. */
#include "base/text.h"
#include "jinja/modules/calendar.h"
#include "project/dbt/csv.h"
#include "review/build/task.h"

/* BigQuery takes a statement of at most a megabyte. */
enum { BATCH_BYTES = 512 * 1024 };

/* What a cell can be read as. A column is the first of these that all its cells can. */
enum {
    AS_WHOLE = 1 << 0,
    AS_NUMBER = 1 << 1,
    AS_DATE = 1 << 2,
    AS_TIMESTAMP = 1 << 3,
    AS_ISO_TIMESTAMP = 1 << 4,
    AS_BOOL = 1 << 5,
    AS_ANY = (1 << 6) - 1,
};

typedef struct {
    Str name, type; /* as SQL */
    unsigned readings;
} Column;

typedef struct {
    Task *task;
    VEC(Column) columns;
    bool is_copied; /* dbt has DuckDB read the file itself, which cleans no cell */
    bool has_long_row, has_failed;
    Buf cell, batch;
    Arena *spare; /* emptied after each batch */
    size_t cells_in_row, rows_in_batch;
} Seed;

/* ---- Reading a cell ---- */

static bool is_null(Str cell) {
    return text_is_choice("null", str_trim(cell)) || str_trim(cell).len == 0;
}

static Str without(Str text, Str mark) {
    while (str_starts_with(text, mark))
        text = str_slice(text, mark.len, text.len);
    while (str_ends_with(text, mark))
        text.len -= mark.len;
    return text;
}

/* Without percent signs, currency symbols and separators. It lasts until the next call. */
static Str bare_number(Seed *seed, Str cell) {
    static const char *const currencies[] = {"؋", "$", "ƒ", "៛", "¥", "₡", "₱", "£", "€", "¢",
                                             "﷼", "₪", "₩", "₭", "₮", "₦", "฿", "₤", "₫"};
    cell = without(str_trim(cell), STR("%"));
    bool is_negative = str_starts_with(cell, STR("-"));
    cell = str_slice(cell, is_negative, cell.len);
    for (size_t i = 0; i < COUNTOF(currencies); i++)
        cell = without(cell, str_from(currencies[i]));
    cell = str_trim(cell);
    is_negative ^= str_starts_with(cell, STR("-"));
    seed->cell.len = 0;
    buf_add_c(&seed->cell, is_negative ? "-" : "");
    for (size_t i = cell.len > 0 && strchr("+-", cell.ptr[0]); i < cell.len; i++)
        if (cell.ptr[i] != ',' && cell.ptr[i] != '_')
            buf_add_char(&seed->cell, cell.ptr[i]);
    return buf_str(&seed->cell);
}

static unsigned number_readings(Str number) {
    number = str_slice(number, str_starts_with(number, STR("-")), number.len);
    if (text_is_choice("nan|inf|infinity", number))
        return AS_WHOLE | AS_NUMBER;
    /* `places` is how far the last digit that is not zero lies after the point. */
    int64_t digits = 0, point = -1, last = -1, exponent = 0;
    size_t at = 0;
    for (; at < number.len && ascii_lower(number.ptr[at]) != 'e'; at++) {
        if (number.ptr[at] == '.' && point < 0)
            point = digits;
        else if (!ascii_is_digit(number.ptr[at]))
            return 0;
        else if (number.ptr[at] == '0')
            digits++;
        else
            last = ++digits;
    }
    if (digits == 0 ||
        (at < number.len && !str_to_int(str_slice(number, at + 1, number.len), &exponent)))
        return 0;
    int64_t places = last - (point < 0 ? digits : point);
    return last < 0 || places <= exponent ? AS_WHOLE | AS_NUMBER : AS_NUMBER;
}

static unsigned readings_of(Seed *seed, Str cell, unsigned wanted) {
    JinjaMoment moment;
    bool has_time;
    cell = str_trim(cell);
    unsigned found = wanted & AS_NUMBER ? number_readings(bare_number(seed, cell)) : 0;
    if ((wanted & AS_DATE) && jinja_calendar_parse(cell, STR("%Y-%m-%d"), &moment))
        found |= AS_DATE;
    if ((wanted & AS_TIMESTAMP) && jinja_calendar_parse(cell, STR("%Y-%m-%d %H:%M:%S"), &moment))
        found |= AS_TIMESTAMP;
    if ((wanted & AS_ISO_TIMESTAMP) && str_find_char(cell, 'T') != STR_NOT_FOUND &&
        jinja_calendar_parse_iso(cell, &moment, &has_time))
        found |= AS_ISO_TIMESTAMP;
    return found | (text_is_choice("true|false", cell) ? AS_BOOL : 0);
}

static void infer(void *context, size_t index, Str cell) {
    Seed *seed = context;
    if (index >= seed->columns.len) {
        seed->has_long_row = true;
        return;
    }
    Column *column = &seed->columns.items[index];
    if (column->readings && !is_null(cell))
        column->readings &= readings_of(seed, cell, column->readings);
}

static const char *inferred_type(const SeedTypes *types, unsigned readings) {
    if (readings & AS_NUMBER)
        return readings & AS_WHOLE ? types->integer : types->number;
    if (readings & AS_DATE)
        return "date";
    if (readings & (AS_TIMESTAMP | AS_ISO_TIMESTAMP))
        return types->timestamp;
    return readings & AS_BOOL ? "boolean" : types->text;
}

/* ---- Writing rows ---- */

static void add_value(Seed *seed, Arena *scratch, const Column *column, Str cell) {
    const Task *task = seed->task;
    if (seed->is_copied ? cell.len == 0 : is_null(cell)) {
        buf_add_c(&seed->batch, "null");
        return;
    }
    if (!seed->is_copied && column->readings)
        cell = column->readings & AS_NUMBER ? bare_number(seed, cell) : str_trim(cell);
    /* Where the warehouse converts a literal by itself, a cast could cut a long text short. */
    const char *pattern = task->platform->has_transactions ? "{text}" : "cast({text} as {type})";
    JinjaMoment moment;
    bool has_time;
    if (!seed->is_copied && (column->readings & AS_NUMBER) &&
        !ascii_is_letter(vec_last(&seed->cell)))
        pattern = "{number}";
    else if (!seed->is_copied && dialect_in(task->dialect, IN_POSTGRES) &&
             (column->readings & AS_ISO_TIMESTAMP) &&
             jinja_calendar_parse_iso(cell, &moment, &has_time) && moment.zone.exists)
        pattern = "cast({text} as timestamptz)";
    buf_add(&seed->batch, FILL(scratch, pattern, {"text", quote_text(scratch, task->dialect, cell)},
                               {"number", cell}, {"type", column->type}));
}

static void end_row(Seed *seed) {
    if (seed->is_copied && seed->cells_in_row > 0 && seed->cells_in_row < seed->columns.len)
        seed->has_failed = !task_fail(seed->task, "a row has fewer cells than the header");
    for (; seed->cells_in_row > 0 && seed->cells_in_row < seed->columns.len; seed->cells_in_row++)
        buf_add_c(&seed->batch, ", null");
    buf_add_c(&seed->batch, seed->cells_in_row > 0 ? ")" : "");
    seed->cells_in_row = 0;
}

static void send_batch(Seed *seed) {
    Task *task = seed->task;
    Diag error = {0};
    Str shown = str_format(seed->spare, "insert into %.*s values /* %zu rows */",
                           STR_ARG(task->name), seed->rows_in_batch);
    if (seed->rows_in_batch > 0 && !seed->has_failed &&
        !connection_execute_as(seed->spare, task->connection, buf_str(&seed->batch), shown, &error))
        seed->has_failed = !task_stop(task, BUILD_FAILED, &error);
    seed->batch.len = seed->rows_in_batch = 0;
    arena_reset(seed->spare);
}

static void load(void *context, size_t index, Str cell) {
    Seed *seed = context;
    if (index == 0) {
        end_row(seed);
        if (seed->batch.len >= BATCH_BYTES)
            send_batch(seed);
        if (seed->rows_in_batch++ == 0)
            buf_printf(&seed->batch, "insert into %.*s values", STR_ARG(seed->task->name));
        buf_add_c(&seed->batch, seed->rows_in_batch > 1 ? ",\n(" : "\n(");
    }
    buf_add_c(&seed->batch, seed->cells_in_row++ > 0 ? ", " : "");
    add_value(seed, seed->spare, &seed->columns.items[index], cell);
}

/* DuckDB's reader passes over blank lines, where dbt's own makes a row of NULLs. */
static Str without_blank_lines(Arena *out, Str text) {
    Buf kept = {out};
    bool is_quoted = false;
    for (size_t i = 0; i < text.len; i++) {
        is_quoted ^= text.ptr[i] == '"';
        if (is_quoted || text.ptr[i] != '\n' || (i > 0 && text.ptr[i - 1] != '\n'))
            buf_add_char(&kept, text.ptr[i]);
    }
    return buf_str(&kept);
}

static bool create_table(Seed *seed, Str text, char delimiter) {
    Task *task = seed->task;
    StrVec header = csv_header(task->arena, text, delimiter), items = {0};
    bool is_quoted = data_bool_or(data_get(task->config, "quote_columns"),
                                  !dialect_in(task->dialect, IN_SNOWFLAKE));
    for (size_t i = 0; i < header.len; i++) {
        Str name = header.items[i];
        Column column = {is_quoted ? task_quote(task, name) : name,
                         data_text(data_find(data_get(task->config, "column_types"), name))};
        column.readings = column.type.len > 0 ? 0 : AS_ANY;
        vec_push(task->arena, &seed->columns, column);
    }
    csv_each_cell(task->arena, text, delimiter, infer, seed);
    if (seed->has_long_row)
        return task_fail(task, "a row has more cells than the header");
    for (size_t i = 0; i < seed->columns.len; i++) {
        Column *column = &seed->columns.items[i];
        if (column->type.len == 0)
            column->type = str_from(inferred_type(task->platform->seed_types, column->readings));
        vec_push(
            task->arena, &items,
            FILL(task->arena, "{name} {type}", {"name", column->name}, {"type", column->type}));
    }
    return RUN(task, "create table {name} ({columns})", {"name", task->name},
               {"columns", task_each(task, &items, "{item}", ", ")});
}

bool seed_build(Task *task) {
    Str text = dbt_live_seed_text(task->project, task->resource);
    if (!str_ends_with(text, STR("\n")))
        text = str_concat(task->arena, text, STR("\n"));
    char delimiter = *str_to_c(task->arena, data_text(data_get(task->config, "delimiter")));
    Seed seed = {task, .cell = {task->arena}, .batch = {task->arena},
                 .is_copied = dialect_in(task->dialect, IN_DUCKDB) &&
                              data_bool_or(data_get(task->config, "fast"), true)};
    if (!task->resource->declared)
        return task_refuse(task, "its header has a blank or repeated name");
    if (!hooks_run_before(task) || !create_table(&seed, text, delimiter))
        return false;
    if (seed.is_copied && seed.columns.len > 1)
        text = without_blank_lines(task->arena, text);
    seed.spare = arena_new();
    csv_each_cell(task->arena, text, delimiter, load, &seed);
    end_row(&seed);
    send_batch(&seed);
    arena_free(seed.spare);
    return !seed.has_failed && hooks_run_after(task);
}
