/* parser.h - what the parsers of statements and of expressions share.
 *
 * Invariant: the first error is kept, and after it the input seems to end. So the functions return
 * a tree even then, and only the entry points check. */
#pragma once

#include "jinja/lexer.h"
#include "jinja/syntax.h"

typedef struct {
    JinjaLexer lexer;
    JinjaToken token;
    size_t depth;
    bool in_loop;
    unsigned uses; /* JINJA_USES_..., in the macro being parsed */
} JinjaParser;

/* Builds a list linked by `next`. */
typedef struct {
    JinjaNode *first, *last;
} JinjaNodeList;

JinjaToken jinja_parser_advance(JinjaParser *parser);
/* These take a name or a symbol. */
bool jinja_parser_at(const JinjaParser *parser, const char *text);
bool jinja_parser_accept(JinjaParser *parser, const char *text);
void jinja_parser_expect(JinjaParser *parser, const char *text);
Str jinja_parser_name(JinjaParser *parser);
bool jinja_parser_failed(const JinjaParser *parser);
void jinja_parser_fail(JinjaParser *parser, const char *format, ...) PRINTF_LIKE(2, 3);
void jinja_parser_fail_expected(JinjaParser *parser, const char *expected);
/* Goes one level deeper, or fails at the limit. The caller restores `depth`. */
bool jinja_parser_descend(JinjaParser *parser);
JinjaNode *jinja_parser_node(JinjaParser *parser, JinjaNodeKind kind);
void jinja_nodes_add(JinjaNodeList *list, JinjaNode *node);

JinjaNode *jinja_parse_expression(JinjaParser *parser);
/* Expressions separated by commas, which make a tuple. */
JinjaNode *jinja_parse_tuple(JinjaParser *parser, bool allows_choice);
/* One filter and any that follow it, applied to `subject`. */
JinjaNode *jinja_parse_filters(JinjaParser *parser, JinjaNode *subject);
