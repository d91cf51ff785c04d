/* facts.c - one walk that hashes a tree and lists what it mentions. */
#include "base/buf.h"
#include "base/map.h"
#include "jinja/syntax.h"

/* Marks in the hashed stream, apart from the kinds. */
enum { END_OF_LIST = 0xFF, STATEMENT = 0x80 };

typedef struct {
    Arena *arena;
    JinjaFacts facts;
    Buf stream;   /* the tree, written so that it could be read back */
    Map locals;   /* not NULL for a name that is certainly bound here */
    StrVec bound; /* those names, the innermost last */

    Buf *outline; /* takes the text in place of `stream`, unless code can see that text */
    Str silent;
    size_t controls;
} Walk;

static void put_text(Walk *walk, Str text) {
    uint64_t length = text.len;
    buf_add(&walk->stream, (Str){(const char *)&length, sizeof length});
    buf_add(&walk->stream, text);
}

static void bind_name(Walk *walk, Str name) {
    MapEntry *entry = map_entry(walk->arena, &walk->locals, name);
    if (!entry->value) {
        entry->value = walk;
        vec_push(walk->arena, &walk->bound, name);
    }
}

static void unbind_to(Walk *walk, size_t count) {
    for (; walk->bound.len > count; walk->bound.len--)
        map_put(walk->arena, &walk->locals, vec_last(&walk->bound), NULL);
}

static void bind_targets(Walk *walk, const JinjaNode *target) {
    for (; target; target = target->next) {
        if (target->kind == JINJA_NODE_NAME)
            bind_name(walk, target->text);
        bind_targets(walk, target->items);
    }
}

static bool is_string(const JinjaNode *node) {
    return node && node->kind == JINJA_NODE_STRING;
}

/* Whether all that `node` asks of its subject is spelled out. `x.get(name)` is `x[name]`. */
static bool pins_subject(const JinjaNode *node, bool is_pinned) {
    return (node->kind == JINJA_NODE_ATTRIBUTE && (is_pinned || !str_is(node->text, "get"))) ||
           (node->kind == JINJA_NODE_ITEM && is_string(node->operand)) ||
           (node->kind == JINJA_NODE_CALL && (!node->items || is_string(node->items)));
}

static void note_mention(Walk *walk, const JinjaNode *node, bool is_pinned) {
    JinjaFacts *facts = &walk->facts;
    Str name = node->text;
    if (node->kind == JINJA_NODE_STRING) {
        vec_push(walk->arena, &facts->strings, name);
        return;
    }
    if (node->kind == JINJA_NODE_NAME && !map_get(&walk->locals, name))
        vec_push(walk->arena, &facts->globals, name);
    else if (node->kind == JINJA_NODE_ATTRIBUTE)
        vec_push(walk->arena, &facts->attributes, name);
    else if (node->kind == JINJA_NODE_ITEM && is_string(node->operand))
        name = node->operand->text;
    else
        return;
    if (!is_pinned)
        vec_push(walk->arena, &facts->computed, name);
}

static void walk_list(Walk *walk, const JinjaNode *node, bool is_pinned) {
    for (; node; node = node->next) {
        note_mention(walk, node, is_pinned);
        buf_add_char(&walk->stream, (char)node->kind);
        put_text(walk, node->text);
        buf_add(&walk->stream, (Str){(const char *)&node->integer, sizeof node->integer});
        walk_list(walk, node->subject, pins_subject(node, is_pinned));
        walk_list(walk, node->operand, false);
        walk_list(walk, node->condition, false);
        walk_list(walk, node->items, false);
    }
    buf_add_char(&walk->stream, (char)END_OF_LIST);
}

static void walk_nodes(Walk *walk, const JinjaNode *node) {
    walk_list(walk, node, false);
}

static void walk_statements(Walk *walk, const JinjaStatement *statement);

static void mark_control(Walk *walk) {
    if (!walk->outline)
        return;
    buf_add(walk->outline, STR(JINJA_OUTLINE_CONTROL));
    walk->controls++;
}

/* The body of an `if` or a loop. */
static void walk_branch(Walk *walk, const JinjaStatement *body) {
    if (body)
        mark_control(walk);
    walk_statements(walk, body);
    if (body)
        mark_control(walk);
}

static void walk_macro(Walk *walk, const JinjaMacro *macro) {
    size_t outer = walk->bound.len;
    bind_targets(walk, macro->parameters);
    walk_nodes(walk, macro->parameters);
    bind_name(walk, STR("varargs"));
    bind_name(walk, STR("kwargs"));
    bind_name(walk, STR("caller"));
    walk_statements(walk, macro->body);
    unbind_to(walk, outer);
}

/* All but `otherwise`. A name is bound from its assignment to the end of that body. */
static void walk_statement(Walk *walk, const JinjaStatement *statement) {
    size_t outer = walk->bound.len;
    Buf *outline = walk->outline;
    bool captures = statement->kind == JINJA_CAPTURE;
    if (outline && (statement->kind == JINJA_PRINT || statement->kind == JINJA_CALLER ||
                    (captures && !statement->target)))
        buf_add(outline, STR(JINJA_OUTLINE_VALUE));
    if (statement->kind == JINJA_BREAK || statement->kind == JINJA_CONTINUE)
        mark_control(walk);
    if (captures || statement->macro)
        walk->outline = NULL;
    buf_add_char(&walk->stream, (char)(STATEMENT | statement->kind));
    buf_add_char(&walk->stream, (char)statement->is_recursive);
    walk_nodes(walk, statement->value);
    if (statement->kind == JINJA_FOR || statement->kind == JINJA_WITH)
        bind_targets(walk, statement->target);
    walk_nodes(walk, statement->condition);
    if (statement->kind == JINJA_FOR)
        bind_name(walk, STR("loop"));
    walk_branch(walk, statement->body);
    bind_targets(walk, statement->target);
    walk_nodes(walk, statement->target);
    if (statement->macro) {
        Str name = statement->macro->name;
        if (statement->kind == JINJA_DEFINE)
            bind_name(walk, name);
        put_text(walk, name);
        walk_macro(walk, statement->macro);
    }
    if (statement->kind == JINJA_FOR || statement->kind == JINJA_WITH)
        unbind_to(walk, outer);
    walk->outline = outline;
}

static bool is_silent(const Walk *walk, const JinjaStatement *statement) {
    const JinjaNode *value = statement->value;
    return walk->outline && statement->kind == JINJA_PRINT && value->kind == JINJA_NODE_CALL &&
           value->subject->kind == JINJA_NODE_NAME && str_eq(value->subject->text, walk->silent);
}

/* Texts that only comments separate are one text. Returns the last of them. */
static const JinjaStatement *walk_texts(Walk *walk, const JinjaStatement *statement) {
    Buf joined = {walk->arena};
    for (; statement->next && statement->next->kind == JINJA_TEXT; statement = statement->next)
        buf_add(&joined, statement->text);
    buf_add(&joined, statement->text);
    buf_add_char(&walk->stream, (char)(STATEMENT | JINJA_TEXT));
    put_text(walk, buf_str(&joined));
    return statement;
}

static void walk_statements(Walk *walk, const JinjaStatement *statement) {
    size_t outer = walk->bound.len;
    buf_add_char(&walk->stream, (char)(statement != NULL));
    for (; statement; statement = statement->next) {
        if (statement->kind == JINJA_TEXT) {
            if (walk->outline)
                buf_add(walk->outline, statement->text);
            else
                statement = walk_texts(walk, statement);
            continue;
        }
        if (is_silent(walk, statement))
            continue;
        const JinjaStatement *branch = statement;
        walk_statement(walk, branch);
        /* A chain of `elif` has no limit, so it must not take stack. */
        while (branch->otherwise && branch->otherwise->kind == JINJA_IF &&
               !branch->otherwise->next) {
            branch = branch->otherwise;
            buf_add_char(&walk->stream, 'e');
            walk_statement(walk, branch);
        }
        walk_branch(walk, branch->otherwise);
    }
    buf_add_char(&walk->stream, (char)END_OF_LIST);
    unbind_to(walk, outer);
}

static StrVec sorted_copy(Arena *out, StrVec texts) {
    strvec_sort_unique(&texts);
    texts.items = arena_copy(out, texts.items, texts.len * sizeof(Str));
    texts.cap = texts.len;
    return texts;
}

static JinjaFacts facts_of(Arena *out, const JinjaStatement *body, const JinjaMacro *macro) {
    Arena *scratch = arena_spare(out);
    Walk walk = {scratch, .stream = {scratch}};
    if (macro)
        walk_macro(&walk, macro);
    else
        walk_statements(&walk, body);
    JinjaFacts facts = {hash_str(buf_str(&walk.stream)), sorted_copy(out, walk.facts.globals),
                        sorted_copy(out, walk.facts.attributes),
                        sorted_copy(out, walk.facts.strings),
                        sorted_copy(out, walk.facts.computed)};
    arena_reset(scratch);
    return facts;
}

JinjaFacts jinja_template_facts(Arena *out, const JinjaTemplate *template) {
    return facts_of(out, template->body, NULL);
}

JinjaOutline jinja_template_outline(Arena *out, const JinjaTemplate *template, Str silent) {
    Buf text = {out};
    Walk walk = {out, .stream = {out}, .outline = &text, .silent = silent};
    walk_statements(&walk, template->body);
    return (JinjaOutline){buf_str(&text), walk.controls,
                          strvec_contains(&walk.facts.globals, silent),
                          hash_str(buf_str(&walk.stream))};
}

JinjaFacts jinja_macro_facts(Arena *out, const JinjaMacro *macro) {
    return facts_of(out, NULL, macro);
}
