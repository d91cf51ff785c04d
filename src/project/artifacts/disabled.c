/* disabled.c - resources that the compiled target leaves out, and that another may build. */
#include "base/path.h"
#include "project/artifacts/entry.h"

/* Of the disabled nodes with this id that only the run disables. Zero if there is none. */
static Hash hash_dormant(const Reading *reading, Str id) {
    const Data *nodes = data_find(data_get(reading->artifacts->manifest, "disabled"), id);
    Hash total = {0};
    for (size_t i = 0; i < data_len(nodes); i++) {
        const Data *node = nodes->items[i];
        Str code = manifest_text(node, "raw_code");
        Str setting = manifest_text(data_get(node, "unrendered_config"), "enabled");
        CodeReach own = macros_reach_of_text(reading->macros, code);
        unsigned uses = macros_reach_of_text(reading->macros, setting).uses;
        if (str_find(code, STR("enabled")) != STR_NOT_FOUND)
            uses |= own.uses;
        if (!(uses & USES_RUN) || data_get(node, "test_metadata"))
            continue;
        Hash settings =
            hash_mix(data_hash(data_get(node, "config")), data_hash(data_get(node, "checksum")));
        total = hash_add(total, hash_mix(hash_mix(own.code, own.vars), settings));
    }
    return total;
}

RefusalVec artifacts_changed_while_disabled(Arena *out, const Project *base, const Project *head) {
    const Reading *const sides[] = {head->reader, base->reader};
    RefusalVec refusals = {0};
    Map seen = {0};
    for (size_t s = 0; s < COUNTOF(sides); s++) {
        const Data *disabled = data_get(sides[s]->artifacts->manifest, "disabled");
        for (size_t i = 0; i < data_len(disabled); i++) {
            Str id = data_key_at(disabled, i);
            if (!map_add(out, &seen, id) ||
                hash_eq(hash_dormant(sides[0], id), hash_dormant(sides[1], id)))
                continue;
            const Data *node = data_at(disabled->items[i], 0);
            Str file = manifest_file(out, sides[s]->artifacts, node,
                                     manifest_text(node, "original_file_path"));
            Refusal refusal = {manifest_text(node, "name")};
            diag_set(out, &refusal.why, (Place){path_join(out, head->directory, file)},
                     "it changed, and it is disabled on the target that was compiled");
            diag_hint(out, &refusal.why, "Compile for a target that builds it.");
            vec_push(out, &refusals, refusal);
        }
    }
    return refusals;
}
