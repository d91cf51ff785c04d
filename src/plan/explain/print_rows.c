/* Prints a row source as the clauses that follow FROM, in the order in which they apply. */
#include "plan/explain/printer.h"

static Str source_name(const Node *source) {
    if (source && node_kind(source) == REL_GENERATE && source->head.name.len)
        return source->head.name;
    if (source && (node_kind(source) == REL_RECURSIVE || node_kind(source) == REL_WORKING))
        return STR("recursive");
    /* Syntax that is not modelled goes by its first word, such as PIVOT. */
    Str syntax = source ? source->head.name : (Str){0};
    return syntax.len ? str_take_until(&syntax, ' ') : STR("rows");
}

static void note_copy(Printer *p, const Node *row) {
    for (size_t i = 0; i < p->copies.len; i++) {
        if (str_eq(p->copies.items[i]->head.name, row->head.name)) {
            p->mixes_copies |= p->copies.items[i] != row;
            return;
        }
    }
    vec_push(plan_arena(p->e->plan), &p->copies, row);
}

void print_reading(Printer *p, const Node *row) {
    const ReadingName *name = nodemap_get(&p->e->names, row);
    if (!name) {
        print_upper(p, source_name(nodemap_get(&p->e->sources, row)));
        return;
    }
    Str number = name->number;
    if (name->is_copy && !p->numbers_copies) {
        note_copy(p, row);
        number = (Str){0};
    }
    Str table = name->table;
    if (!number.len && str_find_char(table, '#') == STR_NOT_FOUND &&
        str_find_char(table, ' ') == STR_NOT_FOUND) {
        buf_add(&p->text, table);
        return;
    }
    print_text(p, "\"");
    for (size_t i = 0; i < table.len; i++)
        buf_repeat(&p->text, table.ptr[i], table.ptr[i] == '#' ? 2 : 1);
    buf_add(&p->text, number);
    print_text(p, "\"");
}

Str join_words(Arena *out, const Node *join) {
    static const char *const kinds[] = {
        [JOIN_CROSS] = "cross", [JOIN_INNER] = "inner", [JOIN_LEFT] = "left",
        [JOIN_RIGHT] = "right", [JOIN_FULL] = "full",   [JOIN_SEMI] = "semi",
        [JOIN_ANTI] = "anti",
    };
    Str kind = join->head.op == JOIN_OTHER ? join->head.name : str_from(kinds[join->head.op]);
    return str_upper(out, str_concat(out, kind, STR(" join")));
}

static void print_clause(Printer *p, const char *words, const Node *node) {
    bool is_absent = node_is(node, EXPR_LITERAL, LITERAL_NULL) ||
                     (node_kind(node) == NODE_LIST && node->count == 0);
    if (is_absent)
        return;
    print_text(p, words);
    print_node(p, node, BINDS_ANY);
}

static void print_join(Printer *p, const Node *join) {
    const Node *left = join->args[JOIN_ARG_LEFT];
    print_node(p, left, node_kind(left) == REL_JOIN ? BINDS_ANY : BINDS_PRIMARY);
    buf_printf(&p->text, " %.*s ", STR_ARG(join_words(p->text.arena, join)));
    print_node(p, join->args[JOIN_ARG_RIGHT], BINDS_PRIMARY);
    if (join->head.op != JOIN_CROSS)
        print_clause(p, " ON ", join->args[JOIN_ARG_ON]);
}

static void print_set_operation(Printer *p, const Node *rows) {
    static const char *const words[2][2] = {{" INTERSECT ", " INTERSECT ALL "},
                                            {" EXCEPT ", " EXCEPT ALL "}};
    if (node_kind(rows) == REL_UNION) {
        print_args(p, rows, 0, rows->count, " UNION ALL ", BINDS_PRIMARY);
        return;
    }
    const Node *branches = rows->args[0];
    print_args(p, branches, 0, branches->count,
               words[node_kind(rows) == REL_EXCEPT][rows->head.op != 0], BINDS_PRIMARY);
    print_clause(p, " BY ", rows->args[1]);
}

/* A row source with one input. */
static void print_step(Printer *p, const Node *rows) {
    static const char *const filters[] = {
        [CLAUSE_WHERE] = " WHERE ", [CLAUSE_HAVING] = " HAVING ", [CLAUSE_QUALIFY] = " QUALIFY "};
    static const char *const groupings[] = {[GROUP_KEYS] = " GROUP BY ",
                                            [GROUP_WHOLE] = "",
                                            [GROUP_SETS] = " GROUP BY GROUPING SETS ",
                                            [GROUP_DISTINCT] = " DISTINCT ",
                                            [GROUP_UNION] = " DISTINCT "};
    NodeKind kind = node_kind(rows);
    print_node(p, rows->args[ARG_INPUT], BINDS_ANY);
    if (kind == REL_FILTER) {
        print_clause(p, filters[rows->head.op], rows->args[ARG_PREDICATE]);
    } else if (kind == REL_GROUP) {
        print_clause(p, groupings[rows->head.op], rows->args[ARG_KEYS]);
    } else {
        if (kind == REL_PICK)
            print_clause(p, " DISTINCT ON ", rows->args[PICK_ARG_KEYS]);
        print_clause(p, " ORDER BY ", rows->args[ARG_ORDER]);
    }
    if (kind == REL_LIMIT) {
        print_clause(p, " LIMIT ", rows->args[LIMIT_ARG_COUNT]);
        print_clause(p, " OFFSET ", rows->args[LIMIT_ARG_OFFSET]);
    }
}

static bool is_one_call(const Node *rows) {
    if (node_kind(rows) != REL_GENERATE || rows->count != 2)
        return false;
    const Node *source = rows->args[1];
    source = node_kind(source) == EXPR_DRAW ? source->args[ARG_VALUE] : source;
    return node_kind(source) == EXPR_CALL && str_eq(source->head.name, rows->head.name);
}

static void print_source(Printer *p, const Node *rows) {
    if (node_kind(rows) == REL_OPAQUE) {
        buf_add(&p->text, rows->head.name);
        print_clause(p, " OF ", rows->args[2]);
    } else if (node_is_select_list(rows) || is_one_call(rows)) {
        print_args(p, rows, 1, rows->count, ", ", BINDS_ANY);
    } else if (node_kind(rows) == REL_GENERATE || node_kind(rows) == REL_RECURSIVE) {
        print_reading(p, rows->args[0]);
        print_text(p, "(");
        print_args(p, rows, 1, rows->count, "; ", BINDS_ANY);
        print_text(p, ")");
    } else if (node_kind(rows) == REL_INSTANCE) {
        print_node(p, rows->args[1], BINDS_PRIMARY);
    } else if (node_kind(rows) == REL_ONE) {
        print_text(p, "(SELECT)");
    } else {
        print_reading(p, rows->args[0]);
    }
}

void print_rows(Printer *p, const Node *rows) {
    NodeKind kind = node_kind(rows);
    if (kind == REL_JOIN)
        print_join(p, rows);
    else if (kind == REL_UNION || kind == REL_INTERSECT || kind == REL_EXCEPT)
        print_set_operation(p, rows);
    else if (kind == REL_GROUP || !node_own_row(rows))
        print_step(p, rows);
    else
        print_source(p, rows);
}
