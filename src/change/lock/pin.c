/* pin.c - what reading, writing and checking all need to know of a pin. */
#include <inttypes.h>

#include "base/text.h"
#include "change/lock/lockfile.h"

int pin_compare(const void *left, const void *right) {
    const Pin *a = *(const Pin *const *)left, *b = *(const Pin *const *)right;
    int order = str_compare(a->table, b->table);
    return order ? order : str_compare(a->column, b->column);
}

bool pin_lists_columns(const Pin *pin) {
    return str_is(pin->column, MEANING_REST) && pin->type.len > 0;
}

Str pin_name(Arena *out, const Pin *pin) {
    return str_format(out, "%.*s.%.*s", STR_ARG(pin->table), STR_ARG(pin->column));
}

static void add_shell_word(Buf *command, Str word) {
    buf_add_char(command, ' ');
    buf_add(command, text_shell_word(command->arena, word));
}

Str lock_accept_command(Arena *out, const PinVec *pins) {
    enum { MOST_NAMED = 3 };
    Buf command = {out};
    buf_add_c(&command, "downwind lock --update");
    if (pins->len > MOST_NAMED)
        add_shell_word(&command, pins->items[0]->table);
    for (size_t i = 0; pins->len <= MOST_NAMED && i < pins->len; i++)
        add_shell_word(&command, pin_name(out, pins->items[i]));
    return buf_str(&command);
}

Str pinned_term_field(const PinnedTerm *term, const char *field) {
    for (size_t i = 0; i < term->fields.len; i++)
        if (str_is(term->fields.items[i].field, field))
            return term->fields.items[i].text;
    return (Str){0};
}

void stage_seal(Stage *stage) {
    Hash content = hash_mix_str(hash_str(stage->name), stage->checksum);
    for (size_t i = 0; i < stage->conditions.len; i++)
        content = hash_mix_str(content, stage->conditions.items[i]);
    for (size_t i = 0; i < stage->inputs.len; i++)
        content = hash_mix_int(hash_mix(content, stage->inputs.items[i].stage->content),
                               stage->inputs.items[i].how);
    stage->content = content;
}

Str lock_hex(Arena *out, Hash hash) {
    return str_format(out, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
