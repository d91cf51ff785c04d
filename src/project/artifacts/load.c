/* load.c - from a manifest's nodes to a Project. */
#include "base/path.h"
#include "project/artifacts/entry.h"

static bool kind_of(const Data *node, DbtKind *kind) {
    for (int k = 0; k < DBT_KIND_COUNT; k++) {
        *kind = (DbtKind)k;
        if (str_is(manifest_text(node, "resource_type"), dbt_kind(*kind)->type))
            return true;
    }
    return false;
}

static Str place_of(const Reading *reading, const Data *node, Str path) {
    return path.len == 0 ? path
                         : path_join(reading->arena, reading->project->directory,
                                     manifest_file(reading->arena, reading->artifacts, node, path));
}

static void describe(Reading *reading, Entry *entry) {
    Arena *out = reading->arena;
    const Data *node = entry->data;
    Resource *resource = &entry->node.resource;
    entry->node.ref_name = manifest_text(node, "name");
    if (entry->node.kind == DBT_MODEL)
        entry->node.version = manifest_text(node, "version");
    resource->id = manifest_text(node, "unique_id");
    resource->name = dbt_versioned_name(out, entry->node.ref_name, entry->node.version);
    resource->package = manifest_text(node, "package_name");
    resource->fqn = data_texts(out, data_get(node, "fqn"));
    if (resource->fqn.len < 2 || !str_eq(resource->fqn.items[0], resource->package)) {
        resource->fqn.len = 0;
        vec_push(out, &resource->fqn, resource->package);
        vec_push(out, &resource->fqn, resource->name);
    }
    resource->tags = data_texts(out, data_get(node, "tags"));
    resource->place.path = place_of(reading, node, manifest_text(node, "original_file_path"));
    resource->properties_path = path_has_extension(resource->place.path, ".yml .yaml")
                                    ? resource->place.path
                                    : place_of(reading, node, manifest_patch_path(node));
    resource->properties = node;
    resource->description = manifest_text(node, "description");
    resource->reader = entry;
}

static void read_code(Reading *reading, Entry *entry) {
    Resource *resource = &entry->node.resource;
    entry->node.text = manifest_text(entry->data, "raw_code");
    resource->written = hash_str(str_trim(entry->node.text));
    resource->has_sql = manifest_is_query(entry->data) || (entry->node.kind == DBT_DATA_TEST &&
                                                           !data_get(entry->data, "test_metadata"));
    if (!resource->has_sql)
        return;
    entry->outline = macros_outline(reading->arena, reading->macros, entry->node.text);
    for (size_t i = 0; i < entry->outline.len; i++)
        resource->source = hash_mix(resource->source, entry->outline.items[i].reach.code);
}

static void add_entry(Reading *reading, const Data *node, DbtKind kind) {
    Entry *entry = NEW(reading->arena, Entry);
    Resource *resource = &entry->node.resource;
    entry->data = node;
    entry->node.kind = kind;
    /* A model of another project is, to this one, a source. */
    bool is_foreign = kind == DBT_MODEL && !data_get(node, "original_file_path");
    resource->kind = is_foreign ? RESOURCE_SOURCE : dbt_kind(kind)->resource_kind;
    describe(reading, entry);
    read_code(reading, entry);
    entry_read_settings(reading, entry);
    if (resource->kind == RESOURCE_SOURCE || resource->materialization.len > 0)
        entry_name_relation(reading, entry);
    map_put(reading->arena, &reading->entries, resource->id, entry);
}

static void link_parents(Reading *reading, Entry *entry) {
    Resource *resource = &entry->node.resource;
    const Data *ids = data_get(data_get(entry->data, "depends_on"), "nodes");
    for (size_t i = 0; i < data_len(ids); i++) {
        Str id = data_text(ids->items[i]), rest = id;
        Str type = str_take_until(&rest, '.');
        const Entry *parent = map_get(&reading->entries, id);
        if (parent)
            vec_push(reading->arena, &resource->parents, &parent->node.resource);
        else if (str_is(type, "model") || str_is(type, "source") || str_is(type, "seed") ||
                 str_is(type, "snapshot"))
            diag_set(reading->arena, &resource->problem, resource->place,
                     "it depends on '%.*s', which the manifest does not have", STR_ARG(id));
    }
}

/* What was compiled from an older text says nothing of the present one. */
static void mark_stale(Reading *reading) {
    Map by_path = {0};
    const RefusalVec *stale = &reading->artifacts->stale;
    for (size_t i = 0; i < stale->len; i++)
        if (stale->items[i].node.len > 0)
            map_put(reading->arena, &by_path, stale->items[i].why.place.path, &stale->items[i].why);
    for (size_t i = 0; i < reading->entries.entries.len; i++) {
        Resource *resource = &((Entry *)reading->entries.entries.items[i].value)->node.resource;
        const Diag *why = map_get(&by_path, resource->place.path);
        if (why)
            resource->problem = *why;
    }
}

static int compare_entries(const void *a, const void *b) {
    const Resource *one = *(const Resource *const *)a, *other = *(const Resource *const *)b;
    bool is_late = one->kind == RESOURCE_SOURCE, other_is_late = other->kind == RESOURCE_SOURCE;
    return is_late != other_is_late ? is_late - other_is_late : str_compare(one->id, other->id);
}

static void finish(Reading *reading, const ReaderInput *input) {
    const Catalog *catalog = input->options->catalog_path.len > 0
                                 ? catalog_load(input, reading->project, (Str){0})
                                 : NULL;
    DraftVec drafts = {0};
    for (size_t i = 0; i < reading->entries.entries.len; i++) {
        Entry *entry = reading->entries.entries.items[i].value;
        Resource *resource = &entry->node.resource;
        entry_read_content(reading, entry);
        if (catalog && resource->kind == RESOURCE_SOURCE)
            resource->declared = catalog_columns(catalog, resource->table_key);
        vec_push(reading->arena, &drafts, resource);
    }
    mark_stale(reading);
    /* The order of a manifest's nodes depends on how it was parsed. */
    vec_sort(&drafts, compare_entries);
    reader_finish(reading->arena, reading->project, &drafts);
}

static bool choose_dialect(const ReaderInput *input, const Artifacts *artifacts, Project *project,
                           Diag *error) {
    Str adapter = manifest_metadata(artifacts, "adapter_type");
    project->dialect = input->options->dialect ? input->options->dialect : dialect_find(adapter);
    project->dialect_origin =
        input->options->dialect ? STR("the settings") : STR(ARTIFACTS_MANIFEST_FILE);
    if (project->dialect)
        return true;
    diag_set(input->arena, error, (Place){artifacts->path},
             "the adapter '%.*s' has no dialect here", STR_ARG(adapter));
    return diag_hint(input->arena, error, "Name the nearest one with --dialect.");
}

const Project *artifacts_load(const ReaderInput *input, const Artifacts *artifacts,
                              const Artifacts *other, Diag *error) {
    Arena *arena = input->arena;
    Reading *reading = NEW(arena, Reading);
    Project *project = NEW(arena, Project);
    *project = (Project){PROJECT_DBT,
                         manifest_metadata(artifacts, "project_name"),
                         .directory = input->options->directory,
                         .files = input->files,
                         .is_compiled = true,
                         .reader = reading};
    if (!choose_dialect(input, artifacts, project, error))
        return NULL;

    const Data *macros = data_get(artifacts->manifest, "macros");
    project->macro_count = data_len(macros);
    project->disabled_count = data_len(data_get(artifacts->manifest, "disabled"));
    *reading = (Reading){arena, project, artifacts, other};
    reading->macros = macros_new(arena, macros, manifest_metadata(artifacts, "adapter_type"),
                                 other->vars ? artifacts->vars : NULL);
    entry_find_target(reading);
    for (size_t s = 0; manifest_section(s); s++) {
        const Data *nodes = data_get(artifacts->manifest, manifest_section(s));
        DbtKind kind;
        for (size_t i = 0; i < data_len(nodes); i++)
            if (kind_of(nodes->items[i], &kind) &&
                data_bool_or(data_get(data_get(nodes->items[i], "config"), "enabled"), true))
                add_entry(reading, nodes->items[i], kind);
    }
    for (size_t i = 0; i < reading->entries.entries.len; i++)
        link_parents(reading, reading->entries.entries.items[i].value);
    if (input->similar)
        entry_match_targets(reading, input->similar);
    finish(reading, input);
    return project;
}
