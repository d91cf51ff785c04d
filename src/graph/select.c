#include "graph/select.h"
#include "base/data.h"
#include "base/path.h"
#include "base/text.h"

#define ANY_DEPTH SIZE_MAX

typedef struct {
    Arena *arena;
    const Project *project;
    Str argument; /* what follows the dot in `config.materialized` */
    Str value;
    Str path; /* the value as a path from the root */
    bool is_pattern;
} Criterion;

typedef bool Method(const Criterion *criterion, const Resource *resource);

typedef struct {
    Str method, value;
    size_t up, down; /* generations of ancestors and descendants */
    bool with_needs; /* `@`: the ancestors of its descendants too */
} Term;

static bool matches(Str pattern, Str text) {
    return str_eq(pattern, text) || path_matches_glob(pattern, text);
}

/* A DAG may have hundreds of terms, and nearly all are plain. */
static bool is_pattern(Str text) {
    for (size_t i = 0; i < text.len; i++)
        if (strchr("*?[\\", text.ptr[i]))
            return true;
    return false;
}

static bool fqn_matches(const Criterion *criterion, const StrVec *fqn, size_t from) {
    if (!criterion->is_pattern && !str_starts_with(criterion->value, fqn->items[from]) &&
        !str_starts_with(fqn->items[from], criterion->value))
        return false;
    StrVec tail = {fqn->items + from, fqn->len - from};
    Str full = strvec_join(criterion->arena, &tail, STR("."));
    return matches(criterion->value, full) ||
           (str_starts_with(full, criterion->value) && full.ptr[criterion->value.len] == '.');
}

static bool by_fqn(const Criterion *criterion, const Resource *resource) {
    if (resource->kind == RESOURCE_SOURCE || resource->kind == RESOURCE_EXPOSURE)
        return false;
    if (str_eq(criterion->value, resource->name) ||
        (criterion->is_pattern && matches(criterion->value, resource->name)) ||
        str_eq(criterion->value, resource->id) || str_eq(criterion->value, resource->table_key))
        return true;
    const StrVec *fqn = &resource->fqn;
    return (fqn->len > 0 && fqn_matches(criterion, fqn, 0)) ||
           (fqn->len > 1 && fqn_matches(criterion, fqn, 1));
}

static bool by_tag(const Criterion *criterion, const Resource *resource) {
    for (size_t i = 0; i < resource->tags.len; i++)
        if (matches(criterion->value, resource->tags.items[i]))
            return true;
    return false;
}

static bool by_path(const Criterion *criterion, const Resource *resource) {
    Str wanted = criterion->path;
    if (!criterion->is_pattern)
        return path_is_within(wanted, resource->place.path) ||
               str_eq(wanted, resource->properties_path);
    for (Str path = resource->place.path; path.len > 1; path = path_dirname(path))
        if (matches(wanted, path))
            return true;
    return wanted.len == 0 || str_eq(wanted, resource->properties_path);
}

static bool by_file(const Criterion *criterion, const Resource *resource) {
    return matches(criterion->value, path_basename(resource->place.path)) ||
           matches(criterion->value, path_stem(resource->place.path));
}

static bool by_package(const Criterion *criterion, const Resource *resource) {
    Str wanted = str_is(criterion->value, "this") ? criterion->project->name : criterion->value;
    return matches(wanted, resource->package);
}

/* An id is "source.package.source.table". */
static bool by_source(const Criterion *criterion, const Resource *resource) {
    if (resource->kind != RESOURCE_SOURCE)
        return false;
    Str rest = resource->id;
    str_take_until(&rest, '.');
    if (matches(criterion->value, rest))
        return true;
    str_take_until(&rest, '.');
    return matches(criterion->value, rest) || matches(criterion->value, str_take_until(&rest, '.'));
}

/* By its name, with or without its package. */
static bool by_name(const Criterion *criterion, const Resource *resource, ResourceKind kind) {
    if (resource->kind != kind)
        return false;
    Str full = str_format(criterion->arena, "%.*s.%.*s", STR_ARG(resource->package),
                          STR_ARG(resource->name));
    return matches(criterion->value, resource->name) || matches(criterion->value, full);
}

static bool by_exposure(const Criterion *criterion, const Resource *resource) {
    return by_name(criterion, resource, RESOURCE_EXPOSURE);
}

static bool by_unit_test(const Criterion *criterion, const Resource *resource) {
    return by_name(criterion, resource, RESOURCE_UNIT_TEST);
}

static bool by_resource_type(const Criterion *criterion, const Resource *resource) {
    static const char *const names[] = {
        [RESOURCE_MODEL] = "model",         [RESOURCE_SEED] = "seed",
        [RESOURCE_SNAPSHOT] = "snapshot",   [RESOURCE_SOURCE] = "source",
        [RESOURCE_TABLE] = "table",         [RESOURCE_DATA_TEST] = "test",
        [RESOURCE_UNIT_TEST] = "unit_test", [RESOURCE_EXPOSURE] = "exposure",
        [RESOURCE_SCRIPT] = "operation",
    };
    return str_is(criterion->value, names[resource->kind]);
}

static bool by_config(const Criterion *criterion, const Resource *resource) {
    if (str_is(criterion->argument, "materialized"))
        return matches(criterion->value, resource->materialization);
    const Data *setting = resource->config;
    for (Str rest = criterion->argument; rest.len > 0;)
        setting = data_find(setting, str_take_until(&rest, '.'));
    StrVec texts = data_texts(criterion->arena, setting);
    for (size_t i = 0; i < texts.len; i++)
        if (matches(criterion->value, texts.items[i]) ||
            (data_is(setting, DATA_BOOL) && str_eq_nocase(criterion->value, texts.items[i])))
            return true;
    return false;
}

static const struct {
    const char *name;
    Method *method;
} methods[] = {
    {"config", by_config},
    {"exposure", by_exposure},
    {"file", by_file},
    {"fqn", by_fqn},
    {"package", by_package},
    {"path", by_path},
    {"resource_type", by_resource_type},
    {"source", by_source},
    {"tag", by_tag},
    {"unit_test", by_unit_test},
};

static size_t read_depth(Str digits) {
    int64_t depth = 0;
    return str_to_int(digits, &depth) ? (size_t)depth : ANY_DEPTH;
}

static Term read_term(Str text) {
    Term term = {0};
    size_t start = 0, end = text.len;
    while (start < text.len && ascii_is_digit(text.ptr[start]))
        start++;
    if (start < text.len && text.ptr[start] == '+') {
        term.up = read_depth(str_slice(text, 0, start++));
    } else {
        term.with_needs = str_starts_with(text, STR("@"));
        start = term.with_needs;
    }
    while (end > start && ascii_is_digit(text.ptr[end - 1]))
        end--;
    if (end > start && text.ptr[end - 1] == '+')
        term.down = read_depth(str_slice(text, end--, text.len));
    else
        end = text.len;

    term.value = str_slice(text, start, end);
    if (str_find_char(term.value, ':') != STR_NOT_FOUND)
        term.method = str_take_until(&term.value, ':');
    else if (str_find_char(term.value, '/') != STR_NOT_FOUND)
        term.method = STR("path");
    else
        term.method = path_has_extension(term.value, ".sql .py .csv") ? STR("file") : STR("fqn");
    return term;
}

/* Adds to `picked` what lies within `depth` steps above or below it. */
static void widen(Arena *arena, const Graph *graph, bool *picked, size_t depth, bool upwards) {
    const ResourceVec *all = &graph_project(graph)->resources;
    ResourceVec queue = {0};
    for (size_t i = 0; depth > 0 && i < all->len; i++)
        if (picked[i])
            vec_push(arena, &queue, all->items[i]);
    for (size_t next = 0; depth > 0 && next < queue.len; depth--) {
        for (size_t generation_end = queue.len; next < generation_end; next++) {
            const Resource *from = queue.items[next];
            const ResourceVec *near = upwards ? &from->parents : graph_children(graph, from);
            for (size_t i = 0; i < near->len; i++) {
                if (!picked[near->items[i]->index])
                    vec_push(arena, &queue, near->items[i]);
                picked[near->items[i]->index] = true;
            }
        }
    }
}

static void report_no_match(Arena *out, const Project *project, Str text, const Term *term,
                            Diag *error) {
    diag_set(out, error, (Place){0}, "the selector '%.*s' matches nothing", STR_ARG(text));
    StrVec names = {0};
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *resource = project->resources.items[i];
        if (!str_is(term->method, "tag"))
            vec_push(out, &names, resource->name);
        for (size_t j = 0; str_is(term->method, "tag") && j < resource->tags.len; j++)
            vec_push(out, &names, resource->tags.items[j]);
    }
    Str nearest = text_nearest(term->value, &names);
    if (nearest.len > 0 && !str_eq(nearest, term->value))
        diag_hint(out, error, "Did you mean '%.*s'?", STR_ARG(nearest));
    else
        diag_hint(out, error,
                  "Selectors look like orders, +orders+, tag:daily, "
                  "path:models/staging or source:raw.orders.");
}

static Method *find_method(Str name) {
    for (size_t i = 0; i < COUNTOF(methods); i++)
        if (str_is(name, methods[i].name))
            return methods[i].method;
    return NULL;
}

static void report_no_method(Arena *out, Str name, Diag *error) {
    StrVec known = {0};
    for (size_t i = 0; i < COUNTOF(methods); i++)
        vec_push(out, &known, str_from(methods[i].name));
    Str listed = strvec_join(out, &known, STR(", "));
    diag_set(out, error, (Place){0}, "'%.*s:' is not a selector method that downwind has",
             STR_ARG(name));
    diag_hint(out, error, "The methods are %.*s.", STR_ARG(listed));
}

bool graph_knows_method(Str term) {
    Str method = read_term(term).method;
    return find_method(str_take_until(&method, '.')) != NULL;
}

/* One flag for each resource, or NULL on an error. */
static bool *select_term(Arena *out, const Graph *graph, Str text, Diag *error) {
    const Project *project = graph_project(graph);
    size_t count = project->resources.len;
    Term term = read_term(text);
    Criterion criterion = {out,
                           project,
                           term.method,
                           term.value,
                           path_join(out, project->directory, term.value),
                           is_pattern(term.value)};
    Str name = str_take_until(&criterion.argument, '.');
    Method *method = find_method(name);
    if (!method) {
        report_no_method(out, name, error);
        return NULL;
    }

    bool *picked = NEW_ARRAY(out, bool, count);
    bool any = false;
    for (size_t i = 0; term.value.len > 0 && i < count; i++) {
        picked[i] = method(&criterion, project->resources.items[i]);
        any |= picked[i];
    }
    if (!any) {
        report_no_match(out, project, text, &term, error);
        return NULL;
    }

    bool *above = arena_copy(out, picked, count * sizeof(bool));
    widen(out, graph, above, term.up, true);
    widen(out, graph, picked, term.with_needs ? ANY_DEPTH : term.down, false);
    widen(out, graph, picked, term.with_needs ? ANY_DEPTH : 0, true);
    for (size_t i = 0; i < count; i++)
        picked[i] |= above[i];
    return picked;
}

static bool add_intersection(Arena *out, const Graph *graph, Str text, bool *total, Diag *error) {
    size_t count = graph_project(graph)->resources.len;
    bool *common = select_term(out, graph, str_take_until(&text, ','), error);
    while (common && text.len > 0) {
        const bool *picked = select_term(out, graph, str_take_until(&text, ','), error);
        if (!picked)
            return false;
        for (size_t i = 0; i < count; i++)
            common[i] &= picked[i];
    }
    for (size_t i = 0; common && i < count; i++)
        total[i] |= common[i];
    return common != NULL;
}

bool graph_select(Arena *out, const Graph *graph, const StrVec *selectors, ResourceVec *selected,
                  Diag *error) {
    const ResourceVec *all = &graph_project(graph)->resources;
    bool *total = NEW_ARRAY(out, bool, all->len);
    for (size_t i = 0; i < selectors->len; i++) {
        for (Str rest = selectors->items[i]; rest.len > 0;) {
            Str text = str_trim(str_take_until(&rest, ' '));
            if (text.len > 0 && !add_intersection(out, graph, text, total, error))
                return false;
        }
    }
    *selected = (ResourceVec){0};
    for (size_t i = 0; i < all->len; i++)
        if (total[i])
            vec_push(out, selected, all->items[i]);
    return true;
}
