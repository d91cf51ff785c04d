/* unit_test.c - run a model on its test's fixtures, each of which becomes a small table. */
#include "project/dbt/csv.h"
#include "project/dbt/python_repr.h"
#include "review/build/task.h"

enum { ROWS_SHOWN = 3 };

/* ---- Fixtures ---- */

static bool is_sql(const Data *fixture) {
    return str_is(data_text(data_get(fixture, "format")), "sql");
}

static Str fixture_text(const Task *task, const Data *fixture) {
    Str file = data_text(data_get(fixture, "fixture"));
    return file.len > 0 ? dbt_live_fixture_text(task->arena, task->project, task->resource, file)
                        : data_text(data_get(fixture, "rows"));
}

typedef struct {
    Arena *arena;
    StrVec header;
    VEC(DataMapBuilder) rows;
} CsvRows;

static void add_cell(void *context, size_t column, Str cell) {
    CsvRows *csv = context;
    if (column == 0)
        vec_push(csv->arena, &csv->rows, (DataMapBuilder){csv->arena});
    if (column < csv->header.len)
        data_map_set(&vec_last(&csv->rows), str_trim(csv->header.items[column]),
                     cell.len > 0 ? data_string(csv->arena, str_copy(csv->arena, cell)) : NULL);
}

/* A list of maps. */
static const Data *fixture_rows(const Task *task, const Data *fixture) {
    if (!str_is(data_text(data_get(fixture, "format")), "csv"))
        return data_get(fixture, "rows");
    Str text = str_concat(task->arena, str_trim(fixture_text(task, fixture)), STR("\n"));
    CsvRows csv = {task->arena, csv_header(task->arena, text, ',')};
    csv_each_cell(task->arena, text, ',', add_cell, &csv);
    DataVec rows = {0};
    for (size_t i = 0; i < csv.rows.len; i++)
        vec_push(task->arena, &rows, data_map_finish(&csv.rows.items[i], 0));
    return data_list(task->arena, &rows, 0);
}

static const Data *value_in(const Data *row, Str column) {
    for (size_t i = 0; i < data_len(row); i++)
        if (str_eq_nocase(data_key_at(row, i), column))
            return row->items[i];
    return NULL;
}

/* The columns that the row names, in its order. */
static bool named_columns(Task *task, const Data *row, const StoredColumnVec *all, Str owner,
                          StoredColumnVec *named) {
    *named = (StoredColumnVec){0};
    for (size_t i = 0; i < data_len(row); i++) {
        size_t at = 0;
        while (at < all->len && !str_eq_nocase(all->items[at].name, data_key_at(row, i)))
            at++;
        if (at == all->len)
            return task_fail(task, "a fixture names '%.*s', which '%.*s' does not have",
                             STR_ARG(data_key_at(row, i)), STR_ARG(owner));
        vec_push(task->arena, named, all->items[at]);
    }
    return true;
}

static void add_item(const Task *task, Buf *sql, const StoredColumn *column, const Data *value) {
    Str type = column->type;
    if (data_is(value, DATA_STRING) && str_find(type, STR("varying")) != STR_NOT_FOUND)
        type = str_take_until(&type, '(');
    buf_add_c(sql, "cast(");
    if (data_is_nothing(value))
        buf_add_c(sql, "null");
    else if (value->kind == DATA_STRING)
        buf_add(sql, quote_text(task->arena, task->dialect, value->text));
    else
        python_write_repr(sql, value);
    buf_printf(sql, " as %.*s) as %.*s", STR_ARG(type), STR_ARG(task_quote(task, column->name)));
}

/* A query that gives those rows. A column that a row leaves out is NULL. */
static bool rows_as_sql(Task *task, const Data *rows, const StoredColumnVec *columns, Str owner,
                        Str *query) {
    Buf sql = {task->arena};
    for (size_t r = 0; r == 0 || r < data_len(rows); r++) {
        const Data *row = data_at(rows, r);
        if (!named_columns(task, row, columns, owner, &(StoredColumnVec){0}))
            return false;
        buf_add_c(&sql, r > 0 ? "\nunion all select " : "select ");
        for (size_t c = 0; c < columns->len; c++) {
            buf_add_c(&sql, c > 0 ? ", " : "");
            add_item(task, &sql, &columns->items[c], value_in(row, columns->items[c].name));
        }
    }
    buf_add_c(&sql, data_len(rows) == 0 ? " limit 0" : "");
    *query = buf_str(&sql);
    return true;
}

static bool input_as_sql(Task *task, const Resource *input, const Data *given, Str *query) {
    if (is_sql(given)) {
        *query = fixture_text(task, given);
        return true;
    }
    RelationName real;
    if (!task_locate(task, input, &real))
        real = build_deployed_name(task->arena, task->project, input);
    StoredKind kind = STORED_NOTHING;
    StoredColumnVec columns = {0};
    if (!build_is_ephemeral(input) && !task_describe(task, real, &kind, &columns))
        return false;
    if (kind == STORED_NOTHING)
        return task_refuse(task, "'%.*s' has no table to give a fixture its columns",
                           STR_ARG(input->name));
    return rows_as_sql(task, fixture_rows(task, given), &columns, input->name, query);
}

static bool make_fixtures(Task *task, const Resource *model) {
    const Data *given = data_get(task->resource->properties, "given");
    for (size_t i = 0; i < data_len(given); i++) {
        Str written = str_trim(data_text(data_get(given->items[i], "input"))), query = {0};
        const Resource *input =
            str_is(written, "this")
                ? model
                : dbt_live_resolve(task->project, task->resource, written, task->worker);
        if (!input)
            return task_fail(task, "the input %.*s names nothing", STR_ARG(written));
        RelationName name = task_work_name(task, "fixture");
        if (!input_as_sql(task, input, given->items[i], &query) ||
            !RUN(task, "create table {name} as (\n{query}\n)", {"name", task_relation(task, name)},
                 {"query", query}))
            return false;
        map_put(task->arena, &task->fixtures, input->id,
                arena_copy(task->arena, &name, sizeof name));
    }
    return true;
}

/* Without one the model would read real rows, which dbt does not allow. */
static bool has_all_fixtures(Task *task, const Resource *model, Str query) {
    for (size_t i = 0; i < model->parents.len; i++) {
        const Resource *parent = model->parents.items[i];
        RelationName name;
        if (!task_locate(task, parent, &name))
            name = build_deployed_name(task->arena, task->project, parent);
        bool is_read = build_is_ephemeral(parent) ||
                       str_find(query, task_relation(task, name)) != STR_NOT_FOUND;
        if (is_read && !map_find(&task->fixtures, parent->id))
            return task_fail(task, "it gives no rows for '%.*s', which the model reads",
                             STR_ARG(parent->name));
    }
    return true;
}

/* ---- The comparison ---- */

/* dbt compares rows as text too. The last column, which says whose row it is, is left out. */
static Str row_text(const Task *task, const Rows *rows, const StrVec *row) {
    Buf text = {task->arena};
    for (size_t c = 0; c + 1 < row->len; c++) {
        ValueKind kind = rows->kinds.items[c];
        Str cell = row->items[c].ptr ? row->items[c] : STR("NULL");
        if (kind == VALUE_TEXT && row->items[c].ptr)
            cell = quote_text(task->arena, task->dialect, cell);
        buf_printf(&text, "%s%.*s = %.*s", c > 0 ? ", " : "", STR_ARG(rows->names.items[c]),
                   STR_ARG(cell));
    }
    return buf_str(&text);
}

static void judge(Task *task, const Rows *rows) {
    Arena *arena = task->arena;
    Map surplus = {0}; /* how many more of each row the model gave than were expected */
    for (size_t r = 0; r < rows->rows.len; r++) {
        const StrVec *row = &rows->rows.items[r];
        MapEntry *entry = map_entry(arena, &surplus, row_text(task, rows, row));
        entry->value = entry->value ? entry->value : NEW(arena, int64_t);
        *(int64_t *)entry->value += str_is(vec_last(row), "actual") ? 1 : -1;
    }
    StrVec missing = {0}, unexpected = {0};
    for (size_t i = 0; i < surplus.entries.len; i++) {
        int64_t count = *(const int64_t *)surplus.entries.items[i].value;
        task->node->failures += count < 0 ? -count : count;
        if (count != 0)
            vec_push(arena, count < 0 ? &missing : &unexpected, surplus.entries.items[i].key);
    }
    if (task->node->failures == 0)
        return;
    task->node->verdict = TEST_FAILED;
    StrVec *const lists[] = {&missing, &unexpected};
    Str told[2];
    for (size_t i = 0; i < COUNTOF(lists); i++) {
        strvec_sort_unique(lists[i]);
        lists[i]->len = lists[i]->len < ROWS_SHOWN ? lists[i]->len : ROWS_SHOWN;
        told[i] =
            lists[i]->len > 0 ? task_each(task, lists[i], "({item})", ", ") : STR("no more rows");
    }
    Diag why = {.message = str_format(arena, "expected %.*s, but got %.*s", STR_ARG(told[0]),
                                      STR_ARG(told[1]))};
    task_stop(task, BUILD_DONE, &why);
}

bool unit_test_run(Task *task) {
    const Resource *model = task->resource->parents.items[0];
    const Data *expect = data_get(task->resource->properties, "expect");
    const Data *overrides = data_get(task->resource->properties, "overrides");
    task->live.overrides = overrides ? overrides : data_null();
    Str query, actual, expected = fixture_text(task, expect);
    StoredColumnVec columns;
    if (!make_fixtures(task, model) || !template_render_sql(task, model, &query, NULL) ||
        !has_all_fixtures(task, model, query) ||
        !task_work_table(task, "actual", query, &actual, &columns))
        return false;
    if (!is_sql(expect)) {
        const Data *rows = fixture_rows(task, expect);
        StoredColumnVec all = columns;
        if (data_len(rows) > 0 && !named_columns(task, rows->items[0], &all, model->name, &columns))
            return false;
        for (size_t i = 0; i < data_len(rows); i++)
            if (data_len(rows->items[i]) != columns.len)
                return task_fail(task, "its expected rows do not all have the same columns");
        if (!rows_as_sql(task, rows, &columns, model->name, &expected))
            return false;
    }
    StrVec names = task_quoted_names(task, &columns);
    Rows both;
    if (!task_query(task,
                    FILL(task->arena,
                         "select {columns}, 'actual' as downwind_side from {actual}\nunion all\n"
                         "select {columns}, 'expected' from (\n{expected}\n) expected_rows",
                         {"columns", task_each(task, &names, "{item}", ", ")}, {"actual", actual},
                         {"expected", expected}),
                    &both))
        return false;
    judge(task, &both);
    return true;
}
