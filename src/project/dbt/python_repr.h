/* python_repr.h - Python's repr() and str() of a value that was read from YAML. */
#pragma once

#include "base/buf.h"
#include "base/data.h"

void python_write_repr(Buf *out, const Data *value);
void python_write_str(Buf *out, const Data *value);
void python_write_string_repr(Buf *out, Str text);
