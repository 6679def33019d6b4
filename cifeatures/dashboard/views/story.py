"""The story of a search: a line for each improvement, which replays that moment on a click."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from cifeatures.dashboard.jobs.run import Frame, SearchRun
from cifeatures.dashboard.text import clipped
from cifeatures.dashboard.views.population import fitness_text
from cifeatures.dashboard.widgets.picture import show_clickable
from cifeatures.methods.constructor.genealogy import RESIDUALS
from cifeatures.methods.population import MAX_FORMULA, Improvement
from cifeatures.wording import counted

MAX_LINES, MAX_CHANGES = 200, 3


def show_story(run: SearchRun, frames: Sequence[Frame], position: int) -> None:
    """The latest line is on top."""
    moments = [(at, change) for at, frame in enumerate(frames) for change in frame.improvements]
    st.caption(
        _summary(run, frames),
        help=f"Click a line to replay that moment. The latest {MAX_LINES} are listed.",
    )
    lines = [
        {"number": number, "position": at, "html": _line(run, frames[at], improvement)}
        for number, (at, improvement) in list(enumerate(moments))[-MAX_LINES:]
    ]
    current = max((at for at, _ in moments if at <= position), default=None)
    data = {"run": run.job.ticket.number, "lines": lines, "current": current}
    if pick := show_clickable("story", data):
        run.replay(min(pick["position"], len(frames) - 1))
        st.rerun()


def _summary(run: SearchRun, frames: Sequence[Frame]) -> str:
    last, unit = frames[-1].snapshot, run.method.step_name
    gains = [
        (frame.snapshot.step, change.gain)
        for frame in frames
        for change in frame.improvements
        if frame.snapshot.step > 0 and change.gain
    ]
    if not run.job.is_over or (last.step == 0 and not last.stop_reason):
        return "Each improvement so far, the latest first."
    if not gains and last.population:
        tried = (
            f"No child in {counted(last.step, unit)} was fitter"
            if last.step
            else "No child was bred"
        )
        dropped = " The best one's features were dropped." * run.drops_the_best
        return f"**Evolution added nothing.** {tried}.{dropped}"
    if sum(gain for _, gain in gains) <= 0:
        return "The search ended no better than it began."
    total, steps = _gain_text(sum(gain for _, gain in gains)), counted(len(gains), "step")
    if run.drops_the_best:
        return f"**Evolution added nothing.** The features that gained {total} were dropped."
    who = "Evolution" if last.population else "The search"
    return f"**{who} gained {total}** in fitness, in {steps} up to {unit} {gains[-1][0]}."


def _line(run: SearchRun, frame: Frame, improvement: Improvement) -> str:
    before, after = improvement.before, improvement.after
    outcome = f"fitness {fitness_text(after.fitness)}"
    if after.operator == RESIDUALS:
        outcome = f"saves the scorecard {improvement.gain:,.1f} bits"
    elif improvement.gain > 0:
        outcome = f"gains {_gain_text(improvement.gain)}, to {fitness_text(after.fitness)}"
    known = before.formulas if before else ()
    changes = [
        *_changes(
            "ins", [("a copy of " * (formula in known)) + formula for formula in improvement.added]
        ),
        *_changes("del", improvement.removed),
    ]
    if before and not changes:
        changes = ["<i>The same features, fitted differently.</i>"]
    when = "start" if frame.snapshot.is_partial else frame.snapshot.step
    return (
        f'<span class="when" title="{run.method.step_name}">{when}</span>'
        f'<span class="what"><b>{escape(after.operator)}</b> · {outcome}{"".join(changes)}</span>'
    )


def _changes(tag: str, formulas: list[str]) -> list[str]:
    shown = [escape(clipped(formula, MAX_FORMULA)) for formula in formulas[:MAX_CHANGES]]
    if len(formulas) > MAX_CHANGES:
        shown.append(f"and {len(formulas) - MAX_CHANGES} more")
    return [f'<{tag} title="{text}">{text}</{tag}>' for text in shown]


def _gain_text(gain: float) -> str:
    return f"{gain:,.1f}" if gain >= 1 else f"{gain:.2g}"
