#include "change/policy/evaluate.h"

#include "change/policy/meta.h"

typedef struct {
    Evaluator *evaluator;
    const Change *change;
    Side side; /* whose meta and config are read */
    Evaluation result;
} Question;

/* What the fields are read from: the change's relation or column, or one that it reaches. */
typedef struct {
    const Pair *pair;
    bool is_column;
    Str key, name;
} Target;

static Truth evaluate(Question *question, const Predicate *predicate, Target target);

static Truth doubt(Question *question, Str why) {
    if (question->result.doubt.len == 0)
        question->result.doubt = why;
    return TRUTH_UNKNOWN;
}

static Side side_of(const Question *question, const Pair *pair) {
    return pair->sides[question->side] ? question->side : pair_other_side(question->side);
}

/* The base lacks what is added, but its marks still count for it. */
static bool reads_as_before(const Question *question, const Pair *pair) {
    return question->side == SIDE_BASE && question->change->kind == CHANGE_ADDED &&
           pair->sides[SIDE_HEAD];
}

static Truth test_value(Question *question, const Predicate *test, Target target,
                        const Data *actual) {
    Truth truth = predicate_test(test, actual);
    if (truth != TRUTH_UNKNOWN)
        return truth;
    return doubt(question,
                 str_format(question->evaluator->brief, "%.*s of %.*s is %s",
                            STR_ARG(test->written), STR_ARG(pair_resource(target.pair)->name),
                            data_is_nothing(actual) ? "not set" : data_kind_name(actual)));
}

static Truth test_text(Question *question, const Predicate *test, Target target, Str text) {
    return test_value(question, test, target, data_string(question->evaluator->brief, text));
}

static Truth test_kind(Question *question, const Predicate *test, Target target) {
    const Change *change = question->change;
    Arena *brief = question->evaluator->brief;
    if (change->kind == CHANGE_UNKNOWN)
        return doubt(question, str_format(brief, "%.*s is not fully understood",
                                          STR_ARG(pair_resource(target.pair)->name)));
    Truth truth = test_text(question, test, target, str_from(predicate_kind_names[change->kind]));
    if (change->may_be_retyped && truth == TRUTH_FALSE &&
        test_text(question, test, target, str_from(predicate_kind_names[CHANGE_TYPE])) != truth)
        return doubt(question, STR("its type is known on one side only"));
    return truth;
}

static Truth test_inherited(Question *question, const Predicate *test, Target target) {
    Evaluator *evaluator = question->evaluator;
    Arena *scratch = evaluator->worker->scratch;
    bool as_before = reads_as_before(question, target.pair);
    Side side = as_before ? SIDE_HEAD : side_of(question, target.pair);
    MapEntry *entry = map_entry(
        scratch, as_before ? &evaluator->inheritances_as_before : &evaluator->inheritances[side],
        test->path);
    if (!entry->value)
        entry->value =
            meta_inheritance(evaluator->revisions, side, as_before, test->path, evaluator->worker);
    Inherited found =
        meta_inherit(entry->value, target.pair->sides[side], target.is_column ? &target.key : NULL);

    /* "Is false" and "does not exist" say that nothing above is marked, so all must agree. */
    bool is_denial =
        (test->op == OPERATOR_EXISTS || test->op == OPERATOR_IS) && !test->value->boolean;
    Truth truth = is_denial ? TRUTH_TRUE : TRUTH_FALSE;
    if (found.is_partial)
        truth =
            doubt(question, str_format(evaluator->brief, "the lineage of %.*s is not fully known",
                                       STR_ARG(pair_resource(target.pair)->name)));
    else if (found.values.len == 0)
        return test_value(question, test, target, NULL);
    for (size_t i = 0; i < found.values.len; i++) {
        Truth one = test_value(question, test, target, found.values.items[i]);
        truth = (one > truth) != is_denial ? one : truth;
    }
    return truth;
}

static Truth test_column(Question *question, const Predicate *test, Target target) {
    if (target.is_column && target.key.len > 0) {
        Truth spelled = test_text(question, test, target, target.name);
        Truth folded = test_text(question, test, target, target.key);
        bool is_denial = test->op == OPERATOR_NE || test->op == OPERATOR_NOT_IN;
        return (spelled > folded) != is_denial ? spelled : folded;
    }
    if (target.is_column || question->change->kind == CHANGE_UNKNOWN)
        return doubt(question,
                     str_format(question->evaluator->brief, "the columns of %.*s are not all known",
                                STR_ARG(pair_resource(target.pair)->name)));
    /* There is no column, and that is known. */
    return test->op == OPERATOR_EXISTS ? predicate_test(test, NULL)
                                       : test_text(question, test, target, (Str){0});
}

static Truth test_config(Question *question, const Predicate *test, Target target,
                         const Resource *resource) {
    Arena *brief = question->evaluator->brief;
    Str rest = test->path;
    if (project_doubts_setting(resource, str_to_c(brief, str_take_until(&rest, '.'))))
        return doubt(question, str_format(brief, "%.*s of %.*s depends on the target",
                                          STR_ARG(test->written), STR_ARG(resource->name)));
    return test_value(question, test, target, meta_at(resource->config, test->path));
}

static Truth evaluate_test(Question *question, const Predicate *test, Target target) {
    const Change *change = question->change;
    const Resource *resource = target.pair->sides[side_of(question, target.pair)];
    switch (test->field) {
    case FIELD_KIND:
        return test_kind(question, test, target);
    case FIELD_SEMANTIC:
        return test_text(question, test, target,
                         str_from(predicate_semantic_names[change->semantic]));
    case FIELD_BREAKING:
        return test_value(question, test, target, data_bool(change->breaking));
    case FIELD_MODEL:
    case FIELD_EXPOSURE:
        return test_text(question, test, target, resource->name);
    case FIELD_COLUMN:
        return test_column(question, test, target);
    case FIELD_META:
        return test_value(question, test, target,
                          reads_as_before(question, target.pair)
                              ? meta_as_before(target.pair, target.key, test->path)
                              : meta_of(resource, target.key, test->path));
    case FIELD_INHERITED_META:
        return test_inherited(question, test, target);
    case FIELD_CONFIG:
    case FIELD_COUNT:
        break;
    }
    return test_config(question, test, target, resource);
}

ReachedVec evaluate_reach(Evaluator *evaluator, const Change *change, ReachKind kind) {
    if (change->kind == CHANGE_REFACTORED ||
        (change->kind == CHANGE_CONFIG && change->semantic == SEMANTIC_EQUIVALENT))
        return (ReachedVec){0};
    if (!evaluator->flow)
        evaluator->flow = flow_new(evaluator->revisions, evaluator->worker);
    return flow_from(evaluator->brief, evaluator->flow, change->pair,
                     change->column ? &change->column->key : NULL, kind);
}

static Truth count_reached(Question *question, const Predicate *reach) {
    Arena *brief = question->evaluator->brief;
    ReachedVec all = evaluate_reach(question->evaluator, question->change, reach->to);
    size_t certain = 0, possible = 0;
    for (size_t i = 0; i < all.len; i++) {
        const Reached *one = &all.items[i];
        /* What is not understood may get there in any way. */
        unsigned ways =
            question->change->kind == CHANGE_UNKNOWN ? 1U << MECHANISM_UNKNOWN : one->mechanisms;
        bool is_unsure = !(ways & reach->mechanisms);
        if (is_unsure && !(ways & 1U << MECHANISM_UNKNOWN))
            continue;
        Target target = {one->pair, reach->to == REACH_COLUMNS, one->key, one->name};
        Truth truth = reach->operands.len > 0 ? evaluate(question, reach->operands.items[0], target)
                                              : TRUTH_TRUE;
        if (truth == TRUTH_FALSE)
            continue;
        if (is_unsure)
            truth = doubt(question, str_format(brief, "the way to %.*s is not fully understood",
                                               STR_ARG(pair_resource(one->pair)->name)));
        certain += truth == TRUTH_TRUE;
        possible++;
        vec_push(brief, &question->result.matched, *one);
    }
    return certain >= reach->at_least    ? TRUTH_TRUE
           : possible >= reach->at_least ? TRUTH_UNKNOWN
                                         : TRUTH_FALSE;
}

static Truth evaluate_operands(Question *question, const Predicate *predicate, Target target) {
    bool is_any = predicate->kind == PREDICATE_ANY;
    Truth deciding = is_any ? TRUTH_TRUE : TRUTH_FALSE, truth = is_any ? TRUTH_FALSE : TRUTH_TRUE;
    for (size_t i = 0; i < predicate->operands.len && truth != deciding; i++) {
        Truth one = evaluate(question, predicate->operands.items[i], target);
        truth = (one > truth) == is_any ? one : truth;
    }
    return truth;
}

static Truth evaluate(Question *question, const Predicate *predicate, Target target) {
    Evaluation before = question->result;
    Truth truth = TRUTH_UNKNOWN;
    switch (predicate->kind) {
    case PREDICATE_ALL:
    case PREDICATE_ANY:
        truth = evaluate_operands(question, predicate, target);
        break;
    case PREDICATE_NOT:
        truth = (Truth)(TRUTH_TRUE - evaluate(question, predicate->operands.items[0], target));
        question->result.matched.len = before.matched.len;
        break;
    case PREDICATE_TEST:
        truth = evaluate_test(question, predicate, target);
        break;
    case PREDICATE_REACH:
        truth = count_reached(question, predicate);
        break;
    }
    /* Only what bears on the answer is kept to explain it. */
    if (truth != TRUTH_UNKNOWN)
        question->result.doubt = before.doubt;
    if (truth == TRUTH_FALSE)
        question->result.matched.len = before.matched.len;
    return truth;
}

Evaluation evaluate_change(Evaluator *evaluator, const Predicate *predicate, const Change *change) {
    const ColumnChange *column = change->column;
    Target target = {change->pair, column != NULL, column ? column->key : (Str){0},
                     column ? column->name : (Str){0}};
    /* With the marks of each revision, so that a change cannot remove its own. */
    Evaluation best = {0};
    for (Side side = SIDE_COUNT; best.truth != TRUTH_TRUE && side-- > 0;) {
        if (side == SIDE_HEAD && change->kind == CHANGE_REMOVED)
            continue;
        Question question = {evaluator, change, side};
        question.result.truth = evaluate(&question, predicate, target);
        if (question.result.truth > best.truth)
            best = question.result;
    }
    return best;
}
