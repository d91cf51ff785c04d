/* options.c - keep the parts of a statement that have no field of their own. */
#include "base/buf.h"
#include "sql/parse/syntax.h"

void syntax_keep_options(Cursor *c, const Token *first) {
    Str text = cursor_text_since(c, first);
    if (text.len == 0)
        return;
    if (c->options.len > 0)
        buf_add_char(&c->options, ' ');
    buf_add(&c->options, text);
}

void syntax_keep_rest(Cursor *c) {
    const Token *first = c->token;
    while (c->token < c->end)
        syntax_skip(c);
    syntax_keep_options(c, first);
}
