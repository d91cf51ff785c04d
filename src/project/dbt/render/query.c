/* query.c - stand-ins for the results of queries, shaped like the agate tables that dbt gives.
 *
 * Every result has one row, so that loops run once and leave SQL that parses. */
#include "base/text.h"
#include "jinja/modules/modules.h"
#include "project/dbt/render/run.h"
#include "sql/token.h"

/* A table's rows or columns, a row or a column. Any name or index finds its one kind of item. */
typedef struct {
    JinjaValue item;
    size_t count;
    JinjaValue label;
    bool is_row;
} Sequence;

static JinjaValue repeated(Jinja *jinja, JinjaValue item, size_t count) {
    JinjaValue list = jinja_list(jinja);
    for (size_t i = 0; i < count; i++)
        jinja_append(jinja, list.list, item);
    return list;
}

static JinjaValue sequence_iterate(Jinja *jinja, void *self) {
    const Sequence *sequence = self;
    return repeated(jinja, sequence->item, sequence->count);
}

static bool sequence_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)jinja;
    const Sequence *sequence = self;
    bool is_label = !sequence->is_row && key.kind == JINJA_STRING && str_is(key.string, "name");
    *result = is_label ? sequence->label : sequence->item;
    return true;
}

static JinjaValue call_values(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    return sequence_iterate(jinja, self);
}

static JinjaValue call_keys(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    const Sequence *sequence = self;
    return repeated(jinja, sequence->label, sequence->count);
}

static JinjaValue call_items(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    const Sequence *sequence = self;
    JinjaValue pair[] = {sequence->label, sequence->item};
    return repeated(jinja, jinja_tuple(jinja, pair, 2), sequence->count);
}

static JinjaValue call_get(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)args;
    return ((const Sequence *)self)->item;
}

static JinjaValue sequence_of(Run *run, JinjaValue item, size_t count, bool is_row) {
    static const JinjaNative methods[] = {
        {"get", call_get},
        {"items", call_items},
        {"keys", call_keys},
        {"values", call_values},
        {"values_distinct", call_values},
        {0},
    };
    static const JinjaClass type = {"query result", .item = sequence_item, .methods = methods,
                                    .iterate = sequence_iterate};
    Sequence *sequence = NEW(run->arena, Sequence);
    *sequence = (Sequence){item, count, jinja_string(STR(STAND_IN_VALUE)), is_row};
    return jinja_object(&type, sequence);
}

typedef struct {
    JinjaValue row, columns;
    size_t width;
} Table;

static JinjaValue table_iterate(Jinja *jinja, void *self) {
    return repeated(jinja, ((const Table *)self)->row, 1);
}

static bool table_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)jinja;
    *result = ((const Table *)self)->row;
    return key.kind == JINJA_INT;
}

static const JinjaClass table_class;

static JinjaValue call_same_table(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)args;
    return jinja_object(&table_class, self);
}

static bool table_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    static const JinjaNative any_method = {"table method", call_same_table};
    const Table *table = self;
    if (str_is(name, "rows"))
        *result = table_iterate(jinja, self);
    else if (str_is(name, "columns"))
        *result = table->columns;
    else if (str_is(name, "column_names"))
        *result = repeated(jinja, jinja_string(STR(STAND_IN_VALUE)), table->width);
    else
        *result = jinja_function(&any_method, self);
    return true;
}

static const JinjaClass table_class = {"agate.Table", table_attribute, table_item,
                                       .iterate = table_iterate};

/* The number of items in the last outer select list, so that a row can be unpacked. */
static size_t width_of(const Run *run, Str sql) {
    enum { WIDTH_LIMIT = 64 };
    TokenVec tokens = token_scan(run->arena, run->engine->setup.dialect, sql);
    size_t width = 1;
    int depth = 0;
    bool in_list = false;
    for (size_t i = 0; i < tokens.len; i++) {
        Str text = token_source(sql, &tokens.items[i]);
        depth += str_is(text, "(") - str_is(text, ")");
        if (depth == 0 && text_is_choice("select|from", text)) {
            in_list = str_eq_nocase(text, STR("select"));
            width = in_list ? 1 : width;
        }
        width += depth == 0 && in_list && str_is(text, ",") && width < WIDTH_LIMIT;
    }
    return width;
}

JinjaValue query_execute(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = self;
    JinjaValue bound[4], result[] = {jinja_string(STR("OK")), jinja_none()};
    if (!jinja_bind(jinja, args, "execute(sql, auto_begin?, fetch?, name?, ...)", bound) ||
        run->job->kind != JOB_RENDER)
        return jinja_tuple(jinja, result, 2);
    run_approximate(run, NULL, "the SQL depends on a query that runs while dbt compiles it");
    run->ran_query = true;
    JinjaValue cell = jinja_string(STR(STAND_IN_VALUE));
    if (run->job->cell == CELL_NUMBER ||
        str_is(convert_argument(jinja, bound[3]), "get_intervals_between"))
        cell = jinja_int(2);
    else if (run->job->cell == CELL_TIME)
        cell = jinja_datetime(jinja, 0);
    Table *table = NEW(run->arena, Table);
    Str sql = jinja_str(jinja, bound[0]);
    vec_push(run->arena, &run->queries, sql);
    table->width = width_of(run, sql);
    table->row = sequence_of(run, cell, table->width, true);
    table->columns = sequence_of(run, sequence_of(run, cell, 1, false), table->width, true);
    result[1] = jinja_object(&table_class, table);
    return jinja_tuple(jinja, result, 2);
}

JinjaValue query_store_result(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    Run *run = run_of(jinja);
    JinjaValue bound[3];
    if (!jinja_bind(jinja, args, "store_result(name, response, agate_table?)", bound))
        return bound[0];
    JinjaValue *result = NEW(run->arena, JinjaValue);
    bool has_table = bound[2].kind == JINJA_OBJECT;
    *result = jinja_dict(jinja);
    convert_put(jinja, *result, "response", bound[1]);
    convert_put(jinja, *result, "table", bound[2]);
    convert_put(jinja, *result, "data",
                has_table ? jinja_attribute(jinja, bound[2], STR("rows")) : jinja_list(jinja));
    map_put(run->arena, &run->results, jinja_str(jinja, bound[0]), result);
    return jinja_string(STR(""));
}

JinjaValue query_load_result(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue name;
    if (!jinja_bind(jinja, args, "load_result(name)", &name))
        return name;
    const JinjaValue *result = map_get(&run_of(jinja)->results, jinja_str(jinja, name));
    return result ? *result : jinja_none();
}
