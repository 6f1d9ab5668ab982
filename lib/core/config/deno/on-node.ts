import { dirname } from 'node:path'
import { messageOf, UserError } from '../../errors.ts'
import { applyImportMap, readImportMap } from './import-map.ts'
import { parseNpmSpecifier } from './npm.ts'

const ON_DENO = 'Run the command on Deno, as in deno run -A node_modules/skillwright/dist/skill-writer.cjs'

/** The error to give on Node for an import that failed: a plainer one, if it is an import that only Deno can make. */
export async function explainOnNode(error: unknown, from: string): Promise<unknown> {
  const failed = /(?:Cannot find (?:module|package)|ENOENT: no such file or directory, open) '([^']+)'/
  const specifier = failed.exec(messageOf(error))?.[1]
  if (specifier === undefined) return error
  const mapped = applyImportMap(await readImportMap(dirname(from)).catch(() => []), specifier, from)
  if (!mapped && !/^(npm|jsr|https?):/.test(specifier)) return error
  const npm = parseNpmSpecifier(mapped ?? specifier)
  const otherwise = npm
    ? `install ${npm.name} with npm and import "${npm.name}${npm.path}"`
    : 'import an installed package, or a file by its path'
  const what = mapped ? `"${specifier}" is a name in Deno's import map` : `only Deno can import "${specifier}"`
  return new UserError('config.unreadable', `${what}, and this command runs on Node`, {
    hint: `${ON_DENO}. Or ${otherwise}.`,
    cause: error,
  })
}
