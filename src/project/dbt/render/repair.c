/* repair.c - turn stand-ins and placeholders into SQL that says what is not known.
 *
 * A select item that is named by a stand-in becomes a star, which leaves the column list open. A
 * placeholder that stands as a value becomes a parameter, so that it is not taken for a column. */
#include "base/buf.h"
#include "base/text.h"
#include "project/dbt/render/run.h"
#include "sql/parser.h"
#include "sql/token.h"

#define ANY_COLUMNS "(" STAND_IN_COLUMN "()).*"

/* Tokens from `first` up to `end` are replaced. */
typedef struct {
    size_t first, end;
    Str text;
} Edit;

typedef struct {
    const Run *run;
    Str sql;
    TokenVec tokens;
    VEC(Edit) edits;
} Repair;

/* The empty string outside the text. */
static Str token_text(const Repair *repair, size_t index) {
    if (index >= repair->tokens.len)
        return (Str){0};
    return token_source(repair->sql, &repair->tokens.items[index]);
}

static bool token_among(const Repair *repair, size_t index, const char *words) {
    return text_is_choice(words, token_text(repair, index));
}

/* In lower case and without quotes. Empty if the token is not a name. */
static Str token_name(const Repair *repair, size_t index) {
    TokenKind kind = repair->tokens.items[index].kind;
    Str text = token_text(repair, index);
    if (kind != TOKEN_WORD && kind != TOKEN_QUOTED)
        return (Str){0};
    return str_lower(repair->run->arena,
                     kind == TOKEN_QUOTED ? str_slice(text, 1, text.len - 1) : text);
}

static bool holds(Str text, Str part) {
    return str_find(text, part) != STR_NOT_FOUND;
}

/* The star that an item of unknown columns under their own names amounts to. */
static Str star_for(const Repair *repair, size_t first, size_t end) {
    size_t at = first;
    while (!str_is(token_name(repair, at), STAND_IN_COLUMN))
        at++;
    /* Where the stand-in is only the alias, the values do not come from those columns. */
    bool is_read = at + 1 < end || at == first || str_is(token_text(repair, at - 1), ".");
    if (!is_read || repair->run->saw_partly_known_relation)
        return STR(ANY_COLUMNS);
    if (at >= first + 2 && str_is(token_text(repair, at - 1), "."))
        return str_concat(repair->run->arena, token_text(repair, at - 2), STR(".*"));
    return STR("*");
}

static int compare_edits(const void *a, const void *b) {
    size_t left = ((const Edit *)a)->first, right = ((const Edit *)b)->first;
    return (left > right) - (left < right);
}

static void add_edit(Repair *repair, size_t first, size_t end, Str text) {
    vec_push(repair->run->arena, &repair->edits, (Edit){first, end, text});
}

static void repair_item(Repair *repair, size_t first, size_t end) {
    if (first >= end)
        return;
    Str name = token_name(repair, end - 1);
    /* A missing macro with no alias after it may write any number of columns. */
    bool is_opaque = str_starts_with(token_text(repair, first), STR(OPAQUE_PREFIX)) &&
                     str_is(token_text(repair, end - 1), ")");
    if (str_is(name, STAND_IN_COLUMN))
        add_edit(repair, first, end, star_for(repair, first, end));
    else if (is_opaque || holds(name, STR(STAND_IN_COLUMN)) || holds(name, STR(STAND_IN_VALUE)))
        add_edit(repair, first, end, STR(ANY_COLUMNS));
}

static bool ends_select_list(const Repair *repair, size_t index) {
    if (token_among(repair, index, "from"))
        return !token_among(repair, index - 1, "distinct");
    return token_among(repair, index, "union|intersect|where|limit|;");
}

static void repair_select_lists(Repair *repair) {
    enum { NO_LIST = 0 };
    Arena *arena = repair->run->arena;
    VEC(size_t) starts = {0}; /* for each open bracket, where its current select item began */
    vec_push(arena, &starts, NO_LIST);
    for (size_t i = 0; i < repair->tokens.len; i++) {
        size_t start = vec_last(&starts);
        bool closes = token_among(repair, i, ")|]|}") || i + 1 == repair->tokens.len;
        bool is_comma = token_among(repair, i, ",");
        if (start != NO_LIST && (closes || is_comma || ends_select_list(repair, i))) {
            repair_item(repair, start, i);
            vec_last(&starts) = is_comma ? i + 1 : NO_LIST;
        }
        if (closes && starts.len > 1)
            starts.len--;
        else if (token_among(repair, i, "(|[|{"))
            vec_push(arena, &starts, NO_LIST);
        else if (token_among(repair, i, "select"))
            vec_last(&starts) = i + 1 + token_among(repair, i + 1, "distinct|all");
    }
}

static bool is_placeholder(Str word) {
    Str prefix = STR(JINJA_PLACEHOLDER_PREFIX), digits = str_slice(word, prefix.len, word.len);
    bool is_hash = digits.len == JINJA_PLACEHOLDER_DIGITS && str_starts_with(word, prefix);
    for (size_t i = 0; is_hash && i < digits.len; i++)
        is_hash = ascii_is_digit(digits.ptr[i]) || (digits.ptr[i] >= 'a' && digits.ptr[i] <= 'f');
    return is_hash || str_is(word, STAND_IN_VALUE);
}

typedef VEC(size_t) IndexVec;

/* The bare words that are placeholders or stand-ins, or hold one. */
static IndexVec find_unknown_words(const Repair *repair) {
    IndexVec words = {0};
    const Token *token = repair->tokens.items;
    for (size_t at = 0, skipped;
         (skipped = str_find(str_slice(repair->sql, at, SIZE_MAX),
                             STR(JINJA_PLACEHOLDER_PREFIX))) != STR_NOT_FOUND;) {
        at += skipped;
        while (token->at + token->len <= at && token->kind != TOKEN_END)
            token++;
        bool is_word = token->kind == TOKEN_WORD && token->at <= at;
        if (is_word)
            vec_push(repair->run->arena, &words, (size_t)(token - repair->tokens.items));
        at = is_word ? token->at + token->len : at + 1;
    }
    return words;
}

/* Whether one of the first `count` edits starts at this token. */
static bool starts_edit(const Repair *repair, size_t count, size_t index) {
    Edit key = {.first = index};
    return count > 0 && bsearch(&key, repair->edits.items, count, sizeof key, compare_edits);
}

static bool is_interval_unit(const Repair *repair, size_t index) {
    return token_among(repair, index - 2, "interval") && !token_among(repair, index - 1, "(|-|+");
}

/* Returns whether each word was a unit that ends an expression. The SQL then parses if it would
 * with a real unit there, and need not be tried. */
static bool repair_values(Repair *repair, const IndexVec *words) {
    size_t last_units = 0, select_items = repair->edits.len;
    for (size_t k = 0; k < words->len; k++) {
        size_t i = words->items[k];
        Str word = token_text(repair, i);
        if (!is_placeholder(word) || starts_edit(repair, select_items, i) ||
            token_among(repair, i - 1, ".|::|as|from|join") || token_among(repair, i + 1, ".|("))
            continue;
        /* An unknown unit is an unknown multiple of a known one. */
        bool is_unit = is_interval_unit(repair, i);
        add_edit(repair, i, i + 1,
                 str_concat(repair->run->arena, is_unit ? STR("day * $") : STR("$"), word));
        last_units += is_unit && token_among(repair, i + 1, ")");
    }
    return last_units == words->len;
}

static Str edited(Repair *repair) {
    if (repair->edits.len == 0)
        return repair->sql;
    vec_sort(&repair->edits, compare_edits);
    Buf out = {repair->run->arena};
    vec_reserve(out.arena, &out, 2 * repair->sql.len);
    size_t copied = 0;
    for (size_t i = 0; i < repair->edits.len; i++) {
        const Edit *edit = &repair->edits.items[i];
        size_t start = repair->tokens.items[edit->first].at;
        if (start < copied)
            continue;
        Token last = repair->tokens.items[edit->end - 1];
        buf_add(&out, str_slice(repair->sql, copied, start));
        buf_add(&out, edit->text);
        for (copied = start; copied < last.at + last.len; copied++)
            if (repair->sql.ptr[copied] == '\n')
                buf_add_char(&out, '\n');
    }
    buf_add(&out, str_slice(repair->sql, copied, repair->sql.len));
    return buf_str(&out);
}

static bool accept(Run *run, Str sql) {
    Arena *trial = arena_spare(run->arena);
    bool parses =
        parser_read_query(trial, run->engine->setup.dialect, sql, &(Diag){0}, NULL) != NULL;
    arena_reset(trial);
    if (parses)
        run->sql = sql;
    return parses;
}

bool repair_output(Run *run) {
    Repair repair = {run, run->sql};
    bool is_exact = !diag_failed(&run->approximate);
    if (is_exact && !holds(repair.sql, STR(JINJA_PLACEHOLDER_PREFIX)))
        return true;
    repair.tokens = token_scan(run->arena, run->engine->setup.dialect, repair.sql);
    IndexVec words = find_unknown_words(&repair);
    if (is_exact && words.len == 0)
        return true;
    if (run->saw_open_relation || run->ran_query || run->called_opaque)
        repair_select_lists(&repair);
    Str with_stars = edited(&repair);
    bool needs_no_trial = repair_values(&repair, &words) && is_exact;
    Str with_values = edited(&repair);
    if (needs_no_trial) {
        run->sql = with_values;
        return true;
    }
    return accept(run, with_values) ||
           (with_values.len != with_stars.len && accept(run, with_stars));
}

void repair_give_up(Run *run) {
    const ResourceVec *parents = &run->job->resource->parents;
    Buf sql = {run->arena};
    buf_add_c(&sql, "select " ANY_COLUMNS);
    for (size_t i = 0; i < parents->len; i++) {
        Str name = relation_text(run, relation_of_resource(run, parents->items[i]));
        buf_printf(&sql, "%s %.*s as parent_%zu", i == 0 ? " from" : ",", STR_ARG(name), i + 1);
    }
    run->output = (JinjaOutput){0};
    run->sql = buf_str(&sql);
}
