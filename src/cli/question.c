#include "cli/question.h"

#include "cli/arguments.h"
#include "cli/workspace/repositories.h"
#include "graph/ask/resolve.h"

Graph *question_load(Invocation *invocation, Workspace *workspace) {
    if (!workspace_open(invocation, workspace) ||
        !workspace_has_one_project(workspace, invocation->command->name))
        return NULL;
    const Project *project = workspace_load_joined(workspace, workspace->directories.items[0]);
    return project ? graph_new(invocation->arena, project) : NULL;
}

static bool has_operands(Invocation *invocation, size_t count) {
    const Command *command = invocation->command;
    if (count == 0 || invocation->operands.len == count)
        return true;
    diag_set(invocation->arena, &invocation->error, (Place){0}, "%s takes %s, not %zu",
             command->name, count == 1 ? "one name" : "two names", invocation->operands.len);
    return diag_hint(invocation->arena, &invocation->error,
                     "Write it as in `%s`, with quotes around a name that has spaces.",
                     command->example);
}

bool question_open(Invocation *invocation, Question *question, Subject *subjects, size_t count) {
    *question = (Question){invocation};
    Graph *graph =
        has_operands(invocation, count) ? question_load(invocation, &question->workspace) : NULL;
    if (!graph)
        return false;
    question->inquiry = inquiry_new(invocation->arena, invocation->pool, graph);
    for (size_t i = 0; i < count; i++)
        if (!resolve_subject(&question->inquiry, str_trim(invocation->operands.items[i]),
                             &subjects[i], &question->warnings, &invocation->error))
            return false;
    return true;
}

static bool refuse_kind(Invocation *invocation, Str name) {
    StrVec known = {0};
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        vec_push(invocation->arena, &known, str_from(kind_name(kind)));
    diag_set(invocation->arena, &invocation->error, (Place){0}, "'%.*s' is not a kind of node",
             STR_ARG(name));
    return arguments_suggest(invocation->arena, &invocation->error, name, &known);
}

bool question_kinds(Invocation *invocation, OptionId option, unsigned *kinds) {
    const StrVec *given = &invocation->values[option];
    for (size_t i = 0; i < given->len; i++) {
        for (Str rest = given->items[i]; rest.len > 0;) {
            Str name = str_trim(str_take_until(&rest, ','));
            if (kind_named(name) == KIND_COUNT)
                return refuse_kind(invocation, name);
            *kinds |= KIND_BIT(kind_named(name));
        }
    }
    return true;
}

JsonWriter *question_json(const Question *question) {
    Invocation *invocation = question->invocation;
    if (!invocation_wants_json(invocation))
        return NULL;
    if (invocation->json.depth == 0)
        report_json_begin(&invocation->json);
    return &invocation->json;
}

Document *question_document(const Question *question) {
    return invocation_wants_document(question->invocation) ? &question->invocation->document : NULL;
}

/* The project's warnings would follow every answer, so text has them only where they count. */
Outcome question_close(Question *question, const RefusalVec *refusals) {
    Invocation *invocation = question->invocation;
    DiagVec *warnings = &question->warnings;
    size_t own = warnings->len;
    inquiry_add_warnings(&question->inquiry, &question->workspace.warnings, warnings);
    JsonWriter *json = question_json(question);
    if (json) {
        report_json_warnings(json, warnings);
        report_json_refusals(json, refusals);
        json_end_object(json);
    }
    size_t shown = invocation_has(invocation, OPTION_STRICT) ? warnings->len : own;
    for (size_t i = 0; invocation->format != FORMAT_JSON && i < shown; i++)
        vec_push(invocation->arena, &invocation->remarks, warnings->items[i]);
    if (invocation->document.sections.len > 0)
        report_add_refusals(&invocation->document, refusals);
    return invocation_described(invocation, refusals->len + warnings->len);
}

Outcome question_walk(Invocation *invocation, OptionId depth, TreeOptions options,
                      Tree (*walk)(Inquiry *, const Subject *, TreeOptions)) {
    Question question;
    Subject subject;
    if (!arguments_number(invocation, depth, &options.depth) ||
        !question_open(invocation, &question, &subject, 1))
        return OUTCOME_FAILED;
    Tree tree = walk(&question.inquiry, &subject, options);
    tree_word(&tree);
    if (question_json(&question))
        tree_json(&tree, &invocation->json);
    if (question_document(&question))
        tree_document(&tree, &invocation->document);
    return question_close(&question, &tree.refusals);
}
