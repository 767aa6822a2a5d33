"""The page on a phone, and its colours."""

import pytest

from tests.browser.sample import write_page
from tests.support import fleet
from tests.support.modules import audit

TEXTS = """(() => {
  const walker = document.createTreeWalker(document.querySelector("body"), NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (text.data.trim() && text.parentElement.checkVisibility()) found.push(text);
  }
  return found;
})()"""
# As WCAG 2 defines it, with each background painted over those behind it.
LOW_CONTRAST = f"""(() => {{
  const canvas = document.createElement("canvas").getContext("2d", {{ willReadFrequently: true }});
  function luminance(colours) {{
    for (const colour of colours) {{ canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }}
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }}
  const behind = (each) => (each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : []);
  return {TEXTS}.filter(({{ parentElement: each }}) => {{
    const ink = getComputedStyle(each)[each instanceof SVGElement ? "fill" : "color"];
    const ratio = luminance(behind(each)) / luminance([ink]);
    return Math.max(ratio, 1 / ratio) < 4.5;
  }}).map((each) => each.data);
}})()"""
# Each piece of an id between two allowed breaks is a text node of its own.
BROKEN_WORDS = f"""{TEXTS}.filter((each) => {{
  const range = document.createRange();
  range.selectNode(each);
  return each.parentElement.matches(".rule, .label") && !each.data.includes(" ") && range.getClientRects().length > 1;
}}).map((each) => each.data)"""
CUT_OFF = """[...document.querySelectorAll(".command pre, .ring li")].filter((each) =>
  each.scrollHeight > each.clientHeight + 1 || each.getBoundingClientRect().right > innerWidth
  || !each.checkVisibility()).length"""


@pytest.fixture(scope="module")
def varied(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("varied")
    hosts = {
        f"{pool}-1.pool.example": results[f"{pool}-1"] for pool in ("worker", "batch", "edge", "ingress", "remote")
    }
    return write_page(hosts | {"faults": audit(fleet.many_faults(folder / "node"))}, folder)


@pytest.mark.parametrize("width", [320, 400, 720, 1248])
def test_nothing_is_out_of_view_and_no_id_breaks_within_a_word(page, varied, width):
    page.open(varied, width=width)
    page.open_everything()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.texts(".ring li") and page.texts(".command pre") and page.evaluate(CUT_OFF) == 0
    assert page.evaluate(BROKEN_WORDS) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_text_has_enough_contrast(page, varied, scheme):
    page.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    page.open(varied)
    page.open_everything()
    assert page.evaluate(LOW_CONTRAST) == []
    page.evaluate("title.style.color = '#777'")
    assert page.evaluate(LOW_CONTRAST) == ["Node audit"]


def test_no_backtick_shows_and_every_arrow_is_explained_in_words(page, varied):
    page.open(varied)
    page.open_everything()
    assert page.evaluate(f"{TEXTS}.map((each) => each.data).filter((text) => text.includes('`'))") == []
    assert len(page.texts(".edges li")) == len(page.texts(".boot .edge")) > 0
