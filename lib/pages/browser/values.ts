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

/** What `--values` gives: JSON, or the path of a file of it. */
export async function readValues(given: string, cwd: string): Promise<Record<string, unknown>> {
  const isInline = /^\s*[{[]/.test(given)
  const subject = isInline ? '--values' : expandPath(given, cwd)
  const hint = `Give a JSON object by key, such as '{"name": "Ada"}', or the path of a file that holds one.`
  let values: unknown
  try {
    values = await parseJson(isInline ? given : readTextFile(subject))
  } catch (error) {
    throw new UserError('values.unreadable', `${subject} cannot be read: ${messageOf(error)}`, { hint })
  }
  if (isMapping(values)) return values
  throw new UserError('values.unreadable', `${subject} is not a JSON object`, { hint })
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
  if (fields.some((field) => field.type === 'file' && field.key === key))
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
