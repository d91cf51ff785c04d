/* file.h - read and write files on disk. A project's files are read through repo/ instead. */
#pragma once

#include "base/diag.h"

enum { FILE_SIZE_LIMIT = 256 * 1024 * 1024 };

/* The bytes of a regular file of at most FILE_SIZE_LIMIT. Never waits on a pipe or a device. */
bool file_read(Arena *out, Str path, Str *bytes, Diag *error);
/* At most its first `size` bytes. Empty if it cannot be read. */
Str file_read_start(Arena *out, Str path, size_t size);
/* Sets the error for a file past the limit, and returns false. */
bool file_too_large(Arena *out, Str path, Diag *error);
/* Replaces the file in one step, so that no reader sees a part of it, and makes its folder if
 * need be. A device or pipe, such as /dev/stdout, is written in place. */
bool file_write(Arena *out, Str path, Str bytes, Diag *error);
/* The same, for bytes that come in several large parts. */
bool file_write_parts(Arena *out, Str path, const StrVec *parts, Diag *error);
/* The same, for more bytes than should be held at once. `fill` fails as file_write_all does. */
typedef bool FileFill(void *context, int descriptor);
bool file_write_with(Arena *out, Str path, FileFill *fill, void *context, Diag *error);
/* Makes a folder and those above it. One that exists is no error. */
bool file_make_folders(Arena *out, Str path, Diag *error);
/* Writes all of `bytes` to a descriptor. On failure errno says why. */
bool file_write_all(int descriptor, Str bytes);

/* These follow symbolic links. */
bool file_exists(Str path);
bool file_is_folder(Str path);
/* The absolute path with no links in it, or the empty string if nothing is there. */
Str file_real_path(Arena *out, Str path);
