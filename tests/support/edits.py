"""Small random dbt projects, and edits to them that keep them valid.

Every column is an integer. The edits are a mix of real changes and of refactors, some of which
span several models.
"""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field

FORMULAS = ["{}", "{}", "{} + 1", "{} * 2", "coalesce({}, 0)", "case when {} > 2 then 1 else 0 end"]
FILTERS = ["{} > 1", "{} < 5", "{} is not null", "{} <> 3"]
MATERIALIZATIONS = ["table"] * 3 + ["view"] * 4 + ["ephemeral", "incremental"]
KINDS = ["list"] * 5 + ["star", "star", "distinct", "group", "union", "introspect"]
COPYING_KINDS = ("star", "introspect")
MODELS = 8


@dataclass
class Term:
    """A formula or a condition on one column of the model's parent."""

    template: str
    column: str

    def sql(self) -> str:
        return self.template.format(self.column)


@dataclass
class Model:
    parent: str
    kind: str
    materialized: str
    outputs: dict[str, Term]
    filters: list[Term] = field(default_factory=list)
    lookup: tuple[str, str, str] | None = None  # its column must be among a model's column's values
    style: str = "flat"
    alias: str = ""
    reads_itself: bool = False

    def terms(self) -> list[Term]:
        return [*self.outputs.values(), *self.filters]


class Group:
    """A seed, a macro and the models that descend from them."""

    def __init__(self, prefix: str, dice: random.Random) -> None:
        self.prefix = prefix
        self.dice = dice
        self.count = 0
        self.seed = f"{prefix}_raw"
        self.cells = {name: self.some_cells() for name in "abcd"}
        self.step = 1
        self.models: dict[str, Model] = {}
        while len(self.models) < MODELS:
            self.attempt(Group.add_model)

    def some_cells(self) -> list[str]:
        return ["1", *(self.dice.choice(["", *"123456"]) for _ in range(7))]

    def new_name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def columns(self, name: str) -> list[str]:
        if name == self.seed:
            return list(self.cells)
        model = self.models[name]
        return self.columns(model.parent) if model.kind in COPYING_KINDS else list(model.outputs)

    def relations(self) -> list[str]:
        """The names in the warehouse."""
        built = {n: m for n, m in self.models.items() if m.materialized != "ephemeral"}
        return [self.seed, *(model.alias or name for name, model in built.items())]

    def is_valid(self, model: Model) -> bool:
        known = {self.seed, *self.models}
        if model.parent not in known or (model.lookup and model.lookup[1] not in known):
            return False
        inputs = self.columns(model.parent)
        parent = self.models.get(model.parent)
        if model.lookup:
            own, other, column = model.lookup
            if own not in inputs or column not in self.columns(other):
                return False
        return (
            all(term.column in inputs for term in model.terms())
            and (model.kind in COPYING_KINDS or bool(model.outputs))
            and (model.kind != "union" or len(model.outputs) == len(inputs))
            and not (model.kind == "introspect" and parent and parent.materialized == "ephemeral")
        )

    def attempt(self, edit: Callable[["Group"], object]) -> bool:
        """Make an edit, and take it back if it does not apply or leaves the group invalid."""
        before = copy.deepcopy((self.models, self.cells))
        try:
            edit(self)
            if all(self.is_valid(model) for model in self.models.values()):
                return True
        except (IndexError, KeyError):
            pass
        self.models, self.cells = before
        return False

    def edit(self) -> list[str]:
        """Make one to three edits, and return their names."""
        made: list[str] = []
        wanted = self.dice.choice([1, 1, 2, 3])
        while len(made) < wanted:
            edit = self.dice.choice(EDITS)
            if any(self.attempt(edit) for _ in range(5)):
                made.append(edit.__name__)
        return made

    def select_list(self, model: Model) -> str:
        if model.kind == "star":
            return "*"
        if model.kind == "introspect":
            asked = f"adapter.get_columns_in_relation(ref('{model.parent}'))"
            return f"{{{{ {asked} | map(attribute='name') | join(', ') }}}}"
        items = [term.sql() for term in model.outputs.values()]
        if model.kind == "group":
            items[1:] = [f"max({item})" for item in items[1:]]
        listed = ", ".join(
            f"{sql} as {name}" for sql, name in zip(items, model.outputs, strict=True)
        )
        return f"distinct {listed}" if model.kind == "distinct" else listed

    def sql(self, name: str) -> str:
        model = self.models[name]
        parent = f"{{{{ ref('{model.parent}') }}}}"
        conditions = ["true", *(term.sql() for term in model.filters)]
        if model.lookup:
            own, other, column = model.lookup
            conditions.append(f"p.{own} in (select o.{column} from {{{{ ref('{other}') }}}} as o)")
        # An incremental run adds nothing, so old rows stay unless the model is refreshed.
        never = "not exists (select 1 from {{ this }})" if model.reads_itself else "1 = 0"
        again = f"{{% if is_incremental() %}} and {never} {{% endif %}}"
        again *= model.materialized == "incremental"
        listed = "*" if model.style != "named" else ", ".join(self.columns(model.parent))
        source = (
            f"{parent} as p" if model.style == "flat" else f"(select {listed} from {parent}) as p"
        )
        text = f"select {self.select_list(model)} from {source}"
        text += f" where {' and '.join(conditions)}{again}"
        if model.kind == "group":
            text += " group by 1"
        if model.kind == "union":
            text += f" union all select * from {parent} as q where true{again}"
        refresh = f"full_refresh='{name}' in var('refresh', [])"
        alias = f", alias='{model.alias}'" if model.alias else ""
        return f"{{{{ config(materialized='{model.materialized}', {refresh}{alias}) }}}}\n{text}\n"

    def files(self) -> dict[str, str]:
        rows = [list(self.cells), *zip(*self.cells.values(), strict=True)]
        last = self.columns(next(reversed(self.models)))[0]
        refresh = f"{{{{ ('{self.seed}' in var('refresh', [])) | as_bool }}}}"
        return {
            f"seeds/{self.seed}.csv": "".join(",".join(row) + "\n" for row in rows),
            f"seeds/{self.seed}.yml": (
                f'seeds: [{{name: {self.seed}, config: {{full_refresh: "{refresh}"}}}}]\n'
            ),
            f"macros/{self.prefix}.sql": (
                f"{{% macro {self.prefix}_step() %}}{self.step}{{% endmacro %}}\n"
            ),
            f"tests/{self.prefix}_check.sql": (
                f"select {last} from {{{{ ref('{next(reversed(self.models))}') }}}} where false\n"
            ),
            **{f"models/{name}.sql": self.sql(name) for name in self.models},
        }

    # ---- Edits ----

    def some_term(self, parent: str, templates: list[str]) -> Term:
        return Term(self.dice.choice(templates), self.dice.choice(self.columns(parent)))

    def some_formula(self, parent: str) -> Term:
        return self.some_term(parent, [*FORMULAS, f"{{}} + {{{{{{{{ {self.prefix}_step() }}}}}}}}"])

    def pick(self, *kinds: str) -> tuple[str, Model]:
        """A model of one of these kinds. Early ones have more below them, and are preferred."""
        fitting = [item for item in self.models.items() if not kinds or item[1].kind in kinds]
        return fitting[min(self.dice.randrange(MODELS), self.dice.randrange(MODELS))]

    def add_model(self) -> None:
        dice = self.dice
        earlier = [self.seed, *self.models]
        parent = dice.choice(earlier[-3:])
        model = Model(parent, dice.choice(KINDS), dice.choice(MATERIALIZATIONS), {})
        if model.kind not in COPYING_KINDS:
            width = len(self.columns(parent)) if model.kind == "union" else dice.randint(2, 4)
            model.outputs = {self.new_name("c"): self.some_formula(parent) for _ in range(width)}
        if dice.random() < 0.4:
            model.filters.append(self.some_term(parent, FILTERS))
        if dice.random() < 0.15:
            other = dice.choice(earlier)
            model.lookup = (
                dice.choice(self.columns(parent)),
                other,
                dice.choice(self.columns(other)),
            )
        model.style = dice.choice(["flat", "flat", "star"])
        model.reads_itself = dice.random() < 0.5
        self.models[self.new_name(f"{self.prefix}_m")] = model

    def remove_model(self) -> None:
        del self.models[self.dice.choice(list(self.models))]

    def rename_model(self) -> None:
        old, _ = self.pick()
        new = self.new_name(f"{self.prefix}_m")
        self.models = {new if name == old else name: model for name, model in self.models.items()}
        for model in self.models.values():
            model.parent = new if model.parent == old else model.parent

    def change_formula(self) -> None:
        _, model = self.pick("list", "distinct", "group", "union")
        model.outputs[self.dice.choice(list(model.outputs))] = self.some_formula(model.parent)

    def add_column(self) -> None:
        _, model = self.pick("list", "distinct", "group")
        model.outputs[self.new_name("c")] = self.some_formula(model.parent)

    def drop_column(self) -> None:
        _, model = self.pick("list", "distinct", "group")
        del model.outputs[self.dice.choice(list(model.outputs))]

    def reorder_columns(self) -> None:
        _, model = self.pick("list", "distinct")
        model.outputs = dict(reversed(model.outputs.items()))

    def rename_column(self) -> None:
        _, owner = self.pick("list", "distinct", "group", "union")
        old, new = self.dice.choice(list(owner.outputs)), self.new_name("c")
        owner.outputs = {new if name == old else name: t for name, t in owner.outputs.items()}
        for term in (term for model in self.models.values() for term in model.terms()):
            term.column = new if term.column == old else term.column

    def change_filter(self) -> None:
        _, model = self.pick()
        model.filters = [self.some_term(model.parent, FILTERS)] * self.dice.randint(0, 1)

    def move_filter_up(self) -> None:
        _, model = self.pick()
        moved, parent = model.filters.pop(), self.models[model.parent]
        # Under a grouping or a union this is a near miss, and not a refactor.
        origin = parent.outputs.get(moved.column, Term("{}", moved.column))
        parent.filters.append(
            Term(moved.template.replace("{}", f"({origin.template})"), origin.column)
        )

    def move_formula_up(self) -> None:
        _, model = self.pick("list", "distinct", "group")
        name, parent = self.dice.choice(list(model.outputs)), self.models[model.parent]
        moved, new = model.outputs[name], self.new_name("c")
        origin = parent.outputs[moved.column]
        parent.outputs[new] = Term(
            moved.template.replace("{}", f"({origin.template})", 1), origin.column
        )
        model.outputs[name] = Term("{}", new)

    def split_model(self) -> None:
        _, model = self.pick()
        name = self.new_name(f"{self.prefix}_m")
        upper = Model(model.parent, "star", self.dice.choice(MATERIALIZATIONS), {}, model.filters)
        self.models = {name: upper, **self.models}
        model.parent, model.filters = name, []

    def restyle(self) -> None:
        _, model = self.pick()
        model.style = self.dice.choice([s for s in ("flat", "star", "named") if s != model.style])

    def rematerialize(self) -> None:
        _, model = self.pick()
        model.materialized = self.dice.choice(MATERIALIZATIONS)

    def change_alias(self) -> None:
        _, model = self.pick()
        model.alias = self.new_name(f"{self.prefix}_t")

    def change_macro(self) -> None:
        self.step += 1

    def change_cells(self) -> None:
        self.cells[self.dice.choice(list(self.cells))] = self.some_cells()

    def add_seed_column(self) -> None:
        self.cells = {self.new_name("c"): self.some_cells(), **self.cells}


EDITS = [
    *[Group.rename_column, Group.move_filter_up, Group.move_formula_up] * 2,
    *[Group.change_formula, Group.reorder_columns, Group.restyle] * 2,
    Group.add_model,
    Group.remove_model,
    Group.rename_model,
    Group.add_column,
    Group.drop_column,
    Group.change_filter,
    Group.split_model,
    Group.rematerialize,
    Group.change_alias,
    Group.change_macro,
    Group.change_cells,
    Group.add_seed_column,
]
