/** The frame: the title, the tabs and whichever screen is open. */

import { isSupported } from "../core/model/backend";
import { StegaError } from "../core/errors";
import { at } from "../core/sequences";
import { listings } from "./models";
import { Logo } from "./parts/Icon";
import { Notice, Trouble } from "./parts/Notice";
import { AddContact, ContactDetails } from "./screens/Contact";
import { Contacts } from "./screens/Contacts";
import { Export, Import } from "./screens/Backup";
import { Read } from "./screens/Read";
import { RestoreQuestion, RestoreReport } from "./screens/Restore";
import { Erase, Erased, Settings } from "./screens/Settings";
import { Write } from "./screens/Write";
import { sheet, type Tab, tab } from "./session";
import { erased } from "./storage";
import { catalogue, t } from "./words";

const SCREENS = { write: Write, read: Read, contacts: Contacts, settings: Settings };
const TABS = Object.keys(SCREENS) as Tab[];
const supported = isSupported();

export function goBack(): void {
  if (sheet.value) sheet.value = undefined;
  else tab.value = "write";
}

function moveAmongTabs(event: KeyboardEvent): void {
  const [now, forward] = [TABS.indexOf(tab.value), catalogue()?.direction === "rtl" ? -1 : 1];
  const next = { ArrowRight: now + forward, ArrowLeft: now - forward, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  tab.value = at(TABS, next % TABS.length);
  document.getElementById(`tab-${tab.value}`)?.focus();
}

function Tabs() {
  const labels = {
    write: t("Write"),
    read: t("Read"),
    contacts: t("Contacts"),
    settings: t("Settings"),
  };
  return (
    <div role="tablist" aria-label={t("Little Tales")} onKeyDown={moveAmongTabs}>
      {TABS.map((name) => (
        <button
          key={name}
          id={`tab-${name}`}
          role="tab"
          aria-selected={name === tab.value}
          aria-controls="screen"
          tabIndex={name === tab.value ? 0 : -1}
          onClick={() => (tab.value = name)}
        >
          {labels[name]}
        </button>
      ))}
    </div>
  );
}

function OpenSheet() {
  const open = sheet.value;
  switch (open?.kind) {
    case "add":
      return <AddContact card={open.card} />;
    case "contact":
      return <ContactDetails cardKey={open.key} />;
    case "export":
      return <Export />;
    case "import":
      return <Import />;
    case "restore":
      return <RestoreQuestion backup={open.backup} plan={open.plan} />;
    case "restored":
      return <RestoreReport backup={open.backup} report={open.report} />;
    case "erase":
      return <Erase />;
    default:
      return null;
  }
}

export function App() {
  const Screen = SCREENS[tab.value];
  return (
    <>
      <header>
        <h1>
          <Logo />
          {t("Little Tales")}
        </h1>
        {!erased.value && <Tabs />}
      </header>
      {erased.value ? (
        <Erased />
      ) : (
        <main>
          {!supported && <Trouble error={new StegaError("NoSimd")} />}
          {!listings.value.length && (
            <Notice>
              {t("The list of writers didn’t load. Check your connection, and reload the page.")}
            </Notice>
          )}
          <div id="screen" role="tabpanel" aria-labelledby={`tab-${tab.value}`}>
            <Screen />
          </div>
          <OpenSheet />
        </main>
      )}
    </>
  );
}
