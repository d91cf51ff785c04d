/* template.h - parse Jinja 3.1, with the `do` and `loopcontrols` extensions.
 *
 * Invariant: templates and macros never change once parsed, so threads may share them. They borrow
 * their source text and path.
 * As in Jinja, one final newline of a template is dropped and line ends become "\n". */
#pragma once

#include "base/hash.h"
#include "jinja/value.h"

typedef struct JinjaTemplate JinjaTemplate;

/* `start` gives the path, and the line on which `source` begins (0 means 1). NULL on error. */
const JinjaTemplate *jinja_parse(Arena *out, Place start, Str source, Diag *error);
/* Whether `text` holds "{{", "{%" or "{#". */
bool jinja_has_markup(Str text);

/* ---- Files of blocks ---- */

/* `{% tag name ... %}body{% endtag %}` */
typedef struct {
    Str tag, name;
    Str text; /* from the opening tag to the closing one, inclusive */
    Str body; /* between them, less the white space that `-%}` and `{%-` remove */
    Str path;
    uint32_t line, body_line;
} JinjaBlock;

typedef VEC(JinjaBlock) JinjaBlockVec;

/* Appends the top-level blocks whose tag is in `tags`, a list that ends with NULL. Neither their
 * bodies nor the text between them is parsed. On error, the blocks found before it are kept. */
bool jinja_scan_blocks(Arena *out, Str path, Str source, const char *const *tags,
                       JinjaBlockVec *blocks, Diag *error);

/* Parses a block of the form `{% tag name(parameters) %}` as a macro, whatever its tag. Make it
 * callable with jinja_macro. `owner` is what jinja_owner gives while the macro's code runs. NULL
 * on error. */
const JinjaMacro *jinja_parse_macro(Arena *out, const JinjaBlock *block, void *owner, Diag *error);

/* ---- What can be told without rendering ---- */

/* The lists are sorted, have no repeats, and borrow from the template. */
typedef struct {
    /* Ignores comments, layout inside tags and line numbers, but not literal text. A macro's own
     * name is not part of it. */
    Hash hash;
    StrVec globals;    /* every name that may be asked of the host */
    StrVec attributes; /* every `b` of an `a.b` */
    StrVec strings;    /* every string literal */
    /* The globals, attributes and literal keys through which a computed name may be looked up: all
     * but those only ever used as `x()`, `x('literal', ...)`, `x['literal']` or `x.attribute`.
     * `x.get(name)` counts as `x[name]`. */
    StrVec computed;
} JinjaFacts;

JinjaFacts jinja_template_facts(Arena *out, const JinjaTemplate *template);
JinjaFacts jinja_macro_facts(Arena *out, const JinjaMacro *macro);

/* Stand for tags in an outline's text. Each is a plain word in most languages. */
#define JINJA_OUTLINE_VALUE "jinja_prints_here"
#define JINJA_OUTLINE_CONTROL "jinja_branches_here"

/* A template split in two, for a host that knows what does not matter in its output. */
typedef struct {
    Str text; /* what goes straight to the output, with a word for each tag that adds to it */
    size_t controls;  /* how many of those words are JINJA_OUTLINE_CONTROL */
    bool uses_silent; /* in any way but the one that is left out */
    Hash code;        /* of all else, as JinjaFacts.hash */
} JinjaOutline;

/* A tag that only prints a call of the global `silent` is left out. */
JinjaOutline jinja_template_outline(Arena *out, const JinjaTemplate *template, Str silent);
