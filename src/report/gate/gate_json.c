/* gate_json.c - `check --json` and `gate --json`. docs/check.md lists the fields. */
#include "report/gate/gate_report.h"

static const char *const severities[] = {
    [SEVERITY_NOTE] = "note",
    [SEVERITY_WARNING] = "warning",
    [SEVERITY_DESTRUCTIVE] = "destructive",
};

static const char *const evidences[] = {
    [EVIDENCE_EXACT] = "exact",
    [EVIDENCE_CONSERVATIVE] = "conservative",
    [EVIDENCE_UNKNOWN] = "unknown",
};

static const char *const decisions[] = {
    [DECISION_PASS] = "pass",
    [DECISION_REVIEW] = "review",
    [DECISION_BLOCK] = "block",
};

static void write_finding(JsonWriter *json, const Gate *gate, const Finding *finding) {
    json_begin_object(json, NULL);
    json_string(json, "rule", str_from(finding->rule));
    json_string(json, "severity", str_from(severities[finding->severity]));
    json_string(json, "evidence", str_from(evidences[finding->evidence]));
    json_string_or_null(json, "node", finding->node);
    json_string_or_null(json, "id", finding->id);
    json_string_or_null(json, "column", finding->column);
    report_json_place(json, finding->place);
    json_string(json, "message", finding->message);
    json_string_or_null(json, "fix", finding->fix);
    json_string_or_null(json, "cause", finding->cause);
    json_strings(json, "steps", &finding->steps);
    json_string_or_null(json, "owner", finding->owner);
    json_string(json, "decision", str_from(decisions[gate_weigh(gate, finding)]));
    json_string_or_null(json, "fingerprint", finding->fingerprint);
    json_bool(json, "waived", finding->waiver.len > 0);
    json_string_or_null(json, "waiver_reason", finding->waiver);
    json_end_object(json);
}

static void write_model(JsonWriter *json, const ModelCheck *model) {
    json_begin_object(json, NULL);
    report_json_resource(json, model->resource);
    json_string(json, "status",
                model->is_changed ? diff_report_status(model->status) : STR("affected"));
    json_string_or_null(json, "materialized", model->resource->materialization);
    json_string_or_null(json, "on_schema_change", model->mode);
    json_string(json, "safety", str_from(gate_report_safety(model->safety)));
    json_begin_list(json, "operations");
    for (size_t i = 0; i < model->operations.len; i++) {
        const Operation *operation = &model->operations.items[i];
        json_string(json, NULL,
                    str_format(json->out->arena, "%s%s%.*s", operation->verb,
                               operation->object.len > 0 ? " " : "", STR_ARG(operation->object)));
    }
    json_end_list(json);
    json_end_object(json);
}

static void write_models(JsonWriter *json, const ModelCheckVec *models) {
    Arena *arena = json->out->arena;
    StrVec refreshed = {0}, unchecked = {0};
    json_begin_list(json, "models");
    for (size_t i = 0; i < models->len; i++) {
        const ModelCheck *model = &models->items[i];
        write_model(json, model);
        if (model->needs_full_refresh)
            vec_push(arena, &refreshed, model->resource->name);
        if (model->safety == SAFETY_UNCHECKED)
            vec_push(arena, &unchecked, model->resource->name);
    }
    json_end_list(json);
    json_strings(json, "full_refresh", &refreshed);
    json_strings(json, "unchecked", &unchecked);
}

static void write_waivers(JsonWriter *json, const WaiverVec *waivers) {
    json_begin_list(json, "waivers");
    for (size_t i = 0; i < waivers->len; i++) {
        const Waiver *waiver = &waivers->items[i];
        json_begin_object(json, NULL);
        json_string(json, "fingerprint", waiver->fingerprint);
        json_string(json, "reason", waiver->reason);
        report_json_place(json, waiver->place);
        json_bool(json, "new", waiver->is_new);
        json_bool(json, "used", waiver->is_used);
        json_end_object(json);
    }
    json_end_list(json);
}

static void write_notifications(JsonWriter *json, const Gate *gate) {
    json_begin_list(json, "notifications");
    for (size_t i = 0; i < gate->notifications.len; i++) {
        const Notification *notification = &gate->notifications.items[i];
        json_begin_object(json, NULL);
        json_string(json, "to", notification->to);
        json_string(json, "rule", notification->rule);
        json_strings(json, "nodes", &notification->nodes);
        json_end_object(json);
    }
    json_end_list(json);
}

void gate_report_json(const GateReport *report, JsonWriter *json) {
    const Gate *gate = &report->gate;
    report_json_begin(json);
    json_string(json, "verdict", str_from(gate_report_safety((Safety)gate->verdict)));
    json_string(json, "decision", str_from(decisions[gate->decision]));
    json_int(json, "exit_code", gate->exit_code);
    diff_report_json_head(&report->diff, json);
    json_begin_list(json, "findings");
    for (size_t i = 0; i < gate->findings.len; i++)
        write_finding(json, gate, &gate->findings.items[i]);
    json_end_list(json);
    write_models(json, &gate->models);
    diff_report_json_broken(&report->diff, json);
    if (gate->is_gate) {
        diff_report_json_rebuild(&report->diff, json);
        write_notifications(json, gate);
    }
    write_waivers(json, &gate->waivers);
    report_json_warnings(json, &report->diff.warnings);
    report_json_refusals(json, &gate->refusals);
    json_end_object(json);
}
