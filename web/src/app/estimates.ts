/** How many stories a secret will take, and how long, before any model has seen it. */

import { DEFAULT } from "../core/story/profiles";
import type { Listing } from "../worker/shelf";
import { asText } from "./offers";
import { choices, choose } from "./storage";

/** About what packing leaves of everyday text. Other bytes stay as they are. */
const PACKED_SHARE = 0.3;
/** A story's envelope and ending, as bytes of work. */
const OVERHEAD = 24;
/** Seconds for each byte of work and each gigabyte of the model, until this device is timed. */
const FIRST_PACE = 1;

function sizeOf(secret: Uint8Array, model: Listing) {
  const packed = secret.length * (asText(secret) === undefined ? 1 : PACKED_SHARE);
  const stories = Math.ceil(packed / DEFAULT.part_bytes);
  return { stories, work: ((packed + OVERHEAD * stories) * model.bytes) / 1e9 };
}

export function estimate(secret: Uint8Array, model: Listing) {
  const { stories, work } = sizeOf(secret, model);
  return { stories, minutes: Math.ceil((work * (choices.value.pace ?? FIRST_PACE)) / 60) };
}

export function notePace(secret: Uint8Array, model: Listing, seconds: number): void {
  choose({ pace: Number((seconds / sizeOf(secret, model).work).toPrecision(1)) });
}
