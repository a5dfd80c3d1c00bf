# Ours
stream.schema: The old adapter writes null
auth.bearer: { reason: Races, flaky: true }
stream.duplicate-call:
