// Takes the steps of action.yml as GitHub's runner would. The cache and the artifacts are folders here.

import assert from 'node:assert/strict'
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { load } from 'js-yaml'
import picomatch from 'picomatch'
import { launch, PROJECT } from '../support/sandbox.ts'

export const ACTION = load(readFileSync(join(PROJECT, 'action.yml'), 'utf8'))

const lookUp = (contexts, path) => path.split('.').reduce((inner, key) => inner?.[key], contexts) ?? ''

const fill = (text, contexts) => String(text).replace(/\$\{\{ ([\w.-]+) \}\}/g, (_, path) => lookUp(contexts, path))

function holds(condition, contexts, hasFailed) {
  if (condition === undefined) return !hasFailed
  return condition.split(' && ').every((clause) => {
    if (clause === 'always()') return true
    const [, path, operator, value] = /^(\S+) ([=!]=) '(.*)'$/.exec(clause)
    return (lookUp(contexts, path) === value) === (operator === '==')
  })
}

function copyMatching(patterns, from, to) {
  const lines = patterns.trim().split('\n')
  const globs = (some) => some.flatMap((line) => [line, `${line}/**`]).map((glob) => relative(from, glob))
  const excluded = lines.filter((line) => line.startsWith('!')).map((line) => line.slice(1))
  const matches = picomatch(globs(lines.filter((line) => line[0] !== '!')), { dot: true, ignore: globs(excluded) })
  for (const entry of readdirSync(from, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())) {
    const path = relative(from, join(entry.parentPath, entry.name))
    if (matches(path)) cpSync(join(from, path), join(to, path))
  }
}

/** The commands in a step's output that the runner would act on. */
function commandsIn(stdout) {
  let resume = ''
  return stdout.split('\n').filter((line) => {
    if (resume) {
      if (line === resume) resume = ''
      return false
    }
    const token = /^::stop-commands::(.+)/.exec(line)?.[1]
    if (token) resume = `::${token}::`
    return !token && /^\s*::|##\[/.test(line)
  })
}

/** `actionPath` is an unbuilt copy of the project. Without it, the project's own build stands for the first step. */
export async function runAction({ dir, workspace, env, event, inputs = {}, actionPath }) {
  const job = mkdtempSync(join(dir, 'job-'))
  const [temp, cache, artifact] = [join(job, 'temp'), join(dir, 'cache'), join(job, 'artifact')]
  const files = Object.fromEntries(
    ['EVENT_PATH', 'STEP_SUMMARY', 'OUTPUT', 'ENV'].map((name) => [`GITHUB_${name}`, join(job, name)]),
  )
  mkdirSync(temp)
  writeFileSync(files.GITHUB_EVENT_PATH, JSON.stringify(event))
  writeFileSync(files.GITHUB_STEP_SUMMARY, '')
  const contexts = { github: { token: 'the-job-token', run_id: '7', run_attempt: '1' }, runner: { temp }, steps: {} }
  const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, fill(input.default, contexts)])
  contexts.inputs = { ...Object.fromEntries(defaults), ...inputs }
  const variables = {
    ...env,
    ...files,
    GITHUB_ACTION_PATH: actionPath ?? PROJECT,
    GITHUB_WORKSPACE: workspace,
    GITHUB_REPOSITORY: event.repository.full_name,
    GITHUB_RUN_ID: '7',
    RUNNER_TEMP: temp,
  }
  const result = { failed: false, log: '', commands: [], artifact }

  const uses = {
    'actions/cache/restore': () => existsSync(cache) && cpSync(cache, temp, { recursive: true }),
    'actions/cache/save': ({ path }) => copyMatching(fill(path, contexts), temp, cache),
    'actions/upload-artifact': ({ path }) => copyMatching(fill(path, contexts), temp, artifact),
  }

  for (const step of ACTION.runs.steps.slice(actionPath ? 0 : 1)) {
    if (!holds(step.if, contexts, result.failed)) continue
    if (step.uses) {
      uses[step.uses.split('@')[0]](step.with)
      continue
    }
    assert.ok(!step.run.includes('${{'), `${step.name} puts an expression into its script`)
    writeFileSync(files.GITHUB_OUTPUT, '')
    const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value, contexts)])
    const options = { cwd: workspace, env: { ...variables, ...Object.fromEntries(own) } }
    const { code, stdout, stderr } = await launch(
      ['bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run],
      options,
    ).done
    const outputs = readFileSync(files.GITHUB_OUTPUT, 'utf8').matchAll(/^(\w+)<<(\S+)\n(.*?)\n\2$/gms)
    contexts.steps[step.id] = { outputs: Object.fromEntries([...outputs].map(([, name, , value]) => [name, value])) }
    result.failed ||= code !== 0
    result.log += stdout + stderr
    result.commands.push(...commandsIn(stdout), ...commandsIn(stderr))
  }
  const summary = readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8')
  return { ...result, summary, result: fill(ACTION.outputs.result.value, contexts) }
}
