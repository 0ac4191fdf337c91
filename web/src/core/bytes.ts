/** Bytes, and their UTF-8. */

export { concatBytes as joined, equalBytes, bytesToHex as hex } from "@noble/ciphers/utils.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const utf8 = (text: string): Uint8Array => encoder.encode(text);

/** Broken characters become U+FFFD. A leading byte order mark is kept. */
export const textOf = (bytes: Uint8Array): string => decoder.decode(bytes);
