import { type Command, command } from '../core/command.ts'
import { AGENT_CHOICE_FLAG, FINDINGS_FLAGS } from '../core/flags.ts'
import { EVAL_FLAGS, evalCommands } from '../evals/commands.ts'
import type { ReportInput } from '../evals/merge.ts'

export const suiteCommands = {
  suite: command({
    summary: "Validate a repository's skills and run their scenarios, as one gate",
    example: '--changed origin/main --yes',
    args: { path: { many: true, help: 'A skill, or a folder to search (default: the current one)' } },
    flags: {
      changed: { type: 'text', value: 'GIT_REF', help: 'Run only the skills that the change since that ref touches' },
      model: { type: 'list', value: '[AGENT:]MODEL', help: 'Run every scenario on this model' },
      fresh: { type: 'switch', help: 'Reuse no earlier run' },
      strict: FINDINGS_FLAGS.strict,
      ...EVAL_FLAGS,
      agent: { ...AGENT_CHOICE_FLAG, type: 'list' },
      resume: { type: 'switch', help: 'Finish the latest suite, and try its failed runs again' },
      regrade: { type: 'switch', help: "Grade the latest suite's transcripts by today's criteria" },
      run: { type: 'text', value: 'ID', help: 'The suite to resume or regrade, if not the latest' },
      shard: { type: 'text', value: 'I/N', help: 'Run one part of the skills' },
      out: { type: 'text', value: 'DIR', help: 'Keep runs and reports here (default: ~/.claude/skill-tests)' },
    },
    async run(input, ctx) {
      const { pathOrCollectionSkill } = await import('../skills/catalog/by-name.ts')
      const path = await Promise.all(input.path.map((given) => pathOrCollectionSkill(given, ctx)))
      return (await import('./suite.ts')).runSuite({ ...input, path }, ctx)
    },
  }),
  // An eval's `report`, which here takes a suite's folders too.
  report: {
    ...evalCommands.report,
    run: async (input, ctx) =>
      (await (await import('./merge.ts')).reportSuite(input as unknown as ReportInput, ctx)) ??
      evalCommands.report.run(input, ctx),
  } satisfies Command,
}
