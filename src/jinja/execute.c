/* execute.c - statements, assignment and the calling of macros. */
#include "jinja/builtins.h"

static void assign_each(Jinja *jinja, JinjaScope *scope, const JinjaNode *targets,
                        JinjaValue value) {
    size_t count = 0;
    for (const JinjaNode *target = targets; target; target = target->next)
        count++;
    const JinjaList *items = jinja_unpack(jinja, value, count);
    if (items->len != count) {
        jinja_fail(jinja, "cannot unpack %zu values into %zu names", items->len, count);
        return;
    }
    for (size_t i = 0; targets; targets = targets->next)
        jinja_assign(jinja, scope, targets, items->items[i++]);
}

static void assign_attribute(Jinja *jinja, JinjaScope *scope, const JinjaNode *target,
                             JinjaValue value) {
    JinjaValue holder = jinja_lookup(jinja, scope, target->subject->text);
    JinjaDict *attributes = jinja_self(holder, &jinja_namespace_class);
    if (holder.doubt)
        jinja_approximate(jinja, holder.doubt, "a change to");
    if (attributes)
        jinja_dict_put(jinja, attributes, jinja_string(target->text), value);
    else if (holder.kind != JINJA_UNKNOWN)
        jinja_fail_type(jinja, "a namespace() to set an attribute of", holder);
}

void jinja_assign(Jinja *jinja, JinjaScope *scope, const JinjaNode *target, JinjaValue value) {
    if (jinja_stopped(jinja))
        return;
    if (target->kind == JINJA_NODE_TUPLE)
        assign_each(jinja, scope, target->items, value);
    else if (target->kind == JINJA_NODE_ATTRIBUTE)
        assign_attribute(jinja, scope, target, value);
    else
        jinja_scope_set(jinja, scope, target->text, value);
}

static void execute_if(Jinja *jinja, JinjaScope *scope, const JinjaStatement *branch,
                       JinjaWriter *writer) {
    while (!jinja_truth(jinja, jinja_evaluate(jinja, scope, branch->condition))) {
        branch = branch->otherwise;
        bool is_elif = branch && branch->kind == JINJA_IF && !branch->next;
        if (!is_elif) {
            jinja_execute(jinja, scope, branch, writer);
            return;
        }
    }
    jinja_execute(jinja, scope, branch->body, writer);
}

static void execute_capture(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                            JinjaWriter *writer) {
    JinjaWriter captured = jinja_writer(jinja);
    JinjaScope *inner = jinja_scope(jinja, scope);
    jinja_execute(jinja, inner, statement->body, &captured);
    JinjaValue text =
        jinja_evaluate_filters(jinja, inner, statement->value, jinja_written(jinja, &captured));
    if (statement->target)
        jinja_assign(jinja, scope, statement->target, text);
    else
        jinja_write(jinja, writer, text, statement->line);
}

static void execute_with(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                         JinjaWriter *writer) {
    JinjaScope *inner = jinja_scope(jinja, scope);
    const JinjaNode *value = statement->value;
    for (const JinjaNode *target = statement->target; target; target = target->next) {
        jinja_assign(jinja, inner, target, jinja_evaluate(jinja, scope, value));
        value = value->next;
    }
    jinja_execute(jinja, inner, statement->body, writer);
}

static void execute_statement(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                              JinjaWriter *writer) {
    JinjaValue closure = {.kind = JINJA_MACRO, .macro = {statement->macro, scope}};
    switch (statement->kind) {
    case JINJA_TEXT:
        jinja_write_text(jinja, writer, statement->text, statement->line);
        break;
    case JINJA_PRINT:
        jinja_write(jinja, writer, jinja_evaluate(jinja, scope, statement->value), statement->line);
        break;
    case JINJA_DO:
        jinja_evaluate(jinja, scope, statement->value);
        break;
    case JINJA_IF:
        execute_if(jinja, scope, statement, writer);
        break;
    case JINJA_FOR:
        jinja_execute_loop(jinja, scope, statement, writer);
        break;
    case JINJA_ASSIGN:
        jinja_assign(jinja, scope, statement->target,
                     jinja_evaluate(jinja, scope, statement->value));
        break;
    case JINJA_CAPTURE:
        execute_capture(jinja, scope, statement, writer);
        break;
    case JINJA_WITH:
        execute_with(jinja, scope, statement, writer);
        break;
    case JINJA_DEFINE:
        jinja_scope_set(jinja, scope, statement->macro->name, closure);
        break;
    case JINJA_CALLER:
        jinja_write(jinja, writer, jinja_evaluate_call(jinja, scope, statement->value, &closure),
                    statement->line);
        break;
    case JINJA_BREAK:
        jinja->stop = JINJA_STOP_BREAK;
        break;
    case JINJA_CONTINUE:
        jinja->stop = JINJA_STOP_CONTINUE;
        break;
    }
}

void jinja_execute(Jinja *jinja, JinjaScope *scope, const JinjaStatement *statement,
                   JinjaWriter *writer) {
    for (; statement && jinja_descend(jinja); statement = statement->next) {
        jinja->frame->place.line = statement->line;
        execute_statement(jinja, scope, statement, writer);
        jinja->nesting--;
    }
}

/* ---- Macros ---- */

static const JinjaValue *find_argument(const JinjaArgs *args, size_t position, Str name) {
    if (position < args->len)
        return &args->items[position];
    for (size_t i = 0; i < args->keyword_count; i++)
        if (str_eq(args->keywords[i].name, name))
            return &args->keywords[i].value;
    return NULL;
}

static bool fills_parameter(const JinjaMacro *macro, const JinjaArgs *args, Str keyword) {
    size_t position = 0;
    for (const JinjaNode *parameter = macro->parameters; parameter; parameter = parameter->next)
        if (position++ >= args->len && str_eq(parameter->text, keyword))
            return true;
    return (macro->uses & JINJA_USES_CALLER) && str_is(keyword, "caller");
}

/* Checked before the macro is entered, as a bad call is the caller's error. */
static bool accepts(Jinja *jinja, const JinjaMacro *macro, const JinjaArgs *args) {
    size_t count = 0;
    for (const JinjaNode *parameter = macro->parameters; parameter; parameter = parameter->next)
        count++;
    if (args->len > count && !(macro->uses & JINJA_USES_VARARGS))
        jinja_fail(jinja, "macro '%.*s' takes at most %zu argument%s, not %zu",
                   STR_ARG(macro->name), count, count == 1 ? "" : "s", args->len);
    for (size_t i = 0; i < args->keyword_count && !(macro->uses & JINJA_USES_KWARGS); i++)
        if (!fills_parameter(macro, args, args->keywords[i].name))
            jinja_fail(jinja, "macro '%.*s' takes no keyword argument '%.*s'", STR_ARG(macro->name),
                       STR_ARG(args->keywords[i].name));
    return jinja_spend(jinja, count * (1 + args->keyword_count / 8));
}

static void bind_extras(Jinja *jinja, JinjaScope *scope, const JinjaMacro *macro,
                        const JinjaArgs *args, size_t parameter_count) {
    if (macro->uses & JINJA_USES_VARARGS) {
        JinjaArgs extra = jinja_args_after(args, parameter_count);
        jinja_scope_set(jinja, scope, STR("varargs"), jinja_tuple(jinja, extra.items, extra.len));
    }
    if (macro->uses & JINJA_USES_KWARGS) {
        JinjaValue extra = jinja_dict(jinja);
        for (size_t i = 0; i < args->keyword_count; i++)
            if (!fills_parameter(macro, args, args->keywords[i].name))
                jinja_dict_put(jinja, extra.dict, jinja_string(args->keywords[i].name),
                               args->keywords[i].value);
        jinja_scope_set(jinja, scope, STR("kwargs"), extra);
    }
    if (macro->uses & JINJA_USES_CALLER) {
        const JinjaValue *caller = jinja_keyword(args, "caller");
        jinja_scope_set(jinja, scope, STR("caller"),
                        caller ? *caller : jinja_undefined(STR("caller")));
    }
}

static void bind_parameters(Jinja *jinja, JinjaScope *scope, const JinjaMacro *macro,
                            const JinjaArgs *args) {
    size_t position = 0;
    for (const JinjaNode *parameter = macro->parameters; parameter; parameter = parameter->next) {
        const JinjaValue *argument = find_argument(args, position++, parameter->text);
        jinja_scope_set(jinja, scope, parameter->text,
                        argument ? *argument : jinja_undefined(parameter->text));
    }
    bind_extras(jinja, scope, macro, args, position);
    /* A default may refer to any other parameter, so defaults come last. */
    position = 0;
    for (const JinjaNode *parameter = macro->parameters; parameter; parameter = parameter->next)
        if (!find_argument(args, position++, parameter->text) && parameter->operand)
            jinja_scope_set(jinja, scope, parameter->text,
                            jinja_evaluate(jinja, scope, parameter->operand));
}

JinjaValue jinja_call_macro(Jinja *jinja, JinjaValue callee, const JinjaArgs *args) {
    const JinjaMacro *macro = callee.macro.definition;
    JinjaScope *closure = callee.macro.closure;
    JinjaFrame frame = {.macro = macro,
                        .place = {macro->path, macro->line},
                        .owner = closure ? closure->owner : macro->owner};
    if (!accepts(jinja, macro, args) || !jinja_enter(jinja, &frame))
        return (JinjaValue){0};
    JinjaScope *scope = jinja_scope(jinja, closure);
    JinjaWriter writer = jinja_writer(jinja);
    bind_parameters(jinja, scope, macro, args);
    jinja_execute(jinja, scope, macro->body, &writer);
    jinja_leave(jinja);
    if (jinja->stop == JINJA_STOP_RETURN && macro->stands_alone) {
        jinja->stop = JINJA_RUNNING;
        return jinja->returned;
    }
    return jinja_written(jinja, &writer);
}
