#include "plan/bind/columns.h"

#include "plan/bind/rest.h"

/* Up to this length, scanning beats hashing. */
enum { SHORT_LIST = 32 };

typedef struct ColumnIndex {
    Arena *arena;
    size_t covered;
    Map first, second;
} ColumnIndex;

void columns_add(Arena *arena, Columns *columns, Column *column) {
    vec_push(arena, columns, column);
    if (column->is_rest)
        vec_push(arena, &columns->rests, column);
    if (columns->len > SHORT_LIST && !columns->index) {
        columns->index = NEW(arena, ColumnIndex);
        columns->index->arena = arena;
    }
}

void columns_add_all(Arena *arena, Columns *columns, const Columns *more) {
    vec_reserve(arena, columns, columns->len + more->len);
    for (size_t i = 0; i < more->len; i++)
        columns_add(arena, columns, more->items[i]);
}

Column *columns_add_copy(Arena *arena, Columns *columns, Column column) {
    Column *copy = arena_copy(arena, &column, sizeof column);
    columns_add(arena, columns, copy);
    return copy;
}

Columns columns_copy(Arena *arena, const Columns *columns) {
    Columns copy = {0};
    vec_reserve(arena, &copy, columns->len);
    for (size_t i = 0; i < columns->len; i++)
        columns_add_copy(arena, &copy, *columns->items[i]);
    return copy;
}

static void catch_up(const Columns *columns) {
    ColumnIndex *index = columns->index;
    for (; index->covered < columns->len; index->covered++) {
        Column *column = columns->items[index->covered];
        if (column->is_rest)
            continue;
        MapEntry *entry = map_entry(index->arena, &index->first, column->key);
        if (entry->value)
            entry = map_entry(index->arena, &index->second, column->key);
        if (!entry->value)
            entry->value = column;
    }
}

Column *columns_find(const Columns *columns, Str key, Column **twin) {
    Column *found[2] = {0};
    if (columns->index) {
        catch_up(columns);
        found[0] = map_get(&columns->index->first, key);
        found[1] = map_get(&columns->index->second, key);
    } else {
        size_t wanted = twin ? 2 : 1;
        for (size_t i = 0, count = 0; i < columns->len && count < wanted; i++)
            if (str_eq(columns->items[i]->key, key) && !columns->items[i]->is_rest)
                found[count++] = columns->items[i];
    }
    if (twin)
        *twin = found[1];
    return found[0];
}

const Node *columns_guess(Plan *plan, const Columns *columns, Str key) {
    NodeVec guesses = {0};
    for (size_t i = 0; i < columns->rests.len; i++) {
        const Column *rest = columns->rests.items[i];
        if (strvec_contains(&rest->hidden, key))
            continue;
        const Node *guess = rest_column(plan, rest->value, key);
        if (columns->rests.len == 1)
            return guess;
        vec_push(plan_arena(plan), &guesses, guess);
    }
    return rest_alternatives(plan, EXPR_EITHER, &guesses);
}

const Node *columns_value(Plan *plan, const Columns *columns, Str key) {
    const Column *column = columns_find(columns, key, NULL);
    return column ? column->value : columns_guess(plan, columns, key);
}

const Node *columns_list(Plan *plan, const Columns *columns) {
    const Node **values = NEW_ARRAY(plan_arena(plan), const Node *, columns->len);
    for (size_t i = 0; i < columns->len; i++)
        values[i] = columns->items[i]->value;
    return node_list(plan, values, columns->len);
}

const Node *columns_sequence(Plan *plan, const Columns *columns, size_t start, size_t end) {
    NodeVec values = {0};
    for (size_t i = start; i < end; i++) {
        const Column *column = columns->items[i];
        const Node *value = column->value;
        if (column->unplaced) {
            const Node *args[] = {value, node_keyword(plan, columns_place_key(column))};
            value = node_call(plan, CALL_INFIX, STR("in the place of"), args, COUNTOF(args));
        }
        vec_push(plan_arena(plan), &values, value);
    }
    return node_list(plan, values.items, values.len);
}

static bool is_placed(const Column *column) {
    return !column->is_rest && !column->unplaced;
}

size_t columns_fixed_start(const Columns *columns) {
    size_t count = columns->rests.len ? 0 : columns->len;
    while (count < columns->len && is_placed(columns->items[count]))
        count++;
    return count;
}

size_t columns_fixed_end(const Columns *columns) {
    size_t count = columns->rests.len ? 0 : columns->len;
    while (count < columns->len && is_placed(columns->items[columns->len - 1 - count]))
        count++;
    return count;
}

const Node *columns_at(Plan *plan, const Columns *columns, size_t position) {
    size_t fixed = columns_fixed_start(columns);
    if (position < fixed)
        return columns->items[position]->value;
    if (columns->rests.len == 0)
        return NULL;
    Str number = str_format(plan_arena(plan), "%zu", position - fixed + 1);
    const Node *args[] = {node_literal(plan, LITERAL_NUMBER, number),
                          columns_sequence(plan, columns, fixed, columns->len)};
    return node_call(plan, CALL_FUNCTION, STR("column at position"), args, COUNTOF(args));
}

Column columns_new_rest(const Node *value) {
    return (Column){.value = value, .is_rest = true, .layout = value};
}

void columns_hide(Plan *plan, Column *rest, const StrVec *keys) {
    if (keys->len == 0)
        return;
    /* Copies of the column still share the old keys. */
    StrVec hidden = {0};
    for (size_t i = 0; i < rest->hidden.len; i++)
        vec_push(plan_arena(plan), &hidden, rest->hidden.items[i]);
    for (size_t i = 0; i < keys->len; i++)
        vec_push(plan_arena(plan), &hidden, keys->items[i]);
    strvec_sort_unique(&hidden);
    rest->hidden = hidden;
    rest->value = rest_without(plan, rest->value, keys);
}

StrVec columns_unlisted(Arena *arena, const Columns *columns, const Columns *wanted) {
    StrVec keys = {0};
    for (size_t i = 0; i < wanted->len; i++)
        if (!wanted->items[i]->is_rest && !columns_find(columns, wanted->items[i]->key, NULL))
            vec_push(arena, &keys, wanted->items[i]->key);
    return keys;
}
