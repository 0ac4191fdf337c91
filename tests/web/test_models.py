"""Downloading, checking and keeping a model, and choosing among several."""

import json

import pytest

from tests.web.browsers import tiny_bundle
from tests.web.devices import Device, device_at, files_of, other_bundle

IN_THE_WORKER = """{
  const Real = Blob;
  window.Blob = class extends Real {
    constructor(parts, options) {
      super(options?.type === "text/javascript" ? [%s, ...parts] : parts, options);
    }
  };
}"""
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"


def in_the_worker(script):
    """A script for the page, which makes its workers start as on a lesser device."""
    return IN_THE_WORKER % json.dumps(f"{script};\n")


def round_trip(device, name="tiny"):
    story = device(f"hide('write', '{name}', 'hi')")
    return device(f"reveal('read', '{name}', {json.dumps(story)})") == "hi"


def stall(device, start="download(model('tiny'))"):
    """Starts the tiny model's download, which gets three pieces and then waits."""
    device.host.hold(fourth := device.host.pieces()[3])
    device(f"void ({start})")
    device.host.wait_for_request(fourth)


def test_a_download_goes_on_after_a_reload_and_asks_for_no_piece_twice(browser):
    with device_at(browser) as device:
        host = device.host
        device("prepare(model('tiny'), optionsOf())")
        assert (host.asked_for_pieces(), device.downloads()) == ([], {})
        stall(device)
        device.open()
        assert device.downloads() == {"tiny": ["downloading", 3]}
        host.wait_for_request(host.pieces()[3], 2)
        host.hold()
        device.until("isKept(model('tiny'))")
        assert host.asked_for_pieces() == host.pieces()[:4] + host.pieces()[3:]
        assert (device.downloads(), device.shelf()) == ({}, set(host.pieces()))


def test_a_paused_download_stays_paused_and_can_be_deleted_from_any_tab(browser):
    with device_at(browser) as device:
        stall(device)
        device("pause(model('tiny'))")
        assert device.open().downloads() == {"tiny": ["paused", 3]}
        other = Device(device.page.context, device.host).open()
        device("download(model('tiny'))")
        device.host.wait_for_request(device.host.pieces()[3], 2)
        other("remove(model('tiny'))")
        device.until("!downloads.value.length")
        device.host.hold()
        assert (device.open().downloads(), device.shelf()) == ({}, set())


def test_a_download_follows_the_chosen_model_but_not_from_under_a_job(browser):
    with device_at(browser) as device:
        stall(device)
        device("chooseModel(model('other'))")
        device.until("isKept(model('other')) && downloads.value[0].stage === 'paused'")
        device("remove(model('other'))")
        device("chooseModel(model('tiny'))")
        assert device.downloads() == {"tiny": ["paused", 3]}

        device("void (window.story = hide('write', 'tiny', 'hi'))")
        device("chooseModel(model('other'))")
        device.until("isKept(model('other'))")
        device.host.hold()
        assert device("story.then((text) => reveal('read', 'tiny', text))") == "hi"


def test_a_job_that_waits_for_its_model_holds_up_no_other_and_none_ends_another(browser):
    with device_at(browser) as device:
        stall(device, "window.first = hide('first', 'tiny', 'one')")
        device("void (window.dropped = hide('dropped', 'tiny', 'two'))")
        assert round_trip(device, "other")
        assert device("statusOf('first').stage") == "downloading"
        assert device("hide('first', 'tiny', 'again')") == "Cancelled"
        assert device("(cancel('dropped'), dropped)") == "Cancelled"

        device.host.hold()
        jobs = "[first, ...['other', 'tiny', 'other'].map((name, n) => hide(`${n}`, name, name))]"
        stories = json.dumps(device(f"Promise.all({jobs})"))
        names = "['tiny', 'other', 'tiny', 'other']"
        opened = f"{stories}.map((text, n) => reveal(`${{n}}`, {names}[n], text))"
        assert device(f"Promise.all({opened})") == ["one", "other", "tiny", "other"]
        assert device("idle.value")


def test_a_job_is_told_when_its_download_is_deleted_and_stopping_ends_only_jobs(browser):
    with device_at(browser) as device:
        stall(device, "window.job = hide('write', 'tiny', 'hi')")
        assert device("remove(model('tiny')).then(() => job)") == "ModelUnavailable"
        assert device.shelf() == set()

        assert round_trip(device, "other")
        device("void (window.job = hide('write', 'tiny', 'hi'))")
        device("void (window.long = hide('long', 'other', 'a long secret '.repeat(500)))")
        device.until("statusOf('long').stage === 'working'")
        assert device("(stopJobs(), Promise.all([job, long]))") == ["Cancelled"] * 2
        assert device("loaded.value") is None
        device.host.hold()
        device.until("isKept(model('tiny'))")
        assert round_trip(device)


@pytest.mark.parametrize(
    ("harm", "error"),
    [
        (lambda piece: piece[:-1], "ModelDamaged"),
        (lambda piece: piece[:99] + bytes([piece[99] ^ 1]) + piece[100:], "ModelDamaged"),
        (lambda piece: None, "ModelUnavailable"),
    ],
    ids=["truncated", "altered", "absent"],
)
def test_a_bad_piece_is_refused_and_the_download_resumes_with_the_network(browser, harm, error):
    with device_at(browser) as device:
        host, pieces = device.host, device.host.pieces()
        right = host.files[pieces[-2]]
        host.files[pieces[-2]] = harm(right)
        assert device("hide('write', 'tiny', 'hi')") == error
        assert device("downloads.value[0].error.name") == error
        assert host.asked_for_pieces() == pieces[:-1] + [pieces[-2]] * 2
        assert pieces[-2] not in device.shelf()
        host.files[pieces[-2]] = right
        host.asked.clear()
        device("dispatchEvent(new Event('online'))")
        device.until("isKept(model('tiny'))")
        assert host.asked_for_pieces() == pieces[-2:]


def test_a_request_that_hangs_is_made_again(browser):
    hasten = "const slow = setTimeout; setTimeout = (then, wait) => slow(then, wait / 20)"
    with device_at(browser, script=in_the_worker(hasten)) as device:
        stall(device)
        device.until("downloads.value[0].stage === 'failed'")
        assert device.host.asked.count(device.host.pieces()[3]) == 3


def test_a_kept_piece_that_was_damaged_is_fetched_again(browser):
    with device_at(browser) as device:
        device("download(model('tiny'))")
        device.until("isKept(model('tiny'))")
        piece = device.host.pieces()[3]
        device(f"caches.open('tales-models').then((shelf) => shelf.put('{piece}', new Response()))")
        device.host.asked.clear()
        assert round_trip(device)
        assert device.host.asked_for_pieces() == [piece]


def test_a_file_that_is_not_its_fingerprints_is_refused(browser):
    with device_at(browser) as device:
        listing = device.host.listings[0]
        device.host.listings = [listing | {"fingerprint": listing["fingerprint"][:16] + "0" * 48}]
        device.open().until("model('tiny').fingerprint.endsWith('0000')")
        assert device("hide('write', 'tiny', 'hi')") == "ModelDamaged"


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("Math = Object.create(Math, {LOG2E: {value: 1.44}})", "BackendUnavailable"),
        ("WebAssembly.Memory = class { constructor() { throw RangeError() } }", "OutOfMemory"),
        ("WebAssembly.validate = () => false", "NoSimd"),
        ("throw Error()", "Error"),
    ],
    ids=["inexact", "memory", "SIMD", "crash"],
)
def test_a_device_that_cannot_run_the_model_is_told_before_the_download(browser, script, error):
    with device_at(browser, script=in_the_worker(script)) as device:
        assert device("hide('write', 'tiny', 'hi')") == error
        assert device.host.asked_for_pieces() == []


def test_with_no_room_it_still_works_and_says_so(browser):
    full = "Cache.prototype.put = () => Promise.reject(new DOMException('', 'QuotaExceededError'))"
    script = f"{in_the_worker(full)}; {full}; delete Navigator.prototype.serviceWorker"
    with device_at(browser, script=script) as device:
        assert round_trip(device)
        assert device("[unkept.value, downloads.value]") == [True, []]
        assert device.host.asked_for_pieces() == device.host.pieces()[:1] + device.host.pieces()


def test_a_model_that_the_site_drops_stays_if_it_is_whole_here_and_else_is_deleted(browser):
    with device_at(browser) as device:
        host, whole = device.host, device.host.pieces("other")
        assert round_trip(device, "other")
        stall(device)
        device("pause(model('tiny'))")
        new = {"name": "new", "fingerprint": "f" * 64}
        host.listings = [host.listings[0] | new]
        device.open().until("listings.value[0].name === 'new'")
        assert device("listings.value.map(({ name }) => name)") == ["new", "other"]
        assert device.shelf() == set(whole)
        assert round_trip(device, "other")


def test_a_room_a_card_a_language_and_an_older_story_each_get_their_model(browser):
    older = "SmolLM2-360M-Instruct"
    files = files_of(tiny=tiny_bundle(), other=other_bundle())
    first, second = json.loads(files["models.json"])
    listings = [
        first | {"languages": ["en"]},
        second | {"languages": ["en", "es"]},
        second | {"languages": ["en"], "name": older, "fingerprint": "f" * 64, "bytes": 1},
    ]
    files["models.json"] = json.dumps(listings).encode()
    room = f"{{ model: '{second['fingerprint'][:8]}' }}"
    left = "{ unread: [0], tried: [model('tiny')] }"
    with device_at(browser, files) as device:

        def names(expression):
            return device(f"{expression}.map((one) => one?.name ?? null)")

        assert device("languages.value") == ["en", "es"]
        assert names("['en', 'es', 'de'].map((code) => writerFor(code))") == ["tiny", "other", None]
        assert names(f"[modelOf({room}), writerFor('en', {room})]") == ["other", "other"]
        assert names("readers()") + names(f"readers({room})") == ["tiny", "other"]
        assert names(f"untried({left})") == [older, "other"]
        assert names(f"untried({left}, {room})") == ["other", older]
    with device_at(browser, files, user_agent=IPHONE) as device:
        assert device("chosen.value === smallest.value && chosen.value !== listings.value[0]")
