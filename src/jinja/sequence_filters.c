/* sequence_filters.c - the filters that work on the items of a value. */
#include "jinja/builtins.h"

static JinjaValue bind_subject(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue subject;
    jinja_bind(jinja, args, "filter(value)", &subject);
    return subject;
}

static JinjaValue copy_items(Jinja *jinja, JinjaValue iterable, const char *python_type) {
    JinjaValue copy = jinja_list_as(jinja, python_type);
    jinja_extend(jinja, copy.list, jinja_consume(jinja, iterable));
    return copy;
}

/* Follows an `attribute` argument: an index, or a path such as "parent.0.name". */
static JinjaValue follow(Jinja *jinja, JinjaValue item, JinjaValue path, JinjaValue fallback) {
    if (jinja_is_absent(path))
        return item;
    Str rest = path.kind == JINJA_STRING ? path.string : (Str){0};
    do {
        JinjaValue key = path;
        if (path.kind == JINJA_STRING) {
            Str part = str_take_until(&rest, '.');
            int64_t index;
            bool is_index = part.len > 0 && ascii_is_digit(part.ptr[0]) && str_to_int(part, &index);
            key = is_index ? jinja_int(index) : jinja_string(part);
        }
        item = jinja_item(jinja, item, key);
        if (item.kind == JINJA_UNDEFINED && !jinja_is_absent(fallback))
            item = item.doubt ? jinja_guess(fallback, item.doubt) : fallback;
    } while (rest.len > 0);
    return item;
}

static JinjaValue comparable(Jinja *jinja, JinjaValue key, JinjaValue case_sensitive) {
    key = jinja_sort_key(jinja, key);
    if (key.kind != JINJA_STRING || jinja_flag_or(jinja, case_sensitive, false))
        return jinja_guess(key, NULL);
    jinja->steps += key.string.len / 8;
    return jinja_string(jinja_text_recase(jinja->arena, key.string, JINJA_LOWER));
}

static JinjaValue key_of(Jinja *jinja, JinjaValue item, JinjaValue path,
                         JinjaValue case_sensitive) {
    return comparable(jinja, follow(jinja, item, path, jinja_none()), case_sensitive);
}

static JinjaValue values_of(Jinja *jinja, const JinjaEntry *entries, size_t count) {
    JinjaValue values = jinja_list(jinja);
    for (size_t i = 0; i < count; i++)
        jinja_append(jinja, values.list, entries[i].value);
    return values;
}

JINJA_BUILTIN(to_list) {
    return copy_items(jinja, bind_subject(jinja, args), NULL);
}

JINJA_BUILTIN(length) {
    return jinja_int((int64_t)jinja_length(jinja, bind_subject(jinja, args)));
}

JINJA_BUILTIN(first) {
    JinjaValue subject = bind_subject(jinja, args);
    const JinjaList *items = jinja_items(jinja, subject);
    if (items->len == 0)
        return jinja_undefined(STR("first"));
    JinjaValue item = items->items[0];
    if (jinja_is_list_as(subject, "generator"))
        jinja_list_remove(jinja, subject.list, 0, 1);
    return item;
}

JINJA_BUILTIN(last) {
    JinjaValue subject = bind_subject(jinja, args);
    if (jinja_is_list_as(subject, "generator") || subject.kind == JINJA_SET)
        return jinja_fail_type(jinja, "something that can be reversed", subject);
    const JinjaList *items = jinja_items(jinja, subject);
    return items->len > 0 ? vec_last(items) : jinja_undefined(STR("last"));
}

/* A render must be repeatable, so the choice is a guess. */
JINJA_BUILTIN(random_item) {
    const JinjaDoubt *doubt = jinja_compose_doubt(jinja, JINJA_FORM_FILTER, STR("random"), args);
    return jinja_guess(first(jinja, NULL, args), doubt);
}

JINJA_BUILTIN(reverse) {
    JinjaValue subject = bind_subject(jinja, args);
    bool stays_lazy = !jinja_is_list_as(subject, "generator") && subject.kind != JINJA_SET;
    JinjaValue items = copy_items(jinja, subject, stays_lazy ? "generator" : NULL);
    jinja_list_reverse(jinja, items.list);
    if (subject.kind == JINJA_STRING)
        return jinja_join(jinja, items.list, jinja_string((Str){0}));
    return items;
}

JINJA_BUILTIN(join) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "join(value, d?, attribute?)", arg);
    JinjaList *items = copy_items(jinja, arg[0], NULL).list;
    for (size_t i = 0; i < items->len; i++)
        items->items[i] = follow(jinja, items->items[i], arg[2], jinja_none());
    return jinja_join(jinja, items, arg[1]);
}

JINJA_BUILTIN(sum) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "sum(iterable, attribute?, start?)", arg);
    JinjaValue total = jinja_given(arg[2]) ? arg[2] : jinja_int(0);
    if (total.kind == JINJA_STRING)
        return jinja_fail(jinja, "sum cannot add strings; use join");
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    for (size_t i = 0; i < items->len; i++)
        total =
            jinja_operate(jinja, total, "+", follow(jinja, items->items[i], arg[1], jinja_none()));
    return total;
}

JINJA_BUILTIN(map) {
    JinjaValue mapped = jinja_list_as(jinja, "generator");
    if (!jinja_plain_truth(jinja, args->items[0]))
        return mapped;
    const JinjaList *items = jinja_consume(jinja, args->items[0]);
    if (args->len == 1) {
        JinjaValue arg[3];
        jinja_bind(jinja, args, "map(value, attribute, default?)", arg);
        for (size_t i = 0; i < items->len; i++)
            jinja_append(jinja, mapped.list, follow(jinja, items->items[i], arg[1], arg[2]));
        return mapped;
    }
    Str name = jinja_need_string(jinja, args->items[1]);
    const JinjaNative *filter = jinja_find_filter(name);
    JinjaArgs inner = jinja_args_after(args, 1);
    JinjaValue *operands = arena_copy(jinja->arena, inner.items, inner.len * sizeof *operands);
    inner.items = operands;
    for (size_t i = 0; i < items->len; i++) {
        operands[0] = items->items[i];
        jinja_append(jinja, mapped.list, jinja_apply_filter(jinja, filter, name, &inner));
    }
    return mapped;
}

enum { SELECT = 0, REJECT = 1 << 0, BY_ATTRIBUTE = 1 << 1 };

/* The arguments are the value, an attribute if BY_ATTRIBUTE, then a test and its arguments. */
static JinjaValue keep_if(Jinja *jinja, const JinjaArgs *args, unsigned how) {
    bool by_attribute = how & BY_ATTRIBUTE, outcome = !(how & REJECT);
    JinjaValue kept = jinja_list_as(jinja, "generator");
    if (!jinja_plain_truth(jinja, args->items[0]))
        return kept;
    if (by_attribute && args->len < 2)
        return jinja_fail(jinja, "the filter needs the name of an attribute");
    JinjaValue path = by_attribute ? args->items[1] : jinja_none();
    JinjaArgs inner = jinja_args_after(args, 1 + (size_t)by_attribute);
    Str name = inner.len > 0 ? jinja_need_string(jinja, inner.items[0]) : (Str){0};
    const JinjaNative *test = jinja_find_test(name);
    JinjaValue *operands = arena_copy(jinja->arena, inner.items, inner.len * sizeof *operands);
    inner.items = operands;
    const JinjaList *items = jinja_consume(jinja, args->items[0]);
    for (size_t i = 0; i < items->len && jinja_spend(jinja, 1); i++) {
        JinjaValue verdict = follow(jinja, items->items[i], path, jinja_none());
        if (inner.len > 0) {
            operands[0] = verdict;
            verdict = jinja_apply_test(jinja, test, name, &inner);
        }
        if (jinja_truth(jinja, verdict) == outcome)
            jinja_append(jinja, kept.list, items->items[i]);
    }
    return kept;
}

JINJA_BUILTIN(select_items) {
    return keep_if(jinja, args, SELECT);
}

JINJA_BUILTIN(reject_items) {
    return keep_if(jinja, args, REJECT);
}

JINJA_BUILTIN(select_by_attribute) {
    return keep_if(jinja, args, SELECT | BY_ATTRIBUTE);
}

JINJA_BUILTIN(reject_by_attribute) {
    return keep_if(jinja, args, REJECT | BY_ATTRIBUTE);
}

/* `paths` may list several attributes, separated by commas. */
static JinjaValue sort_key(Jinja *jinja, JinjaValue item, JinjaValue paths,
                           JinjaValue case_sensitive) {
    JinjaValue key = jinja_list(jinja);
    Str rest = paths.kind == JINJA_STRING ? paths.string : (Str){0};
    do {
        JinjaValue path =
            paths.kind == JINJA_STRING ? jinja_string(str_take_until(&rest, ',')) : paths;
        jinja_append(jinja, key.list, key_of(jinja, item, path, case_sensitive));
    } while (rest.len > 0);
    return key;
}

JINJA_BUILTIN(sort) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "sort(value, reverse?, case_sensitive?, attribute?)", arg);
    const JinjaList *items = copy_items(jinja, arg[0], NULL).list;
    JinjaEntry *entries = NEW_ARRAY(jinja->arena, JinjaEntry, items->len);
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++)
        entries[i] =
            (JinjaEntry){sort_key(jinja, items->items[i], arg[3], arg[2]), items->items[i]};
    jinja_sort(jinja, entries, items->len, jinja_int_or(jinja, arg[1], 0) != 0);
    return values_of(jinja, entries, items->len);
}

JINJA_BUILTIN(sort_dict) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "dictsort(value, case_sensitive?, by?, reverse?)", arg);
    Str by = jinja_string_or(jinja, arg[2], STR("key"));
    if (!str_is(by, "key") && !str_is(by, "value"))
        return jinja_fail(jinja, "dictsort sorts by 'key' or 'value'");
    const JinjaList *pairs = jinja_mapping_pairs(jinja, arg[0], NULL).list;
    JinjaEntry *entries = NEW_ARRAY(jinja->arena, JinjaEntry, pairs->len);
    for (size_t i = 0; i < pairs->len && !jinja_stopped(jinja); i++) {
        JinjaValue key = pairs->items[i].list->items[str_is(by, "value")];
        entries[i] = (JinjaEntry){comparable(jinja, key, arg[1]), pairs->items[i]};
    }
    jinja_sort(jinja, entries, pairs->len, jinja_flag_or(jinja, arg[3], false));
    return values_of(jinja, entries, pairs->len);
}

JINJA_BUILTIN(group_by) {
    JinjaValue arg[4];
    jinja_bind(jinja, args, "groupby(value, attribute, default?, case_sensitive?)", arg);
    const JinjaList *items = copy_items(jinja, arg[0], NULL).list;
    JinjaEntry *entries = NEW_ARRAY(jinja->arena, JinjaEntry, items->len);
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++) {
        JinjaValue key = follow(jinja, items->items[i], arg[1], arg[2]);
        entries[i] = (JinjaEntry){comparable(jinja, key, arg[3]), items->items[i]};
    }
    jinja_sort(jinja, entries, items->len, false);
    JinjaValue groups = jinja_list(jinja);
    for (size_t start = 0, end; start < items->len && !jinja_stopped(jinja); start = end) {
        end = start + 1;
        while (end < items->len && jinja_equal(jinja, entries[end].key, entries[start].key))
            end++;
        JinjaValue group = jinja_pair(jinja, follow(jinja, entries[start].value, arg[1], arg[2]),
                                      values_of(jinja, entries + start, end - start));
        group.list->python_type = "group";
        jinja_append(jinja, groups.list, group);
    }
    return groups;
}

JINJA_BUILTIN(unique) {
    JinjaValue arg[3], kept = jinja_list_as(jinja, "generator");
    jinja_bind(jinja, args, "unique(value, case_sensitive?, attribute?)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    JinjaDict *seen = jinja_dict(jinja).dict;
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++) {
        size_t before = seen->len;
        jinja_dict_put(jinja, seen, key_of(jinja, items->items[i], arg[2], arg[1]), jinja_none());
        if (seen->len > before)
            jinja_append(jinja, kept.list, items->items[i]);
    }
    return kept;
}

static JinjaValue extreme(Jinja *jinja, const JinjaArgs *args, JinjaOrder better) {
    JinjaValue arg[3];
    jinja_bind(jinja, args, "filter(value, case_sensitive?, attribute?)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    JinjaEntry best = {0};
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++) {
        JinjaValue key = key_of(jinja, items->items[i], arg[2], arg[1]);
        if (i == 0 || jinja_order(jinja, key, best.key) == better)
            best = (JinjaEntry){key, items->items[i]};
    }
    return best.value;
}

JINJA_BUILTIN(minimum) {
    return extreme(jinja, args, JINJA_LESS);
}

JINJA_BUILTIN(maximum) {
    return extreme(jinja, args, JINJA_GREATER);
}

/* Up to `count` items from `*next` on, then `fill`, if given, until there are `width`. */
static JinjaValue take_row(Jinja *jinja, const JinjaList *items, size_t *next, size_t count,
                           size_t width, JinjaValue fill) {
    JinjaValue row = jinja_list(jinja);
    for (size_t i = 0; i < count && *next < items->len; i++)
        jinja_append(jinja, row.list, items->items[(*next)++]);
    while (row.list->len < width && !jinja_is_absent(fill) && !jinja_stopped(jinja))
        jinja_append(jinja, row.list, fill);
    return row;
}

JINJA_BUILTIN(batch) {
    JinjaValue arg[3], rows = jinja_list_as(jinja, "generator");
    jinja_bind(jinja, args, "batch(value, linecount, fill_with?)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    size_t width = jinja_size_or(jinja, arg[1], 0);
    if (width == 0)
        return jinja_fail(jinja, "a batch must hold at least one item");
    for (size_t next = 0; next < items->len && !jinja_stopped(jinja);)
        jinja_append(jinja, rows.list, take_row(jinja, items, &next, width, width, arg[2]));
    return rows;
}

JINJA_BUILTIN(slice) {
    JinjaValue arg[3], rows = jinja_list_as(jinja, "generator");
    jinja_bind(jinja, args, "slice(value, slices, fill_with?)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    size_t count = jinja_size_or(jinja, arg[1], 0), next = 0;
    if (count == 0)
        return jinja_fail(jinja, "there must be at least one slice");
    size_t width = items->len / count, longer = items->len % count;
    for (size_t i = 0; i < count && !jinja_stopped(jinja); i++)
        jinja_append(jinja, rows.list,
                     take_row(jinja, items, &next, width + (i < longer), width + 1, arg[2]));
    return rows;
}

JINJA_BUILTIN(to_pairs) {
    JinjaValue subject = bind_subject(jinja, args);
    if (subject.kind == JINJA_UNDEFINED)
        return jinja_list_as(jinja, "generator");
    return jinja_mapping_pairs(jinja, subject, "generator");
}

const JinjaNative jinja_sequence_filters[] = {
    {"list", to_list, JINJA_MOVES_ITEMS},
    {"length", length, JINJA_MOVES_ITEMS},
    {"count", length, JINJA_MOVES_ITEMS},
    {"join", join, JINJA_MOVES_ITEMS},
    {"map", map, JINJA_MOVES_ITEMS},
    {"select", select_items, JINJA_MOVES_ITEMS},
    {"reject", reject_items, JINJA_MOVES_ITEMS},
    {"selectattr", select_by_attribute, JINJA_MOVES_ITEMS},
    {"rejectattr", reject_by_attribute, JINJA_MOVES_ITEMS},
    {"first", first, JINJA_MOVES_ITEMS},
    {"last", last, JINJA_MOVES_ITEMS},
    {"random", random_item, JINJA_MOVES_ITEMS},
    {"reverse", reverse, JINJA_MOVES_ITEMS},
    {"sum", sum, JINJA_MOVES_ITEMS},
    {"batch", batch, JINJA_MOVES_ITEMS},
    {"slice", slice, JINJA_MOVES_ITEMS},
    {"items", to_pairs, JINJA_MOVES_ITEMS},
    {"sort", sort},
    {"dictsort", sort_dict},
    {"groupby", group_by},
    {"unique", unique},
    {"min", minimum},
    {"max", maximum},
    {0},
};
