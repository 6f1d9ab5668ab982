import assert from 'node:assert/strict'
import { join } from 'node:path'
import { bundledFiles } from '../../lib/pages/skill/files.ts'
import { skillText } from '../../lib/pages/skill/skill-text.ts'
import { COUNTRIES } from '../gallery/choices.js'
import { FORMS } from '../gallery/forms.ts'
import { startMcp } from '../gallery/mcp.ts'
import { field, openGallery, serveGallery } from '../support/gallery.ts'
import { writeFiles } from '../support/sandbox.ts'
import { ratio } from './measure.ts'

const ROUNDS = 41
const OPTIONS = COUNTRIES.map(({ value, label }) => `<option value="${value}">${label}</option>`).join('')
const KINDS = [
  { type: 'text', role: 'textbox', html: '<input NAME>', values: ['Ada', 'Grace'] },
  { type: 'number', role: 'spinbutton', html: '<input NAME type="number">', values: ['42', '7'] },
  { type: 'long-text', role: 'textbox', html: '<textarea NAME></textarea>', values: ['Some notes', 'Others'] },
  {
    type: 'enum',
    adapter: 'select',
    role: 'combobox',
    html: `<select NAME>${OPTIONS}</select>`,
    values: ['ne', 'gn'],
    options: COUNTRIES,
  },
  { type: 'boolean', adapter: 'toggle', role: 'checkbox', html: '<input NAME type="checkbox">', values: [true, false] },
]
const NATIVE = Array.from({ length: 40 }, (_, at) => ({
  key: `field${at}`,
  label: `Field${at}`,
  ...KINDS[at % KINDS.length],
}))
const NATIVE_FIELDS = NATIVE.map(({ key, type, options }) => field(key, type, { options }))
const NATIVE_HTML = `<form>${NATIVE.map(({ key, label, html }) => `<p><label>${label} ${html.replace('NAME', `name="${key}"`)}</label></p>`).join('')}</form>`
const nativeValues = (turn) => Object.fromEntries(NATIVE.map(({ key, values }) => [key, values[turn]]))

async function withCleanup(work) {
  const cleanups = []
  try {
    return await work({ after: (cleanup) => cleanups.unshift(cleanup) })
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}

/** Runs in the page. The two take turns, each from the start of a frame, and each changes every field. */
async function race([rounds, first, second]) {
  const frame = () => new Promise(requestAnimationFrame)
  function bareLoop(values) {
    for (const [name, value] of Object.entries(values)) {
      const control = document.querySelector(`[name="${name}"]`)
      if (control.type === 'checkbox') {
        control.click()
        continue
      }
      control.focus({ preventScroll: true })
      control.value = value
      for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }))
      control.blur()
    }
  }
  const times = { ours: [], loop: [], loopAndFrame: [] }
  for (let round = 0; round < rounds; round++) {
    await frame()
    let start = performance.now()
    bareLoop(first)
    times.loop.push(performance.now() - start)
    await frame()
    times.loopAndFrame.push(performance.now() - start)
    await frame()
    start = performance.now()
    const report = await skillgendevFill(second)
    times.ours.push(performance.now() - start)
    if (!report.ok) throw new Error(JSON.stringify(report))
  }
  return Object.values(times).map((list) => list.sort((a, b) => a - b)[rounds >> 1])
}

export const fill = () =>
  withCleanup(async (t) => {
    const { tab } = await (await openGallery(t)).openHtml(t, NATIVE_HTML, { fields: NATIVE_FIELDS })
    // tsx names each function through a helper, which does not go along into the page.
    await tab.evaluate('__name = (it) => it; 0')
    const [ours, loop, loopAndFrame] = await tab.evaluate(race, [ROUNDS, nativeValues(0), nativeValues(1)])
    return [
      ratio('40 native fields, against a bare loop and a frame', ours, loopAndFrame, 3),
      ratio('against the bare loop alone', ours, loop),
    ]
  })

/** An element's reference in a snapshot. */
const refIn = (snapshot, role, name) =>
  new RegExp(`- ${role} "${name}[" ].*?\\[ref=(\\w+)\\]`).exec(snapshot)?.[1] ??
  assert.fail(`No ${role} "${name}" in ${snapshot}`)

async function nativeByTools(call) {
  const snapshot = await call('browser_snapshot', {})
  const fields = NATIVE.map(({ label, role, values: [value], options }) => ({
    target: refIn(snapshot, role, label),
    name: label,
    type: role === 'spinbutton' ? 'textbox' : role,
    value: options?.find((option) => option.value === value).label ?? String(value),
  }))
  await call('browser_fill_form', { fields })
}

const CUSTOM = { text: 'Ada', select: 'ne', searchable: 'gn', tags: ['r', 'g'], radios: 'l', switch: true, toggle: 'm' }

async function customByTools(call) {
  const snapshot = await call('browser_snapshot', {})
  const entry = (role, name, type, value) => ({ target: refIn(snapshot, role, name), name, type, value })
  const fields = [
    entry('textbox', 'Text', 'textbox', 'Ada'),
    entry('radio', 'Large', 'radio', 'true'),
    entry('switch', 'Switch', 'checkbox', 'true'),
  ]
  await call('browser_fill_form', { fields })
  await call('browser_click', { target: refIn(snapshot, 'button', 'Medium') })
  for (const [name, option] of [
    ['Select', 'Niger'],
    ['Searchable', 'Guinea'],
    ['Tags', 'Red'],
    ['Tags', 'Green'],
  ]) {
    // By selectors, which spare it a snapshot of each list.
    await call('browser_click', { target: `role=combobox[name=/^${name}\\b/]` })
    await call('browser_click', { target: `role=option[name="${option}"s]` })
  }
}

const FORMS_TO_COUNT = [
  {
    name: '40 native fields',
    route: '/forty',
    fields: NATIVE_FIELDS,
    values: nativeValues(0),
    adapters: Object.fromEntries(NATIVE.map(({ key, adapter = 'text-box' }) => [key, adapter])),
    byTools: nativeByTools,
    held: `Object.fromEntries([...document.forms[0]].map((it) => [it.name, it.type === 'checkbox' ? it.checked : it.value]))`,
  },
  {
    name: '7 MUI widgets',
    route: '/mui',
    fields: FORMS.mui.filter(({ key }) => key in CUSTOM).map(({ values, ...rest }) => rest),
    values: CUSTOM,
    adapters: {
      text: 'text-box',
      select: 'combobox',
      searchable: 'combobox',
      tags: 'combobox',
      radios: 'tick-group',
      switch: 'toggle',
      toggle: 'tick-group',
    },
    byTools: customByTools,
    held: '(document.forms[0].requestSubmit(), submissions[0])',
  },
]

/** The files that `generate` writes for a form. The adapters are known only if it has seen the page in a browser. */
function skillFor({ route, fields, adapters }, { isSeen }) {
  const blank = { description: '', required: false, limits: {}, widget: '', view: null, sources: {} }
  const page = {
    ...{ route, skill: 'form', title: 'Form', purpose: '', submit: { label: 'Save', success: '' } },
    ...{ groups: [], views: [], open: [], rules: [], gotchas: [], questions: [] },
    fields: fields.map((field) => ({
      ...{ ...blank, visible_if: [], depends_on: [], notes: [], label: field.locators[1].value },
      ...field,
      options: field.options ?? [],
      ...(isSeen && { adapter: adapters[field.key] }),
    })),
  }
  return { 'SKILL.md': skillText(page, ''), ...bundledFiles(page, undefined) }
}

/** Each way from an open page to knowing that the values hold. `read` counts a file that the agent reads. */
function waysFor(form, folder) {
  const values = JSON.stringify(form.values)
  const withSkill =
    (isSeen, work) =>
    async ({ call, read }) => {
      const files = skillFor(form, { isSeen })
      writeFiles(folder, files)
      read(files['SKILL.md'])
      const answer = await work(call, read(files['references/fill.md']), () => read(files['scripts/fill.js']))
      assert.match(answer, /"ok": ?true/)
    }
  const paste = (call, _, readScript) =>
    call('browser_evaluate', { function: `() => {\n${readScript()}\nreturn skillgendevFill(${values})}` })
  function loadByPath(call, instructions) {
    const example = /^async \(page\).*?^\}$/ms.exec(instructions)[0]
    const code = example.replace('SKILL_FOLDER', folder).replace(/(?<=skillgendevFill\(values\), ).*/, `${values})`)
    return call('browser_run_code_unsafe', { code })
  }
  return [
    {
      way: '@playwright/mcp alone',
      async work({ call }) {
        await form.byTools(call)
        await call('browser_snapshot', {})
      },
    },
    { way: 'loaded by path', limit: 1, work: withSkill(false, loadByPath) },
    { way: 'pasted, adapters known', work: withSkill(true, paste) },
    { way: 'pasted, adapters by type', work: withSkill(false, paste) },
  ]
}

/**
 * What a scripted agent that makes no mistake sends and receives, from opening the page to knowing that the values
 * hold. Every way goes through @playwright/mcp, whose list of tools is not counted. Reading the skill is.
 */
export const fillCost = () =>
  withCleanup(async (t) => {
    const origin = await serveGallery(t, { forty: `<!doctype html>${NATIVE_HTML}` })
    const mcp = await startMcp(t, origin)
    const rows = []
    for (const form of FORMS_TO_COUNT) {
      let alone = 0
      for (const { way, limit, work } of waysFor(form, join(mcp.workspace, 'skills/form'))) {
        const cost = { calls: 0, sent: 0, received: 0 }
        function read(text) {
          cost.calls++
          cost.received += text.length
          return text
        }
        async function call(tool, args) {
          cost.sent += tool.length + JSON.stringify(args).length
          return read(await mcp.call(tool, args))
        }
        await call('browser_navigate', { url: origin + form.route })
        await work({ call, read })
        const answer = await mcp.call('browser_evaluate', { function: `() => ${form.held}` })
        const data = JSON.parse(/^\{$.*?^\}$/ms.exec(answer)[0])
        assert.deepEqual(Object.fromEntries(Object.keys(form.values).map((key) => [key, data[key]])), form.values)
        alone ||= cost.sent + cost.received
        const detail = `${cost.calls} calls: ${cost.sent} characters sent, ${cost.received} received`
        rows.push({
          name: `${form.name}, ${way}`,
          value: (cost.sent + cost.received) / alone,
          unit: '×',
          limit,
          detail,
        })
      }
    }
    return rows
  })
