// Reads what a case puts into the workspace: copied files, inline files and set-up commands.

import { basename, dirname, isAbsolute, normalize, resolve } from 'node:path'
import { statOf } from '../../../core/files/paths.ts'
import { unique } from '../../../core/lists.ts'
import type { Task } from '../../plan-schema.ts'
import { looksLikeCommand } from '../words.ts'
import { Fault, type Value } from './value.ts'

export interface CaseContext {
  file: string
  skillDir: string
  /** Told of a part of the case that is not run or graded. */
  leaveOut(part: Value, sentence: string): void
}

type Workspace = Required<Pick<Task, 'inputs' | 'files' | 'setup_commands'>>

const withSlashes = (path: string) => path.replaceAll('\\', '/')

const findFile = (path: string, { file, skillDir }: CaseContext) =>
  [skillDir, dirname(file), dirname(dirname(file))].map((base) => resolve(base, withSlashes(path))).find(statOf)

function placeInWorkspace(written: string): string {
  const path = normalize(withSlashes(written))
  return isAbsolute(path) || path.startsWith('..') ? basename(path) : path
}

function addFile(entry: Value, workspace: Workspace, context: CaseContext): void {
  const path = entry.text ?? entry.takeText(['path', 'to', 'dest', 'name', 'filename'])
  const content = entry.take(['content']) ?? entry.peek('content')
  const source = content ? undefined : (entry.takeText(['source', 'src', 'from']) ?? path)
  if (path && content?.type === 'string') {
    workspace.files.push({ to: placeInWorkspace(path), content: String(content.plain) })
  } else if (source) {
    const from = findFile(source, context)
    if (!from)
      throw new Fault(entry, `the input file ${source} does not exist`, "Give its path from the skill's folder.")
    workspace.inputs.push({ from, to: placeInWorkspace(path ?? source) })
  } else
    throw new Fault(entry, 'an input file has no path, or no text', 'Give a path, or {"path": "…", "content": "…"}.')
  for (const field of entry.unread(/^description$/))
    context.leaveOut(field, `"${field.key}" of an input file is not used.`)
}

function addFiles(files: Value | undefined, workspace: Workspace, context: CaseContext): void {
  const isByName = files?.type === 'object' && !['path', 'source', 'src'].some((key) => files.peek(key))
  if (!isByName) {
    for (const entry of files?.items ?? []) addFile(entry, workspace, context)
    return
  }
  for (const field of files.fields) {
    if (field.type !== 'string')
      throw new Fault(field, `the file ${field.key} has no text`, 'Give its content as a string.')
    workspace.files.push({ to: placeInWorkspace(field.key), content: String(field.plain) })
  }
}

function readCommand(command: Value): string {
  if (command.text) return command.text
  throw new Fault(command, 'a set-up command is not text', 'Write each as one string.')
}

/** People write both commands and descriptions under `setup`, and a description must never be run. */
function addSetup(setup: Value, workspace: Workspace, context: CaseContext): void {
  if (setup.type === 'object') {
    addFiles(setup.take(['files']), workspace, context)
    workspace.setup_commands.push(...setup.takeItems(['commands', 'command', 'run']).map(readCommand))
    for (const field of setup.unread(/^description$/))
      context.leaveOut(field, `"${field.key}" of the set-up is not used.`)
  } else if (setup.items.every(({ text }) => text && looksLikeCommand(text))) {
    workspace.setup_commands.push(...setup.items.map(readCommand))
  } else {
    const remedy = 'If it is, give it as "setup_commands".'
    context.leaveOut(setup, `"${setup.key}" is not run, since it is not plainly a shell command. ${remedy}`)
  }
}

/** Some runners hand over all of `evals/files/` to a case that lists none, so its prompt just names what it needs. */
function findNamedInputs(prompt: string, context: CaseContext): Task['inputs'] {
  const paths = prompt.match(/\bevals\/files\/[\w./-]{0,300}\w/g) ?? []
  return unique(paths).flatMap((path) => {
    const from = path.includes('..') ? undefined : findFile(path, context)
    return from ? { from, to: path } : []
  })
}

/** The task's fields for the workspace, and its prompt with the names of the case's files. */
export function readWorkspace(item: Value, prompt: string, context: CaseContext): Partial<Task> {
  const workspace: Workspace = { inputs: [], files: [], setup_commands: [] }
  addFiles(item.take(['files', 'input_files']), workspace, context)
  const listed = [...workspace.inputs, ...workspace.files].map(({ to }) => to)
  if (listed.length === 0 && !item.peek('files')) workspace.inputs = findNamedInputs(prompt, context)

  const setup = item.take(['setup'])
  if (setup) addSetup(setup, workspace, context)
  workspace.setup_commands.push(...item.takeItems(['setup_commands']).map(readCommand))

  const { inputs, files, setup_commands } = workspace
  return {
    prompt: listed.length > 0 ? `${prompt}\n\nInput files: ${listed.join(', ')}` : prompt,
    inputs,
    ...(files.length > 0 && { files }),
    ...(setup_commands.length > 0 && { setup_commands }),
  }
}
