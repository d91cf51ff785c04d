/* describe.c - a relation as a resource: its parents, its variants and what they leave unsaid. */
#include "base/buf.h"
#include "base/data.h"
#include "project/plain/relations.h"

/* ---- Config ---- */

typedef struct {
    Buf statements, constraints, options, assumed;
} Facts;

static void add_fact(Buf *list, Str fact) {
    if (list->len > 0 && fact.len > 0)
        buf_add_c(list, "; ");
    buf_add(list, fact);
}

static void set_fact(DataMapBuilder *config, Str key, Str text) {
    if (text.len > 0)
        data_map_set(config, key, data_string(config->arena, text));
}

static void note_if_early(Arena *out, StrVec *early, const Event *event, const Link *link) {
    if (link->relation && link->relation != event->relation && link->changes_ahead > 0)
        vec_push(out, early,
                 str_format(out, " before the last %zu of %.*s", link->changes_ahead,
                            STR_ARG(link->relation->resource.table_key)));
}

static void add_reads(Arena *out, Facts *facts, const Event *event) {
    StrVec early = {0};
    for (size_t i = 0; i < event->step->like.len; i++)
        note_if_early(out, &early, event, &event->like[i]);
    for (size_t i = 0; i < event->behind_views.len; i++)
        note_if_early(out, &early, event, &event->behind_views.items[i]);
    for (size_t i = 0; i < event->step->reads.len; i++) {
        const Link *link = &event->reads[i];
        if (!link->relation || link->relation == event->relation)
            continue;
        note_if_early(out, &early, event, link);
        Str key = link->relation->resource.table_key;
        if (link->assumed) {
            Str written = strvec_join(out, &event->step->reads.items[i].keys, STR("."));
            add_fact(&facts->assumed,
                     str_format(out, "%.*s is %.*s", STR_ARG(written), STR_ARG(key)));
        }
    }
    strvec_sort_unique(&early);
    buf_add(&facts->statements, strvec_join(out, &early, STR(",")));
}

static const Data *make_config(Arena *out, const Relation *relation) {
    Facts facts = {{out}, {out}, {out}, {out}};
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const Step *step = event->step;
        /* Dropping a relation just before making it is what OR REPLACE does. */
        const Event *next = i + 1 < relation->events.len ? relation->events.items[i + 1] : NULL;
        if (step->kind == STEP_DROP && step->options.len == 0 && next == event + 1 &&
            step_creates(next->step) && next->step->manner.len == 0)
            continue;
        add_fact(&facts.statements, step->verb);
        if (step->manner.len > 0)
            buf_printf(&facts.statements, " (%.*s)", STR_ARG(step->manner));
        for (size_t l = 0; l < step->like.len; l++)
            buf_printf(&facts.statements, " like %.*s",
                       STR_ARG(strvec_join(out, &step->like.items[l].keys, STR("."))));
        add_reads(out, &facts, event);
        add_fact(&facts.constraints, step->constraints);
        if (step->options.len > 0)
            add_fact(&facts.options, str_format(out, "%zu: %.*s", i + 1, STR_ARG(step->options)));
    }

    Str statements = buf_str(&facts.statements);
    if (str_is(statements, "CREATE AS") || str_is(statements, "CREATE"))
        statements = (Str){0};
    DataMapBuilder config = {out};
    set_fact(&config, STR("statements"), statements);
    set_fact(&config, STR("constraints"), buf_str(&facts.constraints));
    set_fact(&config, STR("options"), buf_str(&facts.options));
    set_fact(&config, STR("assumed"), buf_str(&facts.assumed));
    if (relation->feeders.len > 0)
        set_fact(&config, STR("also fed by"),
                 str_format(out, "%.*s and all above, at version %016llx",
                            STR_ARG(relation->feeders.items[0]->resource.name),
                            (unsigned long long)relation_hash_feeders(relation).low));
    return data_map_finish(&config, 0);
}

/* ---- The resource ---- */

static void add_parents(Arena *out, Resource *resource, const Event *event) {
    const Step *step = event->step;
    for (size_t i = 0; i < step->reads.len; i++) {
        const Relation *read = event->reads[i].relation;
        if (read && diag_failed(&read->clash)) {
            resource->problem = read->clash;
            resource->problem.place = (Place){event->file->path, step->line};
        } else if (read && !event->reads[i].is_cut) {
            vec_push(out, &resource->parents, &read->resource);
        }
    }
}

static void warn_of_twin(Arena *out, Project *project, const Event *first, const Event *again) {
    Diag warning = {0};
    diag_set(out, &warning, (Place){again->file->path, again->step->line},
             "'%.*s' is also created in %.*s:%u", STR_ARG(again->relation->resource.name),
             STR_ARG(first->file->path), first->step->line);
    diag_hint(out, &warning, "Either may be the one that runs, so a change to either counts.");
    vec_push(out, &project->warnings, warning);
}

void relation_describe(Arena *out, Project *project, Relation *relation) {
    Resource *resource = &relation->resource;
    const Event *creation = NULL;
    bool is_model = false;
    resource->is_task_sql = true;
    resource->materialization = STR("table");
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const Step *step = event->step;
        bool is_own = event->file->task_label.len == 0;
        resource->is_task_sql &= !is_own;
        resource->has_sql |= step_has_query(step);
        is_model |= is_own && step_has_query(step);
        resource->source = hash_mix_str(resource->source, step->sql);
        add_parents(out, resource, event);
        if (!step_creates(step))
            continue;
        if (creation && creation->file != event->file && is_own)
            warn_of_twin(out, project, creation, event);
        if (!creation)
            resource->materialization = step->materialization;
        creation = event;
    }
    resource->kind = is_model ? RESOURCE_MODEL : RESOURCE_TABLE;
    for (size_t i = 0; i < relation->feeders.len; i++)
        vec_push(out, &resource->feeders, relation->feeders.items[i]->resource.table_key);
    resource->written = resource->source;
    resource->package = project->name;
    vec_push(out, &resource->fqn, project->name);
    vec_push(out, &resource->fqn, resource->name);
    resource->config = make_config(out, relation);
    resource->content = data_hash(resource->config);
    resource->reader = relation;
}

/* ---- Variants ---- */

typedef struct {
    uint32_t at;
    const Link *link;
} Insertion;

static int compare_insertions(const void *a, const void *b) {
    uint32_t left = ((const Insertion *)a)->at, right = ((const Insertion *)b)->at;
    return (left > right) - (left < right);
}

/* A key is lower case exactly where its name could be written bare. */
static void add_schema(Buf *sql, const Dialect *dialect, Str key) {
    bool is_bare = !ascii_is_digit(key.ptr[0]);
    for (size_t i = 0; i < key.len; i++)
        is_bare &= (key.ptr[i] >= 'a' && key.ptr[i] <= 'z') || ascii_is_digit(key.ptr[i]) ||
                   key.ptr[i] == '_';
    if (is_bare || key.ptr[0] == dialect->quote)
        buf_printf(sql, "%.*s.", STR_ARG(key));
    else
        buf_printf(sql, "%c%.*s%c.", dialect->quote, STR_ARG(key), dialect->quote);
}

/* The statement with a schema before each name whose meaning depends on its file. */
static Str qualified_sql(Arena *out, const Dialect *dialect, const Event *event) {
    const Step *step = event->step;
    VEC(Insertion) insertions = {0};
    if (event->target.schema.len > 0)
        vec_push(out, &insertions, (Insertion){step->target.at, &event->target});
    for (size_t i = 0; i < step->reads.len; i++)
        if (event->reads[i].schema.len > 0 || event->reads[i].is_cut)
            vec_push(out, &insertions, (Insertion){step->reads.items[i].at, &event->reads[i]});
    if (insertions.len == 0 || diag_failed(&step->error))
        return step->sql;

    vec_sort(&insertions, compare_insertions);
    Buf sql = {out};
    size_t copied = 0;
    for (size_t i = 0; i < insertions.len; i++) {
        size_t at = insertions.items[i].at - step->offset;
        if (at >= step->sql.len || at == copied)
            continue;
        buf_add(&sql, str_slice(step->sql, copied, at));
        const Link *link = insertions.items[i].link;
        if (link->is_cut)
            add_schema(&sql, dialect, STR(EARLIER_SCHEMA));
        if (link->schema.len > 0)
            add_schema(&sql, dialect, link->schema);
        copied = at;
    }
    buf_add(&sql, str_slice(step->sql, copied, step->sql.len));
    return buf_str(&sql);
}

static Variant make_variant(Arena *out, const Dialect *dialect, const Event *event, Str label) {
    const Step *step = event->step;
    Variant variant = {.label = label, .path = event->file->path, .error = step->error};
    variant.error.place.path = variant.path;
    variant.sql = qualified_sql(out, dialect, event);
    variant.line_count = 1;
    for (size_t i = 0; i < variant.sql.len; i++)
        variant.line_count += variant.sql.ptr[i] == '\n';
    uint32_t *lines = NEW_ARRAY(out, uint32_t, variant.line_count);
    for (size_t i = 0; i < variant.line_count; i++)
        lines[i] = step->line + (uint32_t)i;
    variant.lines = lines;
    return variant;
}

/* Counted by verb, so that one more statement renumbers only its like. */
static Str next_label(Arena *out, Map *counts, const Step *step) {
    Str verb = step->kind == STEP_WRITE ? step->verb : STR("CREATE");
    MapEntry *entry = map_entry(out, counts, verb);
    if (!entry->value)
        entry->value = NEW(out, size_t);
    size_t count = ++*(size_t *)entry->value;
    if (count > 1)
        return str_format(out, "%.*s %zu", STR_ARG(verb), count);
    return step->kind == STEP_WRITE ? verb : (Str){0};
}

const Rendering *relation_render(Arena *out, const Project *project, const Relation *relation) {
    Rendering *rendering = NEW(out, Rendering);
    Map counts = {0};
    for (size_t i = 0; i < relation->events.len; i++) {
        const Event *event = relation->events.items[i];
        const Step *step = event->step;
        if (!step_has_query(step))
            continue;
        Str label = next_label(out, &counts, step);
        vec_push(out, &rendering->variants, make_variant(out, project->dialect, event, label));
        rendering->recipe = hash_mix(rendering->recipe, step->hash);
        for (size_t r = 0; r < step->reads.len; r++)
            rendering->recipe = hash_mix_str(rendering->recipe, event->reads[r].schema);
        if (step->placeholder.len > 0 && !diag_failed(&rendering->approximate))
            diag_set(out, &rendering->approximate, (Place){event->file->path, step->line},
                     "%.*s is filled in only when the statement runs", STR_ARG(step->placeholder));
    }
    return rendering;
}
