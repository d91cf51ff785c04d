#include "change/retyping.h"

#include "base/buf.h"

static Str stored_type(const Pair *pair, Side side, Str key, Str of_formula) {
    const Schema *schema = pair->verdict.schemas[side];
    const SchemaColumn *column = schema && key.len > 0 ? schema_find(schema, key) : NULL;
    return of_formula.len == 0 && column && column->type ? column->type->name : of_formula;
}

Retyping retyping_of(const Pair *pair, const ColumnChange *change) {
    return (Retyping){stored_type(pair, SIDE_BASE, change->key, change->was_type),
                      stored_type(pair, SIDE_HEAD, change->key, change->now_type)};
}

Str retyping_describe(Arena *out, Retyping types) {
    Buf text = {out};
    if (types.was.len > 0)
        buf_printf(&text, " from %.*s", STR_ARG(types.was));
    if (types.now.len > 0)
        buf_printf(&text, " to %.*s", STR_ARG(types.now));
    return buf_str(&text);
}
