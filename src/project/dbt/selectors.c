/* To dbt, a bare word picks each node of that name, and every node whose fqn starts with it, with
 * or without the package. So `orders` also picks all that is in a folder called orders. */
#include "project/dbt/selectors.h"

#include "base/buf.h"
#include "base/path.h"
#include "project/dbt/loader.h"

static size_t count_of(const Map *map, Str key) {
    const size_t *count = map_get(map, key);
    return count ? *count : 0;
}

static void count(Arena *out, Map *map, Str key) {
    MapEntry *entry = map_entry(out, map, key);
    if (!entry->value)
        entry->value = NEW(out, size_t);
    ++*(size_t *)entry->value;
}

static bool is_picked_by_fqn(const Selectors *selectors, const Resource *resource) {
    return resource->kind != RESOURCE_SOURCE &&
           !project_has_statements(selectors->project, resource);
}

static void count_words(Selectors *selectors) {
    const ResourceVec *all = &selectors->project->resources;
    Arena *scratch = selectors->scratch;
    map_reserve(scratch, &selectors->words, all->len + all->len / 4);
    Str latest_starts[2] = {0}; /* the package and first folder, which need be counted only once */
    for (size_t r = 0; r < all->len; r++) {
        const Resource *resource = all->items[r];
        if (!is_picked_by_fqn(selectors, resource))
            continue;
        const DbtNode *node = resource->reader;
        if (node->version.len)
            count(scratch, &selectors->words, node->ref_name);
        for (size_t i = 0; i < COUNTOF(latest_starts); i++) {
            Str part = resource->fqn.items[i];
            Str word = str_take_until(&part, '.');
            if (!str_eq(word, latest_starts[i]) && !str_eq(word, resource->name)) {
                count(scratch, &selectors->words, word);
                latest_starts[i] = word;
            }
        }
        count(scratch, &selectors->words, resource->name);
    }
}

static void count_prefixes(Selectors *selectors, const Resource *resource) {
    Str fqn = strvec_join(selectors->scratch, &resource->fqn, STR("."));
    const size_t starts[] = {0, resource->package.len + 1};
    for (size_t s = 0; s < COUNTOF(starts); s++)
        for (size_t end = starts[s]; end <= fqn.len; end++)
            if (end == fqn.len || fqn.ptr[end] == '.')
                count(selectors->scratch, &selectors->prefixes, str_slice(fqn, starts[s], end));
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

static Str qualified_selector(Arena *out, Selectors *selectors, const Resource *resource) {
    const ResourceVec *all = &selectors->project->resources;
    if (!selectors->prefixes.entries.len)
        for (size_t i = 0; i < all->len; i++)
            if (is_picked_by_fqn(selectors, all->items[i]))
                count_prefixes(selectors, all->items[i]);

    Str fqn = strvec_join(selectors->scratch, &resource->fqn, STR("."));
    Buf selector = {out};
    /* Without its method, dbt would take this for the name of a file. */
    if (path_has_extension(fqn, ".sql .py .csv"))
        buf_add_c(&selector, "fqn:");
    add_pattern(&selector, fqn);
    if (count_of(&selectors->prefixes, fqn) > 1) {
        const DbtNode *node = resource->reader;
        buf_printf(&selector, ",resource_type:%s,file:", dbt_kind(node->kind)->type);
        add_pattern(&selector, path_basename(resource->place.path));
    }
    return buf_str(&selector);
}

static Str method_selector(Arena *out, const Resource *resource) {
    Str name = resource->id;
    Buf selector = {out};
    buf_add(&selector, str_take_until(&name, '.'));
    buf_add_char(&selector, ':');
    add_pattern(&selector, name);
    return buf_str(&selector);
}

Str selectors_text(Arena *out, Selectors *selectors, const Resource *resource) {
    if (project_has_statements(selectors->project, resource))
        return resource->name;
    DbtKind kind = ((const DbtNode *)resource->reader)->kind;
    if (kind == DBT_OPERATION)
        return resource->name;
    if (kind == DBT_SOURCE || kind == DBT_EXPOSURE)
        return method_selector(out, resource);
    if (!selectors->words.entries.len)
        count_words(selectors);
    if (count_of(&selectors->words, resource->name) == 1 && is_plain_word(resource->name))
        return resource->name;
    return qualified_selector(out, selectors, resource);
}
