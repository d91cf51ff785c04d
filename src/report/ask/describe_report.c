#include "base/data.h"
#include "report/ask/answers.h"

enum { CONDITIONS_SHOWN = 30, NEIGHBOURS_SHOWN = 20 };

/* A property that is one piece of text, as JSON names it and as people see it. Either may leave
 * it out, with NULL. */
typedef struct {
    const char *key, *label;
    Str text;
} Fact;

typedef VEC(Fact) FactVec;

static void add_resource_facts(Arena *out, FactVec *facts, const Subject *subject) {
    const Resource *resource = subject->resource;
    if (subject_is_relation(subject)) {
        vec_push(out, facts, (Fact){"table", NULL, subject->table_key});
        vec_push(out, facts, (Fact){NULL, "table", subject_table_name(out, subject->table_key)});
        vec_push(
            out, facts,
            (Fact){"materialization", "built as", resource ? resource->materialization : (Str){0}});
    }
    if (subject->kind == KIND_EXPOSURE) {
        const Data *properties = resource->properties;
        const Data *owner = data_get(properties, "owner");
        Str name = data_text(data_get(owner, "name"));
        vec_push(out, facts, (Fact){"type", "type", data_text(data_get(properties, "type"))});
        vec_push(
            out, facts,
            (Fact){"owner", "owner", name.len > 0 ? name : data_text(data_get(owner, "email"))});
        vec_push(out, facts, (Fact){"url", "url", data_text(data_get(properties, "url"))});
    }
    if (resource) {
        vec_push(out, facts, (Fact){"package", NULL, resource->package});
        vec_push(out, facts, (Fact){"properties_path", NULL, resource->properties_path});
    }
}

static FactVec facts_of(const Inquiry *inquiry, const Portrait *portrait) {
    Arena *out = inquiry->arena;
    const Subject *subject = &portrait->subject;
    FactVec facts = {0};
    vec_push(out, &facts, (Fact){"description", "about", subject->description});
    if (subject->kind == KIND_COLUMN) {
        vec_push(out, &facts,
                 (Fact){"type", "type", portrait->column ? portrait->column->type : (Str){0}});
    } else if (subject->kind == KIND_DAG) {
        const Dag *dag = &inquiry->schedule->dags.items[subject->position];
        vec_push(out, &facts, (Fact){"orchestrator", "run by", dag->orchestrator});
        vec_push(out, &facts, (Fact){"schedule", "schedule", dag->timetable});
    } else if (subject->kind == KIND_TASK) {
        const Task *task = &inquiry->schedule->tasks.items[subject->position];
        vec_push(out, &facts, (Fact){"dag", NULL, inquiry->schedule->dags.items[task->dag].id});
        vec_push(out, &facts, (Fact){"operator", "operator", task->operator});
    } else if (subject->kind == KIND_TERM) {
        const GlossaryTerm *term = &inquiry->glossary->terms.items[subject->position];
        vec_push(out, &facts, (Fact){"owner", "owner", term->owner});
        vec_push(out, &facts, (Fact){"status", "status", term->status});
        vec_push(out, &facts, (Fact){"approved", "approved", term->approved});
        vec_push(out, &facts, (Fact){"grain", "grain", term->grain});
    } else {
        add_resource_facts(out, &facts, subject);
    }
    return facts;
}

static bool has_tags(const Subject *subject) {
    return subject->resource && subject->kind != KIND_COLUMN;
}

/* ---- For people ---- */

/* The line that a neighbour goes on, or NULL if the other tree has it. */
static const char *line_for(const Tree *tree, const TreeNode *node) {
    Kind kind = node->subject.kind;
    if (node->link == LINK_CONTAINS || (node->link == LINK_DEFINES && kind != KIND_TERM))
        return tree->is_upstream ? NULL : kind == KIND_TASK ? "tasks" : "bound to";
    if (node->link == LINK_PRECEDES)
        return tree->is_upstream ? "after" : "before";
    if (kind == KIND_TASK)
        return tree->is_upstream ? NULL : "tasks";
    if (node->link == LINK_RUNS || node->link == LINK_WRITES)
        return node->link == LINK_RUNS ? "runs" : "writes";
    if (node->link == LINK_UNKNOWN)
        return tree->is_upstream ? "may read" : "may feed";
    if (tree->is_upstream)
        return node->link == LINK_TESTS ? "checks" : "reads";
    return kind == KIND_TEST       ? "tests"
           : kind == KIND_TERM     ? "terms"
           : kind == KIND_EXPOSURE ? "shown in"
                                   : "feeds";
}

static void add_neighbours(Document *document, const Tree *tree) {
    Arena *arena = document->arena;
    Map lines = {0};
    for (size_t i = 1; i < tree->nodes.len; i++) {
        const char *label = line_for(tree, &tree->nodes.items[i]);
        MapEntry *line = label ? map_entry(arena, &lines, str_from(label)) : NULL;
        if (line && !line->value)
            line->value = NEW(arena, StrVec);
        if (line)
            vec_push(arena, (StrVec *)line->value, tree->nodes.items[i].subject.label);
    }
    for (size_t i = 0; i < lines.entries.len; i++) {
        document_labelled(document, BLOCK_ITEM, STYLE_FAINT,
                          str_to_c(arena, lines.entries.items[i].key));
        document_names(document, lines.entries.items[i].value, NEIGHBOURS_SHOWN);
    }
}

/* Its description, or else its formula. */
static Run last_cell(Arena *out, const AtlasColumn *column) {
    if (column->description.len > 0 || column->formulas.len == 0)
        return (Run){STYLE_FAINT, subject_one_line(out, column->description)};
    return (Run){STYLE_FAINT_CODE, column->formulas.items[0].text};
}

static void add_columns(Document *document, const AtlasEntry *entry) {
    static const char *const headers[2][2] = {{"", "formula"},
                                              {"description", "description or formula"}};
    bool has_types = false, has_descriptions = false, has_formulas = false;
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        has_types |= column->type.len > 0;
        has_descriptions |= column->description.len > 0;
        has_formulas |= column->description.len == 0 && column->formulas.len > 0;
    }
    document_section(document, true);
    document_add(document, STYLE_PLAIN,
                 document_count(document->arena, entry->columns.len, "column"));
    if (entry->is_open)
        document_add(document, STYLE_FAINT, STR("  (as documented or read; it may have more)"));
    if (entry->columns.len == 0)
        return;

    document_block(document, BLOCK_ROW);
    document_cell(document, STYLE_FAINT, STR("name"));
    if (has_types)
        document_cell(document, STYLE_FAINT, STR("type"));
    document_cell(document, STYLE_FAINT, str_from(headers[has_descriptions][has_formulas]));
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        Run last = last_cell(document->arena, column);
        document_block(document, BLOCK_ROW);
        document_cell(document, STYLE_NAME, column->name);
        if (has_types)
            document_cell(document, STYLE_PLAIN, column->type);
        document_cell(document, last.style, last.text);
    }
}

void portrait_document(const Inquiry *inquiry, const Portrait *portrait, Document *document) {
    const Subject *subject = &portrait->subject;
    subject_heading(document, inquiry, "", subject);
    FactVec facts = facts_of(inquiry, portrait);
    for (size_t i = 0; i < facts.len; i++)
        if (facts.items[i].label)
            subject_fact(document, facts.items[i].label, facts.items[i].text);
    if (has_tags(subject))
        subject_fact(document, "tags",
                     strvec_join(document->arena, &subject->resource->tags, STR(", ")));
    if (portrait->column)
        explanation_add_formulas(document, "formula", portrait->entry, portrait->column, false);
    add_neighbours(document, &portrait->above);
    add_neighbours(document, &portrait->below);
    if (portrait->entry && subject->kind != KIND_COLUMN) {
        explanation_add_conditions(document, portrait->entry, CONDITIONS_SHOWN);
        add_columns(document, portrait->entry);
    }
}

/* ---- JSON ---- */

static void write_columns(JsonWriter *json, const AtlasEntry *entry) {
    json_begin_list(json, "columns");
    for (size_t i = 0; i < entry->columns.len; i++) {
        const AtlasColumn *column = &entry->columns.items[i];
        json_begin_object(json, NULL);
        json_string(
            json, "id",
            str_format(json->out->arena, "%.*s:%.*s", STR_ARG(entry->id), STR_ARG(column->key)));
        json_string(json, "name", column->name);
        json_string_or_null(json, "type", column->type);
        json_string_or_null(json, "description", column->description);
        json_string(json, "known_from", str_from(atlas_known_from(column)));
        explanation_json_formulas(json, entry, column);
        json_end_object(json);
    }
    json_end_list(json);
}

void portrait_json(const Inquiry *inquiry, const Portrait *portrait, JsonWriter *json) {
    const Subject *subject = &portrait->subject;
    subject_json_object(json, "subject", subject);
    FactVec facts = facts_of(inquiry, portrait);
    for (size_t i = 0; i < facts.len; i++)
        if (facts.items[i].key)
            json_string_or_null(json, facts.items[i].key, facts.items[i].text);
    if (has_tags(subject))
        json_strings(json, "tags", &subject->resource->tags);
    if (subject->kind == KIND_COLUMN) {
        explanation_json_formulas(json, portrait->entry,
                                  portrait->column ? portrait->column : &(AtlasColumn){0});
    } else if (portrait->entry) {
        json_bool(json, "open", portrait->entry->is_open);
        json_bool(json, "complete", portrait->entry->is_complete);
        write_columns(json, portrait->entry);
        explanation_json_conditions(json, portrait->entry);
    }
    tree_json_nodes(&portrait->above, "upstream", json);
    tree_json_nodes(&portrait->below, "downstream", json);
}
