/* The printer's budget. A formula is a graph, and printed as a tree it can be exponentially large,
 * so past a size its shared parts are printed once: `$1 + $1 where $1 = ...`. */
#include "plan/explain/printer.h"

enum { LARGEST_TREE = 600, SMALLEST_STEP = 8, MOST_BYTES = 20000 };

typedef struct {
    size_t tree_size;
    size_t uses;
    size_t number; /* from 1, once mentioned */
} Step;

bool print_is_full(const Printer *p) {
    return p->text.len > MOST_BYTES;
}

void print_text(Printer *p, const char *text) {
    buf_add_c(&p->text, text);
}

void print_upper(Printer *p, Str words) {
    for (size_t i = 0; i < words.len; i++)
        buf_add_char(&p->text, ascii_upper(words.ptr[i]));
}

static bool can_be_bare(Str key) {
    for (size_t i = 0; i < key.len; i++) {
        char c = key.ptr[i];
        bool is_word = (c >= 'a' && c <= 'z') || c == '_' || (unsigned char)c >= 0x80;
        if (!is_word && (i == 0 || (!ascii_is_digit(c) && c != '$')))
            return false;
    }
    return key.len > 0;
}

void print_name(Printer *p, Str key) {
    if (can_be_bare(key) || str_starts_with(key, STR("\"")))
        buf_add(&p->text, key);
    else
        buf_printf(&p->text, "\"%.*s\"", STR_ARG(key));
}

static bool is_printed(const Node *node, size_t slot) {
    NodeKind kind = node_kind(node->args[slot]);
    if (kind == EXPR_SORTED)
        return false;
    return !node_is_rows(node->args[slot]) || node_is_rows(node) || node_kind(node) == NODE_LIST ||
           node_kind(node) == EXPR_SUBQUERY;
}

/* Whether it has more than `*budget` parts as a tree. */
static bool is_larger(const Node *node, size_t *budget) {
    if ((*budget)-- == 0)
        return true;
    for (size_t i = 0; i < node->count; i++)
        if (is_printed(node, i) && is_larger(node->args[i], budget))
            return true;
    return false;
}

/* It stops at more nodes than could be printed. */
static const Step *measure(Printer *p, Arena *arena, const Node *node) {
    Step *step = (Step *)nodemap_get(&p->step_of, node);
    if (!step) {
        step = NEW(arena, Step);
        step->tree_size = 1;
        for (size_t i = 0; i < node->count && p->step_of.len < MOST_BYTES; i++)
            if (is_printed(node, i))
                step->tree_size += measure(p, arena, node->args[i])->tree_size;
        if (step->tree_size > UINT32_MAX)
            step->tree_size = UINT32_MAX;
        nodemap_put(arena, &p->step_of, node, step);
    }
    step->uses++;
    return step;
}

static bool print_as_step(Printer *p, const Node *node) {
    Step *step = (Step *)nodemap_get(&p->step_of, node);
    NodeKind kind = node_kind(node);
    bool is_syntax = kind == NODE_LIST || kind == EXPR_MODIFIER || kind == EXPR_SORT_KEY;
    if (!step || step->uses < 2 || step->tree_size < SMALLEST_STEP || is_syntax)
        return false;
    if (!step->number) {
        vec_push(plan_arena(p->e->plan), &p->steps, node);
        step->number = p->steps.len;
    }
    buf_printf(&p->text, "$%zu", step->number);
    return true;
}

static void print_in_full(Printer *p, const Node *node) {
    if (node_is_rows(node))
        print_rows(p, node);
    else
        print_expr(p, node);
}

void print_node(Printer *p, const Node *node, Precedence least) {
    if (print_is_full(p) || print_as_step(p, node))
        return;
    bool is_compound = node_is_rows(node) && !node_own_row(node);
    Precedence binding =
        is_compound || node_kind(node) == REL_GROUP ? BINDS_ANY : expr_binding(p, node);
    print_text(p, binding < least ? "(" : "");
    p->least = binding < least ? BINDS_ANY : least;
    print_in_full(p, node);
    print_text(p, binding < least ? ")" : "");
}

void print_args(Printer *p, const Node *node, size_t first, size_t end, const char *separator,
                Precedence least) {
    for (size_t i = first; i < end && !print_is_full(p); i++) {
        print_text(p, i > first ? separator : "");
        print_node(p, node->args[i], least);
    }
}

void print_enclosed(Printer *p, const Node *node, size_t first, const char *opening,
                    const char *closing) {
    print_text(p, opening);
    print_args(p, node, first, node->count, ", ", BINDS_ANY);
    print_text(p, closing);
}

static void print_with_steps(Printer *p, const Node *node) {
    Arena *measures = is_larger(node, &(size_t){LARGEST_TREE}) ? arena_new() : NULL;
    if (measures)
        measure(p, measures, node);

    print_node(p, node, BINDS_ANY);
    for (size_t i = 0; i < p->steps.len && !print_is_full(p); i++) {
        buf_printf(&p->text, "%s $%zu = ", i == 0 ? " where" : ";", i + 1);
        p->least = BINDS_ANY;
        print_in_full(p, p->steps.items[i]);
    }
    arena_free(measures);
}

/* `wording` may be NULL. */
static Printer print_whole(Explainer *e, const Node *node, Wording *wording) {
    Printer blank = {e, {plan_arena(e->plan)}, .wording = wording};
    Printer p = blank;
    p.numbers_copies = e->numbers_copies;
    print_with_steps(&p, node);
    if (p.mixes_copies) {
        p = blank;
        p.numbers_copies = true;
        if (wording)
            wording->spans.len = 0;
        print_with_steps(&p, node);
    }
    return p;
}

/* Returns how many bytes are left of it. */
static size_t cut_to_size(Printer *p) {
    if (!print_is_full(p))
        return p->text.len;
    size_t kept = MOST_BYTES;
    while (((unsigned char)p->text.items[kept] & 0xC0) == 0x80)
        kept--;
    p->text.len = kept;
    print_text(p, EXPLAIN_CUT);
    return kept;
}

Str explain_print(Arena *out, Explainer *e, const Node *node) {
    Printer p = print_whole(e, node, NULL);
    cut_to_size(&p);
    return str_copy(out, buf_str(&p.text));
}

Wording explain_word(Explainer *e, const Node *node) {
    Wording wording = {0};
    Printer p = print_whole(e, node, &wording);
    size_t kept = cut_to_size(&p);
    while (wording.spans.len > 0 && vec_last(&wording.spans).end > kept)
        wording.spans.len--;
    wording.text = buf_str(&p.text);
    wording.is_shortened = p.steps.len > 0 || kept < p.text.len;
    wording.binds = node_is_rows(node) ? BINDS_ANY : expr_binding(&p, node);
    return wording;
}
