// The hashes by which a run is known again. The machine that makes it adds a third: see lib/runs/machine-key.ts.

import { dirname, join, relative } from 'node:path'
import type { Arm } from '../../../hooks/results-schema.ts'
import { realPath } from '../../core/files/paths.ts'
import { TOOL_FOLDERS } from '../../core/files/walk.ts'
import { entriesOf, shellIn } from '../../core/process/git.ts'
import { perCommand } from '../../core/surroundings.ts'
import type { Plan, Scenario } from '../../evals/plan-schema.ts'
import { asksForChoice } from '../../evals/run/loading.ts'
import { agentsOf } from '../../runs/agents.ts'
import { hashOf } from '../../runs/content.ts'
import type { Draft } from '../../runs/experiment.ts'
import { hashTree } from '../../runs/hash-tree.ts'
import { conditionsOf } from '../../runs/plan.ts'
import { isRepository } from '../../runs/source.ts'
import type { Source } from '../../scopes/setup.ts'
import { pathsAt } from '../../scopes/skill-places.ts'
import type { SkillFile } from '../../skills/skill-files.ts'
import type { Inputs } from '../plan-schema.ts'

const hashJson = (value: unknown) => hashOf(JSON.stringify(value))

const hashVersion = (files: SkillFile[] = []) =>
  hashOf(...files.flatMap(({ path, executable, content }) => [path, String(executable), content]))

const listings = perCommand(() => new Map<string, Promise<string[]>>())

/** A line for each file of the commit: its mode, the id of its content, a tab, and its path. */
function listCommit({ repo, ref }: Source): Promise<string[]> {
  const listing = listings().get(ref) ?? shellIn(repo)`git ls-tree -r -z --full-tree ${ref}`.then(entriesOf)
  listings().set(ref, listing)
  return listing
}

/** The files that a run finds in its workspace. The skill and its scenarios are not among them. */
async function hashWorkspace({ source, rubric_paths, skill_places = [] }: Plan): Promise<string> {
  if (!source) return ''
  if (!isRepository(source)) return hashTree(source.repo, TOOL_FOLDERS)
  const rubrics = rubric_paths.map((path) => relative(source.repo, path))
  const hidden = [...rubrics, ...pathsAt(skill_places)].filter((path) => path !== '').map((path) => join(path, '/'))
  const isHidden = (line: string) => {
    const path = `${line.slice(line.indexOf('\t') + 1)}/`
    return hidden.some((place) => path.startsWith(place))
  }
  return hashJson((await listCommit(source)).filter((line) => !isHidden(line)))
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
