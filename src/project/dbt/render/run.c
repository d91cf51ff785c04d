/* run.c - run a template, answer its doubts, and run it again under the other answers. */
#include "project/dbt/render/run.h"

static bool mentions(Str text, const char *part) {
    return str_find(text, str_from(part)) != STR_NOT_FOUND;
}

/* For "x == 'a'", gives "x == '". Otherwise the empty string. */
static Str compared_subject(Str text) {
    size_t at = str_find(text, STR(" == '"));
    if (at == STR_NOT_FOUND)
        return (Str){0};
    Str literal = str_slice(text, at + 5, text.len);
    bool is_one_literal = str_find_char(literal, '\'') == literal.len - 1 && literal.len > 0;
    return is_one_literal && !mentions(literal, "{") ? str_slice(text, 0, at + 5) : (Str){0};
}

/* A value that equals one string equals no other. */
bool run_rules_out(const Run *run, Str question) {
    Str subject = compared_subject(question);
    for (size_t i = 0; subject.len > 0 && i < run->decisions.len; i++) {
        const Decision *earlier = &run->decisions.items[i];
        if (earlier->answer && str_eq(compared_subject(earlier->doubt->text), subject))
            return true;
    }
    return false;
}

/* Only `dbt build` and one other command make a node, so the rest are not worth a variant. */
static bool is_same_for_every_command(const Run *run, Str question) {
    if (!str_starts_with(question, STR("flags.WHICH == '")) &&
        !str_starts_with(question, STR("flags.WHICH in ")))
        return false;
    ResourceKind kind = run->job->node ? run->job->node->kind : RESOURCE_MODEL;
    const char *other = kind == RESOURCE_SNAPSHOT    ? "'snapshot'"
                        : kind == RESOURCE_DATA_TEST ? "'test'"
                                                     : "'run'";
    bool under_guess = mentions(question, "'run'");
    return mentions(question, "'build'") == under_guess && mentions(question, other) == under_guess;
}

/* A column that a template looks for by name in an open relation is likely to be there. */
static bool looks_for_column(const Run *run, Str question) {
    size_t in = run->saw_open_relation ? str_find(question, STR(" in ")) : STR_NOT_FOUND;
    if (in == STR_NOT_FOUND)
        return false;
    Str sought = str_slice(question, 0, in);
    return str_starts_with(sought, STR("'")) ||
           (run->job->lists_hold_rest && mentions(sought, STAND_IN_COLUMN_DOUBT) &&
            str_starts_with(str_slice(question, in, question.len), STR(" in [")));
}

static bool decide(Jinja *jinja, void *self, const JinjaDoubt *doubt, JinjaGuess guess) {
    (void)jinja;
    Run *run = self;
    if (run->asked == run->decisions.len) {
        Decision decision = {doubt, guess == JINJA_GUESS_TRUE};
        if (run_rules_out(run, doubt->text))
            decision = (Decision){doubt, false, .is_forced = true};
        else if (is_same_for_every_command(run, doubt->text))
            decision.is_forced = true;
        else if (looks_for_column(run, doubt->text))
            decision.answer = true;
        vec_push(run->arena, &run->decisions, decision);
    }
    const Decision *decision = &run->decisions.items[run->asked++];
    run->is_flipped |= decision->is_flipped;
    return decision->answer;
}

static void approximate(Jinja *jinja, void *self, const JinjaDoubt *doubt, const char *how) {
    (void)jinja;
    run_approximate(self, NULL, "the SQL depends on %s %.*s, which is not known here", how,
                    STR_ARG(doubt->text));
}

static void printed(Jinja *jinja, void *self, const JinjaDoubt *doubt, bool is_unknown) {
    (void)jinja;
    Run *run = self;
    run->printed_unknown |= is_unknown;
    run->printed_guess |= !is_unknown;
    enum { DOUBTS_LISTED = 64 };
    if (strvec_contains(&run->doubts, doubt->text))
        return;
    if (run->doubts.len < DOUBTS_LISTED) {
        vec_push(run->arena, &run->doubts, doubt->text);
        vec_push(run->arena, &run->placeholders, jinja_placeholder(run->arena, doubt));
    }
    run->reads_clock |= project_doubt_is_clock(doubt->text);
}

static const JinjaTemplate *parse_string(void *self, Str source, Diag *error) {
    const Run *run = self;
    return library_template(run->engine, source, 0, run->job->worker, error);
}

Run *run_new(Job *job, const Decision *given, size_t count, Masking masking) {
    Arena *arena = job->worker->scratch;
    Run *run = NEW(arena, Run);
    run->job = job;
    run->engine = job->engine;
    run->arena = arena;
    run->given = count;
    for (size_t i = 0; i < count; i++)
        vec_push(arena, &run->decisions, given[i]);
    JinjaHost host = {run,
                      context_resolve,
                      decide,
                      approximate,
                      printed,
                      place_suspect,
                      convert_filters,
                      .lenient_undefined = job->kind == JOB_PARSE,
                      .mask_guesses = masking == GUESSES_MASKED,
                      .parse = job->kind == JOB_YAML ? NULL : parse_string,
                      .call_macro = calls_run_macro};
    run->jinja = jinja_new(arena, &host);
    return run;
}

static Run *render(Run *run) {
    if (run->job->evaluate) {
        run->result = run->job->evaluate(run);
        jinja_take_error(run->jinja, &run->error);
    } else {
        jinja_render(run->jinja, run->job->template, &run->output, &run->error);
        run->sql = run->output.text;
    }
    return run;
}

Run *run_template(Job *job, const Decision *given, size_t count, Masking masking) {
    return render(run_new(job, given, count, masking));
}

Run *run_guessed(Job *job) {
    return run_template(job, NULL, 0, GUESSES_SHOWN);
}

/* Repeats `run` as far as a decision, and answers that the other way. */
static Run *run_flipped(const Run *run, size_t decision, Masking masking) {
    Run *other = run_new(run->job, run->decisions.items, decision + 1, masking);
    Decision *last = &vec_last(&other->decisions);
    last->answer = !last->answer;
    last->is_flipped = true;
    other->forked_from = run;
    return render(other);
}

static size_t open_decisions(const Run *run) {
    size_t count = 0;
    for (size_t i = run->given; i < run->decisions.len; i++)
        count += !run->decisions.items[i].is_forced;
    return count;
}

/* `room` is the number of runs that have not been promised to a decision. */
static bool explore(const Run *run, RunVec *runs, size_t *room) {
    size_t needed = open_decisions(run);
    bool is_complete = needed <= *room;
    /* A second render that will pass the limit is approximate anyway. A first still wants refs. */
    if (run->job->kind == JOB_RENDER && (!is_complete || diag_failed(&run->approximate)))
        return is_complete;
    size_t granted = is_complete ? needed : *room;
    *room -= granted;
    for (size_t i = run->given; i < run->decisions.len && granted > 0; i++) {
        if (run->decisions.items[i].is_forced)
            continue;
        granted--;
        Run *other =
            run_flipped(run, i, run->job->kind == JOB_RENDER ? GUESSES_MASKED : GUESSES_SHOWN);
        vec_push(run->arena, runs, other);
        is_complete &= explore(other, runs, room);
    }
    return is_complete;
}

bool run_other_paths(RunVec *runs) {
    size_t room = PATH_LIMIT - 1;
    return explore(runs->items[0], runs, &room);
}

const Run *run_first_success(const RunVec *runs) {
    for (size_t i = 0; i < runs->len; i++)
        if (!diag_failed(&runs->items[i]->error))
            return runs->items[i];
    return runs->items[0];
}

Hash run_hash_exceptions(const RunVec *runs, Hash usual, const Hash *outcomes) {
    Hash total = {0};
    for (size_t i = 0; i < runs->len; i++) {
        const Run *run = runs->items[i];
        Hash hash = outcomes[i];
        if (hash_eq(hash, usual))
            continue;
        for (size_t k = 0; k < run->decisions.len; k++) {
            const Decision *decision = &run->decisions.items[k];
            hash = hash_mix_int(hash_mix(hash, decision->doubt->hash), decision->answer);
        }
        total = hash_add(total, hash);
    }
    return total;
}

void run_approximate(Run *run, const char *hint, const char *format, ...) {
    if (diag_failed(&run->approximate))
        return;
    run_entangle(run);
    va_list args;
    va_start(args, format);
    run->approximate =
        (Diag){jinja_place(run->jinja), str_vformat(run->arena, format, args), str_from(hint)};
    va_end(args);
}

bool run_decide(Run *run, Str question, bool guess) {
    return jinja_truth(run->jinja,
                       jinja_guess(jinja_bool(guess), jinja_doubt(run->jinja, question)));
}

const Decision *run_decision(const Run *run, Str question) {
    for (size_t i = 0; i < run->asked; i++)
        if (str_eq(run->decisions.items[i].doubt->text, question))
            return &run->decisions.items[i];
    return NULL;
}

Str run_macro_name(const Run *run) {
    const MacroCode *code = jinja_owner(run->jinja);
    return code ? code->name : (Str){0};
}

Str run_source(Run *run) {
    const MacroCode *code = jinja_owner(run->jinja);
    if (code)
        return code->block.text;
    run_entangle(run);
    return run->job->node ? run->job->node->text : (Str){0};
}
