#include "sql/script.h"

#include "sql/parse/syntax.h"

static const struct {
    const char *verb;
    void (*read)(Cursor *);
    bool follows_with;
} readers[] = {
    {"create", syntax_create},       {"alter", syntax_alter},
    {"drop", syntax_drop},           {"truncate", syntax_truncate},
    {"insert", syntax_insert, true}, {"update", syntax_update, true},
    {"delete", syntax_delete, true}, {"merge", syntax_merge, true},
};

/* Words that go on from a statement's verb to say what sort of statement it is. */
static const char object_words[] =
    "table|view|materialized|temporary|temp|unique|index|schema|database|function|procedure|"
    "aggregate|trigger|sequence|type|domain|extension|role|user|policy|rule|server|foreign|"
    "external|column|constraint|on|analyze|transaction|stage|task|stream|macro|unlogged|transient";

/* Sets the keywords and target that the statement's first words make evident. */
static void describe(Cursor c, Statement *statement) {
    bool names_nothing =
        cursor_at_words(&c, "select|with|begin|end|start|if|loop|while|repeat|for|case|do");
    const Token *verb = cursor_advance(&c);
    Str source = token_source(c.text, verb);
    if (verb->kind == TOKEN_COMMAND && source.ptr[0] == '\\')
        statement->keywords = str_trim(str_take_until(&source, ' '));
    if (verb->kind != TOKEN_WORD)
        return;
    statement->keywords = cursor_words_since(&c, verb);
    if (names_nothing)
        return;
    bool grants = str_is(statement->keywords, "grant") || str_is(statement->keywords, "revoke");
    bool on_table = grants; /* the name that matters comes after ON */
    cursor_accept_words(&c, "or replace");
    const Token *first = c.token;
    while (!grants && !cursor_sees(&c, 1, '.') && cursor_at_words(&c, object_words)) {
        on_table |=
            cursor_at_words(&c, "index|trigger|policy") && str_is(statement->keywords, "create");
        if (on_table && cursor_at(&c, KW_ON))
            break;
        cursor_advance(&c);
    }
    if (c.token > first)
        statement->keywords = str_format(c.out, "%.*s %.*s", STR_ARG(statement->keywords),
                                         STR_ARG(cursor_words_since(&c, first)));
    while (on_table && c.token < c.end && !cursor_accept(&c, KW_ON))
        cursor_advance(&c);
    while (cursor_accept_words(&c, "if exists|if not exists|into|from|only|table|concurrently|"
                                   "verbose|full"))
        continue;
    if (!syntax_at_name(&c) || (on_table && cursor_at_words(&c, "schema|database|function")))
        return;
    AstNameVec target = syntax_table_path(&c);
    if (!cursor_failed(&c))
        statement->target = target;
}

static void read_statement(Cursor *c) {
    Statement *statement = c->statement;
    AstWith with = syntax_with(c);
    for (size_t i = 0; i < COUNTOF(readers); i++) {
        if (with.ctes.len > 0 && !readers[i].follows_with)
            continue;
        if (cursor_accept_words(c, readers[i].verb)) {
            if (with.ctes.len > 0)
                statement->keywords = str_from(readers[i].verb);
            statement->with = with;
            readers[i].read(c);
            return;
        }
    }
    if (with.ctes.len > 0 || cursor_at(c, '(') || syntax_sees_query(c, 0)) {
        statement->kind = STATEMENT_QUERY;
        statement->target = (AstNameVec){0};
        statement->query = syntax_query_after(c, with, NULL);
    } else if (c->token->kind != TOKEN_WORD && c->token->kind != TOKEN_COMMAND) {
        cursor_fail_expecting(c, "a statement");
    }
}

/* An unclosed quote hides the rest of the file, even in a statement that is not read. */
static void reject_invalid_tokens(Cursor *c) {
    while (c->token < c->end && c->token->kind != TOKEN_INVALID)
        c->token++;
    if (c->token < c->end)
        cursor_fail_expecting(c, "a token");
}

static Statement parse_statement(Cursor c, Arena *scratch) {
    Statement outline = {STATEMENT_OTHER, c.token->at, c.end[-1].at + c.end[-1].len};
    outline.hash = hash_str(token_normalise(scratch, c.dialect, c.text, c.token, c.end));
    describe(c, &outline);
    Statement statement = outline;
    c.statement = &statement;
    read_statement(&c);
    if (statement.kind == STATEMENT_OTHER) {
        statement = outline;
        reject_invalid_tokens(&c);
    } else if (c.token < c.end) {
        bool starts_another = cursor_at_words(&c, "select|create|insert|update|delete|drop|alter");
        cursor_fail_expecting(&c, starts_another ? "a semicolon" : "the end of the statement");
    } else {
        statement.options = buf_str(&c.options);
    }
    if (!cursor_failed(&c))
        return statement;
    outline.kind = STATEMENT_FAILED;
    outline.error = c.error;
    outline.error_at = c.error_at;
    if (statement.target.len > 0 && statement.target.items[0].at < c.error_at)
        outline.target = statement.target;
    return outline;
}

/* Whether the statement is of a kind in which BEGIN ... END holds semicolons. */
static bool may_hold_blocks(const Cursor *c) {
    if (cursor_at_words(c, "begin"))
        return cursor_has(c, HAS_SCRIPT_BLOCKS) && !cursor_sees(c, 1, ';') &&
               !cursor_match(c, 1, "transaction|work|name");
    if (cursor_at_words(c, "if|loop|while|repeat|for|case"))
        return cursor_has(c, HAS_SCRIPT_BLOCKS);
    size_t lead = cursor_match(c, 0, "create or replace|create");
    return lead > 0 && cursor_match(c, lead, "function|procedure|task");
}

/* Moves to the first semicolon outside any block. False if a block is never closed. */
static bool skip_blocks(Cursor *c) {
    size_t depth = 0;
    size_t open_cases = 0; /* of expressions, in which THEN starts no statement */
    bool starts_statement = true;
    while (c->token < c->end && (depth > 0 || !cursor_at(c, ';'))) {
        bool opens_body = cursor_at(c, ';') ||
                          (open_cases == 0 && cursor_at_words(c, "begin|then|else|do|loop|repeat"));
        if (cursor_accept(c, KW_END)) {
            if (open_cases > 0) {
                open_cases--;
            } else {
                depth -= depth > 0;
                cursor_accept_words(c, "if|loop|while|repeat|for|case");
            }
        } else {
            if (cursor_at_words(c, "begin"))
                depth += !cursor_sees(c, 1, ';') && !cursor_match(c, 1, "transaction|work");
            else if (starts_statement)
                depth += cursor_at_words(c, "if|loop|while|repeat|for|case");
            else
                open_cases += cursor_at(c, KW_CASE);
            cursor_advance(c);
        }
        starts_statement = opens_body;
    }
    return depth == 0;
}

/* Moves to the token after the statement. Once a block proves unclosed, `trust_blocks` is cleared,
 * so that the rest of the file is not searched again for each statement. */
static void skip_statement(Cursor *c, bool *trust_blocks) {
    if (c->token->kind == TOKEN_COMMAND) {
        cursor_advance(c);
        return;
    }
    if (*trust_blocks && may_hold_blocks(c)) {
        const Token *first = c->token;
        *trust_blocks = skip_blocks(c);
        if (*trust_blocks)
            return;
        c->token = first;
    }
    while (c->token < c->end && !cursor_at(c, ';') && c->token->kind != TOKEN_COMMAND)
        c->token++;
}

/* Counts lines and columns on from the last error, so that many errors cost one pass. */
static void place_errors(Str text, StatementVec *statements) {
    Place place = {.line = 1, .column = 1};
    uint32_t counted = 0;
    for (size_t i = 0; i < statements->len; i++) {
        Statement *statement = &statements->items[i];
        if (statement->kind != STATEMENT_FAILED)
            continue;
        Str between = str_slice(text, counted, statement->error_at);
        Place step = place_at((Str){0}, between, between.len);
        place.column = step.line > 1 ? step.column : place.column + step.column - 1;
        place.line += step.line - 1;
        counted = statement->error_at;
        statement->error.place = place;
    }
}

StatementVec script_parse(Arena *out, const Dialect *dialect, Str text) {
    Arena *scratch = arena_new();
    TokenVec tokens = token_scan(scratch, dialect, text);
    Cursor file = cursor_start(out, dialect, text, tokens.items, &vec_last(&tokens));
    StatementVec statements = {0};
    bool trust_blocks = true;
    while (file.token < file.end) {
        if (cursor_accept(&file, ';'))
            continue;
        const Token *first = file.token;
        skip_statement(&file, &trust_blocks);
        /* For as long as the statement is read, the token after it is the end. */
        Token *end = &tokens.items[file.token - tokens.items];
        Token after = *end;
        *end = (Token){.at = end[-1].at + end[-1].len, .kind = TOKEN_END};
        Statement statement =
            parse_statement(cursor_start(out, dialect, text, first, end), scratch);
        vec_push(out, &statements, statement);
        *end = after;
    }
    arena_free(scratch);
    place_errors(text, &statements);
    return statements;
}
