/* page_nodes.h - the entries of an atlas, as the page's `nodes` and `details`. */
#pragma once

#include "report/graph/page_data.h"

/* For each entry, how many columns come before its own. That numbers the columns. */
const size_t *page_first_columns(Arena *out, const Atlas *atlas);

/* Adds the items of `nodes` to the outline, and those of `details` to the details. */
void page_nodes_write(Arena *out, Pool *pool, const PageSubject *subject,
                      const size_t *first_columns, PageData *data);
