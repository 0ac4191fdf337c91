/** Starts the page. */

import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { App } from "./App";
import { keepFocus } from "./focus";
import { startModels } from "./models";
import { goBack, goHome, screen } from "./navigation";
import { keepOffline, shared } from "./offline";
import { watchForAbsence } from "./passcode";
import { keepPaste, paste } from "./revealing";
import { expire, locked, recall } from "./storage";
import { connect, post, takeStory } from "./telegram";
import { catalogue, locale, t } from "./words";

/** From the address or from another app. While the page is locked, it waits where it is. */
function takeHandedText(): void {
  if (locked.value) return;
  const text = takeStory() ?? shared.value;
  if (text === undefined) return;
  paste.value = text;
  shared.value = undefined;
  untracked(goHome);
}

async function start(root: HTMLElement): Promise<void> {
  connect(goBack);
  keepOffline();
  await Promise.all([recall().then(expire), startModels()]);
  watchForAbsence();
  effect(takeHandedText);
  addEventListener("hashchange", takeHandedText);
  keepPaste();
  effect(() => {
    Object.assign(document.documentElement, { lang: locale.value, dir: catalogue()?.direction });
    document.title = t("Little Tales");
  });
  effect(() => post("web_app_setup_back_button", { is_visible: screen.value.depth > 0 }));
  root.replaceChildren();
  render(<App />, root);
  keepFocus(root);
}

void start(document.getElementById("app") ?? document.body);
