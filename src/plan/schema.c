#include "plan/schema.h"

const Schema *schema_unknown(void) {
    static const SchemaColumn rest = {.is_rest = true};
    static const Schema unknown = {(SchemaColumn *)&rest, 1, 1};
    return &unknown;
}

bool schema_is_open(const Schema *schema) {
    for (size_t i = 0; i < schema->len; i++)
        if (schema->items[i].is_rest)
            return true;
    return false;
}

const SchemaColumn *schema_find(const Schema *schema, Str key) {
    for (size_t i = 0; i < schema->len; i++)
        if (!schema->items[i].is_rest && str_eq(schema->items[i].key, key))
            return &schema->items[i];
    return NULL;
}

bool schema_may_have(const Schema *schema, Str key) {
    for (size_t i = 0; i < schema->len; i++) {
        const SchemaColumn *column = &schema->items[i];
        if (column->is_rest ? !strvec_contains(&column->hidden, key) : str_eq(column->key, key))
            return true;
    }
    return false;
}
