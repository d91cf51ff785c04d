/* The columns that a star or DuckDB's COLUMNS(...) ranges over. */
#include "plan/bind/binder.h"

static Columns fields_of_value(Binder *b, const AstExpr *star, const Node *value) {
    Columns columns = {0};
    if (field_expand(b, value, &columns))
        return columns;
    binder_problem(b, star->at, "the value before '.*' has no fields")->diag.hint =
        STR("Only a table or a struct can be expanded.");
    return make_failed_relation(b).columns;
}

/* An alias that may name the column is part of what the star selects. */
static void keep_alias(Binder *b, const Range *range, const Columns *columns, Columns *copies) {
    for (size_t i = 0; range->aliased && i < columns->len; i++)
        if (columns->items[i] == range->aliased)
            copies->items[i]->value = MAKE_CALL(b, "perhaps named", range->aliased->value,
                                                node_keyword(b->plan, range->key));
}

static Columns visible_columns(Binder *b, const Scope *scope, const Scope *owner,
                               const Columns *columns) {
    for (size_t i = 0; i < columns->len; i++)
        name_note_read(b, scope, owner, columns->items[i]->value);
    if (owner->select && !scope->in_unknown_call)
        owner->select->bare_reads += columns->len;
    Columns copies = columns_copy(b->arena, columns);
    for (size_t i = 0; i < owner->from->ranges.len; i++)
        keep_alias(b, owner->from->ranges.items[i], columns, &copies);
    return copies;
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
    for (size_t i = 0; i < star->replace.len; i++)
        star_replace(b, scope, &star->replace.items[i], &columns, defers);
    if (star->rename.len)
        star_rename(b, scope, &star->rename, &columns);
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
        map_add(b->arena, &listed, star_find_column(b, all, name)->key);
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
