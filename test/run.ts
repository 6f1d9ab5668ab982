import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'

// Node 20 finds no .ts file by itself, and then passes. These suites have npm scripts of their own.
const SEPARATE = [
  'action',
  'agents',
  'browser',
  'deno',
  'install',
  'corpus',
  'regex',
  'guides',
  'queue',
  'real-runs',
  'sandbox',
  'suites',
]

// Each argument is `main`, or the start of a path under test/. Several suites in one run keep every core busy.
const suites = process.argv.length > 2 ? process.argv.slice(2) : ['main']
const isIn = (suite, file) => (suite === 'main' ? !SEPARATE.includes(file.split('/')[0]) : file.startsWith(suite))

// These two folders have no tests of ours, but their packages have some among their many files.
const all = readdirSync('test', { withFileTypes: true })
  .filter(({ name }) => name !== 'gallery' && name !== 'agent-clis')
  .flatMap((entry) =>
    entry.isDirectory()
      ? readdirSync(join('test', entry.name), { recursive: true }).map((file) => join(entry.name, file))
      : entry.name,
  )
  .filter((file) => file.endsWith('.test.ts'))
const unknown = suites.find((suite) => !all.some((file) => isIn(suite, file)))
if (unknown !== undefined) throw new Error(`No test file starts with test/${unknown}`)
const files = all
  .filter((file) => suites.some((suite) => isIn(suite, file)))
  .map((file) => join('test', file))
  .sort()

const args = ['--import', 'tsx', '--test', '--test-reporter=spec', '--test-concurrency=5', ...files]
process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1
