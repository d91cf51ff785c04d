/* selectors.c - the shortest text that makes `dbt build --select` pick one resource.
 *
 * To dbt, a bare word picks each node of that name, and every node whose fqn starts with it, with
 * or without the package. So `orders` also picks all that is in a folder called orders. */
#include "base/buf.h"
#include "base/path.h"
#include "project/dbt/loader.h"

typedef struct {
    Arena *out, *scratch;
    const DraftVec *drafts;
    Map words;            /* how many nodes each bare word picks */
    Map prefixes;         /* the same for the dotted starts of fqns; filled only if need be */
    Str latest_starts[2]; /* the package and first folder, which need be counted only once */
} Counts;

static size_t count_of(const Map *map, Str key) {
    const size_t *count = map_get(map, key);
    return count ? *count : 0;
}

static const size_t *count(Counts *counts, Map *map, Str key) {
    MapEntry *entry = map_entry(counts->scratch, map, key);
    if (!entry->value)
        entry->value = NEW(counts->scratch, size_t);
    ++*(size_t *)entry->value;
    return entry->value;
}

/* Returns the count of its name, which later resources may still raise. */
static const size_t *count_words(Counts *counts, const Resource *resource) {
    const DbtNode *node = resource->reader;
    if (node->version.len)
        count(counts, &counts->words, node->ref_name);
    for (size_t i = 0; i < COUNTOF(counts->latest_starts); i++) {
        Str part = resource->fqn.items[i];
        Str word = str_take_until(&part, '.');
        if (!str_eq(word, counts->latest_starts[i]) && !str_eq(word, resource->name)) {
            count(counts, &counts->words, word);
            counts->latest_starts[i] = word;
        }
    }
    return count(counts, &counts->words, resource->name);
}

static void count_prefixes(Counts *counts, const Resource *resource) {
    Str fqn = strvec_join(counts->scratch, &resource->fqn, STR("."));
    const size_t starts[] = {0, resource->package.len + 1};
    for (size_t s = 0; s < COUNTOF(starts); s++)
        for (size_t end = starts[s]; end <= fqn.len; end++)
            if (end == fqn.len || fqn.ptr[end] == '.')
                count(counts, &counts->prefixes, str_slice(fqn, starts[s], end));
}

static bool is_plain_character(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || c == '-' || (c & 0x80);
}

static bool is_plain_word(Str text) {
    for (size_t i = 0; i < text.len; i++)
        if (!is_plain_character(text.ptr[i]))
            return false;
    return true;
}

/* Spaces, commas and the like mean something in a selector, so a wildcard stands for each. */
static void add_pattern(Buf *selector, Str text) {
    size_t start = selector->len;
    buf_add(selector, text);
    for (size_t i = 0; i < text.len; i++)
        if (!is_plain_character(text.ptr[i]) && text.ptr[i] != '.')
            selector->items[start + i] = '?';
}

static Str qualified_selector(Counts *counts, const Resource *resource) {
    if (!counts->prefixes.entries.len)
        for (size_t i = 0; i < counts->drafts->len; i++)
            if (counts->drafts->items[i]->kind != RESOURCE_SOURCE)
                count_prefixes(counts, counts->drafts->items[i]);

    Str fqn = strvec_join(counts->scratch, &resource->fqn, STR("."));
    Buf selector = {counts->out};
    /* Without its method, dbt would take this for the name of a file. */
    if (path_has_extension(fqn, ".sql .py .csv"))
        buf_add_c(&selector, "fqn:");
    add_pattern(&selector, fqn);
    if (count_of(&counts->prefixes, fqn) > 1) {
        const DbtNode *node = resource->reader;
        buf_printf(&selector, ",resource_type:%s,file:", dbt_kind(node->kind)->type);
        add_pattern(&selector, path_basename(resource->place.path));
    }
    return buf_str(&selector);
}

static Str method_selector(Counts *counts, const Resource *resource) {
    Str name = resource->id;
    Buf selector = {counts->out};
    buf_add(&selector, str_take_until(&name, '.'));
    buf_add_char(&selector, ':');
    add_pattern(&selector, name);
    return buf_str(&selector);
}

void dbt_selectors_assign(Arena *out, const DraftVec *drafts) {
    Counts counts = {out, arena_new(), drafts};
    map_reserve(counts.scratch, &counts.words, drafts->len + drafts->len / 4);
    const size_t **namesakes = NEW_ARRAY(counts.scratch, const size_t *, drafts->len);
    for (size_t i = 0; i < drafts->len; i++)
        if (drafts->items[i]->kind != RESOURCE_SOURCE)
            namesakes[i] = count_words(&counts, drafts->items[i]);

    for (size_t i = 0; i < drafts->len; i++) {
        Resource *resource = drafts->items[i];
        DbtKind kind = ((const DbtNode *)resource->reader)->kind;
        if (kind == DBT_OPERATION)
            continue;
        if (kind == DBT_SOURCE || kind == DBT_EXPOSURE)
            resource->selector = method_selector(&counts, resource);
        else if (namesakes[i] && *namesakes[i] == 1 && is_plain_word(resource->name))
            resource->selector = resource->name;
        else
            resource->selector = qualified_selector(&counts, resource);
    }
    arena_free(counts.scratch);
}
