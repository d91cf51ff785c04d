/* survey.h - the one quick pass over every resource: render it twice and compare the tokens.
 *
 * Nothing is parsed here, except the ancestors whose columns a template asks for. */
#pragma once

#include "change/pair.h"

/* Sets each pair's renderings, same_text, doubt and inputs. */
void survey_pairs(Revisions *revisions);

/* Whether both rendered to the same tokens, or neither rendered. */
bool survey_same_tokens(Arena *scratch, const Dialect *dialect, const Variant *a, const Variant *b);
/* The variant with this label, or NULL. */
const Variant *survey_find_variant(const Rendering *rendering, Str label);
