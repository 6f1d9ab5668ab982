import type { Grading } from '../../../hooks/eval.ts'
import { text } from '../../../hooks/shapes.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { plural } from '../../core/text/text.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { describeWanted, maskedIn, patternOf, search, verifyWanted, wantedFields } from './search.ts'
import { findUntouched, matching, readFinalFile, verifyInside, writtenPaths } from './workspace-files.ts'

const schema = fields(['path'], { path: text, ...wantedFields })

/** The run's own files come first: they are saved, so a match in one spares a stored run the rebuilt workspace. */
async function* findFiles(run: Grading, glob: string, signal: AbortSignal) {
  yield* matching(writtenPaths(run), glob)
  yield* await findUntouched(run, glob, signal)
}

export const fileContains: CheckType<FieldsOf<typeof schema>> = {
  schema,
  verify(check, refuse) {
    verifyInside(check.path, refuse)
    verifyWanted(check, refuse)
  },
  subject: () => 'files',
  forbids: ({ match }) => match === 'not_contains',
  async run(check, run, { signal }) {
    const { path, match = 'contains' } = check
    const searched: string[] = []
    let masked: string | undefined
    for await (const file of findFiles(run, path, signal)) {
      const content = await readFinalFile(run, file)
      if (content === undefined) continue
      const { cited } = search(content, patternOf(check))
      const reason = `${describeWanted(check)} is in ${file}.`
      if (cited) return { passed: match === 'contains', reason, file, ...cited }
      searched.push(file)
      if (isMasked(content)) masked ??= file
    }
    if (masked) throw maskedIn(masked)
    // A file that was never written is no proof that the right one was.
    if (searched.length === 0) return { passed: false, reason: `There is no text file ${path}.` }
    const where = searched.length === 1 ? searched[0] : `any of the ${plural(searched.length, 'file')} at ${path}`
    return { passed: match !== 'contains', reason: `${describeWanted(check)} is not in ${where}.`, file: searched[0] }
  },
}
