/* Lists the clauses that decide a query's rows, each labelled with where it applies. */
#include "plan/explain/printer.h"

typedef struct {
    Explainer *e;
    Arena *arena;
    MentionVec mentions;
    NodeMap seen_by_window; /* row sources that a window looks at */
    NodeMap relied_on;      /* sorts whose order something relies on */
    NodeMap listed;         /* the variables, as written, whose row sources have been listed */
} Lister;

/* Where in the query a row source stands. */
typedef struct {
    Str steps;
    Str outer_join;     /* the nearest outer join that may find none of these rows */
    bool decides_match; /* only filters lie between, so a filter here is as good as in its ON */
    Str joined_by;      /* how the nearest join brings these rows in */
} Position;

static WalkStep note_dependence(void *context, const Node *node) {
    Lister *l = context;
    if (node_kind(node) == EXPR_WINDOW)
        nodemap_add(l->arena, &l->seen_by_window, node->args[ARG_SEEN]);
    if (node_kind(node) == EXPR_SORTED)
        nodemap_add(l->arena, &l->relied_on, node->args[0]);
    return WALK_INTO;
}

static Position before_step(Lister *l, Position at, Str step) {
    if (!str_starts_with(at.steps, step))
        at.steps = at.steps.len
                       ? str_format(l->arena, "%.*s, %.*s", STR_ARG(step), STR_ARG(at.steps))
                       : step;
    at.decides_match = false;
    return at;
}

static Mention *add_mention(Lister *l, Position at, Str label, const Node *shown) {
    Mention mention = {MENTION_CLAUSE, label, label, at.steps, .shown = shown};
    mention.meaning = shown ? explain_formula(l->e, shown) : node_list(l->e->plan, NULL, 0);
    vec_push(l->arena, &l->mentions, mention);
    return &vec_last(&l->mentions);
}

/* For a list whose order means nothing. */
static Mention *add_keys(Lister *l, Position at, Str label, const Node *keys) {
    Mention *mention = add_mention(l, at, label, keys);
    NodeVec items = {0};
    nodevec_add_args(l->e->plan, &items, mention->meaning);
    mention->meaning = node_set(l->e->plan, &items);
    return mention;
}

static void add_conjuncts(Lister *l, Position at, Mention like, const Node *predicate) {
    if (node_kind(predicate) == EXPR_AND) {
        for (size_t i = 0; i < predicate->count; i++)
            add_conjuncts(l, at, like, predicate->args[i]);
        return;
    }
    like.steps = at.steps;
    like.shown = predicate;
    like.meaning = norm_as_predicate(l->e->norm, explain_formula(l->e, predicate));
    bool says_nothing = node_is(like.meaning, EXPR_LITERAL, LITERAL_TRUE) && !like.is_join;
    if (!says_nothing)
        vec_push(l->arena, &l->mentions, like);
}

static void list_rows(Lister *l, Position at, const Node *rows);

static void list_inputs(Lister *l, Position at, const Node *rows) {
    at.decides_match = false;
    NodeVec inputs = rows_inputs(l->e->plan, rows);
    for (size_t i = 0; i < inputs.len; i++)
        list_rows(l, at, inputs.items[i]);
}

/* A RIGHT JOIN is a LEFT JOIN with its sides the other way round. */
static Str as_left(Lister *l, Str label) {
    if (!str_starts_with(label, STR("RIGHT")))
        return label;
    return str_concat(l->arena, STR("LEFT"), str_slice(label, strlen("RIGHT"), label.len));
}

static void list_filter(Lister *l, Position at, const Node *filter) {
    static const char *const clauses[] = {
        [CLAUSE_WHERE] = "WHERE", [CLAUSE_HAVING] = "HAVING", [CLAUSE_QUALIFY] = "QUALIFY"};
    Mention like = {.label = str_from(clauses[filter->head.op]), .place = STR("WHERE")};
    const Node *input = filter->args[ARG_INPUT];
    while (node_kind(input) == REL_FILTER && !nodemap_get(&l->seen_by_window, input))
        input = input->args[ARG_INPUT];
    at.decides_match &= node_kind(input) == REL_READ && !nodemap_get(&l->seen_by_window, input);
    if (at.outer_join.len) {
        like.label =
            str_concat(l->arena, at.outer_join, at.decides_match ? STR(" ON") : STR(" WHERE"));
        like.place = as_left(l, like.label);
    }
    list_rows(l, at, filter->args[ARG_INPUT]);
    like.applied_by = filter;
    add_conjuncts(l, at, like, filter->args[ARG_PREDICATE]);
}

static Position side_position(Position at, Str words, const Node *join, size_t slot) {
    JoinKind kind = join->head.op;
    bool is_right = slot == JOIN_ARG_RIGHT;
    bool is_padded = kind == JOIN_FULL || (kind == JOIN_LEFT && is_right) ||
                     (kind == JOIN_RIGHT && !is_right) ||
                     ((kind == JOIN_SEMI || kind == JOIN_ANTI) && is_right);
    at.decides_match = is_padded && kind != JOIN_FULL;
    if (is_padded)
        at.outer_join = words;
    if (is_padded || (is_right && kind != JOIN_RIGHT))
        at.joined_by = words;
    return at;
}

static void list_join(Lister *l, Position at, const Node *join) {
    Str words = join_words(l->arena, join);
    for (size_t slot = JOIN_ARG_LEFT; slot <= JOIN_ARG_RIGHT; slot++)
        list_rows(l, side_position(at, words, join, slot), join->args[slot]);
    if (join->head.op == JOIN_CROSS)
        return;

    Mention like = {.label = str_concat(l->arena, words, STR(" ON")), .is_join = true};
    like.place = as_left(l, like.label);
    if (join->head.op == JOIN_INNER)
        like.place = at.outer_join.len
                         ? as_left(l, str_concat(l->arena, at.outer_join, STR(" WHERE")))
                         : STR("WHERE");
    like.applied_by = join;
    add_conjuncts(l, at, like, join->args[JOIN_ARG_ON]);

    /* An ON such as TRUE does not say what it joins. */
    Variables joined = variables_of(l->e->plan, join->args[JOIN_ARG_RIGHT]);
    if (!variables_mentioned(l->e->plan, &joined, join->args[JOIN_ARG_ON])) {
        Mention *named = add_mention(l, at, words, join->args[JOIN_ARG_ON]);
        named->joined = joined.rows.items[0];
        named->meaning = NODE(l->e->plan, NODE_LIST, 0, named->joined, named->meaning);
        named->is_join = true;
    }
}

static void list_group(Lister *l, Position at, const Node *group) {
    list_inputs(l, at, group);
    const Node *keys = group->args[ARG_KEYS];
    switch ((Grouping)group->head.op) {
    case GROUP_KEYS:
        add_keys(l, at, STR("GROUP BY"), keys);
        break;
    case GROUP_WHOLE:
        add_mention(l, at, STR("GROUP BY"), NULL)->prefix = STR("()");
        break;
    case GROUP_SETS:
        add_mention(l, at, STR("GROUP BY"), keys)->prefix = STR("GROUPING SETS ");
        break;
    case GROUP_DISTINCT:
        add_keys(l, at, STR("DISTINCT"), keys)->place = STR("GROUP BY");
        break;
    case GROUP_UNION: {
        add_mention(l, at, STR("UNION"), NULL)->prefix = STR("DISTINCT");
        Mention *compared = add_keys(l, at, STR("UNION"), keys);
        compared->kind = MENTION_DETAIL;
        compared->prefix = STR("DISTINCT BY ");
        break;
    }
    }
}

static void list_matching(Lister *l, Position at, const Node *rows) {
    Str label = node_kind(rows) == REL_EXCEPT ? STR("EXCEPT") : STR("INTERSECT");
    list_inputs(l, at, rows);
    Mention *mention = add_mention(l, at, label, NULL);
    mention->prefix = rows->head.op ? STR("ALL") : STR("DISTINCT");
    mention->place = str_concat(l->arena, label, mention->prefix);
    Mention *compared = add_mention(l, at, label, rows->args[1]);
    compared->kind = MENTION_DETAIL;
    compared->prefix = STR("BY ");
}

static void list_order(Lister *l, Position at, const Node *rows) {
    if (rows->args[ARG_ORDER]->count)
        add_mention(l, at, STR("ORDER BY"), rows->args[ARG_ORDER]);
}

static void list_limit(Lister *l, Position at, const Node *limit) {
    list_inputs(l, before_step(l, at, STR("LIMIT")), limit);
    list_order(l, at, limit);
    if (!node_is(limit->args[LIMIT_ARG_COUNT], EXPR_LITERAL, LITERAL_NULL)) {
        Mention *count = add_mention(l, at, STR("LIMIT"), limit->args[LIMIT_ARG_COUNT]);
        if (limit->head.op)
            count->prefix = limit->head.op & LIMIT_PERCENT ? STR("PERCENT ") : STR("WITH TIES ");
        count->place = str_concat(l->arena, count->label, count->prefix);
    }
    if (!node_is(limit->args[LIMIT_ARG_OFFSET], EXPR_LITERAL, LITERAL_NULL))
        add_mention(l, at, STR("OFFSET"), limit->args[LIMIT_ARG_OFFSET]);
}

static void list_reading(Lister *l, Position at, const Node *row) {
    Mention *mention = add_mention(l, at, at.joined_by.len ? at.joined_by : STR("FROM"), row);
    mention->kind = MENTION_READING;
    mention->place = as_left(l, at.outer_join);
}

static bool calls_unknown_function(const Node *generator) {
    for (size_t i = 1; i < generator->count; i++) {
        const Node *source = generator->args[i];
        if (node_kind(source) == EXPR_DRAW && !source->args[ARG_VALUE]->head.function)
            return true;
    }
    return false;
}

static void list_source(Lister *l, Position at, const Node *rows) {
    list_inputs(l, at, rows);
    Mention *mention = add_mention(l, at, STR("ROWS FROM"), NULL);
    mention->shown = rows;
    if (node_is_select_list(rows) && calls_unknown_function(rows))
        mention->prefix = STR("an unknown function, which may return rows: ");
    /* Its inputs speak for themselves. */
    NodeVec own = {0};
    for (size_t i = node_kind(rows) == REL_OPAQUE ? 2 : 1; i < rows->count; i++) {
        const Node *formula = explain_formula(l->e, rows->args[i]);
        vec_push(l->arena, &own, formula);
    }
    vec_push(l->arena, &own, node_keyword(l->e->plan, rows->head.name));
    mention->meaning = node_list(l->e->plan, own.items, own.len);
}

/* A large CTE's conditions are listed for one of its readings only. */
static bool is_listed(Lister *l, const Node *body) {
    Variables variables = variables_of(l->e->plan, body);
    for (size_t i = 0; i < variables.rows.len; i++)
        if (!nodemap_get(&l->listed, expansion_original(l->e->expansion, variables.rows.items[i])))
            return false;
    return true;
}

static void list_rows(Lister *l, Position at, const Node *rows) {
    if (node_own_row(rows))
        nodemap_add(l->arena, &l->listed, expansion_original(l->e->expansion, node_own_row(rows)));
    if (nodemap_get(&l->seen_by_window, rows))
        at = before_step(l, at, STR("WINDOW"));
    NodeKind kind = node_kind(rows);
    if (kind == REL_READ) {
        list_reading(l, at, rows->args[0]);
    } else if (kind == REL_FILTER) {
        list_filter(l, at, rows);
    } else if (kind == REL_JOIN) {
        list_join(l, at, rows);
    } else if (kind == REL_GROUP) {
        list_group(l, at, rows);
    } else if (kind == REL_LIMIT) {
        list_limit(l, at, rows);
    } else if (kind == REL_INTERSECT || kind == REL_EXCEPT) {
        list_matching(l, at, rows);
    } else if (kind == REL_GENERATE || kind == REL_OPAQUE || kind == REL_RECURSIVE) {
        list_source(l, at, rows);
    } else if (kind == REL_INSTANCE) {
        if (!is_listed(l, rows->args[1]))
            list_rows(l, at, rows->args[1]);
    } else {
        list_inputs(l, at, rows);
        if (kind == REL_PICK)
            add_keys(l, at, STR("DISTINCT ON"), rows->args[PICK_ARG_KEYS]);
        if (kind == REL_PICK || nodemap_get(&l->relied_on, rows))
            list_order(l, at, rows);
    }
}

MentionVec explain_mentions(Explainer *e) {
    Lister l = {e, plan_arena(e->plan)};
    const Shape *shape = &e->expansion->shape;
    NodeMap seen = {0};
    node_walk(e->plan, shape->rows, &seen, note_dependence, &l);
    for (size_t i = 0; i < shape->columns.len; i++)
        node_walk(e->plan, shape->columns.items[i], &seen, note_dependence, &l);
    list_rows(&l, (Position){0}, shape->rows);
    return l.mentions;
}

Str explain_label(Arena *out, Explainer *e, const Mention *mention) {
    Arena *scratch = plan_arena(e->plan);
    Buf label = {out};
    buf_add(&label, mention->label);
    if (mention->joined)
        buf_printf(&label, " %.*s ON", STR_ARG(explain_print(scratch, e, mention->joined)));
    if (mention->steps.len && mention->kind != MENTION_READING)
        buf_printf(&label, " BEFORE %.*s", STR_ARG(mention->steps));
    return buf_str(&label);
}

Str explain_look(const Explainer *e, const Mention *mention) {
    Hash look = hash_mix_str(node_hash(e->plan, mention->meaning), mention->place);
    return hash_as_key(plan_arena(e->plan), look);
}

Condition explain_condition(Arena *out, Explainer *e, const Mention *mention) {
    Str text = mention->shown ? explain_print(plan_arena(e->plan), e, mention->shown) : (Str){0};
    return (Condition){explain_label(out, e, mention), str_concat(out, mention->prefix, text)};
}
