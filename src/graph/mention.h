/* mention.h - find, without parsing it, the relations and routines that SQL names without a ref.
 *
 * Invariant: no name is missed, though a like-named CTE or column may be taken for one. */
#pragma once

#include "project/project.h"

/* The names to look for. {0} has none. */
typedef struct {
    Map by_word;               /* the last word of each, in lower case */
    uint64_t lengths[32 * 16]; /* of those, by their outer letters: a quick "certainly not" */
} MentionIndex;

/* `owner` is what a scan reports for the name. `schema` may be empty. */
void mention_add_name(Arena *arena, MentionIndex *index, const Project *project, Str schema,
                      Str name, void *owner);
/* For a relation or a routine. Any other resource has no name in SQL. */
void mention_add_resource(Arena *arena, MentionIndex *index, const Project *project,
                          const Resource *resource, void *owner);

typedef void MentionFound(void *context, void *owner);
/* Reports each name as often as `sql` may have it. */
void mention_scan(const MentionIndex *index, Str sql, MentionFound *found, void *context);

/* A closer look, for SQL that is not analysed: whether the name stands where a table can. */
bool mention_is_table(Arena *scratch, const Dialect *dialect, const StrVec *texts,
                      const Resource *relation);
/* Moves `rest` past its next run of name characters, which it returns. Empty at the end. */
Str mention_next_word(Str *rest);
