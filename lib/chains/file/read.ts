import { readFileSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { isMapping, itemsOf, mappingOf } from '../../core/mapping.ts'
import { decodeText, isBinary, NOT_TEXT, warnUnlessUnicode } from '../../core/text/decode.ts'
import { reparseJson } from '../../core/text/json-syntax.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'

const MAX_MEGABYTES = 5

/** A chain, or a text that it names, however it was saved. */
export function readText(path: string): string {
  const stats = statOf(path)
  // Reading a pipe would wait for ever.
  if (!stats?.isFile()) throw new Error(stats ? 'is not a regular file' : 'does not exist')
  if (stats.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`is larger than ${MAX_MEGABYTES} MB`)
  let bytes: Buffer
  try {
    bytes = readFileSync(path)
  } catch (error) {
    throw new Error(`cannot be read (${messageOf(error)})`)
  }
  const decoded = decodeText(bytes)
  if (isBinary(decoded)) throw new Error(`${NOT_TEXT} (save it as UTF-8)`)
  warnUnlessUnicode(path, decoded)
  return withUnixLineEnds(decoded.text)
}

/** `null` for a key that is no target is a key left out. */
function dropNulls(data: Record<string, unknown>): void {
  const drop = (object: unknown, targets: string[] = []) => {
    const record = mappingOf(object)
    for (const key of Object.keys(record)) if (record[key] === null && !targets.includes(key)) delete record[key]
  }
  const variables = Object.values(mappingOf(data.variables))
  for (const part of [data, ...itemsOf(data.entries), ...itemsOf(data.preload), ...variables]) drop(part)
  for (const node of Object.values(mappingOf(data.nodes)))
    for (const part of [node, ...itemsOf(mappingOf(node).choices)]) drop(part, ['next', 'default', 'on_exhausted'])
}

export function parseChain(path: string, text: string): Chain {
  const chain = { id: basename(path).replace(/\.json$/i, ''), path, skillDir: dirname(dirname(path)), text }
  const broken = (fault: Chain['broken']) => ({ ...chain, data: {}, nodes: {}, broken: fault })
  let data: unknown
  try {
    data = JSON.parse(text)
  } catch (error) {
    // Strict, because other loaders and editors read these files too.
    const { words = messageOf(error), line = 1, column = 1 } = reparseJson(text, false).fault ?? {}
    return broken({ message: `The file is not valid JSON: ${words}`, line, column })
  }
  if (!isMapping(data)) return broken({ message: 'The file does not hold a JSON object', line: 1 })
  dropNulls(data)
  return { ...chain, data, nodes: mappingOf(data.nodes) }
}

/** Never throws: a file that cannot be used is a chain that is `broken`. */
export function readChain(path: string): Chain {
  try {
    return parseChain(path, readText(path))
  } catch (error) {
    return { ...parseChain(path, '{}'), broken: { message: `The file ${messageOf(error)}`, line: 1 } }
  }
}

export function describeBroken({ path, broken }: Chain): string {
  return `${path}${broken?.column ? `:${broken.line}:${broken.column}` : ''}: ${broken?.message}`
}

export function assertWhole(chain: Chain): Chain {
  if (!chain.broken) return chain
  throw new UserError('chain.broken', describeBroken(chain), { hint: 'Fix or restore the file.' })
}
