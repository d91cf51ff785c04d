/* feeders.c - what affects a relation's rows without being its parent.
 *
 * Tables may read each other in turn, as when one is updated from a view on itself, but parents
 * can form no cycle. And the rows of a partition are also those of its whole. Such a *feeder* is
 * not followed column by column: any edit to it or above it counts as a change of all rows. */
#include "project/plain/relations.h"

/* ---- Cycles ---- */

/* The reading that the walk follows next from this relation. NULL once it has followed all. */
static Link *next_link(Relation *relation) {
    Visit *visit = &relation->visit;
    for (; visit->event < relation->events.len; visit->event++, visit->read = 0) {
        const Event *event = relation->events.items[visit->event];
        if (visit->read < event->step->reads.len)
            return &event->reads[visit->read];
    }
    return NULL;
}

/* A definition needs what it reads to exist first, so a cycle of definitions is an error. */
static bool can_wait(const Relation *relation) {
    const Step *step = relation->events.items[relation->visit.event]->step;
    return step->kind == STEP_WRITE || diag_failed(&step->error);
}

/* The end of the path reads `first`, which is on it. Returns how much of the path is left. */
static size_t cut_cycle(Arena *out, const RelationVec *path, const Relation *first) {
    size_t at = path->len - 1;
    while (!can_wait(path->items[at]) && path->items[at] != first)
        at--;
    /* Then reader_finish reports the cycle, and may cut any of its links. */
    for (; !can_wait(path->items[at]) && at + 1 < path->len; at++)
        vec_push(out, &path->items[at]->feeders, path->items[at + 1]);

    Relation *reader = path->items[at];
    Link *link = next_link(reader);
    link->is_cut = can_wait(reader);
    vec_push(out, &reader->feeders, link->relation);
    reader->visit.read++;
    for (size_t i = at + 1; i < path->len; i++)
        path->items[i]->visit.on_path = false;
    return at + 1;
}

static void cut_cycles_above(Arena *out, RelationVec *path, Relation *root) {
    vec_push(out, path, root);
    while (path->len > 0) {
        Relation *reader = vec_last(path);
        const Link *link = next_link(reader);
        Relation *read = link ? link->relation : NULL;
        reader->visit.on_path = link != NULL;
        if (!link)
            path->len--;
        else if (read && read != reader && read->visit.on_path)
            path->len = cut_cycle(out, path, read);
        else if (read && read != reader && next_link(read))
            vec_push(out, path, read);
        else
            reader->visit.read++;
    }
}

/* ---- Partitions ---- */

static bool is_written(const Relation *relation) {
    for (size_t i = 0; i < relation->events.len; i++)
        if (step_has_query(relation->events.items[i]->step))
            return true;
    return false;
}

static void link_partition(Arena *out, const Event *event) {
    for (size_t i = 0; event->step->shares_rows && i < event->step->like.len; i++) {
        Relation *part = event->relation, *whole = event->like[i].relation;
        if (!whole || whole == part)
            continue;
        vec_push(out, &part->feeders, whole);
        if (is_written(part) || event->step->is_partitioned)
            vec_push(out, &whole->feeders, part);
    }
}

void relations_find_feeders(Arena *out, const Relations *relations) {
    RelationVec path = {0};
    for (size_t i = 0; i < relations->all.len; i++)
        cut_cycles_above(out, &path, relations->all.items[i]);
    for (size_t i = 0; i < relations->events.len; i++)
        link_partition(out, &relations->events.items[i]);
}

/* ---- Everything above the feeders ---- */

typedef struct {
    Arena *scratch;
    Map seen;
    RelationVec pending;
} Search;

static void reach(Search *search, Relation *relation) {
    if (relation && map_add(search->scratch, &search->seen, relation->resource.table_key))
        vec_push(search->scratch, &search->pending, relation);
}

Hash relation_hash_feeders(const Relation *relation) {
    Search search = {arena_new()};
    Hash total = {0};
    for (size_t i = 0; i < relation->feeders.len; i++)
        reach(&search, relation->feeders.items[i]);
    while (search.pending.len > 0) {
        const Relation *above = search.pending.items[--search.pending.len];
        Hash own = hash_str(above->resource.table_key);
        for (size_t i = 0; i < above->feeders.len; i++)
            reach(&search, above->feeders.items[i]);
        for (size_t i = 0; i < above->events.len; i++) {
            const Event *event = above->events.items[i];
            own = hash_mix(own, event->step->hash);
            for (size_t r = 0; r < event->step->reads.len; r++) {
                const Link *link = &event->reads[r];
                own = hash_mix_int(hash_mix_str(own, link->schema), link->changes_ahead);
                reach(&search, link->relation);
            }
            for (size_t b = 0; b < event->behind_views.len; b++) {
                const Link *link = &event->behind_views.items[b];
                own = hash_mix_int(hash_mix_str(own, link->relation->resource.table_key),
                                   link->changes_ahead);
            }
            for (size_t l = 0; l < event->step->like.len; l++)
                reach(&search, event->like[l].relation);
        }
        total = hash_add(total, own);
    }
    arena_free(search.scratch);
    return total;
}
