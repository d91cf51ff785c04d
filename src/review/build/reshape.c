/* reshape.c - change an existing table's columns to suit incoming rows, as dbt does. */
#include "base/text.h"
#include "review/build/task.h"

/* What dbt takes the length of a text type to be if it states none. */
enum { ASSUMED_LENGTH = 256 };

/* -1 unless it is a text type. */
static int64_t text_length(Str type) {
    int64_t length = ASSUMED_LENGTH;
    if (str_ends_with(type, STR("]")) ||
        !text_is_choice("text|character varying|character|varchar", str_take_until(&type, '(')))
        return -1;
    str_to_int(str_take_until(&type, ')'), &length);
    return length;
}

static bool is_longer(const StoredColumn *column, const StoredColumn *other) {
    return text_length(other->type) >= 0 && text_length(column->type) > text_length(other->type);
}

bool reshape_add_column(Task *task, const StoredColumn *column) {
    return RUN(task, "alter table {name} add column {column} {type}", {"name", task->name},
               {"column", task_quote(task, column->name)}, {"type", column->type});
}

/* Where dbt copies the column it ends up last, and so it does here. */
static bool retype(Task *task, const StoredColumn *column) {
    const Blank blanks[] = {
        {"to", task->name},
        {"column", task_quote(task, column->name)},
        {"spare", task_quote(task, STR("_downwind_retyped"))},
        {"type", column->type},
        {0},
    };
    static const char *const steps[] = {
        "alter table {to} add column {spare} {type}",
        "update {to} set {spare} = {column} where true",
        "alter table {to} drop column {column}",
        "alter table {to} rename column {spare} to {column}",
    };
    if (task->platform->retype)
        return task_run(task, quote_fill(task->arena, task->platform->retype, blanks));
    for (size_t i = 0; i < COUNTOF(steps); i++)
        if (!task_run(task, quote_fill(task->arena, steps[i], blanks)))
            return false;
    return true;
}

bool reshape_widen(Task *task, const StoredColumnVec *incoming) {
    StoredColumnVec existing;
    if (!task_columns(task, task->node->relation, &existing))
        return false;
    for (size_t i = 0; i < incoming->len; i++) {
        StoredColumn column = incoming->items[i];
        const StoredColumn *old = task_find_column(&existing, column.name);
        if (!old || !is_longer(&column, old))
            continue;
        column.type = str_format(task->arena, "varchar(%lld)", (long long)text_length(column.type));
        if (!retype(task, &column))
            return false;
    }
    return true;
}

typedef struct {
    StoredColumnVec added, removed, retyped;
} Changes;

static Changes find_changes(Arena *out, const StoredColumnVec *existing,
                            const StoredColumnVec *incoming) {
    Changes changes = {0};
    for (size_t i = 0; i < incoming->len; i++) {
        const StoredColumn *column = &incoming->items[i];
        const StoredColumn *old = task_find_column(existing, column->name);
        if (!old)
            vec_push(out, &changes.added, *column);
        else if (!str_eq(old->type, column->type) && !is_longer(old, column))
            vec_push(out, &changes.retyped, *column);
    }
    for (size_t i = 0; i < existing->len; i++)
        if (!task_find_column(incoming, existing->items[i].name))
            vec_push(out, &changes.removed, existing->items[i]);
    return changes;
}

static void tell(Arena *out, StrVec *told, const StoredColumnVec *columns, const char *what) {
    for (size_t i = 0; i < columns->len; i++)
        vec_push(out, told, str_format(out, "'%.*s' %s", STR_ARG(columns->items[i].name), what));
}

bool reshape_for_increment(Task *task, const StoredColumnVec *incoming, StoredColumnVec *written) {
    Str mode = data_text(data_get(task->config, "on_schema_change"));
    bool syncs = str_is(mode, "sync_all_columns");
    if (!task_columns(task, task->node->relation, written))
        return false;
    if (!syncs && !str_is(mode, "append_new_columns") && !str_is(mode, "fail"))
        return true;
    Changes changes = find_changes(task->arena, written, incoming);
    *written = *incoming;
    if (str_is(mode, "fail")) {
        StrVec told = {0};
        tell(task->arena, &told, &changes.added, "is new");
        tell(task->arena, &told, &changes.removed, "is gone");
        tell(task->arena, &told, &changes.retyped, "has another type");
        return told.len == 0 || task_fail(task, "on_schema_change is 'fail', and %.*s",
                                          STR_ARG(strvec_join(task->arena, &told, STR(", "))));
    }
    bool is_done = true;
    for (size_t i = 0; is_done && i < changes.added.len; i++)
        is_done = reshape_add_column(task, &changes.added.items[i]);
    for (size_t i = 0; is_done && syncs && i < changes.removed.len; i++)
        is_done = RUN(task, "alter table {name} drop column {column}", {"name", task->name},
                      {"column", task_quote(task, changes.removed.items[i].name)});
    for (size_t i = 0; is_done && syncs && i < changes.retyped.len; i++)
        is_done = retype(task, &changes.retyped.items[i]);
    return is_done;
}
