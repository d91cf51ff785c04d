/* openlineage.c - a JobEvent of OpenLineage 2-0-2 for each relation that the project builds, and
 * for each task that reads or writes any. */
#include "base/json.h"
#include "graph/mention.h"
#include "report/export/export.h"

#define PRODUCER "pkg:generic/downwind@" DOWNWIND_VERSION
#define SPEC "https://openlineage.io/spec/"

/* How an input bears on an output. The first three are DIRECT, and the rest INDIRECT. */
enum { IDENTITY, TRANSFORMATION, AGGREGATION, JOIN, FILTER, GROUP_BY, SORT, WINDOW, SUBTYPES };

static const char *const subtype_names[SUBTYPES] = {
    "IDENTITY", "TRANSFORMATION", "AGGREGATION", "JOIN", "FILTER", "GROUP_BY", "SORT", "WINDOW"};

typedef unsigned SubtypeSet;

typedef struct {
    const Export *export;
    JsonWriter json;
} Writer;

/* ---- Subtypes ---- */

static SubtypeSet value_subtypes(const AtlasColumn *column, ColumnLink input) {
    unsigned plain = column->is_transformed ? TRANSFORMATION : IDENTITY;
    const unsigned by_use[] = {[USE_VALUE] = plain,
                               [USE_AGGREGATED] = AGGREGATION,
                               [USE_SORT_KEY] = SORT,
                               [USE_WINDOW_KEY] = WINDOW};
    SubtypeSet found = 0;
    for (size_t i = 0; i < column->formulas.len; i++) {
        const AtlasFormula *formula = &column->formulas.items[i];
        for (size_t j = 0; j < formula->spans.len && !formula->is_shortened; j++)
            if (link_eq(formula->spans.items[j].input, input))
                found |= 1U << by_use[formula->spans.items[j].use];
    }
    return found ? found : 1U << (column->aggregates_rows ? AGGREGATION : plain);
}

static bool has_words(Str label, const char *words) {
    return str_find(label, str_from(words)) != STR_NOT_FOUND;
}

/* A filter that is listed under a join's ON is a JOIN, and a "LEFT JOIN WHERE" is a FILTER. */
static unsigned clause_subtype(Str label) {
    if (has_words(label, "GROUP BY") || has_words(label, "DISTINCT") || has_words(label, "UNION"))
        return GROUP_BY;
    if (has_words(label, "ORDER BY"))
        return SORT;
    bool is_join = has_words(label, "JOIN") && !has_words(label, "JOIN WHERE");
    return is_join || has_words(label, "ROWS FROM") ? JOIN : FILTER;
}

static bool has_name(Str text, Str key) {
    for (Str word; (word = mention_next_word(&text)).len > 0;)
        if (str_eq(word, key))
            return true;
    return false;
}

/* No span leads to a bare name that several relations may hold, nor to what a UNION compares. */
static SubtypeSet row_subtypes(const Atlas *atlas, const AtlasEntry *entry, ColumnLink input) {
    const AtlasColumn *column = atlas_column(atlas, input);
    SubtypeSet by_span = 0, by_name = 0, by_union = 0;
    for (size_t i = 0; i < entry->conditions.len; i++) {
        const AtlasCondition *condition = &entry->conditions.items[i];
        SubtypeSet own = 1U << clause_subtype(condition->label);
        for (size_t j = 0; j < condition->spans.len; j++) {
            const AtlasSpan *span = &condition->spans.items[j];
            if (link_eq(span->input, input))
                by_span |= own | (span->use == USE_WINDOW_KEY ? 1U << WINDOW : 0);
        }
        if (!by_span && has_name(atlas_condition_body(condition), column->key))
            by_name |= own;
        if (has_words(condition->label, "UNION"))
            by_union = own;
    }
    return by_span ? by_span : by_name ? by_name : by_union ? by_union : 1U << FILTER;
}

/* ---- Facets ---- */

static void begin_facet(Writer *w, const char *key, const char *version, const char *type) {
    json_begin_object(&w->json, key);
    json_string(&w->json, "_producer", STR(PRODUCER));
    json_string(&w->json, "_schemaURL",
                str_format(w->export->inquiry->arena, SPEC "facets/%s/%s.json#/$defs/%s", version,
                           type, type));
}

static void write_dataset_name(Writer *w, Str table_key) {
    json_string(&w->json, "namespace", w->export->data_namespace);
    json_string(&w->json, "name", table_key);
}

static Str table_of(const Writer *w, const AtlasEntry *entry) {
    return entry->resource ? entry->table_key
                           : subject_of_entry(w->export->inquiry, entry).table_key;
}

static void write_input_field(Writer *w, ColumnLink input, SubtypeSet subtypes) {
    JsonWriter *json = &w->json;
    json_begin_object(json, NULL);
    write_dataset_name(w, table_of(w, &w->export->atlas->entries.items[input.entry]));
    json_string(json, "field", atlas_column(w->export->atlas, input)->name);
    json_begin_list(json, "transformations");
    for (unsigned subtype = 0; subtype < SUBTYPES; subtype++) {
        if (!(subtypes >> subtype & 1))
            continue;
        json_begin_object(json, NULL);
        json_string(json, "type", subtype <= AGGREGATION ? STR("DIRECT") : STR("INDIRECT"));
        json_string(json, "subtype", str_from(subtype_names[subtype]));
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
}

static void write_column_lineage(Writer *w, const AtlasEntry *entry) {
    JsonWriter *json = &w->json;
    Map written = {0};
    begin_facet(w, "columnLineage", "1-2-0", "ColumnLineageDatasetFacet");
    json_begin_object(json, "fields");
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        if (column->formulas.len == 0 ||
            !map_add(w->export->inquiry->arena, &written, column->name))
            continue;
        json_key(json, column->name);
        json_begin_object(json, NULL);
        json_begin_list(json, "inputFields");
        for (size_t j = 0; j < column->inputs.len; j++)
            write_input_field(w, column->inputs.items[j],
                              value_subtypes(column, column->inputs.items[j]));
        json_end_list(json);
        json_string(json, "transformationDescription", column->formulas.items[0].text);
        json_end_object(json);
    }
    json_end_object(json);
    json_begin_list(json, "dataset");
    for (size_t i = 0; i < entry->references.len; i++)
        write_input_field(w, entry->references.items[i],
                          row_subtypes(w->export->atlas, entry, entry->references.items[i]));
    json_end_list(json);
    json_end_object(json);
}

static void write_unless_empty(JsonWriter *json, const char *key, Str text) {
    if (text.len > 0)
        json_string(json, key, text);
}

static void write_schema(Writer *w, const AtlasEntry *entry) {
    JsonWriter *json = &w->json;
    begin_facet(w, "schema", "1-2-0", "SchemaDatasetFacet");
    json_begin_list(json, "fields");
    for (size_t i = 0; i < entry->columns.len; i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", entry->columns.items[i].name);
        write_unless_empty(json, "type", entry->columns.items[i].type);
        write_unless_empty(json, "description", entry->columns.items[i].description);
        json_end_object(json);
    }
    json_end_list(json);
    json_end_object(json);
}

static void write_terms(Writer *w, const AtlasEntry *entry) {
    JsonWriter *json = &w->json;
    const Glossary *glossary = w->export->inquiry->glossary;
    size_t count = 0;
    for (size_t i = 0; entry->resource && i < glossary->terms.len; i++) {
        const GlossaryTerm *term = &glossary->terms.items[i];
        for (size_t j = 0; j < term->bindings.len; j++) {
            if (term->bindings.items[j].relation != entry->resource)
                continue;
            if (count++ == 0) {
                begin_facet(w, "tags", "1-0-0", "TagsDatasetFacet");
                json_begin_list(json, "tags");
            }
            const AtlasColumn *column = atlas_entry_column(entry, term->bindings.items[j].column);
            json_begin_object(json, NULL);
            json_string(json, "key", STR("term"));
            json_string(json, "value", term->name);
            write_unless_empty(json, "field",
                               column ? column->name : term->bindings.items[j].column);
            json_end_object(json);
        }
    }
    if (count > 0) {
        json_end_list(json);
        json_end_object(json);
    }
}

static void write_dataset(Writer *w, const AtlasEntry *entry, bool with_lineage) {
    JsonWriter *json = &w->json;
    json_begin_object(json, NULL);
    write_dataset_name(w, table_of(w, entry));
    json_begin_object(json, "facets");
    if (entry->columns.len > 0)
        write_schema(w, entry);
    if (entry->resource && entry->resource->description.len > 0) {
        begin_facet(w, "documentation", "1-1-0", "DocumentationDatasetFacet");
        json_string(json, "description", entry->resource->description);
        json_end_object(json);
    }
    write_terms(w, entry);
    if (with_lineage && entry->statements.len > 0)
        write_column_lineage(w, entry);
    json_end_object(json);
    json_end_object(json);
}

/* ---- Events ---- */

static void begin_event(Writer *w, Str job, Str integration, Kind kind) {
    Arena *arena = w->export->inquiry->arena;
    JsonWriter *json = &w->json;
    *json = (JsonWriter){json->out, .compact = true};
    json_begin_object(json, NULL);
    json_string(json, "eventTime", w->export->event_time);
    json_string(json, "producer", STR(PRODUCER));
    json_string(json, "schemaURL", STR(SPEC "2-0-2/OpenLineage.json#/$defs/JobEvent"));
    json_begin_object(json, "job");
    json_string(json, "namespace", w->export->inquiry->project->name);
    json_string(json, "name", job);
    json_begin_object(json, "facets");
    begin_facet(w, "jobType", "2-0-4", "JobTypeJobFacet");
    json_string(json, "processingType", STR("BATCH"));
    json_string(json, "integration", str_upper(arena, integration));
    json_string(json, "jobType", str_upper(arena, str_from(kind_name(kind))));
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
}

static void end_event(Writer *w) {
    json_end_object(&w->json);
    buf_add_char(w->json.out, '\n');
}

static void write_relation_event(Writer *w, const Subject *node, const AtlasEntry *entry) {
    const Atlas *atlas = w->export->atlas;
    bool is_dbt = atlas->project->kind == PROJECT_DBT && node->kind != KIND_TABLE;
    begin_event(w, node->id, is_dbt ? STR("dbt") : STR("sql"), node->kind);
    json_begin_list(&w->json, "inputs");
    for (size_t i = 0; i < entry->parents.len; i++)
        if (atlas_is_relation(&atlas->entries.items[entry->parents.items[i]]))
            write_dataset(w, &atlas->entries.items[entry->parents.items[i]], false);
    json_end_list(&w->json);
    json_begin_list(&w->json, "outputs");
    write_dataset(w, entry, true);
    json_end_list(&w->json);
    end_event(w);
}

static void add_tables(Arena *out, StrVec *keys, const ResourceVec *resources) {
    for (size_t i = 0; i < resources->len; i++)
        if (resources->items[i]->table_key.len > 0 && !resource_is_bare_query(resources->items[i]))
            vec_push(out, keys, resources->items[i]->table_key);
    strvec_sort_unique(keys);
}

static void write_names(Writer *w, const char *key, const StrVec *table_keys) {
    json_begin_list(&w->json, key);
    for (size_t i = 0; i < table_keys->len; i++) {
        json_begin_object(&w->json, NULL);
        write_dataset_name(w, table_keys->items[i]);
        json_end_object(&w->json);
    }
    json_end_list(&w->json);
}

static void write_task_event(Writer *w, const Subject *node) {
    const Inquiry *inquiry = w->export->inquiry;
    const Task *task = &inquiry->schedule->tasks.items[node->position];
    StrVec inputs = {0}, outputs = {0};
    add_tables(inquiry->arena, &inputs, &task->reads);
    add_tables(inquiry->arena, &outputs, &task->writes);
    add_tables(inquiry->arena, &outputs, &task->runs);
    if (inputs.len + outputs.len == 0)
        return;
    begin_event(w, node->id, inquiry->schedule->dags.items[task->dag].orchestrator, KIND_TASK);
    write_names(w, "inputs", &inputs);
    write_names(w, "outputs", &outputs);
    end_event(w);
}

void export_openlineage(const Export *export, Buf *out) {
    Writer w = {export, {out}};
    for (size_t i = 0; i < export->nodes.len; i++) {
        const Subject *node = &export->nodes.items[i];
        bool is_built = node->kind == KIND_MODEL || node->kind == KIND_SEED ||
                        node->kind == KIND_SNAPSHOT ||
                        (node->kind == KIND_TABLE && node->resource && node->resource->has_sql);
        if (is_built && !resource_is_bare_query(node->resource))
            write_relation_event(&w, node, export_entry(export, node));
        else if (node->kind == KIND_TASK)
            write_task_event(&w, node);
    }
}
