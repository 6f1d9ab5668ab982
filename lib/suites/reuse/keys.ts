// The hashes by which a run is known again. The machine that makes it adds a third: see lib/runs/machine-key.ts.

import { dirname, relative } from 'node:path'
import type { Arm } from '../../../hooks/results-schema.ts'
import { realPath } from '../../core/files/paths.ts'
import { TOOL_FOLDERS } from '../../core/files/walk.ts'
import type { Plan, Scenario } from '../../evals/plan-schema.ts'
import { asksForChoice } from '../../evals/run/loading.ts'
import { agentsOf } from '../../runs/agents.ts'
import { hashOf } from '../../runs/content.ts'
import type { Draft } from '../../runs/experiment.ts'
import { hashTree } from '../../runs/hash-tree.ts'
import { conditionsOf } from '../../runs/plan.ts'
import { isRepository } from '../../runs/source.ts'
import { pathsAt } from '../../scopes/skill-places.ts'
import type { SkillFile } from '../../skills/skill-files.ts'
import { listCommit, withFolders } from '../commit-files.ts'
import type { Inputs } from '../plan-schema.ts'

const hashJson = (value: unknown) => hashOf(JSON.stringify(value))

const hashVersion = (files: SkillFile[] = []) =>
  hashOf(...files.flatMap(({ path, executable, content }) => [path, String(executable), content]))

/** The files that a run finds in its workspace. The hidden skills and scenarios are not among them. */
async function hashWorkspace({ source, rubric_paths, skill_places = [], other_skills = [] }: Plan): Promise<string> {
  if (!source) return ''
  if (!isRepository(source)) return hashTree(source.repo, TOOL_FOLDERS)
  const rubrics = rubric_paths.map((path) => relative(source.repo, path))
  const hidden = new Set([...rubrics, ...pathsAt(skill_places), ...other_skills])
  return hashJson(
    (await listCommit(source)).filter(({ path }) => !withFolders(path).some((place) => hidden.has(place))),
  )
}

async function hashTask(scenario: Scenario): Promise<string> {
  const { inputs, setup_script, ...task } = scenario.task
  const files: string[] = []
  for (const { from, to } of inputs) files.push(to, await hashTree(from))
  // A set-up script may use the files beside it.
  if (setup_script)
    files.push(await hashTree(setup_script), await hashTree(dirname(realPath(setup_script)), TOOL_FOLDERS))
  return hashJson([task, files, scenario.type, scenario.empty_start, asksForChoice(scenario)])
}

/** For each scenario, what each arm's runs are given. A version has the same hash whichever arm it is in. */
export async function hashInputs({ plan, files, previousFiles, plugin }: Draft<Plan>): Promise<Inputs[]> {
  const workspace = await hashWorkspace(plan)
  const place = [plan.skill.names, plan.skill_places, plan.plugin?.skill_path]
  const around = hashVersion(plugin?.files)
  const versions: Record<Arm, string[]> = {
    skill: [hashVersion(files), around],
    previous: [hashVersion(previousFiles), hashVersion(plugin?.previousFiles)],
    baseline: ['none', around],
  }
  const hashes: Inputs[] = []
  for (const scenario of plan.scenarios) {
    const common = [await hashTask(scenario), scenario.empty_start ? '' : workspace, place]
    const of = (arm: Arm) => hashJson([common, versions[arm]])
    hashes.push({ scenario: scenario.id, skill: of('skill'), previous: of('previous'), baseline: of('baseline') })
  }
  return hashes
}

/** The folder of the runs with these inputs. A resume may change the limits, so they are added at the last moment. */
export function keyOf(inputs: string, plan: Plan): string {
  const { tested, persona } = agentsOf(plan)
  const grant = [plan.permission_mode, plan.allowed_tools]
  return hashJson([inputs, tested, persona, grant, conditionsOf(plan), plan.timeout_seconds]).slice(0, 32)
}

export const hashCriteria = ({ criteria, notes }: Scenario, plan: Plan) =>
  hashJson([criteria, notes, agentsOf(plan).grader])
