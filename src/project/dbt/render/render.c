/* render.c - the second render: a resource's SQL under every answer to what is not known. */
#include <inttypes.h>

#include "base/buf.h"
#include "project/dbt/render/run.h"
#include "sql/token.h"

static bool failed(const Run *run) {
    return diag_failed(&run->error);
}

static bool is_approximate(const Run *run) {
    return diag_failed(&run->approximate);
}

/* ---- Paths ---- */

static bool shows_rest(const Run *run) {
    return !failed(run) &&
           str_find(str_lower(run->arena, run->sql), STR(STAND_IN_COLUMN)) != STR_NOT_FOUND;
}

/* A failure may be our own doing, so this tries the other things that could be assumed. */
static Run *run_usefully(Job *job, const Decision *given, size_t count) {
    job->cell = CELL_TEXT;
    job->lists_hold_rest = false;
    Run *run = run_template(job, given, count, GUESSES_SHOWN);
    if (failed(run) && !job->undefined_is_opaque) {
        job->undefined_is_opaque = true;
        Run *other = run_template(job, given, count, GUESSES_SHOWN);
        job->undefined_is_opaque = other->called_opaque;
        run = other->called_opaque ? other : run;
    }
    /* A list of names that let no unknown column through was one to keep, and not one to drop. */
    if (run->saw_open_relation && !shows_rest(run)) {
        job->lists_hold_rest = true;
        Run *other = run_template(job, given, count, GUESSES_SHOWN);
        job->lists_hold_rest = shows_rest(other);
        run = shows_rest(other) ? other : run;
    }
    if (!is_approximate(run) || (!failed(run) && repair_output(run)))
        return run;
    for (job->cell = CELL_NUMBER; run->ran_query && job->cell < CELL_KINDS; job->cell++) {
        Run *other = run_template(job, given, count, GUESSES_SHOWN);
        if (!failed(other) && repair_output(other))
            return other;
    }
    repair_give_up(run);
    run->error = (Diag){0};
    return run;
}

static const Decision *decision_on(const Run *run, Hash doubt) {
    for (size_t i = 0; i < run->decisions.len; i++)
        if (hash_eq(run->decisions.items[i].doubt->hash, doubt))
            return &run->decisions.items[i];
    return NULL;
}

static bool is_flipped_in(const RunVec *runs, Hash doubt) {
    for (size_t i = 0; i < runs->len; i++) {
        const Decision *decision = decision_on(runs->items[i], doubt);
        if (decision && decision->is_flipped)
            return true;
    }
    return false;
}

/* A path that gives the first one's SQL may go, unless it is an exception to a path that stays:
 * `a` gives other SQL, but `a and b` does not. */
static bool is_exception(const Run *run, const RunVec *different) {
    for (size_t i = 0; i < different->len; i++) {
        const DecisionVec *decisions = &different->items[i]->decisions;
        bool applies = true;
        for (size_t k = 0; k < decisions->len && applies; k++) {
            const Decision *own = decision_on(run, decisions->items[k].doubt->hash);
            applies = !decisions->items[k].is_flipped ||
                      (own && own->answer == decisions->items[k].answer);
        }
        if (applies)
            return true;
    }
    return false;
}

/* ---- Labels ---- */

static Str question_text(Arena *out, const JinjaDoubt *doubt) {
    bool is_abridged = str_find(doubt->text, STR("...")) != STR_NOT_FOUND ||
                       str_find(doubt->text, STR("text with ")) != STR_NOT_FOUND;
    return is_abridged
               ? str_format(out, "%.*s [%016" PRIx64 "]", STR_ARG(doubt->text), doubt->hash.low)
               : doubt->text;
}

static Str answer_text(Arena *out, const Decision *decision) {
    Str text = question_text(out, decision->doubt);
    return decision->answer ? text : str_format(out, "not (%.*s)", STR_ARG(text));
}

/* Names the answers that go against the guesses. It also names the questions that the path cut
 * short, or `if a ... elif b` would pair with `if b ... elif a`. */
static Str label_of(const Run *run, const RunVec *different) {
    Arena *arena = run->arena;
    StrVec answers = {0}, skipped = {0};
    for (size_t i = 0; i < run->decisions.len; i++)
        if (run->decisions.items[i].is_flipped)
            vec_push(arena, &answers, answer_text(arena, &run->decisions.items[i]));
    for (const Run *before = run->forked_from; before; before = before->forked_from) {
        for (size_t i = 0; i < before->decisions.len; i++) {
            const JinjaDoubt *doubt = before->decisions.items[i].doubt;
            if (!decision_on(run, doubt->hash) && !run_rules_out(run, doubt->text) &&
                is_flipped_in(different, doubt->hash))
                vec_push(arena, &skipped, question_text(arena, doubt));
        }
    }
    strvec_sort_unique(&answers);
    strvec_sort_unique(&skipped);
    Buf label = {arena};
    buf_add(&label, strvec_join(arena, &answers, STR(" and ")));
    for (size_t i = 0; i < skipped.len; i++)
        buf_printf(&label, ", whether or not %.*s", STR_ARG(skipped.items[i]));
    return buf_str(&label);
}

/* ---- The result ---- */

typedef struct {
    Job *job;
    Arena *keep;
    Rendering *rendering;
    Map doubts, introspected;
} Builder;

/* The template may have been parsed in another revision, where its file had another path. */
static Diag placed(const Builder *builder, const Diag *diag) {
    Diag copy = *diag;
    copy.place.path = builder->job->node->place.path;
    return diag_copy(builder->keep, &copy);
}

static void add_findings(Builder *builder, const Run *run) {
    Rendering *rendering = builder->rendering;
    for (size_t i = 0; i < run->doubts.len; i++)
        if (map_add(run->arena, &builder->doubts, run->doubts.items[i])) {
            vec_push(builder->keep, &rendering->doubts,
                     str_copy(builder->keep, run->doubts.items[i]));
            vec_push(builder->keep, &rendering->placeholders,
                     str_copy(builder->keep, run->placeholders.items[i]));
        }
    for (size_t i = 0; i < run->queries.len; i++)
        if (!strvec_contains(&rendering->queries, run->queries.items[i]))
            vec_push(builder->keep, &rendering->queries,
                     str_copy(builder->keep, run->queries.items[i]));
    for (size_t i = 0; i < run->introspected.len; i++)
        if (map_add(run->arena, &builder->introspected, run->introspected.items[i]->id))
            vec_push(builder->keep, &rendering->introspected, run->introspected.items[i]);
    rendering->reads_clock |= run->reads_clock;
    if (is_approximate(run) && !diag_failed(&rendering->approximate))
        rendering->approximate = placed(builder, &run->approximate);
}

static void add_variant(Builder *builder, const Run *run, Str label) {
    Arena *keep = builder->keep;
    const Decision *incremental = run_decision(run, QUESTION_INCREMENTAL);
    Variant variant = {str_copy(keep, label), incremental && incremental->answer,
                       .path = builder->job->node->place.path};
    if (failed(run)) {
        variant.error = placed(builder, &run->error);
    } else {
        variant.sql = str_copy(keep, run->sql);
        if (run->output.first_line > 0) {
            JinjaLines lines = jinja_output_lines(run->arena, &run->output);
            variant.lines = arena_copy(keep, lines.items, lines.len * sizeof *lines.items);
            variant.line_count = lines.len;
        }
    }
    vec_push(keep, &builder->rendering->variants, variant);
}

static bool same_sql(const Run *a, const Run *b) {
    return !failed(a) && !failed(b) && str_eq(a->sql, b->sql);
}

static void repair_placeholders(Run *run) {
    run->is_garbled = !failed(run) && run->doubts.len > 0 && !repair_output(run);
}

/* A guess may stand for a keyword, where no placeholder parses. The variant then shows the guess,
 * and pairs only with one whose masked tokens are the same. */
static void add_masked_variant(Builder *builder, const Run *run, Str label) {
    if (run->is_garbled && run->printed_guess) {
        Hash hash = token_hash_text(run->arena, run->engine->setup.dialect, run->sql);
        label = str_format(run->arena, "%.*s [%016" PRIx64 "]", STR_ARG(label), hash.low);
        builder->rendering->shows_guess = true;
        Run *guessed = run_template(run->job, run->decisions.items, run->given, GUESSES_SHOWN);
        repair_placeholders(guessed);
        run = guessed;
    }
    add_variant(builder, run, label);
}

/* `runs` holds every path. All but the first have their guesses masked. */
static void add_exact_variants(Builder *builder, const RunVec *runs) {
    Run *first = runs->items[0], *masked = first;
    add_variant(builder, first, (Str){0});
    if (first->printed_guess) {
        masked = run_template(builder->job, NULL, 0, GUESSES_MASKED);
        repair_placeholders(masked);
        add_masked_variant(builder, masked, STR(VARIANT_MASKED));
    }
    RunVec different = {0};
    for (size_t i = 1; i < runs->len; i++) {
        repair_placeholders(runs->items[i]);
        if (!same_sql(runs->items[i], masked))
            vec_push(first->arena, &different, runs->items[i]);
    }
    for (size_t i = 1; i < runs->len; i++) {
        const Run *run = runs->items[i];
        if (!same_sql(run, masked) || is_exception(run, &different))
            add_masked_variant(builder, run, label_of(run, &different));
    }
}

/* No proof rests on these, so they are only what people would want to see. */
static void add_approximate_variants(Builder *builder, const Run *first) {
    add_variant(builder, first, (Str){0});
    const Decision *incremental = run_decision(first, QUESTION_INCREMENTAL);
    if (!incremental || incremental->answer)
        return;
    size_t count = (size_t)(incremental - first->decisions.items) + 1;
    Decision *given = arena_copy(first->arena, first->decisions.items, count * sizeof *given);
    given[count - 1].answer = given[count - 1].is_flipped = true;
    const Run *other = run_usefully(builder->job, given, count);
    add_findings(builder, other);
    if (!same_sql(other, first))
        add_variant(builder, other, QUESTION_INCREMENTAL);
}

static Run *first_path(Job *job) {
    Run *run = run_usefully(job, NULL, 0);
    if (failed(run) || is_approximate(run) || !run->printed_unknown || repair_output(run))
        return run;
    run_approximate(run, "Give it a default or a value.", "the SQL does not parse without %.*s",
                    STR_ARG(run->doubts.items[0]));
    repair_give_up(run);
    return run;
}

static void add_variants(Builder *builder) {
    Job *job = builder->job;
    Run *first = first_path(job);
    RunVec runs = {0};
    vec_push(first->arena, &runs, first);
    if (!run_other_paths(&runs))
        run_approximate(first, NULL, "the SQL has more than %d forms, by what is not known here",
                        PATH_LIMIT);
    const Run *success = run_first_success(&runs);
    if (success != first) {
        first = run_usefully(job, success->decisions.items, success->given);
        run_approximate(first, NULL, "it fails under the values that are assumed here: %.*s",
                        STR_ARG(runs.items[0]->error.message));
        runs.items[0] = first;
    }
    for (size_t i = 0; i < runs.len; i++)
        add_findings(builder, runs.items[i]);
    if (diag_failed(&builder->rendering->approximate))
        add_approximate_variants(builder, first);
    else
        add_exact_variants(builder, &runs);
}

static void set_recipe(Job *job, Rendering *rendering) {
    bool is_needed = diag_failed(&rendering->approximate);
    for (size_t i = 0; i < rendering->variants.len; i++)
        is_needed |= diag_failed(&rendering->variants.items[i].error);
    if (!is_needed)
        return;
    /* The SQL adds what no template spells out: the names and columns of relations. */
    rendering->recipe = recipe_of_job(job);
    for (size_t i = 0; i < rendering->variants.len; i++)
        rendering->recipe = hash_mix(
            rendering->recipe, token_hash_text(job->worker->scratch, job->engine->setup.dialect,
                                               rendering->variants.items[i].sql));
}

const Rendering *engine_render(const Engine *engine, const EngineLinks *links,
                               const Resource *resource, const EngineParse *parse,
                               const Warehouse *warehouse, Worker *worker) {
    EngineNode node = {0};
    links->describe(links->context, resource, &node);
    MacroNames *used = NEW(worker->keep, MacroNames);
    Job job = job_new(engine_watched(worker->scratch, engine, used), JOB_RENDER, resource->package,
                      worker);
    job.node = &node;
    job.template = parse->template;
    job.links = links;
    job.resource = resource;
    job.parse = parse;
    job.warehouse = warehouse;
    Builder builder = {&job, worker->keep, NEW(worker->keep, Rendering)};
    if (job.template) {
        add_variants(&builder);
    } else {
        Variant broken = {.path = node.place.path, .error = placed(&builder, &parse->error)};
        vec_push(worker->keep, &builder.rendering->variants, broken);
    }
    set_recipe(&job, builder.rendering);
    builder.rendering->is_local = !job.sees_project;
    builder.rendering->macros = used;
    return builder.rendering;
}
