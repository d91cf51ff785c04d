/* Interval literals. `interval 1 day`, `interval '1' day` and `interval '1 days'` bind alike. */
#include "plan/bind/binder.h"

/* Only whole words: what `m` or `y` abbreviates depends on the engine and the context. */
static Str find_unit(Binder *b, Str word) {
    word = str_lower(b->arena, word);
    if (str_ends_with(word, STR("s")))
        word.len--;
    const char *units = "year quarter month week day hour minute second millisecond microsecond";
    return bind_word_in(word, units) ? word : (Str){0};
}

/* A whole number, as the parser would give it if it were not in quotes. */
static const Node *find_amount(Binder *b, Str text) {
    bool is_negative = str_starts_with(text, STR("-"));
    Str digits = str_slice(text, is_negative ? 1 : 0, text.len);
    for (size_t i = 0; i < digits.len; i++)
        if (!ascii_is_digit(digits.ptr[i]))
            return NULL;
    if (digits.len == 0)
        return NULL;
    const Node *number = node_literal(b->plan, LITERAL_NUMBER, digits);
    return is_negative ? node_call(b->plan, CALL_PREFIX, STR("-"), &number, 1) : number;
}

static const Node *make_interval(Binder *b, const Node *amount, Str unit) {
    const Node *args[] = {amount, node_keyword(b->plan, unit)};
    return node_call(b->plan, CALL_INTERVAL, STR("interval"), args, COUNTOF(args));
}

static const Node *from_text(Binder *b, const Node *text) {
    Str rest = str_trim(text->head.name);
    const Node *amount = find_amount(b, str_take_until(&rest, ' '));
    Str unit = find_unit(b, str_trim(rest));
    if (amount && unit.len && node_is(text, EXPR_LITERAL, LITERAL_STRING))
        return make_interval(b, amount, unit);
    return node_call(b->plan, CALL_INTERVAL, STR("interval"), &text, 1);
}

const Node *interval_bind(Binder *b, const Scope *scope, const AstExpr *expr) {
    NodeVec args = {0};
    expr_bind_all(b, scope, &expr->args, &args);
    if (args.len == 1)
        return from_text(b, args.items[0]);
    if (args.len != 2 || node_kind(args.items[1]) != EXPR_KEYWORD)
        return node_call(b->plan, CALL_FUNCTION, STR("interval of"), args.items, args.len);

    const Node *amount = args.items[0];
    Str unit = find_unit(b, args.items[1]->head.name);
    if (!unit.len)
        return make_interval(b, amount, args.items[1]->head.name);
    const Node *number =
        node_is(amount, EXPR_LITERAL, LITERAL_STRING) ? find_amount(b, amount->head.name) : NULL;
    return make_interval(b, number ? number : amount, unit);
}
