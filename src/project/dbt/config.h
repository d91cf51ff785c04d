/* config.h - Jinja in a project's YAML, and how layers of config combine.
 *
 * Invariant: a value that was rendered from a guess keeps a record of its template for as long as
 * no later layer replaces it, so an edit that only another target would see still shows. */
#pragma once

#include "project/dbt/render/engine.h"

/* Where YAML is being rendered. */
typedef struct {
    const Engine *engine; /* NULL where values are already rendered */
    const Dialect *dialect;
    EngineScope scope;
    Worker *worker;
} ConfigContext;

typedef struct {
    const Data *values; /* a map without nulls; NULL is an empty one */
    const Data *doubts; /* for each key that rests on a guess, a text that stands for it */
    const Diag *error;  /* the first value that did not render; NULL if all did */
} Config;

/* One level of a tree such as `models:` in dbt_project.yml. */
typedef struct {
    Config own, inherited; /* `inherited` ends with `own` */
    Map children;
} ConfigTree;

/* Renders the strings in `value`, except those that dbt leaves for later: descriptions, tests and
 * hooks. A string that fails stays as it is, and sets `error` unless that is already set. `doubt`
 * is as for engine_value. */
const Data *config_render(const ConfigContext *context, const Data *value, Hash *doubt,
                          Diag *error);

/* Renders a map of settings, and gives each key and hook its usual spelling. */
Config config_layer(const ConfigContext *context, const Data *settings);
/* `over` on top of `under`, each key by its own rule: tags and hooks add up, `meta` is updated. */
Config config_apply(Arena *out, Config under, Config over);
/* dbt lets a resource's own config change some settings but not unset them. This gives those back
 * the values that they have in `inherited`. */
Config config_restore_unset(Arena *out, Config config, Config inherited);
/* Records that `key` has other values under other answers, which `doubt` stands for. */
void config_add_doubt(Arena *out, Config *config, const char *key, Hash doubt);
/* The values and the doubts in one map, as Resource.config has them. */
const Data *config_finish(Arena *out, Config config);

/* `settings` is one of the trees of dbt_project.yml, and may be NULL. */
const ConfigTree *config_tree_new(const ConfigContext *context, const Data *settings,
                                  Config defaults);
/* What the tree and its defaults give to the resource with this name. */
Config config_tree_find(const ConfigTree *tree, const StrVec *fqn);
/* What the tree says of that resource, on top of `under`. */
Config config_tree_apply(Arena *out, const ConfigTree *tree, const StrVec *fqn, Config under);

/* Reads a bool, or a text such as "False" that Jinja made of one. */
bool config_is_true(const Data *value, bool fallback);
