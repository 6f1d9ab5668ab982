import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'

// Node 20 finds no .ts file by itself, and then passes. These suites have npm scripts of their own.
const SEPARATE = ['agents', 'browser', 'deno', 'install', 'corpus', 'regex', 'guides', 'real-runs', 'sandbox']

const [suite] = process.argv.slice(2)
// These two folders have no tests of ours, but their packages have some among their many files.
const files = readdirSync('test', { withFileTypes: true })
  .filter(({ name }) => name !== 'gallery' && name !== 'agent-clis')
  .flatMap((entry) =>
    entry.isDirectory()
      ? readdirSync(join('test', entry.name), { recursive: true }).map((file) => join(entry.name, file))
      : entry.name,
  )
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => (suite ? file.startsWith(suite) : !SEPARATE.includes(file.split('/')[0])))
  .map((file) => join('test', file))
  .sort()
if (files.length === 0) throw new Error(`No test file starts with test/${suite}`)

const args = ['--import', 'tsx', '--test', '--test-reporter=spec', '--test-concurrency=5', ...files]
process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1
