/* The items of a FROM clause: tables, CTEs and subqueries, and the names they are given. */
#include "plan/bind/binder.h"
#include "plan/bind/rest.h"

Scope from_scope(const Scope *outer, const From *from) {
    return (Scope){.outer = outer,
                   .ctes = outer->ctes,
                   .from = from,
                   .rows = from ? from->rows : NULL,
                   .lambda_depth = outer->lambda_depth};
}

void from_each_column(const From *from, void (*change)(void *, Column *), void *context) {
    for (size_t i = 0; i < from->ranges.len; i++) {
        const Columns *columns = &from->ranges.items[i]->columns;
        for (size_t j = 0; j < columns->len; j++)
            change(context, columns->items[j]);
    }
    for (size_t i = 0; i < from->derived.len; i++)
        change(context, from->derived.items[i]);
}

/* The columns that a short list of names leaves as they are. */
static void keep_unnamed(Binder *b, const Columns *columns, size_t named, Columns *renamed) {
    size_t fixed = columns_fixed_start(columns);
    for (size_t i = named < fixed ? named : fixed; i < columns->len; i++) {
        Column column = *columns->items[i];
        if (column.is_rest && named > fixed) {
            column.value =
                MAKE_CALL(b, "after position", column.value, make_number(b, named - fixed));
            column.layout = column.value;
        }
        columns_add_copy(b->arena, renamed, column);
    }
}

Columns from_rename(Binder *b, const Columns *columns, const AstNameVec *names) {
    if (names->len == 0)
        return *columns;
    bool is_open = columns->rests.len > 0;
    bool is_whole = !binder_has(b, RULE_PARTIAL_COLUMN_LISTS);
    size_t fixed_end = is_open && is_whole ? columns_fixed_end(columns) : 0;
    Columns renamed = {0};
    for (size_t i = 0; i < names->len; i++) {
        AstName name = names->items[i];
        size_t from_end = names->len - i;
        const Node *value = from_end <= fixed_end ? columns->items[columns->len - from_end]->value
                                                  : columns_at(b->plan, columns, i);
        if (!value) {
            binder_problem(b, name.at, "there are %zu column names for %zu columns", names->len,
                           columns->len)
                ->diag.hint = STR("Give one name for each column.");
            value = make_error(b, binder_key(b, name));
        }
        columns_add_copy(b->arena, &renamed, (Column){name.text, binder_key(b, name), value});
    }
    if (!is_open || !is_whole)
        keep_unnamed(b, columns, names->len, &renamed);
    return renamed;
}

From from_one_range(Binder *b, const AstFrom *syntax, const Node *rows, Columns columns) {
    AstName name = syntax->alias;
    if (!name.text.len && syntax->path.len)
        name = vec_last(&syntax->path);
    Range *range = NEW(b->arena, Range);
    range->name = name.text;
    range->key = binder_key(b, name);
    range->columns = columns;
    for (size_t i = 0; i < columns.len; i++)
        columns.items[i]->is_merged = columns.items[i]->is_shadowed = false;

    From from = {.rows = rows};
    vec_push(b->arena, &from.ranges, range);
    columns_add_all(b->arena, &from.columns, &columns);
    return from;
}

Columns from_element_columns(Binder *b, const Node *element, AstName alias) {
    Columns columns = {0};
    Str name = alias.text.len ? alias.text : STR("f0_");
    Str key = alias.text.len ? binder_key(b, alias) : name;
    if (!field_expand(b, element, &columns)) {
        columns_add_copy(b->arena, &columns, (Column){name, key, element});
    } else if (columns.len == 1 && columns.rests.len == 1) {
        /* If it turns out to have no fields, a star gives one column named after the alias. */
        Str slot = str_format(b->arena, "* or \"%.*s\"", STR_ARG(key));
        *columns.items[0] = columns_new_rest(field_of(b, element, slot));
    }
    return columns;
}

static From from_relation(Binder *b, const AstFrom *syntax, const Relation *relation) {
    Columns columns = relation->columns;
    const Node *element = NULL;
    if (relation->as == AST_AS_VALUE && columns.len == 1) {
        element = columns.items[0]->value;
        columns = from_element_columns(b, element, syntax->alias);
    }
    if (binder_has(b, RULE_RENAMED_DUPLICATES))
        columns = output_make_distinct(b, &columns);
    From from =
        from_one_range(b, syntax, relation->rows, from_rename(b, &columns, &syntax->columns));
    from.ranges.items[0]->element = element;
    return from;
}

static Columns table_columns(Binder *b, const Table *table, const Node *row) {
    const Schema *schema = table->schema;
    Column *columns = arena_alloc_raw(b->arena, schema->len * sizeof(Column));
    bool follows_rest = false;
    for (size_t i = 0; i < schema->len; i++) {
        const SchemaColumn *declared = &schema->items[i];
        if (!declared->is_rest) {
            columns[i] =
                (Column){declared->name, declared->key,
                         node_column(b->plan, row, declared->key, declared->type),
                         .unplaced = declared->place_of.len > 0, .place_of = declared->place_of};
            continue;
        }
        const Node *value = rest_of_table(b->plan, row, &declared->hidden);
        const Node *layout = node_keyword(b->plan, str_concat(b->arena, table->key, STR(".*")));
        if (follows_rest)
            layout = MAKE_CALL(b, "part", layout, make_number(b, i));
        columns[i] =
            (Column){.value = value, .is_rest = true, .hidden = declared->hidden, .layout = layout};
        follows_rest = true;
    }
    return columns_of_array(b->arena, columns, schema->len);
}

static From read_table(Binder *b, const AstFrom *syntax, const Table *table) {
    const Node *row = node_new_row(b->plan, table->key);
    binder_note_table(b, table, row);
    const Node *rows = NODE(b->plan, REL_READ, 0, row);
    if (syntax->only)
        rows = make_opaque(b, STR("only"), rows, &(NodeVec){0});

    Columns columns = table_columns(b, table, row);
    From from = from_one_range(b, syntax, rows, from_rename(b, &columns, &syntax->columns));
    Range *range = from.ranges.items[0];
    range->table = table;
    range->row = row;
    if (syntax->columns.len)
        binder_note_star(b, range);
    return from;
}

static From bind_table(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax) {
    const AstNameVec *path = &syntax->path;
    Relation relation;
    if (path->len == 1 && cte_read(b, scope, path->items[0], &relation))
        return from_relation(b, syntax, &relation);

    const Scope *owner;
    if (path->len > 1 && binder_has(b, RULE_ARRAY_PATHS) &&
        name_find_range(b, lateral, path->items, 1, &owner)) {
        Scope inner = from_scope(lateral, NULL);
        return generator_bind_array(b, syntax, name_bind(b, &inner, path->items, path->len, NULL));
    }

    Str *parts = NEW_ARRAY(b->arena, Str, path->len);
    for (size_t i = 0; i < path->len; i++)
        parts[i] =
            dialect_table_key(b->arena, b->dialect, path->items[i].text, path->items[i].quoted);
    const Table *table = b->catalog->resolve(b->catalog->context, parts, path->len);
    From from;
    if (table->look_through && cte_look_through(b, scope, table, syntax->at, &relation))
        from = from_relation(b, syntax, &relation);
    else
        from = read_table(b, syntax, table);
    if (!syntax->alias.text.len) {
        from.ranges.items[0]->path = path;
        from.ranges.items[0]->full_name = table->key;
    }
    return from;
}

static From bind_subquery(Binder *b, const Scope *scope, const Scope *lateral,
                          const AstFrom *syntax) {
    bool sees_left = syntax->lateral || binder_has(b, RULE_IMPLICIT_LATERAL);
    Relation relation = relation_bind(b, sees_left ? lateral : scope, syntax->query, false);
    return from_relation(b, syntax, &relation);
}

static From rename_from(Binder *b, const AstFrom *syntax, const From *input) {
    if (syntax->columns.len)
        binder_note_stars(b, input);
    From from = from_relation(b, syntax, &(Relation){input->rows, input->columns});
    /* A star over the new range still expands the tables inside it. */
    for (size_t i = 0; i < input->ranges.len; i++)
        vec_push(b->arena, &from.ranges.items[0]->inner, input->ranges.items[i]);
    return from;
}

static From bind_opaque(Binder *b, const Scope *scope, const Scope *lateral,
                        const AstFrom *syntax) {
    From input = {0};
    if (syntax->input)
        input = from_bind(b, scope, lateral, syntax->input);
    Scope inner = from_scope(lateral, syntax->input ? &input : NULL);
    Str label = syntax->opaque->label;
    if (syntax->input && (str_is(label, "sample") || str_is(label, "time travel"))) {
        input.rows = opaque_bind_clause(b, &inner, syntax->opaque);
        return syntax->alias.text.len ? rename_from(b, syntax, &input) : input;
    }
    Relation relation = opaque_bind_relation(b, &inner, syntax->opaque);
    return from_relation(b, syntax, &relation);
}

static From bind_item(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax) {
    From input;
    switch (syntax->kind) {
    case AST_FROM_TABLE:
        return bind_table(b, scope, lateral, syntax);
    case AST_FROM_QUERY:
        return bind_subquery(b, scope, lateral, syntax);
    case AST_FROM_FUNCTION:
        return generator_bind_function(b, lateral, syntax);
    case AST_FROM_JOIN:
        return join_bind(b, scope, lateral, syntax);
    case AST_FROM_NESTED:
        input = from_bind(b, scope, lateral, syntax->input);
        return rename_from(b, syntax, &input);
    case AST_FROM_PIVOT:
        input = from_bind(b, scope, lateral, syntax->input);
        return pivot_bind(b, scope, &input, syntax);
    case AST_FROM_UNPIVOT:
        input = from_bind(b, scope, lateral, syntax->input);
        return pivot_bind_unpivot(b, scope, &input, syntax);
    case AST_FROM_OPAQUE:
        break;
    }
    return bind_opaque(b, scope, lateral, syntax);
}

From from_bind(Binder *b, const Scope *scope, const Scope *lateral, const AstFrom *syntax) {
    if (!binder_exhausted(b, syntax->at, NULL)) {
        b->depth++;
        From from = bind_item(b, scope, lateral, syntax);
        b->depth--;
        if (!binder_exhausted(b, syntax->at, from.rows))
            return from;
    }
    Relation failed = make_failed_relation(b);
    return from_one_range(b, syntax, failed.rows, failed.columns);
}
