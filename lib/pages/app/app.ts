import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { AppFiles } from '../../../hooks/page.ts'
import type { Context } from '../../core/context.ts'
import { messageOf } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { decodeText, isBinary, NOT_TEXT, SAVE_AS_UTF8, warnUnlessUnicode } from '../../core/text/decode.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { listAppFiles } from './files.ts'

const MAX_KILOBYTES = 500
const MAX_LINE = 20_000

/** The web app that a command works on. */
export interface App extends AppFiles {
  /** What was reported about the app as a whole, such as a folder that could not be read. */
  problems: string[]
}

const isMinified = (file: string, text: string) =>
  text.length > MAX_LINE && /\.[cm]?js$/.test(file) && text.split('\n').some((line) => line.length > MAX_LINE)

export async function openApp({ root, signal }: Context): Promise<App> {
  const problems: string[] = []
  const problemsByPath = new Map<string, string[]>()
  const files = await listAppFiles(root, problems, signal)
  const known = new Set(files)

  function reportProblem(problem: string, path?: string): undefined {
    if (path === undefined) problems.push(problem)
    else problemsByPath.set(path, unique([...(problemsByPath.get(path) ?? []), problem]))
  }

  function problemsWith(path: string): string[] {
    const own = problemsByPath.get(path) ?? []
    return dirname(path) === path ? own : [...own, ...problemsWith(dirname(path))]
  }

  function read(file: string): string | undefined {
    if (!known.has(file)) return undefined
    try {
      if ((statOf(join(root, file))?.size ?? 0) > MAX_KILOBYTES * 1024)
        return reportProblem(`${file} is larger than ${MAX_KILOBYTES} KB, and was skipped`, file)
      const decoded = decodeText(readFileSync(join(root, file)))
      if (isBinary(decoded)) return reportProblem(`${file} ${NOT_TEXT}, and was skipped. ${SAVE_AS_UTF8}`, file)
      warnUnlessUnicode(join(root, file), decoded)
      const text = withUnixLineEnds(decoded.text)
      return isMinified(file, text) ? reportProblem(`${file} looks generated, and was skipped`, file) : text
    } catch (error) {
      return reportProblem(`${file} could not be read (${messageOf(error).split(',')[0]})`, file)
    }
  }

  return { root, files, read, has: (file) => known.has(file), reportProblem, problemsWith, problems }
}
