#include "report/common.h"

enum { WARNING_KINDS_SHOWN = 10 };

static const struct {
    const char *id, *noun;
} kinds[] = {
    [RESOURCE_MODEL] = {"model", "model"},
    [RESOURCE_SEED] = {"seed", "seed"},
    [RESOURCE_SNAPSHOT] = {"snapshot", "snapshot"},
    [RESOURCE_SOURCE] = {"source", "source"},
    [RESOURCE_TABLE] = {"table", "table"},
    [RESOURCE_DATA_TEST] = {"data_test", "data test"},
    [RESOURCE_UNIT_TEST] = {"unit_test", "unit test"},
    [RESOURCE_EXPOSURE] = {"exposure", "exposure"},
    [RESOURCE_SCRIPT] = {"script", "script"},
};

_Static_assert(COUNTOF(kinds) == RESOURCE_SCRIPT + 1, "each kind has its words");

const char *report_kind_id(ResourceKind kind) {
    return kinds[kind].id;
}

const char *report_kind_noun(ResourceKind kind) {
    return kinds[kind].noun;
}

const char *report_resource_noun(const Resource *resource) {
    bool is_query = resource->is_task_sql && resource_is_bare_query(resource);
    return is_query ? "task query" : report_kind_noun(resource->kind);
}

bool report_is_built(const Resource *resource) {
    return resource->kind == RESOURCE_MODEL || resource->kind == RESOURCE_SEED ||
           resource->kind == RESOURCE_SNAPSHOT;
}

StrVec report_names(Arena *out, const ResourceVec *resources) {
    StrVec names = {0};
    for (size_t i = 0; i < resources->len; i++)
        vec_push(out, &names, resources->items[i]->name);
    return names;
}

Str report_sentence(Arena *out, const StrVec *parts) {
    Buf text = {out};
    for (size_t i = 0; i < parts->len; i++) {
        if (i > 0)
            buf_add_c(&text, i + 1 == parts->len ? " and " : ", ");
        buf_add(&text, parts->items[i]);
    }
    return buf_str(&text);
}

void report_push_count(Arena *arena, StrVec *phrases, size_t count, const char *noun,
                       const char *after) {
    if (count > 0)
        vec_push(arena, phrases,
                 str_concat(arena, document_count(arena, count, noun), str_from(after)));
}

Str report_in_plural(Arena *out, Str predicate) {
    static const char *const openings[][2] = {
        {"it is ", "they are "}, {"it could ", "they could "}, {"its ", "their "},
        {"reads ", "read "},     {"relies ", "rely "},         {"still reads ", "still read "},
    };
    for (size_t i = 0; i < COUNTOF(openings); i++) {
        Str singular = str_from(openings[i][0]);
        if (str_starts_with(predicate, singular))
            return str_concat(out, str_from(openings[i][1]),
                              str_slice(predicate, singular.len, predicate.len));
    }
    return predicate;
}

void report_file_under(Arena *arena, Map *lists, Str key, Str name) {
    MapEntry *entry = map_entry(arena, lists, key);
    if (!entry->value)
        entry->value = NEW(arena, StrVec);
    vec_push(arena, (StrVec *)entry->value, name);
}

void report_add_rest(Document *document, size_t total, size_t shown) {
    if (total <= shown)
        return;
    Str rest = document_count(document->arena, total - shown, "");
    document_block(document, BLOCK_ITEM);
    document_say(document, STYLE_FAINT, "and %.*s more, which --json lists", STR_ARG(rest));
}

void report_add_filed(Document *document, const char *label, const Map *lists, size_t most) {
    size_t hidden = 0;
    for (size_t i = 0; i < lists->entries.len; i++) {
        const StrVec *names = lists->entries.items[i].value;
        Str key = lists->entries.items[i].key;
        if (i >= most) {
            hidden += names->len;
            continue;
        }
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT, label);
        document_names(document, names, REPORT_NAMES_SHOWN);
        if (names->len > 1)
            key = report_in_plural(document->arena, key);
        if (key.len > 0)
            document_say(document, STYLE_FAINT, ": %.*s", STR_ARG(key));
    }
    report_add_rest(document, hidden, 0);
}

static void add_warnings_of_a_kind(Document *document, const DiagVec *warnings, size_t most) {
    Arena *arena = document->arena;
    for (size_t i = 0; i < warnings->len && i < most; i++) {
        Str place = place_format(arena, warnings->items[i].place);
        document_labelled(document, BLOCK_ITEM, STYLE_WARNING, "warning");
        document_add(document, STYLE_PLAIN, warnings->items[i].message);
        if (place.len > 0)
            document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(place));
    }
    if (warnings->len > most) {
        Str rest = document_count(arena, warnings->len - most, "");
        document_say(document, STYLE_PLAIN, ", and %.*s more like it", STR_ARG(rest));
    }
    if (warnings->items[0].hint.len > 0) {
        document_block(document, BLOCK_DETAIL);
        document_add(document, STYLE_PLAIN, warnings->items[0].hint);
    }
}

void report_add_warnings(Document *document, const DiagVec *warnings, size_t most) {
    Arena *arena = document->arena;
    Map by_remedy = {0};
    for (size_t i = 0; i < warnings->len; i++) {
        const Diag *warning = &warnings->items[i];
        MapEntry *entry =
            map_entry(arena, &by_remedy, warning->hint.len > 0 ? warning->hint : warning->message);
        if (!entry->value)
            entry->value = NEW(arena, DiagVec);
        vec_push(arena, (DiagVec *)entry->value, *warning);
    }
    size_t count = by_remedy.entries.len;
    for (size_t i = 0; i < count && i < WARNING_KINDS_SHOWN; i++)
        add_warnings_of_a_kind(document, by_remedy.entries.items[i].value, most);
    report_add_rest(document, count, WARNING_KINDS_SHOWN);
}

void report_add_dialect(Document *document, const Project *project) {
    const char *name = project->dialect->name;
    Str origin = project->dialect_origin;
    document_say(document, STYLE_PLAIN, "%s", name);
    if (project->dialect_assumed)
        document_say(document, STYLE_WARNING, ", assumed");
    if (origin.len > 0)
        document_say(document, STYLE_FAINT, " (%.*s)", STR_ARG(origin));
    if (project->dialect_assumed)
        document_say(document, STYLE_PLAIN, ". Set it with --dialect, or in downwind.yml.");
}

void report_json_begin(JsonWriter *json) {
    json_begin_object(json, NULL);
    json_int(json, "format_version", REPORT_FORMAT_VERSION);
}

void report_json_place(JsonWriter *json, Place place) {
    json_string_or_null(json, "path", place.path);
    if (place.line > 0)
        json_int(json, "line", place.line);
    else
        json_null(json, "line");
}

void report_json_resource(JsonWriter *json, const Resource *resource) {
    json_string(json, "name", resource->name);
    json_string(json, "id", resource->id);
    json_string(json, "kind", str_from(report_kind_id(resource->kind)));
    json_string_or_null(json, "path", resource->place.path);
}

void report_json_project(JsonWriter *json, const Project *project) {
    json_string(json, "name", project->name);
    json_string(json, "kind", project->kind == PROJECT_DBT ? STR("dbt") : STR("sql"));
    json_string(json, "directory", project->directory.len > 0 ? project->directory : STR("."));
    json_string(json, "dialect", str_from(project->dialect->name));
    json_bool(json, "dialect_assumed", project->dialect_assumed);
    json_string_or_null(json, "target", project->target);
}

void report_json_refusals(JsonWriter *json, const RefusalVec *refusals) {
    json_begin_list(json, "refusals");
    for (size_t i = 0; i < refusals->len; i++) {
        const Refusal *refusal = &refusals->items[i];
        json_begin_object(json, NULL);
        json_string_or_null(json, "node", refusal->node);
        report_json_place(json, refusal->why.place);
        json_string(json, "reason", refusal->why.message);
        json_string_or_null(json, "hint", refusal->why.hint);
        json_end_object(json);
    }
    json_end_list(json);
}

void report_json_diags(JsonWriter *json, const char *key, const DiagVec *warnings) {
    json_begin_list(json, key);
    for (size_t i = 0; i < warnings->len; i++) {
        json_begin_object(json, NULL);
        report_json_place(json, warnings->items[i].place);
        json_string(json, "message", warnings->items[i].message);
        json_string_or_null(json, "hint", warnings->items[i].hint);
        json_end_object(json);
    }
    json_end_list(json);
}

void report_json_warnings(JsonWriter *json, const DiagVec *warnings) {
    report_json_diags(json, "warnings", warnings);
}
