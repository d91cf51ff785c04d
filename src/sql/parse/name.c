/* name.c - names, paths, aliases and the extent of a type. */
#include "sql/parse/syntax.h"
#include "sql/parser.h"

bool syntax_at_name(const Cursor *c) {
    Keyword keyword = c->token->keyword;
    return cursor_sees_label(c, 0) && (!keyword || !keyword_is_reserved(c->dialect, keyword));
}

AstName syntax_name(Cursor *c) {
    if (!syntax_at_name(c))
        cursor_fail_expecting(c, "a name");
    return syntax_label(c);
}

static AstName read_quoted_name(Cursor *c) {
    AstName name = {token_source(c->text, c->token), c->token->at};
    if (c->token->kind == TOKEN_QUOTED) {
        name.text = token_decode_name(c->out, c->dialect, name.text);
        name.quoted = true;
        if (name.text.len == 0)
            cursor_fail(c, "a quoted name is empty");
    } else {
        cursor_fail_expecting(c, "a name");
    }
    cursor_advance(c);
    return name;
}

static AstName word_as_name(const Cursor *c, const Token *word) {
    return (AstName){token_source(c->text, word), word->at, .is_lower = word->is_lower};
}

AstName syntax_label(Cursor *c) {
    return c->token->kind == TOKEN_WORD ? word_as_name(c, c->token++) : read_quoted_name(c);
}

AstNameVec syntax_names(Cursor *c) {
    AstNameVec names = {0};
    do
        vec_push(c->out, &names, syntax_label(c));
    while (cursor_next_item(c));
    return names;
}

AstNameVec syntax_name_list(Cursor *c) {
    cursor_expect(c, '(');
    AstNameVec names = syntax_names(c);
    cursor_expect(c, ')');
    return names;
}

AstNameVec syntax_path(Cursor *c) {
    size_t count = 1;
    /* The cursor's end is a token too, and neither a dot nor a label. */
    for (const Token *part = c->token;
         part < c->end && part[1].keyword == '.' && token_is_label(&part[2]); part += 2)
        count++;
    AstNameVec path = {arena_alloc_raw(c->out, count * sizeof(AstName)), count, count};
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            cursor_advance(c);
        path.items[i] = syntax_label(c);
    }
    return path;
}

void syntax_instance_method(Cursor *c, AstNameVec *path) {
    if (!cursor_at(c, '!') || !cursor_sees(c, 2, '(') || !cursor_has(c, HAS_INSTANCE_METHODS))
        return;
    cursor_advance(c);
    AstName method = syntax_label(c);
    method.text = str_concat(c->out, STR("!"), method.text);
    vec_push(c->out, path, method);
}

AstName syntax_string_name(Cursor *c) {
    const AstExpr *string = syntax_string(c);
    if (string->kind != AST_LITERAL || string->text.len == 0)
        cursor_fail(c, "this string cannot be a name");
    return (AstName){string->text, string->at, true};
}

static void add_split(Cursor *c, AstNameVec *path, AstName name) {
    for (Str rest = name.text; rest.len > 0;) {
        name.text = str_take_until(&rest, '.');
        if (name.text.len == 0)
            cursor_fail(c, "a part of this name is empty");
        vec_push(c->out, path, name);
    }
}

AstNameVec syntax_split_path(Cursor *c, AstNameVec path) {
    if (!cursor_has(c, HAS_DOTS_IN_QUOTED_PATHS) || (path.len == 1 && !path.items[0].quoted))
        return path;
    AstNameVec split = {0};
    for (size_t i = 0; i < path.len; i++)
        add_split(c, &split, path.items[i]);
    return split.len > 0 ? split : path;
}

AstNameVec syntax_spelled_path(Cursor *c) {
    AstName keyword = syntax_label(c);
    AstNameVec path = {0};
    cursor_expect(c, '(');
    bool spelled = c->token->kind == TOKEN_STRING && cursor_sees(c, 1, ')');
    if (spelled) {
        Str source = token_source(c->text, c->token);
        TokenString string = token_decode_string(c->out, c->dialect, source);
        spelled = string.sure && str_find_char(string.value, '(') == STR_NOT_FOUND &&
                  parser_read_table_name(c->out, c->dialect, string.value, &path);
    }
    if (!spelled) {
        cursor_fail(c, "this name is not known until the query runs");
        vec_push(c->out, &path, keyword);
    }
    for (size_t i = 0; i < path.len; i++)
        path.items[i].at = keyword.at;
    cursor_advance(c);
    cursor_expect(c, ')');
    return path;
}

/* Whether the token can be a piece of my-project-1.logs.events_*, which has no spaces. */
static bool is_dashed_piece(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_NUMBER || token->keyword == '-' ||
           token->keyword == '*';
}

/* A psql variable, Redshift's #temporary or a ${placeholder} names a table as it is written. */
static size_t placeholder_len(const Cursor *c) {
    bool marked = cursor_at(c, ':') || (cursor_at(c, '#') && cursor_has(c, HAS_HASH_TABLE_NAMES));
    if (marked && token_touches_next(c->token) && cursor_sees_label(c, 1))
        return 2;
    return c->token->kind == TOKEN_PARAMETER && c->text.ptr[c->token->at] == '$';
}

static void add_table_part(Cursor *c, AstNameVec *path) {
    const Token *first = c->token;
    if (cursor_has(c, HAS_DASHED_TABLE_NAMES) && is_dashed_piece(first)) {
        while (token_touches_next(cursor_advance(c)) && is_dashed_piece(c->token))
            continue;
        add_split(c, path, (AstName){cursor_source_since(c, first), first->at});
    } else if (placeholder_len(c) > 0) {
        c->token += placeholder_len(c);
        vec_push(c->out, path, (AstName){cursor_source_since(c, first), first->at, true});
    } else if (path->len == 1 && cursor_at(c, '.') && cursor_has(c, HAS_OMITTED_SCHEMA)) {
        vec_push(c->out, path, (AstName){STR("public"), first->at});
    } else {
        vec_push(c->out, path, syntax_label(c));
    }
}

AstNameVec syntax_table_path(Cursor *c) {
    if (cursor_at(c, KW_IDENTIFIER) && cursor_sees(c, 1, '('))
        return syntax_spelled_path(c);
    if (!syntax_at_name(c) && placeholder_len(c) == 0)
        cursor_fail_expecting(c, "a table");
    AstNameVec path = {0};
    do
        add_table_part(c, &path);
    while (cursor_accept(c, '.'));
    return syntax_split_path(c, path);
}

static bool at_bare_alias(const Cursor *c) {
    if (!syntax_at_name(c))
        return false;
    if (cursor_at(c, KW_START))
        return !cursor_sees(c, 1, KW_WITH);
    if (keyword_role(c->token->keyword) < KEYWORD_STOP)
        return true;
    return cursor_sees(c, 1, ',') || cursor_sees(c, 1, ')') || cursor_sees(c, 1, KW_FROM) ||
           cursor_sees(c, 1, KW_ON);
}

AstName syntax_alias(Cursor *c) {
    if (!cursor_accept(c, KW_AS))
        return at_bare_alias(c) ? syntax_label(c) : (AstName){0};
    if (c->token->kind != TOKEN_STRING || !cursor_has(c, HAS_STRING_ALIASES))
        return syntax_label(c);
    return syntax_string_name(c);
}

static bool may_start_expression(const Cursor *c, const Token *token) {
    if (token->kind == TOKEN_SYMBOL)
        return token->len == 1 && strchr("(*+-~!?:", c->text.ptr[token->at]);
    /* Of the words that continue what precedes them, LEFT and RIGHT are functions too. */
    return token->kind != TOKEN_END && (keyword_role(token->keyword) < KEYWORD_STOP ||
                                        token->keyword == KW_LEFT || token->keyword == KW_RIGHT);
}

void syntax_skip_all(Cursor *c) {
    if (cursor_at(c, KW_ALL) && (!syntax_at_name(c) || may_start_expression(c, cursor_peek(c, 1))))
        cursor_advance(c);
}

/* One symbol may hold several brackets, as at the end of <a int, b array<int>>. */
void syntax_skip_angle_brackets(Cursor *c) {
    ptrdiff_t depth = 0;
    do {
        Str symbol = c->token->kind == TOKEN_SYMBOL ? token_source(c->text, c->token) : (Str){0};
        for (size_t i = 0; i < symbol.len; i++)
            depth += (symbol.ptr[i] == '<') - (symbol.ptr[i] == '>');
        if (c->token == c->end || cursor_at(c, ')') || depth < 0)
            cursor_fail_expecting(c, "'>'");
        syntax_skip(c);
    } while (depth > 0 && !cursor_failed(c));
}

static void skip_array_suffixes(Cursor *c) {
    cursor_accept(c, KW_ARRAY);
    while (cursor_accept(c, '[')) {
        if (c->token->kind == TOKEN_NUMBER)
            cursor_advance(c);
        cursor_expect(c, ']');
    }
}

Str syntax_type(Cursor *c) {
    const Token *first = c->token;
    if (!syntax_at_name(c))
        cursor_fail_expecting(c, "a type");
    bool opens_angle = cursor_sees(c, 1, '<') || cursor_sees(c, 1, KW_UNEQUAL);
    if (opens_angle && cursor_at_words(c, "array|struct|map|range")) {
        cursor_advance(c);
        syntax_skip_angle_brackets(c);
    } else if (cursor_accept(c, KW_INTERVAL)) {
        syntax_accept_interval_units(c);
    } else if (!cursor_accept_words(c, "double precision|character varying|char varying|"
                                       "nchar varying|bit varying|binary varying|"
                                       "national character varying|national character")) {
        cursor_advance(c);
    }
    while (cursor_has(c, HAS_ARRAY_TYPE_SUFFIXES) && cursor_at(c, '.') && cursor_sees_label(c, 1))
        c->token += 2;
    if (cursor_at(c, '('))
        syntax_skip(c);
    cursor_accept_words(c, "with time zone|without time zone|with local time zone");
    if (cursor_has(c, HAS_ARRAY_TYPE_SUFFIXES))
        skip_array_suffixes(c);
    return cursor_source_since(c, first);
}
