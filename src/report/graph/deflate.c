#include "report/graph/deflate.h"

enum { SHORTEST_MATCH = 6, LONGEST_MATCH = 257, WINDOW = 32768, HASH_BITS = 14 };
enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, SYMBOLS = 288, DISTANCE_SYMBOLS = 30 };
enum { LAST_FIXED_BLOCK = 3, BLOCK_HEADER_BITS = 3, DISTANCE_BITS = 5 };

/* Bits in the order that they are written, the first lowest. */
typedef struct {
    uint16_t bits, count;
} Code;

typedef struct {
    char *next;
    uint64_t pending;
    unsigned pending_count;
    Code symbols[SYMBOLS], distances[DISTANCE_SYMBOLS];
} Packer;

/* A Huffman code is written from its highest bit. */
static Code huffman_code(unsigned number, unsigned count) {
    Code code = {0, (uint16_t)count};
    for (unsigned i = 0; i < count; i++)
        code.bits = (uint16_t)(code.bits << 1 | (number >> i & 1));
    return code;
}

/* The table of section 3.2.6. */
static void make_fixed_codes(Packer *packer) {
    static const struct {
        unsigned first, end, code, count;
    } ranges[] = {{0, 144, 0x30, 8}, {144, 256, 0x190, 9}, {256, 280, 0, 7}, {280, 288, 0xC0, 8}};
    for (size_t r = 0; r < COUNTOF(ranges); r++)
        for (unsigned i = ranges[r].first; i < ranges[r].end; i++)
            packer->symbols[i] =
                huffman_code(ranges[r].code + i - ranges[r].first, ranges[r].count);
    for (unsigned i = 0; i < DISTANCE_SYMBOLS; i++)
        packer->distances[i] = huffman_code(i, DISTANCE_BITS);
}

static void put_bits(Packer *packer, unsigned bits, unsigned count) {
    packer->pending |= (uint64_t)bits << packer->pending_count;
    packer->pending_count += count;
    if (packer->pending_count < 32)
        return;
    for (unsigned i = 0; i < 4; i++)
        packer->next[i] = (char)(packer->pending >> 8 * i);
    packer->next += 4;
    packer->pending >>= 32;
    packer->pending_count -= 32;
}

static void put_code(Packer *packer, Code code) {
    put_bits(packer, code.bits, code.count);
}

/* Section 3.2.5: a symbol stands for a number's size and its `leading` highest bits, and the other
 * bits follow as they are. */
static void put_number(Packer *packer, const Code *codes, unsigned number, unsigned leading) {
    unsigned size = 32 - (unsigned)__builtin_clz(number | 1);
    unsigned extra = size > leading ? size - leading : 0;
    put_code(packer, codes[(extra << (leading - 1)) + (number >> extra)]);
    put_bits(packer, number & ((1U << extra) - 1), extra);
}

/* Of the next SHORTEST_MATCH bytes. */
static size_t hash_at(const char *text) {
    const uint8_t *b = (const uint8_t *)text;
    uint64_t word = (uint32_t)(b[0] | b[1] << 8 | b[2] << 16 | (uint32_t)b[3] << 24);
    word |= (uint64_t)(b[4] | b[5] << 8) << 32;
    return (size_t)(word * 0x9E3779B97F4A7C15 >> (64 - HASH_BITS));
}

static size_t match_length(Str text, size_t earlier, size_t at) {
    if (earlier == at || at - earlier > WINDOW)
        return 0;
    size_t most = text.len - at < LONGEST_MATCH ? text.len - at : LONGEST_MATCH;
    const char *a = text.ptr + earlier, *b = text.ptr + at;
    size_t length = 0;
    while (length + 8 <= most && memcmp(a + length, b + length, 8) == 0)
        length += 8;
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

Str deflate_text(Arena *out, Str text) {
    /* No byte takes more than nine bits. */
    char *start = arena_alloc_raw(out, text.len + text.len / 8 + 8);
    uint32_t *last_seen = NEW_ARRAY(out, uint32_t, 1 << HASH_BITS);
    Packer packer = {start};
    make_fixed_codes(&packer);
    put_bits(&packer, LAST_FIXED_BLOCK, BLOCK_HEADER_BITS);

    for (size_t at = 0; at < text.len;) {
        size_t earlier = at;
        if (at + SHORTEST_MATCH <= text.len) {
            uint32_t *seen = &last_seen[hash_at(text.ptr + at)];
            earlier = *seen;
            *seen = (uint32_t)at;
        }
        size_t length = match_length(text, earlier, at);
        if (length < SHORTEST_MATCH) {
            put_code(&packer, packer.symbols[(uint8_t)text.ptr[at++]]);
            continue;
        }
        /* Lengths count from 3, and distances from 1. */
        put_number(&packer, packer.symbols + FIRST_LENGTH, (unsigned)length - 3, 3);
        put_number(&packer, packer.distances, (unsigned)(at - earlier) - 1, 2);
        at += length;
    }

    put_code(&packer, packer.symbols[END_OF_BLOCK]);
    for (unsigned done = 0; done < packer.pending_count; done += 8)
        *packer.next++ = (char)(packer.pending >> done);
    return (Str){start, (size_t)(packer.next - start)};
}
