/** The service worker. It keeps the page's own files, and takes text that is shared to the page. */

import shell from "built/shell.json";
import { fetchListings, keepListings } from "../worker/shelf";
import { handOver, receive } from "./sharing";

declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const PREFIX = `tales-page ${scope} `;
const CACHE = PREFIX + shell.version;
/** How long a file may take, in milliseconds. An update that hung would hold up every later one. */
const PATIENCE = 120_000;

/** It refuses a maintenance page or a stale copy. */
async function fetchChecked(name: string): Promise<Response> {
  const response = await fetch(name, {
    integrity: shell.files[name],
    cache: "no-cache",
    signal: AbortSignal.timeout(PATIENCE),
  });
  // A copy, since some hosts redirect index.html, and a page may not open from a redirect's answer.
  return new Response(await response.arrayBuffer(), response);
}

/** If any of it fails, the last service worker stays, with its files. */
async function install(): Promise<void> {
  const names = Object.keys(shell.files);
  const files = await Promise.all(
    names.map(async (name) => [name, await fetchChecked(name)] as const),
  );
  await keepListings(scope, await fetchListings(scope));
  const cache = await caches.open(CACHE);
  await Promise.all(files.map((file) => cache.put(...file)));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** A file that the browser has evicted is kept again. The site may have a newer page by then. */
async function kept(name: string, request: Request): Promise<Response> {
  const found = await caches.match(name, { cacheName: CACHE }).catch(() => undefined);
  if (found) return found;
  try {
    const fresh = await fetchChecked(name);
    await (await caches.open(CACHE)).put(name, fresh.clone());
    return fresh;
  } catch {
    return fetch(request);
  }
}

self.addEventListener("install", (event) => {
  event.waitUntil(install());
});

self.addEventListener("activate", (event) => {
  event.waitUntil(activate());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (!address.startsWith(scope)) return;
  const name = address.slice(scope.length) || "index.html";
  if (request.method === "POST" && name === "share") event.respondWith(receive(event, scope));
  else if (request.method === "GET" && Object.hasOwn(shell.files, name))
    event.respondWith(kept(name, request));
});

self.addEventListener("message", ({ data, ports: [port] }) => {
  if (data === "shared" && port) handOver(port);
});
