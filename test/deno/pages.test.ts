import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { CONTACT, FLASK } from '../support/pages.ts'
import { binOf, PROJECT } from '../support/sandbox.ts'
import { siteBox } from '../support/site.ts'

const OTHERS = {
  'src/routes/a/+page.svelte': '<form><input name="a" /></form>',
  'nuxt.config.ts': '',
  'pages/b.vue': '<template><form><input v-model="b"></form></template>',
}

for (const entry of [binOf('skillgendev'), join(PROJECT, 'scripts/skillgendev.ts')]) {
  test(`on Deno, ${entry.slice(PROJECT.length + 1)} reads every language, and generates and verifies a skill`, async (t) => {
    const program = [join(PROJECT, 'node_modules/.bin/deno'), 'run', '-A', entry]
    const box = await siteBox(t, { 'contact.html': CONTACT, ...FLASK, ...OTHERS }, undefined, { program })
    box.env.DENO_NO_UPDATE_CHECK = '1'
    cpSync(join(PROJECT, 'examples/campaigns-app/src'), join(box.repo, 'src'), { recursive: true })
    const { routes } = (await box.json(['routes'])).json
    assert.deepEqual(
      routes.map(({ route, fields }) => `${route} ${fields}`),
      ['/ 0', '/a 1', '/b 1', '/campaigns/:id/edit 4', '/contact.html 2', '/signup 1', '/team 2'],
    )
    assert.equal((await box.generate('contact', '--xy', '--url', box.site.url)).measured_fields, 2)
    assert.equal((await box.json(['verify', 'contact', '--url', box.site.url])).json.verified, true)
  })
}
