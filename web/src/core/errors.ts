/** Each failure a user can meet, under stega_core's name for it. The app has the words. */

export type ErrorName =
  | "InvalidInvitation"
  | "InvalidVoice"
  | "WrongClock"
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
