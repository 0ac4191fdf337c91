/** One message: who wrote it and when, its secret, and what should be known about it. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { hex } from "../../core/bytes";
import { StegaError } from "../../core/errors";
import { at, range } from "../../core/sequences";
import { type Conversation, conversationWith } from "../conversations";
import { asText, type Offer, offerInSecret, take } from "../offers";
import { copy, save } from "../sharing";
import { note } from "../storage";
import type { Message, WaitingPart } from "../store/records";
import { wordsFor } from "../troubles";
import { dateIn, t, tn } from "../words";
import { copyFailed } from "./Copy";
import { Button } from "./Field";
import { Icon, IconButton } from "./Icon";
import { Notice } from "./Notice";

const DAY = 86_400_000;

export function OfferButton({ offer }: { offer: Offer }) {
  const label =
    offer.kind === "join"
      ? t("Open the invitation to {name}", { name: offer.room.name })
      : offer.kind === "addContact"
        ? t("Add this card’s owner")
        : t("Restore a backup");
  return <Button label={label} onClick={() => take(offer)} />;
}

function Contents({ message: { secret, name, decoy, own } }: { message: Message }) {
  const [text, offer] = useMemo(
    () => (secret && !name ? [asText(secret), offerInSecret(secret)] : []),
    [secret && hex(secret), name],
  );
  const said = useSignal("");
  if (decoy) return <p class="hint">{t("A decoy. It hides nothing.")}</p>;
  if (!secret) return <p class="hint">{t("This story is waiting to be posted.")}</p>;
  const copyText = async () => (said.value = (await copy(text ?? "")) ? t("Copied") : copyFailed());
  if (text !== undefined) {
    return (
      <>
        <div class="line">
          <p class="secret" dir="auto">
            {text}
          </p>
          {!own && <IconButton icon="copy" label={t("Copy the secret")} onClick={copyText} />}
        </div>
        <p class="verdict" role="status">
          {said.value}
        </p>
        {offer && !own && <OfferButton offer={offer} />}
      </>
    );
  }
  if (offer && !own) return <OfferButton offer={offer} />;
  if (!name && own) return <p class="hint">{t("A card or an invitation.")}</p>;
  return (
    <>
      <p>
        <bdi>{name}</bdi> <span class="hint">{tn("{n} byte", "{n} bytes", secret.length)}</span>
      </p>
      <Button label={t("Save as a file")} onClick={() => save(name ?? "note.bin", secret)} />
    </>
  );
}

function senderOf({ own, sender }: Message, within?: Conversation): string {
  // Any member can sign with any name, the user's too, so a name that was read is shown as it is.
  if (sender) return sender;
  if (own) return t("You");
  return within?.kind === "contact" ? within.name : t("Someone with the passphrase");
}

interface Shown {
  message: Message;
  /** Whether it is among those of other conversations. */
  placed?: boolean;
  children?: ComponentChildren;
}

export function Bubble({ message, placed, children }: Shown) {
  const { own, day, time, seen, mended, retired, stories } = message;
  const within = conversationWith(message.conversation);
  const sender = senderOf(message, within);
  const date = day === undefined ? dateIn(time) : dateIn(day * DAY, "UTC");
  return (
    <article class={own ? "bubble own" : "bubble"}>
      <p class="byline">
        <b>
          <bdi>{sender}</bdi>
        </b>
        {placed && within && (
          <span>
            <Icon name={within.kind} />{" "}
            {within.name !== sender || within.kind !== "contact" ? (
              <bdi>{within.name}</bdi>
            ) : (
              t("Contact")
            )}
          </span>
        )}
        <span>
          {day === undefined && message.storyId && !stories ? t("read on {date}", { date }) : date}
        </span>
        {seen && <mark>{t("Seen before")}</mark>}
      </p>
      <Contents message={message} />
      {mended && <p class="hint">{t("The copy was damaged, but the secret is exact.")}</p>}
      {retired && (
        <p class="hint">{t("Under the room’s old key, which former members have too.")}</p>
      )}
      {children}
    </article>
  );
}

/** For each long secret, the stories that it lacks. */
export function Waiting({ parts }: { parts: WaitingPart[] }) {
  const seriesOf = (part: WaitingPart) => part.conversation + hex(part.opened.part.series);
  return [...new Set(parts.map(seriesOf))].map((series) => {
    const own = parts.filter((part) => seriesOf(part) === series);
    const [{ conversation, opened }, numbers] = [
      at(own, 0),
      own.map((one) => one.opened.part.number),
    ];
    const missing = range(1, opened.part.count + 1).filter((number) => !numbers.includes(number));
    const drop = () =>
      note((old) => ({ ...old, parts: old.parts.filter((part) => seriesOf(part) !== series) }));
    return (
      <Notice key={series}>
        <b>
          <bdi>{conversationWith(conversation)?.name}</bdi>
        </b>
        <p>{wordsFor(new StegaError("MissingParts", { missing, parts: opened.part.count }))}</p>
        <Button look="link" label={t("Stop waiting")} onClick={drop} />
      </Notice>
    );
  });
}
