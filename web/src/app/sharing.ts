/** The ways out of the page. Each is the user's own act. */

import { launch, post } from "./telegram";

/** Says whether it worked. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Frames and some web views refuse the clipboard's API, but still allow the older command.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}

/** Telegram cuts a share link here. */
const LINK_CHARS = 8192;

/** Telegram doesn't say what became of a text that it was `handed`. */
export type Sharing = "shared" | "handed" | "dismissed" | "unable";

export async function share(text: string): Promise<Sharing> {
  if (launch.inTelegram) {
    // Only a share link reaches a group under the user's own name, with no "via @bot".
    const path = `/share/url?url=${encodeURIComponent(text)}`;
    if (`https://t.me${path}`.length > LINK_CHARS) return "unable";
    post("web_app_open_tg_link", { path_full: path });
    return "handed";
  }
  try {
    await navigator.share({ text });
    return "shared";
  } catch (error) {
    return error instanceof DOMException && error.name === "AbortError" ? "dismissed" : "unable";
  }
}

export function save(name: string, content: Uint8Array | string): void {
  const part = typeof content === "string" ? content : Uint8Array.from(content);
  const href = URL.createObjectURL(new Blob([part], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
