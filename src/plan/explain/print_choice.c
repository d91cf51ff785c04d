/* Prints a column of a set operation, which has one value for each branch. */
#include "plan/explain/printer.h"

typedef struct {
    size_t start, end;
} Range;

typedef struct {
    VEC(Range) texts;
    const Node *first;
    bool are_columns;
} Arms;

static Str text_of(const Printer *p, Range range) {
    return str_slice(buf_str(&p->text), range.start, range.end);
}

/* The readings of two arms never meet in one row, so they need no numbers to tell them apart. */
static void print_arm(Printer *p, const Node *arm) {
    size_t copies = p->copies.len;
    print_node(p, arm, BINDS_ANY);
    p->copies.len = copies;
}

/* Prints the arms of nested unions side by side, and takes back each that reads like an earlier. */
static void print_distinct_arms(Printer *p, const Node *value, Arms *arms) {
    value = expr_shown_part(p, value);
    if (node_kind(value) == EXPR_CHOICE && !nodemap_get(&p->e->sources, value)) {
        for (size_t i = 0; i < value->count; i++)
            print_distinct_arms(p, value->args[i], arms);
        return;
    }
    size_t text_before = p->text.len, spans_before = p->wording->spans.len;
    print_text(p, arms->first ? ", " : "");
    Range arm = {p->text.len};
    print_arm(p, value);
    arm.end = p->text.len;
    for (size_t i = 0; i < arms->texts.len; i++) {
        if (str_eq(text_of(p, arms->texts.items[i]), text_of(p, arm))) {
            p->text.len = text_before;
            p->wording->spans.len = spans_before;
            return;
        }
    }
    vec_push(p->text.arena, &arms->texts, arm);
    arms->are_columns &= node_kind(value) == EXPR_COLUMN;
    arms->first = arms->first ? arms->first : value;
}

/* A description, unlike a comparison, has no use for the order and number of a union's branches. */
static void print_union(Printer *p, const Node *choice) {
    Precedence least = p->least;
    size_t text_before = p->text.len, spans_before = p->wording->spans.len;
    Arms arms = {.are_columns = true};
    print_text(p, "UNION(");
    print_distinct_arms(p, choice, &arms);
    print_text(p, ")");
    if (arms.texts.len == 1 && arms.are_columns) {
        p->text.len = text_before;
        p->wording->spans.len = spans_before;
        print_node(p, arms.first, least);
    }
    /* A row takes one arm of a formula that is only a union, so their readings never meet. */
    for (size_t i = spans_before;
         text_before == 0 && least == BINDS_ANY && arms.are_columns && i < p->wording->spans.len;
         i++)
        p->wording->spans.items[i].reading = NULL;
}

void print_choice(Printer *p, const Node *choice) {
    const Node *source = nodemap_get(&p->e->sources, choice);
    if (!source && p->wording && p->step_of.len == 0) {
        print_union(p, choice);
        return;
    }
    if (source)
        print_text(p, node_kind(source) == REL_EXCEPT ? "EXCEPT(" : "INTERSECT(");
    else
        print_text(p, "UNION(");
    for (size_t i = 0; i < choice->count && !print_is_full(p); i++) {
        print_text(p, i ? ", " : "");
        print_arm(p, choice->args[i]);
    }
    print_text(p, ")");
}
