#include "plan/pairing.h"

typedef struct {
    Arena *arena;
    const Query *queries[SIDES];
    Pairing result;
    Map by_key; /* to the index of its pair */
    bool has_rest[SIDES];
} Pairer;

static size_t pair_index(Pairer *p, Str identity, Str name, Str key) {
    MapEntry *entry = map_entry(p->arena, &p->by_key, identity);
    if (!entry->value) {
        size_t index = p->result.pairs.len;
        vec_push(p->arena, &p->result.pairs, (ColumnPair){name, key, {NO_COLUMN, NO_COLUMN}});
        entry->value = arena_copy(p->arena, &index, sizeof index);
    }
    return *(const size_t *)entry->value;
}

static void set_value(Pairer *p, size_t index, size_t side, const Node *value) {
    ColumnPair *pair = &p->result.pairs.items[index];
    pair->at[side] = p->result.shapes[side].columns.len;
    vec_push(p->arena, &p->result.shapes[side].columns, value);
    vec_push(p->arena, &p->result.keys[side], pair->key);
}

/* The keys that a rest hides are compared by name, so the rest itself is compared without them. */
static const Node *without_hidden(void *context, const Node *value) {
    Plan *plan = context;
    if (node_kind(value) == EXPR_REST)
        return node_make(plan, value->head, value->args, 1);
    return node_passes_on(value) ? NULL : value;
}

static void list_columns(Pairer *p, size_t side) {
    const Query *query = p->queries[side];
    NodeVec rests = {0};
    for (size_t i = 0; i < query->columns.len; i++) {
        const OutputColumn *output = &query->columns.items[i];
        const SchemaColumn *column = &output->column;
        if (column->is_rest) {
            const Node *rest = node_rewrite(query->plan, output->value, &(NodeMap){0},
                                            without_hidden, query->plan);
            vec_push(p->arena, &rests, rest);
            for (size_t h = 0; h < column->hidden.len; h++)
                pair_index(p, column->hidden.items[h], column->hidden.items[h],
                           column->hidden.items[h]);
            continue;
        }
        /* A repeated name pairs with the other side's repeat. */
        Str identity = column->key;
        size_t index = pair_index(p, identity, column->name, column->key);
        while (p->result.pairs.items[index].at[side] != NO_COLUMN) {
            identity = str_format(p->arena, "%zu\n", index);
            index = pair_index(p, identity, column->name, column->key);
        }
        set_value(p, index, side, output->value);
        p->result.pairs.items[index].is_listed[side] = true;
    }

    p->has_rest[side] = rests.len > 0;
    if (rests.len)
        set_value(p, pair_index(p, STR("\n"), STR("*"), (Str){0}), side,
                  rests.len == 1 ? rests.items[0] : node_bag(query->plan, &rests));
}

static bool rest_may_hold(const Query *query, Str key) {
    for (size_t i = 0; i < query->columns.len; i++) {
        const SchemaColumn *column = &query->columns.items[i].column;
        if (column->is_rest && !strvec_contains(&column->hidden, key))
            return true;
    }
    return false;
}

static void ask_rests(Pairer *p, size_t side) {
    for (size_t i = 0; i < p->result.pairs.len && p->has_rest[side]; i++) {
        ColumnPair *pair = &p->result.pairs.items[i];
        bool is_repeat = pair->key.len && pair_index(p, pair->key, pair->name, pair->key) != i;
        if (pair->at[side] != NO_COLUMN || pair->key.len == 0 || is_repeat)
            continue;
        const Node *value = query_column(p->queries[side], pair->key);
        if (!value)
            continue;
        set_value(p, i, side, value);
        pair->beside_rest =
            pair->is_listed[1 - side] && rest_may_hold(p->queries[1 - side], pair->key);
    }
}

/* The keys in order, of the columns that both sides list, with an empty one for each rest. */
static Str shared_order(Pairer *p, size_t side) {
    StrVec keys = {0};
    const Query *query = p->queries[side];
    for (size_t i = 0; i < query->columns.len; i++) {
        const SchemaColumn *column = &query->columns.items[i].column;
        const size_t *index = column->is_rest ? NULL : map_get(&p->by_key, column->key);
        bool is_shared =
            index ? p->result.pairs.items[*index].is_listed[1 - side] : p->has_rest[1 - side];
        if (is_shared)
            vec_push(p->arena, &keys, column->key);
    }
    return strvec_join(p->arena, &keys, STR("\n"));
}

Pairing pair_columns(const Query *base, const Query *head) {
    Pairer p = {plan_arena(base->plan), {base, head}};
    p.result.shapes[BASE].rows = base->rows;
    p.result.shapes[HEAD].rows = head->rows;
    list_columns(&p, HEAD);
    list_columns(&p, BASE);
    ask_rests(&p, BASE);
    ask_rests(&p, HEAD);
    p.result.reordered = !str_eq(shared_order(&p, BASE), shared_order(&p, HEAD));
    return p.result;
}
