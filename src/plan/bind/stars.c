/* Stars, their modifiers, and DuckDB's COLUMNS(...). */
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"

/* ---- Modifiers ---- */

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

/* The column that a modifier names. One that a rest holds is taken out, and follows the rests. */
static Column *column_to_modify(Binder *b, Columns *columns, AstName name) {
    Str key = binder_key(b, name);
    Column *known = columns_find(columns, key, NULL);
    if (known) {
        binder_note_named(b, known->value);
        return known;
    }
    Column *taken = NEW(b->arena, Column);
    *taken = (Column){name.text, key, find_in_rests(b, columns, name), .unplaced = true};
    hide_in_rests(b, columns, &(StrVec){&key, 1, 1});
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

static void replace_and_rename(Binder *b, const Scope *scope, const AstStar *star, Columns *columns,
                               bool defers) {
    for (size_t i = 0; i < star->replace.len; i++) {
        const AstItem *item = &star->replace.items[i];
        Column *column = column_to_modify(b, columns, item->alias);
        if (defers)
            column->formula = item;
        else
            column->value = expr_bind(b, scope, item->expr);
    }
    /* All are found first, since two columns may swap names. */
    Column **renamed = NEW_ARRAY(b->arena, Column *, star->rename.len);
    Str *old_keys = NEW_ARRAY(b->arena, Str, star->rename.len);
    for (size_t i = 0; i < star->rename.len; i++) {
        renamed[i] = column_to_modify(b, columns, vec_last(&star->rename.items[i].expr->path));
        old_keys[i] = renamed[i]->key;
    }
    for (size_t i = 0; i < star->rename.len; i++) {
        renamed[i]->name = star->rename.items[i].alias.text;
        renamed[i]->key = binder_key(b, star->rename.items[i].alias);
        if (renamed[i]->unplaced)
            renamed[i]->place_of = old_keys[i];
    }
    if (star->rename.len)
        *columns = columns_copy(b->arena, columns);
}

/* ---- What a star ranges over ---- */

static Columns fields_of_value(Binder *b, const AstExpr *star, const Node *value) {
    Columns columns = {0};
    if (field_expand(b, value, &columns))
        return columns;
    binder_problem(b, star->at, "the value before '.*' has no fields")->diag.hint =
        STR("Only a table or a struct can be expanded.");
    return make_failed_relation(b).columns;
}

static Columns visible_columns(Binder *b, const Scope *scope, const Scope *owner,
                               const Columns *columns) {
    for (size_t i = 0; i < columns->len; i++)
        name_note_read(b, scope, owner, columns->items[i]->value);
    if (owner->select && !scope->in_unknown_call)
        owner->select->bare_reads += columns->len;
    return columns_copy(b->arena, columns);
}

static Columns all_columns(Binder *b, const Scope *scope, uint32_t at) {
    if (!scope->from || scope->from->ranges.len == 0) {
        binder_problem(b, at, "a star needs a FROM clause")->diag.hint =
            STR("Add one, or name the values to select.");
        return make_failed_relation(b).columns;
    }
    binder_note_stars(b, scope->from);
    return visible_columns(b, scope, scope, &scope->from->columns);
}

static Columns star_source(Binder *b, const Scope *scope, const AstExpr *expr) {
    if (expr->args.len)
        return fields_of_value(b, expr, expr_bind(b, scope, expr->args.items[0]));
    if (expr->star->qualifier.len == 0)
        return all_columns(b, scope, expr->at);

    const AstNameVec *path = &expr->star->qualifier;
    const Scope *owner;
    const Range *range = name_find_range(b, scope, path->items, path->len, &owner);
    if (!range)
        return fields_of_value(b, expr, name_bind(b, scope, path->items, path->len, NULL));
    binder_note_star(b, range);
    Columns columns = {0};
    for (size_t i = 0; i < range->columns.len; i++)
        if (range->columns.items[i] != range->offset)
            columns_add(b->arena, &columns, range->columns.items[i]);
    return visible_columns(b, scope, owner, &columns);
}

static Columns expand_star(Binder *b, const Scope *scope, const AstExpr *expr, bool defers) {
    Columns columns = star_source(b, scope, expr);
    const AstStar *star = expr->star;
    if (star->ilike && expr_is_string(star->ilike))
        columns = pattern_choose(b, &columns, (Pattern){star->ilike->text, PATTERN_ILIKE});
    else if (star->ilike)
        columns = pattern_choose_unknown(b, &columns, expr_bind(b, scope, star->ilike));
    if (star->exclude.len)
        star_exclude(b, scope, &star->exclude, &columns);
    replace_and_rename(b, scope, star, &columns, defers);
    return columns;
}

static const AstExpr *without_not(const AstExpr *expr) {
    return expr->kind == AST_OPERATOR && expr->op == AST_OP_NOT ? expr->args.items[0] : expr;
}

/* The x of `x like 'a%'`, `x not similar to 'a.*'` and their kin, or NULL. */
static const AstExpr *tested_operand(const AstExpr *test) {
    test = without_not(test);
    bool is_binary = test->kind == AST_OPERATOR && test->op == AST_OP_OTHER && test->args.len == 2;
    return is_binary ? test->args.items[0] : NULL;
}

static bool is_filtered_star(const AstExpr *expr) {
    const AstExpr *operand = tested_operand(expr);
    return operand && operand->kind == AST_STAR;
}

/* `c -> c like 'a%'` and its kin. */
static bool is_name_test(const AstExpr *lambda) {
    if (lambda->kind != AST_LAMBDA || lambda->path.len != 1)
        return false;
    const AstExpr *operand = tested_operand(lambda->args.items[0]);
    return operand && operand->kind == AST_NAME && operand->path.len == 1 &&
           str_eq_nocase(operand->path.items[0].text, lambda->path.items[0].text) &&
           expr_is_string(without_not(lambda->args.items[0])->args.items[1]);
}

static Columns choose_by_test(Binder *b, const Scope *scope, const Columns *all,
                              const AstExpr *test) {
    bool negated = test != without_not(test);
    test = without_not(test);
    const AstExpr *pattern = test->args.items[1];
    bool ignores_case = str_is(test->text, "ilike");
    if (expr_is_string(pattern) && (ignores_case || str_is(test->text, "like")))
        return pattern_choose(
            b, all, (Pattern){pattern->text, ignores_case ? PATTERN_ILIKE : PATTERN_LIKE, negated});
    Str words = str_concat(b->arena, negated ? STR("not ") : STR(""), test->text);
    return pattern_choose_unknown(b, all, make_named(b, words, expr_bind(b, scope, pattern)));
}

static Columns expand_filtered_star(Binder *b, const Scope *scope, const AstExpr *expr) {
    Columns all = expand_star(b, scope, tested_operand(expr), false);
    return choose_by_test(b, scope, &all, expr);
}

static bool is_list_of_strings(const AstExpr *expr) {
    if (expr->kind != AST_OPERATOR || !str_is(expr->text, "array"))
        return false;
    for (size_t i = 0; i < expr->args.len; i++)
        if (!expr_is_string(expr->args.items[i]))
            return false;
    return true;
}

/* The listed columns, in the order of the table. */
static Columns choose_listed(Binder *b, Columns *all, const AstExpr *list) {
    Map listed = {0};
    for (size_t i = 0; i < list->args.len; i++) {
        AstName name = {list->args.items[i]->text, list->args.items[i]->at, true};
        map_add(b->arena, &listed, column_to_modify(b, all, name)->key);
    }
    Columns chosen = {0};
    for (size_t i = 0; i < all->len; i++)
        if (!all->items[i]->is_rest && map_find(&listed, all->items[i]->key))
            columns_add(b->arena, &chosen, all->items[i]);
    return chosen;
}

static Columns expand_columns_call(Binder *b, const Scope *scope, const AstExpr *call) {
    const AstExpr *chooser = call->args.len == 1 ? call->args.items[0] : NULL;
    Columns columns = {0};
    if (chooser && star_is_expandable(b, chooser)) {
        star_expand(b, scope, chooser, &columns, false);
        return columns;
    }
    columns = all_columns(b, scope, call->at);
    if (chooser && expr_is_string(chooser))
        return pattern_choose(b, &columns, (Pattern){chooser->text, PATTERN_REGEX});
    if (chooser && is_name_test(chooser))
        return choose_by_test(b, scope, &columns, chooser->args.items[0]);
    if (chooser && is_list_of_strings(chooser))
        return choose_listed(b, &columns, chooser);
    NodeVec args = {0};
    expr_bind_all(b, scope, &call->args, &args);
    return pattern_choose_unknown(b, &columns, make_list(b, &args));
}

bool star_is_expandable(const Binder *b, const AstExpr *expr) {
    return expr->kind == AST_STAR || (binder_has(b, RULE_COLUMN_PATTERNS) &&
                                      (call_is_named(expr, "columns") || is_filtered_star(expr)));
}

void star_expand(Binder *b, const Scope *scope, const AstExpr *expr, Columns *columns,
                 bool defers) {
    if (expr->kind == AST_STAR)
        *columns = expand_star(b, scope, expr, defers);
    else if (expr->kind == AST_CALL)
        *columns = expand_columns_call(b, scope, expr);
    else
        *columns = expand_filtered_star(b, scope, expr);
}
