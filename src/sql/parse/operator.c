/* operator.c - prefix, infix and postfix operators, by precedence climbing. */
#include "sql/parse/syntax.h"

typedef struct {
    GrammarLevel level;
    AstOp op;
    const char *text; /* NULL if it is known by its spelling */
} Infix;

static const Infix infixes[KEYWORD_COUNT] = {
    [KW_OR] = {LEVEL_OR, AST_OP_OR, "or"},
    [KW_AND] = {LEVEL_AND, AST_OP_AND, "and"},
    [KW_IS] = {LEVEL_IS},
    [KW_ISNULL] = {LEVEL_IS, AST_OP_IS_NULL, "is null"},
    [KW_NOTNULL] = {LEVEL_IS, AST_OP_IS_NOT_NULL, "is not null"},
    ['='] = {LEVEL_EQUAL, AST_OP_EQ, "="},
    ['<'] = {LEVEL_EQUAL, AST_OP_LT},
    ['>'] = {LEVEL_EQUAL, AST_OP_GT},
    [KW_NULL_SAFE] = {LEVEL_EQUAL},
    [KW_UNEQUAL] = {LEVEL_UNEQUAL, AST_OP_NE, "<>"},
    [KW_AT_MOST] = {LEVEL_UNEQUAL, AST_OP_LE},
    [KW_AT_LEAST] = {LEVEL_UNEQUAL, AST_OP_GE},
    [KW_BETWEEN] = {LEVEL_LIKE, AST_OP_BETWEEN, "between"},
    [KW_IN] = {LEVEL_LIKE, AST_OP_IN, "in"},
    [KW_LIKE] = {LEVEL_LIKE, .text = "like"},
    [KW_ILIKE] = {LEVEL_LIKE, .text = "ilike"},
    [KW_RLIKE] = {LEVEL_LIKE, .text = "rlike"},
    [KW_REGEXP] = {LEVEL_LIKE, .text = "rlike"},
    [KW_GLOB] = {LEVEL_LIKE, .text = "glob"},
    [KW_SIMILAR] = {LEVEL_LIKE, .text = "similar to"},
    [KW_OVERLAPS] = {LEVEL_LIKE, .text = "overlaps"},
    [KW_ARROW] = {LEVEL_ARROW},
    ['~'] = {LEVEL_MATCH},
    ['#'] = {LEVEL_OTHER},
    ['@'] = {LEVEL_OTHER},
    ['?'] = {LEVEL_OTHER},
    [KW_CONCAT] = {LEVEL_CONCAT, AST_OP_CONCAT},
    ['|'] = {LEVEL_BIT_OR},
    ['&'] = {LEVEL_BIT_AND},
    [KW_SHIFT] = {LEVEL_SHIFT},
    ['^'] = {LEVEL_CARET},
    [KW_POWER] = {LEVEL_CARET},
    ['+'] = {LEVEL_ADD, AST_OP_ADD},
    ['-'] = {LEVEL_ADD, AST_OP_SUBTRACT},
    ['*'] = {LEVEL_MULTIPLY, AST_OP_MULTIPLY},
    ['/'] = {LEVEL_MULTIPLY, AST_OP_DIVIDE},
    ['%'] = {LEVEL_MULTIPLY, AST_OP_MODULO},
    [KW_FLOOR_DIVIDE] = {LEVEL_MULTIPLY},
    [KW_DIV] = {LEVEL_MULTIPLY, .text = "div"},
    [KW_AT] = {LEVEL_ZONE, .text = "at time zone"},
    [KW_COLLATE] = {LEVEL_COLLATE, .text = "collate"},
};

/* An expression, with the level of its outermost operator unless that is in parentheses. */
typedef struct {
    AstExpr *expr;
    GrammarLevel level;
} Operand;

/* An operator while it is being read. */
typedef struct {
    AstExpr *node;
    GrammarLevel level;
    bool negated, ungrouped;
} Operation;

static Operand climb(Cursor *c, unsigned least_power);

static bool is_user_operator(const Token *token) {
    return token->kind == TOKEN_SYMBOL && token->keyword == KW_NONE;
}

/* The level of the infix or postfix operator that is next, if one is. */
static GrammarLevel next_level(const Cursor *c) {
    switch (c->token->keyword) {
    case KW_NONE:
        if (!is_user_operator(c->token))
            return LEVEL_NONE;
        return memchr(c->text.ptr + c->token->at, '~', c->token->len) ? LEVEL_MATCH : LEVEL_OTHER;
    case KW_NOT:
        if (cursor_sees(c, 1, KW_NULL) && cursor_has(c, HAS_POSTFIX_NOT_NULL))
            return LEVEL_IS;
        return infixes[c->token[1].keyword].level == LEVEL_LIKE ? LEVEL_LIKE : LEVEL_NONE;
    case KW_AT:
        return cursor_match(c, 1, "time zone|local") ? LEVEL_ZONE : LEVEL_NONE;
    case KW_OPERATOR:
        return cursor_sees(c, 1, '(') ? LEVEL_OTHER : LEVEL_NONE;
    case KW_SIMILAR:
        return cursor_match(c, 1, "to") ? LEVEL_LIKE : LEVEL_NONE;
    case '%': /* not that of `limit 10%` */
        if (c->token + 1 == c->end || cursor_sees(c, 1, ')') || cursor_sees(c, 1, ';') ||
            cursor_sees(c, 1, KW_OFFSET))
            return cursor_has(c, HAS_LIMIT_PERCENT) ? LEVEL_NONE : LEVEL_MULTIPLY;
        return LEVEL_MULTIPLY;
    default:
        return infixes[c->token->keyword].level;
    }
}

static void rename_operator(AstExpr *node, AstOp op, Str text) {
    node->op = op;
    node->text = text;
}

static bool is_ungrouped(const AstExpr *node) {
    return str_starts_with(node->text, STR("ungrouped "));
}

/* Where precedence is unsettled our grouping is a guess. Both operators then get names of their
 * own, so that the tree equals neither reading in parentheses and no rule rewrites it. */
static void mark_ungrouped(Cursor *c, AstExpr *node) {
    if (!is_ungrouped(node))
        rename_operator(node, AST_OP_OTHER, str_concat(c->out, STR("ungrouped "), node->text));
}

static bool is_settled(const Cursor *c, GrammarLevel level, Operand operand) {
    const uint8_t *power = c->grammar->power;
    /* Among operators tighter than a predicate, doubt about one grouping spreads to the next. Nor
     * do engines agree on such an operator after a looser one, as in `a is null + b * c`. */
    if (power[level] > power[LEVEL_LIKE] && power[level] > power[LEVEL_EQUAL] &&
        (is_ungrouped(operand.expr) ||
         (operand.level != LEVEL_PREFIX && power[operand.level] < power[level])))
        return false;
    return grammar_settles(c->dialect, level, operand.level);
}

static void add_operand(Cursor *c, Operation *operation, Operand operand) {
    if (operand.level && !is_settled(c, operation->level, operand)) {
        mark_ungrouped(c, operand.expr);
        operation->ungrouped = true;
    }
    syntax_add(c, operation->node, operand.expr);
}

static void read_right_operand(Cursor *c, Operation *operation) {
    add_operand(c, operation, climb(c, c->grammar->power[operation->level] + 1U));
}

/* IS [NOT] (NULL | TRUE | FALSE | DISTINCT FROM operand | word) */
static void read_is(Cursor *c, Operation *operation) {
    AstExpr *node = operation->node;
    operation->negated = cursor_accept(c, KW_NOT);
    const Token *first = c->token;
    if (cursor_accept(c, KW_NULL)) {
        if (operation->negated)
            rename_operator(node, AST_OP_IS_NOT_NULL, STR("is not null"));
        else
            rename_operator(node, AST_OP_IS_NULL, STR("is null"));
        operation->negated = false;
    } else if (cursor_accept(c, KW_TRUE)) {
        rename_operator(node, AST_OP_IS_TRUE, STR("is true"));
    } else if (cursor_accept(c, KW_FALSE)) {
        rename_operator(node, AST_OP_IS_FALSE, STR("is false"));
    } else if (cursor_accept_pair(c, KW_DISTINCT, KW_FROM)) {
        rename_operator(node, AST_OP_IS_DISTINCT, STR("is distinct from"));
        read_right_operand(c, operation);
    } else if (cursor_accept_words(c, "unknown|json value|json array|json object|json scalar|json|"
                                      "document|normalized|array|object|scalar")) {
        node->text = str_concat(c->out, STR("is "), cursor_words_since(c, first));
    } else {
        cursor_fail_expecting(c, "NULL, TRUE, FALSE or DISTINCT FROM");
    }
}

/* BETWEEN [SYMMETRIC] low AND high */
static void read_between(Cursor *c, Operation *operation) {
    if (cursor_has(c, HAS_BETWEEN_SYMMETRIC) && cursor_accept_words(c, "symmetric"))
        rename_operator(operation->node, AST_OP_OTHER, STR("between symmetric"));
    syntax_add(c, operation->node, syntax_operand(c, LEVEL_NOT));
    cursor_expect(c, KW_AND);
    read_right_operand(c, operation);
}

static bool is_scalar_subquery(const AstExpr *expr) {
    return expr->kind == AST_SUBQUERY && expr->subquery == AST_SUBQUERY_SCALAR;
}

/* Reads the parentheses after IN, ANY or ALL. A subquery alone in them stands for its rows, unless
 * it has parentheses of its own and the dialect may take that for a list of one. */
static AstExpr *read_candidates(Cursor *c, Operation *operation) {
    AstExpr *candidates = syntax_parenthesised(c);
    if (!is_scalar_subquery(candidates))
        return candidates;
    if (candidates->parenthesised && !cursor_has(c, HAS_IN_DOUBLE_PARENTHESES))
        operation->ungrouped = true;
    candidates->subquery = AST_SUBQUERY_ROWS;
    return candidates;
}

/* IN (item, ...) | IN (query) | IN UNNEST(array) | IN array */
static void read_in(Cursor *c, Operation *operation) {
    AstExpr *node = operation->node;
    if (cursor_accept(c, KW_UNNEST)) {
        rename_operator(node, AST_OP_OTHER, STR("in unnest"));
        syntax_add(c, node, syntax_parenthesised(c));
        return;
    }
    if (!cursor_at(c, '(') && cursor_has(c, HAS_IN_WITHOUT_PARENTHESES)) {
        node->op = AST_OP_OTHER;
        read_right_operand(c, operation);
        return;
    }
    AstExpr *candidates = read_candidates(c, operation);
    if (candidates->kind == AST_OPERATOR && candidates->op == AST_OP_ROW &&
        !candidates->parenthesised) {
        for (size_t i = 0; i < candidates->args.len; i++)
            syntax_add(c, node, candidates->args.items[i]);
        return;
    }
    if (candidates->kind == AST_SUBQUERY && candidates->subquery == AST_SUBQUERY_ROWS)
        node->op = AST_OP_IN_QUERY;
    syntax_add(c, node, candidates);
}

static bool at_quantifier(const Cursor *c, GrammarLevel level) {
    return (cursor_at(c, KW_ANY) || cursor_at(c, KW_SOME) || cursor_at(c, KW_ALL)) &&
           (cursor_sees(c, 1, '(') || cursor_sees(c, 1, KW_UNNEST)) &&
           (level == LEVEL_LIKE || cursor_has(c, HAS_QUANTIFIED_COMPARISONS));
}

/* (ANY | SOME | ALL) [UNNEST] (...). Dialects differ on whether a NOT before the operator negates
 * each test or the whole, so it stays in the name. */
static void read_quantified(Cursor *c, Operation *operation) {
    AstExpr *node = operation->node;
    const char *quantifier = cursor_advance(c)->keyword == KW_ALL ? "all" : "any";
    const char *unnest = cursor_accept(c, KW_UNNEST) ? " unnest" : "";
    rename_operator(node, AST_OP_OTHER,
                    str_format(c->out, "%s%.*s %s%s", operation->negated ? "not " : "",
                               STR_ARG(node->text), quantifier, unnest));
    operation->negated = false;
    syntax_add(c, node, read_candidates(c, operation));
}

static void read_collation(Cursor *c, Operation *operation) {
    const Token *first = c->token;
    if (first->kind == TOKEN_STRING)
        cursor_advance(c);
    else
        syntax_path(c);
    syntax_add(c, operation->node, syntax_word(c, cursor_text_since(c, first), first->at));
}

/* Reads what follows the operator's first token. */
static void read_operands(Cursor *c, Operation *operation, Keyword keyword) {
    switch (keyword) {
    case KW_OR:
    case KW_AND:
        do
            read_right_operand(c, operation);
        while (cursor_accept(c, keyword));
        return;
    case KW_ISNULL:
    case KW_NOTNULL:
        return;
    case KW_IS:
        read_is(c, operation);
        return;
    case KW_BETWEEN:
        read_between(c, operation);
        return;
    case KW_IN:
        read_in(c, operation);
        return;
    case KW_COLLATE:
        read_collation(c, operation);
        return;
    case KW_AT:
        if (cursor_accept_words(c, "local")) {
            operation->node->text = STR("at local");
            return;
        }
        cursor_expect_words(c, "time zone");
        break;
    case KW_SIMILAR:
        cursor_expect_words(c, "to");
        break;
    case KW_OPERATOR: {
        const Token *first = c->token - 1;
        syntax_skip(c);
        operation->node->text = cursor_text_since(c, first);
        break;
    }
    default:
        break;
    }
    if (at_quantifier(c, operation->level))
        read_quantified(c, operation);
    else
        read_right_operand(c, operation);
    if (operation->level == LEVEL_LIKE && cursor_accept_words(c, "escape"))
        read_right_operand(c, operation);
}

static AstExpr *read_infix(Cursor *c, Operand left, GrammarLevel level) {
    Operation operation = {.level = level, .negated = cursor_accept(c, KW_NOT)};
    const Token *token = cursor_advance(c);
    Keyword keyword = token->keyword;
    if (keyword == KW_NULL) {
        keyword = KW_NOTNULL;
        operation.negated = false;
    }
    const Infix *infix = &infixes[keyword];
    Str text = infix->text ? str_from(infix->text) : token_source(c->text, token);
    operation.node = syntax_operator(c, infix->op, text, left.expr->at);
    add_operand(c, &operation, left);
    read_operands(c, &operation, keyword);
    if (operation.ungrouped)
        mark_ungrouped(c, operation.node);
    cursor_grow(c);
    if (!operation.negated)
        return operation.node;
    cursor_grow(c);
    return syntax_apply(c, AST_OP_NOT, STR("not"), operation.node, NULL);
}

/* The level of the prefix operator that is next, if one is. */
static GrammarLevel prefix_level(const Cursor *c) {
    switch (c->token->keyword) {
    case KW_NOT:
        return LEVEL_NOT;
    case '!':
        return cursor_has(c, HAS_BANG_AS_NOT) ? LEVEL_NOT : LEVEL_NONE;
    case '+':
    case '-':
        return LEVEL_SIGN;
    case '~':
    case '@':
        return LEVEL_PREFIX;
    default:
        return is_user_operator(c->token) ? LEVEL_PREFIX : LEVEL_NONE;
    }
}

static Operand read_prefixed(Cursor *c) {
    GrammarLevel level = prefix_level(c);
    if (c->grammar->power[level] == 0)
        return (Operand){syntax_primary(c), LEVEL_NONE};
    const Token *token = cursor_advance(c);
    AstExpr *node = syntax_operator(c, AST_OP_OTHER, token_source(c->text, token), token->at);
    if (level == LEVEL_NOT)
        rename_operator(node, AST_OP_NOT, STR("not"));
    else if (token->keyword == '-')
        node->op = AST_OP_NEGATE;
    Operation operation = {node, level};
    read_right_operand(c, &operation);
    if (operation.ungrouped)
        mark_ungrouped(c, node);
    return (Operand){node, level == LEVEL_PREFIX ? level : LEVEL_NONE};
}

static Operand climb(Cursor *c, unsigned least_power) {
    uint32_t entered = cursor_enter(c);
    Operand left = read_prefixed(c);
    for (GrammarLevel level; c->grammar->power[level = next_level(c)] >= least_power;)
        left = (Operand){read_infix(c, left, level), level};
    cursor_leave(c, entered);
    return left;
}

AstExpr *syntax_operand(Cursor *c, GrammarLevel level) {
    return climb(c, c->grammar->power[level] + 1U).expr;
}

AstExpr *syntax_expression(Cursor *c) {
    return syntax_operand(c, LEVEL_NONE);
}

void syntax_expressions(Cursor *c, AstExprVec *list) {
    do
        vec_push(c->out, list, syntax_expression(c));
    while (cursor_next_item(c));
}
