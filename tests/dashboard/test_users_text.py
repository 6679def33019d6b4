"""Names and values that look like markup stay plain text on every page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cifeatures.dashboard.navigation import GROUPS
from cifeatures.dashboard.text import markdown_text
from tests.browser import button, choose, download, go_to, type_into, upload, wait_until_drawn

# Wherever one of these is interpreted, it makes an element around "zq", or asks for /zq.png.
IMAGE, TAG, LINK = "![zq](/zq.png)", '<img src="/zq.png">', "[zq](/zq) <a href='/zq'>zq</a>"
DIRECTIVE, MATHS = ":red[zq] :zq-badge[zq] :smile:", "$zq^2$ $$zq$$ `zq`"
DOT, FORMULA = 'zq"]; a -> b [label="\\', '=HYPERLINK("/zq")'
TARGET, CLASSES = "**zq** &amp; :material/home:", ["<b>zq</b>", "_zq_ %{x} <br>"]
FILE, FEATURE = "*zq* ![zq](zq.png) <u>zq.csv", "![zq](/zq.png)<i>zq</i>$zq$"

INTERPRETED = """() => {
  const all = (root) => [...root.querySelectorAll("*")].flatMap(
    (node) => [node, ...(node.shadowRoot ? all(node.shadowRoot) : [])])
  const addresses = (node) => ["src", "href", "xlink:href", "alt"].map((n) => node.getAttribute(n))
  return all(document.body).filter((node) => node.textContent.trim() === "zq"
    || addresses(node).join().includes("zq") || node.matches(".katex")
    || (!node.children.length && /😄/.test(node.textContent))).map((node) => node.outerHTML)
}"""


def hostile_table():
    rng = np.random.default_rng(0)
    values = np.array([IMAGE, TAG])
    bits = rng.integers(2, size=(120, 5))
    table = pd.DataFrame(values[bits], columns=[IMAGE, TAG, LINK, DIRECTIVE, DOT])
    table[FORMULA] = rng.choice([MATHS, DIRECTIVE, FORMULA, LINK], len(table))
    table["_index"], table[MATHS] = (
        rng.normal(size=len(table)).round(2),
        IMAGE,
    )  # the last is constant
    table[TARGET] = np.array(CLASSES)[(bits[:, 0] ^ bits[:, 1]) | (bits[:, 2] & bits[:, 3])]
    return table


def test_users_text_stays_text_on_every_page(page):
    fetched, visited, table = [], set(), hostile_table()
    page.on("request", lambda request: "zq" in request.url and fetched.append(request.url))

    def check(*shown):
        for part in shown:
            expect(part.first).to_be_attached()
        wait_until_drawn(page)
        assert (page.evaluate(INTERPRETED), fetched) == ([], [])
        assert page.get_by_test_id("stException").count() == 0

    def visit(title, *shown):
        go_to(page, title)
        visited.add(title)
        check(*shown)

    def text(wanted, within="[data-testid=stMain]"):
        return page.locator(within).get_by_text(wanted)

    upload(page, FILE, table.to_csv(index=False).encode())
    check(text("120 rows"))
    choose(page, "Target", MATHS)
    check(page.get_by_role("alert").filter(has_text="zq"))
    choose(page, "Target", TARGET)
    check(text(CLASSES[0], ".ci-key"), text(TARGET, ".ci-key"), text("120 rows"))
    page.get_by_test_id("stDataFrame").first.hover()
    unsafe_download = page.locator("button[aria-label^='Download as CSV']").first
    expect(unsafe_download).to_be_attached()
    expect(unsafe_download).to_be_hidden()

    visit("Evolve")
    page.get_by_role("radio", name="Instant").click()
    button(page, "Run").click()
    check(text("Finished at"), text(TAG, ".ci-grid"))
    assert TARGET in text("default settings").inner_text().replace("\u2060", "")

    visit("Answer", text("These columns interact"), text(IMAGE, ".cell"))
    visit("Features", text(IMAGE, ".cell"))
    text("Truth table").first.click()
    check(text(IMAGE, ".ci-map"))
    button(page, "Edit").click()
    type_into(page, "textbox", "Name", DOT)
    check(page.get_by_role("dialog").get_by_role("alert"))
    type_into(page, "textbox", "Name", FEATURE)
    expect(button(page, "Save")).to_be_enabled()
    button(page, "Save").click()
    check(text("was renamed"))

    visit("Compare", text(CLASSES[0], "svg .node"), text(CLASSES[0], ".confusion"))
    page.get_by_role("radio", name="Rules").click()
    check(text("otherwise"))
    visit("Follow a row", text("Its cell in each feature"), page.locator(".cell.lit"))
    box = page.locator(".st-key-row-boxes").get_by_role("combobox").first
    own = box.input_value()
    choose(page, box.get_attribute("aria-label"), "missing")
    button(page, "Undo my changes").click()
    expect(box).to_have_value(own)
    visit("Interactions", text("Top sets"), text("zq", "svg.marks"), text("zq", ".pairs"))
    page.locator("svg.marks .mark-rect path").nth(1).hover()
    check(page.locator("#vg-tooltip-element").get_by_text("zq"))
    visit("Past runs", page.locator("svg.marks .mark-line"))
    visit("Export", text("Truth tables"))
    model = download(page, "JSON")
    visit("Apply")
    upload(page, FILE, model, box="Open a saved model")
    check(text("Saved model:"))
    for rows, shown in [
        (table.drop(columns=TAG), page.get_by_role("alert").filter(has_text="zq")),
        (table.assign(**{IMAGE: LINK}), text("none of training's values")),
        (table.replace({IMAGE: {TAG: LINK}}), text("Training never saw")),
    ]:
        upload(page, FILE, rows.to_csv(index=False).encode(), box="Upload the new rows")
        check(shown)

    for title in ("Sweep", "Race", "Multi-task"):
        visit(title, page.get_by_role("heading", name=title))
        if title == "Multi-task":
            text("The table on the Data page").click()
            choose(page, "Targets", DIRECTIVE)
            page.keyboard.press("Escape")
            expect(button(page, "Start")).to_be_enabled()
        button(page, "Start").click()
        check(page.get_by_test_id("stVegaLiteChart"))
        if title != "Multi-task":
            button(page, "Stop").click(force=True)  # which is off if it has finished
    check(page.get_by_role("columnheader", name=DIRECTIVE))

    visit("Build a concept", page.locator(".ci-map"))
    type_into(page, "textbox", "Formula", f'odd(`{TAG}`, `{DIRECTIVE}` = "{IMAGE}")')
    check(text(TAG, ".ci-map"))
    button(page, "Find its features").click()
    check(page.get_by_test_id("stToast"), text(TAG, ".ci-grid"))
    visit("Data", page.get_by_role("button", name="<u>"))

    built_in_only = {"start", "papers", *(name for name in GROUPS["Learn"] if "lesson" in name)}
    titles = (
        entry[0]
        for group in GROUPS.values()
        for name, entry in group.items()
        if name not in built_in_only
    )
    assert visited == {title.lstrip("1234 ") for title in titles}

    page.evaluate("document.body.insertAdjacentHTML('beforeend', '<b>zq</b>')")
    assert page.evaluate(INTERPRETED) == ["<b>zq</b>"]  # so the check can fail


def test_what_streamlit_would_link_even_when_escaped_is_broken_up():
    for start in ("www.", "http:/", "name@host"):
        assert "\u2060" in markdown_text(start)
