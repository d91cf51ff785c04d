#include "report/graph/build_report.h"

void build_report_document(const BuildReport *report, Document *document) {
    Arena *arena = document->arena;
    for (size_t i = 0; i < report->graphs.len; i++) {
        const BuiltGraph *built = &report->graphs.items[i];
        const ProjectStatus *status = &report->status.projects.items[i];
        document_section(document, true);
        document_say(document, STYLE_PLAIN, "Wrote ");
        document_add(document, STYLE_NAME, built->path);
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "dialect");
        report_add_dialect(document, status->project);
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "analysed");
        status_report_add_coverage(document, status);

        Str nodes = document_count(arena, built->graph.nodes, "node");
        Str columns = document_count(arena, built->graph.columns, "column");
        Str edges = document_count(arena, built->graph.edges, "edge");
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "graph");
        document_say(document, STYLE_PLAIN, "%.*s (%.*s) and %.*s", STR_ARG(nodes),
                     STR_ARG(columns), STR_ARG(edges));
        if (built->report_path.len > 0)
            document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "report");
        document_add(document, STYLE_NAME, built->report_path);
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "page");
        document_add(document, STYLE_NAME, built->page_path);
        document_add(document, STYLE_PLAIN, STR(", which `downwind open` shows"));
    }
    report_add_warnings(document, &report->status.warnings, 1);
    report_add_refusals(document, &report->status.refusals);
}

static void write_counts(JsonWriter *json, const BuildReport *report, size_t first, size_t end) {
    size_t models = 0, analysed = 0;
    GraphCounts total = {0};
    for (size_t i = first; i < end; i++) {
        models += report->status.projects.items[i].sql_models;
        analysed += report->status.projects.items[i].analysed;
        total.nodes += report->graphs.items[i].graph.nodes;
        total.columns += report->graphs.items[i].graph.columns;
        total.edges += report->graphs.items[i].graph.edges;
    }
    json_int(json, "models", (int64_t)models);
    json_int(json, "analysed", (int64_t)analysed);
    json_int(json, "nodes", (int64_t)total.nodes);
    json_int(json, "columns", (int64_t)total.columns);
    json_int(json, "edges", (int64_t)total.edges);
}

void build_report_json(const BuildReport *report, JsonWriter *json) {
    report_json_begin(json);
    write_counts(json, report, 0, report->graphs.len);
    json_begin_list(json, "projects");
    for (size_t i = 0; i < report->graphs.len; i++) {
        json_begin_object(json, NULL);
        report_json_project(json, report->status.projects.items[i].project);
        json_string(json, "graph", report->graphs.items[i].path);
        json_string_or_null(json, "report", report->graphs.items[i].report_path);
        json_string(json, "page", report->graphs.items[i].page_path);
        write_counts(json, report, i, i + 1);
        json_end_object(json);
    }
    json_end_list(json);
    report_json_warnings(json, &report->status.warnings);
    report_json_refusals(json, &report->status.refusals);
    json_end_object(json);
}
