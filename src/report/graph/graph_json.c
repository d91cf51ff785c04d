/* Each node and each edge is one line, so that the file is small and suits diff and grep. Columns
 * and edges are most of it, so their lines are put together from constant pieces. */
#include "report/graph/graph_json.h"

#include <errno.h>

#include "base/file.h"
#include "graph/ask/subject.h"
#include "project/member.h"

enum { ENTRIES_AT_ONCE = 64 };

#define NEW_LINE ",\n    "

/* The items of a list. Each starts with NEW_LINE. */
typedef struct {
    Buf text;
    size_t count;
} Lines;

typedef enum { NODES, EDGES, LISTS } List;

/* One end of an edge, as JSON has it between quotes: an id, and for a column its key. */
typedef struct {
    Str id, column;
} End;

typedef struct {
    const Inquiry *inquiry;
    const Atlas *atlas;
    End **ends; /* for each entry: its own, and then those of its columns */
} Job;

typedef struct {
    const Job *job;
    Lines lists[LISTS];
    JsonWriter json; /* of the line that is being written */
} Writer;

static Str escaped(Arena *out, Str text) {
    Buf buf = {out};
    vec_reserve(out, &buf, text.len);
    json_add_escaped(&buf, text);
    return buf_str(&buf);
}

static End entry_end(const Writer *w, size_t entry) {
    return w->job->ends[entry][0];
}

static End column_end(const Writer *w, ColumnLink link) {
    return w->job->ends[link.entry][link.column + 1];
}

static Buf *begin_line(Writer *w, List list) {
    w->lists[list].count++;
    return &w->lists[list].text;
}

static void add_end(Buf *line, End end) {
    buf_add(line, end.id);
    if (end.column.len > 0) {
        buf_add_char(line, ':');
        buf_add(line, end.column);
    }
}

/* ---- Edges ---- */

/* The end of an edge's line. */
#define KIND(kind) STR("\", \"kind\": \"" kind "\"}")
#define KIND_WITH(kind, key, value) STR("\", \"kind\": \"" kind "\", \"" key "\": \"" value "\"}")

static void write_edge(Writer *w, End from, End to, Str kind) {
    Buf *line = begin_line(w, EDGES);
    buf_add(line, STR(NEW_LINE "{\"from\": \""));
    add_end(line, from);
    buf_add(line, STR("\", \"to\": \""));
    add_end(line, to);
    buf_add(line, kind);
}

static void write_feeds(Writer *w, const AtlasEntry *entry, End self) {
    for (size_t i = 0; i < entry->parents.len; i++)
        write_edge(w, entry_end(w, entry->parents.items[i]), self, KIND("feeds"));
    const Resource *builder =
        entry->resource ? inquiry_builder(w->job->inquiry, entry->resource) : NULL;
    if (builder && w->job->atlas->entries.items[builder->index].is_listed)
        write_edge(w, entry_end(w, builder->index), self, KIND("feeds"));
    for (size_t i = 0; i < entry->references.len; i++)
        write_edge(w, column_end(w, entry->references.items[i]), self,
                   KIND_WITH("feeds", "role", "reference"));
}

/* A test points to the columns that it names, and to each relation of which it names none. */
static void write_tests(Writer *w, const AtlasEntry *test, End self) {
    const ColumnLinkVec *columns = &test->references;
    for (size_t i = 0; i < columns->len; i++)
        write_edge(w, self, column_end(w, columns->items[i]), KIND("tests"));
    for (size_t i = 0, next = 0; i < test->parents.len; i++) {
        uint32_t parent = test->parents.items[i];
        while (next < columns->len && columns->items[next].entry < parent)
            next++;
        if (next == columns->len || columns->items[next].entry != parent)
            write_edge(w, self, entry_end(w, parent), KIND("tests"));
    }
}

static void write_column_edges(Writer *w, ColumnLink link) {
    const AtlasColumn *column = atlas_column(w->job->atlas, link);
    End self = column_end(w, link);
    Str derived = column->is_transformed ? KIND_WITH("derived_from", "transform", "transformed")
                                         : KIND_WITH("derived_from", "transform", "direct");
    write_edge(w, entry_end(w, link.entry), self, KIND("contains"));
    for (size_t i = 0; i < column->inputs.len; i++)
        if (!link_eq(column->inputs.items[i], link))
            write_edge(w, self, column_end(w, column->inputs.items[i]), derived);
}

/* ---- Nodes ---- */

/* Leaves its `attrs` open. */
static JsonWriter *begin_node(Writer *w, const Subject *subject) {
    JsonWriter *json = &w->json;
    *json = (JsonWriter){begin_line(w, NODES), .compact = true};
    buf_add(json->out, STR(NEW_LINE));
    json_begin_object(json, NULL);
    json_string(json, "id", subject->id);
    json_string(json, "kind", str_from(kind_name(subject->kind)));
    json_string(json, "name", subject->name);
    report_json_place(json, subject->place);
    json_string_or_null(json, "description", subject->description);
    json_begin_object(json, "attrs");
    return json;
}

static void end_node(JsonWriter *json) {
    json_end_object(json);
    json_end_object(json);
}

static void write_positions(JsonWriter *json, const char *key, const PositionVec *positions) {
    json_begin_list(json, key);
    for (size_t i = 0; i < positions->len; i++)
        json_int(json, NULL, positions->items[i]);
    json_end_list(json);
}

static void write_ids(Writer *w, const char *key, const PositionVec *entries) {
    json_begin_list(&w->json, key);
    for (size_t i = 0; i < entries->len; i++)
        json_string(&w->json, NULL, w->job->atlas->entries.items[entries->items[i]].id);
    json_end_list(&w->json);
}

static void write_statements(Writer *w, const AtlasEntry *entry) {
    JsonWriter *json = &w->json;
    json_begin_list(json, "conditions");
    for (size_t i = 0; i < entry->conditions.len; i++)
        json_string(json, NULL, entry->conditions.items[i].text);
    json_end_list(json);
    write_ids(w, "nullable", &entry->nullable);
    write_ids(w, "read_before", &entry->read_before);
    write_ids(w, "star_reads", &entry->star_reads);
    json_begin_list(json, "statements");
    for (size_t i = 0; i < entry->statements.len; i++) {
        const AtlasStatement *statement = &entry->statements.items[i];
        json_begin_object(json, NULL);
        json_string_or_null(json, "label", statement->label);
        report_json_place(json, statement->place);
        write_positions(json, "conditions", &statement->conditions);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_entry_node(Writer *w, const AtlasEntry *entry) {
    const Resource *resource = entry->resource;
    Subject subject = {kind_of_resource(resource), entry->id, entry->name};
    subject.place = resource ? resource->place : (Place){0};
    subject.description = resource ? resource->description : (Str){0};
    JsonWriter *json = begin_node(w, &subject);
    if (resource) {
        json_string_or_null(json, "package", resource->package);
        json_strings(json, "tags", &resource->tags);
        json_string_or_null(json, "properties_path", resource->properties_path);
        if (resource->member)
            json_string(json, "repository", resource->member->name);
        if (subject.kind == KIND_TEST)
            json_string(json, "test_type",
                        resource->kind == RESOURCE_DATA_TEST ? STR("data") : STR("unit"));
    }
    if (atlas_is_relation(entry)) {
        json_string(json, "table", entry->table_key);
        json_string_or_null(json, "materialization",
                            resource ? resource->materialization : (Str){0});
        json_bool(json, "external", !resource);
        json_bool(json, "open", entry->is_open);
        json_bool(json, "complete", entry->is_complete);
    }
    if (entry->statements.len > 0)
        write_statements(w, entry);
    end_node(json);
}

/* `opening` ends where the value starts. */
static void add_member(Buf *line, Str opening, Str value) {
    buf_add(line, opening);
    if (value.len == 0) {
        buf_add(line, STR("null"));
        return;
    }
    buf_add_char(line, '"');
    json_add_escaped(line, value);
    buf_add_char(line, '"');
}

static void write_value(Buf *line, const AtlasColumn *column) {
    JsonWriter json = {line, .compact = true, .depth = 1, .has_items = true};
    add_member(line, STR(", \"formula\": "), column->formulas.items[0].text);
    if (column->formulas.len > 1) {
        json_begin_list(&json, "formulas");
        for (size_t i = 0; i < column->formulas.len; i++) {
            json_begin_object(&json, NULL);
            json_int(&json, "statement", column->formulas.items[i].statement);
            json_string(&json, "formula", column->formulas.items[i].text);
            json_end_object(&json);
        }
        json_end_list(&json);
    }
    write_positions(&json, "row_conditions", &column->row_conditions);
    if (column->row_reading.len > 0)
        add_member(line, STR(", \"row_reading\": "), column->row_reading);
    if (column->aggregates_rows)
        json_bool(&json, "aggregates_rows", true);
}

static void write_column_node(Writer *w, ColumnLink link) {
    const AtlasColumn *column = atlas_column(w->job->atlas, link);
    Buf *line = begin_line(w, NODES);
    buf_add(line, STR(NEW_LINE "{\"id\": \""));
    add_end(line, column_end(w, link));
    buf_add(line, STR("\", \"kind\": \"column\", \"name\": \""));
    json_add_escaped(line, column->name);
    buf_add(line, STR("\", \"relation\": \""));
    add_end(line, entry_end(w, link.entry));
    add_member(line, STR("\", \"type\": "), column->type);
    add_member(line, STR(", \"description\": "), column->description);
    buf_add(line, STR(", \"attrs\": {\"known_from\": \""));
    buf_add_c(line, atlas_known_from(column));
    buf_add_char(line, '"');
    if (column->formulas.len > 0)
        write_value(line, column);
    buf_add(line, STR("}}"));
}

static void write_entry_nodes(Writer *w, uint32_t position) {
    const AtlasEntry *entry = &w->job->atlas->entries.items[position];
    write_entry_node(w, entry);
    for (uint32_t i = 0; i < entry->columns.len; i++)
        write_column_node(w, (ColumnLink){position, i});
}

static void write_entry_edges(Writer *w, uint32_t position) {
    const AtlasEntry *entry = &w->job->atlas->entries.items[position];
    if (kind_of_resource(entry->resource) == KIND_TEST)
        write_tests(w, entry, entry_end(w, position));
    else
        write_feeds(w, entry, entry_end(w, position));
    for (uint32_t i = 0; i < entry->columns.len; i++)
        write_column_edges(w, (ColumnLink){position, i});
}

/* ---- DAGs, tasks and terms ---- */

static End end_of(const Writer *w, Str id) {
    return (End){escaped(w->job->inquiry->arena, id)};
}

static void write_dag(Writer *w, const Subject *subject) {
    const Schedule *schedule = w->job->inquiry->schedule;
    const Dag *dag = &schedule->dags.items[subject->position];
    JsonWriter *json = begin_node(w, subject);
    json_string(json, "orchestrator", dag->orchestrator);
    json_string(json, "dag_type", dag->noun);
    json_string_or_null(json, "schedule", dag->timetable);
    end_node(json);
    for (size_t i = 0; i < dag->tasks.len; i++)
        write_edge(w, end_of(w, dag->id), end_of(w, schedule->tasks.items[dag->tasks.items[i]].id),
                   KIND("runs"));
}

static void write_task_edges(Writer *w, End task, const ResourceVec *resources, TaskRole role) {
    for (size_t i = 0; i < resources->len; i++) {
        if (!w->job->atlas->entries.items[resources->items[i]->index].is_listed)
            continue;
        End other = entry_end(w, resources->items[i]->index);
        if (role == TASK_READS)
            write_edge(w, other, task, KIND("feeds"));
        else
            write_edge(w, task, other, role == TASK_RUNS ? KIND("runs") : KIND("feeds"));
    }
}

static void write_task(Writer *w, const Subject *subject) {
    const Schedule *schedule = w->job->inquiry->schedule;
    const Task *task = &schedule->tasks.items[subject->position];
    JsonWriter *json = begin_node(w, subject);
    json_string(json, "dag", schedule->dags.items[task->dag].id);
    json_string_or_null(json, "operator", task->operator);
    json_bool(json, "resolved", task->is_resolved);
    end_node(json);
    End self = end_of(w, task->id);
    for (size_t i = 0; i < task->precedes.len; i++)
        if (task->precedes.items[i] != subject->position)
            write_edge(w, self, end_of(w, schedule->tasks.items[task->precedes.items[i]].id),
                       KIND("precedes"));
    write_task_edges(w, self, &task->runs, TASK_RUNS);
    write_task_edges(w, self, &task->reads, TASK_READS);
    write_task_edges(w, self, &task->writes, TASK_WRITES);
}

/* A term may name a column of an open relation that nothing else does. That has no node, so its
 * relation stands for it. */
static void write_bindings(Writer *w, const Subject *term) {
    const Job *job = w->job;
    SubjectVec bound = subject_bindings(job->inquiry, term->position);
    Map written = {0};
    for (size_t i = 0; i < bound.len; i++) {
        const Subject *subject = &bound.items[i];
        const AtlasEntry *entry = atlas_find(job->atlas, subject->resource, subject->table_key);
        if (!entry || !entry->is_listed)
            continue;
        Str id = atlas_entry_column(entry, subject->column) ? subject->id : entry->id;
        if (map_add(job->inquiry->arena, &written, id))
            write_edge(w, end_of(w, term->id), end_of(w, id), KIND("defines"));
    }
}

static void write_term(Writer *w, const Subject *subject) {
    const Glossary *glossary = w->job->inquiry->glossary;
    const GlossaryTerm *term = &glossary->terms.items[subject->position];
    JsonWriter *json = begin_node(w, subject);
    json_string_or_null(json, "owner", term->owner);
    json_string_or_null(json, "status", term->status);
    json_string_or_null(json, "approved", term->approved);
    json_string_or_null(json, "grain", term->grain);
    json_strings(json, "synonyms", &term->written->synonyms);
    end_node(json);
    write_bindings(w, subject);

    bool *is_linked = NEW_ARRAY(w->job->inquiry->arena, bool, glossary->terms.len);
    is_linked[subject->position] = true;
    for (size_t i = 0; i < term->broader.len + term->related.len; i++) {
        bool is_broader = i < term->broader.len;
        uint32_t other =
            is_broader ? term->broader.items[i] : term->related.items[i - term->broader.len];
        if (!is_linked[other])
            write_edge(w, end_of(w, term->id), end_of(w, glossary->terms.items[other].id),
                       is_broader ? KIND_WITH("relates_to", "role", "broader")
                                  : KIND("relates_to"));
        is_linked[other] = true;
    }
}

static void write_others(Writer *w) {
    SubjectVec others = {0};
    subject_add_others(w->job->inquiry, &others);
    for (size_t i = 0; i < others.len; i++) {
        const Subject *subject = &others.items[i];
        if (subject->kind == KIND_DAG)
            write_dag(w, subject);
        else if (subject->kind == KIND_TASK)
            write_task(w, subject);
        else
            write_term(w, subject);
    }
}

/* ---- The document ---- */

static void escape_ids(void *context, size_t index, Worker *worker) {
    const Job *job = context;
    const AtlasEntry *entry = &job->atlas->entries.items[index];
    End *ends = NEW_ARRAY(worker->keep, End, entry->columns.len + 1);
    ends[0].id = escaped(worker->keep, entry->id);
    for (size_t i = 0; i < entry->columns.len; i++)
        ends[i + 1] = (End){ends[0].id, escaped(worker->keep, entry->columns.items[i].key)};
    job->ends[index] = ends;
}

/* The file, while one of its lists is written. Runs of entries are formatted side by side, and
 * each then waits for its turn at the file. */
typedef struct {
    const BuiltProject *built;
    Job job;
    int descriptor;
    int failure; /* the errno of the first write that failed */
    List list;
    size_t counts[LISTS];
    Once *turns; /* one for each run; it has ended once the run is in the file */
} Output;

static void put(Output *output, Str text) {
    if (output->failure == 0 && !file_write_all(output->descriptor, text))
        output->failure = errno;
}

static void put_lines(Output *output, const Lines *lines) {
    size_t comma = output->counts[output->list] == 0 ? 1 : 0;
    put(output, str_slice(buf_str(&lines->text), comma, lines->text.len));
    output->counts[output->list] += lines->count;
}

static void put_run(void *context, size_t run, Worker *worker) {
    Output *output = context;
    const Atlas *atlas = output->job.atlas;
    Writer w = {&output->job, {{{worker->scratch}}, {{worker->scratch}}}};
    size_t first = run * ENTRIES_AT_ONCE;
    for (size_t i = first; i < first + ENTRIES_AT_ONCE && i < atlas->entries.len; i++)
        if (atlas->entries.items[i].is_listed)
            (output->list == NODES ? write_entry_nodes : write_entry_edges)(&w, (uint32_t)i);
    if (run > 0)
        once_begin(&output->turns[run - 1]); /* it has begun, so this only waits */
    put_lines(output, &w.lists[output->list]);
    once_end(&output->turns[run]);
}

static void put_list(Output *output, List list, const Writer *others) {
    const Inquiry *inquiry = output->job.inquiry;
    size_t runs = (output->job.atlas->entries.len + ENTRIES_AT_ONCE - 1) / ENTRIES_AT_ONCE;
    output->list = list;
    output->turns = NEW_ARRAY(inquiry->arena, Once, runs);
    for (size_t i = 0; i < runs; i++)
        once_begin(&output->turns[i]);
    put(output, list == NODES ? STR(",\n  \"nodes\": [") : STR(",\n  \"edges\": ["));
    pool_for_singly(inquiry->pool, runs, put_run, output);
    put_lines(output, &others->lists[list]);
    put(output, output->counts[list] > 0 ? STR("\n  ]") : STR("]"));
}

static bool put_document(void *context, int descriptor) {
    Output *output = context;
    const BuiltProject *built = output->built;
    Arena *arena = built->inquiry->arena;
    output->descriptor = descriptor;

    Buf opening = {arena};
    JsonWriter json = {&opening};
    report_json_begin(&json);
    json_begin_object(&json, "project");
    report_json_project(&json, built->atlas->project);
    json_end_object(&json);
    report_json_warnings(&json, &built->warnings);
    report_json_refusals(&json, &built->refusals);
    put(output, buf_str(&opening));

    Writer others = {&output->job, {{{arena}}, {{arena}}}};
    write_others(&others);
    put_list(output, NODES, &others);
    put_list(output, EDGES, &others);
    put(output, STR("\n}\n"));
    errno = output->failure;
    return output->failure == 0;
}

bool graph_json_write(const BuiltProject *built, Str path, GraphCounts *counts, Diag *error) {
    const Atlas *atlas = built->atlas;
    Arena *arena = built->inquiry->arena;
    Output output = {built, {built->inquiry, atlas, NEW_ARRAY(arena, End *, atlas->entries.len)}};
    pool_for(built->inquiry->pool, atlas->entries.len, escape_ids, &output.job);
    if (!file_write_with(arena, path, put_document, &output, error))
        return false;
    *counts = (GraphCounts){.nodes = output.counts[NODES], .edges = output.counts[EDGES]};
    for (size_t i = 0; i < atlas->entries.len; i++)
        counts->columns += atlas->entries.items[i].columns.len;
    return true;
}
