"""The Mini App, against a mock of each kind of Telegram's bridge."""

import json
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

import stega_core
from tests.web.visits import PASSPHRASE, tiny_site, visiting

NIGHT = {
    "bg_color": "#17212b",
    "secondary_bg_color": "#232e3c",
    "text_color": "#f5f5f5",
    "button_color": "#5288c1",
    "button_text_color": "#ffffff",
}
PHONE = """window.heard = [];
window.TelegramWebviewProxy = { postEvent: (type, data) => heard.push([type, JSON.parse(data)]) };
window.tell = (type, data) => Telegram.WebView.receiveEvent(type, data);"""
WEB_CLIENT = """window.heard = [];
onmessage = ({ data }) => heard.push(Object.values(JSON.parse(data)));
window.tell = (eventType, eventData) =>
  frames[0].postMessage(JSON.stringify({ eventType, eventData }), "*");"""


def parameters(language="en"):
    data = urlencode({"user": json.dumps({"id": 1, "language_code": language})}, quote_via=quote)
    given = {
        "tgWebAppData": data,
        "tgWebAppPlatform": "ios",
        "tgWebAppThemeParams": json.dumps(NIGHT),
    }
    return urlencode(given, quote_via=quote)


def heard(visit, kind):
    visit.page.wait_for_function("kind => heard.some(([type]) => type === kind)", arg=kind)
    return [data for name, data in visit.page.evaluate("heard") if name == kind]


def tell(visit, *event):
    visit.page.evaluate("event => tell(...event)", list(event))


@pytest.fixture(params=["phone", "web client"])
def visit(browser, request):
    site = tiny_site()
    script = PHONE if request.param == "phone" else None
    with visiting(browser, site, script, f"#{parameters()}") as one:
        if not script:
            # The client's own page must be free to frame, so it goes without the site's policy.
            body = f'<script>{WEB_CLIENT}</script><iframe src="/#{parameters()}" height=700>'
            address = f"{one.address}client"
            one.page.route(
                address, lambda route: route.fulfill(body=body, content_type="text/html")
            )
            one.page.goto(address)
            one.root = one.page.frame_locator("iframe")
        yield one


def test_the_theme_the_back_button_and_the_share_link_work_and_telegram_hears_nothing_else(visit):
    assert heard(visit, "web_app_ready") == [{}]
    expect(visit.root.locator("body")).to_have_css("background-color", "rgb(35, 46, 60)")
    expect(visit.root.locator("html")).to_have_css("color-scheme", "dark")
    day = {"bg_color": "#ffffff", "text_color": "#000000", "button_color": "url(x)"}
    tell(visit, "theme_changed", {"theme_params": day})
    expect(visit.root.locator("html")).to_have_css("color-scheme", "light")
    expect(visit.root.locator("body")).to_have_css("color", "rgb(0, 0, 0)")
    expect(visit.find("button", "Read")).to_have_css("background-color", "rgb(47, 102, 86)")

    visit.new_room()
    visit.press("Details")
    assert heard(visit, "web_app_setup_back_button")[-1] == {"is_visible": True}
    for box in ("Secret", "Paste"):
        tell(visit, "back_button_pressed")
        expect(visit.box(box)).to_be_visible()
    visit.page.wait_for_function("() => heard.at(-1)[1].is_visible === false")

    visit.press("Garden", "More")
    visit.fill(first_words="Tom & Ann paid 5% more")
    story = visit.hide("for your eyes")
    visit.press("Share")
    [link] = heard(visit, "web_app_open_tg_link")
    address = urlsplit(link["path_full"])
    assert (address.path, parse_qs(address.query)) == ("/share/url", {"url": [story]})
    visit.press("Copy")
    visit.says("Copied")
    visit.settings("Make a backup", "Suggest one")
    visit.find("checkbox", "I have written it down").check()
    visit.press("Make a backup")
    visit.box("Backup").wait_for()
    expect(visit.find("button", "Save as a file")).to_be_hidden()
    events = visit.page.evaluate("heard")
    assert not any("storage" in kind or "data_send" in kind for kind, _ in events)
    assert "eyes" not in str(events) and "Garden" not in str(events)


def test_a_forwarded_story_leaves_the_address_and_outlasts_a_reload(browser, tiny):
    [story] = stega_core.hide_with_passphrase(tiny, PASSPHRASE, "forwarded", begin="Tom & Ann? 5%")
    with visiting(
        browser, tiny_site(), PHONE, f"#story={quote(story, safe='')}?{parameters()}"
    ) as visit:
        expect(visit.box("Paste")).to_have_value(story)
        assert visit.page.url == f"{visit.address}#{parameters()}"
        visit.press("Read")
        visit.box("Passphrase").wait_for()
        expect(visit.reload().box("Paste")).to_have_value(story)
        assert visit.reveal(story, PASSPHRASE) == "forwarded"
        visit.press("Settings")
        for fragment, text in [
            (f"story=Why? Tom & Ann=1+1&{parameters()}", "Why? Tom & Ann=1+1"),
            (f"{parameters()}&story=Why%3F a&b", "Why? a&b"),
            ("story=%E0%A4%A+b&tgWebAppData=user%3D%7B&tgWebAppThemeParams=null", "\ufffd%A+b"),
        ]:
            visit.page.evaluate("fragment => (location.hash = fragment)", fragment)
            expect(visit.box("Paste")).to_have_value(text)
            visit.fill(paste="")
        expect(visit.reload().box("Paste")).to_be_visible()


def test_telegrams_language_comes_before_the_browsers_and_a_choice_before_both(browser):
    with visiting(browser, tiny_site(), PHONE, f"#{parameters('zh-hans')}", locale="es") as visit:
        visit.press("设置")
        other = visit.another_tab()
        visit.choose("页面语言", "Русский")
        for one in (visit, other):
            expect(one.page).to_have_title("Маленькие истории")
