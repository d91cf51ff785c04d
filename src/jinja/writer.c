/* writer.c - collect printed text, with its doubtful pieces and the lines it came from. */
#include "jinja/builtins.h"

/* A repeat among older pieces costs only space. */
enum { RECENT_PIECES = 16 };

JinjaWriter jinja_writer(Jinja *jinja) {
    return (JinjaWriter){.guessed = {jinja->arena}, .masked = {jinja->arena}};
}

Str jinja_writer_text(const Jinja *jinja, const JinjaWriter *writer) {
    return buf_str(jinja->masks && writer->pieces.len > 0 ? &writer->masked : &writer->guessed);
}

static void add(Jinja *jinja, JinjaWriter *writer, Str guessed, Str masked, JinjaSpan span) {
    if (guessed.len + masked.len == 0 || !jinja_add_text(jinja, &writer->guessed, guessed))
        return;
    if (writer->pieces.len > 0)
        jinja_add_text(jinja, &writer->masked, masked);
    if (writer->top) {
        span.end = (uint32_t)jinja_writer_text(jinja, writer).len;
        vec_push(jinja->arena, &writer->top->spans, span);
    }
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
    add(jinja, writer, text, text, (JinjaSpan){.line = line, .is_literal = true});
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
        add(jinja, writer, text, text, (JinjaSpan){.line = line});
        return;
    }
    if (!splice)
        add_piece(jinja, writer, (JinjaPiece){doubt, jinja_holds_unknown(jinja, value)});
    for (size_t i = 0; splice && i < splice->pieces.len && jinja_spend(jinja, 1); i++)
        add_piece(jinja, writer, splice->pieces.items[i]);
    Str guessed = str_with_masking(jinja, value, false);
    add(jinja, writer, guessed, str_with_masking(jinja, value, true), (JinjaSpan){.line = line});
}

JinjaValue jinja_written(Jinja *jinja, const JinjaWriter *writer) {
    if (writer->pieces.len == 0)
        return jinja_string(buf_str(&writer->guessed));
    JinjaSplice splice = {buf_str(&writer->guessed),
                          buf_str(&writer->masked),
                          {writer->pieces.items, writer->pieces.len, writer->pieces.len}};
    return jinja_spliced(jinja, &splice);
}

static bool is_blank(Str text) {
    for (size_t i = text.len; i > 0; i--)
        if (!ascii_is_space(text.ptr[i - 1]))
            return false;
    return true;
}

JinjaLines jinja_output_lines(Arena *out, const JinjaOutput *output) {
    JinjaLines lines = {0};
    vec_push(out, &lines, output->first_line);
    bool line_is_blank = true; /* so far */
    for (size_t i = 0, start = 0; i < output->spans.len; start = output->spans.items[i++].end) {
        JinjaSpan span = output->spans.items[i];
        Str rest = str_slice(output->text, start, span.end);
        size_t end = str_find_char(rest, '\n');
        if (line_is_blank && !is_blank(str_slice(rest, 0, end)))
            vec_last(&lines) = span.line;
        for (; end != STR_NOT_FOUND; end = str_find_char(rest, '\n')) {
            span.line += span.is_literal;
            vec_push(out, &lines, span.line);
            rest = str_slice(rest, end + 1, rest.len);
            line_is_blank = true;
        }
        line_is_blank = line_is_blank && is_blank(rest);
    }
    return lines;
}
