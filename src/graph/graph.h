/* graph.h - a project's SQL, analysed on demand and in dependency order.
 *
 * Invariant: each resource is analysed at most once, and any thread may ask. */
#pragma once

#include "plan/lineage.h"
#include "project/project.h"

typedef struct Graph Graph;

typedef struct {
    const Rendering *rendering; /* NULL for a resource without SQL */
    const Schema *schema;       /* never NULL; open where it is not known */
    /* Of all variants together, with one entry for each column of `schema`. Each Table's `owner`
     * is its Resource, or NULL for a table outside the project. */
    Lineage lineage;
    bool reads_anything; /* not understood, so it may depend on any column of any parent */
    /* Empty if it was rendered, parsed and bound. Places are in the user's file. */
    RefusalVec refusals;
    Diag flaw;             /* the first error in any variant, whether or not it is a refusal */
    bool lists_all_tables; /* every variant that rendered was parsed */

    TableVec tables;    /* all that its text names, needed or not, but not itself */
    TableVec starred;   /* those whose list of columns a star expands */
    ColumnRefVec named; /* columns that its text names, needed or not; may repeat */
    bool reads_itself;  /* its own earlier rows, as an incremental model does */
    bool uneven;        /* a variant has a column that `schema` lacks */
    bool varies;    /* it draws at random, reads the clock or holds syntax that is not modelled */
    size_t choices; /* limits, windows and the like, where the engine may break ties freely */
    /* What comes out differently each time that it is built, such as a key from uuid(). */
    bool random_rows;
    StrVec random_columns; /* keys */
} Analysis;

Graph *graph_new(Arena *arena, const Project *project);
/* The same, for another revision of `similar`'s project. Renderings and schemas are taken from
 * there where their inputs are the same. */
Graph *graph_new_like(Arena *arena, const Project *project, Graph *similar);
const Project *graph_project(const Graph *graph);

/* Its SQL, or NULL if it has none. Analyses only the ancestors that its template asks about. */
const Rendering *graph_render(Graph *graph, const Resource *resource, Worker *worker);
/* The schema that graph_analyse gives, often for less work. */
const Schema *graph_schema(Graph *graph, const Resource *resource, Worker *worker);

/* Analyses whichever of its ancestors it needs first. The result lives as long as the pool. */
const Analysis *graph_analyse(Graph *graph, const Resource *resource, Worker *worker);
/* Sees each binding of SQL while its plan still exists, on the thread that made it. */
struct BoundSql;
typedef void GraphWatcher(void *context, const struct BoundSql *binding, const Analysis *analysis,
                          Worker *worker);
/* Only while nothing is being analysed. NULL ends the watch. */
void graph_watch(Graph *graph, GraphWatcher *watcher, void *context);
/* NULL if it has not been analysed. */
const Analysis *graph_analysis(const Graph *graph, const Resource *resource);

const ResourceVec *graph_children(const Graph *graph, const Resource *resource);
