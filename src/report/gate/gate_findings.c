#include "report/gate/gate_findings.h"

enum { SECTIONS_SHOWN = 20, LINES_SHOWN = 12, SUBJECTS_SHOWN = 6, STEPS_SHOWN = 5 };

typedef VEC(const Finding *) FindingList;

/* The findings of one cause, or of several that are alike. */
typedef struct {
    const ModelCheck *model; /* of the first; NULL if the cause is no model */
    StrVec names, ids;
    FindingList findings;
    Severity severity;
    size_t order;
} Group;

typedef VEC(Group) GroupVec;

typedef struct {
    const GateReport *report;
    Document *document;
    Arena *arena;
    Map models;  /* by id */
    Map advised; /* what has been said already */
} Writer;

static Style style_of(Severity severity) {
    return severity == SEVERITY_DESTRUCTIVE ? STYLE_BAD
           : severity == SEVERITY_WARNING   ? STYLE_WARNING
                                            : STYLE_FAINT;
}

static Str gist_of(const Finding *finding) {
    return finding->gist.len > 0 ? finding->gist : finding->message;
}

static void file_under(Arena *arena, Map *lists, Str key, const Finding *finding) {
    MapEntry *entry = map_entry(arena, lists, key);
    if (!entry->value)
        entry->value = NEW(arena, FindingList);
    vec_push(arena, (FindingList *)entry->value, finding);
}

/* ---- One line ---- */

static StrVec list_subjects(Arena *arena, const FindingList *alike, bool is_own, bool by_column) {
    Map seen = {0};
    StrVec subjects = {0};
    for (size_t i = 0; i < alike->len; i++) {
        const Finding *finding = alike->items[i];
        Str column = by_column && !finding->is_about_input ? finding->column : (Str){0};
        Str subject = is_own ? column
                      : column.len > 0
                          ? str_format(arena, "%.*s.%.*s", STR_ARG(finding->node), STR_ARG(column))
                          : finding->node;
        Str contacts = finding->owner, owner = str_take_until(&contacts, ',');
        if (owner.len > 0)
            subject = str_format(arena, "%.*s (%.*s)", STR_ARG(subject), STR_ARG(owner));
        if (subject.len > 0 && map_add(arena, &seen, subject))
            vec_push(arena, &subjects, subject);
    }
    return subjects;
}

/* One step only repeats the line, so a path is shown where it goes through something else. */
static void add_steps(Writer *writer, const FindingList *alike) {
    const StrVec *steps = &alike->items[0]->steps;
    if (steps->len < 2 || (steps->len == 2 && alike->items[0]->is_about_input))
        return;
    StrVec shown = {0};
    for (size_t i = 0; i < steps->len; i++) {
        if (steps->len <= STEPS_SHOWN || i < 2 || i + 2 >= steps->len)
            vec_push(writer->arena, &shown, steps->items[i]);
        else if (i == 2)
            vec_push(writer->arena, &shown,
                     document_count(writer->arena, steps->len - 4, "more step"));
    }
    document_block(writer->document, BLOCK_DETAIL);
    document_add(writer->document, STYLE_FAINT, strvec_join(writer->arena, &shown, STR(" → ")));
}

static void add_places_to_mend(Writer *writer, const FindingList *alike) {
    StrVec places = {0};
    for (size_t i = 0; i < alike->len && places.len < SUBJECTS_SHOWN; i++) {
        Str place = place_format(writer->arena, alike->items[i]->place);
        if (alike->items[i]->place.path.len > 0 && !strvec_contains(&places, place))
            vec_push(writer->arena, &places, place);
    }
    Str listed = strvec_join(writer->arena, &places, STR(", "));
    if (places.len > 0)
        document_say(writer->document, STYLE_FAINT, " (%.*s%s)", STR_ARG(listed),
                     places.len == SUBJECTS_SHOWN && alike->len > places.len ? ", …" : "");
}

static void add_line(Writer *writer, const FindingList *alike, bool is_own) {
    static const char *const doubts[] = {"", " (conservative)", " (unknown)"};
    Document *document = writer->document;
    const Finding *first = alike->items[0];
    const char *label = first->label                              ? first->label
                        : first->severity == SEVERITY_DESTRUCTIVE ? "blocks"
                        : first->severity == SEVERITY_WARNING     ? "warning"
                                                                  : "note";
    document_labelled(document, BLOCK_ITEM, style_of(first->severity), label);
    StrVec subjects = list_subjects(writer->arena, alike, is_own, true);
    if (subjects.len > SUBJECTS_SHOWN && !is_own)
        subjects = list_subjects(writer->arena, alike, is_own, false);
    if (subjects.len > 0 && first->gist.len > 0) {
        document_names(document, &subjects, SUBJECTS_SHOWN);
        document_say(document, STYLE_PLAIN, ": ");
    }
    bool is_shared = subjects.len > 1 && first->gist.len > 0 && !is_own;
    document_add(document, STYLE_PLAIN,
                 is_shared ? report_in_plural(writer->arena, first->gist) : gist_of(first));
    if (first->severity > SEVERITY_NOTE)
        document_say(document, STYLE_FAINT, "%s", doubts[first->evidence]);
    if (first->is_about_input ? first->blocks : first->gist.len == 0)
        add_places_to_mend(writer, alike);
    if (first->severity > SEVERITY_NOTE)
        add_steps(writer, alike);

    Str advice = first->gist.len > 0 ? first->advice : first->fix;
    if (first->waiver.len > 0) {
        document_block(document, BLOCK_DETAIL);
        document_say(document, STYLE_GOOD, "Waived: ");
        document_add(document, STYLE_PLAIN, first->waiver);
    } else if (advice.len > 0 && map_add(writer->arena, &writer->advised, advice)) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_PLAIN, advice);
    }
}

/* The findings about `own` are worded without their node, which the heading has. */
static void add_lines(Writer *writer, const FindingList *findings, const StrVec *own) {
    Arena *arena = writer->arena;
    Map lines = {0};
    for (int severity = SEVERITY_DESTRUCTIVE; severity >= SEVERITY_NOTE; severity--) {
        for (size_t i = 0; i < findings->len; i++) {
            const Finding *finding = findings->items[i];
            if ((int)finding->severity != severity)
                continue;
            Str gist = gist_of(finding);
            file_under(arena, &lines,
                       str_format(arena, "%d%d%s %.*s\n%.*s", strvec_contains(own, finding->id),
                                  severity > SEVERITY_NOTE ? (int)finding->evidence : 0,
                                  finding->rule, STR_ARG(gist), STR_ARG(finding->waiver)),
                       finding);
        }
    }
    size_t hidden = 0;
    for (size_t i = 0; i < lines.entries.len; i++) {
        const FindingList *alike = lines.entries.items[i].value;
        if (i < LINES_SHOWN)
            add_line(writer, alike, strvec_contains(own, alike->items[0]->id));
        else
            hidden += alike->len;
    }
    report_add_rest(writer->document, hidden, 0);
}

/* ---- Grouping by cause ---- */

static bool is_from_policy(const Finding *finding) {
    return str_starts_with(str_from(finding->rule), STR(POLICY_PREFIX));
}

static Str name_of_cause(const Writer *writer, Str id) {
    const DiffReport *diff = &writer->report->diff;
    for (size_t i = 0; i < diff->diffs.len; i++) {
        const Resource *resource = project_find(diff->diffs.items[i]->head, id);
        resource = resource ? resource : project_find(diff->diffs.items[i]->base, id);
        if (resource)
            return resource->name;
    }
    return id;
}

/* "incremental, sync_all_columns". */
static Str describe_model(Arena *arena, const ModelCheck *model) {
    Str kind = model->resource->materialization;
    return model->mode.len > 0
               ? str_format(arena, "%.*s, %.*s", STR_ARG(kind), STR_ARG(model->mode))
               : kind;
}

/* "ADD COLUMN a, b; DROP COLUMN c". */
static Str describe_operations(Arena *arena, const ModelCheck *model) {
    Map verbs = {0};
    for (size_t i = 0; i < model->operations.len; i++) {
        const Operation *operation = &model->operations.items[i];
        MapEntry *entry = map_entry(arena, &verbs, str_from(operation->verb));
        if (!entry->value)
            entry->value = NEW(arena, StrVec);
        if (operation->object.len > 0)
            vec_push(arena, (StrVec *)entry->value, operation->object);
    }
    Buf text = {arena};
    for (size_t i = 0; i < verbs.entries.len; i++) {
        const StrVec *objects = verbs.entries.items[i].value;
        buf_printf(&text, "%s%.*s", i > 0 ? "; " : "", STR_ARG(verbs.entries.items[i].key));
        for (size_t j = 0; j < objects->len && j < SUBJECTS_SHOWN; j++)
            buf_printf(&text, "%s%.*s", j > 0 ? ", " : " ", STR_ARG(objects->items[j]));
        if (objects->len > SUBJECTS_SHOWN)
            buf_printf(&text, " and %zu more", objects->len - SUBJECTS_SHOWN);
    }
    return buf_str(&text);
}

/* Equal for two causes if a section could say the same of each. */
static Str signature(Arena *arena, const Group *group) {
    Buf text = {arena};
    buf_printf(&text, "%d ", (int)group->severity);
    if (group->model) {
        buf_add(&text, describe_model(arena, group->model));
        buf_add(&text, describe_operations(arena, group->model));
    }
    size_t own = 0;
    for (size_t i = 0; i < group->findings.len; i++) {
        const Finding *finding = group->findings.items[i];
        if (!str_eq(finding->id, group->ids.items[0]))
            continue;
        own++;
        buf_printf(&text, "\n%d %.*s %.*s %.*s", (int)finding->evidence, STR_ARG(finding->column),
                   STR_ARG(finding->gist), STR_ARG(finding->waiver));
    }
    /* With nothing of its own to show, a cause is known only by its effects. */
    if (own == 0)
        buf_add(&text, group->ids.items[0]);
    return buf_str(&text);
}

static int worst_first(const void *a, const void *b) {
    const Group *one = a, *other = b;
    if (one->severity != other->severity)
        return one->severity > other->severity ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

static GroupVec group_by_cause(Writer *writer, const Map *by_cause) {
    Arena *arena = writer->arena;
    GroupVec groups = {0};
    Map signatures = {0};
    for (size_t i = 0; i < by_cause->entries.len; i++) {
        Str id = by_cause->entries.items[i].key;
        const FindingList *findings = by_cause->entries.items[i].value;
        Group group = {map_get(&writer->models, id), .findings = *findings, .order = i};
        vec_push(arena, &group.ids, id);
        vec_push(arena, &group.names, name_of_cause(writer, id));
        for (size_t j = 0; j < findings->len; j++)
            if (findings->items[j]->severity > group.severity)
                group.severity = findings->items[j]->severity;

        const MapEntry *entry = map_entry(arena, &signatures, signature(arena, &group));
        size_t at = (size_t)(entry - signatures.entries.items);
        if (at >= groups.len) {
            vec_push(arena, &groups, group);
            continue;
        }
        vec_push(arena, &groups.items[at].ids, id);
        vec_push(arena, &groups.items[at].names, group.names.items[0]);
        for (size_t j = 0; j < findings->len; j++)
            vec_push(arena, &groups.items[at].findings, findings->items[j]);
    }
    vec_sort(&groups, worst_first);
    return groups;
}

/* ---- Sections ---- */

static bool alters_columns(const ModelCheck *model) {
    for (size_t i = 0; i < model->operations.len; i++)
        if (strstr(model->operations.items[i].verb, "COLUMN"))
            return true;
    return false;
}

/* The DDL that the cause brings about in models that did not change. */
static void add_plans_below(Writer *writer, const Group *group) {
    Map seen = {0}, plans = {0};
    for (size_t i = 0; i < group->findings.len; i++) {
        const Finding *finding = group->findings.items[i];
        const ModelCheck *model = map_get(&writer->models, finding->id);
        if (model && !model->is_changed && alters_columns(model) &&
            !strvec_contains(&group->ids, finding->id) &&
            map_add(writer->arena, &seen, finding->id))
            report_file_under(writer->arena, &plans, describe_operations(writer->arena, model),
                              finding->node);
    }
    for (size_t i = 0; i < plans.entries.len && i < SUBJECTS_SHOWN; i++) {
        document_labelled(writer->document, BLOCK_ITEM, STYLE_FAINT, "plan");
        document_names(writer->document, plans.entries.items[i].value, SUBJECTS_SHOWN);
        document_say(writer->document, STYLE_PLAIN, ": %.*s", STR_ARG(plans.entries.items[i].key));
    }
}

static void add_group(Writer *writer, const Group *group) {
    Document *document = writer->document;
    const ModelCheck *model = group->model;
    bool is_own = str_eq(group->findings.items[0]->id, group->ids.items[0]);
    bool is_only_below = model ? model->safety < (Safety)group->severity ||
                                     (model->safety == SAFETY_UNCHECKED && !is_own)
                               : !is_own;
    document_section(document, false);
    document_add(document, style_of(group->severity),
                 str_upper(writer->arena, str_from(gate_report_safety((Safety)group->severity))));
    document_say(document, STYLE_PLAIN, is_only_below ? " downstream of " : "  ");
    document_names(document, &group->names, SUBJECTS_SHOWN);
    if (model) {
        Str description = describe_model(writer->arena, model);
        document_say(document, STYLE_FAINT, "  (%.*s)", STR_ARG(description));
    }
    if (model && model->safety != SAFETY_SAFE && model->operations.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, "plan");
        document_add(document, STYLE_PLAIN, describe_operations(writer->arena, model));
    }
    add_plans_below(writer, group);
    add_lines(writer, &group->findings, &group->ids);
}

/* With the notes about them. */
static void add_safe(Writer *writer, const GroupVec *groups) {
    Arena *arena = writer->arena;
    const ModelCheckVec *models = &writer->report->gate.models;
    Map by_operations = {0}, troubling = {0};
    FindingList notes = {0};
    for (size_t i = 0; i < groups->len; i++) {
        const Group *group = &groups->items[i];
        for (size_t j = 0; group->severity > SEVERITY_NOTE && j < group->ids.len; j++)
            map_add(arena, &troubling, group->ids.items[j]);
        for (size_t j = 0; group->severity == SEVERITY_NOTE && j < group->findings.len; j++) {
            const ModelCheck *model = map_get(&writer->models, group->findings.items[j]->id);
            if (!model || model->safety == SAFETY_SAFE)
                vec_push(arena, &notes, group->findings.items[j]);
        }
    }
    for (size_t i = 0; i < models->len; i++) {
        const ModelCheck *model = &models->items[i];
        if (model->safety != SAFETY_SAFE)
            continue;
        Str operations = describe_operations(arena, model);
        if (operations.len == 0)
            operations = STR("no DDL");
        if (map_find(&troubling, model->resource->id))
            operations = str_concat(arena, operations, STR(", but see downstream"));
        report_file_under(arena, &by_operations, operations, model->resource->name);
    }
    if (by_operations.entries.len + notes.len == 0)
        return;
    document_section(writer->document, false);
    document_say(writer->document, STYLE_GOOD, "SAFE");
    report_add_filed(writer->document, "", &by_operations, LINES_SHOWN);
    add_lines(writer, &notes, &(StrVec){0});
}

static void add_unchecked(Writer *writer) {
    const ModelCheckVec *models = &writer->report->gate.models;
    StrVec names = {0};
    for (size_t i = 0; i < models->len; i++)
        if (models->items[i].safety == SAFETY_UNCHECKED)
            vec_push(writer->arena, &names, models->items[i].resource->name);
    if (names.len == 0)
        return;
    document_section(writer->document, true);
    document_say(writer->document, STYLE_WARNING, "UNCHECKED");
    document_block(writer->document, BLOCK_ITEM);
    document_names(writer->document, &names, (size_t)3 * REPORT_NAMES_SHOWN);
    document_say(writer->document, STYLE_FAINT, ": in ignore_models");
}

static void add_policy_rule(Writer *writer, Str rule, const FindingList *findings) {
    const Gate *gate = &writer->report->gate;
    Document *document = writer->document;
    Str id = str_slice(rule, strlen(POLICY_PREFIX), rule.len);
    Severity severity = findings->items[0]->severity;
    document_section(document, false);
    document_say(document, severity > SEVERITY_NOTE ? style_of(severity) : STYLE_PLAIN, "POLICY");
    document_say(document, STYLE_PLAIN, "  ");
    document_add(document, STYLE_NAME, id);
    add_lines(writer, findings, &(StrVec){0});
    StrVec told = {0};
    for (size_t i = 0; i < gate->notifications.len; i++)
        if (str_eq(gate->notifications.items[i].rule, id))
            vec_push(writer->arena, &told, gate->notifications.items[i].to);
    if (told.len > 0) {
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "notify");
        document_names(document, &told, told.len);
    }
}

static void add_hidden_groups(Writer *writer, const GroupVec *groups) {
    StrVec names = {0};
    for (size_t i = SECTIONS_SHOWN; i < groups->len; i++)
        for (size_t j = 0;
             groups->items[i].severity > SEVERITY_NOTE && j < groups->items[i].names.len; j++)
            vec_push(writer->arena, &names, groups->items[i].names.items[j]);
    if (names.len == 0)
        return;
    document_section(writer->document, false);
    document_say(writer->document, STYLE_WARNING, "More, which --json lists");
    document_block(writer->document, BLOCK_ITEM);
    document_names(writer->document, &names, (size_t)3 * REPORT_NAMES_SHOWN);
}

void gate_findings_add(const GateReport *report, Document *document) {
    const Gate *gate = &report->gate;
    Arena *arena = document->arena;
    Writer writer = {report, document, arena};
    for (size_t i = 0; i < gate->models.len; i++)
        map_put(arena, &writer.models, gate->models.items[i].resource->id, &gate->models.items[i]);

    Map by_cause = {0}, by_rule = {0};
    FindingList others = {0};
    for (size_t i = 0; i < gate->findings.len; i++) {
        const Finding *finding = &gate->findings.items[i];
        if (is_from_policy(finding))
            file_under(arena, &by_rule, str_from(finding->rule), finding);
        else if (finding->cause.len > 0)
            file_under(arena, &by_cause, finding->cause, finding);
        else
            vec_push(arena, &others, finding);
    }

    for (size_t i = 0; i < by_rule.entries.len; i++)
        add_policy_rule(&writer, by_rule.entries.items[i].key, by_rule.entries.items[i].value);
    if (others.len > 0) {
        document_section(document, false);
        document_say(document, STYLE_PLAIN, "Agreements and settings");
        add_lines(&writer, &others, &(StrVec){0});
    }
    GroupVec groups = group_by_cause(&writer, &by_cause);
    for (size_t i = 0; i < groups.len && i < SECTIONS_SHOWN; i++)
        if (groups.items[i].severity > SEVERITY_NOTE)
            add_group(&writer, &groups.items[i]);
    add_hidden_groups(&writer, &groups);
    diff_report_add_refusals(&report->diff, &gate->refusals, document);
    add_safe(&writer, &groups);
    add_unchecked(&writer);
}
