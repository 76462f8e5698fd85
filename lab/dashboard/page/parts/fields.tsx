import type { VNode } from "preact";

export interface FieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

export function Search({ label, value, onChange }: FieldProps): VNode {
  return (
    <span class="search">
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <kbd>/</kbd>
    </span>
  );
}

/** `none` names the choice of nothing, whose value is empty. */
export function Choice({
  label,
  value,
  onChange,
  options,
  none,
}: FieldProps & { options: readonly string[]; none?: string }): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {none && <option value="">{none}</option>}
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

export function TextField({ label, value, onChange, hint }: FieldProps & { hint?: string }): VNode {
  return (
    <label class="field">
      {label}
      <input
        type="text"
        placeholder={hint}
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function Tabs({ label, value, onChange, options }: FieldProps & { options: string[] }): VNode {
  return (
    <fieldset class="tabs" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
