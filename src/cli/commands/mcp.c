#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/arguments.h"
#include "cli/mcp/server.h"
#include "cli/mcp/shorten.h"
#include "cli/output.h"
#include "repo/repo.h"

enum { OPTION_MAX_BYTES = OPTION_OWN };
enum { DEFAULT_MAX_BYTES = 50000 };

/* The repository that holds the folder, or outside git the folder itself. */
static Str root_of(Arena *out, Str folder) {
    Arena *scratch = arena_new();
    Repo *repo = repo_open(scratch, folder, &(Diag){0});
    Str root = file_real_path(out, repo ? file_tree_root(repo_disk(repo)) : folder);
    arena_free(scratch);
    return root;
}

/* So that the paths in results and hints start where those in arguments do. */
static bool enter_folder(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Str here = file_real_path(arena, (Str){0});
    Str folder = invocation_value(invocation, OPTION_PROJECT_DIR);
    if (folder.len == 0)
        return true;
    if (chdir(str_to_c(arena, folder)) != 0)
        return diag_set(arena, &invocation->error, (Place){0}, "there is no folder '%.*s'",
                        STR_ARG(folder));
    vec_last(&invocation->values[OPTION_PROJECT_DIR]) = STR(".");
    StrVec *catalogs = &invocation->values[OPTION_CATALOG];
    if (catalogs->len > 0)
        vec_last(catalogs) = path_join(arena, here, vec_last(catalogs));
    return true;
}

static bool read_settings(Invocation *invocation, CallSettings *settings) {
    Arena *arena = invocation->arena;
    Str folder = file_real_path(arena, (Str){0});
    *settings = (CallSettings){invocation, folder, root_of(arena, folder), DEFAULT_MAX_BYTES};
    return arguments_number(invocation, OPTION_MAX_BYTES, &settings->max_bytes) &&
           (settings->max_bytes >= SHORTEN_LEAST_BYTES ||
            diag_set(arena, &invocation->error, (Place){0}, "--max-bytes needs at least %d",
                     SHORTEN_LEAST_BYTES));
}

static Outcome run(Invocation *invocation) {
    CallSettings settings;
    if (!enter_folder(invocation) || !read_settings(invocation, &settings))
        return OUTCOME_FAILED;
    if (isatty(STDIN_FILENO))
        output_progress(invocation, STR("waiting for an MCP client; Ctrl-D ends it"), true);
    server_run(invocation->arena, &settings);
    invocation->values[OPTION_JSON_FILE] = (StrVec){0}; /* there is no one result to write */
    return OUTCOME_PASSED;
}

static const Option options[] = {
    {OPTION_MAX_BYTES, "max-bytes", 0, "N", "The size to which a result is cut. Default: 50000"},
    {0},
};

const Command mcp_command = {
    .name = "mcp",
    .summary = "Offer diff, gate, impact and more to a coding agent, as MCP tools over stdio",
    .formats = "text|json",
    .options = (READS_PROJECT | OPTION_BIT(OPTION_BASE)) &
               ~(OPTION_BIT(OPTION_HEAD) | OPTION_BIT(OPTION_STRICT)),
    .own_options = options,
    .example = "claude mcp add downwind -- downwind mcp",
    .run = run,
};
