import { command } from '../core/command.ts'
import { AGENT_FLAGS, CONDITION_FLAGS, LOAD_FLAG, RUNS_FLAG, SKILL_ARGUMENT as skill } from '../core/flags.ts'
import { out, queue, repository, spending } from '../runs/flags.ts'

const threshold = {
  type: 'number',
  value: 'RATE',
  min: 0,
  max: 1,
  help: 'The pass rate for Ready (default: 0.9)',
} as const

const required = {
  type: 'text',
  value: 'EFFECT',
  choices: ['helps'],
  help: 'Exit 1 unless the skill also clearly beats the baseline',
} as const

export const EVAL_FLAGS = {
  scenarios: { type: 'text', value: 'PATH', help: 'A scenario file, an evals.json or a folder of them' },
  only: { type: 'list', value: 'GLOB', help: 'Run only the scenarios of this name' },
  dir: repository,
  runners: { ...RUNS_FLAG, help: 'Runs with the skill, for each scenario (default: 2)' },
  baselines: { ...RUNS_FLAG, min: 0, help: 'Runs without it (default: 1)' },
  baselineRef: { type: 'text', value: 'GIT_REF', help: "Add the skill's older version as an arm" },
  untilClear: { type: 'switch', help: 'Run in rounds, until the effect is clear or clearly too small' },
  maxRounds: { type: 'number', value: 'N', whole: true, min: 2, max: 50, help: 'The cap for that (default: 12)' },
  threshold,
  require: required,
  checkSuite: { type: 'switch', help: 'Call no agent; name the checks that cannot fail or cannot pass' },
  ...spending,
  queue,
  resume: { type: 'switch', help: 'Finish the latest eval, and try its failed runs again' },
  regrade: { type: 'switch', help: "Grade the latest eval's transcripts by today's criteria" },
  run: { type: 'text', value: 'ID', help: 'The eval to resume or regrade, if not the latest' },
  shard: { type: 'text', value: 'I/N', help: 'Run one part of the scenarios' },
  out,
  load: { ...LOAD_FLAG, help: 'How a run gets the skill (default: native)' },
  graderAgent: { type: 'text', value: 'AGENT', help: 'The agent that grades (default: the one under test)' },
  personaAgent: { type: 'text', value: 'AGENT', help: 'The agent that plays the user (default: the same)' },
  ...CONDITION_FLAGS,
  ...AGENT_FLAGS,
} as const

export const evalCommands = {
  eval: command({
    summary: 'Measure whether a skill helps, against a baseline without it',
    example: './release-notes --runners 3 --baselines 3 --yes',
    args: { skill },
    flags: EVAL_FLAGS,
    async run({ checkSuite, ...input }, ctx) {
      if (checkSuite) return (await import('./check-suite/check-suite.ts')).checkSuite(input, ctx)
      return (await import('./eval.ts')).evaluateSkill(input, ctx)
    },
  }),
  report: command({
    summary: "Write an eval's reports again: from its shards, or with a review",
    example: '--merge shard-1 shard-2',
    args: { dir: { required: true, many: true, help: 'A folder that holds evals' } },
    flags: {
      merge: { type: 'switch', help: 'Merge the folders; this is also the default' },
      review: { type: 'list', value: 'FILE', help: 'Take in a review that was saved from the HTML report' },
      threshold,
      require: required,
      out,
    },
    run: async (input, ctx) => (await import('./merge.ts')).mergeReports(input, ctx),
  }),
}
