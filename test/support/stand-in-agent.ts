// A plugin that takes the place of the CLI in tests where the agent is beside the point. It talks to the scripted
// model as the CLI would, so one script serves both, and it has two tools: Bash and StructuredOutput.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { request as httpRequest } from 'node:http'
import { dirname } from 'node:path'
import { json } from 'node:stream/consumers'

function askModel(body, { signal }, { env }) {
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', agent: false, signal }
    httpRequest(`${env.ANTHROPIC_BASE_URL}/v1/messages`, options, (response) =>
      json(response).then((answer) => resolve({ status: response.statusCode, ...answer }), reject),
    )
      .on('error', reject)
      .end(JSON.stringify(body))
  })
}

function runBash(command, { cwd, env, signal }, ctx) {
  return new Promise((resolve) =>
    execFile('bash', ['-c', command], { cwd, env: { ...ctx.env, ...env }, signal }, (error, stdout, stderr) =>
      resolve({ text: stdout + stderr, failed: error !== null }),
    ),
  )
}

const skillText = ({ name, file }) =>
  `${readFileSync(file, 'utf8')}\nThe folder of the skill "${name}" is ${dirname(file)}; its files are there.`

async function converse(request, ctx) {
  const messages = [{ role: 'user', content: [...request.skills.load.map(skillText), request.prompt].join('\n\n') }]
  const usage = { costUsd: 0.01 }
  while (true) {
    const { status, content, error } = await askModel({ model: request.model, messages }, request, ctx)
    if (error) return { outcome: status === 429 ? 'limit' : 'error', error: `${status} ${error.message}`, usage }
    messages.push({ role: 'assistant', content })
    const [{ type, text, id, name, input }] = content
    if (name === 'StructuredOutput') return { outcome: 'success', answer: input, usage }
    if (type === 'text') {
      request.onEvent({ type: 'message', role: 'assistant', text })
      const reply = await request.reply?.({ kind: 'turn', text, options: [] })
      if (reply === undefined) return { outcome: 'success', text, usage }
      messages.push({ role: 'user', content: reply })
    } else if (name === 'Bash') {
      request.onEvent({ type: 'tool_call', id, name, input })
      const result = await runBash(input.command, request, ctx)
      request.onEvent({ type: 'tool_result', id, ...result })
      messages.push({ role: 'user', content: result.text })
    } else throw new Error(`The stand-in agent has no tool ${name}`)
  }
}

export default { name: 'stand-in', apply: (hooks) => hooks.claudeInvoke.tap('stand-in', converse) }
