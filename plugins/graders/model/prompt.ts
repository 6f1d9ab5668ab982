import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Grading } from '../../../hooks/eval.ts'
import { fillTemplate } from '../../../lib/core/files/template.ts'
import { unique } from '../../../lib/core/lists.ts'
import { hasCredentialName } from '../../../lib/core/secrets/credential-files.ts'
import { MAX_SAVED_FILES } from '../../../lib/evals/run/changes.ts'
import { entryBody, readRunFile } from '../../../lib/evals/transcript.ts'
import { proseLines } from '../../../lib/skills/markdown/parser.ts'
import type { Checked } from './evidence.ts'
import { titleForGrader } from './sources.ts'

/** Past these many characters, a part is given as a file. */
const ROOM = { transcript: 100_000, files: 50_000, skill: 50_000, notes: 20_000 }
const MAX_PHASES = 20

/** Indented, so that nothing in it can pass for one of our own headings. */
const quoted = (text: string) => text.replace(/^/gm, '    ')

const withoutMarkup = (line: string) => line.replace(/\[([^[\]]*)\]\([^)[]*\)|`|\*\*/g, '$1')

/** Where to look for a skill's steps, in order: headings that are steps, a numbered list, its sections. */
const PHASE_PATTERNS = [/^#{2,3} +((?:(?:phase|step|stage)\b|\d).*)/i, /^(\d+[.)] .*)/, /^## +(.*)/]

export function phasesOf(skill: string): string[] {
  const lines = skill.split('\n')
  const prose = proseLines(skill)
  const matching = (pattern: RegExp) =>
    lines.flatMap((line, at) => (prose[at]?.trim() ? (pattern.exec(line)?.[1]?.trim() ?? []) : []))
  const phases = PHASE_PATTERNS.map(matching).find((found) => found.length > 1) ?? []
  return unique(phases).slice(0, MAX_PHASES).map(withoutMarkup)
}

function describeFiles({ files, filesDir }: Grading): string {
  let room = ROOM.files
  const parts = files.slice(0, MAX_SAVED_FILES).map(({ path, change }) => {
    const title = `File ${path.replaceAll('\n', ' ')} (${change})`
    const text = change === 'deleted' ? '' : readRunFile(filesDir, path)
    if (text === undefined && hasCredentialName(path)) return `${title}: a credential file, which you may not see`
    if (text === undefined) return `${title}: not text, or too large to have been kept`
    if (text.length > room) return `${title}: read it at ${join(filesDir, path)}`
    room -= text.length
    return `${title}\n${quoted(text)}`
  })
  if (files.length > parts.length) parts.push(`${files.length - parts.length} more files were not kept.`)
  return parts.join('\n\n') || 'None.'
}

/** What follows the prompt when a grader is asked again, for the criteria whose evidence was weak. */
export function describeRejected(rejected: Map<string, Checked>): string {
  const lines = [...rejected].map(([id, { entry, file, quote, weakness }]) => {
    const cited = quote === '' ? '' : ` It cited ${file ?? `#${entry}`}:\n${quoted(quote)}`
    return `- id ${id}: ${weakness}${cited}`
  })
  return lines.length === 0 ? '' : `\n${fillTemplate('prompts/grader-again.md', { rejected: lines.join('\n') })}`
}

/**
 * The grader's prompt. Whatever is too long for it is written to `dir`, whole. Recordings are named after this text,
 * so neither it nor its template can change.
 */
export function buildGraderPrompt(run: Grading, phases: string[], dir: string): string {
  const textOrFile = (name: keyof typeof ROOM, text: string) => {
    if (text.length <= ROOM[name]) return text
    writeFileSync(join(dir, `${name}.txt`), text)
    return `This is too long to be given here. Read all of ${join(dir, `${name}.txt`)}, in parts if need be, before you judge.`
  }
  const criteria = run.pending().map(({ id, type, text }) => `- id ${id}: ${type && `[${type}] `}${text}`)
  const entries = run.transcript.map(
    (entry) => `#${entry.number} ${titleForGrader(entry)}\n${quoted(entryBody(entry))}`,
  )
  return fillTemplate('prompts/grader.md', {
    criteria: criteria.join('\n'),
    notes: textOrFile('notes', run.scenario.notes || 'None.'),
    phases: phases.map((name, at) => `- id ${at + 1}: ${name}`).join('\n') || 'None.',
    skill: textOrFile('skill', quoted(run.skill.text)),
    transcript: textOrFile('transcript', entries.join('\n\n')),
    files: describeFiles(run),
  })
}
