/* relation.c - Relation objects, and ref, source and `this`, which give them. */
#include "base/buf.h"
#include "base/text.h"
#include "project/dbt/render/run.h"

#define EPHEMERAL_PREFIX STR("__dbt__cte__")

static const char *const part_names[PART_COUNT] = {"database", "schema", "identifier"};

static void apply_policy(bool *policy, const Data *settings) {
    for (size_t part = 0; part < PART_COUNT; part++)
        policy[part] = data_bool_or(data_get(settings, part_names[part]), policy[part]);
}

static Relation *unconfigured_relation(Run *run, Str database, Str schema, Str identifier) {
    const Adapter *adapter = run->engine->adapter;
    bool quoted = !adapter->leaves_names_bare;
    Relation *relation = NEW(run->arena, Relation);
    *relation = (Relation){{database, schema, identifier},
                           {quoted, quoted, quoted},
                           {!adapter->omits_database, true, true}};
    return relation;
}

Relation *relation_new(Run *run, Str database, Str schema, Str identifier) {
    Relation *relation = unconfigured_relation(run, database, schema, identifier);
    apply_policy(relation->is_quoted, run->engine->setup.quoting);
    return relation;
}

JinjaValue relation_value(Relation *relation) {
    return jinja_object(&relation_class, relation);
}

static void add_quoted(Buf *text, const Run *run, Str name) {
    char quote = run->engine->setup.dialect->quote;
    buf_add_char(text, quote);
    for (size_t at; (at = str_find_char(name, quote)) != STR_NOT_FOUND;) {
        buf_add(text, str_slice(name, 0, at + 1));
        buf_add_char(text, quote);
        name = str_slice(name, at + 1, name.len);
    }
    buf_add(text, name);
    buf_add_char(text, quote);
}

Str relation_quote(const Run *run, Str name) {
    /* Backticks are not doubled, and a name that has them already is left alone. */
    if (name.len > 1 && name.ptr[0] == '`' && run->engine->setup.dialect->quote == '`')
        return name;
    Buf text = {run->arena};
    add_quoted(&text, run, name);
    return buf_str(&text);
}

Str relation_text(const Run *run, const Relation *relation) {
    if (relation->external.len > 0)
        return relation->external;
    enum { USUAL_LENGTH = 96 };
    Buf text = {run->arena};
    vec_reserve(run->arena, &text, USUAL_LENGTH);
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (!relation->is_included[part] || relation->path[part].len == 0)
            continue;
        if (text.len > 0)
            buf_add_char(&text, '.');
        if (relation->is_quoted[part])
            add_quoted(&text, run, relation->path[part]);
        else
            buf_add(&text, relation->path[part]);
    }
    return run->engine->adapter->lowers_relations ? str_lower(run->arena, buf_str(&text))
                                                  : buf_str(&text);
}

/* ---- The class ---- */

static Relation *copy_of(Jinja *jinja, const Relation *relation) {
    return arena_copy(jinja_arena(jinja), relation, sizeof *relation);
}

static Str class_name(const Run *run) {
    return str_concat(run->arena, str_from(run->engine->adapter->title), STR("Relation"));
}

static RelationPart part_named(Str name) {
    static const char *const spellings[PART_COUNT] = {"database|project", "schema|dataset",
                                                      "identifier|name|table"};
    RelationPart part = PART_DATABASE;
    while (part < PART_COUNT && !text_is_choice(spellings[part], name))
        part++;
    return part;
}

static bool is_this(const Run *run, const Relation *relation) {
    return relation->resource == run->job->resource;
}

static bool relation_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    const Relation *relation = self;
    Str name = key.kind == JINJA_STRING ? key.string : (Str){0};
    RelationPart part = part_named(name);
    if (part < PART_COUNT) {
        *result = convert_optional_text(relation->path[part]);
        if (part != PART_IDENTIFIER && is_this(run_of(jinja), relation))
            place_note(run_of(jinja),
                       part == PART_SCHEMA ? STR("this.schema") : STR("this.database"),
                       relation->path[part]);
    } else if (str_is(name, "type")) {
        *result = convert_optional_text(relation->type);
    } else if (text_is_choice("is_table|is_view|is_cte|is_materialized_view", name)) {
        *result = jinja_bool(str_eq(relation->type, str_slice(name, 3, name.len)));
    } else if (str_is(name, "metadata")) {
        *result = jinja_dict(jinja);
        convert_put(jinja, *result, "type", jinja_string(class_name(run_of(jinja))));
    } else if (text_is_choice("path|quote_policy|include_policy", name)) {
        const bool *policy =
            str_is(name, "quote_policy") ? relation->is_quoted : relation->is_included;
        *result = jinja_dict(jinja);
        for (size_t i = 0; i < PART_COUNT; i++)
            convert_put(jinja, *result, part_names[i],
                        str_is(name, "path") ? convert_optional_text(relation->path[i])
                                             : jinja_bool(policy[i]));
    } else {
        return false;
    }
    return true;
}

static Str relation_str(Jinja *jinja, void *self) {
    Run *run = run_of(jinja);
    const Relation *relation = self;
    Str text = relation->filtered.len > 0 ? relation->filtered : relation_text(run, relation);
    if (run->job->kind == JOB_RENDER && is_this(run, self))
        place_note(run, STR("this"), text);
    return text;
}

static Str relation_repr(Jinja *jinja, void *self) {
    Str name = class_name(run_of(jinja)), text = relation_str(jinja, self);
    return str_format(jinja_arena(jinja), "<%.*s %.*s>", STR_ARG(name), STR_ARG(text));
}

static bool relation_equals(Jinja *jinja, void *self, JinjaValue other) {
    Relation *same_class = jinja_self(other, &relation_class);
    return same_class && str_eq(relation_str(jinja, self), relation_str(jinja, same_class));
}

static JinjaValue call_render(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    Relation unfiltered = *(const Relation *)self;
    unfiltered.filtered = (Str){0};
    return jinja_string(relation_str(jinja, &unfiltered));
}

static void set_policy(Jinja *jinja, bool *policy, const JinjaArgs *args) {
    JinjaValue bound[PART_COUNT];
    if (!jinja_bind(jinja, args, "policy(database?, schema?, identifier?)", bound))
        return;
    for (size_t part = 0; part < PART_COUNT; part++)
        if (jinja_given(bound[part]) && bound[part].kind != JINJA_NONE)
            policy[part] = jinja_truth(jinja, bound[part]);
}

static JinjaValue call_include(Jinja *jinja, void *self, const JinjaArgs *args) {
    Relation *relation = copy_of(jinja, self);
    set_policy(jinja, relation->is_included, args);
    return relation_value(relation);
}

static JinjaValue call_quote(Jinja *jinja, void *self, const JinjaArgs *args) {
    Relation *relation = copy_of(jinja, self);
    set_policy(jinja, relation->is_quoted, args);
    return relation_value(relation);
}

static void set_part(Jinja *jinja, Relation *relation, Str name, JinjaValue value) {
    RelationPart part = part_named(name);
    Str text = convert_argument(jinja, value);
    if (part == PART_COUNT || str_eq(text, relation->path[part]))
        return;
    relation->path[part] = text;
    relation->resource = NULL;
}

static JinjaValue call_replace_path(Jinja *jinja, void *self, const JinjaArgs *args) {
    Relation *relation = copy_of(jinja, self);
    for (size_t i = 0; i < args->keyword_count; i++)
        set_part(jinja, relation, args->keywords[i].name, args->keywords[i].value);
    return relation_value(relation);
}

static JinjaValue incorporate(Jinja *jinja, Relation *relation, const JinjaArgs *args) {
    Arena *arena = jinja_arena(jinja);
    for (size_t i = 0; i < args->keyword_count; i++) {
        Str name = args->keywords[i].name;
        JinjaValue value = args->keywords[i].value;
        if (str_is(name, "type"))
            relation->type = convert_argument(jinja, value);
        else if (str_is(name, "quote_policy"))
            apply_policy(relation->is_quoted, convert_to_data(jinja, arena, value));
        else if (str_is(name, "include_policy"))
            apply_policy(relation->is_included, convert_to_data(jinja, arena, value));
        else if (str_is(name, "path") && value.kind == JINJA_DICT)
            for (size_t k = 0; k < value.dict->len; k++)
                set_part(jinja, relation, jinja_str(jinja, value.dict->items[k].key),
                         value.dict->items[k].value);
    }
    return relation_value(relation);
}

static JinjaValue call_incorporate(Jinja *jinja, void *self, const JinjaArgs *args) {
    return incorporate(jinja, copy_of(jinja, self), args);
}

static JinjaValue call_without_identifier(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)args;
    Relation *relation = copy_of(jinja, self);
    set_part(jinja, relation, STR("identifier"), jinja_none());
    return relation_value(relation);
}

static JinjaValue call_information_schema(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue view;
    if (!jinja_bind(jinja, args, "information_schema(view_name?)", &view))
        return view;
    Relation *relation = copy_of(jinja, self);
    Str name = STR("INFORMATION_SCHEMA");
    if (view.kind == JINJA_STRING)
        name = str_format(jinja_arena(jinja), "INFORMATION_SCHEMA.%.*s", STR_ARG(view.string));
    if (!dialect_in(run_of(jinja)->engine->setup.dialect, IN_BIGQUERY))
        relation->path[PART_SCHEMA] = (Str){0};
    set_part(jinja, relation, STR("identifier"), jinja_string(name));
    relation->is_quoted[PART_IDENTIFIER] = false;
    return relation_value(relation);
}

static JinjaValue call_matches(Jinja *jinja, void *self, const JinjaArgs *args) {
    const Relation *relation = self;
    JinjaValue bound[PART_COUNT];
    bool matches = jinja_bind(jinja, args, "matches(database?, schema?, identifier?)", bound);
    for (size_t part = 0; matches && part < PART_COUNT; part++)
        matches =
            bound[part].kind != JINJA_STRING || str_eq(bound[part].string, relation->path[part]);
    return jinja_bool(matches);
}

static const JinjaNative relation_methods[] = {
    {"include", call_include},
    {"incorporate", call_incorporate},
    {"information_schema", call_information_schema},
    {"matches", call_matches},
    {"quote", call_quote},
    {"render", call_render},
    {"replace_path", call_replace_path},
    {"without_identifier", call_without_identifier},
    {0},
};

const JinjaClass relation_class = {
    "Relation",          .item = relation_item, .methods = relation_methods,
    .str = relation_str, .repr = relation_repr, .equals = relation_equals,
    .is_mapping = true,
};

/* ---- api.Relation ---- */

static JinjaValue call_create(Jinja *jinja, void *self, const JinjaArgs *args) {
    JinjaValue bound[4];
    if (!jinja_bind(jinja, args, "create(database?, schema?, identifier?, type?, ...)", bound))
        return bound[0];
    Relation *relation =
        relation_new(self, convert_argument(jinja, bound[0]), convert_argument(jinja, bound[1]),
                     convert_argument(jinja, bound[2]));
    relation->type = convert_argument(jinja, bound[3]);
    return incorporate(jinja, relation, args);
}

static JinjaValue call_add_ephemeral_prefix(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue name;
    if (!jinja_bind(jinja, args, "add_ephemeral_prefix(name)", &name))
        return name;
    return jinja_string(str_concat(jinja_arena(jinja), EPHEMERAL_PREFIX, jinja_str(jinja, name)));
}

static bool relation_type_named(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)self;
    *result = jinja_string(str_lower(jinja_arena(jinja), name));
    return text_is_choice("table|view|cte|external", name);
}

JinjaValue relation_factory(Run *run) {
    static const JinjaNative methods[] = {
        {"add_ephemeral_prefix", call_add_ephemeral_prefix}, {"create", call_create}, {0}};
    static const JinjaClass type = {"api.Relation", relation_type_named, .methods = methods};
    return jinja_object(&type, run);
}

/* ---- Relations of the project ---- */

static Str or_target(const Run *run, Str given, const char *key) {
    bool is_final = run->job->kind == JOB_RENDER;
    return given.len > 0 || is_final ? given : data_text(data_get(run->engine->target, key));
}

JinjaValue relation_this(Run *run) {
    const EngineNode *node = run->job->node;
    Relation *relation = relation_new(run, or_target(run, node->database, "database"),
                                      or_target(run, node->schema, "schema"),
                                      node->identifier.len > 0 ? node->identifier : node->name);
    apply_policy(relation->is_quoted, data_get(node->config, "quoting"));
    relation->resource = run->job->resource;
    return relation_value(relation);
}

Str relation_ephemeral_name(Arena *out, const Resource *resource) {
    return str_concat(out, EPHEMERAL_PREFIX, resource->identifier);
}

Relation *relation_of_resource(Run *run, const Resource *resource) {
    const EngineLinks *links = run->job->links;
    Relation *relation;
    if (resource->kind == RESOURCE_SOURCE) {
        /* The project's quoting is not a source's. */
        relation =
            unconfigured_relation(run, resource->database, resource->schema, resource->identifier);
        if (links->quoting)
            apply_policy(relation->is_quoted, links->quoting(links->context, resource));
    } else if (str_is(resource->materialization, "ephemeral")) {
        relation = unconfigured_relation(run, (Str){0}, (Str){0},
                                         relation_ephemeral_name(run->arena, resource));
        relation->is_quoted[PART_IDENTIFIER] = false;
        relation->type = STR("cte");
    } else {
        relation = relation_new(run, resource->database, resource->schema, resource->identifier);
        apply_policy(relation->is_quoted, data_get(resource->config, "quoting"));
    }
    relation->resource = resource;
    if (run->job->live)
        live_locate(run, resource, relation);
    return relation;
}

static bool is_parent(const Resource *child, const Resource *resource) {
    for (size_t i = 0; i < child->parents.len; i++)
        if (child->parents.items[i] == resource)
            return true;
    return false;
}

static bool is_parsed_ref(const Job *job, const EngineRef *ref) {
    for (size_t i = 0; i < job->parse->refs.len; i++) {
        const EngineRef *parsed = &job->parse->refs.items[i];
        if (parsed->is_source == ref->is_source && str_eq(parsed->name, ref->name) &&
            str_eq(parsed->package, ref->package) && str_eq(parsed->version, ref->version))
            return true;
    }
    return false;
}

static JinjaValue resolve(Run *run, EngineRef ref, const JinjaArgs *args) {
    Jinja *jinja = run->jinja;
    Job *job = run->job;
    const char *function = ref.is_source ? "source" : "ref";
    for (size_t i = 0; i < jinja_argument_count(args); i++) {
        JinjaValue value = jinja_argument(args, i);
        if (value.doubt)
            jinja_approximate(jinja, value.doubt, "a relation named by");
        if (value.kind == JINJA_UNKNOWN)
            return relation_value(relation_new(run, (Str){0}, (Str){0}, STR("unknown_relation")));
        ref.is_doubtful |= value.doubt != NULL;
    }
    if (ref.name.len == 0)
        return jinja_fail(jinja, "%s() needs a name, as a string", function);
    if (job->kind != JOB_RENDER) {
        ref.line = jinja_place(jinja).line;
        ref.is_doubtful |= run->is_flipped;
        vec_push(run->arena, &run->refs, ref);
        return relation_this(run); /* as dbt's parser does */
    }
    const Resource *found = job->links->resolve(job->links->context, job->resource, &ref);
    job->sees_project |= !is_parsed_ref(job, &ref) || !found;
    if (!found)
        return jinja_fail(jinja, "%s('%.*s%s%.*s') names nothing that is enabled", function,
                          STR_ARG(ref.package), ref.package.len > 0 ? "', '" : "",
                          STR_ARG(ref.name));
    bool may_be_late = job->live && job->resource->kind == RESOURCE_DATA_TEST; /* tests run last */
    if (found != job->resource && !is_parent(job->resource, found) && !may_be_late)
        run_approximate(run, "Name it in a `-- depends_on:` comment at the top of the model.",
                        "it reads '%.*s', which dbt does not see when it parses the project",
                        STR_ARG(found->name));
    return relation_value(relation_of_resource(run, found));
}

/* A guess is taken as it is, even where guesses are masked. */
static Str name_in(Jinja *jinja, JinjaValue value) {
    return convert_argument(jinja, value.kind == JINJA_UNKNOWN ? value : jinja_guess(value, NULL));
}

JinjaValue relation_ref(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    if (args->len < 1 || args->len > 2)
        return jinja_fail(jinja, "ref() takes a model's name, or a package's and a model's");
    EngineRef ref = {.name = name_in(jinja, args->items[args->len - 1])};
    if (args->len == 2)
        ref.package = name_in(jinja, args->items[0]);
    for (size_t i = 0; i < args->keyword_count && ref.version.len == 0; i++)
        if (text_is_choice("version|v", args->keywords[i].name))
            ref.version = name_in(jinja, args->keywords[i].value);
    return resolve(run_of(jinja), ref, args);
}

JinjaValue relation_source(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue bound[2];
    if (!jinja_bind(jinja, args, "source(source_name, table_name)", bound))
        return bound[0];
    EngineRef ref = {true, name_in(jinja, bound[0]), name_in(jinja, bound[1])};
    return resolve(run_of(jinja), ref, args);
}
