/* binder.h - what the files of the binder share.
 *
 * A query binds to a Relation. Its FROM clause binds to Ranges, one for each alias, and a Scope
 * makes those visible to expressions. Scopes are small values on the stack, searched inside out.
 *
 * Invariant: two queries that can differ in their result never bind to the same nodes. What is not
 * modelled becomes a call or a REL_OPAQUE that holds all it may depend on.
 * Invariant: no function here fails. It records a problem and returns something that holds an
 * EXPR_ERROR, which causes no further problems. */
#pragma once

#include "plan/bind.h"
#include "plan/bind/columns.h"
#include "plan/bind/rules.h"
#include "sql/ast.h"

typedef struct Select Select;
typedef struct Cte Cte;
typedef struct CteScope CteScope;

typedef struct {
    Plan *plan;
    Arena *arena;
    const Dialect *dialect;
    const BindRules *rules;
    const Catalog *catalog;
    Query *query;

    Map tables;         /* by key: what has been recorded of each in `query` */
    bool rereads_table; /* some table has more than one reading */
    Map looked_through; /* by key: the Cte that stands for a table */
    Map types;          /* by spelling: those of the casts so far */
    NodeMap noted;      /* values already searched for `named` */
    NodeMap outer_rows; /* row variables that an inner scope has read */
    Select *selecting;  /* the select whose FROM is being bound */
    size_t reads;       /* names resolved so far; it serves as a clock */
    size_t depth;
    size_t memory_at_start;
    NodeMap reread;       /* the rows of the CTEs that are read more than once */
    size_t reread_tables; /* the readings in those */
    BindProblem limit;    /* the limit that was passed, if any */
} Binder;

typedef struct {
    const Node *rows;
    Columns columns;
    AstSelectAs as;
} Relation;

/* One item of a FROM clause. */
typedef struct Range {
    Str name, key; /* its alias, or the last part of its name; may be empty */
    Columns columns;
    const Table *table;              /* if it reads one */
    const Node *row;                 /* for pseudo-columns */
    const AstNameVec *path;          /* as written, unless an alias hides it */
    Str full_name;                   /* the table's key, if there is a path */
    VEC(const struct Range *) inner; /* the ranges that its alias hides */
    const Column *offset;  /* of an UNNEST: one of `columns`, but no part of the element */
    const Node *element;   /* what the alias alone means, if that is not the row of `columns` */
    const Column *aliased; /* see RULE_ALIASED_SCALARS */
    NodeVec optional_in;   /* the sides of outer joins that it lies in, innermost first */
} Range;

typedef struct {
    const Node *rows;
    VEC(Range *) ranges;
    Columns columns;   /* what a star or a bare name sees */
    ColumnVec derived; /* those of `columns` that no range has, as after USING */
} From;

typedef struct Lambda {
    const struct Lambda *outer;
    const AstNameVec *names;
    const Node *parameters; /* a list */
} Lambda;

/* Which calls may return rows. */
typedef enum { SETS_NONE, SETS_KNOWN, SETS_ANY } Sets;

typedef struct Scope {
    const struct Scope *outer;
    CteScope *ctes;
    const From *from; /* may be NULL */
    Select *select;   /* NULL outside the clauses of a SELECT */
    const Node *rows; /* what an expression here is evaluated over; may be NULL */
    const Lambda *lambda;
    size_t lambda_depth; /* counts those of outer scopes too */
    AliasRule aliases;
    const struct Item *item; /* the select item being bound; it sees only earlier aliases */
    bool allows_aggregates, allows_windows;
    bool in_aggregate, in_unknown_call;
    Sets sets;
    StrVec *pivot_inputs; /* in a PIVOT, collects the keys that are read */
} Scope;

/* What an expression holds at its own query level. */
enum { ITEM_AGGREGATE = 1 << 0, ITEM_WINDOW = 1 << 1, ITEM_COLUMNS_CALL = 1 << 2 };

/* An entry of a select list, or one column of a star. It is bound when it is first needed. */
typedef struct Item {
    Column column; /* its value is NULL until then */
    const AstItem *syntax;
    size_t position; /* of the written entry */
    unsigned has;
    bool reads_columns;
    const Node *each;        /* what COLUMNS(...) stands for in this item */
    Columns *fields;         /* of `f(x).*`, once it is bound; until then it counts as a rest */
    struct Item *same_alias; /* the previous item of that name */
    /* A value that holds only in one clause, which could not see all that the item names. */
    const Node *trial;
    size_t trial_stage;
    bool trial_failed;
} Item;

struct Select {
    const AstSelect *syntax;
    From from;
    Item *written; /* one for each of syntax->items */
    VEC(Item *) outputs;
    size_t placed; /* how many outputs come before any rest */
    Map aliases;
    bool has_alias_index;
    const Node *level; /* of CONNECT BY */

    Scope stage; /* the scope of the clause being bound */
    size_t stage_number;
    bool in_from, in_keys;
    size_t guesses;          /* above 0 while binding an alias that an unknown column may hide */
    size_t aliases_withheld; /* how often the clause could not see an alias */

    const Node *ungrouped, *group, *windowed;
    bool aggregates;
    NodeMap keys;
    NodeMap key_draws; /* from a call in a key to its EXPR_DRAW */
    NodeMap marked;    /* by grouping_mark_keys */

    const Node *generator_row;
    NodeVec generators, unknown_calls;
    size_t last_read;  /* Binder.reads when a name last resolved here */
    size_t bare_reads; /* of its columns, outside unknown calls */
};

/* ---- binder.c: records and limits ---- */

BindProblem *binder_problem(Binder *b, uint32_t at, const char *format, ...) PRINTF_LIKE(3, 4);
/* Suggests the candidate nearest to `typed`, or else gives the advice. */
void binder_suggest(Binder *b, BindProblem *problem, Str typed, const StrVec *candidates,
                    const char *advice);
/* Gives up at a limit. The query is left with this one problem. */
void binder_stop(Binder *b, uint32_t at, const char *format, ...) PRINTF_LIKE(3, 4);
/* Whether binding has stopped at a limit. `newest`, which may be NULL, is checked for depth. */
bool binder_exhausted(Binder *b, uint32_t at, const Node *newest);
void binder_note_table(Binder *b, const Table *table, const Node *row);
void binder_note_star(Binder *b, const Range *range);
void binder_note_stars(Binder *b, const From *from);
/* Records the table column that a name with this value certainly refers to, if any. */
void binder_note_named(Binder *b, const Node *value);

static inline bool binder_has(const Binder *b, unsigned dialects) {
    return dialect_in(b->dialect, dialects);
}

static inline Str binder_key(Binder *b, AstName name) {
    return name.is_lower ? name.text
                         : dialect_column_key(b->arena, b->dialect, name.text, name.quoted);
}

/* ---- make.c: nodes ---- */

const Node *make_node(Binder *b, NodeKind kind, unsigned op, Str name, const NodeVec *args);
const Node *make_list(Binder *b, const NodeVec *items);
const Node *make_error(Binder *b, Str name);
const Node *make_constant(Binder *b, LiteralKind kind);
const Node *make_number(Binder *b, size_t number);
const Node *make_named(Binder *b, Str name, const Node *value);
const Node *make_modifier(Binder *b, Str words, const Node *value);
const Node *make_draw(Binder *b, const Scope *scope, const Node *value);
const Node *make_output(Binder *b, const Node *row, Str name, const Node *const *inputs,
                        size_t count);
/* "#1" for position 0. */
Str make_position_name(Binder *b, size_t position);
const Node *make_one_row(Binder *b);
const Node *make_cross_join(Binder *b, const Node *left, const Node *right);
const Node *make_generator(Binder *b, Str name, const Node *row, const NodeVec *sources);
const Node *make_opaque(Binder *b, Str name, const Node *input, const NodeVec *values);
/* A column's name as it shows in data, such as a struct's field or a label. */
Str make_spelling(const Binder *b, const Column *column);
/* Each column as a MODIFIER_NAMED, and each rest as a MODIFIER_OTHER. */
void make_fields(Binder *b, const Columns *columns, NodeVec *fields);
const Node *make_row(Binder *b, Str name, const Columns *columns);
Relation make_failed_relation(Binder *b);

/* MAKE_CALL(b, "name", argument, ...): a construct that is not a function of the dialect. */
#define MAKE_CALL(b, name, ...)                                                                    \
    node_call((b)->plan, CALL_FUNCTION, STR(name), (const Node *const[]){__VA_ARGS__},             \
              sizeof((const Node *const[]){__VA_ARGS__}) / sizeof(const Node *))

/* ---- names.c ---- */

/* NULL if the name means nothing here. With `is_optional` it need not be a column at all, so an
 * open relation is not taken to have it. `*column`, if given, is the known column or NULL. */
const Node *name_find(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                      bool is_optional, const Column **column);
/* The same, with a problem instead of NULL. */
const Node *name_bind(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                      const Column **column);
/* The range of this scope or an outer one that all these parts name, or NULL. */
const Range *name_find_range(Binder *b, const Scope *scope, const AstName *parts, size_t count,
                             const Scope **owner);
const Node *name_whole_row(Binder *b, const Range *range);
/* Records that `scope` reads a value of `owner`, which is it or an outer scope. */
void name_note_read(Binder *b, const Scope *scope, const Scope *owner, const Node *value);

/* ---- name_problems.c: each records a problem, and returns an EXPR_ERROR ---- */

/* `columns` lacks this name. */
const Node *name_missing(Binder *b, AstName name, const Columns *columns, Str owner);
const Node *name_missing_range(Binder *b, const Scope *scope, AstName name);
const Node *name_ambiguous(Binder *b, AstName written, const From *from, const Column *one,
                           const Column *other);

/* ---- survey.c ---- */

/* The ITEM_ flags of an expression, which may be NULL. */
unsigned expr_survey(Binder *b, const AstExpr *expr);
unsigned expr_survey_window(Binder *b, const AstWindow *window);
/* Its first call of COLUMNS(...) that is not unpacked, or NULL. */
const AstExpr *expr_find_columns_call(const AstExpr *expr);

/* ---- expr.c, intervals.c, subqueries.c, calls.c, windows.c, fields.c ---- */

const Node *expr_bind(Binder *b, const Scope *scope, const AstExpr *expr);
void expr_bind_all(Binder *b, const Scope *scope, const AstExprVec *exprs, NodeVec *values);
static inline bool expr_is_string(const AstExpr *expr) {
    return expr->kind == AST_LITERAL && expr->literal == AST_STRING;
}

/* A name that stands for a literal has that literal's default type; see plan/literals.h. `args`
 * were bound to the node's arguments from `slot` on. */
const Node *expr_keep_literal_types(Binder *b, const AstExprVec *args, const Node *node,
                                    size_t slot);
const Node *expr_sort_key(Binder *b, const AstOrder *order, const Node *value);
void expr_bind_order(Binder *b, const Scope *scope, const AstOrderVec *order, NodeVec *keys);
const Node *interval_bind(Binder *b, const Scope *scope, const AstExpr *expr);

const Node *subquery_bind(Binder *b, const Scope *scope, const AstExpr *expr);
/* Whether an operator is `x in (select ...)`, `x > all (select ...)` or one of their kin. */
bool subquery_is_compared(const AstExpr *expr);
const Node *subquery_bind_comparison(Binder *b, const Scope *scope, const AstExpr *expr);

const Node *call_bind(Binder *b, const Scope *scope, const AstExpr *expr);
/* The call alone, whatever kind of function it is. */
const Node *call_bind_plain(Binder *b, const Scope *scope, const AstExpr *expr);
/* Binds arguments. With `names_fields`, a bare column gives its name to its argument. */
void call_bind_arguments(Binder *b, const Scope *scope, const AstExprVec *args, bool names_fields,
                         NodeVec *values);
/* Wraps a value of which nothing is known: it may be volatile, aggregate or return rows. */
const Node *call_wrap_unknown(Binder *b, const Scope *scope, const AstExpr *expr,
                              const Node *value);
bool call_is_aggregate(Binder *b, const AstExpr *expr);
bool call_is_named(const AstExpr *expr, const char *name);

const Node *window_bind(Binder *b, const Scope *scope, const AstExpr *expr);
/* A table function's call, with the OVER that splits its input. */
const Node *window_bind_partitioning(Binder *b, const Scope *scope, const AstWindow *window,
                                     const Node *call);

const Node *field_of(Binder *b, const Node *value, Str key);
const Node *field_named(Binder *b, const Node *value, AstName name);
/* The element of an array that a generator's row stands for. */
const Node *field_element(Binder *b, const Node *row, const Node *array);
/* Adds a column for each field of a value, or a rest if they are unknown. Returns false, having
 * added nothing, if it certainly has no fields. */
bool field_expand(Binder *b, const Node *value, Columns *columns);

/* ---- from.c, joins.c, generators.c, pivots.c, opaque.c ---- */

/* `lateral` is `scope` together with the items to the left. */
From from_bind(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax);
/* One range under the item's alias. It takes over the columns. */
From from_one_range(Binder *b, const AstFrom *syntax, const Node *rows, Columns columns);
/* Applies a list of names such as `t (a, b)`. */
Columns from_rename(Binder *b, const Columns *columns, const AstNameVec *names);
/* The columns of a table whose rows are single values. */
Columns from_element_columns(Binder *b, const Node *element, AstName alias);
/* A scope inside `outer` that sees only `from`. */
Scope from_scope(const Scope *outer, const From *from);
/* Calls `change` once for each column that any name can reach. */
void from_each_column(const From *from, void (*change)(void *, Column *), void *context);

From join_bind(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax);

From generator_bind_function(Binder *b, const Scope *lateral, const AstFrom *syntax);
From generator_bind_array(Binder *b, const AstFrom *syntax, const Node *array);
/* Adds the columns of a select item whose value is a generator's, if it has several. */
bool generator_expand_item(Binder *b, const Item *item, Columns *columns);
Relation generator_bind_values(Binder *b, const Scope *scope, const AstQuery *syntax);

From pivot_bind(Binder *b, const Scope *scope, const From *input, const AstFrom *syntax);
From pivot_bind_unpivot(Binder *b, const Scope *scope, const From *input, const AstFrom *syntax);

const Node *opaque_bind_expr(Binder *b, const Scope *scope, const AstExpr *expr);
/* A clause that changes the rows of `scope` and keeps its columns. */
const Node *opaque_bind_clause(Binder *b, const Scope *scope, const AstOpaque *opaque);
/* Syntax that makes unknown columns from all those of `scope`, if it has any. */
Relation opaque_bind_relation(Binder *b, const Scope *scope, const AstOpaque *opaque);

/* ---- select.c, items.c ---- */

/* With `is_top`, an ORDER BY without a LIMIT is dropped. */
Relation select_bind(Binder *b, const Scope *scope, const AstQuery *query, bool is_top);
/* Starts the next clause, over these rows. */
Scope *select_begin_stage(Select *select, const Node *rows, AliasRule aliases);
/* For a condition or an argument inside FROM: adds the aliases, where the dialect does. */
Scope select_scope_in_from(Binder *b, Scope scope);
/* Joins the calls that return rows, so far, to `rows`. */
const Node *select_join_generators(Binder *b, Select *select, const Node *rows);

void item_declare_all(Binder *b, Select *select);
/* Fills `outputs`, once FROM is bound. */
void item_expand_all(Binder *b, Select *select);
/* The last item with this name that `scope` can see, or NULL. */
Item *item_find_alias(Binder *b, const Scope *scope, Str key);
const Node *item_value(Binder *b, const Scope *scope, Item *item);
/* The same, but NULL in place of any problem. */
const Node *item_try(Binder *b, const Scope *scope, Item *item);
/* The output that a number such as the 1 of `group by 1` stands for. NULL if it is no number. */
const Node *item_by_ordinal(Binder *b, const Scope *scope, const AstExpr *expr);
/* The position that such a number names, from 1. */
bool item_is_ordinal(const AstExpr *expr, size_t *ordinal);
const Node *item_at_ordinal(Binder *b, const Columns *columns, const AstExpr *expr, size_t ordinal);

/* ---- stars.c, star_modifiers.c, patterns.c ---- */

/* Gives copies of the columns that a star or COLUMNS(...) stands for. With `defers`, a formula of
 * REPLACE is left in Column.formula for the caller to bind. */
void star_expand(Binder *b, const Scope *scope, const AstExpr *expr, Columns *columns, bool defers);
/* Whether an expression is one that star_expand takes. */
bool star_is_expandable(const Binder *b, const AstExpr *expr);
void star_exclude(Binder *b, const Scope *scope, const AstExprVec *names, Columns *columns);
void star_replace(Binder *b, const Scope *scope, const AstItem *item, Columns *columns,
                  bool defers);
void star_rename(Binder *b, const Scope *scope, const AstItemVec *renames, Columns *columns);
/* The first column with this name. One that a rest holds is taken out of it. */
Column *star_find_column(Binder *b, Columns *columns, AstName name);

typedef struct {
    Str text;
    enum { PATTERN_REGEX, PATTERN_LIKE, PATTERN_ILIKE } kind;
    bool is_negated;
} Pattern;

Columns pattern_choose(Binder *b, const Columns *all, Pattern pattern);
/* Which of the columns `chooser` keeps is not known, so they become one rest. */
Columns pattern_choose_unknown(Binder *b, const Columns *all, const Node *chooser);
/* The name of one column of `COLUMNS(...) AS alias`. */
Str pattern_column_alias(Binder *b, const AstExpr *columns_call, Str alias, Str name);

/* ---- grouping.c, ungrouped.c, output_names.c ---- */

/* Readies the columns of FROM for any grouping sets. */
void grouping_prepare(Binder *b, Select *select);
/* Returns the grouped rows, or `rows` if the select does not group. */
const Node *grouping_bind(Binder *b, Select *select, const Node *rows, bool has_aggregate);
/* Reports a bound select item that reads what its groups do not fix. */
void ungrouped_check(Binder *b, const Select *select);
/* Under grouping sets, marks each key in the value. */
const Node *grouping_mark_keys(Binder *b, Select *select, const Node *value);

/* The name that a column or field gives to an expression, or NULL. */
const AstName *output_implicit_name(const Binder *b, const AstExpr *expr);
/* Names a column that has no alias. `unnamed` counts those that had no name of their own. */
void output_name(Binder *b, const AstItem *item, size_t position, size_t *unnamed, Column *column);
Columns output_make_distinct(Binder *b, const Columns *columns);

/* ---- queries.c, sets.c, ctes.c ---- */

Relation relation_bind(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top);
/* The same, as the body of a CTE that may read itself. */
Relation relation_bind_in(Binder *b, const Scope *scope, const AstQuery *syntax, bool is_top,
                          Cte *cte);
/* A query as a table would store it. */
Relation relation_bind_top(Binder *b, const AstQuery *syntax);
/* A key of ORDER BY or DISTINCT ON, for which a number or a bare name is an output first. */
const Node *relation_order_key(Binder *b, const Scope *scope, const AstExpr *expr,
                               const Columns *outputs);
NodeVec relation_order(Binder *b, const Scope *scope, const AstOrderVec *order,
                       const Columns *outputs);
/* Applies a query's trailing clauses, ORDER BY and LIMIT to the rows of `scope`. */
const Node *relation_limit(Binder *b, const Scope *scope, const AstQuery *syntax,
                           const NodeVec *order, bool is_top);
/* Its columns as one list, which for SELECT AS STRUCT holds one struct. */
const Node *relation_values(Binder *b, const Relation *relation);

Relation set_bind(Binder *b, const Scope *scope, const AstQuery *syntax, Cte *cte);

/* Binds the CTEs and adds them to `scope`. */
void cte_bind_all(Binder *b, Scope *scope, const AstWith *with);
/* False if no CTE in scope has this name. */
bool cte_read(Binder *b, const Scope *scope, AstName name, Relation *relation);
/* False if the table is already being looked through, further out. */
bool cte_look_through(Binder *b, const Scope *scope, const Table *table, uint32_t at,
                      Relation *relation);
/* Lets later branches of the CTE's union read it, if it may be recursive. */
void cte_offer_anchor(Binder *b, Cte *cte, const Relation *anchor, bool is_union_all);
/* The row variable of the recursion, or NULL if no branch read the CTE. */
const Node *cte_recursion_row(const Cte *cte);
/* The columns of a recursion or its working table, laid out as those of the anchor. */
Columns cte_recursion_columns(Binder *b, const Columns *anchor, const Node *row);
