#include "plan/bind/columns.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "plan/bind/rest.h"

/* Up to this length, scanning beats hashing. */
enum { SHORT_LIST = 12 };

/* Open addressing, at most half full. It holds the first two columns of each key, and a search
 * meets them in that order. A Map for each of the two took three times as long. */
typedef struct ColumnIndex {
    Arena *arena;
    size_t covered;
    Column **slots;
    size_t slot_count;
} ColumnIndex;

static void index_if_long(Arena *arena, Columns *columns) {
    if (columns->len > SHORT_LIST && !columns->index)
        columns->index = arena_copy(arena, &(ColumnIndex){arena}, sizeof(ColumnIndex));
}

void columns_add(Arena *arena, Columns *columns, Column *column) {
    vec_push(arena, columns, column);
    if (column->is_rest)
        vec_push(arena, &columns->rests, column);
    index_if_long(arena, columns);
}

void columns_add_all(Arena *arena, Columns *columns, const Columns *more) {
    if (more->len == 0)
        return;
    vec_reserve(arena, columns, columns->len + more->len);
    memcpy(columns->items + columns->len, more->items, more->len * sizeof(Column *));
    columns->len += more->len;
    for (size_t i = 0; i < more->rests.len; i++)
        vec_push(arena, &columns->rests, more->rests.items[i]);
    index_if_long(arena, columns);
}

Columns columns_of_array(Arena *arena, Column *array, size_t count) {
    Columns columns = {arena_alloc_raw(arena, count * sizeof(Column *)), count, count};
    for (size_t i = 0; i < count; i++) {
        columns.items[i] = &array[i];
        if (array[i].is_rest)
            vec_push(arena, &columns.rests, &array[i]);
    }
    index_if_long(arena, &columns);
    return columns;
}

Column *columns_add_copy(Arena *arena, Columns *columns, Column column) {
    Column *copy = arena_copy(arena, &column, sizeof column);
    columns_add(arena, columns, copy);
    return copy;
}

Columns columns_copy(Arena *arena, const Columns *columns) {
    Column *copies = arena_alloc_raw(arena, columns->len * sizeof(Column));
    for (size_t i = 0; i < columns->len; i++)
        copies[i] = *columns->items[i];
    return columns_of_array(arena, copies, columns->len);
}

typedef struct {
    Column *first, *second;
} Namesakes;

/* Returns the free slot at which the search ends. */
static inline Column **search_index(const ColumnIndex *index, Str key, Namesakes *found) {
    size_t mask = index->slot_count - 1;
    size_t slot = XXH3_64bits(key.len ? key.ptr : "", key.len) & mask;
    for (; index->slots[slot]; slot = (slot + 1) & mask)
        if (str_eq(index->slots[slot]->key, key))
            *(found->first ? &found->second : &found->first) = index->slots[slot];
    return &index->slots[slot];
}

static void catch_up(const Columns *columns) {
    ColumnIndex *index = columns->index;
    if (columns->len * 2 > index->slot_count) {
        index->slot_count = 1;
        while (index->slot_count < columns->len * 3)
            index->slot_count *= 2;
        index->slots = NEW_ARRAY(index->arena, Column *, index->slot_count);
        index->covered = 0;
    }
    for (; index->covered < columns->len; index->covered++) {
        Column *column = columns->items[index->covered];
        Namesakes earlier = {0};
        Column **slot = search_index(index, column->key, &earlier);
        if (!column->is_rest && !earlier.second)
            *slot = column;
    }
}

Column *columns_find(const Columns *columns, Str key, Column **twin) {
    Namesakes found = {0};
    if (columns->index) {
        if (columns->index->covered < columns->len)
            catch_up(columns);
        search_index(columns->index, key, &found);
    } else {
        for (size_t i = 0; i < columns->len && !found.second; i++)
            if (str_eq(columns->items[i]->key, key) && !columns->items[i]->is_rest)
                *(found.first ? &found.second : &found.first) = columns->items[i];
    }
    if (twin)
        *twin = found.second;
    return found.first;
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
