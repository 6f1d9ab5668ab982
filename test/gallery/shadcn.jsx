import { Command } from 'cmdk'
import { Popover, Select } from 'radix-ui'
import { useId, useState } from 'react'
import { DayPicker } from 'react-day-picker'

// Radix's parts, put together in the way of shadcn/ui.

export function Item({ label, children }) {
  const id = useId()
  return (
    <div>
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  )
}

export const Choice = ({ id, options, position = 'popper', ...props }) => (
  <Select.Root {...props}>
    <Select.Trigger id={id}>
      <Select.Value placeholder="Choose" />
    </Select.Trigger>
    <Select.Portal>
      <Select.Content position={position} className="popup">
        <Select.Viewport>
          {options.map(({ value, label }) => (
            <Select.Item key={value} value={value}>
              <Select.ItemText>{label}</Select.ItemText>
            </Select.Item>
          ))}
        </Select.Viewport>
      </Select.Content>
    </Select.Portal>
  </Select.Root>
)

/** With a list as its value, it takes several. */
export function Combobox({ id, options, value, onChange, onSearch }) {
  const [open, setOpen] = useState(false)
  const [labels, setLabels] = useState({})
  function pick(option) {
    setLabels({ ...labels, [option.value]: option.label })
    if (Array.isArray(value))
      return onChange(
        value.includes(option.value) ? value.filter((other) => other !== option.value) : [...value, option.value],
      )
    onChange(option.value === value ? '' : option.value)
    setOpen(false)
  }
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger id={id} role="combobox">
        {[value]
          .flat()
          .map((item) => labels[item])
          .join(', ') || 'Choose'}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popup">
          <Command shouldFilter={!onSearch}>
            <Command.Input placeholder="Search" onValueChange={onSearch} />
            <Command.List>
              <Command.Empty>Nothing found.</Command.Empty>
              {options.map((option) => (
                <Command.Item key={option.value} value={option.label} onSelect={() => pick(option)}>
                  {option.label}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}

export const Calendar = ({ id, value, onChange, ...props }) => (
  <Popover.Root>
    <Popover.Trigger id={id}>
      {value?.toLocaleDateString('en-US', { dateStyle: 'long' }) ?? 'Pick a date'}
    </Popover.Trigger>
    <Popover.Portal>
      <Popover.Content className="popup">
        <DayPicker mode="single" showOutsideDays selected={value} onSelect={onChange} {...props} />
      </Popover.Content>
    </Popover.Portal>
  </Popover.Root>
)
