import {
  Autocomplete,
  Checkbox,
  Chip,
  FormControl,
  FormControlLabel,
  FormGroup,
  FormLabel,
  InputLabel,
  MenuItem,
  Radio,
  RadioGroup,
  Rating,
  Select,
  Slider,
  Switch,
  TextField,
  ToggleButton,
  ToggleButtonGroup,
} from '@mui/material'
import { DatePicker, LocalizationProvider, TimePicker } from '@mui/x-date-pickers'
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs'
import { COLOURS, COUNTRIES, ROOMS, SIZES } from '../choices.js'
import { renderForm, useRemote } from '../react-app.jsx'

const itemsOf = (list, Item = MenuItem) =>
  list.map(({ value, label }) => (
    <Item key={value} value={value}>
      {label}
    </Item>
  ))

function Fields({ data, set }) {
  const bind = (name) => ({ name, value: data[name] ?? '', onChange: ({ target }) => set(name)(target.value) })
  const second = (name) => ({ value: data[name] ?? null, onChange: (_, value) => set(name)(value) })
  const tick = (name) => ({ name, checked: data[name] ?? false, onChange: (_, value) => set(name)(value) })
  const complete = (name, label) => ({
    ...second(name),
    renderInput: (params) => <TextField {...params} label={label} />,
  })
  const flip = (value) =>
    data.checks.includes(value) ? data.checks.filter((other) => other !== value) : [...data.checks, value]
  const [remote, search] = [useRemote(COUNTRIES), useRemote(COUNTRIES)]
  const chips = (values) =>
    values.map((value) => <Chip key={value} label={COLOURS.find((other) => other.value === value).label} />)
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <TextField label="Text" helperText="As on your passport" {...bind('text')} />
      <TextField label="Notes" multiline {...bind('notes')} />
      <TextField label="Number" type="number" {...bind('number')} />
      <TextField label="Select" select {...bind('select')}>
        {itemsOf(COUNTRIES)}
      </TextField>
      <TextField label="Remote" select {...bind('remote')} slotProps={{ select: { onOpen: () => remote.search() } }}>
        {itemsOf(remote.options)}
      </TextField>
      <FormControl>
        <InputLabel id="multiple-label">Multiple</InputLabel>
        <Select multiple labelId="multiple-label" label="Multiple" {...bind('multiple')}>
          {itemsOf(COLOURS)}
        </Select>
      </FormControl>
      <FormControl>
        <InputLabel>Chips</InputLabel>
        <Select multiple label="Chips" renderValue={chips} {...bind('chips')}>
          {itemsOf(COLOURS)}
        </Select>
      </FormControl>
      <Autocomplete options={COUNTRIES} {...complete('searchable', 'Searchable')} />
      <Autocomplete options={ROOMS} {...complete('long', 'Long')} />
      <Autocomplete multiple options={COLOURS} {...complete('tags', 'Tags')} />
      <Autocomplete
        options={search.options}
        loading={search.loading}
        filterOptions={(all) => all}
        onInputChange={(_, text) => search.search(text)}
        {...complete('search', 'Search')}
      />
      <Autocomplete
        freeSolo
        options={COLOURS.map(({ label }) => label)}
        onInputChange={(_, text) => set('suggested')(text)}
        renderInput={(params) => <TextField {...params} label="Suggested" />}
      />
      <FormControl>
        <FormLabel>Radios</FormLabel>
        <RadioGroup row {...bind('radios')}>
          {SIZES.map((size) => (
            <FormControlLabel key={size.value} {...size} control={<Radio />} />
          ))}
        </RadioGroup>
      </FormControl>
      <FormControl component="fieldset">
        <FormLabel component="legend">Checks</FormLabel>
        <FormGroup row>
          {COLOURS.map(({ value, label }) => (
            <FormControlLabel
              key={value}
              label={label}
              control={<Checkbox checked={data.checks.includes(value)} onChange={() => set('checks')(flip(value))} />}
            />
          ))}
        </FormGroup>
      </FormControl>
      <FormControlLabel label="Checkbox" control={<Checkbox {...tick('checkbox')} />} />
      <FormControlLabel label="Switch" control={<Switch {...tick('switch')} />} />
      <ToggleButtonGroup exclusive aria-label="Toggle" {...second('toggle')}>
        {itemsOf(SIZES, ToggleButton)}
      </ToggleButtonGroup>
      <ToggleButtonGroup aria-label="Toggles" {...second('toggles')}>
        {itemsOf(COLOURS, ToggleButton)}
      </ToggleButtonGroup>
      <Slider aria-label="Slider" {...second('slider')} />
      <Rating name="rating" {...second('rating')} />
      <DatePicker label="Date" name="date" value={data.date ?? null} onChange={set('date')} />
      <TimePicker label="Time" value={data.time ?? null} onChange={set('time')} />
    </LocalizationProvider>
  )
}

renderForm(Fields, { multiple: [], chips: [], tags: [], checks: [], toggles: [], slider: 10 }, (data) => ({
  ...data,
  searchable: data.searchable?.value,
  long: data.long?.value,
  search: data.search?.value,
  tags: data.tags.map(({ value }) => value),
  date: data.date?.format('YYYY-MM-DD'),
  time: data.time?.format('HH:mm'),
}))
