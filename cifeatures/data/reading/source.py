"""From a path, bytes or a file object to bytes, and from bytes to text."""

import codecs
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import chardet

from cifeatures.data.reading import limits
from cifeatures.errors import DataError
from cifeatures.wording import quoted

Source = str | os.PathLike[str] | bytes | IO[Any]

CODE_PAGES = {
    "cp1252": "Western",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(ValueError, LookupError, OverflowError, OSError, EOFError, RuntimeError),
)
_NOT_A_TABLE = re.compile(r"__MACOSX/.*|(.*/)?(\.|readme|licen[cs]e).*|.*(/|\.names)", re.I)
_DOCUMENT = re.compile(
    rb'\s*+(%PDF-|<!doctype|<html|<\?xml|\{\\rtf|(\[\s*)?\{\s*"[^"]*"\s*:)', re.I
)


class File(NamedTuple):
    name: str
    content: bytes  # unpacked
    suffix: str  # of the unpacked file, in lower case
    encoding: str | None  # None unless it is known
    names: Path | bytes | None  # a C4.5 .names file beside it


def load(source: Source, name: str | None = None, encoding: str | None = None) -> File:
    content, path = _read(source), None
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for ~$book.xlsx)
    name = name or Path(path or str(getattr(source, "name", ""))).name or "data"
    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    limits.check_bytes(len(content))
    inner = Path(re.sub(r"(?i)\.gz$", "", name))
    names: Path | bytes | None = None
    try:
        content = _without_gzip(content)
        if content.startswith(b"PK\x03\x04"):
            inner, content, names = _from_zip(content) or (inner, content, None)
    except DataError:
        raise
    except ARCHIVE_ERRORS as error:
        raise DataError(
            f"{name} cannot be read: it is damaged or locked ({error!s:.200}). Get a fresh copy."
        ) from error
    if path and inner.suffix.lower() in (".data", ".train", ".test") and not names:
        beside = (path.parent / f"{inner.stem}.{end}" for end in ("names", "NAMES"))
        names = next(filter(Path.is_file, beside), None)
    return File(name, content, inner.suffix.lower(), encoding, names)


def in_utf8(file: File) -> tuple[bytes, str]:
    """The text in UTF-8, which is what Arrow parses, and the encoding that it had."""
    text, encoding = file.content, file.encoding
    if not encoding:
        # The first accent may come anywhere, so all is examined unless there is none.
        options: dict[str, Any] = {"max_bytes": 100_000 if text.isascii() else len(text) + 1}
        options |= {"prefer_superset": False, "compat_names": False}
        found = chardet.detect(text, include_encodings=(*UNICODE, *CODE_PAGES), **options)
        encoding = found["encoding"]
    try:
        if encoding and (file.encoding or encoding != "ascii"):
            text = text.decode(encoding).encode()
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
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    return text if b"\n" in text else text.replace(b"\r", b"\n"), encoding


def lines_of(text: bytes) -> Iterator[str]:
    """Lines that end in a line feed, whatever they ended in."""
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")


def head_of(text: bytes) -> bytes:
    """Whole lines from the start: enough to guess from, however wide the table."""
    end = 100_000
    for _ in range(3):
        end = text.find(b"\n", end) + 1 or len(text)
    return text[:end]


def _read(source: Source) -> bytes | str:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, io.BytesIO | io.StringIO):
        return source.getvalue()  # an upload is read again whenever a guess is changed
    if isinstance(source, str) and "://" in source:
        raise DataError("Addresses are not fetched. Download the file and give its path.")
    if isinstance(source, str) and ("\n" in source or "\0" in source):
        raise DataError("A string is taken as a path. Pass the text itself as io.StringIO(text).")
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise DataError(f"Expected a path, bytes or an open file, not {type(source).__name__}.")
    try:
        if not isinstance(source, str | os.PathLike):
            return source.read(limits.MAX_BYTES + 1)
        with Path(os.path.expanduser(source)).open("rb") as stream:  # noqa: PTH111
            limits.check_bytes(os.fstat(stream.fileno()).st_size)
            return stream.read(limits.MAX_BYTES + 1)
    except DataError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot open {source}: {cause}. Check the path.") from error


def _from_zip(content: bytes) -> tuple[Path, bytes, bytes | None] | None:
    """The one table in an archive, with any .names file. None for a workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.namelist()
        if "xl/workbook.xml" in parts:
            return None
        if len(tables := [part for part in parts if not _NOT_A_TABLE.fullmatch(part)]) != 1:
            raise DataError(
                f"This zip file is neither an xlsx workbook nor one table: it holds "
                f"{quoted(parts)}. Unpack it and choose one, or save it as xlsx."
            )
        names = tables[0].rpartition(".")[0] + ".names"
        described = _unpacked(archive.open(names)) if names in parts else None
        return Path(tables[0]), _without_gzip(_unpacked(archive.open(tables[0]))), described


def _without_gzip(content: bytes) -> bytes:
    is_packed = content.startswith(b"\x1f\x8b")
    return _unpacked(gzip.GzipFile(fileobj=io.BytesIO(content))) if is_packed else content


def _unpacked(stream: Any) -> bytes:
    unpacked = io.BytesIO()
    with stream:
        while block := stream.read(1 << 24):
            limits.check_bytes(unpacked.tell() + len(block), "Unpacked, the file")
            unpacked.write(block)
    return unpacked.getvalue()
