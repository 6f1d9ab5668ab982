import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { shellLine } from '../../lib/core/process/quote.ts'
import { startScriptedModel } from '../../lib/testing/index.ts'
import { playModel } from './model-script.ts'

const PROJECT = join(import.meta.dirname, '../..')

export class StepFailed extends Error {}

/** Copies the examples to a scratch folder, and gives a function that runs our commands there. */
export async function createScratchProject(live: boolean) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillwright-demo-')))
  const repo = join(dir, 'notes-app')
  const home = join(dir, 'home')
  mkdirSync(home)
  for (const name of ['notes-app', 'campaigns-app'])
    cpSync(join(PROJECT, 'examples', name), join(dir, name), { recursive: true })
  cpSync(join(PROJECT, 'examples/skills'), join(repo, 'skills'), { recursive: true })
  // An explicit grant works for root too, and gives a live agent no shell.
  const config = {
    plugins: ['skillwright/plugins#chainVariables'],
    scopes: { dir: 'scopes' },
    skills: { collectionDirs: ['notes-app/skills'] },
    chains: { allowCommands: ['grep -Fx "# Release $CHAIN_VAR_VERSION" RELEASE.md'] },
    claude: { permissionMode: 'acceptEdits', timeoutSeconds: 300 },
  }
  writeFileSync(join(dir, 'skill.config.json'), JSON.stringify(config))
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: repo, env: { PATH: process.env.PATH, HOME: home }, stdio: 'pipe' })
  git('init')
  git('add', '.')
  git('-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', 'commit', '-m', 'Start the app')

  // On PATH, so that the commands which the scripts print are as short as after an install.
  const bin = join(dir, 'bin')
  mkdirSync(bin)
  for (const script of ['skill-writer', 'chain-loader', 'skillgendev'])
    symlinkSync(join(PROJECT, `dist/${script}.cjs`), join(bin, script))
  const model = live ? undefined : await startScriptedModel(playModel)
  const env = {
    ...(model?.env(home) ?? process.env),
    PATH: [bin, join(PROJECT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
  }

  /** Shows the command, runs it and gives what it printed. `exitCodes` are those with which the demo goes on. */
  async function runFor(exitCodes: number[], script: string, ...args: string[]): Promise<string> {
    console.log(`$ ${script} ${shellLine(args)}`)
    const command = [join(PROJECT, `dist/${script}.cjs`), ...args]
    const child = spawn(process.execPath, command, { cwd: repo, env, stdio: ['ignore', 'pipe', 'pipe'] })
    // A refusal that the demo means to show belongs with its output.
    const isRefusal = !exitCodes.includes(0)
    if (!isRefusal) child.stderr.pipe(process.stderr)
    const [output, errors, [code]] = await Promise.all([
      text(child.stdout),
      isRefusal ? text(child.stderr) : '',
      once(child, 'close'),
    ])
    if (!exitCodes.includes(code)) throw new StepFailed(`${output}${errors}That command exited with code ${code}.`)
    return output + errors
  }

  async function close(): Promise<void> {
    await model?.close()
    rmSync(dir, { recursive: true, force: true })
  }

  return { dir, repo, runFor, close }
}
