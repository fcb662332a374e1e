"""Names, verdicts, searches, and finding and replacing."""

import os
import pickle
import signal
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from macrolife import Match, Pattern, Rect, Search, Universe
from PIL import Image

ROOT = Path(__file__).parents[2]


def test_names_open_in_any_case():
    assert Universe.open("GOSPER Glider Gun").population == 36
    assert "pulsar" in Pattern.names()
    with pytest.raises(FileNotFoundError, match="pulsar"):
        Pattern.open("pulsr")


def test_verdicts_have_the_published_figures():
    pulsar = Pattern.open("pulsar").identify()
    assert (pulsar.min_population, pulsar.max_population, round(pulsar.heat, 2)) == (48, 72, 42.67)
    assert (pulsar.mod, pulsar.bounding_box, pulsar.symmetry, round(pulsar.volatility, 2)) == (
        3,
        (15, 15),
        "D8_1",
        0.73,
    )
    puffer = Pattern.open("blinker puffer 1").identify()
    assert (puffer.kind, puffer.period, abs(puffer.dx + puffer.dy)) == ("puffer", 8, 4)
    assert [(found.name, found.count) for found in puffer.leaves] == [("blinker", 1)]
    assert Pattern.open("diehard").identify().fate == "dies_out"
    assert Pattern.open("Max").identify(time_limit=2).estimate.growth == "quadratic"


def test_a_search_is_the_sum_of_censuses():
    search = Search("k_py", symmetry="D2_+1", rule="HighLife")
    search.run(range(5, 25))
    search.run(10)
    expected = Counter()
    for seed in {f"k_py{number}" for number in range(5, 35)} - {soup.seed for soup in search.unsettled}:
        for found in Pattern.hashsoup(seed, symmetry="D2_+1", rule="HighLife").census().objects:
            expected[found.apgcode] += found.count
    assert {found.apgcode: found.count for found in search.objects} == expected
    assert (search.ranges, search.soups, search.rule) == ([range(5, 35)], 30, "B36/S23")
    assert pickle.loads(pickle.dumps(search)).objects == search.objects


def test_a_search_of_patterns_has_records_growth_and_finds():
    search = Search.of_patterns()
    search.count(Pattern.open(name) for name in ["diehard", "acorn", "block-laying switch engine"])
    search.count([Universe.open("pulsar")])
    records = search.records
    assert (records.longest_lived[0].lifespan, records.most_populous[0].final_population) == (5206, 633)
    assert search.soup(records.longest_to_die[0].seed).identify().name.lower() == "diehard"
    assert [(grows.name, grows.samples) for grows in search.growth] == [("block-laying switch engine", ("pattern_2",))]
    assert (search.finds[-1].novelty, search.finds[-1].name, search.finds[-1].soup) == ("new_period", "pulsar", 3)
    assert ElementTree.fromstring(search.sheet()).tag.endswith("svg")
    assert pickle.loads(pickle.dumps(search)).unsettled == search.unsettled
    with pytest.raises(TypeError):
        search.count([Pattern.open("block"), "block"])
    assert search.soups == 5
    with pytest.raises(ValueError, match="given patterns"):
        Search("k_py").count([Pattern.open("block")])


def test_bad_searches_are_refused():
    search = Search("k_py")
    search.run(3)
    for soups, cause in [(range(2, 9), "twice"), (range(4, 9, 2), "step"), (-1, "from 0"), (2**64 - 1, "from 0")]:
        with pytest.raises(ValueError, match=cause):
            search.run(soups)
    with pytest.raises(ValueError, match="twice"):
        search.merge(search)
    with pytest.raises(ValueError, match="cannot be merged"):
        search.merge(Search("other"))
    with pytest.raises(ValueError, match="D8_4"):
        Search("k_py", symmetry="D9")
    assert search.soups == 3


def test_a_stopped_search_keeps_its_totals():
    def interrupt(done):
        if done:
            os.kill(os.getpid(), signal.SIGINT)

    search = Search("k_py")
    with pytest.raises(KeyboardInterrupt):
        search.run(10**9, progress=interrupt)
    with pytest.raises(TimeoutError):
        search.run(10**9, time_limit=0.05)
    search.run(10)
    whole = Search("k_py")
    whole.run(search.soups)
    assert search.soups > 10
    assert search.to_json() == whole.to_json()


def test_a_cluster_gives_the_totals_of_a_serial_run(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python/examples")
    import soup_census

    with soup_census.local_client(2) as client:
        totals = soup_census.search_on(client, 3000, "k_dask", batch=700)
        client.cluster.close()
    assert totals.to_json() == soup_census.search(range(3000), "k_dask").to_json()
    # The order of the commonest objects is well known from Catagolue's census of such soups.
    assert [found.name for found in totals.objects[:4]] == ["block", "blinker", "beehive", "glider"]


def test_matches_are_listed_replaced_and_rewound():
    blinkers, blinker = Pattern.parse("3o3bo$6bo$6bo!"), Pattern.parse("3o!")
    found = blinkers.matches(blinker, any_orientation=True)
    assert found == [Match(Rect(0, 0, 3, 1), "identity", 0), Match(Rect(6, 0, 1, 3), "rotate90", 0)]
    assert blinkers.replace(blinker, Pattern.parse("obo!"), any_orientation=True) == Pattern.parse("obo3bo2$6bo!")
    glider = Pattern.parse("bo$2bo$3o!")
    assert glider.rewind(4 * 10**30) == glider.translate(-(10**30), -(10**30))


def test_metafy_pads_with_off_tiles():
    dot, dash = Pattern.parse("o!"), Pattern.parse("2o!")
    assert dot.metafy(dash, dot, pitch=(4, 4), pad=1).population == 2 + 8


def test_a_picture_can_frame_the_main_body(tmp_path):
    block_and_glider = Pattern.parse("2o$2o500$501bo$502bo$500b3o!")
    for name, main_body in [("all.png", False), ("body.png", True)]:
        block_and_glider.render(tmp_path / name, zoom=1, main_body=main_body)
    assert Image.open(tmp_path / "body.png").width < 200
    assert Image.open(tmp_path / "all.png").width > 500
