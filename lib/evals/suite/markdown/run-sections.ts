// Reads the sections that change what is run: turns, files, set-up commands, mocks and a solution. Only what stands in
// a list or a code block counts, so that a sentence about a command is never run.

import { isAbsolute } from 'node:path'
import { violations } from '../../../core/schema/violations.ts'
import { parseYaml, YamlError } from '../../../core/text/yaml.ts'
import { linesOf, parseBlocks } from '../../../skills/markdown/parser.ts'
import type { MockServer } from '../../mocks/schema.ts'
import type { Task } from '../../plan-schema.ts'
import type { Draft } from '../scenario.ts'
import { isClosed, type Reporter } from './blocks.ts'
import { mockServerSchema } from './mocks-schema.ts'
import { type Outline, RUN_TITLES, type RunSection } from './sections.ts'

interface Block {
  /** `item` is a whole item of a list, and `text` is a paragraph or a heading. */
  kind: 'fence' | 'item' | 'text'
  text: string
  /** A code block's language, in lowercase. */
  language?: string
  /** An index into the file's lines. */
  line: number
}

type Refuse = Reporter['refuse']

const SHELLS = ['sh', 'bash', 'shell']

/** An item's text as it was written, without its mark and the indentation that goes with the mark. */
function itemText([first = '', ...rest]: string[]): string {
  const [mark = ''] = /^\s*(?:[-*+]|\d{1,9}[.)])\s?/.exec(first) ?? []
  const dedent = (line: string) => line.slice(Math.min(mark.length, Math.max(0, line.search(/\S/))))
  return [first.slice(mark.length), ...rest.map(dedent)].join('\n').trim()
}

/** The outermost blocks. They are parsed as written, since a file's `#include` is no heading with a slip in it. */
function readBlocks(lines: string[], firstLine: number, refuse: Refuse): Block[] {
  const tokens = parseBlocks(lines.join('\n'))
  return tokens.flatMap((token, at): Block[] => {
    const { start, end } = linesOf(token)
    const line = firstLine + start
    if (token.type === 'list_item_open' && token.level === 1)
      return [{ kind: 'item', text: itemText(lines.slice(start, end)), line }]
    if (token.level > 0) return []
    if (token.type === 'code_block' || token.type === 'blockquote_open')
      throw refuse(line, 'it is not clear what this indented or quoted text is', 'Put it between two lines of ```.')
    if (token.type === 'paragraph_open' || token.type === 'heading_open')
      return [{ kind: 'text', text: tokens[at + 1]?.content ?? '', line }]
    if (token.type !== 'fence') return []
    if (!isClosed(token, lines)) throw refuse(line, 'this code block is never closed', 'Close it with the same mark.')
    return [{ kind: 'fence', text: token.content, language: token.info.trim().split(/\s/)[0]?.toLowerCase(), line }]
  })
}

function readTurns(blocks: Block[], refuse: Refuse): string[] {
  const first = blocks.findIndex(({ kind }) => kind !== 'text')
  const hasItems = blocks.some(({ kind }) => kind === 'item')
  return (first < 0 ? [] : blocks.slice(first)).map(({ kind, text, line }) => {
    if (kind === 'text' || (kind === 'fence' && hasItems))
      throw refuse(line, 'it is not clear which turn this belongs to', 'Indent it under its turn, or make it an item.')
    if (text.trim() === '') throw refuse(line, 'this turn is empty', 'Write what the user says.')
    return text.trim()
  })
}

/** The path that a heading or a line gives: in backticks, or as its only word. */
function pathIn(label: Block | undefined): string | undefined {
  if (!label || label.kind === 'fence' || label.text.includes('\n')) return undefined
  const text = label.text.replace(/^\*\*(.+)\*\*(:?)$/, '$1$2').replace(/:$/, '')
  return /^`([^`]+)`$/.exec(text)?.[1] ?? (/^[^\s`]+$/.test(text) ? text : undefined)
}

function readFiles(blocks: Block[], refuse: Refuse): Task['files'] {
  const hint = 'Write the path in backticks on a line of its own, and the text in a code block under it.'
  const paths = new Set<string>()
  return blocks.flatMap(({ kind, text, line }, at) => {
    if (kind !== 'fence') {
      const needsText = kind === 'item' || pathIn(blocks[at]) !== undefined
      if (needsText && blocks[at + 1]?.kind !== 'fence') throw refuse(line, 'no code block follows this file', hint)
      return []
    }
    const to = pathIn(blocks[at - 1])?.replaceAll('\\', '/')
    if (!to) throw refuse(line, 'this code block has no path above it', hint)
    if (isAbsolute(to) || to.startsWith('~/') || to.split('/').includes('..'))
      throw refuse(line, `${to} is outside the workspace`, "Give a path from the workspace's root.")
    if (paths.has(to)) throw refuse(line, `the file ${to} comes twice`, 'Keep one of them.')
    paths.add(to)
    return { to, content: text }
  })
}

/** A shell goes on after a line that fails, which would hide the failure. */
function toScript(text: string): string {
  const script = text.trim()
  return script.includes('\n') ? `set -e\n${script}` : script
}

function readCommands(blocks: Block[], refuse: Refuse): string[] {
  return blocks.flatMap(({ kind, text, language, line }) => {
    if (kind === 'text') return []
    const script = kind === 'fence' && (!language || SHELLS.includes(language)) ? toScript(text) : undefined
    const command = kind === 'item' ? /^`([^`]+)`$/.exec(text)?.[1] : script
    if (command) return command
    throw refuse(line, 'this is not plainly a command', 'Put it in a ```sh block, or make it an item in backticks.')
  })
}

function parseServers({ text, line }: Block, refuse: Refuse): unknown[] {
  try {
    return [parseYaml(text) ?? []].flat()
  } catch (error) {
    if (!(error instanceof YamlError)) throw error
    throw refuse(line + error.line, `not valid YAML: ${error.reason}`, 'Correct it. Text with a colon needs quotes.')
  }
}

function readMocks(blocks: Block[], refuse: Refuse): MockServer[] {
  const names = new Set<string>()
  const fences = blocks.filter(({ kind }) => kind === 'fence')
  return fences.flatMap((fence) =>
    parseServers(fence, refuse).map((written, at) => {
      const faults = violations(mockServerSchema, written)
      // A misspelt key is also a missing one, and its message has the better hint.
      const fault = faults.find(({ keyword }) => keyword === 'additionalProperties') ?? faults[0]
      if (fault) throw refuse(fence.line, `in server ${at + 1} of this block, ${fault.message}`, fault.hint)
      const server = written as MockServer
      if (names.has(server.name)) throw refuse(fence.line, `the server "${server.name}" comes twice`, 'Join the two.')
      names.add(server.name)
      return server
    }),
  )
}

const SOLUTION_LANGUAGES = { patch: ['diff', 'patch'], command: SHELLS, answer: ['answer', 'text'] }

function readSolution(blocks: Block[], refuse: Refuse): [string, string][] {
  const parts = new Map<string, string>()
  for (const { text, language = '', line } of blocks.filter(({ kind }) => kind === 'fence')) {
    const [part] = Object.entries(SOLUTION_LANGUAGES).find(([, languages]) => languages.includes(language)) ?? []
    if (!part) {
      const hint = 'Start it with ```diff for a patch, ```sh for a command or ```text for the answer.'
      throw refuse(line, 'it is not clear which part of the solution this is', hint)
    }
    if (parts.has(part)) throw refuse(line, `the solution has a second ${part}`, 'Join the two.')
    // git takes a patch only with its last line break.
    parts.set(part, part === 'command' ? toScript(text) : part === 'patch' ? text : text.trim())
  }
  return [...parts]
}

type RunFields = Pick<Task, 'turns' | 'files' | 'setup_commands' | 'mocks'> & Pick<Draft, 'solution'>

/** A section that is absent gives no field, so that the task equals that of a run which was stored without it. */
export function readRunSections(sections: Outline['sections'], lines: string[], { refuse }: Reporter): RunFields {
  function read<T>(section: RunSection, readAll: (blocks: Block[], refuse: Refuse) => T[] | undefined, hint: string) {
    const [range] = sections.get(section) ?? []
    if (!range) return undefined
    const found = readAll(readBlocks(lines.slice(range.start, range.end), range.start, refuse), refuse)
    if (found?.length) return found
    throw refuse(range.start - 1, `"${RUN_TITLES[section]}" holds nothing that eval can use`, hint)
  }
  const turns = read('turns', readTurns, 'Make each message an item of a list.')
  const files = read('files', readFiles, 'Give a path in backticks, and the text in a code block under it.')
  const commands = read('commands', readCommands, 'Put the commands in a ```sh block.')
  const mocks = read('mocks', readMocks, 'Put the servers in a ```yaml block.')
  const solution = read('solution', readSolution, 'Give a ```diff, ```sh or ```text block.')
  return {
    ...(turns && { turns }),
    ...(files && { files }),
    ...(commands && { setup_commands: commands }),
    ...(mocks && { mocks }),
    ...(solution && { solution: Object.fromEntries(solution) }),
  }
}
