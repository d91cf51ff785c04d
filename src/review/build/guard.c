/* guard.c - what a statement of the project's may do to the warehouse.
 *
 * This keeps a careless template from changing production. It cannot see into a function, so
 * against a hostile one only the warehouse's own permissions help. */
#include "base/text.h"
#include "review/build/task.h"

#define WRITING_VERBS "insert|update|delete|merge"

bool guard_is_word(Str sql, const Token *token, const char *words) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           text_is_choice(words, token_source(sql, token));
}

static bool has_word(Str sql, const TokenVec *tokens, const char *words) {
    for (size_t i = 0; i < tokens->len; i++)
        if (guard_is_word(sql, &tokens->items[i], words))
            return true;
    return false;
}

/* A phrase for the first write that hides in a query, or NULL. */
static const char *hidden_write(Str sql, const TokenVec *tokens) {
    for (size_t i = 0; i + 1 < tokens->len; i++) {
        const Token *token = &tokens->items[i];
        bool is_call = guard_is_word(sql, token + 1, "(");
        if (guard_is_word(sql, token, ";") && token[1].kind != TOKEN_END &&
            !guard_is_word(sql, token + 1, ")"))
            return "holds a second statement";
        if (is_call && guard_is_word(sql, token, "nextval|setval"))
            return "draws from a sequence";
        bool starts_statement = i > 0 && guard_is_word(sql, token - 1, "(|)");
        bool has_table = token[1].kind == TOKEN_WORD || token[1].kind == TOKEN_QUOTED;
        bool is_write =
            guard_is_word(sql, token, "update")
                ? has_table && !guard_is_word(sql, token + 1, "as|is|in|from|and|or|set|by")
                : guard_is_word(sql, token, WRITING_VERBS) &&
                      guard_is_word(sql, token + 1,
                                    guard_is_word(sql, token, "delete") ? "from" : "into");
        if (starts_statement && is_write)
            return "writes in a WITH clause";
    }
    return NULL;
}

bool guard_one_statement(Task *task, Str sql) {
    TokenVec tokens = token_scan(task->arena, task->dialect, sql);
    const char *what = hidden_write(sql, &tokens);
    return !what ||
           task_refuse(task, "its SQL %s, and so may write outside the review's schema", what);
}

static bool is_ours(const Task *task, const AstNameVec *name) {
    if (name->len != 1)
        return name->len > 1 &&
               str_eq_nocase(name->items[name->len - 2].text, task->site->scratch->schema);
    return strvec_contains(&task->temporaries, str_lower(task->arena, name->items[0].text));
}

static bool is_built_by_another(const Task *task, const AstNameVec *name) {
    const BuildResult *result = name->len > 1 ? task->site->result : NULL;
    for (; result; result = result->under) {
        for (size_t i = 0; i < result->by_id.entries.len; i++) {
            const BuildNode *node = result->by_id.entries.items[i].value;
            if (node != task->node && str_eq_nocase(node->relation.identifier, vec_last(name).text))
                return true;
        }
    }
    return false;
}

/* From here on, the bare name could reach a lasting table. */
static void forget_temporary(Task *task, const AstNameVec *name) {
    StrVec kept = {0};
    for (size_t i = 0; i < task->temporaries.len; i++)
        if (name->len != 1 || !str_eq_nocase(task->temporaries.items[i], name->items[0].text))
            vec_push(task->arena, &kept, task->temporaries.items[i]);
    task->temporaries = kept;
}

static Effect effect_of_write(Task *task, const Statement *statement, Str sql,
                              const TokenVec *tokens) {
    if (statement->temporary && statement->target.len == 1)
        vec_push(task->arena, &task->temporaries,
                 str_lower(task->arena, statement->target.items[0].text));
    bool all_ours = is_ours(task, &statement->target);
    bool any_others = is_built_by_another(task, &statement->target);
    for (size_t i = 0; i < statement->targets.len; i++) {
        all_ours &= is_ours(task, &statement->targets.items[i]);
        any_others |= is_built_by_another(task, &statement->targets.items[i]);
    }
    if (!all_ours)
        return EFFECT_OUTSIDE;
    for (size_t i = 0; statement->kind == STATEMENT_DROP && i < statement->targets.len; i++)
        forget_temporary(task, &statement->targets.items[i]);
    if (statement->kind == STATEMENT_DROP)
        forget_temporary(task, &statement->target);
    /* These tie the table to another, or move it. */
    bool reaches_further = statement->kind == STATEMENT_ALTER
                               ? has_word(sql, tokens, "references|inherit|partition|schema|swap")
                               : statement->kind == STATEMENT_CREATE_TABLE && !statement->query &&
                                     has_word(sql, tokens, "references|inherits|of");
    for (size_t i = 0; i < statement->alterations.len; i++) {
        const StatementAlteration *alteration = &statement->alterations.items[i];
        reaches_further |= alteration->new_name.len > 1 && !is_ours(task, &alteration->new_name);
        if (alteration->kind == STATEMENT_RENAME_TABLE)
            forget_temporary(task, &statement->target);
    }
    if (reaches_further || hidden_write(sql, tokens))
        return EFFECT_UNKNOWN;
    return any_others ? EFFECT_OTHERS : EFFECT_OWN;
}

Effect guard_effect(Task *task, Str text, const Statement *statement) {
    Str sql = str_slice(text, statement->at, statement->end);
    TokenVec tokens = token_scan(task->arena, task->dialect, sql);
    switch (statement->kind) {
    case STATEMENT_QUERY:
        return hidden_write(sql, &tokens) ? EFFECT_UNKNOWN : EFFECT_READS;
    case STATEMENT_CREATE_TABLE:
    case STATEMENT_CREATE_VIEW:
    case STATEMENT_INSERT:
    case STATEMENT_UPDATE:
    case STATEMENT_DELETE:
    case STATEMENT_MERGE:
    case STATEMENT_ALTER:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
        return effect_of_write(task, statement, sql, &tokens);
    case STATEMENT_OTHER:
    case STATEMENT_FAILED:
        break;
    }
    const Token *first = tokens.items;
    if (guard_is_word(sql, first, "begin|start|commit|end|rollback") && tokens.len <= 4)
        return EFFECT_TRANSACTION;
    if (guard_is_word(sql, first, "set|reset|use") ||
        (guard_is_word(sql, first, "alter") && guard_is_word(sql, first + 1, "session")))
        return has_word(sql, &tokens, "global") ? EFFECT_UNKNOWN : EFFECT_SESSION;
    bool only_reads =
        guard_is_word(sql, first, "select|with|from|(|show|describe|desc|summarize|explain") &&
        !has_word(sql, &tokens, WRITING_VERBS "|into|create|copy") && !hidden_write(sql, &tokens);
    return only_reads ? EFFECT_READS : EFFECT_UNKNOWN;
}
