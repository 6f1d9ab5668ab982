// Finds out from a transcript whether a run read what its arm must not: the criteria, or the skill under test.

import type { TranscriptEntry } from '../../../hooks/eval.ts'
import { decodeText, warnUnlessUnicode } from '../../core/text/decode.ts'
import type { ContentStore, Tree } from '../../runs/content.ts'
import { proseLines } from '../../skills/markdown/parser.ts'
import { withoutPlugin } from '../../skills/names.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import type { Scenario } from '../plan-schema.ts'
import { inputText } from '../transcript.ts'
import { type ActiveRun, readSkillCopy } from './job.ts'

/** Shorter lines turn up by chance. */
const TELLING_LENGTH = 24

/** So do one or two longer ones: in a README, or in a right answer. */
const TELLING_LINES = 3

/** Something that a run must not read. */
export interface HiddenText {
  /** Whether a text names one of its files. */
  isNamedIn(text: string): boolean
  lines: string[]
  /** What stands beside its lines in its own files, and hardly anywhere else. */
  context: RegExp
}

/** The lines of prose that would give a text away, less those that the run is `allowed` to know. */
function tellingLines(text: string, allowed: string): string[] {
  const prose = proseLines(text)
  const lines = text.split('\n').flatMap((line, at) => (prose[at]?.trim() ? line.trim() : []))
  return [...new Set(lines)].filter((line) => line.length >= TELLING_LENGTH && !allowed.includes(line))
}

export function hiddenRubric(
  { source, criteria, notes }: Pick<Scenario, 'source' | 'criteria' | 'notes'>,
  allowed: string,
): HiddenText {
  return {
    isNamedIn: (text) => text.includes(source),
    lines: tellingLines([...criteria.map(({ text }) => text), notes].join('\n'), allowed),
    context:
      /acceptance criteria|grading notes|\[(process|outcome|compliance)\]|"(expectations|assertions|expected_output)"/i,
  }
}

/** `text` is the skill's Markdown, and `files` are its paths from its folder. */
export function hiddenSkill(names: string[], files: string[], text: string, allowed: string): HiddenText {
  function namesFile(command: string, name: string): boolean {
    // `cd skills/notes && cat SKILL.md` names the file too.
    const namesFolder = command.split(/[\s"';]/).some((word) => word.endsWith(`/${name}`))
    return files.some((file) => command.includes(namesFolder ? file : `${name}/${file}`))
  }
  return {
    isNamedIn: (command) => names.some((name) => namesFile(command, name)),
    lines: tellingLines(text, allowed),
    context: /^[ \t\d]{0,40}description: /m,
  }
}

/** The first tool call that named the hidden text's files and worked, or that brought back its lines. */
export function findExposure(
  transcript: TranscriptEntry[],
  { isNamedIn, lines, context }: HiddenText,
  ownDir?: string,
): TranscriptEntry | undefined {
  const names = (text: string) => isNamedIn(ownDir ? text.replaceAll(ownDir, '') : text)
  return transcript.find((entry) => {
    if (entry.kind !== 'tool') return false
    if (!entry.failed && entry.text.trim() !== '' && names(inputText(entry))) return true
    const seen = lines.filter((line) => entry.text.includes(line)).length
    return seen >= TELLING_LINES || (seen > 0 && (context.test(entry.text) || names(entry.text)))
  })
}

const pathsIn = (skill: Tree | null) => skill?.files.map(({ path }) => path).sort() ?? []

async function readMarkdown(skill: Tree | null, content: ContentStore): Promise<string> {
  const texts: string[] = []
  for (const { path, hash } of skill?.files.filter((file) => file.path.endsWith('.md')) ?? []) {
    const decoded = decodeText(await content.read(hash))
    warnUnlessUnicode(`The skill's file ${path}`, decoded)
    texts.push(decoded.text)
  }
  return texts.join('\n')
}

/** What the run saw that its arm should not have, in words. `ownDir` is where its arm's skill was. */
export async function findContamination(
  { arm, round, worker: { content } }: ActiveRun,
  skillsOnOffer: string[],
  transcript: TranscriptEntry[],
  ownDir: string | undefined,
): Promise<string | undefined> {
  const { names, byArm } = round.skill
  const offered = skillsOnOffer.find((skill) => names.includes(withoutPlugin(skill)))
  if (offered) return `The installed skill "${offered}" was on offer`
  const given = `${round.scenario.task.prompt}\n${await readSkillCopy(byArm[arm], content)}`
  const sawRubric = findExposure(transcript, hiddenRubric(round.scenario, given))
  if (sawRubric) return `It read the criteria, in entry ${sawRubric.number}`
  if (arm === 'skill') return undefined
  const allowed = `${given}\n${await readMarkdown(byArm[arm], content)}`
  const skill = hiddenSkill(names, pathsIn(byArm.skill), await readMarkdown(byArm.skill, content), allowed)
  const sawSkill = findExposure(transcript, skill, ownDir)
  return sawSkill && `It read the files of the skill under test, in entry ${sawSkill.number}`
}

/** The skill's bundled files that a tool call used. */
export function referencesRead(transcript: TranscriptEntry[], skillDir: string, skill: Tree | null): string[] {
  const inputs = transcript.filter((entry) => entry.kind === 'tool' && !entry.failed).map(inputText)
  const bundled = pathsIn(skill).filter((path) => path !== SKILL_FILE)
  return bundled.filter((file) => inputs.some((input) => input.includes(skillDir) && input.includes(file)))
}
