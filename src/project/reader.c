#include "project/reader.h"

#include "base/buf.h"

enum { CYCLE_NAMES_SHOWN = 8 };

typedef enum { VISIT_NOT_BEGUN, VISIT_OPEN, VISIT_DONE } Visit;

/* A depth-first walk with its own stack, since a chain of models may be of any length. While it
 * runs, a resource's `index` is its position among the drafts. */
typedef struct {
    Arena *arena, *scratch;
    const DraftVec *drafts;
    Visit *visits;
    size_t *next_parent;
    DraftVec path, ordered;
} Walk;

static void remove_repeated_parents(Arena *scratch, const DraftVec *drafts) {
    const Resource **last_child = NEW_ARRAY(scratch, const Resource *, drafts->len);
    for (size_t i = 0; i < drafts->len; i++) {
        Resource *child = drafts->items[i];
        size_t kept = 0;
        for (size_t p = 0; p < child->parents.len; p++) {
            const Resource *parent = child->parents.items[p];
            if (parent != child && last_child[parent->index] != child)
                child->parents.items[kept++] = parent;
            last_child[parent->index] = child;
        }
        child->parents.len = kept;
    }
}

/* The end of the path reads `first`, which is on the path. */
static void report_cycle(Walk *walk, const Resource *first) {
    size_t start = walk->path.len - 1;
    while (walk->path.items[start] != first)
        start--;

    Buf names = {walk->arena};
    for (size_t i = start; i < walk->path.len && i < start + CYCLE_NAMES_SHOWN; i++)
        buf_printf(&names, "%.*s -> ", STR_ARG(walk->path.items[i]->name));
    if (walk->path.len - start > CYCLE_NAMES_SHOWN)
        buf_add_c(&names, "... -> ");
    buf_add(&names, first->name);

    Diag problem = {0};
    diag_set(walk->arena, &problem, first->place, "part of a cycle: %.*s",
             STR_ARG(buf_str(&names)));
    diag_hint(walk->arena, &problem, "Remove one of these references.");
    for (size_t i = start; i < walk->path.len; i++) {
        Resource *member = walk->path.items[i];
        problem.place = member->place;
        if (!diag_failed(&member->problem))
            member->problem = problem;
    }
}

static void enter(Walk *walk, size_t index) {
    walk->visits[index] = VISIT_OPEN;
    vec_push(walk->scratch, &walk->path, walk->drafts->items[index]);
}

static void order_from(Walk *walk, size_t root) {
    enter(walk, root);
    while (walk->path.len) {
        Resource *child = vec_last(&walk->path);
        size_t *next = &walk->next_parent[child->index];
        if (*next == child->parents.len) {
            walk->visits[child->index] = VISIT_DONE;
            vec_push(walk->scratch, &walk->ordered, child);
            walk->path.len--;
            continue;
        }
        const Resource *parent = child->parents.items[*next];
        switch (walk->visits[parent->index]) {
        case VISIT_NOT_BEGUN:
            enter(walk, parent->index);
            break;
        case VISIT_OPEN:
            report_cycle(walk, parent);
            child->parents.items[*next] = vec_last(&child->parents);
            child->parents.len--;
            break;
        case VISIT_DONE:
            ++*next;
            break;
        }
    }
}

/* What reads the graph, and all below it, goes after the rest, whose columns it may ask for. */
static DraftVec put_graph_readers_last(Arena *scratch, const DraftVec *ordered) {
    bool *is_late = NEW_ARRAY(scratch, bool, ordered->len);
    DraftVec early = {0};
    DraftVec late = {0};
    for (size_t i = 0; i < ordered->len; i++) {
        Resource *resource = ordered->items[i];
        is_late[resource->index] = resource->reads_graph;
        for (size_t p = 0; p < resource->parents.len; p++)
            is_late[resource->index] |= is_late[resource->parents.items[p]->index];
        DraftVec *part = is_late[resource->index] ? &late : &early;
        vec_push(scratch, part, resource);
    }
    for (size_t i = 0; i < late.len; i++)
        vec_push(scratch, &early, late.items[i]);
    return early;
}

void reader_finish(Arena *arena, Project *project, const DraftVec *drafts) {
    Arena *scratch = arena_new();
    for (size_t i = 0; i < drafts->len; i++)
        drafts->items[i]->index = i;
    remove_repeated_parents(scratch, drafts);

    Walk walk = {arena, scratch, drafts};
    walk.visits = NEW_ARRAY(scratch, Visit, drafts->len);
    walk.next_parent = NEW_ARRAY(scratch, size_t, drafts->len);
    for (size_t i = 0; i < drafts->len; i++)
        if (walk.visits[i] == VISIT_NOT_BEGUN)
            order_from(&walk, i);

    walk.ordered = put_graph_readers_last(scratch, &walk.ordered);
    vec_reserve(arena, &project->resources, drafts->len);
    map_reserve(arena, &project->by_id, drafts->len);
    for (size_t i = 0; i < walk.ordered.len; i++) {
        walk.ordered.items[i]->index = i;
        vec_push(arena, &project->resources, walk.ordered.items[i]);
    }
    for (size_t i = project->by_id.entries.len; i < drafts->len; i++)
        map_put(arena, &project->by_id, drafts->items[i]->id, drafts->items[i]);
    for (size_t i = 0; i < drafts->len; i++) {
        const Resource *resource = drafts->items[i];
        if (resource->table_key.len && !map_find(&project->by_table_key, resource->table_key))
            map_put(arena, &project->by_table_key, resource->table_key, resource);
    }
    arena_free(scratch);
}
