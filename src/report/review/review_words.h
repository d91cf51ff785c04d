/* review_words.h - what a review's reports have in common: codes, counts and sentences. */
#pragma once

#include "report/common.h"
#include "review/review.h"

/* Scripts match on these, so none ever changes. NULL for REVIEW_NO_ERROR. */
const char *review_error_code(ReviewError error);
const char *review_status_id(ReviewStatus status);
const char *review_standing_id(Standing standing);
const char *review_finding_id(const ReviewFinding *finding);
const char *review_start_id(BuildStart start);
/* "passed", "warned", "failed", "error", "not_run" or "planned". */
const char *review_test_id(const Review *review, const ReviewTest *test);
int review_exit_code(const Review *review);

typedef struct {
    size_t by_standing[STANDING_FINDING + 1];
    size_t changed, removed, built, compared, drift;
} ReviewSummary;

ReviewSummary review_summary(const Review *review);

typedef struct {
    size_t planned, passed, warned, failed, not_run, unaffected;
} TestSummary;

TestSummary review_test_summary(const Review *review, ResourceKind kind);

/* The nodes that existed at the base and have no table in the target. */
StrVec review_missing_tables(Arena *out, const Review *review);
/* Those with a difference that no change explains. */
StrVec review_drifted(Arena *out, const Review *review);

/* One line of "What changed". */
typedef struct {
    Str name, id, path;
    ResourceKind kind;
    bool is_task;
    const char *status;     /* "added", "removed" or "modified" */
    const ReviewNode *node; /* NULL for a test or an exposure, and for what was removed */
    Str what;               /* may be empty */
} ChangedItem;

typedef VEC(ChangedItem) ChangedItemVec;

ChangedItemVec review_changed_items(Arena *out, const Review *review);

/* "1,200 rows". */
Str review_count(Arena *out, int64_t count, const char *noun);

/* ---- review_sentences.c ---- */

/* What follows the name of the node, or of its column. */
Str review_finding_message(Arena *out, const Review *review, const ReviewFinding *finding);
/* "the formula of stg_payments.amount changed". */
Str review_cause_message(Arena *out, const ReviewCause *cause);
StrVec review_column_names(Arena *out, const ComparedColumnVec *columns);
/* What a reader must know of how a node was built and compared, as sentences without a subject. */
StrVec review_node_notes(Arena *out, const Review *review, const ReviewNode *node);
