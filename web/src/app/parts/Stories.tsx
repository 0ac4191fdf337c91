/** The stories of a message that was written here, each with its ways out. */

import { useSignal } from "@preact/signals";
import { type Conversation, withMessage } from "../conversations";
import { draftOf, hideAgain } from "../hiding";
import { attempt } from "../session";
import { copy, share } from "../sharing";
import { note } from "../storage";
import type { Message, Story } from "../store/records";
import { t } from "../words";
import { copyFailed } from "./Copy";
import { Button, Output } from "./Field";

const markSent = (id: string, sent: Story) =>
  note((old) => {
    const stories = old.messages.find((message) => message.id === id)?.stories;
    return withMessage(old, id, {
      stories: stories?.map((story) => (story.text === sent.text ? sent : story)),
    });
  });

function OneStory({ id, story: { text, sent } }: { id: string; story: Story }) {
  const said = useSignal("");
  async function copyIt(words = "") {
    const worked = await copy(text);
    said.value = worked ? words : copyFailed();
    if (worked) await markSent(id, { text, sent: "copied" });
  }
  async function shareIt() {
    const outcome = await share(text);
    if (outcome === "unable") {
      return copyIt(t("Sharing doesn’t work here, so it was copied. Paste it into your chat."));
    }
    const words = {
      shared: "",
      dismissed: t("Not shared."),
      handed: t("Choose a chat in Telegram."),
    };
    said.value = words[outcome];
    if (outcome === "shared") await markSent(id, { text, sent: "shared" });
  }
  const marks = {
    copied: t("Copied. Paste it into your chat, just as it is."),
    shared: t("Shared"),
  };
  return (
    <>
      <Output look="story" label={t("Story")} text={text} />
      <div class="actions">
        <Button look="primary" label={t("Copy")} onClick={() => copyIt()} />
        <Button label={t("Share")} onClick={shareIt} />
      </div>
      <p class="verdict" role="status">
        {said.value || (sent && marks[sent])}
      </p>
    </>
  );
}

export function Stories({
  to,
  message,
  last,
}: {
  to: Conversation;
  message: Message;
  last: boolean;
}) {
  const { id, stories = [], secret, decoy, renewals } = message;
  const [count, sent] = [stories.length, stories.filter((story) => story.sent).length];
  // One that is sent while it is in view stays open.
  const open = useSignal(sent < count);
  const again = (number?: number) =>
    (secret ?? decoy) && (
      <Button
        look="link"
        label={t("Write another")}
        onClick={() => attempt(draftOf(to.id).trouble, () => hideAgain(to, message, number))}
      />
    );
  if (to.kind === "room" && renewals !== to.room.renewals) {
    if (sent === count) return null;
    return (
      <>
        <p class="hint">{t("The room’s key has changed since this was written. Hide it again.")}</p>
        {again()}
      </>
    );
  }
  if (!open.value && !last) {
    return <Button look="link" label={t("Show the story")} onClick={() => (open.value = true)} />;
  }
  return (
    <>
      {stories.map((story, index) => (
        <div key={story.text} class="result">
          <p class="hint">
            {count > 1
              ? t("Story {number} of {count}", { number: index + 1, count })
              : t("Post this in its place:")}
          </p>
          <OneStory id={id} story={story} />
          {again(index + 1)}
        </div>
      ))}
      {count > 1 && (
        <p class="hint">
          {t("Your reader needs them all. Copied or shared: {sent} of {count}.", { sent, count })}
        </p>
      )}
    </>
  );
}
