import { basename, dirname } from 'node:path'
import type { TranscriptEntry } from '../../../hooks/eval.ts'
import { proseLines } from '../../skills/markdown/parser.ts'
import type { Scenario } from '../plan-schema.ts'
import { inputText } from '../transcript.ts'

/** Shorter lines turn up by chance. */
const TELLING_LENGTH = 24

/** So do one or two longer ones: in a README, or in a right answer. */
const TELLING_LINES = 3

/** Something that a run must not read. */
export interface Secret {
  /** Whether a text names one of its files. */
  isNamedIn(text: string): boolean
  lines: string[]
  /** What stands beside its lines in its own files, and hardly anywhere else. */
  setting: RegExp
}

/** The lines of prose that would give a text away, less those that the run is `allowed` to know. */
function tellingLines(text: string, allowed: string): string[] {
  const prose = proseLines(text)
  const lines = text.split('\n').flatMap((line, at) => (prose[at]?.trim() ? line.trim() : []))
  return [...new Set(lines)].filter((line) => line.length >= TELLING_LENGTH && !allowed.includes(line))
}

export function rubricSecret({ source, criteria, notes }: Scenario, allowed: string): Secret {
  const path = `${basename(dirname(source))}/${basename(source)}`
  return {
    isNamedIn: (text) => text.includes(path),
    lines: tellingLines([...criteria.map(({ text }) => text), notes].join('\n'), allowed),
    setting:
      /acceptance criteria|grading notes|\[(process|outcome|compliance)\]|"(expectations|assertions|expected_output)"/i,
  }
}

/** `text` is the skill's Markdown, and `files` are its paths from its folder. */
export function skillSecret(names: string[], files: string[], text: string, allowed: string): Secret {
  // `cd skills/notes && cat SKILL.md` names the file too.
  const namedBy = (name: string, words: string) =>
    files.some(
      (file) =>
        words.includes(`${name}/${file}`) ||
        (words.split(/[\s"';]/).some((word) => word.endsWith(`/${name}`)) && words.includes(file)),
    )
  return {
    isNamedIn: (words) => names.some((name) => namedBy(name, words)),
    lines: tellingLines(text, allowed),
    setting: /^[ \t\d]{0,40}description: /m,
  }
}

/** The first tool call that named the secret's files and worked, or that brought back its text. */
export function findExposure(
  transcript: TranscriptEntry[],
  { isNamedIn, lines, setting }: Secret,
  ownDir = '\0',
): TranscriptEntry | undefined {
  const names = (text: string) => isNamedIn(text.replaceAll(ownDir, ''))
  return transcript.find((entry) => {
    if (entry.kind !== 'tool') return false
    if (!entry.failed && entry.text.trim() !== '' && names(inputText(entry))) return true
    const seen = lines.filter((line) => entry.text.includes(line)).length
    return seen >= TELLING_LINES || (seen > 0 && (setting.test(entry.text) || names(entry.text)))
  })
}

/** The skill's bundled files that a tool call used. */
export function referencesRead(transcript: TranscriptEntry[], skillDir: string, files: string[]): string[] {
  const inputs = transcript.filter((entry) => entry.kind === 'tool' && !entry.failed).map(inputText)
  return files.filter((file) => inputs.some((input) => input.includes(skillDir) && input.includes(file)))
}
