import { basename, join, relative } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { isInside } from '../../core/files/paths.ts'
import { checkChain } from '../check/check.ts'
import { reachFrom } from '../check/reach.ts'
import { type Library, openLibrary } from '../file/library.ts'
import { entriesOf, entryNode, type Spot } from '../file/links.ts'
import { nodeAnswer } from './answer.ts'
import { prepareArrival } from './arrive.ts'
import { compareChecksums, storedPosition } from './place.ts'
import type { SessionRecord } from './session-schema.ts'
import { createSession } from './store.ts'
import { type Assignments, assign, withDefaults } from './variables.ts'

export interface StartInput extends Assignments {
  chain: string
  skill?: string
  entry?: string
  node?: string
}

/** They share the agent's screen with the step. */
const MAX_WARNINGS = 5

/** Warnings that bear on what a session will enforce. */
const RULES_TO_TELL = ['chain-command-consent', 'chain-unenforced']

/** The errors in the chains that the session may come to, and those warnings. */
async function findFaultsAhead(spot: Spot, library: Library, ctx: Context): Promise<string[]> {
  const lines: string[] = []
  for (const chain of new Set(reachFrom([spot], library).map((reached) => reached.chain))) {
    const findings = await checkChain(chain, library, ctx)
    const faults = findings.filter(({ severity, rule }) => severity === 'error' || RULES_TO_TELL.includes(rule))
    lines.push(...faults.map(({ file, line, message }) => `${file}:${line}: ${message}`))
  }
  const rest = lines.splice(MAX_WARNINGS).length
  return rest === 0 ? lines : [...lines, `\`chain-loader validate\` shows ${rest} more.`]
}

/** The search order decides, but the caller may have meant another file. */
function ambiguityWarnings(
  { id, path, skillDir }: Chain,
  { skill }: StartInput,
  library: Library,
  cwd: string,
): string[] {
  const skills = library.nearest(skill, cwd)
  const [, ...others] = library.matches(id, skills)
  if (others.length > 0) return [`This is ${path}. For ${others.join(' or ')}, give its skill's path as the skill.`]
  return skill === undefined || skills.includes(skillDir) ? [] : [`${skill} has no chain "${id}", so this is ${path}.`]
}

const isEntry = ({ chain, node }: Spot) => entriesOf(chain).some((entry) => entry.node === node)

/** Opens a session at a chain's entry. A fault further on is a warning, since the agent may never go that way. */
export async function startSession(input: StartInput, ctx: Context): Promise<Outcome> {
  if (input.node !== undefined && input.entry !== undefined)
    throw new UserError('usage', 'Both a node and an entry are given', { hint: 'Keep one of them.' })
  const library = openLibrary(ctx)
  const chain = library.open(input.chain, input.skill, ctx.cwd)
  const variables = assign(withDefaults(chain, {}), input, chain, ctx.log)
  const position = { chain, node: input.node ?? entryNode(chain, input.entry), variables, stack: [] }
  const parent = ctx.config.chains.sessionsDir
  const now = new Date().toISOString()
  const judges = ctx.bus.listeners('chainDone')
  const record: SessionRecord = {
    format_version: 1,
    skill: basename(chain.skillDir),
    project: isInside(ctx.root, parent) ? join('..', relative(parent, ctx.root)) : ctx.root,
    status: 'active',
    ended_early: false,
    visit: 0,
    ...storedPosition(position, library),
    checksums: {},
    preloads: [],
    log_bytes: 0,
    started_at: now,
    updated_at: now,
    ...(!isEntry(position) && { began_midway: true }),
    ...(judges.length > 0 && { judged_by: judges }),
  }
  const { node, warnings, loaded, commit } = await prepareArrival(position, record, () => 0, library, ctx)
  warnings.push(
    ...ambiguityWarnings(chain, input, library, ctx.cwd),
    ...(await findFaultsAhead(position, library, ctx)),
  )
  const { checksums } = compareChecksums(record, [chain], library)
  warnOfLink(parent, ctx)
  const session = createSession(parent, chain.id, record, (draft) => commit(draft, { checksums }))
  return nodeAnswer(session, node, { warnings, loaded }, ctx)
}
