#include "report/graph/page_data.h"

#include "report/graph/page_members.h"
#include "report/graph/page_nodes.h"

PageSubject page_subject_make(Arena *arena, Pool *pool, Graph *graph) {
    const Atlas *atlas = atlas_make(arena, pool, graph);
    return (PageSubject){graph, atlas, schedule_make(arena, pool, graph),
                         glossary_make(arena, pool, graph)};
}

/* ---- Tasks and terms ---- */

static void write_resources(JsonWriter *json, const char *key, const ResourceVec *resources) {
    if (resources->len == 0)
        return;
    json_begin_list(json, key);
    for (size_t i = 0; i < resources->len; i++)
        json_int(json, NULL, (int64_t)resources->items[i]->index);
    json_end_list(json);
}

static void write_schedule(JsonWriter *json, const Schedule *schedule) {
    json_begin_list(json, "dags");
    for (size_t i = 0; i < schedule->dags.len; i++) {
        const Dag *dag = &schedule->dags.items[i];
        json_begin_object(json, NULL);
        json_string(json, "id", dag->id);
        json_string(json, "name", dag->name);
        json_string(json, "orchestrator", dag->orchestrator);
        json_string(json, "noun", dag->noun);
        write_positions(json, "tasks", &dag->tasks);
        write_text(json, "description", dag->description);
        write_text(json, "timetable", dag->timetable);
        write_place(json, dag->place);
        json_end_object(json);
    }
    json_end_list(json);

    json_begin_list(json, "tasks");
    for (size_t i = 0; i < schedule->tasks.len; i++) {
        const Task *task = &schedule->tasks.items[i];
        json_begin_object(json, NULL);
        json_string(json, "id", task->id);
        json_string(json, "name", task->name);
        json_string(json, "full_name", task->full_name);
        write_text(json, "operator", task->operator);
        json_int(json, "dag", task->dag);
        write_place(json, task->place);
        write_flag(json, "incomplete", !task->is_resolved);
        write_positions(json, "precedes", &task->precedes);
        write_resources(json, "runs", &task->runs);
        write_resources(json, "reads", &task->reads);
        write_resources(json, "writes", &task->writes);
        json_end_object(json);
    }
    json_end_list(json);
}

/* What a term is bound to, as the page numbers it. */
typedef struct {
    Arena *arena;
    const Atlas *atlas;
    const size_t *first_columns;
    PositionVec relations, columns;
} Bound;

static void add_bound(Bound *bound, const AtlasEntry *entry, Str key) {
    if (!entry)
        return;
    size_t position = (size_t)(entry - bound->atlas->entries.items);
    const AtlasColumn *column = key.len > 0 ? atlas_entry_column(entry, key) : NULL;
    if (!column) {
        vec_push(bound->arena, &bound->relations, (uint32_t)position);
        return;
    }
    size_t number = bound->first_columns[position] + (size_t)(column - entry->columns.items);
    vec_push(bound->arena, &bound->columns, (uint32_t)number);
}

static void write_bindings(JsonWriter *json, const Atlas *atlas, const size_t *first_columns,
                           const GlossaryTerm *term) {
    Bound bound = {json->out->arena, atlas, first_columns};
    for (size_t i = 0; i < term->bindings.len; i++) {
        const TermBinding *binding = &term->bindings.items[i];
        add_bound(&bound, &atlas->entries.items[binding->relation->index], binding->column);
    }
    for (size_t i = 0; i < term->outside.len; i++) {
        const OutsideBinding *binding = &term->outside.items[i];
        add_bound(&bound, atlas_find(atlas, NULL, binding->table_key), binding->column);
    }
    positions_sort_unique(&bound.relations);
    write_positions(json, "relations", &bound.relations);
    write_positions(json, "columns", &bound.columns);
}

static void write_terms(JsonWriter *json, const PageSubject *subject, const size_t *first_columns) {
    const Glossary *glossary = subject->glossary;
    json_begin_list(json, "terms");
    for (size_t i = 0; i < glossary->terms.len; i++) {
        const GlossaryTerm *term = &glossary->terms.items[i];
        json_begin_object(json, NULL);
        json_string(json, "id", term->id);
        json_string(json, "name", term->name);
        write_text(json, "description", term->definition);
        write_text(json, "owner", term->owner);
        write_text(json, "status", term->status);
        write_text(json, "grain", term->grain);
        write_place(json, term->place);
        write_bindings(json, subject->atlas, first_columns, term);
        write_positions(json, "related", &term->related);
        write_positions(json, "broader", &term->broader);
        json_end_object(json);
    }
    json_end_list(json);
}

/* ---- The document ---- */

static void write_warnings(JsonWriter *json, const PageSubject *subject, const DiagVec *given) {
    const DiagVec *lists[] = {given, &subject->schedule->warnings, &subject->glossary->warnings};
    DiagVec all = {0};
    for (size_t i = 0; i < (subject->change ? 1 : COUNTOF(lists)); i++)
        for (size_t j = 0; j < lists[i]->len; j++)
            vec_push(json->out->arena, &all, lists[i]->items[j]);
    report_json_warnings(json, &all);
}

/* The heading of the report for people. */
static Str verdict_of(Arena *out, const DiffReport *report) {
    Document document = {out};
    diff_report_document(report, &document);
    const RunVec *runs = &document.sections.items[0].blocks.items[0].runs;
    Buf text = {out};
    for (size_t i = 0; i < runs->len; i++)
        buf_add(&text, runs->items[i].text);
    return buf_str(&text);
}

/* The report is that of `diff --json`, so that the page cannot disagree with it. */
static void write_change(JsonWriter *json, const DiffReport *report) {
    json_key(json, STR("change"));
    diff_report_json(report, json);
    json_string(json, "verdict", verdict_of(json->out->arena, report));
    write_flag(json, "selection", report->is_selection);

    const Diff *diff = report->diffs.items[0];
    json_begin_object(json, "former_parents");
    for (size_t i = 0; i < diff->relations.len; i++) {
        const RelationDiff *relation = &diff->relations.items[i];
        if (relation->head)
            continue;
        json_key(json, relation->base->id);
        json_begin_list(json, NULL);
        for (size_t j = 0; j < relation->base->parents.len; j++)
            json_string(json, NULL, relation->base->parents.items[j]->id);
        json_end_list(json);
    }
    json_end_object(json);
}

PageData page_data_write(Arena *out, Pool *pool, const PageSubject *subject,
                         const DiagVec *warnings) {
    const Atlas *atlas = subject->atlas;
    const size_t *first_columns = page_first_columns(out, atlas);
    Buf opening = {out};
    JsonWriter json = {&opening, .compact = true};
    report_json_begin(&json);
    json_begin_object(&json, "project");
    report_json_project(&json, atlas->project);
    json_end_object(&json);
    write_warnings(&json, subject, warnings);
    report_json_refusals(&json, &atlas->project->unreadable);
    write_schedule(&json, subject->schedule);
    write_terms(&json, subject, first_columns);
    if (subject->change)
        write_change(&json, subject->change);
    json_begin_list(&json, "nodes");

    PageData data = {0};
    vec_push(out, &data.outline, buf_str(&opening));
    vec_push(out, &data.details, STR("["));
    page_nodes_write(out, pool, subject, first_columns, &data);
    vec_push(out, &data.outline, STR("]}"));
    vec_push(out, &data.details, STR("]"));
    return data;
}

StrVec page_data_file(Arena *out, const PageData *data) {
    StrVec parts = {0};
    for (size_t i = 0; i + 1 < data->outline.len; i++)
        vec_push(out, &parts, data->outline.items[i]);
    vec_push(out, &parts, STR("], \"details\": "));
    for (size_t i = 0; i < data->details.len; i++)
        vec_push(out, &parts, data->details.items[i]);
    vec_push(out, &parts, STR("}\n"));
    return parts;
}
