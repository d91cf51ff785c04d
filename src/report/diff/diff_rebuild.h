/* diff_rebuild.h - the section of a report that says what to run. */
#pragma once

#include "report/diff/diff_report.h"

/* With why each relation is in the set. */
void diff_rebuild_add(Document *document, const DiffReport *report, const Diff *diff);
/* With only what the policy added to it. */
void diff_rebuild_add_for_gate(Document *document, const DiffReport *report, const Diff *diff);
/* Quoted where a shell needs it. */
Str diff_rebuild_shell_words(Arena *out, const StrVec *words);
