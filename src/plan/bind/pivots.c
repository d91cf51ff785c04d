/* PIVOT, an opaque grouping by the columns that it does not mention, and UNPIVOT, a generator. */
#include "base/buf.h"
#include "plan/bind/binder.h"

/* One combination of values of the pivot's keys. */
typedef struct {
    Str name;
    const Node *values;
} Cell;

typedef VEC(Cell) CellVec;

/* Copies of the columns, less those with these keys. */
static Columns columns_without(Binder *b, const Columns *input, const StrVec *keys) {
    Map used = {0};
    StrVec unlisted = {0};
    for (size_t i = 0; i < keys->len; i++)
        if (map_add(b->arena, &used, keys->items[i]) && !columns_find(input, keys->items[i], NULL))
            vec_push(b->arena, &unlisted, keys->items[i]);
    Columns kept = {0};
    for (size_t i = 0; i < input->len; i++) {
        Column column = *input->items[i];
        if (column.is_rest)
            columns_hide(b->plan, &column, &unlisted);
        if (column.is_rest || !map_find(&used, column.key))
            columns_add_copy(b->arena, &kept, column);
    }
    return kept;
}

/* Without an alias of its own, the result goes by that of its input. */
static From finish(Binder *b, const From *input, const AstFrom *syntax, const Node *rows,
                   const Columns *columns) {
    From from = from_one_range(b, syntax, rows, from_rename(b, columns, &syntax->columns));
    if (!syntax->alias.text.len && input->ranges.len == 1) {
        from.ranges.items[0]->name = input->ranges.items[0]->name;
        from.ranges.items[0]->key = input->ranges.items[0]->key;
    }
    return from;
}

/* ---- PIVOT ---- */

static Str joined_by_underscore(Binder *b, Str first, Str second) {
    if (!first.len || !second.len)
        return first.len ? first : second;
    return str_format(b->arena, "%.*s_%.*s", STR_ARG(first), STR_ARG(second));
}

static Str name_of_value(Binder *b, const AstExpr *value, Str source) {
    if (value->kind == AST_NAME)
        return vec_last(&value->path).text;
    if (binder_has(b, RULE_QUOTED_PIVOT_NAMES))
        return value->kind == AST_LITERAL && value->literal != AST_STRING
                   ? str_upper(b->arena, source)
                   : source;
    if (value->kind == AST_OPERATOR && value->op == AST_OP_ROW) {
        Str name = {0};
        for (size_t i = 0; i < value->args.len; i++)
            name = joined_by_underscore(b, name, value->args.items[i]->text);
        return name;
    }
    Str name = value->kind == AST_LITERAL && value->text.len ? value->text : source;
    if (binder_has(b, RULE_PREFIXED_PIVOT_NAMES) && value->kind == AST_LITERAL &&
        value->literal == AST_NUMBER)
        return str_concat(b->arena, STR("_"), name);
    return name;
}

/* An alias, spelled so that it can be part of a quoted name. */
static Str exact_name(Binder *b, AstName alias) {
    bool folds = !alias.quoted && b->dialect->column_case == CASE_FOLDS_UPPER;
    return folds ? str_upper(b->arena, alias.text) : alias.text;
}

static CellVec cross_with_key(Binder *b, const Scope *scope, const CellVec *cells,
                              const AstPivotKey *key) {
    CellVec crossed = {0};
    for (size_t i = 0; i < cells->len; i++) {
        for (size_t j = 0; j < key->values.len && !binder_exhausted(b, key->key->at, NULL); j++) {
            const AstItem *item = &key->values.items[j];
            /* A bare word here stands for its own text. */
            const Node *value =
                item->expr->kind == AST_NAME
                    ? node_literal(b->plan, LITERAL_STRING, vec_last(&item->expr->path).text)
                    : expr_bind(b, scope, item->expr);
            Str name = item->alias.text.len ? exact_name(b, item->alias)
                                            : name_of_value(b, item->expr, item->source);
            const Cell *cell = &cells->items[i];
            if (cell->values)
                value = NODE(b->plan, NODE_LIST, 0, cell->values, value);
            vec_push(b->arena, &crossed, (Cell){joined_by_underscore(b, cell->name, name), value});
        }
    }
    return crossed;
}

static Str cell_name(Binder *b, const AstPivot *pivot, Str cell, size_t aggregate) {
    if (pivot->aggregates.len == 0)
        return cell;
    const AstItem *item = &pivot->aggregates.items[aggregate];
    Str alias = exact_name(b, item->alias);
    if (pivot->aggregates.len == 1 && (!alias.len || binder_has(b, RULE_SHORT_PIVOT_NAMES)))
        return cell;
    if (!alias.len)
        alias = item->source;
    if (!binder_has(b, RULE_PREFIXED_PIVOT_NAMES))
        return joined_by_underscore(b, cell, alias);
    bool is_number = cell.len > 1 && cell.ptr[0] == '_' && ascii_is_digit(cell.ptr[1]);
    return joined_by_underscore(b, alias, str_slice(cell, is_number ? 1 : 0, cell.len));
}

static Columns pivot_keys(Binder *b, const Scope *scope, const AstPivot *pivot) {
    if (pivot->group.len == 0) {
        binder_note_stars(b, scope->from);
        return columns_without(b, &scope->from->columns, scope->pivot_inputs);
    }
    Columns keys = {0};
    for (size_t i = 0; i < pivot->group.len; i++) {
        const AstExpr *expr = pivot->group.items[i];
        const AstName *name = output_implicit_name(b, expr);
        Column key = {.value = expr_bind(b, scope, expr)};
        key.name = name ? name->text : make_position_name(b, i);
        key.key = name ? binder_key(b, *name) : key.name;
        columns_add_copy(b->arena, &keys, key);
    }
    return keys;
}

/* What decides the columns of a pivot whose values are not written out. */
static void add_dynamic_values(Binder *b, const Scope *scope, const AstPivot *pivot,
                               NodeVec *inputs) {
    for (size_t i = 0; i < pivot->aggregates.len; i++)
        vec_push(b->arena, inputs, node_keyword(b->plan, cell_name(b, pivot, STR("*"), i)));
    for (size_t i = 0; i < pivot->keys.len; i++) {
        const AstPivotKey *key = &pivot->keys.items[i];
        NodeVec values = {0};
        Cell any = {0};
        CellVec cells = cross_with_key(b, scope, &(CellVec){&any, 1, 1}, key);
        for (size_t j = 0; j < cells.len; j++)
            vec_push(b->arena, &values, make_named(b, cells.items[j].name, cells.items[j].values));
        expr_bind_order(b, scope, &key->any_order, &values);
        if (key->query) {
            Relation relation = relation_bind(b, scope->outer, key->query, false);
            vec_push(b->arena, &values,
                     NODE(b->plan, EXPR_SUBQUERY, SUBQUERY_ARRAY, relation.rows,
                          relation_values(b, &relation)));
        }
        vec_push(b->arena, inputs, make_list(b, &values));
    }
}

From pivot_bind(Binder *b, const Scope *scope, const From *input, const AstFrom *syntax) {
    const AstPivot *pivot = syntax->pivot;
    Scope inner = from_scope(scope, input);
    inner.pivot_inputs = NEW(b->arena, StrVec);
    NodeVec aggregates = {0};
    for (size_t i = 0; i < pivot->aggregates.len; i++) {
        const Node *aggregate = expr_bind(b, &inner, pivot->aggregates.items[i].expr);
        vec_push(b->arena, &aggregates, aggregate);
    }
    if (aggregates.len == 0)
        vec_push(b->arena, &aggregates, node_keyword(b->plan, STR("count")));

    NodeVec selectors = {0};
    Cell whole = {0};
    CellVec cells = {&whole, 1, 1};
    for (size_t i = 0; i < pivot->keys.len; i++) {
        const Node *selector = expr_bind(b, &inner, pivot->keys.items[i].key);
        vec_push(b->arena, &selectors, selector);
        cells = cross_with_key(b, &inner, &cells, &pivot->keys.items[i]);
    }
    const Node *selector = make_list(b, &selectors);
    const Node *fallback = pivot->default_on_null ? expr_bind(b, &inner, pivot->default_on_null)
                                                  : make_constant(b, LITERAL_NULL);

    Columns columns = pivot_keys(b, &inner, pivot);
    const Node *keys = columns_list(b->plan, &columns);
    const Node *rows = make_opaque(b, STR("pivot"), input->rows, &(NodeVec){&keys, 1, 1});
    for (size_t i = 0; i < cells.len && !binder_exhausted(b, syntax->at, NULL); i++) {
        const Node *values = cells.items[i].values ? cells.items[i].values : selector;
        for (size_t j = 0; j < aggregates.len; j++) {
            const Node *inputs[] = {aggregates.items[j], selector, values, fallback};
            Column cell = {.name = cell_name(b, pivot, cells.items[i].name, j)};
            cell.key = dialect_column_key(b->arena, b->dialect, cell.name, true);
            cell.value = make_output(b, rows->args[0], STR("pivoted"), inputs, COUNTOF(inputs));
            columns_add_copy(b->arena, &columns, cell);
        }
    }
    if (cells.len == 0) {
        vec_push(b->arena, &aggregates, selector);
        vec_push(b->arena, &aggregates, fallback);
        add_dynamic_values(b, &inner, pivot, &aggregates);
        const Node *rest =
            make_output(b, rows->args[0], STR("*"), aggregates.items, aggregates.len);
        columns_add_copy(b->arena, &columns, columns_new_rest(rest));
    }
    return finish(b, input, syntax, rows, &columns);
}

/* ---- UNPIVOT ---- */

typedef struct {
    Binder *b;
    const Scope *scope;
    NodeVec entries; /* each a list of a label and its values */
    bool takes_rest;
} Unpivot;

static void add_entry(Unpivot *unpivot, NodeVec *entry) {
    vec_push(unpivot->b->arena, &unpivot->entries, make_list(unpivot->b, entry));
}

static void add_star_entries(Unpivot *unpivot, const AstExpr *star) {
    Binder *b = unpivot->b;
    Columns columns = {0};
    star_expand(b, unpivot->scope, star, &columns, false);
    for (size_t i = 0; i < columns.len; i++) {
        const Column *column = columns.items[i];
        const Node *entry[] = {
            column->is_rest ? MAKE_CALL(b, "names of", column->layout)
                            : node_literal(b->plan, LITERAL_STRING, make_spelling(b, column)),
            column->value};
        add_entry(unpivot, &(NodeVec){entry, 2, 2});
        if (column->is_rest)
            unpivot->takes_rest = true;
        else
            vec_push(b->arena, unpivot->scope->pivot_inputs, column->key);
    }
}

static void add_written_entry(Unpivot *unpivot, const AstUnpivotEntry *syntax) {
    Binder *b = unpivot->b;
    NodeVec entry = {0};
    vec_push(b->arena, &entry, NULL);
    expr_bind_all(b, unpivot->scope, &syntax->columns, &entry);

    /* Engines differ on whose spelling a label takes, so it holds both where they differ. */
    Str label = {0};
    for (size_t i = 0; i < syntax->columns.len; i++) {
        const AstExpr *expr = syntax->columns.items[i];
        while (expr->kind != AST_NAME && expr->args.len)
            expr = expr->args.items[0];
        if (expr->kind != AST_NAME)
            continue;
        Column written = {vec_last(&expr->path).text, binder_key(b, vec_last(&expr->path))};
        const Column *known = columns_find(&unpivot->scope->from->columns, written.key, NULL);
        label = joined_by_underscore(b, label, make_spelling(b, &written));
        if (known && !str_eq(make_spelling(b, known), make_spelling(b, &written)))
            label = str_format(b->arena, "%.*s (%.*s)", STR_ARG(label), STR_ARG(known->name));
    }
    if (syntax->label && syntax->label->kind == AST_NAME)
        label = exact_name(b, vec_last(&syntax->label->path));
    const Node *first = syntax->label && syntax->label->kind != AST_NAME
                            ? expr_bind(b, unpivot->scope, syntax->label)
                            : node_literal(b->plan, LITERAL_STRING, label);
    entry.items[0] = first;
    add_entry(unpivot, &entry);
}

/* The column that takes the item at `slot` of each entry. */
static void add_unpivoted(Unpivot *unpivot, const Node *row, AstName name, size_t slot,
                          Columns *columns) {
    Binder *b = unpivot->b;
    NodeVec inputs = {0};
    for (size_t i = 0; i < unpivot->entries.len; i++)
        if (slot < unpivot->entries.items[i]->count)
            vec_push(b->arena, &inputs, unpivot->entries.items[i]->args[slot]);
    const Node *value = make_output(b, row, make_position_name(b, slot), inputs.items, inputs.len);
    columns_add_copy(b->arena, columns, (Column){name.text, binder_key(b, name), value});
}

From pivot_bind_unpivot(Binder *b, const Scope *scope, const From *input, const AstFrom *syntax) {
    const AstUnpivot *written = syntax->unpivot;
    Scope inner = from_scope(scope, input);
    inner.pivot_inputs = NEW(b->arena, StrVec);
    Unpivot unpivot = {b, &inner};
    for (size_t i = 0; i < written->entries.len; i++) {
        const AstUnpivotEntry *entry = &written->entries.items[i];
        if (entry->columns.len == 1 && star_is_expandable(b, entry->columns.items[0]))
            add_star_entries(&unpivot, entry->columns.items[0]);
        else
            add_written_entry(&unpivot, entry);
    }
    const Node *row = node_new_row(b->plan, (Str){0});
    const Node *generator =
        make_generator(b, written->include_nulls ? STR("unpivot include nulls") : STR("unpivot"),
                       row, &unpivot.entries);

    binder_note_stars(b, input);
    Columns columns = columns_without(b, &input->columns, inner.pivot_inputs);
    for (size_t i = 0; unpivot.takes_rest && i < columns.rests.len; i++) {
        Column *rest = columns.rests.items[i];
        rest->layout = rest->value = MAKE_CALL(b, "unless unpivoted", rest->value);
    }
    AstName label = written->name.text.len ? written->name : (AstName){STR("name")};
    if (!binder_has(b, RULE_LABEL_LAST))
        add_unpivoted(&unpivot, row, label, 0, &columns);
    if (written->values.len == 0)
        add_unpivoted(&unpivot, row, (AstName){STR("value")}, 1, &columns);
    for (size_t i = 0; i < written->values.len; i++)
        add_unpivoted(&unpivot, row, written->values.items[i], i + 1, &columns);
    if (binder_has(b, RULE_LABEL_LAST))
        add_unpivoted(&unpivot, row, label, 0, &columns);
    return finish(b, input, syntax, make_cross_join(b, input->rows, generator), &columns);
}
