import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { relative } from 'node:path'
import { test } from 'node:test'
import { GRANT, sandbox, skillText } from '../support/sandbox.ts'
import { check, withKeys } from '../support/skills.ts'

const rulesByPath = (box, { results }) =>
  Object.fromEntries(
    results.map(({ path, findings }) => [relative(box.repo, path), findings.map(({ rule }) => rule).join()]),
  )

const PLACES = {
  '.claude/skills/good/SKILL.md': '',
  '.claude/skills/flat.md': 'misplaced',
  '.claude/skills/plural/SKILLS.md': 'misplaced',
  '.claude/skills/notepad/SKILL.md.txt': 'misplaced',
  '.claude/skills/readme/README.md': 'misplaced',
  '.claude/skill/singular/SKILL.md': 'misplaced',
  '.claude/shallow/SKILL.md': 'misplaced',
  '.claude/skills/group/deep/SKILL.md': 'too-deep',
  'kit/.claude-plugin/skills/inner/SKILL.md': 'misplaced',
  'kit/skills/outer/SKILL.md': '',
}
const nameOf = (path) => /([a-z]+)(?:\/[A-Z][^/]*|\.md)$/.exec(path)[1]

test('validate faults the place of exactly those skills that Claude Code does not load', async (t) => {
  const skills = Object.keys(PLACES).map((path) => [path, skillText(nameOf(path))])
  const others = {
    'kit/.claude-plugin/plugin.json': '{ "name": "kit" }',
    '.claude/skills/README.md': '# Our skills',
    'docs/skills/good.md': skillText('good'),
    '.claude/skills/shared/reviewer.md': skillText('reviewer'),
    'docs/skills.md': '---\ntitle: Skills\ndescription: A page of the manual.\n---\n',
  }
  const box = await sandbox(t, { files: { ...Object.fromEntries(skills), ...others } })
  const { code, json } = await box.json(['validate'])
  assert.deepEqual([code, rulesByPath(box, json)], [1, PLACES])

  const { stdout } = await box.shell('claude -p Hello --plugin-dir kit --output-format stream-json --verbose')
  const loaded = JSON.parse(stdout.split('\n')[0]).skills.map((name) => name.replace('kit:', ''))
  for (const [path, rule] of Object.entries(PLACES)) assert.equal(loaded.includes(nameOf(path)), rule === '', path)
})

test('two skills of one name are reported, unless each is for another host or in another plugin', async (t) => {
  const apart = ['.claude/skills', '.agents/skills', 'plugins/a/skills', 'kit/skills']
  const files = [...apart, 'skills/team', 'skills/old'].map((dir) => [`${dir}/notes/SKILL.md`, skillText('notes')])
  const box = await sandbox(t, { files: { ...Object.fromEntries(files), 'kit/.claude-plugin/plugin.json': '{}' } })
  const { results } = (await box.json(['validate'])).json
  assert.deepEqual(
    results.flatMap(({ findings }) =>
      findings.map(({ rule, line, message }) => `${line} ${rule} ${message.split(' ')[0]}`),
    ),
    ['2 duplicate-name skills/team/notes/SKILL.md', '2 duplicate-name skills/old/notes/SKILL.md'],
  )
})

/** Each touches a file of its own name, if Claude Code runs it. */
const EXAMPLES = {
  fenced: '```\nState: !`touch fenced`\n```',
  tildes: '~~~md\n!`touch tildes`\n~~~',
  spanned: 'Write `` !`touch spanned` `` there.',
  comment: '<!--\n!`touch comment`\n-->',
  nested: '````md\n```!\ntouch nested\n```\n````',
  indented: 'As in:\n\n    !`touch indented`',
  spaced: '```\nState: ! `touch spaced`\n```',
  glued: '```js\nconst greeting = `Hello!`; `touch glued`\n```',
  single: 'Write `x !`touch single` there.',
}

test('command-in-example finds exactly the examples that Claude Code runs', async (t) => {
  const box = await sandbox(t, {
    script: ['Done.'],
    files: { '.claude/skills/notes/SKILL.md': withKeys('allowed-tools: Bash', Object.values(EXAMPLES).join('\n\n')) },
  })
  await box.shell(`claude -p /notes ${GRANT.join(' ')}`)
  const ran = readdirSync(box.repo).filter((name) => name in EXAMPLES)
  assert.ok(ran.length > 3)
  for (const [name, text] of Object.entries(EXAMPLES))
    assert.deepEqual(
      (await check(t, withKeys('', text))).summary,
      ran.includes(name) ? ['warning command-in-example'] : [],
      name,
    )
})

test('a command that is meant to run is no finding', async (t) => {
  const text = '- Branch: !`git branch`\n  - Log: !`git log`\n    - Deep: !`ls`\n\n```!\ngit status\n```\n```!\nls\n```'
  assert.deepEqual((await check(t, withKeys('', text), { target: 'claude-code' })).summary, [])
})

test('the upload takes at most 200 files, and no unusual character in a path', async (t) => {
  const summaryOf = async (names) => {
    const files = Object.fromEntries(names.map((name) => [`files/${name}`, '']))
    return (await check(t, withKeys('', 'See files/.'), { files, target: 'claude-upload' })).summary
  }
  const many = (count) => Array.from({ length: count }, (_, at) => `a_${at}-b.txt`)
  assert.deepEqual([await summaryOf(many(199)), await summaryOf(many(200))], [[], ['error host-limit']])
  assert.deepEqual(await summaryOf(['[id].tsx', 'my notes.md']), ['error host-value', 'warning host-syntax'])
})
