/* yaml_scalar.h - what an unquoted scalar means in YAML 1.1, as PyYAML reads it. */
#pragma once

#include "base/data.h"

/* Sets the kind and value of `scalar` from its text. */
void yaml_scalar_resolve(Arena *scratch, Data *scalar);
