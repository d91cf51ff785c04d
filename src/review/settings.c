#include "review/settings.h"

#include <math.h>

#include "base/text.h"

enum { DEFAULT_MAX_ROWS = 10000000, LONGEST_WINDOW = 1000000 };

static const char *const downstream_names[] = {"none", "critical", "all"};

const char *review_downstream_name(Downstream downstream) {
    return downstream_names[downstream];
}

const Data *review_meta(const Data *config, const Data *properties, const char *key) {
    const Data *value = data_get(data_get(config, "meta"), key);
    return value ? value : data_get(data_get(properties, "meta"), key);
}

/* ---- Values ---- */

bool review_parse_downstream(Str text, Downstream *downstream) {
    for (size_t i = 0; i < COUNTOF(downstream_names); i++) {
        if (str_is(text, downstream_names[i])) {
            *downstream = (Downstream)i;
            return true;
        }
    }
    return false;
}

bool review_parse_max_rows(Str text, int64_t *rows) {
    *rows = INT64_MAX;
    return str_is(text, "unlimited") || (str_to_int(text, rows) && *rows >= 0);
}

bool review_parse_window(Str text, int64_t *hours) {
    static const struct {
        char unit;
        int hours;
    } units[] = {{'h', 1}, {'d', 24}, {'w', 24 * 7}};
    int64_t count = 0;
    if (text.len < 2 || !str_to_int(str_slice(text, 0, text.len - 1), &count) || count < 1)
        return false;
    for (size_t i = 0; i < COUNTOF(units); i++) {
        if (text.ptr[text.len - 1] == units[i].unit && count <= LONGEST_WINDOW / units[i].hours) {
            *hours = count * units[i].hours;
            return true;
        }
    }
    return false;
}

static bool parse_amount(Arena *scratch, Str text, double *amount) {
    const char *start = str_to_c(scratch, text);
    char *end = NULL;
    *amount = strtod(start, &end);
    return text.len > 0 && end == start + text.len && isfinite(*amount) && *amount >= 0;
}

bool review_parse_rule(Arena *out, RuleKind kind, Str text, Rule *rule) {
    *rule = (Rule){kind, .is_flag = true};
    Str subject = kind == RULE_EXCLUDE ? text : str_take_until(&text, '=');
    if (kind == RULE_KEY) {
        rule->model = subject;
        while (text.len > 0)
            vec_push(out, &rule->columns, str_trim(str_take_until(&text, ',')));
        return subject.len > 0 && rule->columns.len > 0;
    }
    size_t dot = str_rfind_char(subject, '.');
    if (dot != STR_NOT_FOUND) {
        rule->model = str_slice(subject, 0, dot);
        subject = str_slice(subject, dot + 1, subject.len);
    }
    vec_push(out, &rule->columns, subject);
    if (kind == RULE_EXCLUDE || subject.len == 0)
        return subject.len > 0;
    if (!str_ends_with(text, STR("%")))
        return parse_amount(out, text, &rule->tolerance.absolute);
    bool is_amount = parse_amount(out, str_slice(text, 0, text.len - 1), &rule->tolerance.relative);
    rule->tolerance.relative /= 100;
    return is_amount;
}

/* ---- YAML ---- */

typedef struct {
    Arena *out;
    Str path;
    Diag *error;
    DiagVec *unknown_keys; /* if not NULL, they go here and do not end the reading */
} Reader;

static bool misread(const Reader *reader, const Data *value, const char *key, const char *example) {
    Place place = {reader->path, data_line(value)};
    if (data_is_scalar(value))
        diag_set(reader->out, reader->error, place, "'%s' cannot be '%.*s'", key,
                 STR_ARG(value->text));
    else
        diag_set(reader->out, reader->error, place, "'%s' cannot be %s", key,
                 data_kind_name(value));
    return diag_hint(reader->out, reader->error, "Write it as in `%s: %s`.", key, example);
}

/* A slip in a key would leave a check looser or stricter than its author believes. */
static bool check_map(const Reader *reader, const Data *map, const char *name, const char *keys) {
    StrVec known = {0};
    for (Str rest = str_from(keys); rest.len > 0;)
        vec_push(reader->out, &known, str_trim(str_take_until(&rest, ',')));
    if (!data_is_nothing(map) && map->kind != DATA_MAP) {
        Str first = known.len > 0 ? known.items[0] : STR("NAME");
        return misread(
            reader, map, name,
            str_to_c(reader->out, str_format(reader->out, "{%.*s: ...}", STR_ARG(first))));
    }
    for (size_t i = 0; known.len > 0 && i < data_len(map); i++) {
        Str key = data_key_at(map, i);
        if (strvec_contains(&known, key))
            continue;
        diag_set(reader->out, reader->error, (Place){reader->path, map->keys[i]->line},
                 "'%s' has no key '%.*s'", name, STR_ARG(key));
        Str nearest = text_nearest(key, &known);
        if (nearest.len > 0)
            diag_hint(reader->out, reader->error, "Did you mean '%.*s'?", STR_ARG(nearest));
        else
            diag_hint(reader->out, reader->error, "Choose from: %s.", keys);
        if (!reader->unknown_keys)
            return false;
        vec_push(reader->out, reader->unknown_keys, *reader->error);
    }
    return true;
}

static bool read_names(const Reader *reader, const Data *map, const char *key, const char *example,
                       StrVec *names) {
    const Data *value = data_get(map, key);
    *names = data_texts(reader->out, value);
    return (!data_is(value, DATA_MAP) && names->len >= data_len(value)) ||
           misread(reader, value, key, example);
}

static bool read_amount(const Reader *reader, const Data *map, const char *key, double *amount) {
    const Data *value = data_get(map, key);
    return !value || parse_amount(reader->out, data_text(value), amount) ||
           misread(reader, value, key, "0.01");
}

static bool add_tolerance(const Reader *reader, Str name, const Data *value, Rule rule,
                          RuleVec *rules) {
    if (!check_map(reader, value, str_to_c(reader->out, name), "absolute, relative") ||
        !read_amount(reader, value, "absolute", &rule.tolerance.absolute) ||
        !read_amount(reader, value, "relative", &rule.tolerance.relative))
        return false;
    vec_push(reader->out, rules, rule);
    return true;
}

static bool read_tolerances(const Reader *reader, const Data *block, Str model, RuleVec *rules) {
    const Data *by_type = data_get(block, "by_type"), *by_column = data_get(block, "by_column");
    if (!check_map(reader, block, "tolerances", "by_column, by_type") ||
        !check_map(reader, by_type, "by_type", "float, decimal, integer") ||
        !check_map(reader, by_column, "by_column", ""))
        return false;
    for (size_t i = 0; i < data_len(by_type); i++) {
        Str name = data_key_at(by_type, i);
        TypeFamily family = str_is(name, "float")     ? TYPE_FLOAT
                            : str_is(name, "decimal") ? TYPE_DECIMAL
                                                      : TYPE_INTEGER;
        if (!add_tolerance(reader, name, by_type->items[i],
                           (Rule){RULE_TOLERANCE, model, .family = family}, rules))
            return false;
    }
    for (size_t i = 0; i < data_len(by_column); i++) {
        Rule rule = {RULE_TOLERANCE, model};
        vec_push(reader->out, &rule.columns, data_key_at(by_column, i));
        if (!add_tolerance(reader, rule.columns.items[0], by_column->items[i], rule, rules))
            return false;
    }
    return true;
}

static bool read_rules(const Reader *reader, const Data *block, Str model, RuleVec *rules) {
    static const struct {
        RuleKind kind;
        const char *key, *example;
    } lists[] = {
        {RULE_EXCLUDE, "exclude_columns", "[loaded_at]"},
        {RULE_KEY, "key", "[order_id, line]"},
        {RULE_CURSOR, "cursor", "ordered_at"},
    };
    for (size_t i = 0; i < COUNTOF(lists); i++) {
        Rule rule = {lists[i].kind, model};
        if (!read_names(reader, block, lists[i].key, lists[i].example, &rule.columns))
            return false;
        if (rule.columns.len > 0)
            vec_push(reader->out, rules, rule);
    }
    return read_tolerances(reader, data_get(block, "tolerances"), model, rules);
}

static bool read_model(const Reader *reader, const Data *block, Str label, Str model,
                       RuleVec *rules) {
    return check_map(reader, block, str_to_c(reader->out, label),
                     "key, cursor, exclude_columns, tolerances") &&
           read_rules(reader, block, model, rules);
}

static bool read_block(const Reader *reader, const Data *block, ReviewSettings *settings) {
    *settings = (ReviewSettings){data_text(data_get(block, "against")), DOWNSTREAM_CRITICAL,
                                 STR("review"), .max_rows = DEFAULT_MAX_ROWS};
    const Data *downstream = data_get(block, "downstream"), *max_rows = data_get(block, "max_rows");
    const Data *prefix = data_get(block, "schema_prefix"), *models = data_get(block, "models");
    if (!check_map(reader, block, "review",
                   "against, downstream, schema_prefix, critical_tags, max_rows, exclude_columns, "
                   "tolerances, models") ||
        !check_map(reader, models, "models", "") ||
        !read_names(reader, block, "critical_tags", "[critical]", &settings->critical_tags))
        return false;
    if (downstream && !review_parse_downstream(data_text(downstream), &settings->downstream))
        return misread(reader, downstream, "downstream", "all");
    if (data_is(max_rows, DATA_INT) && max_rows->integer >= 0)
        settings->max_rows = max_rows->integer;
    else if (max_rows && !review_parse_max_rows(data_text(max_rows), &settings->max_rows))
        return misread(reader, max_rows, "max_rows", "unlimited");
    if (prefix)
        settings->schema_prefix = data_text(prefix);
    if (!data_get(block, "critical_tags"))
        vec_push(reader->out, &settings->critical_tags, STR("critical"));

    bool is_valid = read_rules(reader, block, (Str){0}, &settings->rules);
    for (size_t i = 0; is_valid && i < data_len(models); i++)
        is_valid = read_model(reader, models->items[i], data_key_at(models, i),
                              data_key_at(models, i), &settings->rules);
    return is_valid;
}

void review_settings_check_keys(Arena *out, SettingsBlock block, DiagVec *warnings) {
    Diag ignored = {0};
    ReviewSettings unused;
    read_block(&(Reader){out, block.path, &ignored, warnings}, block.values, &unused);
}

/* ---- Whom to believe ---- */

static bool has_rule(const RuleVec *rules, const Rule *rule, Str column) {
    for (size_t i = 0; i < rules->len; i++) {
        const Rule *other = &rules->items[i];
        if (other->kind == rule->kind && str_eq(other->model, rule->model) &&
            other->family == rule->family &&
            other->tolerance.absolute >= rule->tolerance.absolute &&
            other->tolerance.relative >= rule->tolerance.relative &&
            (column.len == 0 || strvec_contains(&other->columns, column)))
            return true;
    }
    return false;
}

static void warn_of_rule(Arena *out, const Rule *rule, Str column, Str path, DiagVec *warnings) {
    bool excludes = rule->kind == RULE_EXCLUDE;
    Diag warning;
    diag_set(out, &warning, (Place){path},
             "the %s %.*s%s%.*s is not applied, since the base revision lacks it",
             excludes ? "exclusion of" : "new tolerance for", STR_ARG(rule->model),
             rule->model.len > 0 ? "." : "", STR_ARG(column.len > 0 ? column : STR("*")));
    diag_hint(out, &warning, "Until this is merged, give it with --%s.",
              excludes ? "exclude-column" : "tolerance");
    vec_push(out, warnings, warning);
}

/* Adds the head's rules, as far as the base is as lenient. */
static void add_trusted_rules(Arena *out, const RuleVec *head, const RuleVec *base, Str path,
                              RuleVec *rules, DiagVec *warnings) {
    for (size_t i = 0; i < head->len; i++) {
        const Rule *rule = &head->items[i];
        Rule trusted = *rule;
        trusted.columns = (StrVec){0};
        for (size_t c = 0; c < rule->columns.len; c++) {
            if (!rule_is_lenient(rule) || has_rule(base, rule, rule->columns.items[c]))
                vec_push(out, &trusted.columns, rule->columns.items[c]);
            else
                warn_of_rule(out, rule, rule->columns.items[c], path, warnings);
        }
        if (trusted.columns.len > 0 || (rule->columns.len == 0 && has_rule(base, rule, (Str){0})))
            vec_push(out, rules, trusted);
        else if (rule->columns.len == 0)
            warn_of_rule(out, rule, (Str){0}, path, warnings);
    }
}

bool review_settings_read(Arena *out, SettingsBlock head, SettingsBlock base,
                          ReviewSettings *settings, DiagVec *warnings, Diag *error) {
    if (!read_block(&(Reader){out, head.path, error}, head.values, settings))
        return false;
    /* A branch must be able to mend a base whose settings are wrong. */
    ReviewSettings trusted;
    Diag ignored;
    Reader of_base = {out, base.path, &ignored};
    if (!read_block(&of_base, base.values, &trusted))
        read_block(&of_base, NULL, &trusted);

    if (settings->downstream < trusted.downstream) {
        Diag warning;
        diag_set(out, &warning, (Place){head.path, data_line(data_get(head.values, "downstream"))},
                 "the downstream policy stays '%s', as at the base revision",
                 review_downstream_name(trusted.downstream));
        diag_hint(out, &warning, "Until this is merged, choose another with --downstream.");
        vec_push(out, warnings, warning);
        settings->downstream = trusted.downstream;
    }
    for (size_t i = 0; i < trusted.critical_tags.len; i++)
        if (!strvec_contains(&settings->critical_tags, trusted.critical_tags.items[i]))
            vec_push(out, &settings->critical_tags, trusted.critical_tags.items[i]);
    RuleVec written = settings->rules;
    settings->rules = (RuleVec){0};
    add_trusted_rules(out, &written, &trusted.rules, head.path, &settings->rules, warnings);
    return true;
}

static Str meta_path(const Resource *resource) {
    return resource->properties_path.len > 0 ? resource->properties_path : resource->place.path;
}

static bool read_meta(Arena *out, const Resource *resource, Str model, RuleVec *rules,
                      Diag *error) {
    const Data *ours = review_meta(resource->config, resource->properties, "downwind");
    return read_model(&(Reader){out, meta_path(resource), error}, data_get(ours, "review"),
                      STR("meta.downwind.review"), model, rules);
}

static void add_rules_for(Arena *out, const RuleVec *all, Str model, RuleVec *rules) {
    for (size_t i = 0; i < all->len; i++)
        if (all->items[i].model.len == 0 || str_eq_nocase(all->items[i].model, model))
            vec_push(out, rules, all->items[i]);
}

bool review_settings_rules(Arena *out, const ReviewSettings *settings, const Resource *head,
                           const Resource *base, RuleVec *rules, DiagVec *warnings, Diag *error) {
    RuleVec written = {0}, trusted = {0};
    if (!read_meta(out, head, head->name, &written, error))
        return false;
    add_rules_for(out, &settings->rules, head->name, rules);
    if (base) {
        read_meta(out, base, head->name, &trusted, &(Diag){0});
        add_trusted_rules(out, &written, &trusted, meta_path(head), rules, warnings);
    }
    add_rules_for(out, &settings->given_rules, head->name, rules);
    return true;
}
