/** The camera, until it sees a card or an invitation. No picture leaves the page. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { codeIn } from "../codes";
import { goOn } from "../navigation";
import { offerIn, take } from "../offers";
import { Frame } from "../parts/Frame";
import { Trouble } from "../parts/Notice";
import { attempt } from "../session";
import { Refusal } from "../troubles";
import { t } from "../words";

/** In milliseconds. */
const BETWEEN_LOOKS = 150;
/** An invitation with a voice is a dense code. */
const CAMERA = { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1080 } };

const NO_CAMERA = new Refusal(() =>
  t("The camera didn’t start. Allow this page to use it, or go back and paste the text instead."),
);
const OTHER_CODE = new Refusal(() => t("This code is not a card or an invitation."));

export function Scan() {
  const [video, trouble] = [useRef<HTMLVideoElement>(null), useSignal<unknown>(undefined)];
  useEffect(() => {
    const left = new AbortController();
    async function watch(view: HTMLVideoElement) {
      const stream = await navigator.mediaDevices.getUserMedia({ video: CAMERA });
      view.srcObject = stream;
      for (let last; !left.signal.aborted;) {
        const text = codeIn(view, { width: view.videoWidth, height: view.videoHeight });
        if (text && text !== last) {
          await attempt(trouble, () => {
            const offer = offerIn(text);
            if (!offer) throw OTHER_CODE;
            take(offer, goOn);
          });
        }
        last = text ?? last;
        await new Promise((done) => setTimeout(done, BETWEEN_LOOKS));
      }
      for (const track of stream.getTracks()) track.stop();
    }
    if (video.current) watch(video.current).catch(() => (trouble.value = NO_CAMERA));
    return () => left.abort();
  }, [video, trouble]);
  return (
    <Frame title={t("Scan")} look="card">
      <p>{t("Point the camera at a friend’s card or invitation.")}</p>
      <Trouble error={trouble.value} />
      <video ref={video} autoplay muted playsInline aria-hidden="true" />
    </Frame>
  );
}
