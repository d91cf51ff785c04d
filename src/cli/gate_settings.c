#include "cli/gate_settings.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/workspace/config.h"
#include "cli/workspace/locate.h"

enum { USUAL_WARNING_EXIT_CODE = 2, HIGHEST_EXIT_CODE = 125 };

Str gate_settings_home(const Workspace *workspace) {
    bool has_several = workspace->directories.len > 1 && workspace->repo;
    return has_several ? repo_prefix(workspace->repo) : workspace->directories.items[0];
}

static bool read_config(Workspace *workspace, FileTree *files, Str directory, Config *config) {
    Invocation *invocation = workspace->invocation;
    return config_read(invocation->arena, files, directory, config, NULL, &invocation->error);
}

/* Says which revision an error is in, where the file on disk may look right. */
static bool blame(Workspace *workspace, const FileTree *files) {
    Invocation *invocation = workspace->invocation;
    Diag *error = &invocation->error;
    if (files != workspace->head.files)
        error->message =
            str_concat(invocation->arena, STR("in the base revision: "), error->message);
    return false;
}

/* ---- Exit codes ---- */

static bool read_fail_on(Invocation *invocation, Str word, Place place, Gate *gate) {
    static const char *const words[] = {
        [FAIL_ON_WARNING] = "warning",
        [FAIL_ON_DESTRUCTIVE] = "destructive",
        [FAIL_ON_NEVER] = "never",
    };
    StrVec known = {0};
    for (FailOn choice = 0; choice < COUNTOF(words); choice++) {
        gate->fail_on = choice;
        if (word.len == 0 || str_is(word, words[choice]))
            return true;
        vec_push(invocation->arena, &known, str_from(words[choice]));
    }
    diag_set(invocation->arena, &invocation->error, place, "'fail_on' cannot be '%.*s'",
             STR_ARG(word));
    return arguments_suggest(invocation->arena, &invocation->error, word, &known);
}

static bool read_exit_settings(Workspace *workspace, FileTree *files, Str directory, Gate *gate) {
    Invocation *invocation = workspace->invocation;
    Config config;
    if (!read_config(workspace, files, directory, &config) ||
        !read_fail_on(invocation, config_text(&config, "fail_on"), config_place(&config, "fail_on"),
                      gate))
        return blame(workspace, files);
    const Data *given = data_get(config.values, "warning_exit_code");
    int64_t code = data_is_nothing(given) ? USUAL_WARNING_EXIT_CODE : data_int_or(given, -1);
    gate->warning_exit_code = (int)code;
    if (code >= 0 && code <= HIGHEST_EXIT_CODE && code != OUTCOME_FAILED)
        return true;
    diag_set(invocation->arena, &invocation->error, config_place(&config, "warning_exit_code"),
             "'warning_exit_code' cannot be %.*s", STR_ARG(given->text));
    diag_hint(invocation->arena, &invocation->error,
              "Use a number from 0 to %d other than 3, which means that downwind could not run.",
              HIGHEST_EXIT_CODE);
    return blame(workspace, files);
}

bool gate_settings_read(Workspace *workspace, Gate *gate) {
    Invocation *invocation = workspace->invocation;
    Str directory = gate_settings_home(workspace);
    return read_exit_settings(workspace, workspace->head.files, directory, gate) &&
           read_exit_settings(workspace, workspace->base.files, directory, gate) &&
           (!invocation_has(invocation, OPTION_FAIL_ON) ||
            read_fail_on(invocation, invocation_value(invocation, OPTION_FAIL_ON), (Place){0},
                         gate));
}

/* ---- The policy ---- */

/* The path from the root of a file named on the command line, or empty if it lies outside. */
static Str path_in_repository(Arena *arena, FileTree *files, Str given) {
    Str folder = file_real_path(arena, path_dirname(given));
    Str path = path_join(arena, folder, path_basename(given)), root = file_tree_root(files);
    return folder.len > 0 && path_is_within(root, path) ? path_relative(arena, root, path)
                                                        : (Str){0};
}

static bool read_policy(Workspace *workspace, FileTree *files, Str directory, Policy *policy) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str given = invocation_value(invocation, OPTION_POLICY);
    Str path = given.len > 0 ? path_in_repository(arena, files, given)
                             : locate_nearest(arena, files, directory, POLICY_FILE);
    if (path.len > 0 && file_tree_exists(files, path)) {
        const FileContent *file = file_tree_read(arena, files, path, &invocation->error);
        return (file && policy_read(arena, path, file->text, policy, &invocation->error)) ||
               blame(workspace, files);
    }
    Str bytes;
    return given.len == 0 ||
           (file_read(arena, given, &bytes, &invocation->error) &&
            policy_read(arena, given, text_decode(arena, bytes), policy, &invocation->error));
}

bool gate_settings_rules(Workspace *workspace, FileTree *files, Str directory, bool wants_policy,
                         ProjectRules *rules) {
    *rules = (ProjectRules){0};
    Config config;
    if (!read_config(workspace, files, directory, &config))
        return blame(workspace, files);
    rules->ignored =
        data_texts(workspace->invocation->arena, data_get(config.values, "ignore_models"));
    rules->ignored_place = config_place(&config, "ignore_models");
    if (wants_policy && !read_policy(workspace, files, directory, &rules->policy))
        return false;
    for (size_t i = 0; i < rules->policy.warnings.len; i++)
        workspace_warn(workspace, &rules->policy.warnings.items[i]);
    return true;
}

/* ---- Waivers ---- */

static bool read_waivers(Arena *arena, FileTree *files, Str path, WaiverVec *waivers, Diag *error) {
    const FileContent *file = file_tree_read(arena, files, path, error);
    return file && waivers_read(arena, path, file->text, waivers, error);
}

bool gate_settings_waivers(Workspace *workspace, Str directory, Gate *gate) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    Str path = locate_nearest(arena, workspace->head.files, directory, WAIVERS_FILE);
    if (gate->waivers_path.len == 0) {
        Str home = gate_settings_home(workspace);
        gate->waivers_path = locate_nearest(arena, workspace->head.files, home, WAIVERS_FILE);
        if (gate->waivers_path.len == 0)
            gate->waivers_path = path_join(arena, home, STR(WAIVERS_FILE));
    }
    for (size_t i = 0; i < gate->waivers.len; i++)
        if (str_eq(gate->waivers.items[i].place.path, path))
            return true;
    if (path.len == 0)
        return true;

    size_t first = gate->waivers.len;
    WaiverVec earlier = {0};
    Diag absent = {0};
    if (!read_waivers(arena, workspace->head.files, path, &gate->waivers, &invocation->error))
        return false;
    read_waivers(arena, workspace->base.files, path, &earlier, &absent);
    for (size_t i = first; i < gate->waivers.len; i++)
        gate->waivers.items[i].is_new = !waivers_find(&earlier, gate->waivers.items[i].fingerprint);
    return true;
}

/* ---- Edits to the settings ---- */

static bool is_same_setting(const Config *a, const Config *b, const char *key) {
    return hash_eq(data_hash(data_get(a->values, key)), data_hash(data_get(b->values, key)));
}

static void add_once(Arena *arena, Gate *gate, Finding finding) {
    for (size_t i = 0; i < gate->findings.len; i++)
        if (str_eq(gate->findings.items[i].message, finding.message))
            return;
    vec_push(arena, &gate->findings, finding);
}

static void note_postponed(Arena *arena, Gate *gate, Place place, const char *what) {
    add_once(arena, gate,
             (Finding){"gate-settings-changed", SEVERITY_NOTE, .place = place,
                       .message = str_format(arena, "the edit to %s applies only once it is merged",
                                             what)});
}

static Str spell_setting(Arena *arena, const Config *config, const char *key) {
    const Data *value = data_get(config->values, key);
    if (data_len(value) == 0)
        return data_text(value);
    return str_format(arena, "%016llx", (unsigned long long)data_hash(value).low);
}

/* The head's values of these say how both revisions are read, so an edit could hide a change. */
static void watch_reading(Invocation *invocation, const Config *base, const Config *head,
                          Gate *gate) {
    static const struct {
        const char *key;
        OptionId option; /* that takes its place; OPTION_COUNT if none does */
    } keys[] = {{"dialect", OPTION_DIALECT},
                {"target", OPTION_TARGET},
                {"default_schema", OPTION_DEFAULT_SCHEMA},
                {"catalog", OPTION_CATALOG},
                {"vars", OPTION_COUNT},
                {"env", OPTION_COUNT},
                {"dags", OPTION_COUNT}};
    Arena *arena = invocation->arena;
    for (size_t i = 0; i < COUNTOF(keys); i++) {
        const char *key = keys[i].key;
        if (is_same_setting(base, head, key) ||
            (keys[i].option != OPTION_COUNT && invocation_has(invocation, keys[i].option)))
            continue;
        Str was = spell_setting(arena, base, key), now = spell_setting(arena, head, key);
        add_once(
            arena, gate,
            (Finding){"gate-settings-changed", SEVERITY_WARNING, .place = config_place(head, key),
                      .message = str_format(
                          arena, "this change sets '%s', which decides how it is itself read", key),
                      .fix = STR("Merge that edit on its own, or give the value as a flag."),
                      .basis =
                          str_format(arena, "%s\n%.*s\n%.*s", key, STR_ARG(was), STR_ARG(now))});
    }
}

/* A first dbt project puts an end to the reading of plain SQL around it. */
static void watch_kind(Workspace *workspace, const Diff *diff, Gate *gate) {
    Arena *arena = workspace->invocation->arena;
    FileTree *files = workspace->base.files;
    if (diff->head->kind != PROJECT_DBT || diff->base->resources.len > 0 || !files ||
        !workspace->repo)
        return;
    StrVec paths = file_tree_list(arena, files, repo_prefix(workspace->repo), ".sql .yml");
    StrVec scripts = {0};
    for (size_t i = 0; i < paths.len; i++) {
        if (str_is(path_basename(paths.items[i]), DBT_PROJECT_FILE))
            return;
        if (str_ends_with(paths.items[i], STR(".sql")))
            vec_push(arena, &scripts, paths.items[i]);
    }
    if (scripts.len > 0)
        add_once(
            arena, gate,
            (Finding){"gate-settings-changed", SEVERITY_WARNING,
                      .place = {path_join(arena, diff->head->directory, STR(DBT_PROJECT_FILE))},
                      .message = STR("this change adds a dbt project, so the plain SQL of the "
                                     "base is no longer compared"),
                      .fix = STR("Merge edits to that SQL on their own."),
                      .basis = strvec_join(arena, &scripts, STR("\n"))});
}

/* A base that the change chose for itself may hold the change already. */
static void watch_base(Workspace *workspace, Str directory, const Config *head, Gate *gate) {
    Invocation *invocation = workspace->invocation;
    Str chosen = config_text(head, "base");
    if (chosen.len == 0 || invocation_has(invocation, OPTION_BASE) ||
        workspace_has_stored_base(invocation))
        return;
    FileTree *files = workspace_trusted_files(workspace);
    Config trusted = {0};
    Diag unread = {0};
    if (!files || (config_read(invocation->arena, files, directory, &trusted, NULL, &unread) &&
                   is_same_setting(&trusted, head, "base")))
        return;
    Refusal refusal = {0};
    diag_set(invocation->arena, &refusal.why, config_place(head, "base"),
             "the default branch does not set 'base: %.*s', so this change chooses its own base",
             STR_ARG(chosen));
    diag_hint(invocation->arena, &refusal.why, "Name the base with --base.");
    vec_push(invocation->arena, &gate->refusals, refusal);
}

void gate_settings_watch(Workspace *workspace, const Diff *diff, Gate *gate) {
    static const char *const from_base[] = {"ignore_models", "fail_on", "warning_exit_code"};
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    FileTree *base_files = workspace->base.files, *head_files = workspace->head.files;
    Config base = {0}, head = {0};
    Diag reported = {0};
    config_read(arena, base_files, diff->base->directory, &base, NULL, &reported);
    config_read(arena, head_files, diff->head->directory, &head, NULL, &reported);
    for (size_t i = 0; i < COUNTOF(from_base); i++)
        if (!is_same_setting(&base, &head, from_base[i]))
            note_postponed(arena, gate, config_place(&head, from_base[i]), from_base[i]);
    if (!gate->is_gate)
        return;

    Str was = locate_nearest(arena, base_files, diff->base->directory, POLICY_FILE);
    Str now = locate_nearest(arena, head_files, diff->head->directory, POLICY_FILE);
    if (!str_eq(was, now) || (now.len > 0 && !file_tree_same(base_files, head_files, now)))
        note_postponed(arena, gate, (Place){now.len > 0 ? now : was}, "the policy");
    if (diff->base->resources.len > 0 && (base.path.len > 0 || diff->head->kind == PROJECT_DBT))
        watch_reading(invocation, &base, &head, gate);
    watch_kind(workspace, diff, gate);
    watch_base(workspace, diff->head->directory, &head, gate);
}
