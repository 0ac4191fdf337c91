"""Every screen and state, as axe and a narrow phone see it."""

import itertools

from bot.web import tools
from tests.web.browsers import CACHE
from tests.web.tour import LOOKS, set_look, tour
from tests.web.visits import tiny_site, visiting

FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)
  .concat(document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : [])"""


def test_axe_finds_no_fault_and_nothing_scrolls_sideways(browser):
    axe = tools.node_modules(CACHE, development=True) / "axe-core/axe.min.js"
    site, faults = tiny_site(), {}
    narrow, wide = LOOKS[:2], LOOKS[:1:-1]
    with visiting(browser, site, axe.read_text()) as visit:
        # Each state at both widths and in both themes, though not in all four pairs.
        looks = itertools.cycle(zip(narrow, wide, strict=True))
        for state in tour(visit, site):
            for look in next(looks):
                set_look(visit.page, *look)
                faults[state, look] = visit.page.evaluate(FAULTS)
    assert len(faults) >= 40
    assert {where: found for where, found in faults.items() if found} == {}
