import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Context, commandLine, type Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink, writablePath } from '../../core/files/links.ts'
import { realPath } from '../../core/files/paths.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { mappingOf } from '../../core/mapping.ts'
import { askToOverwrite } from '../../core/next.ts'
import { plural, printable } from '../../core/text/text.ts'
import { findingsText, shortPath } from '../../skills/check/findings-text.ts'
import { checkChains } from '../check/validate.ts'
import { createChainReader, openLibrary } from '../file/library.ts'
import { parseChain } from '../file/read.ts'
import { NODE_TYPES } from '../file/shape.ts'

export interface Draft {
  chain_id: string
  nodes: Record<string, unknown>
  [key: string]: unknown
}

export function assertChainId(id: string): void {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,79}$/u.test(id) && !id.endsWith('.json')) return
  throw new UserError('chain.bad-name', `A chain cannot be named "${id}"`, {
    hint: 'Use up to 80 letters, digits and hyphens, without .json.',
  })
}

export interface NewFile {
  path: string
  text: string
}

interface WriteOptions {
  overwrite?: boolean
  /** Files that the chains name, and that are written with them. */
  files?: NewFile[]
  notes?: string[]
}

/** Writes new chains into a skill: all of them if they are valid, else none. The first is the one to start. */
export async function writeChains(
  skillDir: string,
  drafts: Draft[],
  options: WriteOptions,
  ctx: Context,
): Promise<Outcome> {
  const { overwrite, files: texts = [], notes = [] } = options
  const chains = drafts.map((draft) =>
    parseChain(join(skillDir, 'chains', `${draft.chain_id}.json`), `${JSON.stringify(draft, null, 2)}\n`),
  )
  const library = {
    ...openLibrary(ctx, createChainReader(chains)),
    draftTexts: new Map(texts.map(({ path, text }) => [path, text])),
  }
  const { fields: validation, findings } = await checkChains(chains, library, ctx)
  const types = drafts.flatMap((draft) => Object.values(draft.nodes).map((node) => mappingOf(node).type))
  const counts = NODE_TYPES.map((type) => [type, types.filter((other) => other === type).length] as const)
  const files = chains.map(({ path }) => path)
  const fields = { chain_id: chains[0]?.id, files, written: false, nodes: Object.fromEntries(counts), validation }
  const verdict = findingsText(findings, 'Validation', ctx.cwd)
  if (validation.errors > 0) return { fields, text: `${verdict} Nothing was written.`, failed: true }
  // The chains from last to first, so that nothing points at a file that is not there yet.
  const writes = [...texts, ...chains.toReversed()].map(({ path, text }) => ({
    path: writablePath(skillDir, path),
    text,
  }))
  const existing = [...files, ...texts.map(({ path }) => path)].filter((path) => existsSync(path)).join(', ')
  if (existing && !overwrite) {
    const reason = `There is already ${texts.length > 0 ? 'a file' : 'a chain'} at ${existing}.`
    return { fields, next: await askToOverwrite(ctx, reason, `May I replace ${existing}?`) }
  }
  warnOfLink(skillDir, ctx)
  for (const { path, text } of writes) {
    mkdirSync(dirname(path), { recursive: true })
    writeAtomic(path, text)
  }
  const wrote = files.map((path) => printable(`Wrote ${shortPath(path, ctx.cwd)}`))
  const nodes = `Nodes: ${counts.map(([type, count]) => plural(count, type)).join(', ')}.`
  const id = drafts[0]?.chain_id ?? ''
  const others = openLibrary(ctx)
    .matches(id, [])
    .filter((path) => realPath(path) !== realPath(files[0] ?? ''))
  if (others.length > 0)
    ctx.log.warn(`"${id}" is also ${others.join(' and ')}. Only the skill's path tells them apart.`)
  const start = `To walk it, run:\n${commandLine(ctx, 'start', id, '--skill', skillDir)}`
  return { fields: { ...fields, written: true }, text: [...wrote, nodes, verdict, ...notes, start].join('\n') }
}
