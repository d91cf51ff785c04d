/* from.c - joins and commas. */
#include "sql/parse/syntax.h"

/* Joins that are each the left side of the next, innermost first. */
typedef struct {
    AstFrom *base; /* the left side of the first */
    VEC(AstFrom *) joins;
    size_t complete; /* the first so many are known to lack no condition */
} Chain;

static AstFrom *chain_top(const Chain *chain) {
    return chain->joins.len > 0 ? vec_last(&chain->joins) : chain->base;
}

static AstFrom *make_join(Cursor *c, AstJoin join, uint32_t at) {
    AstFrom *node = syntax_from_node(c, AST_FROM_JOIN, at);
    node->join = arena_copy(c->out, &join, sizeof(join));
    cursor_grow(c);
    return node;
}

/* LATERAL VIEW [OUTER] f(...) [alias] [[AS] column, ...] */
static void read_lateral_view(Cursor *c, AstJoin *join) {
    join->kind = cursor_accept(c, KW_OUTER) ? AST_JOIN_LEFT : AST_JOIN_CROSS;
    AstFrom *view = syntax_from_node(c, AST_FROM_FUNCTION, c->token->at);
    view->function = syntax_call(c, syntax_path(c), NULL);
    view->lateral = true;
    if (!cursor_at(c, KW_AS))
        view->alias = syntax_alias(c);
    AstName column = syntax_alias(c);
    while (column.text.len > 0) {
        vec_push(c->out, &view->columns, column);
        column = cursor_accept(c, ',') ? syntax_name(c) : (AstName){0};
    }
    join->right = view;
}

/* [LEFT | RIGHT | FULL | INNER | CROSS | POSITIONAL] [OUTER | SEMI | ANTI] */
static AstJoinKind read_join_kind(Cursor *c) {
    if (cursor_accept(c, KW_CROSS))
        return AST_JOIN_CROSS;
    if (cursor_accept(c, KW_POSITIONAL))
        return AST_JOIN_POSITIONAL;
    if (cursor_accept(c, KW_INNER))
        return AST_JOIN_INNER;
    AstJoinKind kind = AST_JOIN_INNER;
    if (cursor_accept(c, KW_LEFT))
        kind = AST_JOIN_LEFT;
    else if (cursor_accept(c, KW_RIGHT))
        kind = AST_JOIN_RIGHT;
    else if (cursor_accept(c, KW_FULL))
        kind = AST_JOIN_FULL;
    if (kind != AST_JOIN_FULL && cursor_accept(c, KW_SEMI))
        return kind == AST_JOIN_RIGHT ? AST_JOIN_RIGHT_SEMI : AST_JOIN_SEMI;
    if (kind != AST_JOIN_FULL && cursor_accept(c, KW_ANTI))
        return kind == AST_JOIN_RIGHT ? AST_JOIN_RIGHT_ANTI : AST_JOIN_ANTI;
    if (kind != AST_JOIN_INNER)
        cursor_accept(c, KW_OUTER);
    return kind;
}

static bool at_join(const Cursor *c) {
    switch (c->token->keyword) {
    case KW_JOIN:
    case KW_CROSS:
    case KW_NATURAL:
    case KW_RIGHT:
    case KW_SEMI:
    case KW_ANTI:
    case KW_ASOF:
    case KW_POSITIONAL:
    case KW_LATERAL:
        return true;
    case KW_LEFT:
    case KW_FULL:
    case KW_INNER:
    case KW_OUTER:
        return !syntax_at_query_tail(c);
    default:
        return false;
    }
}

/* A join's keywords and right side, without its condition. */
static AstJoin read_join(Cursor *c) {
    AstJoin join = {AST_JOIN_CROSS};
    if (cursor_accept(c, KW_LATERAL)) {
        cursor_expect_words(c, "view");
        read_lateral_view(c, &join);
        return join;
    }
    if (cursor_match(c, 1, "apply")) {
        join.kind = cursor_at(c, KW_OUTER) ? AST_JOIN_LEFT : AST_JOIN_CROSS;
        cursor_expect_words(c, "cross apply|outer apply");
        join.right = syntax_table(c);
        join.right->lateral = true;
        return join;
    }
    join.natural = cursor_accept(c, KW_NATURAL);
    join.asof = cursor_accept(c, KW_ASOF);
    join.kind = read_join_kind(c);
    cursor_accept_words(c, "directed|hash"); /* hints */
    cursor_expect(c, KW_JOIN);
    join.right = syntax_table(c);
    if (join.asof && cursor_accept_words(c, "match_condition"))
        join.match_condition = syntax_parenthesised(c);
    return join;
}

static bool lacks_condition(const AstJoin *join) {
    return !join->on && join->using.len == 0 && !join->natural && join->kind != AST_JOIN_CROSS &&
           join->kind != AST_JOIN_POSITIONAL;
}

static bool at_condition(const Cursor *c) {
    return (cursor_at(c, KW_ON) && !cursor_match(c, 1, "conflict")) ||
           (cursor_at(c, KW_USING) && cursor_sees(c, 1, '('));
}

/* A condition belongs to the nearest join that lacks one, and the joins after that one are its
 * right side: `a join b join c on x on y` is `a join (b join c on x) on y`. False if there is no
 * such join, as at the ON of a MERGE. */
static bool read_condition(Cursor *c, Chain *chain) {
    size_t count = chain->joins.len;
    while (count > chain->complete && !lacks_condition(chain->joins.items[count - 1]->join))
        count--;
    if (count == chain->complete) {
        /* Some dialects take a condition on a cross join, as on an inner one. */
        count = chain->complete = chain->joins.len;
        if (count == 0 || chain_top(chain)->join->kind != AST_JOIN_CROSS ||
            !cursor_has(c, HAS_OPTIONAL_JOIN_CONDITIONS))
            return false;
        chain_top(chain)->join->kind = AST_JOIN_INNER;
    }
    AstJoin *join = chain->joins.items[count - 1]->join;
    if (count < chain->joins.len) {
        chain->joins.items[count]->join->left = join->right;
        join->right = chain_top(chain);
        chain->joins.len = count;
    }
    if (cursor_advance(c)->keyword == KW_ON)
        join->on = syntax_expression(c);
    else
        join->using = syntax_name_list(c);
    return true;
}

static void require_conditions(Cursor *c, const Chain *chain) {
    for (size_t i = 0; !cursor_has(c, HAS_OPTIONAL_JOIN_CONDITIONS) && i < chain->joins.len; i++) {
        const AstJoin *join = chain->joins.items[i]->join;
        if (lacks_condition(join) && !join->right->lateral)
            cursor_fail_expecting(c, "ON or USING");
    }
}

static Chain read_chain(Cursor *c) {
    Chain chain = {syntax_table(c)};
    for (;;) {
        if (at_join(c)) {
            uint32_t at = c->token->at;
            AstJoin join = read_join(c);
            join.left = chain_top(&chain);
            vec_push(c->out, &chain.joins, make_join(c, join, at));
        } else if (syntax_at_pivot(c)) {
            chain = (Chain){syntax_pivot(c, chain_top(&chain))};
            syntax_table_alias(c, chain.base);
        } else if (!at_condition(c) || !read_condition(c, &chain)) {
            require_conditions(c, &chain);
            return chain;
        }
    }
}

/* Whether a comma before the chain joins to its base, and not to the whole of it. */
static bool comma_binds_first(const Cursor *c, const Chain *chain) {
    if (!cursor_has(c, HAS_TRANSPARENT_COMMA))
        return cursor_has(c, HAS_TIGHT_COMMA);
    /* Both readings have the same rows unless a join keeps its right side or matches by name. */
    for (size_t i = 0; i < chain->joins.len; i++) {
        const AstJoin *join = chain->joins.items[i]->join;
        if (join->natural || join->kind == AST_JOIN_RIGHT || join->kind == AST_JOIN_FULL)
            return false;
    }
    return true;
}

AstFrom *syntax_from(Cursor *c) {
    Chain chain = read_chain(c);
    AstFrom *from = chain_top(&chain);
    for (uint32_t at = c->token->at; cursor_next_item(c); at = c->token->at) {
        chain = read_chain(c);
        if (chain.joins.len > 0 && comma_binds_first(c, &chain)) {
            AstJoin comma = {AST_JOIN_COMMA, .left = from, .right = chain.base};
            chain.joins.items[0]->join->left = make_join(c, comma, at);
            from = chain_top(&chain);
        } else {
            AstJoin comma = {AST_JOIN_COMMA, .left = from, .right = chain_top(&chain)};
            from = make_join(c, comma, at);
        }
    }
    return from;
}
