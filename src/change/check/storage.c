/* storage.c - whether a dbt resource keeps its table, and which rules then apply to it. */
#include "change/check/checker.h"
#include "graph/shape.h"

static const Rule removed = {
    "model-removed", SEVERITY_DESTRUCTIVE, "removed",
    "removed or disabled; whatever still queries it gets data that is no longer updated",
    "dbt leaves the old relation behind. Drop it once nothing outside the project reads it."};
static const Rule replaced = {
    "relation-taken-over", SEVERITY_WARNING, "replaced", NULL,
    "Check that its readers outside the project expect the new contents."};
static const Rule disabled = {
    "model-disabled", SEVERITY_WARNING, "disabled",
    "disabled on this target, where its relation is no longer updated",
    "Check that production is not among the targets that disable it, with --target."};
static const Rule moved = {
    "relation-moved", SEVERITY_WARNING, "moved", NULL,
    "dbt leaves the old relation behind. Point its readers at the new one, then drop it."};
static const Rule rematerialized = {"materialization-changed", SEVERITY_WARNING, "config"};
static const Rule history_lost = {
    "history-lost", SEVERITY_DESTRUCTIVE, "history", NULL,
    "Copy the table first. Its past versions cannot be computed again."};
static const Rule always_refreshed = {
    "full-refresh-forced", SEVERITY_WARNING, "config",
    "`full_refresh: true` rebuilds it on every run, without the "
    "rows that its inputs no longer have",
    "Leave `full_refresh` unset, and pass --full-refresh to the one run that needs it."};
static const Rule unknown_materialization = {
    "unknown-materialization", SEVERITY_WARNING, "unknown", NULL,
    "If it handles columns as an incremental model does, say so by setting `on_schema_change`."};

static bool is_materialized(const Resource *resource, const char *word) {
    return str_is(resource->materialization, word);
}

static bool is_dbt_own(const Resource *resource) {
    static const char *const known[] = {"table", "view", "ephemeral", "incremental"};
    return resource->kind != RESOURCE_MODEL ||
           str_is_among(resource->materialization, known, COUNTOF(known));
}

/* The warehouse computes these from their query, so they follow their inputs. */
static bool follows_its_inputs(const Resource *resource) {
    return is_materialized(resource, "materialized_view") ||
           is_materialized(resource, "dynamic_table");
}

static bool leaves_a_table(const Resource *resource) {
    return resource->may_be_incremental ||
           !(is_materialized(resource, "view") || is_materialized(resource, "ephemeral"));
}

/* ---- Its name ---- */

/* As when a model gets its first version, under an alias that keeps its table. */
static bool carries_on(const Subject *subject, const Resource *heir) {
    const Checker *checker = subject->checker;
    const Schema *schema = pair_schema(checker->revisions, pair_of(checker->revisions, heir),
                                       SIDE_HEAD, checker->worker);
    return str_eq(heir->materialization, subject->pair->sides[SIDE_BASE]->materialization) &&
           shape_only_grows(checker_schema(subject, SIDE_BASE), schema);
}

static void check_removal(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE];
    if (is_materialized(base, "ephemeral") && !project_doubts_setting(base, "materialized"))
        return; /* it has no relation to leave behind */
    const Resource *heir = project_find_table(subject->checker->project, base->table_key);
    checker_operate(subject, "MODEL REMOVED", (Str){0});
    if (!heir || heir->kind == RESOURCE_SOURCE) {
        checker_find(subject, &removed, NULL);
    } else if (base->kind == RESOURCE_SNAPSHOT && heir->kind != RESOURCE_SNAPSHOT) {
        checker_say(subject, &history_lost, NULL, "removed, and a %.*s is built over its history",
                    STR_ARG(heir->materialization));
    } else {
        Rule rule = {removed.id,
                     carries_on(subject, heir) ? SEVERITY_WARNING : SEVERITY_DESTRUCTIVE,
                     removed.label, .fix = replaced.fix};
        checker_say(subject, &rule, NULL, "removed, and its relation now belongs to %.*s",
                    STR_ARG(heir->name));
    }
}

static void check_move(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE], *head = subject->head;
    if (is_materialized(base, "ephemeral") || is_materialized(head, "ephemeral"))
        return;
    bool kept_rows = checker_keeps_rows(base);
    const char *loss = kept_rows ? ", where it starts without its old rows" : "";
    if (!pair_is_relocated(subject->pair)) {
        static const char *const names[] = {"alias", "schema", "database", "relation"};
        for (size_t i = 0; subject->diff && i < subject->diff->config.len; i++) {
            Str key = subject->diff->config.items[i].key;
            if (str_is_among(str_take_until(&key, ' '), names, COUNTOF(names))) {
                checker_doubt(checker_say(subject, &moved, NULL,
                                          "may move to another name on other targets%s", loss),
                              EVIDENCE_CONSERVATIVE);
                return;
            }
        }
    } else if (!str_eq(base->name, head->name)) {
        checker_operate(subject, "MODEL REMOVED", base->name);
        checker_say(subject, &removed, NULL, "renamed from %.*s, which is no longer updated%s",
                    STR_ARG(base->name), kept_rows ? " and keeps the old rows" : "");
    } else if (str_eq(base->identifier, head->identifier)) {
        bool same_database = str_eq(base->database, head->database);
        checker_say(subject, &moved, NULL, "moves from %s %.*s to %.*s%s",
                    same_database ? "schema" : "database",
                    STR_ARG(same_database ? base->schema : base->database),
                    STR_ARG(same_database ? head->schema : head->database), loss);
    } else {
        checker_say(subject, &moved, NULL, "moves from %.*s to %.*s%s", STR_ARG(base->table_key),
                    STR_ARG(head->table_key), loss);
    }
}

/* ---- Its materialization ---- */

static const char *effect_of_switch(const Resource *base, const Resource *head) {
    if (is_materialized(head, "ephemeral"))
        return ", which leaves the old relation behind, no longer updated";
    if (is_materialized(base, "incremental"))
        return ", which discards the rows that its inputs no longer have";
    if (is_materialized(head, "incremental") && leaves_a_table(base))
        return ", which keeps the existing table and adds to it";
    return is_materialized(base, "ephemeral") ? "" : ", which replaces the existing relation";
}

static void check_materialization(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE], *head = subject->head;
    if (!str_eq(base->materialization, head->materialization)) {
        Rule rule = rematerialized;
        rule.refreshes =
            is_materialized(head, "incremental") && subject->existing && leaves_a_table(base);
        checker_say(subject, &rule, NULL, "materialization goes from %.*s to %.*s%s",
                    STR_ARG(base->materialization), STR_ARG(head->materialization),
                    effect_of_switch(base, head));
        return;
    }
    for (size_t i = 0; subject->diff && i < subject->diff->config.len; i++) {
        if (str_starts_with(subject->diff->config.items[i].key, STR("materialized "))) {
            checker_doubt(checker_say(subject, &rematerialized, NULL,
                                      "materialization may change on other targets"),
                          EVIDENCE_CONSERVATIVE);
            return;
        }
    }
}

static void check_custom(Subject *subject) {
    const Resource *head = subject->head;
    bool is_redefined = subject->diff && (subject->pair->verdict.runs || !subject->existing);
    const Ripple *cause = ripple_first(subject->ripples);
    if (!is_redefined && (!cause || follows_its_inputs(head)))
        return;
    checker_operate(subject, "UNKNOWN materialization", head->materialization);
    Str gist = str_format(subject->out,
                          "what the materialization %.*s does to an existing relation is not known",
                          STR_ARG(head->materialization));
    checker_doubt(checker_say_at(subject, &unknown_materialization, cause, (Str){0}, gist),
                  EVIDENCE_UNKNOWN);
}

static void find_existing(Subject *subject) {
    const Resource *head = subject->head;
    const Resource *earlier =
        project_find_table(subject->checker->revisions->projects[SIDE_BASE], head->table_key);
    const Resource *base = subject->pair->sides[SIDE_BASE];
    if (base && !pair_is_relocated(subject->pair)) {
        subject->existing = base;
    } else if (earlier && !is_materialized(head, "ephemeral")) {
        bool adds_to_it = head->may_be_incremental || head->kind != RESOURCE_MODEL;
        subject->takes_over = true;
        checker_say(subject, &replaced, NULL, "%s the existing relation of %.*s",
                    adds_to_it ? "writes into" : "replaces", STR_ARG(earlier->name));
    }
}

void storage_check(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE], *head = subject->head;
    if (!head) {
        check_removal(subject);
        return;
    }
    find_existing(subject);
    if (base) {
        if (head->is_dormant && !base->is_dormant)
            checker_find(subject, &disabled, NULL);
        check_move(subject);
        check_materialization(subject);
        if (base->may_be_incremental && checker_starts_refreshing(base, head))
            checker_find(subject, &always_refreshed, NULL);
    }

    bool keeps_rows = head->may_be_incremental ? !checker_always_refreshes(head)
                                               : !is_dbt_own(head) && head->sets_schema_mode;
    if (head->kind == RESOURCE_SNAPSHOT) {
        snapshot_check(subject);
    } else if (head->kind == RESOURCE_SEED) {
        seed_check(subject);
    } else if (keeps_rows) {
        if (subject->existing && !leaves_a_table(subject->existing))
            subject->existing = NULL;
        incremental_check(subject);
    } else if (!is_dbt_own(head)) {
        check_custom(subject);
    } else if (!is_materialized(head, "ephemeral")) {
        checker_operate(subject,
                        is_materialized(head, "view") ? "CREATE OR REPLACE VIEW"
                                                      : "CREATE OR REPLACE TABLE",
                        (Str){0});
    }
}
