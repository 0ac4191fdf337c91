/** The proof that the kernels give the format's bits in this browser, run at each start. */

import { sha256 } from "@noble/hashes/sha2.js";
import data from "built/data.json";
import weights from "built/selftest.bin";
import { hex } from "../bytes";
import { StegaError } from "../errors";
import { Backend } from "./backend";
import { BundleReader } from "./bundle";

/** The hash of the logits of stega_core's own probe, whose weights and passes the build records. */
export async function probe(): Promise<string> {
  const file = new BundleReader([weights].values());
  const backend = await Backend.load((await file.header()).header, file);
  const size = backend.cacheBytes(data.selftest.positions);
  const caches = backend.allocate(data.selftest.caches * size);
  const hash = sha256.create();
  for (const pass of data.selftest.passes) {
    const steps = pass.map((step) => ({ ...step, cache: caches + step.cache * size }));
    for (const row of backend.forward(steps)) {
      // Adding zero turns -0 into 0, a difference that no table can see.
      hash.update(new Uint8Array(row.map((logit) => logit + 0).buffer));
    }
  }
  return hex(hash.digest());
}

export async function prove(): Promise<void> {
  if ((await probe()) !== data.selftest.expected) throw new StegaError("BackendUnavailable");
}
