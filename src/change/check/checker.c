/* checker.c - how a rule makes its findings and operations. */
#include "change/check/checker.h"

#include "base/buf.h"
#include "change/check/locate.h"

static Str fix_with_refresh(Subject *subject, const Rule *rule) {
    const Resource *head = subject->head;
    Buf fix = {subject->out};
    if (rule->fix)
        buf_printf(&fix, "%s ", rule->fix);
    if (!data_bool_or(data_get(head->config, "full_refresh"), true))
        buf_add_c(&fix, "Lift its `full_refresh: false`, or dbt will ignore the flag. ");
    subject->model.selector = selectors_text(subject->out, &subject->checker->selectors, head);
    buf_printf(&fix, "%s `dbt build --full-refresh --select %.*s`.", rule->fix ? "Or run" : "Run",
               STR_ARG(subject->model.selector));
    subject->model.needs_full_refresh = true;
    return buf_str(&fix);
}

Finding *checker_say_at(Subject *subject, const Rule *rule, const Ripple *ripple, Str column,
                        Str gist) {
    Arena *out = subject->out;
    const Resource *resource = pair_resource(subject->pair);
    const Pair *cause = ripple ? ripple_root(ripple)->pair : subject->pair;
    Finding finding = {
        .rule = rule->id,
        .severity = rule->severity,
        .evidence = ripple ? ripple->evidence : EVIDENCE_EXACT,
        .node = resource->name,
        .column = column,
        .place = locate_column(subject->pair, column),
        .message = str_format(out, "%.*s%s%.*s: %.*s", STR_ARG(resource->name),
                              column.len > 0 ? "." : "", STR_ARG(column), STR_ARG(gist)),
        .fix = rule->refreshes ? fix_with_refresh(subject, rule) : str_from(rule->fix),
        .id = resource->id,
        .label = rule->label,
        .gist = gist,
        .advice = str_from(rule->fix ? rule->fix : ""),
        .cause = pair_resource(cause)->id,
    };
    if (cause != subject->pair)
        finding.steps = ripple_steps(out, ripple);
    if (rule->severity > SEVERITY_NOTE) {
        Bases *bases = &subject->checker->bases;
        finding.basis = str_concat(out, basis_of(bases, subject->pair), basis_of(bases, cause));
    }
    vec_push(out, &subject->findings, finding);
    return &vec_last(&subject->findings);
}

static Str own_column(const Subject *subject, const Ripple *ripple) {
    return ripple && ripple->pair == subject->pair ? ripple->name : (Str){0};
}

Finding *checker_find(Subject *subject, const Rule *rule, const Ripple *ripple) {
    return checker_say_at(subject, rule, ripple, own_column(subject, ripple), str_from(rule->gist));
}

Finding *checker_say(Subject *subject, const Rule *rule, const Ripple *ripple, const char *format,
                     ...) {
    va_list args;
    va_start(args, format);
    Str gist = str_vformat(subject->out, format, args);
    va_end(args);
    return checker_say_at(subject, rule, ripple, own_column(subject, ripple), gist);
}

Finding *checker_say_reads(Subject *subject, const Rule *rule, const Ripple *ripple, Str column,
                           Str gist) {
    Finding *finding = checker_say_at(subject, rule, ripple, (Str){0}, gist);
    finding->column = column;
    finding->is_about_input = true;
    if (finding->steps.len > 0)
        vec_push(subject->out, &finding->steps,
                 str_format(subject->out, "%.*s reads it", STR_ARG(subject->head->name)));
    return finding;
}

bool checker_has_said_of(const Subject *subject, Str column) {
    for (size_t i = 0; i < subject->findings.len; i++)
        if (subject->findings.items[i].is_about_input &&
            str_eq(subject->findings.items[i].column, column))
            return true;
    return false;
}

void checker_doubt(Finding *finding, Evidence evidence) {
    if (evidence > finding->evidence)
        finding->evidence = evidence;
}

void checker_operate(Subject *subject, const char *verb, Str object) {
    vec_push(subject->out, &subject->model.operations, (Operation){verb, object});
}

void checker_operate_once(Subject *subject, const char *verb) {
    for (size_t i = 0; i < subject->model.operations.len; i++)
        if (strcmp(subject->model.operations.items[i].verb, verb) == 0)
            return;
    checker_operate(subject, verb, (Str){0});
}

void checker_create(Subject *subject) {
    checker_operate(subject, subject->takes_over ? "REVIEW REQUIRED" : "CREATE TABLE", (Str){0});
}
