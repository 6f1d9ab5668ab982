// Tells whether a skill is the same as when a suite was planned, or as on another shard's machine.

import { join } from 'node:path'
import type { Scenario } from '../evals/plan-schema.ts'
import { hashOf } from '../runs/content.ts'
import { hashTree } from '../runs/hash-tree.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import type { PlannedSkill } from './plan-schema.ts'
import { isResult } from './store.ts'
import { listScenarioFiles } from './used-files.ts'

async function hashAll(files: string[], ...more: string[]): Promise<string> {
  const hashes = [...more]
  for (const file of files.filter((path) => !isResult(path))) hashes.push(await hashTree(file))
  return hashOf(...hashes).slice(0, 16)
}

/** No absolute path is a part of them. */
export async function hashSkill(
  { dir, text, bundle }: LoadedSkill,
  scenarios: Scenario[],
): Promise<PlannedSkill['hashes']> {
  const paths = bundle.files.map(({ path }) => path).filter((path) => !isResult(path))
  const written = scenarios.map(({ task, criteria }) => JSON.stringify([task.prompt, criteria.map((one) => one.text)]))
  return {
    files: await hashAll(
      paths.map((path) => join(dir, path)),
      text,
      ...paths,
    ),
    scenarios: scenarios.length === 0 ? '' : await hashAll(listScenarioFiles(scenarios), ...written),
  }
}
