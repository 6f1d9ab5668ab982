// What comes from the queue is checked before it is used, by the command and by the worker alike.

import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { violations } from '../../core/schema/violations.ts'
import { excerpt } from '../../core/text/text.ts'
import type { Tree } from '../content.ts'

export const INVALID = 'queue.invalid'

export const invalid = (what: string, fault: string) =>
  new UserError(INVALID, `${what} from the queue was refused: ${fault}`, {
    hint: 'Run the same build of skillwright on every machine, and let nothing else write to this Redis.',
  })

export function checkShape<T>(what: string, schema: { $id: string }, value: unknown): T {
  const [violation] = violations(schema, value)
  if (violation) throw invalid(what, violation.message)
  return value as T
}

const leadsOut = (path: string) => path.startsWith('/') || path.includes('\0') || path.split('/').includes('..')

/** Refuses a path that would lead out of the folder that it is joined to. A tree holds no links. */
export function checkPaths(what: string, trees: Tree[], others: string[]): void {
  const inTrees = trees.flatMap(({ folders, files }) => [...folders, ...files.map(({ path }) => path)])
  const stray = [...inTrees, ...others].find(leadsOut)
  if (stray !== undefined) throw invalid(what, `the path ${excerpt(stray, 100)} leads out of its folder`)
}

export const hashesIn = (trees: Tree[]) => unique(trees.flatMap(({ files }) => files.map(({ hash }) => hash)))
