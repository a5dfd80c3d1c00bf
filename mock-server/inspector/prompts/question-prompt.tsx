import { useId } from "preact/hooks";
import type { Answer, PendingQuestion, Question } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Button, Form, Input } from "../ui/controls.tsx";
import { Badge } from "../ui/feedback.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";

interface Choice {
  /** By index, since two options may have one label. */
  picked: number[];
  ownWords: string;
}

const NOTHING: Choice = { picked: [], ownWords: "" };

function answerTo({ options = [], multiSelect }: Question, { picked, ownWords } = NOTHING): Answer {
  const labels = picked.flatMap((index) => options[index]?.label ?? []);
  const all = ownWords ? [...labels, ownWords] : labels;
  return multiSelect ? all : (all[0] ?? "");
}

export function QuestionPrompt({ id, questions, at }: PendingQuestion) {
  const [choices, setChoices] = useKept<Record<number, Choice>>(`choices for ${id} ${at}`, {});
  const { run, problem } = useAction();
  const answers = questions.map((question, index) => answerTo(question, choices[index]));
  return (
    <Form label="Question" class="row wraps" onSubmit={() => run(() => command("/api/questions/:id", { answers }, id))}>
      <Badge tone="warn">Question</Badge>
      <div class="stack spacer">
        {questions.map((question, index) => (
          <Options
            question={question}
            choice={choices[index] ?? NOTHING}
            onChange={(choice) => setChoices({ ...choices, [index]: choice })}
          />
        ))}
      </div>
      <Button label="Answer" type="submit" class="primary" />
      {problem}
    </Form>
  );
}

function Options(props: { question: Question; choice: Choice; onChange: (choice: Choice) => void }) {
  const { question, header, options = [], multiSelect } = props.question;
  const { picked, ownWords } = props.choice;
  const group = useId();
  const pick = (index: number) => {
    const toggled = picked.includes(index) ? picked.filter((other) => other !== index) : [...picked, index];
    props.onChange(multiSelect ? { picked: toggled, ownWords } : { picked: [index], ownWords: "" });
  };
  return (
    <fieldset>
      <legend>
        <strong>{question}</strong> <span class="hint">{header}</span>
      </legend>
      <div class="row wraps tight">
        {options.map(({ label, description }, index) => (
          <label class="option box row tight">
            <input
              type={multiSelect ? "checkbox" : "radio"}
              name={group}
              checked={picked.includes(index)}
              onChange={() => pick(index)}
            />
            {label} {description && <span class="hint">{description}</span>}
          </label>
        ))}
        <Input
          label="Your own answer"
          required={picked.length === 0}
          value={ownWords}
          onChange={(ownWords) => props.onChange({ picked: multiSelect ? picked : [], ownWords })}
        />
      </div>
    </fieldset>
  );
}
