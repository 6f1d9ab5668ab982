import assert from 'node:assert/strict'
import { COUNTRIES } from '../gallery/choices.js'
import { FORMS } from '../gallery/forms.ts'
import { startMcp } from '../gallery/mcp.ts'
import { field, openGallery, scriptFor, serveGallery } from '../support/gallery.ts'
import { ratio } from './measure.ts'

const ROUNDS = 41
const OPTIONS = COUNTRIES.map(({ value, label }) => `<option value="${value}">${label}</option>`).join('')
const KINDS = [
  { type: 'text', role: 'textbox', html: '<input NAME>', values: ['Ada', 'Grace'] },
  { type: 'number', role: 'spinbutton', html: '<input NAME type="number">', values: ['42', '7'] },
  { type: 'long-text', role: 'textbox', html: '<textarea NAME></textarea>', values: ['Some notes', 'Others'] },
  {
    type: 'enum',
    role: 'combobox',
    html: `<select NAME>${OPTIONS}</select>`,
    values: ['ne', 'gn'],
    options: COUNTRIES,
  },
  { type: 'boolean', role: 'checkbox', html: '<input NAME type="checkbox">', values: [true, false] },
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
    byTools: nativeByTools,
    held: `Object.fromEntries([...document.forms[0]].map((it) => [it.name, it.type === 'checkbox' ? it.checked : it.value]))`,
  },
  {
    name: '7 MUI widgets',
    route: '/mui',
    fields: FORMS.mui.filter(({ key }) => key in CUSTOM).map(({ values, ...rest }) => rest),
    values: CUSTOM,
    byTools: customByTools,
    held: '(document.forms[0].requestSubmit(), submissions[0])',
  },
]

/**
 * What a scripted agent that makes no mistake sends and receives, from opening the page to knowing that the values
 * hold. Both ways go through @playwright/mcp. Its list of tools and the skill's SKILL.md are not counted.
 */
export const fillCost = () =>
  withCleanup(async (t) => {
    const origin = await serveGallery(t, { forty: `<!doctype html>${NATIVE_HTML}` })
    const mcp = await startMcp(t, origin)
    const rows = []
    for (const { name, route, fields, values, byTools, held } of FORMS_TO_COUNT) {
      const script = scriptFor({ route, fields })
      const ways = {
        'our script pasted': async (call, cost) => {
          // To paste it, the agent must first read it.
          cost.calls++
          cost.received += script.length
          await call('browser_evaluate', {
            function: `() => {\n${script}\nreturn skillgendevFill(${JSON.stringify(values)})}`,
          })
        },
        '@playwright/mcp alone': async (call) => {
          await byTools(call)
          await call('browser_snapshot', {})
        },
      }
      for (const [way, work] of Object.entries(ways)) {
        const cost = { calls: 0, sent: 0, received: 0 }
        async function call(tool, args) {
          const answer = await mcp(tool, args)
          cost.calls++
          cost.sent += tool.length + JSON.stringify(args).length
          cost.received += answer.length
          return answer
        }
        await call('browser_navigate', { url: origin + route })
        await work(call, cost)
        const data = JSON.parse(/^\{$.*?^\}$/ms.exec(await mcp('browser_evaluate', { function: `() => ${held}` }))[0])
        assert.deepEqual(Object.fromEntries(Object.keys(values).map((key) => [key, data[key]])), values)
        const detail = `characters in ${cost.calls} calls: ${cost.sent} sent, ${cost.received} received`
        rows.push({ name: `${name}, ${way}`, value: cost.sent + cost.received, detail })
      }
    }
    return rows
  })
