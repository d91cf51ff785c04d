/* files FOLDER BASE HEAD - print two revisions, their files and what changed between them, as JSON.
 * An empty name means the default. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "repo/file_changes.h"
#include "repo/repo.h"

static void write_error(JsonWriter *json, const Diag *error) {
    json_string(json, "error", error->message);
    json_string(json, "hint", error->hint);
}

static void write_tree(JsonWriter *json, const char *key, FileTree *tree, Pool *pool) {
    Arena *arena = json->out->arena;
    StrVec paths = file_tree_list(arena, tree, (Str){0}, NULL);
    file_tree_prefetch(tree, pool, &paths);
    json_begin_object(json, key);
    for (size_t i = 0; i < paths.len; i++) {
        Diag error = {0};
        const FileContent *content = file_tree_read(arena, tree, paths.items[i], &error);
        json_key(json, paths.items[i]);
        if (content) {
            json_string(json, NULL, content->text);
        } else {
            json_begin_object(json, NULL);
            write_error(json, &error);
            json_end_object(json);
        }
    }
    json_end_object(json);
}

static void write_revision(JsonWriter *json, const char *key, const Revision *revision,
                           Pool *pool) {
    static const char *const kinds[] = {"working tree", "commit", "merge base", "date"};
    json_begin_object(json, key);
    json_string(json, "kind", str_from(kinds[revision->kind]));
    json_string(json, "name", revision->name);
    json_string(json, "commit", revision->commit);
    write_tree(json, "files", revision->files, pool);
    json_end_object(json);
}

static void write_changes(JsonWriter *json, FileTree *base, FileTree *head) {
    static const char *const kinds[] = {"added", "removed", "modified", "renamed"};
    Arena *arena = json->out->arena;
    FileChangeVec changes = file_changes_between(arena, base, head, (Str){0}, NULL);
    json_begin_list(json, "changes");
    for (size_t i = 0; i < changes.len; i++) {
        const FileChange *change = &changes.items[i];
        Str words =
            str_format(arena, "%s %.*s>%.*s%s", kinds[change->kind], STR_ARG(change->base_path),
                       STR_ARG(change->head_path), change->edited ? "" : " unedited");
        json_string(json, NULL, words);
    }
    json_end_list(json);
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    Arena *arena = arena_new();
    Buf text = {arena};
    JsonWriter json = {&text};
    Diag error = {0};
    Revision base;
    Revision head;
    Repo *repo = repo_open(arena, str_from(argv[1]), &error);
    json_begin_object(&json, NULL);
    if (repo &&
        repo_revision_pair(repo, str_from(argv[2]), str_from(argv[3]), &base, &head, &error)) {
        Pool *pool = pool_new(arena, 4);
        json_string(&json, "prefix", repo_prefix(repo));
        write_changes(&json, base.files, head.files);
        write_revision(&json, "base", &base, pool);
        write_revision(&json, "head", &head, pool);
        write_tree(&json, "disk", file_tree_disk(base.files), NULL);
    } else {
        write_error(&json, &error);
    }
    json_end_object(&json);
    bool written = file_write_all(STDOUT_FILENO, buf_str(&text));
    arena_free(arena);
    return !written;
}
