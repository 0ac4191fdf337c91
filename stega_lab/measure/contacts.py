"""The CPU time of a reveal with 500 contacts, over that with one."""

import time
from statistics import median

from stega_core import AddressBook, Identity, open_from_contacts
from stega_lab.measure.corpus import SECRETS, Corpus, parser

ROUNDS = 3

if __name__ == "__main__":
    corpus = Corpus(parser(__doc__).parse_args())
    texts, one = corpus.to_bob("contact", ROUNDS)
    others = {str(n): Identity.generate().card(corpus.model.fingerprint) for n in range(499)}
    many = AddressBook(one.identity, others | one.contacts)

    def timed(book, n):
        """From the book's JSON, as the command line starts."""
        saved, began = book.to_json(), time.process_time()
        letter = open_from_contacts(corpus.model, AddressBook.from_json(saved), texts[n])
        assert (letter.secret, letter.contact) == (SECRETS[n], "Ann")
        return time.process_time() - began

    timed(one, 0)
    ratios = [timed(many, n) / timed(one, n) for n in range(ROUNDS)]
    print(f"500 contacts take {median(ratios):.2f} times as long as one; at most {max(ratios):.2f}")
