#include "cli/mcp/call.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/arguments.h"
#include "cli/mcp/shorten.h"
#include "cli/output.h"

typedef struct {
    const CallSettings *settings;
    Invocation *invocation;
    Arena *arena;
    Diag *error;
} Call;

/* ---- Arguments ---- */

static bool is_text(const Data *value) {
    return data_is(value, DATA_STRING) && str_trim(value->text).len > 0 &&
           str_find_char(value->text, '\0') == STR_NOT_FOUND;
}

static bool has_kind(const Data *value, InputKind kind) {
    switch (kind) {
    case INPUT_SWITCH:
        return value->kind == DATA_BOOL;
    case INPUT_NUMBER:
        return value->kind == DATA_INT && value->integer >= 1;
    case INPUT_TEXT:
        return is_text(value);
    case INPUT_LIST:
        for (size_t i = 0; i < value->len; i++)
            if (!is_text(value->items[i]))
                return false;
        return value->kind == DATA_LIST || is_text(value);
    case INPUT_MAP:
        return value->kind == DATA_MAP;
    }
    return false;
}

static bool check_value(const Call *call, const ToolInput *input, const Data *value) {
    static const char *const wanted[] = {
        [INPUT_SWITCH] = "true or false",
        [INPUT_NUMBER] = "a whole number from 1 up",
        [INPUT_TEXT] = "a string that is not empty and has no NUL",
        [INPUT_LIST] = "a list of strings that are not empty",
        [INPUT_MAP] = "an object",
    };
    if (!has_kind(value, input->kind)) {
        diag_set(call->arena, call->error, (Place){0}, "'%.*s' needs %s", STR_ARG(input->name),
                 wanted[input->kind]);
        return diag_hint(call->arena, call->error, "%s.", input->option.help);
    }
    StrVec choices = commands_split_choices(call->arena, input->option.choices);
    if (choices.len == 0 || strvec_contains(&choices, value->text))
        return true;
    diag_set(call->arena, call->error, (Place){0}, "'%.*s' cannot be '%.*s'", STR_ARG(input->name),
             STR_ARG(value->text));
    return arguments_suggest(call->arena, call->error, value->text, &choices);
}

/* Of a path that does not exist, the part that does decides. */
static bool is_within_root(const Call *call, Str path) {
    Str real = {0};
    for (; real.len == 0 && path.len > 1; path = path_dirname(path))
        real = file_real_path(call->arena, path);
    return path_is_within(call->settings->root, real.len > 0 ? real : STR("/"));
}

static bool confine_path(const Call *call, const ToolInput *input, Str *path) {
    Str given = *path, start = call->settings->folder;
    bool is_from_project = input->option.id == OPTION_TARGET_DIR;
    if (is_from_project) /* the project comes earlier in the table, so it is known by now */
        start = file_real_path(call->arena, invocation_value(call->invocation, OPTION_PROJECT_DIR));
    Str absolute = path_join(call->arena, start, given);
    *path = is_from_project ? path_normalise(call->arena, given) : absolute;
    /* The project may be found above `start`, where `..` would lead further than was checked. */
    bool climbs = !path_is_absolute(*path) && path_escapes(*path);
    if (!climbs && is_within_root(call, absolute))
        return true;
    diag_set(call->arena, call->error, (Place){0}, "'%.*s' leads out of the %s: %.*s",
             STR_ARG(input->name), climbs ? "project's folder" : "server's repository",
             STR_ARG(given));
    return diag_hint(call->arena, call->error,
                     "Give a path inside '%.*s', or start `downwind mcp` with other options.",
                     STR_ARG(call->settings->root));
}

static bool take_value(const Call *call, const ToolInput *input, const Data *value) {
    Invocation *invocation = call->invocation;
    if (input->is_operand) {
        vec_push(call->arena, &invocation->operands, value->text);
        return true;
    }
    StrVec *values = &invocation->values[input->option.id];
    if (input->kind == INPUT_MAP) {
        Buf text = {call->arena};
        json_data(&(JsonWriter){&text, .compact = true}, NULL, value);
        vec_push(call->arena, values, buf_str(&text));
    } else if (input->kind != INPUT_SWITCH || value->boolean) {
        *values = data_texts(call->arena, value);
    }
    invocation->base_is_untrusted |= input->option.id == OPTION_BASE;
    return !commands_is_path(&input->option) || confine_path(call, input, &values->items[0]);
}

static bool check_names(const Call *call, const Tool *tool, const ToolInputVec *inputs,
                        const Data *arguments) {
    StrVec known = {0};
    for (size_t i = 0; i < inputs->len; i++)
        vec_push(call->arena, &known, inputs->items[i].name);
    for (size_t i = 0; i < data_len(arguments); i++) {
        Str name = data_key_at(arguments, i);
        if (strvec_contains(&known, name))
            continue;
        diag_set(call->arena, call->error, (Place){0}, "%s has no argument '%.*s'", tool->name,
                 STR_ARG(name));
        return arguments_suggest(call->arena, call->error, name, &known);
    }
    return true;
}

static bool take_arguments(const Call *call, const Tool *tool, const Data *arguments) {
    ToolInputVec inputs = tools_inputs(call->arena, tool);
    if (!check_names(call, tool, &inputs, arguments))
        return false;
    for (size_t i = 0; i < inputs.len; i++) {
        const ToolInput *input = &inputs.items[i];
        const Data *value = data_find(arguments, input->name);
        if (data_is_nothing(value) && !input->is_operand)
            continue;
        if (!check_value(call, input, value ? value : data_null()) ||
            !take_value(call, input, value))
            return false;
    }
    return true;
}

static void take_defaults(const Call *call, const Tool *tool) {
    OptionVec options = commands_options(call->arena, tool->command);
    for (size_t i = 0; i < options.len; i++) {
        OptionId id = options.items[i].id;
        StrVec *values = &call->invocation->values[id];
        if (str_is(str_from(options.items[i].name), tool->implied))
            vec_push(call->arena, values, STR("true"));
        if (id >= OPTION_OWN || commands_takes(NULL, id))
            continue;
        const StrVec *given = &call->settings->server->values[id];
        for (size_t j = 0; j < given->len; j++)
            vec_push(call->arena, values, given->items[j]);
    }
}

/* ---- The result ---- */

/* The command's document, with what must not be missed at its start. */
static const Data *result_document(Arena *out, const Data *document, Outcome outcome) {
    static const char *const leading[] = {"format_version", "verdict", "decision"};
    DataMapBuilder result = {out};
    for (size_t i = 0; i < COUNTOF(leading); i++)
        if (data_get(document, leading[i]))
            data_map_set(&result, str_from(leading[i]), data_get(document, leading[i]));
    data_map_set(&result, STR("exit_code"), data_int(out, outcome));
    data_map_set(&result, STR(SHORTEN_FIELD), data_list(out, &(DataVec){0}, 0));
    if (data_get(document, "refusals"))
        data_map_set(&result, STR("refusals"), NULL);
    data_map_set_all(&result, document);
    return data_map_finish(&result, 0);
}

static void write_result(const CallSettings *settings, Invocation *invocation, Outcome outcome,
                         JsonWriter *json) {
    Arena *arena = invocation->arena;
    const Data *document =
        outcome == OUTCOME_FAILED
            ? NULL
            : json_read(arena, (Str){0}, buf_str(&invocation->json_text), &invocation->error);
    if (!document) {
        outcome = OUTCOME_FAILED;
        output_fill_in_error(invocation);
        document = json_read(arena, (Str){0}, buf_str(&invocation->json_text), &(Diag){0});
    }
    document = shorten(arena, result_document(arena, document, outcome), settings->max_bytes);

    Buf text = {arena};
    json_data(&(JsonWriter){&text, .compact = true}, NULL, document);
    json_begin_list(json, "content");
    json_begin_object(json, NULL);
    json_string(json, "type", STR("text"));
    json_string(json, "text", buf_str(&text));
    json_end_object(json);
    json_end_list(json);
    json_data(json, "structuredContent", document);
    json_bool(json, "isError", outcome == OUTCOME_FAILED);
}

void call_run(const CallSettings *settings, const Tool *tool, const Data *arguments,
              JsonWriter *json) {
    Arena *arena = json->out->arena;
    Invocation invocation = {arena,
                             settings->server->pool,
                             tool->command,
                             .format = FORMAT_JSON,
                             .threads = settings->server->threads,
                             .json_text = {arena},
                             .document = {arena},
                             .plain = {arena}};
    invocation.json.out = &invocation.json_text;
    Call call = {settings, &invocation, arena, &invocation.error};
    take_defaults(&call, tool);
    Outcome outcome =
        take_arguments(&call, tool, arguments) ? tool->command->run(&invocation) : OUTCOME_FAILED;
    write_result(settings, &invocation, outcome, json);
}

void call_fail(const CallSettings *settings, const Diag *error, JsonWriter *json) {
    Arena *arena = json->out->arena;
    Invocation invocation = {arena, .json_text = {arena}, .error = *error};
    write_result(settings, &invocation, OUTCOME_FAILED, json);
}
