#include "report/lock/term_report.h"

#include "graph/naming.h"

typedef struct {
    const char *key;
    Str text;
} Fact;

typedef struct {
    const char *key, *label;
    StrVec names;
} FactList;

enum { FACT_COUNT = 8, LIST_COUNT = 6 };

typedef struct {
    Fact facts[FACT_COUNT];
    FactList lists[LIST_COUNT];
} Facts;

/* Being related goes both ways, whichever term says so. */
static Facts gather(Arena *out, const TermReport *report) {
    const Term *written = report->term->written;
    size_t own = (size_t)(report->term - report->glossary->terms.items);
    StrVec related = {0}, broader = {0}, narrower = {0};
    for (size_t i = 0; i < report->glossary->terms.len; i++) {
        const GlossaryTerm *other = &report->glossary->terms.items[i];
        if (positions_contain(&report->term->related, i) || positions_contain(&other->related, own))
            vec_push(out, &related, other->name);
        if (positions_contain(&report->term->broader, i))
            vec_push(out, &broader, other->name);
        if (positions_contain(&other->broader, own))
            vec_push(out, &narrower, other->name);
    }
    return (Facts){
        {{"kind", written->kind},
         {"status", written->status},
         {"approved", written->approved},
         {"owner", written->owner},
         {"grain", written->grain},
         {"unit", written->unit},
         {"currency", written->currency},
         {"sensitivity", written->sensitivity}},
        {{"synonyms", "also", written->synonyms},
         {"filters", "filters", written->filters},
         {"exceptions", "except", written->exceptions},
         {"broader", "broader", broader},
         {"narrower", "narrower", narrower},
         {"related", "related", related}},
    };
}

static const Pin *pin_of(const PinGroup *binding) {
    static const Pin whole_relation;
    return binding->pins.len > 0 ? binding->pins.items[0] : &whole_relation;
}

void term_report_document(const TermReport *report, Document *document) {
    Arena *arena = document->arena;
    Facts facts = gather(arena, report);
    document_section(document, true);
    document_add(document, STYLE_NAME, report->term->name);
    document_say(document, STYLE_FAINT, "  (%.*s)",
                 STR_ARG(place_format(arena, report->term->place)));
    if (report->term->definition.len > 0) {
        document_block(document, BLOCK_PARAGRAPH);
        document_add(document, STYLE_PLAIN, report->term->definition);
    }
    for (size_t i = 0; i < FACT_COUNT; i++) {
        if (facts.facts[i].text.len > 0) {
            document_labelled(document, BLOCK_ITEM, STYLE_FAINT, facts.facts[i].key);
            document_add(document, STYLE_PLAIN, facts.facts[i].text);
        }
    }
    for (size_t i = 0; i < LIST_COUNT; i++) {
        if (facts.lists[i].names.len > 0) {
            document_labelled(document, BLOCK_ITEM, STYLE_FAINT, facts.lists[i].label);
            document_names(document, &facts.lists[i].names, SIZE_MAX);
        }
    }
    for (size_t i = 0; i < report->bindings.len; i++) {
        const Pin *pin = pin_of(&report->bindings.items[i]);
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT,
                          pin->column.len > 0 ? "column" : "relation");
        document_add(document, STYLE_NAME,
                     naming_format(arena, report->bindings.items[i].table, pin->column));
        if (pin->formula.len > 0) {
            document_block(document, BLOCK_DETAIL);
            document_add(document, STYLE_CODE, pin->formula);
        }
    }
    report_add_warnings(document, &report->warnings, REPORT_NAMES_SHOWN);
    report_add_refusals(document, &report->refusals);
}

void term_report_json(const TermReport *report, JsonWriter *json) {
    Facts facts = gather(json->out->arena, report);
    report_json_begin(json);
    json_string(json, "name", report->term->name);
    json_string(json, "id", report->term->id);
    report_json_place(json, report->term->place);
    json_string_or_null(json, "definition", report->term->definition);
    for (size_t i = 0; i < FACT_COUNT; i++)
        json_string_or_null(json, facts.facts[i].key, facts.facts[i].text);
    for (size_t i = 0; i < LIST_COUNT; i++)
        json_strings(json, facts.lists[i].key, &facts.lists[i].names);
    json_begin_list(json, "columns");
    for (size_t i = 0; i < report->bindings.len; i++) {
        const PinGroup *binding = &report->bindings.items[i];
        const Pin *pin = pin_of(binding);
        json_begin_object(json, NULL);
        json_string(json, "relation", binding->table);
        json_string_or_null(json, "id",
                            binding->columns.relation ? binding->columns.relation->id : (Str){0});
        json_string_or_null(json, "column", pin->column);
        json_string_or_null(json, "type", pin->type);
        json_string_or_null(json, "formula", pin->formula);
        json_end_object(json);
    }
    json_end_list(json);
    report_json_refusals(json, &report->refusals);
    report_json_warnings(json, &report->warnings);
    json_end_object(json);
}
