import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { Json } from "./json.tsx";

/** A scenario can send any shape. What cannot be drawn is shown as JSON, and harms nothing around it. */
export function OrJson({ value, children }: { value: unknown; children: ComponentChildren }) {
  const [error] = useErrorBoundary();
  return error ? <Json value={value} /> : children;
}
