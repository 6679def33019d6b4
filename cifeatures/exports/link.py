"""A run on a sample or a built concept, as text for a URL. See docs/saved-format.md.

Anyone can write a link, so nothing in one may ask for more than the dashboard's controls allow.
"""

import base64
from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
import pandas as pd
from msgspec import Meta, Struct

from cifeatures.builder import Recipe
from cifeatures.data.attributes import Value
from cifeatures.data.samples import SAMPLES, Sample
from cifeatures.errors import DataError
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS
from cifeatures.methods.settings import Setting

VERSION = "2"
READABLE = ("1", VERSION)
MAX_LENGTH = 8000  # what web servers and proxies commonly accept
LEFT_OUT = ("n_jobs", "time_budget")  # the first changes no result; the second cannot be repeated

Whole = Annotated[int, Meta(ge=0, le=2**53 - 1)]  # as large as a browser's number box goes


class _Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Concept(_Part):
    formula: str
    n_irrelevant: int
    n_rows: int
    noise: float


class Columns(_Part):
    """Options of `make_dataset`."""

    target: str | None = None
    cut: Annotated[int, Meta(ge=2, le=10)] | None = None
    positive: int | float | str | None = None
    types: dict[str, Literal["nominal", "numeric", "ignore"]] | None = None
    group: str | bool | None = None


class Link(_Part):
    data: str | Concept  # a sample's key, or a built concept
    training_percent: Annotated[int, Meta(ge=5, le=90, multiple_of=5)]
    shuffle: Whole
    method: str
    settings: dict[str, int | float | str | None]
    seed: Whole
    columns: Columns = msgspec.field(default_factory=Columns)
    halted_at: Whole | None = None
    check: str | None = None  # the `fingerprint` of the sender's result

    def sample(self) -> Sample:
        if isinstance(self.data, Concept):
            return Recipe(**msgspec.structs.asdict(self.data)).sample()
        if self.data not in SAMPLES:
            raise DataError(f"This release has no sample called {self.data[:40]!r}.")
        return SAMPLES[self.data]

    def column_options(self) -> dict[str, Any]:
        return msgspec.to_builtins(self.columns)

    def unfitted_method(self, positive_class: Value | None = None) -> Method:
        if self.method not in METHODS:
            raise DataError(f"This release has no method called {self.method[:40]!r}.")
        method = METHODS[self.method]()
        defaults, known = method.get_params(), _shared_settings(method)
        for name, value in self.settings.items():
            if name not in known:
                raise DataError(f"A link cannot give {method.title} a setting {name[:40]!r}.")
            method.set_params(**{name: _bounded(known[name], value, defaults[name])})
        if "positive_class" in defaults:
            method.set_params(positive_class=positive_class)
        return method.set_params(random_state=self.seed)


def link_settings(method: Method) -> dict[str, Any]:
    """Defaults too, since a later release may change them."""
    return {name: getattr(method, name) for name in _shared_settings(method)}


def write_link(link: Link) -> str:
    body = base64.urlsafe_b64encode(msgspec.json.encode(link)).decode().rstrip("=")
    if len(text := f"{VERSION}.{body}") > MAX_LENGTH:
        raise DataError("The formula is too long for a link. Shorten its names.")
    return text


def read_link(text: str) -> Link:
    if len(text) > MAX_LENGTH:
        raise DataError(f"It is longer than the limit of {MAX_LENGTH:,} characters.")
    version, _, body = text.partition(".")
    if version not in READABLE and version.isdecimal() and len(version) < 4 and body:
        raise DataError(f"It is in format {version}, which needs a later release of cifeatures.")
    damaged = DataError("It is cut short or damaged. Ask for it again, and copy all of it.")
    if version not in READABLE:
        raise damaged
    try:
        fields = msgspec.json.decode(base64.urlsafe_b64decode(body + "=="))
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise damaged from None
    try:
        link = msgspec.convert(fields, Link)
    except msgspec.ValidationError as error:
        raise DataError(f"It holds something that a link may not ({error!s:.150}).") from None
    if version == "1" and link.method == "mfe2ga":  # which then drew its rows and coins once a run
        link.settings.setdefault("redraw", "nothing")
    return link


def fingerprint(representation: Representation, X: pd.DataFrame) -> str:
    """It follows the kept columns and the features' outputs, not how their formulas print."""
    outputs = {place: feature.evaluate(X) for place, feature in enumerate(representation.features)}
    text = pd.DataFrame(outputs).to_csv(index=False, float_format="%.6g", lineterminator="\n")
    return sha256(f"{list(representation.kept)}{text}".encode()).hexdigest()[:12]


def _shared_settings(method: Method) -> dict[str, Setting]:
    return {setting.name: setting for setting in method.settings if setting.name not in LEFT_OUT}


def _bounded(setting: Setting, value: Any, default: Any) -> Any:
    setting.check(value)
    if value is None or setting.choices:
        return value
    least, most = setting.slider[:2] if setting.slider else (setting.low, setting.high)
    if value != default and not least <= value <= most < float("inf"):
        raise DataError(f"In a link, {setting.name} must be from {least:g} to {most:g}.")
    return value if setting.whole else float(value)
