/* The select list. Other clauses reach its items by alias or by number, and come before it in the
 * order of evaluation, so an item is bound when it is first needed. */
#include "plan/bind/binder.h"

enum { MOST_COLUMNS = 100000 };

static bool is_one_column(const Binder *b, const Item *item) {
    return !(item->has & ITEM_COLUMNS_CALL) && !star_is_expandable(b, item->syntax->expr);
}

void item_declare_all(Binder *b, Select *select) {
    const AstItemVec *items = &select->syntax->items;
    select->written = arena_alloc_raw(b->arena, items->len * sizeof(Item));
    for (size_t i = 0; i < items->len; i++) {
        Item *item = &select->written[i];
        *item = (Item){.syntax = &items->items[i], .position = i};
        item->has = expr_survey(b, item->syntax->expr);
        const AstName *name = item->syntax->alias.text.len
                                  ? &item->syntax->alias
                                  : output_implicit_name(b, item->syntax->expr);
        if (name && is_one_column(b, item)) {
            item->column.name = name->text;
            item->column.key = binder_key(b, *name);
        }
    }
}

/* `formula` for each unknown column, under the name that `alias` makes from that column's. */
static const Node *for_each_column(Binder *b, const Node *formula, Str alias) {
    return MAKE_CALL(b, "for each column", node_keyword(b->plan, STR("*")), formula,
                     node_keyword(b->plan, alias));
}

static void apply_alias(Binder *b, const AstExpr *chooser, Str alias, Column *column) {
    column->name =
        chooser->kind == AST_STAR ? alias : pattern_column_alias(b, chooser, alias, column->name);
    column->key = binder_key(b, (AstName){column->name, .quoted = true});
}

/* In DuckDB `* like 'a%' as '\0_b'` renames each column. Postgres ignores a star's alias. */
static void alias_star(Binder *b, const AstItem *star, Columns *columns) {
    if (!star->alias.text.len || !binder_has(b, RULE_COLUMN_PATTERNS))
        return;
    Str alias = star->alias.text;
    if (star->expr->kind == AST_STAR) /* without a pattern, a backslash is no escape */
        alias = str_format(b->arena, "'%.*s'", STR_ARG(alias));
    for (size_t i = 0; i < columns->len; i++) {
        Column *column = columns->items[i];
        if (column->is_rest)
            column->value = column->layout = for_each_column(b, column->value, alias);
        else
            apply_alias(b, star->expr, star->alias.text, column);
    }
    *columns = columns_copy(b->arena, columns);
}

static void add_star(Binder *b, Select *select, const Item *star) {
    Columns columns;
    star_expand(b, &select->stage, star->syntax->expr, &columns, true);
    columns = from_rename(b, &columns, &star->syntax->aliases);
    alias_star(b, star->syntax, &columns);
    if (select->syntax->exclude.len)
        star_exclude(b, &select->stage, &select->syntax->exclude, &columns);
    Item *items = arena_alloc_raw(b->arena, columns.len * sizeof(Item));
    vec_reserve(b->arena, &select->outputs, select->outputs.len + columns.len);
    for (size_t i = 0; i < columns.len; i++) {
        Item *item = &items[i];
        *item = (Item){*columns.items[i], .position = star->position, .reads_columns = true};
        if (item->column.formula) {
            item->syntax = item->column.formula;
            item->has = expr_survey(b, item->syntax->expr);
            item->column.formula = NULL;
            item->column.value = NULL;
        }
        vec_push(b->arena, &select->outputs, item);
    }
}

/* `f(COLUMNS(...))` is one item for each column. */
static void add_for_each_column(Binder *b, Select *select, const Item *written,
                                const AstExpr *call) {
    Columns columns;
    star_expand(b, &select->stage, call, &columns, false);
    Str alias = written->syntax->alias.text;
    for (size_t i = 0; i < columns.len; i++) {
        Item *item = arena_copy(b->arena, written, sizeof *written);
        item->column = *columns.items[i];
        item->each = item->column.value;
        item->column.value = NULL;
        if (alias.len && !item->column.is_rest)
            apply_alias(b, call, alias, &item->column);
        vec_push(b->arena, &select->outputs, item);
    }
    /* An aggregate around the call reads no column by itself. */
    select->bare_reads = 0;
}

/* `f(x).*` may aggregate or return rows, so it is bound with the other items. The call that a
 * template writes for columns it could not list does neither. */
static bool is_star_of_formula(const AstExpr *expr) {
    return expr->kind == AST_STAR && expr->args.len &&
           !call_is_named(expr->args.items[0], STAND_IN_COLUMN);
}

void item_expand_all(Binder *b, Select *select) {
    size_t unnamed = 0;
    vec_reserve(b->arena, &select->outputs, select->syntax->items.len);
    for (size_t i = 0; i < select->syntax->items.len; i++) {
        Item *item = &select->written[i];
        const AstExpr *expr = item->syntax->expr;
        const AstExpr *call = item->has & ITEM_COLUMNS_CALL ? expr_find_columns_call(expr) : NULL;
        if (select->outputs.len > MOST_COLUMNS)
            binder_stop(b, expr->at, "a select list is over the limit of %d columns", MOST_COLUMNS);
        if (binder_exhausted(b, expr->at, NULL))
            return;
        if (call) {
            add_for_each_column(b, select, item, call);
        } else if (is_star_of_formula(expr)) {
            item->column.is_rest = true;
            item->fields = NEW(b->arena, Columns);
            vec_push(b->arena, &select->outputs, item);
        } else if (star_is_expandable(b, expr)) {
            add_star(b, select, item);
        } else {
            if (!item->column.name.len)
                output_name(b, item->syntax, select->outputs.len, &unnamed, &item->column);
            vec_push(b->arena, &select->outputs, item);
        }
    }
}

static void index_aliases(Binder *b, Select *select) {
    select->has_alias_index = true;
    for (size_t i = 0; i < select->syntax->items.len; i++) {
        Item *item = &select->written[i];
        if (!item->column.key.len || !is_one_column(b, item) ||
            !(item->syntax->alias.text.len || output_implicit_name(b, item->syntax->expr)))
            continue;
        MapEntry *entry = map_entry(b->arena, &select->aliases, item->column.key);
        item->same_alias = entry->value;
        entry->value = item;
    }
}

Item *item_find_alias(Binder *b, const Scope *scope, Str key) {
    if (!scope->select->has_alias_index)
        index_aliases(b, scope->select);
    Item *item = map_get(&scope->select->aliases, key);
    while (item && scope->item && item->position >= scope->item->position)
        item = item->same_alias;
    return item;
}

static const Node *bind_formula(Binder *b, const Scope *scope, Item *item) {
    const AstExpr *expr = item->syntax->expr;
    if (expr->kind == AST_NAME && binder_has(b, RULE_STORED_SPELLING) &&
        !item->syntax->alias.text.len) {
        const Column *known;
        const Node *value = name_bind(b, scope, expr->path.items, expr->path.len, &known);
        if (known)
            item->column.name = known->name;
        return value;
    }
    if (item->fields) {
        star_expand(b, scope, expr, item->fields, false);
        *item->fields = from_rename(b, item->fields, &item->syntax->aliases);
        alias_star(b, item->syntax, item->fields);
        return make_row(b, STR("columns of"), item->fields);
    }
    const Node *value = expr_bind(b, scope, expr);
    if (item->column.is_rest && (value != item->each || item->syntax->alias.text.len)) {
        value = item->column.layout = for_each_column(b, value, item->syntax->alias.text);
    }
    return value;
}

const Node *item_value(Binder *b, const Scope *scope, Item *item) {
    Select *select = scope->select;
    if (item->column.value)
        return item->column.value;
    if (item->trial && item->trial_stage == select->stage_number && !item->trial_failed) {
        select->aliases_withheld++;
        return item->trial;
    }
    if (binder_exhausted(b, item->syntax->expr->at, NULL))
        return make_error(b, item->column.key);

    Scope own = select->stage;
    own.aliases = b->rules->in_select;
    own.item = item;
    /* An alias that may not be meant here says nothing of whether the item returns rows. */
    bool may_generate_later = select->guesses && binder_has(b, RULE_SELECT_SETS);
    if (may_generate_later)
        own.sets = SETS_NONE;
    size_t withheld = select->aliases_withheld;
    size_t reads = b->reads;
    b->depth++;
    const Node *value = bind_formula(b, &own, item);
    b->depth--;
    item->reads_columns = b->reads != reads || item->each;
    if (may_generate_later && (value->holds & HOLDS_DRAW))
        select->aliases_withheld++;
    if (select->aliases_withheld == withheld && !select->in_from) {
        item->column.value = value;
    } else {
        item->trial = value;
        item->trial_stage = select->stage_number;
        item->trial_failed = false;
    }
    return value;
}

const Node *item_try(Binder *b, const Scope *scope, Item *item) {
    Select *select = scope->select;
    if (!item->column.value && item->trial_stage == select->stage_number && item->trial_failed)
        return NULL;
    size_t problems = b->query->problems.len;
    const Node *value = item_value(b, scope, item);
    if (b->query->problems.len == problems)
        return value;
    /* It is bound again with the select list, where real problems are reported. */
    b->query->problems.len = problems;
    item->column.value = NULL;
    item->trial_stage = select->stage_number;
    item->trial_failed = true;
    return NULL;
}

bool item_is_ordinal(const AstExpr *expr, size_t *ordinal) {
    int64_t number;
    if (expr->kind != AST_LITERAL || expr->literal != AST_NUMBER ||
        !str_to_int(expr->text, &number))
        return false;
    *ordinal = (size_t)number;
    return true;
}

static const Node *out_of_range(Binder *b, const AstExpr *expr, size_t ordinal, size_t count) {
    Diag *diag = &binder_problem(b, expr->at, "there is no column at position %zu", ordinal)->diag;
    diag_hint(b->arena, diag, "Positions go from 1 to %zu here.", count);
    return make_error(b, expr->text);
}

const Node *item_at_ordinal(Binder *b, const Columns *columns, const AstExpr *expr,
                            size_t ordinal) {
    const Node *value = ordinal ? columns_at(b->plan, columns, ordinal - 1) : NULL;
    return value ? value : out_of_range(b, expr, ordinal, columns->len);
}

/* A position at or past a rest. Items that aggregate cannot be meant where none may stand. */
static const Node *past_rest(Binder *b, const Scope *scope, const AstExpr *expr, size_t ordinal) {
    Columns columns = {0};
    for (size_t i = 0; i < scope->select->outputs.len; i++) {
        Item *item = scope->select->outputs.items[i];
        Column column = item->column;
        column.value = item_try(b, scope, item);
        if (!column.value)
            column.value = make_constant(b, LITERAL_NULL);
        columns_add_copy(b->arena, &columns, column);
    }
    return item_at_ordinal(b, &columns, expr, ordinal);
}

const Node *item_by_ordinal(Binder *b, const Scope *scope, const AstExpr *expr) {
    size_t ordinal;
    if (!item_is_ordinal(expr, &ordinal))
        return NULL;
    Select *select = scope->select;
    if (ordinal > select->placed && select->placed < select->outputs.len)
        return past_rest(b, scope, expr, ordinal);
    if (ordinal == 0 || ordinal > select->outputs.len)
        return out_of_range(b, expr, ordinal, select->outputs.len);
    const Node *value = item_value(b, scope, select->outputs.items[ordinal - 1]);
    /* Engines differ on whether `(1)` is a position or a constant. */
    return expr->parenthesised ? NODE(b->plan, EXPR_EITHER, 0, value, make_number(b, ordinal))
                               : value;
}
