// Reads the `mocks/` folders that apply to a case: one folder for each server, and one file for each tool.

import { basename, dirname, join } from 'node:path'
import { messageOf } from '../../../core/errors.ts'
import { filterByGlob } from '../../../core/files/glob.ts'
import { ancestors, isInside, realPath, statOf } from '../../../core/files/paths.ts'
import { failOnUnreadable, listFilesSync } from '../../../core/files/walk.ts'
import { isMapping, itemsOf, mappingOf } from '../../../core/mapping.ts'
import { didYouMean } from '../../../core/text/suggest.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { fileGlobsIn, patternOf } from '../../mocks/arguments.ts'
import { folderNamesOf } from '../../mocks/calls.ts'
import type { MockServer, MockTool } from '../../mocks/schema.ts'
import { badScenario } from '../scenario.ts'
import { type Part, readJsonFile, readMarkdownPart, textOf, visibleNamesIn } from './files.ts'
import type { CasePlugin } from './plugin.ts'

const KEYS = ['type', 'expect', 'error', 'tools', 'abort_when']
const TYPES = ['fixed', 'agent']

/** What a mock reads goes to the model, so a stranger's suite must not name the user's files through a link. */
function checkInside(file: string, evalsDir: string): string {
  if (isInside(realPath(evalsDir), realPath(file))) return file
  throw badScenario(file, 'it is a link to a file outside the suite', 'Put a copy in its place.')
}

/** A nested map is the same as dotted paths. */
function readExpectations(written: unknown, part: Part, above = ''): [path: string, expected: string | string[]][] {
  if (!isMapping(written)) throw part.refuse('expect', '"expect" is not a map', 'Write one "argument: rule" a line.')
  return Object.entries(written).flatMap(([key, expected]) => {
    if (isMapping(expected)) return readExpectations(expected, part, `${above}${key}.`)
    const hint = 'Give a type, a /regular expression/, a value or a list of values.'
    if ([expected].flat().some((value) => typeof value === 'object'))
      throw part.refuse(key, `"${key}" cannot be expected to be ${JSON.stringify(expected)}`, hint)
    try {
      if (typeof expected === 'string') patternOf(expected)
    } catch (error) {
      throw part.refuse(key, messageOf(error), hint)
    }
    return [[`${above}${key}`, Array.isArray(expected) ? expected.map(String) : String(expected)]]
  })
}

/** The files beside a mock that its text may ask for. */
function readFixtures(dir: string, template: string, evalsDir: string): Record<string, string> {
  const globs = fileGlobsIn(template).map((glob) => glob.replace(/^\.\//, ''))
  if (globs.length === 0) return {}
  const present = listFilesSync(dir, { onUnreadable: failOnUnreadable }).map(({ path }) => path)
  const paths = globs.flatMap((glob) => filterByGlob(present, glob)).filter((path) => statOf(join(dir, path))?.isFile())
  return Object.fromEntries(paths.sort().map((path) => [path, readTestFile(checkInside(join(dir, path), evalsDir))]))
}

/** The answers that a model once gave for a tool, and that the author has kept. */
async function readRecordings(serverDir: string, tool: string, evalsDir: string): Promise<MockTool['responses']> {
  const dir = join(dirname(serverDir), '.replay', basename(serverDir))
  const responses: MockTool['responses'] = []
  for (const name of visibleNamesIn(dir).filter((name) => name.replace(/-[0-9a-f]{1,64}\.json$/, '') === tool)) {
    const { input = {}, output, verdict } = mappingOf(await readJsonFile(checkInside(join(dir, name), evalsDir)))
    if (typeof output !== 'string') throw badScenario(join(dir, name), 'it has no "output"', 'Record it again.')
    responses.push({ when: { const: input }, text: output, ...(verdict !== 'ok' && { is_error: true }) })
  }
  return responses
}

/** A `<tool>.md`, or a `_server.md`, which a model plays for all the tools that it lists. */
async function readMockFile(file: string, evalsDir: string): Promise<MockTool[]> {
  const part = readMarkdownPart(checkInside(file, evalsDir))
  const { data, body, refuse } = part
  const isServer = basename(file) === '_server.md'
  const { type = isServer ? 'agent' : 'fixed' } = data
  const unknown = Object.keys(data).find((key) => !KEYS.includes(key))
  if (unknown) throw refuse(unknown, `unknown key "${unknown}"`, didYouMean(unknown, KEYS))
  if (!TYPES.includes(String(type))) throw refuse('type', `"type" cannot be "${type}"`, 'Write fixed or agent.')
  const names = isServer ? itemsOf(data.tools).map(String) : [basename(file, '.md')]
  if (names.length === 0) throw refuse('tools', 'it lists no tools', 'Add "tools: [one, another]".')

  const expect = data.expect ? { expect: Object.fromEntries(readExpectations(data.expect, part)) } : {}
  const template = { files: readFixtures(dirname(file), body, evalsDir) }
  const fixed = { text: body, template, ...(data.error === true && { is_error: true }) }
  if (type === 'fixed') return names.map((name) => ({ name, responses: [fixed], ...expect }))
  const abortWhen = [data.abort_when ?? []].flat().join('\n').trim()
  const played = { instructions: body, template, ...(abortWhen && { abort_when: abortWhen }) }
  const tools: MockTool[] = []
  for (const name of names)
    tools.push({ name, responses: await readRecordings(dirname(file), name, evalsDir), played, ...expect })
  return tools
}

/** `files` has the path of each of the server's files by its name. */
async function readTools(files: Map<string, string>, evalsDir: string): Promise<MockTool[]> {
  const listFile = files.get('_tools.json')
  const saved = listFile && (await readJsonFile(checkInside(listFile, evalsDir)))
  const listed = itemsOf(mappingOf(mappingOf(saved).result ?? saved).tools ?? saved).map(mappingOf)
  // A tool's own file comes later, and so takes the place of the server's.
  const names = ['_server.md', ...[...files.keys()].filter((name) => name.endsWith('.md') && !name.startsWith('_'))]
  const tools = new Map<string, MockTool>()
  for (const file of names.flatMap((name) => files.get(name) ?? [])) {
    for (const tool of await readMockFile(file, evalsDir)) {
      const real = listed.find(({ name }) => name === tool.name)
      const description = textOf(real?.description)
      const schema = isMapping(real?.inputSchema) && { input_schema: real.inputSchema }
      tools.set(tool.name, { ...tool, ...(description && { description }), ...schema })
    }
  }
  return [...tools.values()]
}

/** The mocks of the suite, of each folder on the way to the case, and of the case. A nearer file wins. */
export async function readMocks(caseDir: string, { servers, evalsDir }: CasePlugin): Promise<MockServer[]> {
  const layers = ancestors(caseDir).filter((dir) => isInside(evalsDir, dir))
  const filesByServer = new Map<string, Map<string, string>>()
  for (const mocksDir of layers.reverse().map((dir) => join(dir, 'mocks'))) {
    for (const folder of visibleNamesIn(mocksDir)) {
      const server = servers.find((name) => folderNamesOf(name).includes(folder)) ?? folder
      const files = filesByServer.get(server) ?? new Map()
      for (const name of visibleNamesIn(join(mocksDir, folder))) files.set(name, join(mocksDir, folder, name))
      filesByServer.set(server, files)
    }
  }
  const mocks: MockServer[] = []
  for (const [name, files] of filesByServer) mocks.push({ name, tools: await readTools(files, evalsDir) })
  return mocks.filter(({ tools }) => tools.length > 0)
}
