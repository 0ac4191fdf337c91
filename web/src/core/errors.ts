/** Each failure a user can meet, under stega_core's name for it. The app has the words. */

/** No screen writes to a room or joins one, so the app has no words for these. */
export type RoomErrorName = "InvalidInvitation" | "InvalidVoice" | "WrongClock";

export type ErrorName =
  | RoomErrorName
  | "InvalidRoom"
  | "EmptySecret"
  | "SecretTooLarge"
  | "TextTooLarge"
  | "InvalidBegin"
  | "EmptyPassphrase"
  | "InvalidCard"
  | "InvalidName"
  | "ContactConflict"
  | "InvalidAddressBook"
  | "WritingFailed"
  | "WrongPassphrase"
  | "NotFromContact"
  | "MissingParts"
  | "UnreadableSecret"
  | "UnsupportedModel"
  | "ModelUnavailable"
  | "ModelDamaged"
  | "BackendUnavailable"
  | "NoSimd"
  | "OutOfMemory"
  | "Cancelled";

/** Never a user's data. */
export interface Details {
  cause?: string;
  missing?: number[];
  parts?: number;
}

export class StegaError extends Error {
  constructor(
    override readonly name: ErrorName,
    readonly details: Details = {},
  ) {
    super(name);
  }
}
