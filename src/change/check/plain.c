/* plain.c - the same questions for plain SQL, where the statements themselves say what is kept. */
#include "change/check/checker.h"
#include "graph/shape.h"

static const Rule removed = {
    "model-removed", SEVERITY_DESTRUCTIVE, "removed",
    "no longer defined; whatever still queries it gets data that is no longer updated, or none",
    "Drop it once nothing outside the project reads it."};
static const Rule dropped = {"column-dropped", SEVERITY_DESTRUCTIVE, "dropped",
                             "dropped from the table, with every stored value",
                             "Keep it, or copy its values elsewhere first."};
static const Rule added = {"column-added", SEVERITY_NOTE, "note", "added to the existing table"};
static const Rule not_added = {
    "column-not-added", SEVERITY_WARNING, "missing",
    "added to the CREATE statement, which does not alter a table that exists",
    "Add an ALTER TABLE statement for it."};
static const Rule retyped = {"type-changed", SEVERITY_WARNING, "type", NULL,
                             "Check that the stored values can be converted."};
static const Rule stale = {"stale-rows", SEVERITY_WARNING, "stale", NULL,
                           "Refill the table, or correct its old rows."};
static const Rule redefined = {"config-changed", SEVERITY_WARNING, "config", NULL,
                               "Check that the existing relation can be brought to this state."};
static const Rule lacks_default = {
    "schema-change-fails", SEVERITY_WARNING, "fails",
    "added as NOT NULL without a default, which fails if the table has rows",
    "Give it a default, or fill it before it becomes NOT NULL."};
static const Rule rewrites = {"relation-taken-over", SEVERITY_WARNING, "replaced",
                              "changes or deletes rows of a table that the project does not create",
                              "Check that those rows are not needed as they are."};
static const Rule view_reshaped = {
    "schema-change-fails", SEVERITY_WARNING, "fails",
    "CREATE OR REPLACE VIEW can only add columns at the end here, so it fails",
    "Drop the view first, and create again the views that read it."};

/* A lone CREATE ... AS or bare query gives all its rows anew each time. */
static bool keeps_rows(const Resource *resource) {
    Str statements = checker_setting(resource, "statements");
    if (resource->kind == RESOURCE_TABLE ||
        str_find(statements, STR("if not exists")) != STR_NOT_FOUND)
        return true;
    return str_is(resource->materialization, "table") && statements.len > 0 &&
           !str_starts_with(statements, STR("CREATE AS")) &&
           !str_starts_with(statements, STR("DROP"));
}

static bool is_altered(const Subject *subject, const Ripple *ripple) {
    return checker_mentions(data_get(subject->head->config, "statements"), ripple->name);
}

static bool contains(Str text, const char *part) {
    return str_find(text, str_from(part)) != STR_NOT_FOUND;
}

/* The statements of its config that are, or are not, an ALTER. */
static StrVec list_statements(Arena *out, const Resource *resource, bool alters) {
    StrVec list = {0};
    for (Str rest = checker_setting(resource, "statements"); rest.len > 0;) {
        Str statement = str_trim(str_take_until(&rest, ';'));
        if (str_starts_with(statement, STR("ALTER")) == alters)
            vec_push(out, &list, statement);
    }
    return list;
}

static bool only_alters_differ(const Subject *subject) {
    Str lists[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        StrVec others = list_statements(subject->out, subject->pair->sides[side], false);
        lists[side] = others.len > 0 ? strvec_join(subject->out, &others, STR(";")) : STR("CREATE");
    }
    return str_eq(lists[SIDE_BASE], lists[SIDE_HEAD]);
}

static const Rule *rule_of_addition(const Subject *subject, const Ripple *ripple) {
    StrVec alters = list_statements(subject->out, subject->head, true);
    for (size_t i = 0; i < alters.len; i++) {
        Str alter = alters.items[i];
        if (contains(alter, "not null") && !contains(alter, "default") &&
            checker_has_word(alter, ripple->name))
            return &lacks_default;
    }
    return is_altered(subject, ripple) ? &added : &not_added;
}

static bool rewrites_outside_table(const Resource *resource) {
    static const char *const verbs[] = {"DELETE", "TRUNCATE", "UPDATE", "MERGE", "overwrite"};
    Str statements = checker_setting(resource, "statements");
    for (size_t i = 0; i < COUNTOF(verbs) && !contains(statements, "CREATE"); i++)
        if (contains(statements, verbs[i]))
            return true;
    return false;
}

static void check_column(Subject *subject, const Ripple *ripple) {
    Str types = retyping_describe(subject->out, ripple->types);
    switch (ripple->kind) {
    case RIPPLE_ADDED:
        checker_operate(subject, "ADD COLUMN", ripple->name);
        checker_find(subject, rule_of_addition(subject, ripple), ripple);
        break;
    case RIPPLE_REMOVED:
        checker_operate(subject, "DROP COLUMN", ripple->name);
        checker_doubt(checker_find(subject, &dropped, ripple),
                      is_altered(subject, ripple) ? EVIDENCE_EXACT : EVIDENCE_CONSERVATIVE);
        break;
    case RIPPLE_RETYPED:
        checker_operate(subject, "ALTER COLUMN TYPE", ripple->name);
        checker_say(subject, &retyped, ripple,
                    "retyped%.*s; converting the old values may fail or lose precision",
                    STR_ARG(types));
        break;
    case RIPPLE_VALUES:
        checker_say(subject, &stale, ripple, "old rows keep the old values");
        break;
    case RIPPLE_ROWS:
    case RIPPLE_RESPELLED:
        break;
    }
}

static void check_kept(Subject *subject) {
    const Ripple *rows = subject->ripples->rows;
    for (size_t i = 0; i < subject->ripples->columns.len; i++)
        check_column(subject, subject->ripples->columns.items[i]);
    if (rows && (rows->from || rows->evidence == EVIDENCE_EXACT))
        checker_say(subject, &stale, rows, "old rows stay as the old logic chose them");

    bool is_explained = subject->model.operations.len > 0 && only_alters_differ(subject);
    for (size_t i = 0; subject->diff && i < subject->diff->config.len; i++) {
        Str key = subject->diff->config.items[i].key;
        if (str_is(key, "constraints") || str_is(key, "options") ||
            (str_is(key, "statements") && !is_explained))
            checker_say(subject, &redefined, NULL, "its %.*s change", STR_ARG(key));
    }
    if (rows && subject->findings.len == 0)
        checker_say(subject, &stale, rows, "old rows may no longer be those of a fresh build");
}

static void check_replaced_view(Subject *subject) {
    if (!dialect_in(subject->checker->project->dialect, IN_POSTGRES | IN_REDSHIFT) ||
        !subject->pair->verdict.shape)
        return;
    if (ripple_find(subject->ripples, RIPPLE_RETYPED) ||
        !shape_only_grows(checker_schema(subject, SIDE_BASE), checker_schema(subject, SIDE_HEAD)))
        checker_doubt(checker_find(subject, &view_reshaped, NULL), EVIDENCE_CONSERVATIVE);
}

void plain_check(Subject *subject) {
    const Resource *base = subject->pair->sides[SIDE_BASE], *head = subject->head;
    if (!head || pair_is_relocated(subject->pair)) {
        checker_operate(subject, "MODEL REMOVED", head ? base->name : (Str){0});
        checker_find(subject, &removed, NULL);
        return;
    }
    bool is_view = str_is(head->materialization, "view");
    if (base && !str_eq(base->materialization, head->materialization))
        checker_say(subject, &redefined, NULL, "goes from %.*s to %.*s",
                    STR_ARG(base->materialization), STR_ARG(head->materialization));
    else if (base && keeps_rows(base) && !keeps_rows(head))
        checker_say(subject, &redefined, NULL, "is now made anew, without the rows that it holds");

    if (base && keeps_rows(head)) {
        check_kept(subject);
    } else if (!base && rewrites_outside_table(head)) {
        checker_operate(subject, "REVIEW REQUIRED", (Str){0});
        checker_find(subject, &rewrites, NULL);
    } else if (str_is(head->materialization, "materialized_view")) {
        checker_operate(subject, "CREATE MATERIALIZED VIEW", (Str){0});
        if (base && subject->diff && subject->pair->verdict.runs)
            checker_say(subject, &redefined, NULL,
                        "keeps its old query until it is dropped and created again");
    } else {
        checker_operate(subject,
                        is_view ? "CREATE OR REPLACE VIEW"
                        : base  ? "CREATE OR REPLACE TABLE"
                                : "CREATE TABLE",
                        (Str){0});
        if (base && is_view)
            check_replaced_view(subject);
    }
}
