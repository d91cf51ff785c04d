#include "project/plain/mentions.h"

#include "base/map.h"
#include "sql/token.h"

typedef struct Scope {
    Map ctes;
    struct Scope *outer;
} Scope;

typedef struct {
    Arena *out, *scratch;
    const Dialect *dialect;
    Scope *scope;
    Mentions found;
} Walk;

static void walk_expr(Walk *walk, const AstExpr *expr);
static void walk_query(Walk *walk, const AstQuery *query);

static void add_part(Arena *out, const Dialect *dialect, Mention *mention, Str text, bool quoted) {
    Str name = str_copy(out, text);
    Str key = dialect_table_key(out, dialect, name, quoted);
    vec_push(out, &mention->names, name);
    vec_push(out, &mention->keys, key);
}

Mention mention_of(Arena *out, const Dialect *dialect, const AstNameVec *path) {
    Mention mention = {.at = path->len > 0 ? path->items[0].at : 0};
    for (size_t i = 0; i < path->len; i++)
        add_part(out, dialect, &mention, path->items[i].text, path->items[i].quoted);
    return mention;
}

static Str cte_key(Walk *walk, AstName name) {
    return dialect_column_key(walk->scratch, walk->dialect, name.text, name.quoted);
}

static void add_table(Walk *walk, const AstNameVec *path) {
    for (const Scope *scope = walk->scope; scope && path->len == 1; scope = scope->outer)
        if (map_find(&scope->ctes, cte_key(walk, path->items[0])))
            return;
    vec_push(walk->out, &walk->found.reads, mention_of(walk->out, walk->dialect, path));
}

static void walk_exprs(Walk *walk, const AstExprVec *exprs) {
    for (size_t i = 0; i < exprs->len; i++)
        walk_expr(walk, exprs->items[i]);
}

static void walk_items(Walk *walk, const AstItemVec *items) {
    for (size_t i = 0; i < items->len; i++)
        walk_expr(walk, items->items[i].expr);
}

static void walk_order(Walk *walk, const AstOrderVec *order) {
    for (size_t i = 0; i < order->len; i++)
        walk_expr(walk, order->items[i].expr);
}

static void walk_opaque(Walk *walk, const AstOpaque *opaque) {
    for (size_t i = 0; opaque && i < opaque->queries.len; i++)
        walk_query(walk, opaque->queries.items[i]);
}

static void walk_opaques(Walk *walk, const AstOpaqueVec *opaques) {
    for (size_t i = 0; i < opaques->len; i++)
        walk_opaque(walk, opaques->items[i]);
}

static void walk_window(Walk *walk, const AstWindow *window) {
    if (!window)
        return;
    walk_exprs(walk, &window->partition);
    walk_order(walk, &window->order);
    walk_expr(walk, window->start.offset);
    walk_expr(walk, window->end.offset);
}

static void walk_expr(Walk *walk, const AstExpr *expr) {
    if (!expr)
        return;
    walk_exprs(walk, &expr->args);
    switch (expr->kind) {
    case AST_STAR:
        walk_items(walk, &expr->star->replace);
        break;
    case AST_CALL:
        walk_order(walk, &expr->call->order);
        walk_order(walk, &expr->call->within_group);
        walk_expr(walk, expr->call->limit);
        walk_expr(walk, expr->call->filter);
        walk_window(walk, expr->call->over);
        break;
    case AST_SUBQUERY:
        walk_query(walk, expr->query);
        break;
    case AST_OPAQUE:
        walk_opaque(walk, expr->opaque);
        break;
    case AST_NAME:
    case AST_LITERAL:
    case AST_OPERATOR:
    case AST_CAST:
    case AST_FIELD:
    case AST_LAMBDA:
    case AST_NAMED:
    case AST_WORD:
    case AST_PARAMETER:
        break;
    }
}

static void walk_pivot(Walk *walk, const AstPivot *pivot) {
    walk_items(walk, &pivot->aggregates);
    for (size_t i = 0; i < pivot->keys.len; i++) {
        walk_expr(walk, pivot->keys.items[i].key);
        walk_items(walk, &pivot->keys.items[i].values);
        walk_query(walk, pivot->keys.items[i].query);
    }
    walk_exprs(walk, &pivot->group);
    walk_expr(walk, pivot->default_on_null);
}

static void walk_from(Walk *walk, const AstFrom *from) {
    if (!from)
        return;
    walk_from(walk, from->input);
    switch (from->kind) {
    case AST_FROM_TABLE:
        add_table(walk, &from->path);
        break;
    case AST_FROM_QUERY:
        walk_query(walk, from->query);
        break;
    case AST_FROM_FUNCTION:
        walk_expr(walk, from->function);
        break;
    case AST_FROM_JOIN:
        walk_from(walk, from->join->left);
        walk_from(walk, from->join->right);
        walk_expr(walk, from->join->on);
        walk_expr(walk, from->join->match_condition);
        break;
    case AST_FROM_PIVOT:
        walk_pivot(walk, from->pivot);
        break;
    case AST_FROM_UNPIVOT:
        for (size_t i = 0; i < from->unpivot->entries.len; i++)
            walk_exprs(walk, &from->unpivot->entries.items[i].columns);
        break;
    case AST_FROM_OPAQUE:
        walk_opaque(walk, from->opaque);
        break;
    case AST_FROM_NESTED:
        break;
    }
}

static void walk_groups(Walk *walk, const AstGroupVec *groups) {
    for (size_t i = 0; i < groups->len; i++) {
        walk_expr(walk, groups->items[i].expr);
        walk_groups(walk, &groups->items[i].items);
    }
}

static void walk_select(Walk *walk, const AstSelect *select) {
    walk_exprs(walk, &select->distinct_on);
    walk_items(walk, &select->items);
    walk_from(walk, select->from);
    walk_expr(walk, select->where);
    walk_groups(walk, &select->group);
    walk_expr(walk, select->having);
    for (size_t i = 0; i < select->windows.len; i++)
        walk_window(walk, select->windows.items[i]);
    walk_expr(walk, select->qualify);
    walk_opaques(walk, &select->opaque);
}

/* Opens `scope`. Only under RECURSIVE is a CTE visible before its definition ends. */
static void enter_with(Walk *walk, const AstWith *with, Scope *scope) {
    if (with->ctes.len == 0)
        return;
    scope->outer = walk->scope;
    walk->scope = scope;
    bool all_visible = with->recursive && dialect_in(walk->dialect, IN_POSTGRES | IN_BIGQUERY);
    for (size_t i = 0; all_visible && i < with->ctes.len; i++)
        map_add(walk->scratch, &scope->ctes, cte_key(walk, with->ctes.items[i].name));
    for (size_t i = 0; i < with->ctes.len; i++) {
        const AstCte *cte = &with->ctes.items[i];
        const AstQuery *body = cte->query;
        walk->found.writes_in_cte |= body->kind == AST_QUERY_OPAQUE && !body->inner;
        if (with->recursive && body->kind == AST_QUERY_SET)
            map_add(walk->scratch, &scope->ctes, cte_key(walk, cte->name));
        walk_query(walk, body);
        walk_opaque(walk, cte->opaque);
        map_add(walk->scratch, &scope->ctes, cte_key(walk, cte->name));
    }
}

static void walk_query(Walk *walk, const AstQuery *query) {
    if (!query)
        return;
    Scope scope = {0};
    Scope *outer = walk->scope;
    enter_with(walk, &query->with, &scope);
    if (query->select)
        walk_select(walk, query->select);
    for (size_t i = 0; query->set && i < query->set->branches.len; i++)
        walk_query(walk, query->set->branches.items[i]);
    walk_exprs(walk, &query->rows);
    walk_query(walk, query->inner);
    walk_opaque(walk, query->opaque);
    walk_order(walk, &query->order);
    walk_expr(walk, query->limit);
    walk_expr(walk, query->offset);
    walk_opaques(walk, &query->trailing);
    walk->scope = outer;
}

Mentions mentions_in_statement(Arena *out, Arena *scratch, const Dialect *dialect,
                               const Statement *statement) {
    Walk walk = {out, scratch, dialect};
    Scope scope = {0};
    enter_with(&walk, &statement->with, &scope);
    walk_query(&walk, statement->query);
    walk_from(&walk, statement->from);
    walk_expr(&walk, statement->where);
    for (size_t i = 0; i < statement->actions.len; i++) {
        const StatementAction *action = &statement->actions.items[i];
        walk_expr(&walk, action->condition);
        walk_query(&walk, action->query);
        for (size_t j = 0; j < action->assignments.len; j++) {
            walk_exprs(&walk, &action->assignments.items[j].targets);
            walk_expr(&walk, action->assignments.items[j].value);
        }
    }
    return walk.found;
}

/* In backticks, one name may hold a whole path. */
static void add_token(Arena *out, const Dialect *dialect, Mention *mention, Str text, bool quoted) {
    if (quoted)
        text = str_slice(text, 1, text.len - 1);
    while (text.len > 0 && dialect_in(dialect, IN_BIGQUERY))
        add_part(out, dialect, mention, str_take_until(&text, '.'), quoted);
    if (text.len > 0)
        add_part(out, dialect, mention, text, quoted);
}

MentionVec mentions_in_tokens(Arena *out, Arena *scratch, const Dialect *dialect, Str text) {
    TokenVec tokens = token_scan(scratch, dialect, text);
    MentionVec mentions = {0};
    Mention mention = {0};
    for (size_t i = 0; i < tokens.len; i++) {
        Token token = tokens.items[i];
        Str written = str_slice(text, token.at, token.at + token.len);
        bool is_name = token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED;
        if (is_name)
            add_token(out, dialect, &mention, written, token.kind == TOKEN_QUOTED);
        bool goes_on =
            is_name ? str_starts_with(str_slice(text, tokens.items[i + 1].at, text.len), STR("."))
                    : str_is(written, ".");
        if (!goes_on && mention.keys.len > 0) {
            vec_push(out, &mentions, mention);
            mention = (Mention){0};
        }
    }
    return mentions;
}
