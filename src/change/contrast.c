#include "change/contrast.h"

#include <assert.h>

#include "change/column_diff.h"
#include "change/decide.h"
#include "change/survey.h"
#include "graph/binding.h"
#include "graph/shape.h"

/* A column that the head names, though its relation has lost it. */
typedef struct {
    const Pair *relation;
    Str key;
    Place place;
    bool is_error; /* if not, the name silently passed to an open table beside it */
} Lost;

typedef VEC(Lost) LostVec;

typedef struct {
    Revisions *revisions;
    const Pair *pair;
    const PairVec *through;
    Worker *worker;
    Plan *plan;
    Side side; /* the one being bound */
    LostVec lost;
    Binding bindings[SIDE_COUNT];
    Contrast result;
    bool has_other_variant; /* the result holds more than the first variant's changes */
} Work;

static const Schema *input_schema(Work *work, const Pair *input, Side side) {
    Revisions *revisions = work->revisions;
    if (input->index > work->pair->index && input->sides[side])
        return graph_schema(revisions->graphs[side], input->sides[side], work->worker);
    if (input->index >= work->pair->index)
        return schema_unknown();
    decide_pair(revisions, revisions->pairs.items[input->index], work->worker);
    return pair_schema(revisions, input, side, work->worker);
}

static const Schema *with_lost_columns(Work *work, const Pair *input, const Schema *schema) {
    Arena *out = work->worker->keep;
    Schema *restored = NULL;
    for (size_t i = 0; i < work->lost.len; i++) {
        const Lost *lost = &work->lost.items[i];
        if (lost->relation != input)
            continue;
        if (!restored) {
            restored = NEW(out, Schema);
            for (size_t j = 0; j < schema->len; j++)
                vec_push(out, restored, schema->items[j]);
        }
        const SchemaColumn *was = schema_find(input_schema(work, input, SIDE_BASE), lost->key);
        vec_push(out, restored, was ? *was : (SchemaColumn){lost->key, lost->key});
    }
    return restored ? restored : schema;
}

/* The relation that had this name at the base and that nothing builds any more, or NULL. */
static const Pair *find_vanished(const Work *work, const Table *table) {
    const Resource *reader = work->pair->sides[SIDE_BASE];
    const Resource *was =
        project_find_table(work->revisions->projects[SIDE_BASE],
                           reader ? resource_meant_key(reader, table->key) : table->key);
    if (table->owner || work->side != SIDE_HEAD || !was || was->kind == RESOURCE_SOURCE)
        return NULL;
    return pair_of(work->revisions, was);
}

/* A relation that the project builds is the same input under any name. */
static Str identity_of(const Pair *input, Str key) {
    const Resource *head = input->sides[SIDE_HEAD];
    bool is_ours = head && head->kind != RESOURCE_SOURCE && head->kind != RESOURCE_TABLE;
    return is_ours ? head->table_key : key;
}

static bool looks_through(const Work *work, const Pair *input) {
    for (size_t i = 0; work->through && i < work->through->len; i++)
        if (work->through->items[i] == input)
            return true;
    return false;
}

static void describe_table(void *context, Table *table) {
    Work *work = context;
    const Pair *vanished = find_vanished(work, table);
    const Pair *input = vanished ? vanished : pair_of(work->revisions, table->owner);
    table->schema = schema_unknown();
    if (!input)
        return;
    Side side = vanished ? SIDE_BASE : work->side;
    const Resource *resource = input->sides[side];
    const Project *project = work->revisions->projects[side];
    table->key = identity_of(input, vanished ? resource->table_key : table->key);
    table->owner = resource;
    if (input == work->pair) {
        const Schema *fixed = binding_fixed_schema(project, resource);
        table->schema = fixed ? fixed : table->schema;
        return;
    }

    table->schema = input_schema(work, input, side);
    if (side == SIDE_HEAD)
        table->schema = with_lost_columns(work, input, table->schema);
    if (looks_through(work, input)) {
        const Rendering *rendering =
            graph_render(work->revisions->graphs[side], resource, work->worker);
        table->look_through =
            binding_parse_definition(work->worker->scratch, project, &rendering->variants.items[0]);
    }
}

static void bind_side(Work *work, Side side) {
    const Pair *pair = work->pair;
    TableSource source = {describe_table, work};
    work->side = side;
    if (pair->renderings[side])
        work->bindings[side] =
            binding_make(work->worker->keep, work->plan, work->revisions->projects[side],
                         pair->sides[side], pair->renderings[side], &source);
}

static bool names_column(const Work *work, Side side, const Pair *relation, Str key) {
    const Binding *binding = &work->bindings[side];
    for (size_t i = 0; i < binding->variants.len; i++) {
        const Query *query = binding->variants.items[i].query;
        for (size_t j = 0; query && j < query->named.len; j++)
            if (str_eq(query->named.items[j].key, key) &&
                pair_of(work->revisions, query->named.items[j].table->owner) == relation)
                return true;
    }
    return false;
}

/* Whether an unedited ref used to lead to another relation, such as an older version of it. */
static bool replaces_parent(const Work *work, const Pair *input) {
    const Resource *reader = work->pair->sides[SIDE_BASE];
    if (pair_is_edited(work->pair) || !input->sides[SIDE_HEAD] ||
        diag_failed(&work->bindings[SIDE_BASE].variants.items[0].error))
        return false;
    for (size_t i = 0; i < reader->parents.len; i++)
        if (reader->parents.items[i] == input->sides[SIDE_BASE])
            return false;
    return reader->parents.len == work->pair->sides[SIDE_HEAD]->parents.len;
}

static void suspect(Work *work, Lost lost) {
    const Pair *input = lost.relation;
    if (!input || input == work->pair)
        return;
    bool had_it =
        pair_has_both(input) && schema_may_have(input_schema(work, input, SIDE_BASE), lost.key);
    if (!(had_it ||
          (lost.is_error && work->pair->renderings[SIDE_BASE] && replaces_parent(work, input))) ||
        schema_may_have(input_schema(work, input, SIDE_HEAD), lost.key))
        return;
    for (size_t i = 0; i < work->lost.len; i++)
        if (work->lost.items[i].relation == input && str_eq(work->lost.items[i].key, lost.key))
            return;
    lost.key = str_copy(work->worker->keep, lost.key);
    vec_push(work->worker->scratch, &work->lost, lost);
}

static void suspect_lost_columns(Work *work, const BoundVariant *bound) {
    const Resource *reader = work->pair->sides[SIDE_HEAD];
    const Query *query = bound->query;
    for (size_t i = 0; i < query->problems.len; i++) {
        const BindProblem *problem = &query->problems.items[i];
        Place place = binding_place(reader, bound->variant, problem->at);
        for (size_t j = 0; problem->missing_column.len > 0 && j < query->tables.len; j++)
            suspect(work, (Lost){pair_of(work->revisions, query->tables.items[j]->owner),
                                 problem->missing_column, place, true});
    }
    /* The base shows whose column it was, where the head can only guess at an open table. */
    for (size_t i = 0; query->tables.len > 1 && i < query->named.len; i++) {
        const ColumnRef *named = &query->named.items[i];
        if (schema_find(named->table->schema, named->key))
            continue;
        for (size_t j = 0; j < query->tables.len; j++) {
            const Pair *input = pair_of(work->revisions, query->tables.items[j]->owner);
            if (input && input->index < work->pair->index && input->verdict.shape & SHAPE_COLUMNS &&
                names_column(work, SIDE_BASE, input, named->key))
                suspect(work, (Lost){input, named->key, reader->place});
        }
    }
}

/* Keeps the lost columns that the head, bound with all of them, turns out to name. */
static bool confirm_lost_columns(Work *work) {
    LostVec confirmed = {0};
    for (size_t i = 0; i < work->lost.len; i++) {
        const Lost *lost = &work->lost.items[i];
        bool is_named = names_column(work, SIDE_HEAD, lost->relation, lost->key);
        bool has_owner = is_named;
        for (size_t j = 0; j < work->lost.len && !has_owner; j++)
            has_owner = str_eq(work->lost.items[j].key, lost->key) &&
                        names_column(work, SIDE_HEAD, work->lost.items[j].relation, lost->key);
        if (is_named || (lost->is_error && !has_owner))
            vec_push(work->worker->scratch, &confirmed, *lost);
    }
    bool all = confirmed.len == work->lost.len;
    work->lost = confirmed;
    return all;
}

static void bind_head(Work *work) {
    bind_side(work, SIDE_HEAD);
    const Binding *binding = &work->bindings[SIDE_HEAD];
    for (size_t i = 0; !work->through && i < binding->variants.len; i++)
        if (binding->variants.items[i].query)
            suspect_lost_columns(work, &binding->variants.items[i]);
    if (work->lost.len == 0)
        return;
    bind_side(work, SIDE_HEAD);
    if (!confirm_lost_columns(work))
        bind_side(work, SIDE_HEAD);
}

static void list_broken(Work *work) {
    Arena *out = work->worker->keep;
    const Resource *reader = work->pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < work->lost.len; i++) {
        const Lost *lost = &work->lost.items[i];
        vec_push(out, &work->result.broken,
                 (Broken){reader, lost->relation->sides[SIDE_HEAD], lost->key, lost->place});
    }
    const Analysis *analysis = work->result.analyses[SIDE_HEAD];
    for (size_t i = 0; analysis && i < analysis->tables.len; i++) {
        const Resource *owner = analysis->tables.items[i]->owner;
        if (owner && owner != pair_of(work->revisions, owner)->sides[SIDE_HEAD])
            vec_push(out, &work->result.broken, (Broken){reader, owner, .place = reader->place});
    }
}

static void check_contract(Work *work) {
    const Binding *binding = &work->bindings[SIDE_HEAD];
    if (!binding->rendering || project_has_statements(binding->project, binding->resource))
        return;
    const Schema *promised = binding->resource->declared;
    const Query *query = binding->variants.items[0].query;
    if (!promised || !query || diag_failed(&binding->rendering->approximate))
        return;
    Arena *out = work->worker->keep;
    const Schema *given = query_schema(work->worker->scratch, query);
    for (size_t i = 0; i < given->len; i++)
        if (!given->items[i].is_rest && !schema_find(promised, given->items[i].key))
            vec_push(out, &work->result.unpromised, str_copy(out, given->items[i].name));
    for (size_t i = 0; i < promised->len; i++)
        if (!schema_may_have(given, promised->items[i].key))
            vec_push(out, &work->result.undelivered, promised->items[i].name);
}

/* Under any variant. */
static bool has_condition(const ConditionVec *conditions, Condition wanted) {
    for (size_t i = 0; i < conditions->len; i++) {
        Str label = conditions->items[i].label;
        if (str_eq(conditions->items[i].text, wanted.text) &&
            str_eq(str_trim(str_take_until(&label, '(')), wanted.label))
            return true;
    }
    return false;
}

static void add_conditions(Arena *out, ConditionVec *into, const ConditionVec *from, Str variant) {
    for (size_t i = 0; i < from->len; i++) {
        Condition condition = from->items[i];
        if (variant.len > 0 && has_condition(into, condition))
            continue;
        if (variant.len > 0)
            condition.label =
                str_format(out, "%.*s (%.*s)", STR_ARG(condition.label), STR_ARG(variant));
        vec_push(out, into, condition);
    }
}

static void merge_change(Work *work, QueryChange *change, Str variant) {
    Arena *out = work->worker->keep;
    Contrast *result = &work->result;
    if (!change->same_rows)
        result->rows.semantic = SEMANTIC_MEANING_CHANGED;
    /* The first variant's conditions show a guess where these show what it is a guess at. */
    bool says_more = str_is(variant, VARIANT_MASKED) && !work->has_other_variant &&
                     change->added.len + change->removed.len > 0;
    if (says_more)
        result->rows.added = result->rows.removed = (ConditionVec){0};
    add_conditions(out, &result->rows.added, &change->added, says_more ? (Str){0} : variant);
    add_conditions(out, &result->rows.removed, &change->removed, says_more ? (Str){0} : variant);
    work->has_other_variant |= variant.len > 0;
    result->assumes_names |= change->assumes_names;
    /* Only a dbt model's first variant decides which columns its relation has. */
    bool decides = variant.len == 0 && !project_has_statements(work->bindings[SIDE_HEAD].project,
                                                               work->bindings[SIDE_HEAD].resource);
    for (size_t i = 0; i < change->columns.len; i++) {
        ColumnChange *column = &change->columns.items[i];
        bool comes_or_goes = column->kind == COLUMN_ADDED || column->kind == COLUMN_REMOVED;
        if (!decides && comes_or_goes &&
            schema_find(work->bindings[SIDE_BASE].schema, column->key) &&
            schema_find(work->bindings[SIDE_HEAD].schema, column->key))
            column->kind = COLUMN_CHANGED;
    }
    column_diff_add(out, &result->columns, &change->columns, variant);
}

static void give_up(Work *work, const BoundVariant *base, const BoundVariant *head) {
    Arena *out = work->worker->keep;
    Diag *unknown = &work->result.unknown;
    if (diag_failed(unknown))
        return;
    *unknown = diag_copy(out, diag_failed(&head->error) ? &head->error : &base->error);
    if (!diag_failed(&head->error))
        *unknown = pair_error_at_base(out, *unknown);
}

static void compare_variants(Work *work, const BoundVariant *base, const BoundVariant *head,
                             Recheck recheck, Str label) {
    bool same_tokens = survey_same_tokens(work->worker->scratch, plan_dialect(work->plan),
                                          base->variant, head->variant);
    bool failed = diag_failed(&base->error) || diag_failed(&head->error);
    /* Other types change only the types of equal SQL, and those are compared by its schemas. */
    bool fails_alike = str_eq(base->error.message, head->error.message);
    if (same_tokens && fails_alike && (failed || recheck != RECHECK_ALL))
        return;
    if (failed)
        give_up(work, base, head);
    if (base->query && head->query) {
        Arena *out = work->worker->keep;
        QueryChange change = work->through
                                 ? query_compare_if_same_rows(out, base->query, head->query)
                                 : query_compare(out, base->query, head->query);
        merge_change(work, &change, label);
    }
}

static const BoundVariant *find_bound(const Binding *binding, Str label) {
    const Variant *variant = survey_find_variant(binding->rendering, label);
    return variant ? &binding->variants.items[variant - binding->rendering->variants.items] : NULL;
}

static void note_statement(Work *work, ConditionVec *into, const Variant *variant) {
    work->result.rows.semantic = SEMANTIC_MEANING_CHANGED;
    Str text = variant->label.len > 0 ? variant->label : STR("its definition");
    vec_push(work->worker->keep, into, (Condition){STR("STATEMENT"), text});
}

/* Statements all run, one after another, so each must have its like in the same place. */
static void compare_statements(Work *work, Recheck recheck) {
    const Binding *base = &work->bindings[SIDE_BASE], *head = &work->bindings[SIDE_HEAD];
    RowsDiff *rows = &work->result.rows;
    const BoundVariant *previous = NULL;
    for (size_t i = 0; i < head->variants.len; i++) {
        const BoundVariant *now = &head->variants.items[i];
        const BoundVariant *was = find_bound(base, now->variant->label);
        if (!was || (previous && was < previous))
            note_statement(work, &rows->added, now->variant);
        if (was && previous && was < previous)
            note_statement(work, &rows->removed, was->variant);
        if (was)
            compare_variants(work, was, now, recheck, i > 0 ? now->variant->label : (Str){0});
        previous = was ? was : previous;
    }
    for (size_t i = 0; i < base->variants.len; i++)
        if (!find_bound(head, base->variants.items[i].variant->label))
            note_statement(work, &rows->removed, base->variants.items[i].variant);
}

/* Where a template has no variant for a case, its first one is what runs. */
static void compare_alternatives(Work *work, Recheck recheck) {
    const Binding *base = &work->bindings[SIDE_BASE], *head = &work->bindings[SIDE_HEAD];
    assert(base->variants.items && head->variants.items);
    for (size_t i = 0; i < head->variants.len; i++) {
        const BoundVariant *now = &head->variants.items[i];
        const BoundVariant *was = find_bound(base, now->variant->label);
        compare_variants(work, was ? was : base->variants.items, now, recheck, now->variant->label);
    }
    for (size_t i = 0; i < base->variants.len; i++) {
        const BoundVariant *was = &base->variants.items[i];
        if (!find_bound(head, was->variant->label))
            compare_variants(work, was, head->variants.items, recheck, was->variant->label);
    }
}

static Work bind_both(Revisions *revisions, const Pair *pair, const PairVec *through,
                      Worker *worker) {
    const Dialect *dialect = revisions->projects[SIDE_HEAD]->dialect;
    Work work = {revisions, pair, through, worker, plan_new(worker->scratch, dialect)};
    bind_side(&work, SIDE_BASE);
    bind_head(&work);
    return work;
}

static void compare_sides(Work *work, Recheck recheck) {
    if (project_has_statements(work->revisions->projects[SIDE_HEAD], work->pair->sides[SIDE_HEAD]))
        compare_statements(work, recheck);
    else
        compare_alternatives(work, recheck);
}

Contrast contrast_pair(Revisions *revisions, const Pair *pair, Recheck recheck, Worker *worker) {
    Work work = bind_both(revisions, pair, NULL, worker);
    Contrast *result = &work.result;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Binding *binding = &work.bindings[side];
        if (!binding->rendering)
            continue;
        result->analyses[side] = binding_analyse(worker->keep, binding);
        result->has_query[side] = binding->variants.items[0].query != NULL;
    }
    list_broken(&work);
    check_contract(&work);
    if (result->analyses[SIDE_BASE] && result->analyses[SIDE_HEAD])
        compare_sides(&work, recheck);
    return *result;
}

bool contrast_through(Revisions *revisions, const Pair *pair, const PairVec *through,
                      Worker *worker, Contrast *result) {
    Work work = bind_both(revisions, pair, through, worker);
    compare_sides(&work, RECHECK_ALL);
    if (work.result.rows.semantic != SEMANTIC_EQUIVALENT || diag_failed(&work.result.unknown))
        return false;
    *result = work.result;
    result->analyses[SIDE_HEAD] = binding_analyse(worker->keep, &work.bindings[SIDE_HEAD]);
    return !result->analyses[SIDE_HEAD]->reads_anything;
}
