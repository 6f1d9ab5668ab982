import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { configIn } from '../../core/config/locate.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { codeOf, messageOf, UserError } from '../../core/errors.ts'
import { leadsOut, warnOfLink, withRealPath } from '../../core/files/links.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { askToOverwrite } from '../../core/next.ts'
import { processIdentity } from '../../core/process/table.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import { homeDir } from '../../core/surroundings.ts'
import { decodeText } from '../../core/text/decode.ts'
import { plural, withUnixLineEnds } from '../../core/text/text.ts'
import { shortPath } from '../check/findings-text.ts'
import { SKILL_FILE } from '../skill-file.ts'
import { configLines, describeCollection, NO_COLLECTION, planCollection, warnOfUnlisted } from './init-collection.ts'
import { chooseFolders, type Destination, warnOfNamesakes } from './init-folders.ts'
import { INIT_CONFIG, RECORD } from './init-record.ts'
import { installedFormat } from './installed-schema.ts'

/** A user's file is only compared with ours, so its encoding needs no message. */
const readText = (file: string) => withUnixLineEnds(decodeText(readFileSync(file)).text)

interface ShippedFile {
  /** Its path under the folder of skills, which starts with its skill's name. */
  name: string
  path: string
  text: string
}

/** The files of one shipped skill. Its SKILL.md comes last, so that no host loads half of a skill. */
function readShippedFiles(skill: string, skillsDir: string): ShippedFile[] {
  const names = readdirSync(shippedPath('skills', skill), { recursive: true }).map((file) => `${skill}/${file}`)
  const isLast = (name: string) => Number(basename(name) === SKILL_FILE)
  return names
    .filter((name) => statOf(shippedPath('skills', name))?.isFile())
    .sort((a, b) => isLast(a) - isLast(b) || (a < b ? -1 : 1))
    .map((name) => ({ name, path: join(skillsDir, name), text: readText(shippedPath('skills', name)) }))
}

/** The files in a skill's folder, without the drafts that a killed command left, which are removed. */
function listAndTidy(dir: string, shipped: ShippedFile[]): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { recursive: true }).map((file) => join(dir, String(file))) : []
  return entries.filter((path) => {
    const [, file, pid] = /^(.+)\.(\d{1,10})\.tmp$/.exec(path) ?? []
    const isDraft = shipped.some((ours) => ours.path === file)
    if (isDraft && processIdentity(Number(pid)) === undefined && !leadsOut(path, dir)) rmSync(path)
    return !isDraft && !statOf(path)?.isDirectory()
  })
}

const readChecksum = (path: string) => (existsSync(path) ? sha256(readText(path)) : undefined)

type Installation = Record<'written' | 'unchanged' | 'edited', string[]>

/** Installs or updates one skill, and notes in `sums` what it has written. */
function installSkill(
  skill: string,
  skillsDir: string,
  sums: Record<string, string>,
  overwrite: boolean,
): Installation {
  const dir = join(skillsDir, skill)
  const shipped = readShippedFiles(skill, skillsDir)
  const isCurrent = (path: string) =>
    shipped.some((ours) => ours.path === path && readChecksum(path) === sha256(ours.text))
  const strays = listAndTidy(dir, shipped).filter((path) => !isCurrent(path))
  // A skill of the user's may have one of our names. What an interrupted init left holds only our own files.
  const isRecorded = Object.keys(sums).some((name) => name.startsWith(`${skill}/`))
  if (!isRecorded && strays.length > 0 && !overwrite) {
    const clashing = strays.filter((path) => shipped.some((ours) => ours.path === path))
    return { written: [], unchanged: [], edited: clashing.length > 0 ? clashing : [dir] }
  }
  const result: Installation = { written: [], unchanged: [], edited: [] }
  for (const { name, path, text } of shipped) {
    const found = readChecksum(path)
    // A file that is still as an earlier release wrote it is ours to update, unless a link leads away to it.
    const isOurs = (found === undefined || found === sums[name]) && !leadsOut(path, dir)
    if (found === sha256(text)) result.unchanged.push(path)
    else if (isOurs || overwrite) {
      mkdirSync(dirname(realPath(path)), { recursive: true })
      writeAtomic(realPath(path), text)
      result.written.push(path)
    } else {
      result.edited.push(path)
      continue
    }
    sums[name] = sha256(text)
  }
  return result
}

function readSums(skillsDir: string): Record<string, string> {
  try {
    return { ...readRecord(join(skillsDir, RECORD), installedFormat)?.sha256 }
  } catch (error) {
    if (codeOf(error) !== 'store.damaged') throw error
    const hint = 'Correct the file, or move it aside. Without it, init asks before it replaces a file that differs.'
    throw new UserError('store.damaged', messageOf(error), { hint })
  }
}

/** The folder of the skill to which a file belongs. */
const folderOf = (path: string, skillsDir: string) => join(skillsDir, relative(skillsDir, path).split('/')[0] ?? '')

/** Installs or updates every shipped skill in one folder of skills. */
function installAll(skillsDir: string, sums: Record<string, string>, overwrite: boolean, ctx: Context): Installation[] {
  const results = readdirSync(shippedPath('skills'))
    .sort()
    .map((skill) => installSkill(skill, skillsDir, sums, overwrite))
  warnOfLink(skillsDir, ctx)
  for (const path of results.flatMap(({ written }) => written).sort()) {
    const folder = folderOf(path, skillsDir)
    if (leadsOut(path, skillsDir, folder)) ctx.log.warn(`Wrote ${withRealPath(path, skillsDir, folder)}.`)
  }
  writeRecord(join(skillsDir, RECORD), { format_version: 1, sha256: sums })
  return results
}

export interface InitInput extends Destination {
  overwrite?: boolean
}

/** Writes a config, and installs the skills that teach an agent these scripts. It also updates them. */
export async function initProject(input: InitInput, ctx: Context): Promise<Outcome> {
  const base = input.global ? homeDir() : ctx.root
  const dirs = chooseFolders(input, ctx)
  const inForce = configIn(base) ?? (input.global ? undefined : ctx.configFile)
  // Every record is read first, so that a damaged one stops the command before it has written anything.
  const records = dirs.map((dir) => ({ dir, sums: readSums(dir) }))
  const collection = input.global ? NO_COLLECTION : await planCollection(inForce, ctx)
  const results = records.flatMap(({ dir, sums }) => installAll(dir, sums, input.overwrite === true, ctx))
  await warnOfNamesakes(input, dirs, ctx)
  const pathsThatAre = (state: keyof Installation) => results.flatMap((result) => result[state]).sort()
  const written = pathsThatAre('written')
  const unchanged = pathsThatAre('unchanged')
  const edited = pathsThatAre('edited')
  // An existing config is never replaced, and a second one beside it would hide it.
  const config = inForce ?? join(base, INIT_CONFIG)
  if (!inForce) {
    writeAtomic(config, fillTemplate('skill.config.ts.txt', { collection: configLines(collection) }))
    written.push(config)
  }
  warnOfUnlisted(collection, config, ctx)
  const fields = { config, skills_dir: dirs[0], skills_dirs: dirs, written, unchanged, edited, collection }
  const text = [
    `Wrote ${plural(written.length, 'file')}; ${unchanged.length} were up to date.`,
    `Config: ${shortPath(config, ctx.cwd)}`,
    `Skills: ${dirs.map((dir) => shortPath(dir, ctx.cwd)).join(', ')}`,
    ...describeCollection(collection, ctx.cwd),
  ].join('\n')
  if (edited.length === 0) return { fields, text }
  const named = (path: string) => {
    const folder = folderOf(path, dirs.find((dir) => isInside(dir, path)) ?? base)
    return leadsOut(path, ctx.root, folder) ? withRealPath(path, ctx.root, folder) : shortPath(path, ctx.cwd)
  }
  const list = edited.map(named).join(', ')
  const reason = `Everything else is installed, but these have been edited, and were kept: ${list}.`
  return { fields, text, next: await askToOverwrite(ctx, reason, `May I replace ${list}? The edits would be lost.`) }
}
