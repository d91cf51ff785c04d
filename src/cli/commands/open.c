#include "base/file.h"
#include "cli/commands.h"
#include "cli/page/browser.h"
#include "cli/workspace/out_folder.h"
#include "cli/workspace/repositories.h"
#include "report/graph/page.h"
#include "report/graph/page_data.h"

/* The page is written afresh, so that it is never stale. */
static Outcome run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) || !workspace_has_one_project(&workspace, "open"))
        return OUTCOME_FAILED;
    Str directory = workspace.directories.items[0];
    const Project *project = workspace_load_joined(&workspace, directory);
    if (!project || !out_folder_is_ours(&workspace, directory, &invocation->error))
        return OUTCOME_FAILED;

    PageSubject subject = page_subject_make(arena, invocation->pool, graph_new(arena, project));
    PageData data = page_data_write(arena, invocation->pool, &subject, &project->warnings);
    StrVec data_file = page_data_file(arena, &data);
    StrVec page = page_write(arena, invocation->pool, &data, (Str){0});
    Str data_path = out_folder_path(&workspace, directory, STR(PAGE_DATA_FILE));
    Str path = out_folder_path(&workspace, directory, STR(PAGE_FILE));
    if (!file_write_parts(arena, data_path, &data_file, &invocation->error) ||
        !file_write_parts(arena, path, &page, &invocation->error) ||
        !browser_show(arena, file_real_path(arena, path), &invocation->error))
        return OUTCOME_FAILED;

    report_json_begin(&invocation->json);
    json_string(&invocation->json, "page", path);
    json_end_object(&invocation->json);
    document_section(&invocation->document, true);
    document_say(&invocation->document, STYLE_PLAIN, "Opened ");
    document_add(&invocation->document, STYLE_NAME, path);
    return OUTCOME_PASSED;
}

const Command open_command = {
    .name = "open",
    .summary = "Write downwind-out/graph.html, and show it in a browser",
    .formats = "text|json",
    .options = (READS_PROJECT & ~OPTION_BIT(OPTION_STRICT)) | OPTION_BIT(OPTION_OUT_DIR),
    .example = "BROWSER=firefox downwind open",
    .run = run,
};
