/* text_edit.h - show what differs between two versions of a formula. */
#pragma once

#include "base/hash.h"
#include "report/document.h"

typedef struct {
    /* Long texts have their differences in STYLE_EDIT, and very long ones have stretches left out.
     */
    RunVec was, now;
    /* Of the differences alone. Two formulas that were edited alike have the same. */
    Hash signature;
} TextEdit;

/* Either text may be empty. The runs borrow from them. */
TextEdit text_edit_find(Arena *out, Str was, Str now);
/* The same for texts whose first `label` bytes are never left out. */
TextEdit text_edit_find_labelled(Arena *out, Str was, Str now, size_t label);
/* Adds a line for each side that has text, with the given labels. */
void text_edit_show(Document *document, const TextEdit *edit, const char *was, const char *now);
