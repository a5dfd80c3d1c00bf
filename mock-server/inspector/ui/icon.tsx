const PATHS = {
  logo: "M7 5v8a5 5 0 0 0 10 0V5",
  traffic: "M3 12h4l3-7 4 14 3-7h4",
  tools: "M4 4h16v16H4zM8 9l3 3-3 3M13 15h3",
  state: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  chat: "M4 5h16v11h-9l-4 4v-4H4z",
  faults: "M13 3L5 14h6l-1 7 8-11h-6z",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
