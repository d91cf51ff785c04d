/* incremental.c - what an incremental run does to the table that is already there.
 * tests/test_check_dbt.py runs each row of these tables with real dbt. */
#include "change/check/checker.h"
#include "change/survey.h"

typedef enum { MODE_IGNORE, MODE_FAIL, MODE_APPEND, MODE_SYNC, MODE_COUNT } Mode;

static const char *const mode_names[MODE_COUNT] = {"ignore", "fail", "append_new_columns",
                                                   "sync_all_columns"};

typedef struct {
    const char *operation; /* NULL if dbt issues no DDL */
    Rule rule;
} Outcome;

#define FAILS(what)                                                                                \
    {                                                                                              \
        "BUILD FAILURE", {                                                                         \
            "schema-change-fails", SEVERITY_WARNING, "fails",                                      \
                what ", so the run fails under `on_schema_change: fail`", .refreshes = true        \
        }                                                                                          \
    }
#define ADDS                                                                                       \
    {                                                                                              \
        "ADD COLUMN", {                                                                            \
            "column-added", SEVERITY_NOTE, "note", "added, and NULL in the old rows"               \
        }                                                                                          \
    }

static const Outcome when_added[MODE_COUNT] = {
    [MODE_IGNORE] = {NULL,
                     {"column-not-added", SEVERITY_WARNING, "missing",
                      "added to the SQL, but never to the existing table",
                      "Set `on_schema_change: append_new_columns`.", true}},
    [MODE_FAIL] = FAILS("added"),
    [MODE_APPEND] = ADDS,
    [MODE_SYNC] = ADDS,
};

static const Outcome when_removed[MODE_COUNT] = {
    [MODE_IGNORE] = {"BUILD FAILURE",
                     {"schema-change-fails", SEVERITY_WARNING, "fails",
                      "removed from the SQL but still in the table, so the insert fails",
                      .refreshes = true}},
    [MODE_FAIL] = FAILS("removed"),
    [MODE_APPEND] = {NULL,
                     {"column-abandoned", SEVERITY_WARNING, "kept",
                      "removed from the SQL but kept in the table, and NULL in new rows",
                      .refreshes = true}},
    [MODE_SYNC] = {"DROP COLUMN",
                   {"column-dropped", SEVERITY_DESTRUCTIVE, "dropped",
                    "dropped from the table, with every stored value",
                    "Keep it, or copy its values elsewhere first."}},
};

/* Each gist follows "retyped from a to b". */
#define KEEPS_TYPE                                                                                 \
    {                                                                                              \
        NULL, {                                                                                    \
            "type-changed", SEVERITY_WARNING, "type",                                              \
                "; the table keeps its type, so new values are converted or rejected",             \
                .refreshes = true                                                                  \
        }                                                                                          \
    }

static const Outcome when_retyped[MODE_COUNT] = {
    [MODE_IGNORE] = KEEPS_TYPE,
    [MODE_FAIL] = FAILS(""),
    [MODE_APPEND] = KEEPS_TYPE,
    [MODE_SYNC] = {"ALTER COLUMN TYPE",
                   {"type-changed", SEVERITY_WARNING, "type",
                    "; converting the old values may fail or lose precision", .refreshes = true}},
};

static const Rule unknown_mode = {"unknown-mode", SEVERITY_WARNING, "unknown", NULL,
                                  "Use ignore, fail, append_new_columns or sync_all_columns."};
static const Rule doubted_mode = {
    "unknown-mode", SEVERITY_WARNING, "unknown",
    "its columns change, and `on_schema_change` depends on the target or the environment",
    "Name the production target with --target, and its variables with --env."};
static const Rule unknown_columns = {
    "unknown-columns", SEVERITY_WARNING, "unknown",
    "its columns change beside a star over unknown ones, so more may come or go than is listed",
    "List its columns, or give the sources' columns with --catalog."};
static const Rule respelled = {
    "column-respelled",
    SEVERITY_WARNING,
    "case",
    "spelled in another case, which dbt may take for one column added and one removed",
    "Keep the old spelling.",
    true};
static const Rule stale = {"stale-rows", SEVERITY_WARNING, "stale", .refreshes = true};
static const Rule key_values = {
    "key-values-changed", SEVERITY_WARNING, "key",
    "part of the unique_key changes value, so new rows no longer replace the old ones",
    .refreshes = true};
static const Rule branch_only = {
    "incremental-branch-changed", SEVERITY_WARNING, "branch",
    "only the incremental branch changes, which a fresh build does not run; rows may be missed or "
    "repeated",
    "Try it on a copy of the existing table, as `downwind review` does."};
static const Rule branch_lacks = {"incremental-branch-changed", SEVERITY_WARNING, "branch",
                                  "added to the full build, but not to the incremental branch",
                                  "Add it to both."};
static const Rule reads_own_new = {
    "column-not-there-yet", SEVERITY_WARNING, "fails",
    "read from its own table before dbt has added it there, so the run fails", .refreshes = true};

#define MISMATCHES "; old rows may be replaced wrongly or repeated"

/* The settings that have a rule of their own. Each gist follows "a goes from b to c". */
static const struct {
    const char *key;
    Rule rule;
} settings[] = {
    {"on_schema_change",
     {"mode-changed", SEVERITY_WARNING, "config", "",
      "Check that the table has just the columns that the SQL gives."}},
    {"unique_key", {"unique-key-changed", SEVERITY_WARNING, "key", MISMATCHES, .refreshes = true}},
    {"incremental_strategy",
     {"strategy-changed", SEVERITY_WARNING, "config", MISMATCHES, .refreshes = true}},
};
static const Rule reconfigured = {"config-changed", SEVERITY_WARNING, "config", .refreshes = true};

/* ---- Config ---- */

static Mode find_mode(Subject *subject) {
    Str name = checker_setting(subject->head, "on_schema_change");
    subject->model.mode = name.len > 0 ? name : str_from(mode_names[MODE_IGNORE]);
    for (Mode mode = 0; mode < MODE_COUNT; mode++)
        if (str_is(subject->model.mode, mode_names[mode]))
            return mode;
    checker_operate(subject, "UNKNOWN on_schema_change", name);
    checker_doubt(checker_say(subject, &unknown_mode, NULL,
                              "`on_schema_change: %.*s` is not one of dbt's modes", STR_ARG(name)),
                  EVIDENCE_UNKNOWN);
    return MODE_IGNORE; /* as dbt does */
}

static Str describe_setting(Arena *out, const ConfigDiff *setting) {
    enum { LONGEST_VALUE = 60 };
    Str key = setting->key, name = str_take_until(&key, ' ');
    if (key.len > 0)
        return str_format(out, "%.*s may change on other targets", STR_ARG(name));
    if (setting->was.len > LONGEST_VALUE || setting->now.len > LONGEST_VALUE)
        return str_format(out, "%.*s changes", STR_ARG(name));
    return str_format(out, "%.*s goes from %.*s to %.*s", STR_ARG(name),
                      STR_ARG(setting->was.len > 0 ? setting->was : STR("none")),
                      STR_ARG(setting->now.len > 0 ? setting->now : STR("none")));
}

/* Those that storage.c and contract.c speak of, and hooks, which are a refusal. */
static bool is_told_elsewhere(Str key) {
    static const char *const keys[] = {"materialized", "name",      "alias",    "schema",
                                       "database",     "relation",  "contract", "pre-hook",
                                       "post-hook",    "sql_header"};
    return str_is_among(key, keys, COUNTOF(keys));
}

static void check_settings(Subject *subject) {
    const ConfigDiffVec *config = &subject->diff->config;
    StrVec others = {0};
    for (size_t i = 0; i < config->len; i++) {
        const ConfigDiff *setting = &config->items[i];
        Str rest = setting->key, key = str_take_until(&rest, ' ');
        size_t at = 0;
        while (at < COUNTOF(settings) && !str_is(key, settings[at].key))
            at++;
        if (at < COUNTOF(settings)) {
            Str change = describe_setting(subject->out, setting);
            checker_doubt(checker_say(subject, &settings[at].rule, NULL, "%.*s%s", STR_ARG(change),
                                      settings[at].rule.gist),
                          rest.len > 0 ? EVIDENCE_CONSERVATIVE : EVIDENCE_EXACT);
        } else if ((setting->changes_data || setting->needs_recreating) &&
                   !is_told_elsewhere(key)) {
            vec_push(subject->out, &others, key);
        }
    }
    strvec_sort_unique(&others);
    Str keys = strvec_join(subject->out, &others, STR(", "));
    if (others.len > 0)
        checker_say(subject, &reconfigured, NULL,
                    "the existing rows and table do not follow its new %.*s", STR_ARG(keys));
}

/* ---- Columns ---- */

static bool is_incremental_only(const Ripple *ripple) {
    return ripple->diff && str_find(ripple->diff->variant, STR("incremental")) != STR_NOT_FOUND;
}

static void operate(Subject *subject, const Outcome *outcome, const Ripple *ripple) {
    if (outcome->operation && strcmp(outcome->operation, "BUILD FAILURE") == 0)
        checker_operate_once(subject, outcome->operation);
    else if (outcome->operation)
        checker_operate(subject, outcome->operation, ripple->name);
}

/* The added column that has this removed one's formula, or NULL. */
static const Ripple *find_new_name(const Subject *subject, const Ripple *removed) {
    Str formula = removed->diff->change.was;
    for (size_t i = 0; formula.len > 0 && i < subject->ripples->columns.len; i++) {
        const Ripple *other = subject->ripples->columns.items[i];
        if (other->kind == RIPPLE_ADDED && str_eq(other->diff->change.now, formula))
            return other;
    }
    return NULL;
}

static void check_removed(Subject *subject, Mode mode, const Ripple *ripple) {
    /* A star over unknown columns has taken its place, and may well bring it along. */
    if (ripple->key.len > 0 && !schema_is_open(checker_schema(subject, SIDE_BASE)) &&
        schema_may_have(checker_schema(subject, SIDE_HEAD), ripple->key) &&
        !is_incremental_only(ripple))
        return;
    operate(subject, &when_removed[mode], ripple);
    Finding *finding = checker_find(subject, &when_removed[mode].rule, ripple);
    if (ripple->key.len == 0)
        checker_doubt(finding, EVIDENCE_CONSERVATIVE);
    const Ripple *renamed = find_new_name(subject, ripple);
    if (!renamed)
        return;
    finding->advice = str_format(subject->out,
                                 "To keep the values, rename it in the table first: `alter table "
                                 "%.*s rename column %.*s to %.*s`.",
                                 STR_ARG(subject->head->identifier), STR_ARG(ripple->name),
                                 STR_ARG(renamed->name));
    finding->fix = finding->advice;
}

static bool reads_from_itself(const Subject *subject, const Query *query, Str key) {
    if (checker_refers_to(&query->named, subject->head, key))
        return true;
    /* A star over its own table takes it too, unless nothing uses what the star gives. */
    const Analysis *analysis = checker_analysis(subject);
    const SchemaColumn *column = schema_find(analysis->schema, key);
    return column &&
           checker_refers_to(&analysis->lineage.columns[column - analysis->schema->items].values,
                             subject->head, key);
}

/* The rule that keeps the incremental branch from adding this column, or NULL. */
static const Rule *obstacle_to_adding(Subject *subject, const Ripple *ripple) {
    const Binding *binding = checker_bind(subject, SIDE_HEAD);
    for (size_t i = 0; binding && i < binding->variants.len; i++) {
        const BoundVariant *bound = &binding->variants.items[i];
        if (!bound->variant->is_incremental || !bound->query)
            continue;
        if (reads_from_itself(subject, bound->query, ripple->key))
            return &reads_own_new;
        if (ripple->diff->variant.len == 0 && !query_column(bound->query, ripple->key))
            return &branch_lacks;
    }
    return NULL;
}

static void check_added(Subject *subject, Mode mode, const Ripple *ripple) {
    /* It may have been among the unknown columns that the table has. */
    const Ripple *star = map_get(&subject->ripples->by_key, (Str){0});
    bool is_doubted = ripple->evidence != EVIDENCE_EXACT || (star && star->kind == RIPPLE_REMOVED);
    if (ripple->key.len == 0 ||
        (is_doubted && schema_may_have(checker_schema(subject, SIDE_BASE), ripple->key)))
        return;
    const Rule *obstacle = mode == MODE_FAIL ? NULL : obstacle_to_adding(subject, ripple);
    if (!obstacle)
        operate(subject, &when_added[mode], ripple);
    checker_find(subject, obstacle ? obstacle : &when_added[mode].rule, ripple);

    const Checker *checker = subject->checker;
    RippleVec *lists = mode == MODE_IGNORE ? checker->absent : checker->unfilled;
    if (mode != MODE_FAIL)
        vec_push(subject->out, &lists[subject->pair->index], ripple);
}

static void check_retyped(Subject *subject, Mode mode, const Ripple *ripple, bool is_certain) {
    const Outcome *outcome = &when_retyped[mode];
    Str types = retyping_describe(subject->out, ripple->types);
    operate(subject, outcome, ripple);
    Finding *finding =
        checker_say(subject, &outcome->rule, ripple, "%sretyped%.*s%s",
                    is_certain ? "" : "perhaps ", STR_ARG(types), outcome->rule.gist);
    checker_doubt(finding, is_certain ? EVIDENCE_EXACT : EVIDENCE_CONSERVATIVE);
}

static void check_columns(Subject *subject, Mode mode) {
    const Ripple *reshaping = NULL;
    for (size_t i = 0; i < subject->ripples->columns.len; i++) {
        const Ripple *ripple = subject->ripples->columns.items[i];
        switch (ripple->kind) {
        case RIPPLE_ADDED:
            check_added(subject, mode, reshaping = ripple);
            break;
        case RIPPLE_REMOVED:
            check_removed(subject, mode, reshaping = ripple);
            break;
        case RIPPLE_RETYPED:
            check_retyped(subject, mode, ripple, true);
            break;
        case RIPPLE_RESPELLED:
            if (mode != MODE_IGNORE)
                checker_find(subject, &respelled, ripple);
            break;
        case RIPPLE_ROWS:
        case RIPPLE_VALUES:
            break;
        }
    }
    if (!reshaping)
        return;
    const Rule *doubt = project_doubts_setting(subject->head, "on_schema_change") ? &doubted_mode
                        : schema_is_open(checker_schema(subject, SIDE_HEAD)) &&
                                subject->pair->verdict.refusals.len == 0
                            ? &unknown_columns
                            : NULL;
    if (doubt)
        checker_doubt(checker_say_at(subject, doubt, reshaping, (Str){0}, str_from(doubt->gist)),
                      EVIDENCE_UNKNOWN);
}

/* ---- Old rows ---- */

static bool is_edited_in_branch_only(const Subject *subject) {
    const Pair *pair = subject->pair;
    const Rendering *base = pair->renderings[SIDE_BASE], *head = pair->renderings[SIDE_HEAD];
    const RelationDiff *diff = subject->diff;
    if (!base || !head || pair->same_text || !diff || diff->semantic != SEMANTIC_MEANING_CHANGED)
        return false;
    if (diff->columns.len + diff->rows.added.len + diff->rows.removed.len == 0)
        return false;
    for (size_t i = 0; i < head->variants.len; i++) {
        const Variant *now = &head->variants.items[i], *was = survey_find_variant(base, now->label);
        if (!now->is_incremental &&
            !(was && survey_same_tokens(subject->checker->worker->scratch,
                                        subject->checker->project->dialect, was, now)))
            return false;
    }
    return true;
}

/* A refusal, or a finding about its config, already says all that is known of its rows. */
static bool has_other_rows(const Subject *subject) {
    const Ripple *rows = subject->ripples->rows;
    if (!rows || rows->from)
        return rows != NULL;
    if (rows->evidence == EVIDENCE_UNKNOWN)
        return subject->pair->verdict.refusals.len == 0;
    if (rows->evidence == EVIDENCE_EXACT)
        return true;
    for (size_t i = 0; i < subject->findings.len; i++)
        if (subject->findings.items[i].severity > SEVERITY_NOTE)
            return false;
    return true;
}

static void check_old_rows(Subject *subject, const Ripple *rows) {
    /* With no ripple above it, only the verdict knows what it relies on. */
    bool has_reason = !rows->from && rows->evidence == EVIDENCE_UNKNOWN;
    Str reason = has_reason ? subject->pair->verdict.reason : (Str){0};
    if (rows->evidence == EVIDENCE_EXACT)
        checker_say(subject, &stale, rows, "old rows stay as the old logic chose them");
    else
        checker_say(subject, &stale, rows, "%.*s%sold rows may no longer be those of a fresh build",
                    STR_ARG(reason), reason.len > 0 ? ", so " : "");
}

static void check_old_values(Subject *subject, Mode mode, const Ripple *ripple) {
    if (retyping_is_likely(ripple->types))
        check_retyped(subject, mode, ripple, false);
    else if (checker_mentions(data_get(subject->head->config, "unique_key"), ripple->name))
        checker_find(subject, &key_values, ripple);
    else if (mode == MODE_FAIL && ripple->types.now.len == 0)
        checker_say(subject, &stale, ripple,
                    "old rows keep the old values, or the run fails if the type changes too");
    else
        checker_say(subject, &stale, ripple, "old rows keep the old values");
}

/* Where the rows themselves are stale, that says all there is to say of their values. */
static void check_old_data(Subject *subject, Mode mode) {
    const Ripples *ripples = subject->ripples;
    bool is_branch = is_edited_in_branch_only(subject);
    if (is_branch)
        checker_find(subject, &branch_only, NULL);
    if (has_other_rows(subject) && !(is_branch && !ripples->rows->from)) {
        check_old_rows(subject, ripples->rows);
        return;
    }
    for (size_t i = 0; i < ripples->columns.len; i++) {
        const Ripple *ripple = ripples->columns.items[i];
        if (ripple->kind == RIPPLE_VALUES && !(is_branch && ripple->diff))
            check_old_values(subject, mode, ripple);
    }
}

void incremental_check(Subject *subject) {
    const Resource *head = subject->head;
    Mode mode = find_mode(subject);
    if (!subject->existing) {
        checker_create(subject);
        return;
    }
    /* The settings that come with a new materialization are part of that one change. */
    if (subject->diff && str_eq(subject->existing->materialization, head->materialization))
        check_settings(subject);
    check_old_data(subject, mode);
    check_columns(subject, mode);
    column_order_keep(subject);
    if (subject->pair->verdict.refusals.len > 0)
        checker_operate(subject, "REVIEW REQUIRED", (Str){0});

    bool is_incremental_here = str_is(head->materialization, "incremental");
    for (size_t i = 0; !is_incremental_here && i < subject->findings.len; i++)
        checker_doubt(&subject->findings.items[i], EVIDENCE_CONSERVATIVE);
}
