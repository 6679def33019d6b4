"""Offering a result as a link, and opening one."""

from dataclasses import asdict
from urllib.parse import urljoin

import streamlit as st

from cifeatures.builder import BuiltSample, Recipe
from cifeatures.dashboard.forms import concept_form, data_form, search_form
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError
from cifeatures.exports.link import (
    Columns,
    Concept,
    Link,
    fingerprint,
    link_settings,
    read_link,
    write_link,
)

PARAMETER, SPEED = "link", "Fast"


def link_text(result: Result) -> str:
    choices, method = result.study.choices, result.method
    origin = choices.source.origin
    if result.is_hand_made:
        raise DataError("A link repeats a search, and none was run. Send the saved model instead.")
    if origin is None:
        raise DataError(
            "Your own data never goes into a link, not even its column names. To share this "
            "result, send the report, or the script together with your file."
        )
    if getattr(method, "time_budget", None) is not None:
        raise DataError(
            "With a time budget the result depends on the machine, so a link could not repeat "
            "it. Clear the budget under Advanced and run again."
        )
    if result.snapshot.is_partial:
        raise DataError(
            "The first population is not complete, and a link can only repeat whole generations. "
            "Let the search reach generation 0."
        )
    link = Link(
        data=Concept(**asdict(origin)) if isinstance(origin, Recipe) else origin,
        columns=Columns(**choices.columns),
        training_percent=round(100 * choices.training_share),
        shuffle=choices.split_seed,
        method=search_form.short_name(method),
        settings=link_settings(method),
        seed=method.random_state or 0,
        halted_at=None if result.snapshot.stop_reason else result.snapshot.step,
        check=_fingerprint(result),
    )
    link.unfitted_method()  # never offer what would be refused
    return write_link(link)


def study_of(link: Link) -> Study:
    source, columns = Source.of(link.sample()), link.column_options()
    table = source.read()
    target = columns.get("target", table.target)
    named = {target, columns.get("group") or target, *columns.get("types", ())}
    if not named <= set(table.columns):
        raise DataError(f"It names a column that {source.name} does not have.")
    choices = Choices(source, {}, columns, link.training_percent / 100, link.shuffle)
    study = Study.of(choices, table)
    if study.dataset.target_is_numeric:
        raise DataError("Its target holds numbers, and it does not say how to cut them.")
    return study


def show_link(result: Result) -> None:
    try:
        text = link_text(result)
    except DataError as error:
        st.caption(f":material/link_off: {markdown_text(error)}")
        return
    address = urljoin(st.context.url or "", f"evolve?{PARAMETER}={text}")
    st.code(address, language=None)
    note = "It repeats this run from the start. Point at it for a copy button."
    if result.edits:
        note += " **It leaves out your edits.** The saved model has them."
    if isinstance(result.study.source.sample, BuiltSample):
        note += " It shows your formula, so do not send it with a puzzle."
    if address.startswith(("http://127.0.0.1", "http://localhost")):
        note += " This address is local: others need cifeatures running on their own machine."
    st.caption(note)


def offer_link(run: SearchRun) -> None:
    """A button that shows the link, once a run stands still."""
    if not run.job.is_running and run.result() and (result := session.result()):
        with st.popover("Link", icon=":material/link:", help="Share this run."):
            show_link(result)


def confirm_link(run: SearchRun) -> None:
    """Say whether a run that a link began came out as its sender's did."""
    if run.link is None:
        return
    result, message = run.result(), "Opened from a link."
    if run.job.is_over and result and run.link.check:
        message += " **The features are the same as its sender's.**"
        if _fingerprint(result) != run.link.check:
            message = (
                "**These features differ from those of the link's sender.** The run was stopped "
                "at another point, or the link comes from a release that searched differently."
            )
    st.caption(f":material/link: {message}")


def follow_address() -> None:
    """Open the link in the address. It stays there for as long as its run is the current one."""
    if (text := st.query_params.get(PARAMETER)) is None:
        session.tab().pop("link", None)
        return
    try:
        link, run = read_link(text), session.run()
        if run and run.link == link and run.study.choices == session.study().choices:
            session.tab()["link"] = text
        elif session.tab().get("link") == text:
            del st.query_params[PARAMETER]
        else:
            _open(link)
            session.tab()["link"] = text
    except DataError as error:
        st.error(f"This link cannot be opened. {markdown_text(error)}", icon=":material/link_off:")


def _open(link: Link) -> None:
    """Set every control as the link says, and start its run."""
    study = study_of(link)
    method = link.unfitted_method(study.classes[-1])
    data_form.restore(study)
    search_form.restore(study, method)
    if isinstance(study.source.origin, Recipe):
        concept_form.restore(study.source.origin)
    st.session_state["speed"] = SPEED
    session.adopt_run(SearchRun(study, method, search_form.speed(), paused=False, link=link))


def _fingerprint(result: Result) -> str:
    representation, X = result.snapshot.representation, result.study.dataset.X
    return session.remember("fingerprint", result, lambda: fingerprint(representation, X))
