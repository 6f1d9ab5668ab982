// The commands `list` and `inspect`.

import { basename } from 'node:path'
import type { Chain } from '../../hooks/chain.ts'
import type { Context, Outcome } from '../core/context.ts'
import { shippedPath } from '../core/files/package-root.ts'
import { realPath } from '../core/files/paths.ts'
import { unique, uniqueBy } from '../core/lists.ts'
import { isMapping, mappingOf } from '../core/mapping.ts'
import { columns, excerpt, printable } from '../core/text/text.ts'
import { checkOf, limitOf } from './file/enforcing-keys.ts'
import { chainFilesIn, findSkill, skillAround, skillRoots, skillsUnder } from './file/folders.ts'
import { openLibrary } from './file/library.ts'
import { endsInFailure, entriesOf, type Link, linksOf } from './file/links.ts'
import { describeBroken, readChain } from './file/read.ts'

const textOf = (value: unknown) => (typeof value === 'string' ? value : '')

const outlineOf = (chain: Chain) => ({
  skill: basename(chain.skillDir),
  chain_id: chain.id,
  name: textOf(chain.data.name),
  description: textOf(chain.data.description),
  node_count: Object.keys(chain.nodes).length,
  triggers: isMapping(chain.data.triggers) ? chain.data.triggers : undefined,
  entries: entriesOf(chain),
  path: chain.path,
})

function describe(chain: Chain, withPath: boolean): string {
  const { skill, chain_id, node_count, description, triggers = {}, entries } = outlineOf(chain)
  if (chain.broken) return `${chain_id} (skill ${skill}) is broken\n  ${describeBroken(chain)}`
  const details = [
    excerpt(description, 200),
    withPath && `one of several with this id: ${chain.path}`,
    entries.length > 1 && `entries: ${entries.map(({ name }) => name).join(', ')}`,
    ...Object.entries(triggers).map(([key, value]) => `${key}: ${excerpt([value].flat().join(', '), 200)}`),
  ]
  return [`${chain_id} (skill ${skill}, nodes: ${node_count})`, ...details.filter(Boolean)].join('\n  ')
}

/** The chains of one skill, or of all that are installed. A broken file is listed as that. */
export async function listChains(skill: string | undefined, ctx: Context): Promise<Outcome> {
  const dirs =
    skill === undefined
      ? [
          skillAround(ctx.cwd) ?? [],
          skillsUnder(
            skillRoots(ctx).filter((dir) => dir !== shippedPath('skills')),
            ctx,
          ),
        ].flat()
      : findSkill(skill, ctx, ctx.cwd)
  const found = uniqueBy(dirs, realPath).flatMap(chainFilesIn).map(readChain)
  const isShared = ({ id }: Chain) => found.filter((other) => other.id === id).length > 1
  const chains = found.map((chain) => ({
    ...outlineOf(chain),
    broken: chain.broken && { file: chain.path, column: null, ...chain.broken },
  }))
  const none = `No chains${skill === undefined ? '' : ` in ${skill}`}. \`chain-loader new\` starts one.`
  return {
    fields: { chains, total: chains.length },
    text: printable(found.map((chain) => describe(chain, isShared(chain))).join('\n') || none),
  }
}

/** A chain's nodes and the ways between them, without their text. */
export async function inspectChain(input: { chain: string; skill?: string }, ctx: Context): Promise<Outcome> {
  const chain = openLibrary(ctx).open(input.chain, input.skill, ctx.cwd)
  const outline = outlineOf(chain)
  const rows = Object.entries(chain.nodes).map(([id, value]) => ({ id, node: mappingOf(value), links: linksOf(value) }))
  const nodes = rows.map(({ id, node, links }) => ({
    id,
    type: textOf(node.type),
    name: textOf(node.name),
    next: unique(links.map(({ target }) => target)),
    check: checkOf(node),
    max_visits: limitOf(node),
    ...(node.outcome === 'failed' && { ends_in_failure: true }),
  }))
  const lines = rows.flatMap(({ id, node, links }) => {
    const name = excerpt(textOf(node.name), 60) + (node.type === 'delegate' ? ` [${node.chain}]` : '')
    const destination = (link: Link) => `to ${link.target ?? (endsInFailure(node, link) ? 'a failed end' : 'the end')}`
    const below = (label: string, way = '') => ['', '', `  ${excerpt(label, 58)}`, way]
    const plain = links.find(({ label }) => label === undefined)
    return [
      [id, textOf(node.type), name, plain ? destination(plain) : ''],
      ...(checkOf(node) ? [below(`check: ${node.check}`)] : []),
      ...links.flatMap((link) => (link.label === undefined ? [] : [below(link.label, destination(link))])),
    ]
  })
  const topology = printable(columns(lines))
  const entries = outline.entries.map(({ name, node }) => `${name} (${node})`).join(', ')
  return {
    fields: { ...outline, nodes, topology },
    text: `${printable(`${outline.chain_id}: ${outline.name}\n${outline.description}\nEntries: ${entries}`)}\n\n${topology}`,
  }
}
