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


def test_the_theme_and_the_back_button_are_followed(visit):
    assert heard(visit, "web_app_ready") == [{}]
    expect(visit.root.locator("body")).to_have_css("background-color", "rgb(35, 46, 60)")
    expect(visit.root.locator("html")).to_have_css("color-scheme", "dark")
    day = {"bg_color": "#ffffff", "text_color": "#000000", "button_color": "url(x)"}
    tell(visit, "theme_changed", {"theme_params": day})
    expect(visit.root.locator("html")).to_have_css("color-scheme", "light")
    expect(visit.root.locator("body")).to_have_css("color", "rgb(0, 0, 0)")
    expect(visit.find("button", "Hide")).to_have_css("background-color", "rgb(47, 102, 86)")

    visit.card()
    visit.press("Add a contact")
    assert heard(visit, "web_app_setup_back_button")[-1] == {"is_visible": True}
    tell(visit, "back_button_pressed")
    expect(visit.root.get_by_role("dialog")).to_be_hidden()
    expect(visit.box("Your card")).to_be_visible()
    tell(visit, "back_button_pressed")
    expect(visit.find("tab", "Write")).to_have_attribute("aria-selected", "true")
    visit.page.wait_for_function("() => heard.at(-1)[1].is_visible === false")


def test_a_story_is_sent_by_a_share_link_and_telegram_hears_nothing_else(visit):
    visit.box("First words").fill("Tom & Ann paid 5% more")
    story = visit.hide("for your eyes")
    visit.press("Share")
    [link] = heard(visit, "web_app_open_tg_link")
    address = urlsplit(link["path_full"])
    assert (address.path, parse_qs(address.query)) == ("/share/url", {"url": [story]})
    visit.press("Copy")
    expect(visit.find("button", "Copied")).to_be_visible()
    events = visit.page.evaluate("heard")
    assert not any("storage" in kind or "data_send" in kind for kind, _ in events)
    assert "eyes" not in str(events) and PASSPHRASE[:5] not in str(events)


@pytest.mark.parametrize("joint", ["&", "?"])
def test_a_forwarded_story_opens_in_read_and_leaves_the_address(browser, tiny, joint):
    [story] = stega_core.hide_with_passphrase(tiny, PASSPHRASE, "forwarded", begin="Tom & Ann? 5%")
    fragment = f"#story={quote(story, safe='')}{joint}{parameters()}"
    with visiting(browser, tiny_site(), PHONE, fragment) as visit:
        expect(visit.box("Story")).to_have_value(story)
        assert visit.page.url == f"{visit.address}#{parameters()}"
        visit.box("Passphrase").fill(PASSPHRASE)
        visit.press("Reveal")
        assert visit.finish("Secret") == "forwarded"


def test_telegrams_language_comes_before_the_browsers_and_a_choice_before_both(browser):
    with visiting(browser, tiny_site(), PHONE, f"#{parameters('zh-hans')}", locale="es") as visit:
        visit.tab("设置")
        visit.choose("页面语言", "Русский")
        expect(visit.find("tab", "Писать")).to_be_visible()
        visit.tab("Контакты")
        visit.press("Создать новую карточку")
        visit.box("Ваша карточка").wait_for()  # Stored after the choice was.
        visit.page.reload()
        expect(visit.page).to_have_title("Маленькие истории")


def test_a_broken_address_still_opens_the_page(browser):
    fragment = (
        "#story=%E0%A4%A+b&tgWebAppPlatform=x&tgWebAppData=user%3D%7B&tgWebAppThemeParams=null"
    )
    with visiting(browser, tiny_site(), path=fragment) as visit:
        expect(visit.box("Story")).to_have_value("\ufffd%A+b")
