/* node.h - the plan: a query as one graph of row sources and expressions.
 *
 * A row source yields tuples, and each tuple assigns a row to some *row variables*. Each reading of
 * a table has a variable of its own. An expression is a function of such a tuple, so it needs no
 * projection to pass through: a CTE's column is simply its expression, shared by all who use it.
 * After grouping, a tuple is any one member of its group. An outer join leaves the variables of an
 * unmatched side absent, and a column of an absent row is NULL.
 *
 * Invariant: nodes are immutable and interned, so within a Plan equal structure is equal address.
 * Invariant: an expression whose value depends on other rows (an aggregate, a window, a random
 * draw) points to the rows it saw. It therefore means the same wherever it is inlined.
 * Invariant: within one tree of row sources, each row variable is introduced once.
 * Invariant: everything that can change a result is in `kind`, `op`, `id`, `name` or `args`. */
#pragma once

#include "base/hash.h"
#include "sql/functions.h"

/* Brackets list a node's `args`. "rows" is a row source and "row" a NODE_ROW. */
typedef enum {
    NODE_ROW,  /* a row variable: `id`. `name` is the table's key, for a reading of one */
    NODE_SITE, /* the identity of one choice that the engine makes freely: `id` */
    NODE_LIST, /* [items...] */

    EXPR_LITERAL,   /* `op` is a LiteralKind, `name` its value */
    EXPR_KEYWORD,   /* a date part or other word that is syntax: `name`, in lower case */
    EXPR_COLUMN,    /* [row]: the column of a table with the key `name` */
    EXPR_REST,      /* [row, hidden keywords...]: an open relation's unknown columns */
    EXPR_OUTPUT,    /* [row, inputs...]: column `name` of a source that is no table */
    EXPR_PARAMETER, /* a lambda's parameter: `name` is unique among the enclosing lambdas */
    EXPR_ERROR,     /* `name` did not resolve. Proves nothing */
    EXPR_EITHER,    /* [candidates...]: a bare name that exactly one of these open relations has */
    EXPR_FIRST_OF,  /* [candidates...]: a name that means the first of these that exists */
    EXPR_CALL,      /* [arguments..., modifiers...]: `name`, with `op` a CallSyntax */
    EXPR_MODIFIER,  /* [values...]: `op` is a Modifier */
    EXPR_SORT_KEY,  /* [value]: `op` holds SORT_ flags, with the dialect's defaults applied */
    EXPR_CAST,      /* [value]: to `type`, whose name is `name`; `op` is a CastKind */
    EXPR_AND,       /* [operands...] */
    EXPR_OR,        /* [operands...] */
    EXPR_NOT,       /* [operand]. NOT IN, NOT BETWEEN, IS NOT and NOT LIKE are spelled with it */
    EXPR_COMPARE,   /* [left, right]: `op` is a Comparison */
    EXPR_IS,        /* [operand]: `op` is LITERAL_NULL, LITERAL_TRUE or LITERAL_FALSE */
    EXPR_IN,        /* [operand, items...] */
    EXPR_BETWEEN,   /* [operand, low, high] */
    EXPR_CASE,      /* [when, then, when, then..., else]; a missing ELSE is NULL */
    EXPR_CASE_OF,   /* [operand, when, then..., else] */
    EXPR_AGGREGATE, /* [call, rows]: rows is the REL_GROUP whose groups it sums up */
    EXPR_GROUP_KEY, /* [key, rows]: a key under grouping sets, NULL in sets that lack it */
    EXPR_WINDOW,    /* [call, rows, partition list, order list, frame]; see Frame */
    EXPR_FRAME,     /* [start, end, exclusion]: `op` is a Frame */
    EXPR_DRAW,      /* [value, rows, site]: a volatile value, drawn once for each tuple of rows */
    EXPR_SUBQUERY,  /* [rows, column list, operand...]: `op` is a SubqueryKind */
    EXPR_IF_JOINED, /* [value, rows]: NULL where an outer join found none of these rows */
    EXPR_CHOICE,    /* [arms...]: a column of a set operation, one arm for each branch */
    EXPR_ARM,       /* [value, rows]: the value in the tuples that come from this branch */
    EXPR_VIA,       /* [value, row]: the value in the tuple that a REL_INSTANCE's row stands for */

    REL_ONE,       /* [row]: the single row of a query without FROM */
    REL_READ,      /* [row]: a reading of a table */
    REL_GENERATE,  /* [row, sources...]: a table function, UNNEST or VALUES; `name` tells which */
    REL_INSTANCE,  /* [row, rows]: one more reading of a CTE whose rows are already in use */
    REL_FILTER,    /* [rows, predicate]: `op` is a Clause */
    REL_JOIN,      /* [left, right, predicate]: `op` is a JoinKind. Right may refer to left */
    REL_GROUP,     /* [rows, key list, row]: `op` is a Grouping */
    REL_SORT,      /* [rows, order list]: an inner ORDER BY, which engines often keep */
    REL_PICK,      /* [rows, order list, key list]: DISTINCT ON */
    REL_LIMIT,     /* [rows, order list, limit, offset]: `op` holds LIMIT_ flags; NULL if absent */
    REL_UNION,     /* [branches...]: UNION ALL. UNION is a GROUP_UNION above it */
    REL_INTERSECT, /* [branch list, column list]: `op` is 1 for ALL; columns are EXPR_CHOICE */
    REL_EXCEPT,    /* the same; the first branch less the others */
    REL_RECURSIVE, /* [row, parts...]: each part is a list [rows, column list]; `op` is 1 for ALL */
    REL_WORKING,   /* [row, the recursion's row]: a recursive CTE reading itself */
    REL_OPAQUE,    /* [row, list of rows, list of values]: not modelled; `name` is its syntax */

    /* Only later stages make these. */
    EXPR_SORTED,  /* [rows]: the order of a REL_SORT or REL_UNION, relied on; see expand.h */
    EXPR_SAME,    /* [values...]: any one of several values that the rows force to be identical */
    EXPR_LOOKUP,  /* [value, optional list]: the value, after joins that match at most one row */
    REL_BLOCK,    /* [input list, conjunct list]: the product of the inputs, filtered */
    REL_OPTIONAL, /* [block]: as an input, a left join. The block's conjuncts are the ON */
    REL_FULL,     /* [list of two blocks, conjunct list] */
} NodeKind;

typedef enum {
    LITERAL_NULL,
    LITERAL_TRUE,
    LITERAL_FALSE,
    LITERAL_NUMBER, /* as spelled, since 1, 1.0 and 1e0 differ in type */
    LITERAL_STRING, /* decoded */
    LITERAL_OTHER,  /* bytes, a parameter and the like, spelled as SQL */
} LiteralKind;

/* How a call is printed. Constructs with no kind of their own are calls too. */
typedef enum {
    CALL_FUNCTION,
    CALL_INFIX,
    CALL_PREFIX,
    CALL_POSTFIX,
    CALL_FIELD,     /* [value, keyword]: value.keyword */
    CALL_SUBSCRIPT, /* [value, index...] */
    CALL_ARRAY,     /* [items...] */
    CALL_ROW,       /* [items...]: a tuple or a struct */
    CALL_LAMBDA,    /* [parameters..., body] */
    CALL_INTERVAL,  /* [amount, unit keyword] or [text] */
} CallSyntax;

/* A call's modifiers follow its arguments in this order. */
typedef enum {
    MODIFIER_NAMED, /* name => value. Stands among the arguments */
    MODIFIER_STAR,  /* count(*) */
    MODIFIER_DISTINCT,
    MODIFIER_IGNORE_NULLS,
    MODIFIER_ORDER_BY,     /* [sort keys...] */
    MODIFIER_WITHIN_GROUP, /* [sort keys...] */
    MODIFIER_OTHER,        /* `name` is its words, such as "limit" */
    MODIFIER_FILTER,       /* [predicate] */
} Modifier;

typedef enum { CAST_PLAIN, CAST_TRY, CAST_LITERAL /* date '2024-01-01' */ } CastKind;

typedef enum {
    COMPARE_EQ,
    COMPARE_NE,
    COMPARE_LT,
    COMPARE_LE,
    COMPARE_GT,
    COMPARE_GE,
    COMPARE_NOT_DISTINCT,
    COMPARE_DISTINCT,
} Comparison;

/* A bound is the keyword "unbounded preceding", "current row" or "unbounded following", or a
 * postfix call of "preceding" or "following". The exclusion is a keyword, empty for none. A window
 * that names no frame has FRAME_DEFAULT and no arguments. */
typedef enum { FRAME_DEFAULT, FRAME_ROWS, FRAME_RANGE, FRAME_GROUPS } Frame;

typedef enum {
    SUBQUERY_SCALAR,
    SUBQUERY_EXISTS, /* has no columns */
    SUBQUERY_IN,
    SUBQUERY_ANY, /* `name` is the operator */
    SUBQUERY_ALL,
    SUBQUERY_ARRAY, /* in the order of a REL_SORT or REL_LIMIT at the top of its rows */
} SubqueryKind;

typedef enum { CLAUSE_WHERE, CLAUSE_HAVING, CLAUSE_QUALIFY } Clause;

typedef enum {
    JOIN_CROSS, /* its predicate is TRUE */
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
    JOIN_OTHER, /* ASOF or POSITIONAL, by `name`. Either side may be absent */
} JoinKind;

typedef enum {
    GROUP_KEYS,  /* GROUP BY: no rows in, no rows out */
    GROUP_WHOLE, /* aggregates without GROUP BY: always one row */
    GROUP_SETS,  /* the key list holds one list for each grouping set, ROLLUP and CUBE expanded */
    GROUP_DISTINCT, /* the keys are the selected columns */
    GROUP_UNION,    /* the keys are the union's columns */
} Grouping;

enum { SORT_DESCENDING = 1 << 0, SORT_NULLS_FIRST = 1 << 1 };
enum { LIMIT_WITH_TIES = 1 << 0, LIMIT_PERCENT = 1 << 1 };

/* The `op` of a REL_INSTANCE and its EXPR_VIAs: whether the CTE may read an outer query's rows. */
enum { INSTANCE_CLOSED, INSTANCE_CORRELATED };

/* The slots of `args` that several kinds share. */
enum { ARG_VALUE = 0, ARG_SEEN = 1 };
enum { ARG_INPUT = 0, ARG_PREDICATE = 1, ARG_KEYS = 1, ARG_ORDER = 1 };
enum { JOIN_ARG_LEFT, JOIN_ARG_RIGHT, JOIN_ARG_ON };
enum { WINDOW_ARG_PARTITION = 2, WINDOW_ARG_ORDER, WINDOW_ARG_FRAME };
enum { SUBQUERY_ARG_ROWS, SUBQUERY_ARG_COLUMNS, SUBQUERY_ARG_OPERAND };
enum { GROUP_ARG_ROW = 2, PICK_ARG_KEYS = 2, LIMIT_ARG_COUNT = 2, LIMIT_ARG_OFFSET = 3 };

/* What a node is or holds anywhere below it. */
enum {
    HOLDS_ERROR = 1 << 0,
    HOLDS_DRAW = 1 << 1,
    HOLDS_CLOCK = 1 << 2,
    HOLDS_REST = 1 << 3,
    HOLDS_OPAQUE = 1 << 4,
    HOLDS_GUESS = 1 << 5, /* EXPR_EITHER or EXPR_FIRST_OF */
    HOLDS_SORT = 1 << 6,  /* or a union, whose branches often arrive in order */
    HOLDS_SITE = 1 << 7,
    HOLDS_SUBQUERY = 1 << 8,
    HOLDS_COLLATION = 1 << 9,
    HOLDS_RANDOM = 1 << 10, /* a built-in that is known to be volatile */
};

typedef struct Node Node;
typedef VEC(const Node *) NodeVec;

/* What a node is made from. */
typedef struct {
    NodeKind kind;
    uint8_t op;
    bool unordered; /* the order of `args` means nothing; only the normal form sets it */
    uint32_t id;
    Str name;         /* borrowed */
    const Type *type; /* declared, for a column, an output or a cast; follows from the rest */
    const Function *function; /* a call's table entry, NULL if unknown; follows from `name` */
} NodeHead;

struct Node {
    NodeHead head;
    uint32_t index; /* dense and in order of creation, so a node's is above its arguments' */
    uint32_t depth;
    uint32_t holds;
    uint32_t count;
    uint64_t row_bits; /* bit id % 64 of each row variable below: a quick "certainly not here" */
    uint64_t digest;   /* for interning */
    const Node *args[];
};

/* The nodes of one or more queries. One thread uses it at a time. */
typedef struct Plan Plan;

/* Walkers recurse, so the binder refuses a query that gets deeper than this. */
enum { PLAN_MOST_DEPTH = 50000 };

Plan *plan_new(Arena *arena, const Dialect *dialect);
Arena *plan_arena(const Plan *plan);
const Dialect *plan_dialect(const Plan *plan);
/* One more than the highest `index`. */
size_t plan_size(const Plan *plan);

const Node *node_make(Plan *plan, NodeHead head, const Node *const *args, size_t count);
/* NODE(plan, EXPR_COMPARE, COMPARE_EQ, left, right) */
#define NODE(plan, node_kind, node_op, ...)                                                        \
    node_make((plan), (NodeHead){.kind = (node_kind), .op = (node_op)},                            \
              (const Node *const[]){__VA_ARGS__},                                                  \
              sizeof((const Node *const[]){__VA_ARGS__}) / sizeof(const Node *))

const Node *node_new_row(Plan *plan, Str table_key);
const Node *node_new_site(Plan *plan);
const Node *node_list(Plan *plan, const Node *const *items, size_t count);
const Node *node_literal(Plan *plan, LiteralKind kind, Str value);
const Node *node_keyword(Plan *plan, Str word);
const Node *node_column(Plan *plan, const Node *row, Str key, const Type *type);
const Node *node_cast(Plan *plan, CastKind kind, const Node *value, const Type *type);
/* A list whose order means nothing. A set also drops repeated items. */
const Node *node_bag(Plan *plan, const NodeVec *items);
const Node *node_set(Plan *plan, const NodeVec *items);
/* Looks `name` up among the dialect's functions and operators. */
const Node *node_call(Plan *plan, CallSyntax syntax, Str name, const Node *const *args,
                      size_t count);
/* The same node with one argument replaced. */
const Node *node_with_arg(Plan *plan, const Node *node, size_t slot, const Node *arg);
/* The same node with one more argument at the end. */
const Node *node_append(Plan *plan, const Node *node, const Node *arg);
void nodevec_add_args(Plan *plan, NodeVec *nodes, const Node *node);

static inline NodeKind node_kind(const Node *node) {
    return node->head.kind;
}

static inline bool node_is(const Node *node, NodeKind kind, unsigned op) {
    return node->head.kind == kind && node->head.op == op;
}

bool node_has_modifier(const Node *call, Modifier modifier);

/* Whether it only says which tuple a value comes from, and hands that value on as it is. */
static inline bool node_passes_on(const Node *node) {
    NodeKind kind = node_kind(node);
    return kind == EXPR_VIA || kind == EXPR_IF_JOINED || kind == EXPR_CHOICE || kind == EXPR_ARM;
}

/* Whether it is a name with several candidates. */
static inline bool node_is_guess(const Node *node) {
    return node_kind(node) == EXPR_EITHER || node_kind(node) == EXPR_FIRST_OF;
}

static inline bool node_is_rows(const Node *node) {
    NodeKind kind = node_kind(node);
    return (kind >= REL_ONE && kind <= REL_OPAQUE) || kind >= REL_BLOCK;
}

/* The REL_GENERATE of a select list's set-returning calls, which run side by side in no order. */
static inline bool node_is_select_list(const Node *rows) {
    return node_kind(rows) == REL_GENERATE && str_is(rows->head.name, "select list");
}

/* The row variable that a row source introduces itself, or NULL. */
const Node *node_own_row(const Node *rows);

/* A value for each node, found in constant time. {0} is empty, and a missing value is NULL. */
typedef struct {
    struct NodeMapSlot {
        const Node *key;
        const void *value;
    } * slots;
    size_t len, cap;
} NodeMap;

const void *nodemap_get(const NodeMap *map, const Node *key);
void nodemap_put(Arena *arena, NodeMap *map, const Node *key, const void *value);
/* For a map used as a set. True if the node is new. */
bool nodemap_add(Arena *arena, NodeMap *map, const Node *key);

typedef enum { WALK_INTO, WALK_PAST, WALK_STOP } WalkStep;
typedef WalkStep NodeVisitor(void *context, const Node *node);
/* Visits each node that is not yet in `seen`, parents first. False if the visitor stopped. */
bool node_walk(Plan *plan, const Node *root, NodeMap *seen, NodeVisitor *visit, void *context);

typedef const Node *NodeMapper(void *context, const Node *node);
/* The same node with `map` applied to each argument. */
const Node *node_map_args(Plan *plan, const Node *node, NodeMapper *map, void *context);
/* Rewrites from the top. `replace` returns a node's replacement, or NULL to have its arguments
 * rewritten. `done` remembers results, so shared nodes stay shared; entries put there beforehand
 * are replacements too, and `replace` may then be NULL. */
const Node *node_rewrite(Plan *plan, const Node *root, NodeMap *done, NodeMapper *replace,
                         void *context);

/* Whether any node of this kind was made, so that a search for one may find it. */
bool plan_has_kind(const Plan *plan, NodeKind kind);
/* Where plan/infer.h remembers the types it has worked out. */
NodeMap *plan_types(Plan *plan);

/* Hashes of content alone, with no variable or site told from another of its table. They are worked
 * out when first asked for, and remembered. */
Hash node_hash(Plan *plan, const Node *node);
/* The same, leaving out the arguments. */
Hash node_hash_head(Plan *plan, const Node *node);

/* Extends the hash of a node's arguments by the next. */
static inline Hash node_hash_argument(const Node *node, Hash so_far, Hash argument) {
    return node->head.unordered ? hash_add(so_far, argument) : hash_mix(so_far, argument);
}

/* A subquery's own variables get fixed identities, which are part of their content. */
enum { CLOSED_VARIABLE = 1 << 30 };

static inline bool variable_is_closed(const Node *row) {
    return (row->head.id & CLOSED_VARIABLE) != 0;
}
