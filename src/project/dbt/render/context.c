/* context.c - what a name means in a template: a macro, a package or one of dbt's globals. */
#include "base/text.h"
#include "project/dbt/render/run.h"

JinjaValue context_macro(Run *run, const Macro *macro) {
    JinjaValue stand_in;
    if (run->job->live && live_override(run, macro->package->name, macro->code->name, &stand_in))
        return stand_in;
    const MacroCode *code = library_code(macro, run->job->worker);
    run->called_macro = true;
    if (macro->package->is_stale)
        run_approximate(run, "Compare the two versions of the package by hand.",
                        "it calls package '%.*s', whose version differs between the revisions",
                        STR_ARG(macro->package->name));
    return code->macro ? jinja_macro(code->macro) : jinja_fail_with(run->jinja, &code->error);
}

static JinjaValue *keep_global(Run *run, const Global *global, JinjaValue value) {
    return run->globals[global - globals_table] = arena_copy(run->arena, &value, sizeof value);
}

void context_set(Run *run, const char *name, JinjaValue value) {
    keep_global(run, library_symbol(run->engine, str_from(name))->global, value);
}

static JinjaValue global_value(Run *run, const Global *global) {
    const JinjaValue *value = run->globals[global - globals_table];
    if (!value && global->make)
        value = keep_global(run, global, global->make(run));
    return value ? *value : jinja_function(&global->function, NULL);
}

static bool find_global(Run *run, const Symbol *symbol, JinjaValue *result) {
    if (!symbol || !symbol->global || run->job->kind < symbol->global->first_job)
        return false;
    if (!symbol->global->is_common)
        run_entangle(run);
    *result = global_value(run, symbol->global);
    return true;
}

static void note_missed_name(Run *run) {
    run->missed_name = true;
    run_entangle(run);
}

/* Whether the running code calls `name`, or a member of it. */
static bool is_called(Run *run, Str name) {
    for (Str rest = run_source(run);;) {
        size_t at = str_find(rest, name);
        if (at == STR_NOT_FOUND)
            return false;
        rest = str_slice(rest, at + name.len, rest.len);
        size_t end = 0;
        if (str_starts_with(rest, STR(".")))
            for (end = 1; end < rest.len && ascii_is_word(rest.ptr[end]);)
                end++;
        while (end < rest.len && ascii_is_space(rest.ptr[end]))
            end++;
        if (end < rest.len && rest.ptr[end] == '(')
            return true;
    }
}

/* ---- Packages, `context` and `builtins` ---- */

static bool package_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    Run *run = run_of(jinja);
    const MacroPackage *package = self;
    const Symbol *symbol = library_symbol(run->engine, name);
    const Macro *macro = library_macro_of(symbol, package);
    if (!macro)
        note_missed_name(run);
    if (macro)
        *result = context_macro(run, macro);
    else if (package == run->engine->dbt && str_is(name, "is_incremental"))
        return find_global(run, symbol, result);
    else if (package->is_missing || (run->job->undefined_is_opaque && !str_is(name, "get")))
        *result = opaque_macro(run, package->name, name);
    else
        return false;
    return true;
}

static bool package_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    return key.kind == JINJA_STRING && package_member(jinja, self, key.string, result);
}

static const JinjaClass package_class = {"package", package_member, package_item,
                                         .is_mapping = true};

static bool find_name(Run *run, Str name, JinjaValue *result) {
    const Symbol *symbol = library_symbol(run->engine, name);
    if (symbol && run->job->kind != JOB_YAML) {
        const Macro *macro = library_find(run->engine, run->job->package, symbol);
        if (macro && (macro->package != run->engine->dbt || !symbol->package)) {
            *result = context_macro(run, macro);
            return true;
        }
        if (symbol->package) {
            *result = jinja_object(&package_class, (void *)symbol->package);
            return true;
        }
    }
    return find_global(run, symbol, result);
}

bool context_resolve(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    (void)jinja;
    Run *run = self;
    if (find_name(run, name, result))
        return true;
    if (text_is_choice("range|dict|namespace|cycler|joiner|caller", name))
        return false;
    note_missed_name(run);
    if (!run->job->undefined_is_opaque || !is_called(run, name))
        return false;
    *result = opaque_macro(run, (Str){0}, name);
    return true;
}

static bool context_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)self;
    return key.kind == JINJA_STRING && find_name(run_of(jinja), key.string, result);
}

static bool builtins_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    (void)self;
    Run *run = run_of(jinja);
    return key.kind == JINJA_STRING &&
           find_global(run, library_symbol(run->engine, key.string), result);
}

JinjaValue context_all_names(Run *run) {
    static const JinjaClass type = {"context", .item = context_item, .is_mapping = true};
    return jinja_object(&type, run);
}

JinjaValue context_builtins(Run *run) {
    static const JinjaClass type = {"builtins", .item = builtins_item, .is_mapping = true};
    return jinja_object(&type, run);
}
