/* parser.h - the cursor over tokens, and the making of nodes. Private to python/.
 *
 * Invariant: after an error the cursor stays at the end, so every loop stops, and the productions
 * go on returning nodes that are thrown away. */
#pragma once

#include "python/syntax.h"
#include "python/token.h"

#define NO_TEXT ((Str){0})

typedef struct {
    Arena *out, *scratch;
    Str source;
    PyTokenVec tokens;
    size_t next;
    VEC(const PyNode *) stack; /* the children of the nodes that are being read */
    size_t depth;
    bool in_pattern;
    const char *problem; /* the first error */
    const char *wanted;  /* a token to name after it, or NULL */
    uint32_t problem_at;
} PyParser;

/* Where a node begins, in the tokens and on the stack of children. */
typedef struct {
    size_t token, child;
} PyMark;

static inline const PyToken *py_peek(const PyParser *parser, size_t ahead) {
    size_t at = parser->next + ahead;
    return &parser->tokens.items[at < parser->tokens.len ? at : parser->tokens.len - 1];
}

static inline Str py_token_text(const PyParser *parser, const PyToken *token) {
    return token->len > 0 ? (Str){parser->source.ptr + token->at, token->len} : (Str){0};
}

static inline bool py_sees_kind(const PyParser *parser, PyTokenKind kind) {
    return parser->tokens.items[parser->next].kind == kind;
}

static inline bool py_sees_ahead(const PyParser *parser, size_t ahead, const char *text) {
    const PyToken *token = py_peek(parser, ahead);
    return token->len == strlen(text) && token->kind != PY_TOKEN_TEXT &&
           memcmp(parser->source.ptr + token->at, text, strlen(text)) == 0;
}

static inline bool py_sees(const PyParser *parser, const char *text) {
    return py_sees_ahead(parser, 0, text);
}

/* Moves past the next token, and returns its text. */
static inline Str py_take(PyParser *parser) {
    Str text = py_token_text(parser, py_peek(parser, 0));
    parser->next += !py_sees_kind(parser, PY_TOKEN_END);
    return text;
}

static inline bool py_accept(PyParser *parser, const char *text) {
    bool seen = py_sees(parser, text);
    parser->next += seen;
    return seen;
}

static inline PyMark py_mark(const PyParser *parser) {
    return (PyMark){parser->next, parser->stack.len};
}

static inline void py_push(PyParser *parser, const PyNode *child) {
    vec_push(parser->scratch, &parser->stack, child);
}

void py_fail(PyParser *parser, const char *problem);
void py_expect(PyParser *parser, const char *text);
Str py_take_name(PyParser *parser);
/* Around each production that can contain itself. */
void py_descend(PyParser *parser);
const PyNode *py_ascend(PyParser *parser, const PyNode *result);
/* A node of the tokens and the children since `mark`. */
const PyNode *py_finish(PyParser *parser, PyMark mark, PyKind kind, Str text);

/* The productions that statements need. */
bool py_sees_expression(const PyParser *parser);
const PyNode *py_read_name(PyParser *parser);
const PyNode *py_read_expression(PyParser *parser);
/* It may be starred, or have `:=`. */
const PyNode *py_read_item(PyParser *parser);
/* One item, a tuple without brackets, or a yield. */
const PyNode *py_read_items(PyParser *parser);
const PyNode *py_read_targets(PyParser *parser);
void py_check_target(PyParser *parser, const PyNode *target);
/* These read up to and with the closing token. */
const PyNode *py_read_parameters(PyParser *parser, const char *closer);
void py_push_arguments(PyParser *parser);

const PyNode *py_read_file(PyParser *parser);
