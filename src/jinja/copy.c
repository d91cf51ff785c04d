#include "jinja/copy.h"

#include "jinja/builtins.h"

enum { DEPTH_LIMIT = 100 };

typedef struct {
    Arena *out, *scratch;
    const StrVec *pinned; /* NULL if the strings will last, and need no copy */
    Map copies;           /* by the address of the original list or dict */
    bool has_failed;
} Copier;

static void copy_in_place(Copier *copier, JinjaValue *value, size_t depth);

/* Where the copy of this list or dict is noted. Valid until the next is asked for. */
static void **copy_of(Copier *copier, const void *original) {
    Str key = str_copy(copier->scratch, (Str){(const char *)&original, sizeof original});
    return &map_entry(copier->scratch, &copier->copies, key)->value;
}

static JinjaList *copy_list(Copier *copier, const JinjaList *original, size_t depth) {
    void **known = copy_of(copier, original);
    if (*known)
        return *known;
    JinjaList *list = *known = arena_copy(copier->out, original, sizeof *original);
    copier->has_failed |= list->doubt != NULL;
    list->items = arena_copy(copier->out, list->items, list->len * sizeof *list->items);
    list->cap = list->len;
    for (size_t i = 0; i < list->len; i++)
        copy_in_place(copier, &list->items[i], depth + 1);
    return list;
}

static JinjaDict *copy_dict(Copier *copier, const JinjaDict *original, size_t depth) {
    void **known = copy_of(copier, original);
    if (*known)
        return *known;
    JinjaDict *dict = *known = arena_copy(copier->out, original, sizeof *original);
    copier->has_failed |= dict->doubt != NULL;
    dict->items = arena_copy(copier->out, dict->items, dict->len * sizeof *dict->items);
    dict->cap = dict->len;
    if (dict->slots)
        dict->slots = arena_copy(copier->out, dict->slots, dict->slot_count * sizeof *dict->slots);
    for (size_t i = 0; i < dict->len; i++) {
        copy_in_place(copier, &dict->items[i].key, depth + 1);
        copy_in_place(copier, &dict->items[i].value, depth + 1);
    }
    return dict;
}

static Str copy_string(Copier *copier, Str text) {
    if (!copier->pinned)
        return text;
    for (size_t i = 0; i < copier->pinned->len; i++)
        copier->has_failed |= text.ptr == copier->pinned->items[i].ptr;
    return str_copy(copier->out, text);
}

static void copy_in_place(Copier *copier, JinjaValue *value, size_t depth) {
    copier->has_failed |= value->doubt || depth > DEPTH_LIMIT;
    if (copier->has_failed)
        return;
    switch (value->kind) {
    case JINJA_NONE:
    case JINJA_BOOL:
    case JINJA_INT:
    case JINJA_FLOAT:
        break;
    case JINJA_UNDEFINED:
    case JINJA_STRING:
        value->string = copy_string(copier, value->string);
        break;
    case JINJA_LIST:
    case JINJA_TUPLE:
        value->list = copy_list(copier, value->list, depth);
        break;
    case JINJA_DICT:
    case JINJA_SET:
        value->dict = copy_dict(copier, value->dict, depth);
        break;
    case JINJA_OBJECT:
        if (value->object.type == &jinja_namespace_class)
            value->object.self = copy_dict(copier, value->object.self, depth);
        else
            copier->has_failed = true;
        break;
    case JINJA_FUNCTION:
    case JINJA_MACRO:
    case JINJA_UNKNOWN:
        copier->has_failed = true;
        break;
    }
}

bool jinja_keep(Jinja *jinja, Arena *keep, JinjaValue value, const StrVec *pinned,
                JinjaValue *kept) {
    Copier copier = {keep, jinja->arena, pinned};
    *kept = value;
    copy_in_place(&copier, kept, 0);
    return !copier.has_failed;
}

JinjaValue jinja_restore(Jinja *jinja, JinjaValue kept) {
    copy_in_place(&(Copier){jinja->arena, jinja->arena}, &kept, 0);
    return kept;
}
