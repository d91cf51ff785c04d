/* snapshot.c - what a change does to a snapshot's history.
 *
 * Invariant: no fix here is to rebuild it. Its past versions cannot be computed again. */
#include "change/check/checker.h"

static const Rule review = {"snapshot-changed", SEVERITY_WARNING, "history", NULL,
                            "Never rebuild a snapshot. Migrate its table by hand if need be."};
static const Rule reversioned = {
    "snapshot-reversioned", SEVERITY_WARNING, "history", NULL,
    "Update the current versions in its table first, or accept a change on that date in its "
    "history. Never rebuild a snapshot."};
static const Rule created = {
    "snapshot-added", SEVERITY_WARNING, "history",
    "a new snapshot, whose key and strategy are hard to change once it holds history",
    "Check that its unique_key is unique."};

static bool is_named_by(const Subject *subject, const char *setting, const Ripple *ripple) {
    return checker_mentions(data_get(subject->head->config, setting), ripple->name);
}

/* Whether a difference in this column makes dbt write a new version of the row. */
static bool is_watched(const Subject *subject, const Ripple *ripple) {
    if (is_named_by(subject, "unique_key", ripple))
        return true;
    if (str_is(checker_setting(subject->head, "strategy"), "timestamp"))
        return is_named_by(subject, "updated_at", ripple);
    return str_is(checker_setting(subject->head, "check_cols"), "all") ||
           is_named_by(subject, "check_cols", ripple) || ripple->key.len == 0;
}

static void check_column(Subject *subject, const Ripple *ripple) {
    bool watched = is_watched(subject, ripple);
    const Rule *rule = watched ? &reversioned : &review;
    Str types = retyping_describe(subject->out, ripple->types);
    switch (ripple->kind) {
    case RIPPLE_ADDED:
        checker_operate(subject, "ADD COLUMN", ripple->name);
        checker_say(subject, rule, ripple, "%s",
                    watched ? "added and checked, so every row gets a new version"
                            : "added, and NULL in each row until its next version");
        break;
    case RIPPLE_REMOVED:
        checker_say(subject, &review, ripple,
                    "removed from the SQL but kept in the table, and NULL in new versions");
        break;
    case RIPPLE_RETYPED:
        checker_say(subject, rule, ripple, "retyped%.*s, but the table keeps its type%s",
                    STR_ARG(types), watched ? ", so rows may get a new version on every run" : "");
        break;
    case RIPPLE_VALUES:
        checker_say(subject, rule, ripple, "%s",
                    watched ? "checked, so each row where it now differs gets a new version"
                            : "each row keeps the old value until its next version");
        break;
    case RIPPLE_RESPELLED:
        if (watched)
            checker_say(subject, rule, ripple,
                        "spelled in another case, so every row may get a new version");
        break;
    case RIPPLE_ROWS:
        break;
    }
}

static void check_rows(Subject *subject) {
    const Ripple *rows = subject->ripples->rows;
    size_t before = subject->findings.len;
    for (size_t i = 0; subject->diff && i < subject->diff->config.len; i++) {
        const ConfigDiff *setting = &subject->diff->config.items[i];
        if (setting->changes_data)
            checker_say(subject, &reversioned, NULL,
                        "%.*s changes, so its rows may get new versions or lose their old ones",
                        STR_ARG(setting->key));
    }
    bool is_told = subject->findings.len > before || subject->pair->verdict.refusals.len > 0;
    if (rows && (rows->evidence == EVIDENCE_EXACT || !is_told))
        checker_say(subject, &reversioned, rows,
                    "is given other rows, which its history will record as changes in the data");
}

void snapshot_check(Subject *subject) {
    if (!subject->existing) {
        checker_create(subject);
        if (!subject->pair->sides[SIDE_BASE])
            checker_find(subject, &created, NULL);
    } else {
        column_order_keep(subject);
        check_rows(subject);
        for (size_t i = 0; i < subject->ripples->columns.len; i++)
            check_column(subject, subject->ripples->columns.items[i]);
    }
    if (!subject->takes_over && subject->findings.len + subject->pair->verdict.refusals.len > 0)
        checker_operate(subject, "REVIEW REQUIRED", (Str){0});
}
