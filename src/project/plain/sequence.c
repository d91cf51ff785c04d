/* sequence.c - where a statement stands among those of its file that change what it reads.
 *
 * A query shows which relations it reads, but not whether it sees them before or after a write. */
#include "project/plain/relations.h"

static bool defines_view(const Step *step) {
    return step->kind == STEP_DEFINE && str_is(step->materialization, "view");
}

static bool edits_columns(const Step *step) {
    for (size_t i = 0; i < step->edits.len; i++)
        if (step->edits.items[i].kind != STATEMENT_ALTER_OTHER)
            return true;
    return step_creates(step);
}

typedef struct {
    Arena *scratch;
    Map seen;
    RelationVec reached;
} Search;

static void reach_reads(Search *search, const Event *event) {
    for (size_t i = 0; i < event->step->reads.len; i++) {
        Relation *read = event->reads[i].relation;
        if (read && map_add(search->scratch, &search->seen, read->resource.table_key))
            vec_push(search->scratch, &search->reached, read);
    }
}

/* A view holds no rows, so whoever reads it reads what lies behind it at that moment. */
static void look_behind_views(Arena *out, Arena *scratch, Event *event) {
    Search search = {scratch};
    reach_reads(&search, event);
    size_t direct = search.reached.len;
    for (size_t i = 0; i < search.reached.len; i++) {
        Relation *relation = search.reached.items[i];
        if (i >= direct && relation->changes_ahead > 0)
            vec_push(out, &event->behind_views,
                     (Link){relation, .changes_ahead = relation->changes_ahead});
        for (size_t e = 0; relation->is_view && e < relation->events.len; e++)
            if (defines_view(relation->events.items[e]->step))
                reach_reads(&search, relation->events.items[e]);
    }
    arena_reset(scratch);
}

static void count_in_file(Arena *out, Arena *scratch, Event *events, size_t count) {
    for (size_t i = count; i-- > 0;) {
        Event *event = &events[i];
        const Step *step = event->step;
        for (size_t r = 0; r < step->reads.len; r++)
            if (event->reads[r].relation)
                event->reads[r].changes_ahead = event->reads[r].relation->changes_ahead;
        /* A partition follows its whole's later edits. */
        for (size_t l = 0; !step->shares_rows && l < step->like.len; l++)
            if (event->like[l].relation)
                event->like[l].changes_ahead = event->like[l].relation->edits_ahead;
        if (i + 1 < count && !defines_view(step))
            look_behind_views(out, scratch, event);
        if (event->relation) {
            event->relation->changes_ahead++;
            event->relation->edits_ahead += edits_columns(step);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (events[i].relation)
            events[i].relation->changes_ahead = events[i].relation->edits_ahead = 0;
}

void relations_count_changes_ahead(Arena *out, const Relations *relations) {
    Event *events = relations->events.items;
    for (size_t i = 0; i < relations->events.len; i++)
        if (defines_view(events[i].step))
            events[i].relation->is_view = true;
    Arena *scratch = arena_new();
    for (size_t i = 0; i < relations->events.len; i += events[i].file->steps.len)
        count_in_file(out, scratch, events + i, events[i].file->steps.len);
    arena_free(scratch);
}
