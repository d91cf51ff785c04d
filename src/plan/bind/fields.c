/* The fields of a value: from its declared type, or from the constructor that made it. */
#include "plan/bind/binder.h"
#include "plan/bind/shape.h"
#include "plan/infer.h"

enum { MOST_STEPS = 1000 };

const Node *field_of(Binder *b, const Node *value, Str key) {
    const Node *args[] = {value, node_keyword(b->plan, key)};
    return node_call(b->plan, CALL_FIELD, STR("."), args, COUNTOF(args));
}

const Node *field_element(Binder *b, const Node *row, const Node *array) {
    const Type *type = infer_type(b->plan, array);
    NodeHead head = {.kind = EXPR_OUTPUT, .name = STR(SHAPE_ELEMENT)};
    if (type_is(type, TYPE_ARRAY) && type->field_count == 1)
        head.type = type->fields[0].type;
    return node_make(b->plan, head, (const Node *const[]){row, array}, 2);
}

/* What a value is, once all arrays around it are taken off. With nothing set it is unknown. */
typedef struct {
    const Type *type;
    const Node *constructor;
    bool is_scalar;
} Origin;

static bool is_scalar_family(TypeFamily family) {
    return family != TYPE_OTHER && family < TYPE_DOCUMENT;
}

static Origin origin_of_type(const Type *type) {
    while (type_is(type, TYPE_ARRAY) && type->field_count == 1)
        type = type->fields[0].type;
    if (type_is(type, TYPE_STRUCT) && type->field_count > 0)
        return (Origin){.type = type};
    return (Origin){.is_scalar = type && is_scalar_family(type->family)};
}

static Origin find_origin(Binder *b, const Node *value, size_t *steps);

static Origin origin_of_field(Binder *b, const Node *access, size_t *steps) {
    Origin whole = find_origin(b, access->args[0], steps);
    Str key = access->args[1]->head.name;
    for (size_t i = 0; whole.type && i < whole.type->field_count; i++)
        if (str_eq_nocase(whole.type->fields[i].name, key))
            return origin_of_type(whole.type->fields[i].type);
    for (size_t i = 0; whole.constructor && i < whole.constructor->count; i++) {
        const Node *field = whole.constructor->args[i];
        if (node_is(field, EXPR_MODIFIER, MODIFIER_NAMED) && str_eq_nocase(field->head.name, key))
            return find_origin(b, field->args[0], steps);
    }
    return (Origin){0};
}

static Origin find_origin(Binder *b, const Node *value, size_t *steps) {
    static const char *const scalar_arrays =
        "split string_split string_to_array regexp_extract_all regexp_split_to_array "
        "generate_array generate_date_array generate_timestamp_array generate_series sequence "
        "range "
        "json_value_array json_extract_string_array to_code_points";
    if (++*steps > MOST_STEPS)
        return (Origin){0};
    if (value->head.type)
        return origin_of_type(value->head.type);
    if (node_is(value, EXPR_CALL, CALL_ROW))
        return (Origin){.constructor = value};
    if (node_is(value, EXPR_CALL, CALL_FIELD))
        return origin_of_field(b, value, steps);
    if (node_kind(value) == EXPR_LITERAL)
        return (Origin){.is_scalar =
                            value->head.op != LITERAL_NULL && value->head.op != LITERAL_OTHER};
    if (value->head.function && bind_word_in(value->head.name, scalar_arrays))
        return (Origin){.is_scalar = true};

    /* Where several values meet, the first that is not NULL names the fields. */
    for (size_t i = 0; i < value->count; i++)
        if (shape_is_carried(value, i) && !node_is(value->args[i], EXPR_LITERAL, LITERAL_NULL))
            return find_origin(b, value->args[i], steps);
    return (Origin){.is_scalar = is_scalar_family(infer_family(b->plan, value))};
}

const Node *field_named(Binder *b, const Node *value, AstName name) {
    Str key = binder_key(b, name);
    if (binder_has(b, RULE_JSON_FIELDS) && !str_eq(key, name.text)) {
        Origin origin = find_origin(b, value, &(size_t){0});
        if (!origin.type && !origin.constructor)
            key = name.text;
    }
    return field_of(b, value, key);
}

static void add_field(Binder *b, const Node *value, Str name, Columns *columns) {
    Str key =
        dialect_column_key(b->arena, b->dialect, name, b->dialect->column_case != CASE_FOLDS_UPPER);
    columns_add_copy(b->arena, columns, (Column){name, key, field_of(b, value, key)});
}

static Column *add_unknown_fields(Binder *b, const Node *value, Columns *columns) {
    return columns_add_copy(b->arena, columns, columns_new_rest(field_of(b, value, STR("*"))));
}

static void add_unnamed_field(Binder *b, const Node *value, size_t position, Columns *columns) {
    Str name = str_format(b->arena, "_field_%zu", position + 1);
    const Node *field = field_of(b, value, make_position_name(b, position));
    columns_add_copy(b->arena, columns, (Column){name, name, field});
}

static void add_constructed_fields(Binder *b, const Node *value, const Node *constructor,
                                   Columns *columns) {
    Columns fields = {0};
    bool is_open = false;
    for (size_t i = 0; i < constructor->count; i++) {
        const Node *field = constructor->args[i];
        if (node_is(field, EXPR_MODIFIER, MODIFIER_NAMED)) {
            add_field(b, value, field->head.name, &fields);
        } else if (node_kind(field) != EXPR_MODIFIER) {
            add_unnamed_field(b, value, i, &fields);
        } else if (!is_open && str_is(field->head.name, SHAPE_REST)) {
            add_unknown_fields(b, value, &fields);
            is_open = true;
        }
    }
    columns_add_all(b->arena, columns, &fields);
}

bool field_expand(Binder *b, const Node *value, Columns *columns) {
    Origin origin = find_origin(b, value, &(size_t){0});
    if (origin.is_scalar)
        return false;
    if (origin.constructor)
        add_constructed_fields(b, value, origin.constructor, columns);
    else if (!origin.type)
        add_unknown_fields(b, value, columns);
    for (size_t i = 0; origin.type && i < origin.type->field_count; i++) {
        if (origin.type->fields[i].name.len)
            add_field(b, value, origin.type->fields[i].name, columns);
        else
            add_unnamed_field(b, value, i, columns);
    }
    return true;
}
