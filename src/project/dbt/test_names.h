/* test_names.h - the names that dbt makes up for generic tests. */
#pragma once

#include "base/buf.h"
#include "project/dbt/render/engine.h"

/* One use of a generic test. */
typedef struct {
    Str package; /* empty unless it is written, as in "dbt_utils.at_least_one" */
    Str macro;   /* "at_least_one" */
    const EngineRef *subject;
    const Data *arguments; /* a map, without config and without `model` */
} TestCall;

/* Such as "not_null_orders_id". */
Str test_name_make(Arena *out, Arena *scratch, const TestCall *call);
/* The ten characters that end the id of the test called `name`. */
Str test_name_digest(Arena *scratch, const TestCall *call, Str name);
/* The Jinja expression for the subject: "ref('orders')". */
void test_name_write_subject(Buf *out, const EngineRef *subject);
