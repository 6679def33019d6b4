"""What only a browser shows: live updates, layout, double clicks and real downloads."""

import io
import re
import struct
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

from cifeatures.dashboard.navigation import LESSONS
from tests.browser import button, choose, download, go_to, type_into, upload, wait_until_drawn
from tests.dashboard.tables import ROBOTS, shipwreck

COLOURS_OF_PNG = """async (bytes) => {
  const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]))
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d")
  canvas.drawImage(image, 0, 0)
  const pixels = new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer)
  return [...new Set(pixels)].map((pixel) => new Uint8Array(Uint32Array.of(pixel).buffer).join())
}"""


def load(page, name, table):
    upload(page, name, table.to_csv(index=False).encode())
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def paused_at(page):
    status = page.get_by_text(re.compile(r"Paused at generation \d+"))
    expect(status).to_be_visible()
    return int(status.inner_text().split()[-1])


def test_upload_run_pause_step_features_compare_and_export(page):
    load(page, "robots.csv", ROBOTS)
    go_to(page, "Evolve")
    expect(button(page, "Reset to the defaults")).to_be_visible()  # the default search's
    page.get_by_role("radio", name="MFE2/GA").click()
    expect(button(page, "Reset to the paper's values")).to_be_visible()
    page.get_by_role("radio", name="Slow").click()
    button(page, "Run").dblclick()
    expect(page.get_by_text(re.compile(r"^Generation [1-9]"))).to_be_visible()

    button(page, "Pause").click()
    generation = paused_at(page)
    button(page, "Step").click()
    expect(page.get_by_text(f"Paused at generation {generation + 1}", exact=True)).to_be_visible()
    go_to(page, "Data")
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    go_to(page, "Evolve")
    assert paused_at(page) == generation + 1

    page.get_by_role("radio", name="Instant").click()
    button(page, "Run").click()
    expect(page.get_by_text("Finished at generation")).to_be_visible()
    page.get_by_role("slider", name="Replay any generation").press("Home")
    expect(page.get_by_text("The population at generation 0:")).to_be_visible()

    button(page, "Read the features").click()
    expect(page.get_by_text(re.compile(r"F\d: head = body"))).to_be_visible()
    made_by = re.compile("MFE2/GA · default settings · seed 0.*robots.csv")
    expect(page.get_by_text(made_by)).to_be_visible()
    expect(page.locator(".ci-picture").first.locator(".cell")).to_have_count(9)

    button(page, "Compare the trees").click()
    nodes = page.locator("svg[aria-label^='A decision tree']")
    expect(nodes).to_have_count(2)
    assert nodes.nth(0).locator(".node").count() > 8
    assert nodes.nth(1).locator(".node").count() == 5
    expect(nodes.nth(1)).to_be_in_viewport(ratio=1)
    n_drawn = nodes.nth(0).locator(".node").count()
    folded = nodes.nth(0).locator(".node").filter(has_text="nodes").first
    number = folded.get_attribute("data-node")
    folded.click()
    expect(nodes.nth(0).locator(f"[data-node='{number}']")).not_to_contain_text("nodes")
    assert nodes.nth(0).locator(".node").count() > n_drawn
    page.get_by_role("button", name="Back to the top").click()
    expect(nodes.nth(0).locator(".node")).to_have_count(n_drawn)
    button(page, "Cross-validate").dblclick()
    expect(page.get_by_text("with features over 10 folds").first).to_be_visible()

    button(page, "Export").click()
    exported = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert exported[ROBOTS.columns].equals(ROBOTS.reset_index(drop=True))


def test_one_click_gives_the_answer_on_one_screen_with_pictures_to_save(page):
    load(page, "ship.csv", shipwreck(400).drop(columns="boat"))
    button(page, "Get the answer").click()
    expect(page.get_by_role("heading", name="The effects simply add")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Where sex is female, class is 1 in")).to_be_in_viewport(ratio=1)
    picture = page.locator(".ci-picture").first
    expect(picture).to_be_in_viewport(ratio=1)

    svg, png = download(page, "SVG"), download(page, "PNG")
    assert "female" in [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert png.startswith(b"\x89PNG") and struct.unpack(">I", png[16:20])[0] >= 2399
    colours = page.evaluate(COLOURS_OF_PNG, list(png))
    assert {"255,255,255,255", "31,35,40,255", "230,159,0,255"} <= set(colours)  # paper, ink, bars

    page.set_viewport_size({"width": 390, "height": 844})
    expect(picture).to_be_in_viewport(ratio=1)


def test_the_columns_controls_come_back_as_they_were_after_the_file_is_read_again(page):
    load(page, "robots.csv", ROBOTS)
    choose(page, "Target", "smiling")
    choose(page, "Set aside", "tie")
    expect(page.get_by_text("200 rows, 5 attributes")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("How the file was read").click()
    choose(page, "Encoding", "UTF-16")
    expect(page.get_by_role("combobox", name="Target")).to_have_count(0)
    choose(page, "Encoding", "UTF-8")
    page.get_by_role("slider", name="Training share").press("End")
    expect(page.get_by_text("180 rows to train")).to_be_visible()
    expect(page.get_by_text("200 rows, 5 attributes")).to_be_visible()
    expect(page.get_by_role("combobox", name="Target")).to_have_value("smiling")


def test_a_double_click_makes_one_feature_whose_cells_can_be_edited(page):
    type_into(page, "spinbutton", "Shuffle", "0")  # on which the smaller set comes first
    page.get_by_role("slider", name="Training share").press("ArrowRight")
    expect(page.get_by_text(re.compile(r"\b410\b")).first).to_be_visible()
    go_to(page, "Interactions")
    expect(page.get_by_text("a2, a3, a4").first).to_be_visible()
    wait_until_drawn(page)
    button(page, "Make a feature").dblclick()
    expect(button(page, "Is F1")).to_be_visible()
    button(page, "Read 1 feature").click()
    button(page, "Edit").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("odd(a2, a3, a4)")).to_be_visible()
    dialog.locator(".dvn-scroller").click(position={"x": 20, "y": 50})
    for column in (1, 2, 3):
        page.keyboard.press("ArrowRight")
        expect(dialog.locator(f"#glide-cell-{column}-0")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Enter")
    expect(dialog.get_by_text("not (exactly 2 of (a2, a3, a4))")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("F1: not (exactly 2 of (a2, a3, a4))")).to_be_visible()
    expect(dialog).to_have_count(0)


def test_start_fits_on_the_screen_and_every_lesson_is_drawn(page):
    go_to(page, "Start")
    trees = page.locator(".story .sketch")
    expect(trees).to_have_count(2)
    assert trees.first.locator("circle").count() > 4 * trees.last.locator("circle").count()
    expect(trees.last).to_contain_text("head = body")
    for part in (page.locator(".story"), button(page, "Bring your own data")):
        expect(part).to_be_in_viewport(ratio=1)
    for number, title in enumerate(LESSONS, start=1):
        go_to(page, title)
        expect(page.get_by_text(f"Lesson {number} of")).to_be_visible()
        wait_until_drawn(page)
        expect(page.locator(".ls, .ls-map")).to_be_visible()
