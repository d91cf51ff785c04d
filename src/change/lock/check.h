/* check.h - which pins of a lockfile no longer hold, and how.
 *
 * Invariant: a pin passes only if a fingerprint proves it. One that cannot be recomputed fails. */
#pragma once

#include "change/lock/reads.h"
#include "change/lock/words.h"
#include "repo/log.h"

enum {
    PIN_REMOVED = 1 << 0,
    PIN_UNKNOWN = 1 << 1, /* it cannot be recomputed */
    PIN_FORMULA = 1 << 2,
    PIN_CONDITIONS = 1 << 3,
    PIN_SOURCES = 1 << 4,
    PIN_CHECKSUM = 1 << 5,
    PIN_MEANING = 1 << 6, /* the fingerprint differs, and no words show how */
    PIN_TYPE = 1 << 7,
    PIN_DEFINITION = 1 << 8,
    PIN_REASON_COUNT = 9,
    PIN_DATA = PIN_TYPE - 1, /* those that a fingerprint decides */
};

typedef struct {
    Str term, field;
    Str was, now; /* empty where it is not set */
} TermEdit;

typedef VEC(TermEdit) TermEditVec;

/* An edit to one model's own SQL: to a column's formula, or else to its rows. */
typedef struct {
    Str relation, column;
    Str was, now;
    WordsChange conditions;
} StepEdit;

typedef VEC(StepEdit) StepEditVec;

typedef struct {
    CommitInfo commit;
    StepEditVec edits;
} Culprit;

typedef struct {
    const Pin *locked;
    const Pin *now;           /* NULL if it is removed */
    const Resource *relation; /* NULL for a table outside the project */
    Str table_key;
    unsigned reasons; /* PIN_ flags */
    Diag why;         /* for PIN_UNKNOWN */
    RowsChange rows;
    WordsChange sources;
    TermEditVec terms;
    /* These are set by lock_check and blame_pins. */
    StrVec readers;
    VEC(Culprit) culprits; /* oldest first */
} PinFailure;

typedef VEC(PinFailure) PinFailureVec;

/* A difference that fails no check, and that `lock` brings up to date. */
typedef struct {
    Str column, text;
} PinNote;

typedef VEC(PinNote) PinNoteVec;

typedef struct {
    size_t pin_count;
    int64_t locked_form; /* if it is not MEANING_FORM_VERSION, no pin was checked */
    PinFailureVec failures;
    PinNoteVec notes;
    StrVec unpinned; /* columns that are read and have no pin */
    StrVec gained;   /* those of them that change a reader, if their table did not have them */
    RefusalVec refusals;
} LockCheck;

LockCheck lock_check(const Pinner *pinner, const Lockfile *lockfile);

static inline bool lock_check_passes(const LockCheck *check) {
    return check->locked_form == MEANING_FORM_VERSION && check->failures.len == 0 &&
           check->gained.len == 0;
}

/* The failures among groups that have their relations, in the same order. `notes` may be NULL. */
PinFailureVec check_groups(const Pinner *pinner, PinGroupVec *groups, PinNoteVec *notes);
/* The reasons for which a pin fails although its fingerprint holds. `edits` may be NULL. */
unsigned check_labels(Arena *out, const Pin *locked, const Pin *now, TermEditVec *edits,
                      PinNoteVec *notes);
/* As JSON has it: "formula". */
const char *check_reason_id(unsigned reason);
