// Words the answers of the commands that walk a chain, as text and as JSON fields.

import { type Context, commandLine, type Outcome } from '../../core/context.ts'
import type { Problem } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { excerpt, plural, printable } from '../../core/text/text.ts'
import type { CheckResult, ShownNode } from '../output-schema.ts'
import { pageOf } from './pages.ts'
import { chainIdOf, nameOfPlace } from './place.ts'
import type { Session } from './store.ts'
import type { Passage } from './transition.ts'

/** What a command has to say beside the node. */
export interface News extends Passage {
  already_done?: true
  check_result?: CheckResult
  /** The nodes that were passed over, as `chain:node`. */
  exhausted?: string[]
  /** The files of the chains that were edited since the session last moved. */
  edited?: string[]
  warnings?: string[]
  /** The keys of the preloads to point out: those just loaded or, for an agent that may have lost its context, all. */
  loaded?: string[]
}

/** A command on this session, ready for a shell. */
export function commandFor(name: string, { id }: Session, ctx: Context, ...flags: string[]): string {
  return commandLine(ctx, name, '--session', id, ...flags)
}

export const positionFields = ({ id, record }: Session) => ({
  session_id: id,
  current_chain: chainIdOf(record.current),
  current_node: record.current.node,
  node_status: record.status === 'completed' && !record.ended_early ? 'completed' : 'active',
  visit: record.visit,
})

export const preloadedKeys = ({ record }: Session) => unique(record.preloads.map(({ key }) => key))

/** `undefined` for a session that has not reached an end of its chain. */
export function outcomeOf({ record }: Session): 'succeeded' | 'failed' | undefined {
  if (record.status === 'active' || record.ended_early) return undefined
  return record.failed ? 'failed' : 'succeeded'
}

export function statusInWords({
  status,
  ended_early,
  outcome,
}: {
  status: string
  ended_early: boolean
  outcome?: string
}) {
  if (outcome === 'failed') return outcome
  return ended_early ? 'ended early' : status
}

/** The error with which every command that ends a failed session, or tries to go on with one, exits 1. */
export function failureOf({ record }: Session): Problem | undefined {
  if (!record.failed) return undefined
  const message = printable(`The chain failed: it ended at ${nameOfPlace(record.current)}, whose outcome is "failed"`)
  return { code: 'chain.failed', message, hint: 'Tell the user that the work was not finished, and why.' }
}

export function summaryOf({ record }: Session): string {
  const place = printable(nameOfPlace(record.current))
  if (record.failed) return `Failed at ${place}, after ${plural(record.visit, 'node')}.`
  return record.ended_early
    ? `Ended before the chain's end, at ${place}, with ${plural(record.visit - 1, 'node')} done.`
    : `Completed after ${plural(record.visit, 'node')}.`
}

/** Warns on stderr, and gives the same in fields. */
export function newsFields({ edited = [], warnings = [], loaded: _, ...passage }: News, ctx: Context) {
  const all = [
    ...edited.map((file) => `${file} was edited during this session, which now follows the new text.`),
    ...warnings,
  ]
  for (const warning of all) ctx.log.warn(warning)
  return { ...passage, ...(edited.length > 0 && { chain_changed: true }), warnings: all }
}

const notesOn = (news: News) =>
  [
    news.already_done && 'That visit was done already, so nothing has changed.',
    news.check_result?.passed && 'The check of the last step passed.',
    news.default_taken && 'The choice matched none of those offered, so the default was taken.',
    news.exhausted &&
      excerpt(printable(`No rounds are left for ${news.exhausted.join(' or ')}, so that loop is over.`), 200),
    news.returned_from_delegate && 'The delegated chain has ended.',
  ].filter((note) => typeof note === 'string')

export function endAnswer(session: Session, news: News, ctx: Context): Outcome {
  const { status, ended_early, current } = session.record
  const summary = summaryOf(session)
  const fields = {
    status,
    session_id: session.id,
    summary,
    ended_early,
    outcome: outcomeOf(session),
    variables: current.variables,
  }
  return {
    fields: { ...fields, ...newsFields(news, ctx) },
    text: [...notesOn(news), `Session ${session.id}: ${summary} There is nothing more to run.`].join('\n'),
    error: failureOf(session),
  }
}

function bodyOf({ content = '', prompt, choices }: ShownNode, { record }: Session): string {
  const options = choices?.map(
    ({ index, label, description }) => `${index}. ${label}${description && `: ${description}`}`,
  )
  const { variables } = record.current
  const state = Object.keys(variables).length > 0 ? `\n\nVariables: ${JSON.stringify(variables)}` : ''
  return printable(options ? `${prompt?.trimEnd()}\n\n${options.join('\n')}` : content).trimEnd() + state
}

/** What the agent should know of a step before it says that the step is done. */
function demandsOf({ check, check_timeout_seconds: seconds, ends_in_failure }: ShownNode): string[] {
  const command = excerpt(printable(check ?? ''), 200)
  return [
    check && `The command below runs this check, which must pass, and may take up to ${seconds} s: ${command}`,
    ends_in_failure && 'The chain ends with this step, as a failure.',
  ].filter((line) => typeof line === 'string')
}

function nodeText(session: Session, node: ShownNode, news: News, number: number | undefined, ctx: Context): string {
  const { current, visit, stack } = session.record
  const page = pageOf(bodyOf(node, session), number)
  const marks = [
    `visit ${visit}`,
    node.round && `round ${node.round} of ${node.max_visits}`,
    stack.length > 0 && `depth ${stack.length}`,
    page.pages > 1 && `page ${page.number} of ${page.pages}`,
  ]
  const title = excerpt(printable(`${nameOfPlace(current)} ${node.name}`), 160)
  const keys = excerpt(printable(news.loaded?.join(', ') ?? ''), 100)
  const showPreloads = () => commandFor('content', session, ctx, '--preloads')
  const loaded = news.loaded?.length ? [`Read the preloaded texts (${keys}) with: ${showPreloads()}`] : []
  const done = commandFor('done', session, ctx, '--visit', String(visit))
  const endings = {
    step: [...demandsOf(node), `When this step is done, run:\n${done}`].join('\n'),
    decision: `Decide, then run this with the number of your choice for N:\n${done} --choice N`,
    delegate: `To go on, run:\n${done}`,
  }
  const more = () =>
    `There is more. Before you act on it, run:\n${commandFor('next', session, ctx, '--page', String(page.number + 1))}`
  const links = node.link_folders ? [printable(`Its links start from ${node.link_folders.join(' or ')}`)] : []
  const firstLine = `[${node.type}] ${title} (${marks.filter(Boolean).join(', ')})`
  const heading = [firstLine, ...notesOn(news), ...loaded, ...links].join('\n')
  return `${heading}\n\n${page.text.replace(/\n$/, '')}\n\n${page.number < page.pages ? more() : endings[node.type]}`
}

/** The current node, as `start`, `next` and `done` give it. With `page`, the JSON too holds only that page. */
export function nodeAnswer(session: Session, node: ShownNode, news: News, ctx: Context, page?: number): Outcome {
  const { current, stack, status } = session.record
  const text = nodeText(session, node, news, page, ctx)
  const part = page === undefined || node.type !== 'step' ? undefined : pageOf(node.content ?? '', page)
  const fields = {
    ...positionFields(session),
    ...node,
    ...(part && { content: part.text, page: part.number, pages: part.pages }),
    status,
    delegate_depth: stack.length,
    preloaded_keys: preloadedKeys(session),
    variables: current.variables,
    ...newsFields(news, ctx),
  }
  return { fields, text }
}
