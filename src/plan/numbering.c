#include "plan/numbering.h"

/* Nodes hashed in one numbering: about a twentieth of a second. */
enum { MOST_STEPS = 1500000 };

void labelling_set(Labelling *labelling, const Node *variable, Hash label) {
    Arena *arena = plan_arena(labelling->plan);
    nodemap_put(arena, &labelling->labels, variable, arena_copy(arena, &label, sizeof label));
}

static bool is_outer_matter(const Labelling *labelling, const Node *node) {
    if (node->count == 0)
        return !nodemap_get(&labelling->labels, node);
    return !(node->row_bits & labelling->own_bits);
}

Hash labelling_hash(Labelling *labelling, const Node *node) {
    bool has_labels = labelling->labels.len || labelling->outer;
    if (!has_labels || !(node->row_bits || (node->holds & HOLDS_SITE)))
        return node_hash(labelling->plan, node);
    if (labelling->outer && is_outer_matter(labelling, node))
        return labelling_hash(labelling->outer, node);
    const Hash *known = nodemap_get(&labelling->hashes, node);
    if (known)
        return *known;

    const Hash *label = node->count ? NULL : nodemap_get(&labelling->labels, node);
    Hash arguments = label ? *label : (Hash){0};
    for (size_t i = 0; i < node->count; i++)
        arguments = node_hash_argument(node, arguments, labelling_hash(labelling, node->args[i]));
    Hash hash = hash_mix(node_hash_head(labelling->plan, node), arguments);

    Arena *arena = plan_arena(labelling->plan);
    nodemap_put(arena, &labelling->hashes, node, arena_copy(arena, &hash, sizeof hash));
    return hash;
}

typedef struct Vertex {
    const Node *node;
    struct Vertex **args; /* NULL for a variable, and for a node that holds none of them */
    Hash head;
    Hash content; /* of what lies below it; a variable's colour */
    Hash context; /* of the ways that lead to it from the roots */
} Vertex;

typedef struct {
    Vertex *vertex;
    size_t position; /* among the variables as given */
    size_t rank;     /* equal while nothing tells two apart */
} Candidate;

typedef struct {
    Arena *arena;
    Labelling *others;
    uint64_t bits;
    NodeMap vertex_of;
    VEC(Vertex *) vertices; /* arguments first */
    RootVec roots;
    VEC(Candidate) candidates; /* in order of rank */
    size_t rank_count;
    size_t steps;
} Refinement;

static Vertex *add_vertex(Refinement *r, const Node *node) {
    Vertex *vertex = (Vertex *)nodemap_get(&r->vertex_of, node);
    if (vertex)
        return vertex;
    vertex = NEW(r->arena, Vertex);
    vertex->node = node;
    if (node->count && (node->row_bits & r->bits)) {
        vertex->head = node_hash_head(r->others->plan, node);
        vertex->args = NEW_ARRAY(r->arena, Vertex *, node->count);
        for (size_t i = 0; i < node->count; i++)
            vertex->args[i] = add_vertex(r, node->args[i]);
    } else {
        vertex->content = labelling_hash(r->others, node);
    }
    nodemap_put(r->arena, &r->vertex_of, node, vertex);
    vec_push(r->arena, &r->vertices, vertex);
    return vertex;
}

static void hash_upwards(Refinement *r) {
    for (size_t i = 0; i < r->vertices.len; i++) {
        Vertex *vertex = r->vertices.items[i];
        vertex->context = (Hash){0};
        if (!vertex->args)
            continue;
        Hash arguments = {0};
        for (size_t a = 0; a < vertex->node->count; a++)
            arguments = node_hash_argument(vertex->node, arguments, vertex->args[a]->content);
        vertex->content = hash_mix(vertex->head, arguments);
        r->steps += vertex->node->count;
    }
}

static void hash_downwards(Refinement *r) {
    for (size_t i = 0; i < r->roots.len; i++) {
        Vertex *root = add_vertex(r, r->roots.items[i].node);
        root->context = hash_add(root->context, hash_mix_int(r->roots.items[i].role, 1));
    }
    for (size_t i = r->vertices.len; i-- > 0;) {
        const Vertex *vertex = r->vertices.items[i];
        if (!vertex->args)
            continue;
        Hash here = hash_mix(vertex->context, vertex->content);
        for (size_t a = 0; a < vertex->node->count; a++) {
            Hash way = vertex->node->head.unordered ? here : hash_mix_int(here, a);
            vertex->args[a]->context = hash_add(vertex->args[a]->context, way);
        }
    }
}

static int compare_colours(const Candidate *a, const Candidate *b) {
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    /* Descending, so that a variable which the roots never reach comes last. */
    return hash_compare(b->vertex->context, a->vertex->context);
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    int order = compare_colours(a, b);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* Splits each rank by its members' contexts. True if any did split. */
static bool split_ranks(Refinement *r) {
    vec_sort(&r->candidates, compare_candidates);
    size_t rank_count = 0;
    Candidate previous = {0};
    for (size_t i = 0; i < r->candidates.len; i++) {
        Candidate *candidate = &r->candidates.items[i];
        rank_count += i == 0 || compare_colours(&previous, candidate) != 0;
        previous = *candidate;
        candidate->rank = rank_count;
        Vertex *vertex = candidate->vertex;
        vertex->content = hash_mix(vertex->content, vertex->context);
    }
    r->steps += r->candidates.len;
    bool split = rank_count > r->rank_count;
    r->rank_count = rank_count;
    return split;
}

static bool has_work(const Refinement *r) {
    return r->rank_count < r->candidates.len && r->steps < MOST_STEPS;
}

static void refine(Refinement *r) {
    while (has_work(r)) {
        hash_upwards(r);
        hash_downwards(r);
        if (!split_ranks(r))
            return;
    }
}

static void rank_by_table(Refinement *r) {
    for (size_t i = 0; i < r->candidates.len; i++) {
        Vertex *vertex = r->candidates.items[i].vertex;
        vertex->context = hash_str(vertex->node->head.name);
    }
    split_ranks(r);
}

/* What is still tied is nearly always interchangeable, so any one may go first. */
static void break_one_tie(Refinement *r) {
    Candidate *candidates = r->candidates.items;
    size_t first = 0;
    while (candidates[first].rank != candidates[first + 1].rank)
        first++;
    for (size_t i = 0; i < r->candidates.len; i++)
        candidates[i].vertex->context = (Hash){i == first, 0};
    split_ranks(r);
}

uint32_t *number_variables(Labelling *others, const Variables *variables, const RootVec *stages,
                           size_t stage_count) {
    Refinement r = {plan_arena(others->plan), others, variables->bits};
    for (size_t i = 0; i < variables->rows.len; i++) {
        Vertex *vertex = add_vertex(&r, variables->rows.items[i]);
        vec_push(r.arena, &r.candidates, (Candidate){vertex, i});
    }
    rank_by_table(&r);

    for (size_t stage = 0; stage < stage_count && has_work(&r); stage++) {
        for (size_t i = 0; i < stages[stage].len; i++) {
            add_vertex(&r, stages[stage].items[i].node);
            vec_push(r.arena, &r.roots, stages[stage].items[i]);
        }
        refine(&r);
    }
    while (has_work(&r)) {
        break_one_tie(&r);
        refine(&r);
    }

    uint32_t *numbers = NEW_ARRAY(r.arena, uint32_t, r.candidates.len);
    for (size_t i = 1; i < r.candidates.len; i++) {
        const Candidate *previous = &r.candidates.items[i - 1];
        const Candidate *candidate = &r.candidates.items[i];
        if (str_eq(previous->vertex->node->head.name, candidate->vertex->node->head.name))
            numbers[candidate->position] = numbers[previous->position] + 1;
    }
    return numbers;
}
