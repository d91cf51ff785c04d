/* settings.h - what a review is told to do, by flags, by downwind.yml and by each model's `meta`.
 *
 * Invariant: a rule that makes a comparison more lenient comes from a flag or from the base, so a
 * branch cannot excuse its own differences. */
#pragma once

#include "base/data.h"
#include "project/resource.h"
#include "review/compare/compare.h"

/* The strictest comes last. */
typedef enum { DOWNSTREAM_NONE, DOWNSTREAM_CRITICAL, DOWNSTREAM_ALL } Downstream;

typedef enum {
    RULE_EXCLUDE,
    RULE_TOLERANCE,
    RULE_KEY,
    RULE_CURSOR,
} RuleKind;

typedef struct {
    RuleKind kind;
    Str model;      /* empty for every model */
    StrVec columns; /* empty for a tolerance by type */
    TypeFamily family;
    Tolerance tolerance;
    bool is_flag;
} Rule;

static inline bool rule_is_lenient(const Rule *rule) {
    return rule->kind == RULE_EXCLUDE || rule->kind == RULE_TOLERANCE;
}

/* Of two that apply, the later wins. */
typedef VEC(Rule) RuleVec;

typedef struct {
    Str against;
    Downstream downstream;
    Str schema_prefix;
    StrVec critical_tags;
    int64_t max_rows;
    RuleVec rules;

    /* Only flags set these. */
    RuleVec given_rules;
    StrVec selectors;
    bool no_clone;
    int64_t window_hours;
    size_t concurrency;
} ReviewSettings;

/* A `review:` block, which may be NULL, and the file that it is in. */
typedef struct {
    const Data *values;
    Str path;
} SettingsBlock;

/* Adds a warning for whatever lenient setting only the head has. */
bool review_settings_read(Arena *out, SettingsBlock head, SettingsBlock base,
                          ReviewSettings *settings, DiagVec *warnings, Diag *error);
/* For the commands that do not read the block, in which an unknown key is no error. */
void review_settings_check_keys(Arena *out, SettingsBlock block, DiagVec *warnings);
/* All the rules for one model, those of its `meta` included. `base` may be NULL. */
bool review_settings_rules(Arena *out, const ReviewSettings *settings, const Resource *head,
                           const Resource *base, RuleVec *rules, DiagVec *warnings, Diag *error);

const char *review_downstream_name(Downstream downstream);
/* A key of its `meta`, wherever dbt lets that be written. NULL if it has none. */
const Data *review_meta(const Data *config, const Data *properties, const char *key);

/* These read the value of a flag, and return false if it is not of the form. */
bool review_parse_downstream(Str text, Downstream *downstream);
bool review_parse_max_rows(Str text, int64_t *rows);
bool review_parse_window(Str text, int64_t *hours);
/* "[MODEL.]COLUMN", "[MODEL.]COLUMN=0.01" or "=0.1%", or "MODEL=COLUMN,...". */
bool review_parse_rule(Arena *out, RuleKind kind, Str text, Rule *rule);
