"""Lesson 4: the four operators on real parents, and the ancestry of a run's winner."""

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import choice, kept
from cifeatures.lessons.births import Birth, Chromosome, ancestry, examples, improvements
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.methods.mfe2ga.operators import Bits
from cifeatures.methods.registry import PAPER

N_EXAMPLES = 10
ANCESTRY = "The winner's ancestry"
OPERATORS = {  # a plain name, what the ringed bits are, and what the struck ones are
    "attribute mutation": ("Flip bits", "Ringed bits flipped by chance.", ""),
    "subset mutation": (
        "Redraw a subset",
        "The ringed subset was drawn afresh.",
        "The struck one was lost.",
    ),
    "attribute crossover": (
        "Swap a stretch",
        "The ringed stretch came from the second parent.",
        "The struck stretch of the first parent was lost.",
    ),
    "subset crossover": (
        "Deal subsets",
        "Ringed subsets came from the second parent.",
        "Struck subsets of the first parent were lost.",
    ),
}


def family(birth: Birth) -> str:
    def grid(title: str, member: Chromosome, marked: Bits, style: str = "marked") -> str:
        return pictures.panel(
            f"{title}<small>fitness {member.fitness:.3f}</small>",
            pictures.bit_grid(member.bits, run.names, marked, style),
        )

    lost, gained, donated = birth.marks()
    name, rings, strikes = OPERATORS[birth.operator]
    title = "Parent" if donated is None else "First parent"
    parents = grid(title, birth.parents[0], lost, "lost" if strikes else "marked")
    if donated is not None:
        parents += grid("Second parent", birth.parents[1], donated)
    note = f"<b>{name}</b> ({birth.operator}), in generation {birth.generation}."
    note += f" {rings}" * bool(gained.any() or not strikes) + f" {strikes}" * bool(lost.any())
    return (
        f'<div class="row parents">{parents}</div>'
        f'<div class="row parents">{grid("↓ Child", birth.child, gained)}'
        f'<div class="aside">{note}{line_of(birth)}</div></div>'
    )


def line_of(birth: Birth) -> str:
    if view != ANCESTRY:
        return ""
    heights = [
        (str(ancestor.generation), ancestor.child.fitness, ancestor is birth) for ancestor in line
    ]
    tallest = max(ancestor.child.fitness for ancestor in line)
    return (
        pictures.columns(heights, tallest, ".2f")
        + "<small>Each ancestor's fitness (lower is better), by generation</small>"
    )


puzzle = load_puzzle("two_parities")
words, picture, onward = frame.begin(4)
with words:
    run = frame.prepared(lambda: recorded_run(puzzle))
    line = ancestry(run)
    st.markdown(
        "The search keeps a crowd of individuals, and breeds the fitter ones in four ways. "
        "In each grid, a line is a subset, and a 1 puts that attribute in it."
    )
    n_fitter, n_children = improvements(run)
    options = ["Under a quarter", "About half", "Over three quarters"]
    frame.predict(
        "How many children beat their parents?",
        options,
        options[(n_fitter >= n_children / 4) + (n_fitter > 3 * n_children / 4)],
        f"{n_fitter:,} of the {n_children:,} bred until the winner appeared. Breeding is blind, "
        f"and selection does the work: {len(line)} changes led to the winner.",
        {"lesson 4 view": ANCESTRY},
    )
with onward:
    frame.end(4, lambda: frame.search_in_tool(puzzle, PAPER, paused=True))

with picture:
    with st.container(horizontal=True, gap="medium"):
        view = choice(
            "Show",
            [*OPERATORS, ANCESTRY],
            "lesson 4 view",
            "The ancestry goes back by the fitter parent each time.",
            wrap=True,
            format_func=lambda name: OPERATORS[name][0] if name in OPERATORS else name,
        )
        shown = line if view == ANCESTRY else examples(run, view, N_EXAMPLES)
        number = st.slider(
            "Ancestor" if view == ANCESTRY else "Example",
            1,
            len(shown),
            **kept(f"lesson 4 {view}", "Each is a real birth in this run."),
        )
    frame.draw(family(shown[number - 1]))
    frame.made_by(puzzle, PAPER)
