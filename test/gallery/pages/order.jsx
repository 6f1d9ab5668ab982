import { MenuItem, TextField } from '@mui/material'
import { useEffect, useState } from 'react'
import { load } from '../app.js'
import { PLACES } from '../choices.js'
import { renderForm } from '../react-app.jsx'

// A form whose fields act on each other.

const REWRITES = { code: (text) => text.toUpperCase(), digits: (text, old = '') => (/^\d*$/.test(text) ? text : old) }

function Fields({ data, set }) {
  const bind = (name, after = () => {}) => ({
    name,
    value: data[name] ?? '',
    onChange({ target: { value } }) {
      set(name)(REWRITES[name] ? REWRITES[name](value, data[name]) : value)
      after()
    },
  })
  const [towns, setTowns] = useState([])
  useEffect(() => {
    load(PLACES.find(({ value }) => value === data.region)?.children ?? []).then(setTowns)
  }, [data.region])
  const setItem =
    (row, key) =>
    ({ target }) =>
      set('items')(data.items.with(row, { ...data.items[row], [key]: target.value }))
  return (
    <>
      <input {...bind('code')} />
      <input {...bind('digits')} />
      <input {...bind('coupon')} />
      <input {...bind('plan', () => set('coupon')(''))} />
      <select {...bind('town')} disabled={towns.length === 0}>
        <option />
        {towns.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <TextField select {...bind('depot')}>
        {towns.map(({ value, label }) => (
          <MenuItem key={value} value={value}>
            {label}
          </MenuItem>
        ))}
      </TextField>
      <select {...bind('region', () => ['town', 'depot'].map((name) => set(name)('')))}>
        <option />
        {PLACES.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <input
        type="checkbox"
        name="gift"
        checked={data.gift ?? false}
        onChange={({ target }) => set('gift')(target.checked)}
      />
      {data.gift && <input {...bind('message')} />}
      {data.items.map((item, row) => (
        <div key={row}>
          <input name={`items.${row}.title`} value={item.title ?? ''} onChange={setItem(row, 'title')} />
          <label>
            Count <input value={item.count ?? ''} onChange={setItem(row, 'count')} />
          </label>
        </div>
      ))}
      <button type="button" onClick={() => set('items')([...data.items, {}])}>
        Add item
      </button>
    </>
  )
}

renderForm(Fields, { items: [] })
