/* python_model.h - what dbt's own parsing takes from a Python model, which it does not run. */
#pragma once

#include "project/dbt/render/engine.h"

enum { PYTHON_DEPTH_LIMIT = 100 };

typedef struct {
    VEC(EngineRef) refs;
    DataVec configs;
    Hash content; /* of its syntax, so not of layout or comments */
    Diag error;
} PythonModel;

/* The calls of dbt.ref, dbt.source and dbt.config, whose arguments must be literals. */
PythonModel python_read_model(Arena *out, Str path, Str code);
