/** The service worker. It keeps the page's own files, so that the page opens with no network. */

import shell from "built/shell.json";

declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const PREFIX = `tales-page ${scope} `;
const CACHE = PREFIX + shell.version;
const MODELS = "models.json";
/** How long the list of models may take, in milliseconds, before the kept one serves. */
const PATIENCE = 3000;

async function install(): Promise<void> {
  const requests = [...shell.files, MODELS].map((name) => new Request(name, { cache: "no-cache" }));
  await (await caches.open(CACHE)).addAll(requests);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function kept(name: string): Promise<Response> {
  const response = await caches.match(name, { cacheName: CACHE });
  // A copy, since some hosts redirect index.html, and a page may not open from a redirect's answer.
  return response ? new Response(response.body, response) : fetch(name);
}

/** The site may offer other models, with the same page. */
async function models(): Promise<Response> {
  const fresh = await fetch(MODELS, { signal: AbortSignal.timeout(PATIENCE) }).catch(() => null);
  if (!fresh?.ok) return kept(MODELS);
  await (await caches.open(CACHE)).put(MODELS, fresh.clone()).catch(() => null);
  return fresh;
}

self.addEventListener("install", (event) => {
  event.waitUntil(install());
});

self.addEventListener("activate", (event) => {
  event.waitUntil(activate());
});

self.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  if (!address.startsWith(scope)) return;
  const name = address.slice(scope.length) || "index.html";
  if (name === MODELS) event.respondWith(models());
  else if (shell.files.includes(name)) event.respondWith(kept(name));
});
