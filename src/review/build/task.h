/* task.h - the building of one resource, on one connection. For review/build/ alone.
 *
 * Invariant: a function that returns false has set the node's status and reason.
 * Invariant: what the project wrote reaches the warehouse only past a check of guard.c. */
#pragma once

#include "base/buf.h"
#include "project/live.h"
#include "review/build/build.h"
#include "review/warehouse/platform.h"
#include "sql/script.h"
#include "sql/token.h"

/* What the tasks of one pass share. None of it changes while they run. */
typedef struct {
    const BuildPass *pass;
    const Scratch *scratch;
    const BuildResult *result; /* of its nodes, only `relation` may be read while others run */
    int64_t started_at;
    Str invocation_id;
} Site;

typedef struct {
    Arena *arena; /* lasts for this task */
    Worker *worker;
    const Site *site;
    const Project *project;
    const Resource *resource;
    const Data *config;
    BuildNode *node;

    Connection *connection;
    const Dialect *dialect;
    const Platform *platform;
    Str name; /* of the relation that it makes, as SQL */

    Live live;
    bool reads_own_past; /* while a table's query is rendered, `this` is the deployed table */
    bool is_in_hook, is_in_transaction;
    bool changed_session; /* so the next task needs another connection */
    StrVec temporaries;   /* the temporary tables that its templates made */
    StrVec work_tables;   /* as SQL; dropped when it ends */
    Map fixtures;         /* in a unit test, from an input's id to its RelationName */
} Task;

/* ---- task.c ---- */

void task_begin(Task *task);
void task_end(Task *task);

/* These keep the first reason given. The first is for what dbt would fail at too. */
bool task_fail(Task *task, const char *format, ...) PRINTF_LIKE(2, 3);
bool task_refuse(Task *task, const char *format, ...) PRINTF_LIKE(2, 3);
bool task_stop(Task *task, BuildStatus status, const Diag *why);

/* One statement of ours, which may hold pieces of the project's SQL. */
bool task_run(Task *task, Str sql);
#define RUN(task, ...) task_run((task), FILL((task)->arena, __VA_ARGS__))
/* The same for a query. It cannot write, where the warehouse can see to that. */
bool task_query(Task *task, Str sql, Rows *rows);
bool task_begin_transaction(Task *task);
bool task_commit(Task *task);

/* Where a ref to the resource leads in this task. False if that is the deployed relation. */
bool task_locate(const Task *task, const Resource *resource, RelationName *name);
bool task_describe(Task *task, RelationName name, StoredKind *kind, StoredColumnVec *columns);
bool task_columns(Task *task, RelationName name, StoredColumnVec *columns);
/* A name in the scratch schema that no other task has. */
RelationName task_work_name(Task *task, const char *purpose);
/* Makes such a table from a query. `columns` may be NULL. */
bool task_work_table(Task *task, const char *purpose, Str query, Str *name,
                     StoredColumnVec *columns);

Str task_quote(const Task *task, Str name);
Str task_relation(const Task *task, RelationName name);
/* A setting that is a piece of SQL, or a list of them, with the names in each moved. */
Str task_setting(Task *task, const char *key);
StrVec task_settings(Task *task, const char *key);
/* `pattern` once for each item, as its {item}, with `separator` between. */
Str task_each(const Task *task, const StrVec *items, const char *pattern, const char *separator);
StrVec task_quoted_names(const Task *task, const StoredColumnVec *columns);
const StoredColumn *task_find_column(const StoredColumnVec *columns, Str name);

/* ---- template.c ---- */

Live template_live(Task *task);
/* The resource's query, rendered, with the names in it moved. */
bool template_render_sql(Task *task, const Resource *resource, Str *sql, const Data **config);
bool template_render_text(Task *task, Str template, Str *text);

/* ---- guard.c ---- */

typedef enum {
    EFFECT_READS,
    EFFECT_TRANSACTION, /* begins or ends one */
    EFFECT_SESSION,
    EFFECT_OWN,    /* writes only to a temporary table, or in the scratch schema to no other's */
    EFFECT_OTHERS, /* writes to what another resource, or an earlier pass, built there */
    EFFECT_OUTSIDE,
    EFFECT_UNKNOWN,
} Effect;

/* `statement` was parsed from `text`. Notes a temporary table that it makes. */
Effect guard_effect(Task *task, Str text, const Statement *statement);
/* Refuses SQL that is several statements, or that writes besides what its first words say. */
bool guard_one_statement(Task *task, Str sql);
bool guard_is_word(Str sql, const Token *token, const char *words);

/* ---- rewrite.c ---- */

/* The keys of the dotted name at `token`. Returns the token after it. */
const Token *rewrite_read_name(const Task *task, Str sql, const Token *token, StrVec *keys);
/* The alias that a table needs if it has another name here and `next` gives it none. */
Str rewrite_alias(const Task *task, Str sql, const Token *next, Str old_name, Str new_name);
/* Moves the names that templates did not: those written out, or fixed when dbt parsed the project.
 * `is_setting` is for a hook or other config, where `this` may have been fixed so. */
Str rewrite_names(const Task *task, Str sql, bool is_setting);

/* ---- hooks.c ---- */

/* One statement of a hook, or of a query that its template runs. `rows` may be NULL. */
bool hooks_run_statement(Task *task, Str text, const Statement *statement, Rows *rows);
/* The pre-hooks and the header, and then a transaction is open. */
bool hooks_run_before(Task *task);
/* The post-hooks, and then it is committed. */
bool hooks_run_after(Task *task);

/* ---- contract.c ---- */

bool contract_is_enforced(const Task *task);
/* Whether the query has the contract's columns. True without a contract. */
bool contract_check_columns(Task *task, Str query);
/* An empty table with the contract's columns and constraints. If it is the warehouse that refuses,
 * only `error` is set. */
bool contract_create_table(Task *task, Diag *error);
/* Makes that table and fills it. */
bool contract_build(Task *task, Str query);
bool contract_check_foreign_keys(Task *task);

/* ---- start.c ---- */

/* Decides how an incremental model, a snapshot or a table that plain SQL only changes begins, and
 * unless that is START_FULL makes the clone or the copy. */
bool start_from_deployed(Task *task);

/* ---- reshape.c ---- */

bool reshape_add_column(Task *task, const StoredColumn *column);
/* Widens each text column of the task's relation that is longer in `incoming`. */
bool reshape_widen(Task *task, const StoredColumnVec *incoming);
/* Applies `on_schema_change`, and gives the columns that are to be written. */
bool reshape_for_increment(Task *task, const StoredColumnVec *incoming, StoredColumnVec *written);

/* ---- A file for each kind of resource ---- */

/* The task's relation as a table, under its contract, with its indexes. */
bool model_create_table(Task *task, Str query);
bool model_build(Task *task);
/* `incremental_strategy`, or the warehouse's default. */
Str incremental_strategy(const Platform *platform, const Resource *resource);
bool incremental_apply(Task *task, Str query);
bool microbatch_build(Task *task);
bool snapshot_build(Task *task);
bool seed_build(Task *task);
bool data_test_run(Task *task);
bool unit_test_run(Task *task);
bool plain_build(Task *task);
bool plain_supports(Arena *out, const Resource *resource, Diag *why);
