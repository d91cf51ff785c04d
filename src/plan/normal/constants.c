/* Constant folding. Only where the result has the type that its literal would have. */
#include <inttypes.h>

#include "base/buf.h"
#include "plan/normal/rules.h"

static bool fits_32_bits(int64_t value) {
    return value > INT32_MIN && value <= INT32_MAX;
}

/* Larger literals change type at bounds that differ between dialects. */
bool literal_integer(const Node *node, int64_t *value) {
    return node_is(node, EXPR_LITERAL, LITERAL_NUMBER) && str_to_int(node->head.name, value) &&
           fits_32_bits(*value);
}

const Node *literal_from_integer(Norm *n, int64_t value) {
    return node_literal(n->plan, LITERAL_NUMBER, str_format(n->arena, "%" PRId64, value));
}

const Node *literal_respell_number(Norm *n, const Node *number) {
    Str written = number->head.name;
    Buf plain = {n->arena};
    for (size_t i = 0; i < written.len; i++)
        if (written.ptr[i] != '_')
            buf_add_char(&plain, ascii_lower(written.ptr[i]));
    return node_literal(n->plan, LITERAL_NUMBER, buf_str(&plain));
}

bool literal_is_non_null(const Node *node) {
    return node_kind(node) == EXPR_LITERAL && node->head.op != LITERAL_NULL &&
           node->head.op != LITERAL_OTHER;
}

/* Skips what some collation ignores: punctuation, spaces and leading zeros. */
static size_t next_significant(Str text, size_t at) {
    while (at < text.len && !ascii_is_letter(text.ptr[at]) &&
           (!ascii_is_digit(text.ptr[at]) || text.ptr[at] == '0'))
        at++;
    return at;
}

static bool is_ascii_string(const Node *node) {
    for (size_t i = 0; i < node->head.name.len; i++)
        if ((unsigned char)node->head.name.ptr[i] > '~')
            return false;
    return node_is(node, EXPR_LITERAL, LITERAL_STRING);
}

bool literals_surely_differ(const Node *a, const Node *b) {
    int64_t first;
    int64_t second;
    if (literal_integer(a, &first) && literal_integer(b, &second))
        return first != second;
    if (!is_ascii_string(a) || !is_ascii_string(b))
        return false;
    Str x = a->head.name;
    Str y = b->head.name;
    size_t i = next_significant(x, 0);
    size_t j = next_significant(y, 0);
    while (i < x.len && j < y.len && ascii_lower(x.ptr[i]) == ascii_lower(y.ptr[j])) {
        i = next_significant(x, i + 1);
        j = next_significant(y, j + 1);
    }
    return i < x.len || j < y.len;
}

/* Division is left alone: `4 / 2` is an integer, a decimal or a float, by dialect. */
static const Node *fold_integers(Norm *n, Str operator, int64_t left, int64_t right) {
    int64_t result;
    if (str_is(operator, "+"))
        result = left + right;
    else if (str_is(operator, "-"))
        result = left - right;
    else if (str_is(operator, "*"))
        result = left * right;
    else
        return NULL;
    return fits_32_bits(result) ? literal_from_integer(n, result) : NULL;
}

/* Doubling a string at each of sixty steps must not be carried out. */
static const Node *fold_strings(Norm *n, const Node *left, const Node *right) {
    enum { LONGEST = 4096 };
    if (!node_is(left, EXPR_LITERAL, LITERAL_STRING) ||
        !node_is(right, EXPR_LITERAL, LITERAL_STRING) ||
        left->head.name.len + right->head.name.len > LONGEST)
        return NULL;
    Str joined = str_concat(n->arena, left->head.name, right->head.name);
    return node_literal(n->plan, LITERAL_STRING, joined);
}

const Node *fold_call(Norm *n, const Node *call) {
    int64_t left;
    int64_t right;
    if (call->head.op == CALL_PREFIX && call->count == 1 && literal_integer(call->args[0], &right))
        return str_is(call->head.name, "*") ? NULL : fold_integers(n, call->head.name, 0, right);
    if (call->head.op != CALL_INFIX || call->count != 2)
        return NULL;
    if (literal_integer(call->args[0], &left) && literal_integer(call->args[1], &right))
        return fold_integers(n, call->head.name, left, right);
    return str_is(call->head.name, "||") ? fold_strings(n, call->args[0], call->args[1]) : NULL;
}
