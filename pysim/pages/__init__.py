"""The frame that every parser's picture shares: one self-contained HTML page with a step slider.

A page's script defines `draw(step)`, which the frame calls at first and whenever the slider moves.
The script can use these names:

    data                               the JSON data given to `page`
    summary                            the element for the result, which is on the first screen
    view                               the element to draw in
    html(tag, attributes, ...children) a new HTML element; strings become text, never markup
    svg(tag, attributes, ...children)  the same for SVG; an attribute `onNAME` takes a function
    setStep(step)                      moves the slider
    setSteps(count, step)              gives the slider a new range, 0 to count - 1
    redraw()                           draws the same step again
    sentenceMenu(texts, choose)        a menu that calls `choose(index)`
    drawVerdict({status, notes})       a line with a status
    textWidth(text, font)              in pixels

If `draw` returns a string, it is shown under the slider in place of the step number. Where it
replaces the element that has the focus, the new one in that place gets it. The style
can use the colours `--paper`, `--panel`, `--ink`, `--faint`, `--line`, `--on`, `--primed` and
`--bad`, which follow the reader's light or dark setting, and the classes `panel`, `scroll`,
`key` and `faint`.
"""

from __future__ import annotations

import base64
import hashlib
import json
from html import escape
from importlib.resources import files

_TITLE_LENGTH = 200


def asset(package: str, *names: str) -> str:
    """The text of scripts or styles that are shipped in `package`."""
    return "".join(files(package).joinpath(name).read_text(encoding="utf-8") for name in names)


def page(
    title: str, data: object, script: str, style: str = "", *, steps: int = 1, start: int = -1
) -> str:
    """A whole page, whose slider runs from 0 to `steps` - 1 and opens at `start` (-1: the last).

    `title` and `data` may hold any text. `script` and `style` are trusted: they are the only
    code that the page's content security policy lets run, and nothing may be fetched.
    """
    code = "\n".join(["", asset(__name__, "frame.js"), script, "openPage();\n"])
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    content = {"data": data, "steps": steps, "start": start % steps}
    # Without "<", nothing in the data can end its script element or open a comment.
    payload = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    title = title[:_TITLE_LENGTH] + "…" * (len(title) > _TITLE_LENGTH)
    heading = escape(title).encode(errors="replace").decode()
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>{heading}</title>
<style>
{asset(__name__, "frame.css")}
{style}
</style>
</head>
<body>
<h1>{heading}</h1>
<header id="summary"></header>
<nav id="controls">
<button id="back" type="button" aria-label="Previous step">&larr;</button>
<button id="play" type="button">Play</button>
<button id="forward" type="button" aria-label="Next step">&rarr;</button>
<input id="step" type="range" min="0" aria-label="Step" autocomplete="off">
<output id="caption" for="step"></output>
</nav>
<main id="view"></main>
<script id="content" type="application/json">{payload}</script>
<script>{code}</script>
</body>
</html>
"""


def embed(document: str, *, height: int = 600) -> str:
    """What `_repr_html_` returns to show a page in Jupyter, sandboxed from the notebook."""
    return (
        f'<iframe sandbox="allow-scripts" title="Parsegate" srcdoc="{escape(document)}" '
        f'style="width:100%;height:{height}px;border:0;resize:vertical"></iframe>'
    )
