"""Each page at a desktop's width and a phone's: the result is in sight, and the text is legible."""

import json
from pathlib import Path

import pytest

from parsegate import load, loads, marcus, mdn, trace, trace_pushdown, trace_rules
from pysim.mdn.page import picture
from tests.browser import HOSTILE, WIDTHS, check_readable, opened, show, slide
from tests.dynamics.support import SECTION_5_2, SELMAN_HIRST

JSON = load(Path(__file__).parents[2] / "examples" / "json.abnf")
CUT_LABELS = "bands => bands.filter(band => band.scrollWidth > band.clientWidth).length"


@pytest.fixture(scope="module")
def tab():
    with opened("") as page:
        yield page


@pytest.fixture(params=WIDTHS)
def showing(request, tab):
    def shown(document, *selectors):
        show(tab, document, request.param)
        check_readable(tab, *selectors)
        return tab

    return shown


def test_a_bad_byte_its_reason_and_the_users_rules(showing):
    found = trace(JSON, '{"a":<b>}')
    tab = showing(found.to_html(), ".verdict", "#excerpt .fault", ".token.fault")
    assert found.result.reason in tab.inner_text(".verdict")
    assert tab.locator(".fault").all_inner_texts() == ["<", "<"]
    assert tab.inner_text("#inside") == "Inside document › value › object › member"
    assert set(tab.locator(".band.rule").all_inner_texts()) == {"string", "plain"}
    assert tab.locator(".band").evaluate_all(CUT_LABELS) == 0
    tab.click(".token[data-at='1']")
    assert tab.locator("#here strong").all_inner_texts()[:3] == ["DQUOTE", "string", "member"]
    tab.get_by_label("single characters").check()
    assert tab.locator(".band:text-is('DQUOTE')").count() == 2


def test_each_band_is_named_and_stands_over_the_middle_of_its_text(showing):
    rules = "a-long-message = a-long-line a-long-word\na-long-line = a-long-word CRLF\n"
    found = trace_rules(loads(rules + "a-long-word = 1*ALPHA\n", "abnf"), "a\r\nb?")
    tab = showing(found.to_html(), ".token.fault")
    assert tab.inner_text("#inside") == "The text before it is a whole a-long-message"
    assert tab.locator("#here strong").all_inner_texts()[-2:] == ["a-long-word", "a-long-message"]
    assert not {"", "…"} & set(tab.locator(".band").all_inner_texts())
    band = tab.locator(".band:text-is('a-long-word')").last.bounding_box()
    token = tab.locator(".token[data-at='3']").bounding_box()
    assert band["x"] + band["width"] / 2 == pytest.approx(token["x"] + token["width"] / 2, abs=1)


def test_a_fault_deep_in_a_long_text(showing):
    text = json.dumps([{"id": n, "name": "José"} for n in range(200)], indent=1, ensure_ascii=False)
    document = trace_rules(JSON, text.replace("150", "l50")).to_html()
    tab = showing(document, ".verdict", "#excerpt .fault", ".token.fault")
    assert "line 603, column 9" in tab.inner_text("#excerpt")
    assert tab.locator(".band").evaluate_all(CUT_LABELS) == 0
    assert tab.evaluate("lines.scrollWidth <= lines.clientWidth")
    slide(tab, 0)
    assert "".join(tab.locator(".token").all_text_contents()).startswith('[\\n␣{\\n␣␣"id":␣0')


@pytest.mark.parametrize("before", [1199, 1200, 2400])
def test_a_long_text_is_never_cut_just_before_the_fault(tab, before):
    show(tab, trace_rules(JSON, '"'.ljust(before, "a") + "\0").to_html(), 390)
    assert tab.locator(f".token[data-at='{before - 500}'], .token.fault").count() == 2


@pytest.mark.parametrize(
    ("text", "fault"),
    [(b"", "end"), (b"[1,", "end"), (b'"\xff"', "\\xff"), ("[é]", "é"), (f"1{HOSTILE}", "<")],
)
def test_faults_at_the_edges(tab, text, fault):
    for found in (trace_rules(JSON, text), trace_pushdown(JSON, text)):
        show(tab, found.to_html(), 390)
        assert tab.locator(".fault").all_inner_texts() == [fault, fault]
        assert tab.locator("img").count() == 0


def test_a_pushdown_cores_states_stack_and_fields(showing):
    found = trace_pushdown(JSON, '{"k":[12,[3]]}', capture=["number"])
    tab = showing(found.to_html(), ".verdict", "#lines", "#states h2")
    assert tab.locator("#fields .confirmed code").all_inner_texts() == ["3", "12"]
    last = tab.locator(".token").last
    place = last.bounding_box()
    for step in (0, 7, 10, found.last_step):
        slide(tab, step)
        assert last.bounding_box() == place
        assert tab.locator("#states strong").all_inner_texts() == found.states(step)
        assert tab.locator("#stack li").count() == len(found.stack(step))
    slide(tab, 8)
    assert tab.locator("#fields .open code").all_inner_texts() == ["12"]


def test_the_network_explains_itself(showing):
    found = trace(SELMAN_HIRST, "noun verb noun" + " prep noun" * 4)
    tab = showing(found.to_html(), ".verdict", ".legend", "#why")
    assert "S → NP VP found NP.1.1, VP.2.10" in tab.inner_text("#why")
    assert "S.1.11 is S from token 1, with length 11. $ marks" in tab.inner_text("#key")
    tab.locator("[data-unit='S.1.3']").press("Enter")
    assert "does not turn on" in tab.inner_text("#why")
    tab.locator("[data-unit='NP.1.1']").press("Enter")
    assert "as a part of S.1.11" in tab.inner_text("#why")
    tab.get_by_label("Next tree").focus()
    for _ in range(2):
        tab.keyboard.press("Enter")
    assert "tree 3 of 42; the first 20 are drawn" in tab.inner_text(".pager")


def test_the_rule_that_lost_is_named_and_helpers_are_left_out(showing):
    tab = showing(trace(SELMAN_HIRST, "noun verb noun prep noun", disambiguate=True).to_html())
    lost = "The rule VP → verb NP over verb.2, NP.3.3 lost: the winner had its parts first."
    assert lost in tab.inner_text("#why")
    assert tab.evaluate("scroller.scrollWidth <= scroller.clientWidth")
    assert sorted(fate[:7] for fate in tab.locator(".fate").all_inner_texts()) == [
        "lost to",
        "used",
    ]
    tab = showing(trace(JSON, "[1,2]").to_html(units=True))
    labels = tab.locator(".chip .label").all_text_contents()
    assert "array" in labels and not [each for each in labels if "<" in each or "…" in each]


def test_the_lesson_shows_at_every_step(showing):
    tab = showing(trace(SECTION_5_2, "b c a b", learn=True).to_html(), "#summary")
    assert tab.locator(".status").all_inner_texts() == ["near-miss", "accept"]
    assert "learned A → B A" in tab.inner_text("#lesson")
    assert "because the learned rule A → B A found" in tab.inner_text("#why")
    tab.locator("[data-unit='S.1.4']").press("Enter")
    assert "lacks A.1.1, B.2.3" in tab.locator(".fate").all_inner_texts()


def test_a_rule_that_lost_by_rank_says_so(tab):
    found = trace(SELMAN_HIRST, "noun verb noun prep noun", disambiguate=True, inhibition="ranked")
    show(tab, found.to_html(), 390)
    assert tab.inner_text("#why").endswith("lost: the winner ranks higher.")


def test_the_english_result_and_unknown_words(showing):
    document = marcus.parse("John should have scheduled the meeting.").to_html()
    showing(document, "#final > .tree")
    tab = showing(marcus.parse("the the zorp blick", engine="rules").to_html(), "#outcome.failed")
    assert "Not in the lexicon: “zorp”, “blick”" in tab.inner_text("#outcome")


def test_the_japanese_result(showing):
    text = "兄は東京で本を、弟は大阪で雑誌を、妹は京都で菓子を買って、家に帰った。"
    tab = showing(picture([mdn.parse(text, "paper")]), "#result span:last-child")
    assert tab.inner_text("#result span:last-child") == "家に → 帰った。"
    assert tab.locator(".list").evaluate("list => list.scrollWidth <= list.clientWidth")
