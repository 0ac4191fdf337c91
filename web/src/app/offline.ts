/** The page's side of the service worker. */

import { signal } from "@preact/signals";

/** Text that another app has shared to the installed page. Its reader clears it. */
export const shared = signal<string | undefined>(undefined);

/** Without a service worker, as in iOS's web views, the page needs the network to open. */
export function keepOffline(): void {
  if (!("serviceWorker" in navigator)) return;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }: MessageEvent<string>) => (shared.value = data);
  navigator.serviceWorker.controller?.postMessage("shared", [port2]);
  navigator.serviceWorker.register("offline.js").catch(() => null);
}
