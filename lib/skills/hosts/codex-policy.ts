// A skill's agents/openai.yaml. Codex ignores the whole file if any value that it knows has the wrong type.

import { join } from 'node:path'
import { codeOf, messageOf } from '../../core/errors.ts'
import { isMapping, itemsOf, mappingOf } from '../../core/mapping.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseYaml } from '../../core/text/yaml.ts'

export const OPENAI_FILE = 'agents/openai.yaml'

const INTERFACE_KEYS = [
  'display_name',
  'short_description',
  'icon_small',
  'icon_large',
  'brand_color',
  'default_prompt',
]
const TOOL_KEYS = ['type', 'value', 'description', 'transport', 'command', 'url']
const PRODUCTS = ['chatgpt', 'codex', 'atlas']

export interface Policy {
  isOptedOut: boolean
  /** The products that the skill is for. Empty means all. */
  products: string[]
  /** Why Codex ignores the file. */
  fault?: string
}

const NO_POLICY: Policy = { isOptedOut: false, products: [] }

function sectionOf(value: unknown, name: string, textKeys: string[] = []): Record<string, unknown> {
  if (!isMapping(value ?? {})) throw new TypeError(`${name} must be a set of keys and values`)
  const section = mappingOf(value)
  const wrong = textKeys.find((key) => typeof (section[key] ?? '') === 'object')
  if (wrong) throw new TypeError(`${name}.${wrong} must be text`)
  return section
}

function listOf(value: unknown, name: string): unknown[] {
  if (!Array.isArray(value ?? [])) throw new TypeError(`${name} must be a list`)
  return itemsOf(value)
}

function toPolicy(file: Record<string, unknown>): Policy {
  sectionOf(file.interface, 'interface', INTERFACE_KEYS)
  const tools = listOf(sectionOf(file.dependencies, 'dependencies').tools, 'dependencies.tools')
  for (const [at, tool] of tools.entries()) sectionOf(tool, `dependencies.tools[${at}]`, TOOL_KEYS)
  const policy = sectionOf(file.policy, 'policy')
  const allowed = policy.allow_implicit_invocation ?? true
  if (typeof allowed !== 'boolean') throw new TypeError('policy.allow_implicit_invocation must be true or false')
  const products = listOf(policy.products, 'policy.products').map((written) => {
    const product = PRODUCTS.find((name) => written === name || written === name.toUpperCase())
    if (!product) throw new TypeError(`policy.products may hold only ${PRODUCTS.join(', ')}`)
    return product
  })
  return { isOptedOut: !allowed, products }
}

export function readPolicy(dir: string): Policy {
  try {
    return toPolicy(mappingOf(parseYaml(readTextFile(join(dir, OPENAI_FILE)))))
  } catch (error) {
    const isAbsent = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR'
    return isAbsent ? NO_POLICY : { ...NO_POLICY, fault: messageOf(error) }
  }
}
