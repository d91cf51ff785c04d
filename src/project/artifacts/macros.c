#include "project/artifacts/macros.h"

/* All that one word may name. */
typedef struct Named {
    StrVec dbt_sources, own_sources; /* of dbt's macros, and of the project's and its packages' */
    bool is_scanned, is_closed;
    Hash own_code, own_vars;
    unsigned own_uses;
    VEC(struct Named *) callees;
    size_t visit;
    CodeReach reach;
} Named;

struct Macros {
    Arena *arena;
    Map names;
    Map builtins; /* by word, to its row of the table */
    Hash all_code;
    size_t visits;
};

typedef struct {
    unsigned uses;
    bool as_attribute; /* it counts after a dot as well */
    const char *words;
} Builtin;

static const Builtin builtins[] = {
    {USES_BRANCH, false, "if for or and"},
    {USES_RUN, false, "target flags selected_resources invocation_args_dict dbt_metadata_envs"},
    {USES_RUN, true, "env_var is_incremental should_full_refresh"},
    {USES_WAREHOUSE, true,
     "run_query load_result get_columns_in_relation get_relation load_relation "
     "load_cached_relation get_missing_columns check_schema_exists list_schemas "
     "list_relations_without_caching get_columns_in_query get_column_schema_from_query"},
    {USES_WAREHOUSE, false, "graph"},
    {USES_CLOCK, true, "run_started_at invocation_id now utcnow today"},
    {USES_VAR, false, "var"},
};

/* ---- Words ---- */

typedef VEC(Named *) NamedVec;

static unsigned uses_of_word(const Macros *macros, Str tag, size_t start, Str word) {
    bool is_attribute = start > 0 && tag.ptr[start - 1] == '.';
    /* The adapter is the same on every target, but a relation's schema is not. */
    if (str_starts_with(str_slice(tag, start, tag.len), STR("target.type")))
        return 0;
    if (is_attribute && (str_is(word, "schema") || str_is(word, "database")))
        return USES_RUN;
    const Builtin *builtin = map_get(&macros->builtins, word);
    return builtin && (builtin->as_attribute || !is_attribute) ? builtin->uses : 0;
}

/* The tag alone, without what the names that it adds to `named` stand for. Layout is left out. */
static CodeReach scan_tag(Arena *out, const Macros *macros, Str tag, NamedVec *named) {
    CodeReach reach = {0};
    for (size_t at = 0; at < tag.len;) {
        char c = tag.ptr[at];
        bool is_string = c == '\'' || c == '"';
        Str word = outline_word_at(tag, at + is_string);
        size_t end = is_string ? outline_string_end(tag, at) : at + (word.len ? word.len : 1);
        if (!ascii_is_space(c))
            reach.code = hash_mix_str(reach.code, is_string ? str_slice(tag, at + 1, end - 1)
                                                            : str_slice(tag, at, end));
        reach.code.low += is_string;
        Named *found = word.len ? map_get(&macros->names, word) : NULL;
        if (found)
            vec_push(out, named, found);
        if (word.len > 0 && !is_string)
            reach.uses |= uses_of_word(macros, tag, at, word);
        /* Through this, a computed name may call anything. */
        if (!is_string && str_is(word, "context"))
            reach.code = hash_mix(reach.code, macros->all_code);
        at = end;
    }
    return reach;
}

/* ---- Macros ---- */

static Named *named_entry(Macros *macros, Str name) {
    MapEntry *entry = map_entry(macros->arena, &macros->names, name);
    if (!entry->value)
        entry->value = NEW(macros->arena, Named);
    return entry->value;
}

static bool is_adapter_or_parent(Str name, Str adapter) {
    return str_eq(name, adapter) || (str_is(adapter, "redshift") && str_is(name, "postgres")) ||
           (str_is(adapter, "databricks") && str_is(name, "spark"));
}

static void add_macro(Macros *macros, const Data *macro, Str adapter) {
    Str name = data_text(data_get(macro, "name"));
    Str package = data_text(data_get(macro, "package_name"));
    Str source = data_text(data_get(macro, "macro_sql"));
    bool is_builtin = str_is(package, "dbt") ||
                      (str_starts_with(package, STR("dbt_")) &&
                       is_adapter_or_parent(str_slice(package, 4, package.len), adapter));
    size_t mark = str_find(name, STR("__"));
    Str prefix = str_slice(name, 0, mark);
    bool is_dispatched = mark != STR_NOT_FOUND &&
                         (str_is(prefix, "default") || is_adapter_or_parent(prefix, adapter));
    const Str names[] = {name, is_dispatched ? str_slice(name, mark + 2, name.len) : (Str){0}};
    for (size_t i = 0; i < COUNTOF(names) && names[i].len > 0; i++) {
        Named *named = named_entry(macros, names[i]);
        StrVec *sources = is_builtin ? &named->dbt_sources : &named->own_sources;
        vec_push(macros->arena, sources, source);
    }
    if (!is_builtin)
        macros->all_code = hash_add(macros->all_code, hash_str(source));
}

/* A map among the vars may be a package's own vars. */
static void add_vars(Macros *macros, const Data *vars, bool may_nest) {
    for (size_t i = 0; data_is(vars, DATA_MAP) && i < vars->len; i++) {
        Named *named = named_entry(macros, data_key_at(vars, i));
        named->own_vars = hash_add(
            named->own_vars, hash_mix_str(data_hash_ordered(vars->items[i]), data_key_at(vars, i)));
        /* dbt renders a var when it is read. */
        Outline value = outline_split(macros->arena, data_text(vars->items[i]));
        NamedVec ignored = {0};
        for (size_t p = 0; p < value.len; p++)
            if (value.items[p].kind != PIECE_TEXT)
                named->own_uses |=
                    scan_tag(macros->arena, macros, value.items[p].text, &ignored).uses;
        if (may_nest)
            add_vars(macros, vars->items[i], false);
    }
}

Macros *macros_new(Arena *arena, const Data *macros, Str adapter, const Data *vars) {
    Macros *all = NEW(arena, Macros);
    all->arena = arena;
    for (size_t i = 0; i < COUNTOF(builtins); i++)
        for (Str rest = str_from(builtins[i].words); rest.len > 0;)
            map_put(arena, &all->builtins, str_take_until(&rest, ' '), &builtins[i]);
    for (size_t i = 0; i < data_len(macros); i++)
        if (!str_starts_with(data_key_at(macros, i), STR("snapshot.")))
            add_macro(all, macros->items[i], adapter);
    add_vars(all, vars, true);
    return all;
}

static CodeReach scan_source(Macros *macros, Named *named, Str source) {
    Arena *scratch = arena_new();
    Outline outline = outline_split(scratch, source);
    NamedVec callees = {0};
    CodeReach total = {0};
    for (size_t i = 0; i < outline.len; i++) {
        const Piece *piece = &outline.items[i];
        macros_add_reach(&total, piece->kind == PIECE_TEXT
                                     ? (CodeReach){.code = hash_str(piece->text)}
                                     : scan_tag(scratch, macros, piece->text, &callees));
    }
    for (size_t i = 0; i < callees.len; i++)
        vec_push(macros->arena, &named->callees, callees.items[i]);
    arena_free(scratch);
    return total;
}

/* dbt's own macros matter only for what they call, which the project may replace. */
static void scan_named(Macros *macros, Named *named) {
    named->is_scanned = true;
    for (size_t i = 0; i < named->dbt_sources.len; i++)
        scan_source(macros, named, named->dbt_sources.items[i]);
    for (size_t i = 0; i < named->own_sources.len; i++) {
        CodeReach own = scan_source(macros, named, named->own_sources.items[i]);
        named->own_uses |= own.uses;
        named->own_code = hash_add(named->own_code, own.code);
    }
}

static CodeReach close_over(Macros *macros, Named *start) {
    if (start->is_closed)
        return start->reach;
    Arena *scratch = arena_new();
    NamedVec pending = {0};
    start->visit = ++macros->visits;
    vec_push(scratch, &pending, start);
    while (pending.len > 0) {
        Named *named = pending.items[--pending.len];
        if (!named->is_scanned)
            scan_named(macros, named);
        start->reach.uses |= named->own_uses;
        start->reach.code = hash_add(start->reach.code, named->own_code);
        start->reach.vars = hash_add(start->reach.vars, named->own_vars);
        for (size_t i = 0; i < named->callees.len; i++) {
            Named *callee = named->callees.items[i];
            if (callee->visit != macros->visits)
                vec_push(scratch, &pending, callee);
            callee->visit = macros->visits;
        }
    }
    arena_free(scratch);
    start->is_closed = true;
    return start->reach;
}

CodeReach macros_reach(Macros *macros, Str name) {
    Named *named = map_get(&macros->names, name);
    return named ? close_over(macros, named) : (CodeReach){0};
}

void macros_add_reach(CodeReach *total, CodeReach more) {
    total->uses |= more.uses;
    if (!hash_eq(more.code, (Hash){0}))
        total->code = hash_mix(total->code, more.code);
    total->vars = hash_add(total->vars, more.vars);
}

Outline macros_outline(Arena *out, Macros *macros, Str source) {
    Outline outline = outline_split(out, source);
    NamedVec named = {0};
    for (size_t i = 0; i < outline.len; i++) {
        Piece *piece = &outline.items[i];
        named.len = 0;
        piece->reach = piece->kind == PIECE_TEXT ? (CodeReach){.code = hash_str(piece->text)}
                                                 : scan_tag(out, macros, piece->text, &named);
        for (size_t n = 0; n < named.len; n++)
            macros_add_reach(&piece->reach, close_over(macros, named.items[n]));
    }
    return outline;
}

CodeReach macros_reach_of_text(Macros *macros, Str source) {
    Outline outline = macros_outline(macros->arena, macros, source);
    CodeReach total = {0};
    for (size_t i = 0; i < outline.len; i++)
        macros_add_reach(&total, outline.items[i].reach);
    return total;
}
