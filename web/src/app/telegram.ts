/** Telegram's bridge to a Mini App. Telegram's own script is never loaded, and nothing is stored there. */

type Receiver = (type: string, data?: Record<string, unknown> | null) => void;

declare global {
  interface Window {
    TelegramWebviewProxy?: { postEvent(type: string, data: string): void };
  }
}

const COLOURS = {
  "--page": "secondary_bg_color",
  "--card": "bg_color",
  "--ink": "text_color",
  "--accent": "button_color",
  "--on-accent": "button_text_color",
};

/** Telegram appends its parameters to the fragment, after `?` or `&`. */
const fragment = () => new URLSearchParams(location.hash.slice(1).replaceAll("?", "&"));

/** A story may have either mark in it, so only one of those parameters ends it. */
const STORY = /([#?&])story=(.*?)(?:[?&](?=tgWebApp\w+=)|$)/;

function fieldsOf(json: unknown): Record<string, unknown> {
  try {
    return { ...(JSON.parse(String(json)) as object) };
  } catch {
    return {};
  }
}

function launched() {
  const given = fragment();
  const { language_code: code } = fieldsOf(
    new URLSearchParams(given.get("tgWebAppData") ?? "").get("user"),
  );
  return {
    inTelegram: given.has("tgWebAppPlatform") || "TelegramWebviewProxy" in window,
    language: typeof code === "string" ? code : undefined,
    theme: fieldsOf(given.get("tgWebAppThemeParams")),
  };
}

export const launch = launched();

/** A story that the address hands over. It leaves the address, and so the browser's history. */
export function takeStory(): string | null {
  const encoded = STORY.exec(location.hash)?.[2];
  if (encoded === undefined) return null;
  const rest = location.hash.replace(STORY, "$1").replace(/[#?&]$/, "");
  history.replaceState(history.state, "", location.pathname + location.search + rest);
  // Unlike `decodeURIComponent`, this takes a stray percent sign.
  return new URLSearchParams(`s=${encoded.replace(/[&+]/g, encodeURIComponent)}`).get("s");
}

/** Web clients show the page in a frame. Nothing private is ever posted, so any parent may hear. */
export function post(eventType: string, eventData: object = {}): void {
  if (window.TelegramWebviewProxy) {
    window.TelegramWebviewProxy.postEvent(eventType, JSON.stringify(eventData));
  } else if (launch.inTelegram && window.parent !== window) {
    window.parent.postMessage(JSON.stringify({ eventType, eventData }), "*");
  }
}

function follow(theme: Record<string, unknown>): void {
  const colour = (name: string) => /^#[0-9a-f]{6}$/i.exec(String(theme[name]))?.[0];
  const card = colour("bg_color");
  if (!card) return;
  const root = document.documentElement;
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((i) => parseInt(card.slice(i, i + 2), 16));
  root.dataset.theme = 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "dark" : "light";
  for (const [variable, name] of Object.entries(COLOURS)) {
    root.style.setProperty(variable, colour(name) ?? null);
  }
  post("web_app_set_header_color", { color_key: "secondary_bg_color" });
  post("web_app_set_background_color", { color: colour("secondary_bg_color") ?? card });
}

export function connect(onBack: () => void): void {
  if (!launch.inTelegram) return;
  const receiveEvent: Receiver = (type, data) => {
    if (type === "theme_changed") follow({ ...(data?.theme_params as object | undefined) });
    if (type === "back_button_pressed") onBack();
  };
  // Each of Telegram's clients calls one of these.
  Object.assign(window, {
    Telegram: { WebView: { receiveEvent } },
    TelegramGameProxy: { receiveEvent },
    TelegramGameProxy_receiveEvent: receiveEvent,
  });
  addEventListener("message", ({ source, data }) => {
    const { eventType, eventData } = fieldsOf(data);
    if (source === window.parent) receiveEvent(String(eventType), { ...(eventData as object) });
  });
  follow(launch.theme);
  post("iframe_ready");
  post("web_app_request_theme");
  post("web_app_expand");
  post("web_app_ready");
}
