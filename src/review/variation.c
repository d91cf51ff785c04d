#include "review/variation.h"

#include "graph/binding.h"
#include "review/causes.h"

typedef struct {
    Str source;   /* such as "through now()"; empty if it does not vary */
    Str through;  /* the relation above in which it arises, if any */
    bool is_pure; /* it owes nothing to the data */
} Variation;

/* ---- In one relation's own SQL ---- */

typedef struct {
    Arena *out;
    const Rendering *rendering;
    Str source;
} Finder;

static WalkStep find_source(void *context, const Node *node) {
    Finder *finder = context;
    const Function *function = node->head.function;
    if (node_is_rows(node) || function_has(function, FN_SET))
        return WALK_PAST;
    if (function && (function_has(function, FN_CLOCK) || !function_has(function, FN_STABLE)))
        finder->source = str_format(finder->out, "through %s%s", function->name,
                                    function_has(function, FN_BARE) ? "" : "()");
    /* What a template took from the clock is a placeholder in the masked variant. */
    const Rendering *rendering = finder->rendering;
    for (size_t i = 0; rendering->reads_clock && i < rendering->doubts.len; i++)
        if (project_doubt_is_clock(rendering->doubts.items[i]) &&
            str_find(node->head.name, rendering->placeholders.items[i]) != STR_NOT_FOUND)
            finder->source =
                str_format(finder->out, "through {{ %.*s }}", STR_ARG(rendering->doubts.items[i]));
    return finder->source.len > 0 ? WALK_STOP : WALK_INTO;
}

static void describe_table(void *context, Table *table) {
    const TableVec *known = context;
    table->schema = schema_unknown();
    for (size_t i = 0; i < known->len; i++)
        if (str_eq(known->items[i]->key, table->key))
            table->schema = known->items[i]->schema;
}

static void find_sources(const Review *review, const Resource *resource, Map *sources) {
    Arena *out = review->arena, *scratch = arena_new();
    const Analysis *analysis = review_analysis(review, resource);
    Plan *plan = plan_new(scratch, review->diff->head->dialect);
    Binding binding = binding_make(scratch, plan, review->diff->head, resource, analysis->rendering,
                                   &(TableSource){describe_table, (void *)&analysis->tables});
    for (size_t i = 0; i < binding.variants.len; i++) {
        const BoundVariant *bound = &binding.variants.items[i];
        for (size_t j = 0; bound->query && j < bound->query->columns.len; j++) {
            const OutputColumn *column = &bound->query->columns.items[j];
            Finder finder = {out, analysis->rendering};
            if (!node_walk(plan, column->value, &(NodeMap){0}, find_source, &finder))
                map_put(out, sources, str_copy(out, column->column.key),
                        arena_copy(out, &finder.source, sizeof finder.source));
        }
    }
    arena_free(scratch);
}

static Str own_source(Variations *variations, const Resource *resource, Str key) {
    const Review *review = variations->review;
    Map *sources = map_get(&variations->relations, resource->id);
    if (!sources) {
        sources = NEW(review->arena, Map);
        map_put(review->arena, &variations->relations, resource->id, sources);
        if (review_analysis(review, resource)->varies)
            find_sources(review, resource, sources);
    }
    const Str *source = map_get(sources, key);
    return source ? *source : (Str){0};
}

/* ---- Through lineage ---- */

/* A table that is read from the target holds the values that its readers there were built from. */
static bool is_computed_anew(const Review *review, const Resource *resource) {
    const ReviewNode *node = review_node(review, resource);
    return resource && resource->has_sql &&
           ((node && review_builds(node)) || resource->may_be_view ||
            str_is(resource->materialization, "view") || build_is_ephemeral(resource));
}

static Str column_mark(Arena *out, const Resource *resource, Str key) {
    return str_format(out, "%zu %.*s", resource->index, STR_ARG(key));
}

static Variation variation_of(Variations *variations, const Resource *resource, Str key) {
    const Review *review = variations->review;
    if (!is_computed_anew(review, resource) || key.len == 0)
        return (Variation){0};
    Str mark = column_mark(review->arena, resource, key);
    Variation *known = map_get(&variations->columns, mark);
    if (known)
        return *known;
    known = NEW(review->arena, Variation);
    map_put(review->arena, &variations->columns, mark, known);

    ColumnInputs all = causes_inputs_of(review, resource, key);
    Variation found = {own_source(variations, resource, key)};
    found.is_pure = !(all.aggregates_rows && (found.source.len > 0 || all.inputs.len != 1));
    for (size_t i = 0; i < all.inputs.len; i++) {
        const ColumnInput *input = &all.inputs.items[i];
        Variation above = variation_of(variations, input->relation, input->key);
        found.is_pure &= above.source.len > 0 && above.is_pure;
        if (found.source.len == 0 && above.source.len > 0) {
            found.source = above.source;
            found.through = above.through.len > 0 ? above.through : input->relation->name;
        }
    }
    return *known = found;
}

void variation_set_aside(Variations *variations, ReviewNode *node, DataDiff *data) {
    const Review *review = variations->review;
    for (size_t i = 0; i < data->columns.len; i++) {
        ComparedColumn *column = data->columns.items[i];
        if (!compare_has_both(column) || column->set_aside.len > 0)
            continue;
        Variation variation = variation_of(variations, node->resource, column->key);
        if (variation.source.len == 0)
            continue;
        ReviewCauseVec causes = {0};
        (variation.is_pure ? causes_of_formula : causes_of_values)(review, node, column->key,
                                                                   &causes);
        if (causes.len > 0)
            vec_push(review->arena, &node->varying, column->key);
        else
            column->set_aside = str_format(
                review->arena, "may differ on every run, %.*s%s%.*s", STR_ARG(variation.source),
                variation.through.len > 0 ? " in " : "", STR_ARG(variation.through));
    }
}

bool variation_is_suspected(const Review *review, const ReviewNode *node, const DataDiff *data) {
    for (size_t i = 0; i < data->columns.len; i++) {
        ReviewCauseVec causes = {0};
        if (data->columns.items[i]->changed.count == 0)
            continue;
        causes_of_values(review, node, data->columns.items[i]->key, &causes);
        if (causes.len == 0)
            return true;
    }
    return false;
}

bool variation_learn(Variations *variations, const ReviewNode *node, const DataDiff *twice) {
    Arena *arena = variations->review->arena;
    Variation *seen = NEW(arena, Variation);
    seen->source = STR("as two builds did");
    bool has_learnt = false;
    for (size_t i = 0; i < twice->columns.len; i++) {
        const ComparedColumn *column = twice->columns.items[i];
        if (column->changed.count > 0 && !strvec_contains(&node->varying, column->key)) {
            map_put(arena, &variations->columns, column_mark(arena, node->resource, column->key),
                    seen);
            has_learnt = true;
        }
    }
    return has_learnt;
}

bool variation_is_possible(const Review *review, const ReviewNode *node) {
    const Analysis *analysis = review_analysis(review, node->resource);
    return analysis->varies || analysis->choices > 0;
}
