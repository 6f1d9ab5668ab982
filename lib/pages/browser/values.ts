import { readFileSync } from 'node:fs'
import { basename, extname } from 'node:path'
import type { FillField } from '../../../hooks/fill.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { isMapping, own } from '../../core/mapping.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseJson } from '../../core/text/json.ts'

const MAX_MEGABYTES = 50

const MEDIA: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.svg': 'image/svg+xml',
  '.pdf': 'application/pdf',
  '.json': 'application/json',
  '.zip': 'application/zip',
  '.txt': 'text/plain',
  '.md': 'text/markdown',
  '.csv': 'text/csv',
  '.mp3': 'audio/mpeg',
  '.mp4': 'video/mp4',
}

/** The rows of `--values`, before they are held against a form: a JSON list, or the text of a CSV file. */
export interface ManyRows {
  source: string
  list?: unknown[]
  table?: string
}

const VALUES_HINT = `Give a JSON object by key, such as '{"name": "Ada"}', or the path of a file that holds one.`

/** A number that would lose digits, such as 1.10 or a long id, is kept as the text that was written. */
const keepingDigits = (json: string) =>
  json.replace(/"(?:[^"\\]|\\.)*"?|-?\d[\d.eE+-]*/gs, (token) =>
    /^-?[\d.]+$/.test(token) && String(Number(token)) !== token ? `"${token}"` : token,
  )

/** What `--values` gives: JSON, or the path of a file of JSON or CSV. */
export async function readValuesOrRows(
  given: string,
  cwd: string,
): Promise<{ values: Record<string, unknown> } | { rows: ManyRows }> {
  const isInline = /^\s*[{[]/.test(given)
  const source = isInline ? '--values' : expandPath(given, cwd)
  const refusal = (fault: string, hint = VALUES_HINT) =>
    new UserError('values.unreadable', `${source} ${fault}`, { hint })
  if (!isInline && /\.(xlsx?|ods|numbers)$/i.test(source))
    throw refusal('is a workbook', 'Save its sheet as "CSV UTF-8".')
  if (!isInline && (statOf(source)?.size ?? 0) > MAX_MEGABYTES * 2 ** 20)
    throw refusal(`is larger than ${MAX_MEGABYTES} MB`, 'Split it into smaller files.')
  let values: unknown
  try {
    const text = isInline ? given : readTextFile(source)
    const isTable = /\.[ct]sv$/i.test(source) || !(/\.json\w?$/i.test(source) || /^\s*[{[/]/.test(text))
    if (isTable) return { rows: { source, table: text } }
    // The first parse is for its message, which names the place in the text as it was written.
    await parseJson(text)
    values = await parseJson(keepingDigits(text))
  } catch (error) {
    throw refusal(`cannot be read: ${messageOf(error)}`, error instanceof UserError ? error.hint : undefined)
  }
  if (isMapping(values)) return { values }
  if (Array.isArray(values)) return { rows: { source, list: values } }
  throw refusal('is not a JSON object')
}

/** For a command that takes one set of values. */
export async function readValues(given: string, cwd: string): Promise<Record<string, unknown>> {
  const read = await readValuesOrRows(given, cwd)
  if ('values' in read) return read.values
  throw new UserError('values.unreadable', `${read.rows.source} is not a JSON object`, { hint: VALUES_HINT })
}

/** The value that a report knows by `name`, whether it was given flat or nested. */
export function valueAt(values: unknown, name: string): unknown {
  if (typeof values !== 'object' || values === null) return undefined
  const entries = Object.entries(values).map(
    ([key, value]) => [Array.isArray(values) ? `[${key}]` : key, value] as const,
  )
  const whole = entries.find(([key]) => key === name)
  if (whole) return whole[1]
  const outer = entries.filter(([key]) => name.startsWith(`${key}.`) || name.startsWith(`${key}[`))
  return outer
    .map(([key, value]) => valueAt(value, name.slice(key.length).replace(/^\./, '')))
    .find((value) => value !== undefined)
}

const upload = (name: string, bytes: Buffer) => ({
  name,
  type: own(MEDIA, extname(name).toLowerCase()) ?? 'application/octet-stream',
  base64: bytes.toString('base64'),
})

function readUpload(given: string, key: string, cwd: string) {
  const file = expandPath(given, cwd)
  const stats = statOf(file)
  if (stats?.isFile() && stats.size <= MAX_MEGABYTES * 2 ** 20) return upload(basename(file), readFileSync(file))
  const fault = stats?.isFile() ? `is larger than ${MAX_MEGABYTES} MB` : 'is not a file'
  throw new UserError('values.file', `${file}, given for ${key}, ${fault}`, {
    hint: 'Give the path of a file, from the working directory.',
  })
}

/** A page cannot open a path, so each file field gets the file itself. */
export function withFiles(value: unknown, fields: FillField[], cwd: string, path = ''): unknown {
  const key = path.replace(/\[\d+\]|\.\d+\b/g, '[]')
  if (fields.some((field) => field.type === 'file' && [key, path].includes(field.key)))
    return [value].flat().map((item) => (typeof item === 'string' ? readUpload(item, path, cwd) : item))
  if (Array.isArray(value)) return value.map((item, index) => withFiles(item, fields, cwd, `${path}[${index}]`))
  if (!isMapping(value)) return value
  const pathTo = (name: string) => (path ? `${path}.${name}` : name)
  const entries = Object.entries(value).map(([name, inner]) => [name, withFiles(inner, fields, cwd, pathTo(name))])
  return Object.fromEntries(entries)
}

/** A few bytes under a name that the field accepts. */
export function sampleFile({ limits }: FillField) {
  const [accepted = '.txt'] = limits?.accept?.split(',').map((kind) => kind.trim()) ?? []
  const extension = accepted.startsWith('.')
    ? accepted
    : (Object.keys(MEDIA).find((other) => MEDIA[other]?.startsWith(accepted.replace('*', ''))) ?? '.txt')
  return upload(`sample${extension}`, Buffer.from('Sample'))
}
