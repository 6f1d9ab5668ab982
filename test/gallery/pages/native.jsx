import { useEffect } from 'react'
import { COLOURS, COUNTRIES, SIZES } from '../choices.js'
import { renderForm, useRemote } from '../react-app.jsx'

const TYPES = ['text', 'email', 'url', 'tel', 'number', 'date', 'time', 'datetime-local', 'month', 'color', 'range']

const optionsOf = (list) =>
  list.map(({ value, label }) => (
    <option key={value} value={value}>
      {label}
    </option>
  ))

function Fields({ data, set }) {
  const bind = (name) => ({ name, value: data[name] ?? '', onChange: ({ target }) => set(name)(target.value) })
  const remote = useRemote(COUNTRIES)
  useEffect(() => void remote.search(), [])
  const flip = (value) =>
    data.checks.includes(value) ? data.checks.filter((other) => other !== value) : [...data.checks, value]
  return (
    <>
      {TYPES.map((type) => (
        <label key={type}>
          A {type} <input type={type} {...bind(type)} />
        </label>
      ))}
      <label>
        Notes <textarea {...bind('notes')} />
      </label>
      <label>
        Suggested <input list="colours" {...bind('suggested')} />
      </label>
      <datalist id="colours">
        {COLOURS.map(({ label }) => (
          <option key={label} value={label} />
        ))}
      </datalist>
      <label>
        Select{' '}
        <select {...bind('select')}>
          <option value="">Choose</option>
          {optionsOf(COUNTRIES)}
        </select>
      </label>
      <label>
        Remote{' '}
        <select {...bind('remote')}>
          <option value="">Choose</option>
          {optionsOf(remote.options)}
        </select>
      </label>
      <label>
        Multiple
        <select
          multiple
          name="multiple"
          value={data.multiple}
          onChange={({ target }) => set('multiple')([...target.selectedOptions].map(({ value }) => value))}
        >
          {optionsOf(COLOURS)}
        </select>
      </label>
      <fieldset>
        <legend>Radios</legend>
        {SIZES.map(({ value, label }) => (
          <label key={value}>
            <input type="radio" {...bind('radios')} value={value} checked={data.radios === value} />
            {label}
          </label>
        ))}
      </fieldset>
      <fieldset>
        <legend>Checks</legend>
        {COLOURS.map(({ value, label }) => (
          <label key={value}>
            <input
              type="checkbox"
              name="checks"
              value={value}
              checked={data.checks.includes(value)}
              onChange={() => set('checks')(flip(value))}
            />
            {label}
          </label>
        ))}
      </fieldset>
      <label>
        <input
          type="checkbox"
          name="checkbox"
          checked={data.checkbox}
          onChange={({ target }) => set('checkbox')(target.checked)}
        />
        Checkbox
      </label>
      <label>
        File <input type="file" name="file" onChange={({ target }) => set('file')(target.files[0].name)} />
      </label>
    </>
  )
}

renderForm(Fields, { multiple: [], checks: [], checkbox: false, color: '#000000' })
