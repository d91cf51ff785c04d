#include "change/pair.h"

#include "change/delta.h"
#include "graph/mention.h"
#include "graph/shape.h"

static bool is_built(const Resource *resource) {
    return resource->kind == RESOURCE_MODEL || resource->kind == RESOURCE_SEED ||
           resource->kind == RESOURCE_SNAPSHOT;
}

/* The resources without a twin that are the only such in their file, by path. */
static Map index_unpaired(Arena *arena, const Project *project, const Project *other) {
    Map by_path = {0};
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *resource = project->resources.items[i];
        bool follows_file = is_built(resource) || resource->kind == RESOURCE_SCRIPT;
        if (!follows_file || project_find(other, resource->id))
            continue;
        bool is_first = map_add(arena, &by_path, resource->place.path);
        map_put(arena, &by_path, resource->place.path, is_first ? resource : NULL);
    }
    return by_path;
}

/* What moves to another package, or with a renamed project, keeps its name and its table. */
static const Resource *find_repackaged(const Project *base, const Project *head,
                                       const Resource *now) {
    const Resource *was = is_built(now) ? project_find_table(base, now->table_key) : NULL;
    bool is_same = was && was->kind == now->kind && str_eq(was->name, now->name) &&
                   !project_find(head, was->id) && project_find_table(head, now->table_key) == now;
    return is_same ? was : NULL;
}

/* For each resource of the head, its twin in the base or NULL. */
static const Resource **find_twins(Arena *arena, const Project *base, const Project *head,
                                   const DiffOptions *options) {
    const Resource **twins = NEW_ARRAY(arena, const Resource *, head->resources.len);
    bool *is_taken = NEW_ARRAY(arena, bool, base->resources.len);
    for (size_t i = 0; i < head->resources.len; i++) {
        twins[i] = project_find_twin(base, head->resources.items[i]);
        if (!twins[i])
            twins[i] = find_repackaged(base, head, head->resources.items[i]);
        if (twins[i])
            is_taken[twins[i]->index] = true;
    }
    if (options->renames.len == 0)
        return twins;

    Map removed = index_unpaired(arena, base, head), added = index_unpaired(arena, head, base);
    for (size_t i = 0; i < options->renames.len; i++) {
        const FileRename *rename = &options->renames.items[i];
        const Resource *was = map_get(&removed, rename->from), *now = map_get(&added, rename->to);
        if (was && now && was->kind == now->kind && !twins[now->index] && !is_taken[was->index]) {
            twins[now->index] = was;
            map_put(arena, &removed, rename->from, NULL);
        }
    }
    return twins;
}

static void add_pair(Revisions *revisions, const Resource *base, const Resource *head) {
    Pair *pair = NEW(revisions->arena, Pair);
    *pair = (Pair){revisions->pairs.len, {base, head}};
    vec_push(revisions->arena, &revisions->pairs, pair);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (pair->sides[side])
            revisions->by_index[side][pair->sides[side]->index] = pair;
    if (base && pair_is_relation(pair) && (!head || !str_eq(base->id, head->id)))
        vec_push(revisions->arena, &revisions->gone, pair);
}

Revisions *pair_revisions(Arena *arena, Pool *pool, const Project *base, const Project *head,
                          const DiffOptions *options) {
    Revisions *revisions = NEW(arena, Revisions);
    *revisions = (Revisions){arena, pool, options, {base, head}};
    revisions->graphs[SIDE_HEAD] = graph_new(arena, head);
    revisions->graphs[SIDE_BASE] = graph_new_like(arena, base, revisions->graphs[SIDE_HEAD]);
    revisions->by_index[SIDE_BASE] = NEW_ARRAY(arena, Pair *, base->resources.len);
    revisions->by_index[SIDE_HEAD] = NEW_ARRAY(arena, Pair *, head->resources.len);

    const Resource **twins = find_twins(arena, base, head, options);
    bool *kept = NEW_ARRAY(arena, bool, base->resources.len);
    for (size_t i = 0; i < head->resources.len; i++)
        if (twins[i])
            kept[twins[i]->index] = true;
    for (size_t i = 0; i < base->resources.len; i++)
        if (!kept[i])
            add_pair(revisions, base->resources.items[i], NULL);
    for (size_t i = 0; i < head->resources.len; i++)
        add_pair(revisions, twins[i], head->resources.items[i]);
    return revisions;
}

Diag pair_error_at_base(Arena *out, Diag why) {
    why.message = str_concat(out, STR("at the base, "), why.message);
    return why;
}

Pair *pair_of(const Revisions *revisions, const Resource *resource) {
    if (!resource)
        return NULL;
    const ResourceVec *head = &revisions->projects[SIDE_HEAD]->resources;
    bool in_head = resource->index < head->len && head->items[resource->index] == resource;
    return revisions->by_index[in_head ? SIDE_HEAD : SIDE_BASE][resource->index];
}

const Resource *pair_resource(const Pair *pair) {
    return pair->sides[pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE];
}

void pair_add_input(Arena *out, Pair *pair, Pair *input) {
    for (size_t i = 0; i < pair->inputs.len; i++)
        if (pair->inputs.items[i] == input)
            return;
    if (input != pair)
        vec_push(out, &pair->inputs, input);
}

bool pair_has_both(const Pair *pair) {
    return pair->sides[SIDE_BASE] && pair->sides[SIDE_HEAD];
}

bool pair_is_relation(const Pair *pair) {
    const Resource *resource = pair_resource(pair);
    return is_built(resource) || resource->kind == RESOURCE_SOURCE ||
           resource->kind == RESOURCE_TABLE;
}

bool pair_is_test(const Pair *pair) {
    return resource_is_test(pair_resource(pair));
}

bool pair_is_edited(const Pair *pair) {
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    return !base || !head || !hash_eq(base->written, head->written) || !str_eq(base->id, head->id);
}

bool pair_is_relocated(const Pair *pair) {
    return pair_has_both(pair) &&
           !str_eq(pair->sides[SIDE_BASE]->table_key, pair->sides[SIDE_HEAD]->table_key);
}

bool pair_is_materialized(const Pair *pair, Side side, const char *materialization) {
    return pair->sides[side] && str_is(pair->sides[side]->materialization, materialization);
}

const Refusal *pair_unreadable_file(const Revisions *revisions, const Pair *pair) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const RefusalVec *files = &revisions->projects[side]->unreadable;
        const Resource *other = pair->sides[pair_other_side(side)];
        for (size_t i = 0; other && i < files->len; i++) {
            Str path = files->items[i].why.place.path;
            if (path.len > 0 &&
                (str_eq(path, other->place.path) || str_eq(path, other->properties_path)))
                return &files->items[i];
        }
    }
    return NULL;
}

bool pair_differs(const Pair *pair) {
    return !delta_is_empty(&pair->verdict.delta) ||
           pair->verdict.shape & (SHAPE_COLUMNS | SHAPE_ORDER);
}

const Schema *pair_schema(Revisions *revisions, const Pair *pair, Side side, Worker *worker) {
    if (pair->verdict.schemas[side])
        return pair->verdict.schemas[side];
    side = pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    return graph_schema(revisions->graphs[side], pair->sides[side], worker);
}

const Analysis *pair_analysis(Revisions *revisions, const Pair *pair, Side side, Worker *worker) {
    if (pair->verdict.analyses[side])
        return pair->verdict.analyses[side];
    side = pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
    return graph_analyse(revisions->graphs[side], pair->sides[side], worker);
}

bool pair_reads(Revisions *revisions, const Pair *pair, const Pair *input, Worker *worker) {
    const Resource *head = pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < head->parents.len; i++)
        if (head->parents.items[i] == input->sides[SIDE_HEAD])
            return true;
    if (!head->has_sql || !pair_is_relation(input))
        return true;

    const Analysis *analysis = graph_analyse(revisions->graphs[SIDE_HEAD], head, worker);
    const Resource *earlier = pair->sides[SIDE_BASE] ? pair->sides[SIDE_BASE] : head;
    for (size_t i = 0; i < analysis->tables.len; i++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (input->sides[side] &&
                str_eq(resource_meant_key(earlier, analysis->tables.items[i]->key),
                       input->sides[side]->table_key))
                return true;
    const Dialect *dialect = revisions->projects[SIDE_HEAD]->dialect;
    const Rendering *rendering = analysis->rendering;
    StrVec unparsed = {0};
    vec_push(worker->scratch, &unparsed, head->body);
    for (size_t i = 0; i < rendering->queries.len; i++)
        vec_push(worker->scratch, &unparsed, rendering->queries.items[i]);
    for (size_t i = 0; !analysis->lists_all_tables && i < rendering->variants.len; i++)
        vec_push(worker->scratch, &unparsed, rendering->variants.items[i].sql);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (input->sides[side] &&
            mention_is_table(worker->scratch, dialect, &unparsed, input->sides[side]))
            return true;
    return false;
}

void pair_run(Pair *pair, RebuildCause cause, Str reason) {
    if (pair->verdict.runs)
        return;
    pair->verdict.runs = true;
    pair->verdict.cause = cause;
    pair->verdict.reason = reason;
}
