/* place.c - the names of databases and schemas, which are known until a template compares them.
 *
 * They differ by target, but mostly they only name relations, and to doubt them everywhere would
 * mask every table. So a run notes those that it reads, and knows them again by their text. */
#include "project/dbt/render/run.h"

void place_add(Run *run, NotedPlace place) {
    vec_push(run->arena, &run->places, place);
    jinja_be_wary(run->jinja);
}

void place_note(Run *run, Str name, Str text) {
    /* An override of these only decides how relations are named. */
    Str macro = run_macro_name(run);
    if (!run->engine->setup.target_is_guess || text.len == 0 || str_is(macro, "ref") ||
        str_is(macro, "source"))
        return;
    for (size_t i = 0; i < run->places.len; i++)
        if (str_eq(run->places.items[i].name, name))
            return;
    place_add(run, (NotedPlace){name, text});
}

static bool has_part(Str text, Str wanted) {
    while (text.len >= wanted.len)
        if (str_eq_nocase(str_take_until(&text, '.'), wanted))
            return true;
    return false;
}

static bool is_certain_text(JinjaValue value) {
    return value.kind == JINJA_STRING && !value.doubt;
}

/* The very text that was read is a surer match than one that is only like it. */
static bool mark(Run *run, JinjaValue *operand, bool only_same) {
    for (size_t i = 0; is_certain_text(*operand) && i < run->places.len; i++) {
        const NotedPlace *place = &run->places.items[i];
        Str text = operand->string, name = place->name;
        if (only_same ? text.ptr != place->text.ptr
                      : !str_eq_nocase(text, place->text) && !has_part(text, place->text))
            continue;
        if (!str_eq(text, place->text))
            name = str_format(run->arena, "%.*s (here %.*s)", STR_ARG(name), STR_ARG(text));
        *operand = jinja_guess(*operand, jinja_doubt(run->jinja, name));
        return true;
    }
    return false;
}

void place_suspect(Jinja *jinja, void *self, JinjaValue *operands, size_t count) {
    (void)jinja;
    for (int only_same = 1; only_same >= 0; only_same--)
        for (size_t i = 0; i < count; i++)
            if (mark(self, &operands[i], only_same))
                return;
}
