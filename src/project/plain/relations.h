/* relations.h - the steps of all files, gathered by the table that they concern.
 *
 * Invariant: the order of relations and of their events follows from paths and texts alone. */
#pragma once

#include "project/plain/steps.h"
#include "project/reader.h"

typedef struct {
    Str path;
    const FileContent *content; /* NULL if it could not be read */
    StepVec steps;
    Diag error;
    Str task_label; /* set if only tasks run it: the name of its bare queries */
} SqlFile;

typedef VEC(SqlFile) SqlFileVec;
typedef struct Relation Relation;
typedef VEC(Relation *) RelationVec;

/* The schema that a reading which would close a cycle is given, so that it means another table. */
#define EARLIER_SCHEMA "earlier_state"

/* What a mention refers to. */
typedef struct {
    Relation *relation; /* NULL for a table outside the project */
    Str schema;         /* to be written before the name, for it to mean that in any file */
    bool assumed;       /* its name is not the same, but only ends alike */
    /* The relation's events that follow in the same file; for LIKE, those that change columns. */
    size_t changes_ahead;
    bool is_cut; /* it would close a cycle, so it reads an unknown, earlier state of the relation */
    const Resource *outside; /* the relation of dbt's that a task's SQL means, or NULL */
} Link;

/* One step of one file. */
typedef struct {
    const SqlFile *file;
    const Step *step;
    Relation *relation; /* NULL if it only belongs to the file's script */
    Link target;
    Link *reads, *like;     /* one for each of the step's mentions */
    VEC(Link) behind_views; /* what it reads through views, and that has changes ahead */
} Event;

typedef VEC(const Event *) EventVec;

/* How far the search for cycles has come in a relation's readings. */
typedef struct {
    size_t event, read;
    bool on_path;
} Visit;

struct Relation {
    Resource resource;
    /* The files that create it come first, and each file's events are in their own order. */
    EventVec events;
    Diag clash;                 /* why its name does not say which query is meant */
    RelationVec feeders;        /* see feeders.c */
    const Resource *stands_for; /* the relation of dbt's that these statements write, or NULL */
    Visit visit;
    bool temporary, is_view;
    bool columns_begun;
    size_t changes_ahead, edits_ahead; /* only while they are counted */
};

typedef struct {
    RelationVec all;
    Map by_key;
    Map assumed;       /* other keys that are taken to mean a relation */
    VEC(Event) events; /* of every step, by file */
} Relations;

/* Gives each resource its names, key and place. */
Relations relations_gather(Arena *out, const Project *project, const SqlFileVec *files);

/* Makes the names in `assumed` lead to their relations, once the project is finished. */
void relations_index_assumed(Arena *out, const Relations *relations, Project *project);

/* Finds the statements that read a relation before their own file has finished changing it. */
void relations_count_changes_ahead(Arena *out, const Relations *relations);

void relations_find_feeders(Arena *out, const Relations *relations);
/* Of the statements of its feeders, and of all that those depend on. */
Hash relation_hash_feeders(const Relation *relation);

/* Sets `declared`, unless the relation's one defining query gives all its columns. */
void relation_declare_columns(Arena *out, Relation *relation);
/* Sets all the rest of its resource. */
void relation_describe(Arena *out, Project *project, Relation *relation);
const Rendering *relation_render(Arena *out, const Project *project, const Relation *relation);
