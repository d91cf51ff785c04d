/* build_report.h - what `build` wrote. */
#pragma once

#include "report/graph/graph_json.h"
#include "report/status/status_report.h"

typedef struct {
    Str path, report_path, page_path; /* from the current folder */
    GraphCounts graph;
} BuiltGraph;

typedef struct {
    StatusReport status;
    VEC(BuiltGraph) graphs; /* one for each of the status's projects */
} BuildReport;

void build_report_document(const BuildReport *report, Document *document);
void build_report_json(const BuildReport *report, JsonWriter *json);
