#include "report/graph/page_nodes.h"

#include "base/text.h"
#include "graph/ask/subject.h"
#include "project/member.h"
#include "project/plain/plain.h"
#include "report/graph/page_members.h"

/* A few generated models can outweigh all the rest. So each kind of text has a budget, and the
 * longest of its kind are cut until they fit, though never below the shortest cut. */
enum { TEXT_BUDGET = 3 * 1024 * 1024, SHORTEST_CUT = 500, SPAN_WEIGHT = 12 };

/* Enough for a run to compress well on its own. */
enum { ENTRIES_AT_ONCE = 256 };

typedef VEC(size_t) SizeVec;

/* In bytes: of one formula, of a relation's conditions together, and of its SQL. */
typedef struct {
    size_t formula, conditions, sql;
} Limits;

typedef struct {
    const PageSubject *subject;
    const size_t *first_columns;
    Limits limits;
    Str *outlines, *details; /* for each run of entries */
} Job;

static const AtlasEntry *entry_at(const Job *job, size_t position) {
    return &job->subject->atlas->entries.items[position];
}

static int64_t column_number(const Job *job, ColumnLink link) {
    return (int64_t)(job->first_columns[link.entry] + link.column);
}

static const Analysis *analysis_of(const Job *job, const AtlasEntry *entry) {
    return entry->resource ? graph_analysis(job->subject->graph, entry->resource) : NULL;
}

static Str sql_of(const Job *job, const AtlasEntry *entry) {
    const Analysis *analysis = analysis_of(job, entry);
    bool has_sql = analysis && analysis->rendering && atlas_is_relation(entry);
    return has_sql ? str_trim(analysis->rendering->variants.items[0].sql) : (Str){0};
}

/* ---- Limits ---- */

static size_t weight_of(Str text, const AtlasSpanVec *spans) {
    return text.len + SPAN_WEIGHT * spans->len;
}

static size_t limit_for(const SizeVec *sizes) {
    for (size_t limit = TEXT_BUDGET; limit > SHORTEST_CUT; limit = limit * 3 / 4) {
        size_t total = 0;
        for (size_t i = 0; i < sizes->len; i++)
            total += sizes->items[i] < limit ? sizes->items[i] : limit;
        if (total <= TEXT_BUDGET)
            return limit;
    }
    return SHORTEST_CUT;
}

static Limits choose_limits(Arena *scratch, const Job *job) {
    SizeVec formulas = {0}, conditions = {0}, sql = {0};
    for (size_t i = 0; i < job->subject->atlas->entries.len; i++) {
        const AtlasEntry *entry = entry_at(job, i);
        for (size_t j = 0; j < entry->columns.len; j++) {
            const AtlasColumn *column = &entry->columns.items[j];
            for (size_t k = 0; k < column->formulas.len; k++) {
                const AtlasFormula *formula = &column->formulas.items[k];
                size_t weight = weight_of(formula->text, &formula->spans);
                if (weight > SHORTEST_CUT)
                    vec_push(scratch, &formulas, weight);
            }
        }
        vec_push(scratch, &conditions, 0);
        for (size_t j = 0; j < entry->conditions.len; j++)
            vec_last(&conditions) +=
                weight_of(entry->conditions.items[j].text, &entry->conditions.items[j].spans);
        vec_push(scratch, &sql, sql_of(job, entry).len);
    }
    return (Limits){limit_for(&formulas), limit_for(&conditions), limit_for(&sql)};
}

static void write_links(const Job *job, JsonWriter *json, const char *key,
                        const ColumnLinkVec *links) {
    if (links->len == 0)
        return;
    json_begin_list(json, key);
    for (size_t i = 0; i < links->len; i++)
        json_int(json, NULL, column_number(job, links->items[i]));
    json_end_list(json);
}

/* ---- Formulas ---- */

static bool is_plain_name(const Job *job, Str text, ColumnLink link) {
    const AtlasEntry *entry = entry_at(job, link.entry);
    Str column = entry->columns.items[link.column].name;
    return text.len == entry->name.len + 1 + column.len && str_starts_with(text, entry->name) &&
           str_ends_with(text, column);
}

/* [column, least precedence], then its spelling unless that is relation.column. A precedence of -1
 * says that no formula may take its place. */
static void write_span(const Job *job, JsonWriter *json, Str text, const AtlasSpan *span) {
    Str spelling = str_slice(text, span->start, span->end);
    json_begin_list(json, NULL);
    json_int(json, NULL, column_number(job, span->input));
    json_int(json, NULL, span->keeps_name ? -1 : (int64_t)span->least);
    if (!is_plain_name(job, spelling, span->input))
        json_string(json, NULL, spelling);
    json_end_list(json);
}

/* The text from `start`, split where it names a column. False if it was cut at the limit. */
static bool write_pieces(const Job *job, JsonWriter *json, Str whole, size_t start,
                         const AtlasSpanVec *spans, size_t limit) {
    size_t weight = weight_of(whole, spans);
    Str text = weight > limit ? text_prefix(whole, whole.len * limit / weight) : whole;
    json_begin_list(json, "text");
    for (size_t i = 0; i < spans->len && spans->items[i].end <= text.len; i++) {
        write_text(json, NULL, str_slice(text, start, spans->items[i].start));
        write_span(job, json, text, &spans->items[i]);
        start = spans->items[i].end;
    }
    write_text(json, NULL, str_slice(text, start, text.len));
    if (weight > limit)
        json_string(json, NULL, STR(" …"));
    json_end_list(json);
    return weight <= limit;
}

/* Most columns are such, and need no formula beside their one input. */
static bool is_plain_copy(const Job *job, const AtlasColumn *column) {
    if (column->formulas.len != 1 || column->inputs.len != 1)
        return false;
    const AtlasFormula *formula = &column->formulas.items[0];
    return formula->spans.len == 1 && is_plain_name(job, formula->text, column->inputs.items[0]);
}

static void write_formulas(const Job *job, JsonWriter *json, const AtlasEntry *entry,
                           const AtlasColumn *column) {
    json_begin_list(json, "formulas");
    for (size_t i = 0; i < column->formulas.len; i++) {
        const AtlasFormula *formula = &column->formulas.items[i];
        json_begin_object(json, NULL);
        write_text(json, "label", entry->statements.items[formula->statement].label);
        bool is_whole =
            write_pieces(job, json, formula->text, 0, &formula->spans, job->limits.formula);
        json_int(json, "binds", formula->binds);
        write_flag(json, "shortened", formula->is_shortened || !is_whole);
        write_flag(json, "cut", !is_whole);
        json_end_object(json);
    }
    json_end_list(json);
}

/* ---- Nodes ---- */

static void outline_column(const Job *job, JsonWriter *json, const AtlasColumn *column,
                           bool is_copy) {
    json_begin_object(json, NULL);
    json_string(json, "name", column->name);
    write_text(json, "type", column->type);
    if (column->known_from != KNOWN_FROM_DEFINITION)
        json_string(json, "known_from", str_from(atlas_known_from(column)));
    if (is_copy)
        json_int(json, "copies", column_number(job, column->inputs.items[0]));
    else
        write_links(job, json, "inputs", &column->inputs);
    json_end_object(json);
}

static void write_columns(const Job *job, JsonWriter *outline, JsonWriter *details,
                          const AtlasEntry *entry) {
    json_begin_list(outline, "columns");
    json_begin_list(details, "columns");
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        bool is_copy = is_plain_copy(job, column);
        outline_column(job, outline, column, is_copy);
        json_begin_object(details, NULL);
        write_text(details, "description", column->description);
        if (column->formulas.len > 0 && !is_copy)
            write_formulas(job, details, entry, column);
        json_end_object(details);
    }
    json_end_list(outline);
    json_end_list(details);
}

/* The label of the first statement that has a condition, unless all of them do. */
static Str condition_variant(const AtlasEntry *entry, size_t condition) {
    size_t having = 0;
    Str label = {0};
    for (size_t i = 0; i < entry->statements.len; i++) {
        const AtlasStatement *statement = &entry->statements.items[i];
        for (size_t j = 0; j < statement->conditions.len; j++)
            if (statement->conditions.items[j] == condition && having++ == 0)
                label = statement->label;
    }
    return having < entry->statements.len ? label : (Str){0};
}

static void write_conditions(const Job *job, JsonWriter *json, const AtlasEntry *entry) {
    size_t room = job->limits.conditions;
    bool is_whole = true;
    json_begin_list(json, "conditions");
    for (size_t i = 0; is_whole && i < entry->conditions.len; i++) {
        const AtlasCondition *condition = &entry->conditions.items[i];
        json_begin_object(json, NULL);
        json_string(json, "label", condition->label);
        if (entry->statements.len > 1)
            write_text(json, "variant", condition_variant(entry, i));
        is_whole = write_pieces(job, json, condition->text, condition->label.len + strlen(": "),
                                &condition->spans, room);
        room -= is_whole ? weight_of(condition->text, &condition->spans) : room;
        json_end_object(json);
    }
    json_end_list(json);
    write_flag(json, "conditions_cut", !is_whole);
}

static void write_relation(const Job *job, JsonWriter *outline, JsonWriter *details,
                           const AtlasEntry *entry) {
    write_flag(outline, "open", entry->is_open);
    write_columns(job, outline, details, entry);
    Arena *scratch = details->out->arena;
    const Resource *later =
        entry->resource
            ? NULL
            : plain_find_later_state(scratch, job->subject->atlas->project, entry->table_key);
    write_flag(outline, "earlier", later != NULL);
    json_string(details, "table",
                subject_table_name(scratch, later ? later->table_key : entry->table_key));
    write_flag(details, "incomplete", !entry->is_complete);
    write_positions(details, "nullable", &entry->nullable);
    if (entry->conditions.len > 0)
        write_conditions(job, details, entry);
    Str sql = sql_of(job, entry);
    write_text(details, "sql", text_prefix(sql, job->limits.sql));
    write_flag(details, "sql_cut", sql.len > job->limits.sql);
}

static void outline_resource(const Job *job, JsonWriter *json, const AtlasEntry *entry) {
    const Resource *resource = entry->resource;
    write_text(json, "materialization", resource->materialization);
    const Analysis *analysis = analysis_of(job, entry);
    Refusal problem = {resource->name, resource->problem};
    if (analysis && analysis->refusals.len > 0)
        report_json_refusals(json, &analysis->refusals);
    else if (diag_failed(&resource->problem))
        report_json_refusals(json, &(RefusalVec){&problem, 1});
}

static void detail_resource(const Job *job, JsonWriter *json, const AtlasEntry *entry) {
    const Resource *resource = entry->resource;
    write_text(json, "description", resource->description);
    if (resource->tags.len > 0 && atlas_is_relation(entry))
        json_strings(json, "tags", &resource->tags);
    if (resource->member)
        json_string(json, "repository", resource->member->name);
    const Project *project = project_of(job->subject->atlas->project, resource);
    write_flag(json, "variants",
               entry->statements.len > 1 && !project_has_statements(project, resource));
}

static const char *kind_of(const Resource *resource) {
    if (!resource)
        return "external";
    bool is_query = resource->is_task_sql && resource_is_bare_query(resource);
    return is_query ? "task_query" : report_kind_id(resource->kind);
}

static void write_node(const Job *job, JsonWriter *outline, JsonWriter *details,
                       const AtlasEntry *entry) {
    const Resource *resource = entry->resource;
    json_begin_object(outline, NULL);
    json_begin_object(details, NULL);
    json_string(outline, "id", entry->id);
    json_string(outline, "name", entry->name);
    json_string(outline, "kind", str_from(kind_of(resource)));
    write_positions(outline, "parents", &entry->parents);
    write_links(job, outline, "references", &entry->references);
    if (resource) {
        /* A model's folder gives it its colour. */
        write_place(resource->kind == RESOURCE_MODEL ? outline : details, resource->place);
        outline_resource(job, outline, entry);
        detail_resource(job, details, entry);
    }
    if (atlas_is_relation(entry))
        write_relation(job, outline, details, entry);
    json_end_object(outline);
    json_end_object(details);
}

/* Each item of the two lists has a line. */
static JsonWriter begin_item(Buf *list, size_t position) {
    buf_add(list, position == 0 ? STR("\n") : STR(",\n"));
    return (JsonWriter){list, .compact = true};
}

static void write_run(void *context, size_t run, Worker *worker) {
    const Job *job = context;
    Buf outlines = {worker->scratch}, details = {worker->scratch};
    size_t first = run * ENTRIES_AT_ONCE;
    size_t count = job->subject->atlas->entries.len;
    for (size_t i = first; i < first + ENTRIES_AT_ONCE && i < count; i++) {
        JsonWriter outline = begin_item(&outlines, i), detail = begin_item(&details, i);
        if (entry_at(job, i)->is_listed) {
            write_node(job, &outline, &detail, entry_at(job, i));
        } else {
            json_null(&outline, NULL);
            json_null(&detail, NULL);
        }
    }
    job->outlines[run] = str_copy(worker->keep, buf_str(&outlines));
    job->details[run] = str_copy(worker->keep, buf_str(&details));
}

const size_t *page_first_columns(Arena *out, const Atlas *atlas) {
    size_t *firsts = NEW_ARRAY(out, size_t, atlas->entries.len + 1);
    for (size_t i = 0; i < atlas->entries.len; i++)
        firsts[i + 1] = firsts[i] + atlas->entries.items[i].columns.len;
    return firsts;
}

void page_nodes_write(Arena *out, Pool *pool, const PageSubject *subject,
                      const size_t *first_columns, PageData *data) {
    size_t runs = (subject->atlas->entries.len + ENTRIES_AT_ONCE - 1) / ENTRIES_AT_ONCE;
    Job job = {subject, first_columns, .outlines = NEW_ARRAY(out, Str, runs),
               .details = NEW_ARRAY(out, Str, runs)};
    job.limits = choose_limits(out, &job);
    pool_for(pool, runs, write_run, &job);
    for (size_t i = 0; i < runs; i++) {
        vec_push(out, &data->outline, job.outlines[i]);
        vec_push(out, &data->details, job.details[i]);
    }
}
