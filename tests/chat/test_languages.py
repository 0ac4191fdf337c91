"""One deployment, with several languages and models."""

import re

import stega_core
from bot.storage import groups, stories
from stega_core.model.loading import load_bundle
from stega_core.model.pins import MULTILINGUAL_MODEL, PINS
from tests.harness.chats import Community, choose, received, reveal


def test_one_bot_writes_two_languages_and_another_reads_both(deploy):
    load_bundle(MULTILINGUAL_MODEL)
    # The limit has room for one model, so each takes the other's place.
    community = Community(deploy(model_memory=400))
    alice, bob = (community.friend(community.group, community.forum) for _ in range(2))
    alice.person.open_link(community.owner_link)
    choose(alice.a, alice.a.expect(button="A group's language"), "A group's language")
    choose(alice.a, alice.a.expect("In which group"), "Forum")
    menu = alice.a.expect("In which language")
    assert "No model here writes Russian" in choose(alice.a, menu, "Русский")
    choose(alice.a, menu, "Español")
    assert community.query(groups.language, community.forum.id) == "es"

    posted = []
    for group, secret in ((community.forum, "sí"), (community.group, "yes")):
        alice.chat(group).send("/hide@a_bot")
        alice.a.expect("Send the secret")
        alice.a.send(secret)
        alice.a.expect("Posted to")
        posted.append(group.messages[-1])
    spanish = [bool(re.search(r"\b(el|la|los|las|una|que|y|su|de)\b", m.text)) for m in posted]
    assert spanish[0] and " the " not in posted[0].text and posted[1].text.isascii()
    rows = [story.rows[0] for story in community.query(stories.by_author, alice.id, 0, 2)]
    assert [row.fingerprint for row in rows] == [
        PINS[name].fingerprint for name in (stega_core.SMALL_MODEL, MULTILINGUAL_MODEL)
    ]
    assert [reveal(bob.b, story) for story in posted] == ["sí", "yes"]

    bob.person.language = "es"
    bob.b.send(community.deployment.run("hide", stdin=b"new").stdout.decode())
    assert received(bob.b).text == "new" and bob.b.expect("Lo borraré en 5 minutos")
    bob.b.send("/settings")
    choose(bob.b, settings := bob.b.expect("Tus ajustes"), "Idioma de mis mensajes", "中文")
    assert "你的默认设置" in settings.text
    bob.a.send("/cancel")
    assert bob.a.expect("没有可取消的")
