#include "plan/expand.h"

#include "plan/variables.h"

/* Nesting counts the further readings that lie inside each other. Each may double the copies. */
enum { MOST_COPIED_VARIABLES = 64, MOST_COPIED_NESTING = 8 };

/* How one further reading of a CTE is expanded. */
typedef struct {
    Renaming *renaming;
    const Node *rows;
    bool is_copy;
} Instance;

typedef struct {
    Plan *plan;
    Arena *arena;
    const KnownColumns *known;
    Expansion result;
    NodeMap done;
    NodeMap written;   /* an instance's row to its REL_INSTANCE */
    NodeMap instances; /* an instance's row to its Instance */
    NodeMap shared;    /* a large CTE's rows to the one Renaming that all its instances use */
    NodeMap nestings;  /* to size_t */
    bool is_deep;      /* then only the CTEs with no nesting are copied */
    NodeMap sealed;    /* for is_sealed: a node to itself, or to the expander if it is not */
} Expander;

static Str known_key(Arena *out, Str table_key, Str column_key) {
    return str_concat(out, str_concat(out, table_key, STR("\n")), column_key);
}

bool known_columns_add(KnownColumns *known, const Query *query) {
    Arena *arena = plan_arena(query->plan);
    bool gained = false;
    for (size_t i = 0; i < query->named.len; i++) {
        ColumnRef column = query->named.items[i];
        if (column.key.len == 0 || !schema_is_open(column.table->schema))
            continue;
        bool is_new = map_add(arena, &known->keys, known_key(arena, column.table->key, column.key));
        gained |= is_new && !schema_find(column.table->schema, column.key);
    }
    return gained;
}

static bool certainly_exists(const Expander *e, const Node *candidate) {
    NodeKind kind = node_kind(candidate);
    if (kind == EXPR_COLUMN) {
        Str key = known_key(e->arena, candidate->args[0]->head.name, candidate->head.name);
        return map_find(&e->known->keys, key) != NULL;
    }
    return (node_passes_on(candidate) || kind == EXPR_EITHER) &&
           certainly_exists(e, candidate->args[0]);
}

/* The candidate that a guess must mean, or NULL. */
static const Node *place_name(const Expander *e, const Node *guess) {
    size_t eligible = node_kind(guess) == EXPR_FIRST_OF ? 1 : guess->count;
    const Node *found = NULL;
    for (size_t i = 0; i < eligible; i++) {
        if (!certainly_exists(e, guess->args[i]))
            continue;
        if (found)
            return NULL; /* ambiguous: the warehouse will say so */
        found = guess->args[i];
    }
    return found;
}

static const Node *expand(void *context, const Node *node);

static Renaming *rename_body(Expander *e, const Variables *variables) {
    Renaming *renaming = NEW(e->arena, Renaming);
    *renaming = renaming_fresh(e->plan, variables);
    for (size_t i = 0; i < variables->rows.len; i++) {
        const Node *row = variables->rows.items[i];
        nodemap_put(e->arena, &e->result.originals, renaming_apply(renaming, row),
                    expansion_original(&e->result, row));
    }
    return renaming;
}

/* Whether all its variables are those of large CTEs' shared bodies, which no renaming touches.
 * Without this, each of a chain of such CTEs would be searched again for each later one. */
static bool is_sealed(Expander *e, const Node *node) {
    if (!node->row_bits)
        return true;
    const void *known = nodemap_get(&e->sealed, node);
    if (known)
        return known == node;
    bool sealed = node_kind(node) != NODE_ROW;
    for (size_t i = 0; sealed && i < node->count; i++)
        sealed = is_sealed(e, node->args[i]);
    nodemap_put(e->arena, &e->sealed, node, sealed ? (const void *)node : e);
    return sealed;
}

static const Node *keep_if_sealed(void *context, const Node *node) {
    return is_sealed(context, node) ? node : NULL;
}

static const Node *rename_in(Expander *e, const Instance *instance, const Node *node) {
    if (instance->is_copy)
        return renaming_apply(instance->renaming, node);
    return node_rewrite(e->plan, node, &instance->renaming->done, keep_if_sealed, e);
}

/* Also notes each REL_INSTANCE. */
static size_t measure_nesting(Expander *e, const Node *node) {
    if (!node->row_bits)
        return 0;
    const size_t *known = nodemap_get(&e->nestings, node);
    if (known)
        return *known;
    size_t nesting = 0;
    for (size_t i = 0; i < node->count; i++) {
        size_t inner = measure_nesting(e, node->args[i]);
        nesting = inner > nesting ? inner : nesting;
    }
    if (node_kind(node) == REL_INSTANCE) {
        nodemap_put(e->arena, &e->written, node->args[0], node);
        nesting++;
    }
    nodemap_put(e->arena, &e->nestings, node, arena_copy(e->arena, &nesting, sizeof nesting));
    return nesting;
}

static const Instance *instance_of(Expander *e, const Node *row) {
    Instance *instance = (Instance *)nodemap_get(&e->instances, row);
    if (instance)
        return instance;

    const Node *written = nodemap_get(&e->written, row);
    const Node *body = expand(e, written->args[1]);
    instance = NEW(e->arena, Instance);
    instance->renaming = (Renaming *)nodemap_get(&e->shared, body);
    if (!instance->renaming) {
        Variables variables = variables_of(e->plan, body);
        instance->renaming = rename_body(e, &variables);
        instance->is_copy = variables.rows.len <= MOST_COPIED_VARIABLES &&
                            (!e->is_deep || measure_nesting(e, written->args[1]) == 0);
        if (!instance->is_copy)
            nodemap_put(e->arena, &e->shared, body, instance->renaming);
        for (size_t i = 0; !instance->is_copy && i < variables.rows.len; i++)
            nodemap_add(e->arena, &e->sealed,
                        renaming_apply(instance->renaming, variables.rows.items[i]));
    }
    instance->rows = rename_in(e, instance, body);
    if (!instance->is_copy)
        instance->rows = node_with_arg(e->plan, written, 1, instance->rows);
    nodemap_put(e->arena, &e->instances, row, instance);
    return instance;
}

static const Node *expand_via(Expander *e, const Node *via) {
    const Instance *instance = instance_of(e, via->args[1]);
    const Node *value = rename_in(e, instance, expand(e, via->args[ARG_VALUE]));
    return instance->is_copy ? value : node_with_arg(e->plan, via, ARG_VALUE, value);
}

bool call_has_order(const Node *call) {
    return node_has_modifier(call, MODIFIER_ORDER_BY) ||
           node_has_modifier(call, MODIFIER_WITHIN_GROUP);
}

bool frame_is_whole(const Node *frame) {
    return frame->count && str_is(frame->args[0]->head.name, "unbounded preceding") &&
           str_is(frame->args[1]->head.name, "unbounded following") &&
           frame->args[2]->head.name.len == 0;
}

/* What a node leaves to the order in which its input happens to arrive. */
typedef struct {
    bool chooses;         /* two runs may differ */
    const Node *unsorted; /* rows that it takes without an order of its own, or NULL */
} Freedom;

static Freedom freedom_of(const Node *node) {
    NodeKind kind = node_kind(node);
    if (kind == EXPR_AGGREGATE || kind == EXPR_WINDOW) {
        const Node *call = node->args[ARG_VALUE];
        bool is_window = kind == EXPR_WINDOW;
        bool counts_rows = is_window && node->args[WINDOW_ARG_FRAME]->head.op == FRAME_ROWS &&
                           !frame_is_whole(node->args[WINDOW_ARG_FRAME]) &&
                           !function_has(call->head.function, FN_IGNORES_FRAME);
        if (function_has(call->head.function, FN_ORDER_FREE) && !counts_rows)
            return (Freedom){0};
        bool sorted = call_has_order(call) || (is_window && node->args[WINDOW_ARG_ORDER]->count);
        return (Freedom){true, sorted ? NULL : node->args[ARG_SEEN]};
    }
    if (kind == REL_LIMIT || kind == REL_PICK) {
        bool sorted = node->args[ARG_ORDER]->count > 0;
        return (Freedom){true, sorted ? NULL : node->args[ARG_INPUT]};
    }
    if (node_is(node, EXPR_SUBQUERY, SUBQUERY_ARRAY))
        return (Freedom){false, node->args[SUBQUERY_ARG_ROWS]};
    if (kind == REL_OPAQUE || node_is(node, REL_JOIN, JOIN_OTHER))
        return (Freedom){false, node};
    return (Freedom){0};
}

static void add_sorts(Expander *e, const Node *rows, NodeMap *seen, NodeVec *sorts) {
    if (!(rows->holds & HOLDS_SORT) || !nodemap_add(e->arena, seen, rows))
        return;
    if (node_kind(rows) == REL_SORT) {
        vec_push(e->arena, sorts, NODE(e->plan, EXPR_SORTED, 0, rows));
    } else if (node_kind(rows) == REL_INSTANCE) {
        add_sorts(e, rows->args[1], seen, sorts);
    } else if (node_is(rows, REL_GROUP, GROUP_UNION)) { /* which scatters its branches */
        for (size_t i = 0; i < rows->args[ARG_INPUT]->count; i++)
            add_sorts(e, rows->args[ARG_INPUT]->args[i], seen, sorts);
    } else {
        if (node_kind(rows) == REL_UNION)
            vec_push(e->arena, sorts, NODE(e->plan, EXPR_SORTED, 0, rows));
        NodeVec inputs = rows_inputs(e->plan, rows);
        for (size_t i = 0; i < inputs.len; i++)
            add_sorts(e, inputs.items[i], seen, sorts);
    }
}

static const Node *mark_freedom(Expander *e, const Node *node) {
    Freedom freedom = freedom_of(node);
    NodeVec sorts = {0};
    if (freedom.unsorted)
        add_sorts(e, freedom.unsorted, &(NodeMap){0}, &sorts);
    if (sorts.len)
        node = node_append(e->plan, node, node_list(e->plan, sorts.items, sorts.len));
    return freedom.chooses ? node_append(e->plan, node, node_new_site(e->plan)) : node;
}

static const Node *expand_once(Expander *e, const Node *node) {
    NodeKind kind = node_kind(node);
    if (kind == REL_INSTANCE)
        return instance_of(e, node->args[0])->rows;
    if (kind == EXPR_VIA)
        return expand_via(e, node);
    if (node_is_guess(node)) {
        const Node *placed = place_name(e, node);
        if (placed) {
            vec_push(e->arena, &e->result.placed, node);
            return expand(e, placed);
        }
    }
    return mark_freedom(e, node_map_args(e->plan, node, expand, e));
}

static const Node *expand(void *context, const Node *node) {
    Expander *e = context;
    if (node->count == 0 || node_kind(node) == EXPR_COLUMN)
        return node;
    const Node *result = nodemap_get(&e->done, node);
    if (!result) {
        result = expand_once(e, node);
        nodemap_put(e->arena, &e->done, node, result);
    }
    return result;
}

static bool nests_deeply(Expander *e, const Shape *shape) {
    bool is_deep = measure_nesting(e, shape->rows) > MOST_COPIED_NESTING;
    for (size_t i = 0; i < shape->columns.len; i++)
        is_deep |= measure_nesting(e, shape->columns.items[i]) > MOST_COPIED_NESTING;
    return is_deep;
}

Expansion expand_shape(Plan *plan, const Shape *bound, const KnownColumns *known) {
    Expander e = {plan, plan_arena(plan), known};
    e.is_deep = plan_has_kind(plan, REL_INSTANCE) && nests_deeply(&e, bound);
    e.result.shape.rows = expand(&e, bound->rows);
    for (size_t i = 0; i < bound->columns.len; i++) {
        const Node *column = expand(&e, bound->columns.items[i]);
        vec_push(e.arena, &e.result.shape.columns, column);
    }
    return e.result;
}

const Node *node_site(const Node *node) {
    for (size_t i = node->count; i-- > 0;)
        if (node_kind(node->args[i]) == NODE_SITE)
            return node->args[i];
    return NULL;
}
