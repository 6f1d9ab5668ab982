import dayjs from 'dayjs'
import { Checkbox, DropdownMenu, RadioGroup, Slider, Switch, Toggle, ToggleGroup } from 'radix-ui'
import { COLOURS, COUNTRIES, ROOMS, SIZES } from '../choices.js'
import { renderForm, useRemote } from '../react-app.jsx'
import { Calendar, Choice, Combobox, Item } from '../shadcn.jsx'

const itemsOf = (list, Part) =>
  list.map(({ value, label }) => (
    <Part key={value} value={value}>
      {label}
    </Part>
  ))

function Fields({ data, set }) {
  const bind = (name) => ({ name, value: data[name] ?? '', onValueChange: set(name) })
  const own = (name) => ({ value: data[name], onChange: set(name) })
  const tick = (name) => ({ name, checked: data[name] ?? false, onCheckedChange: set(name) })
  const [remote, search] = [useRemote(COUNTRIES), useRemote(COUNTRIES)]
  return (
    <>
      <Item label="Text">
        {(id) => <input id={id} value={data.text ?? ''} onChange={({ target }) => set('text')(target.value)} />}
      </Item>
      <Item label="Select">{(id) => <Choice id={id} options={COUNTRIES} {...bind('select')} />}</Item>
      <Item label="Remote">
        {(id) => (
          <Choice
            id={id}
            options={remote.options}
            onOpenChange={(open) => open && remote.search()}
            {...bind('remote')}
          />
        )}
      </Item>
      <Item label="Long">{(id) => <Choice id={id} position="item-aligned" options={ROOMS} {...bind('long')} />}</Item>
      <Item label="Searchable">{(id) => <Combobox id={id} options={COUNTRIES} {...own('searchable')} />}</Item>
      <Item label="Search">
        {(id) => <Combobox id={id} options={search.options} onSearch={search.search} {...own('search')} />}
      </Item>
      <Item label="Tags">{(id) => <Combobox id={id} options={COLOURS} {...own('tags')} />}</Item>
      <Item label="Menu">
        {(id) => (
          <DropdownMenu.Root>
            <DropdownMenu.Trigger id={id}>
              {SIZES.find(({ value }) => value === data.menu)?.label ?? 'Choose'}
            </DropdownMenu.Trigger>
            <DropdownMenu.Portal>
              <DropdownMenu.Content className="popup">
                <DropdownMenu.RadioGroup value={data.menu} onValueChange={set('menu')}>
                  {itemsOf(SIZES, DropdownMenu.RadioItem)}
                </DropdownMenu.RadioGroup>
              </DropdownMenu.Content>
            </DropdownMenu.Portal>
          </DropdownMenu.Root>
        )}
      </Item>
      <Item label="Radios">
        {(id) => (
          <RadioGroup.Root id={id} {...bind('radios')}>
            {SIZES.map(({ value, label }) => (
              <Item key={value} label={label}>
                {(inner) => <RadioGroup.Item id={inner} value={value} />}
              </Item>
            ))}
          </RadioGroup.Root>
        )}
      </Item>
      <Item label="Checks">
        {() =>
          COLOURS.map(({ value, label }) => (
            <Item key={value} label={label}>
              {(id) => (
                <Checkbox.Root
                  id={id}
                  checked={data.checks.includes(value)}
                  onCheckedChange={(on) =>
                    set('checks')(on ? [...data.checks, value] : data.checks.filter((other) => other !== value))
                  }
                />
              )}
            </Item>
          ))
        }
      </Item>
      <Item label="Checkbox">{(id) => <Checkbox.Root id={id} {...tick('checkbox')} />}</Item>
      <Item label="Switch">{(id) => <Switch.Root id={id} {...tick('switch')} />}</Item>
      <Toggle.Root aria-label="Bold" pressed={data.bold ?? false} onPressedChange={set('bold')}>
        B
      </Toggle.Root>
      <Item label="Toggle">
        {(id) => (
          <ToggleGroup.Root id={id} type="single" {...bind('toggle')}>
            {itemsOf(SIZES, ToggleGroup.Item)}
          </ToggleGroup.Root>
        )}
      </Item>
      <Item label="Toggles">
        {(id) => (
          <ToggleGroup.Root id={id} type="multiple" {...bind('toggles')}>
            {itemsOf(COLOURS, ToggleGroup.Item)}
          </ToggleGroup.Root>
        )}
      </Item>
      <Item label="Slider">
        {(id) => (
          <Slider.Root
            id={id}
            className="slider"
            name="slider"
            value={[data.slider]}
            onValueChange={([value]) => set('slider')(value)}
          >
            <Slider.Track />
            <Slider.Thumb className="thumb" />
          </Slider.Root>
        )}
      </Item>
      <Item label="Date">{(id) => <Calendar id={id} defaultMonth={new Date(2024, 0)} {...own('date')} />}</Item>
      <Item label="Birthday">{(id) => <Calendar id={id} captionLayout="dropdown" {...own('birthday')} />}</Item>
    </>
  )
}

const dayOf = (date) => date && dayjs(date).format('YYYY-MM-DD')

renderForm(Fields, { tags: [], checks: [], toggles: [], slider: 10 }, (data) => ({
  ...data,
  date: dayOf(data.date),
  birthday: dayOf(data.birthday),
}))
