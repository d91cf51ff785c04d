/* ast.h - the syntax tree of a query.
 *
 * Invariant: two texts with equal trees mean the same. All that the tree drops is layout, comments,
 * optimiser hints and noise words (AS, OUTER, INNER, the ALL of `select all`).
 * Invariant: what is not modelled is kept as an AstOpaque, never skipped.
 * Invariant: no path through a tree is longer than AST_MAX_HEIGHT, so recursion over one is safe.
 * Invariant: a tree borrows from its source text, and `at` is a byte offset into that text.
 * Nothing here knows what a name means. Absent parts are NULL, empty or zero. */
#pragma once

#include "base/str.h"

enum { AST_MAX_HEIGHT = 25000 };

typedef struct AstExpr AstExpr;
typedef struct AstFrom AstFrom;
typedef struct AstQuery AstQuery;
typedef VEC(AstExpr *) AstExprVec;
typedef VEC(AstQuery *) AstQueryVec;

/* An identifier, without quotes or escapes, in the case it was written. Absent if `text` is empty.
 * BigQuery's `a.b.c` in one pair of backticks is three names in a table's or a function's path. */
typedef struct {
    Str text;
    uint32_t at;
    bool quoted;
    bool is_lower; /* known to be bare and in lower case, and so its own key in every dialect */
} AstName;

typedef VEC(AstName) AstNameVec;

/* A run of tokens that is delimited but not modelled. */
typedef struct {
    Str label;           /* what to call it, in lower case: "match_recognize", "sample", "pipe" */
    Str text;            /* all its tokens, normalised; equal texts are the same syntax */
    AstNameVec names;    /* every word in it that could name a column, table or function */
    AstQueryVec queries; /* its subqueries, and `select * from t` for each table it names */
    uint32_t at;
} AstOpaque;

typedef VEC(AstOpaque *) AstOpaqueVec;

/* ---- Expressions ---- */

typedef enum {
    AST_NAME,      /* `path`: a.b.c, which may be a column, field, table, date part or parameter */
    AST_STAR,      /* `star`; for `expr.*` where expr is not a path, args = [expr] */
    AST_LITERAL,   /* `literal` and `text` */
    AST_OPERATOR,  /* `op`, `text` and `args`: scalar syntax of every sort; see AstOp */
    AST_CALL,      /* `call` and `args` */
    AST_CAST,      /* `cast`; text = the type as written; args = [value, then any FORMAT or AT TIME
                      ZONE as words and values] */
    AST_FIELD,     /* args = [value], path = [field]: `f(x).a`, `(s).a`, `xs[0].a` */
    AST_SUBQUERY,  /* `subquery` and `query` */
    AST_LAMBDA,    /* path = the parameters, args = [body]; text = their list, if it has types */
    AST_NAMED,     /* path = [name], args = [value], text = the separator: "=>" (also for `:=`) in
                      a call, "as" in struct(1 as a), ":" in {'a': 1} */
    AST_WORD,      /* text = keywords in lower case, as an argument of special syntax */
    AST_PARAMETER, /* text = as written: `?`, `:name`, `@name`, `$name`, `$1` (a column by position
                      in Snowflake, where `t.$1` is an AST_FIELD) or `#1` (the same in DuckDB) */
    AST_OPAQUE,    /* `opaque` */
} AstExprKind;

typedef enum {
    AST_NULL,
    AST_TRUE,
    AST_FALSE,
    AST_NUMBER,  /* text = the spelling, without a sign: 1, 1.0, 1e3, 0xFF, 1_000, 10L */
    AST_STRING,  /* text = the value. Raw, escaped and dollar-quoted strings are all decoded */
    AST_BYTES,   /* text = the value of BigQuery's b'..' */
    AST_DEFAULT, /* the keyword, in an INSERT or UPDATE */
} AstLiteral;

/* An operator's `text` is its name in lower case, the same for all its spellings ("<>" for `!=`).
 * `x NOT IN`, `NOT BETWEEN`, `NOT LIKE`, `IS NOT TRUE` and the like are AST_OP_NOT of the plain
 * form, except where that would change the meaning. */
typedef enum {
    /* Known only by `text`, which with the arguments says everything. Among them:
     *   symbols, infix or prefix:  "->>"  "~*"  "^"  "&"  "//"  "<=>"  "div"  "+" [x]
     *   "like"  "ilike"  "rlike"  "similar to"  "glob"    [value, pattern, escape?]
     *   "= any"  "> all"  "like any"  "not like all" ...  [value, array | AST_OP_ROW |
     *                                                      AST_SUBQUERY_ROWS, escape?]
     *   "in" [value, array]      "in unnest" [value, array]      "between symmetric"
     *   "at time zone" [value, zone]      "collate" [value, word]      "is unknown" [value]
     *   "interval" [value, word?, value, word ...]: `interval 1 day` is [1, word "day"]
     *   "[]" [value, index]: BigQuery's `[offset(0)]` has the index "offset" [0], an operator
     *   "[:]" [value, from, to, step?], where a missing bound is the word "none"
     *   ":" [value, step ...]: a variant path, each step a string (case kept) or "[]" [index]
     *   "array" [items]      "map" [key, value ...]      "object" [key, value ...]
     *   "struct" [values or AST_NAMED]; a typed constructor is an AST_CAST_CONSTRUCTOR of these
     *   "comprehension" [list, lambda for the item, lambda for the condition?]
     *   "x" "b" "n" [string]: the literals x'ff', b'01' and n'..'
     *   "undecoded" [string]: a string as spelled, where the meaning of an escape is in doubt
     *   "ungrouped +" and so on: operators that meet where the dialect's precedence is unsettled */
    AST_OP_OTHER,
    AST_OP_AND, /* two or more arguments */
    AST_OP_OR,  /* two or more arguments */
    AST_OP_NOT,
    AST_OP_EQ,
    AST_OP_NE,
    AST_OP_LT,
    AST_OP_LE,
    AST_OP_GT,
    AST_OP_GE,
    AST_OP_ADD,
    AST_OP_SUBTRACT,
    AST_OP_MULTIPLY,
    AST_OP_DIVIDE,
    AST_OP_MODULO,
    AST_OP_NEGATE,
    AST_OP_CONCAT,
    AST_OP_IS_NULL,
    AST_OP_IS_NOT_NULL, /* not the negation of IS NULL for a Postgres row */
    AST_OP_IS_TRUE,
    AST_OP_IS_FALSE,
    AST_OP_IS_DISTINCT,
    AST_OP_BETWEEN,    /* [value, low, high] */
    AST_OP_IN,         /* [value, item ...] */
    AST_OP_IN_QUERY,   /* [value, AST_SUBQUERY_ROWS] */
    AST_OP_CASE,       /* [condition, result ..., else?]: an odd count has an ELSE */
    AST_OP_CASE_VALUE, /* [value, match, result ..., else?]: an even count has an ELSE */
    AST_OP_ROW,        /* (a, b); `row(a, b)` is a call */
} AstOp;

typedef enum {
    AST_CAST_PLAIN,       /* CAST and `::` */
    AST_CAST_TRY,         /* TRY_CAST, SAFE_CAST and `?::` */
    AST_CAST_LITERAL,     /* date '2020-01-01' */
    AST_CAST_CONSTRUCTOR, /* array<int64>[1], struct<a int64>(1) */
} AstCast;

typedef enum {
    AST_SUBQUERY_SCALAR,
    AST_SUBQUERY_EXISTS,
    AST_SUBQUERY_ARRAY, /* array(select ...), in which the order of rows matters */
    AST_SUBQUERY_ROWS,  /* all its rows: after IN, ANY or ALL, or as a `TABLE t` argument */
} AstSubquery;

typedef enum { AST_DIRECTION_DEFAULT, AST_ASCENDING, AST_DESCENDING } AstDirection;
typedef enum { AST_NULLS_DEFAULT, AST_NULLS_FIRST, AST_NULLS_LAST } AstNulls;

typedef struct {
    AstExpr *expr; /* the word "all" for ORDER BY ALL */
    AstDirection direction;
    AstNulls nulls;
    Str using_operator; /* Postgres's `order by x using <` */
} AstOrder;

typedef VEC(AstOrder) AstOrderVec;

typedef enum { AST_FRAME_NONE, AST_FRAME_ROWS, AST_FRAME_RANGE, AST_FRAME_GROUPS } AstFrameUnit;

typedef enum {
    AST_UNBOUNDED_PRECEDING,
    AST_PRECEDING,
    AST_CURRENT_ROW,
    AST_FOLLOWING,
    AST_UNBOUNDED_FOLLOWING,
} AstBoundKind;

typedef struct {
    AstBoundKind kind;
    AstExpr *offset; /* for AST_PRECEDING and AST_FOLLOWING */
} AstBound;

typedef enum {
    AST_EXCLUDE_NO_OTHERS,
    AST_EXCLUDE_CURRENT_ROW,
    AST_EXCLUDE_GROUP,
    AST_EXCLUDE_TIES,
} AstExclude;

typedef struct {
    AstName name; /* in a WINDOW clause, the name being defined */
    AstName base; /* the named window that it is, or extends */
    AstExprVec partition;
    AstOrderVec order;
    AstFrameUnit unit;
    AstBound start, end; /* with a unit. `rows 1 preceding` ends at AST_CURRENT_ROW */
    AstExclude exclude;
} AstWindow;

typedef enum { AST_NULLS_UNSAID, AST_IGNORE_NULLS, AST_RESPECT_NULLS } AstNullTreatment;

/* Special syntax keeps its keywords as words among the arguments:
 *     extract(year from d)        extract [word "year", word "from", d]
 *     trim(both 'x' from s)       trim [word "both", 'x', word "from", s]
 *     any_value(a having max b)   any_value [a, word "having max", b]
 * `count(*)` has one AST_STAR argument. Date parts, as in `datediff(day, a, b)`, are AST_NAMEs. */
typedef struct {
    AstNameVec name; /* qualified in `safe.parse_date(..)`, and in DuckDB's `column.upper()` */
    bool bare;       /* no parentheses: current_date. Some dialects let a column hide it */
    bool method;     /* `(expr).f(..)`: the receiver is the first argument */
    bool distinct;
    AstNullTreatment nulls;
    AstOrderVec order;        /* inside the parentheses */
    AstExpr *limit;           /* inside the parentheses */
    AstOrderVec within_group; /* WITHIN GROUP (ORDER BY ...) */
    AstExpr *filter;
    AstWindow *over;
} AstCall;

/* An entry of a select list, a REPLACE list or a pivot. */
typedef struct {
    AstExpr *expr;
    AstName alias;      /* also from DuckDB's `alias: expr` */
    AstNameVec aliases; /* instead of `alias`, in `explode(m) as (k, v)` */
    Str source;         /* the expression as written, which names it in some dialects */
} AstItem;

typedef VEC(AstItem) AstItemVec;

/* DuckDB's COLUMNS(x) is a call of "columns", and `*COLUMNS(x)` is a call of "unpack" on that. */
typedef struct {
    AstNameVec qualifier; /* `a.b.*` */
    AstExprVec exclude;   /* EXCLUDE or EXCEPT: AST_NAMEs, which may be qualified */
    AstItemVec replace;
    AstItemVec rename; /* each `expr` is an AST_NAME */
    AstExpr *ilike;    /* Snowflake's pattern. DuckDB's `* like 'a%'` is an operator on a star */
} AstStar;

struct AstExpr {
    AstExprKind kind;
    union {
        AstOp op;
        AstLiteral literal;
        AstCast cast;
        AstSubquery subquery;
    };
    uint32_t at;        /* where it starts */
    bool parenthesised; /* matters only to a bare name or number in GROUP BY or ORDER BY */
    Str text;
    AstExprVec args; /* every operand, whatever the kind */
    union {
        AstNameVec path;
        AstStar *star;
        AstCall *call;
        AstQuery *query;
        AstOpaque *opaque;
    };
};

/* ---- FROM ---- */

typedef enum {
    AST_FROM_TABLE,    /* `path`: a table, a CTE, or an array inside an earlier item. A dashed or
                          wildcard name is one part; IDENTIFIER('a.b') is the path it spells */
    AST_FROM_QUERY,    /* `query`: a subquery or VALUES */
    AST_FROM_FUNCTION, /* `function`, a call: UNNEST, f(..), TABLE(f(..)), LATERAL VIEW f(..) */
    AST_FROM_JOIN,     /* `join` */
    AST_FROM_NESTED,   /* `input`: parentheses that have an alias. Others leave no node */
    AST_FROM_PIVOT,    /* `input` and `pivot` */
    AST_FROM_UNPIVOT,  /* `input` and `unpivot` */
    AST_FROM_OPAQUE,   /* `opaque`, applied to `input` if any. With the label "sample" or "time
                          travel" the input's aliases and columns stay as they are */
} AstFromKind;

/* LATERAL VIEW and APPLY are a cross join, or with OUTER a left join with no condition, whose
 * right side is `lateral`. A comma binds as the dialect says; the tree's shape shows it. */
typedef enum {
    AST_JOIN_COMMA,
    AST_JOIN_CROSS,
    AST_JOIN_INNER,
    AST_JOIN_LEFT,
    AST_JOIN_RIGHT,
    AST_JOIN_FULL,
    AST_JOIN_SEMI,
    AST_JOIN_ANTI,
    AST_JOIN_RIGHT_SEMI,
    AST_JOIN_RIGHT_ANTI,
    AST_JOIN_POSITIONAL,
} AstJoinKind;

typedef struct {
    AstJoinKind kind;
    bool natural;
    bool asof; /* with AST_JOIN_INNER, Snowflake's keeps unmatched left rows and DuckDB's doesn't */
    AstFrom *left, *right;
    AstExpr *on;
    AstNameVec using;
    AstExpr *match_condition; /* Snowflake's ASOF */
} AstJoin;

/* `FOR key IN (values)`. With neither values nor a query, the data decides the columns. */
typedef struct {
    AstExpr *key; /* an AST_OP_ROW for several columns */
    AstItemVec values;
    AstQuery *query;
    AstOrderVec any_order; /* IN (ANY ORDER BY ...) */
} AstPivotKey;

/* DuckDB's PIVOT and UNPIVOT statements are `select *` from one of these. */
typedef struct {
    AstItemVec aggregates;
    VEC(AstPivotKey) keys;
    AstExprVec group; /* DuckDB's GROUP BY; if empty, every column not mentioned */
    AstExpr *default_on_null;
} AstPivot;

typedef struct {
    AstExprVec columns; /* one for each value column; in DuckDB any expression or star */
    AstExpr *label;     /* after AS: a literal, or an AST_NAME that stands for its own text */
} AstUnpivotEntry;

typedef struct {
    bool include_nulls;
    AstNameVec values; /* the new value columns */
    AstName name;      /* the new column of labels */
    VEC(AstUnpivotEntry) entries;
} AstUnpivot;

struct AstFrom {
    AstFromKind kind;
    uint32_t at;
    AstName alias;
    AstNameVec columns;   /* `as t (a, b)`, and the names after LATERAL VIEW's AS */
    StrVec column_types;  /* Postgres's `as t (a int, b text)`, as written */
    bool lateral;         /* said so; some items are lateral without saying */
    bool only;            /* Postgres's ONLY */
    bool with_ordinality; /* a last column that counts from 1 */
    bool with_offset;     /* a column that counts from 0: WITH OFFSET, or Redshift's AT */
    AstName offset_alias;
    AstNameVec path;
    AstFrom *input;
    union {
        AstQuery *query;
        AstExpr *function;
        AstJoin *join;
        AstPivot *pivot;
        AstUnpivot *unpivot;
        AstOpaque *opaque;
    };
};

/* ---- Queries ---- */

typedef enum {
    AST_GROUP_EXPR,   /* `expr` */
    AST_GROUP_LIST,   /* `items`: (a, b), or () */
    AST_GROUP_ROLLUP, /* `items`; also for `group by a, b with rollup` */
    AST_GROUP_CUBE,   /* `items` */
    AST_GROUP_SETS,   /* `items` */
} AstGroupKind;

typedef struct AstGroup AstGroup;
typedef VEC(AstGroup) AstGroupVec;

struct AstGroup {
    AstGroupKind kind;
    AstExpr *expr;
    AstGroupVec items;
};

typedef enum { AST_AS_COLUMNS, AST_AS_STRUCT, AST_AS_VALUE } AstSelectAs;

/* `from t` and `table t` are `select * from t`. */
typedef struct {
    bool distinct; /* also set with DISTINCT ON */
    AstExprVec distinct_on;
    AstSelectAs as;
    AstItemVec items;
    AstExprVec exclude; /* Redshift's EXCLUDE after the whole list: AST_NAMEs */
    AstFrom *from;
    AstExpr *where;
    bool group_all;      /* GROUP BY ALL */
    bool group_distinct; /* GROUP BY DISTINCT, which drops repeated grouping sets */
    AstGroupVec group;
    AstExpr *having;
    VEC(AstWindow *) windows;
    AstExpr *qualify;
    AstOpaqueVec opaque; /* clauses that change which rows it sees: "connect by", "sample" */
} AstSelect;

typedef enum { AST_UNION, AST_INTERSECT, AST_EXCEPT } AstSetOp;

/* Branches combine from the left. One that was in parentheses is never merged into its parent. */
typedef struct {
    AstSetOp op;
    bool all;
    /* Empty to match columns by position. Otherwise the words that say how names match, in lower
     * case: "by name", "corresponding", "full by name", "left corresponding" ... */
    Str by_name;
    AstNameVec by_columns; /* CORRESPONDING BY (a, b), BY NAME ON (a, b) */
    AstQueryVec branches;  /* two or more */
} AstSet;

typedef enum { AST_MATERIALIZED_UNSAID, AST_MATERIALIZED, AST_NOT_MATERIALIZED } AstMaterialized;

typedef struct {
    AstName name;
    AstNameVec columns;
    AstMaterialized materialized;
    AstQuery *query;
    AstOpaque *opaque; /* SEARCH, CYCLE or USING KEY, which change its rows and may add columns */
} AstCte;

typedef struct {
    bool recursive; /* said so; Snowflake needs no keyword */
    VEC(AstCte) ctes;
} AstWith;

typedef enum {
    AST_QUERY_SELECT, /* `select` */
    AST_QUERY_SET,    /* `set` */
    AST_QUERY_VALUES, /* `rows`, each an AST_OP_ROW */
    AST_QUERY_NESTED, /* `inner`: parentheses with a WITH, ORDER BY or LIMIT outside them */
    AST_QUERY_OPAQUE, /* `opaque`, applied to `inner` if any: "pipe", or a CTE that writes */
} AstQueryKind;

struct AstQuery {
    AstQueryKind kind;
    uint32_t at;
    bool parenthesised;
    AstWith with;
    AstSelect *select;
    AstSet *set;
    AstExprVec rows;
    AstQuery *inner;
    AstOpaque *opaque;
    AstOrderVec order;
    AstExpr *limit; /* LIMIT, TOP or FETCH; NULL also for LIMIT ALL */
    AstExpr *offset;
    bool limit_percent, with_ties;
    /* Clauses that keep the columns and apply before the limit: "cluster by", "distribute by",
     * "sort by", "for update". */
    AstOpaqueVec trailing;
};
