// The projects in which the guides start.
import { cpSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT, writeFiles } from '../support/sandbox.ts'
import { stepsOf } from './pages.ts'

/** As Getting started leaves it, without the commands that start agents. */
export async function notesApp(terminal) {
  const steps = stepsOf('docs/getting-started.md')
  await terminal.run(steps.filter(({ command }) => !command?.includes('skill-writer')))
  return 'notes-app'
}

export async function notesAppWithStandIn(terminal) {
  const folder = await notesApp(terminal)
  const config = { plugins: [join(PROJECT, 'test/docs/stand-in-agent.ts')] }
  writeFiles(join(terminal.home, folder), { 'skill.config.json': JSON.stringify(config) })
  terminal.commit({}, join(terminal.home, folder))
  return folder
}

export async function notesAppWithScenario(terminal) {
  const folder = await notesAppWithStandIn(terminal)
  await terminal.run(stepsOf('docs/guides/evals.md').slice(0, 1), folder)
  return folder
}

export function campaignsApp({ home }) {
  cpSync(join(PROJECT, 'examples/campaigns-app'), join(home, 'campaigns-app'), { recursive: true })
  return 'campaigns-app'
}

export function emptyFolder({ home }) {
  mkdirSync(join(home, 'project'))
  return 'project'
}
