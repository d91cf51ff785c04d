#include "change/lock/words.h"

#include "base/text.h"
#include "graph/compose.h"
#include "graph/naming.h"
#include "project/member.h"

/* Bytes of a formula or a condition. The fingerprint covers the rest. */
enum { LONGEST_TEXT = 600 };

#define SOURCE_SEPARATOR ", "

typedef struct {
    const Pinner *pinner;
    PinGroupVec *groups;
    const Atlas *atlas;
    AtlasScope scope;
    Stage **stages; /* by the index of each resource in scope */
} Worder;

/* ---- Wording ---- */

static Str shorten(Arena *out, Arena *scratch, const Composed *composed) {
    Str line = composed_line(scratch, composed);
    return line.len <= LONGEST_TEXT ? str_copy(out, line)
                                    : str_concat(out, text_prefix(line, LONGEST_TEXT), STR(" …"));
}

static void analyse_one(void *context, size_t index, Worker *worker) {
    const Worder *worder = context;
    graph_analyse(worder->pinner->graph, worder->scope.resources.items[index], worker);
}

static void add_to_scope(Worder *worder, const Resource *resource) {
    Arena *arena = worder->pinner->arena;
    if (!resource || worder->stages[resource->index])
        return;
    worder->stages[resource->index] = NEW(arena, Stage);
    vec_push(arena, &worder->scope.resources, resource);
}

/* SQL may name a table without a ref, which only its analysis shows. */
static void find_scope(Worder *worder) {
    const Pinner *pinner = worder->pinner;
    for (size_t g = 0; g < worder->groups->len; g++) {
        const ColumnSet *columns = &worder->groups->items[g].columns;
        add_to_scope(worder, columns->relation);
        for (size_t i = 0; columns->relation && i < columns->keys.len; i++)
            if (!str_is(columns->keys.items[i], MEANING_REST))
                vec_push(pinner->arena, &worder->scope.columns,
                         (TestedColumn){columns->relation, columns->keys.items[i]});
    }
    const ResourceVec *scope = &worder->scope.resources;
    for (size_t i = 0; i < scope->len; i++) {
        const Resource *resource = scope->items[i];
        if (!graph_analysis(pinner->graph, resource))
            pool_for(pinner->pool, scope->len, analyse_one, worder);
        const TableVec *tables = &graph_analysis(pinner->graph, resource)->tables;
        for (size_t p = 0; p < resource->parents.len; p++)
            add_to_scope(worder, resource->parents.items[p]);
        for (size_t t = 0; t < tables->len; t++)
            add_to_scope(worder, tables->items[t]->owner);
    }
}

static void word_stage(void *context, size_t index, Worker *worker) {
    const Worder *worder = context;
    const Resource *resource = worder->scope.resources.items[index];
    const AtlasEntry *entry = &worder->atlas->entries.items[resource->index];
    Stage *stage = worder->stages[resource->index];
    stage->name = resource->name;
    for (size_t i = 0; i < entry->conditions.len; i++) {
        Composed composed = compose_condition(worker->scratch, worder->atlas, entry,
                                              &entry->conditions.items[i], LONGEST_TEXT);
        vec_push(worker->keep, &stage->conditions,
                 shorten(worker->keep, worker->scratch, &composed));
    }
    strvec_sort_unique(&stage->conditions);
    Hash checksum = meaning_checksum(worder->pinner->meanings, resource, worker);
    if (!hash_eq(checksum, (Hash){0}))
        stage->checksum = lock_hex(worker->keep, checksum);
}

static int compare_inputs(const void *left, const void *right) {
    const Stage *a = ((const StageInput *)left)->stage, *b = ((const StageInput *)right)->stage;
    int order = str_compare(a->name, b->name);
    return order ? order : hash_compare(a->content, b->content);
}

/* Only earlier relations are linked, so there is no cycle. */
static void link_stage(Worder *worder, size_t index) {
    Arena *arena = worder->pinner->arena;
    const AtlasEntry *entry = &worder->atlas->entries.items[index];
    Stage *stage = worder->stages[index];
    for (size_t i = 0; i < entry->parents.len; i++) {
        uint32_t position = entry->parents.items[i];
        const AtlasEntry *parent = &worder->atlas->entries.items[position];
        StageInput input = {position < index ? worder->stages[position] : NULL};
        if (!input.stage) {
            Stage *table = NEW(arena, Stage);
            table->name = parent->name;
            stage_seal(table);
            input.stage = table;
        }
        input.how = (positions_contain(&entry->nullable, position) ? READ_OPTIONAL : 0) |
                    (positions_contain(&entry->read_before, position) ? READ_BEFORE_WINDOW : 0);
        vec_push(arena, &stage->inputs, input);
    }
    vec_sort(&stage->inputs, compare_inputs);
    stage_seal(stage);
}

static void word_pin(const Worder *worder, const Resource *relation, Pin *pin, Worker *worker) {
    const Atlas *atlas = worder->atlas;
    const AtlasEntry *entry = &atlas->entries.items[relation->index];
    const AtlasColumn *column = atlas_entry_column(entry, pin->column);
    pin->rows = worder->stages[relation->index];
    if (!column || column->formulas.len == 0)
        return;
    ColumnLink link = {(uint32_t)relation->index, (uint32_t)(column - entry->columns.items)};
    Composed composed = compose_column(worker->scratch, atlas, link, LONGEST_TEXT);
    pin->formula = shorten(worker->keep, worker->scratch, &composed);

    Derivation derivation = compose_derivation(worker->scratch, atlas, link);
    StrVec sources = {0};
    for (size_t i = 0; i < derivation.sources.len; i++) {
        ColumnLink source = derivation.sources.items[i];
        vec_push(worker->scratch, &sources,
                 naming_format(worker->scratch, atlas->entries.items[source.entry].name,
                               atlas_column(atlas, source)->key));
    }
    strvec_sort_unique(&sources);
    pin->sources =
        str_copy(worker->keep, strvec_join(worker->scratch, &sources, STR(SOURCE_SEPARATOR)));
}

static void word_group(void *context, size_t index, Worker *worker) {
    const Worder *worder = context;
    const PinGroup *group = &worder->groups->items[index];
    for (size_t i = 0; i < group->pins.len; i++)
        if (group->pins.items[i]->id.len > 0)
            word_pin(worder, group->columns.relation, (Pin *)group->pins.items[i], worker);
}

void words_add(const Pinner *pinner, PinGroupVec *groups) {
    size_t count = graph_project(pinner->graph)->resources.len;
    Worder worder = {pinner, groups, .stages = NEW_ARRAY(pinner->arena, Stage *, count)};
    find_scope(&worder);
    if (worder.scope.resources.len == 0)
        return;
    worder.atlas = atlas_make_part(pinner->arena, pinner->pool, pinner->graph, &worder.scope);
    pool_for(pinner->pool, worder.scope.resources.len, word_stage, &worder);
    for (size_t i = 0; i < count; i++)
        if (worder.stages[i])
            link_stage(&worder, i);
    pool_for(pinner->pool, groups->len, word_group, &worder);
}

/* ---- Comparing ---- */

/* All that the stages on the way say. */
typedef struct {
    Arena *arena;
    Map seen;
    Map conditions; /* as they apply to the pinned relation */
    Map checksums;  /* the keys are checksums, and the values stages */
} Way;

/* The labels of docs/equivalence.md, for a filter in a model that another one reads in this way. */
static Str as_read(Arena *out, Str condition, unsigned how) {
    Str text = condition, label = str_take_until(&text, ':');
    bool is_filter = str_starts_with(label, STR("WHERE"));
    if (!how || !is_filter)
        return condition;
    bool adds_window = how & READ_BEFORE_WINDOW && str_find(label, STR("BEFORE")) == STR_NOT_FOUND;
    return str_format(out, "%s%.*s%s:%.*s", how & READ_OPTIONAL ? "LEFT JOIN " : "", STR_ARG(label),
                      adds_window ? " BEFORE WINDOW" : "", STR_ARG(text));
}

static void follow(Way *way, const Stage *stage, unsigned how) {
    if (!stage || !map_add(way->arena, &way->seen,
                           hash_as_key(way->arena, hash_mix_int(stage->content, how))))
        return;
    for (size_t i = 0; i < stage->conditions.len; i++)
        map_add(way->arena, &way->conditions, as_read(way->arena, stage->conditions.items[i], how));
    if (stage->checksum.len > 0)
        map_put(way->arena, &way->checksums, stage->checksum, stage);
    for (size_t i = 0; i < stage->inputs.len; i++)
        follow(way, stage->inputs.items[i].stage, how | stage->inputs.items[i].how);
}

static StrVec only_in(Arena *out, const Map *texts, const Map *others) {
    StrVec only = {0};
    for (size_t i = 0; i < texts->entries.len; i++)
        if (!map_find(others, texts->entries.items[i].key))
            vec_push(out, &only, str_copy(out, texts->entries.items[i].key));
    strvec_sort_unique(&only);
    return only;
}

static void add_owners(Arena *out, StrVec *names, const Way *way, const Way *other) {
    for (size_t i = 0; i < way->checksums.entries.len; i++)
        if (!map_find(&other->checksums, way->checksums.entries.items[i].key))
            vec_push(out, names,
                     str_copy(out, ((const Stage *)way->checksums.entries.items[i].value)->name));
}

RowsChange words_compare_rows(Arena *out, const Stage *was, const Stage *now) {
    if (was && now && hash_eq(was->content, now->content))
        return (RowsChange){0};
    Arena *scratch = arena_new();
    Way before = {scratch}, after = {scratch};
    follow(&before, was, 0);
    follow(&after, now, 0);
    RowsChange change = {{only_in(out, &before.conditions, &after.conditions),
                          only_in(out, &after.conditions, &before.conditions)}};
    add_owners(out, &change.checksums, &before, &after);
    add_owners(out, &change.checksums, &after, &before);
    strvec_sort_unique(&change.checksums);
    arena_free(scratch);
    return change;
}

static Map split_sources(Arena *out, Str sources) {
    Map names = {0};
    while (sources.len > 0)
        map_add(out, &names, str_trim(str_take_until(&sources, SOURCE_SEPARATOR[0])));
    return names;
}

WordsChange words_compare_sources(Arena *out, const Pin *was, const Pin *now) {
    if (str_eq(was->sources, now->sources))
        return (WordsChange){0};
    Map before = split_sources(out, was->sources), after = split_sources(out, now->sources);
    return (WordsChange){only_in(out, &before, &after), only_in(out, &after, &before)};
}
