import assert from 'node:assert/strict'
import { test } from 'node:test'
import matter from 'gray-matter'
import { withCorpus } from '../support/corpus.ts'

test('of 43 real skills exactly one has an error, and --fix finds nothing to change', async (t) => {
  const box = await withCorpus(t, 'skills', '.claude/skills')
  const { json } = await box.json(['validate', '--fix'])
  const errors = json.results.flatMap(({ name, findings }) =>
    findings.filter(({ severity }) => severity === 'error').map(({ message }) => `${name}: ${message}`),
  )

  assert.equal(json.results.length, 43)
  assert.deepEqual(errors, ['ha-settings: The description has 1060 characters; the most is 1024'])
  assert.equal(box.git('status', '--porcelain'), '')
  for (const { path, description } of json.results)
    assert.equal(description, matter(box.read(path), {}).data.description.trim())
})

test('none of them is taken for a secret, a TODO or an unknown dialect, and all are in the catalog', async (t) => {
  const box = await withCorpus(t, 'skills', '.claude/skills')
  const rules = new Set(
    (await box.json(['validate'])).json.results.flatMap(({ findings }) => findings.map(({ rule }) => rule)),
  )
  // The corpus holds only the SKILL.md files, so its links are dead. It has a folder for each source, a level too many.
  assert.deepEqual([...rules].sort(), [
    'body-length',
    'catalog-length',
    'dead-link',
    'dead-path',
    'description-length',
    'dollar-digit',
    'too-deep',
  ])
  assert.equal(
    (await box.json(['catalog'])).json.skills.filter(({ broken, source }) => !broken && source === 'project').length,
    43,
  )
})
