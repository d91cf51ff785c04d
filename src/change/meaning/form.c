#include "change/meaning/form.h"

#include "plan/fingerprint.h"
#include "plan/normal/normal.h"

enum { HOLDS_FREEDOM = HOLDS_SITE | HOLDS_DRAW | HOLDS_CLOCK | HOLDS_OPAQUE };

Form form_of_table(Hash identity) {
    return (Form){{identity}, {hash_mix_str(identity, STR("*"))}};
}

Print form_column(const Form *form, Str key) {
    const Print *listed = map_get(&form->columns, key);
    return listed ? *listed : (Print){hash_mix_str(form->rest.value, key), form->rest.chooser};
}

void form_put_column(Arena *out, Form *form, Str key, Print print) {
    map_put(out, &form->columns, key, arena_copy(out, &print, sizeof print));
}

static Hash identity_of(Print print) {
    return hash_mix(print.value, print.chooser);
}

Hash form_whole(const Form *form) {
    Hash whole = hash_mix(identity_of(form->rows), identity_of(form->rest));
    for (size_t i = 0; i < form->columns.entries.len; i++) {
        const MapEntry *column = &form->columns.entries.items[i];
        whole =
            hash_mix(hash_mix_str(whole, column->key), identity_of(*(const Print *)column->value));
    }
    return whole;
}

/* ---- Naming tables and columns by their fingerprints ---- */

typedef struct {
    Plan *plan;
    const FormInputs *inputs;
    NodeMap done;
    Map prints; /* from each name that was given to its Print */
} Renamer;

static Str name_of(Renamer *renamer, Print print) {
    Arena *arena = plan_arena(renamer->plan);
    Hash identity = identity_of(print);
    const MapEntry *known =
        map_find(&renamer->prints, (Str){(const char *)&identity, sizeof identity});
    if (known)
        return known->key;
    Str name = hash_as_key(arena, identity);
    map_put(arena, &renamer->prints, name, arena_copy(arena, &print, sizeof print));
    return name;
}

static const Node *rename_input(void *context, const Node *node) {
    Renamer *renamer = context;
    NodeKind kind = node_kind(node);
    if (!node->row_bits)
        return node;
    const Node *row = kind == EXPR_COLUMN || kind == EXPR_REST ? node->args[0] : node;
    if (node_kind(row) != NODE_ROW || row->head.name.len == 0)
        return NULL;

    const Form *table = renamer->inputs->find(renamer->inputs->context, row->head.name);
    NodeHead head = node->head;
    head.name = name_of(renamer, kind == NODE_ROW    ? table->rows
                                 : kind == EXPR_REST ? table->rest
                                                     : form_column(table, node->head.name));
    const Node *renamed = node_make(renamer->plan, head, node->args, node->count);
    if (kind == NODE_ROW)
        return renamed;
    return node_with_arg(renamer->plan, renamed, 0,
                         node_rewrite(renamer->plan, row, &renamer->done, rename_input, renamer));
}

static void rename_inputs(Renamer *renamer, Shape *shape) {
    shape->rows = node_rewrite(renamer->plan, shape->rows, &renamer->done, rename_input, renamer);
    for (size_t i = 0; i < shape->columns.len; i++)
        shape->columns.items[i] = node_rewrite(renamer->plan, shape->columns.items[i],
                                               &renamer->done, rename_input, renamer);
}

/* ---- Fingerprints ---- */

/* The row of the one table that normal rows consist of, or NULL if there is more to them. */
static const Node *only_reading(const Node *rows) {
    if (node_kind(rows) != REL_BLOCK || rows->args[0]->count != 1 || rows->args[1]->count != 0)
        return NULL;
    const Node *input = rows->args[0]->args[0];
    return node_kind(input) == REL_READ ? input->args[0] : NULL;
}

static Print print_of(const Renamer *renamer, const Node *node, Hash fingerprint,
                      const Node *reading) {
    NodeKind kind = node_kind(node);
    bool is_copy = (kind == EXPR_COLUMN || kind == EXPR_REST) && node->count == 1;
    if (reading && (node == reading || (is_copy && node->args[0] == reading)))
        return *(const Print *)map_get(&renamer->prints, node->head.name);
    return (Print){hash_mix(renamer->inputs->setting, fingerprint),
                   node->holds & HOLDS_FREEDOM ? renamer->inputs->name : (Hash){0}};
}

/* The wanted columns, and after them each rest. `roles` gets a key for each. */
static Shape choose_columns(const Query *query, const StrVec *keys, StrVec *roles) {
    Arena *arena = plan_arena(query->plan);
    Shape shape = {query->rows};
    for (size_t i = 0; i < keys->len; i++) {
        bool in_place =
            i < query->columns.len && str_eq(query->columns.items[i].column.key, keys->items[i]);
        const Node *value =
            in_place ? query->columns.items[i].value : query_column(query, keys->items[i]);
        vec_push(arena, &shape.columns, value ? value : node_keyword(query->plan, STR("absent")));
        vec_push(arena, roles, keys->items[i]);
    }
    for (size_t i = 0; i < query->columns.len; i++) {
        if (query->columns.items[i].column.is_rest) {
            vec_push(arena, &shape.columns, query->columns.items[i].value);
            vec_push(arena, roles, STR("*"));
        }
    }
    return shape;
}

Form form_of_query(Arena *out, const Query *query, const StrVec *keys, const FormInputs *inputs) {
    Plan *plan = query->plan;
    StrVec roles = {0};
    Shape shape = choose_columns(query, keys, &roles);
    KnownColumns known = {0};
    known_columns_add(&known, query);
    Expansion expansion = expand_shape(plan, &shape, &known);
    Renamer renamer = {plan, inputs};
    shape = expansion.shape;
    rename_inputs(&renamer, &shape);
    if (expansion.originals.len <= MOST_COPIED_READINGS)
        shape = norm_shape(norm_new(plan), &shape);
    Fingerprints prints =
        fingerprint_shape(plan, &shape, inputs->as_written ? NULL : roles.items, NULL);

    const Node *reading = only_reading(shape.rows);
    Form form = {print_of(&renamer, reading ? reading : shape.rows, prints.rows, reading)};
    for (size_t i = 0; i < shape.columns.len; i++) {
        Print print = print_of(&renamer, shape.columns.items[i], prints.columns[i], reading);
        if (i < keys->len)
            form_put_column(out, &form, keys->items[i], print);
        else if (i == keys->len)
            form.rest = print;
        else
            form.rest = (Print){hash_mix(identity_of(form.rest), identity_of(print))};
    }
    return form;
}
