import re

from parsegate import mdn
from pysim.mdn.page import picture
from tests.browser import HOSTILE, opened, slide
from tests.mdn.paper_sentences import SENTENCES


def test_the_page_follows_the_slider_and_keeps_text_as_text(command, tmp_path):
    lines = [SENTENCES[6], f"彼が{HOSTILE}を読んだ。", "名詞だけ", "あ" * 5000]
    (tmp_path / "in.txt").write_text("\n".join(lines), encoding="utf-8")
    assert command("mdn", "parse", tmp_path / "in.txt", "--html", tmp_path / "out.html")[0] == 1
    analysis = mdn.parse(SENTENCES[6])
    with opened((tmp_path / "out.html").read_text(encoding="utf-8")) as tab:
        assert tab.locator("#arcs .node").count() == tab.locator("#curves .node").count()
        assert tab.locator("#arcs .node").count() == len(analysis.problem.candidates)
        assert tab.locator("#arcs .chosen").count() == len(analysis.attachments)
        slide(tab, 3)
        assert tab.inner_text("#caption") == "round 1, step 3"
        shown = tab.locator("tr.node td:last-child").all_inner_texts()
        assert [int(level) for level in shown] == analysis.outcome.levels[2].tolist()
        tab.click("tr.node:has-text('カメラで → 4 遊んでいる')")
        assert f"Decided by: {analysis.links[2].rules[0]}" in tab.inner_text("#reasons")

        tab.select_option("#menu", index=1)
        words = "".join(tab.locator("#arcs .word").all_text_contents())
        assert words.replace(" ", "") == lines[1].replace(" ", "")
        assert tab.locator("img").count() == 0
        tab.select_option("#menu", index=2)
        assert tab.locator("#curves").count() == 0 and not tab.is_visible("#step")
        tab.select_option("#menu", index=3)
        assert "longer than the limit" in tab.inner_text("section")


def test_winners_stand_out_losers_have_reasons_and_keys_choose():
    text = "兄は東京で本を、弟は大阪で雑誌を、妹は京都で菓子を買って、家に帰った。"
    analysis = mdn.parse(text, "paper")
    chosen, count = sorted(analysis.outcome.chosen), len(analysis.problem.candidates)
    assert analysis.outcome.levels[-1, chosen].min() < 1000
    with opened(picture([analysis])) as tab:
        styles = tab.locator("#arcs .chosen .line").evaluate_all(
            "lines => lines.map(getComputedStyle).map(s => [s.opacity, s.strokeDasharray])"
        )
        assert styles == [["1", "none"]] * len(chosen)
        assert tab.locator("#arcs .chosen .note").count() == len(chosen)
        numbers = tab.locator("tr.node td:first-child").all_inner_texts()
        assert numbers == [str(node) for node in range(count)]
        tab.focus("tr[tabindex='0']")
        for node in range(count):
            tab.keyboard.press("ArrowDown" if node else "Enter")
            verdict = "Chosen" if node in chosen else r"Lost to node \d+"
            assert re.search(verdict + r".*Decided by: \w", tab.inner_text("#reasons"))
        tab.keyboard.press("Escape")
        assert tab.locator(".selected").count() == 0


def test_a_result_displays_itself_in_jupyter():
    analysis = mdn.parse(SENTENCES[3])
    with opened(analysis._repr_html_(), dark=True) as tab:
        assert tab.frames[1].locator("#arcs .word").all_text_contents() == analysis.bunsetsu
        assert tab.frames[1].locator("#arcs .chosen").count() == 5


def test_no_page_is_written_for_no_sentences(command, tmp_path):
    (tmp_path / "in.txt").write_text("\n")
    status, _, error = command("mdn", "parse", tmp_path / "in.txt", "--html", tmp_path / "out.html")
    assert status == 2 and "from 1 to 1,000 sentences" in error
    assert not (tmp_path / "out.html").exists()
