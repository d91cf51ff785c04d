#include "cli/arguments.h"
#include "cli/question.h"

enum { OPTION_KIND = OPTION_OWN, OPTION_LIMIT };
enum { DEFAULT_LIMIT = 20 };

static bool has_words(Invocation *invocation) {
    if (invocation->operands.len > 0)
        return true;
    diag_set(invocation->arena, &invocation->error, (Place){0}, "search needs words to look for");
    return diag_hint(invocation->arena, &invocation->error, "Write it as in `%s`.",
                     search_command.example);
}

static Outcome run(Invocation *invocation) {
    Question question;
    unsigned kinds = 0;
    size_t limit = DEFAULT_LIMIT;
    if (!has_words(invocation) || !question_kinds(invocation, OPTION_KIND, &kinds) ||
        !arguments_number(invocation, OPTION_LIMIT, &limit) ||
        !question_open(invocation, &question, NULL, 0))
        return OUTCOME_FAILED;
    Str query = strvec_join(invocation->arena, &invocation->operands, STR(" "));
    Search search = search_for(&question.inquiry, query, kinds ? kinds : ALL_KINDS, limit);
    if (question_json(&question))
        search_json(&search, &invocation->json);
    if (question_document(&question))
        search_document(&question.inquiry, &search, &invocation->document);
    return question_close(&question, &question.inquiry.project->unreadable);
}

static const Option options[] = {
    {OPTION_KIND, "kind", 0, "KIND,...", "Only these kinds, such as model, column or task"},
    {OPTION_LIMIT, "limit", 0, "N", "Show at most this many. Default: 20"},
    {0},
};

const Command search_command = {
    .name = "search",
    .operand = "WORD...",
    .summary = "Find models, columns, tasks and terms by the words in their names and descriptions",
    .formats = QUESTION_FORMATS,
    .options = READS_PROJECT,
    .own_options = options,
    .example = "downwind search lifetime value",
    .run = run,
};
