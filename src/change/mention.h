/* mention.h - find, without parsing it, the relations and routines that SQL names without a ref.
 *
 * Invariant: no name is missed, though a like-named CTE or column may be taken for one. */
#pragma once

#include "change/pair.h"

/* The names of both revisions, for mention_add_inputs. */
Map mention_index(const Revisions *revisions);
/* Adds to the pair's inputs all that `sql` may name. */
void mention_add_inputs(Arena *out, const Map *names, Pair *pair, Str sql);
/* A closer look, for SQL that is not analysed: whether the name stands where a table can. */
bool mention_is_table(Arena *scratch, const Dialect *dialect, const StrVec *texts,
                      const Resource *relation);
/* Moves `rest` past its next run of name characters, which it returns. Empty at the end. */
Str mention_next_word(Str *rest);
