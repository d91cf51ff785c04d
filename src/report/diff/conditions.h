/* conditions.h - show how the conditions on a relation's rows changed. */
#pragma once

#include "change/diff.h"
#include "report/document.h"

/* Adds those that are gone and those that are new to the latest item. */
void conditions_add(Document *document, const RowsDiff *rows);
/* Equal where the same conditions came and went. */
Hash conditions_hash(const RowsDiff *rows);
/* Also equal where different conditions were edited alike. */
Hash conditions_hash_edits(Arena *scratch, const RowsDiff *rows);
