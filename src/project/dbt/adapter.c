/* adapter.c - telling a project's adapter from files other than its profile. */
#include "base/path.h"
#include "project/dbt/loader.h"

enum { MANIFEST_HEAD_SIZE = 8192 };

static const char *const adapter_names[] = {
    "snowflake",  "bigquery", "postgres", "redshift", "duckdb",
    "databricks", "spark",    "trino",    "athena",
};

/* These adapters install another, which a lock file then lists too. */
static const struct {
    const char *adapter, *brings;
} bundles[] = {{"redshift", "postgres"}, {"databricks", "spark"}};

/* Files that name Python distributions. What people write comes before what tools derive. */
static const char *const requirement_files[] = {
    "*requirements*.txt",  "*requirements*.in", "requirements/*",
    "pyproject.toml",      "Pipfile",           "setup.py",
    "environment.y*ml",    "uv.lock",           "poetry.lock",
    "Pipfile.lock",        "pdm.lock",          "Dockerfile*",
    ".github/workflows/*",
};

/* Config that only one adapter knows. */
static const struct {
    const char *key, *adapter;
} own_settings[] = {
    {"tblproperties", "databricks"},
    {"liquid_clustered_by", "databricks"},
    {"auto_liquid_cluster", "databricks"},
    {"databricks_compute", "databricks"},
    {"databricks_tags", "databricks"},
    {"require_partition_filter", "bigquery"},
    {"hours_to_expiration", "bigquery"},
    {"partition_expiration_days", "bigquery"},
    {"kms_key_name", "bigquery"},
    {"snowflake_warehouse", "snowflake"},
    {"transient", "snowflake"},
    {"copy_grants", "snowflake"},
    {"dist", "redshift"},
    {"sort_type", "redshift"},
    {"bind", "redshift"},
    {"unlogged", "postgres"},
    {"view_security", "trino"},
    {"on_table_exists", "trino"},
    {"s3_data_naming", "athena"},
    {"s3_data_dir", "athena"},
};

static Str text_of(Loader *loader, FileTree *files, Str path) {
    Diag ignored = {0};
    if (path_escapes(path) || !file_tree_exists(files, path))
        return (Str){0};
    const FileContent *content = file_tree_read(loader->worker->scratch, files, path, &ignored);
    return content ? content->text : (Str){0};
}

/* The metadata comes first in a manifest, which is too large to parse for one word. */
static Str manifest_adapter(Str manifest) {
    Str rest = str_slice(manifest, 0, MANIFEST_HEAD_SIZE);
    Str key = STR("\"adapter_type\"");
    size_t at = str_find(rest, key);
    if (at == STR_NOT_FOUND)
        return (Str){0};
    rest = str_slice(rest, at + key.len, rest.len);
    str_take_until(&rest, '"');
    return str_take_until(&rest, '"');
}

static bool continues_name(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || c == '-';
}

/* Whether a line names the distribution `dbt-<adapter>`, or Athena's `dbt-athena-community`. */
static bool line_requires(Str line, Str adapter) {
    for (size_t at; (at = str_find(line, STR("dbt"))) != STR_NOT_FOUND;) {
        bool starts_name = at == 0 || !continues_name(line.ptr[at - 1]);
        line = str_slice(line, at + 3, line.len);
        size_t end = 0;
        while (end < line.len && continues_name(line.ptr[end]))
            end++;
        Str name = str_slice(line, 1, end);
        if (str_ends_with(name, STR("-community")))
            name.len -= STR("-community").len;
        if (starts_name && str_eq(name, adapter))
            return true;
    }
    return false;
}

static bool text_requires(Str text, Str adapter) {
    while (text.len) {
        Str line = str_take_until(&text, '\n');
        if (line_requires(str_take_until(&line, '#'), adapter))
            return true;
    }
    return false;
}

static bool is_brought_along(Str text, Str adapter) {
    for (size_t i = 0; i < COUNTOF(bundles); i++)
        if (str_is(adapter, bundles[i].brings) && text_requires(text, str_from(bundles[i].adapter)))
            return true;
    return false;
}

static void add_required(Arena *out, Str text, StrVec *adapters) {
    for (size_t i = 0; i < COUNTOF(adapter_names); i++) {
        Str adapter = str_from(adapter_names[i]);
        if (text_requires(text, adapter) && !is_brought_along(text, adapter))
            vec_push(out, adapters, adapter);
    }
}

/* From the first kind of file that names any, among those in `folder`, or at any depth below. */
static StrVec search_requirements(Loader *loader, const StrVec *paths, Str folder, bool below,
                                  Str *origin) {
    Arena *scratch = loader->worker->scratch;
    StrVec adapters = {0};
    for (size_t kind = 0; kind < COUNTOF(requirement_files) && !adapters.len; kind++) {
        Str glob = str_format(scratch, "%s%s", below ? "**/" : "", requirement_files[kind]);
        for (size_t i = 0; i < paths->len; i++) {
            Str path = paths->items[i];
            if (!path_is_within(folder, path) ||
                !path_matches_glob(glob,
                                   str_slice(path, folder.len + (folder.len > 0), path.len)) ||
                dbt_path_is_installed(loader, path))
                continue;
            size_t before = adapters.len;
            add_required(loader->arena, text_of(loader, loader->input->files, path), &adapters);
            if (!before && adapters.len)
                *origin = path;
        }
    }
    strvec_sort_unique(&adapters);
    return adapters;
}

/* The `dialect = name` of the SQLFluff linter. */
static StrVec search_linter(Loader *loader, Str folder, Str *origin) {
    StrVec adapters = {0};
    Str path = path_join(loader->arena, folder, STR(".sqlfluff"));
    for (Str text = text_of(loader, loader->input->files, path); text.len && !adapters.len;) {
        Str line = str_take_until(&text, '\n');
        if (!str_is(str_trim(str_take_until(&line, '=')), "dialect"))
            continue;
        line = str_is(str_trim(line), "sparksql") ? STR("spark") : str_trim(line);
        if (dialect_find(line)) {
            *origin = path;
            vec_push(loader->arena, &adapters, line);
        }
    }
    return adapters;
}

static void search_config(Arena *out, const Data *level, StrVec *adapters) {
    for (size_t i = 0; i < data_len(level); i++) {
        Str key = data_key_at(level, i);
        if (!str_starts_with(key, STR("+"))) {
            search_config(out, level->items[i], adapters);
            continue;
        }
        for (size_t s = 0; s < COUNTOF(own_settings); s++)
            if (str_is(str_slice(key, 1, key.len), own_settings[s].key))
                vec_push(out, adapters, str_from(own_settings[s].adapter));
    }
}

/* The last resorts: the config in dbt_project.yml, then requirements anywhere in the repository. */
static StrVec search_further(Loader *loader, const StrVec *paths, Str *origin) {
    StrVec adapters = {0};
    search_config(loader->arena, data_get(dbt_root(loader)->settings, "models"), &adapters);
    strvec_sort_unique(&adapters);
    if (adapters.len != 1)
        return search_requirements(loader, paths, (Str){0}, true, origin);
    *origin = path_join(loader->arena, dbt_root(loader)->folder, STR(DBT_PROJECT_FILE));
    return adapters;
}

StrVec dbt_adapters_in_use(Loader *loader, const StrVec *paths, Str *origin) {
    StrVec adapters = {0};
    Str manifest = path_join(loader->arena, dbt_root_folder(loader, "target-path", "target"),
                             STR("manifest.json"));
    Str adapter = manifest_adapter(text_of(loader, file_tree_disk(loader->input->files), manifest));
    if (dialect_find(adapter)) {
        *origin = manifest;
        vec_push(loader->arena, &adapters, adapter);
        return adapters;
    }
    /* The project's folder and those above it. */
    Str linter_origin = {0};
    StrVec linted = {0};
    for (Str folder = dbt_root(loader)->folder;; folder = path_dirname(folder)) {
        if (!adapters.len)
            adapters = search_requirements(loader, paths, folder, false, origin);
        if (!linted.len)
            linted = search_linter(loader, folder, &linter_origin);
        if (!folder.len)
            break;
    }
    if (!adapters.len && !linted.len)
        return search_further(loader, paths, origin);
    bool linter_decides = linted.len && adapters.len != 1 &&
                          (!adapters.len || strvec_contains(&adapters, linted.items[0]));
    if (linter_decides)
        *origin = linter_origin;
    return linter_decides ? linted : adapters;
}
