const plain = (text: string) => text.toLowerCase().replace(/\s+/g, " ").trim();

export const contains = (text: string, search: string) => plain(text).includes(plain(search));

export function Filter({
  label = "Filter",
  ...box
}: {
  label?: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={box.value}
      onInput={(e) => box.onChange(e.currentTarget.value)}
    />
  );
}
