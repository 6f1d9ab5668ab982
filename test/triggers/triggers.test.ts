import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { useStandIn } from '../support/evals.ts'
import { queriesOf, wordBox } from '../support/runs.ts'
import { bash, GRANT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'

const load = (skill) => ({ tool: 'Skill', input: { skill } })
const isControl = (text) => text.includes('the skill "notes"')

async function triggerBox(t, queries, script, files = {}) {
  const skill = {
    'notes/SKILL.md': skillText('notes', 'THE-BODY', 'THE-NEW-WORDS'),
    'notes/evals/trigger-queries.json': queries,
  }
  const box = await sandbox(t, {
    script,
    files: { ...(queries ? skill : { 'notes/SKILL.md': skill['notes/SKILL.md'] }), ...files },
  })
  return Object.assign(box, {
    measure: (command, ...flags) => box.json([command, './notes', '--runs', '1', ...GRANT, ...flags]),
  })
}

test('trigger counts a load within its turns, stops there, names the rival, and keeps errors out of every rate', async (t) => {
  const plays = {
    'Q-AT-ONCE': [load('notes')],
    'Q-LATER': [bash('ls notes'), load('rival'), load('notes')],
    'Q-TOO-LATE': [bash('ls'), bash('ls'), bash('ls'), load('notes')],
    'Q-RIVAL': [load('rival'), 'Done.'],
    'Q-ERROR': [{ status: 400 }],
    'Q-NO': ['Done.'],
    'Q-WRONGLY': [load('notes')],
  }
  const names = Object.keys(plays)
  const script = ({ text, step }) =>
    isControl(text) ? load('notes') : (plays[names.find((name) => text.includes(name))][step] ?? 'Went on.')
  const files = {
    '.claude/skills/rival/SKILL.md': skillText('rival'),
    '.claude/skills/notes/SKILL.md': skillText('notes', 'Old.', 'THE-OLD-WORDS'),
  }
  const box = await triggerBox(t, queriesOf(names.slice(0, 5), names.slice(5)), script, files)

  const plan = await box.measure('trigger', '--turns', '3')
  assert.deepEqual([plan.code, plan.json.next.need, box.model.requests.length], [3, 'confirm', 0])
  const { code, stdout } = await box.shell(plan.json.next.then)
  const { results, recall, precision, summary, cost_usd } = JSON.parse(stdout)

  assert.deepEqual(
    [code, results.map(({ trigger_rate }) => trigger_rate), summary],
    [1, [1, 1, 0, 0, null, 0, 1], { total: 7, passed: 3, failed: 3, errors: 1 }],
  )
  assert.deepEqual(
    [recall.rate, recall.low.toFixed(2), recall.high.toFixed(2), precision.rate],
    [0.5, '0.15', '0.85', 2 / 3],
  )
  assert.deepEqual([results[1].won_instead, results[3].won_instead], [[], [{ skill: 'rival', runs: 1 }]])
  assert.ok(cost_usd > 0)
  assert.match(box.model.requests[0].text, /- notes: THE-NEW-WORDS.*- rival: /s)
  assert.ok(box.model.requests.every(({ text }) => !/THE-OLD-WORDS|^evals$/m.test(text)))
  assert.deepEqual([box.branches(), box.git('status', '--porcelain')], [['main'], ''])
})

test('a personal copy of the skill does not stand in for the one under test', async (t) => {
  const box = await triggerBox(t, queriesOf(['Q-YES'], []), ({ text }) => load(/- (\S+): THE-NEW-WORDS/.exec(text)[1]))
  writeFiles(box.home, { '.claude/skills/notes/SKILL.md': skillText('notes', 'Old.', 'THE-OLD-WORDS') })
  const { code, json } = await box.measure('trigger', '--yes')
  assert.deepEqual([code, json.recall.rate, json.precision], [0, 1, null])
  assert.doesNotMatch(box.model.requests[0].text, /THE-OLD-WORDS/)
})

test('when the positive control fails, nothing is measured', async (t) => {
  const box = await triggerBox(t, queriesOf(['Q-YES'], ['Q-NO']), ['I will not.'])
  useStandIn(box)
  const { code, json } = await box.measure('trigger', '--yes')
  assert.deepEqual([code, json.error.code, json.recall], [1, 'trigger.control', undefined])
  assert.ok(box.model.requests.every(({ text }) => isControl(text)))
})

test('a load that is denied is no load, and a rival need not be committed', async (t) => {
  const files = { '.claude/settings.json': '{"permissions": {"deny": ["Skill(notes)"]}}' }
  const box = await triggerBox(t, queriesOf(['Q-YES'], []), [load('notes'), 'Done.'], files)
  box.write({ '.claude/skills/rival/SKILL.md': skillText('rival') })
  assert.match((await box.measure('trigger', '--yes')).json.error.message, /control failed.*could not/s)
  assert.match(box.model.requests[0].text, /- rival: /)
})

test('missing queries are a need, and faulty ones an error that says where', async (t) => {
  const box = await triggerBox(t)
  const { next } = (await box.measure('trigger')).json
  assert.deepEqual(
    [next.action, next.need, next.write],
    ['analyse', 'scenarios', join(box.repo, 'notes/evals/trigger-queries.json')],
  )
  const faults = {
    '[{"query": "a", "should_trigger": "no"}]': /"0.should_trigger" must be true or false/,
    '[{]': /line 1, column 3/,
    '[]': /no queries/,
    [queriesOf(['a'], ['a'])]: /both should and should not/,
    [queriesOf(['/notes'], [])]: /slash command/,
  }
  for (const [text, message] of Object.entries(faults)) {
    box.write({ 'q.json': text })
    assert.match((await box.measure('trigger', '--queries', 'q.json')).json.error.message, message)
  }
  box.write({ 'q.json': `\ufeff${queriesOf(['a'], ['b'])}` })
  assert.equal((await box.measure('improve', '--queries', 'q.json')).json.error.code, 'queries.too-few')
})

test('--max-cost stops a trigger test, and `then` finishes it without repeating a run', async (t) => {
  const box = await wordBox(t)
  const { code, json } = await box.measure('trigger', ['--yes', '--max-cost', '4', '--concurrency', '1'])
  assert.deepEqual([code, json.next.need, json.recall, box.calls().length], [3, 'limit', undefined, 4])
  assert.match((await box.measure('trigger', ['--resume', '--turns', '9'])).json.error.message, /--turns differs/)
  assert.deepEqual([JSON.parse((await box.shell(json.next.then)).stdout).summary.total, box.calls().length], [10, 11])
})

test('improve chooses on one split, reports on another, and changes the file only with --write', async (t) => {
  const box = await wordBox(t)
  const file = join(box.repo, 'notes/SKILL.md')
  const before =
    '\ufeff---\r\nname: notes\r\ndescription: >\r\n  Writes\r\n  things.\r\nlicense: MIT # Kept.\r\n---\r\nBody.\r\n'
  writeFileSync(file, before)
  const { stdout } = await box.run(['improve', './notes', '--runs', '1', '--yes'])
  assert.match(stdout, /- Writes things\.\n\+ For changelog --- only.*Gain: \+50 points .*may be chance/s)
  assert.equal(box.read(file), before)

  const calls = box.calls()
  const { rounds, held_out, written } = JSON.parse(
    (await box.shell(`${stdout.trimEnd().split('\n').at(-1)} --json`)).stdout,
  )
  assert.deepEqual(
    [rounds.map(({ score }) => score), held_out.queries, held_out.after.recall.rate, written],
    [[0.5, null, 0.5, 1], 4, 1, true],
  )
  const chosenBy = calls
    .slice(0, -8)
    .map(({ text }) => text)
    .join()
  assert.ok(held_out.before.results.every(({ query }) => !chosenBy.includes(query)))
  assert.deepEqual(
    [box.read(file), box.calls().length],
    [before.replace('>\r\n  Writes\r\n  things.', '"For changelog --\\u002d only: \\"that\\""'), calls.length],
  )
})

test('improve does not take failed calls for proposals that were no better', async (t) => {
  const box = await wordBox(t)
  const args = ['improve', './notes', '--runs', '1', '--yes', '--write']
  const { code, stdout } = await box.run(args, { env: { TROUBLE: 'no proposal' } })
  assert.deepEqual([code, /Round 1 ended in errors.*Overloaded/.test(stdout)], [1, true])
  assert.equal((await box.measure('improve', ['--resume', '--write'])).json.written, true)
})

const SPECIAL_FIELDS = {
  'allowed-tools: Bash(git log:*)': [load('notes')],
  'user-invocable: false': [load('notes')],
  'paths: "src/**/*.ts"': [{ tool: 'Read', input: { file_path: 'src/a.ts' } }, load('notes')],
}

for (const [field, plays] of Object.entries(SPECIAL_FIELDS)) {
  test(`trigger measures a hit and a miss of a skill with ${field}`, async (t) => {
    const script = ({ text, step }) => {
      if (isControl(text)) return load('notes')
      return (text.includes('Q-HIT') && plays[step]) || 'Done.'
    }
    const files = { 'src/a.ts': 'A', 'notes/SKILL.md': skillText('notes', 'THE-BODY', `THE-NEW-WORDS\n${field}`) }
    const box = await triggerBox(t, queriesOf(['Q-HIT', 'Q-MISS'], []), script, files)
    const { json } = await box.measure('trigger', '--yes')
    assert.deepEqual(
      json.results.map(({ trigger_rate }) => trigger_rate),
      [1, 0],
    )
  })
}
