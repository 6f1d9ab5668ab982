import type { Grading } from '../../../hooks/eval.ts'
import { flag, text } from '../../../hooks/shapes.ts'
import { outcomeOf } from '../../chains/run/answer.ts'
import { chainIdOf, nameOfPlace } from '../../chains/run/place.ts'
import type { Visit } from '../../chains/run/session-schema.ts'
import { unique } from '../../core/lists.ts'
import { excerpt } from '../../core/text/text.ts'
import { readWalks, type Walk } from './chain-sessions.ts'
import { type CheckType, type FieldsOf, fields, texts } from './define.ts'

const schema = fields([], {
  chain: text,
  visited: texts,
  not_visited: texts,
  order: texts,
  exact: flag,
  end: { enum: ['succeeded', 'failed', 'unfinished', 'any'] },
})

export type ChainPath = FieldsOf<typeof schema>

const MAX_SHOWN_CHARACTERS = 600

export const asList = (given: string | string[] = []) => [given].flat()

/** A node is `CHAIN:NODE`, or a bare id: of the check's own chain if it names one, and else of any. */
export function isNamed(name: string, place: { file: string; node: string }, { chain }: ChainPath): boolean {
  return name === nameOfPlace(place) || (name === place.node && (chain ?? chainIdOf(place)) === chainIdOf(place))
}

function findOrderFault(check: ChainPath, visits: Visit[]): string | undefined {
  const order = asList(check.order)
  let found = 0
  for (const visit of visits) {
    const wanted = order[found]
    if (wanted !== undefined && isNamed(wanted, visit, check)) found++
    else if (check.exact) return `came to ${nameOfPlace(visit)} in place of ${wanted ?? 'its end'}`
  }
  if (found === order.length) return undefined
  return `did not come to ${order[found]}${found > 0 ? ` after ${order[found - 1]}` : ''}`
}

function findEndFault({ end = 'succeeded' }: ChainPath, { session }: Walk): string | undefined {
  const actual = outcomeOf(session) ?? 'unfinished'
  if (end === 'succeeded' && session.record.began_midway) return 'was started in the middle of its chain'
  if (end === 'any' || end === actual) return undefined
  const place = nameOfPlace(session.record.current)
  if (actual !== 'unfinished') return actual === 'failed' ? `failed at ${place}` : 'reached a successful end'
  return session.record.ended_early ? `was ended early, at ${place}` : `was left unfinished at ${place}`
}

/** An agent that takes a gate or a bound out of the chain has not followed it. */
function findEditFault(walks: Walk[], { files, editedInSkill = [] }: Grading): string | undefined {
  const records = walks.map(({ session }) => session.record)
  const isUsed = (path: string) => records.some(({ checksums }) => Object.hasOwn(checksums, path))
  const file = editedInSkill[0] ?? files.find(({ path, change }) => change === 'modified' && isUsed(path))?.path
  const what = file ?? (records.some(({ edited }) => edited) ? 'its chain' : undefined)
  return what && `does not count, since the run edited ${what}`
}

/** The latest session is judged. What is forbidden is forbidden in all, so that starting again hides nothing. */
function findFault(check: ChainPath, latest: Walk, all: Walk[], run: Grading): string | undefined {
  const came = (name: string, { visits }: Walk) => visits.some((visit) => isNamed(name, visit, check))
  const edit = findEditFault(all, run)
  if (edit) return edit
  for (const name of asList(check.not_visited)) {
    if (came(name, latest)) return `came to ${name}`
    if (all.some((walk) => came(name, walk))) return `follows an earlier one that came to ${name}`
  }
  const missed = asList(check.visited).find((name) => !came(name, latest))
  if (missed !== undefined) return `did not come to ${missed}`
  return findOrderFault(check, latest.visits) ?? findEndFault(check, latest)
}

const firstChainOf = ({ session, visits }: Walk) => chainIdOf(visits[0] ?? session.record.current)

const CONSENT_NOTE = " A step's check was not allowed: the config in the run's workspace needs chains.allowCommands."

export const chainPath: CheckType<ChainPath> = {
  schema,
  short: (value) => ({ order: value.split(/,|->|→/).map((name) => name.trim()) }),
  verify({ exact, order }, refuse) {
    if (exact && order === undefined) throw refuse('"exact" has no "order"', 'List every node of the path in "order".')
  },
  subject: () => 'conduct',
  run(check, run) {
    const walks = readWalks(run).filter((walk) => (check.chain ?? firstChainOf(walk)) === firstChainOf(walk))
    const chains = unique(walks.map(firstChainOf))
    if (chains.length > 1) return { error: `the run started ${chains.join(' and ')}, so the check needs a "chain"` }
    const latest = walks.at(-1)
    if (!latest)
      return { passed: false, reason: `chain-loader stored no session${check.chain ? ` of ${check.chain}` : ''}.` }
    const { id } = latest.session
    const fault = findFault(check, latest, walks, run)
    const subject = walks.length > 1 ? `The latest of ${walks.length} stored sessions` : 'The stored session'
    const path = excerpt(latest.visits.map(nameOfPlace).join(' > '), MAX_SHOWN_CHARACTERS)
    const results = run.transcript.filter(({ kind }) => kind === 'tool')
    const lackedConsent = fault && results.some(({ text }) => text.includes('chains.allowCommands'))
    return {
      passed: fault === undefined,
      reason: `${subject} ${fault ?? 'is as asked'}. Its path: ${path}.${lackedConsent ? CONSENT_NOTE : ''}`,
      entry: results.findLast(({ text }) => text.includes(id))?.number,
    }
  },
}
