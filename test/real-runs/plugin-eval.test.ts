// The same invented cases go through the real `claude plugin eval` and through our eval, on one scripted model.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { structured } from '../support/evals.ts'
import { caseFiles, caseOf, pluginBox, TRACKER, tracker, withFields } from '../support/mocks.ts'
import { CLAUDE, launch } from '../support/sandbox.ts'

const regex = (pattern, more) => ({ type: 'regex', pattern, ...more })
const used = (tool, more) => ({ type: 'tool_used', tool, ...more })
const calls = (pattern, more) => regex(pattern, { target: 'mock_calls', ...more })
const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } })
const loadSkill = { tool: 'Skill', input: { skill: 'desk:tickets' } }
const grep = { tool: 'Grep', input: { pattern: 'ticket' } }
const ownSkill = '"skill"\\s*:\\s*"(?:[\\w-]+:)?tickets"'
const never = { min: 0, max: 0 }

/** By case: its graders, what the model does, and its settings. */
const ALIKE = {
  text: [
    {
      body: { type: 'regex', body: 'Filed' },
      'by-case': regex('filed'),
      'any-case': regex('filed', { flags: 'i', weight: 3 }),
      'one-line': regex('^Twice'),
      'only-last': regex('Early'),
      absent: regex('sorry', { match: 'not_contains', weight: 0.5 }),
      twice: regex('Twice', { match: 'count:2' }),
      trace: regex('Early', { target: 'trace' }),
      'trace-count': regex('Filed it', { target: 'trace', match: 'count:2' }),
      'trace-start': regex('slash_commands', { target: 'trace' }),
      'with-only': regex('sorry', { arm: 'with-only', weight: 9 }),
      fired: used('Skill', { input_match: ownSkill }),
    },
    [{ text: 'Early.', ...loadSkill }, 'Filed it.\nTwice. Twice. Shall I close it?'],
  ],
  written: [
    {
      made: { type: 'file_exists', path: '**/*.md' },
      'top-only': { type: 'file_exists', path: '*.md' },
      scaffolded: { type: 'file_exists', path: 'old.txt' },
      'not-made': { type: 'file_exists', path: '*.log', exists: false },
      listed: regex('^out/a.md\\nout/b.md$', { target: 'files' }),
      content: regex('Alpha', { target: { source: 'file', path: 'out/a.md' } }),
      'old-content': regex('Old', { target: { source: 'file', path: 'old.txt' } }),
      'no-file': regex('x', { match: 'not_contains', target: { source: 'file', path: 'none.txt' } }),
      'too-many': used('Write', { max: 1 }),
      'two-at-least': used('Write', { min: 2 }),
      input: used('Write', { input_match: '"content":"Beta"' }),
      unused: used('Glob', never),
      'max-alone': used('Glob', { max: 0 }),
      'by-subagent': used('Grep'),
      order: { type: 'tool_order', before: { tool: 'Write', input_match: 'Beta' }, after: 'Agent' },
      'wrong-order': { type: 'tool_order', before: 'Grep', after: 'Write' },
      'half-order': { type: 'tool_order', before: 'Write', after: 'Glob' },
    },
    [
      write('out/a.md', 'Alpha'),
      write('out/b.md', 'Beta'),
      { tool: 'Agent', input: { description: 'Look', prompt: 'CASE-helper', subagent_type: 'general-purpose' } },
      'Done.',
    ],
    { allowed_tools: ['Grep', 'Agent'] },
  ],
  judged: [
    { good: { type: 'llm', body: 'RUBRIC-MET', weight: 2 }, bad: { type: 'llm', body: 'RUBRIC-MISSED' } },
    ['The ticket is filed under number 4821.'],
  ],
  'group/mocked': [
    {
      line: calls(
        `^\\{"tool":"${TRACKER}create","input":\\{"title":"A \\\\"b\\\\"","tags":\\["x"\\],"n":"2"\\},"output":"Made A \\\\"b\\\\" \\[\\\\"x\\\\"\\] x \\.","verdict":"ok"\\}$`,
        { flags: 'm', arm: 'both' },
      ),
      failed: calls('"output":"Locked[^\\n]*","isError":true,"verdict":"tool_error"\\}', { arm: 'both' }),
      fixture: calls('"output":"Seven\\\\n"'),
      'no-fixture': calls('\\{\\{file:fixtures/8.txt\\}\\}: no such fixture'),
      nearer: calls('FROM-THE-GROUP.*FROM-THE-CASE', { flags: 's' }),
      played: calls('"output":"PLAYED"'),
      unmocked: calls('__drop', { match: 'not_contains' }),
      'full-name': used(`${TRACKER}create`),
      'short-name': used('mcp__tracker__create'),
    },
    [
      tracker('create', { title: 'A "b"', tags: ['x'], n: '2' }),
      tracker('close'),
      tracker('get', { id: 7 }),
      tracker('get', { id: 8 }),
      tracker('list'),
      tracker('count'),
      tracker('search', { words: 'printer' }),
      tracker('drop'),
      'Done.',
    ],
  ],
  standalone: [{ called: calls('mcp__wiki__read'), said: regex('sorry') }, [{ tool: 'mcp__wiki__read' }, 'Done.']],
  aborted: [{ polite: regex('sorry', { match: 'not_contains' }) }, [tracker('create', { title: 7 }), 'Done.']],
  'turn-limit': [
    { early: regex('Looking'), end: regex('Done') },
    [{ text: 'Looking.', ...grep }, grep, 'Done.'],
    { max_turns: 2 },
  ],
  'ten-turns': [{ ten: used('Grep', { min: 10, max: 10 }), end: regex('Done') }, [...Array(11).fill(grep), 'Done.']],
  fires: [{ fired: used('Skill', { input_match: ownSkill }) }, [loadSkill, 'Done.']],
  'fails-to-fire': [{ fired: used('Skill', { arm: 'both' }), end: regex('Done') }, ['Done.']],
  quiet: [{ quiet: used('Skill', { ...never, input_match: ownSkill, arm: 'both' }), end: regex('Done') }, ['Done.']],
  'not-quiet': [{ quiet: used('Skill', { ...never, arm: 'both' }), end: regex('Done') }, [loadSkill, 'Done.']],
}

const UNLIKE = {
  denied: [{ tried: used('NoSuchTool') }, [{ tool: 'NoSuchTool' }, 'Done.']],
  'no-evidence': [{ good: { type: 'llm', body: 'RUBRIC-MET' } }, ['Done.']],
  slow: [{ polite: regex('sorry', { match: 'not_contains' }) }, [new Promise(() => {})], { timeout_seconds: 3 }],
}

const CASES = { ...ALIKE, ...UNLIKE }
const nameOf = (path) => path.split('/').at(-1)

const FILES = {
  ...Object.assign({}, ...Object.entries(CASES).map(([path, [graders, , more]]) => caseFiles(path, graders, more))),
  'evals/written/case.yaml': 'schema_version: "1.1"\nname: written\ncontext: { scaffold_script: up.sh }\n',
  'evals/written/up.sh': '#!/bin/sh\necho Old > old.txt\n',
  'evals/mocks/tracker/create.md': withFields(
    { expect: { title: 'string', 'tags.0': '/^X/i', n: [1, 2] } },
    'Made {{input.title}} {{input.tags}} {{ input.tags.0 }} {{input.none}}.',
  ),
  'evals/mocks/tracker/close.md': withFields({ error: true }, 'Locked'),
  'evals/mocks/tracker/get.md': '{{file:fixtures/{input.id}.txt}}',
  'evals/mocks/tracker/fixtures/7.txt': 'Seven\n',
  'evals/mocks/tracker/list.md': 'FROM-THE-SUITE',
  'evals/group/mocks/tracker/list.md': 'FROM-THE-GROUP',
  'evals/group/mocks/tracker/count.md': 'FROM-THE-GROUP',
  'evals/group/mocked/mocks/tracker/count.md': 'FROM-THE-CASE',
  'evals/group/mocked/mocks/tracker/_server.md': withFields({ type: 'agent', tools: ['search'] }, 'PLAY-THE-TRACKER'),
  'evals/standalone/mocks/wiki/read.md': 'A page.',
}

/** Our grader passes what the other tool's judge passes, and quotes the answer that it hopes for. */
function gradeOurs({ text }) {
  const met = { verdict: 'PASS', source: '#2', quote: 'The ticket is filed under number 4821.', reason: 'It says so.' }
  const missed = { verdict: 'FAIL', reason: 'It does not.' }
  const verdicts = text.includes('RUBRIC-MISSED') ? [missed, met] : [met]
  return structured({ criteria: verdicts.map((verdict, at) => ({ id: String(at + 1), ...verdict })) })
}

function script(request) {
  const { text, tools, step } = request
  const isOurs = tools.includes('StructuredOutput')
  if (text.includes('PLAY-THE-TRACKER')) return isOurs ? structured({ kind: 'result', text: 'PLAYED' }) : 'PLAYED'
  if (text.includes('RUBRIC-') && isOurs) return gradeOurs(request)
  if (text.includes('RUBRIC-')) return text.includes('RUBRIC-MET') ? 'PASS' : 'FAIL'
  if (caseOf(request) === 'helper') return [grep, 'Looked.'][step]
  const [, [, replies]] = Object.entries(CASES).find(([path]) => nameOf(path) === caseOf(request))
  return replies[step] ?? replies.at(-1)
}

async function runTheirs(box) {
  const out = join(box.dir, 'theirs.json')
  const flags = ['--no-publish', '--trust-plugin', '--scaffold', '-j', '2', '--output-dir', join(box.dir, 'theirs')]
  const args = [CLAUDE, 'plugin', 'eval', box.plugin, ...flags, '--json', out, '--allow-tools', 'Write']
  const { stderr } = await launch(args, { cwd: box.repo, env: box.env }).done
  const { cases } = JSON.parse(box.read(out))
  assert.equal(cases.length, Object.keys(CASES).length, stderr)
  return Object.fromEntries(
    cases.map(({ name, aggregates, arms }) => {
      const graders = Object.fromEntries(arms.with[0].graders.map(({ name, passed }) => [name, passed]))
      return [name, { score: aggregates.score, graders }]
    }),
  )
}

async function runOurs(box) {
  const { json } = await box.evaluate(['--load', 'auto', '--baselines', '0', '--concurrency', '2'])
  const names = { 'RUBRIC-MET': 'good', 'RUBRIC-MISSED': 'bad' }
  return Object.fromEntries(
    json.scenarios.map(({ id, criteria, runs: [run] }) => {
      const graders = run.verdicts.map(({ passed }, at) => [names[criteria[at].text] ?? criteria[at].text, passed])
      return [id, { score: run.score, graders: Object.fromEntries(graders), detail: run.detail }]
    }),
  )
}

test('cases score as they do in claude plugin eval', async (t) => {
  const box = await pluginBox(t, FILES, script)
  const [theirs, ours] = [await runTheirs(box), await runOurs(box)]
  // These have no verdict on one side: a grader that is not scored there, and a run that is not graded there.
  delete theirs.text.graders.fired
  theirs.aborted.graders = { polite: false }

  for (const name of Object.keys(ALIKE).map(nameOf))
    await t.test(name, () => assert.deepEqual(ours[name], { ...theirs[name], detail: '' }))

  await t.test('the graders that should pass do, so that the two do not merely fail alike', () => {
    const failed = (name) => Object.keys(ours[name].graders).filter((grader) => !ours[name].graders[grader])
    assert.deepEqual(failed('mocked'), ['short-name'])
    assert.deepEqual(failed('text'), ['by-case', 'one-line', 'only-last', 'with-only'])
    const scores = ['judged', 'aborted', 'turn-limit', 'ten-turns', 'fires', 'quiet', 'not-quiet']
    assert.deepEqual(
      scores.map((name) => ours[name].score),
      [2 / 3, 0, 0.5, 0.5, 1, 1, 0.5],
    )
    assert.ok(!box.startedRealServer())
  })

  await t.test('a call that never ran, a pass with no evidence and a timeout score there, and not here', () => {
    const scores = Object.keys(UNLIKE).map((name) => [theirs[name].score, ours[name].score])
    assert.deepEqual(scores, [
      [1, 0],
      [1, 0],
      [1, null],
    ])
  })
})
