import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { GRANT, PROJECT, sandbox, scratchDir, skillText, writeFiles } from './sandbox.ts'

export const RULE = 'Always sign the note with THE-HOUSE-SIGNATURE.'
export const SKILL = skillText(
  'notes',
  `## Step 1: Read\n\nRead references/style.md before you write.\n\n## Step 2: Sign\n\n${RULE}`,
)

export const scenario = (criteria, { prompt = 'Write a note.', more = '', name = 'A note' } = {}) =>
  `# Scenario: ${name}\n\n## Type\n\nhappy-path\n\n## Task Prompt\n\n${prompt}\n\n${more}\n\n## Acceptance Criteria\n\n${criteria}\n`

export const SIGNED = '1. [Outcome] The reply carries the signature of the house.'
export const SIGNED_BY_REGEX = `${SIGNED}\n   - regex: Signed`

export const roleOf = ({ text }) =>
  text.includes('You are grading one run') ? 'grader' : text.includes('You are playing a person') ? 'persona' : 'runner'
export const hasSkill = ({ text }) => text.includes(RULE)
/** Where the run's copy of the skill is, as the model was told for an attached skill or a loaded one. */
export const skillDirIn = ({ text }) =>
  /(?:The folder of the skill "notes" is|Base directory for this skill:) ([^\s;]+)/.exec(text)?.[1]
export const structured = (input) => ({ tool: 'StructuredOutput', input })

/** Passes criterion 1 if the agent said "Signed", and cites where. */
export function honestGrader({ text }) {
  const source = /(#\d+) Agent\n +Signed/.exec(text)?.[1]
  const verdict = source ? { verdict: 'PASS', source, quote: 'Signed' } : { verdict: 'FAIL' }
  return structured({
    criteria: [{ id: '1', reason: 'Looked.', ...verdict }],
    phases: [{ id: 2, followed: source ? 'yes' : 'no' }],
  })
}

export const helpfulRunner = (request) => (hasSkill(request) ? 'Signed.' : 'Plain.')

/** The entry of a config's `plugins` for the stand-in agent. */
export const STAND_IN = `${PROJECT}/test/support/stand-in-agent.ts`

/** The boxes of one test file share their compiled plugins, which spares each command the compiler's start. */
const CACHE = scratchDir({ after: (remove) => process.on('exit', remove) })

/** Gives a box a config that applies unless its repository has one of its own. */
export function useConfig(box, config) {
  writeFiles(box.dir, { '.skillrc.json': JSON.stringify(config) })
  box.env.XDG_CACHE_HOME = CACHE
}

export const useStandIn = (box, config = {}) => useConfig(box, { ...config, plugins: [STAND_IN] })

/**
 * A sandbox with the skill beside the repository, scenarios at home, and a part for the model in each role.
 * The agent is the stand-in, unless `realCli` is set.
 */
export async function evalBox(
  t,
  { scenarios = { 'happy-path.md': scenario(SIGNED) }, files, config, realCli, ...parts } = {},
) {
  const roles = { runner: helpfulRunner, grader: honestGrader, ...parts }
  const box = await sandbox(t, { files, script: (request) => roles[roleOf(request)](request) })
  if (!realCli) useStandIn(box, config)
  writeFiles(box.dir, { 'notes/SKILL.md': SKILL, 'notes/references/style.md': 'Short lines.' })
  const writeScenarios = (more) => writeFiles(`${box.home}/.claude/skill-tests/notes/scenarios`, more)
  writeScenarios(scenarios)
  return Object.assign(box, {
    writeScenarios,
    evaluate: (args = [], options) => box.json(['eval', `${box.dir}/notes`, '--yes', ...GRANT, ...args], options),
    /** The first request of each conversation in a role. */
    calls: (role) => box.model.requests.filter((request) => roleOf(request) === role && request.step === 0),
    assertTidy() {
      assert.deepEqual([box.branches(), box.worktreeCount()], [['main'], 1])
      assert.deepEqual(existsSync(box.scopes) ? readdirSync(box.scopes) : [], [])
    },
  })
}

/** A config whose plugin answers every run at once, for tests that are not about the CLI. */
export const INSTANT_AGENT = `{ name: 'instant', apply: (hooks) => hooks.claudeInvoke.tap('instant', ({ skills }) =>
  ({ outcome: 'success', text: skills.load.length > 0 ? 'Signed.' : 'Plain.', usage: { costUsd: 1 } })) }`

export const statuses = ({ scenarios }) => scenarios.flatMap(({ runs }) => runs.map(({ status }) => status))
