/* node.c - make the nodes of a syntax tree. */
#include "sql/parse/syntax.h"

AstExpr *syntax_node(Cursor *c, AstExprKind kind, uint32_t at) {
    AstExpr *node = NEW(c->out, AstExpr);
    node->kind = kind;
    node->at = at;
    return node;
}

AstExpr *syntax_operator(Cursor *c, AstOp op, Str text, uint32_t at) {
    AstExpr *node = syntax_node(c, AST_OPERATOR, at);
    node->op = op;
    node->text = text;
    return node;
}

AstExpr *syntax_apply(Cursor *c, AstOp op, Str text, AstExpr *first, AstExpr *second) {
    AstExpr *node = syntax_operator(c, op, text, first->at);
    syntax_add(c, node, first);
    if (second)
        syntax_add(c, node, second);
    return node;
}

void syntax_add(Cursor *c, AstExpr *parent, AstExpr *operand) {
    vec_push(c->out, &parent->args, operand);
}

AstExpr *syntax_word(Cursor *c, Str text, uint32_t at) {
    AstExpr *node = syntax_node(c, AST_WORD, at);
    node->text = text;
    return node;
}

AstExpr *syntax_words_since(Cursor *c, const Token *first) {
    return syntax_word(c, cursor_words_since(c, first), first->at);
}

AstExpr *syntax_subquery(Cursor *c, AstSubquery kind, AstQuery *query) {
    AstExpr *node = syntax_node(c, AST_SUBQUERY, query->at);
    node->subquery = kind;
    node->query = query;
    return node;
}

AstExpr *syntax_star_node(Cursor *c, uint32_t at) {
    AstExpr *node = syntax_node(c, AST_STAR, at);
    node->star = NEW(c->out, AstStar);
    return node;
}

AstFrom *syntax_from_node(Cursor *c, AstFromKind kind, uint32_t at) {
    AstFrom *node = NEW(c->out, AstFrom);
    node->kind = kind;
    node->at = at;
    return node;
}

AstQuery *syntax_query_node(Cursor *c, AstQueryKind kind, uint32_t at) {
    AstQuery *node = NEW(c->out, AstQuery);
    node->kind = kind;
    node->at = at;
    return node;
}

AstQuery *syntax_select_all(Cursor *c, AstFrom *from) {
    AstQuery *query = syntax_query_node(c, AST_QUERY_SELECT, from->at);
    query->select = NEW(c->out, AstSelect);
    query->select->from = from;
    AstItem star = {.expr = syntax_star_node(c, from->at), .source = STR("*")};
    vec_push(c->out, &query->select->items, star);
    return query;
}
