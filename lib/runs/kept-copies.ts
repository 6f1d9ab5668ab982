// A run keeps a copy of the skill and of each input, so that an edit cannot change it midway. Its folder is made to
// be shared, so the copy of a file that holds a secret is masked or left out, and the agents get the original.

import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Secrets } from '../../hooks/plugin.ts'
import { isInside, statOf } from '../core/files/paths.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { SKILL_FILE } from '../skills/skill-file.ts'
import { type SkillFile, writeSkillFiles } from '../skills/skill-files.ts'
import { hashOf, type Listing, listTree, putTree } from './content.ts'
import { type Originals, originalsFormat } from './plan-schema.ts'
import type { Session } from './session.ts'
import { inputCopyOf, type KeptVersion, skillCopyOf } from './store.ts'
import type { GivenSkill } from './workspace.ts'

const ORIGINALS_FILE = 'originals.json'

/** A larger input is data, and is copied without a search. */
const MAX_SEARCHED_BYTES = 100 * 2 ** 20

/** What a run keeps. */
export interface Copies {
  files: SkillFile[]
  /** Those of the version that the skill is compared with. */
  previousFiles?: SkillFile[]
  /** The plugin that ships the skill, without the skill, now and at that version. */
  plugin?: { root: string; files: SkillFile[]; previousFiles?: SkillFile[] }
  /** Input files and folders, by absolute path. */
  inputs?: string[]
}

/** Copies the skill in `skillDir` and the inputs into the run's folder, `dir`. */
export function keepCopies(dir: string, skillDir: string, copies: Copies, secrets: Secrets): void {
  const { files, previousFiles = [], plugin, inputs = [] } = copies
  const originals: Originals['files'] = []

  /** Keeps what may be shared of a file that holds a secret, and says whether this file does. */
  function keepMasked(original: string, copy: string, content: Buffer): boolean {
    const masked = secrets.maskFile(original, content)
    if (masked === content) return false
    // A credential may be renewed between two runs, and its checksum would help to guess it.
    originals.push({ copy: relative(dir, copy), original, hash: masked ? hashOf(content) : null })
    mkdirSync(dirname(copy), { recursive: true })
    if (masked) writeFileSync(copy, masked)
    return true
  }

  function isCopiedWhole(source: string, copy: string): boolean {
    const stats = statSync(source)
    return !stats.isFile() || stats.size > MAX_SEARCHED_BYTES || !keepMasked(source, copy, readFileSync(source))
  }

  function keepFiles(from: string, copy: string, given: SkillFile[]): void {
    secrets.learn({ dir: from })
    const withoutSecrets = given.filter(
      ({ path, content }) => path === SKILL_FILE || !keepMasked(join(from, path), join(copy, path), content),
    )
    writeSkillFiles(copy, withoutSecrets)
  }

  for (const from of inputs) secrets.learn({ dir: from })
  keepFiles(skillDir, skillCopyOf(dir), files)
  writeSkillFiles(skillCopyOf(dir, 'previous'), previousFiles)
  if (plugin) keepFiles(plugin.root, skillCopyOf(dir, 'plugin'), plugin.files)
  writeSkillFiles(skillCopyOf(dir, 'previous-plugin'), plugin?.previousFiles ?? [])
  for (const from of new Set(inputs))
    cpSync(from, inputCopyOf(dir, from), { recursive: true, dereference: true, filter: isCopiedWhole })
  if (originals.length > 0) writeRecord(join(dir, ORIGINALS_FILE), { format_version: 1, files: originals })
}

const changedFault = (message: string) => ({
  code: 'eval.changed',
  message,
  hint: 'Put it back as it was, or start a new run.',
})

/** Lists a kept copy, with the original in the place of each file that was masked or left out. */
export async function listKeptCopy(dir: string, copy: string): Promise<Listing> {
  const listing = await listTree(copy)
  const files = new Map(listing.files.map((file) => [file.path, file]))
  for (const { copy: kept, original, hash } of readRecord(join(dir, ORIGINALS_FILE), originalsFormat)?.files ?? []) {
    if (!isInside(copy, join(dir, kept))) continue
    const path = relative(copy, join(dir, kept))
    const isThere = statOf(original)?.isFile()
    if (isThere && (hash === null || hash === hashOf(readFileSync(original)))) {
      files.set(path, { path, file: original, secret: true })
    } else {
      const state = isThere ? 'has changed' : 'is gone'
      listing.fault ??= changedFault(`${original} ${state}. It holds a secret, so the run kept no whole copy of it`)
    }
  }
  if (files.size + listing.folders.length === 0) listing.fault ??= changedFault(`The run's copy ${copy} is gone`)
  return { ...listing, files: [...files.values()] }
}

/** Whether `files` differ from the copy of the skill that the run in `dir` keeps. */
export async function differsFromKept(dir: string, files: SkillFile[]): Promise<boolean> {
  const kept = await listKeptCopy(dir, skillCopyOf(dir))
  const contents = new Map(files.map(({ path, content }) => [path, content]))
  if (kept.files.length !== files.length) return true
  return kept.files.some(({ path, file }) => !contents.get(path)?.equals(readFileSync(file)))
}

/** A kept version of the skill, with the plugin around it, by content. */
export async function packSkill(
  { dir, plan, executor }: Session,
  name: string,
  version: 'skill' | 'previous',
): Promise<GivenSkill> {
  const pack = async (kept: KeptVersion) => putTree(await listKeptCopy(dir, skillCopyOf(dir, kept)), executor.content)
  const tree = await pack(version)
  if (!plan.plugin) return { name, tree, plugin: null }
  const { root, skill_path, hash } = plan.plugin
  const kept = version === 'skill' ? 'plugin' : 'previous-plugin'
  // A plugin may hold nothing but the skill, and may not have been one at the earlier version.
  const isEmpty = version === 'skill' ? hash === hashOf() : !statOf(skillCopyOf(dir, kept))
  return { name, tree, plugin: { root, skill_path, tree: isEmpty ? { folders: [], files: [] } : await pack(kept) } }
}
