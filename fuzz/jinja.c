/* Scans the input as a file of macros, and parses and renders it as a template that may call them.
 * The limits are lower than in use, so that the fuzzer reaches them. */
#include <assert.h>

#include "base/map.h"
#include "fuzz.h"
#include "jinja/modules/modules.h"
#include "jinja/render.h"

static JinjaValue make_doubtful(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue arg[2];
    jinja_bind(jinja, args, "doubtful(name, guess?)", arg);
    const JinjaDoubt *doubt = jinja_doubt(jinja, jinja_str(jinja, arg[0]));
    return jinja_given(arg[1]) ? jinja_guess(arg[1], doubt) : jinja_unknown(doubt);
}

static JinjaValue return_value(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue value;
    jinja_bind(jinja, args, "return(value)", &value);
    return jinja_return(jinja, value);
}

static JinjaValue render_text(Jinja *jinja, void *self, const JinjaArgs *args) {
    (void)self;
    JinjaValue source;
    jinja_bind(jinja, args, "render(source)", &source);
    return jinja_render_native(jinja, jinja_str(jinja, source));
}

static const JinjaNative functions[] = {
    {"guess", make_doubtful},
    {"unknown", make_doubtful},
    {"return", return_value, JINJA_SEES_DOUBT},
    {"render", render_text},
};

static bool resolve(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    *result = (JinjaValue){0};
    const JinjaMacro *macro = map_get(self, name);
    if (macro)
        *result = jinja_macro(macro);
    for (size_t i = 0; i < COUNTOF(functions); i++)
        if (str_is(name, functions[i].name))
            *result = jinja_function(&functions[i], NULL);
    if (str_is(name, "modules"))
        *result = jinja_modules(jinja, (JinjaClock){0});
    return result->kind != JINJA_UNDEFINED;
}

static Map read_macros(Arena *arena, Str text) {
    static const char *const tags[] = {"macro", "test", NULL};
    JinjaBlockVec blocks = {0};
    Diag ignored = {0};
    jinja_scan_blocks(arena, STR("macros"), text, tags, &blocks, &ignored);
    Map macros = {0};
    for (size_t i = 0; i < blocks.len; i++) {
        const JinjaMacro *macro = jinja_parse_macro(arena, &blocks.items[i], NULL, &(Diag){0});
        if (macro) {
            jinja_macro_facts(arena, macro);
            map_put(arena, &macros, blocks.items[i].name, macro);
        }
    }
    return macros;
}

static void render(Arena *arena, const JinjaTemplate *template, Map *macros, bool is_lenient) {
    JinjaHost host = {
        .self = macros,
        .resolve = resolve,
        .lenient_undefined = is_lenient,
        .mask_guesses = is_lenient,
        .limits = {.steps = 20000, .text_bytes = 1 << 16, .items = 5000, .memory = 16 << 20},
    };
    JinjaOutput output;
    Diag error = {0};
    bool rendered = jinja_render(jinja_new(arena, &host), template, &output, &error);
    assert(rendered != diag_failed(&error));
}

/* A form feed ends the macros and starts the template. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Str text = fuzz_text(arena, data, size);
    Str first = str_take_until(&text, '\f');
    Map macros = read_macros(arena, first);

    Diag error = {0};
    const JinjaTemplate *template =
        jinja_parse(arena, (Place){STR("model")}, text.len > 0 ? text : first, &error);
    assert((template == NULL) == diag_failed(&error));
    if (template) {
        jinja_template_facts(arena, template);
        render(arena, template, &macros, false);
        render(arena, template, &macros, true);
    }
    arena_free(arena);
    return 0;
}
