/* modify.c - INSERT, UPDATE, DELETE and MERGE. */
#include "sql/parse/syntax.h"

void syntax_target(Cursor *c) {
    const Token *first = c->token;
    cursor_accept(c, KW_ONLY);
    syntax_keep_options(c, first);
    c->statement->target = syntax_table_path(c);
}

static void read_aliased_target(Cursor *c) {
    syntax_target(c);
    c->statement->alias = syntax_alias(c);
}

static void read_returning(Cursor *c) {
    if (cursor_at(c, KW_RETURNING))
        syntax_keep_rest(c);
}

static AstExpr *read_where(Cursor *c) {
    return cursor_accept(c, KW_WHERE) ? syntax_expression(c) : NULL;
}

/* SET * | SET (target | (target, ...)) = value, ... */
static void read_assignments(Cursor *c, StatementAction *action) {
    action->verb = STATEMENT_DO_UPDATE;
    cursor_expect(c, KW_SET);
    action->all_columns = cursor_accept(c, '*');
    for (bool more = !action->all_columns; more; more = cursor_next_item(c)) {
        StatementAssignment assignment = {0};
        AstExpr *target = syntax_primary(c);
        if (target->kind == AST_OPERATOR && target->op == AST_OP_ROW)
            assignment.targets = target->args;
        else
            vec_push(c->out, &assignment.targets, target);
        cursor_expect(c, '=');
        assignment.value =
            cursor_at(c, KW_DEFAULT) ? syntax_literal(c, AST_DEFAULT) : syntax_expression(c);
        vec_push(c->out, &action->assignments, assignment);
    }
}

/* (a, b). A qualifier, which MERGE allows on these names, can only be the target. */
static void read_insert_columns(Cursor *c, StatementAction *action) {
    if (!cursor_at(c, '(') || syntax_sees_query(c, 1) || cursor_sees(c, 1, '('))
        return;
    cursor_advance(c);
    do {
        if (c->statement->kind == STATEMENT_MERGE && cursor_sees(c, 1, '.'))
            c->token += 2;
        vec_push(c->out, &action->columns, syntax_label(c));
    } while (cursor_next_item(c));
    cursor_expect(c, ')');
}

/* [(columns)] [BY NAME] [OVERRIDING ...] (DEFAULT VALUES | query) */
static void read_inserted_rows(Cursor *c, StatementAction *action) {
    action->verb = STATEMENT_DO_INSERT;
    cursor_accept_words(c, "by position");
    read_insert_columns(c, action);
    action->all_columns = cursor_accept_words(c, "by name");
    const Token *first = c->token;
    if (cursor_accept_words(c, "replace where"))
        syntax_expression(c);
    cursor_accept_words(c, "overriding system value|overriding user value");
    syntax_keep_options(c, first);
    if (cursor_accept_words(c, "default values"))
        return;
    /* BigQuery has VALUES only here, so there it is no keyword. */
    bool is_values = !cursor_at(c, KW_VALUES) && cursor_at_words(c, "values");
    action->query = is_values ? syntax_values(c) : syntax_query(c);
}

/* [(key, ...) [WHERE ...] | ON CONSTRAINT name] DO (NOTHING | UPDATE SET ... [WHERE ...]) */
static StatementAction read_on_conflict(Cursor *c) {
    StatementAction action = {STATEMENT_ON_CONFLICT, .verb = STATEMENT_DO_NOTHING};
    if (cursor_accept(c, '(')) {
        syntax_expressions(c, &action.conflict_keys);
        cursor_expect(c, ')');
    }
    const Token *first = c->token;
    while (c->token < c->end && !cursor_at_words(c, "do"))
        syntax_skip(c);
    syntax_keep_options(c, first);
    if (cursor_accept_words(c, "do nothing"))
        return action;
    cursor_expect_words(c, "do update");
    read_assignments(c, &action);
    action.condition = read_where(c);
    return action;
}

/* [OR REPLACE] [OVERWRITE] [INTO] [TABLE] name [AS alias] [PARTITION (...)] rows [ON CONFLICT ...]
 */
void syntax_insert(Cursor *c) {
    Statement *statement = c->statement;
    statement->kind = STATEMENT_INSERT;
    const Token *first = c->token;
    cursor_accept_words(c, "or replace|or ignore");
    syntax_keep_options(c, first);
    statement->overwrite = cursor_accept_words(c, "overwrite");
    if (cursor_at_words(c, "all|first when"))
        cursor_fail(c, "an INSERT into several tables is not supported");
    cursor_accept(c, KW_INTO);
    cursor_accept(c, KW_TABLE);
    syntax_target(c);
    if (cursor_at(c, KW_AS))
        statement->alias = syntax_alias(c);
    first = c->token;
    if (cursor_accept(c, KW_PARTITION))
        syntax_skip(c);
    syntax_keep_options(c, first);
    StatementAction insert = {STATEMENT_ALWAYS};
    read_inserted_rows(c, &insert);
    vec_push(c->out, &statement->actions, insert);
    if (cursor_accept_words(c, "on conflict"))
        vec_push(c->out, &statement->actions, read_on_conflict(c));
    read_returning(c);
}

/* name [alias] SET ... [FROM ...] [WHERE ...] */
void syntax_update(Cursor *c) {
    Statement *statement = c->statement;
    statement->kind = STATEMENT_UPDATE;
    read_aliased_target(c);
    StatementAction update = {STATEMENT_ALWAYS};
    read_assignments(c, &update);
    vec_push(c->out, &statement->actions, update);
    if (cursor_accept(c, KW_FROM))
        statement->from = syntax_from(c);
    statement->where = read_where(c);
    read_returning(c);
}

/* [FROM] name [alias] [USING ...] [WHERE ...] */
void syntax_delete(Cursor *c) {
    Statement *statement = c->statement;
    statement->kind = STATEMENT_DELETE;
    cursor_accept(c, KW_FROM);
    read_aliased_target(c);
    if (cursor_accept(c, KW_USING))
        statement->from = syntax_from(c);
    statement->where = read_where(c);
    read_returning(c);
}

/* [NOT] MATCHED [BY SOURCE | BY TARGET] [AND condition] THEN action, after WHEN. */
static StatementAction read_merge_action(Cursor *c) {
    StatementAction action = {STATEMENT_MATCHED};
    if (cursor_accept_words(c, "not matched by source"))
        action.when = STATEMENT_NOT_MATCHED_BY_SOURCE;
    else if (cursor_accept_words(c, "not matched by target|not matched"))
        action.when = STATEMENT_NOT_MATCHED;
    else
        cursor_expect_words(c, "matched");
    if (cursor_accept(c, KW_AND))
        action.condition = syntax_expression(c);
    cursor_expect(c, KW_THEN);
    if (cursor_accept_words(c, "update")) {
        action.verb = STATEMENT_DO_UPDATE;
        action.all_columns = cursor_accept_words(c, "all by name|by name");
        if (!action.all_columns)
            read_assignments(c, &action);
    } else if (cursor_accept_words(c, "insert")) {
        action.verb = STATEMENT_DO_INSERT;
        action.all_columns =
            cursor_accept(c, '*') || cursor_accept_words(c, "row|all by name|by name");
        if (!action.all_columns)
            read_inserted_rows(c, &action);
    } else {
        action.verb = cursor_at_words(c, "delete") ? STATEMENT_DO_DELETE : STATEMENT_DO_NOTHING;
        cursor_expect_words(c, "update|insert|delete|do nothing");
    }
    return action;
}

/* [INTO] name [alias] USING source ON condition WHEN... */
void syntax_merge(Cursor *c) {
    Statement *statement = c->statement;
    statement->kind = STATEMENT_MERGE;
    const Token *first = c->token;
    cursor_accept_words(c, "with schema evolution");
    syntax_keep_options(c, first);
    cursor_accept(c, KW_INTO);
    read_aliased_target(c);
    cursor_expect(c, KW_USING);
    statement->from = syntax_from(c);
    cursor_expect(c, KW_ON);
    statement->where = syntax_expression(c);
    cursor_expect(c, KW_WHEN);
    do
        vec_push(c->out, &statement->actions, read_merge_action(c));
    while (cursor_accept(c, KW_WHEN));
    read_returning(c);
}
