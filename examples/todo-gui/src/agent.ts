import { useSyncExternalStore } from "react";
import { createClient, createStore } from "ucl-conformance/client";
import type { PiState } from "ucl-conformance/pi";
import scenario from "../scenario.ts";

// The demo has no server behind it, so its mock runs in the page. Other builds leave the mock out.
const mockInPage = async () => (await import("ucl-conformance/mock/browser")).createMock({ scenario });

export const client = createClient<PiState>(import.meta.env.MODE === "demo" ? await mockInPage() : { url: "/ucl" });
const store = createStore(client);
export const useAgent = () => useSyncExternalStore(store.subscribe, store.getSnapshot);
