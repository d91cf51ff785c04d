/* subject.h - one node of the graph, as a question and its answer name it.
 *
 * Invariant: ids and kinds are those of graph.json. */
#pragma once

#include "graph/ask/inquiry.h"

typedef enum {
    KIND_SOURCE,
    KIND_SEED,
    KIND_TABLE,
    KIND_MODEL,
    KIND_SNAPSHOT,
    KIND_COLUMN,
    KIND_TEST,
    KIND_EXPOSURE,
    KIND_SCRIPT,
    KIND_DAG,
    KIND_TASK,
    KIND_TERM,
    KIND_COUNT,
} Kind;

/* A set of kinds. */
#define KIND_BIT(kind) (1U << (kind))
enum { ALL_KINDS = KIND_BIT(KIND_COUNT) - 1 };

typedef struct {
    Kind kind;
    Str id;
    Str name;  /* plain: "amount" */
    Str label; /* for people, and to ask by: "orders.amount", "raw.orders", "daily.load" */
    Place place;
    Str description;

    /* Of a column, these are its relation's. A table outside the project has no resource. */
    const Resource *resource;
    Str table_key;
    Str column;        /* its key */
    uint32_t position; /* among the DAGs, the tasks or the terms */
} Subject;

typedef VEC(Subject) SubjectVec;

/* "model", "column". */
const char *kind_name(Kind kind);
/* By its name or that name's plural, in any case. KIND_COUNT if there is none. */
Kind kind_named(Str name);
Kind kind_of_resource(const Resource *resource);

/* For people: a `?` stands for each placeholder, and leading parts that are only that are cut. */
Str subject_table_name(Arena *out, Str table_key);

Subject subject_of_resource(const Inquiry *inquiry, const Resource *resource);
/* The resource or, if it is NULL, the table outside the project. Where a cycle of plain SQL reads
 * an earlier state of a relation, that is the relation. */
Subject subject_of_relation(const Inquiry *inquiry, const Resource *resource, Str table_key);
/* `schema` may be NULL. It says how the column is spelled. */
Subject subject_of_column(const Inquiry *inquiry, const Subject *relation, const Schema *schema,
                          Str key);
Subject subject_of_dag(const Inquiry *inquiry, uint32_t position);
Subject subject_of_task(const Inquiry *inquiry, uint32_t position);
Subject subject_of_term(const Inquiry *inquiry, uint32_t position);
/* The columns and relations that the term at this position is bound to. */
SubjectVec subject_bindings(const Inquiry *inquiry, uint32_t position);
/* The DAGs, tasks and terms. */
void subject_add_others(const Inquiry *inquiry, SubjectVec *subjects);

static inline bool subject_is_relation(const Subject *subject) {
    return subject->kind < KIND_COLUMN;
}

/* The relation of a column, or else the subject itself. */
Subject subject_whole(const Inquiry *inquiry, const Subject *subject);
