# What the gate finds on pi 0.83.0 and 1.11.0. docs/pi.md has the command.
# Each entry is flaky, so that a version of pi which mends one does not fail your run.
shutdown.removes-file: { reason: pi leaves its discovery file behind, flaky: true }
routing.malformed-path: { reason: pi answers 500, flaky: true }
body.oversize: { reason: pi resets the connection, flaky: true }
auth.lowercase-bearer: { reason: pi answers 403, flaky: true }
auth.host-header: { reason: pi does not look at Host, flaky: true }
cancel.stubborn-tool: { reason: pi waits for the tool, flaky: true }
cancel.client-gone: { reason: pi lets the call run, flaky: true }
timeout.huge: { reason: pi times out at once, flaky: true }
events.invoked-live: { reason: pi merges events of one name, flaky: true }
