/** Each schema in specs/schemas: its file name, by the type that it is made from, by that type's module. */
export const SCHEMA_TARGETS: Record<string, Record<string, string>> = {
  "specs/protocol/contract.ts": { GuiDiscoveryFile: "discovery-file", GuiStateSnapshot: "state" },
  "specs/protocol/wire.ts": {
    Envelope: "envelope",
    Health: "health",
    ToolView: "tool",
    ToolList: "tool-list",
    InvokeRequest: "invoke-request",
    InvokeResult: "invoke-result",
    CancelRequest: "cancel-request",
    CancelResult: "cancel-result",
    ToolInvokedEvent: "tool-invoked",
    ToolProgressEvent: "tool-progress",
    StateChangedEvent: "state-changed",
    ServerCloseEvent: "server-close",
  },
  "specs/conversation/contract.ts": {
    StreamEvent: "stream-event",
    AdapterEmit: "adapter-emit",
    StreamPreview: "stream-preview",
    ViewState: "view-state",
  },
  "specs/report.ts": { Report: "report" },
  "specs/scenario.ts": { Scenario: "scenario" },
};

/** Schemas of files that people write, in which an unknown field is a typo. All others let extra fields pass. */
export const CLOSED_SCHEMAS: ReadonlySet<string> = new Set(["scenario"]);
