/* source_files.c - whether a project's files are still those that its manifest was made from.
 *
 * A file whose text or checksum the manifest holds is judged by that. Any other is judged by its
 * time of change. */
#include <sha2.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "project/artifacts/manifest.h"
#include "project/artifacts/table_summary.h"
#include "project/dbt/dbt.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { THOUSAND = 1000 };

typedef struct {
    Arena *out, *scratch;
    Artifacts *artifacts;
    Str folder, directory;
    int64_t compiled_at;
    Map judged; /* paths whose content settles it, or that are already refused */
    Map refused;
    Map texts; /* of macro files, which hold many */
    DataMapBuilder tables;
} Check;

static void refuse(Check *check, Str node, Str path, const char *how) {
    map_add(check->out, &check->judged, path);
    if (!map_add(check->out, &check->refused, path))
        return;
    Refusal refusal = {node};
    diag_set(check->out, &refusal.why, (Place){path_join(check->out, check->directory, path)},
             "dbt's artifacts are stale: this file %s", how);
    diag_hint(check->out, &refusal.why, "Run `dbt compile` again.");
    vec_push(check->out, &check->artifacts->stale, refusal);
}

static Str on_disk(const Check *check, Str path) {
    return path_join(check->scratch, check->folder, path);
}

static bool is_newer(const Check *check, Str path) {
    struct stat status;
    if (stat(str_to_c(check->scratch, on_disk(check, path)), &status) != 0)
        return false;
    int64_t changed_at = ((int64_t)status.st_mtim.tv_sec * THOUSAND * THOUSAND) +
                         (status.st_mtim.tv_nsec / THOUSAND);
    return changed_at > check->compiled_at;
}

/* A package may be installed elsewhere, or not at all. */
static bool is_at_hand(const Check *check, const Data *node, Str path) {
    if (path.len == 0 || path_escapes(path))
        return false;
    Str package = manifest_file(check->scratch, check->artifacts, node, (Str){0});
    return package.len == 0 || file_is_folder(on_disk(check, package));
}

static bool read_source(Check *check, Str name, Str path, Str *bytes) {
    Diag ignored = {0};
    if (file_read(check->scratch, on_disk(check, path), bytes, &ignored))
        return true;
    refuse(check, name, path, "is gone, or cannot be read");
    return false;
}

/* Versions of dbt differ in whether they keep a seed's line ends. All keep its byte order mark. */
static bool has_checksum(Arena *scratch, Str bytes, Str text, Str checksum) {
    Str mark = STR("\xEF\xBB\xBF");
    if (str_starts_with(bytes, mark))
        text = str_concat(scratch, mark, text);
    const Str forms[] = {str_trim(text), str_trim(bytes), bytes};
    for (size_t i = 0; i < COUNTOF(forms); i++) {
        char digest[SHA256_DIGEST_STRING_LENGTH];
        SHA256Data((const uint8_t *)(forms[i].len ? forms[i].ptr : ""), forms[i].len, digest);
        if (str_is(checksum, digest))
            return true;
    }
    return false;
}

static void check_seed(Check *check, const Data *node, Str path, Str bytes) {
    const Data *checksum = data_get(node, "checksum");
    Str digest = manifest_text(checksum, "checksum");
    Str text = text_decode(check->scratch, bytes);
    /* dbt takes no checksum of a large seed. */
    bool is_same = str_is(manifest_text(checksum, "name"), "sha256")
                       ? has_checksum(check->scratch, bytes, text, digest)
                       : !is_newer(check, path);
    if (!is_same) {
        refuse(check, manifest_text(node, "name"), path, "has changed since");
        return;
    }
    Str delimiter = manifest_text(data_get(node, "config"), "delimiter");
    Str key = manifest_table_key(check->out, node, manifest_text(node, "original_file_path"));
    data_map_set(
        &check->tables, key,
        table_summary_make(check->out, text, (char)(delimiter.len ? *delimiter.ptr : ',')));
}

/* dbt 2 names a fixture's file, where dbt 1 holds its rows. */
static void read_fixture(Check *check, const Data *node, const Data *fixture) {
    Str name = manifest_text(fixture, "fixture");
    Str path = manifest_file(check->out, check->artifacts, node, name);
    Str bytes;
    if (name.len > 0 && data_is_nothing(data_get(fixture, "rows")) &&
        is_at_hand(check, node, path) && !is_newer(check, path) &&
        read_source(check, manifest_text(node, "name"), path, &bytes))
        data_map_set(&check->tables, manifest_table_key(check->out, node, name),
                     table_summary_make(check->out, text_decode(check->scratch, bytes), ','));
}

/* A file that only describes things. */
static void check_properties(Check *check, Str path) {
    if (!map_add(check->out, &check->judged, path))
        return;
    if (!file_exists(on_disk(check, path)))
        refuse(check, (Str){0}, path, "is gone, or cannot be read");
    else if (is_newer(check, path))
        refuse(check, (Str){0}, path, "is newer than they are");
}

static void check_code(Check *check, const Data *node, Str path) {
    Str name = manifest_text(node, "name"), type = manifest_text(node, "resource_type");
    Str bytes;
    if (!read_source(check, name, path, &bytes))
        return;
    if (str_is(type, "seed")) {
        map_add(check->out, &check->judged, path);
        check_seed(check, node, path, bytes);
        return;
    }
    Str code = str_trim(text_decode(check->scratch, manifest_text(node, "raw_code")));
    Str text = str_trim(text_decode(check->scratch, bytes));
    /* A snapshot is a block of its file, which may also have gained another. */
    bool is_block = str_is(type, "snapshot");
    if (is_block ? str_find(text, code) == STR_NOT_FOUND : !str_eq(text, code))
        refuse(check, name, path, "has changed since");
    else if (!is_block)
        map_add(check->out, &check->judged, path);
}

static void check_node(Check *check, const Data *node) {
    Str path = manifest_file(check->out, check->artifacts, node,
                             manifest_text(node, "original_file_path"));
    if (!data_get(node, "original_file_path") || !is_at_hand(check, node, path) ||
        str_is(manifest_text(node, "resource_type"), "operation"))
        return;
    if (path_has_extension(path, ".yml .yaml"))
        check_properties(check, path);
    else
        check_code(check, node, path);

    /* A project may describe the models of a package. */
    Str patch = manifest_patch_path(node);
    if (patch.len > 0 && !path_escapes(patch) &&
        manifest_file(check->scratch, check->artifacts, node, (Str){0}).len == 0)
        check_properties(check, patch);
    const Data *given = data_get(node, "given");
    for (size_t i = 0; i < data_len(given); i++)
        read_fixture(check, node, given->items[i]);
    read_fixture(check, node, data_get(node, "expect"));
}

static void check_macro(Check *check, const Data *macro) {
    Str path = manifest_file(check->out, check->artifacts, macro,
                             manifest_text(macro, "original_file_path"));
    if (!is_at_hand(check, macro, path) || path_has_extension(path, ".yml .yaml"))
        return;
    Str *text = map_get(&check->texts, path);
    if (!text) {
        text = NEW(check->scratch, Str);
        if (read_source(check, (Str){0}, path, text))
            *text = text_decode(check->scratch, *text);
        map_put(check->scratch, &check->texts, path, text);
    }
    Str code = str_trim(text_decode(check->scratch, manifest_text(macro, "macro_sql")));
    /* dbt 2 lists a snapshot as a macro too, under a tag of its own making. */
    if (str_find(*text, code) == STR_NOT_FOUND &&
        !str_starts_with(manifest_text(macro, "unique_id"), STR("snapshot.")))
        refuse(check, (Str){0}, path, "has changed since");
}

static void check_manifest(Check *check) {
    const Data *manifest = check->artifacts->manifest;
    for (size_t s = 0; manifest_section(s); s++) {
        const Data *nodes = data_get(manifest, manifest_section(s));
        for (size_t i = 0; i < data_len(nodes); i++) {
            check_node(check, nodes->items[i]);
            arena_reset(check->scratch);
        }
    }
    const Data *disabled = data_get(manifest, "disabled");
    for (size_t i = 0; i < data_len(disabled); i++)
        for (size_t k = 0; k < data_len(disabled->items[i]); k++)
            check_node(check, disabled->items[i]->items[k]);
    const Data *macros = data_get(manifest, "macros");
    for (size_t i = 0; i < data_len(macros); i++)
        check_macro(check, macros->items[i]);
}

/* In a folder of models, an SQL file that the manifest lacks is stale whatever its time. */
static void check_folder(Check *check, FileTree *tree, Str folder, bool holds_models) {
    StrVec paths = file_tree_list(check->out, tree, path_normalise(check->out, folder),
                                  ".sql .py .csv .yml .yaml");
    for (size_t i = 0; i < paths.len; i++) {
        Str path = paths.items[i];
        if (map_find(&check->judged, path))
            continue;
        if (holds_models && str_ends_with(path, STR(".sql")) &&
            !str_starts_with(path_basename(path), STR(".")))
            refuse(check, path_stem(path), path, "is not in them");
        else if (is_newer(check, path))
            refuse(check, (Str){0}, path, "is newer than they are");
    }
}

static void check_other_files(Check *check, const Data *settings) {
    static const char *const top_files[] = {DBT_PROJECT_FILE, "packages.yml", "dependencies.yml",
                                            "package-lock.yml", "vars.yml"};
    static const struct {
        const char *key, *fallback;
    } folders[] = {{"model-paths", "models"},       {"seed-paths", "seeds"},
                   {"snapshot-paths", "snapshots"}, {"macro-paths", "macros"},
                   {"test-paths", "tests"},         {"function-paths", "functions"}};
    for (size_t i = 0; i < COUNTOF(top_files); i++)
        if (is_newer(check, str_from(top_files[i])))
            refuse(check, (Str){0}, str_from(top_files[i]), "is newer than they are");

    Diag ignored = {0};
    FileTree *tree = file_tree_open_folder(check->out, check->folder, &ignored);
    bool may_ignore = file_exists(on_disk(check, STR(".dbtignore")));
    for (size_t f = 0; tree && f < COUNTOF(folders); f++) {
        StrVec names = data_texts(check->scratch, data_get(settings, folders[f].key));
        if (names.len == 0)
            vec_push(check->scratch, &names, str_from(folders[f].fallback));
        bool holds_models = strcmp(folders[f].key, "model-paths") == 0 && !may_ignore;
        for (size_t n = 0; n < names.len; n++)
            check_folder(check, tree, names.items[n], holds_models);
    }
}

static const Data *read_yaml(Arena *out, Str folder, const char *name) {
    Str path = path_join(out, folder, str_from(name));
    Str text;
    Diag ignored = {0};
    return file_read(out, path, &text, &ignored)
               ? yaml_read(out, path, text_decode(out, text), &ignored)
               : NULL;
}

bool artifacts_read_sources(Arena *out, Artifacts *artifacts, Str folder, Str directory) {
    const Data *settings = read_yaml(out, folder, DBT_PROJECT_FILE);
    if (!settings ||
        !str_eq(manifest_text(settings, "name"), manifest_metadata(artifacts, "project_name")))
        return false;

    Check check = {out, arena_new(), artifacts, folder, directory, .tables = {out}};
    manifest_read_time(manifest_metadata(artifacts, "generated_at"), &check.compiled_at);
    check_manifest(&check);
    check_other_files(&check, settings);
    artifacts->tables = data_map_finish(&check.tables, 0);
    if (!map_find(&check.refused, STR(DBT_PROJECT_FILE)) &&
        !map_find(&check.refused, STR("vars.yml"))) {
        DataMapBuilder vars = {out};
        data_map_set_all(&vars, data_get(settings, "vars"));
        data_map_set_all(&vars, data_get(read_yaml(out, folder, "vars.yml"), "vars"));
        artifacts->vars = data_map_finish(&vars, 0);
    }
    arena_free(check.scratch);
    return true;
}
