"""Polling, webhooks, flood limits and injected faults."""

import asyncio
import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from telegram.error import BadRequest, Conflict, InvalidToken, NetworkError, RetryAfter, TimedOut

from bot.sandbox import Fault, flood


@pytest.fixture
def clock(sandbox, monkeypatch):
    """Flood limits are on, and time stands still until it is moved."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(flood, "time", clock)
    sandbox.flood_limits.enabled = True
    return clock


def test_an_update_comes_again_until_it_is_confirmed_or_a_day_old(sandbox, a, private):
    a.updates()
    private.send("one")
    (update,) = a.get_updates()
    assert a.get_updates() == (update,)
    assert a.get_updates(offset=update.update_id + 1) == ()
    private.send("two")
    sandbox.age(24 * 3600)
    assert a.get_updates() == ()


def test_a_confirmed_update_can_be_delivered_twice(sandbox, a, private):
    private.send("once")
    first = a.updates()
    assert a.updates() == []
    sandbox.redeliver(a.account)
    assert (a.updates(), a.updates()) == (first, [])


def test_a_second_poller_ends_the_first_with_409(sandbox, a):
    async def poll_twice():
        first = asyncio.create_task(a.bot.get_updates(timeout=60))
        await asyncio.to_thread(sandbox.wait, lambda: a.account.polls, "the first poll")
        await a.bot.get_updates()
        await first

    with pytest.raises(Conflict, match="other getUpdates"):
        a.run(poll_twice())


def test_a_webhook_gets_the_secret_header_and_is_tried_until_2xx(a, person):
    received, statuses = queue.Queue(), iter([500, 302, 204, 200])

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            update = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(next(statuses))
            self.end_headers()
            secret = self.headers["X-Telegram-Bot-Api-Secret-Token"]
            received.put((update["message"]["text"], secret))

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        a.set_webhook(f"http://127.0.0.1:{server.server_port}/hook", secret_token="s3")
        person.chat(a.account).send("one")
        person.chat(a.account).send("two")
        assert [received.get(timeout=60) for _ in range(4)] == [("one", "s3")] * 3 + [("two", "s3")]
        server.shutdown()
    with pytest.raises(Conflict, match="webhook is active"):
        a.get_updates()


def test_a_webhook_secret_has_only_plain_characters(sandbox, a):
    with pytest.raises(BadRequest, match="unallowed"):
        a.set_webhook(sandbox.url, secret_token="a b")


def sent_before_429(client, chat_ids, clock, pause=0):
    for count, chat_id in enumerate(chat_ids):
        try:
            client.send_message(chat_id, "hello")
        except RetryAfter:
            return count
        clock.now += pause
    return None


def test_a_chat_takes_a_short_burst_and_then_one_message_a_second(a, person, private, clock):
    assert sent_before_429(a, [person.id] * 9, clock) == 5
    clock.now += 5
    assert sent_before_429(a, [person.id] * 30, clock, pause=1) is None


def test_a_group_takes_twenty_messages_a_minute(a, group, clock):
    assert sent_before_429(a, [group.id] * 30, clock, pause=2) == 20


def test_a_bot_sends_thirty_messages_a_second(sandbox, a, clock):
    people = [sandbox.add_person(f"Person {number}") for number in range(40)]
    for person in people:
        person.chat(a.account).send("/start")
    assert sent_before_429(a, [person.id for person in people], clock) == 30


@pytest.mark.parametrize(
    ("fault", "error", "arrives"),
    [
        (Fault.FLOOD, RetryAfter, False),
        (Fault.BAD_GATEWAY, NetworkError, False),
        (Fault.BAD_GATEWAY_ARRIVED, NetworkError, True),
        (Fault.TIMEOUT, TimedOut, False),
        (Fault.TIMEOUT_ARRIVED, TimedOut, True),
        (Fault.DISCONNECT, NetworkError, False),
        (Fault.DISCONNECT_ARRIVED, NetworkError, True),
    ],
)
def test_retrying_after_a_fault_duplicates_what_arrived(sandbox, a, private, fault, error, arrives):
    rule = sandbox.faults.add(fault, "sendMessage")
    with pytest.raises(error):
        a.send_message(private.person.id, "story", read_timeout=0.2 if error is TimedOut else 60)
    rule.wait()
    a.send_message(private.person.id, "story")
    assert len(private.replies) == 1 + arrives


def test_a_seed_decides_which_calls_fail(sandbox, a):
    def statuses(seed):
        sandbox.faults.clear()
        sandbox.faults.at_random(seed, {Fault.BAD_GATEWAY: 0.5})
        for _ in range(20):
            a.run(attempt())
        return [call.status for call in sandbox.calls()[-20:]]

    async def attempt():
        await asyncio.gather(a.bot.get_me(), return_exceptions=True)

    assert statuses(1) == statuses(1) != statuses(2)


def test_what_people_write_in_an_outage_arrives_after_it(sandbox, a, private):
    with sandbox.outage():
        private.send("meanwhile")
        with pytest.raises(NetworkError):
            a.get_me()
    assert [message.text for message in a.heard()] == ["meanwhile"]


@pytest.mark.parametrize("trouble", ["slow", "failing"])
def test_a_stuck_update_holds_up_only_its_own_chat(sandbox, a, person, trouble):
    accepted, mended = queue.Queue(), threading.Event()

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            update = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            text = update["message"]["text"]
            taken = text != "stuck" or mended.wait(60 if trouble == "slow" else 0)
            if taken:
                accepted.put(text)
            self.send_response_only(200 if taken else 500)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        a.set_webhook(f"http://127.0.0.1:{server.server_port}/hook")
        person.chat(a.account).send("stuck")
        person.chat(a.account).send("behind")
        sandbox.add_person("Other").chat(a.account).send("beside")
        assert accepted.get(timeout=60) == "beside"
        mended.set()
        assert [accepted.get(timeout=60) for _ in range(2)] == ["stuck", "behind"]
        server.shutdown()


def test_a_passing_dns_failure_refuses_a_webhook_with_400(sandbox, a):
    sandbox.faults.add(Fault.UNRESOLVED_HOST)
    a.get_me()
    with pytest.raises(BadRequest, match=r"(?i)bad webhook: failed to resolve host"):
        a.set_webhook(sandbox.url)
    assert a.account.webhook is None
    assert a.set_webhook(sandbox.url)


def test_a_server_in_local_mode_names_a_path_and_serves_no_download(sandbox, a, private, tmp_path):
    sandbox.local_files, sandbox.local_files_shared = tmp_path, False
    private.send_document(b"key", "id.pem")
    file_id = a.updates()[0].message.document.file_id
    with pytest.raises(InvalidToken):  # How PTB reports a 404.
        a.run(a.get_file(file_id).download_as_bytearray())
    assert list(tmp_path.iterdir()) == []
    sandbox.local_files_shared = True
    path = Path(a.get_file(file_id).file_path)
    assert path.is_relative_to(tmp_path) and path.read_bytes() == b"key"
