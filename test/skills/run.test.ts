import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { expand } from '../../lib/skills/invoke/arguments.ts'
import { claude } from '../../plugins/agents/claude/descriptor.ts'
import { bash, sandbox } from '../support/sandbox.ts'
import { withKeys } from '../support/skills.ts'

const withSkill = (t, keys, body, { files, ...options } = {}) =>
  sandbox(t, {
    ...options,
    files: { '.claude/skills/take-notes/SKILL.md': withKeys(keys, body, 'take-notes'), ...files },
  })
/** A prompt that starts by naming the skill's folder. */
const inFolder = (box, text) =>
  `The folder of the skill "take-notes" is ${box.repo}/.claude/skills/take-notes; its relative paths start there.\n\n${text}`
const usable = ({ tools }) => tools.filter((tool) => !tool.includes('Placeholder')).sort()

test('an inline skill prints its prompt, by name, slash command or alias, and calls no model', async (t) => {
  const box = await withSkill(t, 'aliases: [jot]\ndisable-model-invocation: true', 'Note $ARGUMENTS. !`touch ran`')
  for (const name of ['take-notes', '/Take_Notes', 'jot', '.claude/skills/take-notes']) {
    assert.equal(
      (await box.run(['run', name, 'a', '--', '--b $&'])).stdout,
      inFolder(box, 'Note a --b $&. !`touch ran`\n'),
    )
  }
  assert.equal(box.model.requests.length, 0)
  assert.ok(!existsSync(join(box.repo, 'ran')))
})

test('placeholders are filled in one pass, and arguments that none took are appended', () => {
  const fill = (template, args) => expand(template, args, ['file'], { skill: '/s', project: '/p' })
  assert.equal(fill('$0|$ARGUMENTS[1]|$file|$ARGUMENTS', ['$1', '$ARGUMENTS']), '$1|$ARGUMENTS|$1|$1 $ARGUMENTS')
  assert.equal(fill('$1.50 \\$0 $5 $HOME $filed', ['a', 'b']), '$1.50 $0 $5 $HOME $filed\n\nARGUMENTS: a b')
  assert.equal(
    fill(`{baseDir} $\{CLAUDE_SKILL_DIR} $\{CLAUDE_PROJECT_DIR} $\{OTHER} [$ARGUMENTS]`, []),
    `/s /s /p $\{OTHER} []`,
  )
})

test('a template takes the place of the body, and fixed choices are checked', async (t) => {
  const box = await withSkill(t, 'command-prompt-template: Write a $ARGUMENTS note\ncommand-arg-options: [short, long]')
  assert.equal((await box.json(['run', 'take-notes', 'short'])).json.prompt, inFolder(box, 'Write a short note'))
  const { code, json } = await box.json(['run', 'take-notes', 'shrot'])
  assert.deepEqual([code, json.error.hint], [2, 'Did you mean "short"?'])
})

test('tool dispatch returns the call and does not make it', async (t) => {
  const box = await withSkill(t, 'command-dispatch: tool\ncommand-tool: exec\ncommand-arg-mode: raw')
  assert.deepEqual((await box.json(['run', 'take-notes', 'touch', 'ran'])).json.tool_call, {
    tool: 'exec',
    input: { command: 'touch ran' },
  })
  assert.ok(!existsSync(join(box.repo, 'ran')))
})

test('unmet prerequisites give need requirements, with an install command that is not run', async (t) => {
  const box = await withSkill(
    t,
    'requires: { bins: [absent-tool], env: [TOKEN] }\ninstall: [{ kind: uv, package: absent-tool }]',
  )
  const { code, json } = await box.json(['run', 'take-notes', "it's"])
  assert.deepEqual([code, json.next.need, json.next.run], [3, 'requirements', 'uv tool install absent-tool'])
  assert.match(json.next.reason, /absent-tool on PATH.*TOKEN/)

  box.write({ 'bin/absent-tool': '#!/bin/sh\n' })
  const { stdout } = await box.shell(json.next.then, { env: { TOKEN: 'x', PATH: `${box.repo}/bin:${box.env.PATH}` } })
  assert.equal(JSON.parse(stdout).prompt, inFolder(box, "The body.\n\nARGUMENTS: it's"))
})

const REFUSED = [
  ['user-invocable: false', /user-invocable: false/],
  ['status: archived', /status: archived/],
  ['context: fork\nallowed-tools: [Read', /is broken: line \d/],
  ['context: fork\nallowed-tools: [read, mac_control]', /"mac_control" has no counterpart/],
  ['context: fork\neffort: huge', /effort "huge" has no counterpart/],
]

test('a skill that may not or cannot run exits 2 before any model call', async (t) => {
  const box = await withSkill(t, '')
  for (const [keys, cause] of REFUSED) {
    box.write({ '.claude/skills/take-notes/SKILL.md': withKeys(keys, 'Body.', 'take-notes') })
    const { code, json } = await box.json(['run', 'take-notes'])
    assert.equal(code, 2)
    assert.match(json.error.message, cause)
  }
  assert.equal(box.model.requests.length, 0)
})

test('a forked skill runs with its tools, agent, effort and key, and returns only the summary', async (t) => {
  const keys =
    'context: fork\nallowed-tools: [read, exec, notes_search]\nagent: scribe\neffort: none\nprimaryEnv: NOTES_KEY\nrequires: { env: [NOTES_KEY] }'
  const files = {
    '.claude/agents/scribe.md': '---\nname: scribe\ndescription: Writes.\n---\nYOU-ARE-THE-SCRIBE',
    '.skillrc': 'skills: { apiKeys: { take-notes: stored-key }, toolNames: { notes_search: Grep } }',
  }
  const script = [{ text: 'Noisy work.', ...bash('printenv NOTES_KEY') }, 'The summary.']
  const box = await withSkill(t, keys, 'Look into $ARGUMENTS.', { script, files })

  assert.deepEqual(await box.run(['run', 'take-notes', 'caching']), { code: 0, stdout: 'The summary.\n', stderr: '' })
  const [first, second] = box.model.requests
  assert.deepEqual(usable(first), ['Bash', 'Grep', 'Read'])
  assert.match(first.text, /YOU-ARE-THE-SCRIBE.*Look into caching\./s)
  assert.equal(first.text.split(inFolder(box, 'Look into caching.')).length, 2, 'the folder is named once')
  assert.equal(first.body.output_config.effort, 'low')
  assert.match(second.text, /stored-key/)
})

test('a pattern limits a fork even where the config grants more, and an empty list gives no tools', async (t) => {
  const script = [bash('git tag allowed'), bash('touch forbidden'), 'Done.']
  const files = { '.skillrc': 'claude: { permissionMode: acceptEdits, allowedTools: [Bash] }' }
  const box = await withSkill(t, 'context: fork\nallowed-tools: Bash(git tag:*) Read', 'Go.', { script, files })

  assert.match((await box.json(['run', 'take-notes'])).stderr, /denied: Bash touch forbidden/)
  assert.equal(box.git('tag'), 'allowed')
  assert.ok(!existsSync(join(box.repo, 'forbidden')))
  box.write({ '.claude/skills/take-notes/SKILL.md': withKeys('context: fork\nallowed-tools: []', 'Go.', 'take-notes') })
  await box.json(['run', 'take-notes'])
  assert.deepEqual(usable(box.model.requests.at(-1)), [])
})

test('a fork with no limit does not skip permissions, and an unknown agent or a usage limit is reported', async (t) => {
  let script = [bash('touch made'), 'Done.']
  const box = await withSkill(t, 'context: fork', 'Go.', { script: ({ step }) => script[step] })
  assert.match((await box.json(['run', 'take-notes'])).stderr, /denied/)
  await box.json(['run', 'take-notes', '--allowed-tools', 'Bash'])
  assert.ok(existsSync(join(box.repo, 'made')))

  script = [{ status: 429 }]
  assert.equal((await box.json(['run', 'take-notes'])).json.next.need, 'limit')
  box.write({ '.claude/skills/take-notes/SKILL.md': withKeys('context: fork\nagent: nobody', 'Go.', 'take-notes') })
  assert.match((await box.json(['run', 'take-notes'])).json.error.message, /no agent "nobody"/)
})

test('the real CLI has every tool that the table maps to', async (t) => {
  const box = await sandbox(t)
  const tools = Object.keys(claude.tools)
  const { stdout } = await box.shell(`echo hi | claude --print --verbose --output-format stream-json --tools ${tools}`)
  // That one exists only when somebody is there to answer.
  assert.deepEqual(
    tools.filter((tool) => !JSON.parse(stdout.split('\n')[0]).tools.includes(tool)),
    ['AskUserQuestion'],
  )
})
