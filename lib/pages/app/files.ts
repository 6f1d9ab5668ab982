import { type Dirent, existsSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { UserError } from '../../core/errors.ts'
import { ancestors } from '../../core/files/paths.ts'
import { listFiles } from '../../core/files/walk.ts'
import { readTextFile } from '../../core/text/decode.ts'

const MAX_FILES = 100_000

const NEVER = /^(node_modules|__pycache__|bower_components|site-packages|\..*)$/
/** Anywhere else, a folder of such a name may be a route. */
const BUILT = /^(dist|build|out|coverage|target|vendor|storybook-static|staticfiles|htmlcov)$/
const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt', 'manage.py', 'Gemfile', 'composer.json']
const SECRET = /^\.env|\.env$|\.(pem|key|p12|pfx)$/

interface Rules {
  dir: string
  patterns: Ignore
}

function readRules(dir: string, file = '.gitignore'): Rules[] {
  try {
    return [{ dir, patterns: ignore({ ignorecase: false }).add(readTextFile(join(dir, file))) }]
  } catch {
    return []
  }
}

/** The nearest rule that matches a path decides. */
function isIgnored(path: string, isDir: boolean, rules: Rules[]): boolean {
  for (const { dir, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(relative(dir, path) + (isDir ? '/' : ''))
    if (ignored || unignored) return ignored
  }
  return false
}

/** The rules of the repository around the app, unless they ignore the app itself, as a scratch checkout. */
function outerRules(root: string): Rules[] {
  const upward = ancestors(root)
  const top = upward.find((dir) => existsSync(join(dir, '.git')))
  if (top === undefined) return []
  const above = upward.slice(1, upward.indexOf(top) + 1).reverse()
  const rules = [...readRules(top, '.git/info/exclude'), ...above.flatMap((dir) => readRules(dir))]
  return top !== root && isIgnored(root, true, rules) ? [] : rules
}

/** The app's own files, in order. Links are left out, since one may lead to anything. */
export async function listAppFiles(root: string, problems: string[], signal: AbortSignal): Promise<string[]> {
  const rulesByDir = new Map<string, Rules[]>()
  let count = 0
  function choose(folder: string, entries: Dirent[]): Dirent[] {
    const dir = join(root, folder)
    const isRoot = folder === ''
    const has = (name: string) => entries.some((entry) => entry.name === name)
    if (!isRoot && (has('pyvenv.cfg') || has('SKILL.md'))) return []
    const outer = isRoot ? outerRules(root) : (rulesByDir.get(dirname(dir)) ?? [])
    const rules = has('.gitignore') ? [...outer, ...readRules(dir)] : outer
    rulesByDir.set(dir, rules)
    const isPackage = isRoot || MANIFESTS.some(has)
    const chosen = entries.filter((entry) => {
      if (NEVER.test(entry.name) || isIgnored(join(dir, entry.name), entry.isDirectory(), rules)) return false
      return entry.isDirectory() ? !(isPackage && BUILT.test(entry.name)) : entry.isFile() && !SECRET.test(entry.name)
    })
    count += chosen.filter((entry) => entry.isFile()).length
    if (count <= MAX_FILES) return chosen
    throw new UserError('app.too-large', `${root} holds more than ${MAX_FILES} files`, {
      hint: "Give the app's own folder as --root.",
    })
  }
  const onUnreadable = (dir: string) => problems.push(`${dir} could not be read`)
  return (await listFiles(root, { choose, onUnreadable }, signal)).map(({ path }) => path)
}
