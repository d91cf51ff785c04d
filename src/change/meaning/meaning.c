/* Work on a relation waits only for relations before it in the project's order, and for the
 * similar revision, which never waits back. So threads cannot deadlock. A later one, which SQL can
 * only name literally, counts by its text. */
#include "change/meaning/meaning.h"

#include "change/meaning/form.h"
#include "change/meaning/makeup.h"
#include "change/settings.h"
#include "graph/binding.h"
#include "project/member.h"

/* What an inlined model may bring with it: the tables at the ends of all paths up from it, and its
 * SQL with that of the models between. A model that only passes one on adds no table. */
enum { MOST_INLINED_TABLES = 24, MOST_INLINED_BYTES = 200 * 1000 };

/* A relation's place in the inlining. */
typedef struct {
    size_t tables, bytes;
    const struct AstQuery *syntax; /* NULL unless its readers inline it */
    bool is_too_large;
    MeaningGaps gaps;
} Inlining;

typedef struct {
    Once has_makeup, has_text, has_inlining, has_form[PROOF_COUNT];
    Makeup makeup;
    Hash setting;
    Hash text; /* PROOF_TEXT */
    Inlining inlining;
    Form forms[PROOF_COUNT];
} Step;

struct Meanings {
    Graph *graph;
    const Project *project;
    MakeupContext context;
    Meanings *similar;
    Step *steps;
};

Meanings *meanings_new(Arena *arena, Graph *graph, Meanings *similar) {
    const Project *project = graph_project(graph);
    Meanings *meanings = NEW(arena, Meanings);
    *meanings = (Meanings){graph, project, makeup_context(arena, graph), similar};
    meanings->steps = NEW_ARRAY(arena, Step, project->resources.len);
    for (size_t m = 0; m == 0 || m < project->members.len; m++) {
        const Member *member = project->members.len > 0 ? project->members.items[m] : NULL;
        Hash setting = makeup_setting(project, member);
        for (size_t i = 0; i < project->resources.len; i++)
            if (project->resources.items[i]->member == member)
                meanings->steps[i].setting = setting;
    }
    return meanings;
}

Str meaning_table_name(const Project *project, Str table_key) {
    Str database = project->default_database;
    bool has_it = database.len > 0 && table_key.len > database.len &&
                  str_starts_with(table_key, database) && table_key.ptr[database.len] == '.';
    return has_it ? str_slice(table_key, database.len + 1, table_key.len) : table_key;
}

static const Makeup *makeup(Meanings *meanings, const Resource *resource, Worker *worker) {
    Step *step = &meanings->steps[resource->index];
    if (once_begin(&step->has_makeup)) {
        Worker nested = {worker->keep, arena_spare(worker->scratch)};
        step->makeup = makeup_of(&meanings->context, resource, &nested);
        arena_reset(nested.scratch);
        once_end(&step->has_makeup);
    }
    return &step->makeup;
}

/* ---- By text ---- */

static Hash own_text(Meanings *meanings, const Resource *resource, Worker *worker) {
    return hash_mix(makeup(meanings, resource, worker)->text,
                    meanings->steps[resource->index].setting);
}

/* It may lead back to its reader, so nothing is waited for. */
static Hash text_of_later(Meanings *meanings, const Resource *later, Worker *worker) {
    bool *seen = NEW_ARRAY(worker->scratch, bool, meanings->project->resources.len);
    ResourceVec found = {0};
    vec_push(worker->scratch, &found, later);
    seen[later->index] = true;
    Hash total = makeup_name(later);
    for (size_t i = 0; i < found.len; i++) {
        total = hash_add(total, own_text(meanings, found.items[i], worker));
        const ResourceVec *inputs = &makeup(meanings, found.items[i], worker)->inputs;
        for (size_t j = 0; j < inputs->len; j++) {
            if (!seen[inputs->items[j]->index])
                vec_push(worker->scratch, &found, inputs->items[j]);
            seen[inputs->items[j]->index] = true;
        }
    }
    return total;
}

static Hash text_of(Meanings *meanings, const Resource *resource, Worker *worker) {
    Step *step = &meanings->steps[resource->index];
    if (once_begin(&step->has_text)) {
        const ResourceVec *inputs = &makeup(meanings, resource, worker)->inputs;
        Hash above = {0};
        for (size_t i = 0; i < inputs->len; i++) {
            const Resource *input = inputs->items[i];
            above = hash_add(above, input->index < resource->index
                                        ? text_of(meanings, input, worker)
                                        : text_of_later(meanings, input, worker));
        }
        step->text = hash_mix(own_text(meanings, resource, worker), above);
        once_end(&step->has_text);
    }
    return step->text;
}

/* ---- Inlining ---- */

static const Inlining *inlining_of(Meanings *meanings, const Resource *resource, Worker *worker);

/* Another member's SQL is in its own dialect, and its bare names mean other tables. */
static bool is_inlined(Meanings *meanings, const Resource *input, const Resource *reader,
                       Worker *worker) {
    return input && input->index < reader->index && input->member == reader->member &&
           inlining_of(meanings, input, worker)->syntax;
}

static void add_gaps(MeaningGaps *gaps, const Resource *input, const Inlining *above) {
    if (!gaps->cut)
        gaps->cut = above->is_too_large ? input : above->gaps.cut;
    if (!gaps->unknown) {
        gaps->unknown = above->gaps.unknown;
        gaps->why = above->gaps.why;
    }
}

static Inlining plan_inlining(Meanings *meanings, const Resource *resource, Worker *worker) {
    const Makeup *own = makeup(meanings, resource, worker);
    Inlining inlining = {
        .gaps = {.unknown = diag_failed(&own->unknown) ? resource : NULL, .why = own->unknown}};
    for (size_t i = 0; i < own->inputs.len; i++) {
        const Resource *input = own->inputs.items[i];
        if (input->index < resource->index)
            add_gaps(&inlining.gaps, input, inlining_of(meanings, input, worker));
    }
    if (!own->is_query)
        return inlining;

    const Variant *variant = own->analysis->rendering->variants.items;
    inlining.bytes = variant->sql.len;
    for (size_t i = 0; i < own->analysis->tables.len; i++) {
        const Resource *input =
            makeup_builder(meanings->project, own->analysis->tables.items[i]->owner);
        const Inlining *above = is_inlined(meanings, input, resource, worker)
                                    ? inlining_of(meanings, input, worker)
                                    : &(Inlining){.tables = 1};
        inlining.tables += above->tables;
        inlining.bytes += above->bytes;
    }
    inlining.is_too_large =
        inlining.tables > MOST_INLINED_TABLES || inlining.bytes > MOST_INLINED_BYTES;
    if (!inlining.is_too_large)
        inlining.syntax = binding_parse_definition(
            worker->keep, project_of(meanings->project, resource), variant);
    return inlining;
}

static const Inlining *inlining_of(Meanings *meanings, const Resource *resource, Worker *worker) {
    Step *step = &meanings->steps[resource->index];
    if (once_begin(&step->has_inlining)) {
        step->inlining = plan_inlining(meanings, resource, worker);
        once_end(&step->has_inlining);
    }
    return &step->inlining;
}

/* ---- By normal form ---- */

/* The work on one relation's form. */
typedef struct {
    Meanings *meanings;
    const Resource *resource;
    const Project *project; /* its own */
    const Makeup *makeup;
    Proof proof;
    Worker *worker;
    bool inlines;
    Map tables; /* that the binder was told of, by key */
    Map forms;  /* of those that the queries read, by key */
} Work;

static const Form *form_of(Meanings *meanings, const Resource *resource, Proof proof,
                           Worker *worker);

static Form form_of_name(const Project *project, Str table_key) {
    return form_of_table(hash_str(meaning_table_name(project, table_key)));
}

static Form form_of_input(Work *work, const Resource *input) {
    if (input == work->resource)
        return form_of_table(hash_str(STR("its own earlier rows")));
    if (input->index > work->resource->index)
        return form_of_table(text_of_later(work->meanings, input, work->worker));
    return *form_of(work->meanings, input, work->proof, work->worker);
}

static const Form *find_form(void *context, Str table_key) {
    Work *work = context;
    const Form *known = map_get(&work->forms, table_key);
    if (known)
        return known;
    const Table *table = map_get(&work->tables, table_key);
    const Resource *input = makeup_builder(work->meanings->project, table ? table->owner : NULL);
    Form *form = NEW(work->worker->scratch, Form);
    *form = input ? form_of_input(work, input) : form_of_name(work->project, table_key);
    map_put(work->worker->scratch, &work->forms, table_key, form);
    return form;
}

static void describe_table(void *context, Table *table) {
    Work *work = context;
    Meanings *meanings = work->meanings;
    const Resource *owner = table->owner, *input = makeup_builder(meanings->project, owner);
    const Schema *schema = NULL;
    if (owner && owner->index < work->resource->index)
        schema = graph_schema(meanings->graph, owner, work->worker);
    else if (owner)
        schema = binding_fixed_schema(meanings->project, owner);
    table->schema = schema ? schema : schema_unknown();
    if (work->inlines && is_inlined(meanings, input, work->resource, work->worker))
        table->look_through = inlining_of(meanings, input, work->worker)->syntax;
    map_put(work->worker->scratch, &work->tables, table->key, table);
}

static bool binds_cleanly(const Binding *binding) {
    for (size_t i = 0; i < binding->variants.len; i++)
        if (diag_failed(&binding->variants.items[i].error))
            return false;
    return true;
}

/* Models that each bind alone may be over the binder's limits together. */
static Binding bind_all(Work *work) {
    Arena *scratch = work->worker->scratch;
    TableSource source = {describe_table, work};
    work->inlines = work->proof == PROOF_COMPOSED;
    for (;;) {
        Binding binding =
            binding_make(scratch, plan_new(scratch, work->project->dialect), work->project,
                         work->resource, work->makeup->analysis->rendering, &source);
        if (!work->inlines || binds_cleanly(&binding))
            return binding;
        work->inlines = false;
    }
}

static void add_key(Work *work, Map *listed, Str key) {
    if (key.len > 0 && !map_find(listed, key))
        map_add(work->worker->scratch, listed, str_copy(work->worker->keep, key));
}

static StrVec list_keys(Work *work, const Binding *binding, const StrVec *wanted) {
    Map listed = {0};
    for (size_t v = 0; v < binding->variants.len; v++) {
        const Query *query = binding->variants.items[v].query;
        for (size_t i = 0; i < query->columns.len; i++)
            add_key(work, &listed, query->columns.items[i].column.key);
    }
    const Schema *schema = work->makeup->analysis->schema;
    for (size_t i = 0; i < schema->len; i++)
        add_key(work, &listed, schema->items[i].key);
    for (size_t i = 0; i < wanted->len; i++)
        add_key(work, &listed, wanted->items[i]);
    StrVec keys = {0};
    for (size_t i = 0; i < listed.entries.len; i++)
        vec_push(work->worker->scratch, &keys, listed.entries.items[i].key);
    return keys;
}

static void mix_in(Print *print, Hash hash) {
    if (!hash_eq(hash, (Hash){0}))
        print->value = hash_mix(print->value, hash);
}

/* Statements all run, in order. Of a template's variants one does, and one that is like the first
 * is as good as none. */
static void merge_print(const Work *work, Print *into, Print first, Print other, Str label) {
    bool is_alternative = !project_has_statements(work->project, work->resource);
    if (is_alternative && hash_eq(first.value, other.value) &&
        hash_eq(first.chooser, other.chooser))
        return;
    Hash more = hash_mix(hash_mix_str(other.value, label), other.chooser);
    into->value = is_alternative ? hash_add(into->value, more) : hash_mix(into->value, more);
}

static Form merge_variants(Work *work, const Binding *binding, const StrVec *keys) {
    Arena *keep = work->worker->keep;
    FormInputs inputs = {find_form, work, makeup_name(work->resource),
                         work->meanings->steps[work->resource->index].setting,
                         work->proof == PROOF_STEPS};
    Form first = form_of_query(keep, binding->variants.items[0].query, keys, &inputs);
    Str label = binding->variants.items[0].variant->label;
    mix_in(&first.rows, label.len > 0 ? hash_str(label) : (Hash){0});
    if (binding->variants.len == 1)
        return first;

    Form merged = {first.rows, first.rest};
    for (size_t i = 0; i < keys->len; i++)
        form_put_column(keep, &merged, keys->items[i], form_column(&first, keys->items[i]));
    for (size_t v = 1; v < binding->variants.len; v++) {
        Form other =
            form_of_query(work->worker->scratch, binding->variants.items[v].query, keys, &inputs);
        label = binding->variants.items[v].variant->label;
        merge_print(work, &merged.rows, first.rows, other.rows, label);
        merge_print(work, &merged.rest, first.rest, other.rest, label);
        for (size_t i = 0; i < keys->len; i++)
            merge_print(work, map_get(&merged.columns, keys->items[i]),
                        form_column(&first, keys->items[i]), form_column(&other, keys->items[i]),
                        label);
    }
    return merged;
}

/* False if it may read columns of its own that are not listed. */
static bool add_own_reads(const Work *work, const ColumnRefVec *references, Map *keys) {
    bool all_named = true;
    for (size_t i = 0; i < references->len; i++) {
        if (makeup_builder(work->meanings->project, references->items[i].table->owner) !=
            work->resource)
            continue;
        map_add(work->worker->scratch, keys, references->items[i].key);
        all_named &= references->items[i].key.len > 0;
    }
    return all_named;
}

/* Of its own columns that bear on the rest of it: those that it reads back, as an incremental model
 * does its latest date, and those by which its config matches old rows. */
static Hash hash_feedback(const Work *work, const Form *form) {
    const Analysis *analysis = work->makeup->analysis;
    Map read = {0};
    bool is_listed = add_own_reads(work, &analysis->lineage.rows, &read);
    for (size_t i = 0; i < analysis->schema->len; i++) {
        is_listed &= add_own_reads(work, &analysis->lineage.columns[i].values, &read);
        is_listed &= add_own_reads(work, &analysis->lineage.columns[i].conditions, &read);
    }
    bool keeps_rows = !project_has_statements(work->project, work->resource) &&
                      !settings_is_afresh(work->resource);
    if (work->makeup->is_entangled || !is_listed)
        return form_whole(form);

    Hash feedback = {0};
    for (size_t i = 0; keeps_rows && i < form->columns.entries.len; i++) {
        Delta one = {0};
        map_add(work->worker->scratch, &one.keys, form->columns.entries.items[i].key);
        if (settings_key_on(work->resource, &one))
            map_add(work->worker->scratch, &read, form->columns.entries.items[i].key);
    }
    if (keeps_rows && settings_key_on(work->resource, &(Delta){.rest = true}))
        feedback = hash_mix(form->rest.value, form->rest.chooser);
    for (size_t i = 0; i < read.entries.len; i++) {
        Str key = read.entries.items[i].key;
        Print print = form_column(form, key);
        feedback = hash_add(feedback, hash_mix(hash_mix_str(print.value, key), print.chooser));
    }
    return feedback;
}

/* Syntax that is not modelled may name any column of what it reads. */
static Hash hash_opaque_reads(Work *work, const Binding *binding) {
    uint32_t holds = 0;
    for (size_t v = 0; v < binding->variants.len; v++) {
        const Query *query = binding->variants.items[v].query;
        holds |= query->rows->holds;
        for (size_t i = 0; i < query->columns.len; i++)
            holds |= query->columns.items[i].value->holds;
    }
    Hash reads = {0};
    for (size_t i = 0; holds & HOLDS_OPAQUE && i < work->forms.entries.len; i++)
        reads = hash_add(reads, form_whole(work->forms.entries.items[i].value));
    return reads;
}

static Form form_of_queries(Work *work, const StrVec *wanted) {
    Binding binding = bind_all(work);
    if (!binds_cleanly(&binding))
        return form_of_table(text_of(work->meanings, work->resource, work->worker));
    StrVec keys = list_keys(work, &binding, wanted);
    Form form = merge_variants(work, &binding, &keys);
    mix_in(&form.rows, hash_opaque_reads(work, &binding));
    return form;
}

static void add_types(const Work *work, Form *form) {
    const Schema *declared = work->resource->declared;
    for (size_t i = 0; declared && i < declared->len; i++) {
        Str key = declared->items[i].key;
        Print print = form_column(form, key);
        Hash type = makeup_type(work->project, work->resource, key);
        mix_in(&print, type);
        if (!hash_eq(type, (Hash){0}))
            form_put_column(work->worker->keep, form, key, print);
    }
}

static Form make_form(Meanings *meanings, const Resource *resource, Proof proof,
                      const StrVec *wanted, Worker *asker) {
    Worker worker = {asker->keep, arena_spare(asker->scratch)};
    Work work = {meanings,
                 resource,
                 project_of(meanings->project, resource),
                 makeup(meanings, resource, &worker),
                 proof,
                 &worker};
    bool has_queries = resource->has_sql && !diag_failed(&work.makeup->unknown);
    Form form;
    if (has_queries)
        form = form_of_queries(&work, wanted);
    else if (!resource_is_built(resource))
        form = form_of_name(work.project, resource->table_key);
    else
        form = form_of_table(resource->kind == RESOURCE_SEED ? (Hash){0} : makeup_name(resource));
    add_types(&work, &form);

    Hash besides = work.makeup->extra;
    for (size_t i = 0; i < work.makeup->unseen.len; i++) {
        const Resource *input = work.makeup->unseen.items[i];
        Form unseen = form_of_input(&work, input);
        besides = hash_add(besides, hash_mix(makeup_name(input), form_whole(&unseen)));
    }
    mix_in(&form.rows, has_queries ? hash_feedback(&work, &form) : (Hash){0});
    mix_in(&form.rows, besides);
    arena_reset(worker.scratch);
    return form;
}

static const Form *form_of(Meanings *meanings, const Resource *resource, Proof proof,
                           Worker *worker) {
    Step *step = &meanings->steps[resource->index];
    if (once_begin(&step->has_form[proof])) {
        Meanings *similar = meanings->similar;
        const Resource *twin = similar ? project_find(similar->project, resource->id) : NULL;
        if (twin && hash_eq(text_of(similar, twin, worker), text_of(meanings, resource, worker)))
            step->forms[proof] = *form_of(similar, twin, proof, worker);
        else
            step->forms[proof] = make_form(meanings, resource, proof, &(StrVec){0}, worker);
        once_end(&step->has_form[proof]);
    }
    return &step->forms[proof];
}

/* A column that comes through a star gets a formula of its own, as if it were written out. */
static Form form_with_keys(Meanings *meanings, const Resource *resource, const StrVec *keys,
                           Proof proof, Worker *worker) {
    const Makeup *own = makeup(meanings, resource, worker);
    const Schema *schema = own->analysis->schema;
    /* Where columns bear on the rows, the rows must not depend on which are asked for. */
    bool stands_alone = resource->has_sql && !own->is_entangled && !own->analysis->reads_itself &&
                        hash_eq(own->extra, (Hash){0});
    StrVec unlisted = {0};
    for (size_t i = 0; stands_alone && schema_is_open(schema) && i < keys->len; i++)
        if (!str_is(keys->items[i], MEANING_REST) && !schema_find(schema, keys->items[i]))
            vec_push(worker->scratch, &unlisted, keys->items[i]);
    return unlisted.len > 0 ? make_form(meanings, resource, proof, &unlisted, worker)
                            : *form_of(meanings, resource, proof, worker);
}

const Hash *meaning_fingerprints(Meanings *meanings, const ColumnSet *set, Proof proof,
                                 Worker *worker) {
    const Resource *relation = makeup_builder(meanings->project, set->relation);
    Form form;
    if (!relation)
        form = form_of_name(meanings->project, set->table_key);
    else if (proof == PROOF_TEXT)
        form = form_of_table(text_of(meanings, relation, worker));
    else
        form = form_with_keys(meanings, relation, &set->keys, proof, worker);

    Hash rows = form.rows.value;
    if (resource_is_built(relation))
        rows = hash_mix(
            rows, hash_add(meanings->steps[relation->index].setting, makeup_presence(relation)));
    Hash *fingerprints = NEW_ARRAY(worker->keep, Hash, set->keys.len);
    for (size_t i = 0; i < set->keys.len; i++)
        fingerprints[i] = hash_mix(rows, form_column(&form, set->keys.items[i]).value);
    return fingerprints;
}

MeaningGaps meaning_gaps(Meanings *meanings, const Resource *relation, Worker *worker) {
    relation = makeup_builder(meanings->project, relation);
    return relation ? inlining_of(meanings, relation, worker)->gaps : (MeaningGaps){0};
}

Hash meaning_checksum(Meanings *meanings, const Resource *relation, Worker *worker) {
    return makeup(meanings, relation, worker)->extra;
}
