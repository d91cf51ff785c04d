#include "review/warehouse/quote.h"

#include <assert.h>

#include "base/buf.h"
#include "sql/grammar.h"

/* A driver takes a statement as a C string, which a NUL would cut short. */
static void add_quoted(Buf *sql, Str text, char quote, bool has_escapes) {
    buf_add_char(sql, quote);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (has_escapes && (c == '\n' || c == '\r'))
            buf_add_c(sql, c == '\n' ? "\\n" : "\\r");
        else if (c == quote || (has_escapes && c == '\\'))
            buf_printf(sql, "%c%c", has_escapes ? '\\' : quote, c);
        else if (c != '\0')
            buf_add_char(sql, c);
    }
    buf_add_char(sql, quote);
}

Str quote_name(Arena *out, const Dialect *dialect, Str name) {
    Buf sql = {out};
    add_quoted(&sql, name, dialect->quote, dialect_in(dialect, HAS_BACKSLASH_IN_ALL_QUOTES));
    return buf_str(&sql);
}

Str quote_relation(Arena *out, const Dialect *dialect, RelationName relation) {
    const Str parts[] = {relation.database, relation.schema, relation.identifier};
    Buf sql = {out};
    for (size_t i = 0; i < COUNTOF(parts); i++)
        if (parts[i].len > 0)
            buf_printf(&sql, "%s%.*s", sql.len > 0 ? "." : "",
                       STR_ARG(quote_name(out, dialect, parts[i])));
    return buf_str(&sql);
}

Str quote_text(Arena *out, const Dialect *dialect, Str text) {
    Buf sql = {out};
    /* In PostgreSQL a setting decides what a backslash means, except after an E. */
    if (dialect_in(dialect, IN_POSTGRES) && str_find_char(text, '\\') != STR_NOT_FOUND) {
        buf_add_c(&sql, "E'");
        for (size_t i = 0; i < text.len; i++)
            buf_repeat(&sql, text.ptr[i],
                       text.ptr[i] == '\\' || text.ptr[i] == '\'' ? 2 : text.ptr[i] != '\0');
        buf_add_char(&sql, '\'');
    } else {
        add_quoted(&sql, text, '\'', dialect_in(dialect, HAS_BACKSLASH_ESCAPES));
    }
    return buf_str(&sql);
}

Str quote_folded(Arena *out, const Dialect *dialect, Str bare) {
    if (dialect->table_case == CASE_FOLDS_UPPER)
        return str_upper(out, bare);
    return dialect->table_case == CASE_FOLDS_LOWER ? str_lower(out, bare) : bare;
}

Str quote_fill(Arena *out, const char *pattern, const Blank *blanks) {
    Buf sql = {out};
    for (Str rest = str_from(pattern); rest.len > 0;) {
        buf_add(&sql, str_take_until(&rest, '{'));
        Str name = str_take_until(&rest, '}');
        const Blank *blank = blanks;
        while (blank->name && !str_is(name, blank->name))
            blank++;
        assert(blank->name || name.len == 0);
        buf_add(&sql, blank->text);
    }
    return buf_str(&sql);
}
