import { runInNewContext } from 'node:vm'
import picomatch from 'picomatch'
import { codeOf, UserError } from '../errors.ts'
import { excerpt } from '../text/text.ts'

const MAX_SECONDS = 2

/** A `**` that is not a whole part of the path, as in `src/**.ts`. It crosses folders, but picomatch reads it as `*`. */
const JOINED_STARS = /(?<=[^/*])\*\*\/?|\*\*(?=[^/*])/g

/** The forms in which a glob is given to picomatch. It matches what any of them does. */
function readingsOf(glob: string): string[] {
  const plain = glob
    // picomatch would read these as parts of a regular expression.
    .replace(/[()|+\\"]/g, '\\$&')
    // It takes braces for a choice only if they hold a comma or a range, and three stars for one.
    .replace(/\{(?![^{}]*\.\.)([^{},]*)\}/g, '$1')
    .replace(/\*{3,}/g, '**')
    .replace(JOINED_STARS, (stars) => (stars.endsWith('/') ? '{,*/**/}' : '{*,*/**/*}'))
  // Brackets are a class in `page-[0-9].txt`, and a part of the name in `[user-id]/page.tsx`.
  const withLiteralFolders = plain.replace(/(?<=^|\/)\[[^/]*\](?=\/)/g, escapeBrackets)
  return [plain, withLiteralFolders, escapeBrackets(plain)]
}

const escapeBrackets = (text: string) => text.replace(/[[\]]/g, '\\$&')

/** The paths that match a glob of `*`, `**`, `?`, `[a-z]` and `{a,b}`. A name that starts with a dot is like any other. */
export function filterByGlob(paths: string[], glob: string, { ignoreCase = false } = {}): string[] {
  if (glob === '') return []
  function filter(): string[] {
    const matches = picomatch(readingsOf(glob), { dot: true, nocase: ignoreCase, nonegate: true, posix: true })
    return paths.filter((path) => path === glob || matches(path))
  }
  try {
    // A glob becomes a regular expression, and one with many stars can backtrack for hours.
    return runInNewContext('filter()', { filter }, { timeout: MAX_SECONDS * 1000 })
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    throw new UserError('usage', `The glob ${excerpt(glob, 80)} took more than ${MAX_SECONDS} seconds to match`, {
      hint: 'Use fewer wildcards.',
    })
  }
}
