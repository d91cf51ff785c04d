#include "change/ripple.h"

#include "change/delta.h"
#include "change/settings.h"
#include "graph/shape.h"

typedef struct {
    Revisions *revisions;
    Worker *worker;
    Ripples *all;
    const Pair *pair; /* the one being traced */
    Ripples *own;
    VEC(Ripple *) loose; /* their cause lies in a later pair */
} Tracer;

const Ripple *ripple_first(const Ripples *ripples) {
    return ripples->rows || ripples->columns.len == 0 ? ripples->rows : ripples->columns.items[0];
}

const Ripple *ripple_find(const Ripples *ripples, RippleKind kind) {
    for (size_t i = 0; i < ripples->columns.len; i++)
        if (ripples->columns.items[i]->kind == kind)
            return ripples->columns.items[i];
    return NULL;
}

const Ripple *ripple_root(const Ripple *ripple) {
    while (ripple->from)
        ripple = ripple->from;
    return ripple;
}

static Ripple *make(Tracer *tracer, Ripple ripple) {
    ripple.pair = tracer->pair;
    if (ripple.from && ripple.from->evidence > ripple.evidence)
        ripple.evidence = ripple.from->evidence;
    return arena_copy(tracer->worker->keep, &ripple, sizeof ripple);
}

static void add_column(Tracer *tracer, Ripple ripple) {
    Arena *out = tracer->worker->keep;
    const Ripple *made = make(tracer, ripple);
    vec_push(out, &tracer->own->columns, made);
    if (ripple.kind == RIPPLE_RESPELLED)
        tracer->own->respells = true;
    else if (!map_find(&tracer->own->by_key, ripple.key))
        map_put(out, &tracer->own->by_key, ripple.key, made);
}

/* ---- What arrives from above ---- */

/* NULL for a table outside the project, and for one that is not traced yet. */
static const Ripples *ripples_of(const Tracer *tracer, const Resource *relation) {
    const Pair *input = pair_of(tracer->revisions, relation);
    return input && input->index < tracer->pair->index ? &tracer->all[input->index] : NULL;
}

static const Ripple *ripple_at(const Tracer *tracer, const ColumnRef *reference) {
    const Ripples *input = ripples_of(tracer, reference->table->owner);
    if (!input || input->by_key.entries.len == 0)
        return NULL;
    const Schema *schema = reference->table->schema;
    const Ripple *found = map_get(&input->by_key, reference->key);
    if (found || (reference->key.len > 0 && schema_find(schema, reference->key)))
        return found;
    if (reference->key.len > 0)
        return map_get(&input->by_key, (Str){0});
    for (size_t i = 0; i < input->columns.len; i++) {
        Str key = input->columns.items[i]->key;
        if (!schema_find(schema, key) && schema_may_have(schema, key))
            return input->columns.items[i];
    }
    return NULL;
}

/* Reading a removed column is a failure and changes no value, so that is passed over. */
static const Ripple *first_read(const Tracer *tracer, const ColumnRefVec *references) {
    for (size_t i = 0; i < references->len; i++) {
        const Ripple *ripple = ripple_at(tracer, &references->items[i]);
        if (ripple && (ripple->kind != RIPPLE_REMOVED || ripple->key.len == 0))
            return ripple;
    }
    return NULL;
}

static const Ripple *reaching_column(const Tracer *tracer, const ColumnLineage *column) {
    const Ripple *ripple = first_read(tracer, &column->values);
    return ripple ? ripple : first_read(tracer, &column->conditions);
}

/* The surest, where several inputs have other rows. */
static const Ripple *reaching_rows(const Tracer *tracer, const Lineage *lineage) {
    const Ripple *best = first_read(tracer, &lineage->rows);
    for (size_t i = 0; i < lineage->tables.len; i++) {
        const Ripples *input = ripples_of(tracer, lineage->tables.items[i]->owner);
        const Ripple *rows = input ? input->rows_for_readers : NULL;
        if (rows && (!best || rows->evidence < best->evidence))
            best = rows;
    }
    return best;
}

static const Ripple *changing_values(const Ripples *ripples) {
    const Ripple *ripple = ripple_find(ripples, RIPPLE_VALUES);
    return ripple ? ripple : ripple_find(ripples, RIPPLE_RETYPED);
}

/* Of any input, whichever columns are read. */
static const Ripple *any_above(const Tracer *tracer, bool counts_new_shapes) {
    const PairVec *inputs = &tracer->pair->inputs;
    for (size_t i = 0; i < inputs->len; i++) {
        const Ripples *input = ripples_of(tracer, pair_resource(inputs->items[i]));
        if (!input)
            continue;
        const Ripple *ripple =
            input->rows_for_readers ? input->rows_for_readers : changing_values(input);
        if (!ripple && counts_new_shapes && input->by_key.entries.len > 0)
            ripple = input->by_key.entries.items[0].value;
        if (ripple)
            return ripple;
    }
    return NULL;
}

static const Analysis *analysis_at(const Tracer *tracer, Side side) {
    return pair_analysis(tracer->revisions, tracer->pair, side, tracer->worker);
}

/* What we cannot see into may notice a column that only comes, goes or moves: a hook can drop
 * duplicate rows, and so can the reader of a source that is declared over one of our tables. */
static bool may_notice_shapes(const Resource *resource) {
    return resource->has_hooks || !resource->has_sql;
}

static bool has_reordered_input(const Pair *pair) {
    for (size_t i = 0; i < pair->inputs.len; i++)
        if (pair->inputs.items[i]->verdict.shape & SHAPE_ORDER)
            return true;
    return false;
}

static void receive_rows(Tracer *tracer, const Analysis *analysis) {
    const Verdict *verdict = &tracer->pair->verdict;
    Ripple rows = {.kind = RIPPLE_ROWS, .from = reaching_rows(tracer, &analysis->lineage)};
    bool notices_shapes = verdict->spreads && may_notice_shapes(tracer->pair->sides[SIDE_HEAD]);
    if (!rows.from && verdict->spreads) {
        rows.from = any_above(tracer, analysis->reads_anything || notices_shapes);
        rows.evidence = analysis->reads_anything ? EVIDENCE_UNKNOWN : EVIDENCE_CONSERVATIVE;
    }
    if (!rows.from && verdict->delta.unknown) {
        /* Without one, a changed routine or hook is the cause. */
        rows.from = any_above(tracer, true);
        rows.evidence = EVIDENCE_UNKNOWN;
    }
    if (!rows.from && !verdict->delta.unknown && !tracer->pair->stale_input &&
        !(notices_shapes && has_reordered_input(tracer->pair)))
        return;
    Ripple *made = make(tracer, rows);
    tracer->own->rows = made;
    if (!rows.from && tracer->pair->stale_input)
        vec_push(tracer->worker->scratch, &tracer->loose, made);
}

/* What reads a relation further down, by its name or as a source, learns its cause only now. */
static void tie_loose_ends(Tracer *tracer) {
    for (size_t i = 0; i < tracer->loose.len; i++) {
        Ripple *loose = tracer->loose.items[i];
        const Ripple *from = ripple_first(&tracer->all[loose->pair->stale_input->index]);
        if (from && ripple_root(from) != loose)
            loose->from = from;
    }
}

/* Only what the verdict says differs is taken, so what a proof spared is left out. */
static void receive(Tracer *tracer) {
    const Delta *delta = &tracer->pair->verdict.delta;
    const Analysis *analysis = analysis_at(tracer, SIDE_HEAD);
    if (delta->rows && !tracer->own->rows)
        receive_rows(tracer, analysis);
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const SchemaColumn *column = &analysis->schema->items[i];
        const Ripple *from = reaching_column(tracer, &analysis->lineage.columns[i]);
        if (from && !map_find(&tracer->own->by_key, column->key) &&
            delta_covers(delta, analysis->schema, column->key))
            add_column(tracer, (Ripple){.kind = RIPPLE_VALUES,
                                        .name = column->is_rest ? STR("*") : column->name,
                                        .key = column->key,
                                        .from = from});
    }
}

/* ---- Its own change ---- */

/* The input's column that a star, or a template that lists columns, gained or lost with it. */
static const Ripple *through_star(const Tracer *tracer, const Ripple *ripple) {
    const Analysis *analysis = analysis_at(tracer, SIDE_HEAD);
    size_t asked = analysis->rendering ? analysis->rendering->introspected.len : 0;
    for (size_t i = 0; i < analysis->starred.len + asked; i++) {
        const Ripples *input =
            ripples_of(tracer, i < asked ? analysis->rendering->introspected.items[i]
                                         : analysis->starred.items[i - asked]->owner);
        const Ripple *from = input ? map_get(&input->by_key, ripple->key) : NULL;
        if (from && from->kind == ripple->kind && pair_has_both(from->pair))
            return from;
    }
    return NULL;
}

static const Ripple *cause_of_listed(const Tracer *tracer, const Ripple *ripple) {
    const Pair *pair = tracer->pair;
    if (!pair_has_both(pair))
        return NULL;
    bool comes_or_goes = ripple->kind == RIPPLE_ADDED || ripple->kind == RIPPLE_REMOVED;
    if (comes_or_goes && (pair->same_text || !pair_is_edited(pair)))
        return through_star(tracer, ripple);
    if (!pair->same_text || !pair->sides[SIDE_HEAD]->has_sql)
        return NULL;
    const Analysis *analysis = analysis_at(tracer, SIDE_HEAD);
    const SchemaColumn *column = schema_find(analysis->schema, ripple->key);
    return column ? reaching_column(tracer,
                                    &analysis->lineage.columns[column - analysis->schema->items])
                  : NULL;
}

static void take_listed(Tracer *tracer, const RelationDiff *diff) {
    static const RippleKind kinds[] = {
        [COLUMN_ADDED] = RIPPLE_ADDED,
        [COLUMN_REMOVED] = RIPPLE_REMOVED,
        [COLUMN_RETYPED] = RIPPLE_RETYPED,
        [COLUMN_CHANGED] = RIPPLE_VALUES,
    };
    if (diff->rows.semantic != SEMANTIC_EQUIVALENT) {
        bool is_in_sql = diff->rows.added.len + diff->rows.removed.len > 0;
        Ripple rows = {.kind = RIPPLE_ROWS};
        if (diff->rows.semantic == SEMANTIC_INDETERMINATE)
            rows.evidence = EVIDENCE_UNKNOWN;
        else if (!is_in_sql && diff->config.len > 0)
            rows.evidence = EVIDENCE_CONSERVATIVE;
        if (tracer->pair->same_text && diff->config.len == 0 && !diff->edited)
            rows.from = any_above(tracer, true);
        tracer->own->rows = make(tracer, rows);
    }
    for (size_t i = 0; diff->status != STATUS_ADDED && i < diff->columns.len; i++) {
        const ColumnDiff *column = &diff->columns.items[i];
        bool is_doubted = column->semantic == SEMANTIC_INDETERMINATE;
        if (is_doubted && column->change.kind == COLUMN_CHANGED &&
            diff->rows.semantic == SEMANTIC_INDETERMINATE)
            continue;
        Ripple ripple = {.kind = kinds[column->change.kind],
                         .evidence = is_doubted ? EVIDENCE_CONSERVATIVE : EVIDENCE_EXACT,
                         .name = column->change.name,
                         .key = column->change.key,
                         .diff = column,
                         .types = retyping_of(tracer->pair, &column->change)};
        if (ripple.kind == RIPPLE_VALUES && retyping_is_certain(ripple.types))
            ripple.kind = RIPPLE_RETYPED;
        ripple.from = cause_of_listed(tracer, &ripple);
        add_column(tracer, ripple);
    }
}

/* ---- Spelling ---- */

static void find_own_respelling(Tracer *tracer) {
    const Schema *const *schemas = tracer->pair->verdict.schemas;
    if (!schemas[SIDE_BASE] || !schemas[SIDE_HEAD] || schemas[SIDE_BASE] == schemas[SIDE_HEAD])
        return;
    Map earlier = shape_index(tracer->worker->scratch, schemas[SIDE_BASE]);
    for (size_t i = 0; i < schemas[SIDE_HEAD]->len; i++) {
        const SchemaColumn *now = &schemas[SIDE_HEAD]->items[i], *was = map_get(&earlier, now->key);
        if (was && !str_eq(was->name, now->name))
            add_column(tracer, (Ripple){.kind = RIPPLE_RESPELLED,
                                        .evidence = EVIDENCE_CONSERVATIVE,
                                        .name = now->name,
                                        .key = now->key});
    }
}

/* A column that is passed on without an alias may take its spelling from the input. */
static void inherit_respelling(Tracer *tracer, const Ripples *input) {
    const Analysis *analysis = analysis_at(tracer, SIDE_HEAD);
    for (size_t i = 0; i < input->columns.len; i++) {
        const Ripple *from = input->columns.items[i];
        const SchemaColumn *column = schema_find(analysis->schema, from->key);
        if (from->kind == RIPPLE_RESPELLED && column &&
            analysis->lineage.columns[column - analysis->schema->items].is_copy)
            add_column(tracer, (Ripple){.kind = RIPPLE_RESPELLED,
                                        .name = from->name,
                                        .key = from->key,
                                        .from = from});
    }
}

/* These warehouses keep a name's case but ignore it, while dbt compares names as they are kept. */
static void find_respelling(Tracer *tracer) {
    const Project *project = tracer->revisions->projects[SIDE_HEAD];
    if (project->kind != PROJECT_DBT ||
        !dialect_in(project->dialect, IN_DUCKDB | IN_BIGQUERY | IN_DATABRICKS))
        return;
    find_own_respelling(tracer);
    const ResourceVec *parents = &tracer->pair->sides[SIDE_HEAD]->parents;
    for (size_t i = 0; i < parents->len && !tracer->own->respells; i++) {
        const Ripples *input = ripples_of(tracer, parents->items[i]);
        if (input && input->respells)
            inherit_respelling(tracer, input);
    }
}

/* ---- One relation ---- */

static void spread(Tracer *tracer) {
    Ripples *own = tracer->own;
    const Pair *pair = tracer->pair;
    own->rows_for_readers = own->rows;
    if (own->rows || !pair->verdict.delta.rows || own->by_key.entries.len == 0)
        return;
    const Ripple *cause = changing_values(own);
    const Resource *resource = pair_resource(pair);
    /* To each of these, a column that comes or goes may make two rows differ, or the same. */
    if (!cause && (resource->kind == RESOURCE_SNAPSHOT || resource->has_hooks ||
                   settings_is_custom(resource)))
        cause = own->by_key.entries.items[0].value;
    if (!cause)
        return;
    Ripple widened = *cause;
    if (widened.evidence == EVIDENCE_EXACT)
        widened.evidence = EVIDENCE_CONSERVATIVE;
    own->rows_for_readers = make(tracer, widened);
}

const Ripples *ripple_trace(Revisions *revisions, Worker *worker) {
    Tracer tracer = {revisions, worker, NEW_ARRAY(worker->keep, Ripples, revisions->pairs.len)};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        const Pair *pair = tracer.pair = revisions->pairs.items[i];
        tracer.own = &tracer.all[i];
        if (!pair_is_relation(pair))
            continue;
        if (pair->verdict.listed)
            take_listed(&tracer, pair->verdict.listed);
        else if (!pair_has_both(pair) && pair->verdict.delta.rows)
            tracer.own->rows = make(&tracer, (Ripple){.kind = RIPPLE_ROWS});
        if (pair_has_both(pair) && !delta_is_empty(&pair->verdict.delta))
            receive(&tracer);
        if (pair_has_both(pair))
            find_respelling(&tracer);
        spread(&tracer);
    }
    tie_loose_ends(&tracer);
    return tracer.all;
}

/* ---- In words ---- */

static const char *describe_own(const Ripple *ripple) {
    if (ripple->is_failure)
        return "fails";
    switch (ripple->kind) {
    case RIPPLE_ROWS:
        if (!pair_has_both(ripple->pair))
            return ripple->pair->sides[SIDE_HEAD] ? "is new" : "is removed";
        return ripple->evidence == EVIDENCE_UNKNOWN ? "may differ in ways that are not known"
               : ripple->evidence == EVIDENCE_EXACT ? "has other rows"
                                                    : "is built another way";
    case RIPPLE_VALUES:
        return "changes";
    case RIPPLE_RETYPED:
        return "changes type";
    case RIPPLE_ADDED:
        return "is added";
    case RIPPLE_REMOVED:
        return "is removed";
    case RIPPLE_RESPELLED:
        return "changes case";
    }
    return "";
}

static const char *describe_reached(const Ripple *ripple) {
    if (ripple->is_failure)
        return ripple->from->is_failure ? "is skipped" : "fails on it";
    switch (ripple->kind) {
    case RIPPLE_ROWS:
        return ripple->evidence != ripple->from->evidence ? "may depend on it"
               : ripple->from->kind == RIPPLE_ROWS        ? "reads those rows"
               : ripple->evidence == EVIDENCE_EXACT       ? "picks rows by it"
                                                          : "may depend on it";
    case RIPPLE_VALUES:
    case RIPPLE_RETYPED:
    case RIPPLE_RESPELLED:
        return "reads it";
    case RIPPLE_ADDED:
        return "comes through a star";
    case RIPPLE_REMOVED:
        return "is lost through a star";
    }
    return "";
}

Str ripple_name(Arena *out, const Ripple *ripple) {
    return str_format(out, "%.*s%s%.*s", STR_ARG(pair_resource(ripple->pair)->name),
                      ripple->name.len > 0 ? "." : "", STR_ARG(ripple->name));
}

StrVec ripple_steps(Arena *out, const Ripple *ripple) {
    StrVec steps = ripple->from ? ripple_steps(out, ripple->from) : (StrVec){0};
    Str step = str_format(out, "%.*s %s", STR_ARG(ripple_name(out, ripple)),
                          ripple->from ? describe_reached(ripple) : describe_own(ripple));
    vec_push(out, &steps, step);
    return steps;
}
