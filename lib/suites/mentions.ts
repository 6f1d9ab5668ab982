// Finds the files that a skill's texts name. It errs towards too many: one more eval costs less than a missed fault.

import { readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { realPath, statOf } from '../core/files/paths.ts'
import { listFilesSync, TOOL_FOLDERS } from '../core/files/walk.ts'
import { unique } from '../core/lists.ts'
import { remember } from '../core/lookups.ts'
import { perCommand } from '../core/surroundings.ts'
import { decodeText, isBinary } from '../core/text/decode.ts'

/** A larger file is data. */
const MAX_READ_BYTES = 2 ** 20

const MAX_PATH_LENGTH = 300

/** What ends a path in prose, Markdown, a shell or code. */
const SEPARATORS = /[\s"'`()<>[\]{}|;,=:#?*!@，。：；、（）「」“”‘’«»–—…]/

/** A path with spaces can only be told where something encloses it. */
const ENCLOSED = /"([^"\n]{1,300})"|'([^'\n]{1,300})'|`([^`\n]{1,300})`|<([^<>\n]{1,300})>|\(([^()\n]{1,300})\)/g

/** A variable, such as that for the skill's or the plugin's folder, or a slash that stands for the repository. */
const LEADING_VARIABLE = /^(?:\$\w{1,60})?\//

/** Every project has these, and they name all else in it. */
const ABOUT_THE_PROJECT = /^(?:README|CHANGELOG|CONTRIBUTING|LICENSE)(?:\.md|\.txt)?$/

/** Any other folder, such as `src/`, is likelier one of the project that the skill is used in. */
const POINTS_HERE = /^(?:\.\.\/|\$\w{0,60}(?:ROOT|DIR)\/)/

const wordsByFile = perCommand(() => new Map<string, string[]>())

function toPath(word: string): string {
  const path = word.replace(LEADING_VARIABLE, '').replaceAll('%20', ' ')
  // The full stop of a sentence.
  return /[^./]\.$/.test(path) ? path.slice(0, -1) : path
}

/** The files in a folder, or else the path itself. */
export function filesAt(path: string): string[] {
  if (!statOf(path)?.isDirectory()) return [path]
  return listFilesSync(path, { skip: TOOL_FOLDERS, onUnreadable() {} }).map((file) => join(path, file.path))
}

/** Empty for what is absent, large or binary. */
export function readText(file: string): string {
  const stats = statOf(file)
  if (!stats?.isFile() || stats.size > MAX_READ_BYTES) return ''
  const decoded = decodeText(readFileSync(file))
  return isBinary(decoded) ? '' : decoded.text
}

/** The words of a text file, and whatever it encloses in quotes or brackets. */
export function readWords(file: string): string[] {
  const text = readText(file).replace(/\$\{(\w{1,60})\}/g, '$$$1')
  const enclosed = [...text.matchAll(ENCLOSED)].map((match) => match.slice(1).join(''))
  return unique([...text.split(SEPARATORS), ...enclosed])
}

const mayBePath = (word: string) => word.length <= MAX_PATH_LENGTH && /\/|\.\w/.test(word) && !word.includes('\0')

const pathWordsIn = (file: string) => remember(wordsByFile(), file, () => readWords(file).filter(mayBePath))

/** The paths of files that are named, and those that may also be a folder, or a module without its extension. */
export interface Mentions {
  files: Set<string>
  places: Set<string>
}

/**
 * What `files` name in `repo`, whether or not anything is there now, and what the named files name in turn. A path
 * may start from the file that holds it, or from any of `bases`.
 */
export function findMentions(files: string[], bases: string[], repo: string): Mentions {
  const found: Mentions = { files: new Set(), places: new Set() }
  const own = new Set(files)
  const toRead = new Set(files)
  for (const file of toRead) {
    const folder = dirname(file)
    for (const word of pathWordsIn(file)) {
      const pointsHere = own.has(file) && POINTS_HERE.test(word)
      const starts = own.has(file) || word.includes('/') ? unique([folder, ...bases]) : [folder]
      for (const path of starts.map((start) => resolve(start, toPath(word)))) {
        const isAboutProject = ABOUT_THE_PROJECT.test(basename(path))
        if (!path.startsWith(`${repo}/`) || (isAboutProject && !pointsHere)) continue
        const stats = statOf(path)
        const isFile = stats?.isFile()
        // A folder that holds the skill itself, such as `../`, would take in everything.
        const isPlace = pointsHere && !isFile && ![file, ...bases].some((inner) => `${inner}/`.startsWith(`${path}/`))
        if (!isPlace && stats?.isDirectory()) continue
        const names = isPlace ? found.places : found.files
        if (names.has(path)) continue
        names.add(path)
        if (!stats) continue
        names.add(realPath(path))
        if (isPlace || (isFile && !isAboutProject)) for (const inner of filesAt(path)) toRead.add(realPath(inner))
      }
    }
  }
  return found
}
