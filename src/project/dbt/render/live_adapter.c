/* live_adapter.c - `adapter`, where a warehouse is there to answer.
 *
 * Invariant: all that could write goes through Live.query, which decides whether it may. */
#include "base/text.h"
#include "project/dbt/render/run.h"

static const Live *live_of(const Run *run) {
    return run->job->live;
}

static JinjaValue warehouse_failed(Run *run, const Diag *error) {
    return jinja_fail(run->jinja, "%.*s", STR_ARG(error->message));
}

/* What is not quoted is stored as the dialect folds it. */
static RelationName stored_name(const Run *run, const Relation *relation) {
    NameCase rule = run->engine->setup.dialect->table_case;
    Str parts[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++) {
        parts[i] = relation->path[i];
        if (!relation->is_quoted[i] && rule == CASE_FOLDS_UPPER)
            parts[i] = str_upper(run->arena, parts[i]);
        else if (!relation->is_quoted[i] && rule == CASE_FOLDS_LOWER)
            parts[i] = str_lower(run->arena, parts[i]);
    }
    return (RelationName){parts[PART_DATABASE], parts[PART_SCHEMA], parts[PART_IDENTIFIER]};
}

/* ---- Relations ---- */

static JinjaValue look_up(Run *run, RelationName name) {
    StoredKind kind;
    Diag error = {0};
    if (!live_of(run)->describe(live_of(run)->context, name, &kind, NULL, &error))
        return warehouse_failed(run, &error);
    if (kind == STORED_NOTHING)
        return jinja_none();
    Relation *found = NEW(run->arena, Relation);
    *found = (Relation){{name.database, name.schema, name.identifier},
                        {true, true, true},
                        {true, true, true},
                        kind == STORED_VIEW ? STR("view") : STR("table")};
    return relation_value(found);
}

static JinjaValue call_get_relation(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[PART_COUNT];
    if (!jinja_bind(jinja, args, "get_relation(database, schema, identifier, ...)", bound))
        return bound[0];
    return look_up(self, stored_name(self, relation_new(self, convert_argument(jinja, bound[0]),
                                                        convert_argument(jinja, bound[1]),
                                                        convert_argument(jinja, bound[2]))));
}

static JinjaValue call_load_relation(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue relation;
    if (!jinja_bind(jinja, args, "load_relation(relation)", &relation))
        return relation;
    return look_up(self, stored_name(self, warehouse_relation_in(self, relation)));
}

static StrVec list_in(Run *run, RelationName place) {
    StrVec names = {0};
    Diag error = {0};
    if (!live_of(run)->list(live_of(run)->context, place, &names, &error))
        warehouse_failed(run, &error);
    return names;
}

static RelationName place_in(Run *run, JinjaValue database, JinjaValue schema) {
    return stored_name(run, relation_new(run, convert_argument(run->jinja, database),
                                         convert_argument(run->jinja, schema), (Str){0}));
}

static JinjaValue call_list_schemas(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue database;
    if (!jinja_bind(jinja, args, "list_schemas(database)", &database))
        return database;
    StrVec names = list_in(self, place_in(self, database, jinja_none()));
    return convert_texts(jinja, &names);
}

static JinjaValue call_check_schema_exists(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "check_schema_exists(database, schema)", bound))
        return bound[0];
    RelationName place = place_in(self, bound[0], bound[1]);
    StrVec names = list_in(self, (RelationName){place.database});
    return jinja_bool(strvec_contains(&names, place.schema));
}

static JinjaValue call_list_relations(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[2], relations = jinja_list(jinja);
    if (!jinja_bind(jinja, args, "list_relations(database, schema)", bound))
        return bound[0];
    RelationName name = place_in(self, bound[0], bound[1]);
    StrVec names = list_in(self, name);
    for (size_t i = 0; i < names.len && !jinja_stopped(jinja); i++) {
        name.identifier = names.items[i];
        jinja_append(jinja, relations.list, look_up(self, name));
    }
    return relations;
}

/* ---- Columns ---- */

static StoredColumnVec columns_of(Run *run, const Relation *relation) {
    StoredKind kind;
    StoredColumnVec columns = {0};
    Diag error = {0};
    if (!live_of(run)->describe(live_of(run)->context, stored_name(run, relation), &kind, &columns,
                                &error))
        warehouse_failed(run, &error);
    return columns;
}

/* Those of `given` that are not among `others`. */
static JinjaValue column_list(Run *run, JinjaValue given, const StoredColumnVec *others) {
    const Dialect *dialect = run->engine->setup.dialect;
    const Relation *relation = warehouse_relation_in(run, given);
    StoredColumnVec columns = columns_of(run, relation);
    JinjaValue list = jinja_list(run->jinja);
    for (size_t i = 0; i < columns.len; i++) {
        StoredColumn stored = columns.items[i];
        bool is_wanted = true;
        for (size_t k = 0; k < others->len; k++)
            is_wanted &= !str_eq(others->items[k].name, stored.name);
        SchemaColumn column = {stored.name,
                               dialect_column_key(run->arena, dialect, stored.name, true)};
        column.type = type_from_text(run->arena, dialect, stored.type);
        if (is_wanted)
            jinja_append(run->jinja, list.list, column_reported(run, relation, &column));
    }
    return list;
}

static JinjaValue call_get_columns(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue relation;
    if (!jinja_bind(jinja, args, "get_columns_in_relation(relation)", &relation))
        return relation;
    return column_list(self, relation, &(StoredColumnVec){0});
}

static JinjaValue call_get_missing_columns(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "get_missing_columns(from_relation, to_relation)", bound))
        return bound[0];
    StoredColumnVec others = columns_of(self, warehouse_relation_in(self, bound[1]));
    return column_list(self, bound[0], &others);
}

/* ---- Statements ---- */

static JinjaValue call_execute(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = self;
    JinjaValue bound[4];
    if (!jinja_bind(jinja, args, "execute(sql, auto_begin?, fetch?, name?, ...)", bound))
        return bound[0];
    if (bound[0].doubt)
        jinja_approximate(jinja, bound[0].doubt, "a query with");
    if (diag_failed(&run->approximate) || run->decisions.len > 0)
        return jinja_fail(jinja, "a query that rests on a guess is not run");
    Str sql = jinja_str(jinja, bound[0]);
    if (str_is(convert_argument(jinja, bound[3]), "get_columns_in_query"))
        sql = str_format(run->arena, "select * from (\n%.*s\n) no_rows limit 0", STR_ARG(sql));
    Rows rows = {0};
    Diag error = {0};
    if (!live_of(run)->query(live_of(run)->context, sql, &rows, &error))
        return warehouse_failed(run, &error);
    JinjaValue result[] = {jinja_string(STR("OK")), live_table(run, &rows)};
    return jinja_tuple(jinja, result, COUNTOF(result));
}

static JinjaValue call_commit(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)self, (void)args;
    return jinja_string(STR(""));
}

static const JinjaNative methods[] = {
    {"check_schema_exists", call_check_schema_exists},
    {"commit", call_commit},
    {"execute", call_execute, JINJA_SEES_DOUBT},
    {"get_columns_in_relation", call_get_columns},
    {"get_missing_columns", call_get_missing_columns},
    {"get_relation", call_get_relation},
    {"list_relations", call_list_relations},
    {"list_schemas", call_list_schemas},
    {"load_relation", call_load_relation},
    {0},
};

/* The rest needs no warehouse, or else is not supported: the static adapter knows which. */
static bool attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    for (const JinjaNative *method = methods; method->name; method++)
        if (str_is(name, method->name))
            return false;
    if (!text_is_choice(ADAPTER_WITHOUT_WAREHOUSE, name))
        run_approximate(self, NULL, "it uses adapter.%.*s, which a review does not run",
                        STR_ARG(name));
    *result = jinja_attribute(jinja, warehouse_adapter(self), name);
    return true;
}

JinjaValue live_adapter(Run *run) {
    static const JinjaClass type = {"adapter", attribute, .methods = methods};
    return jinja_object(&type, run);
}
