/** A card or an invitation, as a QR code and as its line. */

import { useMemo } from "preact/hooks";
import encodeQR from "qr";
import { t } from "../words";
import { Copy } from "./Copy";
import { Output } from "./Field";

export function Code({ label, line }: { label: string; line: string }) {
  const [size, path] = useMemo(() => {
    // Capitals make a smaller code, and a screen needs little correction.
    const rows = encodeQR(line.toUpperCase(), "raw", { ecc: "low", border: 4 });
    const cells = rows.flatMap((row, y) =>
      row.map((dark, x) => (dark ? `M${[x, y].join(" ")}h1v1h-1z` : "")),
    );
    return [rows.length, cells.join("")];
  }, [line]);
  return (
    <>
      <svg class="qr" viewBox={[0, 0, size, size].join(" ")} role="img" aria-label={t("QR code")}>
        <path d={path} />
      </svg>
      <Output look="code" label={label} text={line} />
      <Copy text={line} />
    </>
  );
}
