/* settings.h - what one resource's config says about its data.
 *
 * Invariant: a config key that is not known to be harmless changes the data. */
#pragma once

#include "base/data.h"
#include "change/pair.h"

typedef enum {
    SETTING_INERT,
    SETTING_RUN,      /* same data, but it applies only when the resource runs */
    SETTING_RECREATE, /* the same, and only when its table is created */
    SETTING_DATA,
    SETTING_UNKNOWN, /* SQL that is not analysed */
} SettingEffect;

/* Of another value for this key. `afresh` is whether every run makes the relation anew. */
SettingEffect settings_effect(const Resource *resource, Str key, bool afresh);
/* Whether the key goes into the relation's name. */
bool settings_is_naming_key(Str key);
bool settings_is_unset(const Data *value);
/* Equal for two ways to write the same value of this key. */
Hash settings_hash_value(Str key, const Data *value);
/* Of the config that decides a dbt resource's data, wherever it is built. {0} if there is none. */
Hash settings_hash_data(const Resource *resource);

/* Every run makes it anew. Other relations hold history, or are not ours to fill. */
bool settings_is_afresh(const Resource *resource);
bool settings_is_afresh_kind(Str materialization);
/* The incremental strategy that it gets on every target. Empty if that is not known. */
Str settings_strategy(const Project *project, const Resource *model);
bool settings_is_microbatch(const Resource *resource);
/* Its materialization or strategy is not dbt's or an adapter's, so may do anything to rows. */
bool settings_is_custom(const Resource *resource);

/* Whether an incremental model's config matches or picks rows by one of these columns. */
bool settings_key_on(const Resource *resource, const Delta *delta);
/* Whether its config names this column of its own, so that it cannot be built without it. */
bool settings_need_column(const Resource *resource, Str name);
