/** Starts the page. */

import { effect } from "@preact/signals";
import { render } from "preact";
import { App, goBack } from "./App";
import { listModels, takeStock } from "./models";
import { reading, sheet, tab } from "./session";
import { recall } from "./storage";
import { connect, post, takeStory } from "./telegram";
import { catalogue, locale, t } from "./words";

function openHandedStory(): void {
  const story = takeStory();
  if (story === null) return;
  reading.story.value = story;
  tab.value = "read";
}

async function start(root: HTMLElement): Promise<void> {
  connect(goBack);
  openHandedStory();
  addEventListener("hashchange", openHandedStory);
  // With no list of models the page still opens, and says so.
  await Promise.allSettled([recall(), listModels().then(takeStock)]);
  effect(() => {
    Object.assign(document.documentElement, { lang: locale.value, dir: catalogue()?.direction });
    document.title = t("Little Tales");
  });
  effect(() => {
    post("web_app_setup_back_button", { is_visible: tab.value !== "write" || !!sheet.value });
  });
  render(<App />, root);
  // Without one, as in iOS's web views, the page needs the network to open.
  if ("serviceWorker" in navigator)
    await navigator.serviceWorker.register("offline.js").catch(() => null);
}

void start(document.getElementById("app") ?? document.body);
