/** Starts the page. */

import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { App } from "./App";
import { keepFocus } from "./focus";
import { startModels } from "./models";
import { goBack, goHome, screen } from "./navigation";
import { keepOffline, shared } from "./offline";
import { watchForAbsence } from "./passcode";
import { recallPaste, receive } from "./revealing";
import { expire, locked, recall } from "./storage";
import { connect, post, takeStory } from "./telegram";
import { catalogue, locale, t } from "./words";

function takeFromAddress(): void {
  shared.value = takeStory() ?? shared.value;
}

/** While the page is locked, it waits in memory. */
function handOver(): void {
  const text = shared.value;
  if (text === undefined || locked.value) return;
  shared.value = undefined;
  untracked(() => {
    receive(text);
    goHome();
  });
}

async function start(root: HTMLElement): Promise<void> {
  connect(goBack);
  keepOffline();
  await Promise.all([recall().then(expire), startModels()]);
  watchForAbsence();
  recallPaste();
  takeFromAddress();
  addEventListener("hashchange", takeFromAddress);
  effect(handOver);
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
