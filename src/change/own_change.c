#include "change/own_change.h"

#include "change/column_diff.h"
#include "change/settings.h"
#include "graph/binding.h"
#include "graph/shape.h"

static void set_schemas(Decision *decision, const Schema *base, const Schema *head) {
    Verdict *verdict = &decision->pair->verdict;
    verdict->schemas[SIDE_BASE] = base;
    verdict->schemas[SIDE_HEAD] = head;
    verdict->shape = shape_compare(decision->worker->scratch, base, head);
}

/* Where a seed's rows still line up, only the columns whose cells differ have changed. */
static bool compare_cells(Decision *decision) {
    const Resource *base = decision->diff.base, *head = decision->diff.head;
    if (!base->column_contents || !head->column_contents)
        return false;
    ColumnChangeVec changes = {0};
    bool lines_up = false;
    for (size_t i = 0; i < head->declared->len; i++) {
        const SchemaColumn *column = &head->declared->items[i];
        const SchemaColumn *twin = schema_find(base->declared, column->key);
        if (!twin)
            continue;
        if (hash_eq(base->column_contents[twin - base->declared->items], head->column_contents[i]))
            lines_up = true;
        else
            vec_push(decision->worker->scratch, &changes,
                     (ColumnChange){column->name, column->key, COLUMN_CHANGED,
                                    .note = STR("its cells differ")});
    }
    if (lines_up)
        column_diff_add(decision->out, &decision->diff.columns, &changes, (Str){0});
    return lines_up;
}

/* A type that is set on one side only differs from whatever dbt infers on the other. */
static void compare_seed_types(Decision *decision, const Schema *base, const Schema *head) {
    ColumnChangeVec changes = {0};
    for (size_t i = 0; i < head->len; i++) {
        const SchemaColumn *now = &head->items[i], *was = schema_find(base, now->key);
        if (!was || !was->type == !now->type)
            continue;
        ColumnChange change = {now->name, now->key, COLUMN_RETYPED};
        change.was_type = was->type ? was->type->name : (Str){0};
        change.now_type = now->type ? now->type->name : (Str){0};
        vec_push(decision->worker->scratch, &changes, change);
    }
    column_diff_add(decision->out, &decision->diff.columns, &changes, (Str){0});
}

static void compare_without_sql(Decision *decision) {
    Revisions *revisions = decision->revisions;
    RelationDiff *diff = &decision->diff;
    const Schema *base = graph_schema(revisions->graphs[SIDE_BASE], diff->base, decision->worker);
    const Schema *head = graph_schema(revisions->graphs[SIDE_HEAD], diff->head, decision->worker);
    bool differs = !decision->pair->same_text || !hash_eq(diff->base->content, diff->head->content);
    for (Side side = SIDE_COUNT; differs && !decision->refused && side-- > 0;)
        decision_refuse_analysis(
            decision,
            graph_analyse(revisions->graphs[side], decision->pair->sides[side], decision->worker));
    if (decision->refused) {
        const Schema *known = schema_is_open(head) ? base : head;
        set_schemas(decision, known, known);
        return;
    }

    set_schemas(decision, base, head);
    if (decision->pair->verdict.shape)
        column_diff_add_schemas(decision->out, base, head, &diff->columns);
    if (decision->pair->verdict.shape && diff->head->kind == RESOURCE_SEED)
        compare_seed_types(decision, base, head);
    if (differs && !compare_cells(decision)) {
        diff->rows.semantic = SEMANTIC_MEANING_CHANGED;
        vec_push(decision->out, &diff->notes,
                 diff->head->kind == RESOURCE_SEED ? STR("Its rows differ.")
                                                   : STR("Its definition differs."));
    }
}

static bool has_exact_columns(const Decision *decision, const Contrast *contrast, Side side) {
    const Pair *pair = decision->pair;
    return binding_fixed_schema(decision->revisions->projects[side], pair->sides[side]) ||
           (contrast->has_query[side] && !diag_failed(&pair->renderings[side]->approximate));
}

/* What differs between two likenesses is only a likeness of what differs. */
static void doubt_columns(ColumnDiffVec *columns) {
    for (size_t i = 0; i < columns->len; i++) {
        ColumnDiff *column = &columns->items[i];
        column->semantic = SEMANTIC_INDETERMINATE;
        if (column->change.key.len == 0) {
            column->change.kind = COLUMN_CHANGED;
            column->breaking = true;
        }
    }
}

static void compare_sql(Decision *decision) {
    Pair *pair = decision->pair;
    Contrast contrast =
        contrast_pair(decision->revisions, pair, decision->recheck, decision->worker);
    for (Side side = 0; side < SIDE_COUNT; side++)
        pair->verdict.analyses[side] = contrast.analyses[side];
    decision_take_broken(decision, &contrast);

    /* Columns that are unknown only for a failure must not make its readers look changed. */
    const Schema *base = contrast.analyses[SIDE_BASE]->schema;
    const Schema *head = contrast.analyses[SIDE_HEAD]->schema;
    bool base_is_exact = has_exact_columns(decision, &contrast, SIDE_BASE);
    bool head_is_exact = has_exact_columns(decision, &contrast, SIDE_HEAD);
    set_schemas(decision, base_is_exact || !head_is_exact ? base : head,
                head_is_exact || !base_is_exact ? head : base);
    if (decision_is_orphaned(decision) && !decision->diff.edited)
        return;

    decision->assumes_names = contrast.assumes_names && !pair->same_text;
    decision->diff.rows = contrast.rows;
    decision->diff.columns = contrast.columns;
    if (diag_failed(&pair->renderings[SIDE_BASE]->approximate) ||
        diag_failed(&pair->renderings[SIDE_HEAD]->approximate))
        doubt_columns(&decision->diff.columns);
    if (pair->verdict.shape)
        column_diff_add_schemas(decision->out, decision_schema(decision, SIDE_BASE),
                                decision_schema(decision, SIDE_HEAD), &decision->diff.columns);
    const Analysis *analysis = contrast.analyses[SIDE_HEAD];
    /* A later statement may filter by, or copy, what an earlier one wrote. */
    if (project_has_statements(decision->revisions->projects[SIDE_HEAD], decision->diff.head) &&
        contrast.columns.len > 0 && analysis->rendering->variants.len > 1 &&
        (analysis->reads_itself || analysis->uneven) &&
        decision->diff.rows.semantic == SEMANTIC_EQUIVALENT) {
        decision->diff.rows.semantic = SEMANTIC_MEANING_CHANGED;
        vec_push(decision->out, &decision->diff.notes,
                 STR("Its statements read one another's results, so all of it may differ."));
    }
    if (diag_failed(&contrast.unknown) || !pair->same_text)
        decision_refuse_analysis(decision, analysis);
    decision_refuse(decision, &contrast.unknown);
    if (!pair->same_text || decision_has_own_change(decision))
        decision_refuse(decision, &pair->renderings[SIDE_HEAD]->approximate);
}

/* It reads its own columns through its config, as a snapshot does through `check_cols`. */
static void find_lost_keys(Decision *decision) {
    const RelationDiff *diff = &decision->diff;
    for (size_t i = 0; i < diff->columns.len; i++) {
        const ColumnDiff *column = &diff->columns.items[i];
        if (column->change.kind != COLUMN_REMOVED || column->semantic == SEMANTIC_INDETERMINATE ||
            column->change.key.len == 0 || !settings_need_column(diff->head, column->change.name) ||
            schema_may_have(decision_schema(decision, SIDE_HEAD), column->change.key))
            continue;
        const Pair *input = decision->pair->same_text ? decision->reshaped : NULL;
        const Resource *relation =
            input && pair_has_both(input) ? pair_resource(input) : diff->head;
        vec_push(decision->out, &decision->pair->verdict.broken,
                 (Broken){diff->head, relation, column->change.key, diff->head->place});
    }
}

/* dbt refuses to run a project in which two resources would build one relation. */
static void find_name_clash(Decision *decision) {
    const Resource *head = decision->diff.head;
    const ResourceVec *all = &decision->revisions->projects[SIDE_HEAD]->resources;
    if (head->kind == RESOURCE_SOURCE || head->is_dormant ||
        str_is(head->materialization, "ephemeral"))
        return;
    for (size_t i = 0; i < all->len; i++) {
        const Resource *other = all->items[i];
        if (other == head || other->kind == RESOURCE_SOURCE || other->is_dormant ||
            !str_eq(other->table_key, head->table_key))
            continue;
        Diag why = {0};
        diag_set(decision->out, &why, head->place, "it would overwrite the relation of '%.*s'",
                 STR_ARG(other->name));
        decision_refuse(decision, &why);
        return;
    }
}

void own_change_find(Decision *decision) {
    Pair *pair = decision->pair;
    RelationDiff *diff = &decision->diff;
    const Schema *was = diff->base->declared, *now = diff->head->declared;
    if (was != now && (!was || !now || shape_compare(decision->worker->scratch, was, now)))
        decision->recheck = RECHECK_ALL;
    if (!diff->base->has_sql || !diff->head->has_sql)
        compare_without_sql(decision);
    else if (!pair->same_text || decision->recheck != RECHECK_NOTHING || diag_failed(&pair->doubt))
        compare_sql(decision);
    if (!decision_is_orphaned(decision) || diff->edited)
        decision_refuse(decision, &pair->doubt);

    find_lost_keys(decision);
    if (pair_is_relocated(pair))
        find_name_clash(decision);

    decision->settings = settings_compare(decision->revisions, pair, decision->worker);
    diff->config = decision->settings.config;
    decision_refuse(decision, &decision->settings.unknown);
    if (diff->head->has_sql && diff->base->has_sql &&
        !hash_eq(diff->base->content, diff->head->content) &&
        decision->settings.changes_data.len == 0)
        decision->settings.changes_data = STR("its definition changed");
    if (decision->settings.changes_data.len > 0)
        diff->rows.semantic = SEMANTIC_MEANING_CHANGED;
}
