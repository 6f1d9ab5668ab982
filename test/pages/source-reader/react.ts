import assert from 'node:assert/strict'
import { test } from 'node:test'
import { clicks, manifest, readApp } from '../../support/apps.ts'

const FILES = {
  'package.json': manifest('next'),
  'tsconfig.json': '{ "compilerOptions": { "paths": { "#ui": ["./kit/index.ts"], "#data/*": ["./data/*"] } } }',
  'data/plans.ts': `export const PLANS = [{ id: 'free', name: 'Free' }, { id: 'pro', name: 'Pro' }] as const
    export enum Size { Small = 's', Large = 'l' }`,
  'kit/index.ts': "export * from './text'\nexport * from './radix'\nexport { Chart } from './chart'",
  'kit/chart.tsx': 'export const Chart = () => <canvas />',
  'kit/text.tsx': `import { forwardRef } from 'react'
    export const Text = forwardRef(({ label, ...rest }, ref) => <label>{label}<input ref={ref} {...rest} /></label>)`,
  'kit/radix.tsx': `import * as DialogPrimitive from '@radix-ui/react-dialog'
    import * as SelectPrimitive from '@radix-ui/react-select'
    import * as SwitchPrimitive from '@radix-ui/react-switch'
    import { Controller } from 'react-hook-form'
    export const Dialog = DialogPrimitive.Root
    export const DialogTrigger = DialogPrimitive.Trigger
    export const Select = (props) => <SelectPrimitive.Root {...props} />
    export const SelectItem = ({ children, ...props }) => <SelectPrimitive.Item {...props}>{children}</SelectPrimitive.Item>
    export const Switch = (props) => <SwitchPrimitive.Root {...props} />
    export const FormField = (props) => <div><Controller {...props} /></div>`,
  'locales/en/common.json': '{ "profile": { "city": "City", "save": "Save" } }',
  'locales/de/common.json': '{ "profile": { "city": "Stadt", "save": "Speichern" } }',

  'pages/hook-form.tsx': `import { useFieldArray, useForm } from 'react-hook-form'
    import { PLANS } from '#data/plans'
    import { Text } from '#ui'
    export default function Page() {
      const { register, watch, control, handleSubmit } = useForm()
      const { fields, append } = useFieldArray({ control, name: 'guests' })
      return <form onSubmit={handleSubmit(() => {})}>
        <Text label="Name" {...register('name', { required: 'Needed', maxLength: { value: 20, message: 'Long' } })} />
        <select {...register('plan')}>{PLANS.map((plan) => <option value={plan.id}>{plan.name}</option>)}</select>
        {watch('plan') === 'pro' && <Text label="Seats" type="number" {...register('seats', { min: 2 })} />}
        {fields.map((row, index) => <Text label="Guest" {...register(\`guests.\${index}.name\`, { required: true })} />)}
        <button type="button" onClick={() => append({})}>Another guest</button>
        <button>Book</button>
      </form>
    }`,

  'pages/radix.tsx': `import { zodResolver } from '@hookform/resolvers/zod'
    import { useForm } from 'react-hook-form'
    import { z } from 'zod'
    import { Size } from '#data/plans'
    import { Dialog, DialogTrigger, FormField, Select, SelectItem, Switch } from '#ui'
    const schema = z.object({
      site: z.string().url().optional().or(z.literal('')), size: z.nativeEnum(Size), news: z.boolean(),
    })
    export default function Page() {
      const form = useForm({ resolver: zodResolver(schema) })
      return <Dialog><DialogTrigger>New shirt</DialogTrigger><form onSubmit={form.handleSubmit(() => {})}>
        <FormField name="site" render={({ field }) => <><label>Site</label><input {...field} /></>} />
        <FormField name="size" render={({ field }) => <><label>Size</label><Select onValueChange={field.onChange}>
          {Object.entries(Size).map(([name, value]) => <SelectItem value={value}>{name}</SelectItem>)}
        </Select></>} />
        <FormField name="news" render={({ field }) => <><Switch checked={field.value} /><label>News</label></>} />
        <button type="submit">Add</button>
      </form></Dialog>
    }`,

  'pages/formik.jsx': `import { Field, FieldArray, Form, Formik, useField } from 'formik'
    import * as Yup from 'yup'
    const schema = Yup.object().shape({
      email: Yup.string().email().required(), note: Yup.string().max(200), terms: Yup.bool().oneOf([true]),
      pets: Yup.array().of(Yup.object({ name: Yup.string().required() })),
    })
    function Note({ label, ...props }) {
      const [field] = useField(props)
      return <label>{label}<textarea {...field} /></label>
    }
    export default () => <Formik validationSchema={schema}>{({ values }) => <Form>
      <label htmlFor="email">Email</label><Field id="email" name="email" />
      <Field name="reason" as="select"><option value="">Choose</option><option>work</option><option>other</option></Field>
      {values.reason === 'other' && <Note name="note" label="Note" />}
      <label><Field type="radio" name="pay" value="card" />Card</label>
      <label><Field type="radio" name="pay" value="cash" />Cash</label>
      <FieldArray name="pets">{() => values.pets.map((pet, at) => <Field name={\`pets[\${at}].name\`} />)}</FieldArray>
      <label><Field type="checkbox" name="terms" />I agree</label>
      <button type="submit">Send</button>
    </Form>}</Formik>`,

  'pages/mui.tsx': `import { Autocomplete, Button, Checkbox, FormControl, FormControlLabel, FormLabel, MenuItem, Radio,
      RadioGroup } from '@mui/material'
    import TextField from '@mui/material/TextField'
    import { useFormik } from 'formik'
    import { object, string } from 'yup'
    export default function Page() {
      const formik = useFormik({ validationSchema: object({ title: string().min(3).required() }) })
      return <form onSubmit={formik.handleSubmit}>
        <TextField label="Title" {...formik.getFieldProps('title')} />
        <TextField select required name="unit" label="Unit"><MenuItem value="kg">Kilos</MenuItem></TextField>
        <Autocomplete options={['red', 'blue']} renderInput={(given) => <TextField {...given} name="hue" label="Hue" required />} />
        <FormControl required><FormLabel>Speed</FormLabel><RadioGroup name="speed">
          <FormControlLabel value="slow" control={<Radio />} label="Slow" />
          <FormControlLabel value="fast" control={<Radio />} label="Fast" />
        </RadioGroup></FormControl>
        <FormControlLabel control={<Checkbox name="gift" />} label="Gift" />
        <Button type="submit">Order</Button>
      </form>
    }`,

  'pages/wizard.tsx': `import { useState } from 'react'
    export default function Page() {
      const [step, setStep] = useState(1)
      const [name, setName] = useState('')
      const [code, setCode] = useState('')
      function save() {
        if (!name.trim()) return alert('Who?')
        if (code.length > 8) return alert('Too long')
      }
      return <form onSubmit={save}>
        {step === 1
          ? <><input placeholder="Your name" value={name} /><button type="button" onClick={() => setStep(2)}>Next</button></>
          : <><input placeholder="ada@example.com" value={code} /><button>Finish</button></>}
      </form>
    }`,

  'pages/translated.tsx': `import { useTranslation } from 'react-i18next'
    export default function Page() {
      const { t } = useTranslation()
      return <form>
        <label>{t('profile.city')}<input name="city" /></label>
        <label>{t('profile.missing')}<input name="zip" /></label>
        <button>{t('common:profile.save')}</button>
      </form>
    }`,

  'app/invoice/actions.ts': `'use server'
    import { z } from 'zod'
    const Whole = z.object({ id: z.string(), amount: z.coerce.number().min(1), payer: z.string(), memo: z.string() })
    const Edit = Whole.omit({ id: true })
    export async function update(id, state, data) {
      const result = Edit.safeParse({ amount: data.get('amount'), payer: data.get('payer'), memo: data.get('memo') })
      if (!result.success) return { errors: result.error }
    }`,
  'app/invoice/page.tsx': `import { useActionState } from 'react'
    import { update } from './actions'
    export default function Page({ id }) {
      const [, action] = useActionState(update.bind(null, id), {})
      return <form action={action}>
        <input name="amount" /><input name="memo" /><input type="hidden" name="token" />
        <select name="payer" defaultValue=""><option value="" disabled>Choose</option><option>us</option></select>
        <button>Save</button>
      </form>
    }`,

  'pages/tanstack.tsx': `import { useForm } from '@tanstack/react-form'
    import { z } from 'zod'
    const Base = z.object({ nick: z.string().min(2), age: z.number() })
    const schema = z.object({ ...Base.partial({ age: true }).shape, alias: Base.shape.nick.optional() })
    export default function Page() {
      const form = useForm({ validators: { onSubmit: schema } })
      return <form>{['nick', 'age', 'alias'].map((name) => <form.Field name={name}>{() => <input />}</form.Field>)}</form>
    }`,
  'kit/editor.tsx': 'export const Editor = () => <form><input name="title" /></form>',
  'pages/unreached.tsx': `import { useModals } from 'some-library'
    import { Editor } from '../kit/editor'
    export default () => <button onClick={() => useModals().open(Editor)}>Edit</button>`,
  'pages/conform.tsx': `import { getInputProps, useForm } from '@conform-to/react'
    import { getZodConstraint } from '@conform-to/zod'
    import { z } from 'zod'
    const Box = ({ type, ...rest }) => <input type={type} {...rest} />
    export default function Page() {
      const [, fields] = useForm({ constraint: getZodConstraint(z.object({ pin: z.string() })) })
      return <form><Box {...getInputProps(fields.pin, { type: 'password' })} /></form>
    }`,
  'pages/report.tsx': `import { Checkbox, Table, TableRow } from '@mui/material'
    import { NumericFormat } from 'react-number-format'
    export default () => <main><input type="search" /><button>Export</button><NumericFormat displayType="text" value={5} />
      <Table>{[1, 2, 3, 4].map((row) => <TableRow><Checkbox /></TableRow>)}</Table></main>`,
  'pages/foreign.tsx': `import { Knob, Signature } from 'some-library'
    import { Controller } from 'react-hook-form'
    export default ({ cities }) => <form>
      <Controller name="mark" render={({ field }) => <Signature {...field} />} />
      <Knob name="volume" />
      <select name="city">{cities.map((city) => <option>{city}</option>)}</select>
    </form>`,
}

test('a React app is read', async (t) => {
  const { page, assertFields } = await readApp(t, FILES)

  await t.test("react-hook-form gives rules, conditions and rows, through the app's own wrappers", () => {
    const { groups, submit } = assertFields('/hook-form', [
      'name "Name" text required max_length=20',
      'plan enum [free=Free, pro=Pro]',
      'seats "Seats" number min=2 if plan is pro',
      'guests[].name "Guest" text required',
    ])
    assert.deepEqual(groups, [{ key: 'guests', add: { kind: 'text', value: 'Another guest' } }])
    assert.equal(submit.label, 'Book')
  })

  await t.test('a slice takes from a barrel only the files that the page uses', () => {
    assert.deepEqual(page('/hook-form').slice.toSorted(), ['data/plans.ts', 'kit/text.tsx', 'pages/hook-form.tsx'])
  })

  await t.test('Radix controls in a dialog take their rules from zod', () => {
    const { open } = assertFields('/radix', [
      'site "Site" url',
      'size "Size" enum required [s=Small, l=Large]',
      'news "News" boolean',
    ])
    assert.deepEqual(clicks(open), ['New shirt'])
  })

  await t.test("Formik's fields take their rules from yup", () => {
    assertFields('/formik', [
      'email "Email" email required',
      'reason enum [work, other]',
      'note "Note" long-text max_length=200 if reason is other',
      'pay enum [card=Card, cash=Cash]',
      'pets[].name text required',
      'terms "I agree" boolean required',
    ])
  })

  await t.test("MUI's controls give their labels and options", () => {
    assertFields('/mui', [
      'title "Title" text required min_length=3',
      'unit "Unit" enum required [kg=Kilos]',
      'hue "Hue" enum required [red, blue]',
      'speed "Speed" enum required [slow=Slow, fast=Fast]',
      'gift "Gift" boolean',
    ])
  })

  await t.test('plain state gives steps, and a handler its own checks', () => {
    const { views } = assertFields('/wizard', [
      'name "Your name" text required in step-1',
      'code text max_length=8 in step-2',
    ])
    assert.deepEqual(
      views.map(({ open }) => clicks(open)),
      [[], ['Next']],
    )
  })

  await t.test('a label that is only a placeholder is looked for as a placeholder first', () => {
    assert.deepEqual(page('/wizard').fields[0].locators[0], { kind: 'placeholder', value: 'Your name' })
  })

  await t.test('labels are translated from the English locale', () => {
    const { submit } = assertFields(
      '/translated',
      ['city "City" text', 'zip text'],
      [/^zip: its label is made at run time/],
    )
    assert.equal(submit.label, 'Save')
  })

  await t.test("a server action's schema gives the rules", () => {
    assertFields('/invoice', ['amount number required min=1', 'memo text', 'payer enum required [us]'])
  })

  await t.test("TanStack Form's fields take their rules from a schema that is built from another", () => {
    assertFields('/tanstack', ['nick text required min_length=2', 'age number', 'alias text min_length=2'])
  })

  await t.test('a form that the page shows in an unknown way is unresolved, and never no-form', () => {
    assertFields('/unreached', [], [/kit\/editor.tsx has a form/])
  })

  await t.test("Conform's props name a field, whose text may not be empty", () => {
    assertFields('/conform', ['pin password required'])
  })

  await t.test('a search box and a table with checkboxes are no form', () => {
    assert.equal(page('/report').status, 'no-form')
  })

  await t.test('an unknown control and options from the server are unresolved', () => {
    assertFields(
      '/foreign',
      ['mark untyped', 'city enum'],
      [/^<Knob> is a component/, /^mark: .* does not know/, /^city: its options are not/],
    )
  })
})
