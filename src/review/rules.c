#include "review/rules.h"

#include "base/text.h"

static void apply_rule(const Review *review, const Rule *rule, DataDiff *data) {
    for (size_t i = 0; rule->columns.len == 0 && i < data->columns.len; i++)
        if (type_is(data->columns.items[i]->branch.type, rule->family))
            data->columns.items[i]->tolerance = rule->tolerance;
    for (size_t i = 0; i < rule->columns.len; i++) {
        ComparedColumn *column = compare_find_column(review->arena, review->diff->head->dialect,
                                                     data, rule->columns.items[i]);
        if (column && rule->kind == RULE_EXCLUDE && compare_has_both(column))
            column->set_aside = STR("excluded by the review's settings");
        if (column && rule->kind == RULE_TOLERANCE)
            column->tolerance = rule->tolerance;
    }
}

/* A tolerance by column beats one by type, wherever it stands. */
void rules_apply(const Review *review, const RuleVec *rules, DataDiff *data) {
    for (size_t i = 0; i < rules->len; i++)
        if (rules->items[i].columns.len == 0)
            apply_rule(review, &rules->items[i], data);
    for (size_t i = 0; i < rules->len; i++)
        if (rules->items[i].columns.len > 0)
            apply_rule(review, &rules->items[i], data);
}

/* ---- Names that mean nothing ---- */

static void warn_of_unknown_models(Review *review, const RuleVec *rules) {
    const ResourceVec *all = &review->diff->head->resources;
    for (size_t i = 0; i < rules->len; i++) {
        Str model = rules->items[i].model;
        bool is_known = model.len == 0 || (i > 0 && str_eq(model, rules->items[i - 1].model));
        for (size_t j = 0; j < all->len && !is_known; j++)
            is_known = str_eq_nocase(all->items[j]->name, model);
        if (is_known)
            continue;
        Diag warning;
        diag_set(review->arena, &warning, (Place){0},
                 "the review has a setting for '%.*s', which is no model", STR_ARG(model));
        vec_push(review->arena, &review->warnings, warning);
    }
}

void rules_warn_of_unknown_models(Review *review) {
    warn_of_unknown_models(review, &review->settings.rules);
    warn_of_unknown_models(review, &review->settings.given_rules);
}

/* One column of a rule, in all the comparisons that the rule applied to. */
typedef struct {
    const Rule *rule;
    Str column;
    bool is_found;
    StrVec others; /* the columns that were there */
} Sought;

static void seek(Review *review, Map *all, const Rule *rule, Str column, const DataDiff *data) {
    Arena *arena = review->arena;
    Str identity =
        str_format(arena, "%d %.*s.%.*s", (int)rule->kind, STR_ARG(rule->model), STR_ARG(column));
    MapEntry *entry = map_entry(arena, all, identity);
    if (!entry->value)
        entry->value = NEW(arena, Sought);
    Sought *sought = entry->value;
    sought->rule = rule;
    sought->column = column;
    if (compare_find_column(arena, review->diff->head->dialect, data, column))
        sought->is_found = true;
    for (size_t i = 0; !sought->is_found && i < data->columns.len; i++)
        vec_push(arena, &sought->others, data->columns.items[i]->name);
}

static void warn_of_column(Review *review, const Sought *sought) {
    const Rule *rule = sought->rule;
    Str nearest = text_nearest(sought->column, &sought->others);
    /* A setting for every model is often meant for others than this branch changes. */
    if (rule->model.len == 0 && !rule->is_flag && nearest.len == 0)
        return;
    Str lack = rule->model.len > 0 ? str_concat(review->arena, rule->model, STR(" has no"))
                                   : STR("nothing that was compared has a");
    Diag warning;
    diag_set(review->arena, &warning, (Place){0}, "%.*s column '%.*s' to %s", STR_ARG(lack),
             STR_ARG(sought->column), rule->kind == RULE_EXCLUDE ? "exclude" : "give a tolerance");
    if (nearest.len > 0)
        diag_hint(review->arena, &warning, "Did you mean '%.*s'?", STR_ARG(nearest));
    vec_push(review->arena, &review->warnings, warning);
}

void rules_warn_of_unknown_columns(Review *review) {
    Map all = {0};
    for (size_t n = 0; n < review->nodes.len; n++) {
        const ReviewNode *node = review->nodes.items[n];
        for (size_t r = 0; node->data && r < node->rules.len; r++) {
            const Rule *rule = &node->rules.items[r];
            for (size_t c = 0; rule_is_lenient(rule) && c < rule->columns.len; c++)
                seek(review, &all, rule, rule->columns.items[c], node->data);
        }
    }
    for (size_t i = 0; i < all.entries.len; i++) {
        const Sought *sought = all.entries.items[i].value;
        if (!sought->is_found)
            warn_of_column(review, sought);
    }
}
