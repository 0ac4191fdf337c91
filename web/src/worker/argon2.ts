/** The worker that `core/keys/argon2` starts. It answers with the key, or null if it has no memory. */

import { argon2id } from "hash-wasm";

const SETTINGS = { hashLength: 64, iterations: 3, parallelism: 4, memorySize: 1 << 16 };

onmessage = ({ data }: MessageEvent<{ password: Uint8Array; salt: Uint8Array }>) => {
  void argon2id({ ...data, ...SETTINGS, outputType: "binary" })
    .catch(() => null)
    .then((key) => postMessage(key));
};
