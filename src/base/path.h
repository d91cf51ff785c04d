/* path.h - paths as text. Nothing here looks at a disk.
 *
 * A normal path has single `/` separators, none at its end, no `.` part, and `..` only at its
 * start. The normal form of the current folder is the empty string. Results may borrow from the
 * arguments. */
#pragma once

#include "base/str.h"

Str path_normalise(Arena *out, Str path);
/* `path` as seen from `folder`, normalised. An absolute `path` ignores the folder. */
Str path_join(Arena *out, Str folder, Str path);

/* For "models/a.b.sql": "models", "a.b.sql", "a.b" and ".sql". Each is empty if there is none. */
Str path_dirname(Str path);
Str path_basename(Str path);
Str path_stem(Str path);
Str path_extension(Str path);
/* Whether the extension is among those listed, as in ".yml .yaml", in any case. NULL lists all. */
bool path_has_extension(Str path, const char *extensions);

/* The rest take normal paths. */

bool path_is_absolute(Str path);
/* Whether it is absolute, or climbs out of the folder it starts in. */
bool path_escapes(Str path);
/* Whether `path` is `folder` or lies below it. */
bool path_is_within(Str folder, Str path);
/* The way from `folder` to `path`, with `..` where needed. Both start from the same place. */
Str path_relative(Arena *out, Str folder, Str path);

/* Matches the whole path. `?`, `*` and `[a-z]` or `[!a-z]` stay within one part, `**` crosses
 * parts, and a backslash quotes. A `**` that is a whole part also matches no part at all. */
bool path_matches_glob(Str pattern, Str path);
