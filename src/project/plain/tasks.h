/* tasks.h - the SQL that orchestrators' tasks run, as relations of a project.
 *
 * It is read like any plain SQL. In a plain project its statements join those of the project's own
 * files. In a dbt project it makes relations beside dbt's, which know nothing of them.
 * Invariant: it changes no model's parents, and adds no model. */
#pragma once

#include "project/plain/relations.h"
#include "project/workflow.h"

typedef struct {
    const ReaderInput *input;
    Project *project;
    SqlFileVec files;     /* the project's own, and then those that only tasks run */
    PositionVec *by_task; /* the files that each runs, in its order */
} TaskFiles;

/* `own` are the files of a plain project, or none. Sets the project's `workflows`. */
TaskFiles task_files_read(const ReaderInput *input, Project *project, const SqlFileVec *own);
/* Sets the project's `task_tables`, once the relations of `files` are among the drafts. */
void task_files_describe(const TaskFiles *files, const Relations *relations,
                         const DraftVec *drafts);

/* Does it all for a dbt project, in place of reader_finish. */
void task_files_finish_dbt(const ReaderInput *input, Project *project, DraftVec *drafts);
