/* question.h - what the commands that ask about the graph share. Errors go to the invocation. */
#pragma once

#include "cli/commands.h"
#include "cli/workspace/workspace.h"
#include "report/ask/answers.h"

typedef struct {
    Invocation *invocation;
    Workspace workspace;
    Inquiry inquiry;
    DiagVec warnings; /* about the question itself */
} Question;

/* Loads the one project, joined with the repositories that it lists. NULL on an error. */
Graph *question_load(Invocation *invocation, Workspace *workspace);
/* The command must have `count` operands, which are resolved into `subjects`. */
bool question_open(Invocation *invocation, Question *question, Subject *subjects, size_t count);

/* Adds the kinds that the option's values name to a set of KIND_BIT. */
bool question_kinds(Invocation *invocation, OptionId option, unsigned *kinds);

/* The open JSON document, or NULL if none is wanted. */
JsonWriter *question_json(const Question *question);
/* The same for the document. */
Document *question_document(const Question *question);
/* Adds the warnings and the refusals to the answer, and ends it. */
Outcome question_close(Question *question, const RefusalVec *refusals);
/* The whole of impact and trace. */
Outcome question_walk(Invocation *invocation, OptionId depth, TreeOptions options,
                      Tree (*walk)(Inquiry *, const Subject *, TreeOptions));

#define QUESTION_FORMATS "text|markdown|json"
