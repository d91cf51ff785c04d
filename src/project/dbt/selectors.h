/* selectors.h - the shortest text that makes `dbt build --select` pick one resource, and no other.
 *
 * That depends on every name in the project, so it is worked out only for those who ask. */
#pragma once

#include "project/project.h"

/* For one thread. {scratch, project} is ready for use. */
typedef struct {
    Arena *scratch;
    const Project *project;
    Map words;    /* how many nodes each bare word picks; filled on first use */
    Map prefixes; /* the same for the dotted starts of fqns */
} Selectors;

/* What dbt cannot select, such as a hook or plain SQL, gives its name. */
Str selectors_text(Arena *out, Selectors *selectors, const Resource *resource);
