/* Columns that a star or COLUMNS(...) chooses by a pattern over their names. */
#include <pcre2.h>

#include "base/buf.h"
#include "plan/bind/binder.h"

enum { MOST_GROUPS = 10, MOST_MATCH_STEPS = 100000 };

typedef struct {
    bool is_valid, matches;
    Str groups[MOST_GROUPS];
} NameMatch;

static NameMatch match_name(Str pattern, uint32_t options, Str name) {
    int error;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)(pattern.len ? pattern.ptr : ""), pattern.len,
                      options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, NULL);
    pcre2_match_data *data = pcre2_match_data_create(MOST_GROUPS, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    NameMatch match = {0};
    if (code && data && context) {
        pcre2_set_match_limit(context, MOST_MATCH_STEPS);
        int count = pcre2_match(code, (PCRE2_SPTR)(name.len ? name.ptr : ""), name.len, 0, 0, data,
                                context);
        match.is_valid = count >= 0 || count == PCRE2_ERROR_NOMATCH;
        match.matches = count >= 0;
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(data);
        for (size_t i = 0; match.matches && i < (size_t)(count ? count : MOST_GROUPS); i++)
            match.groups[i] = str_slice(name, bounds[2 * i], bounds[2 * i + 1]);
    }
    pcre2_match_context_free(context);
    pcre2_match_data_free(data);
    pcre2_code_free(code);
    return match;
}

static Str like_to_regex(Binder *b, Str like) {
    Buf regex = {b->arena};
    buf_add_c(&regex, "^");
    for (size_t i = 0; i < like.len; i++) {
        char c = like.ptr[i];
        if (c == '%' || c == '_') {
            buf_add_c(&regex, c == '%' ? ".*" : ".");
            continue;
        }
        if (c > ' ' && !ascii_is_letter(c) && !ascii_is_digit(c))
            buf_add_char(&regex, '\\');
        buf_add_char(&regex, c);
    }
    buf_add_c(&regex, "$");
    return buf_str(&regex);
}

Columns pattern_choose_unknown(Binder *b, const Columns *all, const Node *chooser) {
    const Node *rest = MAKE_CALL(b, "chosen column", node_keyword(b->plan, STR("*")), chooser,
                                 make_row(b, STR("row of"), all));
    Columns chosen = {0};
    columns_add_copy(b->arena, &chosen, columns_new_rest(rest));
    return chosen;
}

Columns pattern_choose(Binder *b, const Columns *all, Pattern pattern) {
    Str regex = pattern.kind == PATTERN_REGEX ? pattern.text : like_to_regex(b, pattern.text);
    uint32_t options = pattern.kind == PATTERN_ILIKE ? PCRE2_CASELESS : 0;
    Str description = str_format(b->arena, "%s%s%.*s", pattern.is_negated ? "not " : "",
                                 options & PCRE2_CASELESS ? "(?i)" : "", STR_ARG(regex));
    const Node *chooser = node_literal(b->plan, LITERAL_STRING, description);
    Columns chosen = {0};
    for (size_t i = 0; i < all->len; i++) {
        Column *column = all->items[i];
        if (column->is_rest) {
            column->value = MAKE_CALL(b, "if its name matches", column->value, chooser);
            column->layout = column->value;
            columns_add(b->arena, &chosen, column);
            continue;
        }
        NameMatch match = match_name(regex, options, column->name);
        if (!match.is_valid)
            return pattern_choose_unknown(b, all, chooser);
        if (match.matches != pattern.is_negated)
            columns_add(b->arena, &chosen, column);
    }
    return chosen;
}

Str pattern_column_alias(Binder *b, const AstExpr *columns_call, Str alias, Str name) {
    NameMatch match = {0};
    if (columns_call->args.len == 1 && expr_is_string(columns_call->args.items[0]))
        match = match_name(columns_call->args.items[0]->text, 0, name);
    match.groups[0] = name;
    Buf result = {b->arena};
    for (size_t i = 0; i < alias.len; i++) {
        if (alias.ptr[i] == '\\' && i + 1 < alias.len && ascii_is_digit(alias.ptr[i + 1]))
            buf_add(&result, match.groups[alias.ptr[++i] - '0']);
        else
            buf_add_char(&result, alias.ptr[i]);
    }
    return buf_str(&result);
}
