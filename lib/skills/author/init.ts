import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { CONFIG_FILES } from '../../core/config/locate.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext } from '../../core/next.ts'
import { shippedPath } from '../../core/package-root.ts'
import { realPath, statOf } from '../../core/paths.ts'
import { readRecord, writeAtomic, writeRecord } from '../../core/store.ts'
import { fillTemplate } from '../../core/template.ts'
import { decodeText, plural, withUnixLineEnds } from '../../core/text.ts'
import { shortPath } from '../check/findings-text.ts'
import { type Installed, installedSchema } from './installed-schema.ts'

const RECORD = '.skillwright.json'
const CONFIG = 'skill.config.ts'

const textOf = (file: string) => withUnixLineEnds(decodeText(readFileSync(file)).text)
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex')

function shippedFiles(skillsDir: string): { name: string; path: string; text: string }[] {
  const names = readdirSync(shippedPath('skills'), { recursive: true }).map(String).sort()
  return names
    .filter((name) => statOf(shippedPath('skills', name))?.isFile())
    .map((name) => ({ name, path: join(skillsDir, name), text: textOf(shippedPath('skills', name)) }))
}

/** Writes a config, and installs the skills that teach an agent these scripts. It also updates them. */
export async function initProject(
  { global, overwrite }: { global?: boolean; overwrite?: boolean },
  ctx: Context,
): Promise<Outcome> {
  const base = global ? homedir() : ctx.root
  const skillsDir = global ? ctx.config.skills.managedDir : ctx.config.skills.projectDir
  // Ours would win over a config of another name or in a folder above, and so switch it off.
  const other = [
    ...CONFIG_FILES.slice(0, -1)
      .map((name) => join(base, name))
      .filter(existsSync),
    global ? undefined : ctx.configFile,
  ].find((file) => file && file !== join(base, CONFIG))
  const config = other ? [] : [{ name: CONFIG, path: join(base, CONFIG), text: fillTemplate('skill.config.ts.txt') }]
  const sums = { ...readRecord<Installed>(join(skillsDir, RECORD), installedSchema)?.sha256 }
  const [written, unchanged, edited]: [string[], string[], string[]] = [[], [], []]
  for (const { name, path, text } of [...config, ...shippedFiles(skillsDir)]) {
    const present = existsSync(path) ? sha256(textOf(path)) : undefined
    // One that is still as an earlier release wrote it is ours to update.
    const list =
      present === sha256(text)
        ? unchanged
        : present === undefined || present === sums[name] || overwrite
          ? written
          : edited
    list.push(path)
    if (list !== edited) sums[name] = sha256(text)
    if (list !== written) continue
    mkdirSync(dirname(path), { recursive: true })
    writeAtomic(realPath(path), text)
  }
  writeRecord(join(skillsDir, RECORD), { format_version: 1, sha256: sums })
  const fields = { config: other ?? join(base, CONFIG), skills_dir: skillsDir, written, unchanged, edited }
  const text = `Wrote ${plural(written.length, 'file')}; ${unchanged.length} were up to date.\nConfig: ${shortPath(fields.config, ctx.cwd)}\nSkills: ${shortPath(skillsDir, ctx.cwd)}`
  if (edited.length === 0) return { fields, text }
  const list = edited.map((path) => shortPath(path, ctx.cwd)).join(', ')
  const need = {
    need: 'overwrite',
    reason: `Everything else is installed, but these have been edited and were kept: ${list}.`,
    ask: `May I replace ${list}? The edits would be lost.`,
  }
  return { fields, text, next: await buildNext(ctx, { ...need, flags: { overwrite: true } }) }
}
