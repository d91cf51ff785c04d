/* opaque.c - find the extent of syntax that is not modelled, and keep its text. */
#include "sql/parse/syntax.h"

/* An opaque clause copies the text of those inside it. Counting each as many levels of nesting
 * bounds the number of copies. */
enum { OPAQUE_NESTING = 100 };

static bool at_opener(const Cursor *c) {
    return cursor_at(c, '(') || cursor_at(c, '[') || cursor_at(c, '{');
}

static bool at_closer(const Cursor *c) {
    return cursor_at(c, ')') || cursor_at(c, ']') || cursor_at(c, '}');
}

/* With no `opaque`, nothing is parsed. */
static void step(Cursor *c, AstOpaque *opaque) {
    size_t depth = 0;
    do {
        if (c->token == c->end || c->token->kind == TOKEN_INVALID) {
            cursor_fail_expecting(c, depth > 0 ? "a closing bracket" : "more of this clause");
            return;
        }
        if (opaque && cursor_at(c, '(') && syntax_sees_query(c, 1)) {
            AstQuery *query = syntax_query_in_parentheses(c);
            vec_push(c->out, &opaque->queries, query);
            continue;
        }
        depth += at_opener(c);
        depth -= at_closer(c) && depth > 0;
        bool names_table = cursor_at(c, KW_JOIN) || cursor_at(c, KW_TABLE);
        cursor_advance(c);
        if (opaque && names_table && syntax_at_name(c) && !cursor_sees(c, 1, '('))
            vec_push(c->out, &opaque->queries, syntax_select_all(c, syntax_named_table(c)));
    } while (depth > 0);
}

void syntax_skip(Cursor *c) {
    step(c, NULL);
}

AstOpaque *syntax_opaque_begin(Cursor *c, Str label) {
    AstOpaque *opaque = NEW(c->out, AstOpaque);
    opaque->label = label;
    return opaque;
}

void syntax_opaque_step(Cursor *c, AstOpaque *opaque) {
    c->nesting += OPAQUE_NESTING;
    step(c, opaque);
    c->nesting -= OPAQUE_NESTING;
}

AstOpaque *syntax_opaque_end(Cursor *c, AstOpaque *opaque, const Token *first) {
    opaque->at = first->at;
    opaque->text = cursor_text_since(c, first);
    if (cursor_failed(c))
        return opaque;
    Cursor names = *c;
    for (names.token = first; names.token < c->token;) {
        bool follows_dot = names.token > first && names.token[-1].keyword == '.';
        if (syntax_at_name(&names) || (follows_dot && cursor_sees_label(&names, 0)))
            vec_push(c->out, &opaque->names, syntax_label(&names));
        else
            names.token++;
    }
    return opaque;
}

AstOpaque *syntax_opaque_clause(Cursor *c, Str label, size_t lead) {
    const Token *first = c->token;
    AstOpaque *opaque = syntax_opaque_begin(c, label);
    c->token = cursor_peek(c, lead);
    size_t open_cases = 0;
    while (c->token < c->end && (open_cases > 0 || !cursor_at_list_end(c))) {
        open_cases += cursor_at(c, KW_CASE);
        open_cases -= cursor_at(c, KW_END) && open_cases > 0;
        if (!cursor_accept_pair(c, KW_START, KW_WITH) &&
            !cursor_accept_pair(c, KW_DISTINCT, KW_FROM))
            syntax_opaque_step(c, opaque);
    }
    return syntax_opaque_end(c, opaque, first);
}

AstOpaque *syntax_opaque_rest(Cursor *c, Str label) {
    const Token *first = c->token;
    AstOpaque *opaque = syntax_opaque_begin(c, label);
    while (c->token < c->end && !at_closer(c) && !cursor_at(c, ';'))
        syntax_opaque_step(c, opaque);
    return syntax_opaque_end(c, opaque, first);
}

/* (TABLESAMPLE | [USING] SAMPLE) [method] [size] [(...)] [(REPEATABLE | SEED) (...)] */
AstOpaque *syntax_sample(Cursor *c) {
    const Token *first = c->token;
    AstOpaque *opaque = syntax_opaque_begin(c, STR("sample"));
    cursor_accept(c, KW_USING);
    cursor_advance(c);
    if (c->token->kind == TOKEN_WORD)
        cursor_advance(c);
    if (c->token->kind == TOKEN_NUMBER) {
        cursor_advance(c);
        if (!cursor_accept(c, '%'))
            cursor_accept_words(c, "percent|rows");
    } else if (!cursor_at(c, '(')) {
        cursor_fail_expecting(c, "the size of the sample");
    }
    if (cursor_at(c, '('))
        syntax_opaque_step(c, opaque);
    if (cursor_sees(c, 1, '(') && cursor_accept_words(c, "repeatable|seed"))
        syntax_opaque_step(c, opaque);
    return syntax_opaque_end(c, opaque, first);
}
