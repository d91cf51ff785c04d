/* page.h - the viewer and its data as one HTML file.
 *
 * Invariant: the data is only ever parsed as JSON, and the page's policy lets no other script or
 * style run. Only a live page may make a request, and only to where it came from. */
#pragma once

#include "report/graph/page_data.h"

/* With a `version`, which is a word that names the data, the page is live: it asks its server for
 * newer data. The parts of the result live as long as `out` and `pool`. */
StrVec page_write(Arena *out, Pool *pool, const PageData *data, Str version);

/* The files of viewer/, which viewer/embed.cmake puts into the binary. */
extern const Str viewer_shell, viewer_style, viewer_script;
