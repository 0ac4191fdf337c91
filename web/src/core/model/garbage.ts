/** Keeps a worker's garbage small, since a phone ends a page for its peak of memory. */

/** More than an engine lets arrays add up to before it collects them. */
const LURE_BYTES = 72 << 20;

/** A page can't call the collector, but a large array brings it. One that is never touched takes no memory. */
export function inviteCollector(): void {
  try {
    new ArrayBuffer(LURE_BYTES);
  } catch {
    // The engine has collected all that it could before it refused.
  }
}

/** Frees an array's memory now, by sending it nowhere. */
export function release({ buffer }: Uint8Array<ArrayBuffer>): void {
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, [buffer]);
  port1.close();
}
