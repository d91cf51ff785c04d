#include "change/check/checker.h"

#include "base/buf.h"
#include "change/check/locate.h"
#include "graph/mention.h"

Str checker_setting(const Resource *resource, const char *key) {
    return data_text(data_get(resource->config, key));
}

bool checker_always_refreshes(const Resource *resource) {
    return data_bool_or(data_get(resource->config, "full_refresh"), false) &&
           !project_doubts_setting(resource, "full_refresh");
}

static Str fix_with_refresh(Subject *subject, const Rule *rule) {
    const Resource *head = subject->head;
    Buf fix = {subject->out};
    if (rule->fix)
        buf_printf(&fix, "%s ", rule->fix);
    if (!data_bool_or(data_get(head->config, "full_refresh"), true))
        buf_add_c(&fix, "Lift its `full_refresh: false`, or dbt will ignore the flag. ");
    buf_printf(&fix, "%s `dbt build --full-refresh --select %.*s`.", rule->fix ? "Or run" : "Run",
               STR_ARG(resource_selector(head)));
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

void checker_doubt(Finding *finding, Evidence evidence) {
    if (evidence > finding->evidence)
        finding->evidence = evidence;
}

void checker_operate(Subject *subject, const char *verb, Str object) {
    vec_push(subject->out, &subject->model.operations, (Operation){verb, object});
}

void checker_create(Subject *subject) {
    checker_operate(subject, subject->takes_over ? "REVIEW REQUIRED" : "CREATE TABLE", (Str){0});
}

const Schema *checker_schema(const Subject *subject, Side side) {
    return pair_schema(subject->checker->revisions, subject->pair, side, subject->checker->worker);
}

static void describe_table(void *context, Table *table) {
    const Subject *subject = context;
    const Checker *checker = subject->checker;
    const Pair *input = pair_of(checker->revisions, table->owner);
    table->schema = input && input->index < subject->pair->index
                        ? pair_schema(checker->revisions, input, SIDE_HEAD, checker->worker)
                        : schema_unknown();
}

const Binding *checker_bind(Subject *subject) {
    const Checker *checker = subject->checker;
    Arena *scratch = checker->worker->scratch;
    if (subject->binding || !subject->head->has_sql)
        return subject->binding;
    const Rendering *rendering =
        graph_render(checker->revisions->graphs[SIDE_HEAD], subject->head, checker->worker);
    Binding binding =
        binding_make(scratch, plan_new(scratch, checker->project->dialect), checker->project,
                     subject->head, rendering, &(TableSource){describe_table, subject});
    return subject->binding = arena_copy(scratch, &binding, sizeof binding);
}

bool checker_mentions(const Data *data, Str word) {
    for (size_t i = 0; i < data_len(data); i++)
        if (checker_mentions(data_at(data, i), word))
            return true;
    Str rest = data_text(data), wanted = mention_next_word(&word);
    for (Str next; (next = mention_next_word(&rest)).len > 0;)
        if (str_eq_nocase(next, wanted))
            return true;
    return false;
}

bool checker_refers_to(const ColumnRefVec *references, const Resource *relation, Str key) {
    for (size_t i = 0; i < references->len; i++)
        if (references->items[i].table->owner == relation && str_eq(references->items[i].key, key))
            return true;
    return false;
}

Str checker_type_change(Arena *out, const Ripple *ripple) {
    Buf text = {out};
    if (ripple->types.was.len > 0)
        buf_printf(&text, " from %.*s", STR_ARG(ripple->types.was));
    if (ripple->types.now.len > 0)
        buf_printf(&text, " to %.*s", STR_ARG(ripple->types.now));
    return buf_str(&text);
}
