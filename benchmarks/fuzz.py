"""Fuzz one of our parsers, guided by coverage. Needs `pip install atheris`.

    python -m benchmarks.fuzz TARGET FOLDER [--seconds N]

FOLDER keeps the corpus from run to run. For each distinct failure it gets the shortest input, as `find-*`,
and its traceback beside it. An input that takes over 10 seconds ends the run, and is kept as `timeout-*`.
"""

import argparse
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from typing import Any

import atheris

_TOKENS = (
    *("\n", "\r", "\r\n", "\n\n", "\t", "\xa0", "\x0b", "\x85", "\u2028", "\ufeff", "²", "İ", "§\n", "%41"),
    *("\n- ", "\n  - ", "\n1. ", "\n> ", "\n## ", "\n```\n", "\n---\n", "\n|-|-|\n", "| ", "<!--", "-->"),
    *("[rb 1.0]", "[rb ", "**Why:** ", "\n## Changelog\n", "\nVersion: 1.0\n", "9" * 30, "\\ud800"),
    *(": ", "? ", "&a ", "*a", "<<: ", "!!str ", "|\n", ">-\n", "[]", "{}", "null", " # ", "\n...\n"),
)
_VALUES = (None, True, -1, 10**30, "", " ", "x", "\n", "\0", "\ud800", [], [None], ["x"], {}, {"x": []})


def _mutate(data: bytes, longest: int, seed: int) -> bytes:
    """Mutated bytes seldom give valid JSON of another shape, or a piece of syntax, so both are made here."""
    random = Random(seed)
    if random.random() < 0.5:
        try:
            root = json.loads(data)
            holder, key = random.choice(list(_places(root)))
        except (ValueError, IndexError, RecursionError):
            at = random.randint(0, len(data))
            return (data[:at] + random.choice(_TOKENS).encode() + data[at:])[:longest]
        holder[key] = random.choice(_VALUES)
        return json.dumps(root).encode()[:longest]
    return bytes(atheris.Mutate(data, longest))


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _keeping_finds(run: Callable[[bytes], None], folder: Path) -> Callable[[bytes], None]:
    from reconcile_tui.errors import ReconcileError

    def feed(data: bytes) -> None:
        try:
            run(data)
        except ReconcileError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = next((at for at in reversed(frames) if "reconcile_tui" in at.filename), frames[-1])
            find = folder / f"find-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not find.exists() or len(data) < find.stat().st_size:
                find.write_bytes(data)
                find.with_suffix(".txt").write_text(traceback.format_exc(), "utf-8", "backslashreplace")

    return feed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", help="a name from benchmarks/fuzz_targets.py, such as memo")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=180)
    options = parser.parse_args()
    corpus = options.folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    scratch = Path(mkdtemp(prefix="scratch-", dir=options.folder))
    os.environ["RECONCILE_HOME"] = str(scratch)
    with atheris.instrument_imports(include=["reconcile_tui"]):
        from benchmarks.fuzz_targets import targets
    known = targets(scratch)
    if options.target not in known:
        parser.error(f"the targets are {', '.join(known)}")
    run, seeds = known[options.target]
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    flags = f"-max_total_time={options.seconds}", "-timeout=10", f"-artifact_prefix={options.folder}/"
    atheris.Setup(
        [sys.argv[0], *flags, str(corpus)], _keeping_finds(run, options.folder), custom_mutator=_mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
