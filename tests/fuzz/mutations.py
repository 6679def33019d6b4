"""Seeded damage to bytes, to JSON and to the parts of a zip file."""

import io
import json
import re
import zipfile

from cifeatures.features.notation import KEYWORDS

TOKENS = [
    *(bytes([letter]) for letter in b",;\t |\n\r\"'`\\{}[]()<>%@#?:.-+=*/$\0\x1a\xff\xc3"),
    *(b"\r\n", b'""', b"\xef\xbb\xbf", b"\xff\xfe", b"\xed\xa0\x80", b"\\ud800", b"&#0;"),
    *map(str.encode, "é²٣\u2028\u00a0\u0085−€𝟗ǅ"),
    *b"NA nan inf -inf true null class Total 0x1f mg sep=; @data not odd( and or in at".split(),
]
NUMBERS = [
    *b"0 1 -1 2 007 0.5 -0.0 1e-320 1e308 1e999 16384 1048576 2147483648 4294967295".split(),
    *(b"9007199254740993", b"9" * 20, b"9" * 400, b"9" * 5000),
]
JUNK = [
    *(None, True, False, -1, 0, 1, 2, 3, 2**31 - 1, 2**53 - 1, 10**30, 10**400, 1e308, -1e308, 0.5),
    *("", "a", "F1", "class", "\ud800", [], [0], [[]], {}, {"a": 1}, {"infinity": 1}),
]


def mutated(rng, content, most=4):
    for _ in range(rng.randint(1, most)):
        start = rng.randint(0, len(content))
        stop = min(start + rng.choice([1, 1, 2, 4, 16, 200]), len(content))
        content = rng.choice(_EDITS)(rng, content, start, stop)[:300_000]
    return content


def _inserted(rng, content, start, stop):
    return content[:start] + rng.choice(TOKENS) + content[rng.choice([start, stop]) :]


def _deleted(rng, content, start, stop):
    return content[:start] + content[rng.choice([stop] * 9 + [len(content)]) :]


def _overwritten(rng, content, start, stop):
    return content[:start] + bytes([rng.randrange(256)]) + content[start + 1 :]


def _copied(rng, content, start, stop):
    place = rng.randint(0, len(content))
    return content[:place] + content[start:stop] + content[place:]


def _repeated(rng, content, start, stop):
    """Long runs find recursion, and work that grows with the square of the length."""
    piece = rng.choice([content[start:stop], rng.choice(TOKENS)])
    times = rng.choice([2, 3, 10, 70] * 4 + [1000, 100_000])
    return content[:start] + piece * min(times, 100_000 // max(len(piece), 1)) + content[stop:]


def _renumbered(rng, content, start, stop):
    found = re.compile(rb"[0-9]+").search(content, start)
    return (
        content[: found.start()] + rng.choice(NUMBERS) + content[found.end() :]
        if found
        else content
    )


def _replaced_throughout(rng, content, start, stop):
    return content.replace(content[start : start + rng.randint(1, 3)] or b",", rng.choice(TOKENS))


def _lines_moved(rng, content, start, stop):
    lines = content.splitlines(keepends=True) or [b""]
    line = lines.pop(rng.randrange(len(lines)))
    lines.insert(rng.randint(0, len(lines)), line * rng.randint(0, 2))
    return b"".join(lines)


_EDITS = [
    *(_inserted, _inserted, _deleted, _overwritten, _copied, _repeated, _renumbered),
    *(_replaced_throughout, _lines_moved),
]


def mutated_formula(rng, formulas):
    """Words are mostly swapped for others of their kind, so that many still follow the grammar."""
    words = _WORD.findall(rng.choice(formulas))
    for _ in range(rng.choice([1, 1, 1, 3])):
        operands = [place for place, word in enumerate(words) if _kind(word) != "syntax"]
        place, other = rng.choice(operands or [0]), rng.choice(formulas)
        own, stock = words[place], [*_WORD.findall(other), *NUMBERS]
        alike = [word for word in stock if _kind(word) == _kind(own)] or stock
        depth = rng.choice([1, 2, 30, 59, 400])
        opening, closing = rng.choice([(b"(", b")"), (b"not ", b""), (b"odd(a,", b")")])
        nested = opening * depth + own + closing * depth
        words[place] = rng.choice([*rng.choices(alike, k=5), b"(%b)" % other, nested])
    text = b" ".join(words)
    return mutated(rng, text, most=2) if rng.random() < 0.3 else text


_WORD = re.compile(rb'`.*?`|".*?"|[\w.]+|[<!]=|\S')


def _kind(word):
    if word[:1].isdigit() or word[:1] == b'"':
        return "value"
    is_name = (word[:1].isalpha() or word[:1] == b"`") and word.decode() not in KEYWORDS
    return "column" if is_name else "syntax"


def mutated_json(rng, content):
    """Mostly still JSON, with values replaced by junk or by others from the same document."""
    if rng.random() < 0.15:
        return mutated(rng, content)
    document = json.loads(content)
    for _ in range(rng.choice([1, 1, 2, 3])):
        places = list(_places(document))
        (holder, key), (other, its_key) = rng.choice(places), rng.choice(places)
        alike = [one[own] for one, own in places if own == key]
        value = rng.choice([rng.choice(JUNK), rng.choice(alike), other[its_key]])
        if isinstance(holder[key], str) and rng.random() < 0.3:
            value = mutated(rng, holder[key].encode(errors="replace")).decode(errors="replace")
        holder[key] = json.loads(json.dumps(value))
        if isinstance(holder, list) and rng.random() < 0.2:
            holder[key : key + 1] = [holder[key]] * rng.choice([0, 2, 30])
    return json.dumps(document).encode()


def _places(item):
    if isinstance(item, dict | list):
        for key in list(item) if isinstance(item, dict) else range(min(len(item), 6)):
            yield item, key
            yield from _places(item[key])


def mutated_zip(rng, content):
    if rng.random() < 0.2:
        return mutated(rng, content)
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        names = old.namelist()
        chosen = rng.choice(names + [name for name in names if "sheets/" in name] * 6)
        for name in names:
            part = old.read(name)
            new.writestr(zipfile.ZipInfo(name), mutated(rng, part, 2) if name == chosen else part)
    return out.getvalue()
