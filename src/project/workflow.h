/* workflow.h - what a repository's orchestrators run, as their files say it.
 *
 * Invariant: it follows from the repository's files alone, so every project in one revision shares
 * it. Names of models and tables are still text here; graph/schedule.h resolves them.
 * Invariant: a task that is not resolved has a warning. */
#pragma once

#include "base/positions.h"
#include "project/resource.h"

/* An Airflow DAG, or a Dagster job, sensor or group of assets. */
typedef struct Dag {
    Str id, name;
    Str orchestrator; /* "airflow" or "dagster" */
    Str noun;         /* "DAG", "job", "sensor" or "asset group" */
    Str description, timetable;
    Place place;
    PositionVec tasks; /* a job's assets are also in their own groups */
} Dag;

typedef struct {
    Str verb; /* "build", "run", "test", "seed" or "snapshot" */
    StrVec select, exclude;
    StrVec within; /* if there are any, it selects only among what these do */
    Str selector;  /* a name in selectors.yml */
    StrVec resource_types, excluded_types;
    Str indirect_selection;
    Str folder;  /* the project's, as written; may be empty */
    Str project; /* the folder in the repository that this is taken to mean */
} DbtCommand;

typedef struct {
    Place place; /* of its first line */
    Str text;
    bool is_file; /* a whole file, with nothing filled in */
} TaskSql;

typedef struct {
    Str id, name;
    Str operator; /* "BashOperator", "@task", "@asset" */
    uint32_t dag;
    Place place;
    bool is_resolved; /* it surely exists under this name, and what it runs is known */
    PositionVec precedes;
    VEC(DbtCommand) commands;
    Hash dbt_words; /* of its dbt commands as written, resolved or not */
    VEC(TaskSql) sql;
    /* Tables that it is said to read and write: "raw.orders", or an asset's key, "raw/orders". */
    StrVec inlets, outlets;
} WorkflowTask;

typedef struct {
    Str path;
    Str orchestrator;
    Diag error; /* it does not parse, or ran into a limit */
} WorkflowFile;

typedef struct Workflows {
    VEC(Dag) dags;
    VEC(WorkflowTask) tasks;
    VEC(WorkflowFile) files; /* those that define something, or could not be read */
    DiagVec warnings;
} Workflows;

/* What one task's SQL, inlets and outlets mean in one project. */
typedef struct TaskTables {
    ResourceVec reads, writes;
    StrVec files;    /* as it runs them, repeats included; SQL in its own code goes by its name */
    Hash statements; /* of its SQL, without layout and comments; zero if it has none */
    Hash unanalysed; /* of those statements that belong to no relation */
} TaskTables;
