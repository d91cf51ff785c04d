/* writer.c - collect printed text, with its doubtful pieces and the lines it came from. */
#include "jinja/builtins.h"

/* A repeat among older pieces costs only space. */
enum { RECENT_PIECES = 16 };

JinjaWriter jinja_writer(Jinja *jinja) {
    return (JinjaWriter){
        .guessed = {jinja->arena}, .masked = {jinja->arena}, .line_is_blank = true};
}

/* Each new line in `text` comes from a template line `stride` further on. */
static void map_lines(Jinja *jinja, JinjaWriter *writer, Str text, uint32_t line, uint32_t stride) {
    for (;;) {
        size_t end = str_find_char(text, '\n');
        if (writer->line_is_blank && str_trim(str_slice(text, 0, end)).len > 0) {
            vec_last(&writer->top->lines) = line;
            writer->line_is_blank = false;
        }
        if (end == STR_NOT_FOUND)
            return;
        text = str_slice(text, end + 1, text.len);
        line += stride;
        vec_push(jinja->arena, &writer->top->lines, line);
        writer->line_is_blank = true;
    }
}

static void add(Jinja *jinja, JinjaWriter *writer, Str guessed, Str masked, uint32_t line,
                uint32_t stride) {
    if (!jinja_add_text(jinja, &writer->guessed, guessed))
        return;
    if (writer->pieces.len > 0)
        jinja_add_text(jinja, &writer->masked, masked);
    if (writer->top)
        map_lines(jinja, writer, jinja->masks ? masked : guessed, line, stride);
}

static void add_piece(Jinja *jinja, JinjaWriter *writer, JinjaPiece piece) {
    size_t count = writer->pieces.len;
    if (count == 0)
        jinja_add_text(jinja, &writer->masked, buf_str(&writer->guessed));
    for (size_t i = count > RECENT_PIECES ? count - RECENT_PIECES : 0; i < count; i++)
        if (hash_eq(writer->pieces.items[i].doubt->hash, piece.doubt->hash))
            return;
    vec_push(jinja->arena, &writer->pieces, piece);
    if (writer->top && jinja->host.printed)
        jinja->host.printed(jinja, jinja->host.self, piece.doubt, piece.is_unknown);
}

void jinja_write_text(Jinja *jinja, JinjaWriter *writer, Str text, uint32_t line) {
    writer->writes++;
    writer->last = jinja_string(text);
    add(jinja, writer, text, text, line, 1);
}

static Str str_with_masking(Jinja *jinja, JinjaValue value, bool masks) {
    bool before = jinja->masks;
    jinja->masks = masks;
    Str text = jinja_str(jinja, value);
    jinja->masks = before;
    return text;
}

void jinja_write(Jinja *jinja, JinjaWriter *writer, JinjaValue value, uint32_t line) {
    if (!jinja_spend(jinja, 1))
        return;
    writer->writes++;
    writer->last = value;
    const JinjaSplice *splice = jinja_splice_of(value);
    const JinjaDoubt *doubt = splice ? value.doubt : jinja_doubt_in(jinja, value);
    if (!doubt) {
        Str text = jinja_str(jinja, value);
        add(jinja, writer, text, text, line, 0);
        return;
    }
    if (!splice)
        add_piece(jinja, writer, (JinjaPiece){doubt, jinja_holds_unknown(jinja, value)});
    for (size_t i = 0; splice && i < splice->pieces.len && jinja_spend(jinja, 1); i++)
        add_piece(jinja, writer, splice->pieces.items[i]);
    Str guessed = str_with_masking(jinja, value, false);
    add(jinja, writer, guessed, str_with_masking(jinja, value, true), line, 0);
}

JinjaValue jinja_written(Jinja *jinja, const JinjaWriter *writer) {
    if (writer->pieces.len == 0)
        return jinja_string(buf_str(&writer->guessed));
    JinjaSplice splice = {buf_str(&writer->guessed),
                          buf_str(&writer->masked),
                          {writer->pieces.items, writer->pieces.len, writer->pieces.len}};
    return jinja_spliced(jinja, &splice);
}
