# Ours
stream.schema: The old adapter writes null
auth.bearer: { reason: Races, flaky: true }
stream.duplicate-call:
  scopes:
    - "capture.jsonl: call \"c1\""
