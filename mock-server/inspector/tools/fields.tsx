import { useId } from "preact/hooks";
import { Input, Text } from "../ui/form.tsx";
import { brief, facts } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { type Draft, fieldOf, fieldsOf, isBlank, itemsOf, jsonOf, membersIn, textOf } from "./draft.ts";
import type { Member, Shape } from "./shape.ts";

interface Editing {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

interface FieldsProps extends Editing {
  members: Member[];
  isRequired: boolean;
  /** Tells an inner field from an outer one of the same name. */
  prefix?: string;
}

/** The members of an optional object are required only once some part of it is filled in. */
export function Fields({ members, isRequired, prefix = "", draft, onChange }: FieldsProps) {
  return (
    <>
      {membersIn(members, draft).map((member) => (
        <Field
          key={member.name}
          member={{
            ...member,
            name: prefix + member.name,
            isRequired: member.isRequired && (isRequired || !isBlank(draft)),
          }}
          draft={fieldOf(draft, member.name)}
          onChange={(value) => onChange({ fields: { ...fieldsOf(draft), [member.name]: value } })}
        />
      ))}
    </>
  );
}

function Field({ member, isItem, ...editing }: Editing & { member: Member; isItem?: boolean }) {
  const { name, shape, isRequired, description } = member;
  const id = useId();
  const json = jsonOf(editing.draft);
  const isJson = json !== undefined;
  const notes = (
    <span class="hint">{facts(isRequired && !isItem && "required", isJson && "as JSON", description)}</span>
  );
  if (!isJson && (shape.kind === "object" || shape.kind === "list")) {
    return (
      <fieldset class="stack tight" aria-label={name}>
        <div class="field-name row">
          <span class="mono">{name}</span> {notes}
        </div>
        <div class={shape.kind === "list" ? "stack tight" : "stack tight nested"}>
          {shape.kind === "list" && <Items name={name} shape={shape.item} {...editing} />}
          {shape.kind === "object" && (
            <Fields members={shape.members} isRequired={isRequired} prefix={isItem ? "" : `${name}.`} {...editing} />
          )}
        </div>
      </fieldset>
    );
  }
  return (
    <div class="field">
      <div class="field-name row">
        <label class="mono" for={id}>
          {name}
        </label>
        {notes}
      </div>
      {isJson ? (
        <Text id={id} value={json} onChange={(json) => editing.onChange(json && { json })} />
      ) : (
        <Control id={id} shape={shape} required={isRequired} {...editing} />
      )}
    </div>
  );
}

function Items({ name, shape, draft, onChange }: Editing & { name: string; shape: Shape }) {
  const items = itemsOf(draft);
  return (
    <>
      {items.map((item, index) => (
        <div class="item">
          <Field
            member={{ name: `${name}[${index}]`, shape, isRequired: true }}
            isItem
            draft={item}
            onChange={(value) => onChange(items.with(index, value))}
          />
          <IconButton
            icon="close"
            label={`Remove ${name}[${index}]`}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div key="add">
        <button type="button" class="small" data-repeats onClick={() => onChange([...items, ""])}>
          Add to {name}
        </button>
      </div>
    </>
  );
}

function Control({ shape, draft, onChange, ...box }: Editing & { shape: Shape; id: string; required: boolean }) {
  const value = textOf(draft);
  if (shape.kind === "number") return <Input {...box} type="number" step="any" value={value} onChange={onChange} />;
  if (shape.kind === "choice") {
    return (
      <select {...box} value={value} onChange={(e) => onChange(e.currentTarget.value)}>
        <option value="" />
        {shape.choices.map((choice) => (
          <option value={JSON.stringify(choice)}>{brief(choice)}</option>
        ))}
      </select>
    );
  }
  return (
    <Text {...box} placeholder={shape.kind === "json" ? "Any JSON" : undefined} value={value} onChange={onChange} />
  );
}
