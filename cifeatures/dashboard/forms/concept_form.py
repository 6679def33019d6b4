"""The controls that describe a concept: a formula or a truth table, and how to draw its rows."""

import streamlit as st

from cifeatures.builder import Recipe
from cifeatures.builder.recipe import LIMITS
from cifeatures.builder.structure import formula_of_cells
from cifeatures.dashboard.charts.karnaugh import gray_order
from cifeatures.dashboard.widgets.basics import choice, kept
from cifeatures.data.attributes import Nominal
from cifeatures.methods.settings import Setting

TYPED, CLICKED = "Type a formula", "Click a truth table"
EXAMPLES = {
    "Parity": "odd(a, b, c, d)",
    "Terms": "(a and b) or (c and d) or (e and f)",
    "Count": "exactly 2 of (a, b, c, d, e)",
    "Values": 'head = body or (head = "round" and hat = "red")',
    "Thresholds": "odd(age > 40, dose <= 1.5, smoker)",
}
_FIRST = Recipe(EXAMPLES["Parity"])
_FIRST_CELLS = frozenset({(0, 0, 1), (0, 1, 0), (1, 0, 0)})
_SYNTAX = """
| Write | For |
|---|---|
| `a and not b`, `a or b` | columns of 0 and 1 |
| `odd(a, b, c)`, `even(a, b)` | parity; `odd(a, b)` is XOR |
| `exactly 2 of (a, b, c)` | also `at least`, `at most` |
| `hat = "red"`, `hat in {"red", "blue"}` | named values |
| `grade >= 3`, `2 <= rooms <= 4` | small whole numbers |
| `age is missing`, `age is not missing` | gaps |
| `head = body`, `a < b` | two columns compared |
| `age >= 40`, `x < .5`, `1 < dose <= 4` | thresholds |
"""


def formula_control() -> str:
    about = "Each way remembers its own concept."
    way = choice("Say when the class is 1", [TYPED, CLICKED], "concept way", about)
    return _typed() if way == TYPED else _clicked()


def size_controls() -> tuple[int, int, float]:
    irrelevant, rows, noise = LIMITS
    return _slider(irrelevant), _slider(rows, step=100), _slider(noise, 100, "%d%%") / 100


def _slider(limit: Setting, scale: int = 1, shown: str = "%d", step: int = 1) -> int:
    numbers = limit.low, limit.high, getattr(_FIRST, limit.name)
    low, high, first = (round(scale * number) for number in numbers)
    options = kept(f"concept {limit.name}", limit.help)
    return st.slider(limit.label, low, high, first, step, shown, **options)


def restore(recipe: Recipe) -> None:
    values = vars(recipe) | {"way": TYPED, "noise": round(100 * recipe.noise)}
    for name in ("way", "formula", *(limit.name for limit in LIMITS)):
        st.session_state[f"concept {name}"] = values[name]


def _typed() -> str:
    about = "Name any columns you like, and press Enter. Features print in this syntax too."
    formula = st.text_input("Formula", _FIRST.formula, **kept("concept formula", about))
    with st.container(horizontal=True, gap="xsmall"):
        for name, example in EXAMPLES.items():
            st.button(
                name,
                size="small",
                help=f"An example: `{example}`",
                on_click=st.session_state.update,
                args=({"concept formula": example},),
            )
    st.expander("What you can write", type="compact").markdown(_SYNTAX)
    return formula


def _clicked() -> str:
    """A Karnaugh map of buttons. Each size of table remembers its own cells."""
    n = choice("Attributes", [2, 3, 4], "concept size", "How many the table has.", default=3)
    cells: set = st.session_state.setdefault("concept cells", set(_FIRST_CELLS))
    bits = [Nominal(name, (0, 1)) for name in "abcd"[:n]]
    down, across = bits[: n // 2], bits[n // 2 :]

    def label(attributes: list[Nominal], codes: tuple[int, ...]) -> str:
        return " ".join(f"{bit.name}={code}" for bit, code in zip(attributes, codes, strict=True))

    with st.container(key="truth-table", gap="xxsmall"):
        with st.container(horizontal=True, gap="xxsmall"):
            for text in ("&nbsp;", *(label(across, column) for column in gray_order(across))):
                st.caption(text, text_alignment="center")
        for line in gray_order(down):
            with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center"):
                st.caption(label(down, line), text_alignment="center")
                for cell in (line + column for column in gray_order(across)):
                    st.button(
                        str(int(cell in cells)),
                        key=f"cell-{''.join(map(str, cell))}",
                        type="primary" if cell in cells else "secondary",
                        width="stretch",
                        on_click=cells.symmetric_difference_update,
                        args=({cell},),
                    )
    st.caption("Click a cell to switch its class between 0 and 1.")
    true_cells = sorted(cell for cell in cells if len(cell) == n)
    return formula_of_cells("abcd"[:n], true_cells) if 0 < len(true_cells) < 2**n else ""
