// Puts together the text of a step, and reads a chain's preloads.

import type { Chain } from '../../../hooks/chain.ts'
import { environment } from '../../core/surroundings.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { ChainFault, unlessFaulty } from './fault.ts'
import type { Project } from './folders.ts'
import { openReference, type Reference } from './references.ts'
import { headOf, type Step } from './shape.ts'
import { withSkillFolder } from './skill-folder.ts'

/** Not within a word, as in me@skills/x.md. It ends at its first extension, since Chinese has no spaces. */
const EMBEDDED =
  /(?<![\w@])@(?:skills|commands|~)?\/[^\s"'`<>()[\]{},;*，。；、：（）「」！？]{0,500}?\.[A-Za-z0-9]+(?![\w/-]|\.\w)/g

/** A step's text. `read` is called once for each reference in it, and what it gives is never searched for more. */
export function stepText(id: string, step: Step, read: (reference: Reference) => string): string {
  const file = (text: string, ...keys: Reference['keys']) =>
    read({ text, keys: ['nodes', id, ...keys], subject: `node ${id}` })
  const inline = withUnixLineEnds(step.content_inline ?? '')
  const parts = [
    ...(step.content_files ?? []).map((text, at) => file(text, 'content_files', at)),
    ...(step.content_ref ? [file(step.content_ref, 'content_ref')] : []),
    ...(inline ? [inline.replace(EMBEDDED, (text) => file(text, 'content_inline'))] : []),
  ]
  return parts.map((part, at) => (at < parts.length - 1 ? part.replace(/\n$/, '') : part)).join('\n\n')
}

export interface Preload extends Reference {
  key: string
  required: boolean
}

export function preloadsOf(chain: Chain): Preload[] {
  const { preload = [] } = headOf(chain)
  const rows = Array.isArray(preload)
    ? preload.map((row, at) => ({ ...row, keys: ['preload', at] }))
    : Object.entries(preload).map(([key, source]) => ({ key, source, required: true, keys: ['preload', key] }))
  return rows.map(({ key, source, required = true, keys }) => ({
    key,
    text: String(source),
    required,
    keys,
    subject: `preload "${key}"`,
  }))
}

export const envNameOf = (source: string) => /^\$env:(.*)/s.exec(source)?.[1]

/** A preload's text; `undefined` for one from the environment, which is read only when it is delivered. */
export function readPreload(preload: Preload, chain: Chain, project: Project): string | undefined {
  const { text, keys, subject } = preload
  const name = envNameOf(text)
  if (name === undefined) return withSkillFolder(openReference(preload, chain, project), chain)
  if (!project.config.chains.allowEnv.includes(name)) {
    const detail = `${subject} reads the environment variable ${name}, which the config does not allow`
    const hint = `If the agent may see its value, add "${name}" to chains.allowEnv in the config.`
    throw new ChainFault('env-consent', chain, keys, detail, hint)
  }
  if (environment()[name] !== undefined) return undefined
  const hint = `Set ${name}, or mark the preload "required": false.`
  throw new ChainFault('env-unset', chain, keys, `${subject} reads ${name}, which is not set`, hint)
}

/** `unlessFaulty` for reading an optional preload, which may be absent without a word. */
export function tryPreload<T>(read: () => T, onFault: (fault: ChainFault) => void): T | undefined {
  return unlessFaulty(read, (fault) => {
    if (!['chain.missing-file', 'chain.env-unset'].includes(fault.code)) onFault(fault)
  })
}
