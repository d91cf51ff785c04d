/* gate_document.c - the report of `check` or `gate` for people: the decision, the findings, and
 * what to do next. The gate's also says what changed, since it is a pull request's comment. */
#include "report/diff/diff_rebuild.h"
#include "report/gate/gate_findings.h"

enum { CHANGES_SHOWN = 10, NAMES_SHOWN = 4, WAIVERS_SHOWN = 8, LONGEST_COMMAND = 2000 };

/* ---- The head of the report ---- */

static void add_tally(const Gate *gate, Document *document) {
    Arena *arena = document->arena;
    size_t counts[SAFETY_UNCHECKED + 1] = {0}, waived = 0;
    for (size_t i = 0; i < gate->models.len; i++)
        counts[gate->models.items[i].safety]++;
    for (size_t i = 0; i < gate->findings.len; i++)
        waived += gate->findings.items[i].waiver.len > 0;
    StrVec phrases = {0};
    report_push_count(arena, &phrases, counts[SAFETY_DESTRUCTIVE], "", " destructive");
    report_push_count(arena, &phrases, counts[SAFETY_WARNING], "", " to review");
    report_push_count(arena, &phrases, counts[SAFETY_SAFE], "", " safe");
    report_push_count(arena, &phrases, counts[SAFETY_UNCHECKED], "", " unchecked");
    Str tally = report_sentence(arena, &phrases);
    if (gate->models.len > 0)
        document_say(document, STYLE_PLAIN, " Relations: %.*s.", STR_ARG(tally));
    Str findings = document_count(arena, waived, "finding");
    if (waived > 0)
        document_say(document, STYLE_PLAIN, " %.*s waived.", STR_ARG(findings));
}

static void add_opening(const GateReport *report, Document *document) {
    static const Style styles[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD};
    static const char *const verdicts[] = {
        [SEVERITY_NOTE] = "Safe to run on the existing tables",
        [SEVERITY_WARNING] = "Warning: review before running on the existing tables",
        [SEVERITY_DESTRUCTIVE] = "Destructive",
    };
    static const char *const decisions[] = {
        [DECISION_PASS] = "May merge",
        [DECISION_REVIEW] = "Needs review",
        [DECISION_BLOCK] = "Blocked",
    };
    const Gate *gate = &report->gate;
    document_section(document, true);
    if (gate->is_gate)
        document_say(document, styles[gate->decision], "%s", decisions[gate->decision]);
    else
        document_say(document, styles[gate->verdict], "%s", verdicts[gate->verdict]);
    if (gate->is_gate && gate->decision == DECISION_PASS && gate->verdict > SEVERITY_NOTE)
        document_say(document, STYLE_PLAIN, ", though it is not safe in all respects");
    if (report->diff.is_selection)
        document_say(document, STYLE_PLAIN, " (of the selection)");
    diff_report_add_revisions(&report->diff, document);
    add_tally(gate, document);
    diff_report_add_warnings(&report->diff, document);
}

/* ---- What changed ---- */

static void push_columns(Arena *arena, StrVec *phrases, const RelationDiff *relation,
                         ColumnChangeKind kind, const char *verb) {
    StrVec names = {0};
    size_t count = 0;
    for (size_t i = 0; i < relation->columns.len; i++) {
        const ColumnDiff *column = &relation->columns.items[i];
        if (column->change.kind == kind && column->semantic != SEMANTIC_INDETERMINATE &&
            count++ < NAMES_SHOWN)
            vec_push(arena, &names, column->change.name);
    }
    if (count > NAMES_SHOWN)
        report_push_count(arena, &names, count - NAMES_SHOWN, "", " more");
    if (count > 0)
        vec_push(arena, phrases, str_concat(arena, str_from(verb), report_sentence(arena, &names)));
}

static Str describe_change(Arena *arena, const RelationDiff *relation) {
    if (relation->status != STATUS_MODIFIED)
        return relation->status == STATUS_ADDED ? STR("new") : STR("removed");
    StrVec phrases = {0}, keys = {0};
    if (relation->semantic == SEMANTIC_INDETERMINATE)
        vec_push(arena, &phrases, STR("not understood"));
    else if (relation->rows.semantic != SEMANTIC_EQUIVALENT &&
             (relation->config.len == 0 ||
              relation->rows.added.len + relation->rows.removed.len > 0))
        vec_push(arena, &phrases, STR("other rows"));
    push_columns(arena, &phrases, relation, COLUMN_REMOVED, "removes ");
    push_columns(arena, &phrases, relation, COLUMN_RETYPED, "retypes ");
    push_columns(arena, &phrases, relation, COLUMN_CHANGED, "changes ");
    push_columns(arena, &phrases, relation, COLUMN_ADDED, "adds ");
    for (size_t i = 0; i < relation->config.len; i++)
        vec_push(arena, &keys, relation->config.items[i].key);
    if (keys.len > 0)
        vec_push(arena, &phrases, str_concat(arena, STR("sets "), report_sentence(arena, &keys)));
    return phrases.len > 0 ? strvec_join(arena, &phrases, STR("; ")) : STR("proved the same");
}

static void group_changes(Arena *arena, const DiffReport *report, bool edited, Map *by_change) {
    for (size_t i = 0; i < report->diffs.len; i++) {
        const Diff *diff = report->diffs.items[i];
        for (size_t j = 0; j < diff->relations.len; j++) {
            const RelationDiff *relation = &diff->relations.items[j];
            if (relation->edited == edited)
                report_file_under(arena, by_change, describe_change(arena, relation),
                                  diff_report_resource(relation)->name);
        }
    }
}

/* The list is cut short, so what was edited comes before what only follows from an edit. */
static void add_changes(const DiffReport *report, Document *document) {
    Arena *arena = document->arena;
    Map by_change = {0};
    group_changes(arena, report, true, &by_change);
    group_changes(arena, report, false, &by_change);
    if (by_change.entries.len == 0)
        return;
    document_section(document, false);
    document_say(document, STYLE_PLAIN, "What changed");
    if (by_change.entries.len > CHANGES_SHOWN) {
        DiffSummary summary = diff_report_summary(arena, report);
        diff_report_add_counts(&summary, document);
    }
    for (size_t i = 0; i < by_change.entries.len && i < CHANGES_SHOWN; i++) {
        document_block(document, BLOCK_ITEM);
        document_names(document, by_change.entries.items[i].value, NAMES_SHOWN);
        document_say(document, STYLE_PLAIN, ": %.*s", STR_ARG(by_change.entries.items[i].key));
    }
    if (by_change.entries.len > CHANGES_SHOWN) {
        document_block(document, BLOCK_ITEM);
        document_say(document, STYLE_FAINT, "and more, which `downwind diff` shows");
    }
}

/* ---- What to do ---- */

/* The ids of the nodes with a finding that does not rest on what is unknown. */
static Map surely_affected(Arena *arena, const Gate *gate) {
    Map ids = {0};
    for (size_t i = 0; i < gate->findings.len; i++)
        if (gate->findings.items[i].evidence != EVIDENCE_UNKNOWN)
            map_add(arena, &ids, gate->findings.items[i].id);
    return ids;
}

static void add_full_refresh(const GateReport *report, const Project *project, Document *document) {
    Arena *arena = document->arena;
    const ModelCheckVec *models = &report->gate.models;
    StrVec selectors = {0}, locked = {0};
    Map sure = surely_affected(arena, &report->gate);
    size_t doubted = 0;
    for (size_t i = 0; i < models->len; i++) {
        const Resource *resource = models->items[i].resource;
        if (!models->items[i].needs_full_refresh || models->items[i].project != project)
            continue;
        vec_push(arena, &selectors, models->items[i].selector);
        doubted += !map_find(&sure, resource->id);
        if (!data_bool_or(data_get(resource->config, "full_refresh"), true))
            vec_push(arena, &locked, resource->name);
    }
    if (selectors.len == 0)
        return;
    Str count = document_count(arena, selectors.len, "table");
    document_section(document, true);
    document_say(document, STYLE_PLAIN, "A full refresh brings %.*s in line", STR_ARG(count));
    if (report->diff.diffs.len > 1)
        document_say(document, STYLE_FAINT, "  in %.*s", STR_ARG(project->directory));
    document_block(document, BLOCK_ITEM);
    document_say(document, STYLE_FAINT, "It loses the rows that their inputs no longer have.");
    if (doubted > 0 && report->gate.refusals.len > 0) {
        document_block(document, BLOCK_ITEM);
        document_say(document, STYLE_WARNING,
                     "Look first at what was not understood: it is the only reason");
        if (doubted < selectors.len)
            document_say(document, STYLE_WARNING, " for %zu of them", doubted);
        document_say(document, STYLE_WARNING, ".");
    }
    if (locked.len > 0) {
        document_block(document, BLOCK_ITEM);
        document_names(document, &locked, NAMES_SHOWN);
        document_say(document, STYLE_PLAIN, ": `full_refresh: false` makes dbt ignore the flag.");
    }
    Str words = diff_rebuild_shell_words(arena, &selectors);
    if (words.len > LONGEST_COMMAND) {
        document_block(document, BLOCK_ITEM);
        document_say(document, STYLE_PLAIN,
                     "--json lists them under `full_refresh`. Give those to:");
        words = STR("...");
    }
    document_block(document, BLOCK_COMMAND);
    document_say(document, STYLE_PLAIN, "dbt build --full-refresh --select %.*s", STR_ARG(words));
}

static void add_new_waivers(const GateReport *report, Document *document) {
    const WaiverVec *waivers = &report->gate.waivers;
    size_t used = 0;
    bool has_section = false;
    for (size_t i = 0; i < waivers->len; i++) {
        const Waiver *waiver = &waivers->items[i];
        used += waiver->is_new && waiver->is_used;
        if (!waiver->is_new || (!waiver->is_used && report->diff.is_selection))
            continue;
        if (!has_section) {
            document_section(document, true);
            document_say(document, STYLE_WARNING, "Waivers that this change adds");
            has_section = true;
        }
        if (waiver->is_used)
            continue;
        Str place = place_format(document->arena, waiver->place);
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "lapsed");
        document_say(document, STYLE_PLAIN, "%.*s matches no finding of the change as it is now",
                     STR_ARG(place));
    }
    if (used > 0) {
        Str count = document_count(document->arena, used, "finding");
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "in use");
        document_say(document, STYLE_PLAIN, "for %.*s. Review the reasons in ", STR_ARG(count));
        document_add(document, STYLE_NAME, report->gate.waivers_path);
    }
}

static void add_waiver_entries(const Gate *gate, Document *document) {
    Arena *arena = document->arena;
    VEC(const Finding *) wanted = {0};
    for (size_t i = 0; i < gate->findings.len; i++)
        if (gate_report_wants_waiver(gate, &gate->findings.items[i]))
            vec_push(arena, &wanted, &gate->findings.items[i]);
    if (wanted.len == 0)
        return;
    document_section(document, false);
    document_say(document, STYLE_PLAIN, "To accept a finding, give a reason in ");
    document_add(document, STYLE_NAME, gate->waivers_path);
    if (wanted.len > WAIVERS_SHOWN) {
        Str path = diff_rebuild_shell_words(arena, &(StrVec){(Str[]){gate->waivers_path}, 1, 1});
        document_block(document, BLOCK_COMMAND);
        document_say(document, STYLE_PLAIN, "downwind gate --format waivers >> %.*s",
                     STR_ARG(path));
        return;
    }
    for (size_t i = 0; i < wanted.len; i++) {
        Buf title = {arena};
        json_string(&(JsonWriter){&title, .compact = true}, NULL,
                    gate_report_title(arena, wanted.items[i]));
        Str quoted = str_trim(buf_str(&title));
        document_block(document, BLOCK_COMMAND);
        document_say(document, STYLE_PLAIN, "  - {finding: %.*s, fingerprint: %.*s, reason: \"\"}",
                     STR_ARG(quoted), STR_ARG(wanted.items[i]->fingerprint));
    }
}

void gate_report_document(const GateReport *report, Document *document) {
    const DiffReport *diff = &report->diff;
    add_opening(report, document);
    if (report->gate.is_gate)
        add_changes(diff, document);
    gate_findings_add(report, document);
    for (size_t i = 0; i < diff->diffs.len; i++) {
        const Diff *one = diff->diffs.items[i];
        if (report->gate.is_gate && one->rebuild.selectors.len > 0)
            diff_rebuild_add_for_gate(document, diff, one);
        add_full_refresh(report, one->head, document);
    }
    if (report->gate.is_gate) {
        add_new_waivers(report, document);
        add_waiver_entries(&report->gate, document);
    }
}
