import { useId } from "preact/hooks";
import { Button, Input, Select, Text } from "../ui/controls.tsx";
import { brief, facts } from "../ui/format.ts";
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
  const isInUse = isRequired || !isBlank(draft);
  return membersIn(members, draft).map((member) => (
    <Field
      key={member.name}
      member={{ ...member, name: prefix + member.name, isRequired: member.isRequired && isInUse }}
      draft={fieldOf(draft, member.name)}
      onChange={(value) => onChange({ fields: { ...fieldsOf(draft), [member.name]: value } })}
    />
  ));
}

function Field({ member, isItem, ...editing }: Editing & { member: Member; isItem?: boolean }) {
  const { name, shape, isRequired, description } = member;
  const id = useId();
  const json = jsonOf(editing.draft);
  const isJson = json !== undefined;
  const isGroup = !isJson && (shape.kind === "object" || shape.kind === "list");
  const heading = (
    <p>
      <label class="mono" for={isGroup ? undefined : id}>
        {name}
      </label>{" "}
      <span class="hint">{facts(isRequired && !isItem && "required", isJson && "as JSON", description)}</span>
    </p>
  );
  if (isGroup) {
    return (
      <fieldset class="field" aria-label={name}>
        {heading}
        {shape.kind === "list" ? (
          <Items name={name} shape={shape.item} {...editing} />
        ) : (
          <div class={isItem ? "stack tight" : "stack tight nested"}>
            <Fields members={shape.members} isRequired={isRequired} prefix={isItem ? "" : `${name}.`} {...editing} />
          </div>
        )}
      </fieldset>
    );
  }
  return (
    <div class="field">
      {heading}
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
  const add = () => onChange([...items, ""]);
  return (
    <>
      {items.map((item, index) => (
        <div class="item box">
          <Field
            member={{ name: `${name}[${index}]`, shape, isRequired: true }}
            isItem
            draft={item}
            onChange={(value) => onChange(items.with(index, value))}
          />
          <Button icon="close" label={`Remove ${name}[${index}]`} onClick={() => onChange(items.toSpliced(index, 1))} />
        </div>
      ))}
      <Button key="add" label={`Add to ${name}`} class="small start" data-repeats onClick={add} />
    </>
  );
}

function Control({ shape, draft, onChange, ...box }: Editing & { shape: Shape; id: string; required: boolean }) {
  const value = textOf(draft);
  if (shape.kind === "number") return <Input {...box} type="number" step="any" value={value} onChange={onChange} />;
  if (shape.kind === "choice") {
    return (
      <Select {...box} value={value} onChange={onChange}>
        <option value="" />
        {shape.choices.map((choice) => (
          <option value={JSON.stringify(choice)}>{brief(choice)}</option>
        ))}
      </Select>
    );
  }
  return (
    <Text {...box} placeholder={shape.kind === "json" ? "Any JSON" : undefined} value={value} onChange={onChange} />
  );
}
