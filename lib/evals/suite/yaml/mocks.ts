// The MCP servers that Vally, waza and skill-up fake, each in its own way.

import { isMapping } from '../../../core/mapping.ts'
import type { MockServer } from '../../mocks/schema.ts'
import type { Dialect } from '../foreign-patterns.ts'
import { type Case, refuseUnknownKeys } from './case.ts'
import { type Field, readYamlFile, Unusable } from './field.ts'
import { findOwnFile } from './files.ts'
import { readPattern, withoutFlags } from './patterns.ts'

type Tool = MockServer['tools'][number]
type Response = Tool['responses'][number]

function addServer(one: Case, field: Field, name: string, tools: Tool[]): void {
  if (tools.length === 0) throw new Unusable(field, `the mock of "${name}" has no tools`, 'List them, with responses.')
  const odd = [name, ...tools.map((tool) => tool.name)].find((word) => !/^[\w-]+$/.test(word))
  if (odd !== undefined)
    throw new Unusable(field, `Claude Code would rename "${odd}"`, 'Use only letters, digits, _ and - in its name.')
  one.task.mocks = [...(one.task.mocks ?? []), { name, tools }]
}

function toolOf(tool: Field, responses: Response[]): Tool {
  const [description, input_schema] = [tool.get('description').text(), tool.get('input_schema').mapping()]
  return { name: tool.key, responses, ...(description && { description }), ...(input_schema && { input_schema }) }
}

/** A schema for arguments that each match a pattern. */
function matchingSchema(patterns: Field, dialect: Dialect): Record<string, unknown> {
  const properties = patterns.entries().map((argument) => {
    const pattern = withoutFlags(argument, readPattern(argument, dialect))
    return [argument.key, { type: 'string', pattern }] as const
  })
  return { required: properties.map(([name]) => name), properties: Object.fromEntries(properties) }
}

function readWazaResponse(response: Field): Response {
  const [exact, schema, patterns] = [response.get('match'), response.get('match_schema'), response.get('match_regex')]
  const conditions = [
    ...(exact.isSet ? [{ const: exact.mapping() }] : []),
    ...(schema.isSet ? [schema.mapping()] : []),
    ...(patterns.isSet ? [matchingSchema(patterns, 'foreign')] : []),
  ]
  const error = response.get('error').text()
  const result = JSON.stringify(response.get('return').value ?? null)
  refuseUnknownKeys(response)
  return {
    text: error || result,
    ...(error && { is_error: true }),
    ...(conditions.length > 0 && { when: { allOf: conditions } }),
  }
}

export function addWazaMock(one: Case, server: Field): void {
  const fixtures = server.get('fixtures')
  if (fixtures.isSet)
    throw new Unusable(fixtures, "eval does not read a mock's folder of fixtures", 'List its responses under "tools".')
  const tools = server.get('tools').entries()
  const read = (tool: Field) => toolOf(tool, tool.get('responses').items().map(readWazaResponse))
  addServer(one, server, server.get('name').requiredText(), tools.map(read))
}

function readSkillUpResponse(response: Field): Response {
  const { value = null } = response
  const chosen = isMapping(value) && 'default' in value ? value.default : value
  const written = typeof chosen === 'string' ? chosen : JSON.stringify(chosen)
  const text = written.replace(/\{\{ ?params\.([\w.-]{1,200}) ?\}\}/g, '{{input.$1}}')
  if (/\{\{ {0,9}params\./.test(text))
    throw new Unusable(
      response,
      "eval fills in only a plain {{params.NAME}} in a mock's response",
      'Take out its default.',
    )
  return text === written ? { text } : { text, template: { files: {} } }
}

export function addSkillUpMock(one: Case, server: Field, bases: string[]): void {
  const [name, reference] = [server.get('name').requiredText(), server.get('config_ref')]
  server.ignore('transport')
  if (!reference.isSet)
    throw new Unusable(server, `eval has no built-in mock of "${name}"`, 'Give it a config_ref with its responses.')
  const config = readYamlFile(findOwnFile(reference, one, bases))
  const plain = config.get('tool_responses').entries()
  const described = config.get('tools').entries()
  addServer(one, server, name, [
    ...plain.map((tool) => ({ name: tool.key, responses: [readSkillUpResponse(tool)] })),
    ...described.map((tool) =>
      toolOf(tool, [{ ...readSkillUpResponse(tool.get('response')), is_error: tool.get('is_error').flag() ?? false }]),
    ),
  ])
}

function readVallyResponses(override: Field): Response[] {
  if (!isMapping(override.value)) return [{ text: override.text() ?? '' }]
  const [rules, otherwise] = [override.get('patterns'), override.get('default')]
  if (!rules.isSet)
    return [{ text: override.get('output').text() ?? '', is_error: override.get('is_error').flag() ?? false }]
  const matched = rules.items().flatMap((rule) => {
    const args = rule.get('args')
    if (!args.isSet || rule.get('match', 'pattern').isSet)
      throw new Unusable(rule, 'eval picks a simulated response only by "args"', 'Match the arguments by name.')
    return readVallyResponses(rule).map((response) => ({ ...response, when: matchingSchema(args, 'javascript') }))
  })
  return [...matched, ...(otherwise.isSet ? readVallyResponses(otherwise) : [])]
}

/** Vally overrides single tools of a real server, as SERVER-TOOL. Our mock has those tools and no others. */
export function addVallyMocks(one: Case, overrides: Field): void {
  const longestFirst = one.realServers.toSorted((a, b) => b.length - a.length)
  const byServer = new Map<string, Tool[]>()
  for (const override of overrides.entries()) {
    const server = longestFirst.find((name) => override.key.startsWith(`${name}-`))
    if (!server) throw new Unusable(override, `it simulates the tool "${override.key}", which would really run here`)
    const tool = { name: override.key.slice(server.length + 1), responses: readVallyResponses(override) }
    byServer.set(server, [...(byServer.get(server) ?? []), tool])
  }
  for (const [server, tools] of byServer) addServer(one, overrides, server, tools)
}
