import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { splitAtHeadings } from '../../lib/chains/author/sections.ts'
import { chainBox, SKILL } from '../support/chains.ts'
import { skillText } from '../support/sandbox.ts'

const BODY = `# Release

Read [the rules](rules.md) first.

## Steps

### 1. Plan / "think"

\`\`\`sh
## Not a heading
\`\`\`

> ## Nor this

### 2. 构建

Build $ARGUMENTS, as in [the plan](#1-plan).

Ship
----

Ship it.

## Empty`

const withBody = (body) => ({ [`${SKILL}/SKILL.md`]: skillText('work', body), [`${SKILL}/rules.md`]: 'Rules.' })

test('generate --split hands all of a SKILL.md to the agent, in order, and leaves the file as it was', async (t) => {
  const saved = `\ufeff${skillText('work', BODY).replaceAll('\n', '\r\n')}`
  const box = await chainBox(t, { ...withBody(''), [`${SKILL}/SKILL.md`]: saved })
  const { code, phase_files, validation, warnings } = await box.call({
    cmd: 'generate',
    skill: 'work',
    split: true,
    level: 3,
  })
  assert.deepEqual([code, validation.errors, validation.warnings], [0, 0, 0])
  assert.deepEqual(
    phase_files.map((file) => basename(file)),
    ['01-release.md', '02-plan-think.md', '03-构建.md', '04-ship.md'],
  )
  assert.match(warnings.join('\n'), /03-构建.md: \$ARGUMENTS is filled in only.*\n.*#1-plan.* may lead to a heading/)

  const shown = []
  for (let answer = await box.begin('work'); answer.status === 'active'; answer = await box.done()) shown.push(answer)
  assert.equal(shown.map(({ content }) => content).join(''), `\n${BODY}\n`)
  assert.deepEqual(shown[0].link_folders, [join(box.repo, SKILL)])
  assert.equal(box.read(box.repo, SKILL, 'SKILL.md'), saved)
  assert.equal((await box.json(['validate', SKILL], { tool: 'skill-writer' })).json.errors, 0)
})

test('generate --split asks before it replaces a phase, and names those that it leaves out', async (t) => {
  const mine = { [`${SKILL}/phases/02-steps.md`]: 'Mine.', [`${SKILL}/phases/09-old.md`]: 'Old.' }
  const box = await chainBox(t, { ...withBody(BODY), ...mine })
  const { code, json } = await box.json(['generate', 'work', '--split'])
  assert.deepEqual([code, json.next.need, box.git('status', '--porcelain')], [3, 'overwrite', ''])
  const { nodes, warnings } = JSON.parse((await box.shell(json.next.then)).stdout)
  assert.deepEqual([nodes.step, warnings.at(-1).endsWith('not in the chain: 09-old.md.')], [3, true])
})

test('generate --split writes nothing for a text that it cannot cut', async (t) => {
  const box = await chainBox(t)
  const texts = {
    'fewer than two sections': skillText('work', '# One\n\nText.'),
    'the limit is 200': skillText('work', '## A\n\nText.\n'.repeat(201)),
    'never closed': '---\nname: work\n\n## A\n\nText.\n\n## B\n\nText.\n',
  }
  for (const [cause, text] of Object.entries(texts)) {
    box.write({ [`${SKILL}/SKILL.md`]: text })
    const { code, json } = await box.json(['generate', 'work', '--split'])
    assert.deepEqual([code, json.error.message.includes(cause)], [2, true], json.error.message)
  }
  assert.ok(!existsSync(join(box.repo, SKILL, 'phases')))
})

test('joined, the sections of any text are that text', () => {
  const line = fc.constantFrom(
    '# A',
    '## B',
    '### C',
    '##',
    '',
    'Text',
    '---',
    '===',
    '```',
    '<!--',
    '-->',
    '- ## D',
    '\u2028',
  )
  const text = fc.array(line, { maxLength: 25 }).map((lines) => ['Start.', '', ...lines].join('\n'))
  const property = fc.property(text, fc.constantFrom(undefined, 1, 2, 3), (whole, level) => {
    const sections = splitAtHeadings(whole, level)
    assert.equal(sections.map((section) => section.text).join(''), whole)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
