/* Row sources that make their own columns: table functions, UNNEST and VALUES. */
#include "plan/bind/binder.h"
#include "plan/bind/shape.h"
#include "plan/infer.h"

/* A call of a table function, and the columns found for it so far. */
typedef struct {
    Binder *b;
    const Node *row, *call;
    const Node *source; /* the call, or a draw of it */
    size_t names;       /* how many column names the query gives, less one for an ordinality */
    AstName alias;
    Columns columns;
    const Node *element;
} Generator;

/* Functions whose columns are always the same. "-" is one column named after the alias. */
static const struct {
    unsigned dialects;
    const char *functions, *columns;
} fixed_columns[] = {
    {IN_SNOWFLAKE, "flatten", "seq key path index value this"},
    {IN_SNOWFLAKE, "split_to_table strtok_split_to_table", "seq index value"},
    {IN_SNOWFLAKE, "generator", ""},
    {IN_POSTGRES, "json_each json_each_text jsonb_each jsonb_each_text each", "key value"},
    {IN_POSTGRES,
     "json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text",
     "value"},
    {IN_POSTGRES | IN_REDSHIFT,
     "generate_series generate_subscripts regexp_split_to_table regexp_matches string_to_table "
     "json_object_keys jsonb_object_keys jsonb_path_query",
     "-"},
    {IN_DUCKDB, "generate_series", "generate_series"},
    {IN_DUCKDB, "range", "range"},
    {IN_DUCKDB, "json_each json_tree", "key value type atom id parent fullkey path"},
    {IN_DATABRICKS, "range", "id"},
    {IN_DATABRICKS, "variant_explode variant_explode_outer", "pos key value"},
    {IN_TRINO, "sequence", "sequential_number"},
};

static void add_value(Generator *g, Str name, const Node *value) {
    Str key = dialect_column_key(g->b->arena, g->b->dialect, name, false);
    columns_add_copy(g->b->arena, &g->columns, (Column){name, key, value});
}

static void add_output(Generator *g, Str name, Str output, const Node *input) {
    add_value(g, name, make_output(g->b, g->row, output, &input, 1));
}

static void add_numbered(Generator *g, const char *prefix, size_t first, size_t count,
                         const Node *input) {
    for (size_t i = 0; i < count; i++)
        add_output(g, str_format(g->b->arena, "%s%zu", prefix, first + i),
                   make_position_name(g->b, g->columns.len), input);
}

static void add_unknown(Generator *g) {
    const Node *rest = make_output(g->b, g->row, STR("*"), &g->source, 1);
    columns_add_copy(g->b->arena, &g->columns, columns_new_rest(rest));
}

/* The only column of a function, which some dialects name after the alias. */
static void add_scalar(Generator *g, const Node *value) {
    bool takes_alias = binder_has(g->b, RULE_SCALAR_TABLES) && g->alias.text.len;
    Column column = {g->call->head.name, g->call->head.name, value};
    if (takes_alias)
        column = (Column){g->alias.text, binder_key(g->b, g->alias), value};
    columns_add_copy(g->b->arena, &g->columns, column);
}

static bool add_fixed(Generator *g) {
    for (size_t i = 0; i < COUNTOF(fixed_columns); i++) {
        if (!binder_has(g->b, fixed_columns[i].dialects) ||
            !bind_word_in(g->call->head.name, fixed_columns[i].functions))
            continue;
        for (Str rest = str_from(fixed_columns[i].columns); rest.len;) {
            Str name = str_take_until(&rest, ' ');
            if (str_is(name, "-"))
                add_scalar(g, make_output(g->b, g->row, g->call->head.name, &g->source, 1));
            else
                add_output(g, name, name, g->source);
        }
        if (g->columns.len == 1 && binder_has(g->b, RULE_SCALAR_TABLES))
            g->element = g->columns.items[0]->value;
        return true;
    }
    return false;
}

static bool has_known_fields(Binder *b, const Node *value, Columns *fields) {
    return field_expand(b, value, fields) && fields->rests.len == 0;
}

/* `width` is how many columns the array or map is known to give, or 0. */
static void add_unnested(Generator *g, const Node *collection, size_t width) {
    Binder *b = g->b;
    const Node *element = field_element(b, g->row, collection);
    Columns fields = {0};
    if (infer_family(b->plan, collection) == TYPE_MAP) {
        add_output(g, STR("key"), STR("key"), collection);
        add_output(g, STR("value"), STR("value"), collection);
    } else if (binder_has(b, RULE_SPREAD_UNNEST) && width != 1 &&
               has_known_fields(b, element, &fields) && (width == 0 || width == fields.len)) {
        columns_add_all(b->arena, &g->columns, &fields);
    } else if (width > 1) {
        add_numbered(g, "col", 1, width, collection);
    } else {
        add_scalar(g, element);
        /* Without names, an element of unknown type may still be a row. */
        if (width == 0 && fields.rests.len && g->call->count == 1)
            columns_add_all(b->arena, &g->columns, &fields);
    }
    if (g->call->count == 1 && binder_has(b, RULE_SCALAR_TABLES))
        g->element = element;
}

static void add_unnest(Generator *g) {
    size_t count = g->call->count;
    bool is_whole = !binder_has(g->b, RULE_PARTIAL_COLUMN_LISTS);
    size_t width = 0;
    if (count == 1 && (is_whole || g->names > 1))
        width = g->names;
    else if (is_whole && g->names == count)
        width = 1;
    for (size_t i = 0; i < count; i++)
        add_unnested(g, g->call->args[i], width);
    /* Some of several arguments give more than one column, and no type says which. */
    if (count > 1 && g->names > g->columns.len) {
        g->columns = (Columns){0};
        add_numbered(g, "col", 1, g->names, g->source);
    }
}

static void add_explode(Generator *g, const Node *collection) {
    size_t wanted = g->names > g->columns.len ? g->names - g->columns.len : 0;
    TypeFamily family = infer_family(g->b->plan, collection);
    bool may_be_map = wanted == 0 && family == TYPE_OTHER;
    if (wanted == 2 || family == TYPE_MAP) {
        add_output(g, STR("key"), STR("key"), collection);
        add_output(g, STR("value"), STR("value"), collection);
        return;
    }
    add_value(g, STR("col"), field_element(g->b, g->row, collection));
    if (may_be_map)
        add_unknown(g);
}

static void add_inline(Generator *g, const Node *array) {
    Columns fields = {0};
    bool is_known = has_known_fields(g->b, field_element(g->b, g->row, array), &fields);
    if (is_known || g->names == 0)
        columns_add_all(g->b->arena, &g->columns, &fields);
    else
        add_numbered(g, "col", 1, g->names, array);
}

/* stack(2, a, b, c, d) has the rows (a, b) and (c, d). */
static bool add_stack(Generator *g) {
    int64_t height = 0;
    const Node *call = g->call;
    if (!node_is(call->args[0], EXPR_LITERAL, LITERAL_NUMBER) ||
        !str_to_int(call->args[0]->head.name, &height) || height < 1)
        return false;
    size_t cells = call->count - 1;
    size_t width = cells / (size_t)height + (cells % (size_t)height != 0);
    for (size_t column = 0; column < width; column++) {
        NodeVec inputs = {0};
        for (size_t i = 1 + column; i < call->count; i += width)
            vec_push(g->b->arena, &inputs, call->args[i]);
        add_value(
            g, str_format(g->b->arena, "col%zu", column),
            make_output(g->b, g->row, make_position_name(g->b, column), inputs.items, inputs.len));
    }
    return true;
}

/* The generators that may also stand in a select list. */
static bool add_exploded(Generator *g) {
    Str name = g->call->head.name;
    if (!g->call->head.function || g->call->count == 0)
        return false;
    const Node *first = g->call->args[0];
    if (bind_word_in(name, "posexplode posexplode_outer"))
        add_output(g, STR("pos"), STR("position"), first);
    if (bind_word_in(name, "explode explode_outer posexplode posexplode_outer"))
        add_explode(g, first);
    else if (bind_word_in(name, "inline inline_outer"))
        add_inline(g, first);
    else if (str_is(name, "json_tuple"))
        add_numbered(g, "c", 0, g->call->count - 1, g->source);
    else
        return str_is(name, "stack") && add_stack(g);
    return true;
}

static bool has_modifiers(const Node *call) {
    for (size_t i = 0; i < call->count; i++)
        if (node_kind(call->args[i]) == EXPR_MODIFIER)
            return true;
    return false;
}

/* `f(x) as t (a int, b text)` asks the function for those columns. */
static void add_defined(Generator *g, const AstFrom *syntax) {
    Binder *b = g->b;
    NodeVec definitions = {0};
    vec_push(b->arena, &definitions, g->source);
    for (size_t i = 0; i < syntax->columns.len && i < syntax->column_types.len; i++) {
        const Type *type = type_from_text(b->arena, b->dialect, syntax->column_types.items[i]);
        Str key = binder_key(b, syntax->columns.items[i]);
        vec_push(b->arena, &definitions, make_named(b, key, node_keyword(b->plan, type->name)));
        add_value(g, key,
                  node_cast(b->plan, CAST_PLAIN, make_output(b, g->row, key, &g->source, 1), type));
    }
    g->source =
        node_call(b->plan, CALL_FUNCTION, STR("with columns"), definitions.items, definitions.len);
}

static void add_function_columns(Generator *g, const AstFrom *syntax) {
    if (syntax->column_types.len) {
        add_defined(g, syntax);
    } else if (str_is(g->call->head.name, "unnest") && g->call->count && !has_modifiers(g->call)) {
        add_unnest(g);
    } else if (!add_fixed(g) && !add_exploded(g)) {
        add_unknown(g);
        if (binder_has(g->b, RULE_SCALAR_TABLES))
            g->element = make_output(g->b, g->row, STR("row"), &g->source, 1);
    }
}

static From finish(Generator *g, const AstFrom *syntax, Str name) {
    Binder *b = g->b;
    if (syntax->with_ordinality)
        add_output(g, STR("ordinality"), STR("ordinality"), g->source);
    Columns columns = from_rename(b, &g->columns, &syntax->columns);
    const Column *offset_column = NULL;
    if (syntax->with_offset) {
        AstName alias =
            syntax->offset_alias.text.len ? syntax->offset_alias : (AstName){STR("offset")};
        const Node *offset = make_output(b, g->row, STR("offset"), &g->source, 1);
        offset_column = columns_add_copy(b->arena, &columns,
                                         (Column){alias.text, binder_key(b, alias), offset});
    }
    const Node *rows = make_generator(b, name, g->row, &(NodeVec){&g->source, 1, 1});
    From from = from_one_range(b, syntax, rows, columns);
    from.ranges.items[0]->element = g->element;
    from.ranges.items[0]->offset = offset_column;
    return from;
}

From generator_bind_array(Binder *b, const AstFrom *syntax, const Node *array) {
    Generator g = {.b = b, .row = node_new_row(b->plan, (Str){0}), .source = array};
    g.element = field_element(b, g.row, array);
    AstName alias =
        syntax->alias.text.len || !syntax->path.len ? syntax->alias : vec_last(&syntax->path);
    if (binder_has(b, RULE_VALUE_TABLES))
        g.columns = from_element_columns(b, g.element, alias);
    else
        columns_add_copy(b->arena, &g.columns,
                         (Column){alias.text, binder_key(b, alias), g.element});
    return finish(&g, syntax, STR("unnest"));
}

From generator_bind_function(Binder *b, const Scope *lateral, const AstFrom *syntax) {
    Scope scope = from_scope(lateral, NULL);
    scope.rows = lateral->rows;
    if (lateral->from && !lateral->select && b->rules->in_from != ALIAS_NEVER)
        scope = select_scope_in_from(b, *lateral);
    const AstExpr *function = syntax->function;
    if (binder_has(b, RULE_VALUE_TABLES) && call_is_named(function, "unnest") &&
        function->args.len == 1)
        return generator_bind_array(b, syntax, expr_bind(b, &scope, function->args.items[0]));

    Generator g = {.b = b, .row = node_new_row(b->plan, (Str){0}), .alias = syntax->alias};
    g.names = syntax->columns.len - (syntax->columns.len && syntax->with_ordinality);
    if (function->kind == AST_CALL) {
        g.call = call_bind_plain(b, &scope, function);
        if (function->call->over)
            g.call = window_bind_partitioning(b, &scope, function->call->over, g.call);
    } else {
        g.call = MAKE_CALL(b, "table named", expr_bind(b, &scope, function));
    }
    bool is_stable =
        function_has(g.call->head.function, FN_STABLE) || call_is_named(function, "unnest");
    g.source = is_stable ? g.call : make_draw(b, &scope, g.call);
    add_function_columns(&g, syntax);

    From from = finish(&g, syntax, g.call->head.name);
    Range *range = from.ranges.items[0];
    if (!range->key.len && binder_has(b, RULE_WHOLE_ROWS))
        range->name = range->key = g.call->head.name;
    if (binder_has(b, RULE_ALIASED_SCALARS) && g.alias.text.len && !syntax->columns.len &&
        range->columns.len && str_eq(range->columns.items[0]->key, g.call->head.name))
        range->aliased = range->columns.items[0];
    return from;
}

/* DuckDB's unnest() gives a column for each field of a struct. */
static bool expand_struct_unnest(Generator *g, const Item *item) {
    bool is_recursive = has_modifiers(g->call);
    const Node *first = g->call->args[0];
    if (!is_recursive &&
        (item->syntax->alias.text.len || infer_family(g->b->plan, first) == TYPE_ARRAY ||
         node_is(first, EXPR_CALL, CALL_ARRAY)))
        return false;
    Columns fields = {0};
    if (!field_expand(g->b, item->column.value, &fields))
        return false;
    if (fields.rests.len)
        columns_add_copy(g->b->arena, &g->columns, item->column);
    columns_add_all(g->b->arena, &g->columns, &fields);
    /* The fields of inner structs become columns too. */
    if (is_recursive && !fields.rests.len) {
        g->source = g->call;
        for (size_t i = 0; i < fields.len && !g->columns.rests.len; i++)
            if (field_expand(g->b, fields.items[i]->value, &(Columns){0}))
                add_unknown(g);
    }
    return true;
}

bool generator_expand_item(Binder *b, const Item *item, Columns *columns) {
    const Node *value = item->column.value;
    if (!item->syntax || item->syntax->expr->kind != AST_CALL || node_kind(value) != EXPR_OUTPUT ||
        !str_is(value->head.name, SHAPE_EACH))
        return false;
    Generator g = {.b = b, .row = value->args[0], .call = value->args[1], .source = value->args[1]};
    g.names = item->syntax->aliases.len;
    if (binder_has(b, RULE_STRUCT_UNNEST)) {
        if (!str_is(g.call->head.name, "unnest") || !g.call->count ||
            !expand_struct_unnest(&g, item))
            return false;
    } else if (item->syntax->alias.text.len) {
        return false;
    } else if (!add_exploded(&g)) {
        if (g.names == 0)
            return false;
        add_numbered(&g, "col", 1, g.names, g.source);
    }
    Columns renamed = from_rename(b, &g.columns, &item->syntax->aliases);
    columns_add_all(b->arena, columns, &renamed);
    return true;
}

Relation generator_bind_values(Binder *b, const Scope *scope, const AstQuery *syntax) {
    Scope inner = from_scope(scope, NULL);
    size_t width = syntax->rows.items[0]->args.len;
    NodeVec rows = {0};
    for (size_t i = 0; i < syntax->rows.len; i++) {
        const AstExpr *row = syntax->rows.items[i];
        if (row->args.len != width) {
            binder_problem(b, row->at, "this row of VALUES has %zu columns, but the first has %zu",
                           row->args.len, width)
                ->diag.hint = STR("Give every row the same number of values.");
            return make_failed_relation(b);
        }
        NodeVec cells = {0};
        expr_bind_all(b, &inner, &row->args, &cells);
        vec_push(b->arena, &rows, make_list(b, &cells));
    }

    Generator g = {.b = b, .row = node_new_row(b->plan, (Str){0})};
    const Node **cells = NEW_ARRAY(b->arena, const Node *, rows.len);
    for (size_t column = 0; column < width; column++) {
        for (size_t i = 0; i < rows.len; i++)
            cells[i] = rows.items[i]->args[column];
        Str name =
            str_format(b->arena, "%s%zu", b->rules->values_prefix, b->rules->values_first + column);
        add_value(&g, name, make_output(b, g.row, make_position_name(b, column), cells, rows.len));
    }
    return (Relation){make_generator(b, STR("values"), g.row, &rows), g.columns};
}
