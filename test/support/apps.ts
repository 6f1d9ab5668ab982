import assert from 'node:assert/strict'
import { sandbox } from './sandbox.ts'

export const manifest = (...packages) =>
  JSON.stringify({ dependencies: Object.fromEntries(packages.map((name) => [name, '*'])) })

/** A field on one line, as in `size "Size" enum required [s=Small, m] if kind is shirt`. */
function lineOf({ key, label, type, required, options, limits, visible_if, view }) {
  const choices = options.map(({ value, label: text }) => (value === text ? value : `${value}=${text}`))
  return [
    key,
    label && `"${label}"`,
    type ?? 'untyped',
    required === null ? 'required?' : required && 'required',
    choices.length > 0 && `[${choices.join(', ')}]`,
    ...Object.entries(limits).map(([name, value]) => `${name}=${value}`),
    ...visible_if.map(({ key: other, op, values }) => `if ${other} ${op} ${values.join('|')}`.trim()),
    view && `in ${view}`,
  ]
    .filter(Boolean)
    .join(' ')
}

/** Generates all of an app's skills with no model, in one run. */
export async function readApp(t, files, args = ['--all']) {
  const box = await sandbox(t, { tool: 'skillgendev', files })
  const { json } = await box.json(['generate', ...args, '--analyzer', 'static'])
  assert.ok(json.results, JSON.stringify(json))

  function page(route) {
    const result = json.results.find((other) => other.route === route)
    assert.ok(result, `${route} is not among ${json.results.map((other) => other.route)}`)
    if (result.status !== 'written') return result
    const record = (name) => JSON.parse(box.read(box.repo, '.skillgendev/pages', result.skill, name))
    const model = record('page.json')
    return {
      ...result,
      ...model,
      lines: model.fields.map(lineOf),
      slice: record('slice.json').files.map(({ file }) => file),
    }
  }

  /** Asserts a page's fields, and that the reader has just these doubts about it. */
  function assertFields(route, lines, doubts = []) {
    const found = page(route)
    assert.deepEqual(found.lines, lines, found.lines ? undefined : `${route} is ${found.status}: ${found.problems}`)
    assert.equal(found.problems.length, doubts.length, found.problems.join('\n'))
    for (const [at, pattern] of doubts.entries()) assert.match(found.problems[at], pattern)
    assert.equal(found.incomplete, doubts.length > 0)
    return found
  }
  return { box, page, assertFields }
}

/** An app's routes, as `{ route: entry }`. */
export async function routesOf(t, files) {
  const box = await sandbox(t, { tool: 'skillgendev', files })
  const { json } = await box.json(['routes'])
  return Object.fromEntries(json.routes.map(({ route, entry }) => [route, entry]))
}

export const clicks = (list) => list.map(({ value }) => value)
