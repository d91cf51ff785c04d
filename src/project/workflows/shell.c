/* shell.c - the dbt commands in a shell script.
 *
 * A word is unknown if it holds a variable, a substitution or Jinja. Such a word may be any
 * options, so a command with one in the wrong place is not resolved. */
#include "base/buf.h"
#include "base/path.h"
#include "project/workflows/reading.h"

enum { SCRIPT_NESTING_LIMIT = 4, ORIGIN_LIMIT = 50 };

typedef struct {
    Reading *reading;
    TaskDraft *task;
    Str folder;
    int depth;
} Shell;

static bool is_unknown(Str word) {
    return contains(word, "{{") || contains(word, "{%") || contains(word, "$") ||
           contains(word, "`");
}

static void note_unknown(Reading *reading, TaskDraft *task, Str word) {
    reading_gap(reading, task, "runs dbt with `%.*s`, which is known only at run time",
                STR_ARG(reading_shorten(reading, word)));
}

/* ---- dbt's command line ---- */

static bool takes_value(Str option) {
    static const char *const options[] = {
        "-t",
        "--target",
        "--profile",
        "--profiles-dir",
        "--vars",
        "--threads",
        "--state",
        "--defer-state",
        "--log-level",
        "--log-format",
        "--log-path",
        "--log-level-file",
        "--target-path",
        "--sample",
        "--log-format-file",
        "--warn-error-options",
        "--printer-width",
        "--event-time-start",
        "--event-time-end",
    };
    return str_is_among(option, options, COUNTOF(options));
}

static StrVec *list_for(DbtCommand *command, Str option) {
    static const char *const selects[] = {"-s", "--select", "-m", "--models", "--model"};
    if (str_is_among(option, selects, COUNTOF(selects)))
        return &command->select;
    if (str_starts_with(option, STR("--resource-type")))
        return &command->resource_types;
    if (str_starts_with(option, STR("--exclude-resource-type")))
        return &command->excluded_types;
    return str_is(option, "--exclude") ? &command->exclude : NULL;
}

static Str *value_for(DbtCommand *command, Str option) {
    return str_is(option, "--selector")             ? &command->selector
           : str_is(option, "--project-dir")        ? &command->folder
           : str_is(option, "--indirect-selection") ? &command->indirect_selection
                                                    : NULL;
}

/* Such as `{{ '--full-refresh' if params.full else '' }}`. */
static bool only_refreshes(Str word) {
    return contains(word, "--full-refresh") && !contains(word, "-s") && !contains(word, "--ex");
}

/* The words after `dbt`. */
static void read_dbt(Shell *shell, const Str *words, size_t count) {
    static const char *const verbs[] = {"build", "run", "test", "seed", "snapshot"};
    Arena *arena = shell->reading->arena;
    DbtCommand command = {0};
    Str option = {0}, unknown = {0};
    for (size_t i = 0; i < count; i++) {
        Str word = words[i];
        shell->task->task.dbt_words = hash_mix_str(shell->task->task.dbt_words, word);
        if (only_refreshes(word) && is_unknown(word))
            continue;
        if (str_starts_with(word, STR("-"))) {
            option = str_take_until(&word, '=');
            if (word.len == 0)
                continue;
        }
        StrVec *list = list_for(&command, option);
        Str *value = value_for(&command, option);
        if (is_unknown(word) && value != &command.folder && !takes_value(option) && !unknown.len)
            unknown = word;
        if (list)
            vec_push(arena, list, word);
        else if (value)
            *value = word;
        else if (!takes_value(option) && command.verb.len == 0)
            command.verb = word;
        option = list ? option : (Str){0};
    }
    bool runs = str_is_among(command.verb, verbs, COUNTOF(verbs));
    if (unknown.len > 0 && (runs || is_unknown(command.verb)))
        note_unknown(shell->reading, shell->task, unknown);
    else if (str_is(command.verb, "retry"))
        note_unknown(shell->reading, shell->task, command.verb);
    if (!runs || unknown.len > 0)
        return;
    command.folder = path_join(arena, shell->folder, command.folder);
    vec_push(arena, &shell->task->task.commands, command);
}

/* ---- Commands ---- */

static void read_script(Shell *shell, Str script);

static bool names_dbt(Arena *arena, Str word) {
    Str name = path_basename(word);
    if (!is_unknown(name))
        return str_is(name, "dbt") || str_is(name, "dbt-ol") || str_is(name, "dbtf");
    return contains(str_lower(arena, name), "dbt");
}

/* dbt may stand after a wrapper, as in `uv run dbt` or `docker exec box dbt`. */
static void read_command(Shell *shell, const StrVec *words) {
    static const char *const others[] = {"echo", "printf", "export", "pip", "git",   "cp",    "mv",
                                         "rm",   "ls",     "mkdir",  "cat", "which", "source"};
    static const char *const openers[] = {"then", "do", "else", "if", "exec", "!"};
    size_t start = 0;
    while (start < words->len &&
           (str_is_among(words->items[start], openers, COUNTOF(openers)) ||
            (ascii_is_word(words->items[start].ptr[0]) && contains(words->items[start], "="))))
        start++;
    if (start == words->len || str_is_among(words->items[start], others, COUNTOF(others)))
        return;
    Arena *arena = shell->reading->arena;
    Str program = words->items[start];
    if (str_is(program, "cd") || str_is(program, "pushd")) {
        shell->folder = path_join(arena, shell->folder, vec_last(words));
        return;
    }
    bool has_shell = false;
    for (size_t i = start; i < words->len; i++) {
        Str word = words->items[i], before = i > start ? words->items[i - 1] : (Str){0};
        has_shell |= str_ends_with(before, STR("sh"));
        if (has_shell && str_starts_with(before, STR("-")) && str_ends_with(before, STR("c")) &&
            shell->depth < SCRIPT_NESTING_LIMIT) {
            Shell inner = {shell->reading, shell->task, shell->folder, shell->depth + 1};
            read_script(&inner, word);
        } else if (names_dbt(arena, word) && (i == start || !is_unknown(path_basename(word)))) {
            Str next = i + 1 < words->len ? words->items[i + 1] : (Str){0};
            if (str_is(next, "dbt"))
                continue;
            if (next.len == 0 && is_unknown(word))
                break;
            read_dbt(shell, words->items + i + 1, words->len - i - 1);
            return;
        }
    }
    if (is_unknown(path_basename(program)))
        reading_gap(shell->reading, shell->task, "runs `%.*s`, which is known only at run time",
                    STR_ARG(reading_shorten(shell->reading, program)));
}

/* ---- Words ---- */

/* How much of `rest` is one piece that quotes and spaces do not split. */
static size_t piece_length(Str rest) {
    static const char *const brackets[][2] = {
        {"{{", "}}"}, {"{%", "%}"}, {"$(", ")"}, {"${", "}"}, {"`", "`"}};
    for (size_t i = 0; i < COUNTOF(brackets); i++) {
        Str opener = str_from(brackets[i][0]), closer = str_from(brackets[i][1]);
        if (!str_starts_with(rest, opener))
            continue;
        size_t at = str_find(str_slice(rest, opener.len, rest.len), closer);
        return at == STR_NOT_FOUND ? rest.len : opener.len + at + closer.len;
    }
    return 1;
}

static bool ends_word(char c) {
    return ascii_is_space(c) || (c && strchr(";&|()<>", c));
}

static Str take_word(Arena *arena, Str *rest) {
    Buf word = {arena};
    for (char quote = 0; rest->len > 0 && (quote || !ends_word(rest->ptr[0]));) {
        char c = rest->ptr[0];
        size_t length = c == '\\' && quote != '\'' ? 2 : piece_length(*rest);
        if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = (char)(quote ? 0 : c);
        else if (!str_starts_with(*rest, STR("\\\n")))
            buf_add(&word, str_slice(*rest, c == '\\' && length == 2, length));
        *rest = str_slice(*rest, length, rest->len);
    }
    return buf_str(&word);
}

static void read_script(Shell *shell, Str script) {
    Arena *arena = shell->reading->arena;
    StrVec words = {0};
    bool is_redirected = false; /* the next word is a file */
    while (script.len > 0) {
        char c = script.ptr[0];
        if (c == '#') {
            script = str_slice(script, str_find_char(script, '\n'), script.len);
        } else if (!ends_word(c)) {
            Str word = take_word(arena, &script);
            bool is_descriptor = word.len == 1 && str_starts_with(script, STR(">"));
            if (word.len > 0 && !is_redirected && !is_descriptor)
                vec_push(arena, &words, word);
            is_redirected = false;
        } else {
            is_redirected |= c == '<' || c == '>';
            script = str_slice(script, 1, script.len);
            if (!is_redirected && (c == '\n' || !ascii_is_space(c))) {
                read_command(shell, &words);
                words = (StrVec){0};
            }
        }
    }
    read_command(shell, &words);
}

void shell_read_script(Reading *reading, TaskDraft *task, Str script, Str folder) {
    read_script(&(Shell){reading, task, folder}, script);
}

/* ---- From Python's values ---- */

Str shell_quote_words(Reading *reading, PyValue *words) {
    Buf script = {reading->arena};
    PyValueVec items = reading_items(reading, words);
    for (size_t i = 0; i < items.len; i++) {
        Str word = py_to_text(reading->evaluator, items.items[i])->text;
        buf_add_c(&script, " \"");
        while (word.len > 0) {
            size_t length = piece_length(word);
            buf_repeat(&script, '\\', word.ptr[0] == '"' || word.ptr[0] == '\\');
            buf_add(&script, str_slice(word, 0, length));
            word = str_slice(word, length, word.len);
        }
        buf_add_char(&script, '"');
    }
    if (py_is(words, PY_SEQUENCE) && words->is_partial)
        buf_add_c(&script, " -- {{ further arguments }}");
    return buf_str(&script);
}

bool shell_add_selection(Reading *reading, TaskDraft *task, StrVec *list, PyValue *value) {
    PyValueVec items = reading_items(reading, value);
    for (size_t i = 0; i < items.len; i++) {
        Str text = py_to_text(reading->evaluator, items.items[i])->text;
        vec_push(reading->arena, list, text);
        task->task.dbt_words = hash_mix_str(task->task.dbt_words, text);
        if (is_unknown(text) || value->is_partial) {
            note_unknown(reading, task, text);
            return false;
        }
    }
    return true;
}

Str shell_folder_of(PyValue *value) {
    for (size_t steps = 0; value && steps < ORIGIN_LIMIT; steps++) {
        const PyCall *project = py_made_by(value, "DbtProject");
        if (value->type == PY_TEXT && !value->is_file && !is_unknown(path_basename(value->text)))
            return value->text;
        value = project ? py_argument(project, "project_dir", 0) : value->origin;
    }
    return (Str){0};
}
