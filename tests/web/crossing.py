"""Random secrets to and from the page: `python -m tests.web.crossing FILE`."""

import argparse
import json
from pathlib import Path
from random import Random

import stega_core
from bot.web.site import site_of
from stega_core import AddressBook, Card, Identity
from stega_core.model.loading import load_bundle
from stega_lab.study.corpus import SECRETS
from tests.web.browsers import chromium, page_files
from tests.web.visits import PASSPHRASE, visiting

STYLES = {"story": "Tale", "message": "Message", "review": "Review", "diary": "Diary"}


def exchange(visit, model, book, number):
    """Whether each side read the other's. A secret is random bytes or an everyday message."""
    rng, to = Random(number), "Ann" if number % 2 else None
    secret = rng.choice([rng.randbytes(rng.randint(1, 16)), rng.choice(SECRETS)])
    secret, style = secret.encode() if isinstance(secret, str) else secret, rng.choice(list(STYLES))
    visit.enter(to or "Friends")
    visit.press("More")
    visit.choose("Style", STYLES[style])
    visit.pick("A file", "secret", secret)
    visit.find("button", "Remove").wait_for()
    written = visit.hide(None)
    try:
        if to:
            read = stega_core.open_from_contacts(model, book, written).secret
        else:
            read = stega_core.reveal_with_passphrase(model, PASSPHRASE, written)
    except stega_core.StegaError:
        read = None

    if to:
        card = book.contacts["Page"]
        [given] = stega_core.hide_for_contact(model, book.identity, card, secret, style=style)
    else:
        [given] = stega_core.hide_with_passphrase(model, PASSPHRASE, secret, style=style)
    back = visit.reveal(given).encode()
    if visit.find("button", "Save as a file").count():
        back = visit.download("Save as a file")
    return {"out": read == secret, "back": back == secret, "texts": [written, given]}


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("results", type=Path, help="a file of JSON lines; a run resumes from it")
    options.add_argument("--count", type=int, default=100)
    options.add_argument("--model", default=stega_core.SMALL_MODEL)
    arguments = options.parse_args()
    arguments.results.touch()
    results = list(map(json.loads, arguments.results.read_text().splitlines()))
    model = stega_core.load_model(arguments.model, threads=1)
    site = site_of(page_files(), {arguments.model: load_bundle(arguments.model)})
    with chromium() as browser, visiting(browser, site) as visit:
        book = AddressBook(Identity.generate(), {"Page": Card.parse(visit.card())})
        visit.add("Ann", book.identity.card(model.fingerprint))
        visit.new_passphrase()
        for number in range(len(results), arguments.count):
            results.append(exchange(visit, model, book, number))
            with arguments.results.open("a") as file:
                print(json.dumps(results[-1]), file=file)
    for way, words in (("out", "the page to stega_core"), ("back", "stega_core to the page")):
        print(f"From {words}: {sum(result[way] for result in results)} of {len(results)}")


if __name__ == "__main__":
    main()
