import { test } from 'node:test'
import { readApp } from '../../support/apps.ts'

const superforms = (schema) => `import { superValidate } from 'sveltekit-superforms'
  import { adapter } from 'sveltekit-superforms/adapters'
  ${schema}
  export const actions = { default: async ({ request }) => {
    const form = await superValidate(request, adapter(rules))
    if (!form.valid) return { form }
  } }`

const FILES = {
  'src/lib/Choice.svelte': `<script lang="ts">let { label, options, value = $bindable(), ...rest } = $props()</script>
    <label>{label}<select bind:value {...rest}>{#each options as option}<option>{option}</option>{/each}</select></label>`,
  'src/lib/Proxy.svelte': `<script>
    import { formFieldProxy } from 'sveltekit-superforms'
    export let superform, field
    const { value } = formFieldProxy(superform, field)
    </script><input bind:value={$value} />`,

  'src/lib/Card.svelte': `<script>const { children, ...props } = $props()</script>
    <div {...props}>{#if children}{@render children()}{:else}<input name="fallback" />{/if}</div>`,
  'src/lib/Lost.svelte': `<script>import { Portal } from 'some-library'
    const { children } = $props()</script><Portal body={children} />`,
  'messages/en.json': '{ "first_name": "First name" }',

  'src/routes/snippets/+page.svelte': `<script>
    import Card from '$lib/Card.svelte'
    import Lost from '$lib/Lost.svelte'
    import { m } from '$lib/paraglide/messages'
    </script>
    <form method="POST" action="/action?/other">
      <Card><label>{m.first_name()}<input name="free" /></label></Card><Card /><Lost><input name="lost" /></Lost>
    </form>`,
  'src/routes/bound/+page.svelte': `<script>
    import Choice from '$lib/Choice.svelte'
    let way = $state('post'), street = $state(''), wrap = $state()
    </script>
    <form>
      <Choice label="Way" options={['post', 'pickup']} bind:value={way} />
      {#if way === 'post'}<label>Street<input bind:value={street} required /></label>{/if}
      {#each ['red', 'gold'] as hue}<label><input type="radio" bind:group={wrap} value={hue} />{hue}</label>{/each}
      <button>Send</button>
    </form>`,

  'src/routes/boxed/+page.svelte': `<script>let inputs = $state({ name: { value: '' }, town: { value: '' } })</script>
    <form><input bind:value={inputs.name.value} /><input bind:value={inputs.town.value} /></form>`,

  'src/routes/remote/join.remote.ts': `import { form } from '$app/server'
    import * as v from 'valibot'
    export const join = form(v.object({ mail: v.pipe(v.string(), v.email()), bio: v.optional(v.string()) }), () => {})`,
  'src/routes/remote/+page.svelte': `<script>import { join } from './join.remote'</script>
    <form {...join}><input {...join.fields.next.as('hidden', '/')} /><input {...join.fields.mail.as('email')} />
    <textarea {...join.fields.bio.as('text')}></textarea></form>`,

  'src/routes/action/+page.svelte': `<form method="POST" action="?/send">
    <input name="name" /><input name="note" /><input name="code" /><input name="free" /><button>Send</button></form>`,
  'src/routes/action/+page.server.ts': `import { fail } from '@sveltejs/kit'
    export const actions = {
      async send({ request }) {
        const data = await request.formData()
        const name = data.get('name')?.toString() ?? ''
        const { note } = Object.fromEntries(data)
        if (name.length < 2) return fail(400)
        if (note && note.length > 90) return fail(400)
        if (isTaken(data.get('code'))) return fail(400)
      },
      async other({ request }) {
        if (!(await request.formData()).get('free')) return fail(400)
      },
    }`,

  'src/routes/super/+page.svelte': `<script>
    import { superForm } from 'sveltekit-superforms'
    import Proxy from '$lib/Proxy.svelte'
    let { data } = $props()
    const superform = superForm(data.form)
    const { form, enhance, constraints } = superform
    </script>
    <form method="POST" use:enhance>
      <input name="team" bind:value={$form.team} {...$constraints.team} />
      {#each $form.crew as _, at}<Proxy {superform} field="crew[{at}].name" />{/each}
      <input type="checkbox" name="notify" /><button>Save</button>
    </form>`,
  'src/routes/super/+page.server.ts': superforms(`import { z } from 'zod'
    const rules = z.object({ id: z.string(), team: z.string().min(2), crew: z.object({ name: z.string().min(1) }).array() })`),

  'src/routes/formsnap/+page.svelte': `<script>
    import { Control, Field, Label } from 'formsnap'
    import { superForm } from 'sveltekit-superforms'
    let { data } = $props()
    const form = superForm(data.form)
    const { form: values, enhance } = form
    </script>
    <form method="POST" use:enhance><Field {form} name="mail"><Control>
      {#snippet children({ props })}<Label>Mail</Label><input {...props} bind:value={$values.mail} />{/snippet}
    </Control></Field></form>`,
  'src/routes/formsnap/+page.server.ts': superforms(`import * as v from 'valibot'
    const rules = v.object({ mail: v.pipe(v.string(), v.email()) })`),

  'src/routes/foreign/+page.svelte': '<form method="POST"><input name="name" /></form>',
  'src/routes/foreign/+page.server.ts': superforms(
    "import { type } from 'arktype'\nconst rules = type({ name: 'string>2' })",
  ),
}

test('a SvelteKit app is read', async (t) => {
  const { assertFields } = await readApp(t, FILES)

  await t.test("bind: gives keys and conditions, through the app's own component", () => {
    assertFields('/bound', [
      'way "Way" enum [post, pickup]',
      'street "Street" text required if way is post',
      'wrap enum [red, gold]',
    ])
  })

  await t.test(
    "snippets, Paraglide's messages and another route's action are followed, and lost content is unresolved",
    () => {
      assertFields('/snippets', ['free "First name" text required', 'fallback text'], [/<Lost> is given controls/])
    },
  )

  await t.test('state that keeps each value in a box gives keys without the box', () => {
    assertFields('/boxed', ['name text', 'town text'])
  })

  await t.test("a remote form's fields give their names and types, and its schema the rules", () => {
    assertFields('/remote', ['mail email required', 'bio long-text'])
  })

  await t.test("the checks of the form's own action are rules, or else unresolved", () => {
    assertFields(
      '/action',
      ['name text required min_length=2', 'note text max_length=90', 'code text', 'free text'],
      [/^code: the submit handler checks it/],
    )
  })

  await t.test("superforms takes the server's schema, and a proxy names its field", () => {
    assertFields('/super', ['team text required min_length=2', 'crew[].name text required', 'notify boolean'])
  })

  await t.test("formsnap's fields take their rules from valibot", () => {
    assertFields('/formsnap', ['mail "Mail" email required'])
  })

  await t.test('a schema of an unknown library leaves open what is required', () => {
    assertFields('/foreign', ['name text required?'], [/schema could not be read/])
  })
})
