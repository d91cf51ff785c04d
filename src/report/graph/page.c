#include "report/graph/page.h"

#include <assert.h>
#include <sha2.h>
#include <zlib.h>

#include "base/buf.h"

/* Data of up to this many bytes stays as it is, for whoever reads or searches the file. */
enum { MOST_PLAIN_DATA = 512 * 1024 };

static void add_base64(Buf *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t end = out->len + (size + 2) / 3 * 4;
    vec_reserve(out->arena, out, end);
    char *next = out->items + out->len;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *next++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    out->len = end;
}

static void allow_only(Buf *out, const char *directive, Str source) {
    SHA2_CTX context;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)source.ptr, source.len);
    SHA256Final(digest, &context);
    buf_printf(out, "; %s 'sha256-", directive);
    add_base64(out, digest, sizeof digest);
    buf_add_char(out, '\'');
}

static void add_policy(Buf *out, bool is_live) {
    buf_add_c(out, "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
                   "require-trusted-types-for 'script'");
    allow_only(out, "script-src", viewer_script);
    allow_only(out, "style-src", viewer_style);
    if (is_live)
        buf_add_c(out, "; connect-src 'self'");
}

/* ---- Data ---- */

/* Without a `<`, nothing can end the element. In JSON it only occurs inside a string. */
static void escape_part(void *parts, size_t index, Worker *worker) {
    Str *part = (Str *)parts + index;
    Str rest = *part;
    Buf text = {worker->keep};
    for (size_t at; (at = str_find_char(rest, '<')) != STR_NOT_FOUND;) {
        buf_add(&text, str_slice(rest, 0, at));
        buf_add(&text, STR("\\u003c"));
        rest = str_slice(rest, at + 1, rest.len);
    }
    buf_add(&text, rest);
    *part = buf_str(&text);
}

/* One line: the part, compressed and in base64. viewer/unpack.js undoes it. */
static void pack_part(void *parts, size_t index, Worker *worker) {
    Str *part = (Str *)parts + index;
    uLongf size = compressBound(part->len);
    uint8_t *packed = arena_alloc_raw(worker->scratch, size);
    int status = compress2(packed, &size, (const Bytef *)part->ptr, part->len, Z_BEST_SPEED);
    assert(status == Z_OK);
    Buf line = {worker->scratch};
    buf_add_char(&line, '\n');
    add_base64(&line, packed, size);
    *part = str_copy(worker->keep, buf_str(&line));
}

static void add_data(Arena *out, Pool *pool, StrVec *page, const StrVec *data) {
    size_t first = page->len, size = 0;
    for (size_t i = 0; i < data->len; i++) {
        vec_push(out, page, data->items[i]);
        size += data->items[i].len;
    }
    pool_for(pool, data->len, size > MOST_PLAIN_DATA ? pack_part : escape_part,
             page->items + first);
}

/* ---- The shell ---- */

/* Adds the shell up to its next blank, which must be this one. */
static void add_until(Arena *out, StrVec *page, Str *shell, Str blank) {
    size_t at = str_find(*shell, blank);
    assert(at != STR_NOT_FOUND);
    vec_push(out, page, str_slice(*shell, 0, at));
    *shell = str_slice(*shell, at + blank.len, shell->len);
}

StrVec page_write(Arena *out, Pool *pool, const PageData *data, Str version) {
    StrVec page = {0};
    Str shell = viewer_shell;
    Buf policy = {out};
    add_policy(&policy, version.len > 0);
    add_until(out, &page, &shell, STR("@version@"));
    vec_push(out, &page, version);
    add_until(out, &page, &shell, STR("@policy@"));
    vec_push(out, &page, buf_str(&policy));
    add_until(out, &page, &shell, STR("@style@"));
    vec_push(out, &page, viewer_style);
    add_until(out, &page, &shell, STR("@outline@"));
    add_data(out, pool, &page, &data->outline);
    add_until(out, &page, &shell, STR("@details@"));
    add_data(out, pool, &page, &data->details);
    add_until(out, &page, &shell, STR("@script@"));
    vec_push(out, &page, viewer_script);
    vec_push(out, &page, shell);
    return page;
}
