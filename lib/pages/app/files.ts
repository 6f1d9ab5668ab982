import { type Dirent, existsSync, readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { UserError } from '../../core/errors.ts'
import { ancestors } from '../../core/files/paths.ts'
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

function rulesOf(dir: string, file = '.gitignore'): Rules[] {
  try {
    return [{ dir, patterns: ignore({ ignorecase: false }).add(readTextFile(join(dir, file))) }]
  } catch {
    return []
  }
}

/** The nearest rule that speaks of a path decides. */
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
  const rules = [...rulesOf(top, '.git/info/exclude'), ...above.flatMap((dir) => rulesOf(dir))]
  return top !== root && isIgnored(root, true, rules) ? [] : rules
}

/** The app's own files, in order. Links are not followed, since one may lead to anything. */
export function listAppFiles(root: string, problems: string[]): string[] {
  const files: string[] = []
  function visit(dir: string, outer: Rules[]): void {
    let entries: Dirent[]
    try {
      entries = readdirSync(dir, { withFileTypes: true })
    } catch {
      return void problems.push(`${relative(root, dir)} could not be read`)
    }
    const has = (name: string) => entries.some((entry) => entry.name === name)
    if (dir !== root && (has('pyvenv.cfg') || has('SKILL.md'))) return
    const rules = has('.gitignore') ? [...outer, ...rulesOf(dir)] : outer
    const isPackage = dir === root || MANIFESTS.some(has)
    for (const entry of entries) {
      const path = join(dir, entry.name)
      if (NEVER.test(entry.name) || isIgnored(path, entry.isDirectory(), rules)) continue
      if (entry.isDirectory() && !(isPackage && BUILT.test(entry.name))) visit(path, rules)
      else if (entry.isFile() && !SECRET.test(entry.name) && files.push(relative(root, path)) > MAX_FILES)
        throw new UserError('app.too-large', `${root} holds more than ${MAX_FILES} files`, {
          hint: "Give the app's own folder as --root.",
        })
    }
  }
  visit(root, outerRules(root))
  return files.sort()
}
