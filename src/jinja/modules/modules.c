#include "jinja/modules/members.h"

typedef struct {
    const JinjaModule *module;
    JinjaClock *clock;
} Instance;

static bool module_attribute(Jinja *jinja, void *self, Str name, JinjaValue *result) {
    const Instance *instance = self;
    const JinjaModule *module = instance->module;
    const JinjaNative *function = jinja_find_native(module->functions, name);
    if (function)
        *result = jinja_function(function, instance->clock);
    return function || (module->member && module->member(jinja, instance->clock, name, result));
}

static Str module_repr(Jinja *jinja, void *self) {
    return str_format(jinja->arena, "<%s>", ((const Instance *)self)->module->name);
}

static JinjaValue module_call(Jinja *jinja, void *self, const JinjaArgs *args) {
    return ((const Instance *)self)->module->construct(jinja, NULL, args);
}

JinjaValue jinja_module(Jinja *jinja, const JinjaModule *module, JinjaClock *clock) {
    static const JinjaClass plain = {"module", module_attribute, .repr = module_repr};
    static const JinjaClass callable = {"type", module_attribute, .call = module_call,
                                        .repr = module_repr};
    Instance *instance = NEW(jinja->arena, Instance);
    *instance = (Instance){module, clock};
    return jinja_object(module->construct ? &callable : &plain, instance);
}

JinjaValue jinja_modules(Jinja *jinja, JinjaClock clock) {
    const JinjaModule *const modules[] = {&jinja_pytz_module, &jinja_datetime_module,
                                          &jinja_re_module, &jinja_itertools_module};
    JinjaClock *kept = arena_copy(jinja->arena, &clock, sizeof clock);
    JinjaValue all = jinja_dict(jinja);
    for (size_t i = 0; i < COUNTOF(modules); i++)
        jinja_dict_put(jinja, all.dict, jinja_string(str_from(modules[i]->name)),
                       jinja_module(jinja, modules[i], kept));
    return all;
}
