<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ucl-conformance" tests="15" failures="0" errors="0" skipped="4" time="0.018">
  <testsuite name="validate" tests="15" failures="0" errors="0" skipped="4" time="0.012">
    <properties><property name="seed" value="0"/></properties>
    <testcase classname="validate" name="file.json" time="0.012"></testcase>
    <testcase classname="validate" name="file.has-events" time="0.000"></testcase>
    <testcase classname="validate" name="file.discovery" time="0.000">
      <skipped message="No file was of the kind that this judges."></skipped>
    </testcase>
    <testcase classname="validate" name="file.scenario" time="0.000">
      <skipped message="No file was of the kind that this judges."></skipped>
    </testcase>
    <testcase classname="validate" name="stream.schema" time="0.000">
      <skipped message="Known failure. Listed in the baseline: The old adapter writes null">3 findings.
requirement  Every frame is a control frame or matches the schema. An absent field is left out: `seq: null` would sort as 0.
findings     capture.jsonl:1: $.turn.seq must be number
             capture.jsonl:2: $.turn.parts[0].call.subagent.transcript[0].parts[0].type must be one of &quot;text&quot;, &quot;reasoning&quot;, &quot;tool-call&quot;, &quot;file&quot;, &quot;source-url&quot;, &quot;source-document&quot;, &quot;data&quot;
             capture.jsonl:3: $.parentToolUseId is missing
repeat       ucl-conformance validate capture.jsonl --only stream.schema</skipped>
    </testcase>
    <testcase classname="validate" name="stream.duplicate-call" time="0.000">
      <skipped message="Known failure. Listed in the baseline.">1 finding.
requirement  A `toolCallId` stands in only one turn of the folded state, or of one subagent&#39;s transcript. A second turn draws a second card.
findings     capture.jsonl:6: $.turn.parts[0].call.toolCallId &quot;c1&quot; also stands in another turn, at line 5
known        capture.jsonl: call &quot;c1&quot;
repeat       ucl-conformance validate capture.jsonl --only stream.duplicate-call</skipped>
    </testcase>
    <testcase classname="validate" name="stream.unfinished-call" time="0.000"></testcase>
    <testcase classname="validate" name="stream.restarted-call" time="0.000"></testcase>
    <testcase classname="validate" name="stream.call-input" time="0.000"></testcase>
    <testcase classname="validate" name="stream.known-provider" time="0.000"></testcase>
    <testcase classname="validate" name="stream.shared-message-id" time="0.000"></testcase>
    <testcase classname="validate" name="stream.turn-after-end" time="0.000"></testcase>
    <testcase classname="validate" name="stream.preview-after-turn" time="0.000"></testcase>
    <testcase classname="validate" name="stream.preview-restarts" time="0.000"></testcase>
    <testcase classname="validate" name="stream.preview-left-open" time="0.000"></testcase>
  </testsuite>
</testsuites>
