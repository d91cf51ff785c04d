/* config.h - downwind.yml. */
#pragma once

#include "base/data.h"
#include "repo/file_tree.h"

#define CONFIG_FILE "downwind.yml"

typedef struct {
    Str path;           /* from the root; empty if there is no file */
    const Data *values; /* a map whose known keys have values of the right kinds; may be NULL */
} Config;

/* Reads the file in `directory`, or else the nearest above it. Each unknown key is added to
 * `warnings`, which may be NULL. */
bool config_read(Arena *out, FileTree *files, Str directory, Config *config, DiagVec *warnings,
                 Diag *error);

static inline Str config_text(const Config *config, const char *key) {
    return data_text(data_get(config->values, key));
}

static inline Place config_place(const Config *config, const char *key) {
    return (Place){config->path, data_line(data_get(config->values, key))};
}
