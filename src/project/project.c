#include "project/project.h"

#include "base/path.h"
#include "project/artifacts/artifacts.h"
#include "project/dbt/dbt.h"
#include "project/member.h"
#include "project/plain/plain.h"
#include "project/workflows/workflows.h"

typedef struct {
    const Project *(*load)(const ReaderInput *input, Diag *error);
    const Rendering *(*render)(const Project *project, const Resource *resource,
                               const Warehouse *warehouse, Worker *worker);
} Reader;

static const Reader readers[] = {
    [PROJECT_DBT] = {dbt_load, dbt_render},
    [PROJECT_PLAIN] = {plain_load, plain_render},
};

const Project *project_load(Arena *arena, Pool *pool, FileTree *files,
                            const ProjectOptions *options, const Project *similar, Diag *error) {
    Str marker = path_join(arena, options->directory, STR(DBT_PROJECT_FILE));
    ProjectKind kind = file_tree_exists(files, marker) ? PROJECT_DBT : PROJECT_PLAIN;
    pool_announce(pool, "Reading the project");
    ReaderInput input = {arena, pool, files, options};
    input.similar = similar && similar->kind == kind ? similar : NULL;
    input.workflows = workflows_load(&input);
    return readers[kind].load(&input, error);
}

const Rendering *project_render(const Project *project, const Resource *resource,
                                const Warehouse *warehouse, Worker *worker) {
    if (resource->member)
        return member_render(resource, warehouse, worker);
    if (resource->is_task_sql)
        return plain_render(project, resource, warehouse, worker);
    if (project->is_compiled)
        return artifacts_render(project, resource, worker);
    return readers[project->kind].render(project, resource, warehouse, worker);
}

bool project_renders_alike(const Project *project, const Resource *resource, const Project *similar,
                           const Resource *twin) {
    return !project_has_statements(project, resource) && resource->reader &&
           resource->reader == twin->reader && dbt_renders_alike(project, resource, similar, twin);
}

bool project_has_same_macros(const Project *project, const Project *similar,
                             const Rendering *rendering) {
    return dbt_has_same_macros(project, similar, rendering);
}
