#include "graph/ask/answer.h"

#include "graph/ask/resolve.h"

Subject subject_of_entry(const Inquiry *inquiry, const AtlasEntry *entry) {
    return subject_of_relation(inquiry, entry->resource, entry->table_key);
}

Subject subject_of_link(const Inquiry *inquiry, const Atlas *atlas, ColumnLink link) {
    const AtlasColumn *column = atlas_column(atlas, link);
    Subject relation = subject_of_entry(inquiry, &atlas->entries.items[link.entry]);
    SchemaColumn spelled = {column->name, column->key};
    return subject_of_column(inquiry, &relation, &(Schema){&spelled, 1, 1}, column->key);
}

static const Atlas *atlas_of(const Inquiry *inquiry, const AtlasScope *scope) {
    return atlas_make_part(inquiry->arena, inquiry->pool, inquiry->graph, scope);
}

static void add_column(Arena *arena, AtlasScope *scope, const Subject *column) {
    vec_push(arena, &scope->resources, column->resource);
    vec_push(arena, &scope->columns, (TestedColumn){column->resource, column->column});
}

/* ---- describe ---- */

Portrait answer_describe(Inquiry *inquiry, const Subject *subject) {
    Portrait portrait = {*subject};
    AtlasScope scope = {0};
    if (subject->kind == KIND_COLUMN && subject->resource)
        add_column(inquiry->arena, &scope, subject);
    else if (subject->table_key.len > 0)
        resolve_add_relation(inquiry, &scope, subject);
    if (scope.resources.len > 0)
        portrait.entry =
            atlas_find(atlas_of(inquiry, &scope), subject->resource, subject->table_key);
    if (portrait.entry && subject->kind == KIND_COLUMN)
        portrait.column = atlas_entry_column(portrait.entry, subject->column);

    portrait.above = tree_upstream(inquiry, subject, (TreeOptions){.depth = 1});
    portrait.below = tree_downstream(inquiry, subject, (TreeOptions){.depth = 1});
    if (subject->resource)
        tree_refuse(&portrait.below, subject->resource);
    portrait.refusals = portrait.below.refusals;
    return portrait;
}

/* ---- explain ---- */

Explanation answer_explain(Inquiry *inquiry, const Subject *subject) {
    Arena *arena = inquiry->arena;
    Tree tree = tree_upstream(inquiry, subject, (TreeOptions){0});
    Explanation explanation = {*subject, .formula = {subject->label}, .refusals = tree.refusals};
    explanation.derivation.is_complete = tree.refused.entries.len == 0;
    if (!subject->resource)
        return explanation;

    AtlasScope scope = {0};
    for (size_t i = 0; i < tree.nodes.len; i++)
        if (tree.nodes.items[i].subject.kind == KIND_COLUMN && tree.nodes.items[i].subject.resource)
            add_column(arena, &scope, &tree.nodes.items[i].subject);
    const Atlas *atlas = atlas_of(inquiry, &scope);
    const AtlasEntry *entry = atlas_find(atlas, subject->resource, subject->table_key);
    const AtlasColumn *column = atlas_entry_column(entry, subject->column);
    if (!column || column->formulas.len == 0)
        return explanation;

    explanation.atlas = atlas;
    explanation.column =
        (ColumnLink){(uint32_t)subject->resource->index, (uint32_t)(column - entry->columns.items)};
    explanation.formula = compose_column(arena, atlas, explanation.column, COMPOSE_BUDGET);
    explanation.derivation = compose_derivation(arena, atlas, explanation.column);
    explanation.derivation.is_complete &= tree.refused.entries.len == 0;
    return explanation;
}

/* ---- list ---- */

typedef struct {
    Inquiry *inquiry;
    unsigned kinds;
    bool *is_chosen; /* for each resource; NULL if all are */
    SubjectVec subjects;
} Lister;

static void list(Lister *l, Subject subject) {
    if (l->kinds & KIND_BIT(subject.kind))
        vec_push(l->inquiry->arena, &l->subjects, subject);
}

static void list_columns(Lister *l, const Atlas *atlas, size_t entry) {
    for (uint32_t i = 0;
         l->kinds & KIND_BIT(KIND_COLUMN) && i < atlas->entries.items[entry].columns.len; i++)
        list(l, subject_of_link(l->inquiry, atlas, (ColumnLink){(uint32_t)entry, i}));
}

const Atlas *answer_atlas(Inquiry *inquiry, const ResourceVec *resources, bool is_whole) {
    if (is_whole)
        return atlas_make(inquiry->arena, inquiry->pool, inquiry->graph);
    AtlasScope scope = {0};
    inquiry_analyse(inquiry, resources);
    for (size_t i = 0; i < resources->len; i++) {
        Subject subject = subject_of_resource(inquiry, resources->items[i]);
        if (subject_is_relation(&subject))
            resolve_add_relation(inquiry, &scope, &subject);
        else
            vec_push(inquiry->arena, &scope.resources, subject.resource);
    }
    return atlas_of(inquiry, &scope);
}

static void list_outside(Lister *l, const Atlas *atlas, const ResourceVec *resources) {
    bool *is_read = NEW_ARRAY(l->inquiry->arena, bool, atlas->entries.len);
    for (size_t i = 0; i < resources->len; i++) {
        const PositionVec *parents = &atlas->entries.items[resources->items[i]->index].parents;
        for (size_t j = 0; j < parents->len; j++)
            is_read[parents->items[j]] = true;
    }
    for (size_t i = atlas->project->resources.len; i < atlas->entries.len; i++) {
        Subject table = subject_of_entry(l->inquiry, &atlas->entries.items[i]);
        if (table.resource)
            continue;
        if (is_read[i])
            list(l, table);
        if (!l->is_chosen)
            list_columns(l, atlas, i);
    }
}

static bool has_chosen(const Lister *l, const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++)
        if (l->is_chosen[resources->items[i]->index])
            return true;
    return false;
}

static bool is_task_chosen(const Lister *l, uint32_t position) {
    const Task *task = &l->inquiry->schedule->tasks.items[position];
    return has_chosen(l, &task->runs) || has_chosen(l, &task->reads) ||
           has_chosen(l, &task->writes);
}

static bool is_other_chosen(const Lister *l, const Subject *other) {
    if (other->kind == KIND_TASK)
        return is_task_chosen(l, other->position);
    bool is_chosen = false;
    if (other->kind == KIND_DAG) {
        const PositionVec *tasks = &l->inquiry->schedule->dags.items[other->position].tasks;
        for (size_t i = 0; i < tasks->len; i++)
            is_chosen |= is_task_chosen(l, tasks->items[i]);
        return is_chosen;
    }
    const GlossaryTerm *term = &l->inquiry->glossary->terms.items[other->position];
    for (size_t i = 0; i < term->bindings.len; i++)
        is_chosen |= l->is_chosen[term->bindings.items[i].relation->index];
    return is_chosen;
}

SubjectVec answer_list(Inquiry *inquiry, const Atlas *atlas, const ResourceVec *resources,
                       bool is_whole, unsigned kinds) {
    Lister l = {inquiry, kinds};
    if (!is_whole)
        l.is_chosen = NEW_ARRAY(inquiry->arena, bool, inquiry->project->resources.len);
    for (size_t i = 0; i < resources->len; i++) {
        const Resource *resource = resources->items[i];
        if (l.is_chosen)
            l.is_chosen[resource->index] = true;
        list(&l, subject_of_resource(inquiry, resource));
        if (atlas)
            list_columns(&l, atlas, resource->index);
    }
    if (atlas)
        list_outside(&l, atlas, resources);

    SubjectVec others = {0};
    subject_add_others(inquiry, &others);
    for (size_t i = 0; i < others.len; i++)
        if (is_whole || is_other_chosen(&l, &others.items[i]))
            list(&l, others.items[i]);
    return l.subjects;
}
