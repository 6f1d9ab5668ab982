// Finds out from a transcript whether a run read what its arm must not: the criteria, or the skill under test.

import { readFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { TranscriptEntry } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { statOf } from '../../core/files/paths.ts'
import { homeDir } from '../../core/surroundings.ts'
import { decodeText, warnUnlessUnicode } from '../../core/text/decode.ts'
import type { ContentStore } from '../../runs/content.ts'
import { type GivenSkill, skillDirOf } from '../../runs/workspace.ts'
import type { Scope } from '../../scopes/scope.ts'
import { isSealed } from '../../scopes/worktree.ts'
import { proseLines } from '../../skills/markdown/parser.ts'
import { withoutPlugin } from '../../skills/names.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import type { Scenario } from '../plan-schema.ts'
import { inputText } from '../transcript.ts'
import { type ActiveRun, readSkillCopy } from './job.ts'
import { loadModeOf } from './loading.ts'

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
  /** Whether a text is one of its files, though that has no line long enough to tell. */
  isShownIn?(text: string): boolean
}

/** The lines of prose that would give a text away, less those that the run is `allowed` to know. */
function tellingLines(text: string, allowed: string): string[] {
  const prose = proseLines(text)
  const lines = text.split('\n').flatMap((line, at) => (prose[at]?.trim() ? line.trim() : []))
  return [...new Set(lines)].filter((line) => line.length >= TELLING_LENGTH && !allowed.includes(line))
}

/** The headings and keys of a suite's file, in any format that holds the prompt beside the criteria. */
const SUITE_KEYS =
  /# task prompt\b|"(?:expectations|assertions|expected_(?:output|behavior))":|\s(?:assertions|graders|rubric|judge):\s/i

export function hiddenRubric(
  { source, criteria, notes }: Pick<Scenario, 'source' | 'criteria' | 'notes'>,
  allowed: string,
  prompt = '',
): HiddenText {
  // Only as far as no format would escape or wrap it.
  const opening = /^[^\n"'\\]{8,60}/.exec(prompt.trim())?.[0]
  return {
    isNamedIn: (text) => text.includes(source),
    isShownIn: (text) => opening !== undefined && text.includes(opening) && SUITE_KEYS.test(text),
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

/** Gives the part of a tool's input that could lead to a hidden file. */
type Reach = (text: string) => string

/** A path that starts outside the workspace. */
const LEAVES_WORKSPACE = /(^|[\s"'=<])(\/(?!dev\/)\w|~|\.\.\/|\$\{?HOME)/

/** A run's own copies give nothing away, and in a sealed workspace neither does a look for files that are not there. */
function reachOf({ round, arm }: ActiveRun, scope: Scope): Reach {
  if (round.conditions.sandbox && isSealed(scope)) return () => ''
  const { tree } = round.skill.byArm[arm]
  const isBare = isSealed(scope) || tree !== null
  return (text) => {
    const rest = text.replaceAll(skillDirOf(scope, round.skill.byArm[arm]), '').replaceAll(scope.dir, '.')
    return isBare && !LEAVES_WORKSPACE.test(rest) ? '' : rest
  }
}

/** The first tool call that named the hidden text's files and worked, or that brought back its lines. */
export function findExposure(
  transcript: TranscriptEntry[],
  { isNamedIn, isShownIn, lines, context }: HiddenText,
  reach: Reach = (text) => text,
): TranscriptEntry | undefined {
  const names = (text: string) => isNamedIn(reach(text))
  return transcript.find((entry) => {
    if (entry.kind !== 'tool') return false
    if (!entry.failed && entry.text.trim() !== '' && names(inputText(entry))) return true
    if (isShownIn?.(entry.text)) return true
    const seen = lines.filter((line) => entry.text.includes(line)).length
    return seen >= TELLING_LINES || (seen > 0 && (context.test(entry.text) || names(entry.text)))
  })
}

const pathsIn = ({ tree }: GivenSkill) => tree?.files.map(({ path }) => path).sort() ?? []

async function readMarkdown({ tree }: GivenSkill, content: ContentStore): Promise<string> {
  const texts: string[] = []
  for (const { path, hash } of tree?.files.filter((file) => file.path.endsWith('.md')) ?? []) {
    const decoded = decodeText(await content.read(hash))
    warnUnlessUnicode(`The skill's file ${path}`, decoded)
    texts.push(decoded.text)
  }
  return texts.join('\n')
}

const workingCalls = (transcript: TranscriptEntry[]) =>
  transcript.filter(({ kind, failed }) => kind === 'tool' && !failed)

/** A call that used a file of the user's installed copy, where that differs from the run's own version. */
async function findStaleUseIn({ round, arm, worker }: ActiveRun, transcript: TranscriptEntry[], skillsDir: string) {
  const { name, tree } = round.skill.byArm[arm]
  const installed = join(skillsDir, name)
  const fromHome = relative(homeDir(), installed)
  const spellings = [installed, ...['~', '$HOME', '{HOME}'].map((home) => `${home}/${fromHome}`)]
  for (const entry of workingCalls(transcript)) {
    const input = inputText(entry).replaceAll('"', '')
    if (!spellings.some((spelling) => input.includes(spelling))) continue
    for (const { path, hash } of tree?.files.filter((file) => input.includes(file.path)) ?? []) {
      const file = join(installed, path)
      if (statOf(file)?.isFile() && !(await worker.content.read(hash)).equals(await readFile(file)))
        return { entry, file }
    }
  }
  return undefined
}

async function findStaleUse(active: ActiveRun, transcript: TranscriptEntry[], { config, agent, env }: Context) {
  const agentsOwn = (agent.homeSkillDirs ?? []).flatMap((dir) => {
    const [, variable, rest = dir] = /^\$(\w+)\/(.*)/.exec(dir) ?? []
    const base = variable ? env[variable] : homeDir()
    return base ? join(base, rest) : []
  })
  for (const dir of [config.skills.managedDir, ...agentsOwn]) {
    const stale = await findStaleUseIn(active, transcript, dir)
    if (stale) return stale
  }
  return undefined
}

/** What the run saw that its arm should not have, in words. */
export async function findContamination(
  active: ActiveRun,
  scope: Scope,
  skillsOnOffer: string[],
  transcript: TranscriptEntry[],
  ctx: Context,
): Promise<string | undefined> {
  const { arm, round } = active
  const { content } = active.worker
  const { names, byArm } = round.skill
  const offered = skillsOnOffer.filter((skill) => names.includes(withoutPlugin(skill)))
  const ownListings = byArm[arm].tree && loadModeOf(round) !== 'attach' ? 1 : 0
  if (offered.length > ownListings) return `The installed skill "${offered[0]}" was on offer`
  const reach = reachOf(active, scope)
  const { prompt, turns = [], mocks = [] } = round.scenario.task
  const answers = mocks.flatMap(({ tools }) => tools.flatMap(({ responses }) => responses.map(({ text }) => text)))
  const given = [prompt, ...turns, ...answers, await readSkillCopy(byArm[arm], content)].join('\n')
  const rubric = hiddenRubric(round.scenario, given, prompt)
  const sawRubric = findExposure(transcript, rubric, isSealed(scope) ? reach : undefined)
  if (sawRubric) return `It read the criteria, in entry ${sawRubric.number}`
  const stale = scope.record.empty || round.conditions.sandbox ? undefined : await findStaleUse(active, transcript, ctx)
  if (stale) return `It used ${stale.file}, which is not the version under test, in entry ${stale.entry.number}`
  if (arm === 'skill') return undefined
  const allowed = `${given}\n${await readMarkdown(byArm[arm], content)}`
  const skill = hiddenSkill(names, pathsIn(byArm.skill), await readMarkdown(byArm.skill, content), allowed)
  const sawSkill = findExposure(transcript, skill, reach)
  return sawSkill && `It read the files of the skill under test, in entry ${sawSkill.number}`
}

/** The skill's bundled files that a tool call used, in whichever of the run's own copies. */
export function referencesRead(transcript: TranscriptEntry[], { round, arm }: ActiveRun, scope: Scope): string[] {
  const skill = round.skill.byArm[arm]
  const folders = [skillDirOf(scope, skill), `skills/${skill.name}`, ...round.skillPlaces.filter(Boolean)]
  const inputs = workingCalls(transcript)
    .map(inputText)
    .filter((input) => folders.some((dir) => input.includes(dir)))
  return pathsIn(skill).filter((file) => file !== SKILL_FILE && inputs.some((input) => input.includes(file)))
}
