/* define.c - CREATE, ALTER, DROP and TRUNCATE, of tables and views.
 *
 * On any other kind of object these leave the statement a STATEMENT_OTHER. */
#include "sql/parse/syntax.h"

/* Words such as TEMPORARY and MATERIALIZED, before TABLE or VIEW. */
static void read_modifiers(Cursor *c) {
    Statement *statement = c->statement;
    for (const Token *first = c->token;; first = c->token) {
        if (cursor_accept_words(c, "temporary|temp|volatile"))
            statement->temporary = true;
        else if (cursor_accept_words(c, "materialized"))
            statement->materialized = true;
        else if (cursor_accept_words(c, "global|local|transient|unlogged|secure|recursive|external|"
                                        "foreign|dynamic|iceberg|hybrid|streaming|live|snapshot|"
                                        "or alter|or refresh"))
            syntax_keep_options(c, first);
        else
            return;
    }
}

static bool accept_table_or_view(Cursor *c) {
    return !cursor_at_words(c, "table function") && cursor_accept_words(c, "table|view");
}

static void skip_to_item_end(Cursor *c) {
    while (c->token < c->end && !cursor_at(c, ',') && !cursor_at(c, ')'))
        syntax_skip(c);
}

static bool at_table_constraint(const Cursor *c) {
    return cursor_at_words(c, "constraint|primary key|foreign key|exclude using|unique nulls") ||
           (cursor_sees(c, 1, '(') && cursor_at_words(c, "unique|check|exclude"));
}

/* name [type] [constraints] */
static StatementColumn read_column(Cursor *c) {
    StatementColumn column = {.name = syntax_label(c)};
    if (syntax_at_name(c) && !cursor_at_words(c, "default|primary|comment|options|references|check|"
                                                 "constraint|unique|generated|masking|with|encode"))
        column.type = syntax_type(c);
    const Token *first = c->token;
    skip_to_item_end(c);
    column.constraints = cursor_text_since(c, first);
    return column;
}

static void read_like(Cursor *c) {
    vec_push(c->out, &c->statement->like, syntax_table_path(c));
}

/* (column | constraint | LIKE table, ...) */
static void read_table_elements(Cursor *c) {
    cursor_expect(c, '(');
    for (bool more = !cursor_at(c, ')'); more; more = cursor_next_column(c)) {
        const Token *first = c->token;
        if (cursor_accept(c, KW_LIKE)) {
            read_like(c);
        } else if (!at_table_constraint(c)) {
            vec_push(c->out, &c->statement->columns, read_column(c));
            continue;
        }
        skip_to_item_end(c);
        syntax_keep_options(c, first);
    }
    cursor_expect(c, ')');
}

static bool at_defining_query(const Cursor *c) {
    return cursor_at(c, KW_SELECT) ||
           (cursor_at(c, KW_AS) && (syntax_sees_query(c, 1) || cursor_sees(c, 1, '(')));
}

/* All between the columns and the query. */
static void read_table_options(Cursor *c) {
    const Token *first = c->token;
    while (c->token < c->end && !at_defining_query(c)) {
        bool copies = c->token == first && !cursor_at_words(c, "copy grants|copy tags") &&
                      cursor_accept_words(c, "copy");
        if (copies || cursor_accept_words(c, "clone")) {
            c->statement->clone = true;
            read_like(c);
        } else if (cursor_accept_words(c, "like|partition of")) {
            read_like(c);
        } else if (cursor_accept_words(c, "inherits")) {
            cursor_expect(c, '(');
            do
                read_like(c);
            while (cursor_next_item(c));
            cursor_expect(c, ')');
        } else {
            syntax_skip(c);
        }
    }
    syntax_keep_options(c, first);
}

/* CREATE [OR REPLACE] modifiers (TABLE | VIEW) [IF NOT EXISTS] name [(...)] options [AS query] */
void syntax_create(Cursor *c) {
    Statement *statement = c->statement;
    statement->or_replace = cursor_accept_words(c, "or replace");
    read_modifiers(c);
    bool is_table = cursor_at(c, KW_TABLE);
    if (!accept_table_or_view(c))
        return;
    statement->kind = is_table ? STATEMENT_CREATE_TABLE : STATEMENT_CREATE_VIEW;
    statement->if_exists = cursor_accept_words(c, "if not exists");
    statement->target = syntax_table_path(c);
    if (cursor_at(c, '('))
        read_table_elements(c);
    read_table_options(c);
    if (c->token == c->end && is_table)
        return;
    if (!cursor_at(c, KW_SELECT))
        cursor_expect(c, KW_AS);
    statement->query = syntax_query(c);
    if (cursor_at(c, KW_WITH))
        syntax_keep_rest(c);
}

static void add_alteration(Cursor *c, StatementAlteration alteration, const Token *first) {
    skip_to_item_end(c);
    alteration.text = cursor_text_since(c, first);
    vec_push(c->out, &c->statement->alterations, alteration);
}

static bool at_alter_verb(const Cursor *c) {
    return cursor_at_words(c, "add|drop|alter|modify|change|rename|set|reset|owner|validate|enable|"
                              "disable|cluster|replica|inherit|no|force");
}

/* The columns after ADD or DROP. One verb may serve several, with or without parentheses. */
static void read_added_or_dropped(Cursor *c, StatementAlterKind kind, const Token *first) {
    cursor_accept_words(c, "column|columns");
    cursor_accept_words(c, "if not exists|if exists");
    bool listed = cursor_accept(c, '(');
    for (;; first = c->token) {
        StatementAlteration alteration = {kind};
        if (kind == STATEMENT_ADD_COLUMN)
            alteration.column = read_column(c);
        else
            alteration.column.name = syntax_label(c);
        add_alteration(c, alteration, first);
        Cursor next = *c;
        if (!cursor_accept(&next, ',') || (!listed && at_alter_verb(&next)))
            break;
        cursor_advance(c);
        cursor_accept_words(c, "column");
    }
    if (listed)
        cursor_expect(c, ')');
}

/* RENAME TO table | RENAME [COLUMN] name TO name */
static StatementAlteration read_rename(Cursor *c) {
    StatementAlteration alteration = {STATEMENT_RENAME_TABLE};
    if (cursor_at_words(c, "constraint"))
        return (StatementAlteration){STATEMENT_ALTER_OTHER};
    if (!cursor_accept_words(c, "to")) {
        alteration.kind = STATEMENT_RENAME_COLUMN;
        cursor_accept_words(c, "column");
        cursor_accept_words(c, "if exists");
        alteration.column.name = syntax_label(c);
        cursor_expect_words(c, "to");
    }
    alteration.new_name = syntax_table_path(c);
    return alteration;
}

/* [COLUMN] name [SET DATA] TYPE type [USING value]. Snowflake may leave out the word TYPE. */
static StatementAlteration read_retype(Cursor *c) {
    StatementAlteration alteration = {STATEMENT_ALTER_OTHER};
    cursor_accept_words(c, "column");
    cursor_accept_words(c, "if exists");
    if (!cursor_sees_label(c, 0))
        return alteration;
    AstName name = syntax_label(c);
    bool bare_type = cursor_has(c, HAS_BARE_RETYPE) && syntax_at_name(c) &&
                     !cursor_at_words(c, "set|unset|drop|comment");
    if (!cursor_accept_words(c, "set data type|type") && !bare_type)
        return alteration;
    alteration.kind = STATEMENT_RETYPE_COLUMN;
    alteration.column = (StatementColumn){name, syntax_type(c)};
    if (cursor_accept(c, KW_COLLATE))
        syntax_skip(c);
    if (cursor_accept(c, KW_USING))
        alteration.using = syntax_expression(c);
    return alteration;
}

static void read_alteration(Cursor *c) {
    const Token *first = c->token;
    bool adds = cursor_accept_words(c, "add");
    if (adds || cursor_accept_words(c, "drop")) {
        if (at_table_constraint(c) ||
            cursor_at_words(c, "partition|if exists partition|if not exists partition|row access|"
                               "all row access|search optimization|clustering key|row filter"))
            add_alteration(c, (StatementAlteration){STATEMENT_ALTER_OTHER}, first);
        else
            read_added_or_dropped(c, adds ? STATEMENT_ADD_COLUMN : STATEMENT_DROP_COLUMN, first);
    } else if (cursor_accept_words(c, "rename")) {
        add_alteration(c, read_rename(c), first);
    } else if (cursor_accept_words(c, "alter|modify|change")) {
        add_alteration(c, read_retype(c), first);
    } else if (cursor_at(c, KW_AS)) {
        cursor_fail(c, "ALTER VIEW ... AS is not supported");
    } else {
        add_alteration(c, (StatementAlteration){STATEMENT_ALTER_OTHER}, first);
    }
}

/* ALTER (TABLE | VIEW) [IF EXISTS] [ONLY] name alteration, ... */
void syntax_alter(Cursor *c) {
    read_modifiers(c);
    if (!accept_table_or_view(c))
        return;
    c->statement->kind = STATEMENT_ALTER;
    c->statement->if_exists = cursor_accept_words(c, "if exists");
    syntax_target(c);
    do
        read_alteration(c);
    while (cursor_accept(c, ','));
}

static void read_targets(Cursor *c) {
    Statement *statement = c->statement;
    statement->if_exists = cursor_accept_words(c, "if exists");
    do {
        syntax_target(c);
        vec_push(c->out, &statement->targets, statement->target);
    } while (cursor_accept(c, ','));
    statement->target = statement->targets.items[0];
    syntax_keep_rest(c);
}

void syntax_drop(Cursor *c) {
    read_modifiers(c);
    if (!accept_table_or_view(c))
        return;
    c->statement->kind = STATEMENT_DROP;
    read_targets(c);
}

void syntax_truncate(Cursor *c) {
    c->statement->kind = STATEMENT_TRUNCATE;
    cursor_accept(c, KW_TABLE);
    read_targets(c);
}
