#include "cli/arguments.h"

#include "base/text.h"
#include "cli/commands.h"

typedef struct {
    Invocation *invocation;
    Arena *arena;
    const StrVec *words;
    size_t next;
    Diag later_error; /* only the first is reported */
} Parser;

static Diag *error_slot(Parser *parser) {
    Diag *first = &parser->invocation->error;
    return diag_failed(first) ? &parser->later_error : first;
}

bool arguments_suggest(Arena *out, Diag *diag, Str typed, const StrVec *known) {
    Str nearest = text_nearest(typed, known);
    if (nearest.len > 0)
        return diag_hint(out, diag, "Did you mean '%.*s'?", STR_ARG(nearest));
    Str all = strvec_join(out, known, STR(", "));
    return diag_hint(out, diag, "Choose from: %.*s.", STR_ARG(all));
}

static bool is_option(Str word) {
    return word.len > 1 && word.ptr[0] == '-';
}

static void take_command(Parser *parser, Str word) {
    StrVec names = {0};
    for (size_t i = 0; commands_at(i); i++) {
        if (str_is(word, commands_at(i)->name)) {
            parser->invocation->command = commands_at(i);
            return;
        }
        vec_push(parser->arena, &names, str_from(commands_at(i)->name));
    }
    Diag *error = error_slot(parser);
    diag_set(parser->arena, error, (Place){0}, "unknown command '%.*s'", STR_ARG(word));
    arguments_suggest(parser->arena, error, word, &names);
}

static void take_operand(Parser *parser, Str word) {
    Invocation *invocation = parser->invocation;
    const Command *command = invocation->command;
    if (!command && str_is(word, "help")) {
        vec_push(parser->arena, &invocation->values[OPTION_HELP], word);
    } else if (!command && str_is(word, "version")) {
        vec_push(parser->arena, &invocation->values[OPTION_VERSION], word);
    } else if (!command) {
        take_command(parser, word);
    } else if (command->operand) {
        vec_push(parser->arena, &invocation->operands, word);
    } else {
        Diag *error = error_slot(parser);
        diag_set(parser->arena, error, (Place){0}, "unexpected argument '%.*s'", STR_ARG(word));
        diag_hint(parser->arena, error, "%s%sSee `downwind %s --help`.",
                  commands_takes(command, OPTION_BASE) ? "A revision goes after --base or --head. "
                                                       : "",
                  commands_takes(command, OPTION_SELECT) ? "Models go after --select. " : "",
                  command->name);
    }
}

/* OPTION_COUNT if there is none. `flag` is "--name" or "-n". */
static OptionId find_option(Parser *parser, Str flag) {
    StrVec known = {0};
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = commands_option(parser->invocation->command, id);
        if (!option)
            continue;
        Str long_form = str_concat(parser->arena, STR("--"), str_from(option->name));
        if (str_eq(flag, long_form) || (flag.len == 2 && flag.ptr[1] == option->letter))
            return id;
        if (!parser->invocation->command || commands_takes(parser->invocation->command, id))
            vec_push(parser->arena, &known, long_form);
    }
    Diag *error = error_slot(parser);
    diag_set(parser->arena, error, (Place){0}, "unknown option '%.*s'", STR_ARG(flag));
    arguments_suggest(parser->arena, error, flag, &known);
    return OPTION_COUNT;
}

static bool value_follows(const Parser *parser) {
    return parser->next < parser->words->len && !is_option(parser->words->items[parser->next]);
}

static void take_option(Parser *parser, Str word) {
    bool is_long = str_starts_with(word, STR("--"));
    Str value = is_long ? word : str_slice(word, 2, word.len);
    Str flag = is_long ? str_take_until(&value, '=') : str_slice(word, 0, 2);
    bool has_value = flag.len < word.len;
    OptionId id = find_option(parser, flag);
    if (id == OPTION_COUNT)
        return;

    const Option *option = commands_option(parser->invocation->command, id);
    if (option->value && !has_value && value_follows(parser))
        value = parser->words->items[parser->next++];
    /* An empty value is an unset variable in some script, and to ignore it would hide that. */
    if (option->value ? str_trim(value).len == 0 : has_value) {
        diag_set(parser->arena, error_slot(parser), (Place){0}, "--%s %s%s", option->name,
                 option->value ? "needs a value: " : "takes no value",
                 option->value ? option->value : "");
        return;
    }
    StrVec *values = parser->invocation->values;
    if (id == OPTION_JSON)
        vec_push(parser->arena, &values[OPTION_FORMAT], STR("json"));
    vec_push(parser->arena, &values[id], value);
    while (option->takes_many && parser->invocation->command && value_follows(parser))
        vec_push(parser->arena, &values[id], parser->words->items[parser->next++]);
}

static const char *variable_name(Arena *out, const Option *option) {
    Buf name = {out};
    buf_add_c(&name, "DOWNWIND_");
    for (const char *c = option->name; *c; c++)
        buf_add_char(&name, (char)(*c == '-' ? '_' : ascii_upper(*c)));
    return str_to_c(out, buf_str(&name));
}

static void read_environment(Parser *parser) {
    Invocation *invocation = parser->invocation;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (id == OPTION_HELP || id == OPTION_VERSION || invocation_has(invocation, id) ||
            !commands_takes(invocation->command, id))
            continue;
        const Option *option = commands_option(parser->invocation->command, id);
        Str value = str_from(getenv(variable_name(parser->arena, option)));
        bool is_off = !option->value && (str_is(value, "0") || str_eq_nocase(value, STR("false")));
        if (value.len == 0 || is_off)
            continue;
        vec_push(parser->arena, &invocation->values[id], value);
        if (id == OPTION_JSON && !invocation_has(invocation, OPTION_FORMAT))
            vec_push(parser->arena, &invocation->values[OPTION_FORMAT], STR("json"));
    }
}

static void check_option(Parser *parser, OptionId id) {
    const Command *command = parser->invocation->command;
    const char *name = commands_option(command, id)->name;
    Str value = invocation_value(parser->invocation, id);
    StrVec choices = commands_split_choices(parser->arena, commands_choices(command, id));
    Diag *error = error_slot(parser);
    if (!commands_takes(command, id)) {
        diag_set(parser->arena, error, (Place){0}, "%s has no option --%s", command->name, name);
        diag_hint(parser->arena, error, "See `downwind %s --help`.", command->name);
    } else if (choices.len > 0 && !strvec_contains(&choices, value)) {
        diag_set(parser->arena, error, (Place){0}, "--%s cannot be '%.*s'", name, STR_ARG(value));
        arguments_suggest(parser->arena, error, value, &choices);
    }
}

static Format format_named(Str name) {
    static const char *const names[] = {
        [FORMAT_TEXT] = "text",
        [FORMAT_MARKDOWN] = "markdown",
        [FORMAT_JSON] = "json",
        [FORMAT_SELECTOR] = "selector",
    };
    for (size_t i = 0; i < COUNTOF(names); i++)
        if (str_is(name, names[i]))
            return (Format)i;
    return FORMAT_TEXT;
}

bool arguments_number(Invocation *invocation, OptionId option, size_t *number) {
    Str text = invocation_value(invocation, option);
    int64_t value = 0;
    if (text.len == 0)
        return true;
    if (!str_to_int(text, &value) || value < 1)
        return diag_set(invocation->arena, &invocation->error, (Place){0},
                        "--%s needs a whole number from 1 up, not '%.*s'",
                        commands_option(invocation->command, option)->name, STR_ARG(text));
    *number = (size_t)value;
    return true;
}

bool arguments_parse(Invocation *invocation, const StrVec *words) {
    Parser parser = {invocation, invocation->arena, words};
    bool options_ended = false;
    while (parser.next < words->len) {
        Str word = words->items[parser.next++];
        if (options_ended || !is_option(word))
            take_operand(&parser, word);
        else if (str_is(word, "--"))
            options_ended = true;
        else
            take_option(&parser, word);
    }
    read_environment(&parser);
    for (OptionId id = 0; invocation->command && id < OPTION_COUNT; id++)
        if (invocation_has(invocation, id))
            check_option(&parser, id);
    invocation->format = format_named(invocation_value(invocation, OPTION_FORMAT));
    if (diag_failed(&invocation->error) ||
        !arguments_number(invocation, OPTION_THREADS, &invocation->threads))
        return false;
    invocation->pool = pool_new(invocation->arena, invocation->threads);
    return true;
}

bool arguments_choose(Invocation *invocation, size_t *index) {
    const Command *command = invocation->command;
    StrVec choices = commands_split_choices(invocation->arena, command->operand);
    Str given = strvec_join(invocation->arena, &invocation->operands, STR(" "));
    for (*index = 0; *index < choices.len; ++*index)
        if (str_eq(given, choices.items[*index]))
            return true;
    if (given.len == 0)
        diag_set(invocation->arena, &invocation->error, (Place){0}, "%s needs an argument",
                 command->name);
    else
        diag_set(invocation->arena, &invocation->error, (Place){0}, "%s does not know '%.*s'",
                 command->name, STR_ARG(given));
    return arguments_suggest(invocation->arena, &invocation->error, given, &choices);
}
