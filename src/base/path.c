#include "base/path.h"

#include "base/buf.h"

static bool is_normal(Str path) {
    if (str_ends_with(path, STR("/")))
        return false;
    while (path.len > 0) {
        Str part = str_take_until(&path, '/');
        if (part.len == 0 || str_is(part, ".") || str_is(part, ".."))
            return false;
    }
    return true;
}

static void add_part(Buf *path, Str part) {
    if (path->len > 0 && vec_last(path) != '/')
        buf_add_char(path, '/');
    buf_add(path, part);
}

Str path_normalise(Arena *out, Str path) {
    if (is_normal(path))
        return path;
    bool absolute = path_is_absolute(path);
    Buf normal = {out};
    if (absolute)
        buf_add_char(&normal, '/');

    size_t removable = 0;
    while (path.len > 0) {
        Str part = str_take_until(&path, '/');
        if (part.len == 0 || str_is(part, "."))
            continue;
        if (!str_is(part, "..")) {
            add_part(&normal, part);
            removable++;
        } else if (removable > 0) {
            normal.len = path_dirname(buf_str(&normal)).len;
            removable--;
        } else if (!absolute) {
            add_part(&normal, part);
        }
    }
    return buf_str(&normal);
}

Str path_join(Arena *out, Str folder, Str path) {
    if (folder.len == 0 || path_is_absolute(path))
        return path_normalise(out, path);
    Buf joined = {out};
    vec_reserve(out, &joined, folder.len + 1 + path.len);
    buf_add(&joined, folder);
    add_part(&joined, path);
    return path_normalise(out, buf_str(&joined));
}

Str path_dirname(Str path) {
    size_t slash = str_rfind_char(path, '/');
    if (slash == STR_NOT_FOUND)
        return (Str){0};
    return str_slice(path, 0, slash == 0 ? 1 : slash);
}

Str path_basename(Str path) {
    size_t slash = str_rfind_char(path, '/');
    return slash == STR_NOT_FOUND ? path : str_slice(path, slash + 1, path.len);
}

Str path_extension(Str path) {
    Str name = path_basename(path);
    size_t dot = str_rfind_char(name, '.');
    return dot == 0 ? (Str){0} : str_slice(name, dot, name.len);
}

Str path_stem(Str path) {
    Str name = path_basename(path);
    return str_slice(name, 0, name.len - path_extension(name).len);
}

bool path_has_extension(Str path, const char *extensions) {
    Str extension = path_extension(path);
    for (Str rest = str_from(extensions); rest.len > 0;)
        if (str_eq_nocase(extension, str_take_until(&rest, ' ')))
            return true;
    return !extensions;
}

bool path_is_absolute(Str path) {
    return path.len > 0 && path.ptr[0] == '/';
}

bool path_escapes(Str path) {
    return path_is_absolute(path) || path_is_within(STR(".."), path);
}

bool path_is_within(Str folder, Str path) {
    if (folder.len == 0)
        return !path_escapes(path);
    return str_starts_with(path, folder) &&
           (path.len == folder.len || path.ptr[folder.len] == '/' || str_is(folder, "/"));
}

Str path_relative(Arena *out, Str folder, Str path) {
    while (folder.len > 0 && path.len > 0) {
        Str folder_rest = folder;
        Str path_rest = path;
        if (!str_eq(str_take_until(&folder_rest, '/'), str_take_until(&path_rest, '/')))
            break;
        folder = folder_rest;
        path = path_rest;
    }
    if (folder.len == 0)
        return path;

    Buf way = {out};
    for (; folder.len > 0; str_take_until(&folder, '/'))
        add_part(&way, STR(".."));
    if (path.len > 0)
        add_part(&way, path);
    return buf_str(&way);
}

/* The length of the `[...]` that starts `pattern`, or 0 if it does not close. */
static size_t match_class(Str pattern, char c, bool *matches) {
    bool negated = pattern.len > 1 && (pattern.ptr[1] == '!' || pattern.ptr[1] == '^');
    size_t first = negated ? 2 : 1;
    bool listed = false;
    for (size_t i = first; i < pattern.len; i++) {
        if (pattern.ptr[i] == ']' && i > first) {
            *matches = listed != negated && c != '/';
            return i + 1;
        }
        char low = pattern.ptr[i];
        if (i + 2 < pattern.len && pattern.ptr[i + 1] == '-' && pattern.ptr[i + 2] != ']')
            i += 2;
        listed |= low <= c && c <= pattern.ptr[i];
    }
    return 0;
}

/* The length of the item that starts `pattern` if it matches `c`, else 0. It is not a star. */
static size_t match_one(Str pattern, char c) {
    if (pattern.ptr[0] == '?')
        return c != '/';
    if (pattern.ptr[0] == '\\' && pattern.len > 1)
        return pattern.ptr[1] == c ? 2 : 0;
    bool matches = false;
    size_t length = pattern.ptr[0] == '[' ? match_class(pattern, c, &matches) : 0;
    if (length > 0)
        return matches ? length : 0;
    return pattern.ptr[0] == c;
}

/* A star that can take more of the path if what follows it fails. */
typedef struct {
    bool active, whole_parts;
    size_t in_pattern, in_path;
} Star;

static bool star_take_more(Star *star, Str path, bool crosses_parts) {
    Str rest = str_slice(path, star->in_path, path.len);
    if (!star->active || rest.len == 0 || (!crosses_parts && rest.ptr[0] == '/'))
        return false;
    size_t last_taken = star->whole_parts ? str_find_char(rest, '/') : 0;
    if (last_taken == STR_NOT_FOUND)
        return false;
    star->in_path += last_taken + 1;
    return true;
}

/* Only the latest star of each kind is ever retried, so no pattern takes exponential time. */
bool path_matches_glob(Str pattern, Str path) {
    Star single = {0};
    Star twin = {0};
    size_t in_pattern = 0;
    size_t in_path = 0;
    while (in_pattern < pattern.len || in_path < path.len) {
        Str rest = str_slice(pattern, in_pattern, pattern.len);
        if (str_starts_with(rest, STR("**"))) {
            bool whole_parts = str_starts_with(rest, STR("**/")) &&
                               (in_pattern == 0 || pattern.ptr[in_pattern - 1] == '/');
            in_pattern += whole_parts ? 3 : 2;
            twin = (Star){true, whole_parts, in_pattern, in_path};
            single.active = false;
            continue;
        }
        if (str_starts_with(rest, STR("*"))) {
            single = (Star){true, false, ++in_pattern, in_path};
            continue;
        }
        size_t length = rest.len > 0 && in_path < path.len ? match_one(rest, path.ptr[in_path]) : 0;
        if (length > 0) {
            in_pattern += length;
            in_path++;
            continue;
        }
        single.active = star_take_more(&single, path, false);
        if (!single.active && !star_take_more(&twin, path, true))
            return false;
        const Star *retried = single.active ? &single : &twin;
        in_pattern = retried->in_pattern;
        in_path = retried->in_path;
    }
    return true;
}
