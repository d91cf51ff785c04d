#include "graph/join.h"

#include <assert.h>

#include "base/data.h"
#include "graph/graph.h"
#include "graph/mention.h"
#include "project/reader.h"
#include "project/workflow.h"

/* A relation as one member knows it. */
typedef struct Claim {
    Member *member;
    const Resource *resource;
    struct Claim *next; /* with the same last part of its name */
} Claim;

typedef struct {
    Arena *arena;
    Pool *pool;
    DiagVec *warnings;
    VEC(Member *) members;
    Map claims; /* by the last part of the table's key */
    Map ids;
    DraftVec drafts;
} Joiner;

/* A table key in its parts. A member that does not state a database has its default one. */
typedef struct {
    Str key, schema, table;
    bool has_database, states_database;
} TableName;

static Str take_last_part(Str *key) {
    size_t dot = str_rfind_char(*key, '.');
    Str part = dot == STR_NOT_FOUND ? *key : str_slice(*key, dot + 1, key->len);
    key->len = dot == STR_NOT_FOUND ? 0 : dot;
    return part;
}

static TableName split_name(const Member *member, Str key) {
    TableName name = {key};
    name.table = take_last_part(&key);
    name.schema = take_last_part(&key);
    name.has_database = key.len > 0;
    name.states_database = key.len > 0 && !str_eq(key, member->loaded->default_database);
    return name;
}

/* Default databases often differ only because each checkout has a profile of its own. */
static bool is_same_table(const TableName *a, const TableName *b) {
    return str_eq(a->key, b->key) ||
           (str_eq(a->table, b->table) && str_eq(a->schema, b->schema) &&
            (!a->has_database || !b->has_database || !(a->states_database || b->states_database)));
}

static bool is_in_warehouse(const Resource *resource) {
    return resource->table_key.len > 0 && !str_is(resource->materialization, "ephemeral");
}

/* How much a resource knows of its relation, the least first. */
typedef enum { RANK_NONE, RANK_NAMES, RANK_DECLARES, RANK_BUILDS_ALIKE, RANK_BUILDS } Rank;

static Rank rank_of(const Resource *resource, bool is_exact) {
    if (resource_is_built(resource))
        return is_exact ? RANK_BUILDS : RANK_BUILDS_ALIKE;
    return resource->declared ? RANK_DECLARES : RANK_NAMES;
}

static void index_claims(Joiner *joiner) {
    /* From the last, so that each list starts with the first member's. */
    for (size_t m = joiner->members.len; m-- > 0;) {
        Member *member = joiner->members.items[m];
        const ResourceVec *resources = &member->loaded->resources;
        for (size_t i = resources->len; i-- > 0;) {
            const Resource *resource = resources->items[i];
            if (!is_in_warehouse(resource))
                continue;
            Str table = split_name(member, resource->table_key).table;
            MapEntry *entry = map_entry(joiner->arena, &joiner->claims, table);
            Claim claim = {member, resource, entry->value};
            entry->value = arena_copy(joiner->arena, &claim, sizeof claim);
        }
    }
}

/* The claim that knows most of what `reader` means by the key, or NULL. Among equals an exact name
 * wins, and then the first member. */
static const Claim *best_claim(const Joiner *joiner, const Member *reader, Str key) {
    TableName wanted = split_name(reader, key);
    const Claim *best = NULL;
    Rank best_rank = RANK_NONE;
    for (const Claim *claim = map_get(&joiner->claims, wanted.table); claim; claim = claim->next) {
        TableName name = split_name(claim->member, claim->resource->table_key);
        bool is_exact = str_eq(name.key, key);
        if (!is_same_table(&wanted, &name) || (claim->member == reader && !is_exact))
            continue;
        if (claim->member == reader && resource_is_built(claim->resource))
            return claim;
        Rank rank = rank_of(claim->resource, is_exact);
        if (rank > best_rank) {
            best = claim;
            best_rank = rank;
        }
    }
    return best;
}

/* A ref into another dbt project has that model's id, less the version if it names none. */
static const Resource *find_public_model(const Project *project, Str id) {
    const Resource *found = project_find(project, id);
    if (found)
        return resource_is_built(found) ? found : NULL;
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *model = project->resources.items[i];
        Str suffix = str_slice(model->id, id.len, model->id.len);
        if (!str_starts_with(model->id, id) || !str_starts_with(suffix, STR(".v")))
            continue;
        Str version = str_slice(suffix, 2, suffix.len);
        if (str_eq(version, data_text(data_get(model->properties, "latest_version"))))
            return model;
        int64_t number = 0;
        str_to_int(version, &number);
        if (number >= highest) {
            highest = number;
            found = model;
        }
    }
    return found && resource_is_built(found) ? found : NULL;
}

/* The other member's resource that stands in for this one. Its `resource` is NULL if none does. */
static Claim find_replacement(const Joiner *joiner, const Member *member,
                              const Resource *resource) {
    if (resource->table_key.len == 0 || resource_is_built(resource))
        return (Claim){0};
    for (size_t m = 0; str_starts_with(resource->id, STR("model.")) && m < joiner->members.len;
         m++) {
        Member *other = joiner->members.items[m];
        const Resource *model = find_public_model(other->loaded, resource->id);
        if (model)
            return (Claim){other, model};
    }
    const Claim *best = best_claim(joiner, member, resource->table_key);
    return best && best->member != member ? *best : (Claim){0};
}

static void warn_of_near_miss(Joiner *joiner, const Member *member, const Resource *source) {
    if (resource_is_built(project_find_table(member->loaded, source->table_key)))
        return;
    const Claim *claim = map_get(&joiner->claims, split_name(member, source->table_key).table);
    for (; claim; claim = claim->next) {
        if (claim->member == member || claim->resource->kind != RESOURCE_MODEL)
            continue;
        Diag warning;
        diag_set(joiner->arena, &warning, source->place,
                 "%.*s is not joined to %.*s, which %.*s builds", STR_ARG(source->table_key),
                 STR_ARG(claim->resource->table_key), STR_ARG(claim->member->name));
        diag_hint(joiner->arena, &warning,
                  "If they are one table, set `target` in a downwind.yml there to the one that "
                  "builds it.");
        vec_push(joiner->arena, joiner->warnings, warning);
        return;
    }
}

static void warn_of_second_builder(Joiner *joiner, const Member *member, const Resource *model) {
    const Claim *claim = map_get(&joiner->claims, split_name(member, model->table_key).table);
    for (; claim && claim->member != member; claim = claim->next) {
        if (!resource_is_built(claim->resource) ||
            !str_eq(claim->resource->table_key, model->table_key))
            continue;
        Diag warning;
        diag_set(joiner->arena, &warning, member_place(joiner->arena, member, model->place),
                 "both %.*s and %.*s build %.*s", STR_ARG(claim->member->name),
                 STR_ARG(member->name), STR_ARG(model->table_key));
        diag_hint(joiner->arena, &warning, "Each is taken to read its own.");
        vec_push(joiner->arena, joiner->warnings, warning);
        return;
    }
}

static void add_copy(Joiner *joiner, Member *member, const Resource *original) {
    Arena *arena = joiner->arena;
    Resource *copy = arena_copy(arena, original, sizeof *original);
    copy->member = member;
    copy->original = original;
    copy->place = member_place(arena, member, original->place);
    copy->problem.place = member_place(arena, member, original->problem.place);
    copy->properties_path = member_place(arena, member, (Place){original->properties_path}).path;
    if (!map_add(arena, &joiner->ids, copy->id))
        copy->id = str_format(arena, "%.*s@%.*s", STR_ARG(original->id), STR_ARG(member->name));
    member->joined[original->index] = copy;
    vec_push(arena, &joiner->drafts, copy);

    if (is_in_warehouse(original) && resource_is_built(original))
        warn_of_second_builder(joiner, member, original);
    else if (is_in_warehouse(original) && member->is_own)
        warn_of_near_miss(joiner, member, original);
}

/* A replacement may be replaced in turn, where names only match loosely. Then both stay. */
static Claim find_lasting_replacement(const Joiner *joiner, const Member *member,
                                      const Resource *resource) {
    Claim claim = find_replacement(joiner, member, resource);
    return claim.resource && !find_replacement(joiner, claim.member, claim.resource).resource
               ? claim
               : (Claim){0};
}

static void copy_resources(Joiner *joiner) {
    for (size_t m = 0; m < joiner->members.len; m++) {
        Member *member = joiner->members.items[m];
        const ResourceVec *resources = &member->loaded->resources;
        for (size_t i = 0; i < resources->len; i++)
            if (!find_lasting_replacement(joiner, member, resources->items[i]).resource)
                add_copy(joiner, member, resources->items[i]);
    }
    for (size_t m = 0; m < joiner->members.len; m++) {
        Member *member = joiner->members.items[m];
        const ResourceVec *resources = &member->loaded->resources;
        for (size_t i = 0; i < resources->len; i++) {
            if (member->joined[i])
                continue;
            Claim claim = find_lasting_replacement(joiner, member, resources->items[i]);
            member->joined[i] = claim.member->joined[claim.resource->index];
        }
    }
}

static ResourceVec translate(Arena *out, const Member *member, const ResourceVec *originals) {
    ResourceVec joined = {0};
    for (size_t i = 0; i < originals->len; i++)
        vec_push(out, &joined, member->joined[originals->items[i]->index]);
    return joined;
}

static void relink(Arena *arena, Resource *copy) {
    const Resource *original = copy->original;
    copy->parents = translate(arena, copy->member, &original->parents);
    memset(&copy->tested, 0, sizeof copy->tested);
    for (size_t i = 0; i < original->tested.len; i++) {
        TestedColumn column = original->tested.items[i];
        if (column.relation)
            column.relation = copy->member->joined[column.relation->index];
        vec_push(arena, &copy->tested, column);
    }
}

/* Every name that leads somewhere for this member: those of the others, and over them its own. */
static void make_view(Joiner *joiner, Member *member) {
    Arena *arena = joiner->arena;
    const Project *loaded = member->loaded;
    Project *view = &member->view;
    *view = *loaded;
    view->by_table_key = (Map){0};
    for (size_t i = 0; i < joiner->drafts.len; i++) {
        const Resource *other = joiner->drafts.items[i];
        if (other->member == member || !is_in_warehouse(other))
            continue;
        TableName name = split_name(other->member, other->table_key);
        const Str parts[] = {name.schema, name.table};
        const Str spellings[] = {name.key, project_table_key(arena, loaded, parts, COUNTOF(parts))};
        for (size_t s = 0; s < COUNTOF(spellings); s++) {
            const Claim *claim = best_claim(joiner, member, spellings[s]);
            if (claim)
                map_put(arena, &view->by_table_key, spellings[s],
                        claim->member->joined[claim->resource->index]);
        }
    }
    for (size_t i = 0; i < loaded->by_table_key.entries.len; i++) {
        const MapEntry *entry = &loaded->by_table_key.entries.items[i];
        const Resource *original = entry->value;
        map_put(arena, &view->by_table_key, entry->key, member->joined[original->index]);
    }
}

/* ---- Plain SQL, which reads tables without declaring them ---- */

typedef struct {
    const Member *member;
    Graph *graph;
    ResourceVec *reads; /* by the index of each loaded resource: relations of the others */
    MentionIndex names; /* of those that it could read */
} ReadSearch;

static void note_mention(void *found, void *relation) {
    (void)relation;
    *(bool *)found = true;
}

static void find_reads(void *context, size_t index, Worker *worker) {
    const ReadSearch *search = context;
    const Resource *reader = search->member->loaded->resources.items[index];
    const Rendering *rendering = graph_render(search->graph, reader, worker);
    bool may_read = false;
    for (size_t i = 0; rendering && i < rendering->variants.len && !may_read; i++)
        mention_scan(&search->names, rendering->variants.items[i].sql, note_mention, &may_read);
    if (!may_read)
        return;
    const TableVec *tables = &graph_analyse(search->graph, reader, worker)->tables;
    for (size_t i = 0; i < tables->len; i++) {
        const Resource *other = project_find_table(&search->member->view, tables->items[i]->key);
        if (other && !tables->items[i]->owner)
            vec_push(worker->keep, &search->reads[index], other);
    }
}

static void add_undeclared_parents(Joiner *joiner, const Member *member) {
    size_t count = member->loaded->resources.len;
    ReadSearch search = {member, graph_new(joiner->arena, member->loaded),
                         NEW_ARRAY(joiner->arena, ResourceVec, count)};
    for (size_t i = 0; i < joiner->drafts.len; i++) {
        Resource *other = joiner->drafts.items[i];
        if (other->member != member && is_in_warehouse(other))
            mention_add_name(joiner->arena, &search.names, member->loaded, (Str){0},
                             other->identifier, other);
    }
    pool_for(joiner->pool, count, find_reads, &search);
    for (size_t i = 0; i < joiner->drafts.len; i++) {
        Resource *copy = joiner->drafts.items[i];
        if (copy->member != member)
            continue;
        const ResourceVec *reads = &search.reads[copy->original->index];
        for (size_t r = 0; r < reads->len; r++)
            vec_push(joiner->arena, &copy->parents, reads->items[r]);
    }
}

/* ---- The joined project ---- */

static const TaskTables *translate_tasks(Arena *arena, const Member *own) {
    const Project *loaded = own->loaded;
    size_t count = loaded->task_tables ? loaded->workflows->tasks.len : 0;
    TaskTables *tasks =
        count ? arena_copy(arena, loaded->task_tables, count * sizeof *tasks) : NULL;
    for (size_t i = 0; i < count; i++) {
        tasks[i].reads = translate(arena, own, &tasks[i].reads);
        tasks[i].writes = translate(arena, own, &tasks[i].writes);
    }
    return tasks;
}

/* The others come first, so that a dbt model finds their columns under a name that it spells out.
 */
static DraftVec own_last(Joiner *joiner) {
    DraftVec ordered = {0};
    for (int is_own = 0; is_own <= 1; is_own++)
        for (size_t i = 0; i < joiner->drafts.len; i++)
            if (joiner->drafts.items[i]->member->is_own == is_own)
                vec_push(joiner->arena, &ordered, joiner->drafts.items[i]);
    return ordered;
}

static const Project *finish(Joiner *joiner) {
    Arena *arena = joiner->arena;
    assert(joiner->members.items);
    const Member *own = joiner->members.items[0];
    Project *project = arena_copy(arena, own->loaded, sizeof *project);
    project->resources = (ResourceVec){0};
    project->by_id = project->by_table_key = (Map){0};
    project->unreadable = (RefusalVec){0};
    project->task_tables = translate_tasks(arena, own);
    DraftVec drafts = own_last(joiner);
    reader_finish(arena, project, &drafts);
    project->by_table_key = own->view.by_table_key;

    for (size_t m = 0; m < joiner->members.len; m++) {
        Member *member = joiner->members.items[m];
        const Project *loaded = member->loaded;
        vec_push(arena, &project->members, member);
        member->view.resources = project->resources;
        for (size_t i = 0; i < loaded->resources.len; i++)
            if (!project_find(project, loaded->resources.items[i]->id))
                map_put(arena, &project->by_id, loaded->resources.items[i]->id, member->joined[i]);
        for (size_t i = 0; i < loaded->unreadable.len; i++) {
            Refusal refusal = loaded->unreadable.items[i];
            refusal.why.place = member_place(arena, member, refusal.why.place);
            vec_push(arena, &project->unreadable, refusal);
        }
    }
    for (size_t m = 0; m < joiner->members.len; m++)
        joiner->members.items[m]->view.by_id = project->by_id;
    return project;
}

const Project *join_projects(Arena *arena, Pool *pool, const JoinInputVec *inputs,
                             DiagVec *warnings) {
    Joiner joiner = {arena, pool, warnings};
    for (size_t i = 0; i < inputs->len; i++) {
        const JoinInput *input = &inputs->items[i];
        Member *member = NEW(arena, Member);
        *member = (Member){input->name, input->root, i == 0, input->project};
        member->joined = NEW_ARRAY(arena, const Resource *, input->project->resources.len);
        vec_push(arena, &joiner.members, member);
    }
    index_claims(&joiner);
    copy_resources(&joiner);
    for (size_t i = 0; i < joiner.drafts.len; i++)
        relink(arena, joiner.drafts.items[i]);
    for (size_t m = 0; m < joiner.members.len; m++) {
        Member *member = joiner.members.items[m];
        make_view(&joiner, member);
        if (member->loaded->kind == PROJECT_PLAIN)
            add_undeclared_parents(&joiner, member);
    }
    return finish(&joiner);
}
