/* link.c - turning nodes into resources: which of them count, and what their refs name. */
#include "base/text.h"
#include "project/dbt/loader.h"
#include "project/plain/tasks.h"

/* Past this many, a ref to nothing gets no suggestion, each of which looks at every name. */
enum { SUGGESTION_LIMIT = 20 };

/* Something that a ref or a source can name, in a list of all that have its name. */
typedef struct Target {
    const DbtNode *node;
    Resource *resource; /* NULL if it is disabled */
    struct Target *next;
} Target;

typedef struct {
    Loader *loader;
    Arena *arena, *scratch;
    DraftVec drafts;
    size_t suggestions;
} Linker;

static const DbtNode *node_of(const Resource *resource) {
    return resource->reader;
}

static bool is_relation(DbtKind kind) {
    return kind == DBT_MODEL || kind == DBT_SEED || kind == DBT_SNAPSHOT || kind == DBT_SOURCE;
}

/* With `any_version`, a ref that gives none matches each version and not only the latest. */
static bool target_matches(const Target *target, const EngineRef *ref, bool any_version) {
    const DbtNode *node = target->node;
    if (ref->is_source)
        return true;
    if (ref->package.len && !str_eq(ref->package, node->resource.package))
        return false;
    if (ref->version.len)
        return str_eq(ref->version, node->version);
    return any_version || !node->version.len || node->is_latest;
}

/* Lower is better: the root project's, then the reader's package's, then any. What is enabled
 * comes before all that is dormant, and that before what is disabled. */
static unsigned target_rank(const Loader *loader, const Target *target, Str from_package) {
    Str package = target->node->resource.package;
    Str root = dbt_root(loader)->name;
    Str first = loader->refs_search_own_package_first ? from_package : root;
    unsigned rank = 3 * (unsigned)target->node->state;
    if (!str_eq(package, first))
        rank += str_eq(package, root) || str_eq(package, from_package) ? 1 : 2;
    return rank;
}

static const Target *targets_named(const Loader *loader, const EngineRef *ref) {
    const Map *names =
        ref->is_source ? map_get(&loader->source_targets, ref->package) : &loader->ref_targets;
    return names ? map_get(names, ref->name) : NULL;
}

static const Target *find_target(const Loader *loader, Str package, const EngineRef *ref) {
    const Target *best = NULL;
    for (const Target *target = targets_named(loader, ref); target; target = target->next)
        if (target_matches(target, ref, false) &&
            (!best || target_rank(loader, target, package) <= target_rank(loader, best, package)))
            best = target;
    return best;
}

const Resource *dbt_link_resolve(const Loader *loader, Str package, const EngineRef *ref) {
    const Target *target = find_target(loader, package, ref);
    return target ? target->resource : NULL;
}

static void add_target(Linker *linker, const DbtNode *node, Resource *resource) {
    if (!is_relation(node->kind))
        return;
    Map *names = &linker->loader->ref_targets;
    if (node->kind == DBT_SOURCE) {
        MapEntry *source =
            map_entry(linker->arena, &linker->loader->source_targets, node->source_name);
        if (!source->value)
            source->value = NEW(linker->arena, Map);
        names = source->value;
    }
    MapEntry *entry = map_entry(linker->arena, names, node->ref_name);
    Target *target = NEW(linker->arena, Target);
    *target = (Target){node, resource, entry->value};
    entry->value = target;
}

/* `node` has the id of `kept`. It may be built in its place, so an edit to it must show there. */
static void absorb_twin(Linker *linker, Resource *kept, const DbtNode *node) {
    const Resource *twin = &node->resource;
    Hash recipe =
        engine_recipe(linker->loader->engine, twin->package, node->text, linker->loader->worker);
    recipe =
        hash_mix(hash_mix(recipe, twin->content), hash_mix(data_hash(twin->config), twin->hooks));
    kept->content = hash_mix(kept->content, hash_mix(recipe, twin->builder));
    if (node->state != DBT_ENABLED || diag_failed(&kept->problem))
        return;
    diag_set(linker->arena, &kept->problem, twin->place, "'%.*s' is also defined in %.*s",
             STR_ARG(twin->name), STR_ARG(place_format(linker->scratch, kept->place)));
    diag_hint(linker->arena, &kept->problem, "Rename or disable one of the two.");
}

static Resource *new_draft(Arena *out, const DbtNode *node) {
    Resource *draft = arena_copy(out, &node->resource, sizeof *draft);
    draft->is_dormant = node->state == DBT_DORMANT;
    return draft;
}

/* False if its id is taken. */
static bool add_draft(Linker *linker, Resource *draft) {
    MapEntry *entry = map_entry(linker->arena, &linker->loader->project->by_id, draft->id);
    if (entry->value) {
        absorb_twin(linker, entry->value, node_of(draft));
        return false;
    }
    entry->value = draft;
    vec_push(linker->scratch, &linker->drafts, draft);
    return true;
}

static void add_relations(Linker *linker, const DbtNodeVec *nodes, DbtState state) {
    for (size_t i = 0; i < nodes->len; i++) {
        const DbtNode *node = nodes->items[i];
        if (node->state != state || !is_relation(node->kind))
            continue;
        Resource *draft = state == DBT_DISABLED ? NULL : new_draft(linker->arena, node);
        if (!draft && node->kind != DBT_SOURCE)
            vec_push(linker->arena, &linker->loader->project->disabled_relations, &node->resource);
        if (!draft || add_draft(linker, draft))
            add_target(linker, node, draft);
    }
}

static Str nearest_name(Linker *linker, const EngineRef *ref) {
    if (linker->suggestions++ >= SUGGESTION_LIMIT)
        return (Str){0};
    StrVec names = {0};
    for (size_t i = 0; i < linker->drafts.len; i++) {
        const DbtNode *node = node_of(linker->drafts.items[i]);
        if (is_relation(node->kind) && (node->kind == DBT_SOURCE) == ref->is_source &&
            !str_eq(node->ref_name, ref->name))
            vec_push(linker->scratch, &names, node->ref_name);
    }
    return text_nearest(ref->name, &names);
}

static void report_missing(Linker *linker, Resource *draft, const EngineRef *ref,
                           bool is_disabled) {
    Arena *arena = linker->arena;
    MissingParent missing = {ref->name, ref->is_source, {draft->place.path, ref->line}};
    if (ref->is_source)
        missing.name = dbt_qualified_name(arena, ref->package, ref->name);
    else
        missing.name = dbt_versioned_name(arena, ref->name, ref->version);
    for (size_t i = 0; i < draft->missing.len; i++)
        if (str_eq(draft->missing.items[i].name, missing.name))
            return;
    vec_push(arena, &draft->missing, missing);
    if (diag_failed(&draft->problem))
        return;

    diag_set(arena, &draft->problem, missing.place, "the %s '%.*s' %s",
             ref->is_source ? "source" : "model", STR_ARG(missing.name),
             is_disabled ? "is disabled" : "does not exist");
    Str nearest = is_disabled ? (Str){0} : nearest_name(linker, ref);
    if (is_disabled)
        diag_hint(arena, &draft->problem, "Enable it, or disable what reads it too.");
    else if (nearest.len)
        diag_hint(arena, &draft->problem, "Did you mean '%.*s'?", STR_ARG(nearest));
    else if (linker->loader->missing_packages.len)
        diag_hint(arena, &draft->problem, "If it comes from a package, run `dbt deps`.");
    else if (linker->loader->project->unreadable.len)
        diag_hint(arena, &draft->problem, "It may be defined in a file that could not be read.");
}

/* Only for models, whose group is always in their own config. */
static void check_access(Linker *linker, Resource *draft, const Resource *parent,
                         const EngineRef *ref) {
    if (draft->kind != RESOURCE_MODEL || diag_failed(&draft->problem) || ref->is_doubtful ||
        !node_of(parent)->is_private)
        return;
    Str group = data_text(data_get(parent->config, "group"));
    if (str_eq(group, data_text(data_get(draft->config, "group"))))
        return;
    diag_set(linker->arena, &draft->problem, (Place){draft->place.path, ref->line},
             "the model '%.*s' is private to the group '%.*s'", STR_ARG(parent->name),
             STR_ARG(group));
}

/* `first`, if not NULL, is what the first ref names. */
static void link_parents(Linker *linker, Resource *draft, const Resource *first) {
    const DbtNode *node = node_of(draft);
    const Resource **named = NEW_ARRAY(linker->scratch, const Resource *, node->refs.len);
    vec_reserve(linker->arena, &draft->parents, node->refs.len);
    for (size_t i = 0; i < node->refs.len; i++) {
        const EngineRef *ref = &node->refs.items[i];
        const Target *target = find_target(linker->loader, draft->package, ref);
        named[i] = target ? target->resource : NULL;
        if (i == 0 && first)
            named[i] = first;
        if (!named[i]) {
            if (!ref->is_doubtful)
                report_missing(linker, draft, ref, target != NULL);
            continue;
        }
        vec_push(linker->arena, &draft->parents, named[i]);
        check_access(linker, draft, named[i], ref);
        if (named[i]->is_dormant && !ref->is_doubtful && !is_relation(node->kind))
            draft->is_dormant = true;
    }
    for (size_t i = 0; i < node->columns.len; i++) {
        const DbtColumnUse *use = &node->columns.items[i];
        if (named[use->ref])
            vec_push(linker->arena, &draft->tested, (TestedColumn){named[use->ref], use->key});
    }
}

static bool lists_version(const Data *versions, Str version) {
    for (size_t i = 0; i < data_len(versions); i++)
        if (str_eq(data_text(versions->items[i]), version))
            return true;
    return false;
}

/* A unit test of a versioned model is one test for each version that it does not leave out. */
static void add_versioned_unit_tests(Linker *linker, const DbtNode *node) {
    const EngineRef *ref = &node->refs.items[0];
    const Data *include = data_get(data_get(node->resource.properties, "versions"), "include");
    const Data *exclude = data_get(data_get(node->resource.properties, "versions"), "exclude");
    for (const Target *target = targets_named(linker->loader, ref); target; target = target->next) {
        Str version = target->node->version;
        if (!target->resource || !target_matches(target, ref, true) ||
            lists_version(exclude, version) ||
            (data_len(include) && !lists_version(include, version)))
            continue;
        Resource *draft = new_draft(linker->arena, node);
        draft->id = dbt_versioned_name(linker->arena, draft->id, version);
        if (add_draft(linker, draft))
            link_parents(linker, draft, target->resource);
    }
}

static bool all_refs_resolve(const Loader *loader, const DbtNode *node) {
    for (size_t i = 0; i < node->refs.len; i++)
        if (!node->refs.items[i].is_doubtful &&
            !dbt_link_resolve(loader, node->resource.package, &node->refs.items[i]))
            return false;
    return true;
}

/* Most nodes are data tests, and they have no fault to report, so they are linked on the pool. */
typedef struct {
    Loader *loader;
    const DbtNodeVec *nodes;
    Resource **linked; /* for each node; NULL unless it is a data test that counts */
} DataTests;

/* As in dbt, a data test of what is missing or disabled is itself disabled. */
static void link_data_test(void *context, size_t index, Worker *worker) {
    DataTests *tests = context;
    const DbtNode *node = tests->nodes->items[index];
    if (node->kind != DBT_DATA_TEST || node->state == DBT_DISABLED ||
        !all_refs_resolve(tests->loader, node))
        return;
    tests->linked[index] = new_draft(worker->keep, node);
    link_parents(&(Linker){tests->loader, worker->keep, worker->scratch}, tests->linked[index],
                 NULL);
}

/* For what is neither a relation nor a data test. Returns whether the node counts, which a unit
 * test of a disabled model does not. */
static bool add_reader(Linker *linker, const DbtNode *node) {
    if (node->kind == DBT_UNIT_TEST) {
        const Target *model =
            find_target(linker->loader, node->resource.package, &node->refs.items[0]);
        if (model && !model->resource)
            return false;
        if (model && model->node->version.len) {
            add_versioned_unit_tests(linker, node);
            return true;
        }
    }
    Resource *draft = new_draft(linker->arena, node);
    if (add_draft(linker, draft))
        link_parents(linker, draft, NULL);
    return true;
}

/* Adds all that is no relation, and counts all that is disabled. */
static void add_readers(Linker *linker, const DbtNodeVec *nodes) {
    Loader *loader = linker->loader;
    DataTests tests = {loader, nodes, NEW_ARRAY(linker->scratch, Resource *, nodes->len)};
    pool_for(loader->input->pool, nodes->len, link_data_test, &tests);
    for (DbtState state = DBT_ENABLED; state <= DBT_DISABLED; state++) {
        for (size_t i = 0; i < nodes->len; i++) {
            const DbtNode *node = nodes->items[i];
            if (node->state != state || (state != DBT_DISABLED && is_relation(node->kind)))
                continue;
            if (tests.linked[i])
                add_draft(linker, tests.linked[i]);
            else if (state == DBT_DISABLED || node->kind == DBT_DATA_TEST ||
                     !add_reader(linker, node))
                loader->project->disabled_count++;
        }
    }
}

/* A catalog may come from another target, so it is matched by id. Where the source has been moved
 * to a table of another name, it says nothing. */
static void apply_catalog(const Catalog *catalog, Resource *source) {
    const CatalogTable *table = map_get(&catalog->by_id, source->id);
    if (table && str_eq_nocase(table->identifier, source->identifier))
        source->declared = &table->columns;
    else
        source->declared = catalog_columns(catalog, source->table_key);
}

/* Where a source names the table of a model, the model is the one that the table's key finds. */
static void put_sources_last(Linker *linker) {
    DraftVec ordered = {0};
    vec_reserve(linker->scratch, &ordered, linker->drafts.len);
    for (int sources = 0; sources <= 1; sources++)
        for (size_t i = 0; i < linker->drafts.len; i++)
            if ((linker->drafts.items[i]->kind == RESOURCE_SOURCE) == sources)
                vec_push(linker->scratch, &ordered, linker->drafts.items[i]);
    linker->drafts = ordered;
}

void dbt_link(Loader *loader, const DbtNodeVec *nodes) {
    Linker linker = {loader, loader->arena, arena_new()};
    map_reserve(linker.arena, &loader->project->by_id, nodes->len);
    add_relations(&linker, nodes, DBT_ENABLED);
    add_relations(&linker, nodes, DBT_DORMANT);
    add_relations(&linker, nodes, DBT_DISABLED);
    put_sources_last(&linker);
    for (size_t i = 0; i < linker.drafts.len; i++) {
        Resource *draft = linker.drafts.items[i];
        link_parents(&linker, draft, NULL);
        if (draft->kind == RESOURCE_SOURCE)
            apply_catalog(loader->catalog, draft);
    }
    add_readers(&linker, nodes);
    task_files_finish_dbt(loader->input, loader->project, &linker.drafts);
    arena_free(linker.scratch);
}
