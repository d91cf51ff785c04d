#include "report/diff/diff_rebuild.h"

#include "base/text.h"

enum { REASONS_SHOWN = 6, LONGEST_COMMAND = 3000, ID_IN_COMMAND = 16 };

Str diff_rebuild_shell_words(Arena *out, const StrVec *words) {
    StrVec quoted = {0};
    for (size_t i = 0; i < words->len; i++)
        vec_push(out, &quoted, text_shell_word(out, words->items[i]));
    return strvec_join(out, &quoted, STR(" "));
}

/* `command` is the one of ours that prints the selection, where that is too long to show. */
static void add_command(Document *document, const DiffReport *report, const Diff *diff,
                        const char *command) {
    Arena *arena = document->arena;
    if (diff->head->kind != PROJECT_DBT || diff->rebuild.selectors.len == 0)
        return;
    Str selection = diff_rebuild_shell_words(arena, &diff->rebuild.selectors);
    if (selection.len > LONGEST_COMMAND && !diff->head->is_compiled) {
        Str base = str_slice(report->base.commit, 0, ID_IN_COMMAND);
        Str head = report->head.kind == REVISION_WORKING_TREE
                       ? (Str){0}
                       : str_slice(report->head.commit, 0, ID_IN_COMMAND);
        selection =
            str_format(arena, "\"$(downwind %s --base %.*s%s%.*s --format selector)\"", command,
                       STR_ARG(base), head.len > 0 ? " --head " : "", STR_ARG(head));
    }
    document_block(document, BLOCK_COMMAND);
    document_say(document, STYLE_PLAIN, "dbt build --select %.*s", STR_ARG(selection));
}

static size_t count_buildable(const Project *project) {
    size_t count = 0;
    for (size_t i = 0; i < project->resources.len; i++) {
        const Resource *resource = project->resources.items[i];
        count += report_is_built(resource) && !resource->is_dormant;
    }
    return count;
}

static void add_rebuild_heading(Document *document, const Diff *diff) {
    Arena *arena = document->arena;
    const Rebuild *rebuild = &diff->rebuild;
    Str count = document_count(arena, rebuild->entries.len, "");
    size_t enabled = count_buildable(diff->head);
    Str total = document_count(
        arena, enabled > rebuild->entries.len ? enabled : rebuild->entries.len, "relation");
    Str tests = document_count(arena, rebuild->tests.len, "test");
    Str by_state = document_count(arena, rebuild->state_modified.len, "");
    document_section(document, true);
    if (rebuild->entries.len > 0)
        document_say(document, STYLE_PLAIN, "Rebuild %.*s of %.*s", STR_ARG(count), STR_ARG(total));
    else
        document_say(document, STYLE_PLAIN, "Nothing to rebuild");
    if (rebuild->tests.len > 0)
        document_say(document, STYLE_PLAIN, ", %s run %.*s", rebuild->entries.len ? "and" : "but",
                     STR_ARG(tests));
    if (diff->head->kind == PROJECT_DBT && rebuild->entries.len + rebuild->state_modified.len > 0)
        document_say(document, STYLE_FAINT, "  (state:modified+ would build %.*s)",
                     STR_ARG(by_state));
}

/* Gives each relation's own reason, or where there are many, only the cause that they share. */
static void add_rebuilt(Document *document, const Rebuild *rebuild, RebuildCause cause) {
    static const struct {
        const char *label, *in_short;
    } causes[] = {
        [REBUILD_CHANGED] = {"changed", "new, or changed themselves"},
        [REBUILD_READS_CHANGE] = {"affected", "they read what changed"},
        [REBUILD_UNKNOWN] = {"unknown", "not understood, or below what is not"},
        [REBUILD_WITH_PARENT] = {"redeploy", "same data, but what is deployed must be replaced"},
        [REBUILD_CONFIG] = {"config", "same data, but their config must be applied"},
        [REBUILD_POLICY] = {"policy", "its rules ask for them"},
    };
    Arena *arena = document->arena;
    Map by_reason = {0};
    Map together = {0};
    for (size_t i = 0; i < rebuild->entries.len; i++) {
        const RebuildEntry *entry = &rebuild->entries.items[i];
        if (entry->cause != cause)
            continue;
        report_file_under(arena, &by_reason, entry->reason, entry->resource->name);
        report_file_under(arena, &together, str_from(causes[cause].in_short),
                          entry->resource->name);
    }
    report_add_filed(document, causes[cause].label,
                     by_reason.entries.len <= REASONS_SHOWN ? &by_reason : &together,
                     REASONS_SHOWN);
}

void diff_rebuild_add(Document *document, const DiffReport *report, const Diff *diff) {
    Arena *arena = document->arena;
    const Rebuild *rebuild = &diff->rebuild;
    StrVec stale = {0};
    for (size_t i = 0; i < rebuild->entries.len; i++) {
        const RebuildEntry *entry = &rebuild->entries.items[i];
        if (entry->full_refresh)
            vec_push(arena, &stale, entry->resource->name);
    }
    add_rebuild_heading(document, diff);
    for (RebuildCause cause = REBUILD_CHANGED; cause <= REBUILD_CONFIG; cause++)
        add_rebuilt(document, rebuild, cause);
    if (stale.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "refresh");
        document_names(document, &stale, REPORT_NAMES_SHOWN);
        document_say(document, STYLE_PLAIN, " would keep stale rows without --full-refresh");
    }
    add_command(document, report, diff, "diff");
}

void diff_rebuild_add_for_gate(Document *document, const DiffReport *report, const Diff *diff) {
    add_rebuild_heading(document, diff);
    if (report->diffs.len > 1)
        document_say(document, STYLE_FAINT, "  in %.*s", STR_ARG(diff->head->directory));
    add_rebuilt(document, &diff->rebuild, REBUILD_POLICY);
    add_command(document, report, diff, "gate");
}
