import type { AgentDefinition } from '../../../hooks/agent.ts'
import type { HookContext, Plugin } from '../../../hooks/plugin.ts'
import type { Adapter } from './adapter.ts'

/** What is the same for every agent that `conversation.ts` drives. */
const COMMON = {
  supports: ['systemPrompt', 'maxTurns', 'schema', 'reply', 'resume'],
  // Scenarios have named Claude Code's models since before there was a choice of agent.
  foreignModels: /^(?:opus|sonnet|haiku)$/i,
  whyNot: {
    sandbox: "the relay that keeps your key outside the sandbox serves only Anthropic's API",
    mocks: "they are served over Claude Code's own input and output",
  },
} satisfies Partial<AgentDefinition>

/** The plugin for an agent. Every command pays for this file, so the adapter is loaded when it is first needed. */
export function cliPlugin(definition: AgentDefinition, load: () => Promise<Adapter>): Plugin {
  const name = `${definition.id}-cli`
  const listUserSetup = async () => (await import('./room.ts')).describeSetup(await load())
  const describeInstall = async (ctx: HookContext) =>
    (await import('./check.ts')).describeInstall(definition, await load(), ctx)
  const agent = { ...COMMON, ...definition, listUserSetup, describeInstall }
  return {
    name,
    agent,
    supports: ['cleanRoom', 'limits'],
    apply(hooks) {
      hooks.claudeInvoke.tap(name, async (request, ctx) =>
        (await import('./conversation.ts')).converse(agent, await load(), request, ctx),
      )
      hooks.doctorCheck.tap(name, async ({ report }, ctx) => {
        for (const check of await (await import('./check.ts')).checkCli(agent, await load(), ctx)) report(check)
      })
    },
  }
}
