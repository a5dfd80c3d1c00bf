import { inProfile } from "./requirement.ts";

const { must, should } = inProfile("reducer");

/** The laws of a conversation reducer, in the order in which they run. */
export const REDUCER_REQUIREMENTS = [
  must(
    "view.empty",
    "C",
    "The empty state has no turns, no notices, no snapshot and no result.",
    "Calls `emptyViewState`, or sends a program an empty log.",
  ),
  must(
    "seq.insert",
    "C",
    "A new turn with a `seq` goes before the first turn with a greater `seq`, or last when there is none.",
    "Adds a new turn after a random log. Seqs may be zero, negative, fractional or large.",
  ),
  must("seq.absent", "C", "A new turn without a `seq` goes last.", "Adds such a turn after a random log."),
  must(
    "seq.ties",
    "C",
    "Turns with equal seqs stay in the order of their arrival.",
    "Folds turns that share a few seqs, and compares with a stable sort.",
  ),
  must(
    "seq.any-order",
    "C",
    "Turns with distinct ids and distinct seqs give one state, whatever the order of their arrival.",
    "Folds such turns shuffled and sorted, and compares the states.",
  ),
  must(
    "seq.no-swap",
    "C",
    "No event removes a turn or makes two turns change places.",
    "Compares the order of the turns part of the way through a random log with their order at its end.",
  ),
  must(
    "upsert.turn",
    "C",
    "A turn with a known id replaces that turn whole and in place, even when its `seq` changes.",
    "Sends a new version of a turn after a random log, and then changes each field of the contract by itself.",
  ),
  must(
    "upsert.notice",
    "C",
    "A notice with a known id replaces that notice whole and in place. Any other notice goes last.",
    "Sends a notice after a random log, and then changes each of its fields by itself.",
  ),
  must(
    "upsert.unique-ids",
    "C",
    "The state holds exactly one turn for each turn id in the log, and one notice for each notice id.",
    "Folds random logs, with ids such as `__proto__`, `1` and `01`, and counts.",
  ),
  must(
    "upsert.twice",
    "C",
    "Applying an event twice equals applying it once.",
    "Folds a random log as it is, and with every event doubled.",
  ),
  must(
    "upsert.replay",
    "C",
    "Replaying the whole log, or any suffix of it, changes nothing.",
    "Folds a random log alone, followed by itself, and followed by a suffix.",
  ),
  must(
    "upsert.resume",
    "C",
    "Rewinding to an earlier event and resuming from there gives the state of the unbroken log.",
    "Breaks a random log at one point and resumes it from an earlier one.",
  ),
  must(
    "replace.snapshot",
    "C",
    "A snapshot replaces the last one whole.",
    "Sends a snapshot after a random log, and then changes each of its fields by itself.",
  ),
  must(
    "replace.result",
    "C",
    "A result replaces the last one whole.",
    "Sends a result after a random log, and then changes each of its fields by itself.",
  ),
  must(
    "separation.own-field",
    "C",
    "Each kind of event changes only its own field of the state.",
    "Compares all other fields before and after the last event of a random log.",
  ),
  must(
    "purity.inputs",
    "C",
    "`applyEvent` never changes a state or an event that it is given, at any depth.",
    "Keeps every state and event of a fold and looks for changes, then folds again with all of them frozen.",
  ),
  must(
    "purity.repeatable",
    "C",
    "The result depends on the arguments alone, not on earlier calls, the time or chance.",
    "Folds a log again after another one. In a module, also goes back to earlier states and applies other events to them.",
  ),
  must(
    "purity.restored",
    "C",
    "A state is plain data: after a trip through JSON it takes further events as the original does.",
    "Saves and restores the state part of the way through a random log.",
  ),
  should(
    "purity.identity",
    "U",
    "Turns that an event does not touch stay the same objects, because UIs memoise on them.",
    "Compares the turns by identity before and after each event.",
  ),
  must(
    "model.agrees",
    "C",
    "The state of any log is the one that the rules of the format give.",
    "Compares with a plain model on random logs of every event, part, origin and notice.",
  ),
  must(
    "model.long-log",
    "C",
    "The rules hold however long the log is.",
    "Compares with the model on ever longer logs, up to 1,100 turns and as many notices. It stops sooner for a slow reducer, and says where.",
  ),
  must(
    "model.large-state",
    "C",
    "The rules hold however large the state is.",
    "Applies events to a state of 12,000 turns and as many notices, and compares with the model.",
  ),
  must(
    "batch.agrees",
    "C",
    "`applyEvents` gives the state that `applyEvent` gives one event at a time.",
    "Compares the two on random logs, short and long.",
  ),
  must(
    "batch.pure",
    "C",
    "`applyEvents` changes neither its log nor a state that it returned earlier, and remembers nothing.",
    "Folds a log, adds to the same array and folds it again, then folds a frozen copy.",
  ),
  should(
    "view.absent-fields",
    "C",
    "A state with no snapshot or no result leaves that field out, and does not set it to `null`.",
    "Folds random logs and looks at both fields. Every other law reads such a `null` as absent.",
  ),
  should(
    "preview.ignored",
    "U",
    "A preview that reaches `applyEvent` leaves the state as it was. It causes no throw, and no `undefined`.",
    "Sends a preview after a random log. The contract's own reducer returns `undefined`, and so gets this warning.",
  ),
  must(
    "preview.isolation",
    "C",
    "The durable state of a stream is the same with and without its previews, wherever they fall.",
    "Folds a random stream both ways, with `applyEvent` and `applyEvents`. A preview that is refused is left to `preview.ignored`.",
  ),
  must("live.empty", "U", "The empty live state has an empty `view` and no `previews`.", "Calls `emptyLiveState`."),
  must(
    "live.view",
    "CU",
    "The `view` of `applyEmit` is the fold of the events alone, wherever previews fall between them.",
    "Compares it with the fold of `applyEvent` on random streams, short and long.",
  ),
  must(
    "live.keyed",
    "CU",
    "A preview replaces the one with its `messageId` whole, or removes it when it has no blocks, and touches no other. One that follows its turn shows again.",
    "Compares the previews, in any order, before and after each preview of a random stream.",
  ),
  must(
    "live.cleared",
    "CU",
    "A turn removes the preview that its `meta.apiMessageId` names, and a result removes all. No other event removes or changes any.",
    "Compares the previews, in any order, before and after each event of a random stream.",
  ),
  must(
    "live.pure",
    "U",
    "`applyEmit` never changes its arguments, and its result depends on them alone.",
    "Treats it as `purity.inputs`, `purity.repeatable` and `purity.restored` treat `applyEvent`.",
  ),
];
