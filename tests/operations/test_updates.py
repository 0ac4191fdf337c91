"""Strangers at the webhook, and updates that no parser expects."""

import http.client
import json
import socket
import threading
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.chat.transport import payloads
from bot.chat.ui import texts

DEEP = "[" * 20_000 + "]" * 20_000
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


def odd_updates(person):
    def message(number, fields):
        sender = {"id": person.id, "is_bot": False, "first_name": "A"}
        chat = {"id": person.id, "type": "private"}
        known = json.dumps({"message_id": 10**6, "date": 1, "chat": chat, "from": sender})
        return f'{{"update_id": {number}, "message": {known[:-1]}, {fields}}}}}'

    fields = ['"text": 5', '"text": ["x"]', '"caption": {"a": 1}', '"text": "x", "entities": 7']
    fields += [f'"rich_message": {DEEP}', r'"text": "\ud800"', '"chat": null', '"date": 1e999']
    return [
        *(f'{{"update_id": {number}}}' for number in ("1e999", "NaN", "null", "9" * 5000, "[]")),
        *("[]", "null", "{}", DEEP, '{"update_id": 1, "message": 5}'),
        *(message(number, field) for number, field in enumerate(fields, 2)),
    ]


@pytest.fixture(scope="module")
def process(module_deploy, quick_model):
    deployment = module_deploy(api_timeout=2, **quick_model)
    person = deployment.sandbox.add_person("Alice")
    account = deployment.sandbox.add_bot("a_bot")
    process = deployment.bot(account, webhook=True, allowed_users=person.id)
    process.window = person.chat(account)
    process.address = "127.0.0.1", process.settings["webhook_port"]
    return process


def answer_to(process, request):
    """All that comes back before the bot hangs up, while the request is left unfinished."""
    with socket.create_connection(process.address, timeout=30) as link:
        link.sendall(request.encode())
        return link.makefile("rb").read()


@pytest.mark.parametrize(("path", "status"), [("/telegram", b" 403 "), ("/other", b" 404 ")])
@pytest.mark.parametrize("length", ["Content-Length: 4000000", "Transfer-Encoding: chunked"])
def test_a_stranger_is_refused_before_any_body_is_read(process, path, status, length):
    assert status in answer_to(process, f"POST {path} HTTP/1.1\r\nHost: a\r\n{length}\r\n\r\n")


def test_a_connection_that_stalls_is_closed(process):
    secret = f"{SECRET_HEADER}: {process.settings['webhook_secret']}"
    assert answer_to(process, "POST /telegram HT") == b""
    head = f"POST /telegram HTTP/1.1\r\nHost: a\r\n{secret}\r\nContent-Length: 9\r\n\r\n"
    assert answer_to(process, head + "{") == b""


def test_what_would_fail_again_is_answered_with_200(process):
    headers = {SECRET_HEADER: process.settings["webhook_secret"]}
    for body in [*odd_updates(process.window.person), "", "{", "\xff", " " * 5_000_000]:
        with closing(http.client.HTTPConnection(*process.address, timeout=60)) as link:
            link.request("POST", "/telegram", body, headers)
            assert link.getresponse().status == 200, body[:200]
    process.window.send("/help")
    assert process.window.expect(texts.HELP())


def test_the_oldest_of_too_many_connections_makes_room(process):
    process.stop()
    process.settings["api_timeout"] = 600
    process.start().ready()
    with ExitStack() as stack:
        links = [
            stack.enter_context(socket.create_connection(process.address, timeout=30))
            for _ in range(201)
        ]
        assert links[0].recv(1) == b""
        process.window.send("/help")
        assert process.window.expect(texts.HELP())


def test_polling_passes_over_them_and_serves_the_update_behind(deploy):
    deployment = deploy()
    sandbox = deployment.sandbox
    account, person = sandbox.add_bot("a_bot"), sandbox.add_person("Alice")
    odd = ",".join(odd_updates(person))

    class Spoiler(BaseHTTPRequestHandler):
        """Passes calls on to the sandbox, and puts the odd updates before the real ones."""

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            with closing(http.client.HTTPConnection(sandbox.url[7:], timeout=60)) as link:
                link.request("POST", self.path, body, dict(self.headers))
                answer = (response := link.getresponse()).read()
            if "getUpdates" in self.path and (real := json.loads(answer).get("result")):
                answer = f'{{"ok": true, "result": [{odd}, {json.dumps(real)[1:]}}}'.encode()
            with suppress(ConnectionError):
                self.send_response(response.status)
                self.end_headers()
                self.wfile.write(answer)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Spoiler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            front = type("Front", (), {"url": f"http://127.0.0.1:{server.server_port}"})
            deployment.sandbox = front
            process = deployment.bot(account, allowed_users=person.id)
            person.chat(account).send("/help")
            process.wait_until(lambda: not account.pending, "Telegram to forget it", 60)
            assert person.chat(account).expect(texts.HELP()) and process.running
        finally:
            server.shutdown()


def test_only_what_is_too_deep_is_left_out():
    text = '[{"\\' * 100
    found = payloads.decode(f'{{"a": {DEEP}, "b": {json.dumps(text)}, "c": [[1]]}}'.encode())
    assert (found["b"], found["c"]) == (text, [[1]]) and "null" in json.dumps(found["a"])
