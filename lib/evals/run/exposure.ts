import type { TranscriptEntry } from '../../../hooks/eval.ts'
import { inputText } from '../transcript.ts'

/** Shorter lines turn up by chance. */
const TELLING_LENGTH = 24

/** Something that a run must not read. */
export interface Secret {
  /** Ends of paths that name its files. */
  paths: string[]
  lines: string[]
}

/** The lines of `text` that would give it away, less those that the run is `allowed` to know. */
export function tellingLines(text: string, allowed: string): string[] {
  const lines = text.split('\n').map((line) => line.trim())
  return [...new Set(lines)].filter((line) => line.length >= TELLING_LENGTH && !allowed.includes(line))
}

/** The first tool call that named the secret's files and worked, or that brought back its text. */
export function findExposure(
  transcript: TranscriptEntry[],
  { paths, lines }: Secret,
  ownDir = '\0',
): TranscriptEntry | undefined {
  const names = (text: string) => paths.some((path) => text.replaceAll(ownDir, '').includes(path))
  return transcript.find((entry) => {
    if (entry.kind !== 'tool') return false
    if (!entry.failed && entry.text.trim() !== '' && names(inputText(entry))) return true
    // One line may stand in a README too; beside the file's name, as in grep's output, it is no accident.
    const seen = lines.filter((line) => entry.text.includes(line)).length
    return seen > 0 && (seen >= Math.min(2, lines.length) || names(entry.text))
  })
}

/** The skill's bundled files that a tool call used. */
export function referencesRead(transcript: TranscriptEntry[], skillDir: string, files: string[]): string[] {
  const inputs = transcript.filter((entry) => entry.kind === 'tool' && !entry.failed).map(inputText)
  return files.filter((file) => inputs.some((input) => input.includes(skillDir) && input.includes(file)))
}
