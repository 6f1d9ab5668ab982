// Some models have one tool, apply_patch, where others have one to write a file and one to edit it.

import type { Fields } from './fields.ts'

export const PATCH_TOOL = 'apply_patch'

/** A patch as one call of Write or Edit for each of its files. `source` may hold it as JSON or in a script. */
export function callsOfPatch(source: string): { name: string; ownName: string; input: Fields }[] {
  const headers = [...source.matchAll(/\*\*\* (Add|Update|Delete) File: ([^\n\\]+)/g)]
  return headers.map(({ 1: kind, 2: file_path, index }, at) => ({
    name: kind === 'Add' ? 'Write' : 'Edit',
    ownName: PATCH_TOOL,
    input: { file_path, patch: source.slice(index, headers[at + 1]?.index) },
  }))
}
