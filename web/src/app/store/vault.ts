/** The records under a passcode: AES-GCM, with a key that Argon2id has stretched from it. */

import { base64 } from "@scure/base";
import { textOf, utf8 } from "../../core/bytes";
import { randomBytes } from "../../core/random";
import type { Records } from "./records";

export interface Vault {
  salt: Uint8Array;
  nonce: Uint8Array<ArrayBuffer>;
  body: ArrayBuffer;
}

export interface VaultKey {
  salt: Uint8Array;
  /** It can't be exported, and is never stored. */
  key: CryptoKey;
}

export async function vaultKey(stretched: Uint8Array, salt: Uint8Array): Promise<VaultKey> {
  const [raw, uses] = [stretched.slice(0, 32), ["encrypt", "decrypt"] as const];
  return { salt, key: await crypto.subtle.importKey("raw", raw, "AES-GCM", false, uses) };
}

function replacer(_: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return { $bytes: base64.encode(value) };
  return value instanceof Map ? { $map: [...value] } : value;
}

function reviver(_: string, value?: { $bytes?: string; $map?: [] } | null): unknown {
  if (value?.$bytes !== undefined) return base64.decode(value.$bytes);
  return value?.$map ? new Map(value.$map) : value;
}

export const serialised = (records: Records): string => JSON.stringify(records, replacer);

export async function encrypted(records: Records, { salt, key }: VaultKey): Promise<Vault> {
  const [nonce, plain] = [randomBytes(12).slice(), utf8(serialised(records)).slice()];
  const body = await crypto.subtle.encrypt({ name: "AES-GCM", iv: nonce }, key, plain);
  return { salt, nonce, body };
}

/** None if the key is another. */
export async function decrypted(vault: Vault, { key }: VaultKey): Promise<Records | undefined> {
  const plain = await crypto.subtle
    .decrypt({ name: "AES-GCM", iv: vault.nonce }, key, vault.body)
    .catch(() => undefined);
  return plain && (JSON.parse(textOf(new Uint8Array(plain)), reviver) as Records);
}
