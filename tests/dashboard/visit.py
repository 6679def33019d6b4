"""A visitor without a browser: the real pages, run by Streamlit's AppTest."""

import json
import re
import time
from collections import ChainMap
from html import unescape

from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block, Widget

from cifeatures.dashboard.navigation import GROUPS
from cifeatures.dashboard.state.workspace import WORKSPACES
from tests.browser import ROOT

PATIENCE = 120  # seconds
PAGES = {title: name for group in GROUPS.values() for name, (title, _) in group.items()}


class Visit:
    """`files` must be filled with each download's function, by the label of its button."""

    def __init__(self, files, **query):
        self.app = AppTest.from_string("import app\napp.main()", default_timeout=PATIENCE)
        self.app.query_params.update(query)
        self._files = files
        self.redraw()

    @property
    def workspace(self):
        return WORKSPACES[self.app.session_state["this tab"]["browser"]]

    @property
    def state(self):
        return ChainMap(vars(self.workspace), self.workspace.values)

    def redraw(self):
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace

    def go_to(self, title):
        name = next(name for known, name in PAGES.items() if known.lstrip("1234 ") == title)
        self.app.switch_page(ROOT / "pages" / f"{name}.py")
        self.redraw()

    def elements(self):
        return [element for element in self.app if not isinstance(element, Block)]

    @property
    def text(self):
        """What a person would read, without Markdown's and HTML's marks."""
        labels = [getattr(element, "label", "") for element in self.app]
        bodies = []
        for element in self.elements():
            body = getattr(element.proto, "body", "") or getattr(element.proto, "text", "")
            if element.type == "bidi_component":
                body = json.loads(element.proto.json).get("svg", "")
            if element.type in ("html", "bidi_component"):
                body = unescape(
                    re.sub("(?s)<style.*?</style>|<script.*?</script>|<[^>]*>", " ", body)
                )
            bodies.append(element.value if element.type == "code" else _plain(body))
        return "\n".join(filter(None, [*map(_plain, labels), *bodies]))

    def pictures(self):
        panes = (json.loads(element.proto.json) for element in self.app.get("bidi_component"))
        return [pane["svg"] for pane in panes if "svg" in pane]

    def count(self, pattern):
        """How often `pattern` occurs in the page's own HTML."""
        html = (
            element.proto.body
            for element in self.elements()
            if element.type in ("html", "markdown")
        )
        return len(re.findall(pattern, "".join(html)))

    def see(self, wanted):
        """Redraw, as a page does while it waits, until a text or a compiled pattern is there."""
        pattern = wanted if isinstance(wanted, re.Pattern) else re.escape(wanted)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.text)):
            assert self.is_working() or self.shows_progress(), f"No {wanted!r} in:\n{self.text}"
            assert time.monotonic() < deadline
            time.sleep(0.05)
            self.redraw()
        return found

    def jobs(self):
        return list(self.workspace.jobs.values())

    def is_working(self):
        return any(job.is_running for job in self.jobs())

    def control(self, label, nth=0):
        controls = (element for element in self.elements() if isinstance(element, Widget))
        found = [element for element in controls if _plain(getattr(element, "label", "")) == label]
        assert found, f"No control {label!r} in:\n{self.text}"
        return found[nth]

    def set(self, label, value, nth=0):
        self.control(label, nth).set_value(value)
        self.redraw()

    def press(self, label, nth=0):
        assert not self.control(label, nth).disabled
        self.set(label, True, nth)

    def unfold(self, end_of_key):
        """Open an expander, which AppTest cannot click."""
        state = self.app.session_state
        state[next(key for key in state if key.endswith(end_of_key))] = True
        self.redraw()

    def upload(self, name, content, box="Upload a table"):
        if not isinstance(content, bytes):
            content = content.to_csv(index=False).encode()
        self.set(box, [(name, content, "application/octet-stream")])

    def download(self, label):
        self.control(label)
        made = self._files[label]()
        return made.encode() if isinstance(made, str) else made

    def metric(self, label):
        return _plain(next(element.value for element in self.app.metric if element.label == label))

    def search(self):
        self.go_to("Evolve")
        self.set("Speed", "Instant")
        self.press("Run")
        self.see("Finished at")

    def shows_progress(self):
        """The page is older than the end of the work, so one more redraw is due."""
        buttons = (
            element for element in self.app.button if element.label.startswith(("Stop", "Pause"))
        )
        return any(not element.disabled for element in buttons)


def _plain(markdown):
    unmarked = re.sub(r"\*\*|:material/\w+: ?|\u2060", "", markdown)
    return re.sub(r"\\(.)", r"\1", unmarked)
