/* What is said of a name that means nothing, or several things. */
#include "plan/bind/binder.h"

static void add_column_names(Binder *b, const Columns *columns, StrVec *names) {
    for (size_t i = 0; i < columns->len; i++)
        if (!columns->items[i]->is_rest)
            vec_push(b->arena, names, columns->items[i]->name);
}

const Node *name_missing(Binder *b, AstName name, const Columns *columns, Str owner) {
    BindProblem *problem = owner.len
                               ? binder_problem(b, name.at, "'%.*s' has no column '%.*s'",
                                                STR_ARG(owner), STR_ARG(name.text))
                               : binder_problem(b, name.at, "no table in scope has a column '%.*s'",
                                                STR_ARG(name.text));
    problem->missing_column = binder_key(b, name);
    StrVec names = {0};
    add_column_names(b, columns, &names);
    binder_suggest(b, problem, name.text, &names,
                   "Check its spelling, and that the query or model above still selects it.");
    return make_error(b, problem->missing_column);
}

static Str owner_of(const From *from, const Column *column) {
    for (size_t i = 0; i < from->ranges.len; i++) {
        const Range *range = from->ranges.items[i];
        Column *twin;
        if (columns_find(&range->columns, column->key, &twin) == column || twin == column)
            return range->name;
    }
    return (Str){0};
}

const Node *name_ambiguous(Binder *b, AstName written, const From *from, const Column *one,
                           const Column *other) {
    Str name = written.text;
    Diag *diag = &binder_problem(b, written.at, "column '%.*s' is ambiguous", STR_ARG(name))->diag;
    Str first = owner_of(from, one);
    Str second = owner_of(from, other);
    if (first.len && second.len && !str_eq(first, second))
        diag_hint(b->arena, diag, "Both '%.*s' and '%.*s' have it. Qualify it, as in '%.*s.%.*s'.",
                  STR_ARG(first), STR_ARG(second), STR_ARG(first), STR_ARG(name));
    else
        diag->hint = STR("Two columns have that name. Qualify it, or rename one of them.");
    return make_error(b, binder_key(b, written));
}

const Node *name_missing_range(Binder *b, const Scope *scope, AstName name) {
    StrVec names = {0};
    for (; scope; scope = scope->outer)
        for (size_t i = 0; scope->from && i < scope->from->ranges.len; i++)
            vec_push(b->arena, &names, scope->from->ranges.items[i]->name);
    BindProblem *problem =
        binder_problem(b, name.at, "nothing in scope is called '%.*s'", STR_ARG(name.text));
    if (binder_has(b, RULE_DOTTED_FIELDS))
        problem->missing_column = binder_key(b, name);
    binder_suggest(b, problem, name.text, &names, "Add it to FROM, or use the alias it has there.");
    return make_error(b, binder_key(b, name));
}
