export const contains = (text: string, search: string) => text.toLowerCase().includes(search.trim().toLowerCase());

export function Filter({ onChange }: { onChange: (search: string) => void }) {
  return (
    <input type="search" aria-label="Filter" placeholder="Filter" onInput={(e) => onChange(e.currentTarget.value)} />
  );
}
