/* doubts.c - telling what in a resource rests on a guess. */
#include "base/data.h"
#include "project/project.h"

bool project_doubts_setting(const Resource *resource, const char *key) {
    for (size_t i = 0; i < data_len(resource->config); i++) {
        Str rest = data_key_at(resource->config, i);
        if (str_is(str_take_until(&rest, ' '), key) && str_ends_with(rest, STR("(unrendered)")))
            return true;
    }
    return false;
}

bool project_doubt_is_clock(Str doubt) {
    static const char *const clocks[] = {"run_started_at", "invocation_id", "now(", "today("};
    for (size_t i = 0; i < COUNTOF(clocks); i++)
        if (str_find(doubt, str_from(clocks[i])) != STR_NOT_FOUND)
            return true;
    return false;
}
