/* Which conditions one side has and the other lacks. */
#include "base/buf.h"
#include "plan/explain/explain.h"

enum { MOST_KEYS_IN_FULL = 8 };

typedef struct {
    Explainer *e;
    const MentionVec *mentions;
    bool *unmatched;
} Side;

static bool has_step(const MentionVec *mentions, Str step) {
    for (size_t i = 0; i < mentions->len; i++)
        if (str_find(mentions->items[i].steps, step) != STR_NOT_FOUND)
            return true;
    return false;
}

/* What has to agree for two conditions to be the same one. */
typedef struct {
    /* A new window or limit comes after every old condition, and that is no news about those. */
    bool windows, limits;
    bool labels; /* as written, and not only where they apply */
} Strictness;

static Str mention_key(Side *side, const Mention *mention, Strictness strictness) {
    Hash key = hash_mix_str(labelling_hash(&side->e->labelling, mention->meaning), mention->place);
    key = hash_mix_int(key, mention->kind);
    key = strictness.labels ? hash_mix_str(key, mention->label) : key;
    for (Str steps = mention->steps; steps.len && mention->kind != MENTION_READING;) {
        Str step = str_trim(str_take_until(&steps, ','));
        if (str_is(step, "WINDOW") ? strictness.windows : strictness.limits)
            key = hash_mix_str(key, step);
    }
    return hash_as_key(plan_arena(side->e->plan), key);
}

static void match(Side sides[2], Strictness strictness) {
    Arena *arena = plan_arena(sides[0].e->plan);
    Map keys[2] = {{{0}}};
    Str *own[2];
    for (size_t s = 0; s < 2; s++) {
        own[s] = NEW_ARRAY(arena, Str, sides[s].mentions->len);
        for (size_t i = 0; i < sides[s].mentions->len; i++) {
            own[s][i] = mention_key(&sides[s], &sides[s].mentions->items[i], strictness);
            sides[s].unmatched[i] = map_add(arena, &keys[s], own[s][i]);
        }
    }
    for (size_t s = 0; s < 2; s++)
        for (size_t i = 0; i < sides[s].mentions->len; i++)
            sides[s].unmatched[i] &= !map_find(&keys[1 - s], own[s][i]);
}

static WalkStep note_row(void *context, const Node *node) {
    (void)context;
    return node_is_rows(node) || !node->row_bits ? WALK_PAST : WALK_INTO;
}

static void hide_readings_that_joins_show(Side *side) {
    NodeMap shown = {0};
    for (size_t i = 0; i < side->mentions->len; i++) {
        const Mention *mention = &side->mentions->items[i];
        if (side->unmatched[i] && mention->is_join)
            node_walk(side->e->plan, mention->meaning, &shown, note_row, NULL);
    }
    for (size_t i = 0; i < side->mentions->len; i++) {
        const Mention *mention = &side->mentions->items[i];
        if (mention->kind == MENTION_READING && nodemap_get(&shown, mention->meaning))
            side->unmatched[i] = false;
    }
}

static bool is_long_key_list(const Mention *mention) {
    return mention->meaning->head.unordered && node_kind(mention->meaning) == NODE_LIST &&
           mention->shown && mention->shown->count > MOST_KEYS_IN_FULL;
}

static Str formula_key(Explainer *e, const Node *formula) {
    Hash hash = labelling_hash(&e->labelling, formula);
    return hash_as_key(plan_arena(e->plan), hash);
}

/* Of a DISTINCT over a hundred columns, shows only those that the other side's lacks. */
static Condition show_own_keys(Arena *out, Side *side, const Mention *mention, Side *other) {
    Plan *plan = side->e->plan;
    Map theirs = {0};
    for (size_t i = 0; i < other->mentions->len; i++) {
        const Mention *like = &other->mentions->items[i];
        if (!other->unmatched[i] || !str_eq(like->place, mention->place))
            continue;
        for (size_t k = 0; k < like->meaning->count; k++)
            map_add(plan_arena(plan), &theirs, formula_key(other->e, like->meaning->args[k]));
    }

    NodeVec own = {0};
    for (size_t k = 0; k < mention->shown->count; k++) {
        const Node *key = mention->shown->args[k];
        if (!map_find(&theirs, formula_key(side->e, explain_formula(side->e, key))))
            vec_push(plan_arena(plan), &own, key);
    }
    size_t shared = mention->shown->count - own.len;
    if (shared < MOST_KEYS_IN_FULL)
        return explain_condition(out, side->e, mention);

    Mention shortened = *mention;
    shortened.shown = node_list(plan, own.items, own.len);
    Condition condition = explain_condition(out, side->e, &shortened);
    condition.text = str_format(out, "%.*s%s%zu columns that both have", STR_ARG(condition.text),
                                own.len ? " and " : "", shared);
    return condition;
}

static void show_unmatched(Arena *out, Side *side, Side *other, bool details, ConditionVec *shown) {
    Arena *scratch = plan_arena(side->e->plan);
    Map other_looks = {0};
    for (size_t i = 0; i < other->mentions->len; i++)
        map_add(scratch, &other_looks, explain_look(other->e, &other->mentions->items[i]));

    Map said = {0}; /* the copies of a CTE repeat its conditions */
    for (size_t i = 0; i < side->mentions->len; i++) {
        const Mention *mention = &side->mentions->items[i];
        if (!side->unmatched[i] || (mention->kind == MENTION_DETAIL) != details)
            continue;
        /* If the other side has it for another copy, only a number tells what is different. */
        side->e->numbers_copies = map_find(&other_looks, explain_look(side->e, mention)) != NULL;
        Condition condition = is_long_key_list(mention) ? show_own_keys(out, side, mention, other)
                                                        : explain_condition(out, side->e, mention);
        side->e->numbers_copies = false;
        Str key =
            str_format(scratch, "%.*s: %.*s", STR_ARG(condition.label), STR_ARG(condition.text));
        if (map_add(scratch, &said, key))
            vec_push(out, shown, condition);
    }
}

static void show_both_sides(Arena *out, Side sides[2], bool details, ConditionVec *shown[2]) {
    show_unmatched(out, &sides[0], &sides[1], details, shown[0]);
    show_unmatched(out, &sides[1], &sides[0], details, shown[1]);
}

static bool show_difference(Arena *out, Side sides[2], Strictness strictness,
                            ConditionVec *shown[2]) {
    match(sides, strictness);
    hide_readings_that_joins_show(&sides[0]);
    hide_readings_that_joins_show(&sides[1]);
    show_both_sides(out, sides, false, shown);
    if (!shown[0]->len && !shown[1]->len)
        show_both_sides(out, sides, true, shown);
    return shown[0]->len || shown[1]->len;
}

void explain_difference(Arena *out, Explainer explainers[2], const MentionVec mentions[2],
                        bool must_differ, ConditionVec *removed, ConditionVec *added) {
    Side sides[2];
    for (size_t s = 0; s < 2; s++) {
        bool *unmatched = NEW_ARRAY(plan_arena(explainers[s].plan), bool, mentions[s].len);
        sides[s] = (Side){&explainers[s], &mentions[s], unmatched};
    }
    Strictness strictness = {
        has_step(&mentions[0], STR("WINDOW")) && has_step(&mentions[1], STR("WINDOW")),
        has_step(&mentions[0], STR("LIMIT")) && has_step(&mentions[1], STR("LIMIT")),
    };
    ConditionVec *shown[2] = {removed, added};
    if (show_difference(out, sides, strictness, shown) || !must_differ)
        return;
    if (show_difference(out, sides, (Strictness){true, true, true}, shown))
        return;

    /* The same clauses, arranged differently. */
    for (size_t s = 0; s < 2; s++) {
        sides[s].e->numbers_copies = true;
        Str outline = explain_print(out, sides[s].e, sides[s].e->expansion->shape.rows);
        vec_push(out, shown[s], (Condition){STR("FROM"), outline});
    }
}
