/* reading.h - what the readers of each orchestrator share while one revision is read.
 *
 * Files are followed first, and readers note DAGs and tasks as they are made. Then the functions
 * that tasks would call are followed, and last the readers settle what names refer to. */
#pragma once

#include "project/workflow.h"
#include "project/workflows/sources.h"

typedef struct TaskDraft TaskDraft;
typedef VEC(TaskDraft *) TaskDraftVec;

typedef struct {
    Dag dag;
    TaskDraftVec tasks;
    Map by_name;
} DagDraft;

struct TaskDraft {
    WorkflowTask task;
    DagDraft *dag; /* one that stays without is left out */
    TaskDraftVec next, previous;
    Diag gap; /* the first thing about it that is known only at run time */
    uint32_t position;

    VEC(PyCall) functions; /* what it calls when it runs */
    PyValueVec results;    /* what those may return */
    Map pushed;            /* a PyValueVec for each key that it may push as an XCom */
    bool runs_dbt_assets;  /* its first command is of a @dbt_assets */
};

typedef struct {
    Arena *arena;
    Sources sources;
    PyEvaluator *evaluator;
    VEC(DagDraft *) dags;
    TaskDraftVec tasks;
    DiagVec warnings;
    Map warned;
    TaskDraft *running; /* whose functions are being followed; NULL while files are */
    struct Airflow *airflow;
    struct Dagster *dagster;
} Reading;

/* Every hosted value points to a struct that starts with one of these. */
typedef enum {
    HOSTED_DAG,
    HOSTED_GROUP,
    HOSTED_TASK,
    HOSTED_LABEL,
    HOSTED_TEMPLATE, /* an Airflow decorator, or what makes a DAG, group or task when called */
    HOSTED_DAGSTER,
} HostedKind;

/* The struct behind a value of that kind, or NULL. The value may be NULL. */
static inline void *reading_hosted(const PyValue *value, HostedKind kind) {
    return value && value->hosted && *(const HostedKind *)value->hosted == kind ? value->hosted
                                                                                : NULL;
}

static inline bool contains(Str text, const char *part) {
    return str_find(text, str_from(part)) != STR_NOT_FOUND;
}

/* ---- drafts.c ---- */

PyValue *reading_host(Reading *reading, void *hosted);
/* A name for people, in which what is not known stands in braces. Sets `is_known` if not NULL. */
Str reading_name(Reading *reading, PyValue *value, bool *is_known);
/* Code as a warning quotes it. */
Str reading_shorten(Reading *reading, Str code);
/* Those of a sequence, or the value itself, or none for None or NULL. */
PyValueVec reading_items(Reading *reading, PyValue *value);

/* These are placed where the file at hand makes them, if need be through a helper. */
DagDraft *reading_add_dag(Reading *reading, Str orchestrator, Str noun, Str name);
TaskDraft *reading_add_task(Reading *reading, Str name, Str operator);
void reading_warn(Reading *reading, Place place, const char *format, ...) PRINTF_LIKE(3, 4);

void reading_join(Reading *reading, DagDraft *dag, TaskDraft *task);
void reading_order(Reading *reading, TaskDraft *before, TaskDraft *after);
/* Those of the tasks that no other of them precedes, or follows. */
typedef enum { FIRST_TASKS, LAST_TASKS } TaskEnd;
TaskDraftVec reading_ends(Reading *reading, const TaskDraftVec *tasks, TaskEnd end);
/* The task is not resolved. The message goes after its name. */
void reading_gap(Reading *reading, TaskDraft *task, const char *format, ...) PRINTF_LIKE(3, 4);
void reading_finish(Reading *reading, Workflows *workflows);

/* ---- work.c ---- */

/* It will be called with `arguments`, which may be NULL, and any others. */
void work_add_function(Reading *reading, TaskDraft *task, PyValue *function,
                       const PyCall *arguments);
void work_follow_functions(Reading *reading);
/* A call that the running task makes. */
void work_observe(Reading *reading, const PyCall *call);
bool work_looks_like_sql(Str text);
void work_add_sql(Reading *reading, TaskDraft *task, const PyValue *text);

/* ---- shell.c ---- */

/* Adds the dbt commands of a script that starts in `folder`. */
void shell_read_script(Reading *reading, TaskDraft *task, Str script, Str folder);
/* A list of words as a script. */
Str shell_quote_words(Reading *reading, PyValue *words);
/* Adds the texts of `value`, which is one or a list, to one of a command's lists. False, with a
 * gap, if they are not known. */
bool shell_add_selection(Reading *reading, TaskDraft *task, StrVec *list, PyValue *value);
/* The folder of a dbt project, from a path in it or from whatever was made of one. */
Str shell_folder_of(PyValue *value);
