/* evaluate.c - expressions. */
#include "jinja/builtins.h"

enum { USUAL_ARGUMENTS = 6 };

/* The vectors start in the room here, and move to the arena if they outgrow it. */
typedef struct {
    VEC(JinjaValue) items;
    VEC(JinjaKeyword) keywords;
    JinjaValue item_room[USUAL_ARGUMENTS];
    JinjaKeyword keyword_room[USUAL_ARGUMENTS];
} Arguments;

static JinjaArgs args_of(const Arguments *arguments) {
    return (JinjaArgs){arguments->items.items, arguments->items.len, arguments->keywords.items,
                       arguments->keywords.len};
}

static void add_keyword(Jinja *jinja, Arguments *arguments, Str name, JinjaValue value) {
    jinja->steps += arguments->keywords.len / 4;
    for (size_t i = 0; i < arguments->keywords.len; i++)
        if (str_eq(arguments->keywords.items[i].name, name))
            jinja_fail(jinja, "the argument '%.*s' is given twice", STR_ARG(name));
    vec_push(jinja->arena, &arguments->keywords, (JinjaKeyword){name, value});
}

static void spread_items(Jinja *jinja, Arguments *arguments, JinjaValue iterable) {
    const JinjaList *items = jinja_unpack(jinja, iterable, 1);
    for (size_t i = 0; i < items->len; i++)
        vec_push(jinja->arena, &arguments->items, items->items[i]);
}

static void spread_keywords(Jinja *jinja, Arguments *arguments, JinjaValue mapping) {
    if (mapping.kind == JINJA_UNKNOWN)
        return;
    if (!jinja_is_mapping(mapping))
        jinja_fail_type(jinja, "a mapping after **", mapping);
    const JinjaList *keys = jinja_items(jinja, mapping);
    for (size_t i = 0; i < keys->len && jinja_spend(jinja, 1); i++) {
        JinjaValue key = keys->items[i];
        Str name =
            key.kind == JINJA_UNKNOWN ? jinja_str(jinja, key) : jinja_need_string(jinja, key);
        add_keyword(jinja, arguments, name, jinja_item(jinja, mapping, key));
    }
}

/* `subject`, then the arguments that `node` lists. */
static void evaluate_arguments(Jinja *jinja, JinjaScope *scope, const JinjaNode *node,
                               JinjaValue subject, Arguments *arguments) {
    arguments->items.items = arguments->item_room;
    arguments->keywords.items = arguments->keyword_room;
    arguments->items.cap = arguments->keywords.cap = USUAL_ARGUMENTS;
    arguments->item_room[0] = subject;
    arguments->items.len = 1;
    arguments->keywords.len = 0;
    for (const JinjaNode *argument = node->items; argument; argument = argument->next) {
        JinjaValue value = jinja_evaluate(jinja, scope, argument);
        bool spreads =
            argument->kind == JINJA_NODE_STAR || argument->kind == JINJA_NODE_DOUBLE_STAR;
        if (spreads && jinja_own_doubt(jinja, value))
            jinja_approximate(jinja, jinja_own_doubt(jinja, value), "arguments unpacked from");
        if (argument->kind == JINJA_NODE_KEYWORD)
            add_keyword(jinja, arguments, argument->text, value);
        else if (argument->kind == JINJA_NODE_STAR)
            spread_items(jinja, arguments, value);
        else if (argument->kind == JINJA_NODE_DOUBLE_STAR)
            spread_keywords(jinja, arguments, value);
        else
            vec_push(jinja->arena, &arguments->items, value);
    }
    jinja->frame->place.line = node->line;
}

/* Calling an unknown yields an unknown, which is the whole story only for a method that leaves its
 * receiver alone. Anything else might be any macro, or change a value under another name. */
static bool has_only_a_result(const JinjaNode *callee) {
    if (callee->kind != JINJA_NODE_ATTRIBUTE)
        return false;
    const JinjaNative *const tables[] = {jinja_list_methods, jinja_dict_methods, jinja_set_methods};
    for (size_t i = 0; i < COUNTOF(tables); i++) {
        const JinjaNative *method = jinja_find_native(tables[i], callee->text);
        if (method && (method->flags & JINJA_MUTATES))
            return false;
    }
    return true;
}

JinjaValue jinja_evaluate_call(Jinja *jinja, JinjaScope *scope, const JinjaNode *call,
                               const JinjaValue *caller) {
    JinjaValue callee = jinja_evaluate(jinja, scope, call->subject);
    Arguments arguments;
    evaluate_arguments(jinja, scope, call, callee, &arguments);
    if (caller)
        add_keyword(jinja, &arguments, STR("caller"), *caller);
    if (callee.kind == JINJA_UNKNOWN && (caller || !has_only_a_result(call->subject)))
        jinja_approximate(jinja, callee.doubt, "a call of");
    JinjaArgs args = args_of(&arguments);
    return jinja_apply_call(jinja, arguments.items.items, &args);
}

/* A filter or a test. */
static JinjaValue apply_to(Jinja *jinja, JinjaScope *scope, const JinjaNode *node,
                           JinjaValue subject) {
    Arguments arguments;
    evaluate_arguments(jinja, scope, node, subject, &arguments);
    JinjaArgs args = args_of(&arguments);
    return node->kind == JINJA_NODE_FILTER
               ? jinja_apply_filter(jinja, node->builtin, node->text, &args)
               : jinja_apply_test(jinja, node->builtin, node->text, &args);
}

JinjaValue jinja_evaluate_filters(Jinja *jinja, JinjaScope *scope, const JinjaNode *filters,
                                  JinjaValue text) {
    if (!filters)
        return text;
    return apply_to(jinja, scope, filters,
                    jinja_evaluate_filters(jinja, scope, filters->subject, text));
}

static JinjaValue evaluate_sequence(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    JinjaValue sequence = jinja_list(jinja);
    for (const JinjaNode *item = node->items; item; item = item->next)
        jinja_append(jinja, sequence.list, jinja_evaluate(jinja, scope, item));
    sequence.kind = node->kind == JINJA_NODE_LIST ? JINJA_LIST : JINJA_TUPLE;
    return sequence;
}

static JinjaValue evaluate_dict(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    JinjaValue dict = jinja_dict(jinja);
    for (const JinjaNode *item = node->items; item; item = item->next->next) {
        JinjaValue key = jinja_evaluate(jinja, scope, item);
        jinja_dict_put(jinja, dict.dict, key, jinja_evaluate(jinja, scope, item->next));
    }
    return dict;
}

static JinjaValue evaluate_slice(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    JinjaValue operands[4] = {jinja_evaluate(jinja, scope, node->subject)};
    size_t count = 1;
    for (const JinjaNode *bound = node->items; bound; bound = bound->next)
        operands[count++] = jinja_evaluate(jinja, scope, bound);
    return jinja_slice(jinja, operands);
}

static JinjaValue evaluate_concat(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    /* Python evaluates every operand before it prints any, and a later one may change a list. */
    Arguments operands;
    evaluate_arguments(jinja, scope, node, jinja_none(), &operands);
    JinjaWriter writer = jinja_writer(jinja);
    for (size_t i = 1; i < operands.items.len; i++)
        jinja_write(jinja, &writer, operands.items.items[i], 0);
    return jinja_written(jinja, &writer);
}

/* `a < b < c` is `a < b and b < c`. */
static JinjaValue evaluate_compare(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    JinjaValue left = jinja_evaluate(jinja, scope, node->subject);
    for (const JinjaNode *comparison = node->items;; comparison = comparison->next) {
        JinjaValue right = jinja_evaluate(jinja, scope, comparison->operand);
        JinjaValue result = jinja_apply_infix(jinja, comparison->builtin, left, right);
        if (comparison->integer)
            result = jinja_not(jinja, result);
        if (!comparison->next || !jinja_truth(jinja, result))
            return result;
        left = right;
    }
}

static JinjaValue evaluate_choice(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    if (jinja_truth(jinja, jinja_evaluate(jinja, scope, node->condition)))
        return jinja_evaluate(jinja, scope, node->subject);
    return node->operand ? jinja_evaluate(jinja, scope, node->operand) : (JinjaValue){0};
}

static JinjaValue evaluate_node(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    JinjaValue subject;
    switch (node->kind) {
    case JINJA_NODE_NONE:
        return jinja_none();
    case JINJA_NODE_BOOL:
        return jinja_bool(node->integer != 0);
    case JINJA_NODE_INT:
        return jinja_int(node->integer);
    case JINJA_NODE_BIG_INT:
        return jinja_parse_big_int(jinja, node->text, 0, &subject) ? subject : (JinjaValue){0};
    case JINJA_NODE_FLOAT:
        return jinja_float(node->real);
    case JINJA_NODE_STRING:
        return jinja_string(node->text);
    case JINJA_NODE_NAME:
        return jinja_lookup(jinja, scope, node->text);
    case JINJA_NODE_LIST:
    case JINJA_NODE_TUPLE:
        return evaluate_sequence(jinja, scope, node);
    case JINJA_NODE_DICT:
        return evaluate_dict(jinja, scope, node);
    case JINJA_NODE_ATTRIBUTE:
        return jinja_attribute(jinja, jinja_evaluate(jinja, scope, node->subject), node->text);
    case JINJA_NODE_ITEM:
        subject = jinja_evaluate(jinja, scope, node->subject);
        return jinja_item(jinja, subject, jinja_evaluate(jinja, scope, node->operand));
    case JINJA_NODE_SLICE:
        return evaluate_slice(jinja, scope, node);
    case JINJA_NODE_CALL:
        return jinja_evaluate_call(jinja, scope, node, NULL);
    case JINJA_NODE_FILTER:
    case JINJA_NODE_TEST:
        return apply_to(jinja, scope, node, jinja_evaluate(jinja, scope, node->subject));
    case JINJA_NODE_KEYWORD:
    case JINJA_NODE_STAR:
    case JINJA_NODE_DOUBLE_STAR:
        return jinja_evaluate(jinja, scope, node->subject);
    case JINJA_NODE_SIGN:
        subject = jinja_evaluate(jinja, scope, node->subject);
        return jinja_apply(jinja, (JinjaOperation){JINJA_FORM_PREFIX, node->builtin},
                           &(JinjaArgs){&subject, 1});
    case JINJA_NODE_BINARY:
        subject = jinja_evaluate(jinja, scope, node->subject);
        return jinja_apply_infix(jinja, node->builtin, subject,
                                 jinja_evaluate(jinja, scope, node->operand));
    case JINJA_NODE_CONCAT:
        return evaluate_concat(jinja, scope, node);
    case JINJA_NODE_COMPARE:
        return evaluate_compare(jinja, scope, node);
    case JINJA_NODE_NOT:
        return jinja_not(jinja, jinja_evaluate(jinja, scope, node->subject));
    case JINJA_NODE_AND:
    case JINJA_NODE_OR:
        subject = jinja_evaluate(jinja, scope, node->subject);
        if (jinja_truth(jinja, subject) == (node->kind == JINJA_NODE_OR))
            return subject;
        return jinja_evaluate(jinja, scope, node->operand);
    case JINJA_NODE_CHOICE:
        return evaluate_choice(jinja, scope, node);
    case JINJA_NODE_COMPARISON: /* only ever an item of a compare */
        break;
    }
    return (JinjaValue){0};
}

JinjaValue jinja_evaluate(Jinja *jinja, JinjaScope *scope, const JinjaNode *node) {
    if (!jinja_descend(jinja))
        return (JinjaValue){0};
    jinja->frame->place.line = node->line;
    JinjaValue value = evaluate_node(jinja, scope, node);
    jinja->nesting--;
    return value;
}
