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

/* What people write comes before what tools derive from it. */
static const char *const requirement_files[] = {
    "*requirements*.txt", "*requirements*.in", "pyproject.toml", "Pipfile",      "setup.py",
    "environment.y*ml",   "uv.lock",           "poetry.lock",    "Pipfile.lock", "pdm.lock",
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

static StrVec required_adapters(Arena *out, Str text) {
    StrVec adapters = {0};
    for (size_t i = 0; i < COUNTOF(adapter_names); i++) {
        Str adapter = str_from(adapter_names[i]);
        if (text_requires(text, adapter) && !is_brought_along(text, adapter))
            vec_push(out, &adapters, adapter);
    }
    return adapters;
}

/* Looks at the files directly in `folder`, or at any depth below it. */
static StrVec search_requirements(Loader *loader, const StrVec *paths, Str folder, bool below,
                                  Str *origin) {
    for (size_t kind = 0; kind < COUNTOF(requirement_files); kind++) {
        for (size_t i = 0; i < paths->len; i++) {
            Str path = paths->items[i];
            if (!(below ? path_is_within(folder, path) : str_eq(path_dirname(path), folder)) ||
                !path_matches_glob(str_from(requirement_files[kind]), path_basename(path)) ||
                dbt_path_is_installed(loader, path))
                continue;
            StrVec adapters =
                required_adapters(loader->arena, text_of(loader, loader->input->files, path));
            if (adapters.len) {
                *origin = path;
                return adapters;
            }
        }
    }
    return (StrVec){0};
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
    /* The project's folder and those above it, then anywhere in the repository. */
    for (Str folder = dbt_root(loader)->folder;; folder = path_dirname(folder)) {
        adapters = search_requirements(loader, paths, folder, false, origin);
        if (adapters.len || !folder.len)
            break;
    }
    return adapters.len ? adapters : search_requirements(loader, paths, (Str){0}, true, origin);
}
