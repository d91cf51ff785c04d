/* syntax.h - the tree of a parsed template.
 *
 * Invariant: a field that a kind does not list is zero, so a walk needs no table of kinds. */
#pragma once

#include "jinja/template.h"

typedef enum {
    JINJA_NODE_NONE,
    JINJA_NODE_BOOL,        /* integer */
    JINJA_NODE_INT,         /* integer */
    JINJA_NODE_BIG_INT,     /* text */
    JINJA_NODE_FLOAT,       /* real */
    JINJA_NODE_STRING,      /* text */
    JINJA_NODE_NAME,        /* text; as a parameter, its default is `operand` */
    JINJA_NODE_LIST,        /* [items] */
    JINJA_NODE_TUPLE,       /* (items) */
    JINJA_NODE_DICT,        /* {items}, which are keys and values by turns */
    JINJA_NODE_ATTRIBUTE,   /* subject.text */
    JINJA_NODE_ITEM,        /* subject[operand] */
    JINJA_NODE_SLICE,       /* subject[items], which are start, stop and step */
    JINJA_NODE_CALL,        /* subject(items) */
    JINJA_NODE_FILTER,      /* subject | text(items), by `builtin`; a block's text if no subject */
    JINJA_NODE_TEST,        /* subject is text(items), by `builtin` */
    JINJA_NODE_KEYWORD,     /* the argument text=subject */
    JINJA_NODE_STAR,        /* the arguments *subject */
    JINJA_NODE_DOUBLE_STAR, /* the arguments **subject */
    JINJA_NODE_SIGN,        /* text subject, by `builtin` */
    JINJA_NODE_BINARY,      /* subject text operand, by `builtin` */
    JINJA_NODE_CONCAT,      /* items, joined by ~ */
    JINJA_NODE_COMPARE,     /* subject items, which are comparisons */
    JINJA_NODE_COMPARISON,  /* text operand, by `builtin`; negated if `integer` */
    JINJA_NODE_NOT,         /* not subject */
    JINJA_NODE_AND,         /* subject and operand */
    JINJA_NODE_OR,          /* subject or operand */
    JINJA_NODE_CHOICE,      /* subject if condition else operand */
} JinjaNodeKind;

typedef struct JinjaNode JinjaNode;

/* An expression. */
struct JinjaNode {
    JinjaNodeKind kind;
    uint32_t line;
    Str text;
    union {
        int64_t integer;
        double real;
    };
    const JinjaNative *builtin; /* NULL for a filter or test that the language lacks */
    const JinjaNode *subject, *operand, *condition;
    const JinjaNode *items; /* the first of a list linked by `next` */
    const JinjaNode *next;
};

typedef enum {
    JINJA_TEXT,    /* text */
    JINJA_PRINT,   /* value */
    JINJA_DO,      /* value */
    JINJA_IF,      /* if condition: body, else: otherwise */
    JINJA_FOR,     /* for target in value if condition is_recursive: body, else: otherwise */
    JINJA_ASSIGN,  /* set target = value */
    JINJA_CAPTURE, /* body through the filters in `value`, into target, or printed if none */
    JINJA_WITH,    /* with each of target = each of value: body */
    JINJA_DEFINE,  /* macro */
    JINJA_CALLER,  /* the call in `value`, with `macro` as its caller */
    JINJA_BREAK,
    JINJA_CONTINUE,
} JinjaStatementKind;

typedef struct JinjaStatement JinjaStatement;

struct JinjaStatement {
    JinjaStatementKind kind;
    uint32_t line;
    bool is_recursive;
    Str text;
    const JinjaNode *target, *value, *condition;
    const JinjaMacro *macro;
    const JinjaStatement *body, *otherwise; /* the first of a list linked by `next` */
    const JinjaStatement *next;
};

/* The names that a macro is given only if its body mentions them. */
enum { JINJA_USES_VARARGS = 1, JINJA_USES_KWARGS = 2, JINJA_USES_CALLER = 4 };

struct JinjaMacro {
    Str name, path;
    uint32_t line;
    unsigned uses;
    bool stands_alone; /* from jinja_parse_macro, not part of a template */
    void *owner;
    const JinjaNode *parameters;
    const JinjaStatement *body;
};

struct JinjaTemplate {
    Place start;
    const JinjaStatement *body;
};
