/* apply.c - asks each rule about each change, and does what those that fire say. */
#include "base/buf.h"
#include "change/check/basis.h"
#include "change/check/locate.h"
#include "change/policy/additions.h"
#include "change/policy/evaluate.h"
#include "change/retyping.h"

enum { REACHED_NAMED = 3 };

typedef VEC(Change) ChangeVec;

typedef struct {
    const Policy *policy;
    const Diff *diff;
    const StrVec *ignored;
    Arena *out;
    Evaluator evaluator;
    Bases bases;
    Additions additions;
    PolicyResult result;
} Task;

/* ---- The changes ---- */

static Change whole_change(const Pair *pair) {
    const RelationDiff *diff = pair->verdict.listed;
    Change change = {pair, CHANGE_REFACTORED, diff->rows.semantic, diff->rows.breaking};
    bool is_in_sql = diff->rows.added.len + diff->rows.removed.len > 0 || diff->config.len == 0;
    if (diff->status != STATUS_MODIFIED)
        change.kind = diff->status == STATUS_ADDED ? CHANGE_ADDED : CHANGE_REMOVED;
    else if (diff->rows.semantic == SEMANTIC_INDETERMINATE)
        change.kind = CHANGE_UNKNOWN;
    else if (diff->rows.semantic != SEMANTIC_EQUIVALENT && is_in_sql)
        change.kind = CHANGE_ROWS;
    return change;
}

/* The relation as a whole comes first. */
static ChangeVec list_changes(Arena *out, const Pair *pair) {
    static const ChangeKind kinds[] = {
        [COLUMN_ADDED] = CHANGE_ADDED,
        [COLUMN_REMOVED] = CHANGE_REMOVED,
        [COLUMN_RETYPED] = CHANGE_TYPE,
        [COLUMN_CHANGED] = CHANGE_LOGIC,
    };
    const RelationDiff *diff = pair->verdict.listed;
    ChangeVec changes = {0};
    Change whole = whole_change(pair);
    bool is_refactored = !pair->same_text && diff->semantic == SEMANTIC_EQUIVALENT;
    if (whole.kind != CHANGE_REFACTORED || is_refactored)
        vec_push(out, &changes, whole);
    /* Whoever reads it under its old name has lost it. */
    if (pair_is_relocated(pair) && !str_eq(diff->base->name, diff->head->name))
        vec_push(out, &changes, (Change){pair, CHANGE_REMOVED, SEMANTIC_MEANING_CHANGED, true});

    bool changes_data = false;
    for (size_t i = 0; i < diff->config.len; i++)
        changes_data |= diff->config.items[i].changes_data;
    if (diff->config.len > 0)
        vec_push(out, &changes,
                 (Change){pair, CHANGE_CONFIG,
                          changes_data ? SEMANTIC_MEANING_CHANGED : SEMANTIC_EQUIVALENT,
                          changes_data});
    for (size_t i = 0; i < diff->columns.len; i++) {
        const ColumnDiff *column = &diff->columns.items[i];
        bool is_unknown =
            column->semantic == SEMANTIC_INDETERMINATE && column->change.kind == COLUMN_CHANGED;
        Change change = {pair, is_unknown ? CHANGE_UNKNOWN : kinds[column->change.kind],
                         column->semantic, column->breaking, &column->change};
        Retyping types = retyping_of(pair, &column->change);
        if (change.kind == CHANGE_LOGIC && retyping_is_certain(types))
            change.kind = CHANGE_TYPE;
        change.may_be_retyped = change.kind == CHANGE_LOGIC && retyping_is_likely(types);
        vec_push(out, &changes, change);
    }
    return changes;
}

/* ---- A rule that fires ---- */

static Str fill_in(Arena *out, Str text, const Change *change) {
    const struct {
        Str name, value;
    } blanks[] = {
        {STR("{model}"), pair_resource(change->pair)->name},
        {STR("{column}"), change->column ? change->column->name : STR("*")},
        {STR("{kind}"),
         str_from(change->kind == CHANGE_UNKNOWN ? "unknown" : predicate_kind_names[change->kind])},
    };
    Buf filled = {out};
    while (text.len > 0) {
        size_t at = 0;
        while (at < COUNTOF(blanks) && !str_starts_with(text, blanks[at].name))
            at++;
        buf_add(&filled, at < COUNTOF(blanks) ? blanks[at].value : str_slice(text, 0, 1));
        text = str_slice(text, at < COUNTOF(blanks) ? blanks[at].name.len : 1, text.len);
    }
    return buf_str(&filled);
}

static Str describe(Arena *out, const Change *change, const Evaluation *evaluation) {
    static const char *const words[] = {
        [CHANGE_ADDED] = "added",           [CHANGE_REMOVED] = "removed",
        [CHANGE_TYPE] = "type changed",     [CHANGE_LOGIC] = "logic changed",
        [CHANGE_ROWS] = "rows changed",     [CHANGE_CONFIG] = "config changed",
        [CHANGE_REFACTORED] = "refactored", [CHANGE_UNKNOWN] = "may have changed",
    };
    Buf text = {out};
    buf_add_c(&text, words[change->kind]);
    const ReachedVec *matched = &evaluation->matched;
    for (size_t i = 0; i < matched->len && i < REACHED_NAMED; i++) {
        const Reached *one = &matched->items[i];
        buf_printf(&text, "%s%.*s%s%.*s", i == 0 ? ", and reaches " : ", ",
                   STR_ARG(pair_resource(one->pair)->name), one->name.len > 0 ? "." : "",
                   STR_ARG(one->name));
    }
    if (matched->len > REACHED_NAMED)
        buf_printf(&text, " and %zu more", matched->len - REACHED_NAMED);
    if (evaluation->truth == TRUTH_UNKNOWN)
        buf_printf(&text, "; not ruled out, since %.*s", STR_ARG(evaluation->doubt));
    return buf_str(&text);
}

static Finding make_finding(Task *task, const PolicyRule *rule, const Change *change,
                            const Evaluation *evaluation) {
    Arena *out = task->out;
    const Resource *resource = pair_resource(change->pair);
    Finding finding = {
        .rule = str_to_c(out, str_concat(out, STR(POLICY_PREFIX), rule->id)),
        .severity = rule->blocks  ? SEVERITY_DESTRUCTIVE
                    : rule->warns ? SEVERITY_WARNING
                                  : SEVERITY_NOTE,
        .evidence = evaluation->truth == TRUTH_TRUE ? EVIDENCE_EXACT : EVIDENCE_UNKNOWN,
        .node = resource->name,
        .column = change->column ? change->column->name : (Str){0},
        .place = locate_column(change->pair, change->column ? change->column->name : (Str){0}),
        .fix = fill_in(out, rule->message, change),
        .id = resource->id,
        .label = rule->blocks  ? "blocks"
                 : rule->warns ? "warns"
                               : "applies",
        .gist = describe(out, change, evaluation),
        .blocks = rule->blocks,
    };
    finding.advice = finding.fix;
    finding.message = str_format(out, "%.*s%s%.*s: %.*s", STR_ARG(finding.node),
                                 finding.column.len > 0 ? "." : "", STR_ARG(finding.column),
                                 STR_ARG(finding.gist));
    if (rule->is_waivable && finding.severity > SEVERITY_NOTE)
        finding.basis = basis_of(&task->bases, change->pair);
    return finding;
}

/* `reached` is what the rule's own reach found, or else all that the change reaches. */
static void add_to_sets(Task *task, const PolicyRule *rule, const Change *change,
                        const Evaluation *evaluation, Addition what) {
    const StrVec *selectors = what == ADD_TO_BUILD ? &rule->build : &rule->test;
    for (size_t i = 0; i < selectors->len; i++) {
        Str selector = selectors->items[i];
        if (!str_is(selector, "reached")) {
            if (change->pair->sides[SIDE_HEAD] ||
                str_find(selector, STR("{model}")) == STR_NOT_FOUND)
                additions_select(&task->additions, rule, fill_in(task->out, selector, change),
                                 what);
            continue;
        }
        ReachedVec reached = evaluation->matched;
        if (reached.len == 0 || !pair_is_relation(reached.items[0].pair))
            reached = evaluate_reach(&task->evaluator, change, REACH_MODELS);
        for (size_t j = 0; j < reached.len; j++)
            if (reached.items[j].pair->sides[SIDE_HEAD])
                additions_add(&task->additions, rule, reached.items[j].pair->sides[SIDE_HEAD],
                              what);
    }
}

static void apply_rule(Task *task, const PolicyRule *rule, const ChangeVec *changes) {
    bool has_fired_on_whole = false;
    for (size_t i = 0; i < changes->len; i++) {
        const Change *change = &changes->items[i];
        /* A model that comes, goes or is not understood takes all its columns with it. */
        bool is_part_of_whole = change->kind == changes->items[0].kind || !change->column;
        if (has_fired_on_whole && is_part_of_whole)
            continue;
        arena_reset(task->evaluator.brief);
        Evaluation evaluation = evaluate_change(&task->evaluator, rule->when, change);
        if (evaluation.truth == TRUTH_FALSE)
            continue;
        has_fired_on_whole |= !change->column;
        PolicyHit hit = {rule, make_finding(task, rule, change, &evaluation)};
        vec_push(task->out, &task->result.hits, hit);
        add_to_sets(task, rule, change, &evaluation, ADD_TO_BUILD);
        add_to_sets(task, rule, change, &evaluation, ADD_TO_TEST);
    }
}

static void apply_task(void *context, size_t index, Worker *worker) {
    (void)index;
    Task *task = context;
    Revisions *revisions = task->diff->revisions;
    task->out = worker->keep;
    task->evaluator = (Evaluator){revisions, worker, arena_new()};
    task->bases = basis_begin(revisions, worker);
    task->additions = additions_begin(worker->keep, task->diff);

    VEC(ChangeVec) by_relation = {0};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        const Pair *pair = revisions->pairs.items[i];
        if (!pair->verdict.listed || (task->diff->selected && !task->diff->selected[i]) ||
            strvec_contains(task->ignored, pair_resource(pair)->name))
            continue;
        ChangeVec changes = list_changes(worker->scratch, pair);
        vec_push(worker->scratch, &by_relation, changes);
    }
    for (size_t r = 0; r < task->policy->rules.len; r++)
        for (size_t i = 0; i < by_relation.len; i++)
            apply_rule(task, &task->policy->rules.items[r], &by_relation.items[i]);
    task->result.rebuild = additions_finish(&task->additions);
    task->result.warnings = task->additions.warnings;
    arena_free(task->evaluator.brief);
}

PolicyResult policy_apply(Pool *pool, const Policy *policy, const Diff *diff,
                          const StrVec *ignored) {
    Task task = {policy, diff, ignored, .result.rebuild = diff->rebuild};
    if (policy->rules.len > 0)
        pool_for(pool, 1, apply_task, &task);
    return task.result;
}
