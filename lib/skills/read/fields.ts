import type { InstallStep, SkillFields } from '../../../hooks/skill.ts'
import { mappingOf } from '../../core/mapping.ts'
import { KNOWN_KEYS } from './keys.ts'

type Data = Record<string, unknown>

const isScalar = (value: unknown) => typeof value === 'string' || typeof value === 'number'
const textOf = (value: unknown) => (isScalar(value) ? String(value).trim() || undefined : undefined)

function flagOf(value: unknown): boolean | undefined {
  const word = isScalar(value) || typeof value === 'boolean' ? String(value).toLowerCase() : ''
  if (['true', 'yes', 'on', '1'].includes(word)) return true
  return ['false', 'no', 'off', '0'].includes(word) ? false : undefined
}

/** Commas inside `{a,b}` or `Bash(a, b)` separate nothing. */
const LIST_ITEM = /(?:[^,{]|\{[^{}]*\}|\{)+/g
const TOOL = /(?:[^\s,(]|\((?:[^()]|\([^()]*\))*\)|\()+/g

function listOf(value: unknown, item = LIST_ITEM): string[] | undefined {
  const items: unknown = typeof value === 'string' ? (value.match(item) ?? []) : value
  return Array.isArray(items) ? items.flatMap((one) => textOf(one) ?? []) : undefined
}

/** The known fields under their main spellings, which outrank the others. Yes and no become booleans. */
export function canonicalData(frontmatter: Data): Data {
  const data: Data = {}
  for (const [spelling, value] of Object.entries(frontmatter)) {
    const known = KNOWN_KEYS.get(spelling)
    if (!known || value === null || (known.key in data && spelling !== known.key)) continue
    data[known.key] = known.kind === 'flag' ? (flagOf(value) ?? value) : value
  }
  return data
}

function installOf(value: unknown): InstallStep[] {
  return (Array.isArray(value) ? value : []).map(mappingOf).map((step) => ({
    kind: textOf(step.kind) ?? '',
    formula: textOf(step.formula),
    package: textOf(step.package),
    module: textOf(step.module),
    url: textOf(step.url),
    label: textOf(step.label),
    bins: listOf(step.bins),
    os: listOf(step.os),
  }))
}

export function readFields(frontmatter: Data): SkillFields {
  const data = canonicalData(frontmatter)
  const { openclaw, hermes } = mappingOf(data.metadata)
  const gate = (key: string) => data[key] ?? mappingOf(openclaw)[key] ?? mappingOf(hermes)[key]
  const requires = mappingOf(gate('requires'))
  // A key with nothing after it grants nothing, which is not the same as no limit.
  const declaresTools = 'allowed-tools' in frontmatter || 'allowed_tools' in frontmatter
  return {
    name: textOf(data.name),
    description: textOf(data.description),
    whenToUse: textOf(data.when_to_use),
    argumentHint: textOf(data['argument-hint']),
    arguments: listOf(data.arguments, TOOL),
    aliases: listOf(data.aliases),
    skillKey: textOf(gate('skillKey')),
    status: textOf(data.status),
    paths: listOf(data.paths),
    disableModelInvocation: flagOf(data['disable-model-invocation']),
    userInvocable: flagOf(data['user-invocable']),
    allowedTools: declaresTools ? (listOf(data['allowed-tools'], TOOL) ?? []) : undefined,
    disallowedTools: listOf(data['disallowed-tools'], TOOL),
    model: textOf(data.model),
    effort: textOf(data.effort),
    context: textOf(data.context),
    agent: textOf(data.agent),
    commandDispatch: textOf(data['command-dispatch']),
    commandTool: textOf(data['command-tool']),
    commandArgMode: textOf(data['command-arg-mode']),
    commandArgOptions: listOf(data['command-arg-options']),
    commandPromptTemplate: textOf(data['command-prompt-template']),
    always: flagOf(gate('always')),
    primaryEnv: textOf(gate('primaryEnv')),
    requires: {
      bins: listOf(requires.bins) ?? [],
      anyBins: listOf(requires.anyBins ?? requires.any_bins) ?? [],
      env: listOf(requires.env) ?? [],
      config: listOf(requires.config) ?? [],
      os: listOf(data.platforms ?? requires.os ?? gate('os')) ?? [],
    },
    install: installOf(gate('install')),
  }
}

export const isShelved = ({ status }: SkillFields) => status === 'draft' || status === 'archived'
