#include "change/history/step.h"

#include <assert.h>

#include "change/survey.h"
#include "graph/binding.h"
#include "plan/describe.h"

const Resource *step_find_twin(const Project *other, const Resource *relation) {
    const Resource *twin = project_find(other, relation->id);
    for (size_t i = 0; !twin && i < other->resources.len; i++) {
        const Resource *candidate = other->resources.items[i];
        if (candidate->kind == relation->kind && str_eq(candidate->name, relation->name))
            twin = candidate;
    }
    return twin;
}

typedef struct {
    const StepSide *side;
    const Project *newer; /* whose names the tables take, if this is the older side */
    Worker *worker;
} Tables;

/* A relation is the same input wherever it is stored. */
static void describe_table(void *context, Table *table) {
    const Tables *tables = context;
    const Resource *owner = table->owner;
    table->schema = owner && owner != tables->side->relation
                        ? graph_schema(tables->side->graph, owner, tables->worker)
                        : NULL;
    if (owner && !table->schema)
        table->schema = binding_fixed_schema(graph_project(tables->side->graph), owner);
    if (!table->schema)
        table->schema = schema_unknown();
    const Resource *twin = owner && tables->newer ? step_find_twin(tables->newer, owner) : NULL;
    if (twin)
        table->key = twin->table_key;
}

static Binding bind_side(Plan *plan, const StepSide *side, const Project *newer, Worker *worker) {
    Tables tables = {side, newer, worker};
    return binding_make(plan_arena(plan), plan, graph_project(side->graph), side->relation,
                        graph_render(side->graph, side->relation, worker),
                        &(TableSource){describe_table, &tables});
}

static Plan *new_plan(const StepSide *side, Worker *worker) {
    return plan_new(worker->scratch, graph_project(side->graph)->dialect);
}

/* The query with that one column, under a name that both sides share. */
static Query narrow(const Query *query, Str column) {
    Query narrowed = *query;
    narrowed.columns = (OutputColumnVec){0};
    const Node *value = column.len > 0 ? query_column(query, column) : NULL;
    if (value)
        vec_push(plan_arena(query->plan), &narrowed.columns,
                 (OutputColumn){{STR("it"), STR("it")}, value});
    return narrowed;
}

static Str word_column(const Query *query, Str column) {
    if (!query)
        return (Str){0};
    Query narrowed = narrow(query, column);
    return narrowed.columns.len > 0 ? describe_query(&narrowed).columns[0].formula.text : (Str){0};
}

static bool has_statements(const StepSide *side) {
    return project_has_statements(graph_project(side->graph), side->relation);
}

Diag step_problem(const StepSide *side, Worker *worker) {
    const Analysis *analysis = graph_analyse(side->graph, side->relation, worker);
    if (analysis->refusals.len == 0 || !side->relation->has_sql)
        return side->relation->problem;
    /* Another column's name that does not resolve is no matter. */
    Binding binding = bind_side(new_plan(side, worker), side, NULL, worker);
    for (size_t i = 0; i < (has_statements(side) ? binding.variants.len : 1); i++) {
        const Query *query = binding.variants.items[i].query;
        const Node *value =
            query && side->column.len > 0 ? query_column(query, side->column) : NULL;
        if (!query || (query->rows->holds | (value ? value->holds : 0)) & HOLDS_ERROR)
            return analysis->refusals.items[0].why;
    }
    return (Diag){0};
}

Str step_formula(Arena *out, const StepSide *side, Worker *worker) {
    if (!side->relation->has_sql)
        return (Str){0};
    Binding binding = bind_side(new_plan(side, worker), side, NULL, worker);
    StrVec formulas = {0};
    for (size_t i = 0; i < (has_statements(side) ? binding.variants.len : 1); i++) {
        Str formula = word_column(binding.variants.items[i].query, side->column);
        if (formula.len > 0)
            vec_push(worker->scratch, &formulas, formula);
    }
    return str_copy(out, strvec_join(worker->scratch, &formulas, STR("; then ")));
}

/* ---- Comparing ---- */

typedef struct {
    Arena *out;
    const StepSide *older, *newer;
    Worker *worker;
    StepChange change;
} Contrast;

static void add_conditions(Arena *out, StrVec *texts, const ConditionVec *conditions) {
    for (size_t i = 0; i < conditions->len; i++) {
        Str text = str_format(out, "%.*s: %.*s", STR_ARG(conditions->items[i].label),
                              STR_ARG(conditions->items[i].text));
        if (!strvec_contains(texts, text))
            vec_push(out, texts, text);
    }
}

static Str in_variant(Arena *out, Str formula, Str label) {
    return label.len > 0 && formula.len > 0
               ? str_format(out, "%.*s (%.*s)", STR_ARG(formula), STR_ARG(label))
               : formula;
}

static void compare_queries(Contrast *c, const BoundVariant *was, const BoundVariant *now,
                            Str label) {
    if (!was->query || !now->query)
        return;
    Query before = narrow(was->query, c->older->column),
          after = narrow(now->query, c->newer->column);
    QueryChange change = query_compare(c->out, &before, &after);
    StepChange *step = &c->change;
    if (!change.same_rows || (change.columns.len > 0 && change.columns.items[0].note.len > 0)) {
        step->rows_differ = true;
        add_conditions(c->out, &step->edit.conditions.removed, &change.removed);
        add_conditions(c->out, &step->edit.conditions.added, &change.added);
    }
    const ColumnChange *column = change.columns.len > 0 ? &change.columns.items[0] : NULL;
    if (!column || column->note.len > 0 || column->unresolved || step->formula_differs)
        return;
    step->formula_differs = true;
    step->edit.was = in_variant(c->out, column->was, label);
    step->edit.now = in_variant(c->out, column->now, label);
}

static const BoundVariant *find_variant(const Binding *binding, Str label) {
    const Variant *variant = survey_find_variant(binding->rendering, label);
    return variant ? &binding->variants.items[variant - binding->rendering->variants.items] : NULL;
}

static void note_statement(Contrast *c, const StepSide *side, const BoundVariant *statement,
                           StrVec *into) {
    if (word_column(statement->query, side->column).len > 0) {
        c->change.formula_differs = true;
        return;
    }
    c->change.rows_differ = true;
    vec_push(c->out, into, str_concat(c->out, STR("STATEMENT: "), statement->variant->label));
}

/* Where a template has no variant for a case, its first one is what runs. */
static void compare_bindings(Contrast *c, const Binding *older, const Binding *newer) {
    bool are_statements = has_statements(c->newer);
    assert(older->variants.items && newer->variants.items);
    for (size_t i = 0; i < newer->variants.len; i++) {
        const BoundVariant *now = &newer->variants.items[i],
                           *was = find_variant(older, now->variant->label);
        if (was || !are_statements)
            compare_queries(c, was ? was : older->variants.items, now, now->variant->label);
        else
            note_statement(c, c->newer, now, &c->change.edit.conditions.added);
    }
    for (size_t i = 0; i < older->variants.len; i++) {
        const BoundVariant *was = &older->variants.items[i];
        if (find_variant(newer, was->variant->label))
            continue;
        if (are_statements)
            note_statement(c, c->older, was, &c->change.edit.conditions.removed);
        else
            compare_queries(c, was, newer->variants.items, was->variant->label);
    }
}

static bool has_same_tokens(const StepSide *older, const StepSide *newer, Worker *worker) {
    const Rendering *was = graph_render(older->graph, older->relation, worker);
    const Rendering *now = graph_render(newer->graph, newer->relation, worker);
    bool same = was->variants.len == now->variants.len;
    for (size_t i = 0; same && i < now->variants.len; i++)
        same = str_eq(was->variants.items[i].label, now->variants.items[i].label) &&
               survey_same_tokens(worker->scratch, graph_project(newer->graph)->dialect,
                                  &was->variants.items[i], &now->variants.items[i]);
    return same;
}

StepChange step_compare(Arena *out, const StepSide *older, const StepSide *newer, Worker *worker) {
    Contrast c = {out, older, newer, worker};
    c.change.edit = (StepEdit){str_copy(out, newer->relation->name), str_copy(out, newer->column)};
    if (str_eq(older->column, newer->column) && has_same_tokens(older, newer, worker))
        return c.change;
    Plan *plan = new_plan(newer, worker);
    Binding was = bind_side(plan, older, graph_project(newer->graph), worker);
    Binding now = bind_side(plan, newer, NULL, worker);
    compare_bindings(&c, &was, &now);
    if (c.change.formula_differs && has_statements(newer) &&
        was.variants.len + now.variants.len > 2) {
        c.change.edit.was = step_formula(out, older, worker);
        c.change.edit.now = step_formula(out, newer, worker);
    }
    return c.change;
}

/* ---- On the way ---- */

typedef struct {
    Arena *out;
    Graph *older, *newer;
    Worker *worker;
    VEC(StepSide) queue;
    Map seen;
    StepEditVec edits;
} Search;

static void enqueue(Search *search, const Resource *relation, Str column) {
    Arena *scratch = search->worker->scratch;
    if (relation && relation->has_sql &&
        map_add(scratch, &search->seen,
                str_format(scratch, "%zu %.*s", relation->index, STR_ARG(column))))
        vec_push(scratch, &search->queue, (StepSide){search->newer, relation, column});
}

static void enqueue_each(Search *search, const ColumnRefVec *references, Str unlisted) {
    for (size_t i = 0; i < references->len; i++)
        enqueue(search, references->items[i].table->owner,
                references->items[i].key.len > 0 ? references->items[i].key : unlisted);
}

static void enqueue_inputs(Search *search, const StepSide *side) {
    const Analysis *analysis = graph_analyse(side->graph, side->relation, search->worker);
    if (side->column.len == 0) {
        enqueue_each(search, &analysis->lineage.rows, (Str){0});
        for (size_t i = 0; i < analysis->lineage.tables.len; i++)
            enqueue(search, analysis->lineage.tables.items[i]->owner, (Str){0});
        return;
    }
    bool is_listed = schema_find(analysis->schema, side->column) != NULL;
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const SchemaColumn *column = &analysis->schema->items[i];
        if (column->is_rest ? is_listed : !str_eq(column->key, side->column))
            continue;
        enqueue_each(search, &analysis->lineage.columns[i].values, side->column);
        enqueue_each(search, &analysis->lineage.columns[i].conditions, (Str){0});
    }
    enqueue(search, side->relation, (Str){0});
}

static void compare_step(Search *search, const StepSide *older, const StepSide *newer) {
    Worker nested = {search->worker->keep, arena_spare(search->worker->scratch)};
    if (older->relation && older->relation->has_sql && !has_same_tokens(older, newer, &nested)) {
        StepChange change = step_compare(search->out, older, newer, &nested);
        if (newer->column.len > 0)
            change.edit.conditions = (WordsChange){0};
        if (newer->column.len > 0 ? change.formula_differs : change.rows_differ)
            vec_push(search->out, &search->edits, change.edit);
    }
    arena_reset(nested.scratch);
}

StepEditVec step_find_edits(Arena *out, const StepSide *older, const StepSide *newer,
                            Worker *worker) {
    Search search = {out, older->graph, newer->graph, worker};
    enqueue(&search, newer->relation, newer->column);
    for (size_t i = 0; i < search.queue.len; i++) {
        StepSide now = search.queue.items[i];
        StepSide was = {older->graph, older->relation, i == 0 ? older->column : now.column};
        if (now.relation != newer->relation)
            was.relation = step_find_twin(graph_project(older->graph), now.relation);
        compare_step(&search, &was, &now);
        enqueue_inputs(&search, &now);
    }
    return search.edits;
}
