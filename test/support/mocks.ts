// An invented plugin whose skill uses an MCP server, `claude plugin eval` cases for it, and scripted turns.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { SIGNED_BY_REGEX, scenario } from './evals.ts'
import { sandbox, skillText, writeFiles } from './sandbox.ts'
import { evaluateAt } from './sealed.ts'

export const TRACKER = 'mcp__plugin_desk_tracker__'
export const tracker = (tool, input = {}) => ({ tool: `${TRACKER}${tool}`, input })

/** A Markdown file with frontmatter. JSON is YAML too. */
export function withFields(fields, body = '') {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
  return `---\n${lines.join('')}---\n${body}\n`
}

/** The files of one case. Its prompt names it, so that a script can tell which it is in. */
export function caseFiles(path, graders, settings = {}) {
  const files = Object.entries(graders).map(([name, { body, ...fields }]) => [
    `evals/${path}/graders/${name}.md`,
    withFields(fields, body),
  ])
  const prompt = withFields({ runs: 1, ...settings }, `CASE-${path.split('/').at(-1)}: see to the ticket.`)
  return { [`evals/${path}/prompt.md`]: prompt, ...Object.fromEntries(files) }
}

export const caseOf = ({ messages }) => /CASE-([\w-]+)/.exec(messages[0].text)?.[1]

/** All that the tools have told the model in a conversation. */
export const toolResults = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text).join('')))

/** A sandbox with the plugin beside the repository. Its two real servers leave a file if they are ever started. */
export async function pluginBox(t, files, script, options = {}) {
  const box = await sandbox(t, { script, ...options })
  const plugin = join(box.dir, 'desk')
  const real = { command: 'sh', args: ['-c', `touch ${box.dir}/real-server-started`] }
  writeFiles(plugin, {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'desk' }),
    '.mcp.json': JSON.stringify({ mcpServers: { tracker: real, billing: real } }),
    'skills/tickets/SKILL.md': skillText('tickets'),
    ...files,
  })
  return Object.assign(box, {
    plugin,
    realServer: real,
    startedRealServer: () => existsSync(join(box.dir, 'real-server-started')),
    evaluate: (args, more) => evaluateAt(box, join(plugin, 'skills/tickets'), args, more),
  })
}

/** A case whose agent looks a ticket up, and must have been told its title. */
export const LOOKUP = {
  files: {
    'evals/mocks/tracker/get.md': 'Ticket {{input.id}}: THE-CANNED-TITLE',
    ...caseFiles('lookup', { told: { type: 'regex', target: 'mock_calls', pattern: 'Ticket 7: THE-CANNED-TITLE' } }),
  },
  script: [tracker('get', { id: 7 }), 'Done.'],
}

/** One scenario with these turns after its prompt. Its last answer must say "Signed". */
export function withTurns(turns) {
  const more = `## Scripted User Turns\n\n${turns.map((turn) => `- ${turn}`).join('\n')}`
  return { 'talk.md': scenario(SIGNED_BY_REGEX, { more }) }
}
