// Words the answers of the commands that walk a chain, as text and as JSON fields.

import { type Context, commandLine, type Outcome } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { excerpt, plural, printable } from '../../core/text/text.ts'
import type { ShownNode } from '../output-schema.ts'
import { pageOf } from './pages.ts'
import { chainIdOf } from './place.ts'
import type { Session } from './store.ts'
import type { Passage } from './transition.ts'

/** What a command has to say beside the node. */
export interface News extends Passage {
  already_done?: true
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

export function summaryOf({ record }: Session): string {
  const place = `${chainIdOf(record.current)}:${record.current.node}`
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
    news.default_taken && 'The choice matched none of those offered, so the default was taken.',
    news.returned_from_delegate && 'The delegated chain has ended.',
  ].filter((note) => typeof note === 'string')

export function endAnswer(session: Session, news: News, ctx: Context): Outcome {
  const { status, ended_early, current } = session.record
  const summary = summaryOf(session)
  const fields = { status, session_id: session.id, summary, ended_early, variables: current.variables }
  return {
    fields: { ...fields, ...newsFields(news, ctx) },
    text: [...notesOn(news), `Session ${session.id}: ${summary} There is nothing more to run.`].join('\n'),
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

function nodeText(session: Session, node: ShownNode, news: News, number: number | undefined, ctx: Context): string {
  const { current, visit, stack } = session.record
  const page = pageOf(bodyOf(node, session), number)
  const marks = [
    `visit ${visit}`,
    stack.length > 0 && `depth ${stack.length}`,
    page.pages > 1 && `page ${page.number} of ${page.pages}`,
  ]
  const title = excerpt(printable(`${chainIdOf(current)}:${current.node} ${node.name}`), 160)
  const keys = excerpt(printable(news.loaded?.join(', ') ?? ''), 100)
  const showPreloads = () => commandFor('content', session, ctx, '--preloads')
  const loaded = news.loaded?.length ? [`Read the preloaded texts (${keys}) with: ${showPreloads()}`] : []
  const done = commandFor('done', session, ctx, '--visit', String(visit))
  const endings = {
    step: `When this step is done, run:\n${done}`,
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
