"""The answer on one screen: what the table comes to, and a sentence and a picture a finding."""

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.state import session
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.views.prerequisites import (
    explain_test_rows,
    require_result,
    require_trees,
)
from cifeatures.dashboard.views.verdict import best_evidence, report_download, require_answer
from cifeatures.dashboard.views.whole_table import show_whole_table, wants_whole_table
from cifeatures.dashboard.widgets.basics import show_caption
from cifeatures.dashboard.widgets.picture import picture_width, show_picture
from cifeatures.evaluation.answer import Kind, describe_recurrence, describe_verdict
from cifeatures.evaluation.findings import Finding
from cifeatures.pictures.rates import map_svg

ROOM = 300  # pixels for a picture below its sentence, on a small laptop
NOTHING_FOUND = (
    "That is a result too. Check on the Data page that the target is the column that you meant. "
    "With few rows, cross-validation on the Compare page can show an effect that one split cannot."
)
NONE_CLEAR = "No one column stands out in so few rows. The Compare page has the whole scorecard."
HOW_TO_READ = (
    "The map shows the rate in each group of rows, and the sentence is about those outlined. It "
    "also shows the rate that we would expect if the columns' separate effects simply added up. "
    "Where the two differ, the columns interact."
)


def show_finding(finding: Finding) -> None:
    badge = ":violet-badge[interaction] " * bool(finding.features)
    name = markdown_text(clipped(finding.title, 200))
    st.markdown(f"{badge}**{name}**  \n{markdown_text(finding.sentence)}")
    if finding.features and len(evaluation.folds) > 1:
        st.caption(describe_recurrence(evaluation, finding.features[0]))


heading = st.container(horizontal=True, vertical_alignment="center")
title = heading.empty()
title.title("The answer", anchor=False)
if wants_whole_table(study := session.study()):
    title.title(f"The answer for {markdown_text(clipped(study.name, 50))}", anchor=False)
    show_whole_table(study)
    st.stop()
result = require_result(is_brief=True)
require_trees(result)
study, found, evaluation = result.study, require_answer(result), best_evidence(result)

title.title(f"The answer for {markdown_text(clipped(study.name, 50))}", anchor=False)
with heading:
    report_download(result, "Report")
    navigation.next_step("See the detail", "features" if result.features else "compare", False)
with st.container(key="answer", gap="xsmall"):
    st.header(markdown_text(found.sentence), anchor=False)
    verdict = f"  \n:small[{markdown_text(describe_verdict(evaluation))}]" * bool(result.features)
    st.markdown(markdown_text(found.evidence) + verdict)
explain_test_rows(result)

pictures = [map_svg(finding.rates, study.colours) for finding in found.findings]
if not pictures:
    st.info(
        NOTHING_FOUND if found.kind is Kind.NOTHING else NONE_CLEAR, icon=":material/search_off:"
    )
elif len(pictures) == 1:
    words, picture = st.container(key="findings", border=True).columns(2)
    with words:
        show_finding(found.findings[0])
        st.caption(HOW_TO_READ if found.findings[0].features else "")
    with picture:
        show_picture(pictures[0], found.findings[0].title, "finding 0", height=ROOM + 90, zoom=1.5)
else:
    cards = st.container(key="findings").columns(list(map(picture_width, pictures)), border=True)
    for place, (finding, svg) in enumerate(zip(found.findings, pictures, strict=True)):
        with cards[place], st.container(gap="xsmall"):
            show_finding(finding)
            show_picture(svg, finding.title, f"finding {place}", height=ROOM, zoom=1.5)
rates = "Rates are of the training rows. " * bool(pictures)
show_caption(f"{rates}{result.describe()}")
