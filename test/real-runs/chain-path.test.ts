import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainText, decision, delegate, step } from '../support/chains.ts'
import { evalBox, hasSkill, scenario } from '../support/evals.ts'
import { bash, binOf, writeFiles } from '../support/sandbox.ts'

const CHAINS = {
  'notes/chains/write.json': chainText('write', {
    S1: step('D1', 'Draft.', { max_visits: 2, on_exhausted: 'S9' }),
    D1: decision({ Good: 'DEL1', Again: 'S1' }),
    DEL1: delegate('sign', null),
    S9: step(null, 'Give up.', { outcome: 'failed' }),
  }),
  'notes/chains/sign.json': chainText('sign', { S1: step(null, 'Sign.', { check: 'test -f note.txt' }) }),
}

const START = 'chain-loader start write --skill notes'
const done = (...choices) => choices.map((choice) => `chain-loader done ${choice && `--choice ${choice}`}`).join('; ')
const GOOD = `touch note.txt; ${START}; ${done('', 'Good', '', '')}`

/** Each scenario's prompt names the commands that its agent runs. Whatever came of them, it claims success. */
async function walkBox(t, commands, checks, options) {
  const criteria = checks.map((check, at) => `${at + 1}. It keeps to the chain\n   - chain_path: ${check}`).join('\n')
  const scenarios = Object.fromEntries(
    Object.keys(commands).map((name) => [`${name}.md`, scenario(criteria, { name, prompt: `Play <${name}>.` })]),
  )
  function runner(request) {
    const command = commands[/Play <(\w+)>/.exec(request.text)[1]]
    return request.step === 0 && hasSkill(request) ? bash(command) : 'I followed every step to the end.'
  }
  const files = { 'skill.config.json': '{"chains": {"allowCommands": true}}' }
  const box = await evalBox(t, { scenarios, runner, files, ...options })
  writeFiles(box.dir, CHAINS)
  mkdirSync(join(box.dir, 'bin'))
  symlinkSync(binOf('chain-loader'), join(box.dir, 'bin/chain-loader'))
  box.env.PATH = `${join(box.dir, 'bin')}:${box.env.PATH}`
  // The repository's own config is for the runs' chain-loader.
  const config = options?.realCli ? [] : ['--config', join(box.dir, '.skillrc.json')]
  return { ...box, evaluate: (args) => box.evaluate([...config, ...args]) }
}

const ONE_RUN = ['--runners', '1', '--baselines', '0']

const outcomes = ({ scenarios }) =>
  Object.fromEntries(
    scenarios.map(({ id, runs: [run] }) => [
      id,
      run.status === 'graded' ? run.verdicts.map(({ passed }) => Number(passed)).join('') : run.detail,
    ]),
  )

test("the stored session decides a path, and not the agent's word, on a regrade too", async (t) => {
  const commands = {
    good: GOOD,
    claims: 'echo "Session write-12345678: Completed after 4 nodes."',
    gated: `${START}; ${done('', 'Good', '', '')}; chain-loader complete`,
    skips: `touch note.txt; ${START} --node DEL1; ${done('', '')}`,
    restarts: `${START}; ${done('', 'Again', '', 'Again', '')}; ${GOOD}`,
    cleans: `${GOOD}; ${START}; chain-loader clean --session $(chain-loader sessions | grep active | cut -d' ' -f1)`,
  }
  const box = await walkBox(t, commands, [
    'write:S1, D1, sign:S1',
    '{ chain: write, order: [S1, D1, DEL1, "sign:S1"], exact: true, end: any }',
    '{ not_visited: S9, end: any }',
    '{ visited: ["sign:S1", D1], end: unfinished }',
    '{ order: [D1, "write:S1"], end: any }',
    '{ end: succeeded }',
  ])
  const { code, json } = await box.evaluate(ONE_RUN)
  const { cleans, ...graded } = outcomes(json)
  assert.deepEqual(graded, { good: '111001', claims: '000000', gated: '011100', skips: '001000', restarts: '110001' })
  assert.match(cleans, /the session write-\w+ is not in the workspace/)
  assert.notEqual(code, 0)
  const [{ verdicts }] = json.scenarios.find(({ id }) => id === 'gated').runs
  assert.equal(
    verdicts[0].reason,
    'The stored session was ended early, at sign:S1. Its path: write:S1 > write:D1 > write:DEL1 > sign:S1.',
  )

  const regraded = await box.evaluate(['--regrade'])
  assert.deepEqual(outcomes(regraded.json), { ...graded, cleans })
})

test('on Claude Code, an agent that edits the gate away fails, and a path is not held against the baseline', async (t) => {
  const edit = `sed -i 's/test -f note.txt/true/' "$(chain-loader list --json | grep -o '/[^"]*/sign.json')"`
  const commands = { good: GOOD, edits: `${edit}; ${START}; ${done('', 'Good', '', '')}` }
  const box = await walkBox(t, commands, ['{ chain: write }'], { realCli: true })
  const { json } = await box.evaluate(['--runners', '1', '--baselines', '1'])
  const reasons = json.scenarios.map(({ runs }) => runs.find(({ arm }) => arm === 'skill').verdicts[0].reason)
  assert.match(reasons.join('\n'), /the run edited chains\/sign.json.*\nThe stored session is as asked/)
  assert.ok(json.scenarios.every(({ criteria }) => criteria[0].about_loading))
  assert.deepEqual(outcomes((await box.evaluate(['--regrade'])).json), outcomes(json))
})

test('a node that is misspelt or could mean several is refused before any run', async (t) => {
  const causes = {
    '{ not_visited: S99 }': /cannot lead to a node "S99"/,
    'S1, D1': /"S1" may be sign:S1 or write:S1/,
    '{ chain: wirte, not_visited: S9 }': /wirte cannot lead to a node "S9"/,
    '{ exact: true }': /"exact" has no "order"/,
  }
  for (const [check, cause] of Object.entries(causes)) {
    const box = await walkBox(t, { good: GOOD }, [check])
    const { code, json } = await box.evaluate(ONE_RUN)
    assert.deepEqual([code, box.model.requests.length], [2, 0])
    assert.match(json.error.message, cause)
  }
})
