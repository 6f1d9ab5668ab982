import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { CONFIG_FILES } from '../../core/config/locate.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { codeOf, messageOf, UserError } from '../../core/errors.ts'
import { buildNext } from '../../core/next.ts'
import { shippedPath } from '../../core/package-root.ts'
import { realPath, statOf } from '../../core/paths.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord, writeAtomic, writeRecord } from '../../core/store.ts'
import { fillTemplate } from '../../core/template.ts'
import { decodeText, plural, withUnixLineEnds } from '../../core/text.ts'
import { shortPath } from '../check/findings-text.ts'
import { type Installed, installedSchema } from './installed-schema.ts'

const RECORD = '.skillwright.json'
const CONFIG = 'skill.config.ts'

const textOf = (file: string) => withUnixLineEnds(decodeText(readFileSync(file)).text)

function shippedFiles(skillsDir: string): { name: string; path: string; text: string }[] {
  const names = readdirSync(shippedPath('skills'), { recursive: true }).map(String).sort()
  return names
    .filter((name) => statOf(shippedPath('skills', name))?.isFile())
    .map((name) => ({ name, path: join(skillsDir, name), text: textOf(shippedPath('skills', name)) }))
}

function readSums(skillsDir: string): Record<string, string> {
  try {
    return { ...readRecord<Installed>(join(skillsDir, RECORD), installedSchema)?.sha256 }
  } catch (error) {
    if (codeOf(error) !== 'store.damaged') throw error
    throw new UserError('store.damaged', messageOf(error), { hint: 'Delete that one file, and run init again.' })
  }
}

/** Writes a config, and installs the skills that teach an agent these scripts. It also updates them. */
export async function initProject(
  { global, overwrite }: { global?: boolean; overwrite?: boolean },
  ctx: Context,
): Promise<Outcome> {
  const base = global ? homedir() : ctx.root
  const skillsDir = global ? ctx.config.skills.managedDir : ctx.config.skills.projectDir
  const [inForce] = [
    ...CONFIG_FILES.slice(0, -1)
      .map((name) => join(base, name))
      .filter(existsSync),
    ...(global || !ctx.configFile ? [] : [ctx.configFile]),
  ]
  const sums = readSums(skillsDir)
  const known = { ...sums }
  const present = existsSync(skillsDir) ? readdirSync(skillsDir) : []
  // A skill of the user's may have one of our names.
  const isForeign = (name: string) => {
    const [folder = ''] = name.split('/')
    return !overwrite && !Object.keys(known).some((file) => file.startsWith(`${folder}/`)) && present.includes(folder)
  }
  const [written, unchanged, edited]: [string[], string[], string[]] = [[], [], []]
  for (const { name, path, text } of shippedFiles(skillsDir)) {
    const found = existsSync(path) ? sha256(textOf(path)) : undefined
    // One that is still as an earlier release wrote it is ours to update.
    const isOurs = overwrite || (!isForeign(name) && (found === undefined || found === sums[name]))
    const list = found === sha256(text) ? unchanged : isOurs ? written : edited
    if (found === undefined && !isOurs) continue
    list.push(path)
    if (list !== edited) sums[name] = sha256(text)
    if (list !== written) continue
    mkdirSync(dirname(path), { recursive: true })
    writeAtomic(realPath(path), text)
  }
  // A config is the user's from the moment that it exists, and a second would switch it off.
  if (!inForce) writeAtomic(join(base, CONFIG), fillTemplate('skill.config.ts.txt'))
  if (!inForce) written.push(join(base, CONFIG))
  writeRecord(join(skillsDir, RECORD), { format_version: 1, sha256: sums })
  const fields = { config: inForce ?? join(base, CONFIG), skills_dir: skillsDir, written, unchanged, edited }
  const text = `Wrote ${plural(written.length, 'file')}; ${unchanged.length} were up to date.\nConfig: ${shortPath(fields.config, ctx.cwd)}\nSkills: ${shortPath(skillsDir, ctx.cwd)}`
  if (edited.length === 0) return { fields, text }
  const list = edited.map((path) => shortPath(path, ctx.cwd)).join(', ')
  const need = {
    need: 'overwrite',
    reason: `Everything else is installed, but these are not as we wrote them, and were kept: ${list}.`,
    ask: `May I replace ${list}? The edits would be lost.`,
  }
  return { fields, text, next: await buildNext(ctx, { ...need, flags: { overwrite: true } }) }
}
