#include "plan/node.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 256, STACK_ARGS = 16 };

typedef struct {
    Hash head, whole;
} Hashes;

struct Plan {
    Arena *arena;
    const Dialect *dialect;
    const Node **slots; /* open addressing, at most half full */
    size_t slot_count;
    uint32_t node_count;
    uint32_t last_id;
    bool has_kind[REL_FULL + 1];
    NodeMap types;
    VEC(const Hashes *) hashes; /* by a node's index */
};

Plan *plan_new(Arena *arena, const Dialect *dialect) {
    Plan *plan = NEW(arena, Plan);
    plan->arena = arena;
    plan->dialect = dialect;
    plan->slot_count = FIRST_SLOTS;
    plan->slots = NEW_ARRAY(arena, const Node *, FIRST_SLOTS);
    return plan;
}

Arena *plan_arena(const Plan *plan) {
    return plan->arena;
}

const Dialect *plan_dialect(const Plan *plan) {
    return plan->dialect;
}

size_t plan_size(const Plan *plan) {
    return plan->node_count;
}

bool plan_has_kind(const Plan *plan, NodeKind kind) {
    return plan->has_kind[kind];
}

NodeMap *plan_types(Plan *plan) {
    return &plan->types;
}

static uint64_t stir(uint64_t digest, uint64_t item) {
    digest = (digest ^ item) * 0x9E3779B97F4A7C15U;
    return digest ^ (digest >> 29);
}

static uint64_t digest_of(const NodeHead *head, const Node *const *args, size_t count) {
    uint64_t digest = head->name.len ? XXH3_64bits(head->name.ptr, head->name.len) : 0;
    digest = stir(digest, (uint64_t)head->id << 16 | (uint64_t)head->kind << 8 | head->op);
    for (size_t i = 0; i < count; i++)
        digest = stir(digest, args[i]->index);
    return digest;
}

static bool node_matches(const Node *node, const NodeHead *head, const Node *const *args,
                         size_t count) {
    const NodeHead *own = &node->head;
    bool matches = own->kind == head->kind && own->op == head->op && own->id == head->id &&
                   own->unordered == head->unordered && node->count == count;
    for (size_t i = 0; matches && i < count; i++)
        matches = node->args[i] == args[i];
    return matches && str_eq(own->name, head->name);
}

static void grow_slots(Plan *plan) {
    size_t count = plan->slot_count * 4;
    const Node **slots = NEW_ARRAY(plan->arena, const Node *, count);
    for (size_t i = 0; i < plan->slot_count; i++) {
        const Node *node = plan->slots[i];
        if (!node)
            continue;
        size_t slot = node->digest & (count - 1);
        while (slots[slot])
            slot = (slot + 1) & (count - 1);
        slots[slot] = node;
    }
    plan->slots = slots;
    plan->slot_count = count;
}

static uint32_t own_holds(const NodeHead *head) {
    static const uint32_t by_kind[REL_FULL + 1] = {
        [NODE_SITE] = HOLDS_SITE,    [EXPR_ERROR] = HOLDS_ERROR,  [EXPR_DRAW] = HOLDS_DRAW,
        [EXPR_REST] = HOLDS_REST,    [EXPR_EITHER] = HOLDS_GUESS, [EXPR_FIRST_OF] = HOLDS_GUESS,
        [REL_OPAQUE] = HOLDS_OPAQUE, [REL_SORT] = HOLDS_SORT,     [EXPR_SUBQUERY] = HOLDS_SUBQUERY,
        [REL_UNION] = HOLDS_SORT,
    };
    if (head->kind != EXPR_CALL && !head->type)
        return by_kind[head->kind];
    bool collates = (head->kind == EXPR_CALL && str_is(head->name, "collate")) ||
                    (type_is(head->type, TYPE_OTHER) &&
                     str_find(head->type->name, STR("collate")) != STR_NOT_FOUND);
    bool is_random = head->function && !function_has(head->function, FN_STABLE);
    return by_kind[head->kind] | (is_random ? HOLDS_RANDOM : 0) |
           (function_has(head->function, FN_CLOCK) ? HOLDS_CLOCK : 0) |
           (collates ? HOLDS_COLLATION : 0);
}

static const Node *create(Plan *plan, const NodeHead *head, const Node *const *args, size_t count,
                          uint64_t digest) {
    Node *node = arena_alloc_raw(plan->arena, sizeof(Node) + count * sizeof(const Node *));
    node->head = *head;
    node->index = plan->node_count++;
    plan->has_kind[head->kind] = true;
    node->depth = 1;
    node->holds = own_holds(head);
    node->count = (uint32_t)count;
    node->row_bits = head->kind == NODE_ROW ? (uint64_t)1 << (head->id % 64) : 0;
    node->digest = digest;
    for (size_t i = 0; i < count; i++) {
        node->args[i] = args[i];
        node->holds |= args[i]->holds;
        node->row_bits |= args[i]->row_bits;
        if (args[i]->depth >= node->depth)
            node->depth = args[i]->depth + 1;
    }
    return node;
}

static int compare_indexes(const void *a, const void *b) {
    uint32_t left = (*(const Node *const *)a)->index;
    uint32_t right = (*(const Node *const *)b)->index;
    return (left > right) - (left < right);
}

static const Node *const *in_index_order(Plan *plan, const Node *const *args, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (args[i - 1]->index > args[i]->index) {
            const Node **sorted = arena_copy(plan->arena, args, count * sizeof(const Node *));
            qsort(sorted, count, sizeof(const Node *), compare_indexes);
            return sorted;
        }
    }
    return args;
}

const Node *node_make(Plan *plan, NodeHead head, const Node *const *args, size_t count) {
    if (head.unordered)
        args = in_index_order(plan, args, count);
    if ((size_t)plan->node_count * 2 >= plan->slot_count)
        grow_slots(plan);

    uint64_t digest = digest_of(&head, args, count);
    size_t mask = plan->slot_count - 1;
    size_t slot = digest & mask;
    for (; plan->slots[slot]; slot = (slot + 1) & mask) {
        const Node *node = plan->slots[slot];
        if (node->digest == digest && node_matches(node, &head, args, count))
            return node;
    }
    plan->slots[slot] = create(plan, &head, args, count, digest);
    return plan->slots[slot];
}

const Node *node_new_row(Plan *plan, Str table_key) {
    NodeHead head = {.kind = NODE_ROW, .id = ++plan->last_id, .name = table_key};
    return node_make(plan, head, NULL, 0);
}

const Node *node_new_site(Plan *plan) {
    return node_make(plan, (NodeHead){.kind = NODE_SITE, .id = ++plan->last_id}, NULL, 0);
}

const Node *node_list(Plan *plan, const Node *const *items, size_t count) {
    return node_make(plan, (NodeHead){.kind = NODE_LIST}, items, count);
}

const Node *node_bag(Plan *plan, const NodeVec *items) {
    NodeHead head = {.kind = NODE_LIST, .unordered = true};
    return node_make(plan, head, items->items, items->len);
}

const Node *node_set(Plan *plan, const NodeVec *items) {
    const Node *const *sorted = in_index_order(plan, items->items, items->len);
    NodeVec distinct = {0};
    for (size_t i = 0; i < items->len; i++)
        if (i == 0 || sorted[i] != sorted[i - 1])
            vec_push(plan->arena, &distinct, sorted[i]);
    return node_bag(plan, &distinct);
}

const Node *node_literal(Plan *plan, LiteralKind kind, Str value) {
    return node_make(plan, (NodeHead){.kind = EXPR_LITERAL, .op = kind, .name = value}, NULL, 0);
}

const Node *node_keyword(Plan *plan, Str word) {
    return node_make(plan, (NodeHead){.kind = EXPR_KEYWORD, .name = word}, NULL, 0);
}

const Node *node_column(Plan *plan, const Node *row, Str key, const Type *type) {
    return node_make(plan, (NodeHead){.kind = EXPR_COLUMN, .name = key, .type = type}, &row, 1);
}

const Node *node_cast(Plan *plan, CastKind kind, const Node *value, const Type *type) {
    NodeHead head = {.kind = EXPR_CAST, .op = kind, .name = type->name, .type = type};
    return node_make(plan, head, &value, 1);
}

const Node *node_call(Plan *plan, CallSyntax syntax, Str name, const Node *const *args,
                      size_t count) {
    NodeHead head = {.kind = EXPR_CALL, .op = syntax, .name = name};
    head.function = function_find(plan->dialect, name);
    return node_make(plan, head, args, count);
}

const Node *node_with_arg(Plan *plan, const Node *node, size_t slot, const Node *arg) {
    if (node->args[slot] == arg)
        return node;
    const Node **args = arena_copy(plan->arena, node->args, node->count * sizeof(const Node *));
    args[slot] = arg;
    return node_make(plan, node->head, args, node->count);
}

void nodevec_add_args(Plan *plan, NodeVec *nodes, const Node *node) {
    for (size_t i = 0; i < node->count; i++)
        vec_push(plan->arena, nodes, node->args[i]);
}

const Node *node_append(Plan *plan, const Node *node, const Node *arg) {
    NodeVec args = {0};
    nodevec_add_args(plan, &args, node);
    vec_push(plan->arena, &args, arg);
    return node_make(plan, node->head, args.items, args.len);
}

const Node *node_map_args(Plan *plan, const Node *node, NodeMapper *map, void *context) {
    const Node *few[STACK_ARGS];
    const Node **args =
        node->count <= STACK_ARGS ? few : NEW_ARRAY(plan->arena, const Node *, node->count);
    bool changed = false;
    for (size_t i = 0; i < node->count; i++) {
        args[i] = map(context, node->args[i]);
        changed |= args[i] != node->args[i];
    }
    return changed ? node_make(plan, node->head, args, node->count) : node;
}

static const Hashes *hashes_of(Plan *plan, const Node *node) {
    if (node->index >= plan->hashes.len) {
        vec_reserve(plan->arena, &plan->hashes, plan->node_count);
        while (plan->hashes.len < plan->node_count)
            plan->hashes.items[plan->hashes.len++] = NULL;
    }
    if (plan->hashes.items[node->index])
        return plan->hashes.items[node->index];

    Hash arguments = {0};
    for (size_t i = 0; i < node->count; i++)
        arguments = node_hash_argument(node, arguments, hashes_of(plan, node->args[i])->whole);
    const NodeHead *head = &node->head;
    bool is_closed = head->kind == NODE_ROW && variable_is_closed(node);
    uint64_t fields = (uint64_t)head->kind << 16 | (uint64_t)head->op << 8 | head->unordered;
    Hashes *hashes = arena_alloc_raw(plan->arena, sizeof *hashes);
    hashes->head = hash_mix(hash_str(head->name), (Hash){fields, is_closed ? head->id : 0});
    hashes->whole = hash_mix(hashes->head, arguments);
    plan->hashes.items[node->index] = hashes;
    return hashes;
}

Hash node_hash(Plan *plan, const Node *node) {
    return hashes_of(plan, node)->whole;
}

Hash node_hash_head(Plan *plan, const Node *node) {
    return hashes_of(plan, node)->head;
}

bool node_has_modifier(const Node *call, Modifier modifier) {
    for (size_t i = 0; i < call->count; i++)
        if (node_is(call->args[i], EXPR_MODIFIER, modifier))
            return true;
    return false;
}

const Node *node_own_row(const Node *rows) {
    static const bool row_comes_first[REL_FULL + 1] = {
        [REL_ONE] = true,       [REL_READ] = true,    [REL_GENERATE] = true, [REL_INSTANCE] = true,
        [REL_RECURSIVE] = true, [REL_WORKING] = true, [REL_OPAQUE] = true,
    };
    if (node_kind(rows) == REL_GROUP)
        return rows->count > GROUP_ARG_ROW ? rows->args[GROUP_ARG_ROW] : NULL;
    return row_comes_first[node_kind(rows)] ? rows->args[0] : NULL;
}
