/* A relation's *own* change is what differs when both revisions are given the same inputs, and is
 * what the diff lists. What *reaches* it is what differs in those inputs. Its delta is both. */
#include "change/relation.h"

#include "base/data.h"
#include "change/contrast.h"
#include "change/delta.h"
#include "change/settings.h"
#include "change/through.h"
#include "graph/binding.h"
#include "graph/shape.h"

typedef struct {
    Revisions *revisions;
    Pair *pair;
    Worker *worker;
    Arena *out;

    const Pair *differing; /* an input whose data or columns differ */
    const Pair *reshaped;  /* one whose name, columns or types do */
    const Pair *routine;   /* a script that it relies on, and that changed */
    Recheck recheck;

    Settings settings;
    RelationDiff diff;
    bool assumes_names;
    bool refused; /* its own change is not known */
    Arrival arrival;
} Decision;

static void look_at_input(Decision *decision, const Pair *input, unsigned shape, bool differs) {
    bool is_other_table = !pair_has_both(input) || pair_is_relocated(input);
    if (!(differs || shape || is_other_table) ||
        !pair_reads(decision->revisions, decision->pair, input, decision->worker))
        return;
    if (!pair_is_relation(input)) {
        decision->routine = input;
        return;
    }
    if (differs && !decision->differing)
        decision->differing = input;
    Recheck recheck = shape ? RECHECK_TYPES : RECHECK_NOTHING;
    if (is_other_table || shape & (SHAPE_COLUMNS | SHAPE_ORDER))
        recheck = RECHECK_ALL;
    if (recheck > decision->recheck) {
        decision->recheck = recheck;
        decision->reshaped = input;
    }
}

static Decision begin_decision(Revisions *revisions, Pair *pair, Worker *worker) {
    Decision decision = {revisions, pair, worker, worker->keep};
    decision.diff = (RelationDiff){pair->sides[SIDE_BASE], pair->sides[SIDE_HEAD], STATUS_MODIFIED,
                                   .edited = pair_is_edited(pair)};
    for (size_t i = 0; i < pair->inputs.len; i++) {
        const Pair *input = pair->inputs.items[i];
        if (input->index < pair->index)
            look_at_input(&decision, input, input->verdict.shape, pair_differs(input));
    }
    /* Its verdict may be in the making, so all is assumed of it. */
    if (pair->stale_input)
        look_at_input(&decision, pair->stale_input, SHAPE_COLUMNS, true);
    return decision;
}

static void add_refusal(Decision *decision, Diag why) {
    const Resource *resource = pair_resource(decision->pair);
    RefusalVec *refusals = &decision->pair->verdict.refusals;
    for (size_t i = 0; i < refusals->len; i++)
        if (str_eq(refusals->items[i].why.message, why.message))
            return;
    if (why.place.path.len == 0)
        why.place = resource->place;
    vec_push(decision->out, refusals, (Refusal){resource->name, why});
}

static void refuse(Decision *decision, const Diag *why) {
    if (!diag_failed(why))
        return;
    decision->refused = true;
    add_refusal(decision, *why);
}

static const Schema *schema_of(const Decision *decision, Side side) {
    return pair_schema(decision->revisions, decision->pair, side, decision->worker);
}

/* A column may be left out only if it is proved the same. */
static void list_all_as_unknown(Decision *decision) {
    const Schema *schema = schema_of(decision, SIDE_HEAD);
    for (size_t i = 0; i < schema->len; i++) {
        const SchemaColumn *column = &schema->items[i];
        ColumnChange change = {column->is_rest ? STR("*") : column->name, column->key,
                               COLUMN_CHANGED, .unresolved = true};
        contrast_add_column(decision->out, &decision->diff.columns, change, (Str){0});
    }
}

static bool has_own_change(const RelationDiff *diff) {
    return diff->rows.semantic != SEMANTIC_EQUIVALENT || diff->columns.len > 0;
}

static Delta own_delta(const Decision *decision, const RowsDiff *rows,
                       const ColumnDiffVec *columns) {
    Delta delta = {.rows = rows->semantic != SEMANTIC_EQUIVALENT};
    for (size_t i = 0; i < columns->len; i++)
        delta_add(decision->out, &delta, columns->items[i].change.key);
    return delta;
}

static void set_schemas(Decision *decision, const Schema *base, const Schema *head) {
    Verdict *verdict = &decision->pair->verdict;
    verdict->schemas[SIDE_BASE] = base;
    verdict->schemas[SIDE_HEAD] = head;
    verdict->shape = shape_compare(decision->worker->scratch, base, head);
}

static void list_relation(Decision *decision) {
    RelationDiff *diff = &decision->diff;
    if (decision->refused)
        diff->rows.semantic = SEMANTIC_INDETERMINATE;
    diff->rows.breaking =
        diff->rows.semantic != SEMANTIC_EQUIVALENT && diff->status != STATUS_ADDED;
    diff->semantic = decision->refused      ? SEMANTIC_INDETERMINATE
                     : has_own_change(diff) ? SEMANTIC_MEANING_CHANGED
                                            : SEMANTIC_EQUIVALENT;
    decision->pair->verdict.listed = arena_copy(decision->out, diff, sizeof *diff);
}

static void take_broken(Decision *decision, const Contrast *contrast) {
    BrokenVec *broken = &decision->pair->verdict.broken;
    for (size_t i = 0; i < contrast->broken.len; i++)
        vec_push(decision->out, broken, contrast->broken.items[i]);
}

/* Its only fault is a ref to what the change took away. */
static bool is_orphaned(const Decision *decision) {
    const Resource *head = decision->pair->sides[SIDE_HEAD];
    size_t gone = 0;
    for (size_t i = 0; i < decision->pair->verdict.broken.len; i++)
        gone += decision->pair->verdict.broken.items[i].column.len == 0;
    return head->missing.len > 0 && gone == head->missing.len;
}

static void refuse_analysis(Decision *decision, const Analysis *analysis) {
    for (size_t i = 0; i < analysis->refusals.len; i++)
        refuse(decision, &analysis->refusals.items[i].why);
}

static void decide_one_sided(Decision *decision) {
    Pair *pair = decision->pair;
    const Resource *head = pair->sides[SIDE_HEAD];
    Verdict *verdict = &pair->verdict;
    if (head && head->has_sql) {
        Contrast contrast =
            contrast_pair(decision->revisions, pair, RECHECK_ALL, NULL, decision->worker);
        verdict->analyses[SIDE_HEAD] = contrast.analyses[SIDE_HEAD];
        verdict->schemas[SIDE_HEAD] = contrast.analyses[SIDE_HEAD]->schema;
        take_broken(decision, &contrast);
    }
    if (head && !is_orphaned(decision))
        refuse_analysis(decision,
                        pair_analysis(decision->revisions, pair, SIDE_HEAD, decision->worker));
    verdict->delta.rows = verdict->own_change = true;
    verdict->is_opaque = verdict->broken.len > 0;
    if (head)
        pair_run(pair, REBUILD_CHANGED, STR("it is new"));

    const Schema none = {0}, *schema = schema_of(decision, head ? SIDE_HEAD : SIDE_BASE);
    contrast_schemas(decision->out, head ? &none : schema, head ? schema : &none,
                     &decision->diff.columns);
    decision->diff.status = head ? STATUS_ADDED : STATUS_REMOVED;
    decision->diff.rows.semantic = SEMANTIC_MEANING_CHANGED;
    if (pair_resource(pair)->kind != RESOURCE_SOURCE)
        list_relation(decision);
}

/* ---- Its own change ---- */

/* Where a seed's rows still line up, only the columns whose cells differ have changed. */
static bool compare_cells(Decision *decision) {
    const Resource *base = decision->diff.base, *head = decision->diff.head;
    if (!base->column_contents || !head->column_contents)
        return false;
    ColumnDiffVec changed = {0};
    bool lines_up = false;
    for (size_t i = 0; i < head->declared->len; i++) {
        const SchemaColumn *column = &head->declared->items[i];
        const SchemaColumn *twin = schema_find(base->declared, column->key);
        if (!twin)
            continue;
        if (hash_eq(base->column_contents[twin - base->declared->items], head->column_contents[i]))
            lines_up = true;
        else
            contrast_add_column(decision->out, &changed,
                                (ColumnChange){column->name, column->key, COLUMN_CHANGED,
                                               .note = STR("its cells differ")},
                                (Str){0});
    }
    for (size_t i = 0; lines_up && i < changed.len; i++)
        contrast_add_column(decision->out, &decision->diff.columns, changed.items[i].change,
                            (Str){0});
    return lines_up;
}

/* A type that is set on one side only differs from whatever dbt infers on the other. */
static void compare_seed_types(Decision *decision, const Schema *base, const Schema *head) {
    for (size_t i = 0; i < head->len; i++) {
        const SchemaColumn *now = &head->items[i], *was = schema_find(base, now->key);
        if (!was || !was->type == !now->type)
            continue;
        ColumnChange change = {now->name, now->key, COLUMN_RETYPED};
        change.was_type = was->type ? was->type->name : (Str){0};
        change.now_type = now->type ? now->type->name : (Str){0};
        contrast_add_column(decision->out, &decision->diff.columns, change, (Str){0});
    }
}

static void compare_without_sql(Decision *decision) {
    Revisions *revisions = decision->revisions;
    RelationDiff *diff = &decision->diff;
    const Schema *base = graph_schema(revisions->graphs[SIDE_BASE], diff->base, decision->worker);
    const Schema *head = graph_schema(revisions->graphs[SIDE_HEAD], diff->head, decision->worker);
    bool differs = !decision->pair->same_text || !hash_eq(diff->base->content, diff->head->content);
    for (Side side = SIDE_COUNT; differs && !decision->refused && side-- > 0;)
        refuse_analysis(decision, graph_analyse(revisions->graphs[side],
                                                decision->pair->sides[side], decision->worker));
    if (decision->refused) {
        const Schema *known = schema_is_open(head) ? base : head;
        set_schemas(decision, known, known);
        return;
    }

    set_schemas(decision, base, head);
    if (decision->pair->verdict.shape)
        contrast_schemas(decision->out, base, head, &diff->columns);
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

static void compare_sql(Decision *decision) {
    Pair *pair = decision->pair;
    Contrast contrast =
        contrast_pair(decision->revisions, pair, decision->recheck, NULL, decision->worker);
    for (Side side = 0; side < SIDE_COUNT; side++)
        pair->verdict.analyses[side] = contrast.analyses[side];
    take_broken(decision, &contrast);

    /* Columns that are unknown only for a failure must not make its readers look changed. */
    const Schema *base = contrast.analyses[SIDE_BASE]->schema;
    const Schema *head = contrast.analyses[SIDE_HEAD]->schema;
    bool base_is_exact = has_exact_columns(decision, &contrast, SIDE_BASE);
    bool head_is_exact = has_exact_columns(decision, &contrast, SIDE_HEAD);
    set_schemas(decision, base_is_exact || !head_is_exact ? base : head,
                head_is_exact || !base_is_exact ? head : base);
    if (is_orphaned(decision) && !decision->diff.edited)
        return;

    decision->assumes_names = contrast.assumes_names && !pair->same_text;
    decision->diff.rows = contrast.rows;
    decision->diff.columns = contrast.columns;
    if (pair->verdict.shape)
        contrast_schemas(decision->out, schema_of(decision, SIDE_BASE),
                         schema_of(decision, SIDE_HEAD), &decision->diff.columns);
    if (diag_failed(&contrast.unknown) || !pair->same_text)
        refuse_analysis(decision, contrast.analyses[SIDE_HEAD]);
    refuse(decision, &contrast.unknown);
}

static void find_own_change(Decision *decision) {
    Pair *pair = decision->pair;
    RelationDiff *diff = &decision->diff;
    const Schema *was = diff->base->declared, *now = diff->head->declared;
    if (was != now && (!was || !now || shape_compare(decision->worker->scratch, was, now)))
        decision->recheck = RECHECK_ALL;
    if (!diff->base->has_sql || !diff->head->has_sql)
        compare_without_sql(decision);
    else if (!pair->same_text || decision->recheck != RECHECK_NOTHING || diag_failed(&pair->doubt))
        compare_sql(decision);
    if (!is_orphaned(decision) || diff->edited)
        refuse(decision, &pair->doubt);

    decision->settings = settings_compare(decision->out, decision->revisions, pair);
    diff->config = decision->settings.config;
    refuse(decision, &decision->settings.unknown);
    if (diff->head->has_sql && diff->base->has_sql &&
        !hash_eq(diff->base->content, diff->head->content) &&
        decision->settings.changes_data.len == 0)
        decision->settings.changes_data = STR("its definition changed");
    if (decision->settings.changes_data.len > 0)
        diff->rows.semantic = SEMANTIC_MEANING_CHANGED;
}

/* ---- What reaches it ---- */

/* dbt filters a microbatch model's parents by columns that its SQL need not name. */
static bool reads_beyond_its_sql(const Resource *resource) {
    return resource->has_hooks ||
           str_is(data_text(data_get(resource->config, "incremental_strategy")), "microbatch");
}

/* It is reached, and what it makes of its inputs is not known. */
static void refuse_reached(Decision *decision, const Analysis *analysis) {
    const Rendering *rendering = analysis->rendering;
    if (is_orphaned(decision))
        return;
    if (rendering && analysis->refusals.len > 0)
        refuse_analysis(decision, analysis);
    else if (analysis->refusals.len > 0)
        add_refusal(decision, analysis->refusals.items[0].why);
    else if (diag_failed(&rendering->approximate))
        add_refusal(decision, rendering->approximate);
    else
        add_refusal(decision, analysis->flaw);
}

static void receive(Decision *decision) {
    Pair *pair = decision->pair;
    Verdict *verdict = &pair->verdict;
    const Resource *head = decision->diff.head;
    if (!decision->differing && delta_is_empty(&verdict->delta))
        return;
    const Analysis *analysis =
        pair_analysis(decision->revisions, pair, SIDE_HEAD, decision->worker);
    if (decision->differing && !pair->stale_input)
        decision->arrival =
            delta_receive(decision->out, decision->revisions, pair, analysis, &verdict->delta);

    bool is_blind = analysis->reads_anything || !head->has_sql || reads_beyond_its_sql(head);
    if (decision->differing && (is_blind || pair->stale_input)) {
        verdict->spreads = true;
        verdict->delta.unknown = analysis->reads_anything && delta_is_empty(&verdict->delta);
        verdict->delta.rows = true;
        if (analysis->reads_anything)
            refuse_reached(decision, analysis);
    }
    delta_spread(head, analysis, &verdict->delta);
}

/* ---- Proof across models ---- */

static void look_through_ancestors(Decision *decision) {
    Pair *pair = decision->pair;
    Verdict *verdict = &pair->verdict;
    RelationDiff *diff = &decision->diff;
    PairVec through = through_choose(decision->revisions, pair, decision->worker);
    if (through.len == 0)
        return;
    Contrast whole =
        contrast_pair(decision->revisions, pair, RECHECK_ALL, &through, decision->worker);
    if (whole.rows.semantic != SEMANTIC_EQUIVALENT || diag_failed(&whole.unknown) ||
        whole.analyses[SIDE_HEAD]->reads_anything)
        return;
    if (verdict->shape)
        contrast_schemas(decision->out, schema_of(decision, SIDE_BASE),
                         schema_of(decision, SIDE_HEAD), &whole.columns);

    const Analysis *analysis = whole.analyses[SIDE_HEAD];
    Delta own = own_delta(decision, &diff->rows, &diff->columns);
    Delta delta = own_delta(decision, &whole.rows, &whole.columns);
    bool says_less = delta_is_smaller(&delta, &own);
    Arrival arrival = delta_receive(decision->out, decision->revisions, pair, analysis, &delta);
    delta_spread(diff->head, analysis, &delta);
    bool spares_more = delta_is_smaller(&delta, &verdict->delta);
    if (spares_more) {
        verdict->delta = delta;
        decision->arrival = arrival.input ? arrival : decision->arrival;
    }
    if (says_less) {
        diff->rows = whole.rows;
        diff->columns = whole.columns;
    }
    if (says_less || (spares_more && delta_is_empty(&delta)))
        for (size_t i = 0; i < through.len; i++)
            vec_push(decision->out, &diff->proved_with, pair_resource(through.items[i])->name);
}

/* ---- The verdict ---- */

static Str describe_arrival(const Decision *decision) {
    Arrival arrival = decision->arrival;
    const Pair *input = arrival.input ? arrival.input : decision->differing;
    Str name = pair_resource(input)->name;
    if (arrival.column.len > 0)
        return str_format(decision->out, "reads %.*s.%.*s", STR_ARG(name), STR_ARG(arrival.column));
    const char *verb = arrival.input || !decision->pair->verdict.delta.unknown
                           ? "reads"
                           : "may read any column of";
    return str_format(decision->out, "%s %.*s", verb, STR_ARG(name));
}

static Str describe_own_change(const Decision *decision) {
    const RelationDiff *diff = &decision->diff;
    static const char *const verbs[] = {
        [COLUMN_ADDED] = "was added",
        [COLUMN_REMOVED] = "was removed",
        [COLUMN_RETYPED] = "has another type",
        [COLUMN_CHANGED] = "changed",
    };
    if (decision->settings.changes_data.len > 0)
        return decision->settings.changes_data;
    if (diff->rows.semantic != SEMANTIC_EQUIVALENT)
        return STR("its rows changed");
    if (diff->columns.len > 1)
        return str_format(decision->out, "%zu of its columns changed", diff->columns.len);
    const ColumnChange *change = &diff->columns.items[0].change;
    return str_format(decision->out, "its column %.*s %s", STR_ARG(change->name),
                      verbs[change->kind]);
}

static Str describe_broken(Arena *out, const Broken *broken) {
    return str_format(out, "reads %.*s%s%.*s, which is gone", STR_ARG(broken->relation->name),
                      broken->column.len > 0 ? "." : "", STR_ARG(broken->column));
}

static void choose_cause(Decision *decision) {
    Pair *pair = decision->pair;
    Verdict *verdict = &pair->verdict;
    const RelationDiff *diff = &decision->diff;
    Arena *out = decision->out;
    const Pair *from = decision->arrival.input;
    if (decision->refused) {
        verdict->delta.unknown = true;
        pair_run(pair, REBUILD_UNKNOWN, STR("it could not be compared"));
    } else if (has_own_change(diff)) {
        verdict->delta.unknown = false;
        pair_run(pair, REBUILD_CHANGED, describe_own_change(decision));
    } else if (verdict->broken.len > 0) {
        pair_run(pair, REBUILD_READS_CHANGE, describe_broken(out, verdict->broken.items));
    } else if (decision->routine) {
        verdict->delta.unknown = true;
        pair_run(pair, REBUILD_UNKNOWN,
                 str_format(out, "may rely on %.*s, which changed",
                            STR_ARG(pair_resource(decision->routine)->name)));
    } else if (!delta_is_empty(&verdict->delta) && decision->differing) {
        Str reason = describe_arrival(decision);
        verdict->delta.unknown |= from && from->verdict.delta.unknown;
        pair_run(pair, verdict->delta.unknown ? REBUILD_UNKNOWN : REBUILD_READS_CHANGE, reason);
    } else if (diff->proved_with.len > 0) {
        Str names = strvec_join(out, &diff->proved_with, STR(", "));
        pair_run(pair, REBUILD_WITH_PARENT,
                 str_format(out, "the same only together with %.*s", STR_ARG(names)));
    } else if (!str_eq(diff->base->id, diff->head->id)) {
        pair_run(pair, REBUILD_CHANGED,
                 str_format(out, "it was renamed from %.*s", STR_ARG(diff->base->name)));
    } else if (decision->settings.must_run.len > 0) {
        pair_run(pair, REBUILD_CONFIG, decision->settings.must_run);
    } else if (decision->assumes_names) {
        pair_run(pair, REBUILD_WITH_PARENT,
                 STR("only a run can confirm that the columns it now names exist"));
    }
    verdict->needs_recreating = decision->settings.needs_recreating;
}

static bool renders_alike(const Pair *pair) {
    const Rendering *base = pair->renderings[SIDE_BASE], *head = pair->renderings[SIDE_HEAD];
    bool alike = base && head && pair->same_text;
    for (size_t i = 0; alike && i < head->variants.len; i++)
        alike = str_eq(base->variants.items[i].sql, head->variants.items[i].sql);
    return alike;
}

/* Why a relation is listed although nobody edited it. */
static Str describe_cause(const Decision *decision) {
    const Pair *pair = decision->pair;
    const Rendering *rendering = pair->renderings[SIDE_HEAD];
    const Pair *reshaped = decision->reshaped;
    bool follows_input = pair->same_text || (rendering && rendering->introspected.len > 0);
    if (reshaped && (follows_input || pair_is_relocated(reshaped)))
        return str_format(decision->out, "the %s of %.*s",
                          pair_is_relocated(reshaped) ? "name" : "columns",
                          STR_ARG(pair_resource(reshaped)->name));
    if (decision->settings.config.len > 0 || diag_failed(&decision->settings.unknown))
        return STR("its config");
    if (pair->same_text && decision->differing)
        return str_format(decision->out, "the change to %.*s",
                          STR_ARG(pair_resource(decision->differing)->name));
    return rendering && !(pair->same_text && !diag_failed(&pair->doubt)) ? STR("a macro or var")
                                                                         : STR("its definition");
}

static void add_notes(Decision *decision) {
    RelationDiff *diff = &decision->diff;
    const Pair *pair = decision->pair;
    if (!str_eq(diff->base->name, diff->head->name))
        vec_push(decision->out, &diff->notes,
                 str_format(decision->out, "It was renamed from %.*s.", STR_ARG(diff->base->name)));
    if (has_own_change(diff) || decision->refused)
        return;
    if (pair->verdict.shape & SHAPE_ORDER)
        vec_push(decision->out, &diff->notes, STR("Its columns stand in another order."));
    if (diff->edited && diff->config.len == 0 && renders_alike(pair) &&
        decision->revisions->projects[SIDE_HEAD]->kind == PROJECT_DBT)
        vec_push(decision->out, &diff->notes,
                 STR("The edit does not reach the SQL. If it is in a Jinja branch, these vars and "
                     "this adapter never take that branch."));
}

/* A ref to a renamed model is the same input only together with the rename. */
static void credit_renames(Decision *decision) {
    const Resource *head = decision->diff.head;
    for (size_t i = 0; !decision->pair->same_text && i < head->parents.len; i++) {
        const Resource *now = head->parents.items[i];
        const Resource *was = pair_of(decision->revisions, now)->sides[SIDE_BASE];
        if (was && !str_eq(was->name, now->name) &&
            !strvec_contains(&decision->diff.proved_with, now->name))
            vec_push(decision->out, &decision->diff.proved_with, now->name);
    }
}

void relation_decide(Revisions *revisions, Pair *pair, Worker *worker) {
    Decision decision = begin_decision(revisions, pair, worker);
    if (!pair_has_both(pair)) {
        decide_one_sided(&decision);
        return;
    }
    Verdict *verdict = &pair->verdict;
    RelationDiff *diff = &decision.diff;
    if (diff->head->kind == RESOURCE_MODEL || diff->head->kind == RESOURCE_SNAPSHOT)
        decision.routine = decision.routine ? decision.routine : revisions->setup;

    find_own_change(&decision);
    verdict->delta = own_delta(&decision, &diff->rows, &diff->columns);
    for (size_t i = 0; i < verdict->broken.len; i++)
        verdict->delta.rows |= verdict->broken.items[i].column.len == 0;
    receive(&decision);
    verdict->delta.rows |= decision.refused || decision.routine;
    verdict->is_opaque = decision.refused || decision.routine || verdict->spreads ||
                         verdict->broken.len > 0 || decision.settings.changes_data.len > 0;
    if (!verdict->is_opaque && !delta_is_empty(&verdict->delta) && diff->base->has_sql &&
        diff->head->has_sql)
        look_through_ancestors(&decision);
    if (!has_own_change(diff) && !decision.refused)
        credit_renames(&decision);
    verdict->own_change = has_own_change(diff) || diff->proved_with.len > 0;
    choose_cause(&decision);

    bool is_notable = diff->edited || verdict->own_change || decision.refused ||
                      diff->config.len > 0 || !str_eq(diff->base->id, diff->head->id);
    if (!is_notable || (diff->head->kind == RESOURCE_SOURCE && !has_own_change(diff)))
        return;
    if (decision.refused)
        list_all_as_unknown(&decision);
    if (!diff->edited)
        diff->cause = describe_cause(&decision);
    add_notes(&decision);
    list_relation(&decision);
}

void relation_check_test(Revisions *revisions, Pair *pair, Worker *worker) {
    Decision decision = begin_decision(revisions, pair, worker);
    if (decision.recheck != RECHECK_ALL || is_orphaned(&decision))
        return;
    Contrast contrast = contrast_pair(revisions, pair, RECHECK_NOTHING, NULL, worker);
    take_broken(&decision, &contrast);
    if (diag_failed(&contrast.analyses[SIDE_HEAD]->flaw))
        add_refusal(&decision, contrast.analyses[SIDE_HEAD]->flaw);
}
