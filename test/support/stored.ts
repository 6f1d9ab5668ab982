import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT, sandbox, writeFiles } from './sandbox.ts'

function filesOf(sample, part) {
  const dir = join(PROJECT, 'test/pinned/stored', sample)
  return readdirSync(dir, { recursive: true })
    .filter((name) => name.startsWith(`${part}/`) && statSync(join(dir, name)).isFile())
    .map((name) => [name.replaceAll('/dot-', '/.').slice(part.length + 1), readFileSync(join(dir, name), 'utf8')])
}

/** A sandbox that holds a sample of test/pinned/stored, as if it had been made there. */
export async function storedBox(t, sample, options = {}) {
  const box = await sandbox(t, { ...options, files: Object.fromEntries(filesOf(sample, 'project')) })
  const commit = box.git('rev-parse', 'HEAD')
  const placed = (text) => text.replaceAll('"/project', `"${box.repo}`).replaceAll('0'.repeat(40), commit)
  writeFiles(box.home, Object.fromEntries(filesOf(sample, 'home').map(([name, text]) => [name, placed(text)])))
  return box
}

/** `value` without the fields that `earlier` lacks, since a release may add some. */
export function cutTo(earlier, value) {
  if (typeof earlier !== 'object' || typeof value !== 'object' || !earlier || !value) return value
  if (Array.isArray(value)) return value.map((item, at) => cutTo(earlier[at], item))
  return Object.fromEntries(Object.keys(earlier).map((key) => [key, cutTo(earlier[key], value[key])]))
}
