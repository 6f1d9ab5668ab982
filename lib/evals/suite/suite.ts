import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { filterByGlob } from '../../core/files/glob.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { listFilesSync, type WalkOptions } from '../../core/files/walk.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import type { Scenario } from '../plan-schema.ts'
import { verifyChecks } from './checks.ts'
import { formatOf, type SuiteFormat } from './formats.ts'
import { badScenario, completeScenario, type Draft, type ReadOptions } from './scenario.ts'

const MAX_DEPTH = 3
const BUILT_IN_GRADERS = ['eval-checks', 'model-grader']

/** Inputs and earlier results, which hold no scenarios. */
const SKIPPED = ['files', 'fixtures', 'mocks', 'results', 'reports', 'runs', 'node_modules']

interface Source {
  path: string
  format: SuiteFormat
}

/** The files and folders at or under `path` that some format reads. Links are followed. */
function findSources(path: string, options: ReadOptions, depth = 0): Source[] {
  const sources: Source[] = []
  function claim(kind: SuiteFormat['kind'], place: string): boolean {
    const format = formatOf(kind, place, depth === 0 && place === path)
    if (format) sources.push({ path: place, format })
    return format !== undefined
  }
  if (statOf(path)?.isFile()) claim('file', path)
  if (!statOf(path)?.isDirectory() || depth > MAX_DEPTH) return sources

  const walk: WalkOptions = {
    skip: SKIPPED,
    depth: MAX_DEPTH - depth,
    choose: (dir, entries) =>
      claim('folder', join(path, dir)) ? [] : entries.filter(({ name }) => !name.startsWith('.')),
    onUnreadable(_, error) {
      throw error
    },
  }
  for (const file of listFilesSync(path, walk)) {
    const place = join(path, file.path)
    if (file.kind === 'file') claim('file', place)
    else if (statOf(place)) sources.push(...findSources(place, options, depth + file.path.split('/').length))
    else options.skip(place, 'it is a link that leads to nothing')
  }
  return sources
}

const collator = new Intl.Collator('en', { numeric: true })

/** Folder by folder, with 2 before 10. */
function comparePaths(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')]
  const at = left.findIndex((name, index) => name !== right[index])
  return collator.compare(left[at] ?? '', right[at] ?? '')
}

async function readDrafts(path: string, options: ReadOptions): Promise<Draft[]> {
  const drafts: Draft[][] = []
  for (const source of findSources(path, options).sort((a, b) => comparePaths(a.path, b.path)))
    drafts.push(await source.format.read(source.path, options))
  return drafts.flat()
}

const hasTodo = ({ task, criteria }: Draft) =>
  [task.prompt ?? '', ...criteria.map(({ text }) => text)].some((text) => text.startsWith('TODO:'))

/** Where a skill's scenarios are kept, when `--scenarios` does not say. */
export function scenarioFolders(name: string, skillDir: string, ctx: Context): string[] {
  const plugin = dirname(dirname(skillDir))
  // A plugin's cases are about its skill only if it has no other.
  const onlySkill = existsSync(join(plugin, '.claude-plugin')) && readdirSync(dirname(skillDir)).length === 1
  return [
    join(ctx.config.evals.dir, name, 'scenarios'),
    join(skillDir, 'evals'),
    ...(onlySkill ? [join(plugin, 'evals')] : []),
  ]
}

export interface Suite {
  scenarios: Scenario[]
  /** The cases and files that were left out whole, each with the reason. */
  skipped: string[]
}

/** Every scenario of a skill, in whatever format, checked and with an id of its own. */
export async function loadSuite(
  folders: string[],
  given: string | undefined,
  skillDir: string,
  ctx: Context,
): Promise<Suite> {
  const paths = given === undefined ? folders : [expandPath(given, ctx.cwd)]
  if (given !== undefined && !paths.some(statOf)) {
    throw new UserError('scenario.missing', `There is nothing at ${paths[0]}`, {
      hint: 'Give --scenarios a scenario file, an evals.json, or a folder of them.',
    })
  }
  const scenarios: Scenario[] = []
  const skipped: string[] = []
  function skip(what: string, why: string): void {
    const note = `${what} was left out: ${why}.`
    skipped.push(note)
    ctx.log.warn(note)
  }
  /** For each id that is taken, the last number that a copy of it was given. */
  const copies = new Map<string, number>()
  const pluginsGrade = ctx.bus.listeners('evalGrade').some((plugin) => !BUILT_IN_GRADERS.includes(plugin))
  for (const path of paths) {
    for (const draft of await readDrafts(path, { skillDir, warn: ctx.log.warn, skip })) {
      if (hasTodo(draft)) {
        skip(draft.source, 'it still has a TODO for its prompt or a criterion')
        continue
      }
      let id = draft.id
      while (copies.has(id)) {
        const copy = (copies.get(draft.id) ?? 1) + 1
        copies.set(draft.id, copy)
        id = `${draft.id}-${copy}`
      }
      copies.set(id, 1)
      const scenario = completeScenario({ ...draft, id })
      verifyChecks(scenario, pluginsGrade)
      scenarios.push(scenario)
    }
  }
  return { scenarios, skipped }
}

/** The scenarios whose id, name or file matches any of the globs. */
export function selectScenarios(scenarios: Scenario[], globs: string[] = []): Scenario[] {
  if (globs.length === 0) return scenarios
  const namesOf = ({ id, name, source }: Scenario) => [id, name, basename(source)]
  const wanted = new Set(
    globs.flatMap((glob) => {
      const names = filterByGlob(scenarios.flatMap(namesOf), glob, { ignoreCase: true })
      if (names.length > 0) return names
      const ids = scenarios.map(({ id }) => id)
      throw new UserError('scenario.missing', `--only ${glob} matches no scenario`, { hint: didYouMean(glob, ids) })
    }),
  )
  return scenarios.filter((scenario) => namesOf(scenario).some((name) => wanted.has(name)))
}

/** The baseline has no such command, and the other arms have the skill loaded already. */
export function withoutSlashCommand(scenario: Scenario, names: string[], ctx: Context): Scenario {
  const [, name = '', prompt = ''] = /^\/(?:[\w-]+:)?(\S+)\s*(.*)$/s.exec(scenario.task.prompt) ?? []
  if (!names.includes(name)) return scenario
  const hint = 'Write the task in words, which a baseline can follow too.'
  if (prompt === '') throw badScenario(scenario.source, `its prompt is only /${name}`, hint)
  ctx.log.warn(`${scenario.source}: the runs get the prompt without its /${name}.`)
  return { ...scenario, task: { ...scenario.task, prompt } }
}
