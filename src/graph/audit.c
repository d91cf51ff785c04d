#include "graph/audit.h"

typedef struct {
    uint32_t relations, columns;
    uint32_t last_reader; /* its position, plus one */
} Count;

typedef struct {
    Arena *out;
    const Inquiry *inquiry;
    const Atlas *atlas;
    Audit audit;
    Count **counts; /* for each column of each entry */
    bool *is_read, *is_tested;
} Auditor;

static bool is_computed(const Resource *resource) {
    return resource->kind == RESOURCE_MODEL || resource->kind == RESOURCE_SNAPSHOT;
}

/* ---- Use ---- */

static void count_use(Auditor *a, uint32_t reader, ColumnLink link, bool is_value) {
    if (link.entry == reader)
        return;
    Count *count = &a->counts[link.entry][link.column];
    count->relations += count->last_reader != reader + 1;
    count->last_reader = reader + 1;
    count->columns += is_value;
}

static void count_reader(Auditor *a, uint32_t position) {
    const AtlasEntry *entry = &a->atlas->entries.items[position];
    bool *marks = resource_is_test(entry->resource) ? a->is_tested : a->is_read;
    for (size_t i = 0; i < entry->parents.len; i++)
        marks[entry->parents.items[i]] = true;
    ResourceVec feeders = inquiry_feeders(a->inquiry, entry->resource);
    for (size_t i = 0; i < feeders.len; i++)
        a->is_read[feeders.items[i]->index] = true;
    const Resource *builder = inquiry_builder(a->inquiry, entry->resource);
    if (builder)
        a->is_read[builder->index] = true;
    for (size_t i = 0; !resource_is_test(entry->resource) && i < entry->references.len; i++)
        count_use(a, position, entry->references.items[i], false);
    for (size_t i = 0; i < entry->columns.len; i++)
        for (size_t j = 0; j < entry->columns.items[i].inputs.len; j++)
            count_use(a, position, entry->columns.items[i].inputs.items[j], true);

    const TaskUseVec *uses = &a->inquiry->task_uses[position];
    for (size_t i = 0; i < uses->len; i++)
        a->is_read[position] |= uses->items[i].role == TASK_READS;
}

static bool is_more_used(const ColumnUse *a, const ColumnUse *b) {
    return a->relations != b->relations ? a->relations > b->relations : a->columns > b->columns;
}

/* The list is short and in order, so each column is simply moved up to its place. */
static void rank(Auditor *a, ColumnUse use, size_t most) {
    if (use.relations == 0)
        return;
    vec_push(a->out, &a->audit.most_used, use);
    ColumnUse *list = a->audit.most_used.items;
    size_t at = a->audit.most_used.len - 1;
    for (; at > 0 && is_more_used(&use, &list[at - 1]); at--)
        list[at] = list[at - 1];
    list[at] = use;
    if (a->audit.most_used.len > most)
        a->audit.most_used.len = most;
}

/* ---- One relation ---- */

static void add_to_group(Auditor *a, ColumnGroupVec *groups, uint32_t entry, Str name) {
    if (groups->len == 0 || vec_last(groups).entry != entry)
        vec_push(a->out, groups, (ColumnGroup){entry});
    vec_push(a->out, &vec_last(groups).names, name);
}

/* "address.city" documents a field of the column `address`. */
static bool is_field(const AtlasEntry *entry, Str name) {
    Str outer = str_take_until(&name, '.');
    for (size_t i = 0; name.len > 0 && i < entry->columns.len; i++)
        if (str_eq_nocase(entry->columns.items[i].name, outer))
            return true;
    return false;
}

static void check_documentation(Auditor *a, uint32_t position) {
    const AtlasEntry *entry = &a->atlas->entries.items[position];
    const DocumentedColumnVec *all = &entry->resource->documented;
    /* One that is uneven has other columns for another target. */
    bool is_known = entry->is_complete && !entry->is_open &&
                    !graph_analysis(a->inquiry->graph, entry->resource)->uneven;
    for (size_t i = 0; is_known && i < all->len; i++)
        if (!atlas_entry_column(entry, all->items[i].key) && !is_field(entry, all->items[i].name))
            add_to_group(a, &a->audit.missing, position, all->items[i].name);
}

static void check_columns(Auditor *a, uint32_t position) {
    const AtlasEntry *entry = &a->atlas->entries.items[position];
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        a->audit.columns++;
        a->audit.described_columns += column->description.len > 0;
        bool is_constant = column->formulas.len > 0 && column->reads.len == 0 && entry->is_complete;
        a->audit.traced_columns += column->inputs.len > 0;
        if (column->inputs.len == 0)
            add_to_group(a, is_constant ? &a->audit.constant : &a->audit.untraced, position,
                         column->name);
    }
}

static void check_relation(Auditor *a, uint32_t position) {
    const Resource *resource = a->atlas->entries.items[position].resource;
    if (!a->is_read[position] && !resource_is_bare_query(resource))
        vec_push(a->out, &a->audit.orphans, position);
    check_documentation(a, position);
    if (is_computed(resource))
        check_columns(a, position);
    if (resource->kind != RESOURCE_MODEL)
        return;
    a->audit.models++;
    a->audit.described_models += resource->description.len > 0;
    a->audit.tested_models += a->is_tested[position];
    if (!a->is_tested[position])
        vec_push(a->out, &a->audit.untested, position);
}

Audit audit_make(Arena *out, const Inquiry *inquiry, const Atlas *atlas, size_t most_used) {
    size_t count = atlas->entries.len;
    Auditor a = {out, inquiry, atlas};
    a.counts = NEW_ARRAY(out, Count *, count);
    a.is_read = NEW_ARRAY(out, bool, count);
    a.is_tested = NEW_ARRAY(out, bool, count);
    for (size_t i = 0; i < count; i++)
        a.counts[i] = NEW_ARRAY(out, Count, atlas->entries.items[i].columns.len);
    for (uint32_t i = 0; i < count; i++)
        if (atlas->entries.items[i].resource && atlas->entries.items[i].is_listed)
            count_reader(&a, i);

    for (uint32_t i = 0; i < count; i++) {
        const AtlasEntry *entry = &atlas->entries.items[i];
        for (uint32_t j = 0; j < entry->columns.len; j++)
            rank(&a, (ColumnUse){{i, j}, a.counts[i][j].relations, a.counts[i][j].columns},
                 most_used);
        if (entry->resource && entry->is_listed && atlas_is_relation(entry))
            check_relation(&a, i);
    }
    return a.audit;
}
