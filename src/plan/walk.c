/* The maps over nodes, the one walker and the one rewriter that node.h declares. */
#include "plan/node.h"

enum { FIRST_MAP_SLOTS = 32 };

static struct NodeMapSlot *find_slot(const NodeMap *map, const Node *key) {
    size_t mask = map->cap - 1;
    size_t slot = (size_t)key->index * 5 & mask; /* nodes made in a row then seldom collide */
    while (map->slots[slot].key && map->slots[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->slots[slot];
}

const void *nodemap_get(const NodeMap *map, const Node *key) {
    return map->len ? find_slot(map, key)->value : NULL;
}

static void grow(Arena *arena, NodeMap *map) {
    NodeMap grown = {.len = map->len, .cap = map->cap ? map->cap * 4 : FIRST_MAP_SLOTS};
    grown.slots = NEW_ARRAY(arena, struct NodeMapSlot, grown.cap);
    for (size_t i = 0; i < map->cap; i++)
        if (map->slots[i].key)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    *map = grown;
}

/* The key's slot, added with a NULL value if absent. */
static struct NodeMapSlot *claim_slot(Arena *arena, NodeMap *map, const Node *key) {
    if (map->len * 4 >= map->cap * 3)
        grow(arena, map);
    struct NodeMapSlot *slot = find_slot(map, key);
    map->len += !slot->key;
    slot->key = key;
    return slot;
}

void nodemap_put(Arena *arena, NodeMap *map, const Node *key, const void *value) {
    claim_slot(arena, map, key)->value = value;
}

bool nodemap_add(Arena *arena, NodeMap *map, const Node *key) {
    struct NodeMapSlot *slot = claim_slot(arena, map, key);
    if (slot->value)
        return false;
    slot->value = key;
    return true;
}

bool node_walk(Plan *plan, const Node *root, NodeMap *seen, NodeVisitor *visit, void *context) {
    if (!nodemap_add(plan_arena(plan), seen, root))
        return true;
    WalkStep step = visit(context, root);
    for (size_t i = 0; step == WALK_INTO && i < root->count; i++)
        if (!node_walk(plan, root->args[i], seen, visit, context))
            return false;
    return step != WALK_STOP;
}

typedef struct {
    Plan *plan;
    NodeMap *done;
    NodeMapper *replace;
    void *context;
} Rewrite;

static const Node *rewrite_node(void *context, const Node *node) {
    Rewrite *rewrite = context;
    const Node *result = nodemap_get(rewrite->done, node);
    if (result)
        return result;
    if (rewrite->replace)
        result = rewrite->replace(rewrite->context, node);
    if (!result)
        result = node_map_args(rewrite->plan, node, rewrite_node, rewrite);
    nodemap_put(plan_arena(rewrite->plan), rewrite->done, node, result);
    return result;
}

const Node *node_rewrite(Plan *plan, const Node *root, NodeMap *done, NodeMapper *replace,
                         void *context) {
    return rewrite_node(&(Rewrite){plan, done, replace, context}, root);
}
