/* script.h - a file of SQL statements.
 *
 * Invariant: every token of the file belongs to one statement, and each statement is parsed on its
 * own, so one that fails costs no other.
 * Invariant: offsets and places count from the start of the file. */
#pragma once

#include "base/diag.h"
#include "base/hash.h"
#include "sql/ast.h"
#include "sql/dialect.h"

typedef enum {
    STATEMENT_QUERY,        /* `query` */
    STATEMENT_CREATE_TABLE, /* `columns`, `like`, `query` or several; SELECT INTO too */
    STATEMENT_CREATE_VIEW,  /* `query`, and perhaps `columns` without types */
    STATEMENT_INSERT,       /* `actions` = [the insert, then any ON CONFLICT] */
    STATEMENT_UPDATE,       /* `actions` = [the update], `from`, `where` */
    STATEMENT_DELETE,       /* `from` (its USING), `where` */
    STATEMENT_MERGE,        /* `from` (its USING), `where` (its ON), `actions` */
    STATEMENT_ALTER,        /* `alterations`, of a table or view */
    STATEMENT_DROP,         /* `targets`: tables or views */
    STATEMENT_TRUNCATE,     /* `targets` */
    STATEMENT_OTHER,        /* only `keywords`, `hash` and perhaps `target`; psql commands too */
    STATEMENT_FAILED,       /* the same, and `error` */
} StatementKind;

typedef struct {
    AstName name;
    Str type;        /* as written; may be empty */
    Str constraints; /* normalised tokens: "not null default 0" */
} StatementColumn;

/* `a = 1`, or `(a, b) = (select ...)`. */
typedef struct {
    AstExprVec targets; /* AST_NAMEs, or a field or subscript of one */
    AstExpr *value;
} StatementAssignment;

typedef enum {
    STATEMENT_DO_INSERT,
    STATEMENT_DO_UPDATE,
    STATEMENT_DO_DELETE,
    STATEMENT_DO_NOTHING,
} StatementVerb;

typedef enum {
    STATEMENT_ALWAYS,
    STATEMENT_ON_CONFLICT,
    STATEMENT_MATCHED,
    STATEMENT_NOT_MATCHED,
    STATEMENT_NOT_MATCHED_BY_SOURCE,
} StatementWhen;

typedef struct {
    StatementWhen when;
    AstExpr *condition; /* WHEN ... AND, or the WHERE of DO UPDATE */
    StatementVerb verb;
    AstExprVec conflict_keys;
    bool all_columns;   /* INSERT *, INSERT ROW, UPDATE SET *, INSERT BY NAME */
    AstNameVec columns; /* of an insert */
    AstQuery *query;    /* of an insert; NULL for DEFAULT VALUES, INSERT * and INSERT ROW */
    VEC(StatementAssignment) assignments;
} StatementAction;

typedef enum {
    STATEMENT_ADD_COLUMN,    /* `column` */
    STATEMENT_DROP_COLUMN,   /* `column.name` */
    STATEMENT_RENAME_COLUMN, /* `column.name` and `new_name` */
    STATEMENT_RETYPE_COLUMN, /* `column.name`, `column.type` and perhaps `using` */
    STATEMENT_RENAME_TABLE,  /* `new_name` */
    STATEMENT_ALTER_OTHER,
} StatementAlterKind;

typedef struct {
    StatementAlterKind kind;
    StatementColumn column;
    AstNameVec new_name;
    AstExpr *using;
    Str text; /* normalised tokens, for every kind */
} StatementAlteration;

typedef struct {
    StatementKind kind;
    uint32_t at, end;
    Str keywords; /* the leading ones, in lower case: "create index", "insert", "\\copy" */
    Hash hash;    /* of its normalised tokens */
    Diag error;
    uint32_t error_at;

    AstNameVec target; /* what it writes or concerns; the first of `targets` */
    AstName alias;     /* of the target */
    VEC(AstNameVec) targets;
    bool or_replace, temporary, materialized;
    bool if_exists; /* IF EXISTS, or for a CREATE, IF NOT EXISTS */
    bool overwrite; /* INSERT OVERWRITE */
    /* The normalised tokens of all that has no field here: table constraints, PARTITION BY,
     * WITH NO DATA, RETURNING, CASCADE ... */
    Str options;

    AstWith with; /* before an INSERT, UPDATE, DELETE or MERGE */
    VEC(StatementColumn) columns;
    VEC(AstNameVec) like; /* tables whose columns come first: LIKE, CLONE, INHERITS, PARTITION OF */
    bool clone;           /* it takes their rows too */
    AstQuery *query;
    AstFrom *from;
    AstExpr *where;
    VEC(StatementAction) actions;
    VEC(StatementAlteration) alterations;
} Statement;

typedef VEC(Statement) StatementVec;

/* Never fails: what cannot be read is a STATEMENT_FAILED. Empty statements are left out. */
StatementVec script_parse(Arena *out, const Dialect *dialect, Str text);
