import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { shellLine } from '../../core/process/quote.ts'
import { printable } from '../../core/text/text.ts'
import { shortPath } from '../../skills/check/findings-text.ts'
import { skillFileAmong } from '../../skills/skill-file.ts'
import { findSkill, namesIn } from '../file/folders.ts'
import { ADVISED_NODES } from '../file/shape.ts'
import { describePhase, type Phase, readPhases } from './phases.ts'
import { splitSkill } from './split.ts'
import { assertChainId, type Draft, type NewFile, writeChains } from './write.ts'

const SPLIT_NOTE =
  'The phases hold all of the SKILL.md after its frontmatter. It is unchanged, so replace that text with:'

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

export interface GenerateInput {
  skill: string
  chain?: string
  split?: boolean
  level?: number
  overwrite?: boolean
}

/** Where the steps come from. */
interface Source {
  dir: string
  phases: Phase[]
  /** The phases that are yet to be written. */
  files: NewFile[]
  warnings: string[]
}

function fromPhases(folders: string[]): Source {
  const found = folders.map((dir) => ({ dir, phases: readPhases(dir) })).find(({ phases }) => phases.length > 0)
  if (!found) {
    throw new UserError('chain.no-phases', `There is no phases/*.md in ${folders.join(' or ')}`, {
      hint: 'Put each step in a file such as phases/01-plan.md, cut the SKILL.md at its headings with --split, or start from a pattern with `chain-loader new`.',
    })
  }
  const unnumbered = found.phases.map(({ file }) => file).filter((file) => !/\d/.test(file))
  const isMixed = unnumbered.length > 0 && unnumbered.length < found.phases.length
  const warning = `These have no number, and are steps all the same: ${unnumbered.join(', ')}. Move any that is no phase.`
  return { ...found, files: [], warnings: isMixed ? [warning] : [] }
}

function fromSkillFile(folders: [string, ...string[]], level: number | undefined): Source {
  const dir = folders.find((folder) => skillFileAmong(namesIn(folder))) ?? folders[0]
  const { phases, warnings } = splitSkill(dir, level)
  const strays = readPhases(dir).flatMap(({ file }) => (phases.some((phase) => phase.file === file) ? [] : file))
  const ofStrays = `These were in phases/ already, and are not in the chain: ${strays.join(', ')}.`
  return {
    dir,
    phases: phases.map(({ file, title, text }) => ({ ...describePhase(file, text), title })),
    files: phases.map(({ file, text }) => ({ path: join(dir, 'phases', file), text })),
    warnings: strays.length > 0 ? [...warnings, ofStrays] : warnings,
  }
}

/** Turns a skill's phases, or the sections of its SKILL.md, into a linear chain. */
export async function generateChain(input: GenerateInput, ctx: Context): Promise<Outcome> {
  if (input.level !== undefined && !input.split)
    throw new UserError('usage', '--level is given without --split', { hint: 'Add --split, or leave --level out.' })
  const folders = findSkill(input.skill, ctx, ctx.cwd)
  const { dir, phases, files, warnings } = input.split ? fromSkillFile(folders, input.level) : fromPhases(folders)
  const id = input.chain ?? basename(dir)
  assertChainId(id)
  const drafts = linearChains(id, basename(dir), phases)
  const hints = phases.flatMap(({ file, hints }) => hints.map((hint) => ({ file: join(dir, 'phases', file), ...hint })))
  const start = `chain-loader ${shellLine(['start', id, '--skill', basename(dir)])}`
  const notes = [
    `Order: ${phases.map(({ file }) => file).join(', ')}`,
    ...(hints.length > 0 ? ['These lines may call for a decision node:'] : []),
    ...hints.map(({ file, line, text }) => `  ${shortPath(file, ctx.cwd)}:${line}: ${text}`),
    ...(input.split
      ? [
          SPLIT_NOTE,
          `  Run \`${start}\`, do what it prints, and run the command that it ends with, until nothing is left to run.`,
        ]
      : []),
  ]
  const outcome = await writeChains(
    dir,
    drafts,
    { overwrite: input.overwrite, files, notes: notes.map(printable) },
    ctx,
  )
  const leftover = join(dir, 'chains', `${partId(id, drafts.length)}.json`)
  if (existsSync(leftover)) warnings.push(`${leftover}, and any part after it, is no longer used. You may remove it.`)
  const said = outcome.next || outcome.failed ? [] : warnings
  for (const warning of said) ctx.log.warn(warning)
  const phase_files = phases.map(({ file }) => join(dir, 'phases', file))
  return { ...outcome, fields: { ...outcome.fields, decision_hints: hints, phase_files, warnings: said } }
}
