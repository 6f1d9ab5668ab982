// What the CLI keeps of a conversation in its config folder.

import { existsSync, readFileSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, namesIn, realPath, statOf } from '../../../lib/core/files/paths.ts'
import { removeTree } from '../../../lib/core/files/write.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { MAX_LINE_MEGABYTES } from '../../../lib/core/process/output.ts'
import { decodeText } from '../../../lib/core/text/decode.ts'
import { parseLine, textOf } from '../common/fields.ts'

const PREVIEW = /^<persisted-output>\n.{0,200}Full output saved to: (.+)\n/

/** The folders that hold this conversation. Each is named after a working folder, by a rule that is the CLI's. */
function findProjectDirs(configDir: string, id: string): string[] {
  const dirs = namesIn(join(configDir, 'projects')).map((name) => join(configDir, 'projects', name))
  return dirs.filter((dir) => existsSync(join(dir, `${id}.jsonl`)) || existsSync(join(dir, id)))
}

export const isPreview = (text: string) => PREVIEW.test(text)

/** The whole of a tool's result, of which the stream has only the start. `undefined` if it cannot be had. */
export function readWholeResult(preview: string, configDir: string): string | undefined {
  // An agent can print such a preview itself, and name any file in it.
  const file = realPath(PREVIEW.exec(preview)?.[1] ?? '/')
  const stats = isInside(join(realPath(configDir), 'projects'), file) ? statOf(file) : undefined
  if (!stats?.isFile() || !file.includes('/tool-results/') || stats.size > MAX_LINE_MEGABYTES * 2 ** 20)
    return undefined
  return decodeText(readFileSync(file)).text
}

/** The ids of the model's replies to subagents so far. */
export function readSubagentReplies(configDir: string, id: string): string[] {
  const dirs = findProjectDirs(configDir, id).map((dir) => join(dir, id, 'subagents'))
  const files = dirs.flatMap((dir) => namesIn(dir).map((name) => join(dir, name)))
  const logs = files.filter((file) => file.endsWith('.jsonl') && statOf(file)?.isFile())
  const lines = logs.flatMap((file) => readFileSync(file, 'utf8').split('\n')).map(parseLine)
  return lines.filter(({ type }) => type === 'assistant').map(({ message }) => textOf(mappingOf(message).id))
}

function removeIfEmpty(dir: string): void {
  try {
    rmdirSync(dir)
  } catch {
    // It holds another conversation, or was never made.
  }
}

/** Takes a conversation out of the user's history. */
export function removeConversation(configDir: string, id: string): void {
  if (!/^[\w-]+$/.test(id)) return
  for (const dir of findProjectDirs(configDir, id)) {
    for (const name of [id, `${id}.jsonl`]) removeTree(join(dir, name))
    for (const folder of [join(dir, 'memory'), dir]) removeIfEmpty(folder)
  }
  for (const folder of ['session-env', 'file-history', 'tasks']) removeTree(join(configDir, folder, id))
}
