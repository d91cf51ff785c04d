#include "change/survey.h"

#include "sql/token.h"

enum { LONGEST_NAME = 255 };

typedef struct {
    Pair *pair;
    Str schema;   /* the last word of it */
    bool is_bare; /* it can be named without a schema */
} Named;

typedef VEC(Named) NamedVec;

typedef struct {
    Revisions *revisions;
    Map names; /* from the last word of a name, in lower case, to a NamedVec */
} Survey;

static bool is_name_character(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}

Str survey_next_word(Str *rest) {
    size_t start = 0;
    while (start < rest->len && !is_name_character(rest->ptr[start]))
        start++;
    size_t end = start;
    while (end < rest->len && is_name_character(rest->ptr[end]))
        end++;
    Str word = str_slice(*rest, start, end);
    *rest = str_slice(*rest, end, rest->len);
    return word;
}

static Str last_word(Str text) {
    Str last = {0};
    for (Str word; (word = survey_next_word(&text)).len > 0;)
        last = word;
    return last;
}

static void add_name(Survey *survey, Pair *pair, Side side) {
    Arena *arena = survey->revisions->arena;
    const Project *project = survey->revisions->projects[side];
    const Resource *resource = pair->sides[side];
    bool is_routine = resource->kind == RESOURCE_SCRIPT && project->kind == PROJECT_PLAIN;
    Str name = is_routine ? resource->name : resource->identifier;
    Str word = last_word(name);
    if (word.len == 0)
        return;

    Named named = {pair, last_word(resource->schema)};
    /* What comes before the last word of an odd name is not its schema. */
    if (is_routine || word.len < name.len)
        named.schema = (Str){0};
    named.is_bare = str_eq_nocase(named.schema, last_word(project->default_schema));
    MapEntry *entry = map_entry(arena, &survey->names, str_lower(arena, word));
    if (!entry->value)
        entry->value = NEW(arena, NamedVec);
    NamedVec *all = entry->value;
    vec_push(arena, all, named);
}

static void add_input(Arena *out, Pair *pair, Pair *input) {
    for (size_t i = 0; i < pair->inputs.len; i++)
        if (pair->inputs.items[i] == input)
            return;
    if (input != pair)
        vec_push(out, &pair->inputs, input);
}

static const NamedVec *look_up(const Survey *survey, Str word) {
    char lower[LONGEST_NAME];
    if (word.len > sizeof lower)
        return NULL;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = ascii_lower(word.ptr[i]);
    return map_get(&survey->names, (Str){lower, word.len});
}

/* SQL can name a relation without a ref. This finds every such name, and some that are not. */
static void add_mentions(const Survey *survey, Arena *out, Pair *pair, Str sql) {
    Str previous = {0};
    for (Str word; (word = survey_next_word(&sql)).len > 0; previous = word) {
        const NamedVec *all = look_up(survey, word);
        for (size_t i = 0; all && i < all->len; i++) {
            const Named *named = &all->items[i];
            if (named->is_bare || named->schema.len == 0 || str_eq_nocase(named->schema, previous))
                add_input(out, pair, named->pair);
        }
    }
}

static void find_inputs(const Survey *survey, Arena *out, Pair *pair) {
    const Resource *head = pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < head->parents.len; i++)
        vec_push(out, &pair->inputs, pair_of(survey->revisions, head->parents.items[i]));
    const Rendering *rendering = pair->renderings[SIDE_HEAD];
    for (size_t i = 0; rendering && i < rendering->variants.len; i++)
        add_mentions(survey, out, pair, rendering->variants.items[i].sql);

    /* A source may be declared over a table that the project builds. */
    const Project *project = survey->revisions->projects[SIDE_HEAD];
    const Resource *builder = project_find_table(project, head->table_key);
    if (head->kind == RESOURCE_SOURCE && builder && builder->kind != RESOURCE_SOURCE)
        add_input(out, pair, pair_of(survey->revisions, builder));
}

bool survey_same_tokens(Arena *scratch, const Dialect *dialect, const Variant *a,
                        const Variant *b) {
    if (diag_failed(&a->error) || diag_failed(&b->error))
        return diag_failed(&a->error) && diag_failed(&b->error);
    return str_eq(a->sql, b->sql) || hash_eq(token_hash_text(scratch, dialect, a->sql),
                                             token_hash_text(scratch, dialect, b->sql));
}

const Variant *survey_find_variant(const Rendering *rendering, Str label) {
    for (size_t i = 0; i < rendering->variants.len; i++)
        if (str_eq(rendering->variants.items[i].label, label))
            return &rendering->variants.items[i];
    return NULL;
}

static bool same_text(Arena *scratch, const Dialect *dialect, const Rendering *base,
                      const Rendering *head) {
    bool same = base->variants.len == head->variants.len;
    for (size_t i = 0; same && i < head->variants.len; i++) {
        const Variant *was = &base->variants.items[i], *now = &head->variants.items[i];
        same = str_eq(was->label, now->label) && survey_same_tokens(scratch, dialect, was, now);
    }
    return same;
}

/* Why the rendering is not all that the template can give, or NULL if it is. */
static const Diag *find_gap(const Rendering *rendering) {
    for (size_t i = 0; i < rendering->variants.len; i++)
        if (diag_failed(&rendering->variants.items[i].error))
            return &rendering->variants.items[i].error;
    return diag_failed(&rendering->approximate) ? &rendering->approximate : NULL;
}

static Str doubt_only_in(const Rendering *rendering, const Rendering *other) {
    for (size_t i = 0; i < rendering->doubts.len; i++)
        if (!strvec_contains(&other->doubts, rendering->doubts.items[i]))
            return rendering->doubts.items[i];
    return (Str){0};
}

static Diag find_doubt(Arena *out, const Pair *pair) {
    const Rendering *base = pair->renderings[SIDE_BASE], *head = pair->renderings[SIDE_HEAD];
    const Diag *was = find_gap(base), *now = find_gap(head);
    Diag doubt = {0};
    if ((was || now) && !(was && now && hash_eq(base->recipe, head->recipe))) {
        doubt = now ? *now : *was;
        if (!now)
            doubt.message = str_concat(out, STR("at the base, "), doubt.message);
        return doubt;
    }
    Str value = doubt_only_in(head, base);
    if (value.len == 0)
        value = doubt_only_in(base, head);
    if (value.len > 0)
        diag_set(out, &doubt, pair->sides[SIDE_HEAD]->place,
                 "only one revision depends on %.*s, whose value is not known", STR_ARG(value));
    return doubt;
}

static void survey_task(void *context, size_t index, Worker *worker) {
    const Survey *survey = context;
    Revisions *revisions = survey->revisions;
    Pair *pair = revisions->pairs.items[index];
    const Resource *base = pair->sides[SIDE_BASE], *head = pair->sides[SIDE_HEAD];
    if (!head)
        return;
    pair->renderings[SIDE_HEAD] = graph_render(revisions->graphs[SIDE_HEAD], head, worker);
    find_inputs(survey, worker->keep, pair);
    if (!base)
        return;
    pair->renderings[SIDE_BASE] = graph_render(revisions->graphs[SIDE_BASE], base, worker);

    const Dialect *dialect = revisions->projects[SIDE_HEAD]->dialect;
    pair->same_text = base->has_sql == head->has_sql &&
                      str_eq(base->problem.message, head->problem.message) &&
                      dialect == revisions->projects[SIDE_BASE]->dialect;
    if (!base->has_sql || !head->has_sql)
        return;
    pair->same_text =
        pair->same_text && same_text(worker->scratch, dialect, pair->renderings[SIDE_BASE],
                                     pair->renderings[SIDE_HEAD]);
    pair->doubt = find_doubt(worker->keep, pair);
    if (dialect != revisions->projects[SIDE_BASE]->dialect)
        diag_set(worker->keep, &pair->doubt, head->place, "the base is in another dialect, %s",
                 revisions->projects[SIDE_BASE]->dialect->name);
}

void survey_pairs(Revisions *revisions) {
    Survey survey = {revisions};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        Pair *pair = revisions->pairs.items[i];
        add_name(&survey, pair, pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE);
        if (pair_is_relocated(pair))
            add_name(&survey, pair, SIDE_BASE);
    }
    pool_for(revisions->pool, revisions->pairs.len, survey_task, &survey);
}
