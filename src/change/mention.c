#include "change/mention.h"

#include "sql/token.h"

enum { LONGEST_NAME = 255 };

typedef struct {
    Pair *pair;
    Str schema;   /* the last word of it */
    bool is_bare; /* it can be named without a schema */
} Named;

typedef VEC(Named) NamedVec;

static bool is_name_character(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}

Str mention_next_word(Str *rest) {
    size_t start = 0;
    while (start < rest->len && !is_name_character(rest->ptr[start]))
        start++;
    size_t end = start;
    while (end < rest->len && is_name_character(rest->ptr[end]))
        end++;
    Str word = str_slice(*rest, start, end);
    *rest = str_slice(*rest, end, rest->len);
    return word;
}

static Str last_word(Str text) {
    Str last = {0};
    for (Str word; (word = mention_next_word(&text)).len > 0;)
        last = word;
    return last;
}

/* `names` leads from the last word of a name, in lower case, to a NamedVec. */
static void add_name(const Revisions *revisions, Map *names, Pair *pair, Side side) {
    Arena *arena = revisions->arena;
    const Project *project = revisions->projects[side];
    const Resource *resource = pair->sides[side];
    bool is_routine = resource->kind == RESOURCE_SCRIPT && project->kind == PROJECT_PLAIN;
    Str name = is_routine ? resource->name : resource->identifier;
    Str word = last_word(name);
    if (word.len == 0)
        return;

    Named named = {pair, last_word(resource->schema)};
    /* What comes before the last word of an odd name is not its schema. */
    if (is_routine || word.len < name.len)
        named.schema = (Str){0};
    named.is_bare = str_eq_nocase(named.schema, last_word(project->default_schema));
    MapEntry *entry = map_entry(arena, names, str_lower(arena, word));
    if (!entry->value)
        entry->value = NEW(arena, NamedVec);
    NamedVec *all = entry->value;
    vec_push(arena, all, named);
}

Map mention_index(const Revisions *revisions) {
    Map names = {0};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        Pair *pair = revisions->pairs.items[i];
        add_name(revisions, &names, pair, pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE);
        if (pair_is_relocated(pair))
            add_name(revisions, &names, pair, SIDE_BASE);
    }
    return names;
}

static const NamedVec *look_up(const Map *names, Str word) {
    char lower[LONGEST_NAME];
    if (word.len > sizeof lower)
        return NULL;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = ascii_lower(word.ptr[i]);
    return map_get(names, (Str){lower, word.len});
}

void mention_add_inputs(Arena *out, const Map *names, Pair *pair, Str sql) {
    Str previous = {0};
    for (Str word; (word = mention_next_word(&sql)).len > 0; previous = word) {
        const NamedVec *all = look_up(names, word);
        for (size_t i = 0; all && i < all->len; i++) {
            const Named *named = &all->items[i];
            if (named->is_bare || named->schema.len == 0 || str_eq_nocase(named->schema, previous))
                pair_add_input(out, pair, named->pair);
        }
    }
}

static bool is_among(Str word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (str_eq_nocase(word, str_from(words[i])))
            return true;
    return false;
}

static bool has_word(Str text, Str wanted) {
    for (Str word; (word = mention_next_word(&text)).len > 0;)
        if (str_eq_nocase(word, wanted))
            return true;
    return false;
}

/* Outside a select list or a condition, at the same depth of parentheses. */
static bool names_table(Arena *scratch, const Dialect *dialect, Str sql, Str name) {
    static const char *const opening[] = {"from", "join", "using", "table"};
    static const char *const closing[] = {"select", "where", "group", "having", "qualify", "order"};
    TokenVec tokens = token_scan(scratch, dialect, sql);
    bool *among_tables = NEW_ARRAY(scratch, bool, tokens.len + 1);
    size_t depth = 0;
    among_tables[0] = true;
    for (size_t i = 0; i < tokens.len; i++) {
        const Token *token = &tokens.items[i];
        Str text = str_slice(sql, token->at, token->at + token->len);
        if ((among_tables[depth] || token->kind == TOKEN_INVALID) && has_word(text, name))
            return true;
        if (is_among(text, opening, COUNTOF(opening))) {
            among_tables[depth] = true;
        } else if (is_among(text, closing, COUNTOF(closing))) {
            among_tables[depth] = false;
        } else if (str_is(text, "(")) {
            among_tables[depth + 1] = among_tables[depth];
            depth++;
        } else if (str_is(text, ")") && depth > 0) {
            depth--;
        }
    }
    return false;
}

bool mention_is_table(Arena *scratch, const Dialect *dialect, const StrVec *texts,
                      const Resource *relation) {
    for (size_t i = 0; i < texts->len; i++)
        if (names_table(scratch, dialect, texts->items[i], last_word(relation->identifier)))
            return true;
    return false;
}
