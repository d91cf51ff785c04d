#include "repo/file_changes.h"

#include "base/map.h"
#include "base/path.h"

/* Comparing lines takes time for each pair of a removed and an added file. Past this many lines in
 * all, the files that are left stay removed and added. */
enum { COMPARED_LINES_LIMIT = 20000000 };

/* A file that only one of the trees has. */
typedef struct {
    Str path;
    const FileContent *content; /* NULL if it cannot be read */
    VEC(uint64_t) lines;        /* the sorted hashes of those that are not blank */
    bool paired;
} Loose;

typedef VEC(Loose) LooseVec;

typedef struct {
    Arena *out, *scratch;
    LooseVec removed, added;
    FileChangeVec changes;
} Matcher;

static LooseVec read_loose(Arena *scratch, FileTree *tree, const StrVec *paths) {
    LooseVec files = {0};
    file_tree_prefetch(tree, NULL, paths);
    for (size_t i = 0; i < paths->len; i++) {
        Diag ignored = {0};
        const FileContent *content = file_tree_read(scratch, tree, paths->items[i], &ignored);
        vec_push(scratch, &files, (Loose){paths->items[i], content});
    }
    return files;
}

static void pair(Matcher *matcher, Loose *removed, Loose *added) {
    removed->paired = added->paired = true;
    bool same =
        removed->content && added->content && hash_eq(removed->content->hash, added->content->hash);
    vec_push(matcher->out, &matcher->changes,
             (FileChange){FILE_RENAMED, removed->path, added->path, !same});
}

/* Files with equal keys are paired. An empty key pairs with nothing. */
typedef Str KeyOf(Arena *out, const Loose *file);

static Str text_key(Arena *out, const Loose *file) {
    if (!file->content || file->content->text.len == 0)
        return (Str){0};
    return str_concat(out, (Str){(const char *)&file->content->hash, sizeof(Hash)},
                      path_extension(file->path));
}

static Str name_key(Arena *out, const Loose *file) {
    (void)out;
    return path_basename(file->path);
}

static Str text_and_name_key(Arena *out, const Loose *file) {
    return str_concat(out, text_key(out, file), name_key(out, file));
}

static void pair_by_key(Matcher *matcher, KeyOf *key_of) {
    Map waiting = {0};
    for (size_t i = matcher->removed.len; i > 0; i--) {
        Loose *file = &matcher->removed.items[i - 1];
        if (!file->paired)
            map_put(matcher->scratch, &waiting, key_of(matcher->scratch, file), file);
    }
    for (size_t i = 0; i < matcher->added.len; i++) {
        Loose *file = &matcher->added.items[i];
        Str key = file->paired ? (Str){0} : key_of(matcher->scratch, file);
        Loose *removed = key.len > 0 ? map_get(&waiting, key) : NULL;
        if (removed && !removed->paired)
            pair(matcher, removed, file);
    }
}

static int compare_numbers(const void *a, const void *b) {
    uint64_t one = *(const uint64_t *)a;
    uint64_t other = *(const uint64_t *)b;
    return (one > other) - (one < other);
}

static void hash_lines(Arena *scratch, LooseVec *files) {
    for (size_t i = 0; i < files->len; i++) {
        Loose *file = &files->items[i];
        for (Str rest = file->content && !file->paired ? file->content->text : (Str){0};
             rest.len;) {
            Str line = str_trim(str_take_until(&rest, '\n'));
            if (line.len > 0)
                vec_push(scratch, &file->lines, hash_str(line).low);
        }
        vec_sort(&file->lines, compare_numbers);
    }
}

/* The percentage of the longer file's lines that both have. */
static size_t similarity(const Loose *a, const Loose *b) {
    size_t common = 0;
    for (size_t i = 0, j = 0; i < a->lines.len && j < b->lines.len;) {
        int order = compare_numbers(&a->lines.items[i], &b->lines.items[j]);
        common += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    size_t longer = a->lines.len > b->lines.len ? a->lines.len : b->lines.len;
    return longer > 0 ? common * 100 / longer : 0;
}

typedef struct {
    size_t similarity;
    Loose *removed, *added;
} Candidate;

static int compare_candidates(const void *a, const void *b) {
    const Candidate *one = a;
    const Candidate *other = b;
    if (one->similarity != other->similarity)
        return one->similarity > other->similarity ? -1 : 1;
    int order = str_compare(one->added->path, other->added->path);
    return order ? order : str_compare(one->removed->path, other->removed->path);
}

static void pair_by_lines(Matcher *matcher) {
    hash_lines(matcher->scratch, &matcher->removed);
    hash_lines(matcher->scratch, &matcher->added);
    VEC(Candidate) candidates = {0};
    size_t compared = 0;
    for (size_t i = 0; i < matcher->added.len; i++) {
        Loose *added = &matcher->added.items[i];
        for (size_t j = 0; !added->paired && j < matcher->removed.len; j++) {
            Loose *removed = &matcher->removed.items[j];
            compared += added->lines.len + removed->lines.len;
            if (compared > COMPARED_LINES_LIMIT)
                break;
            if (!str_eq(path_extension(added->path), path_extension(removed->path)))
                continue;
            Candidate candidate = {similarity(removed, added), removed, added};
            if (candidate.similarity >= 50)
                vec_push(matcher->scratch, &candidates, candidate);
        }
    }
    vec_sort(&candidates, compare_candidates);
    for (size_t i = 0; i < candidates.len; i++)
        if (!candidates.items[i].removed->paired && !candidates.items[i].added->paired)
            pair(matcher, candidates.items[i].removed, candidates.items[i].added);
}

static void add_moves(Matcher *matcher, FileTree *base, const StrVec *removed, FileTree *head,
                      const StrVec *added) {
    bool may_pair = removed->len > 0 && added->len > 0;
    if (may_pair) {
        matcher->removed = read_loose(matcher->scratch, base, removed);
        matcher->added = read_loose(matcher->scratch, head, added);
        pair_by_key(matcher, text_and_name_key);
        pair_by_key(matcher, name_key);
        pair_by_key(matcher, text_key);
        pair_by_lines(matcher);
    }
    for (size_t i = 0; i < removed->len; i++)
        if (!may_pair || !matcher->removed.items[i].paired)
            vec_push(matcher->out, &matcher->changes,
                     (FileChange){FILE_REMOVED, .base_path = removed->items[i], .edited = true});
    for (size_t i = 0; i < added->len; i++)
        if (!may_pair || !matcher->added.items[i].paired)
            vec_push(matcher->out, &matcher->changes,
                     (FileChange){FILE_ADDED, .head_path = added->items[i], .edited = true});
}

static void add_edits(Matcher *matcher, FileTree *base, FileTree *head, const StrVec *suspects) {
    file_tree_prefetch(base, NULL, suspects);
    for (size_t i = 0; i < suspects->len; i++) {
        Str path = suspects->items[i];
        if (!file_tree_same(base, head, path))
            vec_push(matcher->out, &matcher->changes,
                     (FileChange){FILE_MODIFIED, path, path, true});
    }
}

static Str shown_path(const FileChange *change) {
    return change->head_path.len > 0 ? change->head_path : change->base_path;
}

static int compare_changes(const void *a, const void *b) {
    return str_compare(shown_path(a), shown_path(b));
}

FileChangeVec file_changes_between(Arena *out, FileTree *base, FileTree *head, Str folder,
                                   const char *extensions) {
    StrVec was = file_tree_list(out, base, folder, extensions);
    StrVec now = file_tree_list(out, head, folder, extensions);
    Matcher matcher = {out, arena_new()};
    StrVec removed = {0};
    StrVec added = {0};
    StrVec suspects = {0};
    for (size_t i = 0, j = 0; i < was.len || j < now.len;) {
        int order = i == was.len ? 1 : j == now.len ? -1 : str_compare(was.items[i], now.items[j]);
        if (order < 0)
            vec_push(matcher.scratch, &removed, was.items[i]);
        else if (order > 0)
            vec_push(matcher.scratch, &added, now.items[j]);
        else if (!file_tree_known_same(base, head, now.items[j]))
            vec_push(matcher.scratch, &suspects, now.items[j]);
        i += order <= 0;
        j += order >= 0;
    }
    add_edits(&matcher, base, head, &suspects);
    add_moves(&matcher, base, &removed, head, &added);
    vec_sort(&matcher.changes, compare_changes);
    arena_free(matcher.scratch);
    return matcher.changes;
}
