"""From a path, bytes or a file object to bytes, and from bytes to text."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from cifeatures.data.reading import limits
from cifeatures.errors import DataError

Source = str | os.PathLike[str] | bytes | IO[Any]

LARGE_BYTES = 100_000_000
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp932"),
)
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # in UTF-8, the bytes of a letter after its first
_DOCUMENT = re.compile(
    rb'\s*+(%PDF-|<!doctype|<html|<\?xml|\{\\rtf|(\[\s*)?\{\s*"[^"]*"\s*:)', re.IGNORECASE
)


class File:
    def __init__(self, name: str, content: bytes, encoding: str | None, path: Path | None) -> None:
        self.name, self.path = name, path
        self.encoding = encoding  # None unless it is known
        self._content: bytes | None = content
        self._is_on_disk = len(content) > LARGE_BYTES and path is not None and path.is_file()

    @property
    def content(self) -> bytes:
        if self._content is None:
            self._content = _read_path(Path(str(self.path)), self.name)
        return self._content

    def rewrite(self, content: bytes) -> None:
        self._is_on_disk &= content is self._content
        self._content = content

    def hand_over(self) -> pa.NativeFile:
        """The content as a stream. A large file is read afresh, so as not to be in memory twice."""
        if not self._is_on_disk:
            return pa.BufferReader(self.content)
        self._content = None
        return pa.OSFile(str(self.path))

    @property
    def plain_name(self) -> Path:
        """The name without a folder or `.gz`."""
        name = Path(self.name)
        return Path(name.stem if name.suffix.lower() == ".gz" else name.name)


def load(source: Source, name: str | None = None, encoding: str | None = None) -> File:
    path = None
    content: bytes | str
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for ~$book.xlsx)
        content, own_name = _read_path(path, str(source)), path.name
    elif isinstance(source, bytes | bytearray | memoryview):
        content, own_name = bytes(source), ""
    elif hasattr(source, "read"):
        content, own_name = _read_stream(source), Path(str(getattr(source, "name", ""))).name
    else:
        raise DataError(f"Expected a path, bytes or an open file, not {type(source).__name__}.")
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    limits.check_bytes(len(content))
    file = File(name or own_name or "data", content, encoding, path)
    if content.startswith(b"\x1f\x8b"):
        file.rewrite(_gunzip(content))
    return file


def in_utf8(file: File) -> File:
    """Rewrite the text in UTF-8, which is what Arrow parses, and note the encoding that it had."""
    encoding = (
        file.encoding
        or chardet.detect(
            file.content,
            # The first accent may come anywhere, so all is examined unless there is none.
            max_bytes=100_000 if file.content.isascii() else len(file.content) + 1,
            include_encodings=ENCODINGS,
            prefer_superset=False,
            compat_names=False,
        )["encoding"]
    )
    text = file.content
    try:
        if encoding and (file.encoding or encoding not in ("ascii", "utf-8")):
            text = text.decode(encoding).encode()
        elif encoding:
            text[-4:].lstrip(_CONTINUATIONS).decode()  # chardet allows a last letter cut short
    except (UnicodeError, LookupError) as error:
        raise DataError(
            f"{file.name} is not {encoding} text ({error}). Save it as UTF-8, or name its encoding."
        ) from error
    if not encoding or b"\0" in text or _DOCUMENT.match(text):
        what = "a document" if _DOCUMENT.match(text) else "binary data, or text with NUL bytes"
        raise DataError(
            f"{file.name} is not a table but {what}. Save it as CSV, TSV, xlsx (not xls, and "
            "with no password), ARFF or Parquet."
        )
    file.rewrite(text)
    file.rewrite(text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"))
    file.encoding = encoding
    return file


def lines_of(text: bytes) -> Iterator[str]:
    """Lines that end in a line feed, whatever they ended in."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")


def _read_path(path: Path, as_given: str) -> bytes:
    if "://" in as_given:
        raise DataError("Addresses are not fetched. Download the file and give its path.")
    if "\n" in as_given or "\0" in as_given:
        raise DataError("A string is taken as a path. Pass the text itself as io.StringIO(text).")
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot open {as_given}: {error.strerror}. Check the path.") from error


def _read_stream(stream: IO[Any]) -> bytes | str:
    try:
        # An upload is read again whenever a guess is changed, wherever its position was left.
        if isinstance(stream, io.BytesIO | io.StringIO):
            return stream.getvalue()
        return stream.read(limits.MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read the open file ({error}). Give its path instead.") from error


def _gunzip(content: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            while block := stream.read(1 << 24):
                limits.check_bytes(unpacked.tell() + len(block), "Unpacked, the file")
                unpacked.write(block)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"The gzip file is damaged ({error}). Get a fresh copy.") from error
    return unpacked.getvalue()
