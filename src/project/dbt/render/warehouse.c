/* warehouse.c - `adapter`, and what templates ask of the warehouse through it.
 *
 * A model's ancestors exist, and any other relation may not. A relation of the project has the
 * columns that analysis gives it, and of the rest nothing is known. */
#include <assert.h>

#include "base/text.h"
#include "project/dbt/render/run.h"

static void add_parents(Job *job, const Resource *child, bool *seen) {
    for (size_t i = 0; i < child->parents.len; i++) {
        const Resource *parent = child->parents.items[i];
        assert(parent);
        if (!seen[parent->index])
            vec_push(job->worker->scratch, &job->ancestors, parent);
        seen[parent->index] = true;
    }
}

static const ResourceVec *ancestors(Job *job) {
    if (job->ancestors.len > 0)
        return &job->ancestors;
    bool *seen = NEW_ARRAY(job->worker->scratch, bool, job_project(job)->resources.len);
    add_parents(job, job->resource, seen);
    for (size_t next = 0; next < job->ancestors.len; next++)
        add_parents(job, job->ancestors.items[next], seen);
    return &job->ancestors;
}

static bool has_name(const Resource *resource, const Relation *relation) {
    Str database = relation->path[PART_DATABASE];
    return str_eq_nocase(resource->identifier, relation->path[PART_IDENTIFIER]) &&
           str_eq_nocase(resource->schema, relation->path[PART_SCHEMA]) &&
           (database.len == 0 || resource->database.len == 0 ||
            str_eq_nocase(resource->database, database));
}

static const Resource *find_among(const ResourceVec *resources, const Relation *relation) {
    for (size_t i = 0; i < resources->len; i++) {
        const Resource *resource = resources->items[i];
        if (relation->resource ? relation->resource == resource : has_name(resource, relation))
            return resource;
    }
    return NULL;
}

static const Resource *find_ancestor(Job *job, const Relation *relation) {
    const Resource *parent = find_among(&job->resource->parents, relation);
    return parent ? parent : find_among(ancestors(job), relation);
}

/* ---- Whether a relation exists ---- */

static bool is_incremental_run(Run *run) {
    const Job *job = run->job;
    return job->kind == JOB_RENDER && job->resource->may_be_incremental &&
           (!data_bool_or(data_get(job->resource->config, "full_refresh"), false) ||
            project_doubts_setting(job->resource, "full_refresh")) &&
           run_decide(run, QUESTION_INCREMENTAL, false);
}

JinjaValue warehouse_is_incremental(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self, (void)args;
    return jinja_bool(is_incremental_run(run_of(jinja)));
}

/* For a relation that dbt need not have built first. */
static bool exists_elsewhere(Run *run, const Relation *relation, bool guess) {
    Relation bare = *relation;
    for (size_t part = 0; part < PART_COUNT; part++) {
        bare.is_included[part] = true;
        bare.is_quoted[part] = false;
    }
    Str name = str_lower(run->arena, relation_text(run, &bare));
    return run_decide(run, str_concat(run->arena, name, STR(" exists")), guess);
}

/* Gives the relation with its type, or None. */
static JinjaValue look_up(Run *run, Relation *relation) {
    Job *job = run->job;
    if (job->kind != JOB_RENDER)
        return jinja_none();
    bool is_itself = has_name(job->resource, relation);
    const Resource *resource =
        is_itself ? find_among(&job->resource->parents, relation) : find_ancestor(job, relation);
    bool exists;
    if (resource) {
        exists = !str_is(resource->materialization, "ephemeral");
    } else if (is_itself) {
        resource = job->resource;
        exists = is_incremental_run(run) || run_decide(run, QUESTION_THIS_EXISTS, false);
    } else {
        resource = find_among(&job_project(job)->resources, relation);
        exists = exists_elsewhere(run, relation, resource != NULL);
    }
    if (!exists)
        return jinja_none();
    bool is_view = resource && text_is_choice("view|materialized_view", resource->materialization);
    relation->type = is_view ? resource->materialization : STR("table");
    relation->resource = resource;
    /* The warehouse reports names as it stores them, and dbt then quotes them all. */
    bool folds = run->engine->setup.dialect->table_case == CASE_FOLDS_UPPER;
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (folds && !relation->is_quoted[part])
            relation->path[part] = str_upper(run->arena, relation->path[part]);
        relation->is_quoted[part] |= !run->engine->adapter->omits_database;
    }
    return relation_value(relation);
}

static JinjaValue call_get_relation(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[PART_COUNT];
    if (!jinja_bind(jinja, args, "get_relation(database, schema, identifier, ...)", bound))
        return bound[0];
    return look_up(self, relation_new(self, convert_argument(jinja, bound[0]),
                                      convert_argument(jinja, bound[1]),
                                      convert_argument(jinja, bound[2])));
}

Relation *warehouse_relation_in(Run *run, JinjaValue value) {
    Jinja *jinja = run->jinja;
    Relation *relation = jinja_self(value, &relation_class);
    if (relation)
        return arena_copy(run->arena, relation, sizeof *relation);
    if (value.kind != JINJA_OBJECT && value.kind != JINJA_DICT)
        return relation_new(run, (Str){0}, (Str){0}, jinja_str(jinja, value));
    return relation_new(run,
                        convert_argument(jinja, jinja_attribute(jinja, value, STR("database"))),
                        convert_argument(jinja, jinja_attribute(jinja, value, STR("schema"))),
                        convert_argument(jinja, jinja_attribute(jinja, value, STR("identifier"))));
}

static JinjaValue call_load_relation(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue relation;
    if (!jinja_bind(jinja, args, "load_relation(relation)", &relation))
        return relation;
    return look_up(self, warehouse_relation_in(self, relation));
}

/* ---- Columns ---- */

static void note_introspected(Run *run, const Resource *resource) {
    for (size_t i = 0; i < run->introspected.len; i++)
        if (run->introspected.items[i] == resource)
            return;
    vec_push(run->arena, &run->introspected, resource);
}

static JinjaValue call_get_columns(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = self;
    Job *job = run->job;
    JinjaValue given, columns = jinja_list(jinja);
    if (!jinja_bind(jinja, args, "get_columns_in_relation(relation)", &given) ||
        job->kind != JOB_RENDER)
        return columns;
    if (given.doubt)
        jinja_approximate(jinja, given.doubt, "the columns of");
    const Relation *relation = warehouse_relation_in(run, given);
    const Resource *resource = find_ancestor(job, relation);
    if (!resource) {
        const Resource *other = find_among(&job_project(job)->resources, relation);
        /* Only what comes earlier cannot itself be waiting for this render. */
        if (other && other->index < job->resource->index && exists_elsewhere(run, relation, true))
            resource = other;
        else if (other && other->index < job->resource->index)
            return columns;
    }
    if (resource && str_is(resource->materialization, "ephemeral"))
        return columns; /* the warehouse has no such relation */
    const Schema *schema = schema_unknown();
    if (resource) {
        schema = job->warehouse->columns(job->warehouse->context, resource);
        note_introspected(run, resource);
    }
    if (schema->len == 0)
        schema = schema_unknown();
    if (schema_is_open(schema)) {
        run_approximate(run,
                        resource ? "A catalog would close them: run `dbt docs generate`, or pass "
                                   "--catalog."
                                 : NULL,
                        "the SQL depends on the columns of '%.*s', which are not all known",
                        STR_ARG(resource ? resource->name : relation->path[PART_IDENTIFIER]));
        run->saw_open_relation = true;
    }
    bool has_rest = false;
    for (size_t i = 0; i < schema->len; i++) {
        if (!schema->items[i].is_rest || !has_rest)
            jinja_append(jinja, columns.list, column_reported(run, relation, &schema->items[i]));
        has_rest |= schema->items[i].is_rest;
    }
    run->saw_partly_known_relation |= has_rest && columns.list->len > 1;
    return columns;
}

/* ---- The rest ---- */

static JinjaValue call_dispatch(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = self;
    JinjaValue bound[3];
    if (!jinja_bind(jinja, args, "dispatch(macro_name, macro_namespace?, packages?)", bound))
        return bound[0];
    Str name = convert_argument(jinja, bound[0]), namespace = convert_argument(jinja, bound[1]);
    const Macro *macro = NULL;
    /* Old packages give the search order itself. */
    JinjaValue order = bound[1].kind == JINJA_LIST ? bound[1] : bound[2];
    for (size_t i = 0; order.kind == JINJA_LIST && i < order.list->len && !macro; i++)
        macro = library_dispatch(run->engine, run->job->package, name,
                                 jinja_str(jinja, order.list->items[i]));
    if (!macro)
        macro = library_dispatch(run->engine, run->job->package, name, namespace);
    return macro ? context_macro(run, macro) : opaque_macro(run, namespace, name);
}

static JinjaValue call_quote(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue name;
    if (!jinja_bind(jinja, args, "quote(identifier)", &name))
        return name;
    return jinja_string(relation_quote(self, jinja_str(jinja, name)));
}

static JinjaValue call_quote_as_configured(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Run *run = self;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "quote_as_configured(identifier, quote_key)", bound))
        return bound[0];
    const Data *setting = data_find(run->engine->setup.quoting, jinja_str(jinja, bound[1]));
    if (!data_bool_or(setting, !run->engine->adapter->leaves_names_bare))
        return bound[0];
    return jinja_string(relation_quote(run, jinja_str(jinja, bound[0])));
}

static JinjaValue call_type(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)jinja, (void)args;
    return jinja_string(((const Run *)self)->engine->adapter_name);
}

static JinjaValue call_check_schema_exists(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return jinja_guess(jinja_bool(true),
                       jinja_doubt_of_call(jinja, STR("adapter.check_schema_exists"), args));
}

static const JinjaNative adapter_methods[] = {
    {"check_schema_exists", call_check_schema_exists},
    {"dispatch", call_dispatch},
    {"execute", query_execute, JINJA_SEES_DOUBT},
    {"get_columns_in_relation", call_get_columns, JINJA_SEES_DOUBT},
    {"get_relation", call_get_relation},
    {"load_relation", call_load_relation},
    {"quote", call_quote},
    {"quote_as_configured", call_quote_as_configured},
    {"type", call_type},
    {0},
};

static bool adapter_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    Run *run = self;
    if (!text_is_choice(ADAPTER_WITHOUT_WAREHOUSE, name))
        run_entangle(run);
    for (const JinjaNative *method = adapter_methods; method->name; method++)
        if (str_is(name, method->name))
            return false;
    if (str_is(name, "Relation")) {
        *result = relation_factory(run);
    } else if (str_is(name, "Column")) {
        *result = column_factory(run);
    } else {
        /* It may read the warehouse or change it. */
        Str text = str_concat(run->arena, STR("adapter."), name);
        run_approximate(run, NULL, "it uses %.*s, which needs a warehouse", STR_ARG(text));
        *result = jinja_unknown(jinja_doubt(jinja, text));
    }
    return true;
}

JinjaValue warehouse_adapter(Run *run) {
    static const JinjaClass type = {"adapter", adapter_attribute, .methods = adapter_methods};
    return jinja_object(&type, run);
}
