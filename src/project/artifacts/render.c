/* render.c - compiled SQL as a Rendering, with a recipe for what it does not show. */
#include "project/artifacts/entry.h"
#include "sql/token.h"

/* The parts of a template that the variants do not vouch for. */
typedef struct {
    CodeReach logic; /* its statements, all inside its blocks, and what prints an unknown */
    CodeReach tags;  /* the same, with every other tag */
    Buf skeleton;    /* the text outside blocks, with a word for each tag */
} Unshown;

static bool names_relation(const Piece *piece) {
    return str_is(piece->word, "ref") || str_is(piece->word, "source") ||
           str_is(piece->word, "this");
}

static Unshown find_unshown(Arena *scratch, const Outline *outline, const bool *is_shown) {
    Unshown unshown = {.skeleton = {scratch}};
    bool has_statements = false;
    for (size_t i = 0; i < outline->len; i++) {
        const Piece *piece = &outline->items[i];
        bool is_outside = piece->depth == 0;
        if (is_shown[i] || (is_outside && str_is(piece->word, "config"))) {
            buf_add(&unshown.skeleton, is_shown[i] ? piece->text : (Str){0});
            continue;
        }
        if (is_outside)
            buf_add(&unshown.skeleton, piece->kind == PIECE_TEXT ? piece->text : STR(" jinja "));
        if (is_outside && piece->kind == PIECE_TEXT)
            continue;
        has_statements |= piece->kind == PIECE_STATEMENT;
        macros_add_reach(&unshown.tags, piece->reach);
        if (!is_outside || piece->reach.uses & ~(unsigned)USES_BRANCH ||
            (has_statements && !names_relation(piece)))
            macros_add_reach(&unshown.logic, piece->reach);
    }
    return unshown;
}

/* A variant that failed makes the resource read any column of any parent, as unseen code may. */
static void add_unseen_variant(Arena *out, Rendering *rendering, Place place, const char *message,
                               const char *hint) {
    Variant unseen = {STR("what was not compiled"), .path = place.path};
    diag_set(out, &unseen.error, place, "%s", message);
    diag_hint(out, &unseen.error, "%s", hint);
    vec_push(out, &rendering->variants, unseen);
}

static bool hides_branch(unsigned uses) {
    return uses & USES_BRANCH && uses & USES_RUN;
}

static void add_gaps(Rendering *rendering, const Project *project, Place place,
                     const Unshown *unshown, Worker *worker) {
    static const char both_ways[] = "Compared from its files, a template is rendered both ways.";
    unsigned uses = unshown->tags.uses;
    if (hides_branch(uses)) {
        /* Even an edit that the SQL shows may mean something else beside the other branch. */
        Hash text = token_hash_text(worker->scratch, project->dialect, buf_str(&unshown->skeleton));
        rendering->recipe = hash_mix(hash_mix(unshown->tags.code, unshown->tags.vars), text);
        add_unseen_variant(worker->keep, rendering, place,
                           "its template branches on the run, as on is_incremental() or the "
                           "target, and the compiled SQL shows only one side",
                           both_ways);
    } else if (uses & USES_WAREHOUSE) {
        rendering->recipe = hash_mix(unshown->logic.code, unshown->logic.vars);
        add_unseen_variant(worker->keep, rendering, place,
                           "its template asks the warehouse, and the compiled SQL shows only the "
                           "answers from before the change",
                           "Build the change, and compile again.");
    } else if (uses & (USES_RUN | USES_CLOCK) || (uses & USES_BRANCH && uses & USES_VAR)) {
        rendering->recipe = unshown->logic.code;
        diag_set(worker->keep, &rendering->unshown, place,
                 "its Jinja changed, and the compiled SQL shows it under only one target and one "
                 "set of vars");
        diag_hint(worker->keep, &rendering->unshown, both_ways);
    }
}

const Rendering *artifacts_render(const Project *project, const Resource *resource,
                                  Worker *worker) {
    const Reading *reading = project->reader;
    const Entry *entry = resource->reader;
    Arena *keep = worker->keep;
    Rendering *rendering = NEW(keep, Rendering);
    Variant first = {.path = resource->place.path};
    if (manifest_text(entry->data, "compiled_code").len == 0) {
        first.error = manifest_uncompiled(keep, resource->place);
        rendering->recipe = resource->source;
        vec_push(keep, &rendering->variants, first);
        return rendering;
    }

    Str sql = entry_own_sql(keep, reading, entry, &rendering->reads_clock);
    IncrementalSides sides = entry_incremental_sides(keep, entry, sql);
    first.sql = sides.full;
    vec_push(keep, &rendering->variants, first);
    if (resource->may_be_incremental && !str_eq(sides.full, sides.incremental))
        vec_push(keep, &rendering->variants,
                 (Variant){STR("incremental"), true, sides.incremental, first.path});
    Unshown unshown = find_unshown(worker->scratch, &entry->outline, sides.is_shown);
    add_gaps(rendering, project, resource->place, &unshown, worker);
    return rendering;
}

static bool hides_var(const Reading *reading, const Entry *entry) {
    if (entry->hooks_read_var || !entry->node.resource.has_sql)
        return entry->hooks_read_var;
    Arena *scratch = arena_new();
    bool reads_clock;
    Str sql = entry_own_sql(scratch, reading, entry, &reads_clock);
    const bool *is_shown = entry_incremental_sides(scratch, entry, sql).is_shown;
    unsigned uses = find_unshown(scratch, &entry->outline, is_shown).tags.uses;
    arena_free(scratch);
    return uses & USES_VAR && hides_branch(uses);
}

RefusalVec artifacts_unseen_vars(Arena *out, const Project *project) {
    const Reading *reading = project->reader;
    const Artifacts *without = reading->artifacts->vars ? reading->other : reading->artifacts;
    RefusalVec refusals = {0};
    for (size_t i = 0; !without->vars && i < project->resources.len; i++) {
        const Resource *resource = project->resources.items[i];
        if (!hides_var(reading, resource->reader))
            continue;
        Refusal refusal = {resource->name};
        diag_set(out, &refusal.why, resource->place,
                 "it reads a var in code that was not compiled, and the vars behind %.*s are not "
                 "known",
                 STR_ARG(without->path));
        diag_hint(out, &refusal.why, "`downwind snapshot` keeps them beside the manifest.");
        vec_push(out, &refusals, refusal);
    }
    return refusals;
}
