/* Paths, data trees, text, files and processes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/yaml.h"

#define assert_text(arena, actual, expected) assert_string_equal(str_to_c(arena, actual), expected)

static int open_arena(void **state) {
    *state = arena_new();
    return 0;
}

static int close_arena(void **state) {
    arena_free(*state);
    return 0;
}

static void paths_join_and_normalise(void **state) {
    static const char *const cases[][3] = {
        {"a", "b", "a/b"}, {"a", "./b//c/", "a/b/c"},  {"a", "..", ""},
        {"", ".", ""},     {"a", "../../b", "../b"},   {"a", "/b/../..", "/"},
        {"/", "a", "/a"},  {"..", "../a/..", "../.."}, {"a/b", "", "a/b"},
    };
    for (size_t i = 0; i < COUNTOF(cases); i++)
        assert_text(*state, path_join(*state, str_from(cases[i][0]), str_from(cases[i][1])),
                    cases[i][2]);
}

static void paths_come_apart(void **state) {
    assert_text(*state, path_dirname(STR("m/a.b.sql")), "m");
    assert_text(*state, path_stem(STR("m/a.b.sql")), "a.b");
    assert_text(*state, path_extension(STR("m.d/.hidden")), "");
    assert_text(*state, path_relative(*state, STR("a/bc"), STR("a/b/d")), "../b/d");
    assert_text(*state, path_relative(*state, STR("/"), STR("/a")), "a");
    assert_true(path_has_extension(STR("a.YAML"), ".yml .yaml"));
    assert_false(path_has_extension(STR("yml"), ".yml"));
    assert_false(path_is_within(STR("a"), STR("ab")));
    assert_true(path_escapes(STR("../a")));
    assert_false(path_escapes(STR("..a")));
}

static void globs_match(void **state) {
    (void)state;
    static const struct {
        const char *pattern, *path;
        bool matches;
    } cases[] = {
        {"*.sql", "a.sql", true},
        {"*.sql", "m/a.sql", false},
        {"**/*.sql", "a.sql", true},
        {"**/*.sql", "m/n/a.sql", true},
        {"m/**", "m/n/a", true},
        {"m/**/a", "m/xa", false},
        {"m/**/a", "m/a", true},
        {"a?c", "a/c", false},
        {"[a-c]x", "bx", true},
        {"[!a-c]x", "bx", false},
        {"[x", "[x", true},
        {"\\*", "a", false},
        {"*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
    };
    for (size_t i = 0; i < COUNTOF(cases); i++)
        if (path_matches_glob(str_from(cases[i].pattern), str_from(cases[i].path)) !=
            cases[i].matches)
            fail_msg("%s against %s", cases[i].pattern, cases[i].path);
}

static const Data *yaml(Arena *arena, const char *text) {
    Diag error = {0};
    return yaml_read(arena, (Str){0}, str_from(text), &error);
}

static bool hash_alike(Arena *arena, const char *one, const char *other) {
    return hash_eq(data_hash(yaml(arena, one)), data_hash(yaml(arena, other)));
}

static void data_hashes_by_value(void **state) {
    assert_true(hash_alike(*state, "{a: 0x10, b: yes}", "b: true\na: 16"));
    assert_false(hash_alike(*state, "{a: 1, b: 2}", "{a: 2, b: 1}"));
    assert_false(hash_alike(*state, "1", "'1'"));
    assert_false(hash_alike(*state, "1", "1.0"));
    assert_false(hash_alike(*state, "[[1], 2]", "[[1, 2]]"));
    assert_false(hash_eq(data_hash_ordered(yaml(*state, "{a: 1, b: 2}")),
                         data_hash_ordered(yaml(*state, "{b: 2, a: 1}"))));
}

static Str compact(Arena *arena, const Data *data) {
    Buf text = {arena};
    json_data(&(JsonWriter){&text, true}, NULL, data);
    return buf_str(&text);
}

static void data_merges_and_keeps_lines(void **state) {
    const Data *under = yaml(*state, "a: {x: 1}\nb: 1");
    const Data *over = yaml(*state, "a: {y: 2}");
    assert_text(*state, compact(*state, data_merge(*state, under, over)),
                "{\"a\": {\"y\": 2}, \"b\": 1}");
    assert_text(*state, compact(*state, data_merge_deep(*state, under, over)),
                "{\"a\": {\"x\": 1, \"y\": 2}, \"b\": 1}");
    assert_int_equal(data_line(data_get(under, "b")), 2);
    assert_null(data_get(data_get(under, "missing"), "x"));
}

static void json_is_always_utf8(void **state) {
    assert_text(*state, compact(*state, data_string(*state, STR("\xFF\xED\xA0\x80z"))),
                "\"\uFFFD\uFFFD\uFFFD\uFFFDz\"");
}

static void text_is_measured_and_cut_by_character(void **state) {
    Str clean = STR("select 'é'\n");
    assert_ptr_equal(text_decode(*state, clean).ptr, clean.ptr);
    assert_int_equal(text_width(STR("e\u0301日本")), 5);
    assert_text(*state, text_prefix(STR("aéb"), 2), "a");
    assert_text(*state, text_suffix(STR("aéb"), 2), "b");
}

static void files_are_replaced_whole(void **state) {
    char folder[] = "/tmp/downwind-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    Str path = path_join(*state, str_from(folder), STR("new/file"));
    Diag error = {0};
    Str bytes = {0};
    assert_true(file_write(*state, path, STR("the first"), &error));
    assert_true(file_write(*state, path, STR("next"), &error));
    assert_true(file_read(*state, path, &bytes, &error));
    assert_text(*state, bytes, "next");
    assert_false(file_write(*state, path_join(*state, path, STR("below")), bytes, &error));

    assert_int_equal(unlink(str_to_c(*state, path)), 0);
    assert_int_equal(rmdir(str_to_c(*state, path_dirname(path))), 0); /* no draft is left */
    assert_int_equal(rmdir(folder), 0);
}

static ProcessResult run_with_large_input(Arena *arena, const char *program, size_t size) {
    Diag error = {0};
    Process *process = process_start(arena, (const char *[]){program, NULL}, NULL, &error);
    process_send(process, (Str){arena_alloc(arena, size), size});
    return process_finish(process);
}

static void processes_never_block_on_a_full_pipe(void **state) {
    size_t size = (size_t)4 << 20;
    assert_int_equal(run_with_large_input(*state, "cat", size).output.len, size);
    assert_int_equal(run_with_large_input(*state, "false", size).status, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_join_and_normalise),
        cmocka_unit_test(paths_come_apart),
        cmocka_unit_test(globs_match),
        cmocka_unit_test(data_hashes_by_value),
        cmocka_unit_test(data_merges_and_keeps_lines),
        cmocka_unit_test(json_is_always_utf8),
        cmocka_unit_test(text_is_measured_and_cut_by_character),
        cmocka_unit_test(files_are_replaced_whole),
        cmocka_unit_test(processes_never_block_on_a_full_pipe),
    };
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
