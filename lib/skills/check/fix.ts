import { isDeepStrictEqual } from 'node:util'
import { realPath } from '../../core/files/paths.ts'
import { writeAtomic } from '../../core/files/write.ts'
import type { DecodedText } from '../../core/text/decode.ts'
import { type Edit, type Fault, isFixable } from '../read/fault.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'

/** The text with the edits made. Every other line stays as it is, its ending included. */
export function applyEdits(text: string, edits: Edit[]): string {
  const lines = text.split(/(?<=\n|\r(?!\n))/)
  // Two faults on one line are fixed one after the other: the later edit was worked out from the earlier.
  const latest = new Map(edits.map((edit) => [edit.start, edit]))
  for (const { start, end, lines: replacement } of [...latest.values()].sort((a, b) => b.start - a.start)) {
    const ending = /\r?\n?$/.exec(lines[end - 1] ?? '')?.[0]
    lines.splice(start, end - start, ...replacement.map((line) => line + ending))
  }
  return lines.join('')
}

/** A SKILL.md's text without one key of its frontmatter. */
export function withoutField({ text, document }: LoadedSkill, field: string): string {
  const entries = document.entries.filter(({ key }) => key === field)
  return applyEdits(
    text,
    entries.map(({ start, end }) => ({ start, end, lines: [] })),
  )
}

export function encode(text: string, { encoding, bom }: DecodedText): Buffer {
  const marked = bom ? `\ufeff${text}` : text
  if (encoding === 'utf-8') return Buffer.from(marked)
  return encoding === 'utf-16le' ? Buffer.from(marked, 'utf16le') : Buffer.from(marked, 'utf16le').swap16()
}

/** A fix may change white space, quotes and a full-width colon. Every other character must still be there, in order. */
function keepsEveryWord(before: string, after: string): boolean {
  let at = 0
  for (const [character] of before.matchAll(/[^\s"'：\p{Cc}]/gu)) {
    at = after.indexOf(character, at) + 1
    if (at === 0) return false
  }
  return true
}

/** Reads a fixed file back, and throws if it has lost anything, or no longer means what the old one did. */
function checkFixed(before: LoadedSkill, draft: string): void {
  const after = loadSkill(draft)
  const meansTheSame = !before.document.understood || isDeepStrictEqual(after.frontmatter, before.frontmatter)
  if (meansTheSame && after.body === before.body && keepsEveryWord(before.text, after.text)) return
  throw new Error('the fix would have changed its text, so the file was left as it is. Edit it by hand')
}

/** Fixes the faults of the rules that `wanted` accepts. Gives the skill as it then is, and those faults. */
export function fixSkill(
  skill: LoadedSkill,
  wanted: (rule: string) => boolean,
): { skill: LoadedSkill; fixed: Fault[] } {
  const fixed = skill.faults.filter((fault) => isFixable(fault) && wanted(fault.rule))
  if (!skill.source || fixed.length === 0) return { skill, fixed: [] }
  const edits = fixed.flatMap((fault) => fault.edit ?? [])
  const text = applyEdits(skill.source.text, edits)
  const content = fixed.some((fault) => fault.recode) ? text : encode(text, skill.source)
  writeAtomic(realPath(skill.path), content, { check: (draft) => checkFixed(skill, draft) })
  return { skill: loadSkill(skill.path), fixed }
}
