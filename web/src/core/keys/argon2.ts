/** Argon2id, each time in a worker of its own. Only a worker's end gives its 64 MiB back. */

import source from "built/argon2.txt";
import { StegaError } from "../errors";
import { inviteCollector } from "../model/garbage";

const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

export function argon2id(password: Uint8Array, salt: Uint8Array): Promise<Uint8Array> {
  inviteCollector();
  const worker = new Worker(address);
  return new Promise<Uint8Array>((resolve, reject) => {
    const fail = () => reject(new StegaError("OutOfMemory"));
    worker.onmessage = ({ data }: MessageEvent<Uint8Array | null>) =>
      data ? resolve(data) : fail();
    worker.onerror = fail;
    worker.postMessage({ password, salt });
  }).finally(() => worker.terminate());
}
