/* UNION, INTERSECT and EXCEPT, matched by position or by name, and recursion. */
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"
#include "plan/infer.h"
#include "plan/literals.h"

typedef struct {
    Binder *b;
    const AstSet *syntax;
    Relation *branches;
    size_t count;
    Columns columns;      /* of the result; their values are still those of the first branch */
    const Node ***values; /* [branch][column] */
} Set;

/* ---- By position ---- */

static bool same_keys(const StrVec *a, const StrVec *b) {
    for (size_t i = 0; a->len == b->len && i < a->len; i++)
        if (!strvec_contains(b, a->items[i]))
            return false;
    return a->len == b->len;
}

/* Whether each column of one list certainly stands where that of the other does. */
static bool same_layout(const Columns *a, const Columns *b) {
    for (size_t i = 0; a->len == b->len && i < a->len; i++) {
        const Column *one = a->items[i];
        const Column *other = b->items[i];
        if (one->is_rest != other->is_rest || one->unplaced != other->unplaced ||
            (one->unplaced && !str_eq(columns_place_key(one), columns_place_key(other))) ||
            (one->is_rest &&
             (one->layout != other->layout || !same_keys(&one->hidden, &other->hidden))))
            return false;
    }
    return a->len == b->len;
}

/* Where the names of these columns stand, without their values. */
static const Node *describe_layout(Binder *b, const Columns *columns, size_t start, size_t end) {
    NodeVec parts = {0};
    for (size_t i = start; i < end; i++) {
        const Column *column = columns->items[i];
        Str word = column->unplaced ? columns_place_key(column) : STR("one column");
        vec_push(b->arena, &parts, column->is_rest ? column->layout : node_keyword(b->plan, word));
        for (size_t j = 0; column->is_rest && j < column->hidden.len; j++)
            vec_push(
                b->arena, &parts,
                make_modifier(b, STR("except"), node_keyword(b->plan, column->hidden.items[j])));
    }
    return node_call(b->plan, CALL_ROW, STR("row"), parts.items, parts.len);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static void align_open(Binder *b, const Columns *first, const Columns *branch,
                       const Node **values) {
    size_t start = smaller(columns_fixed_start(first), columns_fixed_start(branch));
    size_t end = smaller(columns_fixed_end(first), columns_fixed_end(branch));
    end = smaller(end, smaller(first->len, branch->len) - start);
    for (size_t i = 0; i < start; i++)
        values[i] = branch->items[i]->value;
    for (size_t i = 1; i <= end; i++)
        values[first->len - i] = branch->items[branch->len - i]->value;

    const Node *layout = describe_layout(b, first, start, first->len - end);
    const Node *middle = columns_sequence(b->plan, branch, start, branch->len - end);
    for (size_t i = start; i < first->len - end; i++) {
        const Node *slot = node_keyword(b->plan, first->items[i]->is_rest ? STR("*") : STR("item"));
        values[i] = MAKE_CALL(b, "column at the position of", slot, make_number(b, i - start + 1),
                              layout, middle);
    }
}

static void align_by_position(Set *set, size_t index) {
    Binder *b = set->b;
    const Columns *first = &set->branches[0].columns;
    const Columns *branch = &set->branches[index].columns;
    const Node **values = set->values[index];
    bool is_open = first->rests.len || branch->rests.len;
    if (is_open && !same_layout(first, branch)) {
        align_open(b, first, branch, values);
        return;
    }
    if (first->len != branch->len)
        binder_problem(b, set->syntax->branches.items[index]->at,
                       "this branch has %zu columns, but the first has %zu", branch->len,
                       first->len)
            ->diag.hint = STR("Every branch of a set operation must select as many columns.");
    for (size_t i = 0; i < first->len; i++)
        values[i] = first->len == branch->len ? branch->items[i]->value
                                              : make_error(b, first->items[i]->key);
}

/* ---- By name ---- */

typedef enum { KEEP_ALL, KEEP_FIRST, KEEP_SHARED } Kept;

static Kept kept_columns(Str words) {
    if (str_starts_with(words, STR("left")))
        return KEEP_FIRST;
    return str_starts_with(words, STR("inner")) || str_is(words, "corresponding") ? KEEP_SHARED
                                                                                  : KEEP_ALL;
}

static bool is_in_every_branch(const Set *set, Str key) {
    for (size_t i = 0; i < set->count; i++)
        if (!columns_value(set->b->plan, &set->branches[i].columns, key))
            return false;
    return true;
}

static void choose_named_columns(Set *set) {
    Binder *b = set->b;
    const AstNameVec *listed = &set->syntax->by_columns;
    for (size_t i = 0; i < listed->len; i++)
        columns_add_copy(b->arena, &set->columns,
                         (Column){listed->items[i].text, binder_key(b, listed->items[i])});
    Kept kept = kept_columns(set->syntax->by_name);
    for (size_t i = 0; listed->len == 0 && i < (kept == KEEP_ALL ? set->count : 1); i++) {
        const Columns *branch = &set->branches[i].columns;
        for (size_t j = 0; j < branch->len; j++) {
            const Column *column = branch->items[j];
            if (column->is_rest ? set->columns.rests.len > 0
                                : columns_find(&set->columns, column->key, NULL) != NULL)
                continue;
            if (column->is_rest || kept != KEEP_SHARED || is_in_every_branch(set, column->key))
                columns_add_copy(b->arena, &set->columns,
                                 (Column){column->name, column->key, .is_rest = column->is_rest,
                                          .unplaced = set->columns.rests.len && !column->is_rest});
        }
    }
}

/* The columns of a branch that the result does not list. */
static const Node *unlisted_value(const Set *set, const Columns *branch) {
    Binder *b = set->b;
    NodeVec candidates = {0};
    for (size_t i = 0; i < branch->len; i++) {
        const Column *column = branch->items[i];
        if (column->is_rest) {
            Column rest = *column;
            StrVec listed = columns_unlisted(b->arena, branch, &set->columns);
            columns_hide(b->plan, &rest, &listed);
            vec_push(b->arena, &candidates, rest.value);
        } else if (!columns_find(&set->columns, column->key, NULL)) {
            vec_push(b->arena, &candidates, make_named(b, column->key, column->value));
        }
    }
    vec_push(b->arena, &candidates, make_constant(b, LITERAL_NULL));
    return rest_alternatives(b->plan, EXPR_FIRST_OF, &candidates);
}

static void align_by_name(Set *set, size_t index) {
    Binder *b = set->b;
    const Columns *branch = &set->branches[index].columns;
    for (size_t i = 0; i < set->columns.len; i++) {
        const Column *column = set->columns.items[i];
        const Column *known = column->is_rest ? NULL : columns_find(branch, column->key, NULL);
        const Node *value = known ? known->value : make_constant(b, LITERAL_NULL);
        const Node *guess =
            known || column->is_rest ? NULL : columns_guess(b->plan, branch, column->key);
        if (column->is_rest)
            value = unlisted_value(set, branch);
        else if (guess)
            value = NODE(b->plan, EXPR_FIRST_OF, 0, guess, value);
        set->values[index][i] = value;
    }
}

/* ---- The result ---- */

static void align(Set *set) {
    Binder *b = set->b;
    bool by_name = set->syntax->by_name.len > 0;
    if (by_name)
        choose_named_columns(set);
    else
        set->columns = columns_copy(b->arena, &set->branches[0].columns);
    set->values = NEW_ARRAY(b->arena, const Node **, set->count);
    for (size_t i = 0;
         i < set->count && !binder_exhausted(b, set->syntax->branches.items[i]->at, NULL); i++) {
        set->values[i] = NEW_ARRAY(b->arena, const Node *, set->columns.len);
        if (by_name)
            align_by_name(set, i);
        else
            align_by_position(set, i);
    }
}

static Relation make_recursion(const Set *set, const Node *row) {
    Binder *b = set->b;
    NodeVec args = {0};
    vec_push(b->arena, &args, row);
    for (size_t i = 0; i < set->count; i++) {
        const Node *values = node_list(b->plan, set->values[i], set->columns.len);
        vec_push(b->arena, &args, NODE(b->plan, NODE_LIST, 0, set->branches[i].rows, values));
    }
    return (Relation){make_node(b, REL_RECURSIVE, set->syntax->all, (Str){0}, &args),
                      cte_recursion_columns(b, &set->columns, row), set->branches[0].as};
}

static const Node *combine_rows(const Set *set) {
    Binder *b = set->b;
    NodeVec branches = {0};
    for (size_t i = 0; i < set->count; i++)
        vec_push(b->arena, &branches, set->branches[i].rows);
    const AstSet *syntax = set->syntax;
    if (syntax->op != AST_UNION) {
        const Node *list = make_list(b, &branches);
        return NODE(b->plan, syntax->op == AST_INTERSECT ? REL_INTERSECT : REL_EXCEPT, syntax->all,
                    list, columns_list(b->plan, &set->columns));
    }
    const Node *rows = make_node(b, REL_UNION, 0, (Str){0}, &branches);
    if (syntax->all)
        return rows;
    const Node *keys = columns_list(b->plan, &set->columns);
    return NODE(b->plan, REL_GROUP, GROUP_UNION, rows, keys, node_new_row(b->plan, (Str){0}));
}

static bool writes_literal(const AstQuery *branch, const Node *literal) {
    AstLiteral kind = literal->head.op == LITERAL_NULL ? AST_NULL : AST_STRING;
    while (branch->kind == AST_QUERY_NESTED)
        branch = branch->inner;
    for (size_t i = 0; branch->kind == AST_QUERY_SELECT && i < branch->select->items.len; i++) {
        const AstExpr *expr = branch->select->items.items[i].expr;
        if (expr->kind == AST_LITERAL && expr->literal == kind &&
            str_eq(expr->text, literal->head.name))
            return true;
    }
    return false;
}

/* In Postgres a string or a NULL that a branch writes takes the type of the other branches. One
 * that comes from a CTE is text, and so is the result if it comes first. */
static void keep_strings_text(Set *set, size_t column) {
    Binder *b = set->b;
    const Type *text = type_from_text(b->arena, b->dialect, STR("text"));
    bool has_other_type = false;
    for (size_t i = 0; i < set->count; i++) {
        const Type *type = infer_type(b->plan, set->values[i][column]);
        has_other_type |= type && !type_same(type, text);
    }
    for (size_t i = 0; i < set->count && has_other_type; i++) {
        const Node *value = set->values[i][column];
        if (literal_is_untyped(value) && !writes_literal(set->syntax->branches.items[i], value))
            set->values[i][column] = node_cast(b->plan, CAST_PLAIN, value, text);
    }
}

static Relation make_choices(Set *set) {
    Binder *b = set->b;
    Str by_name = set->syntax->by_name;
    /* Over unknown columns, the way that names are matched still decides which are kept. */
    bool drops_unknown = set->columns.rests.len && by_name.len && kept_columns(by_name) != KEEP_ALL;
    const Node **arms = NEW_ARRAY(b->arena, const Node *, set->count);
    for (size_t i = 0; i < set->columns.len && !binder_exhausted(b, 0, NULL); i++) {
        if (binder_has(b, IN_POSTGRES))
            keep_strings_text(set, i);
        for (size_t j = 0; j < set->count; j++)
            arms[j] = NODE(b->plan, EXPR_ARM, 0, set->values[j][i], set->branches[j].rows);
        Column *column = set->columns.items[i];
        column->value = node_make(b->plan, (NodeHead){.kind = EXPR_CHOICE}, arms, set->count);
        if (drops_unknown && column->is_rest)
            column->value =
                MAKE_CALL(b, "if kept by", column->value, node_keyword(b->plan, by_name));
        if (column->is_rest && by_name.len)
            column->layout = column->value;
    }
    if (binder_exhausted(b, 0, NULL))
        return make_failed_relation(b);
    return (Relation){combine_rows(set), set->columns, set->branches[0].as};
}

Relation set_bind(Binder *b, const Scope *scope, const AstQuery *syntax, Cte *cte) {
    Set set = {b, syntax->set, .count = syntax->set->branches.len};
    set.branches = NEW_ARRAY(b->arena, Relation, set.count);
    for (size_t i = 0; i < set.count; i++) {
        set.branches[i] = relation_bind(b, scope, set.syntax->branches.items[i], false);
        if (i == 0 && cte && set.syntax->op == AST_UNION && !set.syntax->by_name.len)
            cte_offer_anchor(b, cte, &set.branches[0], set.syntax->all);
    }
    align(&set);
    if (binder_exhausted(b, syntax->at, NULL))
        return make_failed_relation(b);
    const Node *recursion = cte ? cte_recursion_row(cte) : NULL;
    return recursion ? make_recursion(&set, recursion) : make_choices(&set);
}
