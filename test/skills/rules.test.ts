import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { RULES } from '../../lib/skills/check/rules.ts'
import { frontmatterSchema } from '../../lib/skills/read/frontmatter-schema.ts'
import { KEYS } from '../../lib/skills/read/keys.ts'
import { PROJECT } from '../support/sandbox.ts'
import { check, described, fakeKey, withKeys } from '../support/skills.ts'

const body = (text) => withKeys('', text)
const named = (name) => [withKeys('', 'Body.', name), { folder: name }]

const EVERY_DIALECT = `license: MIT
compatibility: Needs git
metadata: { team: docs, openclaw: { emoji: x, requires: { bins: [git] }, install: [{ id: b, kind: brew, formula: git }] } }
allowed_tools: [read, exec]
whenToUse: When asked
command-arg-placeholder: <file>
arguments: file mode
disable_model_invocation: off
user-invocable: Yes
disallowed-tools: Bash, Write
model: inherit
effort: xhigh
context: inline
agent: Explore
background: false
paths: "*.{ts,js}, docs/**"
hooks: { Stop: [] }
shell: bash
requires: { bins: [git], any_bins: [rg, grep], env: [TOKEN], config: [a.b], os: [macos] }
platforms: [linux, darwin]
always: false
primary_env: TOKEN
aliases: [n]
install: [{ kind: uv, package: x, bins: [x], label: X, os: [linux] }, { kind: download, url: "https://x.test" }]
command-dispatch: tool
command_tool: exec
command-arg-mode: raw
command-arg-options: [on, off]
command-prompt-template: Do $ARGUMENTS
status: active
skill_key: k
authored-by: auto
rationale: Because
version: 1.2.3
author: Docs team`

test('every field of every dialect is known and read, under its other spellings too', async (t) => {
  const { skill, summary } = await check(t, withKeys(EVERY_DIALECT))
  const {
    whenToUse,
    argumentHint,
    allowedTools,
    disallowedTools,
    paths,
    userInvocable,
    disableModelInvocation,
    primaryEnv,
    requires,
  } = skill.fields

  assert.deepEqual(summary, [])
  assert.deepEqual(
    [whenToUse, argumentHint, userInvocable, disableModelInvocation, primaryEnv],
    ['When asked', '<file>', true, false, 'TOKEN'],
  )
  assert.deepEqual(
    [allowedTools, disallowedTools, paths],
    [
      ['read', 'exec'],
      ['Bash', 'Write'],
      ['*.{ts,js}', 'docs/**'],
    ],
  )
  assert.deepEqual(requires, {
    bins: ['git'],
    anyBins: ['rg', 'grep'],
    env: ['TOKEN'],
    config: ['a.b'],
    os: ['linux', 'darwin'],
  })
  assert.deepEqual(
    Object.keys(frontmatterSchema.properties),
    KEYS.map(({ key }) => key),
  )
})

/** What is written, where, the findings that it must give and no others, and words of the first. */
const CASES = [
  ['No frontmatter.', {}, ['error frontmatter-missing']],
  ['', {}, ['error frontmatter-missing']],
  ['---\nname: notes\ndescription: x\n', {}, ['error frontmatter-missing'], /never closed/],
  [withKeys('----'), {}, ['error frontmatter-missing'], /stops at "----", since that line starts with ---/],
  [`---${' '.repeat(300)}js\n{}\n---\n`, {}, ['error frontmatter-missing'], /opens with "---js"/],
  [withKeys('\n'.repeat(60_000)), {}, []],
  [withKeys(`license: ${'x'.repeat(70_000)}`), {}, ['error too-large']],
  ['---\n  name: notes\n  description: Indented.\n---\n', {}, []],
  [withKeys('', 'Split it at \0.'), {}, []],
  ['---\n- a list\n---\n', {}, ['error yaml-invalid']],
  ['---\n---\n', {}, ['error name-missing', 'error description-missing']],
  [described('""'), {}, ['error description-missing']],
  [withKeys('description: Again.'), {}, ['error duplicate-key'], /first on line 3/],
  [described('x'.repeat(1025)), {}, ['error description-length'], /1025 characters/],
  [withKeys('', 'Body.', 'other'), {}, ['error name-folder']],
  [...named('My_Notes'), ['error name-format'], /"my-notes"/],
  [...named('a--b'), ['error name-format']],
  [...named('a'.repeat(65)), ['error name-format']],
  [withKeys(''), { file: 'skill.md' }, ['warning file-name']],
  [withKeys('alowed-tools: Read'), {}, ['warning unknown-key'], /Did you mean "allowed-tools"/],
  [withKeys('user-invocable: perhaps'), {}, ['warning field-type'], /true or false/],
  [withKeys('requires: { bin: [git] }'), {}, ['warning field-type'], /Did you mean "bins"/],
  [withKeys('install: [{ kind: brew }]'), {}, ['warning field-type'], /formula" is missing/],
  [withKeys('when_to_use: a\nwhenToUse: b'), {}, ['warning field-conflict']],
  [withKeys('command-dispatch: tool'), {}, ['warning field-conflict']],
  [body('Line.\n'.repeat(500)), {}, []],
  [body('Line.\n'.repeat(501)), {}, ['warning body-length']],
  [described('word '.repeat(120)), {}, ['warning catalog-length']],
  [
    body('See [the rules](references/rules.md#top).'),
    { files: { 'references/rule.md': '' } },
    ['warning dead-link', 'warning unmentioned-file'],
    /"references\/rule\.md"/,
  ],
  [
    body(
      '[a](my%20file.md) [b](<my file.md>) [c](https://x.test/a.md) [d](#top) [e](url) `[f](no.md)`\n```\n[g](no.md)\n```',
    ),
    { files: { 'my file.md': '' } },
    [],
  ],
  [
    body('Read references/a.md.'),
    { files: { 'references/a.md': '[b](b.md) [c](c.md)', 'references/b.md': '' } },
    ['warning dead-link'],
    /c\.md/,
  ],
  [
    body('Run scripts/a.py, with fonts from assets/fonts/.'),
    {
      files: { 'scripts/a.py': 'import tools', 'scripts/tools.py': '', 'assets/fonts/x.ttf': '\0', 'LICENSE.txt': '' },
    },
    [],
  ],
  [
    body('Run scripts/a.sh.'),
    { files: { 'scripts/a.sh': '', 'scripts/b.sh': '# usage: b.sh' } },
    ['warning unmentioned-file'],
  ],
  [body('Flag items over $1.50'), {}, ['warning dollar-digit']],
  [body('Flag items over \\$1.50 or $12M'), {}, []],
  [withKeys('argument-hint: <a> <b>', 'Compare $0 with $1.'), {}, []],
  [withKeys('argument-hint: <a>', "Run awk '{print $1}' on $0."), {}, ['warning dollar-digit']],
  [body('TODO: write this\n\n- TODO finish\n\n[TODO describe]'), {}, ['warning todo', 'warning todo', 'warning todo']],
  [body('Keep a TODO list. Never write "TODO: later" or `TODO: x`.'), {}, []],
  [body(`Use ${fakeKey('ghp_', 36)}`), {}, ['warning secret'], /a GitHub token/],
  [body('Run run.sh'), { files: { 'run.sh': `API_KEY="${fakeKey('', 32)}"` } }, ['warning secret']],
  [
    body(
      `API_KEY=your-key-goes-right-here token: process.env.SOME_LONG_NAME sk-ant-${'x'.repeat(30)}\n${fakeKey('ghp_', 36)} not-a-secret`,
    ),
    {},
    [],
  ],

  [body('token = base64.urlsafe_b64encode(os.urandom(32))\nBearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...'), {}, []],
  [
    body(`const apiKey: string = "${fakeKey('', 24)}"\nDB_PASS  = ${fakeKey('', 24)}`),
    {},
    ['warning secret', 'warning secret'],
  ],
  [
    body('Search `./fonts`, then: from core.shapes import box'),
    { files: { 'fonts/a.ttf': '\0', 'core/shapes.py': '' } },
    [],
  ],
  [withKeys('requires: { os: linuz }'), {}, ['warning field-type'], /"linux"/],

  [...named('claude-notes'), []],
  [
    withKeys('', 'Body.', 'claude-notes'),
    { folder: 'claude-notes', target: 'claude-upload' },
    ['error host-value'],
    /"claude"/,
  ],
  [described('Fills a <Table> in.'), {}, []],
  [described('Fills a <Table> in.'), { target: 'claude-upload' }, ['error host-value'], /<Table>/],
  [described('Turns a -> b.'), { target: 'claude-upload' }, ['warning host-syntax']],
  [withKeys(''), { files: { 'inner/SKILL.md': withKeys('') } }, ['warning nested-skill']],
  [withKeys(''), { files: { 'inner/SKILL.md': withKeys('') }, target: 'claude-upload' }, ['error nested-skill']],
  [withKeys('context: fork'), { target: 'claude-upload' }, ['error host-key']],
  [withKeys('colour: red'), { target: 'spec' }, ['error unknown-key']],
  [
    withKeys('allowed-tools: [Read]\nmetadata: { version: 1 }'),
    { target: 'spec' },
    ['error host-value', 'error host-value'],
  ],
  [withKeys('allowed-tools: Read Grep\nmetadata: { version: "1" }'), { target: 'spec' }, []],
  [withKeys('whenToUse: x\nversion: 1'), { target: 'claude-code' }, ['warning host-key'], /Spell it "when_to_use"/],
  [withKeys('effort: none\nshell: zsh'), { target: 'claude-code' }, ['error field-type', 'error host-value']],
  [withKeys(`when_to_use: ${'x'.repeat(1530)}`), { target: 'claude-code' }, ['error host-limit']],
  [described('"Sorts --- then files"'), { target: 'claude-code' }, ['warning host-syntax']],
  [described('>-\n  Sorts receipts.'), { target: 'hope' }, ['warning host-syntax']],
  [described('Sorts\n  receipts.'), { target: 'hope' }, ['warning host-syntax'], /only its first line/],
  [withKeys('status: active # for now'), { target: 'hope' }, ['warning host-syntax'], /comment/],
  [withKeys('allowed-tools: Read Grep'), { target: 'hope' }, ['error host-value'], /denies every tool/],
  [withKeys('aliases:\n- n\nrequires:\n    bins: [git]'), { target: 'hope' }, ['error host-value', 'error host-value']],
  [
    withKeys('when_to_use: >\n  Asked.\nallowed-tools: [read]\naliases:\n  - n\nrequires:\n  bins: [git]'),
    { target: 'hope' },
    [],
  ],
  [body('x'.repeat(300_000)), { target: 'hope' }, ['error host-limit']],
  [
    withKeys(''),
    { target: 'codex', files: { 'agents/openai.yaml': 'policy: { allow_implicit_invocation: sometimes }' } },
    ['error host-value'],
  ],
  [withKeys('requires: { bins: [git] }'), { target: 'openclaw' }, ['warning host-key'], /metadata\.openclaw/],
  [
    withKeys('metadata:\n  openclaw:\n    os: [beos]'),
    { target: 'openclaw' },
    ['error field-type', 'warning host-syntax'],
  ],
]

for (const [content, options, expected, words] of CASES) {
  const input = JSON.stringify(content.replace(/^---\nname: notes\n(description: Takes notes.\n)?/, '').slice(0, 50))
  test(`${input}${options.target ? ` for ${options.target}` : ''} gives ${expected.join(', ') || 'no finding'}`, async (t) => {
    const { summary, findings } = await check(t, content, options)
    assert.deepEqual(summary, expected)
    if (words) assert.match(`${findings[0].message} ${findings[0].hint}`, words)
  })
}

test('a finding never repeats a secret, and gives its line', async (t) => {
  const key = fakeKey('sk-ant-', 40)
  const { findings } = await check(t, body(`First.\nSecond ${key}`))
  assert.equal(findings[0].line, 7)
  assert.ok(!JSON.stringify(findings).includes(key.slice(10)))
})

test('the manual lists every rule', () => {
  const listed = [
    ...readFileSync(join(PROJECT, 'docs/reference/rules.md'), 'utf8').matchAll(/^\| `([\w-]+)` \|/gm),
  ].map((row) => row[1])
  assert.deepEqual(
    Object.keys(RULES).filter((id) => !listed.includes(id)),
    [],
  )
})
