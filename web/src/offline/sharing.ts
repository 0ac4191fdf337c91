/** Text that another app shares to the installed page. It waits here, in memory, until the page opens. */

import shell from "built/shell.json";

/** Enough that the page refuses a longer text as too long, and doesn't read a part of it. */
const MOST_BYTES = 8 * shell.longestText;
/** How long it waits, in milliseconds. */
const PATIENCE = 60_000;

let waiting: { text: string; taken: () => void } | undefined;

/** The fields are those of the manifest's `share_target`. A title is the sharing app's, not the user's. */
async function textIn(request: Request): Promise<string> {
  const form = await request.formData();
  const values = ["text", "url", "files"].flatMap((field) => form.getAll(field));
  const texts: string[] = [];
  for (const value of values) texts.push(await new Blob([value]).slice(0, MOST_BYTES).text());
  return texts.filter(Boolean).join("\n\n").replaceAll("\r\n", "\n"); // A form rewrites line breaks.
}

/** The redirect keeps the text out of the address, the browser's history and the host's sight. */
export async function receive(event: FetchEvent, page: string): Promise<Response> {
  const text = await textIn(event.request).catch(() => "");
  if (text) {
    const taken = new Promise<void>((resolve) => {
      waiting = { text, taken: resolve };
      setTimeout(resolve, PATIENCE);
    });
    const own = waiting;
    // The browser would stop an idle service worker, and lose the text.
    event.waitUntil(taken.then(() => waiting === own && (waiting = undefined)));
  }
  return Response.redirect(page, 303);
}

export function handOver(port: MessagePort): void {
  if (!waiting) return;
  port.postMessage(waiting.text);
  waiting.taken();
}
