"""Every screen and state, as axe and a thumb on a narrow phone find it."""

from bot.web import tools
from tests.web.browsers import CACHE
from tests.web.tour import LOOKS, in_each_look, tour
from tests.web.visits import tiny_site, visiting

FAULTS = """async () => {
  scrollTo(0, 0);
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const targets = "button, summary, select, textarea, input:not([type]), .tick";
  const small = [...document.querySelectorAll(targets)].filter((one) => {
    const { width, height } = one.getBoundingClientRect();
    return one.checkVisibility() && Math.min(width, height) < 44;
  });
  return [
    ...violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`),
    ...small.map((one) => `under 44 pixels: ${one.outerHTML}`),
    ...(document.documentElement.scrollWidth > innerWidth ? ["it scrolls sideways"] : []),
    ...(document.activeElement === document.body ? ["the focus is lost"] : []),
  ];
}"""


def test_axe_finds_no_fault_and_every_screen_fits_a_phone(browser, tiny, thorough):
    axe = tools.node_modules(CACHE, development=True) / "axe-core/axe.min.js"
    site, faults = tiny_site(), {}
    with visiting(browser, site, axe.read_text()) as visit:
        for number, state in enumerate(tour(visit, site, tiny)):
            for look in in_each_look(visit.page, LOOKS if thorough else [LOOKS[number % 4]]):
                faults[state, look] = visit.page.evaluate(FAULTS)
    assert len(faults) >= 30
    assert {where: found for where, found in faults.items() if found} == {}
