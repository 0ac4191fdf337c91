"""What the page's engine keeps between calls saves passes, and changes no logit."""

from random import Random

from tests.web.devices import device_at

RUN = """async (calls) => {
  const [kept, fresh] = [await engineOf("tiny"), await engineOf("tiny")];
  const results = [];
  for (const [tokens, rows, fixed] of calls) {
    let passes = 0;
    kept.beforePass = () => void passes++;
    const found = (await kept.logits(tokens, rows, fixed)).join();
    await fresh.logits([0]);
    results.push({ passes, same: found === (await fresh.logits(tokens, rows)).join() });
  }
  return results;
}"""


def test_prefixes_and_the_last_pass_are_reused_and_give_the_same_logits(browser):
    random = Random(1)
    voice, packing, secret = ([random.randrange(1, 99) for _ in range(n)] for n in (100, 70, 8))
    calls = [(voice + secret[:1], 1, 100), (packing + secret, 8, 70)]
    unpacking = [(packing + secret[:n], 1, 70) for n in range(1, 9)]
    calls += [*unpacking, *calls]
    for _ in range(60):
        prefix = random.choice([voice, voice[:40], packing, []])
        tail = secret[: random.randrange(8)] + random.choice([[7], secret * 5])
        calls.append((prefix + tail, random.randint(1, min(len(tail), 8)), len(prefix)))
    with device_at(browser) as device:
        results = device.page.evaluate(RUN, calls)
    assert all(result["same"] for result in results)
    assert [result["passes"] for result in results[:12]] == [5, 4, *[0] * 8, 1, 1]
