/** What went wrong, and for a room that doubts the date, the way to vouch for it. */

import { StegaError } from "../../core/errors";
import { today } from "../../core/keys/address_book/chain";
import { confirming } from "../../core/keys/address_book/room";
import { changeRoom } from "../conversations";
import { dateIn, t } from "../words";
import { Confirm } from "./Confirm";
import { Trouble } from "./Notice";

interface Shown {
  id: string;
  error: unknown;
  onMended?: () => void;
}

export function RoomTrouble({ id, error, onMended }: Shown) {
  return (
    <>
      <Trouble error={error} />
      {error instanceof StegaError && error.details.cause === "ahead" && (
        <Confirm
          label={t("Today is {date}", { date: dateIn(Date.now()) })}
          warning={t("If this date is wrong, the room is lost on this device.")}
          answer={t("Yes, it is")}
          onConfirm={() => changeRoom(id, (room) => confirming(room, today())).then(onMended)}
        />
      )}
    </>
  );
}
