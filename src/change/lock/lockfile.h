/* lockfile.h - downwind.lock: what a project relies on upstream. docs/lock.md has the format.
 *
 * Invariant: only a pin's fingerprints decide whether its data is the same. Its words explain.
 * Invariant: writing what was read gives the same bytes, and a file is read whole or not at all. */
#pragma once

#include "change/meaning/meaning.h"

#define LOCK_FILE "downwind.lock"

enum { LOCK_FORMAT_VERSION = 1 };

/* How a relation on the way is read. Conditions above it decide other rows than those below. */
enum { READ_OPTIONAL = 1 << 0, READ_BEFORE_WINDOW = 1 << 1 };

typedef struct Stage Stage;

typedef struct {
    const Stage *stage;
    unsigned how; /* READ_ flags */
} StageInput;

/* The rows of one relation on the way to a pinned column, in words. Stages form no cycle. */
struct Stage {
    Str name;
    StrVec conditions; /* over source columns, sorted */
    Str checksum;      /* empty if it is no more than its SQL */
    VEC(StageInput) inputs;
    Hash content; /* of it and all above it; see stage_seal */
};

typedef struct {
    Str field, text;
} TermText;

typedef struct {
    Str name;
    Str version;          /* of its meaning, which its owner and its approval are no part of */
    VEC(TermText) fields; /* those that are set; see term_fields */
} PinnedTerm;

typedef struct {
    Str table;          /* as the project names it, without its default database */
    Str column;         /* a key, or MEANING_REST */
    Str id, repository; /* of what builds it; empty if nothing that is listed does */
    Str type;           /* empty if unknown */
    Str formula, sources;
    const Stage *rows; /* NULL if nothing builds it */
    VEC(PinnedTerm) terms;
    Str cut, unknown; /* the names in MeaningGaps */
    /* The two shortcuts are mixed with the composed one, so they vouch for no other. */
    Hash fingerprints[PROOF_COUNT];
} Pin;

typedef VEC(const Pin *) PinVec;

typedef struct {
    int64_t form; /* the MEANING_FORM_VERSION of its fingerprints */
    StrVec scope; /* the names that it is limited to; empty for the whole project */
    PinVec pins;  /* in the order of pin_compare, each column once */
} Lockfile;

/* The result borrows from `text`. The error is placed in `path`. */
bool lockfile_read(Arena *out, Str path, Str text, Lockfile *lockfile, Diag *error);
Str lockfile_write(Arena *out, const Lockfile *lockfile);

/* For qsort on a PinVec: by table, then by column. */
int pin_compare(const void *left, const void *right);
/* Where a reader depends on which columns a table has, their list is the type of the table's
 * MEANING_REST pin: "(id, amount)". */
bool pin_lists_columns(const Pin *pin);
/* "main.orders.amount". */
Str pin_name(Arena *out, const Pin *pin);
/* What accepts the changes to some pins of one table, quoted for a shell. */
Str lock_accept_command(Arena *out, const PinVec *pins);
/* Empty if the term does not set it. */
Str pinned_term_field(const PinnedTerm *term, const char *field);
/* Sets `content`, once its inputs have theirs. */
void stage_seal(Stage *stage);
/* 32 hexadecimal digits. */
Str lock_hex(Arena *out, Hash hash);
