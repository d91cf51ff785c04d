#include "project/dbt/ignore.h"

#include "base/path.h"

IgnoreRules ignore_parse(Arena *out, Str text) {
    IgnoreRules rules = {0};
    while (text.len) {
        Str line = str_trim(str_take_until(&text, '\n'));
        if (!line.len || line.ptr[0] == '#')
            continue;
        IgnoreRule rule = {line.ptr[0] == '!' ? str_slice(line, 1, line.len) : line};
        rule.negated = line.ptr[0] == '!';
        rule.folders_only = str_ends_with(rule.glob, STR("/"));
        if (rule.folders_only)
            rule.glob.len--;

        /* Only a slash ties a pattern to the top folder. */
        if (str_find_char(rule.glob, '/') == STR_NOT_FOUND)
            rule.glob = str_concat(out, STR("**/"), rule.glob);
        else if (str_starts_with(rule.glob, STR("/")))
            rule.glob = str_slice(rule.glob, 1, rule.glob.len);
        vec_push(out, &rules, rule);
    }
    return rules;
}

static bool rule_matches(const IgnoreRule *rule, Str path) {
    for (path = rule->folders_only ? path_dirname(path) : path; path.len; path = path_dirname(path))
        if (path_matches_glob(rule->glob, path))
            return true;
    return false;
}

bool ignore_matches(const IgnoreRules *rules, Str path) {
    for (size_t i = rules->len; i-- > 0;)
        if (rule_matches(&rules->items[i], path))
            return !rules->items[i].negated;
    return false;
}
