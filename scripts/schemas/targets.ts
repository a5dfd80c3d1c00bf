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
    SubsystemResult: "subsystem-result",
    MessageRequest: "message-request",
    MessageResult: "message-result",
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
  "specs/pi/state.ts": { PiState: "pi-state" },
  "specs/pi/events.ts": { PiEvents: "pi-events" },
  "specs/pi/tool-args.ts": { PiToolArgs: "pi-tool-args" },
  // Its types go into the OpenAPI files.
  "specs/routes.ts": {},
  "specs/report.ts": { Report: "report" },
  "specs/scenario.ts": { Scenario: "scenario" },
};

interface SchemaSettings {
  /** Refuses unknown fields. Only for files that people write, where one is a typo. */
  noExtraProps?: true;
  /** Each property is a whole schema that a GUI can draw: it has no `$ref`, and its enums keep their order. */
  forForms?: true;
  /** The type is a table, and a value holds any of its entries, as in `{"plan.mode": DATA}`. */
  byName?: true;
}

export const SCHEMA_SETTINGS: Record<string, SchemaSettings> = {
  Scenario: { noExtraProps: true },
  PiEvents: { byName: true },
  PiToolArgs: { byName: true, forForms: true },
};
