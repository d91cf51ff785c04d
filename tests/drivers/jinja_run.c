/* jinja_run - run templates for the tests.
 *
 * Reads a JSON list of jobs from the file it is given, and prints a JSON list of their results. A
 * job has a `command` (render, native, scan or facts), a `template`, the text of a file of
 * `macros`, and any of the options that run_render reads. All are strings. */
#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "base/json.h"
#include "base/pool.h"
#include "jinja/modules/modules.h"

static const char *const block_tags[] = {"macro",    "test", "materialization",
                                         "snapshot", "docs", NULL};

typedef struct {
    Arena *arena;
    const Data *job;
    Buf report;
    JinjaBlockVec macros;
    Str answers; /* to the decisions still to come: T or F for each */
    StrVec events;
} Run;

static Str option(const Run *run, const char *name) {
    return data_text(data_get(run->job, name));
}

static bool has_option(const Run *run, const char *name) {
    return data_get(run->job, name) != NULL;
}

static size_t number_option(const Run *run, const char *name) {
    int64_t number = 0;
    str_to_int(option(run, name), &number);
    return (size_t)number;
}

/* ---- A host object that is a mapping ---- */

static bool table_item(Jinja *jinja, void *self, JinjaValue key, JinjaValue *result) {
    *result = jinja_string(*(const Str *)self);
    return jinja_equal(jinja, key, jinja_string(STR("name")));
}

static Str table_str(Jinja *jinja, void *self) {
    return str_format(jinja_arena(jinja), "\"%.*s\"", STR_ARG(*(const Str *)self));
}

static JinjaValue table_render(Jinja *jinja, void *self, const JinjaArgs *args) {
    jinja_bind(jinja, args, "render()", NULL);
    return jinja_string(table_str(jinja, self));
}

static const JinjaNative table_methods[] = {{"render", table_render}, {0}};
static const JinjaClass table_class = {.name = "Table",
                                       .item = table_item,
                                       .methods = table_methods,
                                       .str = table_str,
                                       .is_mapping = true};

/* ---- Globals ---- */

static JinjaValue make_table(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue name;
    jinja_bind(jinja, args, "table(name)", &name);
    Str text = jinja_str(jinja, name);
    return jinja_object(&table_class, arena_copy(jinja_arena(jinja), &text, sizeof text));
}

static JinjaValue make_doubtful(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue arg[2];
    jinja_bind(jinja, args, "doubtful(name, guess?)", arg);
    const JinjaDoubt *doubt = jinja_doubt(jinja, jinja_str(jinja, arg[0]));
    return jinja_given(arg[1]) ? jinja_guess(arg[1], doubt) : jinja_unknown(doubt);
}

static JinjaValue show_doubt(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue value;
    jinja_bind(jinja, args, "doubt(value)", &value);
    const JinjaDoubt *doubt = jinja_doubt_in(jinja, value);
    return jinja_string(doubt ? doubt->text : STR("certain"));
}

static JinjaValue one_argument(Jinja *jinja, const JinjaArgs *args) {
    JinjaValue value;
    jinja_bind(jinja, args, "function(value)", &value);
    return value;
}

static JinjaValue return_value(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return jinja_return(jinja, one_argument(jinja, args));
}

static JinjaValue make_set(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return jinja_set(jinja, one_argument(jinja, args));
}

static JinjaValue render_text(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    return jinja_render_string(jinja, jinja_str(jinja, one_argument(jinja, args)));
}

static const JinjaNative globals[] = {
    {"table", make_table},
    {"guess", make_doubtful},
    {"unknown", make_doubtful},
    {"doubt", show_doubt, JINJA_SEES_DOUBT},
    {"return", return_value, JINJA_SEES_DOUBT},
    {"set", make_set},
    {"render", render_text},
};

static const JinjaNative filters[] = {{"as_table", make_table}, {0}};

static JinjaValue load_macro(Jinja *jinja, JinjaBlock *block) {
    Diag error = {0};
    const JinjaMacro *macro = jinja_parse_macro(jinja_arena(jinja), block, block, &error);
    return macro ? jinja_macro(macro) : jinja_fail_with(jinja, &error);
}

static bool resolve(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Run *run = self;
    *result = (JinjaValue){0};
    for (size_t i = 0; i < run->macros.len; i++)
        if (str_eq(run->macros.items[i].name, name))
            *result = load_macro(jinja, &run->macros.items[i]);
    for (size_t i = 0; i < COUNTOF(globals); i++)
        if (str_is(name, globals[i].name))
            *result = jinja_function(&globals[i], NULL);
    const JinjaBlock *owner = jinja_owner(jinja);
    if (str_is(name, "asker"))
        *result = jinja_string(owner ? owner->name : STR("template"));
    if (str_is(name, "modules"))
        *result = jinja_modules(jinja, (JinjaClock){1709210096, has_option(run, "guess_clock")});
    return result->kind != JINJA_UNDEFINED;
}

static void record(Run *run, const char *event, const JinjaDoubt *doubt, const char *detail) {
    Str line = str_format(run->arena, "\n%s %.*s%s", event, STR_ARG(doubt->text), detail);
    vec_push(run->arena, &run->events, line);
}

static bool decide(Jinja *jinja, void *self, const JinjaDoubt *doubt, JinjaGuess guess) {
    static const char *const guesses[] = {" (no guess)", " (guess: false)", " (guess: true)"};
    (void)jinja;
    Run *run = self;
    record(run, "decide", doubt, guesses[guess]);
    bool answer = run->answers.len ? run->answers.ptr[0] == 'T' : guess == JINJA_GUESS_TRUE;
    run->answers = str_slice(run->answers, 1, run->answers.len);
    return answer;
}

static void approximate(Jinja *jinja, void *self, const JinjaDoubt *doubt, const char *how) {
    Arena *arena = jinja_arena(jinja);
    record(self, str_to_c(arena, str_format(arena, "approximate: %s", how)), doubt, "");
}

static void printed(Jinja *jinja, void *self, const JinjaDoubt *doubt, bool is_unknown) {
    (void)jinja;
    record(self, is_unknown ? "printed unknown" : "printed guess", doubt, "");
}

/* ---- Commands ---- */

static bool run_render(Run *run, Diag *error) {
    JinjaHost host = {
        run,
        resolve,
        decide,
        approximate,
        printed,
        .filters = filters,
        .lenient_undefined = has_option(run, "lenient"),
        .mask_guesses = has_option(run, "mask"),
        .limits = {number_option(run, "steps"), number_option(run, "call_depth"),
                   number_option(run, "text_bytes"), number_option(run, "items"),
                   number_option(run, "memory")},
    };
    run->answers = option(run, "answers");
    Jinja *jinja = jinja_new(run->arena, &host);
    Str source = option(run, "template");
    if (str_is(option(run, "command"), "native")) {
        buf_add(&run->report, jinja_repr(jinja, jinja_render_native(jinja, source)));
        return !jinja_take_error(jinja, error);
    }
    const JinjaTemplate *template = jinja_parse(run->arena, (Place){STR("top")}, source, error);
    JinjaOutput output;
    if (!template || !jinja_render(jinja, template, &output, error))
        return false;
    JinjaLines lines = jinja_output_lines(run->arena, &output);
    for (size_t i = 0; has_option(run, "lines") && i < lines.len; i++) {
        Str line = str_take_until(&output.text, '\n');
        buf_printf(&run->report, "%s%u|%.*s", i ? "\n" : "", lines.items[i], STR_ARG(line));
    }
    buf_add(&run->report, output.text);
    buf_add(&run->report, strvec_join(run->arena, &run->events, STR("")));
    return true;
}

static bool run_scan(Run *run, Diag *error) {
    JinjaBlockVec blocks = {0};
    if (!jinja_scan_blocks(run->arena, STR("top"), option(run, "template"), block_tags, &blocks,
                           error))
        return false;
    Jinja *jinja = jinja_new(run->arena, &(JinjaHost){0});
    for (size_t i = 0; i < blocks.len; i++) {
        const JinjaBlock *block = &blocks.items[i];
        bool is_macro = str_is(block->tag, "macro") || str_is(block->tag, "test");
        if (is_macro && !jinja_parse_macro(run->arena, block, NULL, error))
            return false;
        Str body = jinja_json(jinja, jinja_string(block->body), false, -1);
        buf_printf(&run->report, "%u: %.*s %.*s, body at %u: %.*s\n", block->line,
                   STR_ARG(block->tag), STR_ARG(block->name), block->body_line, STR_ARG(body));
    }
    return true;
}

static void report_names(Run *run, const char *label, const StrVec *names) {
    Str joined = strvec_join(run->arena, names, STR(" "));
    if (names->len > 0)
        buf_printf(&run->report, "%s: %.*s\n", label, STR_ARG(joined));
}

/* Of the first macro, if there is one. */
static bool run_facts(Run *run, Diag *error) {
    JinjaFacts facts;
    if (run->macros.len > 0) {
        const JinjaMacro *macro = jinja_parse_macro(run->arena, run->macros.items, NULL, error);
        if (!macro)
            return false;
        facts = jinja_macro_facts(run->arena, macro);
    } else {
        const JinjaTemplate *template =
            jinja_parse(run->arena, (Place){STR("top")}, option(run, "template"), error);
        if (!template)
            return false;
        facts = jinja_template_facts(run->arena, template);
    }
    if (has_option(run, "hash"))
        buf_printf(&run->report, "%016" PRIx64 "%016" PRIx64 "\n", facts.hash.high, facts.hash.low);
    report_names(run, "globals", &facts.globals);
    report_names(run, "attributes", &facts.attributes);
    report_names(run, "strings", &facts.strings);
    report_names(run, "computed", &facts.computed);
    return true;
}

static Str run_job(Arena *arena, const Data *job) {
    Run run = {arena, job, {arena}};
    Str command = option(&run, "command");
    bool (*perform)(Run *, Diag *) = run_render;
    if (str_is(command, "scan"))
        perform = run_scan;
    else if (str_is(command, "facts"))
        perform = run_facts;
    Diag error = {0};
    if (jinja_scan_blocks(arena, STR("macros"), option(&run, "macros"), block_tags, &run.macros,
                          &error) &&
        perform(&run, &error))
        return buf_str(&run.report);
    Str place = place_format(arena, error.place);
    return str_format(arena, "error: %.*s: %.*s", STR_ARG(place), STR_ARG(error.message));
}

static void run_jobs(void *context) {
    const Data *jobs = context;
    Arena *arena = arena_new(), *scratch = arena_new();
    Buf results = {arena};
    JsonWriter json = {&results};
    json_begin_list(&json, NULL);
    for (size_t i = 0; i < data_len(jobs); i++) {
        json_string(&json, NULL, run_job(scratch, data_at(jobs, i)));
        arena_reset(scratch);
    }
    json_end_list(&json);
    fwrite(results.items, 1, results.len, stdout);
    arena_free(scratch);
    arena_free(arena);
}

int main(int argc, char **argv) {
    Arena *arena = arena_new();
    Diag error = {.message = STR("usage: jinja_run JOBS.json")};
    Str path = str_from(argc == 2 ? argv[1] : ""), text;
    const Data *jobs = argc == 2 && file_read(arena, path, &text, &error)
                           ? json_read(arena, path, text, &error)
                           : NULL;
    if (jobs)
        run_on_deep_stack(run_jobs, (void *)jobs);
    else
        fprintf(stderr, "%.*s\n", STR_ARG(error.message));
    arena_free(arena);
    return jobs ? 0 : 2;
}
