import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { printable } from '../../core/text/text.ts'
import { shortPath } from '../../skills/check/findings-text.ts'
import { findSkill } from '../file/folders.ts'
import { ADVISED_NODES } from '../file/shape.ts'
import { type Phase, readPhases } from './phases.ts'
import { assertChainId, type Draft, writeChains } from './write.ts'

const partId = (id: string, part: number) => (part === 0 ? id : `${id}-part-${part + 1}`)

/** Each part jumps to the next, which keeps the variables and adds no node between two phases. */
function linearChains(id: string, skill: string, phases: Phase[]): Draft[] {
  const parts = Math.ceil(phases.length / ADVISED_NODES)
  const size = Math.ceil(phases.length / parts)
  return Array.from({ length: Math.ceil(phases.length / size) }, (_, part) => {
    const first = part * size + 1
    const last = Math.min(first + size - 1, phases.length)
    const onward = last < phases.length ? `->${partId(id, part + 1)}` : null
    const nodes = phases.slice(first - 1, last).map(({ file, title }, at) => {
      const next = first + at < last ? `S${first + at + 1}` : onward
      return [`S${first + at}`, { type: 'step', name: title, content_ref: `@phases/${file}`, next }]
    })
    return {
      chain_id: partId(id, part),
      name: part === 0 ? id : `${id}, part ${part + 1}`,
      description: part === 0 ? `The phases of ${skill}, in order.` : `Phases ${first} to ${last} of ${skill}.`,
      version: '1.0',
      entry: `S${first}`,
      nodes: Object.fromEntries(nodes),
    }
  })
}

function warnOfStrays(phases: Phase[], leftover: string, { log }: Context): void {
  const unnumbered = phases.map(({ file }) => file).filter((file) => !/\d/.test(file))
  if (unnumbered.length > 0 && unnumbered.length < phases.length)
    log.warn(`These have no number, and are steps all the same: ${unnumbered.join(', ')}. Move any that is no phase.`)
  if (existsSync(leftover)) log.warn(`${leftover}, and any part after it, is no longer used. You may remove it.`)
}

/** Turns a skill's phases into a linear chain. */
export async function generateChain(
  input: { skill: string; chain?: string; overwrite?: boolean },
  ctx: Context,
): Promise<Outcome> {
  const folders = findSkill(input.skill, ctx, ctx.cwd)
  const found = folders.map((dir) => ({ dir, phases: readPhases(dir) })).find(({ phases }) => phases.length > 0)
  if (!found) {
    throw new UserError('chain.no-phases', `There is no phases/*.md in ${folders.join(' or ')}`, {
      hint: 'Put each step in a file such as phases/01-plan.md, or start from a pattern with `chain-loader new`.',
    })
  }
  const { dir, phases } = found
  const id = input.chain ?? basename(dir)
  assertChainId(id)
  const drafts = linearChains(id, basename(dir), phases)
  const hints = phases.flatMap(({ file, hints }) => hints.map((hint) => ({ file: join(dir, 'phases', file), ...hint })))
  const notes = [
    `Order: ${phases.map(({ file }) => file).join(', ')}`,
    ...(hints.length > 0 ? ['These lines may call for a decision node:'] : []),
    ...hints.map(({ file, line, text }) => `  ${shortPath(file, ctx.cwd)}:${line}: ${text}`),
  ]
  const outcome = await writeChains(dir, drafts, input.overwrite, ctx, notes.map(printable))
  if (!outcome.next && !outcome.failed)
    warnOfStrays(phases, join(dir, 'chains', `${partId(id, drafts.length)}.json`), ctx)
  return { ...outcome, fields: { ...outcome.fields, decision_hints: hints } }
}
