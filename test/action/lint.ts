// Checks the action and the manual's workflows with actionlint, which must be on PATH. It reads only the metadata of
// a composite action, so the steps are also given to it as a workflow of their own.

import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump } from 'js-yaml'
import { codeBlocksOf } from '../docs/pages.ts'
import { PROJECT, scratchDir, writeFiles } from '../support/sandbox.ts'
import { ACTION } from './runner.ts'

const dir = scratchDir({ after: (remove) => process.on('exit', remove) })
const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]))
const job = { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps }
const examples = codeBlocksOf('docs/guides/ci.md').filter(({ content }) => /^on:/m.test(content))
if (examples.length === 0) throw new Error('The guide has no whole workflow')

writeFiles(dir, { 'action.yml': readFileSync(join(PROJECT, 'action.yml')) })
writeFiles(join(dir, '.github/workflows'), {
  'ci.yml': readFileSync(join(PROJECT, '.github/workflows/ci.yml')),
  'steps.yml': dump({ on: { workflow_call: { inputs } }, jobs: { steps: job } }),
  ...Object.fromEntries(
    examples.map(({ content }, at) => [`guide-${at}.yml`, content.replace(/uses: \S+\/skillwright@\S+/, 'uses: ./')]),
  ),
})
execFileSync('git', ['init', '--quiet'], { cwd: dir })
const { status, error } = spawnSync('actionlint', [], { cwd: dir, stdio: 'inherit' })
if (error) throw error
process.exitCode = status ?? 1
