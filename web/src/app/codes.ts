/** Finds the QR code in a camera's view or in a picture. */

import decodeQR from "qr/decode.js";

interface Size {
  width: number;
  height: number;
}

export function codeIn(picture: CanvasImageSource, { width, height }: Size): string | undefined {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  try {
    context?.drawImage(picture, 0, 0);
    return context ? decodeQR(context.getImageData(0, 0, width, height)) : undefined;
  } catch {
    return undefined; // It throws for a picture with no code.
  } finally {
    canvas.width = 0; // Safari limits the memory of all canvases, and is slow to free it.
  }
}
