import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { listOf, shape, text } from '../../hooks/shapes.ts'
import { defineFormat } from '../../lib/core/store/format.ts'
import { readRecord } from '../../lib/core/store/records.ts'
import { PROJECT, scratchDir } from '../support/sandbox.ts'
import { storedBox } from '../support/stored.ts'

const noteSchema = {
  $id: 'note.json',
  ...shape({ format_version: { const: 3 }, authors: listOf(shape({ name: text })) }),
}
const noteFormat = defineFormat(noteSchema, [
  ({ by, ...rest }) => ({ ...rest, author: by }),
  ({ author, ...rest }) => ({ ...rest, authors: [{ name: author }] }),
])

function saved(t, record) {
  const file = join(scratchDir(t), 'note.json')
  writeFileSync(file, JSON.stringify(record))
  return file
}

test('a record of any earlier version is upgraded as it is read, and its file is left alone', (t) => {
  for (const record of [
    { format_version: 1, by: 'A', extra: 1 },
    { format_version: 2, author: 'A', extra: 1 },
    { format_version: 3, authors: [{ name: 'A' }], extra: 1 },
  ]) {
    const file = saved(t, record)
    assert.deepEqual(readRecord(file, noteFormat), { format_version: 3, authors: [{ name: 'A' }], extra: 1 })
    assert.equal(readFileSync(file, 'utf8'), JSON.stringify(record))
  }
})

test('a format cannot raise its version without an upgrade', () => {
  assert.throws(() => defineFormat(noteSchema, [(record) => record]), /needs an upgrade/)
})

test('a newer or a damaged record is refused, with no hint to delete it', (t) => {
  for (const [record, code] of [
    [{ format_version: 4 }, 'store.newer'],
    [{ format_version: 0 }, 'store.damaged'],
    [{ format_version: 1.5 }, 'store.damaged'],
    [{ format_version: 1, by: 7 }, 'store.damaged'],
    [[], 'store.damaged'],
  ]) {
    assert.throws(
      () => readRecord(saved(t, record), noteFormat),
      (error) => error.code === code && !/delete|remove/i.test(error.hint),
    )
  }
})

test('the shipped schemas of output and of stored files allow new fields at every depth', () => {
  const dir = join(PROJECT, 'dist/schemas')
  const growing = readdirSync(dir, { recursive: true })
    .filter((file) => file.endsWith('.json'))
    .map((file) => [file, readFileSync(join(dir, file), 'utf8')])
    .filter(([file, schema]) => file.includes('/') || JSON.parse(schema).properties?.format_version)
  assert.ok(growing.length > 50)
  assert.deepEqual(
    growing.filter(([, schema]) => schema.includes('"additionalProperties": false')).map(([file]) => file),
    [],
  )
})

/** Adds a field to every stored record of a sandbox, and to the objects in its lists, as a later release might. */
function addField(box) {
  const files = readdirSync(box.dir, { recursive: true }).filter((file) => file.endsWith('.json'))
  const records = files.map((file) => [join(box.dir, file), JSON.parse(box.read(box.dir, file))])
  const stored = records.filter(([, record]) => record.format_version)
  assert.ok(stored.length > 0)
  for (const [file, record] of stored) {
    const items = Object.values(record).filter(Array.isArray).flat()
    for (const object of [record, ...items.filter((item) => item?.constructor === Object)]) object.added_later = 'kept'
    writeFileSync(file, JSON.stringify(record))
  }
}

const withoutAddedField = (stdout) => JSON.parse(stdout, (key, value) => (key === 'added_later' ? undefined : value))

const READERS = [
  ['scope', 'skill-writer', ['scopes'], ({ scopes, problems }) => [scopes.length, problems], [1, []]],
  ['evals', 'skill-writer', ['eval', './notes', '--resume'], ({ summary }) => summary.verdict, 'Ready'],
  ['triggers', 'skill-writer', ['trigger', './notes', '--resume'], ({ recall }) => recall.rate, 0.25],
  ['triggers', 'skill-writer', ['improve', './notes', '--resume'], ({ rounds }) => rounds.at(-1).score, 1],
  ['init', 'skill-writer', ['init'], ({ edited }) => edited, []],
  ['chain', 'chain-loader', ['status'], ({ current_node }) => current_node, 'R2'],
  ['pages', 'skillgendev', ['questions', '--all'], ({ questions }) => questions[0].answer, 'no'],
]

test('stored work to which a later release added a field opens as before', async (t) => {
  for (const [sample, tool, args, pick, expected] of READERS) {
    const box = await storedBox(t, sample, { tool })
    addField(box)
    const { stdout } = await box.run([...args, '--json'])
    assert.equal(JSON.parse(stdout).error, undefined, args[0])
    assert.deepEqual([pick(withoutAddedField(stdout)), box.model.requests.length], [expected, 0], args[0])
  }
})

test('a record that is written again keeps the field that a later release added', async (t) => {
  const chain = await storedBox(t, 'chain', { tool: 'chain-loader' })
  addField(chain)
  assert.equal((await chain.json(['done'])).json.visit, 6)
  const session = JSON.parse(chain.read(chain.repo, '.skillwright/chains/main-36115bb7/session.json'))
  assert.equal(session.added_later, 'kept')

  const scope = await storedBox(t, 'scope')
  scope.git('worktree', 'add', '-b', 'skill-writer/note', scope.scope('note', 'worktree'))
  addField(scope)
  assert.equal((await scope.json(['ask', '--scope', 'note', 'Why?'])).code, 0)
  assert.equal(JSON.parse(scope.read(scope.scope('note', 'scope.json'))).added_later, 'kept')
})
