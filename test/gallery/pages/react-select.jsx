import Select from 'react-select'
import AsyncSelect from 'react-select/async'
import CreatableSelect from 'react-select/creatable'
import { load } from '../app.js'
import { COLOURS, COUNTRIES, PLACES, ROOMS } from '../choices.js'
import { renderForm } from '../react-app.jsx'

const search = (query) => load(COUNTRIES, query)

function Fields({ data, set }) {
  function item(label, Control, props) {
    const name = label.toLowerCase()
    return (
      <div>
        <label htmlFor={props.inputId}>{label}</label>
        <Control name={name} value={data[name] ?? null} onChange={set(name)} {...props} />
      </div>
    )
  }
  return (
    <>
      {item('Select', Select, { options: COUNTRIES, isSearchable: false })}
      {item('Searchable', Select, { options: COUNTRIES, isClearable: true, inputId: 'searchable' })}
      {item('Long', Select, { options: ROOMS, menuPortalTarget: document.body })}
      {item('Grouped', Select, { options: PLACES.map(({ label, children }) => ({ label, options: children })) })}
      {item('Tags', Select, { options: COLOURS, isMulti: true })}
      {item('Remote', AsyncSelect, { loadOptions: search, defaultOptions: true })}
      {item('Search', AsyncSelect, { loadOptions: search })}
      {item('Creatable', CreatableSelect, { options: COUNTRIES })}
    </>
  )
}

const plain = (chosen) => (Array.isArray(chosen) ? chosen.map(plain) : chosen?.value)

renderForm(Fields, {}, (data) => Object.fromEntries(Object.entries(data).map(([key, chosen]) => [key, plain(chosen)])))
