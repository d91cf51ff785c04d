/* members.h - what the modules share: a module is an object whose members come from a table. */
#pragma once

#include "jinja/builtins.h"
#include "jinja/modules/modules.h"

typedef struct {
    const char *name;
    const JinjaNative *functions; /* each gets the clock as its `self` */
    /* Any other members. */
    bool (*member)(Jinja *jinja, JinjaClock *clock, Str name, JinjaValue *result);
    JinjaFunction *construct; /* for a Python class, which is a module that can be called */
} JinjaModule;

extern const JinjaModule jinja_re_module, jinja_datetime_module, jinja_pytz_module,
    jinja_itertools_module;

JinjaValue jinja_module(Jinja *jinja, const JinjaModule *module, JinjaClock *clock);
