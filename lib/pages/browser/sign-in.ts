import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BrowserContext } from 'playwright-core'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { parseJson } from '../../core/json.ts'
import { itemsOf, mappingOf } from '../../core/mapping.ts'
import { expandPath } from '../../core/paths.ts'
import { ignoreFolder, readRecord, writeAtomic } from '../../core/store.ts'
import { decodeText } from '../../core/text.ts'
import { makeFolder, workspaceOf } from '../model/workspace.ts'
import { signInSchema } from '../model/workspace-schema.ts'

export type SignIn = Awaited<ReturnType<BrowserContext['storageState']>>

const nameOf = ({ host }: URL) => `${host.replace(/[^\w.-]/g, '_')}.json`
export const signInFile = (url: URL, ctx: Context) => workspaceOf(ctx, 'secrets', nameOf(url))

export async function readStateFile(given: string, { cwd }: Context): Promise<SignIn> {
  const file = expandPath(given, cwd)
  const hint = 'It should hold {"cookies": […], "origins": […]}, as `playwright codegen --save-storage` writes it.'
  let value: Record<string, unknown>
  try {
    value = mappingOf(await parseJson(decodeText(readFileSync(file)).text))
  } catch (error) {
    throw new UserError('sign-in.unreadable', `${file} cannot be read: ${messageOf(error)}`, { hint })
  }
  const { cookies, origins } = mappingOf(value.state ?? value)
  if (Array.isArray(cookies) || Array.isArray(origins))
    return { cookies: itemsOf(cookies), origins: itemsOf(origins) } as SignIn
  throw new UserError('sign-in.unreadable', `${file} is not a storage state`, { hint })
}

/** The state that `--storage-state` names, or else the one that `login` kept for this address. */
export const signInFor = async (given: string | undefined, url: URL, ctx: Context) =>
  given ? readStateFile(given, ctx) : readRecord<{ state: SignIn }>(signInFile(url, ctx), signInSchema)?.state

export function keepSignIn(state: SignIn, url: URL, ctx: Context): void {
  const dir = makeFolder(ctx, 'secrets')
  chmodSync(dir, 0o700)
  // Its own, in case the workspace's has been edited.
  ignoreFolder(dir)
  writeAtomic(join(dir, nameOf(url)), JSON.stringify({ format_version: 1, state }), { mode: 0o600 })
}
