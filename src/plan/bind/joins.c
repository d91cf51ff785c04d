/* Joins: their conditions, USING and NATURAL, and the columns of a side that may be absent. */
#include "plan/bind/binder.h"
#include "plan/infer.h"
#include "plan/literals.h"

/* A column that USING or NATURAL matches. */
typedef struct {
    Str name, key;
    const Node *left, *right;
} Match;

typedef VEC(Match) MatchVec;

typedef struct {
    Binder *b;
    const Node *rows;
} Side;

/* A column of an absent row is NULL by itself, unless that row belongs to an outer query. */
static const Node *if_joined(const Side *side, const Node *value) {
    NodeKind kind = node_kind(value);
    bool is_plain = kind == EXPR_COLUMN || kind == EXPR_OUTPUT || kind == EXPR_REST;
    if (is_plain && (value->args[0] == node_own_row(side->rows) ||
                     !nodemap_get(&side->b->outer_rows, value->args[0])))
        return value;
    return NODE(side->b->plan, EXPR_IF_JOINED, 0, value, side->rows);
}

static void wrap_column(void *side, Column *column) {
    column->value = if_joined(side, column->value);
}

static void make_optional(Side *side, From *from) {
    from_each_column(from, wrap_column, side);
    for (size_t i = 0; i < from->ranges.len; i++) {
        Range *range = from->ranges.items[i];
        if (range->element)
            range->element = if_joined(side, range->element);
        vec_push(side->b->arena, &range->optional_in, from->rows);
    }
}

/* ---- USING and NATURAL ---- */

static const Node *side_value(Binder *b, const Scope *scope, const From *side, AstName name) {
    Scope only = {.ctes = scope->ctes, .from = side};
    Str key = binder_key(b, name);
    if (!columns_value(b->plan, &side->columns, key))
        return name_missing(b, name, &side->columns,
                            side->ranges.len == 1 ? side->ranges.items[0]->name : (Str){0});
    return name_bind(b, &only, &name, 1, NULL);
}

static MatchVec match_using(Binder *b, const Scope *scope, const AstNameVec *names,
                            const From *left, const From *right) {
    MatchVec matches = {0};
    for (size_t i = 0; i < names->len; i++) {
        AstName name = names->items[i];
        Match match = {name.text, binder_key(b, name)};
        const Column *known = columns_find(&left->columns, match.key, NULL);
        if (known)
            match.name = known->name;
        match.left = side_value(b, scope, left, name);
        match.right = side_value(b, scope, right, name);
        vec_push(b->arena, &matches, match);
    }
    return matches;
}

static MatchVec match_natural(Binder *b, const From *left, const From *right) {
    binder_note_stars(b, left);
    binder_note_stars(b, right);
    MatchVec matches = {0};
    for (size_t i = 0; i < left->columns.len; i++) {
        const Column *own = left->columns.items[i];
        const Column *other = own->is_rest ? NULL : columns_find(&right->columns, own->key, NULL);
        if (other)
            vec_push(b->arena, &matches, (Match){own->name, own->key, own->value, other->value});
    }
    return matches;
}

static const Node *coerce(Binder *b, const Node *value, const Node *other) {
    const Type *own = infer_type(b->plan, value);
    const Type *others = own ? infer_type(b->plan, other) : NULL;
    if (!others || type_same(own, others))
        return value;
    return MAKE_CALL(b, "in the type shared with", value, node_keyword(b->plan, others->name));
}

static const Node *merged_value(Binder *b, JoinKind kind, const Match *match, const Side *left,
                                const Side *right) {
    if (kind == JOIN_FULL || kind == JOIN_OTHER) {
        const Node *both[] = {if_joined(left, match->left), if_joined(right, match->right)};
        return node_call(b->plan, CALL_FUNCTION, STR("coalesce"), both, COUNTOF(both));
    }
    const Node *value = kind == JOIN_RIGHT ? match->right : match->left;
    const Node *other = kind == JOIN_RIGHT ? match->left : match->right;
    return binder_has(b, RULE_COERCED_USING) ? coerce(b, value, other) : value;
}

static void add_derived(Binder *b, From *joined, Column column) {
    Column *added = columns_add_copy(b->arena, &joined->columns, column);
    vec_push(b->arena, &joined->derived, added);
}

/* Adds one side's columns, less the merged ones. With `in_place`, adds those where they stood. */
static void add_unmerged(Binder *b, From *joined, const Columns *side, const Columns *merged,
                         bool in_place) {
    for (size_t i = 0; i < side->len; i++) {
        Column *column = side->items[i];
        if (!column->is_rest) {
            const Column *replacement = columns_find(merged, column->key, NULL);
            if (!replacement)
                columns_add(b->arena, &joined->columns, column);
            else if (in_place)
                add_derived(b, joined, *replacement);
            continue;
        }
        Column rest = *column;
        StrVec taken = columns_unlisted(b->arena, side, merged);
        columns_hide(b->plan, &rest, &taken);
        add_derived(b, joined, rest);
        for (size_t j = 0; in_place && column == side->rests.items[0] && j < merged->len; j++) {
            Column inside = *merged->items[j];
            inside.unplaced = true;
            if (!columns_find(side, inside.key, NULL))
                add_derived(b, joined, inside);
        }
    }
}

static void merge_columns(Binder *b, From *joined, const Columns *left, const Columns *right,
                          const Columns *merged) {
    bool in_place = binder_has(b, RULE_USING_IN_PLACE);
    joined->columns = (Columns){0};
    for (size_t i = 0; !in_place && i < merged->len; i++)
        add_derived(b, joined, *merged->items[i]);
    add_unmerged(b, joined, left, merged, in_place);
    add_unmerged(b, joined, right, merged, false);
}

static void drop_merged(Binder *b, const From *joined, const Columns *merged) {
    for (size_t i = 0; i < joined->ranges.len; i++) {
        Range *range = joined->ranges.items[i];
        From kept = {0};
        add_unmerged(b, &kept, &range->columns, merged, false);
        range->columns = kept.columns;
    }
}

static void shadow_namesakes(const Columns *left, const Columns *right) {
    for (size_t i = 0; i < right->len; i++)
        right->items[i]->is_shadowed |= columns_find(left, right->items[i]->key, NULL) != NULL;
}

/* Under a NATURAL join with unknown columns, any column may be merged with one of those. */
static void doubt_columns(Binder *b, From *joined, const Node *unknown) {
    Columns doubtful = joined->columns;
    joined->columns = (Columns){0};
    for (size_t i = 0; i < doubtful.len; i++) {
        Column column = *doubtful.items[i];
        column.value = MAKE_CALL(b, "perhaps merged", column.value, unknown);
        column.layout = column.is_rest ? column.value : NULL;
        add_derived(b, joined, column);
    }
}

/* ---- The join ---- */

static JoinKind join_kind(const AstJoin *join) {
    static const JoinKind kinds[] = {
        [AST_JOIN_COMMA] = JOIN_CROSS,      [AST_JOIN_CROSS] = JOIN_CROSS,
        [AST_JOIN_INNER] = JOIN_INNER,      [AST_JOIN_LEFT] = JOIN_LEFT,
        [AST_JOIN_RIGHT] = JOIN_RIGHT,      [AST_JOIN_FULL] = JOIN_FULL,
        [AST_JOIN_SEMI] = JOIN_SEMI,        [AST_JOIN_ANTI] = JOIN_ANTI,
        [AST_JOIN_RIGHT_SEMI] = JOIN_SEMI,  [AST_JOIN_RIGHT_ANTI] = JOIN_ANTI,
        [AST_JOIN_POSITIONAL] = JOIN_OTHER,
    };
    bool has_condition = join->on || join->using.len || join->natural;
    JoinKind kind = kinds[join->kind];
    return kind == JOIN_CROSS && has_condition ? JOIN_INNER : kind;
}

static NodeHead join_head(const AstJoin *join, JoinKind kind) {
    static const char *const asof_names[JOIN_OTHER + 1] = {
        [JOIN_CROSS] = "asof",     [JOIN_INNER] = "asof",
        [JOIN_LEFT] = "asof left", [JOIN_RIGHT] = "asof right",
        [JOIN_FULL] = "asof full", [JOIN_SEMI] = "asof semi",
        [JOIN_ANTI] = "asof anti", [JOIN_OTHER] = "asof positional",
    };
    if (join->asof)
        return (NodeHead){.kind = REL_JOIN, .op = JOIN_OTHER, .name = str_from(asof_names[kind])};
    return (NodeHead){
        .kind = REL_JOIN, .op = kind, .name = kind == JOIN_OTHER ? STR("positional") : (Str){0}};
}

/* Takes over the lists of `left`, so that a long chain of joins stays linear. */
static From concatenate(Binder *b, const From *left, const From *right) {
    From both = *left;
    for (size_t i = 0; i < right->ranges.len; i++)
        vec_push(b->arena, &both.ranges, right->ranges.items[i]);
    for (size_t i = 0; i < right->derived.len; i++)
        vec_push(b->arena, &both.derived, right->derived.items[i]);
    return both;
}

static const Node *bind_condition(Binder *b, const Scope *scope, const From *both,
                                  const AstExpr *condition) {
    Scope on = select_scope_in_from(b, from_scope(scope, both));
    return expr_bind(b, &on, condition);
}

static const Node *conjunction(Binder *b, const AstJoin *join, const NodeVec *conjuncts) {
    if (conjuncts->len < 2)
        return conjuncts->len ? conjuncts->items[0] : make_constant(b, LITERAL_TRUE);
    /* The last column of an ASOF join's USING is no equality, so order matters. */
    if (join->asof)
        return node_call(b->plan, CALL_FUNCTION, STR("matched on"), conjuncts->items,
                         conjuncts->len);
    return make_node(b, EXPR_AND, 0, (Str){0}, conjuncts);
}

static void add_equalities(Binder *b, const AstJoin *join, const MatchVec *matches,
                           NodeVec *conjuncts) {
    for (size_t i = 0; i < matches->len; i++) {
        const Match *match = &matches->items[i];
        const Node *equality =
            join->asof ? MAKE_CALL(b, "asof using", match->left, match->right)
                       : NODE(b->plan, EXPR_COMPARE, COMPARE_EQ,
                              literal_compared_with(b->plan, match->left, match->right),
                              literal_compared_with(b->plan, match->right, match->left));
        vec_push(b->arena, conjuncts, equality);
    }
}

static Columns copy_list(Binder *b, const Columns *columns) {
    Columns copy = {0};
    columns_add_all(b->arena, &copy, columns);
    return copy;
}

static From combine(Binder *b, const Scope *scope, const AstJoin *join, From *left, From *right) {
    JoinKind kind = join_kind(join);
    bool only_filters = kind == JOIN_SEMI || kind == JOIN_ANTI;
    MatchVec matches = join->natural ? match_natural(b, left, right)
                                     : match_using(b, scope, &join->using, left, right);
    NodeVec conjuncts = {0};
    add_equalities(b, join, &matches, &conjuncts);
    const Node *unknown = NULL;
    if (join->natural && (left->columns.rests.len || right->columns.rests.len)) {
        unknown = MAKE_CALL(b, "equal by name", make_row(b, STR("row of"), &left->columns),
                            make_row(b, STR("row of"), &right->columns));
        vec_push(b->arena, &conjuncts, unknown);
    }

    From joined = concatenate(b, left, right);
    if (only_filters || matches.len)
        joined.columns = copy_list(b, &left->columns);
    columns_add_all(b->arena, &joined.columns, &right->columns);
    joined.rows = make_cross_join(b, left->rows, right->rows);
    const AstExpr *conditions[] = {join->on, join->match_condition};
    for (size_t i = 0; i < COUNTOF(conditions); i++) {
        const Node *predicate =
            conditions[i] ? bind_condition(b, scope, &joined, conditions[i]) : NULL;
        if (predicate)
            vec_push(b->arena, &conjuncts, predicate);
    }
    const Node *args[] = {left->rows, right->rows, conjunction(b, join, &conjuncts)};
    joined.rows = node_make(b->plan, join_head(join, kind), args, COUNTOF(args));
    if (only_filters) {
        left->rows = joined.rows;
        return *left;
    }

    Side left_side = {b, left->rows};
    Side right_side = {b, right->rows};
    Columns merged = {0};
    for (size_t i = 0; i < matches.len; i++) {
        const Match *match = &matches.items[i];
        const Node *value = merged_value(b, kind, match, &left_side, &right_side);
        columns_add_copy(b->arena, &merged,
                         (Column){match->name, match->key, value, .is_merged = true});
    }
    if (kind == JOIN_RIGHT || kind == JOIN_FULL || kind == JOIN_OTHER)
        make_optional(&left_side, left);
    if (kind == JOIN_LEFT || kind == JOIN_FULL || kind == JOIN_OTHER || join->asof)
        make_optional(&right_side, right);
    if (matches.len)
        merge_columns(b, &joined, &left->columns, &right->columns, &merged);
    if (join->using.len && binder_has(b, RULE_USING_PREFERS_LEFT))
        shadow_namesakes(&left->columns, &right->columns);
    if (matches.len && binder_has(b, RULE_UNQUALIFIED_USING))
        drop_merged(b, &joined, &merged);
    if (unknown && (kind == JOIN_RIGHT || kind == JOIN_FULL))
        doubt_columns(b, &joined, unknown);
    return joined;
}

From join_bind(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax) {
    const AstJoin *join = syntax->join;
    From left = from_bind(b, scope, lateral, join->left);
    if (join->kind == AST_JOIN_RIGHT_SEMI || join->kind == AST_JOIN_RIGHT_ANTI) {
        From kept = from_bind(b, scope, lateral, join->right);
        return combine(b, scope, join, &kept, &left);
    }
    Scope after_left = from_scope(lateral, &left);
    From right = from_bind(b, scope, &after_left, join->right);
    return combine(b, scope, join, &left, &right);
}
