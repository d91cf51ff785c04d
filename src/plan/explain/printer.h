/* printer.h - what the files that print a plan share. */
#pragma once

#include "base/buf.h"
#include "plan/explain/explain.h"

typedef struct {
    Explainer *e;
    Buf text;
    NodeMap step_of;  /* a shared node to its Step */
    NodeVec steps;    /* those mentioned so far, in order */
    Wording *wording; /* if set, gets the spans */
    /* The rows of the copies that are printed so far, without their numbers. */
    NodeVec copies;
    bool numbers_copies, mixes_copies;
    /* Of the place that is being printed. */
    Precedence least;
    ColumnUsage use;
} Printer;

/* print.c */
/* Whether the text is already longer than what is kept of it. */
bool print_is_full(const Printer *p);
void print_text(Printer *p, const char *text);
void print_upper(Printer *p, Str words);
void print_name(Printer *p, Str key);
/* In parentheses, if it binds less tightly than `least`. */
void print_node(Printer *p, const Node *node, Precedence least);
/* The arguments from `first` up to `end`. */
void print_args(Printer *p, const Node *node, size_t first, size_t end, const char *separator,
                Precedence least);
/* The arguments from `first` on, with commas, between two texts. */
void print_enclosed(Printer *p, const Node *node, size_t first, const char *opening,
                    const char *closing);

/* print_expr.c */
Precedence expr_binding(Printer *p, const Node *expr);
void print_expr(Printer *p, const Node *expr);
/* Skips the nodes that only say which rows a value was computed over. */
const Node *expr_shown_part(Printer *p, const Node *expr);

/* print_choice.c */
void print_choice(Printer *p, const Node *choice);

/* print_call.c */
Precedence call_binding(const Node *call);
void print_call(Printer *p, const Node *call);
void print_modifier(Printer *p, const Node *modifier);
void print_window(Printer *p, const Node *window);

/* print_rows.c */
void print_reading(Printer *p, const Node *row);
void print_rows(Printer *p, const Node *rows);
/* "LEFT JOIN" and the like. */
Str join_words(Arena *out, const Node *join);
