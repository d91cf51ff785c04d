/* doubt.h - values that the host does not really know.
 *
 * A guess is a concrete value with a doubt. An unknown has only the doubt.
 *
 * Invariant: whatever is computed from a doubtful value is doubtful, and its doubt's hash covers
 * the operation and every operand. Equal hashes mean the same function of the same sources.
 * Invariant: a hash depends on neither the guessed values nor how guesses are printed.
 * One thing is taken on trust: `+` joins a guess that is a string as text.
 * Invariant: a doubt affects a render only by reaching the output, a decision, an approximation
 * or a native that sees doubt. The host hears of the first three: see JinjaHost. */
#pragma once

#include "base/hash.h"
#include "jinja/value.h"

struct JinjaDoubt {
    Str text; /* such as "target.name == 'prod'"; cut when long */
    Hash hash;
    /* The rest is private. */
    const struct JinjaSplice *splice; /* for known text with doubtful pieces in it */
    const JinjaDoubt *opposite;       /* for `not x`, the doubt of x */
    bool needs_parentheses;
};

/* A source of doubt, identified by `text`, which is copied. */
const JinjaDoubt *jinja_doubt(Jinja *jinja, Str text);
/* The doubt of the call `function(args)`, whether or not any argument is doubtful. */
const JinjaDoubt *jinja_doubt_of_call(Jinja *jinja, Str function, const JinjaArgs *args);
/* The doubt of `value`, or of what it holds at any depth. NULL if it is all certain. */
const JinjaDoubt *jinja_doubt_in(Jinja *jinja, JinjaValue value);
/* Whether `value` is, or holds at any depth, an unknown. */
bool jinja_holds_unknown(Jinja *jinja, JinjaValue value);

#define JINJA_PLACEHOLDER_PREFIX "unknown_"
enum { JINJA_PLACEHOLDER_DIGITS = 16 };

/* The word that stands for the doubt in output: the prefix, and hex digits in lower case. */
Str jinja_placeholder(Arena *out, const JinjaDoubt *doubt);

/* `doubt` must come from this render. */
static inline JinjaValue jinja_guess(JinjaValue value, const JinjaDoubt *doubt) {
    value.doubt = doubt;
    return value;
}

static inline JinjaValue jinja_unknown(const JinjaDoubt *doubt) {
    return (JinjaValue){.kind = JINJA_UNKNOWN, .doubt = doubt};
}
