interface Props<Choice extends string> {
  label: string
  value: Choice
  choices: [value: Choice, name: string][]
  onChange(value: Choice): void
}

export function SelectField<Choice extends string>({
  label,
  value,
  choices,
  onChange,
}: Props<Choice>) {
  return (
    <label className="labelled">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        onChange={({ target }) => onChange(target.value as Choice)}
      >
        {choices.map(([choice, name]) => (
          <option key={choice} value={choice}>
            {name}
          </option>
        ))}
      </select>
    </label>
  )
}
