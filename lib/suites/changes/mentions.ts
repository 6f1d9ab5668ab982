// Finds the files that a skill's texts name. It errs towards too many: one more eval costs less than a missed fault.

import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { perCommand } from '../../core/surroundings.ts'
import { decodeText, isBinary } from '../../core/text/decode.ts'

/** A larger file is data. */
const MAX_READ_BYTES = 2 ** 20

const MAX_PATH_LENGTH = 300

/** What ends a path in prose, Markdown, a shell or code. A brace does, so `${ROOT}/a` gives `/a`. */
const SEPARATORS = /[\s"'`()<>[\]{}|;,=:#?*!@，。：；、（）]/

/** A path with spaces can only be told where something encloses it. */
const ENCLOSED = /"([^"\n]{1,300})"|'([^'\n]{1,300})'|`([^`\n]{1,300})`|<([^<>\n]{1,300})>|\(([^()\n]{1,300})\)/g

/** A variable, such as that for the skill's or the plugin's folder, or the slash that follows one. */
const LEADING_VARIABLE = /^(?:\$\{?\w{1,60}\}?)?\//

const wordsByFile = perCommand(() => new Map<string, string[]>())

function toPath(word: string): string {
  const path = word.replace(LEADING_VARIABLE, '').replaceAll('%20', ' ')
  // The full stop of a sentence.
  return /[^./]\.$/.test(path) ? path.slice(0, -1) : path
}

function readPathWords(file: string): string[] {
  const stats = statOf(file)
  if (!stats?.isFile() || stats.size > MAX_READ_BYTES) return []
  const decoded = decodeText(readFileSync(file))
  if (isBinary(decoded)) return []
  const enclosed = [...decoded.text.matchAll(ENCLOSED)].map((match) => match.slice(1).join(''))
  const words = unique([...decoded.text.split(SEPARATORS), ...enclosed])
  return words.filter((word) => word.length <= MAX_PATH_LENGTH && /\/|\.\w/.test(word) && !word.includes('\0'))
}

function pathWordsIn(file: string): string[] {
  const words = wordsByFile().get(file) ?? readPathWords(file)
  wordsByFile().set(file, words)
  return words
}

/**
 * The paths in `repo` that `files` name, whether or not anything is there now, and those that the named files name in
 * turn. A path may start from the file that holds it, or from any of `bases`.
 */
export function findMentions(files: string[], bases: string[], repo: string): Set<string> {
  const found = new Set<string>()
  const toRead = new Set(files)
  const own = new Set(files)
  for (const file of toRead) {
    for (const word of pathWordsIn(file)) {
      const isBare = !word.includes('/')
      // Every project has a README.md, and another file that says so does not use it.
      const starts = isBare && !own.has(file) ? [dirname(file)] : unique([dirname(file), ...bases])
      for (const path of starts.map((start) => resolve(start, toPath(word)))) {
        // A folder that holds the file itself, such as `../` or `skills/`, would take in everything.
        if (!isInside(repo, path) || [file, ...bases].some((inner) => isInside(path, inner))) continue
        found.add(path)
        if (!statOf(path)) continue
        found.add(realPath(path))
        if (!isBare || dirname(path) !== repo) toRead.add(realPath(path))
      }
    }
  }
  return found
}
