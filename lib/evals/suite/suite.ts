import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { filterByGlob } from '../../core/files/glob.ts'
import { expandPath, isInside, statOf } from '../../core/files/paths.ts'
import { mappingOf } from '../../core/mapping.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { readTestFile } from '../../runs/test-files.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import type { Scenario } from '../plan-schema.ts'
import { verifyChainNodes } from './chain-nodes.ts'
import { verifyChecks } from './checks.ts'
import { badScenario, completeScenario, type Draft } from './scenario.ts'
import { readDrafts } from './sources.ts'
import { findYamlSuites, isYaml } from './yaml/places.ts'

const BUILT_IN_GRADERS = ['eval-checks', 'model-grader']

const hasTodo = ({ task, criteria }: Draft) =>
  [task.prompt ?? '', ...criteria.map(({ text }) => text)].some((text) => text.startsWith('TODO:'))

/** The folders of a plugin's cases: evals/, unless its manifest names others inside the plugin. */
function pluginCaseFolders(plugin: string): string[] {
  let manifest: unknown
  try {
    manifest = JSON.parse(readTestFile(join(plugin, '.claude-plugin', 'plugin.json')))
  } catch {
    // A plugin needs no manifest, and a broken one is reported when the plugin is read.
  }
  const named = [mappingOf(mappingOf(manifest).experimental).evals].flat().filter((path) => typeof path === 'string')
  const folders = named.map((path) => resolve(plugin, path)).filter((dir) => dir !== plugin && isInside(plugin, dir))
  return folders.length > 0 ? folders : [join(plugin, 'evals')]
}

/** Where a skill's scenarios are kept, when `--scenarios` does not say. New ones go in the first. */
export function scenarioFolders(name: string, skillDir: string, ctx: Context): string[] {
  const [skills, plugin] = [dirname(skillDir), dirname(dirname(skillDir))]
  const isOtherSkill = (folder: string) => folder !== basename(skillDir) && existsSync(join(skills, folder, SKILL_FILE))
  // A plugin's cases are about its skill only if it has no other.
  const onlySkill = existsSync(join(plugin, '.claude-plugin')) && !readdirSync(skills).some(isOtherSkill)
  return [
    join(ctx.config.evals.dir, name, 'scenarios'),
    join(skillDir, 'evals'),
    ...(onlySkill ? pluginCaseFolders(plugin) : []),
    ...findYamlSuites(name, skillDir),
  ]
}

export interface Suite {
  scenarios: Scenario[]
  /** The cases and files that were left out whole, each with the reason. */
  skipped: string[]
  /** The real paths of the files that hold criteria or solutions, beyond each scenario's source. */
  hidden: string[]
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
      hint: 'Give --scenarios a scenario file, an evals.json, an eval.yaml, or a folder of them.',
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
  const { drafts, hidden } = await readDrafts(paths, { skillDir, warn: ctx.log.warn, skip })
  for (const draft of drafts) {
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
    verifyChainNodes(scenario, skillDir, ctx)
    scenarios.push(scenario)
  }
  const [named = ''] = paths
  if (given !== undefined && isYaml(named) && scenarios.length === 0)
    throw badScenario(
      named,
      `it has no case that eval can run. ${skipped[0] ?? ''}`.trim(),
      'Correct that, or name another suite.',
    )
  return { scenarios, skipped, hidden }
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
