#include "change/lock/reads.h"

#include "change/lock/sweep.h"
#include "graph/naming.h"
#include "project/member.h"

static bool is_ours(const Resource *resource) {
    return resource && resource->member->is_own;
}

bool reads_is_built_here(const Project *project, const Resource *relation) {
    if (!relation)
        return false;
    if (is_ours(relation) && relation->kind == RESOURCE_SOURCE)
        relation = project_find_table(project, relation->table_key);
    return is_ours(relation) && resource_is_built(relation);
}

bool reads_is_reader(const Project *project, const Resource *resource) {
    bool is_test = resource->kind == RESOURCE_DATA_TEST || resource->kind == RESOURCE_UNIT_TEST;
    return is_ours(resource) && !is_test && resource->kind != RESOURCE_SOURCE &&
           (resource->table_key.len == 0 || reads_is_built_here(project, resource));
}

bool reads_freely(const Analysis *analysis) {
    const Rendering *rendering = analysis->rendering;
    return !rendering || !analysis->lists_all_tables || diag_failed(&rendering->approximate) ||
           diag_failed(&rendering->variants.items[0].error);
}

void reads_resolve(Arena *out, const Project *project, PinGroup *group) {
    Str in_default = project->default_database.len > 0
                         ? str_format(out, "%.*s.%.*s", STR_ARG(project->default_database),
                                      STR_ARG(group->table))
                         : group->table;
    const Resource *relation = project_find_table(project, in_default);
    group->columns.relation = relation ? relation : project_find_table(project, group->table);
    group->columns.table_key =
        group->columns.relation ? group->columns.relation->table_key : group->table;
}

/* ---- What is read ---- */

typedef struct {
    PinGroup group;
    Map keys;
} Upstream;

typedef struct {
    const Pinner *pinner;
    const Project *project;
    Arena *arena;
    Str *spellings; /* by a relation's index: its key as our project declares it */
    Map *asked;     /* by the index of each of our resources: the keys followed so far */
    bool *needed;   /* by index: our readers and all above them, or what a name may mean */
    Map upstream;   /* by table key */
    Map starred;    /* the same, to their schemas */
    Sweeper sweeper;
    Reads *reads;
} Search;

static void analyse_one(void *context, size_t index, Worker *worker) {
    const Search *search = context;
    const Resource *resource = search->project->resources.items[index];
    if (search->needed[index])
        graph_analyse(search->pinner->graph, resource, worker);
}

static Str name_table(const Search *search, const Resource *relation, Str table_key) {
    if (!relation)
        return meaning_table_name(search->project, table_key);
    Str spelling = search->spellings[relation->index];
    if (spelling.len > 0)
        return meaning_table_name(search->project, spelling);
    /* Without its own project's default database, if we still find it so. */
    PinGroup group = {
        meaning_table_name(project_of(search->project, relation), relation->table_key)};
    reads_resolve(search->arena, search->project, &group);
    return group.columns.relation == relation ? group.table : relation->table_key;
}

static Upstream *upstream_of(Search *search, const Resource *relation, Str table_key) {
    MapEntry *entry = map_entry(search->arena, &search->upstream, table_key);
    if (!entry->value) {
        Upstream *upstream = NEW(search->arena, Upstream);
        upstream->group.table = name_table(search, relation, table_key);
        reads_resolve(search->arena, search->project, &upstream->group);
        entry->value = upstream;
    }
    return entry->value;
}

static void add_upstream(Search *search, const Resource *relation, Str table_key, Str key) {
    Map *keys = &upstream_of(search, relation, table_key)->keys;
    if (str_is(key, ONLY_ROWS))
        return;
    if (!str_is(key, ALL_COLUMNS)) {
        map_add(search->arena, keys, key.len > 0 ? key : STR(MEANING_REST));
        return;
    }
    const Analysis *analysis = relation ? graph_analysis(search->pinner->graph, relation) : NULL;
    const Schema *schema = analysis ? analysis->schema : schema_unknown();
    for (size_t i = 0; i < schema->len; i++)
        map_add(search->arena, keys,
                schema->items[i].is_rest ? STR(MEANING_REST) : schema->items[i].key);
}

static void ask(Search *search, const Resource *relation, Str table_key, Str key);

/* `unlisted` is the name that is wanted of a star, or empty for all that it passes on. */
static void ask_each(Search *search, const ColumnRefVec *references, Str unlisted) {
    for (size_t i = 0; i < references->len; i++) {
        ColumnRef reference = references->items[i];
        ask(search, reference.table->owner, reference.table->key,
            reference.key.len > 0 ? reference.key : unlisted);
    }
}

static void note_refusals(Search *search, const Analysis *analysis) {
    for (size_t i = 0; i < analysis->refusals.len; i++)
        vec_push(search->arena, &search->reads->refusals, analysis->refusals.items[i]);
    for (size_t i = 0; i < analysis->tables.len; i++) {
        const Table *table = analysis->tables.items[i];
        if (!reads_is_built_here(search->project, table->owner))
            map_add(search->arena, &search->reads->doubtful,
                    upstream_of(search, table->owner, table->key)->group.table);
    }
}

static void follow_rows(Search *search, const Resource *reader, const Analysis *analysis) {
    if (analysis->reads_anything)
        note_refusals(search, analysis);
    for (size_t i = 0; i < analysis->starred.len; i++) {
        const Table *table = analysis->starred.items[i];
        if (!reads_is_built_here(search->project, table->owner))
            map_put(search->arena, &search->starred, table->key, table->schema);
    }
    ask_each(search, &analysis->lineage.rows, (Str){0});
    sweep_rows(&search->sweeper, reader);
    for (size_t i = 0; i < analysis->lineage.tables.len; i++)
        ask(search, analysis->lineage.tables.items[i]->owner,
            analysis->lineage.tables.items[i]->key, STR(ONLY_ROWS));
    for (size_t i = 0; reads_freely(analysis) && i < reader->parents.len; i++)
        if (reader->parents.items[i]->table_key.len > 0)
            ask(search, reader->parents.items[i], reader->parents.items[i]->table_key,
                STR(ALL_COLUMNS));
}

static void follow(Search *search, const Resource *reader, Str key) {
    const Analysis *analysis = graph_analysis(search->pinner->graph, reader);
    if (!analysis || !map_add(search->arena, &search->asked[reader->index], key))
        return;
    if (str_is(key, ONLY_ROWS)) {
        follow_rows(search, reader, analysis);
        return;
    }
    follow(search, reader, STR(ONLY_ROWS));
    bool wants_all = str_is(key, ALL_COLUMNS);
    bool is_unlisted = !wants_all && !schema_find(analysis->schema, key);
    for (size_t i = 0; i < analysis->schema->len; i++) {
        const SchemaColumn *column = &analysis->schema->items[i];
        if (!wants_all && !(column->is_rest ? is_unlisted : str_eq(column->key, key)))
            continue;
        ask_each(search, &analysis->lineage.columns[i].values, is_unlisted ? key : (Str){0});
        ask_each(search, &analysis->lineage.columns[i].conditions, (Str){0});
        sweep_column(&search->sweeper, reader, i);
    }
}

static void ask(Search *search, const Resource *relation, Str table_key, Str key) {
    if (!relation || !reads_is_built_here(search->project, relation))
        add_upstream(search, relation, table_key, key);
    else if (relation->kind == RESOURCE_SOURCE)
        follow(search, project_find_table(search->project, table_key), key);
    else
        follow(search, relation, key);
}

static void ask_named(Search *search, const Resource *relation, Str table_key, Str column) {
    ask(search, relation, table_key, column.len > 0 ? column : STR(ALL_COLUMNS));
}

static bool ask_by_name(Search *search, Str name, Diag *error) {
    const Pinner *pinner = search->pinner;
    for (size_t i = 0; i < search->project->resources.len; i++) {
        const Resource *resource = search->project->resources.items[i];
        if (is_ours(resource) && resource->kind == RESOURCE_EXPOSURE &&
            (str_eq_nocase(resource->name, name) || str_eq(resource->id, name))) {
            follow(search, resource, STR(ALL_COLUMNS));
            return true;
        }
    }
    Named named;
    if (naming_resolve(search->arena, pinner->pool, pinner->graph, name, &named, error)) {
        ask_named(search, named.relation, named.table_key, named.column);
        return true;
    }
    const GlossaryTerm *term = glossary_find(pinner->glossary, name);
    if (!term)
        return false;
    *error = (Diag){0};
    for (size_t i = 0; i < term->bindings.len; i++) {
        const TermBinding *binding = &term->bindings.items[i];
        ask_named(search, binding->relation, binding->relation->table_key, binding->column);
    }
    for (size_t i = 0; i < term->outside.len; i++)
        ask_named(search, NULL, term->outside.items[i].table_key, term->outside.items[i].column);
    return true;
}

static int compare_tables(const void *left, const void *right) {
    return str_compare(((const PinGroup *)left)->table, ((const PinGroup *)right)->table);
}

static PinGroup finish_group(Search *search, Str table_key, Upstream *upstream) {
    Arena *arena = search->arena;
    PinGroup group = upstream->group;
    const Schema *starred = map_get(&search->starred, table_key);
    if (starred && upstream->keys.entries.len >= starred->len)
        map_add(arena, &search->reads->doubtful, group.table);
    const Map *swept = map_get(&search->sweeper.found, table_key);
    group.lists_columns = swept != NULL;
    if (group.lists_columns)
        map_put(arena, &search->reads->swept, group.table, swept);
    if (group.lists_columns || upstream->keys.entries.len == 0)
        map_add(arena, &upstream->keys, STR(MEANING_REST));
    for (size_t i = 0; i < upstream->keys.entries.len; i++)
        vec_push(arena, &group.columns.keys, upstream->keys.entries.items[i].key);
    strvec_sort_unique(&group.columns.keys);
    return group;
}

static void list_groups(Search *search) {
    PinGroupVec *groups = &search->reads->groups;
    for (size_t i = 0; i < search->upstream.entries.len; i++) {
        const MapEntry *entry = &search->upstream.entries.items[i];
        vec_push(search->arena, groups, finish_group(search, entry->key, entry->value));
    }
    vec_sort(groups, compare_tables);
}

bool reads_find(const Pinner *pinner, const StrVec *names, Reads *reads, Diag *error) {
    const Project *project = graph_project(pinner->graph);
    size_t count = project->resources.len;
    Arena *arena = pinner->arena;
    Search search = {
        pinner,        project, arena, NEW_ARRAY(arena, Str, count), NEW_ARRAY(arena, Map, count),
        .reads = reads};
    *reads = (Reads){0};
    const Member *own = project->members.items[0];
    for (size_t i = own->loaded->resources.len; i-- > 0;)
        search.spellings[own->joined[i]->index] = own->loaded->resources.items[i]->table_key;
    search.sweeper = sweep_begin(arena, pinner->graph);
    search.needed = NEW_ARRAY(arena, bool, count);
    for (size_t i = count; i-- > 0;) {
        const Resource *resource = project->resources.items[i];
        search.needed[i] |=
            reads_is_reader(project, resource) || (names->len > 0 && resource->table_key.len > 0);
        for (size_t p = 0; search.needed[i] && p < resource->parents.len; p++)
            search.needed[resource->parents.items[p]->index] = true;
    }
    pool_announce(pinner->pool, "Analysing");
    pool_for(pinner->pool, count, analyse_one, &search);

    for (size_t i = 0; i < names->len; i++)
        if (!ask_by_name(&search, names->items[i], error))
            return false;
    for (size_t i = 0; names->len == 0 && i < count; i++)
        if (reads_is_reader(project, project->resources.items[i]))
            follow(&search, project->resources.items[i], STR(ALL_COLUMNS));
    list_groups(&search);
    return true;
}
