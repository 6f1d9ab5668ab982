// Finds the API's address and the user's credentials, for the relay that a sandboxed CLI talks to.

import { join } from 'node:path'
import type { HookContext } from '../../../hooks/plugin.ts'
import type { ModelEndpoint } from '../../../hooks/process.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import { Unmet } from '../../../lib/core/next.ts'
import { textOf } from '../common/fields.ts'
import { configDirOf, type Environment, readCliFile, readUserSettings, variablesOf } from './user-setup.ts'

const STAND_IN = 'added-outside-the-sandbox'
const HELPER_SECONDS = 60
const CLOUDS = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY']

function parseHeaders(lines = ''): Record<string, string> {
  const pairs = [...lines.matchAll(/^ *([\w-]+) *:(.*)/gm)]
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]))
}

async function askKeyHelper(line: string, ctx: HookContext): Promise<string> {
  return line ? (await ctx.exec(line, { timeoutSeconds: HELPER_SECONDS })).stdout.trim() : ''
}

function readSavedToken(env: Environment): string {
  const file = join(env.CLAUDE_SECURESTORAGE_CONFIG_DIR || configDirOf(env), '.credentials.json')
  return textOf(mappingOf(readCliFile(file).claudeAiOauth).accessToken)
}

/** `undefined` for a cloud's API, whose signed requests no relay can complete: the config must let those out. */
export async function findEndpoint(userEnv: Environment, ctx: HookContext): Promise<ModelEndpoint | undefined> {
  const settings = readUserSettings(userEnv)
  const env = { ...userEnv, ...variablesOf(settings) }
  const cloud = CLOUDS.find((name) => /^(1|true)$/i.test(env[name] ?? ''))
  if (cloud && ctx.config.sandbox?.allowHosts?.length) return undefined
  if (cloud) {
    throw new Unmet({
      need: 'sandbox',
      reason: `${cloud} is set, and the sandbox lets neither that cloud's address nor its credentials through.`,
      ask: "May I add the cloud's host to sandbox.allowHosts, and its credentials' variables to sandbox.allowEnv?",
    })
  }
  const helped = env.ANTHROPIC_API_KEY ? '' : await askKeyHelper(textOf(settings.apiKeyHelper), ctx)
  const key = env.ANTHROPIC_API_KEY || helped
  const token = env.ANTHROPIC_AUTH_TOKEN || helped
  const oauth = key || token ? '' : env.CLAUDE_CODE_OAUTH_TOKEN || readSavedToken(env)
  return {
    url: env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
    urlVariable: 'ANTHROPIC_BASE_URL',
    headers: {
      ...(key && { 'x-api-key': key }),
      ...((token || oauth) && { authorization: `Bearer ${token || oauth}` }),
      ...parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS),
    },
    standIns: {
      ...(key && { ANTHROPIC_API_KEY: STAND_IN }),
      ...(token && { ANTHROPIC_AUTH_TOKEN: STAND_IN }),
      ...(oauth && { CLAUDE_CODE_OAUTH_TOKEN: STAND_IN }),
    },
  }
}
