/* page_data.h - what the viewer shows, as explain.json. viewer/data.js has its types.
 *
 * Each relation has only its own formulas, and the viewer composes them. Nodes and columns refer to
 * each other by position, and a member that would be empty is left out.
 * Invariant: the same project gives the same bytes. */
#pragma once

#include "graph/atlas.h"
#include "graph/glossary.h"
#include "graph/schedule.h"
#include "report/diff/diff_report.h"

typedef struct {
    const Graph *graph;
    const Atlas *atlas;
    const Schedule *schedule;
    const Glossary *glossary;
    const DiffReport *change; /* of this one project, whose head is `graph`; or NULL */
} PageSubject;

/* Analyses the whole graph. The result lives as long as `arena` and `pool`. */
PageSubject page_subject_make(Arena *arena, Pool *pool, Graph *graph);

/* Two JSON texts, each in parts that end between characters. */
typedef struct {
    StrVec outline; /* all that the first picture needs */
    StrVec details; /* a list with the rest of each node: descriptions, formulas and SQL */
} PageData;

/* Formats on the pool. The result lives as long as that and `out`. */
PageData page_data_write(Arena *out, Pool *pool, const PageSubject *subject,
                         const DiagVec *warnings);
/* The parts of explain.json, which is the outline with one more member, `details`. */
StrVec page_data_file(Arena *out, const PageData *data);
