/* Lineage is reachability in the plan. An edge into a row source is a condition, and any other is
 * part of the value. Each search visits a node once, which also gives recursion its fixed point. */
#include "plan/lineage.h"

#include "base/map.h"
#include "plan/bind/rest.h"
#include "plan/bind/shape.h"

/* Following one field of a struct cannot skip nodes seen before. Past this many steps for one
 * column, whole structs are followed instead. */
enum { MOST_FIELD_STEPS = 10000 };

/* The search of the rows comes first. What it reached is a condition of no single column. */
enum { ROWS_SEARCH = 1 };

/* A column of a table, in whichever reading. */
typedef struct {
    ColumnRef ref;
    uint32_t search; /* the last that found it */
    bool decides_rows;
} Input;

typedef struct {
    const Table *table;
    bool is_reread;
    Map inputs; /* by key; only those that more than one node may stand for */
} TableUse;

typedef struct {
    uint32_t search;
    bool is_surveyed, decides_rows;
    union {
        Input *input;  /* of a column or a rest */
        TableUse *use; /* of a reading's row */
    };
} Mark;

/* The fields still to be taken from a value, outermost first. */
typedef struct Fields {
    Str key;
    /* From 1, once known. Where structs meet, the first may name the fields of the others. */
    size_t position;
    struct Fields *next;
} Fields;

typedef struct {
    Arena *out, *scratch;
    const Query *query;
    Lineage lineage;
    VEC(Mark) marks;    /* by a node's index */
    Map uses;           /* by table key */
    NodeMap recursions; /* from a recursion's row, or its working table's, to a REL_ node */
    NodeMap subtracted; /* the later branches of each EXCEPT */

    uint32_t search;
    ColumnLineage *column;
    ColumnRefVec found; /* by this search, and not yet taken */
    NodeVec pending;    /* conditions, and columns of a recursion, which can chain without limit */
    NodeVec pending_values;
    size_t field_steps;
    bool is_computed;
} Tracer;

static void add_marks(Tracer *t) {
    size_t count = plan_size(t->query->plan);
    vec_reserve(t->scratch, &t->marks, count);
    while (t->marks.len < count)
        t->marks.items[t->marks.len++] = (Mark){0};
}

/* Valid until a search makes a node, as it does for a column of a rest. */
static inline Mark *mark_of(Tracer *t, const Node *node) {
    if (node->index >= t->marks.len)
        add_marks(t);
    return &t->marks.items[node->index];
}

static TableUse *use_of(Tracer *t, const Node *row) {
    Mark *mark = mark_of(t, row);
    if (mark->use)
        return mark->use;
    const Table *table = query_table_of(t->query, row);
    MapEntry *entry = map_entry(t->scratch, &t->uses, table->key);
    if (entry->value) {
        mark->use = entry->value;
        mark->use->is_reread = true;
        return mark->use;
    }
    entry->value = mark->use = arena_copy(t->scratch, &(TableUse){table}, sizeof(TableUse));
    vec_push(t->out, &t->lineage.tables, table);
    return mark->use;
}

/* Finds the tables, recursions and subtractions, which the searches must know beforehand. */
static void survey(Tracer *t, const Node *node) {
    NodeKind kind = node_kind(node);
    if (kind == EXPR_COLUMN || node->count == 0 || mark_of(t, node)->is_surveyed)
        return;
    mark_of(t, node)->is_surveyed = true;
    if (kind == REL_READ)
        use_of(t, node->args[0]);
    if (kind == REL_RECURSIVE || kind == REL_WORKING)
        nodemap_put(t->scratch, &t->recursions, node->args[0], node);
    for (size_t i = 1; kind == REL_EXCEPT && i < node->args[0]->count; i++)
        nodemap_add(t->scratch, &t->subtracted, node->args[0]->args[i]);
    for (size_t i = 0; i < node->count; i++)
        survey(t, node->args[i]);
}

static Input *new_input(Tracer *t, const Table *table, Str key) {
    Input *input = arena_alloc_raw(t->scratch, sizeof *input);
    *input = (Input){{table, str_copy(t->out, key)}};
    return input;
}

static Input *input_of(Tracer *t, const Node *node) {
    TableUse *use = use_of(t, node->args[0]);
    if (node_kind(node) == EXPR_COLUMN && !use->is_reread)
        return new_input(t, use->table, node->head.name);
    Str key = node_kind(node) == EXPR_REST ? (Str){0} : node->head.name;
    MapEntry *entry = map_entry(t->scratch, &use->inputs, key);
    if (!entry->value)
        entry->value = new_input(t, use->table, key);
    return entry->value;
}

static void find_input(Tracer *t, const Node *node, bool is_condition) {
    Mark *mark = mark_of(t, node);
    if (!mark->input)
        mark->input = input_of(t, node);
    Input *input = mark->input;
    if (input->search == t->search || (is_condition && input->decides_rows))
        return;
    input->search = t->search;
    input->decides_rows |= t->search == ROWS_SEARCH;
    vec_push(t->scratch, &t->found, input->ref);
}

/* A copy with no room to spare, since there are two for each column of a project. */
static ColumnRefVec take_found(Tracer *t) {
    size_t count = t->found.len;
    if (count == 0)
        return (ColumnRefVec){0};
    t->found.len = 0;
    return (ColumnRefVec){arena_copy(t->out, t->found.items, count * sizeof(ColumnRef)), count,
                          count};
}

/* If this is a column of a recursion, adds what each part puts in it and returns true. */
static bool add_recursive_values(Tracer *t, const Node *output, NodeVec *values) {
    const Node *recursion = nodemap_get(&t->recursions, output->args[0]);
    if (!recursion)
        return false;
    if (node_kind(recursion) == REL_WORKING)
        recursion = nodemap_get(&t->recursions, recursion->args[1]);
    bool is_of_rest = output->count > 1;
    Str name = output->head.name;
    int64_t position = 0;
    str_to_int(is_of_rest ? output->args[1]->head.name : str_slice(name, 1, name.len), &position);
    for (size_t i = 1; recursion && i < recursion->count; i++) {
        const Node *value = recursion->args[i]->args[1]->args[position - 1];
        if (is_of_rest && !rest_is_slot(name))
            value = rest_column(t->query->plan, value, name);
        vec_push(t->scratch, values, value);
    }
    return true;
}

static void trace_condition(Tracer *t, const Node *node) {
    Mark *mark = mark_of(t, node);
    if (mark->search == t->search || mark->decides_rows)
        return;
    mark->search = t->search;
    mark->decides_rows = t->search == ROWS_SEARCH;

    NodeKind kind = node_kind(node);
    if (kind == EXPR_COLUMN || kind == EXPR_REST) {
        find_input(t, node, true);
    } else if (node_is(node, REL_RECURSIVE, 1)) {
        /* Without deduplication, its columns matter only where they are used. */
        for (size_t i = 1; i < node->count; i++)
            trace_condition(t, node->args[i]->args[0]);
    } else if (kind != EXPR_OUTPUT || !add_recursive_values(t, node, &t->pending)) {
        for (size_t i = 0; i < node->count; i++)
            trace_condition(t, node->args[i]);
    }
}

static void trace_pending_conditions(Tracer *t) {
    while (t->pending.len)
        trace_condition(t, t->pending.items[--t->pending.len]);
}

static void trace_value(Tracer *t, const Node *node, Fields *fields);

/* The name of the field that the node takes from its first argument, or NULL. */
static const Node *field_taken(const Node *node) {
    if (node_kind(node) != EXPR_CALL || node->count != 2)
        return NULL;
    bool by_text = (node->head.op == CALL_SUBSCRIPT || str_is(node->head.name, "struct_extract")) &&
                   node_is(node->args[1], EXPR_LITERAL, LITERAL_STRING) &&
                   node_is(node->args[0], EXPR_CALL, CALL_ROW);
    return node->head.op == CALL_FIELD || by_text ? node->args[1] : NULL;
}

/* A cast to a struct, or to an array of them, gives the fields their names. */
static bool place_by_cast(const Node *cast, Fields *fields) {
    const Type *type = cast->head.type;
    while (type_is(type, TYPE_ARRAY) && type->field_count == 1)
        type = type->fields[0].type;
    for (size_t i = 0; type_is(type, TYPE_STRUCT) && i < type->field_count; i++) {
        if (str_eq_nocase(type->fields[i].name, fields->key) &&
            (!fields->position || fields->position == i + 1)) {
            fields->position = i + 1;
            return true;
        }
    }
    return false;
}

/* Follows the one field that is wanted of a struct. False if that cannot be told. */
static bool trace_field(Tracer *t, const Node *row, Fields *fields) {
    bool is_found = false;
    bool is_open = false;
    bool is_placed = fields->position > 0;
    for (size_t i = 0; i < row->count; i++) {
        const Node *field = row->args[i];
        is_open |= node_is(field, EXPR_MODIFIER, MODIFIER_OTHER);
        bool is_named = node_is(field, EXPR_MODIFIER, MODIFIER_NAMED);
        if ((is_named && str_eq_nocase(field->head.name, fields->key)) ||
            (!is_open && fields->position == i + 1)) {
            fields->position = fields->position || is_open ? fields->position : i + 1;
            trace_value(t, is_named ? field->args[0] : field, fields->next);
            is_found = true;
        }
    }
    if (is_found || is_placed || rest_is_slot(fields->key))
        return is_found && !(is_placed && is_open);
    for (size_t i = 0; i < row->count; i++) {
        const Node *field = row->args[i];
        if (node_is(field, EXPR_MODIFIER, MODIFIER_OTHER) && str_is(field->head.name, SHAPE_REST)) {
            trace_value(t, rest_column(t->query->plan, field->args[0], fields->key), fields->next);
            is_found = true;
        }
    }
    return is_found;
}

static Fields take_field(Str key, Fields *next) {
    int64_t position = 0;
    if (str_starts_with(key, STR("#")))
        str_to_int(str_slice(key, 1, key.len), &position);
    return (Fields){key, (size_t)position, next};
}

/* The order of an ARRAY subquery is part of its value, as an aggregate's is. */
static void trace_array_order(Tracer *t, const Node *subquery) {
    const Node *rows = subquery->args[SUBQUERY_ARG_ROWS];
    if (node_kind(rows) == REL_SORT || node_kind(rows) == REL_LIMIT)
        trace_value(t, rows->args[ARG_ORDER], NULL);
}

static void trace_value(Tracer *t, const Node *node, Fields *fields) {
    NodeKind kind = node_kind(node);
    if (node_is_rows(node) ||
        (kind == EXPR_ARM && nodemap_get(&t->subtracted, node->args[ARG_SEEN]))) {
        vec_push(t->scratch, &t->pending, node);
        return;
    }
    if (fields && ++t->field_steps > MOST_FIELD_STEPS)
        fields = NULL;
    Mark *mark = mark_of(t, node);
    if (mark->search == t->search)
        return;
    if (!fields)
        mark->search = t->search;

    if (kind == EXPR_COLUMN || kind == EXPR_REST) {
        find_input(t, node, false);
        return;
    }
    t->is_computed |= !node_passes_on(node) && kind != NODE_ROW;
    t->column->aggregates_rows |= kind == EXPR_AGGREGATE || kind == EXPR_WINDOW ||
                                  function_has(node->head.function, FN_AGGREGATE);
    const Node *field = field_taken(node);
    if (field) {
        Fields taken = take_field(field->head.name, fields);
        trace_value(t, node->args[0], &taken);
        return;
    }
    if (fields && kind == EXPR_CAST && !fields->next && place_by_cast(node, fields)) {
        trace_value(t, node->args[ARG_VALUE], fields);
        return;
    }
    if ((fields && node_is(node, EXPR_CALL, CALL_ROW) && trace_field(t, node, fields)) ||
        (kind == EXPR_OUTPUT && add_recursive_values(t, node, &t->pending_values)))
        return;
    if (node_is(node, EXPR_SUBQUERY, SUBQUERY_ARRAY))
        trace_array_order(t, node);
    for (size_t i = 0; i < node->count; i++)
        trace_value(t, node->args[i], fields && shape_is_carried(node, i) ? fields : NULL);
}

static void trace_column(Tracer *t, const Node *value, ColumnLineage *column) {
    t->search++;
    t->column = column;
    t->field_steps = 0;
    t->is_computed = false;
    trace_value(t, value, NULL);
    while (t->pending_values.len)
        trace_value(t, t->pending_values.items[--t->pending_values.len], NULL);
    column->values = take_found(t);
    column->is_copy = !t->is_computed && column->values.len == 1;
    trace_pending_conditions(t);
    column->conditions = take_found(t);
}

Lineage lineage_of(Arena *out, const Query *query) {
    Tracer t = {.out = out, .scratch = plan_arena(query->plan), .query = query};
    survey(&t, query->rows);
    for (size_t i = 0; i < query->columns.len; i++)
        survey(&t, query->columns.items[i].value);

    t.search = ROWS_SEARCH;
    trace_condition(&t, query->rows);
    trace_pending_conditions(&t);
    t.lineage.rows = take_found(&t);

    t.lineage.columns = NEW_ARRAY(out, ColumnLineage, query->columns.len);
    for (size_t i = 0; i < query->columns.len; i++)
        trace_column(&t, query->columns.items[i].value, &t.lineage.columns[i]);
    return t.lineage;
}
