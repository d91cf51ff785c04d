#include "change/survey.h"

#include "graph/mention.h"
#include "sql/token.h"

typedef struct {
    Revisions *revisions;
    const MentionIndex *names;
} Survey;

/* The names of both revisions, each owned by its Pair. */
static MentionIndex index_names(const Revisions *revisions) {
    MentionIndex names = {0};
    for (size_t i = 0; i < revisions->pairs.len; i++) {
        Pair *pair = revisions->pairs.items[i];
        Side side = pair->sides[SIDE_HEAD] ? SIDE_HEAD : SIDE_BASE;
        mention_add_resource(revisions->arena, &names, revisions->projects[side], pair->sides[side],
                             pair);
        if (pair_is_relocated(pair))
            mention_add_resource(revisions->arena, &names, revisions->projects[SIDE_BASE],
                                 pair->sides[SIDE_BASE], pair);
    }
    return names;
}

typedef struct {
    Arena *out;
    Pair *pair;
} Reader;

static void add_input(void *context, void *input) {
    const Reader *reader = context;
    pair_add_input(reader->out, reader->pair, input);
}

static void find_inputs(const Survey *survey, Arena *out, Pair *pair) {
    const Resource *head = pair->sides[SIDE_HEAD];
    for (size_t i = 0; i < head->parents.len; i++)
        vec_push(out, &pair->inputs, pair_of(survey->revisions, head->parents.items[i]));
    const Rendering *rendering = pair->renderings[SIDE_HEAD];
    Reader reader = {out, pair};
    for (size_t i = 0; rendering && i < rendering->variants.len; i++)
        mention_scan(survey->names, rendering->variants.items[i].sql, add_input, &reader);
    for (size_t i = 0; rendering && i < rendering->queries.len; i++)
        mention_scan(survey->names, rendering->queries.items[i], add_input, &reader);
    mention_scan(survey->names, head->body, add_input, &reader);

    /* A task's name for a model that is gone leads nowhere now. */
    const Resource *base = pair->sides[SIDE_BASE];
    for (size_t i = 0; head->is_task_sql && base && i < base->parents.len; i++)
        pair_add_input(out, pair, pair_of(survey->revisions, base->parents.items[i]));

    /* A source may be declared over a table that the project builds. */
    const Project *project = survey->revisions->projects[SIDE_HEAD];
    const Resource *builder = project_find_table(project, head->table_key);
    if (head->kind == RESOURCE_SOURCE && builder && builder->kind != RESOURCE_SOURCE)
        pair_add_input(out, pair, pair_of(survey->revisions, builder));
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
    if (base->variants.items == head->variants.items)
        return true;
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
    if (diag_failed(&rendering->unshown))
        return &rendering->unshown;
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
    if (now && pair->sides[SIDE_HEAD]->missing.len > 0)
        now = &pair->sides[SIDE_HEAD]->problem; /* which binding gives too, so it is said once */
    if ((was || now) && !(was && now && hash_eq(base->recipe, head->recipe)))
        return now ? *now : pair_error_at_base(out, *was);
    Diag doubt = {0};
    /* A masked guess differs from all else in the comparison itself. */
    if (!base->shows_guess && !head->shows_guess)
        return doubt;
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
    MentionIndex names = index_names(revisions);
    Survey survey = {revisions, &names};
    pool_for(revisions->pool, revisions->pairs.len, survey_task, &survey);
}
