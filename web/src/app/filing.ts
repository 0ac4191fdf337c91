/** Puts each secret that a paste gave into its conversation, once. */

import { equalBytes, hex } from "../core/bytes";
import { roomWithId } from "../core/keys/address_book";
import type { Source } from "../core/keys/plain";
import { noteOpened } from "../core/keys/room";
import type { Findings, Revealed } from "../core/revealing";
import { idOfSource, withMessage } from "./conversations";
import type { Message, Records } from "./store/records";

/** So many letters tell one story from every other. */
const TELLING = 60;

const lettersOf = (text: string): string => text.normalize("NFKC").replace(/\P{L}/gu, "");

/** `ahead` is the paste from where the secret's story starts. */
function withSecret(old: Records, revealed: Revealed<Source>, ahead: string): Records {
  const { key, secret, name, mended } = revealed;
  const [conversation, storyId] = [idOfSource(key, old.current), hex(revealed.storyId)];
  let read: Partial<Message> = { secret, name, mended, storyId };
  let own = key.kind === "contact" && key.own;
  if (key.kind === "room") {
    const room = old.current && roomWithId(old.current, key.id);
    if (!old.current || !room) return old;
    const { day, retired } = key;
    const label = { room: key.id, day, retired, number: 0 };
    const [current, { sender, seen }] = noteOpened(old.current, { ...revealed, key: label });
    [old, read] = [
      { ...old, current },
      { ...read, sender, seen, day, retired },
    ];
    own = sender === room.me;
  }
  const here = old.messages.filter((message) => message.conversation === conversation);
  const known = here.find((message) => message.storyId === storyId);
  if (known) return withMessage(old, known.id, { ...read, seen: true });
  const opening = lettersOf(ahead).slice(0, TELLING);
  // Anyone can give another story the same first words, so the secret must agree too.
  const written = here.find(
    (one) =>
      !one.storyId &&
      !one.decoy &&
      equalBytes(one.secret ?? secret, secret) &&
      one.stories?.some(({ text }) => lettersOf(text).includes(opening)),
  );
  if (written) return withMessage(old, written.id, read);
  const message = {
    id: `${conversation} ${storyId}`,
    conversation,
    time: Date.now(),
    own,
    ...read,
  };
  return { ...old, messages: [...old.messages, message] };
}

/** The `findings` are by one model, which was given every part that it had left waiting. */
export function withFindings(
  old: Records,
  { secrets, waiting }: Findings<Source>,
  model: string,
  cleaned: string,
): Records {
  for (const revealed of secrets) {
    old = withSecret(old, revealed, cleaned.slice(revealed.start, revealed.start + 4 * TELLING));
  }
  const times = new Map(old.parts.map(({ opened, time }) => [hex(opened.storyId), time]));
  const parts = waiting.map((opened) => {
    const time = times.get(hex(opened.storyId)) ?? Date.now();
    return { conversation: idOfSource(opened.key, old.current), time, model, opened };
  });
  return { ...old, parts: [...old.parts.filter((part) => part.model !== model), ...parts] };
}
