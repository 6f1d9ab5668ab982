import type { Context, Outcome } from '../../core/context.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { chainFilesIn, findSkill } from '../file/folders.ts'
import { assertChainId, type Draft, writeChains } from './write.ts'

export interface NewInput {
  skill: string
  chain: string
  pattern?: string
  overwrite?: boolean
}

/** Starts a chain from one of the shapes in templates/chains. Some bring a second chain with them. */
export async function newChain(
  { skill, chain, pattern = 'linear', overwrite }: NewInput,
  ctx: Context,
): Promise<Outcome> {
  assertChainId(chain)
  const folders = findSkill(skill, ctx, ctx.cwd)
  const dir = folders.find((folder) => chainFilesIn(folder).length > 0) ?? folders[0]
  const drafts: Draft[] = JSON.parse(fillTemplate(`chains/${pattern}.json`, { id: chain }))
  return writeChains(dir, drafts, { overwrite }, ctx)
}
