"""Make lexicon/lexicon.tsv from the Life Lexicon in Debian's golly package, and from patterns/*.rle.

    cargo build --release && python tools/lexicon.py

Only names and cells are taken. The other columns come from `macrolife identify`, and an entry is left out if that
contradicts the period or the lifespan that the Lexicon gives.
"""

from __future__ import annotations

import argparse
import html
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
HEAD = """\
# Names and cells from the Life Lexicon, release 29, copyright (C) Stephen Silver 1997-2018, and from LifeWiki.
# This table is under the CC BY-SA 3.0 licence. README.md has the full credit. tools/lexicon.py makes it.
name\tsynonyms\tpopulation\tapgcode\tperiod\tobjects\tcells
"""

# The diagram of most entries is an example of the term. It is the thing itself where the entry starts with its period
# or lifespan, and in these.
NAMED = re.compile(r"p\d+ (gun|MWSS gun|shuttle)|[A-Z]-(tetr|pent|hex|hept)omino")
ALSO_NAMED = """
    2-glider mess; 4-8-12 diamond; AK94 gun; anvil; B-52 bomber; backrake; barbershop; bi-block puffer; biclock;
    bi-loaf; blinker puffer; blinker ship; bookend; BTS; bullet heptomino; bun; butterfly; cap; Cheshire cat;
    Cordership; dock; dove; frothing puffer; glider train; grin; house; long bookend; metamorphosis; metamorphosis II;
    Noah's ark; p29 pentadecathlon hassler; phi; phoenix; pi ship; pre-beehive; pre-block; pre-pulsar; puffer;
    puffer train; Rich's p16; sidecar; slide gun; snake pit; space nonfiller; space rake; spacefiller;
    stabilized switch engine; switch engine; table; teardrop; time bomb; toad-flipper; toad-sucker;
    very long house; wing
"""
# A reflector, a conduit or a converter is drawn with its input, so its period is not the diagram's. It is one if the
# entry starts by saying so, unless the term is one of these, which are kinds of thing or other things.
CIRCUIT = re.compile(r"[^.]*(reflector|conduit|converter|semi-Snark|edge shooter)")
NO_CIRCUITS = """
    century-to-glider converter; colour of a glider; converter; edge shooter; ghost Herschel; glider duplicator;
    glider turner; Herschel great-grandparent; Herschel receiver; Herschel transmitter; p7 pipsquirter; signal elbow;
    splitter; trigger; trombone slide; turner; V spark
"""
MORE_CIRCUITS = "buckaroo; G4 receiver; rectifier; syringe"
# The Lexicon's name for a diagram, and a more exact one that is in use. The first stays as a synonym.
RENAMED = {
    "backrake": "backrake 1",
    "bi-loaf": "half-bakery",
    "blinker puffer": "blinker puffer 1",
    "Cordership": "3-engine Cordership",
    "Lidka predecessor (13 cells)": "Lidka predecessor",
    "puffer": "puffer 1",
    "spacefiller": "Max",
    "stabilized switch engine": "block-laying switch engine",
    "time bomb": "glider-producing switch engine",
}
MORE_SYNONYMS = {
    "figure eight": "figure-8",
    "Gosper gun": "Gosper glider gun",
    "phoenix 1": "phoenix",
    "puffer 2": "puffer train",
    "Simkin gun": "Simkin glider gun",
}
# Shorter synonyms are too easily taken for the name of a file.
SHORTEST_SYNONYM = 3


@dataclass
class Entry:
    name: str
    cells: str
    # What the Lexicon puts in brackets after the name, such as "c/4 diagonally, p4".
    tag: str = ""
    synonyms: list[str] = field(default_factory=list)


def names_in(text: str) -> set[str]:
    return {name.strip() for name in text.split(";")}


def text_of(markup: str) -> str:
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def articles(folder: Path) -> Iterator[tuple[str, str, str | None]]:
    """Each term, its text, and its first diagram."""
    for page in sorted(folder.glob("lex_?.htm")):
        for article in re.split("<p><a name=[^>]*>:</a>", page.read_text(encoding="latin-1"))[1:]:
            term, rest = article.split("</b>", 1)
            diagram = re.search(r'lexpatt:">\n([.O*\s]+)</a>', rest)
            yield text_of(term), text_of(rest), diagram[1] if diagram else None


class Engine:
    def __init__(self, program: Path) -> None:
        self.program = program

    def run(self, cells: str, *arguments: str) -> str:
        command = [str(self.program), *arguments]
        return subprocess.run(command, input=cells, capture_output=True, text=True, check=True).stdout

    def ask(self, cells: str, *arguments: str) -> Any:
        return json.loads(self.run(cells, *arguments, "-", "--json"))

    def rle(self, text: str) -> str:
        """The cells as one line."""
        lines = self.run(text, "convert", "-", "-", "--format", "rle").splitlines()
        return "".join(line for line in lines if not line.startswith(("#", "x")))


def collect(folder: Path, engine: Engine) -> list[Entry]:
    """The project's own files first, so that their names win."""
    entries: dict[str, Entry] = {}
    for file in sorted((ROOT / "patterns").glob("*.rle")):
        text = file.read_text()
        if "rule = B3/S23" in text:
            name = text.splitlines()[0].removeprefix("#N ")
            entries[name] = Entry(name, engine.rle(text))
    also_named, no_circuits, more_circuits = map(names_in, (ALSO_NAMED, NO_CIRCUITS, MORE_CIRCUITS))
    synonyms = dict(MORE_SYNONYMS)
    for term, text, diagram in articles(folder):
        tag = re.match(r"\((.*?(p\d+|time \d+))\)", text)
        if text.startswith("= "):
            synonyms[term] = text.removeprefix("= ").split(". ")[0].removesuffix(".")
        elif (
            diagram
            and term not in entries
            and (term in more_circuits or (CIRCUIT.match(text) and term not in no_circuits))
        ):
            entries[term] = Entry(term, engine.rle(diagram))
        elif diagram and term not in entries and (tag or term in also_named or NAMED.fullmatch(term)):
            entries[term] = Entry(term, engine.rle(diagram), tag[1] if tag else "")
    for old, new in RENAMED.items():
        entries[old].name = new
        entries[old].synonyms.append(old)
        entries[new] = entries[old]
    for synonym, term in synonyms.items():
        if term in entries and synonym not in entries and len(synonym) >= SHORTEST_SYNONYM:
            entries[term].synonyms.append(synonym)
    unique = {entry.name: entry for entry in entries.values()}
    # Of two names for one object, such a one as "p46 gun" is the less exact.
    return sorted(unique.values(), key=lambda entry: bool(re.fullmatch(r"p\d+ gun", entry.name)))


def agrees(tag: str, verdict: dict[str, Any]) -> bool:
    if lifespan := re.search(r"time (\d+)$", tag):
        return verdict.get("lifespan") == lifespan[1]
    period = re.search(r"p(\d+)$", tag)
    return not period or (verdict["kind"] != "methuselah" and verdict.get("period") == period[1])


def rows(entries: list[Entry], engine: Engine) -> Iterator[str]:
    for entry in entries:
        verdict = engine.ask(entry.cells, "identify", "--time-limit", "20s")
        if not agrees(entry.tag, verdict):
            print(f"left out {entry.name} ({entry.tag}): {verdict}", file=sys.stderr)
            continue
        output = ["", ""]
        if "emits" in verdict:
            objects = sum(int(found["count"]) for found in verdict["emits"] + verdict.get("leaves", []))
            output = [verdict["period"], str(objects)]
        population = engine.ask(entry.cells, "info")["population"]
        columns = [entry.name, ";".join(entry.synonyms), population, verdict.get("apgcode") or "", *output, entry.cells]
        yield "\t".join(columns) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lexicon", type=Path, default=Path("/usr/share/golly/Help/Lexicon"), help="its folder")
    parser.add_argument("--macrolife", type=Path, default=ROOT / "target/release/macrolife", help="the command")
    arguments = parser.parse_args()
    if not (arguments.lexicon / "lex_a.htm").exists():
        sys.exit(f"{arguments.lexicon} has no Life Lexicon; install Debian's golly package, or pass --lexicon")
    engine = Engine(arguments.macrolife)
    table = HEAD + "".join(rows(collect(arguments.lexicon, engine), engine))
    (ROOT / "lexicon/lexicon.tsv").write_text(table)


if __name__ == "__main__":
    main()
