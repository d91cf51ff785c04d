#include "plan/query.h"

#include "plan/bind/rest.h"
#include "plan/infer.h"

const Node *query_column(const Query *query, Str key) {
    for (size_t i = 0; i < query->columns.len; i++) {
        const OutputColumn *output = &query->columns.items[i];
        if (!output->column.is_rest && str_eq(output->column.key, key))
            return output->value;
    }
    NodeVec guesses = {0};
    for (size_t i = 0; i < query->columns.len; i++) {
        const OutputColumn *output = &query->columns.items[i];
        if (output->column.is_rest && !strvec_contains(&output->column.hidden, key))
            vec_push(plan_arena(query->plan), &guesses,
                     rest_column(query->plan, output->value, key));
    }
    return rest_alternatives(query->plan, EXPR_EITHER, &guesses);
}

const Schema *query_schema(Arena *out, const Query *query) {
    Schema *schema = NEW(out, Schema);
    vec_reserve(out, schema, query->columns.len);
    for (size_t i = 0; i < query->columns.len; i++) {
        const OutputColumn *output = &query->columns.items[i];
        SchemaColumn column = {str_copy(out, output->column.name),
                               .is_rest = output->column.is_rest};
        bool is_own_key = output->column.key.ptr == output->column.name.ptr &&
                          output->column.key.len == column.name.len;
        column.key = is_own_key ? column.name : str_copy(out, output->column.key);
        if (output->column.place_of.len)
            column.place_of = str_copy(out, output->column.place_of);
        for (size_t j = 0; j < output->column.hidden.len; j++)
            vec_push(out, &column.hidden, str_copy(out, output->column.hidden.items[j]));
        if (!column.is_rest)
            column.type = type_copy(out, infer_stored_type(query->plan, output->value));
        vec_push(out, schema, column);
    }
    return schema;
}

const Table *query_table_of(const Query *query, const Node *row) {
    return nodemap_get(&query->readings, row);
}
