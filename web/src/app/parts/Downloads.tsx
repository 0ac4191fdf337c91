/** A model's download: the word before it starts, and its progress on every screen. */

import { isSupported } from "../../core/model/backend";
import { StegaError } from "../../core/errors";
import type { Listing } from "../../worker/shelf";
import { loaded } from "../jobs";
import {
  chooseModel,
  chosen,
  download,
  downloadOf,
  downloads,
  isKept,
  listing,
  nameOf,
  pause,
  remove,
  smallest,
  startModels,
  unkept,
} from "../models";
import { megabytes, t } from "../words";
import { Button } from "./Field";
import { Notice, Trouble } from "./Notice";
import { Progress } from "./Progress";

const UNSUPPORTED = isSupported() ? undefined : new StegaError("NoSimd");

export function Downloads() {
  return (
    <div class="downloads">
      <Trouble error={UNSUPPORTED} />
      {listing.value === "failed" && (
        <Notice>
          <p>{t("The list of writers didn’t load. Check your connection.")}</p>
          <Button look="link" label={t("Try again")} onClick={startModels} />
        </Notice>
      )}
      {downloads.value.map(({ model, stage, share, error }) => {
        const [writer, runs] = [nameOf(model), stage === "downloading"];
        const words = runs
          ? t("Downloading “{writer}”…", { writer })
          : t("“{writer}” is paused.", { writer });
        return (
          <div key={model.fingerprint}>
            <div class="line">
              <Progress words={words} share={share} />
              <Button
                look="link"
                label={runs ? t("Pause") : t("Resume")}
                onClick={() => (runs ? pause(model) : download(model))}
              />
              {!runs && <Button look="link" label={t("Delete")} onClick={() => remove(model)} />}
            </div>
            <Trouble error={error} />
          </div>
        );
      })}
    </div>
  );
}

/** Nothing is downloaded until the user has been shown this. A room's model is `fixed`. */
export function DownloadNote({ model, fixed }: { model?: Listing; fixed?: boolean }) {
  if (!model || isKept(model) || downloadOf(model)) return null;
  if (unkept.value || loaded.value === model.fingerprint) {
    const words = t(
      "There is no room to keep the writer on this device, so the next visit downloads it again.",
    );
    return unkept.value ? <p class="hint">{words}</p> : null;
  }
  const smaller = !fixed && model === chosen.value && smallest.value !== model && smallest.value;
  return (
    <Notice>
      <p>
        {t(
          "The first use downloads the writer, a language model: {size}. After that it works offline.",
          {
            size: megabytes(model.bytes),
          },
        )}
      </p>
      <div class="links">
        <Button look="link" label={t("Download now")} onClick={() => download(model)} />
        {smaller && (
          <Button
            look="link"
            label={t("Older phone? Use the small one: {size}", { size: megabytes(smaller.bytes) })}
            onClick={() => chooseModel(smaller)}
          />
        )}
      </div>
    </Notice>
  );
}
