import pytest

from pysim.pages import embed, page
from tests.browser import HOSTILE, WIDTHS, opened, show, slide

SCRIPT = "function draw(step) { view.replaceChildren(html('p', {title: data[step]}, data[step])); }"


def test_slider_draws_each_step_and_text_stays_text():
    with opened(page(HOSTILE, ["first", "日本語", HOSTILE], SCRIPT, steps=3), dark=True) as tab:
        assert tab.title() == tab.inner_text("h1") == tab.inner_text("#view") == HOSTILE
        assert tab.locator("img").count() == 0
        slide(tab, 1)
        assert tab.inner_text("#view") == "日本語"
        assert tab.inner_text("#caption") == "step 1 of 2"
        tab.click("#play")
        tab.wait_for_selector("#caption:has-text('step 2')")
        assert tab.inner_text("#play") == "Play"
        background = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        assert background == "rgb(20, 24, 29)"


def test_embedded_pages_are_independent():
    notebook = embed(page("one", ["a", HOSTILE], SCRIPT, steps=2)) * 2
    with opened(notebook) as tab:
        first, second = tab.frames[1:]
        slide(first, 0)
        assert (first.inner_text("#view"), second.inner_text("#view")) == ("a", HOSTILE)


def test_a_broken_script_fails_the_test():
    with pytest.raises(AssertionError, match="missing is not defined"):
        with opened(page("broken", None, "function draw() { missing(); }")):
            pass


BUTTONS = """
let clicks = 0;
function draw(step) {
  view.replaceChildren(html("button", { id: "inner", onclick: () => clicks++ }, "x"));
  return "a long caption ".repeat(5 * step);
}
"""


def test_buttons_step_and_neither_clicks_nor_focus_nor_the_picture_slip():
    with opened("") as tab:
        tab.clock.install()
        tab.clock.pause_at(4_000_000_000)
        for width in WIDTHS:
            show(tab, page("steps", None, BUTTONS, steps=50, start=0), width)
            top = tab.locator("#view").bounding_box()["y"]
            for name in ["Next", "Next", "Next", "Previous"]:
                tab.get_by_label(f"{name} step").click()
            assert tab.input_value("#step") == "2"
            assert tab.locator("#view").bounding_box()["y"] == top
            tab.click("#play")
            tab.hover("#inner")
            tab.mouse.down()
            tab.clock.run_for(1000)
            tab.mouse.up()
            tab.clock.run_for(1000)
            assert int(tab.input_value("#step")) > 2
            assert tab.evaluate("[clicks, document.activeElement.id]") == [1, "inner"]


def test_after_back_the_menu_names_the_sentence_that_is_drawn(tmp_path):
    script = """
    let sentence = 0;
    summary.append(sentenceMenu(data, (index) => ((sentence = index), redraw())));
    function draw() { view.textContent = data[sentence]; }
    """
    (tmp_path / "menu.html").write_text(page("menu", ["one", "two"], script), encoding="utf-8")
    with opened("") as tab:
        tab.unroute("**/*")
        tab.goto((tmp_path / "menu.html").as_uri())
        tab.select_option("#menu", index=1)
        assert tab.inner_text("#view") == "two"
        tab.goto("about:blank")
        tab.go_back()
        assert tab.input_value("#menu").endswith(tab.inner_text("#view"))
