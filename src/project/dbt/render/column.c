/* column.c - Column objects, and api.Column. */
#include "base/text.h"
#include "project/dbt/render/run.h"

typedef struct {
    JinjaValue name;
    JinjaValue dtype;                  /* a string, or an unknown */
    JinjaValue size, precision, scale; /* None where there is none */
    bool is_repeated;
} Column;

static const JinjaClass column_class;

static const Adapter *adapter_of(const Jinja *jinja) {
    return run_of(jinja)->engine->adapter;
}

static JinjaValue column_value(Jinja *jinja, Column column) {
    return jinja_object(&column_class, arena_copy(jinja_arena(jinja), &column, sizeof column));
}

static Column plain_column(JinjaValue name, JinjaValue dtype) {
    return (Column){name, dtype, jinja_none(), jinja_none(), jinja_none()};
}

/* What follows from a type that is not known. */
static JinjaValue unknown_about(Jinja *jinja, const Column *column, const char *what) {
    return jinja_unknown(
        jinja_doubt_of_call(jinja, str_from(what), &(JinjaArgs){&column->dtype, 1}));
}

static bool is_among(const Column *column, const char *types) {
    return column->dtype.kind == JINJA_STRING && text_is_choice(types, column->dtype.string);
}

static Str translate_type(Jinja *jinja, Str label) {
    const Adapter *adapter = adapter_of(jinja);
    Str type = adapter_translate(adapter->type_labels, label);
    return adapter->lowers_relations ? str_lower(jinja_arena(jinja), type) : type;
}

static JinjaValue string_type(Jinja *jinja, JinjaValue size) {
    const char *name = adapter_of(jinja)->sized_string;
    return jinja_string(str_format(jinja_arena(jinja), "%s(%.*s)",
                                   name ? name : "character varying",
                                   STR_ARG(jinja_str(jinja, size))));
}

static JinjaValue numeric_type(Jinja *jinja, Str name, JinjaValue precision, JinjaValue scale) {
    const Adapter *adapter = adapter_of(jinja);
    if (adapter->numeric_name)
        name = str_from(adapter->numeric_name);
    if (adapter->drops_precision || precision.kind == JINJA_NONE || scale.kind == JINJA_NONE)
        return jinja_string(name);
    Str digits = jinja_str(jinja, precision), places = jinja_str(jinja, scale);
    return jinja_string(str_format(jinja_arena(jinja), "%.*s(%.*s,%.*s)", STR_ARG(name),
                                   STR_ARG(digits), STR_ARG(places)));
}

static JinjaValue string_size(Jinja *jinja, const Column *column) {
    return column->size.kind == JINJA_NONE ? jinja_int(adapter_of(jinja)->default_string_size)
                                           : column->size;
}

static JinjaValue data_type(Jinja *jinja, const Column *column) {
    const Adapter *adapter = adapter_of(jinja);
    if (column->dtype.kind != JINJA_STRING || !adapter->sized_string)
        return column->dtype;
    if (is_among(column, adapter->string_types))
        return adapter->keeps_unsized_strings && column->size.kind == JINJA_NONE
                   ? column->dtype
                   : string_type(jinja, string_size(jinja, column));
    if (is_among(column, adapter->numeric_types))
        return numeric_type(jinja, column->dtype.string, column->precision, column->scale);
    return column->dtype;
}

static bool column_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Column *column = self;
    if (str_is(name, "name") || str_is(name, "column"))
        *result = column->name;
    else if (str_is(name, "quoted"))
        *result =
            jinja_string(relation_quote(run_of(jinja), convert_argument(jinja, column->name)));
    else if (str_is(name, "dtype"))
        *result = column->dtype;
    else if (str_is(name, "data_type") || str_is(name, "expanded_data_type"))
        *result = data_type(jinja, column);
    else if (str_is(name, "char_size"))
        *result = column->size;
    else if (str_is(name, "numeric_precision"))
        *result = column->precision;
    else if (str_is(name, "numeric_scale"))
        *result = column->scale;
    else if (str_is(name, "mode") && column->dtype.kind == JINJA_UNKNOWN)
        *result = unknown_about(jinja, column, "mode");
    else if (str_is(name, "mode"))
        *result = jinja_string(column->is_repeated ? STR("REPEATED") : STR("NULLABLE"));
    else if (str_is(name, "fields"))
        *result = unknown_about(jinja, column, "fields");
    else
        return false;
    return true;
}

static JinjaValue test_type(Jinja *jinja, const Column *column, const char *test, bool answer) {
    return column->dtype.kind == JINJA_UNKNOWN ? unknown_about(jinja, column, test)
                                               : jinja_bool(answer);
}

/* The union_relations of dbt_utils and its kin ask only to cast to the longest of several strings.
 * The first column's unknown type stands for that as well as any, and saves a fork a column. */
static bool only_compares_lengths(const Run *run) {
    Str name = run_macro_name(run);
    return str_ends_with(name, STR("union_relations")) &&
           !library_macro_of(library_symbol(run->engine, name), run->engine->root);
}

static JinjaValue call_is_string(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    bool answer = is_among(self, adapter_of(jinja)->string_types);
    return only_compares_lengths(run_of(jinja)) ? jinja_bool(answer)
                                                : test_type(jinja, self, "is_string", answer);
}

static JinjaValue call_is_integer(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return test_type(jinja, self, "is_integer", is_among(self, adapter_of(jinja)->integer_types));
}

static JinjaValue call_is_float(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return test_type(jinja, self, "is_float", is_among(self, adapter_of(jinja)->float_types));
}

static JinjaValue call_is_numeric(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return test_type(jinja, self, "is_numeric", is_among(self, adapter_of(jinja)->numeric_types));
}

static JinjaValue call_is_number(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    const Adapter *adapter = adapter_of(jinja);
    return test_type(jinja, self, "is_number",
                     is_among(self, adapter->integer_types) ||
                         is_among(self, adapter->float_types) ||
                         is_among(self, adapter->numeric_types));
}

static JinjaValue call_string_size(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    const Column *column = self;
    if (column->dtype.kind != JINJA_UNKNOWN && !is_among(column, adapter_of(jinja)->string_types))
        return jinja_fail(jinja, "string_size() was called on a column that is not a string");
    return string_size(jinja, column);
}

static JinjaValue call_literal(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue value, type = data_type(jinja, self);
    if (!jinja_bind(jinja, args, "literal(value)", &value))
        return value;
    if (type.doubt)
        jinja_approximate(jinja, type.doubt, "a cast to");
    Str text = jinja_str(jinja, value), name = jinja_str(jinja, type);
    Arena *arena = jinja_arena(jinja);
    return jinja_string(
        adapter_of(jinja)->sized_string
            ? str_format(arena, "%.*s::%.*s", STR_ARG(text), STR_ARG(name))
            : str_format(arena, "cast(%.*s as %.*s)", STR_ARG(text), STR_ARG(name)));
}

static JinjaValue call_flatten(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    const Column *column = self;
    if (column->dtype.kind != JINJA_STRING ||
        str_find(str_lower(jinja_arena(jinja), column->dtype.string), STR("struct")) !=
            STR_NOT_FOUND)
        run_approximate(run_of(jinja), NULL, "the SQL depends on the fields of column '%.*s'",
                        STR_ARG(jinja_str(jinja, column->name)));
    JinjaValue list = jinja_list(jinja);
    jinja_append(jinja, list.list, jinja_object(&column_class, self));
    return list;
}

static Str column_repr(Jinja *jinja, void *self) {
    const Column *column = self;
    Str name = jinja_str(jinja, column->name), type = jinja_str(jinja, data_type(jinja, column));
    return str_format(jinja_arena(jinja), "<Column %.*s (%.*s)>", STR_ARG(name), STR_ARG(type));
}

static bool column_equals(Jinja *jinja, void *self, JinjaValue other) {
    const Column *column = self;
    Column *same_class = jinja_self(other, &column_class);
    if (!same_class || !jinja_equal(jinja, column->name, same_class->name))
        return false;
    if (column != same_class && (column->dtype.doubt || same_class->dtype.doubt))
        jinja_approximate(jinja,
                          column->dtype.doubt ? column->dtype.doubt : same_class->dtype.doubt,
                          "a comparison with");
    return str_eq(column_repr(jinja, self), column_repr(jinja, same_class));
}

static const JinjaNative column_methods[] = {
    {"flatten", call_flatten},
    {"is_float", call_is_float},
    {"is_integer", call_is_integer},
    {"is_number", call_is_number},
    {"is_numeric", call_is_numeric},
    {"is_string", call_is_string},
    {"literal", call_literal},
    {"string_size", call_string_size},
    {0},
};

static const JinjaClass column_class = {"Column", column_attribute, .methods = column_methods,
                                        .repr = column_repr, .equals = column_equals};

/* ---- Columns from the warehouse ---- */

static Str reported_name(const Run *run, const SchemaColumn *column) {
    const Dialect *dialect = run->engine->setup.dialect;
    bool is_bare =
        str_eq(column->key, dialect_column_key(run->arena, dialect, column->name, false));
    if (dialect->column_case == CASE_FOLDS_UPPER && is_bare)
        return str_upper(run->arena, column->name);
    if ((dialect->column_case == CASE_FOLDS_LOWER && is_bare) ||
        dialect_in(dialect, IN_REDSHIFT | IN_TRINO))
        return str_lower(run->arena, column->name);
    return column->name;
}

static JinjaValue optional_size(int size) {
    return size < 0 ? jinja_none() : jinja_int(size);
}

static Column typed_column(const Run *run, JinjaValue name, const Type *type) {
    const Adapter *adapter = run->engine->adapter;
    const Dialect *dialect = run->engine->setup.dialect;
    Column column = plain_column(name, jinja_none());
    Str spelling = type->name;
    /* DuckDB and Spark leave a type's arguments in its name. The others report them apart. */
    if (!dialect_in(dialect, IN_DUCKDB | IN_DATABRICKS) &&
        (type->family == TYPE_TEXT || type->family == TYPE_DECIMAL ||
         (type->family == TYPE_INTEGER && dialect_in(dialect, IN_SNOWFLAKE)))) {
        spelling = str_slice(spelling, 0, str_find_char(spelling, '('));
        if (type->family == TYPE_TEXT) {
            column.size = optional_size(type->precision);
        } else {
            column.precision = optional_size(type->precision);
            column.scale = optional_size(type->scale);
        }
    }
    spelling = adapter_translate(adapter->reported_types, spelling);
    if (adapter->reports_upper_types && type->family != TYPE_STRUCT)
        spelling = str_upper(run->arena, spelling);
    column.dtype = jinja_string(spelling);
    column.is_repeated = type->family == TYPE_ARRAY;
    return column;
}

JinjaValue column_reported(Run *run, const Relation *relation, const SchemaColumn *column) {
    Jinja *jinja = run->jinja;
    Str table = relation->path[PART_IDENTIFIER];
    if (column->is_rest) {
        Str text = str_format(run->arena, STAND_IN_COLUMN_DOUBT "%.*s", STR_ARG(table));
        JinjaValue name = jinja_guess(jinja_string(STR(STAND_IN_COLUMN)), jinja_doubt(jinja, text));
        return column_value(jinja, plain_column(name, jinja_string(STR("unknown_type"))));
    }
    JinjaValue name = jinja_string(reported_name(run, column));
    if (column->type)
        return column_value(jinja, typed_column(run, name, column->type));
    Str text =
        str_format(run->arena, "the type of %.*s.%.*s.%.*s", STR_ARG(relation->path[PART_SCHEMA]),
                   STR_ARG(table), STR_ARG(column->key));
    Column untyped = {name, jinja_unknown(jinja_doubt(jinja, text))};
    untyped.size = unknown_about(jinja, &untyped, "char_size");
    untyped.precision = unknown_about(jinja, &untyped, "numeric_precision");
    untyped.scale = unknown_about(jinja, &untyped, "numeric_scale");
    return column_value(jinja, untyped);
}

/* ---- api.Column ---- */

static JinjaValue call_new(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[5];
    if (!jinja_bind(jinja, args,
                    "Column(column, dtype, char_size?, numeric_precision?, numeric_scale?, ...)",
                    bound))
        return bound[0];
    for (size_t i = 2; i < COUNTOF(bound); i++)
        if (!jinja_given(bound[i]))
            bound[i] = jinja_none();
    return column_value(jinja, (Column){bound[0], bound[1], bound[2], bound[3], bound[4]});
}

static JinjaValue call_create(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "create(name, label_or_dtype)", bound))
        return bound[0];
    Str type = translate_type(jinja, jinja_str(jinja, bound[1]));
    return column_value(jinja, plain_column(bound[0], jinja_string(type)));
}

static JinjaValue call_from_description(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "from_description(name, raw_data_type)", bound))
        return bound[0];
    Str rest = jinja_str(jinja, bound[1]);
    Column column = plain_column(bound[0], jinja_string(str_take_until(&rest, '(')));
    Str sizes = str_take_until(&rest, ')');
    int64_t first, second;
    if (str_to_int(str_trim(str_take_until(&sizes, ',')), &first)) {
        bool has_scale = str_to_int(str_trim(sizes), &second);
        *(has_scale ? &column.precision : &column.size) = jinja_int(first);
        column.scale = has_scale ? jinja_int(second) : jinja_none();
    }
    return column_value(jinja, column);
}

static JinjaValue call_translate_type(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue label;
    if (!jinja_bind(jinja, args, "translate_type(dtype)", &label))
        return label;
    return jinja_string(translate_type(jinja, jinja_str(jinja, label)));
}

static JinjaValue call_string_type(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue size;
    return jinja_bind(jinja, args, "string_type(size)", &size) ? string_type(jinja, size) : size;
}

static JinjaValue call_numeric_type(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[3];
    if (!jinja_bind(jinja, args, "numeric_type(dtype, precision, scale)", bound))
        return bound[0];
    return numeric_type(jinja, jinja_str(jinja, bound[0]), bound[1], bound[2]);
}

JinjaValue column_factory(Run *run) {
    static const JinjaNative methods[] = {
        {"create", call_create},
        {"from_description", call_from_description},
        {"numeric_type", call_numeric_type},
        {"string_type", call_string_type},
        {"translate_type", call_translate_type},
        {0},
    };
    static const JinjaClass type = {"api.Column", .methods = methods, .call = call_new};
    return jinja_object(&type, run);
}
