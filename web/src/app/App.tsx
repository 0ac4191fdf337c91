/** Whichever screen is open. */

import { Fragment, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { conversations } from "./conversations";
import { goHome, screen, tagOf } from "./navigation";
import { offered } from "./offers";
import { Backup } from "./screens/Backup";
import { AddContact, Cards, Safety } from "./screens/Contact";
import { ConversationScreen } from "./screens/Conversation";
import { Details } from "./screens/Details";
import { Home } from "./screens/Home";
import { Locked } from "./screens/Locked";
import { NewSharedPassphrase } from "./screens/NewPassphrase";
import { Passcode } from "./screens/Passcode";
import { Restore } from "./screens/Restore";
import { Invite, Join, NewRoom } from "./screens/Room";
import { Scan } from "./screens/Scan";
import { Erased, Settings } from "./screens/Settings";
import { erased, locked } from "./storage";

/** None if what it was about is gone. */
function openScreen(): VNode | undefined | false {
  const { name, tag } = screen.value;
  if (erased.value) return <Erased />;
  if (locked.value && name !== "settings") return <Locked />;
  const [to, offer] = [
    tag ? conversations.value.find(({ id }) => tagOf(id) === tag) : undefined,
    offered.value,
  ];
  return {
    home: <Home />,
    conversation: to && <ConversationScreen to={to} />,
    details: to && <Details to={to} />,
    newRoom: <NewRoom />,
    invite: to && <Invite to={to} />,
    join: offer?.kind === "join" && <Join invited={offer.room} />,
    card: <Cards />,
    addContact: offer?.kind === "addContact" && <AddContact card={offer.card} />,
    safety: to && <Safety to={to} />,
    newPassphrase: <NewSharedPassphrase />,
    scan: <Scan />,
    backup: <Backup />,
    restore: offer?.kind === "restore" && <Restore text={offer.text} />,
    settings: <Settings />,
    passcode: <Passcode />,
  }[name];
}

export function App() {
  const [shown, { name, tag }] = [openScreen(), screen.value];
  useEffect(() => {
    if (!shown) goHome();
  });
  return <Fragment key={[name, tag].join()}>{shown}</Fragment>;
}
