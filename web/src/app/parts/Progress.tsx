/** How far a job has come. */

import { cancel, statusOf } from "../jobs";
import { locale, t } from "../words";
import { Button } from "./Field";

export function Progress({ words, share }: { words: string; share?: number }) {
  return (
    <div class="progress">
      <div class="caption">
        <span role="status">{words}</span>
        <span aria-hidden="true">{share?.toLocaleString(locale.value, { style: "percent" })}</span>
      </div>
      <progress key={share === undefined} aria-label={words} value={share} />
    </div>
  );
}

export function JobProgress({ owner, working }: { owner: string; working: string }) {
  const now = statusOf(owner);
  if (!now) return null;
  const stages = {
    working,
    waiting: t("Waiting for another task to end…"),
    downloading: t("Waiting for the download…"),
    loading: t("Waking the writer…"),
  };
  // The second click of a double click, on what has just appeared under it, is not a Cancel.
  const stop = ({ detail }: MouseEvent) => (detail > 1 ? undefined : cancel(owner));
  return (
    <div class="line">
      <Progress words={stages[now.stage]} share={now.share} />
      <Button look="link" label={t("Cancel")} onClick={stop} />
    </div>
  );
}
