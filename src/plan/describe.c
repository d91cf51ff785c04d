#include "plan/describe.h"

#include "base/map.h"
#include "plan/explain/source_rows.h"

/* The tables that are read at or below some row sources. */
typedef struct {
    NodeMap seen;
    Map keys;
    TableVec *tables;
} Region;

typedef struct {
    Arena *out, *scratch;
    const Query *query;
    Region nullable, read_before;
} Regions;

static void add_to_region(Regions *r, Region *region, const Node *rows) {
    if (!nodemap_add(r->scratch, &region->seen, rows))
        return;
    if (node_kind(rows) == REL_INSTANCE)
        add_to_region(r, region, rows->args[1]);
    if (node_kind(rows) == REL_READ) {
        const Table *table = query_table_of(r->query, rows->args[0]);
        if (map_add(r->scratch, &region->keys, table->key))
            vec_push(r->out, region->tables, table);
    }
    NodeVec inputs = rows_inputs(r->query->plan, rows);
    for (size_t i = 0; i < inputs.len; i++)
        add_to_region(r, region, inputs.items[i]);
}

static void note_padded_sides(Regions *r, const Node *join) {
    JoinKind kind = join->head.op;
    bool is_asof = kind == JOIN_OTHER && str_find(join->head.name, STR("asof")) != STR_NOT_FOUND;
    bool pads_both = kind == JOIN_FULL || (kind == JOIN_OTHER && !is_asof);
    if (pads_both || kind == JOIN_RIGHT)
        add_to_region(r, &r->nullable, join->args[JOIN_ARG_LEFT]);
    if (pads_both || kind == JOIN_LEFT || is_asof)
        add_to_region(r, &r->nullable, join->args[JOIN_ARG_RIGHT]);
}

static WalkStep note_regions(void *context, const Node *node) {
    Regions *r = context;
    NodeKind kind = node_kind(node);
    if (kind == REL_JOIN)
        note_padded_sides(r, node);
    else if (kind == EXPR_WINDOW)
        add_to_region(r, &r->read_before, node->args[ARG_SEEN]);
    else if (kind == REL_LIMIT || kind == REL_PICK)
        add_to_region(r, &r->read_before, node->args[ARG_INPUT]);
    return WALK_INTO;
}

static void find_regions(Arena *out, const Query *query, Description *description) {
    Regions regions = {out, plan_arena(query->plan), query};
    regions.nullable.tables = &description->nullable;
    regions.read_before.tables = &description->read_before;
    NodeMap seen = {0};
    node_walk(query->plan, query->rows, &seen, note_regions, &regions);
    for (size_t i = 0; i < query->columns.len; i++)
        node_walk(query->plan, query->columns.items[i].value, &seen, note_regions, &regions);
}

static Expansion expand_query(const Query *query) {
    Shape shape = {query->rows};
    for (size_t i = 0; i < query->columns.len; i++)
        vec_push(plan_arena(query->plan), &shape.columns, query->columns.items[i].value);
    KnownColumns known = {0};
    known_columns_add(&known, query);
    return expand_shape(query->plan, &shape, &known);
}

/* A cross join has no condition to show it, so the reading that it brings in stands for it. */
static MentionVec list_clauses(Explainer *e) {
    MentionVec mentions = explain_mentions(e);
    size_t kept = 0;
    for (size_t i = 0; i < mentions.len; i++) {
        const Mention *mention = &mentions.items[i];
        if (mention->kind == MENTION_CLAUSE ||
            (mention->kind == MENTION_READING && str_is(mention->label, "CROSS JOIN")))
            mentions.items[kept++] = *mention;
    }
    mentions.len = kept;
    return mentions;
}

static Str name_reading(Arena *out, const Explainer *e, const Node *row) {
    const ReadingName *name = nodemap_get(&e->names, row);
    return str_concat(out, row->head.name, name ? name->number : (Str){0});
}

/* A constant in one branch of a union does not alter what another branch passes on. */
static WalkStep stop_at_computation(void *context, const Node *node) {
    (void)context;
    NodeKind kind = node_kind(node);
    if (kind == EXPR_COLUMN || kind == NODE_ROW || node_is_rows(node) || !node->row_bits)
        return WALK_PAST;
    return node_passes_on(node) || node_is_guess(node) ? WALK_INTO : WALK_STOP;
}

static ColumnDescription describe_column(Arena *out, SourceFinder *finder, const Node *value) {
    const SourceRows *rows = source_rows_of(finder, value);
    ColumnDescription column = {explain_word(finder->e, value), .has_source_rows = rows != NULL};
    column.is_computed =
        !node_walk(finder->e->plan, value, &(NodeMap){0}, stop_at_computation, NULL);
    for (size_t i = 0; rows && i < rows->conditions.len; i++)
        vec_push(out, &column.row_conditions, rows->conditions.items[i]);
    if (rows && rows->reading)
        column.row_reading = name_reading(out, finder->e, rows->reading);
    return column;
}

static ConditionDescription describe_condition(Explainer *e, const Mention *clause) {
    ConditionDescription condition = {explain_label(plan_arena(e->plan), e, clause),
                                      clause->prefix};
    if (clause->shown)
        condition.wording = explain_word(e, clause->shown);
    return condition;
}

/* A clause inside a CTE comes once for each copy, and reads the same in all. One that stands alone
 * is about one copy, and says which. */
static void describe_conditions(Explainer *e, const MentionVec *clauses, Description *description) {
    Arena *out = plan_arena(e->plan);
    bool has_copies = e->expansion->originals.len > 0;
    Map seen = {0}, repeated = {0};
    for (size_t i = 0; has_copies && i < clauses->len; i++) {
        Str look = explain_look(e, &clauses->items[i]);
        if (!map_add(out, &seen, look))
            map_add(out, &repeated, look);
    }
    for (size_t i = 0; i < clauses->len; i++) {
        const Mention *clause = &clauses->items[i];
        e->numbers_copies = has_copies && !map_find(&repeated, explain_look(e, clause));
        vec_push(out, &description->conditions, describe_condition(e, clause));
    }
    e->numbers_copies = false;
}

Description describe_query(const Query *query) {
    Arena *out = plan_arena(query->plan);
    Description description = {.columns = NEW_ARRAY(out, ColumnDescription, query->columns.len)};
    find_regions(out, query, &description);

    Expansion expansion = expand_query(query);
    Explainer e = {query->plan, norm_new(query->plan), query, &expansion};
    MentionVec clauses = list_clauses(&e);
    explain_name_readings(&e, &(RootVec){0}, 1);
    describe_conditions(&e, &clauses, &description);

    SourceFinder finder = source_rows_finder(&e, &clauses);
    for (size_t i = 0; i < query->columns.len; i++) {
        const Node *value = expansion.shape.columns.items[i];
        if (!query->columns.items[i].column.is_rest && node_kind(value) != EXPR_KEYWORD)
            description.columns[i] = describe_column(out, &finder, value);
    }
    return description;
}
