/** The page's few pictures. */

const PATHS = {
  back: "M15 5l-7 7 7 7",
  close: "M6 6l12 12M18 6L6 18",
  contact: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20c1-3.5 4-5 7.5-5s6.5 1.5 7.5 5",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  eye: "M2 12s3.5-6.5 10-6.5S22 12 22 12s-3.5 6.5-10 6.5S2 12 2 12zm10-3a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  file: "M14 3H6v18h12V7zm0 0v4h4",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 8v5.5m0-9v.2",
  invite: "M9 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM2 20c1-3.5 3.5-5 7-5s6 1.5 7 5M19 7v6m-3-3h6",
  lock: "M5 11h14v9H5zm3 0V8a4 4 0 0 1 8 0v3",
  more: "M12 5v14M5 12h14",
  passphrase: "M7 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zm4 4h10m-1 0v4m-4-4v3",
  room: "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2 19c1-3 3.5-4.5 7-4.5s6 1.5 7 4.5M16 5.2a3.5 3.5 0 0 1 0 6.6m2.5 3.2c1.7.7 2.9 2 3.5 4",
  scan: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5m3-3h10",
  settings:
    "M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface Pictured {
  icon: IconName;
  label: string;
  onClick: () => unknown;
  "aria-pressed"?: boolean;
  "aria-expanded"?: boolean;
}

export const IconButton = ({ icon, label, ...button }: Pictured) => (
  <button type="button" class="round" aria-label={label} title={label} {...button}>
    <Icon name={icon} />
  </button>
);
