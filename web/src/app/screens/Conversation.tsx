/** A conversation: its messages, and the box for the next. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { type Conversation, messagesOf, sharedPassphrase, withPassphrase } from "../conversations";
import { unfinished } from "../hiding";
import { go, goHome } from "../navigation";
import { Bubble, Waiting } from "../parts/Bubble";
import { Composer } from "../parts/Composer";
import { Button } from "../parts/Field";
import { Form } from "../parts/Form";
import { Frame } from "../parts/Frame";
import { IconButton } from "../parts/Icon";
import { Passphrase } from "../parts/Passphrase";
import { JobProgress } from "../parts/Progress";
import { PasscodeOffer } from "../parts/Reminders";
import { Stories } from "../parts/Stories";
import { change, records } from "../storage";
import type { Message } from "../store/records";
import { Refusal } from "../troubles";
import { t } from "../words";

function Recall({ id }: { id: string }) {
  const words = useSignal("");
  async function recall() {
    const given = await sharedPassphrase(words.value);
    if (given.id !== id) throw new Refusal(() => t("That is not this conversation’s passphrase."));
    await change((old) => withPassphrase(old, given));
  }
  return (
    <div class="card">
      <Form submit={t("Continue")} onSubmit={recall}>
        <Passphrase
          value={words}
          hint={t("With no passcode, a passphrase isn’t kept. Type it again.")}
        />
      </Form>
    </div>
  );
}

function Entry({ to, message, last }: { to: Conversation; message: Message; last: boolean }) {
  const writing = unfinished.value.find((one) => one.message.id === message.id);
  return (
    <Bubble message={message}>
      {writing ? (
        <>
          <p class="story growing" dir="auto" aria-hidden="true">
            <span>{writing.growing}</span>
          </p>
          <JobProgress owner={message.id} working={t("Writing…")} />
        </>
      ) : (
        message.stories && <Stories to={to} message={message} last={last} />
      )}
    </Bubble>
  );
}

function Introduction({ to }: { to: Conversation }) {
  return (
    <div class="introduction stack">
      {to.kind === "room" && (
        <Button look="primary" label={t("Invite someone")} onClick={() => go("invite", to.id)} />
      )}
      <p class="hint">
        {t(
          "Type a secret and press Hide. Post the story in your usual chat. To read the answers, paste them on the first screen.",
        )}
      </p>
      <PasscodeOffer />
    </div>
  );
}

export function ConversationScreen({ to }: { to: Conversation }) {
  const kept = messagesOf(to.id);
  const coming = unfinished.value.map(({ message }) => message);
  const own = coming.filter(({ conversation }) => conversation === to.id);
  const messages = [...kept, ...own.filter(({ id }) => !kept.some((one) => one.id === id))];
  // Another try at an earlier message must not scroll away from it.
  const lastIsComing = own.some(({ id }) => id === messages.at(-1)?.id);
  useEffect(() => {
    scrollTo(0, document.body.scrollHeight);
    // Of several stories, the first is the one to post next.
    document.querySelector("article:last-of-type .actions")?.scrollIntoView({ block: "nearest" });
  }, [messages.length, lastIsComing]);
  const tools = (
    <>
      {to.kind === "room" && (
        <IconButton icon="invite" label={t("Invite")} onClick={() => go("invite", to.id)} />
      )}
      <IconButton icon="info" label={t("Details")} onClick={() => go("details", to.id)} />
    </>
  );
  return (
    <Frame title={to.name} icon={to.kind} tools={tools} look="conversation">
      {!messages.length && <Introduction to={to} />}
      <div class="log" role="log" aria-label={t("Messages")}>
        {messages.map((message) => (
          <Entry key={message.id} to={to} message={message} last={message === messages.at(-1)} />
        ))}
        <Waiting parts={records.value.parts.filter((part) => part.conversation === to.id)} />
      </div>
      {messages.length > 0 && (
        <Button look="link" label={t("Paste the replies")} onClick={goHome} />
      )}
      {to.kind === "passphrase" && !to.words ? <Recall id={to.id} /> : <Composer to={to} />}
    </Frame>
  );
}
