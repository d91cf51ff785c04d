/* What a column is called when the query does not say. */
#include "base/buf.h"
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"
#include "sql/token.h"

const AstName *output_implicit_name(const Binder *b, const AstExpr *expr) {
    while (expr->kind == AST_CAST && expr->cast != AST_CAST_LITERAL &&
           binder_has(b, RULE_NAMED_CASTS))
        expr = expr->args.items[0];
    if (expr->kind == AST_NAME || (expr->kind == AST_FIELD && binder_has(b, RULE_NAMED_FIELDS)))
        return &vec_last(&expr->path);
    return NULL;
}

/* Postgres names a cast of a nameless value after its own word for the type. */
static Str name_of_type(Binder *b, Str written) {
    static const struct {
        const char *canonical, *name;
    } names[] = {{"integer", "int4"}, {"bigint", "int8"},   {"smallint", "int2"},
                 {"real", "float4"},  {"double", "float8"}, {"boolean", "bool"},
                 {"char", "bpchar"}};
    Str spelling = type_from_text(b->arena, b->dialect, written)->name;
    size_t end = 0;
    while (end < spelling.len && ascii_is_word(spelling.ptr[end]))
        end++;
    Str word = str_lower(b->arena, str_slice(spelling, 0, end));
    for (size_t i = 0; i < COUNTOF(names); i++)
        if (str_is(word, names[i].canonical))
            return str_from(names[i].name);
    return word;
}

/* The function that the syntax stands for. */
static Str name_of_trim(const AstExpr *trim) {
    const AstExpr *first = trim->args.len ? trim->args.items[0] : NULL;
    Str side = first && first->kind == AST_WORD ? first->text : (Str){0};
    if (str_is(side, "leading"))
        return STR("ltrim");
    return str_is(side, "trailing") ? STR("rtrim") : STR("btrim");
}

/* Empty where the expression suggests no name. `*is_weak` is set if one further out would win. */
static Str name_by_function(Binder *b, const AstExpr *expr, bool *is_weak) {
    *is_weak = false;
    if (expr->kind == AST_NAME || expr->kind == AST_FIELD)
        return binder_key(b, vec_last(&expr->path));
    if (expr->kind == AST_CALL)
        return call_is_named(expr, "trim") ? name_of_trim(expr)
                                           : binder_key(b, vec_last(&expr->call->name));
    if (expr->kind == AST_SUBQUERY && expr->subquery != AST_SUBQUERY_SCALAR)
        return expr->subquery == AST_SUBQUERY_EXISTS ? STR("exists") : STR("array");
    if (expr->kind == AST_SUBQUERY && expr->query->select && expr->query->select->items.len) {
        const AstItem *item = &expr->query->select->items.items[0];
        return item->alias.text.len ? binder_key(b, item->alias)
                                    : name_by_function(b, item->expr, is_weak);
    }
    bool is_case =
        expr->kind == AST_OPERATOR && (expr->op == AST_OP_CASE || expr->op == AST_OP_CASE_VALUE);
    if (expr->kind == AST_CAST || is_case) {
        bool has_else = is_case && expr->args.len % 2 == (expr->op == AST_OP_CASE);
        Str inner = {0};
        if (!is_case || has_else)
            inner =
                name_by_function(b, is_case ? vec_last(&expr->args) : expr->args.items[0], is_weak);
        if (inner.len && !*is_weak)
            return inner;
        *is_weak = true;
        return is_case ? STR("case") : name_of_type(b, expr->text);
    }
    if (expr->kind != AST_OPERATOR)
        return (Str){0};
    if (str_starts_with(expr->text, STR("[")))
        return name_by_function(b, expr->args.items[0], is_weak);
    if (expr->op == AST_OP_ROW)
        return STR("row");
    return bind_word_in(expr->text, "array interval") ? expr->text : (Str){0};
}

static bool needs_space(Str before, TokenKind before_kind, Str token) {
    if (bind_word_in(before, "( [ . :: :") || bind_word_in(token, ") ] , . :: : ["))
        return false;
    return !str_is(token, "(") || before_kind != TOKEN_WORD;
}

/* The tokens of the item, so that layout and comments do not matter. */
static Str name_by_text(Binder *b, const AstItem *item) {
    const AstExpr *expr = item->expr;
    while (expr->kind == AST_CAST)
        expr = expr->args.items[0];
    if (binder_has(b, RULE_NAMED_PATHS) && expr->kind == AST_OPERATOR && str_is(expr->text, ":") &&
        vec_last(&expr->args)->kind == AST_LITERAL)
        return vec_last(&expr->args)->text;

    bool is_wrapped = binder_has(b, RULE_PARENTHESISED_NAMES) && item->expr->kind == AST_OPERATOR &&
                      item->expr->op >= AST_OP_AND && item->expr->op < AST_OP_CASE &&
                      item->expr->op != AST_OP_NEGATE && !item->expr->parenthesised;
    Buf name = {b->arena};
    buf_add_c(&name, is_wrapped ? "(" : "");
    TokenVec tokens = token_scan(b->arena, b->dialect, item->source);
    Str before = {0};
    for (size_t i = 0; i + 1 < tokens.len; i++) {
        Token token = tokens.items[i];
        Str text = str_slice(item->source, token.at, token.at + token.len);
        if (i > 0 && needs_space(before, tokens.items[i - 1].kind, text))
            buf_add_char(&name, ' ');
        buf_add(&name, text);
        before = text;
    }
    buf_add_c(&name, is_wrapped ? ")" : "");
    if (str_eq_nocase(buf_str(&name), STR("count(*)")))
        return str_from(b->rules->count_star);
    return b->dialect->column_case == CASE_FOLDS_UPPER ? str_upper(b->arena, buf_str(&name))
                                                       : buf_str(&name);
}

void output_name(Binder *b, const AstItem *item, size_t position, size_t *unnamed, Column *column) {
    bool is_weak;
    switch (b->rules->unnamed) {
    case NAMED_BY_TEXT:
        column->name = name_by_text(b, item);
        break;
    case NAMED_BY_FUNCTION:
        column->name = name_by_function(b, item->expr, &is_weak);
        break;
    case NAMED_BY_POSITION:
        column->name = str_format(b->arena, "_col%zu", position);
        break;
    case NAMED_BY_COUNT:
        column->name = str_format(b->arena, "f%zu_", (*unnamed)++);
        break;
    }
    if (!column->name.len)
        column->name = STR("?column?");
    column->key = dialect_column_key(b->arena, b->dialect, column->name, true);
}

/* In `select *, f(a) as a`, the formula shows that the star has an `a` too. */
static bool repeats_unknown(Binder *b, const Columns *earlier, const Column *column) {
    const Node *guess = binder_has(b, RULE_RENAMED_DUPLICATES)
                            ? columns_guess(b->plan, earlier, column->key)
                            : NULL;
    return guess && guess != column->value && rest_is_relied_on(guess, column->value);
}

/* A number that equal keys share, and most others do not. */
static uint8_t sketch_of(Str key) {
    size_t sketch = key.len;
    for (size_t i = key.len > 3 ? key.len - 3 : 0; i < key.len; i++)
        sketch = sketch * 37 + (unsigned char)key.ptr[i];
    return (uint8_t)sketch;
}

static bool may_repeat_names(const Binder *b, const Columns *columns) {
    bool seen[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < columns->len; i++) {
        const Column *column = columns->items[i];
        bool *is_seen = &seen[sketch_of(column->key)];
        if (column->is_rest ? binder_has(b, RULE_RENAMED_DUPLICATES) && i + 1 < columns->len
                            : *is_seen && columns_find(columns, column->key, NULL) != column)
            return true;
        *is_seen = true;
    }
    return false;
}

Columns output_make_distinct(Binder *b, const Columns *columns) {
    if (!may_repeat_names(b, columns))
        return *columns;

    Map suffixes = {0}; /* by key: the last number tried */
    Columns distinct = {0};
    for (size_t i = 0; i < columns->len; i++) {
        Column column = *columns->items[i];
        while (!column.is_rest && (columns_find(&distinct, column.key, NULL) ||
                                   repeats_unknown(b, &distinct, &column))) {
            MapEntry *entry = map_entry(b->arena, &suffixes, columns->items[i]->key);
            if (!entry->value)
                entry->value = NEW(b->arena, size_t);
            column.is_renumbered = true;
            size_t number = ++*(size_t *)entry->value;
            column.name =
                str_format(b->arena, "%.*s_%zu", STR_ARG(columns->items[i]->name), number);
            column.key = str_format(b->arena, "%.*s_%zu", STR_ARG(columns->items[i]->key), number);
        }
        columns_add_copy(b->arena, &distinct, column);
    }
    return distinct;
}
