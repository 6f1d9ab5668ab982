import { SIGNED_BY_REGEX, scenario, useConfig } from './evals.ts'
import { GRANT, PROJECT, sandbox, skillText } from './sandbox.ts'

export const queriesOf = (yes, no) =>
  JSON.stringify([
    ...yes.map((query) => ({ query, should_trigger: true })),
    ...no.map((query) => ({ query, should_trigger: false })),
  ])

const five = (word) => [1, 2, 3, 4, 5].map((number) => `${word} number ${number}`)

/** A repository whose skill `notes` has a scenario and ten queries, with the plugin of word-agent.ts. */
export async function wordBox(t) {
  const files = {
    'notes/SKILL.md': skillText('notes', 'THE-BODY', 'THE-NEW-WORDS'),
    'notes/references/style.md': 'Short lines.',
    'notes/evals/a.md': scenario(SIGNED_BY_REGEX),
    'notes/evals/trigger-queries.json': queriesOf(five('changelog'), five('poem')),
  }
  const box = await sandbox(t, { files })
  useConfig(box, { plugins: [`${PROJECT}/test/support/word-agent.ts`] })
  return Object.assign(box, {
    measure: (command, flags = [], options) =>
      box.json([command, './notes', ...(command === 'eval' ? [] : ['--runs', '1']), ...GRANT, ...flags], options),
    /** What `promptBuild` was given, for each model call. */
    calls: () => box.read(box.home, 'calls').trim().split('\n').map(JSON.parse),
  })
}
