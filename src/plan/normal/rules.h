/* rules.h - what the files of the normal form share.
 *
 * Row sources go through two phases. An *open* block has had everything below it pulled up: inputs
 * flattened, filters merged. It can still merge into a larger one. Where nothing more can join it
 * (under a grouping, a limit, a window, a subquery or the result) it is *sealed*: its conjuncts
 * become facts, and expressions over it are *settled* with their help.
 *
 * A function named simplify_ takes a node whose arguments are normal, and returns a normal node. */
#pragma once

#include "plan/infer.h"
#include "plan/literals.h"
#include "plan/normal/normal.h"
#include "plan/numbering.h"

/* What sealing may do with a left join that matches at most one row; see lookups.c. */
typedef enum {
    LOOKUPS_STAY, /* expressions that are not settled here may refer to any input */
    LOOKUPS_MOVE, /* every expression over the block will be settled */
    /* Nothing counts the tuples or is settled, so any left join that is not needed can go. */
    LOOKUPS_UNCOUNTED,
} Lookups;

struct Norm {
    Plan *plan;
    Arena *arena;
    const Dialect *dialect;
    const Node *yes, *no, *null;
    NodeMap exprs, predicates, negations, blocks, groupings, duplicates_ignored, anchors;
    NodeMap heights;                       /* see subquery.c */
    NodeMap unmatched;                     /* a block to the Supposing that it is absent */
    NodeMap sealed[LOOKUPS_UNCOUNTED + 1]; /* by Lookups */
};

/* expr.c */

const Node *simplify(Norm *n, const Node *node);
/* For a normal node: replaces its arguments by other normal ones, and simplifies it again. */
const Node *simplify_mapped(Norm *n, const Node *node, NodeMapper *map, void *context);
const Node *norm_remember(Norm *n, NodeMap *memory, const Node *key, const Node *result);
/* Gives `normal` the arguments of `written` from `first` on, such as the marks of expand.h. */
const Node *norm_append_marks(Norm *n, const Node *normal, const Node *written, size_t first);
const Node *norm_args(Norm *n, const Node *node);
/* Whether the node is an expression that looks at other tuples, or at the make-up of its own. A
 * fact about the current tuple says nothing of what lies inside such a node. */
bool expr_is_sealed_off(const Node *node);

/* constants.c */

bool literal_integer(const Node *node, int64_t *value);
const Node *literal_from_integer(Norm *n, int64_t value);
/* 1_000 => 1000 and 1E3 => 1e3 */
const Node *literal_respell_number(Norm *n, const Node *number);
bool literal_is_non_null(const Node *node);
/* Whether two literals differ under any collation. */
bool literals_surely_differ(const Node *a, const Node *b);
/* The value of an operator on literals, or NULL. */
const Node *fold_call(Norm *n, const Node *call);

/* arithmetic.c */

/* NULL unless the call is a sum or a product that can be put in a fixed order. */
const Node *regroup_integers(Norm *n, const Node *call);

/* coercion.c */

bool expr_is_boolean(Norm *n, const Node *expr);
/* The same, for an operand of AND, OR or NOT. */
bool operand_is_boolean(Norm *n, const Node *operand);
bool expr_is_number(Norm *n, const Node *expr);
bool expr_is_double(Norm *n, const Node *expr);
/* Whether it is known to be a single value: no tuple, array or document. */
bool expr_is_plain(Norm *n, const Node *expr);
bool expr_is_exact_number(Norm *n, const Node *expr);
/* Whether the values can meet in one CASE, UNION or IN without any being converted. */
bool values_share_type(Norm *n, const NodeVec *values);
/* Whether it makes no difference in which groups the values are brought to their common type. */
bool values_regroup_safely(Norm *n, const NodeVec *values);
/* Whether their common type is known to depend on which of them comes first. */
bool values_order_matters(Norm *n, const NodeVec *values);
/* Whether equal values are known not to be identical, as 0.0 and -0.0 are not. */
bool expr_has_loose_equality(Norm *n, const Node *expr);
const Node *simplify_cast(Norm *n, const Node *cast);

/* boolean.c */

/* `kind` is EXPR_AND or EXPR_OR. */
const Node *logic_combine(Norm *n, NodeKind kind, const NodeVec *operands);
const Node *logic_pair(Norm *n, NodeKind kind, const Node *a, const Node *b);
const Node *logic_negate(Norm *n, const Node *operand);
/* Whether a boolean is never NULL. */
bool expr_is_two_valued(const Node *expr);
const Node *simplify_is(Norm *n, const Node *is);
/* Adds the conjuncts of a predicate. TRUE has none. */
void add_conjuncts(Norm *n, const Node *predicate, NodeVec *conjuncts);

/* bounds.c */

/* Takes and returns the set of operands of an AND or OR. */
const Node *bounds_merge(Norm *n, NodeKind kind, const Node *operands);

/* predicates.c */

/* Another expression that is TRUE exactly when this one is, or NULL. */
const Node *predicate_restate(Norm *n, const Node *expr);
/* For a predicate that says "p is not true", p. Else NULL. */
const Node *predicate_complement(Norm *n, const Node *predicate);

/* comparison.c */

/* Whether exactly one of <, = and > holds, unless one is NULL. */
bool values_are_ordered(Norm *n, const Node *left, const Node *right);
const Node *compare_values(Norm *n, Comparison op, const Node *left, const Node *right);
const Node *simplify_compare(Norm *n, const Node *compare);
/* NULL if the opposite comparison is not its negation. */
const Node *compare_negate(Norm *n, const Node *compare);
/* For `x = x` as a predicate. NULL if the node is no such thing. */
const Node *compare_with_itself(Norm *n, const Node *compare);
/* The value that a conjunct `x = <literal>` or `x IS NULL` leaves only one way to be, or NULL. */
const Node *conjunct_pins(Norm *n, const Node *conjunct, const Node **literal);

/* membership.c */

const Node *simplify_in(Norm *n, const Node *in);
const Node *simplify_between(Norm *n, const Node *between);

/* conditional.c */

const Node *simplify_case(Norm *n, const Node *node);
const Node *simplify_case_of(Norm *n, const Node *node);
/* For coalesce, nullif, if and their kin. NULL for any other call. */
const Node *simplify_conditional_call(Norm *n, const Node *call);

/* spellings.c */

/* A call of a function or an operator. */
const Node *call_named(Norm *n, Str name, const Node *const *args, size_t count);
/* The usual spelling of the call, not yet simplified, or NULL if it has that one. */
const Node *spelling_replace(Norm *n, const Node *call);

/* calls.c */

bool call_is(const Node *node, const char *name);
const Node *simplify_call(Norm *n, const Node *call);

/* caught.c */

bool call_catches_errors(const Node *node);
const Node *norm_caught(Norm *n, const Node *call);

/* aggregates.c */

const Node *simplify_aggregate_call(Norm *n, const Node *call);

/* nulls.c */

/* A supposition: these rows are absent, or this value is NULL. */
typedef struct {
    Norm *n;
    Variables absent;
    const Node *null_value;
    NodeMap is_null, rejects;
} Supposing;

/* Whether the expression is then certainly NULL. */
bool supposing_is_null(Supposing *s, const Node *expr);
/* Whether the predicate is then certainly not TRUE. */
bool supposing_rejects(Supposing *s, const Node *predicate);
/* Whether the block then certainly yields no such tuple. */
bool supposing_block_rejects(Supposing *s, const Node *block);
/* The set of variables of which at least one is present exactly when the rows are. */
const Node *rows_anchors(Norm *n, const Node *rows);
const Node *norm_if_joined(Norm *n, const Node *node);

/* block.c */

static inline const Node *block_inputs(const Node *block) {
    return block->args[0];
}

static inline const Node *block_conjuncts(const Node *block) {
    return block->args[1];
}

/* The input of a grouping or a limit, if each of its tuples is one of that input's. Else NULL. */
const Node *rows_picked_from(const Node *input);
const Node *block_make(Norm *n, const NodeVec *inputs, const NodeVec *conjuncts);
const Node *block_of(Norm *n, const Node *input);
/* Whether it is the one row of a query without FROM. */
bool block_is_single_row(const Node *block);
const Node *block_filter(Norm *n, const Node *block, const Node *predicate);
const Node *block_join(Norm *n, const Node *left, const Node *right);
const Node *block_left_join(Norm *n, const Node *left, const Node *right, const Node *predicate);

/* rows.c */

/* The open block of an expanded row source. */
const Node *norm_rows(Norm *n, const Node *rows);

/* seal.c */

typedef struct Sealed Sealed;

Sealed *block_seal(Norm *n, const Node *block, Lookups lookups);
/* The same, but the left joins that `kept` mentions stay. */
Sealed *block_seal_keeping(Norm *n, const Node *block, Lookups lookups, const Node *kept);
const Node *sealed_block(const Sealed *sealed);
/* Applies the facts. */
const Node *sealed_apply(Sealed *sealed, const Node *expr);
/* Applies the facts, and attaches the lookups that the expression needs. */
const Node *sealed_settle(Sealed *sealed, const Node *expr);
/* Settles the values in a call or a list, and keeps its own shape. */
const Node *sealed_settle_args(Sealed *sealed, const Node *node);
/* Drops each `x IS NOT NULL` that another conjunct implies. */
const Node *block_drop_implied(Norm *n, const Node *block);
/* Whether the rows are present in every tuple of the block. */
bool sealed_always_has(const Sealed *sealed, const Node *rows);

/* facts.c */

typedef struct {
    Norm *n;
    Variables present;
    NodeMap same_as; /* a value to the EXPR_SAME of its class */
    NodeMap applied;
    uint64_t bits;
} Facts;

/* Learns what holds in every tuple of the block, and returns its conjuncts in those terms. */
NodeVec facts_learn(Facts *facts, const Node *block);
const Node *facts_apply(Facts *facts, const Node *expr);
bool facts_have_any(const Facts *facts, const Node *anchors);

/* lookups.c */

typedef struct {
    const Node *optional;
    Variables variables;
} Lookup;

typedef VEC(Lookup) LookupVec;

/* Takes out of `inputs` the left joins that match at most one row and that nothing else needs. */
LookupVec lookups_take(Norm *n, Lookups mode, NodeVec *inputs, const Node *needed_by);
const Node *lookups_attach(Norm *n, const LookupVec *lookups, const Node *expr);

/* group.c */

/* What is the same throughout a group or a partition. */
typedef struct {
    Norm *n;
    Variables varying;
    NodeMap keys;
    const Sealed *sealed; /* may be NULL */
    NodeMap fixed;
} Partitioning;

Partitioning partitioning_of(Norm *n, const Node *block, const Node *keys);
bool partitioning_fixes(Partitioning *p, const Node *expr);
/* Returns the block without the conjuncts that keep or drop whole groups, and adds those. */
const Node *partitioning_split(Partitioning *p, const Node *block, NodeVec *whole);
/* The keys as a set, without those that the others determine. `block` is what was sealed. */
const Node *sealed_needed_keys(Norm *n, Sealed *sealed, const Node *block, const Node *keys);
const Node *norm_group(Norm *n, const Node *group);
const Node *norm_group_key(Norm *n, const Node *key);
const Node *norm_aggregate(Norm *n, const Node *aggregate);
/* A block with the same distinct tuples, for a reader that does not count them. */
const Node *block_ignore_duplicates(Norm *n, const Node *block);

/* window.c */

const Node *norm_window(Norm *n, const Node *window);
/* Settles an order list, and drops the keys that cannot break a tie. */
const Node *settle_order(Norm *n, Sealed *sealed, const Node *order, const Node *constant_keys);

/* setop.c */

const Node *union_make(Norm *n, const NodeVec *branches);
const Node *norm_set_operation(Norm *n, const Node *rows);
const Node *norm_choice(Norm *n, const Node *choice);
const Node *block_push_into_unions(Norm *n, const Node *block);
/* A formula over the columns of a union in the block, as one such column. */
const Node *formula_push_into_union(Norm *n, const Node *block, const Node *formula);

/* subquery.c */

const Node *norm_subquery(Norm *n, const Node *subquery);
const Node *subquery_exists(Norm *n, const Node *block);
/* For `x IN (...)` or `x > ANY (...)` as a predicate. */
const Node *subquery_in_as_exists(Norm *n, const Node *in);
