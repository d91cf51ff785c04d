#include "graph/mention.h"

#include "sql/token.h"

enum { LONGEST_NAME = 255 };

typedef struct {
    void *owner;
    Str schema;   /* the last word of it */
    bool is_bare; /* it can be named without a schema */
} Sought;

typedef VEC(Sought) SoughtVec;

/* A diff reads every byte of all its SQL through this, so it is a table. */
static bool is_name_character(char c) {
    static const char table[] = "................................"
                                "................0123456789......"
                                ".ABCDEFGHIJKLMNOPQRSTUVWXYZ...._"
                                ".abcdefghijklmnopqrstuvwxyz....."
                                "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
                                "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";
    return table[(unsigned char)c] != '.';
}

/* Moves `*at` past the next word, which is empty at the end. */
static inline Str word_from(Str text, size_t *at) {
    size_t start = *at;
    while (start < text.len && !is_name_character(text.ptr[start]))
        start++;
    size_t end = start;
    while (end < text.len && is_name_character(text.ptr[end]))
        end++;
    *at = end;
    return str_slice(text, start, end);
}

Str mention_next_word(Str *rest) {
    size_t at = 0;
    Str word = word_from(*rest, &at);
    *rest = str_slice(*rest, at, rest->len);
    return word;
}

static Str last_word(Str text) {
    Str last = {0};
    for (Str word; (word = mention_next_word(&text)).len > 0;)
        last = word;
    return last;
}

static uint64_t length_bit(Str word) {
    return (uint64_t)1 << (word.len % 64);
}

/* The same in either case. */
static size_t outer_letters(Str word) {
    size_t first = (unsigned char)word.ptr[0] % 32,
           last = (unsigned char)word.ptr[word.len - 1] % 16;
    return 16 * first + last;
}

void mention_add_name(Arena *arena, MentionIndex *index, const Project *project, Str schema,
                      Str name, void *owner) {
    Str word = last_word(name);
    if (word.len == 0)
        return;
    /* What comes before the last word of an odd name is not its schema. */
    Sought sought = {owner, word.len < name.len ? (Str){0} : last_word(schema)};
    sought.is_bare = str_eq_nocase(sought.schema, last_word(project->default_schema));
    MapEntry *entry = map_entry(arena, &index->by_word, str_lower(arena, word));
    if (!entry->value)
        entry->value = NEW(arena, SoughtVec);
    vec_push(arena, (SoughtVec *)entry->value, sought);
    index->lengths[outer_letters(word)] |= length_bit(word);
}

void mention_add_resource(Arena *arena, MentionIndex *index, const Project *project,
                          const Resource *resource, void *owner) {
    if (resource->kind == RESOURCE_SCRIPT && project->kind == PROJECT_PLAIN)
        mention_add_name(arena, index, project, (Str){0}, resource->name, owner);
    else
        mention_add_name(arena, index, project, resource->schema, resource->identifier, owner);
}

static const SoughtVec *look_up(const MentionIndex *index, Str word) {
    char lower[LONGEST_NAME];
    if (word.len > sizeof lower || !(index->lengths[outer_letters(word)] & length_bit(word)))
        return NULL;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = ascii_lower(word.ptr[i]);
    return map_get(&index->by_word, (Str){lower, word.len});
}

void mention_scan(const MentionIndex *index, Str sql, MentionFound *found, void *context) {
    Str previous = {0};
    size_t at = 0;
    for (Str word; (word = word_from(sql, &at)).len > 0; previous = word) {
        const SoughtVec *all = look_up(index, word);
        for (size_t i = 0; all && i < all->len; i++) {
            const Sought *name = &all->items[i];
            if (name->is_bare || name->schema.len == 0 || str_eq_nocase(name->schema, previous))
                found(context, name->owner);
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
