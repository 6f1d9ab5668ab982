import * as Mui from '@mui/material'
import * as Antd from 'antd'
import { Dialog } from 'radix-ui'
import { useState } from 'react'
import { onSubmit } from '../app.js'
import { COLOURS, COUNTRIES } from '../choices.js'
import { render } from '../react-app.jsx'
import { Choice, Combobox, Item } from '../shadcn.jsx'

const DIALOGS = {
  mui: ({ open, close, form, bind }) => (
    <Mui.Dialog open={open} onClose={close} fullWidth>
      {form(
        <>
          <Mui.TextField
            select
            fullWidth
            label="Country"
            {...bind('country', 'onChange', ({ target }) => target.value)}
          >
            {COUNTRIES.map(({ value, label }) => (
              <Mui.MenuItem key={value} value={value}>
                {label}
              </Mui.MenuItem>
            ))}
          </Mui.TextField>
          <Mui.Autocomplete
            multiple
            options={COLOURS}
            onChange={bind('tags', 'onChange', (_, tags) => tags.map(({ value }) => value)).onChange}
            renderInput={(params) => <Mui.TextField {...params} label="Tags" />}
          />
        </>,
      )}
    </Mui.Dialog>
  ),
  radix: ({ open, close, form, bind }) => (
    <Dialog.Root open={open} onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Content style={{ position: 'fixed', inset: 80, background: 'white' }}>
          <Dialog.Title>New user</Dialog.Title>
          {form(
            <>
              <Item label="Country">
                {(id) => <Choice id={id} options={COUNTRIES} {...bind('country', 'onValueChange')} />}
              </Item>
              <Item label="Tags">{(id) => <Combobox id={id} options={COLOURS} {...bind('tags')} />}</Item>
            </>,
          )}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  ),
  antd: ({ open, close, form, bind }) => (
    <Antd.Modal open={open} onCancel={close} footer={null}>
      {form(
        <>
          <Antd.Form.Item label="Country">
            <Antd.Select options={COUNTRIES} {...bind('country')} />
          </Antd.Form.Item>
          <Antd.Form.Item label="Tags">
            <Antd.Select mode="multiple" options={COLOURS} {...bind('tags')} />
          </Antd.Form.Item>
        </>,
      )}
    </Antd.Modal>
  ),
}

const Shown = DIALOGS[new URLSearchParams(location.search).get('library')]

function Page() {
  const [open, setOpen] = useState(false)
  const [data, setData] = useState({ name: '', country: '', tags: [] })
  const bind = (key, event = 'onChange', read = (value) => value) => ({
    value: data[key],
    [event]: (...args) => setData({ ...data, [key]: read(...args) }),
  })
  const form = (fields) => (
    <form onSubmit={onSubmit(data)} style={{ padding: 24 }}>
      {fields}
      <input name="name" {...bind('name', 'onChange', ({ target }) => target.value)} />
      <button type="submit">Save</button>
    </form>
  )
  return (
    <>
      <input name="name" placeholder="Filter by name" />
      <button type="button" onClick={() => setOpen(true)}>
        Add user
      </button>
      <Shown open={open} close={() => setOpen(false)} form={form} bind={bind} />
    </>
  )
}

render(<Page />)
