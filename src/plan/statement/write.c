#include "plan/statement/write.h"

#include "plan/statement/build.h"

Write write_begin(Plan *plan, const Catalog *catalog, const Statement *statement,
                  const Schema *target) {
    Write write = {plan, plan_arena(plan), catalog, statement, target};
    for (size_t i = 0; i < target->len; i++) {
        const SchemaColumn *column = &target->items[i];
        if (!column->is_rest && map_add(write.arena, &write.listed, column->key))
            vec_push(write.arena, &write.columns, (SchemaColumn){column->name, column->key});
    }
    return write;
}

Branch *write_add_branch(Write *write, AstFrom *from, AstExpr *where, const char *otherwise) {
    Branch *branch = NEW(write->arena, Branch);
    branch->select = branch->query = build_select(write->arena, NULL, from, where);
    branch->otherwise = otherwise;
    vec_push(write->arena, &write->branches, branch);
    return branch;
}

AstQuery *write_take_branches(Write *write) {
    AstQueryVec queries = {0};
    for (size_t b = 0; b < write->branches.len; b++) {
        const Branch *branch = write->branches.items[b];
        AstItemVec *items = &branch->select->select->items;
        AstExpr *otherwise = build_word(write->arena, branch->otherwise);
        /* A select list cannot be empty, so there may be an item that write_finish drops. */
        for (size_t i = 0; i == 0 || i < write->columns.len; i++) {
            AstExpr *value = i < write->columns.len
                                 ? map_get(&branch->values, write->columns.items[i].key)
                                 : NULL;
            AstName alias = {str_format(write->arena, "(%zu)", i + 1), .quoted = true};
            vec_push(write->arena, items, (AstItem){value ? value : otherwise, alias});
        }
        vec_push(write->arena, &queries, branch->query);
    }
    write->branches.len = 0;
    return build_union_all(write->arena, queries);
}

const Query *write_finish(Write *write, AstQuery *syntax) {
    const Query *bound = bind_query(write->plan, write->catalog,
                                    build_with(write->arena, write->statement->with, syntax));
    Query *query = arena_copy(write->arena, bound, sizeof *bound);
    for (size_t i = 0; i < write->problems.len; i++)
        vec_push(write->arena, &query->problems, write->problems.items[i]);
    if (query->columns.len != write->columns.len && write->columns.len > 0) {
        /* A star among the values, say. Nothing may be proved from columns that are out of step. */
        write_problem(write, 0, (Str){0}, STR("cannot tell which value goes to which column"));
        vec_push(write->arena, &query->problems, vec_last(&write->problems));
        return query;
    }
    query->columns.len = write->columns.len;
    for (size_t i = 0; i < query->columns.len; i++)
        query->columns.items[i].column = write->columns.items[i];
    return query;
}

void write_problem(Write *write, uint32_t at, Str missing_column, Str message) {
    vec_push(write->arena, &write->problems,
             (BindProblem){{.message = message}, at, missing_column});
}

static Str key_of(const Write *write, AstName name) {
    return dialect_column_key(write->arena, plan_dialect(write->plan), name.text, name.quoted);
}

AstName write_column_name(const Write *write, const SchemaColumn *column) {
    AstName name = {column->name};
    name.quoted = !str_eq(key_of(write, name), column->key);
    return str_eq(key_of(write, name), column->key) ? name : (AstName){column->key};
}

AstName write_target_name(const Write *write) {
    const Statement *statement = write->statement;
    return statement->alias.text.len > 0 ? statement->alias : vec_last(&statement->target);
}

/* ---- Values ---- */

static void put(Write *write, Branch *branch, SchemaColumn column, AstExpr *value) {
    if (map_add(write->arena, &write->listed, column.key))
        vec_push(write->arena, &write->columns, (SchemaColumn){column.name, column.key});
    if (value->kind == AST_LITERAL && value->literal == AST_DEFAULT)
        value = build_word(write->arena, "default");
    /* Several parts of one column may be set. */
    MapEntry *entry = map_entry(write->arena, &branch->values, column.key);
    entry->value =
        entry->value ? build_operator(write->arena, AST_OP_ROW, "row", entry->value, value) : value;
}

void write_value(Write *write, Branch *branch, AstName column, AstExpr *value) {
    Str key = key_of(write, column);
    if (!map_find(&write->listed, key) && !schema_may_have(write->target, key))
        write_problem(write, column.at, key,
                      str_format(write->arena, "'%.*s' has no column '%.*s'",
                                 STR_ARG(vec_last(&write->statement->target).text),
                                 STR_ARG(column.text)));
    put(write, branch, (SchemaColumn){column.text, key}, value);
}

/* `column 3`, for a value whose column has no known name. */
static SchemaColumn unnamed_column(Write *write, Str name) {
    return (SchemaColumn){name, key_of(write, (AstName){name})};
}

void write_by_position(Write *write, Branch *branch, const AstNameVec *names,
                       const AstExprVec *values) {
    size_t known = 0;
    while (known < write->target->len && !write->target->items[known].is_rest)
        known++;
    bool too_many = known == write->target->len && values->len > known;
    if (names->len > 0 ? values->len != names->len : too_many)
        write_problem(write, write->statement->at, (Str){0},
                      str_format(write->arena, "%zu values are given for %zu columns", values->len,
                                 names->len > 0 ? names->len : known));

    for (size_t i = 0; i < values->len; i++) {
        if (i < names->len)
            write_value(write, branch, names->items[i], values->items[i]);
        else if (i < known && names->len == 0)
            put(write, branch, write->target->items[i], values->items[i]);
        else
            put(write, branch, unnamed_column(write, str_format(write->arena, "column %zu", i + 1)),
                values->items[i]);
    }
}

void write_unplaced(Write *write, Branch *branch, const AstNameVec *names, AstName source) {
    Arena *arena = write->arena;
    AstExpr *all = build_operator(arena, AST_OP_OTHER, "struct", build_star(arena, source), NULL);
    for (size_t i = 0; i < names->len; i++) {
        AstExpr *position = build_string(arena, str_format(arena, "column %zu", i + 1));
        write_value(write, branch, names->items[i],
                    build_operator(arena, AST_OP_ROW, "row", position, all));
    }
    for (size_t i = 0; names->len == 0 && i < write->target->len; i++) {
        SchemaColumn column = write->target->items[i];
        put(write, branch, column.is_rest ? unnamed_column(write, STR("other columns")) : column,
            all);
    }
}

/* One of the values of `(a, b) = ...`. */
static AstExpr *assigned_part(Write *write, const StatementAssignment *assignment, size_t index) {
    Arena *arena = write->arena;
    AstExpr *value = assignment->value;
    size_t count = assignment->targets.len;
    if (count == 1)
        return value;
    if (value->kind == AST_OPERATOR && value->op == AST_OP_ROW && value->args.len == count)
        return value->args.items[index];
    if (value->kind != AST_SUBQUERY || value->subquery != AST_SUBQUERY_SCALAR) {
        AstExpr *position = build_string(arena, str_format(arena, "column %zu", index + 1));
        return build_operator(arena, AST_OP_ROW, "row", position, value);
    }
    AstName alias = {STR("(assigned)"), .quoted = true};
    AstFrom *row = build_derived(arena, value->query, alias);
    for (size_t i = 0; i < count; i++)
        vec_push(arena, &row->columns,
                 (AstName){str_format(arena, "(%zu)", i + 1), .quoted = true});
    AstExpr *part = build_column(arena, alias, row->columns.items[index]);
    return build_subquery(arena, AST_SUBQUERY_SCALAR, build_select(arena, part, row, NULL));
}

/* The position of the column in a name that is set: `t.a` is qualified, but `a.f` is a field. */
static size_t column_position(const Write *write, const AstNameVec *path) {
    bool may_qualify = path->len > 1 && !dialect_in(plan_dialect(write->plan), IN_POSTGRES);
    for (size_t i = 0; may_qualify && i + 1 < path->len; i++)
        if (str_eq_nocase(path->items[i].text, write_target_name(write).text))
            return i + 1;
    return 0;
}

static void assign(Write *write, Branch *branch, AstExpr *target, AstExpr *value) {
    Arena *arena = write->arena;
    const AstExpr *whole = target;
    while (whole->kind != AST_NAME && whole->args.len > 0)
        whole = whole->args.items[0];
    if (whole->kind != AST_NAME) {
        write_problem(write, target->at, (Str){0}, STR("expected a column before '='"));
        return;
    }
    size_t position = column_position(write, &whole->path);
    AstName column = whole->path.items[position];
    if (whole != target || position + 1 < whole->path.len) {
        /* A field or an element: the new value is made from the old one, the part and `value`. */
        AstExpr *old =
            whole == target ? build_column(arena, write_target_name(write), column) : target;
        AstExpr *edited = build_operator(arena, AST_OP_ROW, "row", build_word(arena, "set"), old);
        for (size_t i = position + 1; i < whole->path.len; i++) {
            AstExpr *field = build_string(arena, key_of(write, whole->path.items[i]));
            vec_push(arena, &edited->args, field);
        }
        vec_push(arena, &edited->args, value);
        value = edited;
    }
    write_value(write, branch, column, value);
}

void write_assignments(Write *write, Branch *branch, const StatementAction *action) {
    for (size_t i = 0; i < action->assignments.len; i++) {
        const StatementAssignment *assignment = &action->assignments.items[i];
        for (size_t j = 0; j < assignment->targets.len; j++)
            assign(write, branch, assignment->targets.items[j],
                   assigned_part(write, assignment, j));
    }
}
