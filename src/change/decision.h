/* decision.h - what is known of one relation while its verdict is in the making. */
#pragma once

#include "change/contrast.h"
#include "change/delta.h"
#include "change/settings_diff.h"

typedef struct {
    Revisions *revisions;
    Pair *pair;
    Worker *worker;
    Arena *out;

    const Pair *differing; /* an input whose data or columns differ */
    const Pair *reshaped;  /* one whose name, columns or types do */
    const Pair *routine;   /* a script that it relies on, and that changed */
    Recheck recheck;

    SettingsDiff settings;
    RelationDiff diff;
    bool assumes_names; /* see QueryChange */
    bool refused;       /* its own change is not known */
    Arrival arrival;
} Decision;

/* Looks at the pair's inputs, of which the earlier ones must be decided. */
Decision decision_begin(Revisions *revisions, Pair *pair, Worker *worker);

/* Records a refusal, without holding it against the relation's own change. */
void decision_add_refusal(Decision *decision, Diag why);
/* Makes the relation indeterminate, unless `why` is no error. */
void decision_refuse(Decision *decision, const Diag *why);
void decision_refuse_analysis(Decision *decision, const Analysis *analysis);
void decision_take_broken(Decision *decision, const Contrast *contrast);

const Schema *decision_schema(const Decision *decision, Side side);
bool decision_has_own_change(const Decision *decision);
/* Its only fault is a ref to what the change took away. */
bool decision_is_orphaned(const Decision *decision);
