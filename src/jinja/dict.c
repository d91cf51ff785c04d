/* dict.c - dicts and sets: entries in order of insertion, indexed by hash once there are many. */
#include <assert.h>

#include "jinja/builtins.h"

enum { LONGEST_UNINDEXED = 32 };

static bool is_hashable(JinjaValue key) {
    return !jinja_has_dict(key) && (key.kind != JINJA_LIST || jinja_is_list_as(key, "range") ||
                                    jinja_is_list_as(key, "generator"));
}

/* Keys that Python takes as equal, such as 1, 1.0 and true, hash alike. */
static uint64_t hash_key(Jinja *jinja, JinjaValue key, size_t depth) {
    if (!is_hashable(key))
        jinja_fail(jinja, "a %s cannot be a key or a member of a set", jinja_type_name(key));
    if (!jinja_depth_fits(jinja, depth))
        return 0;
    if (key.kind == JINJA_STRING) {
        jinja->steps += key.string.len / JINJA_BYTES_PER_STEP;
        return hash_str(key.string).low;
    }
    if (jinja_is_number(key)) {
        double real = jinja_need_float(jinja, key) + 0.0; /* no negative zero */
        return hash_bytes(&real, sizeof real).low;
    }
    if (key.kind == JINJA_OBJECT)
        return hash_str(jinja_str(jinja, jinja_guess(key, NULL))).low;
    Hash hash = key.kind == JINJA_UNKNOWN ? key.doubt->hash : (Hash){0};
    for (size_t i = 0; key.kind == JINJA_TUPLE && i < key.list->len; i++)
        hash = hash_mix_int(hash, hash_key(jinja, key.list->items[i], depth + 1));
    return hash.low;
}

static bool same_key(Jinja *jinja, const JinjaValue *a, const JinjaValue *b) {
    bool are_short_texts =
        a->kind == JINJA_STRING && b->kind == JINJA_STRING && a->string.len < JINJA_BYTES_PER_STEP;
    return are_short_texts ? str_eq(a->string, b->string) : jinja_equal(jinja, *a, *b);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static uint32_t *find_slot(Jinja *jinja, const JinjaDict *dict, JinjaValue key) {
    size_t mask = dict->slot_count - 1, at = hash_key(jinja, key, 0) & mask;
    while (dict->slots[at] && !same_key(jinja, &dict->items[dict->slots[at] - 1].key, &key) &&
           !jinja_stopped(jinja))
        at = (at + 1) & mask;
    return &dict->slots[at];
}

static void reindex(Jinja *jinja, JinjaDict *dict) {
    if (dict->slot_count < 2 * dict->len) {
        while (dict->slot_count < 4 * dict->len)
            dict->slot_count = dict->slot_count ? 2 * dict->slot_count : 32;
        dict->slots = arena_alloc_raw(jinja->arena, dict->slot_count * sizeof *dict->slots);
    }
    memset(dict->slots, 0, dict->slot_count * sizeof *dict->slots);
    jinja->steps += dict->slot_count / JINJA_BYTES_PER_STEP;
    for (size_t i = 0; i < dict->len; i++)
        *find_slot(jinja, dict, dict->items[i].key) = (uint32_t)i + 1;
}

static JinjaEntry *find_entry(Jinja *jinja, const JinjaDict *dict, JinjaValue key) {
    if (dict->slots) {
        uint32_t slot = *find_slot(jinja, dict, key);
        return slot && !jinja_stopped(jinja) ? &dict->items[slot - 1] : NULL;
    }
    if (jinja_has_list(key) || jinja_has_dict(key))
        hash_key(jinja, key, 0); /* to refuse it if it cannot be hashed */
    for (size_t i = 0; i < dict->len; i++)
        if (same_key(jinja, &dict->items[i].key, &key))
            return &dict->items[i];
    return NULL;
}

JinjaValue jinja_dict(Jinja *jinja) {
    return (JinjaValue){.kind = JINJA_DICT, .dict = NEW(jinja->arena, JinjaDict)};
}

JinjaValue *jinja_dict_find(Jinja *jinja, const JinjaDict *dict, JinjaValue key) {
    JinjaEntry *entry = find_entry(jinja, dict, key);
    return entry ? &entry->value : NULL;
}

/* A doubtful key may or may not be any other, so nothing about the dict is certain after one. */
static void carry_doubt(Jinja *jinja, JinjaDict *dict, JinjaValue key, JinjaValue value) {
    const JinjaDoubt *key_doubt = jinja_doubt_in(jinja, key);
    if (key_doubt)
        jinja_approximate(jinja, key_doubt, "a key of");
    if (key_doubt || dict->doubt) {
        JinjaValue operands[] = {{.kind = JINJA_DICT, .dict = dict}, key, value};
        dict->doubt =
            jinja_compose_doubt(jinja, JINJA_FORM_METHOD, STR("update"), &(JinjaArgs){operands, 3});
    }
}

void jinja_dict_add(Jinja *jinja, JinjaDict *dict, JinjaValue key, JinjaValue value) {
    if (!jinja_spend(jinja, 1) || !jinja_items_fit(jinja, dict->len + 1))
        return;
    assert(dict->items || dict->cap == 0);
    vec_push(jinja->arena, dict, (JinjaEntry){key, value});
    if (2 * dict->len <= dict->slot_count)
        *find_slot(jinja, dict, key) = (uint32_t)dict->len;
    else if (dict->len > LONGEST_UNINDEXED)
        reindex(jinja, dict);
}

void jinja_dict_put(Jinja *jinja, JinjaDict *dict, JinjaValue key, JinjaValue value) {
    if ((dict->doubt || jinja_may_hold_doubt(jinja, key)) && !jinja->trusts_guesses)
        carry_doubt(jinja, dict, key, value);
    JinjaEntry *entry = find_entry(jinja, dict, key);
    if (entry)
        entry->value = value;
    else
        jinja_dict_add(jinja, dict, key, value);
}

bool jinja_dict_remove(Jinja *jinja, JinjaDict *dict, JinjaValue key) {
    JinjaEntry *entry = find_entry(jinja, dict, key);
    if (!entry)
        return false;
    dict->len--;
    memmove(entry, entry + 1, (size_t)(dict->items + dict->len - entry) * sizeof *entry);
    if (dict->slots)
        reindex(jinja, dict);
    return true;
}

JinjaValue jinja_set(Jinja *jinja, JinjaValue iterable) {
    JinjaValue set = jinja_dict(jinja);
    const JinjaList *items = jinja_consume(jinja, iterable);
    for (size_t i = 0; i < items->len; i++)
        jinja_dict_put(jinja, set.dict, items->items[i], jinja_none());
    set.kind = JINJA_SET;
    return set;
}

JinjaValue jinja_set_filter(Jinja *jinja, JinjaValue set, JinjaValue other, bool keep_shared) {
    const JinjaDict *members = jinja_set(jinja, other).dict;
    const JinjaList *items = jinja_items(jinja, set);
    JinjaValue kept = jinja_list(jinja);
    for (size_t i = 0; i < items->len; i++)
        if ((jinja_dict_find(jinja, members, items->items[i]) != NULL) == keep_shared)
            jinja_append(jinja, kept.list, items->items[i]);
    return jinja_set(jinja, kept);
}

static void update_from(Jinja *jinja, JinjaDict *dict, JinjaValue source) {
    if (source.kind == JINJA_UNDEFINED && !jinja->host.lenient_undefined)
        jinja_fail_undefined(jinja, source);
    const JinjaList *items = jinja_consume(jinja, source);
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++) {
        JinjaValue value = {0};
        if (jinja_is_mapping(source)) {
            jinja_find_item(jinja, source, items->items[i], &value);
            jinja_dict_put(jinja, dict, items->items[i], value);
            continue;
        }
        const JinjaList *pair = jinja_unpack(jinja, items->items[i], 2);
        if (pair->len == 2)
            jinja_dict_put(jinja, dict, pair->items[0], pair->items[1]);
        else
            jinja_fail(jinja, "expected pairs of a key and a value, not %zu items", pair->len);
    }
}

void jinja_dict_update(Jinja *jinja, JinjaDict *dict, const JinjaArgs *args) {
    if (args->len > 1)
        jinja_fail(jinja, "expected at most one mapping, not %zu", args->len);
    else if (args->len == 1)
        update_from(jinja, dict, args->items[0]);
    for (size_t i = 0; i < args->keyword_count; i++)
        jinja_dict_put(jinja, dict, jinja_string(args->keywords[i].name), args->keywords[i].value);
}
