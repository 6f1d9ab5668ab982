import { command } from '../core/command.ts'
import { AGENT_FLAGS, CONDITION_FLAGS, RUNS_FLAG, SKILL_ARGUMENT as skill } from '../core/flags.ts'
import { out, repository, spending } from '../runs/flags.ts'

const triggerFlags = {
  queries: {
    type: 'text',
    value: 'FILE',
    help: "[{query, should_trigger}] (default: the skill's evals/trigger-queries.json)",
  },
  runs: { ...RUNS_FLAG, help: 'Runs for each query (default: 3)' },
  turns: {
    type: 'number',
    value: 'N',
    whole: true,
    max: 100,
    help: 'A load within this many turns counts (default: 5)',
  },
  model: { type: 'text', value: 'MODEL', help: "The model (default: the CLI's)" },
  dir: repository,
  ...spending,
  resume: { type: 'switch', help: 'Finish the latest run, and try what failed again' },
  run: { type: 'text', value: 'ID', help: 'The run to resume, if not the latest' },
  out,
  ...CONDITION_FLAGS,
  ...AGENT_FLAGS,
} as const

export const triggerCommands = {
  trigger: command({
    summary: 'Measure whether an agent loads a skill when it should, and only then',
    example: './release-notes --yes',
    args: { skill },
    flags: triggerFlags,
    run: async (input, ctx) => (await import('./trigger.ts')).testTriggers(input, ctx),
  }),
  improve: command({
    summary: 'Have a model find a description that triggers better',
    example: './release-notes --rounds 3 --yes',
    args: { skill },
    flags: {
      rounds: { type: 'number', value: 'N', whole: true, max: 20, help: 'How many proposals to try (default: 3)' },
      write: { type: 'switch', help: 'Put the best description into the SKILL.md' },
      ...triggerFlags,
    },
    run: async (input, ctx) => (await import('./improve.ts')).improveDescription(input, ctx),
  }),
}
