import { flag, text } from '../../../hooks/shapes.ts'

const label = { type: ['string', 'number'] } as const
const list = { type: ['array', 'string'], items: label } as const
const system = { enum: ['darwin', 'mac', 'macos', 'linux', 'win32', 'windows'] } as const
const systems = { type: ['array', 'string'], items: system, if: { type: 'string' }, then: system } as const

const requires = {
  type: 'object',
  additionalProperties: false,
  properties: { bins: list, anyBins: list, any_bins: list, env: list, config: list, os: systems },
} as const

const needs = (kind: string, field: string) =>
  ({
    if: { type: 'object', required: ['kind'], properties: { kind: { const: kind } } },
    then: { type: 'object', required: [field] },
  }) as const

const install = {
  type: 'array',
  items: {
    type: 'object',
    required: ['kind'],
    properties: {
      kind: { enum: ['brew', 'node', 'go', 'uv', 'download'] },
      formula: text,
      package: text,
      module: text,
      url: text,
      label: text,
      bins: list,
      os: systems,
    },
    allOf: [needs('brew', 'formula'), needs('node', 'package'), needs('go', 'module'), needs('uv', 'package')],
  },
} as const

const gates = {
  type: 'object',
  properties: { requires, install, os: systems, always: flag, primaryEnv: text, skillKey: text },
} as const

/** The fields of every dialect, each under its main spelling. */
export const frontmatterSchema = {
  $id: 'frontmatter.json',
  type: 'object',
  properties: {
    name: text,
    description: text,
    license: text,
    compatibility: { type: 'string', minLength: 1, maxLength: 500 },
    metadata: { type: 'object', properties: { openclaw: gates, hermes: gates } },
    'allowed-tools': list,
    when_to_use: text,
    'argument-hint': text,
    arguments: list,
    'disable-model-invocation': flag,
    'user-invocable': flag,
    'disallowed-tools': list,
    model: text,
    effort: { enum: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] },
    context: { enum: ['inline', 'fork'] },
    agent: text,
    background: flag,
    paths: list,
    hooks: { type: 'object' },
    shell: { enum: ['bash', 'powershell'] },
    requires,
    platforms: systems,
    always: flag,
    primaryEnv: text,
    aliases: list,
    install,
    'command-dispatch': { enum: ['tool', 'prompt'] },
    'command-tool': text,
    'command-arg-mode': text,
    'command-arg-options': list,
    'command-prompt-template': text,
    status: { enum: ['active', 'draft', 'archived'] },
    skillKey: text,
    'authored-by': text,
    rationale: text,
    version: label,
    author: { type: ['string', 'array', 'object'] },
    homepage: text,
  },
} as const
