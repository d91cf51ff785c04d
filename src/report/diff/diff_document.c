/* diff_document.c - a diff's report for people: the verdict, what breaks, what changed, what to
 * run. */
#include "report/diff/diff_dags.h"
#include "report/diff/diff_rebuild.h"
#include "report/diff/diff_relations.h"

enum { ITEMS_SHOWN = 20 };

/* ---- The head of the report ---- */

static void add_revision(Document *document, const Revision *revision) {
    Str id = str_slice(revision->commit, 0, REPORT_SHORT_ID);
    bool is_id = revision->name.len >= 4 && str_starts_with(revision->commit, revision->name);
    if (revision->kind == REVISION_WORKING_TREE) {
        document_say(document, STYLE_PLAIN, "the working tree");
        return;
    }
    if (revision->kind == REVISION_MERGE_BASE)
        document_say(document, STYLE_PLAIN, "its merge base with ");
    else if (revision->kind == REVISION_DATE)
        document_say(document, STYLE_PLAIN, "the last commit before ");
    document_add(document, STYLE_NAME, is_id ? id : revision->name);
    if (!is_id && id.len > 0)
        document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(id));
}

static void add_headline(Document *document, const DiffReport *report, const DiffSummary *summary) {
    Arena *arena = document->arena;
    StrVec findings = {0};
    report_push_count(arena, &findings, summary->broken, "broken reader", "");
    report_push_count(arena, &findings, summary->known_breaking, "breaking change", "");
    report_push_count(arena, &findings, summary->renamed, "renamed relation", "");
    report_push_count(arena, &findings, report->refusals.len, "refusal", "");
    if (findings.len > 0)
        document_add(document, summary->broken > 0 ? STYLE_BAD : STYLE_WARNING,
                     report_sentence(arena, &findings));
    else if (summary->added + summary->meaning_changed + summary->rebuilt_for_data + summary->dags >
             0)
        document_say(document, STYLE_GOOD, "No breaking change");
    else
        document_say(document, STYLE_GOOD, "No change to the data");
    if (report->is_selection)
        document_say(document, STYLE_PLAIN, " in the selection");
}

void diff_report_add_counts(const DiffSummary *summary, Document *document) {
    Arena *arena = document->arena;
    StrVec counts = {0};
    report_push_count(arena, &counts, summary->removed, "relation", " removed");
    report_push_count(arena, &counts, summary->added, "relation", " added");
    report_push_count(arena, &counts, summary->rows_changed, "relation", " with new row logic");
    report_push_count(arena, &counts, summary->columns_removed, "column", " removed");
    report_push_count(arena, &counts, summary->columns_changed, "column", " changed");
    report_push_count(arena, &counts, summary->columns_added, "column", " added");
    report_push_count(arena, &counts, summary->indeterminate, "relation", " indeterminate");
    report_push_count(arena, &counts, summary->equivalent, "relation", " proved the same");
    report_push_count(arena, &counts, summary->dags, "DAG", " changed");
    if (counts.len > 0) {
        Str sentence = report_sentence(arena, &counts);
        document_block(document, BLOCK_PARAGRAPH);
        document_say(document, STYLE_PLAIN, "%.*s.", STR_ARG(sentence));
    }
}

void diff_report_add_revisions(const DiffReport *report, Document *document) {
    Str files = document_count(document->arena, report->files_changed, "file");
    document_block(document, BLOCK_PARAGRAPH);
    document_say(document, STYLE_PLAIN, "Compared ");
    add_revision(document, &report->head);
    document_say(document, STYLE_PLAIN, " against ");
    add_revision(document, &report->base);
    document_say(document, STYLE_PLAIN, ": %.*s changed.", STR_ARG(files));
}

void diff_report_add_warnings(const DiffReport *report, Document *document) {
    Map assumed = {0};
    for (size_t i = 0; i < report->diffs.len; i++) {
        const Project *project = report->diffs.items[i]->head;
        if (project->dialect_assumed &&
            map_add(document->arena, &assumed, str_from(project->dialect->name))) {
            document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "dialect");
            report_add_dialect(document, project);
        }
    }
    report_add_warnings(document, &report->warnings, 1);
}

/* A typo in the file at hand must not be buried under what was never understood. */
void diff_report_add_refusals(const DiffReport *report, const RefusalVec *refusals,
                              Document *document) {
    Map edited = {0};
    for (size_t i = 0; i < report->diffs.len; i++) {
        const Diff *diff = report->diffs.items[i];
        for (size_t j = 0; j < diff->relations.len; j++)
            if (diff->relations.items[j].edited)
                map_add(document->arena, &edited,
                        diff_report_resource(&diff->relations.items[j])->name);
    }
    report_add_refusals_led_by(document, refusals, &edited);
}

static void add_opening(Document *document, const DiffReport *report) {
    DiffSummary summary = diff_report_summary(document->arena, report);
    document_section(document, true);
    add_headline(document, report, &summary);
    diff_report_add_revisions(report, document);
    diff_report_add_counts(&summary, document);
    diff_report_add_warnings(report, document);
}

/* ---- One project ---- */

static void add_broken(Document *document, const Diff *diff) {
    Arena *arena = document->arena;
    if (diff->broken.len == 0)
        return;
    document_section(document, false);
    document_say(document, STYLE_BAD, "Will fail");
    for (size_t i = 0; i < diff->broken.len && i < ITEMS_SHOWN; i++) {
        const Broken *broken = &diff->broken.items[i];
        Str gone = str_format(arena, "%.*s%s%.*s", STR_ARG(broken->relation->name),
                              broken->column.len > 0 ? "." : "", STR_ARG(broken->column));
        Str place =
            place_format(arena, broken->place.path.len ? broken->place : broken->reader->place);
        document_labelled(document, BLOCK_ITEM, STYLE_BAD, "broken");
        if (broken->reader->kind != RESOURCE_MODEL)
            document_say(document, STYLE_PLAIN, "%s ", report_resource_noun(broken->reader));
        document_add(document, STYLE_NAME, broken->reader->name);
        document_say(document, STYLE_PLAIN, " still reads ");
        document_add(document, STYLE_NAME, gone);
        document_say(document, STYLE_PLAIN, ", which is gone");
        document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(place));
    }
    report_add_rest(document, diff->broken.len, ITEMS_SHOWN);
}

static Str quiet_remark(Arena *out, const RelationDiff *relation, bool is_reached) {
    StrVec remarks = {0};
    if (is_reached)
        vec_push(out, &remarks, STR("from the same inputs, but this branch changes those"));
    if (relation->proved_with.len > 0)
        vec_push(
            out, &remarks,
            str_concat(out, STR("together with "), report_sentence(out, &relation->proved_with)));
    for (size_t i = 0; i < relation->notes.len; i++)
        vec_push(out, &remarks, relation->notes.items[i]);
    return strvec_join(out, &remarks, STR("; "));
}

static void add_quiet(Document *document, const Diff *diff) {
    Arena *arena = document->arena;
    Map by_remark = {0};
    Map reached = {0};
    for (size_t i = 0; i < diff->rebuild.entries.len; i++) {
        const RebuildEntry *entry = &diff->rebuild.entries.items[i];
        if (entry->cause == REBUILD_READS_CHANGE || entry->cause == REBUILD_UNKNOWN)
            map_add(arena, &reached, entry->resource->id);
    }
    for (size_t i = 0; i < diff->relations.len; i++) {
        const RelationDiff *relation = &diff->relations.items[i];
        if (diff_relations_is_quiet(relation))
            report_file_under(arena, &by_remark,
                              quiet_remark(arena, relation, map_find(&reached, relation->head->id)),
                              diff_report_resource(relation)->name);
    }
    if (by_remark.entries.len == 0)
        return;
    document_section(document, false);
    document_say(document, STYLE_GOOD, "Proved to give the same data");
    report_add_filed(document, "", &by_remark, ITEMS_SHOWN);
}

static void add_listed(Document *document, Style style, const char *label, const char *noun,
                       const StrVec *names) {
    if (names->len == 0)
        return;
    document_labelled(document, BLOCK_ITEM, style, label);
    document_say(document, STYLE_PLAIN, "%s%s ", noun, names->len == 1 ? "" : "s");
    document_names(document, names, REPORT_NAMES_SHOWN);
}

/* Two sources often have a table of the same name. */
static Str full_name(Arena *out, const Resource *resource) {
    const StrVec *fqn = &resource->fqn;
    if (resource->kind != RESOURCE_SOURCE || fqn->len < 2)
        return resource->name;
    return str_format(out, "%.*s.%.*s", STR_ARG(fqn->items[fqn->len - 2]), STR_ARG(resource->name));
}

static Map full_names(Arena *out, const ResourceVec *resources) {
    Map names = {0};
    for (size_t i = 0; i < resources->len; i++)
        map_add(out, &names, full_name(out, resources->items[i]));
    return names;
}

/* A test's id holds its arguments, so one that keeps its name may be both removed and added. */
static void add_resource_changes(Document *document, const char *noun,
                                 const ResourceChanges *changes) {
    Arena *arena = document->arena;
    Map was_named = full_names(arena, &changes->removed),
        is_named = full_names(arena, &changes->added);
    StrVec removed = {0}, modified = {0}, added = {0};
    for (size_t i = 0; i < changes->modified.len; i++)
        vec_push(arena, &modified, full_name(arena, changes->modified.items[i]));
    for (size_t i = 0; i < changes->removed.len; i++) {
        Str name = full_name(arena, changes->removed.items[i]);
        vec_push(arena, map_find(&is_named, name) ? &modified : &removed, name);
    }
    for (size_t i = 0; i < changes->added.len; i++) {
        Str name = full_name(arena, changes->added.items[i]);
        if (!map_find(&was_named, name))
            vec_push(arena, &added, name);
    }
    add_listed(document, STYLE_BAD, "removed", noun, &removed);
    add_listed(document, STYLE_WARNING, "changed", noun, &modified);
    add_listed(document, STYLE_GOOD, "added", noun, &added);
}

static void add_other_changes(Document *document, const Diff *diff) {
    Arena *arena = document->arena;
    document_section(document, false);
    document_say(document, STYLE_PLAIN, "Also");
    add_resource_changes(document, "test", &diff->tests);
    add_resource_changes(document, "source", &diff->sources);
    add_resource_changes(document, "exposure", &diff->exposures);

    StrVec described = {0};
    for (size_t i = 0; i < diff->descriptions.len; i++) {
        const DescriptionDiff *description = &diff->descriptions.items[i];
        vec_push(arena, &described,
                 str_format(arena, "%.*s%s%.*s", STR_ARG(description->resource->name),
                            description->column.len > 0 ? "." : "", STR_ARG(description->column)));
    }
    if (described.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "changed");
        document_say(document, STYLE_PLAIN, "the description%s of ", described.len == 1 ? "" : "s");
        document_names(document, &described, REPORT_NAMES_SHOWN);
    }
    for (size_t i = 0; i < diff->notes.len && i < ITEMS_SHOWN; i++) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "note");
        document_add(document, STYLE_PLAIN, diff->notes.items[i]);
    }
    report_add_rest(document, diff->notes.len, ITEMS_SHOWN);
    if (vec_last(&document->sections).blocks.len == 1)
        document->sections.len--;
}

static void add_project(Document *document, const DiffReport *report, const Diff *diff) {
    bool is_one_of_several = report->diffs.len > 1;
    size_t before = document->sections.len;
    if (is_one_of_several) {
        document_section(document, true);
        document_say(document, STYLE_PLAIN, "Project ");
        document_add(document, STYLE_NAME, diff->head->name);
        document_say(document, STYLE_FAINT, "  (%.*s)", STR_ARG(diff->head->directory));
    }
    add_broken(document, diff);
    diff_relations_add(document, diff);
    if (!is_one_of_several)
        diff_dags_add(document, report);
    add_quiet(document, diff);
    add_other_changes(document, diff);
    if (!is_one_of_several)
        diff_report_add_refusals(report, &report->refusals, document);

    bool is_untouched = document->sections.len == before + is_one_of_several &&
                        diff->rebuild.entries.len + diff->rebuild.state_modified.len == 0 &&
                        diff->rebuild.selectors.len == 0;
    if (is_untouched)
        document->sections.len = before;
    else
        diff_rebuild_add(document, report, diff);
}

void diff_report_document(const DiffReport *report, Document *document) {
    add_opening(document, report);
    for (size_t i = 0; i < report->diffs.len; i++)
        add_project(document, report, report->diffs.items[i]);
    if (report->diffs.len > 1)
        diff_dags_add(document, report);
    if (report->diffs.len != 1)
        diff_report_add_refusals(report, &report->refusals, document);
}
