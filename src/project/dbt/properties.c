/* properties.c - the YAML files that describe resources. */
#include "project/dbt/loader.h"

void dbt_refuse_entry(DbtReading *reading, const Data *at, const char *subject,
                      const char *expected) {
    Refusal refusal = {0};
    diag_set(reading->out, &refusal.why, (Place){reading->file->path, at->line}, "%s must be %s",
             subject, expected);
    diag_hint(reading->out, &refusal.why, "Until it is, nothing that it sets is known.");
    vec_push(reading->out, &reading->file->yield.refusals, refusal);
}

DataVec dbt_entries(DbtReading *reading, const Data *owner, const char *key) {
    Arena *scratch = reading->worker->scratch;
    DataVec entries = {0};
    const Data *list = data_get(owner, key);
    if (!data_is(list, DATA_LIST)) {
        if (!data_is_nothing(list))
            dbt_refuse_entry(reading, list, str_to_c(scratch, str_format(scratch, "'%s'", key)),
                             "a list");
        return entries;
    }
    for (size_t i = 0; i < list->len; i++) {
        if (data_text(data_get(list->items[i], "name")).len)
            vec_push(scratch, &entries, list->items[i]);
        else
            dbt_refuse_entry(reading, list->items[i],
                             str_to_c(scratch, str_format(scratch, "each entry of '%s'", key)),
                             "a map with a name");
    }
    return entries;
}

static bool find_doc(void *context, Str from_package, Str package, Str name, Str *text) {
    const DbtReading *reading = context;
    const Map *docs = &reading->loader->docs;
    const Str packages[] = {package.len ? package : dbt_root(reading->loader)->name,
                            package.len ? package : from_package};
    const Str *found = NULL;
    for (size_t i = 0; i < COUNTOF(packages) && !found; i++)
        found = map_get(docs, dbt_qualified_name(reading->worker->scratch, packages[i], name));
    if (!found && !package.len)
        found = map_get(docs, name);
    if (found)
        *text = *found;
    return found;
}

/* A description never decides any data, so one that does not render is left as it is. */
Str dbt_description(DbtReading *reading, const Data *entry) {
    ConfigContext context = reading->config;
    context.scope.find_doc = find_doc;
    context.scope.context = reading;
    Diag ignored = {0};
    return str_trim(
        data_text(config_render(&context, data_get(entry, "description"), NULL, &ignored)));
}

DocumentedColumnVec dbt_columns(DbtReading *reading, const Data *entry) {
    DataVec entries = dbt_entries(reading, entry, "columns");
    DocumentedColumnVec columns = {0};
    vec_reserve(reading->out, &columns, entries.len);
    for (size_t i = 0; i < entries.len; i++) {
        const Data *properties = entries.items[i];
        DocumentedColumn column = {
            .name = data_text(data_get(properties, "name")),
            .description = dbt_description(reading, properties),
            .data_type = data_text(data_get(properties, "data_type")),
            .properties = properties,
        };
        column.key =
            config_is_true(data_get(properties, "quote"), false)
                ? dialect_column_key(reading->out, reading->config.dialect, column.name, true)
                : dbt_column_key(reading, column.name);
        vec_push(reading->out, &columns, column);
    }
    return columns;
}

Config dbt_entry_config(DbtReading *reading, const Data *entry, const char *const *also) {
    DataMapBuilder top = {reading->out};
    for (; *also; also++)
        if (data_get(entry, *also))
            data_map_set(&top, str_from(*also), data_get(entry, *also));
    const Data *settings = data_get(entry, "config");
    if (top.keys.len)
        settings = data_merge_deep(reading->out, data_map_finish(&top, entry->line),
                                   data_is(settings, DATA_MAP) ? settings : NULL);
    return config_layer(&reading->config, settings);
}

static DbtPatch *new_patch(DbtReading *reading, DbtKind kind, const Data *entry) {
    static const char *const also_config[] = {"meta", "docs", "group", "access", "contract", NULL};
    DbtPatch *patch = NEW(reading->out, DbtPatch);
    patch->kind = kind;
    patch->package = reading->package->name;
    patch->path = reading->file->path;
    patch->properties = config_render(&reading->config, entry, &patch->doubt, &patch->error);
    patch->name = data_text(data_get(patch->properties, "name"));
    patch->config = dbt_entry_config(reading, entry, also_config);
    patch->description = dbt_description(reading, entry);
    patch->columns = dbt_columns(reading, patch->properties);
    return patch;
}

static void publish(DbtReading *reading, const DbtPatch *patch) {
    if (patch->kind == DBT_SNAPSHOT && data_get(patch->properties, "relation"))
        dbt_code_read_snapshot(reading, patch);
    else
        vec_push(reading->out, &reading->file->yield.patches, patch);
    DbtTestSubject subject = {
        .ref = {.name = patch->name, .version = patch->version, .line = patch->properties->line},
        .entry = patch->properties,
        .quotes_columns = config_is_true(data_get(patch->properties, "quote_columns"), false),
    };
    dbt_generic_tests_read(reading, &subject);
}

static bool names_column(const Data *names, Str name) {
    if (data_is_scalar(names))
        return str_is(names->text, "all") || str_is(names->text, "*");
    for (size_t i = 0; i < data_len(names); i++)
        if (str_eq(data_text(names->items[i]), name))
            return true;
    return false;
}

/* The model's columns that the version's `include` and `exclude` keep, and then its own. */
static const Data *version_columns(Arena *out, const Data *model, const Data *version) {
    const Data *own = data_get(version, "columns");
    const Data *filter = NULL;
    for (size_t i = 0; i < data_len(own); i++)
        if (data_get(own->items[i], "include"))
            filter = own->items[i];

    DataVec columns = {0};
    const Data *shared = data_get(model, "columns");
    for (size_t i = 0; i < data_len(shared); i++) {
        Str name = data_text(data_get(shared->items[i], "name"));
        if (!filter || (names_column(data_get(filter, "include"), name) &&
                        !names_column(data_get(filter, "exclude"), name)))
            vec_push(out, &columns, shared->items[i]);
    }
    for (size_t i = 0; i < data_len(own); i++)
        if (own->items[i] != filter)
            vec_push(out, &columns, own->items[i]);
    return data_list(out, &columns, data_line(shared));
}

/* The entry that the model would have if this were its only version. */
static const Data *version_entry(Arena *out, const Data *model, const Data *version) {
    bool has_own_tests = data_get(version, "tests") || data_get(version, "data_tests");
    DataMapBuilder entry = {out};
    for (size_t i = 0; i < model->len; i++) {
        Str key = data_key_at(model, i);
        bool is_tests = str_is(key, "tests") || str_is(key, "data_tests");
        if (!str_is(key, "versions") && !(is_tests && has_own_tests))
            data_map_set(&entry, key, model->items[i]);
    }
    data_map_set_all(&entry, version);
    data_map_set(&entry, STR("config"),
                 data_merge_deep(out, data_get(model, "config"), data_get(version, "config")));
    data_map_set(&entry, STR("columns"), version_columns(out, model, version));
    return data_map_finish(&entry, version->line);
}

/* As numbers where both are, or else as text. */
static bool is_later_version(Arena *scratch, Str version, Str other) {
    char *version_end;
    char *other_end;
    double number = strtod(str_to_c(scratch, version), &version_end);
    double other_number = strtod(str_to_c(scratch, other), &other_end);
    return *version_end || *other_end ? str_compare(version, other) > 0 : number > other_number;
}

static void read_versions(DbtReading *reading, const Data *model, const Data *versions) {
    VEC(DbtPatch *) patches = {0};
    Str latest = {0};
    for (size_t i = 0; i < versions->len; i++) {
        if (!data_text(data_get(versions->items[i], "v")).len) {
            dbt_refuse_entry(reading, versions->items[i], "each entry of 'versions'",
                             "a map with a 'v'");
            continue;
        }
        DbtPatch *patch =
            new_patch(reading, DBT_MODEL, version_entry(reading->out, model, versions->items[i]));
        patch->version = data_text(data_get(patch->properties, "v"));
        patch->defined_in = data_text(data_get(patch->properties, "defined_in"));
        if (!latest.len || is_later_version(reading->worker->scratch, patch->version, latest))
            latest = patch->version;
        vec_push(reading->worker->scratch, &patches, patch);
    }
    for (size_t i = 0; i < patches.len; i++) {
        Str stated = data_text(data_get(patches.items[i]->properties, "latest_version"));
        patches.items[i]->is_latest =
            str_eq(patches.items[i]->version, stated.len ? stated : latest);
        publish(reading, patches.items[i]);
    }
}

static void read_entry(DbtReading *reading, DbtKind kind, const Data *entry) {
    const Data *versions = data_get(entry, "versions");
    switch (kind) {
    case DBT_MODEL:
    case DBT_SEED:
    case DBT_SNAPSHOT:
    case DBT_DATA_TEST:
    case DBT_FUNCTION:
        if (kind == DBT_MODEL && data_is(versions, DATA_LIST) && versions->len)
            read_versions(reading, entry, versions);
        else
            publish(reading, new_patch(reading, kind, entry));
        break;
    case DBT_SOURCE:
        dbt_source_read(reading, entry);
        break;
    case DBT_UNIT_TEST:
        dbt_unit_test_read(reading, entry);
        break;
    case DBT_EXPOSURE:
        dbt_exposure_read(reading, entry);
        break;
    case DBT_OPERATION:
        break;
    }
}

void dbt_properties_read(DbtReading *reading) {
    const Data *document = reading->file->yaml;
    if (!data_is_nothing(document) && !data_is(document, DATA_MAP))
        dbt_refuse_entry(reading, document, "a property file", "a map, with keys such as 'models'");
    for (DbtKind kind = 0; kind < DBT_OPERATION; kind++) {
        DataVec entries = dbt_entries(reading, document, dbt_kind(kind)->key);
        for (size_t i = 0; i < entries.len; i++)
            read_entry(reading, kind, entries.items[i]);
    }
}
