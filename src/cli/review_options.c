#include "cli/review_options.h"

#include "cli/workspace/config.h"

const Option review_options[] = {
    {OPTION_SINCE, "since", 0, "REF",
     "The code baseline: a branch's merge base with the head. @base, the default, is `base` in "
     "downwind.yml, or else origin's HEAD, main or master"},
    {OPTION_BASE, "base", 0, "REF", "The same as --since"},
    {OPTION_AGAINST, "against", 0, "TARGET",
     "The data baseline: the target to compare with, and to read unchanged relations from"},
    {OPTION_DOWNSTREAM, "downstream", 0, "POLICY",
     "Which models below a change to build too. Default: critical", "critical|all|none"},
    {OPTION_DRY_RUN, "dry-run", 0, NULL,
     "Print the plan and the hooks that it would run, and do not connect"},
    {OPTION_NO_CLONE, "no-clone", 0, NULL,
     "Build incremental models and snapshots in full, and not from their tables in the target"},
    {OPTION_BOUNDED, "bounded", 0, "WINDOW",
     "Compare the recent rows of a model that is too large, such as 12h, 14d or 2w"},
    {OPTION_MAX_ROWS, "max-rows", 0, "N|unlimited",
     "The most rows of a model whose values are compared. Default: 10000000"},
    {OPTION_KEY, "key", 0, "MODEL=COLUMN,...", "The columns that identify a model's rows"},
    {OPTION_TOLERANCE, "tolerance", 0, "COLUMN=GAP",
     "Let a number differ by so much, as in amount=0.01 or orders.amount=0.1%"},
    {OPTION_EXCLUDE_COLUMN, "exclude-column", 0, "COLUMN",
     "Do not compare its values, as in loaded_at or orders.loaded_at"},
    {OPTION_CONCURRENCY, "concurrency", 0, "N",
     "How many models to build at once. Default: the target's threads"},
    {OPTION_MARKDOWN, "markdown", 0, "PATH", "Also write the report there, as Markdown"},
    {OPTION_TARGET, "target", 't', "NAME",
     "The target whose connection runs the review, and whose schema holds its marker"},
    PROFILES_DIR_OPTION,
    DRIVER_OPTION,
    {0},
};

static bool refuse_value(const Invocation *invocation, Review *review, OptionId option, Str value,
                         const char *example) {
    const char *name = commands_option(invocation->command, option)->name;
    Diag error;
    diag_set(review->arena, &error, (Place){0}, "--%s cannot be '%.*s'", name, STR_ARG(value));
    diag_hint(review->arena, &error, "Write it as in --%s %s.", name, example);
    return review_fail(review, REVIEW_BAD_ARGUMENTS, &error);
}

static bool take_rules(const Invocation *invocation, Review *review) {
    static const struct {
        OptionId option;
        RuleKind kind;
        const char *example;
    } flags[] = {
        {OPTION_KEY, RULE_KEY, "order_lines=order_id,line"},
        {OPTION_TOLERANCE, RULE_TOLERANCE, "orders.amount=0.01"},
        {OPTION_EXCLUDE_COLUMN, RULE_EXCLUDE, "orders.loaded_at"},
    };
    for (size_t i = 0; i < COUNTOF(flags); i++) {
        const StrVec *values = &invocation->values[flags[i].option];
        for (size_t j = 0; j < values->len; j++) {
            Rule rule;
            if (!review_parse_rule(review->arena, flags[i].kind, values->items[j], &rule))
                return refuse_value(invocation, review, flags[i].option, values->items[j],
                                    flags[i].example);
            vec_push(review->arena, &review->settings.given_rules, rule);
        }
    }
    return true;
}

/* Lays the flags over the settings. */
static bool take_flags(const Invocation *invocation, Review *review) {
    ReviewSettings *settings = &review->settings;
    Str window = invocation_value(invocation, OPTION_BOUNDED);
    Str max_rows = invocation_value(invocation, OPTION_MAX_ROWS);
    Str concurrency = invocation_value(invocation, OPTION_CONCURRENCY);
    int64_t threads = 0;
    if (invocation_has(invocation, OPTION_AGAINST))
        settings->against = invocation_value(invocation, OPTION_AGAINST);
    review_parse_downstream(invocation_value(invocation, OPTION_DOWNSTREAM), &settings->downstream);
    settings->no_clone = invocation_has(invocation, OPTION_NO_CLONE);
    if (window.len > 0 && !review_parse_window(window, &settings->window_hours))
        return refuse_value(invocation, review, OPTION_BOUNDED, window, "14d, 12h or 2w");
    if (max_rows.len > 0 && !review_parse_max_rows(max_rows, &settings->max_rows))
        return refuse_value(invocation, review, OPTION_MAX_ROWS, max_rows, "50000000");
    if (concurrency.len > 0 && (!str_to_int(concurrency, &threads) || threads < 1))
        return refuse_value(invocation, review, OPTION_CONCURRENCY, concurrency, "4");
    settings->concurrency = (size_t)threads;
    return take_rules(invocation, review);
}

bool review_options_check(Invocation *invocation, Review *review) {
    StrVec *base = &invocation->values[OPTION_BASE];
    if (invocation_has(invocation, OPTION_SINCE))
        *base = invocation->values[OPTION_SINCE];
    if (str_is(invocation_value(invocation, OPTION_BASE), "@base"))
        *base = (StrVec){0};
    review->base.name = invocation_value(invocation, OPTION_BASE);
    review->is_dry_run = invocation_has(invocation, OPTION_DRY_RUN);
    return take_flags(invocation, review);
}

static bool read_block(const Workspace *workspace, FileTree *files, SettingsBlock *block,
                       Diag *error) {
    Config config = {0};
    bool is_read = !files || config_read(workspace->invocation->arena, files,
                                         workspace->directories.items[0], &config, NULL, error);
    *block = (SettingsBlock){data_get(config.values, "review"), config.path};
    return is_read;
}

bool review_options_read(Workspace *workspace, Review *review) {
    Arena *arena = review->arena;
    SettingsBlock head, base;
    Diag error = {0};
    FileTree *files = workspace->head.files;
    read_block(workspace, workspace_trusted_files(workspace), &base, &(Diag){0});
    if (!read_block(workspace, files, &head, &error))
        return review_fail(review, REVIEW_BAD_SETTINGS, &error);
    /* A file that git ignores is the user's own, and no part of the branch. */
    if (head.path.len == 0 && base.path.len == 0) {
        if (!read_block(workspace, file_tree_disk(files), &head, &error))
            return review_fail(review, REVIEW_BAD_SETTINGS, &error);
        if (workspace->head.kind == REVISION_WORKING_TREE)
            base = head;
    }
    if (!review_settings_read(arena, head, base, &review->settings, &review->warnings, &error) ||
        !scratch_check_prefix(arena, review->settings.schema_prefix, &error)) {
        if (error.place.path.len == 0)
            error.place = (Place){head.path, data_line(data_get(head.values, "schema_prefix"))};
        return review_fail(review, REVIEW_BAD_SETTINGS, &error);
    }
    take_flags(workspace->invocation, review);
    if (review->settings.against.len > 0)
        return true;
    diag_set(arena, &error, (Place){0}, "there is no target to compare with");
    diag_hint(arena, &error,
              "Name one with --against prod, or with `review: {against: prod}` in "
              "downwind.yml.");
    return review_fail(review, REVIEW_BAD_ARGUMENTS, &error);
}
