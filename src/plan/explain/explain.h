/* explain.h - say a query in words that its author knows: formulas and labelled conditions.
 *
 * Invariant: nothing here proves anything. A list of formulas and a bag of conditions is a good
 * explanation and an unsound proof, so verdicts come from fingerprints alone. */
#pragma once

#include "plan/compare.h"
#include "plan/normal/normal.h"
#include "plan/numbering.h"
#include "plan/wording.h"

typedef struct {
    Str table;  /* its plain name, or its full one where two tables share that */
    Str number; /* "#2" or "#2/1"; empty if the table is read once */
    /* The query names the table once, in a CTE that it reads several times. */
    bool is_copy;
} ReadingName;

typedef struct {
    Plan *plan;
    Norm *norm;
    const Query *query;
    const Expansion *expansion;
    Labelling labelling; /* the readings' numbers */
    NodeMap names;       /* a reading's row to its ReadingName */
    NodeMap sources;     /* a row, or a column of INTERSECT or EXCEPT, to its row source */
    NodeMap formulas;
    /* While this is unset, a copy shows its number only in a text that names another copy too. */
    bool numbers_copies;
} Explainer;

/* formula.c */

/* An expression apart from the rows that it is computed over, in normal form. */
const Node *explain_formula(Explainer *e, const Node *expr);
/* Whether an EXPR_IF_JOINED makes any difference to its value. */
bool explain_needs_guard(Explainer *e, const Node *if_joined);

/* print.c */

/* Shared steps of a very large formula are named, and a huge one ends in EXPLAIN_CUT. */
Str explain_print(Arena *out, Explainer *e, const Node *node);
/* The same text, with its spans. All is in the plan's arena. */
Wording explain_word(Explainer *e, const Node *node);
#define EXPLAIN_CUT " \xE2\x80\xA6"

/* conditions.c */

typedef enum {
    MENTION_CLAUSE,  /* a condition as written */
    MENTION_READING, /* that a table is read, unless a join's condition already shows that */
    MENTION_DETAIL,  /* shown only if nothing else differs */
} MentionKind;

/* Something that decides which rows a query has. */
typedef struct {
    MentionKind kind;
    Str label;          /* "WHERE" */
    Str place;          /* the label, less whatever makes no difference: an inner ON is a WHERE */
    Str steps;          /* the windows and limits that see its result: "WINDOW, LIMIT" */
    Str prefix;         /* text before `shown` */
    const Node *shown;  /* may be NULL */
    const Node *joined; /* a reading to name in the label; may be NULL */
    const Node *meaning;
    bool is_join;
    const Node *applied_by; /* the filter or join, if `shown` is part of its predicate */
} Mention;

typedef VEC(Mention) MentionVec;

MentionVec explain_mentions(Explainer *e);
/* A key that mentions share if they differ only in which readings they name. */
Str explain_look(const Explainer *e, const Mention *mention);
Condition explain_condition(Arena *out, Explainer *e, const Mention *mention);
Str explain_label(Arena *out, Explainer *e, const Mention *mention);

/* readings.c */

/* Numbers and names the readings of one query, or of two so that like readings get like names.
 * `roots` holds, for each, the meanings of its conditions and columns. */
void explain_name_readings(Explainer *explainers, const RootVec *roots, size_t side_count);

/* difference.c */

/* The conditions that only the first side has, and those that only the second has. If
 * `must_differ`, at least one is found. */
void explain_difference(Arena *out, Explainer explainers[2], const MentionVec mentions[2],
                        bool must_differ, ConditionVec *removed, ConditionVec *added);
