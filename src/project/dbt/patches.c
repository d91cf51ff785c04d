/* patches.c - matching the entries of property files with the files that they describe. */
#include "base/path.h"
#include "project/dbt/loader.h"

/* A file, or a snapshot block, that defines a node. */
typedef struct Definition {
    DbtKind kind;
    Str package;
    const DbtPatch **patch;
    struct Definition *next; /* of the same name */
} Definition;

static void add_definitions(Loader *loader, Map *by_name, DbtFile *file, DbtKind kind) {
    Arena *scratch = loader->worker->scratch;
    size_t count = kind == DBT_SNAPSHOT ? file->blocks.len : 1;
    file->applied = NEW_ARRAY(loader->arena, const DbtPatch *, count);
    file->applied_count = count;
    for (size_t i = 0; i < count; i++) {
        Str name = kind == DBT_SNAPSHOT ? file->blocks.items[i].name : path_stem(file->path);
        MapEntry *entry = map_entry(scratch, by_name, name);
        Definition *definition = NEW(scratch, Definition);
        *definition = (Definition){kind, file->package->name, &file->applied[i], entry->value};
        entry->value = definition;
    }
}

/* The first description, with the problem that there is a second. */
static const DbtPatch *described_twice(Arena *arena, const DbtPatch *first,
                                       const DbtPatch *second) {
    DbtPatch *patch = arena_copy(arena, first, sizeof *first);
    diag_set(arena, &patch->error, (Place){second->path, second->properties->line},
             "'%.*s' is already described in %.*s", STR_ARG(second->name), STR_ARG(first->path));
    diag_hint(arena, &patch->error, "dbt allows one entry for each resource. Merge the two.");
    return patch;
}

/* Gives the patch to every definition of the name in `package`, or in any if that is empty. */
static bool assign(Loader *loader, const Map *by_name, Str name, Str package,
                   const DbtPatch *patch) {
    bool found = false;
    for (const Definition *definition = map_get(by_name, name); definition;
         definition = definition->next) {
        if (definition->kind != patch->kind ||
            (package.len && !str_eq(definition->package, package)))
            continue;
        const DbtPatch *earlier = *definition->patch;
        if (!earlier)
            *definition->patch = patch;
        else if (str_eq(earlier->package, patch->package))
            *definition->patch = described_twice(loader->arena, earlier, patch);
        found = true;
    }
    return found;
}

static bool assign_in_own_package(Loader *loader, const Map *by_name, const DbtPatch *patch) {
    if (!patch->version.len)
        return assign(loader, by_name, patch->name, patch->package, patch);
    Str stem = patch->defined_in;
    if (!stem.len)
        stem = dbt_versioned_name(loader->worker->scratch, patch->name, patch->version);
    return assign(loader, by_name, stem, patch->package, patch) ||
           (patch->is_latest && assign(loader, by_name, patch->name, patch->package, patch));
}

void dbt_patches_assign(Loader *loader) {
    Map by_name = {0};
    for (size_t i = 0; i < loader->files.len; i++) {
        DbtKind kind;
        if (dbt_code_kind(loader->files.items[i]->role, &kind))
            add_definitions(loader, &by_name, loader->files.items[i], kind);
    }

    /* An entry that names nothing in its own package describes another package's resource. */
    VEC(const DbtPatch *) foreign = {0};
    for (size_t i = 0; i < loader->files.len; i++) {
        const DbtFile *file = loader->files.items[i];
        for (size_t p = 0; p < file->yield.patches.len; p++) {
            const DbtPatch *patch = file->yield.patches.items[p];
            if (!assign_in_own_package(loader, &by_name, patch) && !patch->version.len)
                vec_push(loader->worker->scratch, &foreign, patch);
        }
    }
    for (size_t i = 0; i < foreign.len; i++)
        assign(loader, &by_name, foreign.items[i]->name, (Str){0}, foreign.items[i]);
}
