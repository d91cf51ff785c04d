#include "graph/ask/resolve.h"

#include "base/text.h"
#include "graph/ask/search.h"
#include "graph/naming.h"

enum { CHOICES_SHOWN = 8 };

/* ---- The columns of an open relation ---- */

static bool passes_on_unknown(const Analysis *analysis) {
    return analysis->starred.len > 0 && schema_is_open(analysis->schema);
}

void resolve_add_relation(Inquiry *inquiry, AtlasScope *scope, const Subject *relation) {
    Arena *arena = inquiry->arena;
    const Resource *resource = relation->resource;
    if (resource)
        vec_push(arena, &scope->resources, resource);
    if (resource && !schema_is_open(inquiry_analysis(inquiry, resource)->schema))
        return;

    bool *is_added = NEW_ARRAY(arena, bool, inquiry->project->resources.len);
    ResourceVec open = {0};
    vec_push(arena, &open, resource);
    for (size_t i = 0; i < open.len; i++) {
        ReaderVec readers = inquiry_readers(inquiry, open.items[i], relation->table_key);
        ResourceVec added = {0};
        for (size_t j = 0; j < readers.len; j++) {
            const Resource *reader = readers.items[j].resource;
            if (is_added[reader->index] || reader->is_dormant)
                continue;
            is_added[reader->index] = true;
            vec_push(arena, &scope->resources, reader);
            if (reader->table_key.len > 0)
                vec_push(arena, &added, reader);
        }
        inquiry_analyse(inquiry, &added);
        for (size_t j = 0; j < added.len; j++)
            if (passes_on_unknown(graph_analysis(inquiry->graph, added.items[j])))
                vec_push(arena, &open, added.items[j]);
    }
}

static bool is_documented(const Resource *resource, Str key) {
    for (size_t i = 0; resource && i < resource->documented.len; i++)
        if (str_eq(resource->documented.items[i].key, key))
            return true;
    return false;
}

/* An open relation may have any column, so a slip would pass for a column that nothing reads. */
static bool check_unlisted(Inquiry *inquiry, const Subject *relation, Str *key, DiagVec *warnings,
                           Diag *error) {
    Arena *arena = inquiry->arena;
    AtlasScope scope = {0};
    resolve_add_relation(inquiry, &scope, relation);
    const Atlas *atlas = atlas_make_part(arena, inquiry->pool, inquiry->graph, &scope);
    const AtlasEntry *entry = atlas_find(atlas, relation->resource, relation->table_key);
    if (entry && atlas_entry_column(entry, *key))
        return true;
    StrVec names = {0};
    for (size_t i = 0; entry && i < entry->columns.len; i++) {
        if (str_eq_nocase(entry->columns.items[i].name, *key)) {
            *key = entry->columns.items[i].key;
            return true;
        }
        vec_push(arena, &names, entry->columns.items[i].name);
    }

    Diag doubt;
    diag_set(arena, &doubt, (Place){0},
             "nothing in the project says that '%.*s' has a column '%.*s'",
             STR_ARG(relation->label), STR_ARG(*key));
    if (!naming_suggest(arena, &doubt, *key, &names)) {
        vec_push(arena, warnings, doubt);
        return true;
    }
    *error = doubt;
    return diag_hint(arena, error, "%.*s If not, ask by its id, '%.*s:%.*s'.", STR_ARG(doubt.hint),
                     STR_ARG(relation->id), STR_ARG(*key));
}

static bool take_named(Inquiry *inquiry, Str name, Named named, Subject *subject, DiagVec *warnings,
                       Diag *error) {
    *subject = subject_of_relation(inquiry, named.relation, named.table_key);
    if (named.column.len == 0)
        return true;
    const Schema *schema =
        named.relation ? inquiry_analysis(inquiry, named.relation)->schema : schema_unknown();
    bool is_id = str_starts_with(name, str_concat(inquiry->arena, subject->id, STR(":")));
    bool is_known =
        is_id || schema_find(schema, named.column) || is_documented(named.relation, named.column);
    if (!is_known && !check_unlisted(inquiry, subject, &named.column, warnings, error))
        return false;
    *subject = subject_of_column(inquiry, subject, schema, named.column);
    return true;
}

/* ---- What is not a relation ---- */

static SubjectVec list_others(const Inquiry *inquiry) {
    SubjectVec others = {0};
    const ResourceVec *all = &inquiry->project->resources;
    for (size_t i = 0; i < all->len; i++)
        if (all->items[i]->table_key.len == 0)
            vec_push(inquiry->arena, &others, subject_of_resource(inquiry, all->items[i]));
    subject_add_others(inquiry, &others);
    return others;
}

static SubjectVec match_others(const Inquiry *inquiry, const SubjectVec *others, Str name) {
    const GlossaryTerm *term = glossary_find(inquiry->glossary, name);
    SubjectVec matches = {0};
    for (size_t i = 0; i < others->len; i++) {
        const Subject *other = &others->items[i];
        if (str_eq(other->id, name))
            return (SubjectVec){&others->items[i], 1, 1};
        if (str_eq_nocase(other->id, name) || str_eq_nocase(other->name, name) ||
            str_eq_nocase(other->label, name) || (term && str_eq(other->id, term->id)))
            vec_push(inquiry->arena, &matches, *other);
    }
    return matches;
}

static SubjectVec match_columns(Inquiry *inquiry, Str name) {
    Search search = search_for(inquiry, name, KIND_BIT(KIND_COLUMN), 4 * (size_t)CHOICES_SHOWN);
    SubjectVec matches = {0};
    for (size_t i = 0; i < search.hits.len; i++)
        if (str_eq_nocase(search.hits.items[i].subject.name, name))
            vec_push(inquiry->arena, &matches, search.hits.items[i].subject);
    return matches;
}

static bool take_only(Arena *out, Str name, const SubjectVec *matches, Subject *subject,
                      Diag *error) {
    *subject = matches->items[0];
    if (matches->len == 1)
        return true;
    StrVec choices = {0};
    for (size_t i = 0; i < matches->len && i < CHOICES_SHOWN; i++)
        vec_push(out, &choices,
                 matches->items[i].kind == KIND_COLUMN ? matches->items[i].label
                                                       : matches->items[i].id);
    Str list = strvec_join(out, &choices, STR(", "));
    diag_set(out, error, (Place){0}, "'%.*s' could mean several things", STR_ARG(name));
    return diag_hint(out, error, "Write one of: %.*s%s.", STR_ARG(list),
                     matches->len > choices.len ? ", or another that `downwind search` finds" : "");
}

static bool refuse_unknown(const Inquiry *inquiry, const SubjectVec *others, Str name,
                           Diag *error) {
    Arena *arena = inquiry->arena;
    const ResourceVec *all = &inquiry->project->resources;
    size_t dot = str_rfind_char(name, '.');
    Str owner = str_slice(name, 0, dot == STR_NOT_FOUND ? 0 : dot);
    StrVec names = {0}, relations = {0};
    for (size_t i = 0; i < all->len; i++) {
        if (all->items[i]->table_key.len == 0)
            continue;
        Subject relation = subject_of_resource(inquiry, all->items[i]);
        vec_push(arena, &relations, relation.label);
        if (!str_eq(relation.name, relation.label))
            vec_push(arena, &relations, relation.name);
    }
    for (size_t i = 0; i < relations.len; i++)
        vec_push(arena, &names, relations.items[i]);
    for (size_t i = 0; i < others->len; i++)
        if (others->items[i].kind != KIND_TEST)
            vec_push(arena, &names, others->items[i].label);

    diag_set(arena, error, (Place){0}, "nothing in the project is named '%.*s'", STR_ARG(name));
    /* A slip in "ordrs.amount" is in its relation, unless the whole is nearly a name. */
    bool is_column = owner.len > 0 && text_nearest(name, &names).len == 0;
    if (is_column && naming_suggest(arena, error, owner, &relations))
        error->message = str_format(arena, "there is no relation '%.*s'", STR_ARG(owner));
    else if (!naming_suggest(arena, error, name, &names))
        diag_hint(arena, error,
                  "Write a column as in 'orders.amount', or look for it with `downwind search`.");
    return false;
}

bool resolve_subject(Inquiry *inquiry, Str name, Subject *subject, DiagVec *warnings, Diag *error) {
    Arena *arena = inquiry->arena;
    Named named = {0};
    Diag why = {0};
    bool is_named = naming_resolve(arena, inquiry->pool, inquiry->graph, name, &named, &why);
    /* A task's bare query has the task's name, and gives way to it. */
    bool is_task_query = is_named && named.relation && named.relation->is_task_sql &&
                         resource_is_bare_query(named.relation);
    if (is_named && named.column.len == 0 && !is_task_query)
        return take_named(inquiry, name, named, subject, warnings, error);

    SubjectVec others = list_others(inquiry);
    SubjectVec matches = match_others(inquiry, &others, name);
    if (matches.len == 0 && is_named)
        return take_named(inquiry, name, named, subject, warnings, error);
    if (matches.len == 0 && !named.is_unknown) {
        *error = why;
        return false;
    }
    if (matches.len == 0 && str_find_char(name, '.') == STR_NOT_FOUND)
        matches = match_columns(inquiry, name);
    return matches.len > 0 ? take_only(arena, name, &matches, subject, error)
                           : refuse_unknown(inquiry, &others, name, error);
}
