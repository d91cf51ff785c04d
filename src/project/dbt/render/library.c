/* library.c - find macros and vars as dbt does. */
#include "project/dbt/render/library.h"

#include "project/dbt/render/sharing.h"

const Symbol *library_symbol(const Engine *engine, Str name) {
    const Symbol *symbol = map_get(&engine->symbols, name);
    if (symbol && symbol->macros.len > 0 && engine->used)
        sharing_note_symbol(engine, symbol);
    return symbol;
}

const MacroPackage *library_package(const Engine *engine, Str name) {
    const Symbol *symbol = library_symbol(engine, name);
    return symbol && symbol->package ? symbol->package : engine->root;
}

Macro *library_macro_of(const Symbol *symbol, const MacroPackage *package) {
    for (size_t i = 0; symbol && i < symbol->macros.len; i++)
        if (symbol->macros.items[i]->package == package)
            return symbol->macros.items[i];
    return NULL;
}

Macro *library_find(const Engine *engine, const MacroPackage *from, const Symbol *symbol) {
    Macro *macro = library_macro_of(symbol, from);
    if (!macro)
        macro = library_macro_of(symbol, engine->root);
    return macro ? macro : library_macro_of(symbol, engine->dbt);
}

const Symbol *library_implementation(const Engine *engine, Str prefix, Str name) {
    char text[512];
    size_t len = prefix.len + 2 + name.len;
    if (len > sizeof text || name.len == 0)
        return NULL;
    memcpy(text, prefix.ptr, prefix.len);
    text[prefix.len] = text[prefix.len + 1] = '_';
    memcpy(text + prefix.len + 2, name.ptr, name.len);
    return library_symbol(engine, (Str){text, len});
}

/* With no `package`, looks the implementations up as bare names. */
static Macro *dispatch_in(const Engine *engine, const MacroPackage *from,
                          const MacroPackage *package, Str name) {
    for (size_t i = 0; i < engine->prefixes.len; i++) {
        const Symbol *symbol = library_implementation(engine, engine->prefixes.items[i], name);
        Macro *macro =
            package ? library_macro_of(symbol, package) : library_find(engine, from, symbol);
        if (macro)
            return macro;
    }
    return NULL;
}

static const Data *search_order(const Engine *engine, Str namespace) {
    for (size_t i = 0; i < data_len(engine->setup.dispatch); i++) {
        const Data *entry = data_at(engine->setup.dispatch, i);
        if (str_eq(data_text(data_get(entry, "macro_namespace")), namespace))
            return data_get(entry, "search_order");
    }
    return NULL;
}

Macro *library_dispatch(const Engine *engine, const MacroPackage *from, Str name, Str namespace) {
    const Data *order = search_order(engine, namespace);
    for (size_t i = 0; i < data_len(order); i++) {
        const Symbol *symbol = library_symbol(engine, data_text(data_at(order, i)));
        Macro *macro =
            symbol && symbol->package ? dispatch_in(engine, from, symbol->package, name) : NULL;
        if (macro)
            return macro;
    }
    if (data_len(order) > 0)
        return NULL;
    const Symbol *symbol = library_symbol(engine, namespace);
    if (!symbol || !symbol->package)
        return dispatch_in(engine, from, NULL, name);
    Macro *macro = dispatch_in(engine, from, engine->root, name);
    return macro ? macro : dispatch_in(engine, from, symbol->package, name);
}

const MacroCode *library_code(const Macro *macro, Worker *worker) {
    MacroCode *code = macro->code;
    if (once_begin(&code->parsed)) {
        const JinjaBlock *block = &code->block;
        if (str_is(block->tag, "materialization"))
            code->body = jinja_parse(worker->keep, (Place){block->path, block->body_line},
                                     block->body, &code->error);
        else
            code->macro = jinja_parse_macro(worker->keep, block, code, &code->error);
        once_end(&code->parsed);
    }
    return code;
}

static const Data *var_in(const MacroPackage *owner, const MacroPackage *from, Str name) {
    const Data *scoped = data_find(data_find(owner->vars, from->name), name);
    return scoped ? scoped : data_find(owner->vars, name);
}

const Data *library_var(const Engine *engine, const MacroPackage *from, Str name) {
    const Data *value = data_find(engine->setup.override_vars, name);
    if (!value)
        value = var_in(engine->root, from, name);
    return value ? value : var_in(from, from, name);
}

const char *library_naming_macro(EngineNamePart part) {
    static const char *const names[] = {[ENGINE_DATABASE] = "generate_database_name",
                                        [ENGINE_SCHEMA] = "generate_schema_name",
                                        [ENGINE_ALIAS] = "generate_alias_name"};
    return names[part];
}

const JinjaTemplate *library_template(const Engine *engine, Str text, uint32_t line, Worker *worker,
                                      Diag *error) {
    enum { LONGEST_KEPT = 4096 };
    Hash key = hash_mix_int(hash_str(text), line);
    const JinjaTemplate *template = memo_get(engine->templates, key);
    if (template)
        return template;
    Place place = {.line = line};
    if (text.len > LONGEST_KEPT || !memo_has_room(engine->templates, key))
        return jinja_parse(worker->scratch, place, text, error);
    template = jinja_parse(worker->keep, place, str_copy(worker->keep, text), error);
    memo_put(worker->keep, engine->templates, key, template);
    return template;
}
