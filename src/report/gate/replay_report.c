#include "report/gate/replay_report.h"

#include "report/common.h"

enum { COMMITS_SHOWN = 5 };

static size_t count_for(const RuleReplay *rule, const char *action) {
    return str_is(str_from(rule->action), action) ? rule->commits.len : 0;
}

static void add_rule(Document *document, const RuleReplay *rule) {
    Arena *arena = document->arena;
    const char *verb = count_for(rule, "block") ? "would have blocked"
                       : rule->action           ? "would have warned on"
                                                : "would have applied to";
    Str commits = document_count(arena, rule->commits.len, "commit");
    Str changes = document_count(arena, rule->changes, "change");
    document_section(document, false);
    document_add(document, STYLE_NAME, rule->id);
    if (rule->commits.len == 0) {
        document_say(document, STYLE_FAINT, " never fired");
        return;
    }
    document_say(document, STYLE_PLAIN, " %s %.*s", verb, STR_ARG(commits));
    document_say(document, STYLE_FAINT, "  (for %.*s)", STR_ARG(changes));
    for (size_t i = 0; i < rule->commits.len && i < COMMITS_SHOWN; i++) {
        document_block(document, BLOCK_ITEM);
        document_add(document, STYLE_NAME,
                     str_slice(rule->commits.items[i]->id, 0, REPORT_SHORT_ID));
        document_say(document, STYLE_PLAIN, " %.*s", STR_ARG(rule->commits.items[i]->subject));
    }
    report_add_rest(document, rule->commits.len, COMMITS_SHOWN);
    if (rule->only_on_unknown > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "unknown");
        document_say(document, STYLE_PLAIN,
                     "On %zu of them it fired only because its condition could not be ruled out.",
                     rule->only_on_unknown);
    }
}

void replay_report_document(const ReplayReport *report, Document *document) {
    Str commits = document_count(document->arena, report->replayed, "commit");
    document_section(document, true);
    document_say(document, STYLE_PLAIN, "The policy would have blocked %zu of %.*s",
                 report->blocked, STR_ARG(commits));
    document_block(document, BLOCK_PARAGRAPH);
    document_say(document, STYLE_PLAIN, "Applied ");
    document_add(document, STYLE_NAME, report->policy_path);
    document_say(document, STYLE_PLAIN, " to each commit against its parent, without waivers.");
    if (report->with_refusals > 0)
        document_say(document, STYLE_PLAIN, " In %zu, something was not understood.",
                     report->with_refusals);
    report_add_warnings(document, &report->warnings, 1);
    for (size_t i = 0; i < report->rules.len; i++)
        add_rule(document, &report->rules.items[i]);
    report_add_refusals(document, &report->refusals);
}

static void write_rule(JsonWriter *json, const RuleReplay *rule) {
    json_begin_object(json, NULL);
    json_string(json, "id", rule->id);
    json_string_or_null(json, "action", str_from(rule->action));
    json_int(json, "blocked", (int64_t)count_for(rule, "block"));
    json_int(json, "warned", (int64_t)count_for(rule, "warn"));
    json_int(json, "fired", (int64_t)rule->commits.len);
    json_int(json, "only_on_unknown", (int64_t)rule->only_on_unknown);
    json_int(json, "changes", (int64_t)rule->changes);
    json_begin_list(json, "commits");
    for (size_t i = 0; i < rule->commits.len; i++)
        json_string(json, NULL, rule->commits.items[i]->id);
    json_end_list(json);
    json_end_object(json);
}

void replay_report_json(const ReplayReport *report, JsonWriter *json) {
    report_json_begin(json);
    json_string(json, "policy", report->policy_path);
    json_int(json, "replayed", (int64_t)report->replayed);
    json_int(json, "blocked", (int64_t)report->blocked);
    json_int(json, "with_refusals", (int64_t)report->with_refusals);
    json_begin_list(json, "rules");
    for (size_t i = 0; i < report->rules.len; i++)
        write_rule(json, &report->rules.items[i]);
    json_end_list(json);
    report_json_warnings(json, &report->warnings);
    report_json_refusals(json, &report->refusals);
    json_end_object(json);
}
