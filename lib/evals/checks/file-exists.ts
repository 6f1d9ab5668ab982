import { join } from 'node:path'
import type { Grading } from '../../../hooks/eval.ts'
import { flag, text } from '../../../hooks/shapes.ts'
import { isInside, statOf } from '../../core/files/paths.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import {
  addedPaths,
  findUntouched,
  matching,
  matchingOrBelow,
  verifyInside,
  verifyWatched,
  writtenPaths,
} from './workspace-files.ts'

const schema = fields(['path'], { path: text, exists: flag, created: flag })

async function findAtEnd(run: Grading, glob: string, signal: AbortSignal): Promise<string | undefined> {
  const file = matching(writtenPaths(run), glob)[0] ?? (await findUntouched(run, glob, signal))[0]
  if (file !== undefined) return file
  const root = await run.worktree()
  const folder = join(root, glob)
  return glob !== '' && isInside(root, folder) && statOf(folder)?.isDirectory() ? glob : undefined
}

export const fileExists: CheckType<FieldsOf<typeof schema>> = {
  schema,
  short: (path) => ({ path }),
  verify({ path, created = true }, refuse) {
    verifyInside(path, refuse)
    if (created) verifyWatched(path, refuse)
  },
  subject: () => 'files',
  forbids: ({ exists }) => exists === false,
  async run({ path, exists = true, created = true }, run, { signal }) {
    if (created) {
      // A folder of that name is not the file that was asked for, but is what was forbidden.
      const takesFolder = path.endsWith('/') || !exists
      const [file] = (takesFolder ? matchingOrBelow : matching)(addedPaths(run), path)
      const reason = file ? 'The run created it.' : `The run created no ${path}.`
      return { passed: (file !== undefined) === exists, reason, file }
    }
    const file = await findAtEnd(run, path, signal)
    const reason = file ? `The workspace has ${file}.` : `The workspace has no ${path}.`
    return { passed: (file !== undefined) === exists, reason, file }
  },
}
