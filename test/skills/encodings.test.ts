import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, chainText, fileStep, SKILL, step } from '../support/chains.ts'
import { ECHO_AGENT, GRANT, sandbox, skillText } from '../support/sandbox.ts'

/** A text in which each ~ stands for these bytes. */
const withBytes = (hex) => (text) =>
  Buffer.from(text.replaceAll('~', Buffer.from(hex, 'hex').toString('latin1')), 'latin1')

const NOT_UNICODE = {
  GBK: withBytes('c4e3bac3'),
  CP1251: withBytes('cff0e8e2e5f2'),
  'UTF-8 with a BOM and stray bytes': (text) => Buffer.concat([Buffer.from('\ufeff'), withBytes('e9')(text)]),
}

const NOT_TEXT = {
  'UTF-16 with no BOM': (text) => Buffer.from(text, 'utf16le'),
  'binary data with no zero': withBytes('89504e471a02ff'),
}

const SCENARIO = '# Scenario: A\n## Task Prompt\nSay ~.\n## Acceptance Criteria\n1. Says it\n'

function assertNames(output, file) {
  const line = output
    .split('\n')
    .find((one) => one.includes(file) && /not (Unicode|text|a readable text|valid UTF-8)/.test(one))
  assert.ok(line, `${file} is named in: ${output}`)
  assert.match(output, /save it as UTF-8/i)
}

const outputOf = ({ stdout, stderr }) => stdout + stderr

for (const [form, save] of Object.entries({ ...NOT_UNICODE, ...NOT_TEXT })) {
  const isText = form in NOT_UNICODE

  test(`every command that reads a SKILL.md in ${form} names it, and none rewrites it`, async (t) => {
    const content = save(skillText('work', 'Say ~.'))
    const box = await sandbox(t, { files: { [`${SKILL}/SKILL.md`]: content, [`${SKILL}/evals/a.md`]: SCENARIO } })
    box.configure(`{ plugins: [${ECHO_AGENT}] }`)
    const commands = [
      ['validate', '--fix'],
      ['show', 'work'],
      ['run', 'work'],
      ['package', 'work'],
      ['eval', 'work', ...GRANT],
      ['test', '--scope', 'a', '--skill', SKILL, ...GRANT, 'Go.'],
    ]
    for (const args of commands) {
      const result = await box.run(args)
      assertNames(outputOf(result), 'work/SKILL.md')
      if (!isText) assert.notEqual(result.code, 0, args[0])
    }
    assertNames(outputOf(await box.run(['catalog'])), 'work/SKILL.md')
    assert.deepEqual(readFileSync(join(box.repo, SKILL, 'SKILL.md')), content)
  })

  test(`a bundled file or a scenario in ${form} is named`, async (t) => {
    const files = {
      [`${SKILL}/SKILL.md`]: skillText('work', 'Read [it](notes.md).'),
      [`${SKILL}/notes.md`]: save('Say ~.'),
      [`${SKILL}/evals/a.md`]: save(SCENARIO),
    }
    const box = await sandbox(t, { files })
    const validated = await box.run(['validate', '--target', 'spec'])
    assertNames(validated.stdout, 'notes.md')
    assert.equal(validated.code, 0)
    assertNames(outputOf(await box.run(['show', 'work', 'notes.md'])), 'notes.md')
    assertNames(outputOf(await box.run(['eval', 'work', ...GRANT])), 'evals/a.md')
  })

  test(`a chain or a step's file in ${form} is named`, async (t) => {
    const box = await chainBox(t, {
      ...chainFile('main', { S1: fileStep(null, '@phases/a.md') }),
      [`${SKILL}/phases/a.md`]: save('Say ~.'),
      [`${SKILL}/chains/other.json`]: save(chainText('other', { S1: step(null, 'Say ~.') })),
    })
    for (const [chain, file] of Object.entries({ main: 'phases/a.md', other: 'other.json' })) {
      const result = await box.run(['start', chain])
      assertNames(outputOf(result), file)
      assert.equal(result.code === 0, isText)
      assertNames(outputOf(await box.run(['validate'])), file)
    }
  })
}

test('a config that is not text is refused, and named once', async (t) => {
  const box = await sandbox(t, { files: { '.skillrc.json': Buffer.from('{}', 'utf16le') } })
  const { code, stderr } = await box.run(['catalog'])
  assertNames(stderr, '.skillrc.json')
  assert.deepEqual([code, stderr.match(/\.skillrc\.json/g).length], [2, 1])
})
