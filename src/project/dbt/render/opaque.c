/* opaque.c - a macro that cannot be found prints as a call of an unknown SQL function.
 *
 * Arguments that read as SQL expressions stay so, and the columns in them keep their lineage. */
#include "base/buf.h"
#include "base/text.h"
#include "project/dbt/dbt.h"
#include "project/dbt/render/run.h"
#include "sql/parser.h"

typedef struct {
    Str package, name;
} OpaqueMacro;

/* These would read as columns, and are far more likely to be keywords. */
static const char *const keywords =
    "year|quarter|month|week|day|hour|minute|second|millisecond|microsecond|string|varchar|text|"
    "int|integer|bigint|float|numeric|boolean|date|timestamp|asc|desc|sum|min|max|count|avg";

static void add_argument(Run *run, StrVec *arguments, JinjaValue value, int depth) {
    enum { DEPTH_LIMIT = 2 };
    if ((value.kind == JINJA_LIST || value.kind == JINJA_TUPLE) && depth < DEPTH_LIMIT) {
        for (size_t i = 0; i < value.list->len; i++)
            add_argument(run, arguments, value.list->items[i], depth + 1);
        return;
    }
    Str text = jinja_str(run->jinja, value);
    bool may_be_sql = value.kind == JINJA_STRING || value.kind == JINJA_INT;
    if (!may_be_sql || text_is_choice(keywords, text) ||
        str_find(text, STR("--")) != STR_NOT_FOUND ||
        !parser_read_expression(run->arena, run->engine->setup.dialect, text, &(Diag){0})) {
        Buf quoted = {run->arena};
        buf_add_char(&quoted, '\'');
        /* Escaped as in a URL, which reads the same in every dialect. */
        for (size_t i = 0; i < text.len; i++) {
            if (strchr("%'\\\n", text.ptr[i]))
                buf_printf(&quoted, "%%%02x", (unsigned)text.ptr[i]);
            else
                buf_add_char(&quoted, text.ptr[i]);
        }
        buf_add_char(&quoted, '\'');
        text = buf_str(&quoted);
    }
    vec_push(run->arena, arguments, text);
}

static void explain(Run *run, const OpaqueMacro *macro) {
    const Symbol *symbol = library_symbol(run->engine, macro->package);
    bool has_package = macro->package.len > 0;
    if (has_package && (!symbol || !symbol->package || symbol->package->is_missing))
        run_approximate(run, "Run `dbt deps` to install it.",
                        "it calls %.*s.%.*s, and package '%.*s' is not installed",
                        STR_ARG(macro->package), STR_ARG(macro->name), STR_ARG(macro->package));
    else
        run_approximate(run, "Define it, or run `dbt deps` if it comes from a package.",
                        "it calls the macro %.*s%s%.*s, " DBT_UNDEFINED_MACRO,
                        STR_ARG(macro->package), has_package ? "." : "", STR_ARG(macro->name));
}

static JinjaValue call_opaque(Jinja *jinja, void *self, const JinjaArgs *args) {
    Run *run = run_of(jinja);
    const OpaqueMacro *macro = self;
    explain(run, macro);
    run->called_opaque = true;
    if (str_is(macro->name, "star")) {
        run->saw_open_relation = true;
        return jinja_string(STR(STAND_IN_COLUMN));
    }
    if (str_starts_with(macro->name, STR("get_")) && str_ends_with(macro->name, STR("s")))
        return convert_texts(jinja, &(StrVec){&STR(STAND_IN_VALUE), 1});
    StrVec arguments = {0};
    for (size_t i = 0; i < jinja_argument_count(args); i++)
        add_argument(run, &arguments, jinja_argument(args, i), 0);
    Str list = strvec_join(run->arena, &arguments, STR(", "));
    return jinja_string(str_format(run->arena, OPAQUE_PREFIX "%.*s%s%.*s(%.*s)",
                                   STR_ARG(macro->package), macro->package.len > 0 ? "__" : "",
                                   STR_ARG(macro->name), STR_ARG(list)));
}

/* An undefined name may be a package that the project does not even ask for. */
static bool opaque_member(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    *result = opaque_macro(run_of(jinja), ((const OpaqueMacro *)self)->name, name);
    return true;
}

JinjaValue opaque_macro(Run *run, Str package, Str name) {
    static const JinjaClass type = {"undefined macro", opaque_member, .call = call_opaque,
                                    .call_flags = JINJA_SEES_DOUBT};
    run_entangle(run);
    OpaqueMacro *macro = NEW(run->arena, OpaqueMacro);
    *macro = (OpaqueMacro){package, name};
    return jinja_object(&type, macro);
}
