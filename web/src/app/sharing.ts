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

/** Only a share link sends a text under the user's own name, with no "via @bot". */
export function share(text: string): void {
  const url = encodeURIComponent(text);
  if (launch.inTelegram) post("web_app_open_tg_link", { path_full: `/share/url?url=${url}` });
  else if (typeof navigator.share === "function") navigator.share({ text }).catch(() => undefined);
  else location.assign(`tg://msg_url?url=${url}`); // Telegram's app, with no request to its site.
}

export function save(name: string, content: Uint8Array | string): void {
  const part = typeof content === "string" ? content : Uint8Array.from(content);
  const href = URL.createObjectURL(new Blob([part], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
