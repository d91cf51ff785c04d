/* EXCLUDE, REPLACE and RENAME after a star. */
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"

static void hide_in_rests(Binder *b, const Columns *columns, const StrVec *keys) {
    for (size_t i = 0; i < columns->rests.len; i++)
        columns_hide(b->plan, columns->rests.items[i], keys);
}

/* The value of a column that the rests must hold. */
static const Node *find_in_rests(Binder *b, const Columns *columns, AstName name) {
    Str key = binder_key(b, name);
    const Node *value = columns_guess(b->plan, columns, key);
    if (!value)
        return name_missing(b, name, columns, (Str){0});
    binder_note_named(b, value);
    return value;
}

/* `exclude (t.a)` drops only the column of t, and `exclude (s.a)` a field of the column s. */
static void exclude_qualified(Binder *b, const Scope *scope, const AstExpr *name, Columns *columns,
                              NodeMap *dropped) {
    const AstNameVec *path = &name->path;
    const Node *value = expr_bind(b, scope, name);
    const Scope *owner;
    const Range *range = name_find_range(b, scope, path->items, path->len - 1, &owner);
    Str key = binder_key(b, range ? vec_last(path) : path->items[0]);
    const Column *known = columns_find(range ? &range->columns : columns, key, NULL);
    for (size_t i = 0; i < columns->len; i++) {
        Column *column = columns->items[i];
        if (known && range) {
            if (column->value == value && str_eq(column->key, key))
                nodemap_put(b->arena, dropped, value, known);
        } else if (range) {
            for (size_t j = 0; column->is_rest && j < range->columns.rests.len; j++)
                if (column->layout == range->columns.rests.items[j]->layout &&
                    rest_column(b->plan, column->value, key) == value)
                    columns_hide(b->plan, column, &(StrVec){&key, 1, 1});
        } else if (known ? column == known : column->is_rest) {
            column->value = MAKE_CALL(b, "without the field", column->value, value);
        }
    }
}

void star_exclude(Binder *b, const Scope *scope, const AstExprVec *names, Columns *columns) {
    Map keys = {0};
    StrVec hidden = {0};
    NodeMap dropped = {0};
    for (size_t i = 0; i < names->len; i++) {
        const AstExpr *name = names->items[i];
        if (name->path.len > 1) {
            exclude_qualified(b, scope, name, columns, &dropped);
            continue;
        }
        Str key = binder_key(b, name->path.items[0]);
        if (!map_add(b->arena, &keys, key))
            continue;
        const Column *known = columns_find(columns, key, NULL);
        if (!known)
            find_in_rests(b, columns, name->path.items[0]);
        else if (known->value)
            binder_note_named(b, known->value);
        /* Where one of several tables lists the column, an open one may have it too. */
        if (!known || (scope->from && scope->from->ranges.len > 1))
            vec_push(b->arena, &hidden, key);
    }
    hide_in_rests(b, columns, &hidden);

    Columns kept = {0};
    for (size_t i = 0; i < columns->len; i++) {
        Column *column = columns->items[i];
        const Column *qualified = nodemap_get(&dropped, column->value);
        if (column->is_rest ||
            (!map_find(&keys, column->key) && !(qualified && str_eq(qualified->key, column->key))))
            columns_add(b->arena, &kept, column);
    }
    *columns = kept;
}

/* Adds a column that has been taken out of a rest. It follows the rests. */
static Column *add_taken(Binder *b, Columns *columns, AstName name, const Node *value) {
    Column *taken = NEW(b->arena, Column);
    *taken = (Column){name.text, binder_key(b, name), value, .unplaced = true};
    const Column *last_rest = columns->rests.len ? vec_last(&columns->rests) : NULL;
    Columns with_taken = {0};
    for (size_t i = 0; i < columns->len; i++) {
        columns_add(b->arena, &with_taken, columns->items[i]);
        if (columns->items[i] == last_rest)
            columns_add(b->arena, &with_taken, taken);
    }
    if (!last_rest)
        columns_add(b->arena, &with_taken, taken);
    *columns = with_taken;
    return taken;
}

Column *star_find_column(Binder *b, Columns *columns, AstName name) {
    Str key = binder_key(b, name);
    Column *known = columns_find(columns, key, NULL);
    if (known) {
        binder_note_named(b, known->value);
        return known;
    }
    const Node *value = find_in_rests(b, columns, name);
    hide_in_rests(b, columns, &(StrVec){&key, 1, 1});
    return add_taken(b, columns, name, value);
}

/* `rename (t.a as b)` renames only the column of t. */
static Column *find_qualified(Binder *b, const Scope *scope, Columns *columns,
                              const AstExpr *name) {
    AstName last = vec_last(&name->path);
    Str key = binder_key(b, last);
    const Node *value = expr_bind(b, scope, name);
    for (size_t i = 0; i < columns->len; i++) {
        Column *column = columns->items[i];
        if (!column->is_rest && column->value == value && str_eq(column->key, key))
            return column;
        if (column->is_rest && !strvec_contains(&column->hidden, key) &&
            rest_column(b->plan, column->value, key) == value) {
            columns_hide(b->plan, column, &(StrVec){&key, 1, 1});
            return add_taken(b, columns, last, value);
        }
    }
    return add_taken(b, columns, last, name_missing(b, last, columns, (Str){0}));
}

static bool is_namesake(const Column *column, const Column *first) {
    return column != first && !column->is_rest && str_eq(column->key, first->key);
}

/* Of several columns with the name, DuckDB replaces the first and drops the others. */
void star_replace(Binder *b, const Scope *scope, const AstItem *item, Columns *columns,
                  bool defers) {
    Column *column = star_find_column(b, columns, item->alias);
    if (defers)
        column->formula = item;
    else
        column->value = expr_bind(b, scope, item->expr);

    Column *twin;
    columns_find(columns, column->key, &twin);
    if (!twin)
        return;
    Columns kept = {0};
    for (size_t i = 0; i < columns->len; i++)
        if (!is_namesake(columns->items[i], column))
            columns_add(b->arena, &kept, columns->items[i]);
    *columns = kept;
}

/* The columns that one entry of RENAME means. */
static ColumnVec columns_to_rename(Binder *b, const Scope *scope, Columns *columns,
                                   const AstExpr *name) {
    ColumnVec found = {0};
    bool is_qualified = name->path.len > 1;
    Column *first = is_qualified ? find_qualified(b, scope, columns, name)
                                 : star_find_column(b, columns, name->path.items[0]);
    vec_push(b->arena, &found, first);
    Column *twin;
    columns_find(columns, first->key, &twin);
    for (size_t i = 0; twin && !is_qualified && i < columns->len; i++)
        if (is_namesake(columns->items[i], first))
            vec_push(b->arena, &found, columns->items[i]);
    return found;
}

void star_rename(Binder *b, const Scope *scope, const AstItemVec *renames, Columns *columns) {
    /* All are found first, since two columns may swap names. */
    ColumnVec *found = NEW_ARRAY(b->arena, ColumnVec, renames->len);
    for (size_t i = 0; i < renames->len; i++)
        found[i] = columns_to_rename(b, scope, columns, renames->items[i].expr);
    for (size_t i = 0; i < renames->len; i++) {
        const AstItem *item = &renames->items[i];
        for (size_t j = 0; j < found[i].len; j++) {
            Column *column = found[i].items[j];
            column->name = item->alias.text;
            column->key = binder_key(b, item->alias);
            if (column->unplaced)
                column->place_of = binder_key(b, vec_last(&item->expr->path));
        }
    }
    *columns = columns_copy(b->arena, columns);
}
