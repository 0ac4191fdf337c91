"""Hides and reveals secrets from one byte up to the limit, with the time that each takes."""

import sys
import time
from pydoc_data.topics import topics
from random import Random

import stega_core
from bot.settings import load_settings, open_model

LIMIT = stega_core.MAX_SECRET_BYTES
ENGLISH = " ".join(topics["execmodel"].split()).encode("ascii", "ignore")  # Python's manual.
SECRETS = {
    "1 byte": b"x",
    "All 256 byte values": bytes(range(256)),
    "English, 4,096 characters": ENGLISH[:4096],
    "Random, 2 KB": Random(0).randbytes(2048),
    "Random, at the limit": Random(1).randbytes(LIMIT),
}

if __name__ == "__main__":
    model, key = open_model(load_settings()), stega_core.MasterKey.generate()
    for name, secret in SECRETS.items():
        began = time.perf_counter()
        stories = stega_core.hide(model, key, secret)
        hidden = time.perf_counter()
        text = "\n\n".join(story.text for story in Random(0).sample(stories, len(stories)))
        if stega_core.reveal(model, [key], text, [s.row for s in stories]).secret != secret:
            sys.exit(f"{name} didn't come back")
        longest = max(len(story.text) for story in stories)
        print(
            f"{name}: {len(secret)} bytes, {len(stories)} stories of up to {longest} characters, "
            f"hidden in {hidden - began:.0f} s, revealed in {time.perf_counter() - hidden:.0f} s",
            flush=True,
        )
