import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { Ajv } from 'ajv'
import { processIdentity } from '../../lib/core/process/table.ts'
import { startScriptedModel } from '../../lib/testing/index.ts'

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '')
export const binOf = (tool) => join(PROJECT, `dist/${tool}.cjs`)
export const builtScript = (tool) => createRequire(import.meta.url)(join(PROJECT, `dist/${tool}.main.cjs`)).script
export const SKILL_WRITER = binOf('skill-writer')
export const CLAUDE = join(PROJECT, 'node_modules/.bin/claude')
export const OTHER_CLIS = join(PROJECT, 'test/agent-clis/node_modules/.bin')
/** Copilot CLI would otherwise unpack 235 MB into every scratch home. */
export const COPILOT_UNPACKED = join(PROJECT, 'test/agent-clis/node_modules/.copilot')

/** The CLI refuses to skip permissions for root, so most tests grant them. */
export const GRANT = ['--permission-mode', 'acceptEdits', '--allowed-tools', 'Bash']

export const skillText = (name, body = `Body of ${name}.`, description = `Does ${name} things.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`

export const bash = (command) => ({ tool: 'Bash', input: { command } })

export const isAlive = (pid) => processIdentity(Number(pid)) !== undefined

export async function until(condition, what) {
  for (const start = Date.now(); !condition(); await sleep(20)) {
    assert.ok(Date.now() - start < 60_000, `gave up waiting for ${what}`)
  }
}

export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(join(dir, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 })
  }
}

export function scratchDir(t) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillwright-test-')))
  t.after(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }))
  return dir
}

const ajv = new Ajv({ allowUnionTypes: true })

/** A shipped schema allows fields that a later release may add. What this release writes must hold none. */
export const closedSchema = (id) =>
  JSON.parse(readFileSync(join(PROJECT, 'dist/schemas', id), 'utf8'), (key, value) =>
    key === 'additionalProperties' && value === true ? false : value,
  )

/** Holds every JSON answer in every test to the schema that ships for its command. */
export function checkedJson(stdout, tool) {
  const json = JSON.parse(stdout)
  const id = `${tool}/${json.command}.json`
  const file = join(PROJECT, 'dist/schemas', id)
  if (!existsSync(file)) assert.equal(json.error.code, 'usage', `${id} is not shipped`)
  else {
    const validate = ajv.getSchema(id) ?? ajv.compile(closedSchema(id))
    assert.ok(validate(json), `${ajv.errorsText(validate.errors)} in ${stdout}`)
  }
  return json
}

/** Starts a program. `done` gives its exit code and output. */
export function launch([program, ...args], { input = '', ...options }) {
  const child = spawn(program, args, options)
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  child.stdin.on('error', () => {})
  child.stdin.end(input)
  const done = new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (code, signal) => resolve({ code: code ?? signal, ...output }))
  })
  return { child, done }
}

/** Runs a built script's command line in this process, which spares the start of Node and of the config's compiler. */
async function runHere(tool, args, { cwd, env, input = '' }) {
  const printed = { 1: '', 2: '' }
  const write = (fd, text) => {
    printed[fd] += text
  }
  const code = await builtScript(tool).runCommandLine(args, {
    program: { runtime: [process.execPath], file: binOf(tool) },
    env,
    signal: new AbortController().signal,
    output: { write, screen() {} },
    cwd: () => realpathSync(cwd),
    stdin: () => Readable.from([Buffer.from(input)]),
  })
  return { code, stdout: printed[1], stderr: printed[2] }
}

/**
 * A scratch home, a repository with one commit, and a scripted model. Commands run in an environment that holds
 * nothing of this machine's but PATH, where the project's own copy of the CLI comes first. `agents` names the
 * CLIs that are signed in to the model, if that is not Claude Code alone.
 *
 * `run`, `json` and `test` run the command in the test's process, unless `ownProcess` or `program` is given, here or
 * to the call. `start` always makes a process.
 */
export async function sandbox(
  t,
  { script, files = { 'README.md': 'A repository.\n' }, program, ownProcess, tool = 'skill-writer', agents } = {},
) {
  const model = await startScriptedModel(script)
  t.after(() => model.close())
  const dir = scratchDir(t)
  const home = join(dir, 'home')
  const repo = join(dir, 'repo')
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n' })
  mkdirSync(join(dir, 'tmp'))
  const env = {
    ...model.env(home, ...(agents ?? [])),
    ...(agents?.includes('copilot') && { COPILOT_PKG_CACHE_HOME: COPILOT_UNPACKED }),
    PATH: [dirname(CLAUDE), ...(agents ? [OTHER_CLIS] : []), process.env.PATH].join(':'),
    TMPDIR: join(dir, 'tmp'),
  }
  const gitIn = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim()
  const scopes = join(home, 'local/tmp/claude/skill-writer')
  const settings = (options = {}) => ({ cwd: repo, ...options, env: { ...env, ...options.env } })

  const box = {
    dir,
    home,
    repo,
    scopes,
    model,
    env,
    gitIn,
    git: (...args) => gitIn(repo, ...args),
    write: (more) => writeFiles(repo, more),
    read: (...path) => readFileSync(join(...path), 'utf8'),
    scope: (name, ...path) => join(scopes, name, ...path),
    commit(more, cwd = repo) {
      writeFiles(cwd, more)
      gitIn(cwd, 'add', '-A')
      gitIn(cwd, 'commit', '--allow-empty', '-m', 'A commit')
    },
    branches: () => box.git('branch', '--format=%(refname:short)').split('\n'),
    worktreeCount: () => box.git('worktree', 'list').split('\n').length,
    start: (args, options) =>
      launch(
        [...(options?.program ?? program ?? [process.execPath, binOf(options?.tool ?? tool)]), ...args],
        settings(options),
      ),
    run(args, options = {}) {
      if (options.program ?? program ?? options.ownProcess ?? ownProcess) return box.start(args, options).done
      return runHere(options.tool ?? tool, args, settings(options))
    },
    async json([name, ...args], options) {
      const result = await box.run([name, '--json', ...args], options)
      return { ...result, json: checkedJson(result.stdout, options?.tool ?? tool) }
    },
    test: (scope, args = ['Go.'], options) => box.json(['test', '--scope', scope, ...GRANT, ...args], options),
    shell: (line, options) => launch(['/bin/sh', '-c', line], settings(options)).done,
    /** Gives the repository a config, and commits it. */
    configure: (body, imports = '') =>
      box.commit({
        'skill.config.ts': `import { defineConfig } from 'skillwright'\n${imports}\nexport default defineConfig(${body})\n`,
      }),
    assertNoWorktree(name) {
      assert.ok(!existsSync(box.scope(name, 'worktree')), 'the worktree is gone')
      assert.deepEqual(box.branches(), ['main'])
      assert.equal(box.worktreeCount(), 1)
    },
  }
  mkdirSync(repo)
  box.git('init')
  box.commit(files)
  return box
}

/** Config text for a plugin that answers in place of the CLI, for tests that are not about the agent. */
export const ECHO_AGENT = `{
  name: 'echo',
  apply: (hooks) => hooks.claudeInvoke.tap('echo', ({ prompt }) => ({ outcome: 'success', text: 'Echo: ' + prompt })),
}`

/** Every file under a folder, by its path there, with its bytes as Latin-1. A link is given as where it points. */
export function filesUnder(dir, skipped = ['.git']) {
  const entries = readdirSync(dir, { withFileTypes: true }).filter(({ name }) => !skipped.includes(name))
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const path = join(dir, entry.name)
      if (entry.isSymbolicLink()) return [[entry.name, `-> ${readlinkSync(path)}`]]
      if (!entry.isDirectory()) return [[entry.name, readFileSync(path, 'latin1')]]
      return Object.entries(filesUnder(path, skipped)).map(([name, text]) => [`${entry.name}/${name}`, text])
    }),
  )
}
