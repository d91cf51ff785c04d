/* rules.h - put exclusions and tolerances to work, and point out those that name nothing. */
#pragma once

#include "review/review.h"

/* Between the two steps of a comparison. */
void rules_apply(const Review *review, const RuleVec *rules, DataDiff *data);

void rules_warn_of_unknown_models(Review *review);
/* After the comparisons, since only the warehouse knows every column. */
void rules_warn_of_unknown_columns(Review *review);
