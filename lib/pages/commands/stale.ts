// What `fill` and `verify` say of a skill that no longer matches its form.

import type { Context } from '../../core/context.ts'
import { printable } from '../../core/text/text.ts'
import { hasChangedFiles } from '../app/slice.ts'
import type { Script } from '../browser/script.ts'
import { isLiveOnly } from '../sources/live.ts'
import { readPage, readStored } from '../workspace/workspace.ts'
import { regenerateLine } from './command-lines.ts'

/** How the form's code has changed since the skill was made. The parser is asked only if one of its files has. */
export async function findCodeChanges({ skill, isOurs }: Script, ctx: Context): Promise<string[]> {
  const record = isOurs ? readStored('slice.json', skill, ctx) : undefined
  if (!record || isLiveOnly(record)) return []
  const app = await (await import('../app/app.ts')).openApp(ctx)
  if (!hasChangedFiles(record.files, app)) return []
  const { readFormAgain } = await import('./check-code.ts')
  return (await readFormAgain(readPage(skill, ctx), record, app, ctx)).changes
}

export function staleText(changes: string[], { skill, isOurs }: Script, url: URL | undefined, ctx: Context): string[] {
  if (changes.length === 0) return []
  const remedy = isOurs ? regenerateLine(readPage(skill, ctx), ctx, url) : 'Generate it again where it was made.'
  return [printable(`${skill} is stale: ${changes.join('; ')}`), `  ${remedy}`]
}
