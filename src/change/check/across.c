/* across.c - the readers that a relation has in another project of the repository. Each project is
 * analysed alone, so they are found by name, and nothing is proved about them. */
#include "change/check/checker.h"

typedef struct {
    Arena *out;
    const Diff *producer, *consumer;
    bool *feeds_history; /* for each of the consumer's resources: it or one below keeps its rows */
    FindingVec *findings;
    Hash edits; /* of all that the producer changes, so that a waiver lapses with any of it */
} Crossing;

static bool *find_history(Arena *out, const Project *project) {
    bool *feeds = NEW_ARRAY(out, bool, project->resources.len);
    for (size_t i = project->resources.len; i-- > 0;) {
        const Resource *resource = project->resources.items[i];
        feeds[i] |= checker_keeps_rows(resource);
        for (size_t j = 0; j < resource->parents.len; j++)
            feeds[resource->parents.items[j]->index] |= feeds[i];
    }
    return feeds;
}

static Hash hash_edits(const Diff *diff) {
    Hash hash = {0};
    for (size_t i = 0; i < diff->relations.len; i++) {
        const Resource *head = diff->relations.items[i].head;
        if (!head)
            continue;
        const Rendering *rendering = pair_of(diff->revisions, head)->renderings[SIDE_HEAD];
        hash = hash_mix(hash, head->written);
        for (size_t j = 0; rendering && j < rendering->variants.len; j++)
            hash = hash_mix_str(hash, rendering->variants.items[j].sql);
    }
    return hash;
}

/* Databases are not compared, since each project's target may spell the same one differently. */
static bool reads(const Resource *reader, const Resource *relation) {
    for (size_t i = 0; i < reader->missing.len; i++)
        if (!reader->missing.items[i].is_source &&
            str_eq(reader->missing.items[i].name, relation->name))
            return true;
    for (size_t i = 0; i < reader->parents.len; i++) {
        const Resource *parent = reader->parents.items[i];
        bool is_its_table = str_eq_nocase(parent->schema, relation->schema) &&
                            str_eq_nocase(parent->identifier, relation->identifier);
        /* A ref to a project in dependencies.yml is a source in a schema of that project's name. */
        bool is_its_ref =
            str_eq(parent->schema, relation->package) &&
            str_starts_with(relation->name, parent->identifier) &&
            (relation->name.len == parent->identifier.len ||
             str_starts_with(str_slice(relation->name, parent->identifier.len, relation->name.len),
                             STR("_v")));
        if (parent->kind == RESOURCE_SOURCE && (is_its_table || is_its_ref))
            return true;
    }
    return false;
}

static bool may_use(const Crossing *crossing, const Resource *reader, Str column) {
    const Rendering *rendering =
        pair_of(crossing->consumer->revisions, reader)->renderings[SIDE_HEAD];
    for (size_t i = 0; rendering && i < rendering->variants.len; i++) {
        const Variant *variant = &rendering->variants.items[i];
        if (diag_failed(&variant->error) || str_find_char(variant->sql, '*') != STR_NOT_FOUND ||
            checker_has_word(variant->sql, column))
            return true;
    }
    return !rendering;
}

/* What about the relation matters to this reader, or nothing. */
static Str describe_harm(const Crossing *crossing, const Pair *pair, const Resource *reader) {
    if (!pair->sides[SIDE_HEAD] || pair_is_relocated(pair))
        return STR("is no longer built there");
    const RelationDiff *diff = pair->verdict.listed;
    for (size_t i = 0; diff && i < diff->columns.len; i++) {
        const ColumnChange *change = &diff->columns.items[i].change;
        if (change->kind == COLUMN_REMOVED && may_use(crossing, reader, change->name))
            return str_concat(crossing->out, STR("loses "), change->name);
    }
    return crossing->feeds_history[reader->index]
               ? STR("changes, above a table that keeps its old rows")
               : (Str){0};
}

static void check_readers(const Crossing *crossing, const Pair *pair) {
    Arena *out = crossing->out;
    const Resource *relation = pair->sides[SIDE_BASE];
    const ResourceVec *readers = &crossing->consumer->head->resources;
    for (size_t i = 0; i < readers->len; i++) {
        const Resource *reader = readers->items[i];
        bool is_built = reader->kind == RESOURCE_MODEL || reader->kind == RESOURCE_SNAPSHOT;
        Str harm =
            is_built && reads(reader, relation) ? describe_harm(crossing, pair, reader) : (Str){0};
        if (harm.len == 0)
            continue;
        Str message =
            str_format(out, "%.*s of %.*s reads %.*s of %.*s, which %.*s", STR_ARG(reader->name),
                       STR_ARG(crossing->consumer->head->name), STR_ARG(relation->name),
                       STR_ARG(crossing->producer->head->name), STR_ARG(harm));
        vec_push(
            out, crossing->findings,
            (Finding){"other-project-reads", SEVERITY_WARNING, EVIDENCE_CONSERVATIVE, reader->name,
                      .place = reader->place, .message = message,
                      .fix = STR("Check that reader, or pin what it reads with `downwind lock`."),
                      .id = reader->id,
                      .basis = str_format(out, "%.*s\n%016llx", STR_ARG(relation->id),
                                          (unsigned long long)crossing->edits.low)});
    }
}

void check_across(Arena *out, const Diff *producer, const Diff *consumer, FindingVec *findings) {
    Crossing crossing = {
        out, producer, consumer, find_history(out, consumer->head), findings, hash_edits(producer)};
    const PairVec *pairs = &producer->revisions->pairs;
    for (size_t i = 0; i < pairs->len; i++) {
        const Pair *pair = pairs->items[i];
        const Resource *base = pair->sides[SIDE_BASE];
        if (base && pair_is_relation(pair) && base->kind != RESOURCE_SOURCE &&
            (!producer->selected || producer->selected[i]) &&
            (!pair->sides[SIDE_HEAD] || pair_is_relocated(pair) || pair_differs(pair)))
            check_readers(&crossing, pair);
    }
}
