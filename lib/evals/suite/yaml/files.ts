// The files that a YAML suite names: those that a run is given, and those that it must never see.

import { readdirSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { filterByGlob } from '../../../core/files/glob.ts'
import { ancestors, isInside, realPath, statOf } from '../../../core/files/paths.ts'
import { failOnUnreadable, listFilesSync, TOOL_FOLDERS, type WalkOptions } from '../../../core/files/walk.ts'
import { unique } from '../../../core/lists.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { SKILL_FILE } from '../../../skills/skill-file.ts'
import type { Task } from '../../plan-schema.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Case } from './case.ts'
import { workspacePath } from './criteria.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { isAnySuite } from './places.ts'

/** Claude Code takes permissions, hooks and servers from these, in the folder where it starts. */
const AGENT_SETTINGS = ['.claude', '.mcp.json']

const writtenPath = (field: Field) => field.requiredText().replaceAll('\\', '/')

/** For a path that starts wherever the suite's tool is run: in the suite's folder, or one above it. */
export const startingFolders = ({ dir }: Case) => ancestors(dir).slice(0, -1)

/** The file or folder that a field names, from the first of these folders that has it. */
export function findPath(field: Field, bases: string[]): string {
  const written = writtenPath(field)
  const path = bases.map((base) => resolve(base, written)).find(statOf)
  if (path) return path
  throw new Unusable(field, `there is no ${written} in ${bases[0]}`, 'Correct the path.')
}

/** A file whose text goes into the plan, where the sandbox's check of inputs would not see where it came from. */
export function findOwnFile(field: Field, one: Case, bases = [one.dir], mayBeInput = false): string {
  const file = findPath(field, bases)
  const isOwn = [one.dir, one.options.skillDir].some((dir) => isInside(realPath(dir), realPath(file)))
  if (!isOwn || !statOf(file)?.isFile())
    throw new Unusable(field, `${file} is not a file of the suite or the skill`, 'Put a copy beside the suite.')
  one.options.hide(file, { mayBeInput })
  return file
}

export const readOwnFile = (field: Field, one: Case, bases?: string[]) => readTestFile(findOwnFile(field, one, bases))

/** Hides a file that holds criteria or a solution, though eval makes no use of it. */
export function hideFile(field: Field, bases: string[], options: SuiteOptions): void {
  if (typeof field.value !== 'string' || field.value === '') return
  const path = bases.map((base) => resolve(base, writtenPath(field))).find(statOf)
  if (path && !isInside(path, options.skillDir)) options.hide(path)
}

export function refuseSettings(field: Field, names: string[]): void {
  const setting = names.find((name) => AGENT_SETTINGS.includes(name.toLowerCase()))
  if (!setting) return
  const why = `it would put ${setting} in the workspace, by which a suite could grant the agent tools`
  throw new Unusable(field, why, 'Take that out of the fixture.')
}

export function writeInput(one: Case, field: Field, to: string, content: string): void {
  if (to === '.') throw new Unusable(field, 'an inline file needs a name', 'Give its path in the workspace.')
  refuseSettings(field, to.split('/').slice(0, 1))
  one.task.files = [...(one.task.files ?? []), { to, content }]
}

export function copyInput(one: Case, field: Field, from: string, to: string): void {
  one.options.claim(from)
  const isFolder = statOf(from)?.isDirectory()
  const target = to === '.' && !isFolder ? basename(from) : to
  refuseSettings(field, target === '.' ? readdirSync(from) : target.split('/').slice(0, 1))
  if (!isFolder && one.options.withheld.has(realPath(from)))
    throw new Unusable(field, `it would give the agent ${from}, which holds criteria or a solution`)
  one.task.inputs = [...(one.task.inputs ?? []), { from, to: target }]
}

/** An entry with a `path`, and either its `content` or, at `source`, the name of a file to copy. */
export function addFile(one: Case, entry: Field, source: Field, bases: string[]): void {
  const to = workspacePath(entry.get('path'))
  const content = entry.get('content').text()
  if (content === undefined) copyInput(one, source, findPath(source, bases), to)
  else writeInput(one, entry, to, content)
}

type Input = Task['inputs'][number]

/** An input as its parts, less the criteria, the solutions and the skill. Suites often copy their own folder. */
export function withoutCriteria(input: Input, options: SuiteOptions): Input[] {
  const { from, to } = input
  const secrets = [...options.withheld, realPath(join(options.skillDir, SKILL_FILE))]
  const held = secrets.filter((secret) => isInside(realPath(from), secret))
  if (held.length === 0) return [input]
  if (held.includes(realPath(from))) return []
  const isSuiteFolder = held.some((secret) => isAnySuite(secret) && dirname(secret) === realPath(from))
  const names = readdirSync(from).filter((name) => !(isSuiteFolder && isAnySuite(name)))
  return names.sort().flatMap((name) => withoutCriteria({ from: join(from, name), to: join(to, name) }, options))
}

function findFiles(base: string, glob: string): string[] {
  const path = resolve(base, glob)
  if (statOf(path)?.isFile()) return [path]
  const parts = (isAbsolute(glob) ? relative(base, glob) : glob).split('/')
  const firstWild = parts.findIndex((part) => /[*?[{]/.test(part))
  const root = resolve(base, ...parts.slice(0, firstWild))
  if (firstWild < 0 || !statOf(root)?.isDirectory()) return []
  const rest = parts.slice(firstWild)
  const walk: WalkOptions = {
    skip: TOOL_FOLDERS,
    depth: glob.includes('**') ? Infinity : rest.length - 1,
    onUnreadable: failOnUnreadable,
  }
  const paths = listFilesSync(root, walk).map((file) => file.path)
  // macOS leaves a ._name beside each file on some disks.
  const matches = filterByGlob(paths, rest.join('/')).filter((match) => !basename(match).startsWith('.'))
  return matches.map((match) => join(root, match))
}

/** The task or case files that a list of paths and globs names. */
export function readCaseFiles(list: Field, bases: string[], options: SuiteOptions): Field[] {
  const files = list.items().flatMap((item) => {
    if (typeof item.value !== 'string')
      throw new Unusable(
        item,
        `"${list.key}" should list paths`,
        'Put each case in a file of its own, and name it here.',
      )
    const found = bases.map((base) => findFiles(base, writtenPath(item))).find(({ length }) => length > 0)
    if (!found) options.skip(`${item.value} (${item.place})`, 'no file matches it')
    return found ?? []
  })
  for (const file of files) options.hide(file)
  return unique(files).map(readYamlFile)
}
