/* engine.c - make an engine: scan the macro files, and index every name. */
#include "base/text.h"
#include "project/dbt/render/run.h"

typedef struct {
    EngineFile source;
    Hash hash;
    MacroCode *codes;
    size_t count;
    Diag error;
} MacroFile;

typedef VEC(MacroFile *) MacroFileVec;

static void scan_file(Arena *out, MacroFile *file) {
    static const char *const tags[] = {"macro", "test", "data_test", "materialization", NULL};
    JinjaBlockVec blocks = {0};
    jinja_scan_blocks(out, file->source.path, file->source.text, tags, &blocks, &file->error);
    file->hash = hash_mix_str(hash_str(file->source.path), file->source.text);
    file->codes = NEW_ARRAY(out, MacroCode, blocks.len);
    file->count = blocks.len;
    for (size_t i = 0; i < blocks.len; i++) {
        JinjaBlock block = blocks.items[i];
        bool is_test = str_ends_with(block.tag, STR("test"));
        file->codes[i].block = block;
        file->codes[i].text_hash = hash_str(block.text);
        file->codes[i].name = is_test ? str_concat(out, STR("test_"), block.name) : block.name;
    }
}

static void scan_task(void *context, size_t index, Worker *worker) {
    const MacroFileVec *files = context;
    scan_file(worker->keep, files->items[index]);
}

/* Returns the files of every package, in order. */
static MacroFileVec scan_files(Arena *arena, Pool *pool, Engine *engine, const Engine *similar) {
    MacroFileVec all = {0}, fresh = {0};
    for (size_t p = 0; p < engine->setup.packages.len; p++) {
        const EnginePackage *package = &engine->setup.packages.items[p];
        for (size_t i = 0; i < package->macro_files.len; i++) {
            EngineFile source = package->macro_files.items[i];
            MacroFile *file = similar ? map_get(&similar->files, source.path) : NULL;
            if (!file || !str_eq(file->source.text, source.text)) {
                file = NEW(arena, MacroFile);
                file->source = source;
                vec_push(arena, &fresh, file);
            }
            map_put(arena, &engine->files, source.path, file);
            vec_push(arena, &all, file);
        }
    }
    if (fresh.len > 0)
        pool_for(pool, fresh.len, scan_task, &fresh);
    return all;
}

static Symbol *add_symbol(Arena *arena, Engine *engine, Str name) {
    MapEntry *entry = map_entry(arena, &engine->symbols, name);
    if (!entry->value)
        entry->value = NEW(arena, Symbol);
    return entry->value;
}

static MacroPackage *add_package(Arena *arena, Engine *engine, Str name) {
    MacroPackage *package = NEW(arena, MacroPackage);
    package->name = name;
    add_symbol(arena, engine, name)->package = package;
    return package;
}

static void add_macros(Arena *arena, Engine *engine, const MacroPackage *package,
                       const MacroFile *file) {
    for (size_t i = 0; i < file->count; i++) {
        Macro *macro = NEW(arena, Macro);
        macro->code = &file->codes[i];
        macro->package = package;
        macro->index = engine->macro_count++;
        if (str_is(macro->code->block.tag, "materialization")) {
            vec_push(arena, &engine->materializations, macro);
            engine->hash =
                hash_mix(hash_mix_str(engine->hash, package->name), macro->code->text_hash);
            continue;
        }
        vec_push(arena, &engine->macros, macro);
        Symbol *symbol = add_symbol(arena, engine, macro->code->name);
        sharing_choose_bits(symbol, macro->code->name);
        MacroVec *known = &symbol->macros;
        /* Of two definitions in one package, the later wins. */
        if (known->len > 0 && vec_last(known)->package == package)
            known->len--;
        vec_push(arena, known, macro);
    }
}

/* An entry named after a package is that package's scope. */
static void add_vars(Arena *arena, Engine *engine, const Data *vars, Hash scope, bool has_scopes) {
    for (size_t i = 0; data_is(vars, DATA_MAP) && i < vars->len; i++) {
        Var *var = NEW(arena, Var);
        var->name = data_key_at(vars, i);
        var->value = data_at(vars, i);
        Hash named = hash_mix_str(scope, var->name);
        var->hash = hash_mix(named, data_hash_ordered(var->value));
        var->index = engine->vars.len;
        vec_push(arena, &engine->vars, var);
        Symbol *symbol = add_symbol(arena, engine, var->name);
        vec_push(arena, &symbol->vars, var);
        if (has_scopes && symbol->package)
            add_vars(arena, engine, var->value, named, false);
    }
}

static bool is_stale(const EnginePackage *package, const Engine *similar) {
    for (size_t p = 0; similar && p < similar->setup.packages.len; p++) {
        const EnginePackage *other = &similar->setup.packages.items[p];
        if (!str_eq(other->name, package->name) || str_eq(other->version, package->version) ||
            str_eq(package->name, similar->setup.project_name) ||
            other->macro_files.len != package->macro_files.len)
            continue;
        for (size_t i = 0; i < package->macro_files.len; i++)
            if (!str_eq(other->macro_files.items[i].text, package->macro_files.items[i].text))
                return false;
        return true;
    }
    return false;
}

static void add_packages(Arena *arena, Engine *engine, const MacroFileVec *files,
                         const Engine *similar, RefusalVec *unreadable) {
    const EngineSetup *setup = &engine->setup;
    for (size_t i = 0; i < setup->missing_packages.len; i++) {
        add_package(arena, engine, setup->missing_packages.items[i])->is_missing = true;
        engine->hash = hash_mix_str(engine->hash, setup->missing_packages.items[i]);
    }
    size_t next = 0;
    for (size_t p = 0; p < setup->packages.len; p++) {
        const EnginePackage *given = &setup->packages.items[p];
        MacroPackage *package = add_package(arena, engine, given->name);
        package->version = given->version;
        package->vars = given->vars;
        package->is_stale = is_stale(given, similar);
        if (str_eq(given->name, setup->project_name))
            engine->root = package;
        engine->hash = hash_mix_str(hash_mix_str(engine->hash, given->name), given->version);
        for (size_t i = 0; i < given->macro_files.len; i++) {
            const MacroFile *file = files->items[next++];
            add_macros(arena, engine, package, file);
            engine->macros_hash = hash_mix(engine->macros_hash, file->hash);
            if (diag_failed(&file->error) && unreadable)
                vec_push(arena, unreadable, (Refusal){.why = file->error});
        }
    }
    if (!engine->root)
        engine->root = add_package(arena, engine, setup->project_name);
    for (size_t p = 0; p < setup->packages.len; p++)
        add_vars(arena, engine, setup->packages.items[p].vars,
                 hash_str(setup->packages.items[p].name), true);
    add_vars(arena, engine, setup->override_vars, (Hash){0}, false);
}

static void add_dbt(Arena *arena, Engine *engine) {
    engine->dbt = add_package(arena, engine, STR("dbt"));
    MacroFile file = {{STR("<dbt>"), adapter_macro_source(arena, engine->adapter)}};
    scan_file(arena, &file);
    add_macros(arena, engine, engine->dbt, &file);
    for (size_t i = 0; i < GLOBAL_COUNT; i++)
        add_symbol(arena, engine, str_from(globals_table[i].name))->global = &globals_table[i];
}

static bool is_secret(Str key) {
    static const char *const marks[] = {"pass", "token", "secret", "key", "credential"};
    for (size_t i = 0; i < COUNTOF(marks); i++)
        if (str_find(key, str_from(marks[i])) != STR_NOT_FOUND)
            return true;
    return false;
}

const Data *engine_visible_target(Arena *arena, const Engine *engine, const Data *given) {
    static const struct {
        const char *adapters, *name, *same_as;
    } synonyms[] = {
        {"bigquery", "project", "database"},
        {"bigquery", "dataset", "schema"},
        {"postgres|redshift", "dbname", "database"},
        {"databricks|trino", "catalog", "database"},
        {NULL, "target_name", "name"},
    };
    DataMapBuilder target = {arena};
    for (size_t i = 0; data_is(given, DATA_MAP) && i < given->len; i++)
        if (!is_secret(data_key_at(given, i)) && data_is_scalar(data_at(given, i)))
            data_map_set(&target, data_key_at(given, i), data_at(given, i));
    for (size_t i = 0; i < COUNTOF(synonyms); i++) {
        const Data *value = data_get(given, synonyms[i].same_as);
        if (value &&
            (!synonyms[i].adapters || text_is_choice(synonyms[i].adapters, engine->adapter_name)))
            data_map_set(&target, str_from(synonyms[i].name), value);
    }
    data_map_set(&target, STR("type"), data_string(arena, engine->adapter_name));
    return data_map_finish(&target, 0);
}

static void set_adapter(Arena *arena, Engine *engine) {
    const EngineSetup *setup = &engine->setup;
    engine->adapter = adapter_find(setup->adapter, setup->dialect);
    Str known = str_from(engine->adapter->name);
    engine->adapter_name = setup->adapter.len > 0 ? setup->adapter : known;
    if (!str_eq(engine->adapter_name, known))
        vec_push(arena, &engine->prefixes, engine->adapter_name);
    vec_push(arena, &engine->prefixes, known);
    if (engine->adapter->parent)
        vec_push(arena, &engine->prefixes, str_from(engine->adapter->parent));
    vec_push(arena, &engine->prefixes, STR("default"));
    engine->target = engine_visible_target(arena, engine, setup->target);
}

static bool has_outside_macro(const Engine *engine, const Symbol *symbol) {
    return symbol && symbol->macros.len > (library_macro_of(symbol, engine->dbt) ? 1U : 0U);
}

static bool is_overridden(const Engine *engine, Str name) {
    for (size_t i = 0; i < engine->prefixes.len; i++)
        if (has_outside_macro(engine,
                              library_implementation(engine, engine->prefixes.items[i], name)))
            return true;
    return has_outside_macro(engine, library_symbol(engine, name));
}

static Hash hash_settings(const Engine *engine) {
    const EngineSetup *setup = &engine->setup;
    Hash hash = hash_mix_str(data_hash(engine->target), setup->project_name);
    hash = hash_mix(hash_mix(hash, data_hash(setup->dispatch)), data_hash(setup->quoting));
    hash = hash_mix_int(hash, setup->target_is_guess);
    hash = hash_mix_int(hash, setup->dialect ? setup->dialect->bit : 0);
    for (size_t i = 0; i < setup->environment.len; i++)
        hash = hash_mix_str(hash, setup->environment.items[i]);
    for (size_t i = 0; i < engine->vars.len; i++)
        hash = hash_mix(hash, engine->vars.items[i]->hash);
    return hash;
}

Engine *engine_new(Arena *arena, Pool *pool, const EngineSetup *setup, const Engine *similar,
                   RefusalVec *unreadable) {
    Engine *engine = NEW(arena, Engine);
    engine->setup = *setup;
    engine->templates = memo_new(arena, 512);
    engine->documents = memo_new(arena, 64);
    engine->values = memo_new(arena, 1024);
    engine->recipes = memo_new(arena, 4096);
    engine->names = memo_new(arena, 4096);
    engine->calls = NEW(arena, RememberedCalls);
    engine->calls->memo = memo_new(arena, 8192);
    engine->graph = NEW(arena, GraphIndex);
    engine->graph->hashes = memo_new(arena, 256);
    set_adapter(arena, engine);
    MacroFileVec files = scan_files(arena, pool, engine, similar);
    add_packages(arena, engine, &files, similar, unreadable);
    engine->own_macro_count = engine->macro_count;
    add_dbt(arena, engine);
    for (EngineNamePart part = ENGINE_DATABASE; part <= ENGINE_ALIAS; part++) {
        engine->overrides_name[part] = is_overridden(engine, str_from(library_naming_macro(part)));
        engine->hash = hash_mix_int(engine->hash, engine->overrides_name[part]);
    }
    if (similar && !hash_eq(engine->macros_hash, similar->macros_hash))
        sharing_compare(arena, engine, similar);
    engine->hash = hash_mix(engine->hash, hash_settings(engine));
    return engine;
}

size_t engine_macro_count(const Engine *engine) {
    return engine->own_macro_count;
}

Hash engine_hash(const Engine *engine) {
    return engine->hash;
}
