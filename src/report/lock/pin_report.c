/* pin_report.c - what `lock --check` found. */
#include "graph/naming.h"
#include "project/member.h"
#include "report/lock/lock_report.h"

enum { MOST_SECTIONS = 20, MOST_CULPRITS = 5 };

static Str path_of(const PinFailure *failure) {
    return resource_is_built(failure->relation) ? failure->relation->place.path : (Str){0};
}

/* ---- For people ---- */

/* Pins of one table that fail for its rows alone are shown once. */
static bool fails_alike(const PinFailure *a, const PinFailure *b) {
    unsigned of_rows = PIN_CONDITIONS | PIN_CHECKSUM | PIN_UNKNOWN | PIN_REMOVED;
    bool same = a->reasons == b->reasons && !(a->reasons & ~of_rows) &&
                a->locked->rows == b->locked->rows && str_eq(a->locked->table, b->locked->table) &&
                a->culprits.len == b->culprits.len;
    for (size_t i = 0; same && i < a->culprits.len; i++)
        same = str_eq(a->culprits.items[i].commit.id, b->culprits.items[i].commit.id);
    return same;
}

static void add_heading(Document *document, const PinFailure *failures, size_t count) {
    const Pin *pin = failures->locked;
    document_section(document, false);
    document_add(document, STYLE_NAME, count > 1 ? pin->table : pin_name(document->arena, pin));
    Str path = path_of(failures);
    if (pin->repository.len > 0)
        document_say(document, STYLE_FAINT, "  (built by %.*s%s%.*s)", STR_ARG(pin->repository),
                     path.len > 0 ? ", " : "", STR_ARG(path));
    if (count == 1)
        return;
    StrVec columns = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(document->arena, &columns, failures[i].locked->column);
    document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "columns");
    document_names(document, &columns, REPORT_NAMES_SHOWN);
}

static void add_fact(Document *document, Style style, const char *label, const char *text) {
    document_labelled(document, BLOCK_ITEM, style, label);
    document_say(document, STYLE_PLAIN, "%s", text);
}

static void add_reasons(Document *document, const PinFailure *failure) {
    const Pin *locked = failure->locked, *now = failure->now;
    if (failure->reasons & PIN_REMOVED)
        add_fact(document, STYLE_BAD, "removed",
                 locked->id.len > 0 ? "it is no longer built" : "its table no longer has it");
    if (failure->reasons & PIN_UNKNOWN) {
        add_fact(document, STYLE_BAD, "unknown", "it cannot be recomputed: ");
        document_add(document, STYLE_NAME, place_format(document->arena, failure->why.place));
        document_say(document, STYLE_PLAIN, ": %.*s", STR_ARG(failure->why.message));
    }
    if (failure->reasons & PIN_FORMULA) {
        add_fact(document, STYLE_BAD, "formula", "changed");
        edits_add_formulas(document, locked->formula, now->formula, "locked", "now   ");
    }
    edits_add_rows(document, &failure->rows);
    if (failure->reasons & PIN_SOURCES) {
        add_fact(document, STYLE_WARNING, "sources", "changed");
        edits_add_lines(document, &failure->sources);
    }
    if (failure->reasons & PIN_MEANING) {
        add_fact(document, STYLE_BAD, "meaning",
                 "no longer proved to be the same, although it reads alike");
        if (now->cut.len > 0)
            document_say(
                document, STYLE_PLAIN,
                ". A move into or out of %.*s, which is too large to see through, would do that",
                STR_ARG(now->cut));
    }
    if (failure->reasons & PIN_TYPE) {
        add_fact(document, STYLE_BAD, pin_lists_columns(locked) ? "columns" : "type", "changed");
        edits_add_formulas(document, locked->type, now->type, "locked", "now   ");
    }
    for (size_t i = 0; i < failure->terms.len; i++) {
        const TermEdit *edit = &failure->terms.items[i];
        if (i == 0 || !str_eq(edit->term, edit[-1].term)) {
            document_labelled(document, BLOCK_ITEM, STYLE_BAD, "term");
            document_add(document, STYLE_NAME, edit->term);
        }
        edits_add_term_edit(document, edit);
    }
}

/* An edit that only repeats what is shown above it. */
static bool is_obvious(const PinFailure *failure, const Culprit *culprit) {
    if (failure->culprits.len != 1 || culprit->edits.len != 1 || !failure->now)
        return false;
    const StepEdit *edit = &culprit->edits.items[0];
    return edit->column.len > 0 && str_eq(edit->was, failure->locked->formula) &&
           str_eq(edit->now, failure->now->formula) &&
           str_eq(edit->relation, failure->relation->name);
}

static void add_culprits(Document *document, const PinFailure *failure) {
    size_t count = failure->culprits.len, first = count > MOST_CULPRITS ? count - MOST_CULPRITS : 0;
    if (first > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "by");
        document_add(document, STYLE_PLAIN,
                     document_count(document->arena, first, "earlier commit"));
    }
    for (size_t i = first; i < count; i++) {
        const Culprit *culprit = &failure->culprits.items[i];
        const CommitInfo *commit = &culprit->commit;
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "by");
        if (commit->id.len == 0)
            document_say(document, STYLE_PLAIN, "an edit that is not committed");
        else
            document_say(document, STYLE_PLAIN, "%.*s in %.*s on %.*s: %.*s",
                         STR_ARG(commit->author), STR_ARG(history_commit_name(commit)),
                         STR_ARG(edits_date(commit)), STR_ARG(commit->subject));
        if (!is_obvious(failure, culprit))
            edits_add_steps(document, &culprit->edits);
    }
}

static void add_ways_out(Document *document, const PinFailure *failures, size_t count,
                         bool hides_commits) {
    Arena *arena = document->arena;
    StrVec commits = {0};
    for (size_t i = failures->culprits.len; !hides_commits && i-- > 0;)
        if (failures->culprits.items[i].commit.id.len > 0)
            vec_push(arena, &commits, history_commit_name(&failures->culprits.items[i].commit));
    if (failures->locked->repository.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "undo");
        Str what = commits.len > 0 ? report_sentence(arena, &commits) : STR("the change");
        document_say(document, STYLE_PLAIN, "ask %.*s to revert %.*s, to keep the locked meaning",
                     STR_ARG(failures->locked->repository), STR_ARG(what));
    }
    PinVec pins = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(arena, &pins, failures[i].locked);
    document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "accept");
    document_say(document, STYLE_PLAIN, "the new meaning, once you have reviewed it:");
    document_block(document, BLOCK_COMMAND);
    document_add(document, STYLE_PLAIN, lock_accept_command(arena, &pins));
}

static void add_failures(Document *document, const PinFailure *failures, size_t count,
                         bool hides_commits) {
    add_heading(document, failures, count);
    add_reasons(document, failures);
    if (!hides_commits)
        add_culprits(document, failures);
    Map seen = {0};
    StrVec readers = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t r = 0; r < failures[i].readers.len; r++)
            if (map_add(document->arena, &seen, failures[i].readers.items[r]))
                vec_push(document->arena, &readers, failures[i].readers.items[r]);
    if (readers.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "read by");
        document_names(document, &readers, REPORT_NAMES_SHOWN);
    }
    add_ways_out(document, failures, count, hides_commits);
}

static void add_verdict(const PinReport *report, Document *document) {
    const LockCheck *check = &report->check;
    Str pins = document_count(document->arena, check->pin_count, "pinned column");
    document_section(document, true);
    document_add(document, STYLE_NAME, report->path);
    document_say(document, STYLE_PLAIN, ": ");
    if (check->locked_form != MEANING_FORM_VERSION) {
        document_say(document, STYLE_BAD, "it must be locked again.");
        document_block(document, BLOCK_PARAGRAPH);
        document_say(document, STYLE_PLAIN,
                     "Its fingerprints are in form %lld, and this release makes form %d, so none "
                     "was checked. %sRun this "
                     "once, and review the formulas and conditions with `git diff`:",
                     (long long)check->locked_form, MEANING_FORM_VERSION,
                     check->locked_form > MEANING_FORM_VERSION
                         ? "A newer release wrote it, so upgrading may be all it takes. "
                         : "");
        document_block(document, BLOCK_COMMAND);
        document_say(document, STYLE_PLAIN, "downwind lock --update");
    } else if (check->failures.len > 0) {
        document_say(document, STYLE_BAD, "%zu of %.*s changed since %s locked.",
                     check->failures.len, STR_ARG(pins),
                     check->failures.len == 1 ? "it was" : "they were");
    } else if (check->gained.len > 0) {
        document_say(document, STYLE_BAD, "a column that is not pinned may change what reads it.");
    } else {
        document_say(document, STYLE_GOOD, "%.*s, %sas locked.", STR_ARG(pins),
                     check->pin_count > 1 ? "all " : "");
    }
}

static void add_notes(const LockCheck *check, Document *document) {
    if (check->gained.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_BAD, "gained");
        document_names(document, &check->gained, REPORT_NAMES_SHOWN);
        document_say(document, STYLE_PLAIN,
                     ". A new column changes its reader through a star, as in `select distinct *`, "
                     "or by taking over a name. Review that before you pin it.");
    }
    if (check->unpinned.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "unpinned");
        document_names(document, &check->unpinned, REPORT_NAMES_SHOWN);
        document_say(document, STYLE_PLAIN, ". `downwind lock` pins what is newly read.");
    }
    for (size_t i = 0; i < check->notes.len && i < REPORT_NAMES_SHOWN; i++) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "note");
        document_add(document, STYLE_NAME, check->notes.items[i].column);
        document_say(document, STYLE_PLAIN, ": %.*s", STR_ARG(check->notes.items[i].text));
    }
    if (check->notes.len > REPORT_NAMES_SHOWN)
        report_add_rest(document, check->notes.len, REPORT_NAMES_SHOWN);
}

void pin_report_document(const PinReport *report, Document *document) {
    const PinFailureVec *failures = &report->check.failures;
    add_verdict(report, document);
    add_notes(&report->check, document);
    report_add_warnings(document, &report->warnings, REPORT_NAMES_SHOWN);
    size_t shown = 0;
    for (size_t sections = 0; shown < failures->len && sections < MOST_SECTIONS; sections++) {
        size_t end = shown + 1;
        while (end < failures->len && fails_alike(&failures->items[shown], &failures->items[end]))
            end++;
        add_failures(document, &failures->items[shown], end - shown, report->hides_commits);
        shown = end;
    }
    if (shown < failures->len) {
        document_section(document, true);
        document_say(
            document, STYLE_PLAIN, "And %.*s",
            STR_ARG(document_count(document->arena, failures->len - shown, "more column")));
        document_block(document, BLOCK_PARAGRAPH);
        document_say(document, STYLE_PLAIN,
                     "`--json` lists them all, and `downwind lock --update` accepts them all.");
    }
    report_add_refusals(document, &report->check.refusals);
}

/* ---- JSON ---- */

static void write_pin(JsonWriter *json, const char *key, const Pin *pin) {
    if (!pin) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_string_or_null(json, "formula", pin->formula);
    json_string_or_null(json, "type", pin->type);
    json_end_object(json);
}

static void write_failure(JsonWriter *json, const PinFailure *failure) {
    Arena *arena = json->out->arena;
    const Pin *locked = failure->locked;
    json_begin_object(json, NULL);
    json_string(json, "column", pin_name(arena, locked));
    json_string_or_null(json, "id", locked->id);
    json_string_or_null(json, "repository", locked->repository);
    json_string_or_null(json, "path", path_of(failure));
    json_begin_list(json, "reasons");
    for (unsigned bit = 0; bit < PIN_REASON_COUNT; bit++)
        if (failure->reasons & 1U << bit)
            json_string(json, NULL, str_from(check_reason_id(1U << bit)));
    json_end_list(json);
    write_pin(json, "locked", locked);
    write_pin(json, "now", failure->now);
    edits_json_rows(json, &failure->rows);
    edits_json_change(json, "sources", &failure->sources);
    edits_json_term_edits(json, "terms", &failure->terms);
    json_string_or_null(json, "problem", failure->why.message);
    json_begin_list(json, "changed_by");
    for (size_t i = 0; i < failure->culprits.len; i++) {
        json_begin_object(json, NULL);
        edits_json_commit(json, &failure->culprits.items[i].commit);
        edits_json_steps(json, &failure->culprits.items[i].edits);
        json_end_object(json);
    }
    json_end_list(json);
    json_strings(json, "read_by", &failure->readers);
    json_string(json, "accept", lock_accept_command(arena, &(PinVec){&locked, 1}));
    json_end_object(json);
}

void pin_report_json(const PinReport *report, JsonWriter *json) {
    const LockCheck *check = &report->check;
    report_json_begin(json);
    json_string(json, "path", report->path);
    json_bool(json, "passed", lock_check_passes(check));
    json_bool(json, "needs_relock", check->locked_form != MEANING_FORM_VERSION);
    json_int(json, "pins", (int64_t)check->pin_count);
    json_begin_list(json, "changes");
    for (size_t i = 0; i < check->failures.len; i++)
        write_failure(json, &check->failures.items[i]);
    json_end_list(json);
    json_strings(json, "unpinned", &check->unpinned);
    json_strings(json, "gained", &check->gained);
    json_begin_list(json, "notes");
    for (size_t i = 0; i < check->notes.len; i++) {
        json_begin_object(json, NULL);
        json_string(json, "column", check->notes.items[i].column);
        json_string(json, "text", check->notes.items[i].text);
        json_end_object(json);
    }
    json_end_list(json);
    report_json_refusals(json, &check->refusals);
    report_json_warnings(json, &report->warnings);
    json_end_object(json);
}
