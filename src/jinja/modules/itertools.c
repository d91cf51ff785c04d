/* itertools.c - those of Python's itertools that end. Each gives all its items at once. */
#include "jinja/modules/members.h"

static JinjaValue generator(Jinja *jinja) {
    return jinja_list_as(jinja, "generator");
}

static const JinjaList **consume_each(Jinja *jinja, const JinjaArgs *args) {
    const JinjaList **lists = NEW_ARRAY(jinja->arena, const JinjaList *, args->len);
    for (size_t i = 0; i < args->len; i++)
        lists[i] = jinja_consume(jinja, args->items[i]);
    return lists;
}

JINJA_BUILTIN(chain) {
    JinjaValue result = generator(jinja);
    for (size_t i = 0; i < args->len; i++)
        jinja_extend(jinja, result.list, jinja_consume(jinja, args->items[i]));
    return result;
}

JINJA_BUILTIN(chain_from_iterable) {
    JinjaValue iterables;
    jinja_bind(jinja, args, "from_iterable(iterables)", &iterables);
    const JinjaList *lists = jinja_consume(jinja, iterables);
    return chain(jinja, NULL, &(JinjaArgs){lists->items, lists->len});
}

JINJA_BUILTIN(product) {
    const JinjaList **lists = consume_each(jinja, args);
    const JinjaValue *repeat = jinja_keyword(args, "repeat");
    size_t rounds = repeat && args->len > 0 ? jinja_size_or(jinja, *repeat, 1) : 1;
    JinjaValue rows = generator(jinja);
    jinja_append(jinja, rows.list, jinja_tuple(jinja, NULL, 0));
    for (size_t i = 0; args->len > 0 && i / args->len < rounds && jinja_spend(jinja, 1); i++) {
        const JinjaList *shorter = jinja_consume(jinja, rows), *choices = lists[i % args->len];
        for (size_t row = 0; row < shorter->len; row++)
            for (size_t j = 0; j < choices->len && !jinja_stopped(jinja); j++)
                jinja_append(jinja, rows.list,
                             jinja_operate(jinja, shorter->items[row], "+",
                                           jinja_tuple(jinja, &choices->items[j], 1)));
    }
    return rows;
}

typedef enum { INCREASING, NOT_DECREASING, DISTINCT } Picking;

/* Tuples of `size` items from `pool`, whose positions follow the rule. */
typedef struct {
    Picking rule;
    const JinjaList *pool;
    size_t size;
    bool *taken;
    JinjaList picked, *rows;
} Picker;

static void pick_from(Jinja *jinja, Picker *picker, size_t first) {
    if (picker->picked.len == picker->size) {
        jinja_append(jinja, picker->rows, jinja_tuple(jinja, picker->picked.items, picker->size));
        return;
    }
    for (size_t i = first; i < picker->pool->len && jinja_depth_fits(jinja, picker->picked.len);
         i++) {
        if (picker->taken[i])
            continue;
        picker->taken[i] = picker->rule == DISTINCT;
        vec_push(jinja->arena, &picker->picked, picker->pool->items[i]);
        pick_from(jinja, picker, picker->rule == DISTINCT ? 0 : i + (picker->rule == INCREASING));
        picker->picked.len--;
        picker->taken[i] = false;
    }
}

static JinjaValue pick(Jinja *jinja, const JinjaArgs *args, Picking rule) {
    JinjaValue arg[2], rows = generator(jinja);
    jinja_bind(jinja, args,
               rule == DISTINCT ? "permutations(iterable, r?)" : "combinations(iterable, r)", arg);
    const JinjaList *pool = jinja_consume(jinja, arg[0]);
    Picker picker = {rule, pool,
                     jinja_is_absent(arg[1]) ? pool->len : jinja_size_or(jinja, arg[1], 0),
                     NEW_ARRAY(jinja->arena, bool, pool->len), .rows = rows.list};
    pick_from(jinja, &picker, 0);
    return rows;
}

JINJA_BUILTIN(combinations) {
    return pick(jinja, args, INCREASING);
}

JINJA_BUILTIN(combinations_with_replacement) {
    return pick(jinja, args, NOT_DECREASING);
}

JINJA_BUILTIN(permutations) {
    return pick(jinja, args, DISTINCT);
}

JINJA_BUILTIN(zip_longest) {
    const JinjaList **lists = consume_each(jinja, args);
    const JinjaValue *given = jinja_keyword(args, "fillvalue");
    JinjaValue rows = generator(jinja), fill = given ? *given : jinja_none();
    size_t longest = 0;
    for (size_t i = 0; i < args->len; i++)
        longest = lists[i]->len > longest ? lists[i]->len : longest;
    for (size_t at = 0; at < longest && !jinja_stopped(jinja); at++) {
        JinjaValue row = jinja_tuple(jinja, NULL, 0);
        for (size_t i = 0; i < args->len; i++)
            jinja_append(jinja, row.list, at < lists[i]->len ? lists[i]->items[at] : fill);
        jinja_append(jinja, rows.list, row);
    }
    return rows;
}

JINJA_BUILTIN(slice) {
    JinjaValue arg[4], items = jinja_list(jinja);
    jinja_bind(jinja, args, "islice(iterable, start, stop?, step?)", arg);
    jinja_extend(jinja, items.list, jinja_consume(jinja, arg[0]));
    JinjaValue operands[] = {items, jinja_none(), jinja_none(), jinja_none()};
    for (size_t i = 1; i < args->len && i < COUNTOF(operands); i++)
        operands[args->len == 2 ? 2 : i] = arg[i];
    return chain(jinja, NULL, &(JinjaArgs){(JinjaValue[]){jinja_slice(jinja, operands)}, 1});
}

JINJA_BUILTIN(repeat) {
    JinjaValue arg[2], result = generator(jinja);
    jinja_bind(jinja, args, "repeat(object, times)", arg);
    for (size_t left = jinja_size_or(jinja, arg[1], 0); left > 0 && !jinja_stopped(jinja); left--)
        jinja_append(jinja, result.list, arg[0]);
    return result;
}

JINJA_BUILTIN(accumulate) {
    JinjaValue arg[2], totals = generator(jinja);
    jinja_bind(jinja, args, "accumulate(iterable, func?)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]);
    for (size_t i = 0; i < items->len && !jinja_stopped(jinja); i++) {
        JinjaValue total = items->items[i];
        if (i > 0) {
            JinjaValue pair[] = {vec_last(totals.list), total};
            total = jinja_is_absent(arg[1]) ? jinja_operate(jinja, pair[0], "+", pair[1])
                                            : jinja_call(jinja, arg[1], &(JinjaArgs){pair, 2});
        }
        jinja_append(jinja, totals.list, total);
    }
    return totals;
}

JINJA_BUILTIN(compress) {
    JinjaValue arg[2], kept = generator(jinja);
    jinja_bind(jinja, args, "compress(data, selectors)", arg);
    const JinjaList *items = jinja_consume(jinja, arg[0]),
                    *selectors = jinja_consume(jinja, arg[1]);
    for (size_t i = 0; i < items->len && i < selectors->len; i++)
        if (jinja_truth(jinja, selectors->items[i]))
            jinja_append(jinja, kept.list, items->items[i]);
    return kept;
}

JINJA_BUILTIN(star_map) {
    JinjaValue arg[2], results = generator(jinja);
    jinja_bind(jinja, args, "starmap(function, iterable)", arg);
    const JinjaList *rows = jinja_consume(jinja, arg[1]);
    for (size_t i = 0; i < rows->len; i++) {
        const JinjaList *row = jinja_consume(jinja, rows->items[i]);
        jinja_append(jinja, results.list,
                     jinja_call(jinja, arg[0], &(JinjaArgs){row->items, row->len}));
    }
    return results;
}

JINJA_BUILTIN(endless) {
    (void)args;
    return jinja_fail(jinja, "itertools.count and itertools.cycle are not supported; use range()");
}

static bool find_chain(Jinja *jinja, JinjaClock *clock, Str name, JinjaValue *result) {
    static const JinjaNative functions[] = {{"from_iterable", chain_from_iterable}, {0}};
    static const JinjaModule module = {"itertools.chain", functions, .construct = chain};
    *result = jinja_module(jinja, &module, clock);
    return str_is(name, "chain");
}

static const JinjaNative functions[] = {
    {"product", product},
    {"combinations", combinations},
    {"combinations_with_replacement", combinations_with_replacement},
    {"permutations", permutations},
    {"zip_longest", zip_longest},
    {"islice", slice},
    {"repeat", repeat},
    {"accumulate", accumulate},
    {"compress", compress},
    {"starmap", star_map},
    {"count", endless},
    {"cycle", endless},
    {0},
};

const JinjaModule jinja_itertools_module = {"itertools", functions, find_chain};
