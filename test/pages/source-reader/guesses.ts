import { test } from 'node:test'
import { manifest, readApp } from '../../support/apps.ts'
import { htmlPage } from '../../support/pages.ts'

test('`includes` is a condition on a list, and unresolved on a text', async (t) => {
  const hooked = (control) => `import { useForm } from 'react-hook-form'
    export default () => {
      const { register, watch } = useForm()
      return <form>${control}{watch('a').includes('x') && <input {...register('b')} />}</form>
    }`
  const { assertFields } = await readApp(t, {
    'package.json': manifest('next'),
    'pages/state.tsx': `import { useState } from 'react'
      export default () => {
        const [a, setA] = useState('')
        return <form><input name="a" value={a} onChange={(e) => setA(e.target.value)} />{a.includes('x') && <input name="b" />}</form>
      }`,
    'pages/text.tsx': hooked("<input {...register('a')} />"),
    'pages/list.tsx': hooked("<select multiple {...register('a')}><option>x</option><option>y</option></select>"),
  })
  for (const route of ['/state', '/text'])
    assertFields(route, ['a text', 'b text'], [/b: it shows only under a condition that could not be read/])
  assertFields('/list', ['a multi-enum [x, y]', 'b text if a is x'])
})

test('a library that the reader does not know is read by the names of its components', async (t) => {
  const page = (template) =>
    `<script setup>const data = reactive({ email: '', keep: false })</script><template>${template}</template>`
  const { assertFields } = await readApp(t, {
    'package.json': manifest('nuxt'),
    'pages/prefixed.vue': page(`<VaForm><FaCalendar /><VaInput v-model="data.email" label="Email" type="email" />
      <va-checkbox v-model="data.keep" label="Keep me" /><VaButton>Go</VaButton></VaForm>`),
    'pages/wrapped.vue': page('<FancyForm><FancyBox v-model="data.email" label="Email" /></FancyForm>'),
  })
  assertFields('/prefixed', ['email "Email" email', 'keep "Keep me" boolean'])
  assertFields('/wrapped', ['email "Email" untyped'], [/<FancyBox> is a control that the reader does not know/])
})

test('an error message within a label is no part of it', async (t) => {
  const { assertFields } = await readApp(t, {
    'index.html': htmlPage(`<form>
      <label>Email <input name="a"><span class="small invalid-feedback">Email address required</span></label>
      <label>City <input name="b"><span class="error">Too short</span><span role="alert">Unknown</span></label>
      <label><span class="has-error">Error code</span><input name="c"></label></form>`),
  })
  assertFields('/', ['a "Email" text', 'b "City" text', 'c "Error code" text'])
})
