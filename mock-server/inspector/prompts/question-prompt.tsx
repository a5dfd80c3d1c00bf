import { useId } from "preact/hooks";
import type { Answer, PendingQuestion, Question } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Badge, Problem } from "../ui/feedback.tsx";
import { Form } from "../ui/form.tsx";
import { useSettling } from "../ui/stray-clicks.ts";
import { useAction } from "../ui/use-action.ts";
import { useKept } from "../ui/use-kept.ts";

interface Choice {
  labels: string[];
  ownWords: string;
}

const NOTHING: Choice = { labels: [], ownWords: "" };

function answerTo({ multiSelect }: Question, { labels, ownWords } = NOTHING): Answer {
  const all = ownWords ? [...labels, ownWords] : labels;
  return multiSelect ? all : (all[0] ?? "");
}

export function QuestionPrompt({
  pending: { id, questions, at },
  position,
}: {
  pending: PendingQuestion;
  position: number;
}) {
  const prompt = useSettling<HTMLDivElement>(position);
  const [choices, setChoices] = useKept<Record<number, Choice>>(`answers to ${id} ${at}`, {});
  const { run, error } = useAction();
  const answers = questions.map((question, index) => answerTo(question, choices[index]));
  return (
    <Form label="Question" class="prompt" onSubmit={() => run(() => command("/api/questions/:id", { answers }, id))}>
      <div ref={prompt} class="row">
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
        <button type="submit" class="primary">
          Answer
        </button>
      </div>
      <Problem error={error} />
    </Form>
  );
}

function Options(props: { question: Question; choice: Choice; onChange: (choice: Choice) => void }) {
  const { question, header, options = [], multiSelect } = props.question;
  const { labels, ownWords } = props.choice;
  const group = useId();
  const pick = (label: string) => {
    const toggled = labels.includes(label) ? labels.filter((other) => other !== label) : [...labels, label];
    props.onChange(multiSelect ? { labels: toggled, ownWords } : { labels: [label], ownWords: "" });
  };
  return (
    <fieldset>
      <legend>
        <strong>{question}</strong> <span class="hint">{header}</span>
      </legend>
      <div class="options">
        {options.map(({ label, description }) => (
          <label class="option">
            <input
              type={multiSelect ? "checkbox" : "radio"}
              name={group}
              checked={labels.includes(label)}
              onChange={() => pick(label)}
            />
            {label} {description && <span class="hint">{description}</span>}
          </label>
        ))}
        <input
          aria-label="Your own answer"
          placeholder="Your own answer"
          required={labels.length === 0}
          value={ownWords}
          onInput={(e) => props.onChange({ labels: multiSelect ? labels : [], ownWords: e.currentTarget.value })}
        />
      </div>
    </fieldset>
  );
}
