#include "graph/ask/subject.h"

#include "base/buf.h"
#include "project/member.h"
#include "project/plain/plain.h"

enum { PLACEHOLDER_LENGTH = sizeof "unknown_0123456789abcdef" - 1 };

static const char *const kind_names[KIND_COUNT] = {
    [KIND_SOURCE] = "source", [KIND_SEED] = "seed",         [KIND_TABLE] = "table",
    [KIND_MODEL] = "model",   [KIND_SNAPSHOT] = "snapshot", [KIND_COLUMN] = "column",
    [KIND_TEST] = "test",     [KIND_EXPOSURE] = "exposure", [KIND_SCRIPT] = "script",
    [KIND_DAG] = "dag",       [KIND_TASK] = "task",         [KIND_TERM] = "term",
};

const char *kind_name(Kind kind) {
    return kind_names[kind];
}

Kind kind_named(Str name) {
    if (name.len > 0 && ascii_lower(name.ptr[name.len - 1]) == 's')
        name.len--;
    Kind kind = 0;
    while (kind < KIND_COUNT && !str_eq_nocase(name, str_from(kind_names[kind])))
        kind++;
    return kind;
}

Kind kind_of_resource(const Resource *resource) {
    static const Kind kinds[] = {
        [RESOURCE_MODEL] = KIND_MODEL,       [RESOURCE_SEED] = KIND_SEED,
        [RESOURCE_SNAPSHOT] = KIND_SNAPSHOT, [RESOURCE_SOURCE] = KIND_SOURCE,
        [RESOURCE_TABLE] = KIND_TABLE,       [RESOURCE_DATA_TEST] = KIND_TEST,
        [RESOURCE_UNIT_TEST] = KIND_TEST,    [RESOURCE_EXPOSURE] = KIND_EXPOSURE,
        [RESOURCE_SCRIPT] = KIND_SCRIPT,
    };
    return resource ? kinds[resource->kind] : KIND_TABLE;
}

static Str joined(Arena *out, Str first, char separator, Str second) {
    Buf text = {out};
    vec_reserve(out, &text, first.len + 1 + second.len);
    buf_add(&text, first);
    buf_add_char(&text, separator);
    buf_add(&text, second);
    return buf_str(&text);
}

static Str without_part(Str key, Str part) {
    bool has_it = part.len > 0 && key.len > part.len && str_starts_with(key, part) &&
                  key.ptr[part.len] == '.';
    return has_it ? str_slice(key, part.len + 1, key.len) : key;
}

/* The shortest name that SQL can call it by. */
static Str short_key(const Project *project, Str table_key) {
    Str in_database = without_part(table_key, project->default_database);
    return without_part(in_database, project->default_schema);
}

static Str label_of(const Inquiry *inquiry, const Resource *resource) {
    if (resource->kind == RESOURCE_SOURCE)
        return without_part(without_part(resource->id, STR("source")), resource->package);
    if (resource->kind == RESOURCE_SCRIPT)
        return without_part(resource->id, STR("script"));
    if (resource_is_bare_query(resource))
        return resource->name;
    bool is_plain = project_of(inquiry->project, resource)->kind == PROJECT_PLAIN ||
                    resource->kind == RESOURCE_TABLE;
    Str key = is_plain ? short_key(inquiry->project, resource->table_key) : (Str){0};
    return str_find_char(key, '.') == STR_NOT_FOUND ? resource->name : key;
}

/* Whether the text starts with what stands for a value that is not known. */
static bool starts_with_placeholder(Str text) {
    Str digits = str_slice(text, strlen("unknown_"), PLACEHOLDER_LENGTH);
    bool is_one = str_starts_with(text, STR("unknown_")) && text.len >= PLACEHOLDER_LENGTH;
    for (size_t i = 0; is_one && i < digits.len; i++)
        is_one = ascii_is_digit(digits.ptr[i]) || (digits.ptr[i] >= 'a' && digits.ptr[i] <= 'f');
    return is_one;
}

Str subject_table_name(Arena *out, Str table_key) {
    Buf name = {out};
    for (Str rest = table_key; rest.len > 0;) {
        bool is_unknown = starts_with_placeholder(rest);
        buf_add(&name, is_unknown ? STR("?") : str_slice(rest, 0, 1));
        rest = str_slice(rest, is_unknown ? PLACEHOLDER_LENGTH : 1, rest.len);
    }
    Str shown = buf_str(&name);
    while (str_starts_with(shown, STR("?.")) || str_starts_with(shown, STR("\"?\".")))
        str_take_until(&shown, '.');
    return shown;
}

Subject subject_of_resource(const Inquiry *inquiry, const Resource *resource) {
    return (Subject){kind_of_resource(resource),
                     resource->id,
                     resource->name,
                     label_of(inquiry, resource),
                     resource->place,
                     resource->description,
                     resource,
                     resource->table_key};
}

static Str unquoted(Str key) {
    bool is_quoted = key.len > 2 && key.ptr[0] == '"' && key.ptr[key.len - 1] == '"';
    return is_quoted ? str_slice(key, 1, key.len - 1) : key;
}

Subject subject_of_relation(const Inquiry *inquiry, const Resource *resource, Str table_key) {
    if (!resource)
        resource = plain_find_later_state(inquiry->arena, inquiry->project, table_key);
    if (resource)
        return subject_of_resource(inquiry, resource);
    size_t dot = str_rfind_char(table_key, '.');
    Str name = unquoted(str_slice(table_key, dot == STR_NOT_FOUND ? 0 : dot + 1, table_key.len));
    return (Subject){KIND_TABLE, str_concat(inquiry->arena, STR("external."), table_key), name,
                     short_key(inquiry->project, table_key), .table_key = table_key};
}

Subject subject_of_column(const Inquiry *inquiry, const Subject *relation, const Schema *schema,
                          Str key) {
    const SchemaColumn *listed = schema ? schema_find(schema, key) : NULL;
    Subject column = *relation;
    column.kind = KIND_COLUMN;
    column.column = key;
    column.id = joined(inquiry->arena, relation->id, ':', key);
    column.name = listed ? listed->name : unquoted(key);
    column.label = joined(inquiry->arena, relation->label, '.', column.name);
    column.description = (Str){0};
    for (size_t i = 0; relation->resource && i < relation->resource->documented.len; i++)
        if (str_eq(relation->resource->documented.items[i].key, key))
            column.description = relation->resource->documented.items[i].description;
    return column;
}

Subject subject_of_dag(const Inquiry *inquiry, uint32_t position) {
    const Dag *dag = &inquiry->schedule->dags.items[position];
    return (Subject){KIND_DAG,   dag->id,          dag->name,           dag->name,
                     dag->place, dag->description, .position = position};
}

Subject subject_of_task(const Inquiry *inquiry, uint32_t position) {
    const Task *task = &inquiry->schedule->tasks.items[position];
    return (Subject){KIND_TASK,       task->id,    task->name,
                     task->full_name, task->place, .position = position};
}

Subject subject_of_term(const Inquiry *inquiry, uint32_t position) {
    const GlossaryTerm *term = &inquiry->glossary->terms.items[position];
    return (Subject){KIND_TERM,   term->id,         term->name,          term->name,
                     term->place, term->definition, .position = position};
}

static Subject bound_to(const Inquiry *inquiry, const Resource *resource, Str table_key, Str key) {
    Subject relation = subject_of_relation(inquiry, resource, table_key);
    return key.len > 0 ? subject_of_column(inquiry, &relation, NULL, key) : relation;
}

SubjectVec subject_bindings(const Inquiry *inquiry, uint32_t position) {
    const GlossaryTerm *term = &inquiry->glossary->terms.items[position];
    SubjectVec bound = {0};
    for (size_t i = 0; i < term->bindings.len; i++) {
        const TermBinding *binding = &term->bindings.items[i];
        vec_push(inquiry->arena, &bound,
                 bound_to(inquiry, binding->relation, (Str){0}, binding->column));
    }
    for (size_t i = 0; i < term->outside.len; i++) {
        const OutsideBinding *binding = &term->outside.items[i];
        vec_push(inquiry->arena, &bound,
                 bound_to(inquiry, NULL, binding->table_key, binding->column));
    }
    return bound;
}

void subject_add_others(const Inquiry *inquiry, SubjectVec *subjects) {
    for (uint32_t i = 0; i < inquiry->schedule->dags.len; i++)
        vec_push(inquiry->arena, subjects, subject_of_dag(inquiry, i));
    for (uint32_t i = 0; i < inquiry->schedule->tasks.len; i++)
        vec_push(inquiry->arena, subjects, subject_of_task(inquiry, i));
    for (uint32_t i = 0; i < inquiry->glossary->terms.len; i++)
        vec_push(inquiry->arena, subjects, subject_of_term(inquiry, i));
}

Subject subject_whole(const Inquiry *inquiry, const Subject *subject) {
    return subject->kind == KIND_COLUMN
               ? subject_of_relation(inquiry, subject->resource, subject->table_key)
               : *subject;
}
