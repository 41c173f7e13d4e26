"""The trace page in Chromium."""

from parsegate import disambiguate, load, trace
from tests.browser import HOSTILE, opened, slide
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST, TABLE_2_SENTENCE, grammar_of


def chips(page, *states):
    found = page.locator(", ".join(f".chip.{state}" for state in states))
    names = found.evaluate_all("chips => chips.map(chip => chip.dataset.unit)")
    return set(names)


def nonterminals(names):
    return {name for name in names if name.count(".") == 2}


def test_the_table_follows_the_slider_and_shows_rules_inputs_and_trees(command, tmp_path):
    arguments = ["--text", TABLE_2_SENTENCE, "--step", 9, "--html", tmp_path / "page.html"]
    assert command("trace", SELMAN_HIRST, *arguments)[0] == 0
    found = trace(SELMAN_HIRST, TABLE_2_SENTENCE)
    with opened((tmp_path / "page.html").read_text()) as page:
        assert page.locator("#caption").inner_text().startswith("step 9 of 26")
        for step in (0, 7, 13, 18, 26):
            slide(page, step)
            assert nonterminals(chips(page, "primed", "on")) == set(found.primed(step))
            assert nonterminals(chips(page, "on")) == set(found.on(step))
        assert page.locator("[data-unit='PP.7.3'] .rule").text_content() == "prep NP"
        page.locator("[data-unit='VP.2.5']").click()
        inputs = page.locator("#unit .row .pill").all_inner_texts()
        assert {"verb.210", "NP.3.410", "VP.2.310", "PP.5.210"} < set(inputs)
        trees = set()
        for _ in range(5):
            trees.add(page.locator(".tree").inner_html())
            page.get_by_label("Next tree").click()
        assert len(trees) == 5


def test_contests_near_misses_and_learning_are_shown():
    contest = trace(grammar_of("S -> S S | 'a'"), "a a a", disambiguate=True)
    near = trace(SELMAN_HIRST, "det det noun verb noun", near_miss=True)
    learning = trace(SECTION_5_2, "b c a b", learn=True)
    frames = "".join(each._repr_html_() for each in (contest, near, learning))
    with opened(frames, dark=True) as notebook:
        page = notebook.frame_locator("iframe").nth(0)
        slide(page, 7)
        assert page.locator(".dot.contending").count() == 2

        page = notebook.frame_locator("iframe").nth(1)
        assert chips(page, "gap") == {"adj.2"}
        assert "expected adj" in page.locator(".verdict").inner_text()
        slide(page, 10)
        assert chips(page, "partial") == set(near.to_json(10)["partial"])
        assert page.locator(".dot.contending").count() == 0

        page = notebook.frame_locator("iframe").nth(2)
        slide(page, 18)
        assert chips(page, "excited") == {"A.1.3", "B.1.2", "A.3.1"}
        slide(page, 26)
        assert page.locator("#pools .on").count() == 5


def test_hostile_names_stay_text():
    word = HOSTILE.replace('"', "").replace(" ", "/")
    grammar = grammar_of(f"S -> \"{word}\" S | \"{word}\" | '</script>' '</script>'")
    sentence = [word, "</script>", word]
    with opened(trace(grammar, sentence, near_miss=True).to_html()) as page:
        assert page.locator(".tree .leaf text").all_text_contents() == sentence
        assert page.locator("img").count() == 0


def test_results_show_their_trees():
    parser = load(SELMAN_HIRST)
    results = [parser.parse(TABLE_2_SENTENCE), disambiguate(parser, "verb"), parser.parse("det")]
    with opened("".join(result._repr_html_() for result in results)) as notebook:
        frames = [notebook.frame_locator("iframe").nth(n) for n in range(3)]
        assert frames[0].locator("#caption").inner_text() == "tree 1 of 5"
        assert frames[1].locator(".tree text").all_text_contents() == ["S", "VP", "verb"]
        assert frames[2].locator(".status").inner_text() == "reject"
