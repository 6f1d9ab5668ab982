import { Autocomplete, TextField } from '@mui/material'
import { Input } from 'antd'
import { COUNTRIES } from '../choices.js'
import { renderForm } from '../react-app.jsx'

// Widgets that are typed in, and keep their value in React's state alone.

const box = (label) => (params) => <TextField {...params} label={label} />

const Fields = ({ data, set }) => (
  <>
    <Autocomplete
      options={COUNTRIES}
      value={data.land}
      onChange={(_, value) => set('land')(value)}
      renderInput={box('Land')}
    />
    <Autocomplete
      multiple
      freeSolo
      options={[]}
      value={data.topics}
      onChange={(_, value) => set('topics')(value)}
      renderInput={box('Topics')}
    />
    <Input.OTP id="code" length={4} onChange={set('code')} />
  </>
)

renderForm(Fields, { land: null, topics: ['old'] }, (data) => ({ ...data, land: data.land?.value }))
