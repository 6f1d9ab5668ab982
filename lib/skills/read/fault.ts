import type { Finding } from '../../../hooks/skill.ts'

/** Lines of a file to put in the place of others. `start` and `end` are indexes, with `end` left out. */
export interface Edit {
  start: number
  end: number
  lines: string[]
}

/** Something wrong with how a skill was saved, found while reading it. */
export interface Fault extends Omit<Finding, 'severity'> {
  /** What fixes it. */
  edit?: Edit
  /** Saving as UTF-8 with no BOM fixes it. */
  recode?: boolean
}

export const isFixable = (fault: Fault) => fault.edit !== undefined || fault.recode === true

/** The lines with the edits made, padded with blank ones so that every line keeps its number. */
export function withEditsInPlace(lines: string[], faults: Fault[]): string[] {
  const edited = [...lines]
  for (const { edit } of faults) {
    if (!edit) continue
    for (let at = edit.start; at < edit.end; at++) edited[at] = edit.lines[at - edit.start] ?? ''
  }
  return edited
}
