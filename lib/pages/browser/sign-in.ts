import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import type { BrowserContext } from 'playwright-core'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { expandPath } from '../../core/files/paths.ts'
import { ignoreFolder, writeAtomic } from '../../core/files/write.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { readRecord } from '../../core/store/records.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseJson } from '../../core/text/json.ts'
import { makeFolder, readToReplace, workspaceOf } from '../workspace/workspace.ts'
import { signInFormat } from '../workspace/workspace-schema.ts'

export type SignIn = Awaited<ReturnType<BrowserContext['storageState']>>

const nameOf = ({ host }: URL) => `${host.replace(/[^\w.-]/g, '_')}.json`
export const signInFile = (url: URL, ctx: Context) => workspaceOf(ctx, 'secrets', nameOf(url))

export async function readStateFile(given: string, { cwd }: Context): Promise<SignIn> {
  const file = expandPath(given, cwd)
  const hint = 'It should hold {"cookies": […], "origins": […]}, as `playwright codegen --save-storage` writes it.'
  let value: Record<string, unknown>
  try {
    value = mappingOf(await parseJson(readTextFile(file)))
  } catch (error) {
    throw new UserError('sign-in.unreadable', `${file} cannot be read: ${messageOf(error)}`, { hint })
  }
  const { cookies, origins } = mappingOf(value.state ?? value)
  if (Array.isArray(cookies) || Array.isArray(origins))
    return { cookies: itemsOf(cookies), origins: itemsOf(origins) } as SignIn
  throw new UserError('sign-in.unreadable', `${file} is not a storage state`, { hint })
}

/** The state that `--storage-state` names, or else the one that `login` kept for this address. */
export async function readSignIn(given: string | undefined, url: URL, ctx: Context): Promise<SignIn | undefined> {
  if (given) return readStateFile(given, ctx)
  return readRecord(signInFile(url, ctx), signInFormat)?.state as SignIn | undefined
}

export function saveSignIn(state: SignIn, url: URL, ctx: Context): void {
  const dir = makeFolder(ctx, 'secrets')
  chmodSync(dir, 0o700)
  // A .gitignore of its own, in case the workspace's has been edited.
  ignoreFolder(dir)
  const file = join(dir, nameOf(url))
  writeAtomic(file, JSON.stringify({ format_version: 1, ...readToReplace(file, signInFormat), state }), { mode: 0o600 })
}
