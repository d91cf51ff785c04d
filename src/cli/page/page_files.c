#include "cli/page/page_files.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/graph_file.h"
#include "report/graph/page.h"

static Str beside_graph(const Workspace *workspace, Str directory, Str name) {
    Str folder = path_dirname(graph_file_path(workspace, directory));
    return path_join(workspace->invocation->arena, folder, name);
}

Str page_files_path(const Workspace *workspace, Str directory) {
    return beside_graph(workspace, directory, STR("graph.html"));
}

bool page_files_write(Workspace *workspace, Str directory, const PageSubject *subject) {
    Invocation *invocation = workspace->invocation;
    Arena *arena = invocation->arena;
    PageData data =
        page_data_write(arena, invocation->pool, subject, &subject->atlas->project->warnings);
    StrVec file = page_data_file(arena, &data);
    StrVec page = page_write(arena, invocation->pool, &data, (Str){0});
    return file_write_parts(arena, beside_graph(workspace, directory, STR(PAGE_DATA_FILE)), &file,
                            &invocation->error) &&
           file_write_parts(arena, page_files_path(workspace, directory), &page,
                            &invocation->error);
}
