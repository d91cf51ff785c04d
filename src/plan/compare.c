#include "plan/compare.h"

#include <assert.h>

#include "plan/explain/explain.h"
#include "plan/fingerprint.h"
#include "plan/infer.h"
#include "plan/pairing.h"

/* What one pair of numberings proves. Claims from two proofs must never be mixed: each holds only
 * under its own matching of the readings. */
typedef struct {
    bool same_rows;
    bool *same;  /* for each pair of columns, if the rows are the same */
    size_t open; /* columns on both sides that it does not prove */
} Proof;

typedef struct {
    Plan *plan;
    Arena *arena;
    const Query *queries[SIDES];
    Pairing pairing;
    Expansion expanded[SIDES];
    Norm *norm;
} Comparer;

static bool is_on_both_sides(const ColumnPair *pair) {
    return pair->at[BASE] != NO_COLUMN && pair->at[HEAD] != NO_COLUMN;
}

static const Node *value_of(const Comparer *c, const ColumnPair *pair, size_t side) {
    return pair->at[side] == NO_COLUMN ? NULL
                                       : c->expanded[side].shape.columns.items[pair->at[side]];
}

static bool is_unresolved(const Comparer *c, const ColumnPair *pair) {
    for (size_t side = 0; side < SIDES; side++)
        if (value_of(c, pair, side) && (value_of(c, pair, side)->holds & HOLDS_ERROR))
            return true;
    return false;
}

/* Whether they differ at most in which reading or draw they name. */
static bool look_alike(const Comparer *c, const Node *was, const Node *now) {
    return hash_eq(node_hash(c->plan, was), node_hash(c->plan, now));
}

static bool pair_looks_alike(const Comparer *c, const Shape shapes[SIDES], const ColumnPair *pair) {
    return is_on_both_sides(pair) && look_alike(c, shapes[BASE].columns.items[pair->at[BASE]],
                                                shapes[HEAD].columns.items[pair->at[HEAD]]);
}

/* Columns that look alike on both sides number the readings first, so that an edited column cannot
 * turn the numbering against the others. */
static void find_look_alikes(Comparer *c, const Shape shapes[SIDES], bool *alike[SIDES]) {
    for (size_t side = 0; side < SIDES; side++)
        alike[side] = NEW_ARRAY(c->arena, bool, shapes[side].columns.len);
    for (size_t i = 0; i < c->pairing.pairs.len; i++) {
        const ColumnPair *pair = &c->pairing.pairs.items[i];
        if (pair_looks_alike(c, shapes, pair))
            alike[BASE][pair->at[BASE]] = alike[HEAD][pair->at[HEAD]] = true;
    }
}

static Proof prove(Comparer *c, const Shape shapes[SIDES], bool *const decides_first[SIDES]) {
    /* No numbering can make up for a difference that shows without any. */
    if (!look_alike(c, shapes[BASE].rows, shapes[HEAD].rows))
        return (Proof){0};
    Fingerprints prints[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        prints[side] = fingerprint_shape(c->plan, &shapes[side], c->pairing.keys[side].items,
                                         decides_first[side]);

    bool rows_resolve = !(
        (c->expanded[BASE].shape.rows->holds | c->expanded[HEAD].shape.rows->holds) & HOLDS_ERROR);
    Proof proof = {rows_resolve && hash_eq(prints[BASE].rows, prints[HEAD].rows),
                   NEW_ARRAY(c->arena, bool, c->pairing.pairs.len)};
    for (size_t i = 0; i < c->pairing.pairs.len; i++) {
        const ColumnPair *pair = &c->pairing.pairs.items[i];
        if (!is_on_both_sides(pair))
            continue;
        proof.same[i] =
            proof.same_rows && !is_unresolved(c, pair) &&
            hash_eq(prints[BASE].columns[pair->at[BASE]], prints[HEAD].columns[pair->at[HEAD]]);
        proof.open += !proof.same[i];
    }
    return proof;
}

static bool is_complete(const Proof *proof) {
    return proof->same_rows && proof->open == 0;
}

static Proof better_of(Proof a, Proof b) {
    return b.same_rows && (!a.same_rows || b.open < a.open) ? b : a;
}

/* A swap of two readings between columns looks alike in each of them. Letting one column decide at
 * a time finds the matching that keeps the most. */
static Proof try_other_numberings(Comparer *c, const Shape shapes[SIDES], Proof best) {
    enum { MOST_TRIES = 4 };
    size_t tries = 0;
    for (size_t i = 0; i < c->pairing.pairs.len && tries < MOST_TRIES && best.open; i++) {
        const ColumnPair *pair = &c->pairing.pairs.items[i];
        if (best.same[i] || !pair_looks_alike(c, shapes, pair))
            continue;
        bool *decides[SIDES];
        for (size_t side = 0; side < SIDES; side++) {
            decides[side] = NEW_ARRAY(c->arena, bool, shapes[side].columns.len);
            decides[side][pair->at[side]] = true;
        }
        best = better_of(best, prove(c, shapes, decides));
        tries++;
    }
    return best;
}

static Proof find_proof(Comparer *c) {
    /* As written first: the same text over the same inputs never depends on a rule or a budget. */
    Shape shapes[SIDES] = {c->expanded[BASE].shape, c->expanded[HEAD].shape};
    bool *alike[SIDES];
    find_look_alikes(c, shapes, alike);
    Proof best = prove(c, shapes, alike);
    if (is_complete(&best) ||
        c->expanded[BASE].originals.len + c->expanded[HEAD].originals.len > MOST_COPIED_READINGS)
        return best;

    for (size_t side = 0; side < SIDES; side++)
        shapes[side] = norm_shape(c->norm, &shapes[side]);
    find_look_alikes(c, shapes, alike);
    Proof normal = prove(c, shapes, alike);
    if (normal.same_rows)
        normal = try_other_numberings(c, shapes, normal);
    return better_of(best, normal);
}

static Hash placed_names(Comparer *c, size_t side) {
    Hash all = {0};
    for (size_t i = 0; i < c->expanded[side].placed.len; i++)
        all = hash_add(all, node_hash(c->plan, c->expanded[side].placed.items[i]));
    return all;
}

/* Returns whether the head leans on a name that the base does not vouch for. */
static bool expand_both(Comparer *c) {
    KnownColumns known = {0};
    known_columns_add(&known, c->queries[BASE]);
    bool names_more = known_columns_add(&known, c->queries[HEAD]);
    for (size_t side = 0; side < SIDES; side++)
        c->expanded[side] = expand_shape(c->plan, &c->pairing.shapes[side], &known);
    /* A name that lost its qualifier may have become ambiguous. */
    return names_more ||
           (c->expanded[HEAD].placed.len && !hash_eq(placed_names(c, BASE), placed_names(c, HEAD)));
}

typedef struct {
    Explainer sides[SIDES];
    MentionVec mentions[SIDES];
    bool is_ready;
} Explanation;

static void prepare_explanation(Comparer *c, Explanation *x) {
    if (x->is_ready)
        return;
    x->is_ready = true;
    RootVec roots[SIDES] = {{0}};
    for (size_t side = 0; side < SIDES; side++) {
        Explainer *e = &x->sides[side];
        *e = (Explainer){c->plan, c->norm, c->queries[side], &c->expanded[side]};
        x->mentions[side] = explain_mentions(e);
        for (size_t i = 0; i < x->mentions[side].len; i++) {
            const Mention *mention = &x->mentions[side].items[i];
            if (mention->kind == MENTION_CLAUSE)
                vec_push(c->arena, &roots[side],
                         (Root){mention->meaning, hash_str(mention->place)});
        }
        const NodeVec *columns = &c->expanded[side].shape.columns;
        for (size_t i = 0; i < columns->len; i++) {
            Root root = {explain_formula(e, columns->items[i]),
                         hash_str(c->pairing.keys[side].items[i])};
            vec_push(c->arena, &roots[side], root);
        }
    }
    explain_name_readings(x->sides, roots, SIDES);
}

static bool has_same_formula(Comparer *c, Explanation *x, const ColumnPair *pair) {
    prepare_explanation(c, x);
    Hash formulas[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        Explainer *e = &x->sides[side];
        formulas[side] = labelling_hash(&e->labelling, explain_formula(e, value_of(c, pair, side)));
    }
    return hash_eq(formulas[BASE], formulas[HEAD]);
}

/* A column that is passed on under the same text follows its input's type, and that is the input's
 * change, not its own. */
static bool is_retyped(Comparer *c, const ColumnPair *pair) {
    const Node *was = value_of(c, pair, BASE);
    const Node *now = value_of(c, pair, HEAD);
    const Type *was_type = infer_stored_type(c->plan, was);
    const Type *now_type = infer_stored_type(c->plan, now);
    return was_type && now_type && !type_same(was_type, now_type) && !look_alike(c, was, now);
}

/* Whether it is a column that its table lists, and so was there before under the same name. */
static bool is_known_table_column(Comparer *c, const ColumnPair *pair) {
    size_t side = pair->is_listed[BASE] ? BASE : HEAD;
    const Node *value = value_of(c, pair, side);
    const Table *table =
        node_kind(value) == EXPR_COLUMN ? query_table_of(c->queries[side], value->args[0]) : NULL;
    return table && schema_find(table->schema, value->head.name);
}

static Str type_name(Arena *out, Comparer *c, const Node *value) {
    const Type *type = value ? infer_stored_type(c->plan, value) : NULL;
    return type ? str_copy(out, type->name) : (Str){0};
}

static ColumnChange describe(Arena *out, Comparer *c, Explanation *x, const ColumnPair *pair,
                             ColumnChangeKind kind) {
    prepare_explanation(c, x);
    const Node *was = kind == COLUMN_ADDED ? NULL : value_of(c, pair, BASE);
    const Node *now = kind == COLUMN_REMOVED ? NULL : value_of(c, pair, HEAD);
    return (ColumnChange){
        .name = str_copy(out, pair->name),
        .key = str_copy(out, pair->key),
        .kind = kind,
        .unresolved = is_unresolved(c, pair),
        .was = was ? explain_print(out, &x->sides[BASE], was) : (Str){0},
        .now = now ? explain_print(out, &x->sides[HEAD], now) : (Str){0},
        .was_type = type_name(out, c, was),
        .now_type = type_name(out, c, now),
    };
}

/* False if the column is the same. */
static bool classify(Comparer *c, Explanation *x, const Proof *proof, size_t index,
                     ColumnChangeKind *kind) {
    const ColumnPair *pair = &c->pairing.pairs.items[index];
    if (!is_on_both_sides(pair)) {
        *kind = pair->at[BASE] == NO_COLUMN ? COLUMN_ADDED : COLUMN_REMOVED;
        return pair->at[BASE] != pair->at[HEAD];
    }
    bool same = proof->same_rows ? proof->same[index]
                                 : !is_unresolved(c, pair) && has_same_formula(c, x, pair);
    if (pair->beside_rest) {
        *kind = pair->is_listed[HEAD] ? COLUMN_ADDED : COLUMN_REMOVED;
        return !same || !is_known_table_column(c, pair);
    }
    *kind = is_retyped(c, pair) && (!same || proof->same_rows) ? COLUMN_RETYPED : COLUMN_CHANGED;
    return !same || *kind == COLUMN_RETYPED;
}

static void list_changes(Arena *out, Comparer *c, const Proof *proof, QueryChange *change) {
    Explanation x = {0};
    bool needs_conditions = !proof->same_rows;
    for (size_t i = 0; i < c->pairing.pairs.len; i++) {
        ColumnChangeKind kind;
        if (!classify(c, &x, proof, i, &kind))
            continue;
        const ColumnPair *pair = &c->pairing.pairs.items[i];
        ColumnChange column = describe(out, c, &x, pair, kind);
        if (kind == COLUMN_CHANGED && !column.unresolved && has_same_formula(c, &x, pair)) {
            column.note = STR("the same formula, computed over different rows");
            needs_conditions = true;
        } else if (str_eq(column.was, column.now)) {
            x.sides[BASE].numbers_copies = x.sides[HEAD].numbers_copies = true;
            column = describe(out, c, &x, pair, kind);
            x.sides[BASE].numbers_copies = x.sides[HEAD].numbers_copies = false;
        }
        vec_push(out, &change->columns, column);
    }
    if (needs_conditions) {
        prepare_explanation(c, &x);
        explain_difference(out, x.sides, x.mentions, !proof->same_rows, &change->removed,
                           &change->added);
    }
}

typedef enum { EXPLAIN_ALWAYS, EXPLAIN_IF_SAME_ROWS } Explaining;

static QueryChange compare(Arena *out, const Query *base, const Query *head, Explaining when) {
    assert(base->plan == head->plan);
    Comparer c = {base->plan, plan_arena(base->plan), {base, head}, pair_columns(base, head)};
    c.norm = norm_new(c.plan);
    QueryChange change = {.reordered = c.pairing.reordered, .assumes_names = expand_both(&c)};
    Proof proof = find_proof(&c);
    change.same_rows = proof.same_rows;
    if (proof.same_rows || when == EXPLAIN_ALWAYS)
        list_changes(out, &c, &proof, &change);
    return change;
}

QueryChange query_compare(Arena *out, const Query *base, const Query *head) {
    return compare(out, base, head, EXPLAIN_ALWAYS);
}

QueryChange query_compare_if_same_rows(Arena *out, const Query *base, const Query *head) {
    return compare(out, base, head, EXPLAIN_IF_SAME_ROWS);
}
