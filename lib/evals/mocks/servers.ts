// The mocked servers of one run: what each answers to a call.

import { runInNewContext } from 'node:vm'
import type { AgentEvent, MockedServer } from '../../../hooks/agent.ts'
import type { Context } from '../../core/context.ts'
import { codeOf } from '../../core/errors.ts'
import { type Cost, totalCost } from '../../runs/cost.ts'
import type { ActiveRun } from '../run/job.ts'
import { fillIn, findBreach } from './arguments.ts'
import { ABORTED, NO_RESPONSE } from './calls.ts'
import { playServer } from './played.ts'
import type { MockServer, MockTool } from './schema.ts'

type Input = Record<string, unknown>
type Answer = Awaited<ReturnType<MockedServer['call']>>

const MATCH_SECONDS = 2

/** Each is a paid call that no plan could count. */
const MAX_PLAYED_CALLS = 100

const ANY_INPUT = { type: 'object', additionalProperties: true }

export interface Mocks {
  servers: MockedServer[]
  /** What the model that plays servers has cost. */
  cost: Required<Cost>
  /** Why a mock could not answer. The run then does not count. */
  failure?: unknown
  /** Whether the run is to stop at this event. */
  endsRun(event: AgentEvent): boolean
}

/** A scenario's patterns meet the agent's text, and one that backtracks for ever would hang every run. */
function inTime<T>(match: () => T): T {
  try {
    return runInNewContext('match()', { match }, { timeout: MATCH_SECONDS * 1000 })
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    throw new Error(`one of its patterns took more than ${MATCH_SECONDS} s to match. Write a simpler one`)
  }
}

async function findResponse({ responses }: MockTool, input: Input) {
  const { CfWorkerJsonSchemaValidator } = await import('@modelcontextprotocol/server/validators/cf-worker')
  const validator = new CfWorkerJsonSchemaValidator()
  // The validator writes to the schema that it is given.
  const fits = (schema: Input) => validator.getValidator(structuredClone(schema))(input).valid
  return inTime(() => responses.find(({ when }) => !when || fits(when)))
}

export function createMocks({ round, worker }: ActiveRun, ctx: Context): Mocks {
  const servers = (round.scenario.task.mocks ?? []).map(createServer)
  const mocks: Mocks = { servers, cost: totalCost([]), endsRun }
  const playerCtx = worker.metered(ctx, (cost) => {
    mocks.cost = totalCost([mocks.cost, cost])
  })
  let playedCalls = 0

  /** It waits for the result of the call, so that the transcript shows why. */
  function endsRun(event: AgentEvent): boolean {
    if (event.type !== 'tool_result' || !event.failed || servers.length === 0) return false
    return mocks.failure !== undefined || event.text.startsWith(ABORTED)
  }

  async function answer(server: string, tool: MockTool, input: Input, earlier: string[]): Promise<Answer> {
    const breach = inTime(() => findBreach(input, tool.expect))
    if (breach) return { text: `${ABORTED} ${breach}`, isError: true }
    const fill = (text: string, { template }: Pick<MockTool['responses'][number], 'template'>) =>
      template ? fillIn(text, input, template.files) : { text, isError: false }

    const response = await findResponse(tool, input)
    if (response) {
      const { text, isError } = fill(response.text, response)
      return { text, isError: isError || response.is_error === true }
    }
    const { played } = tool
    if (!played) return { text: NO_RESPONSE, isError: true }
    const instructions = fill(played.instructions, played)
    if (instructions.isError) return instructions
    if (++playedCalls > MAX_PLAYED_CALLS) throw new Error(`a model plays at most ${MAX_PLAYED_CALLS} calls in a run`)
    const call = JSON.stringify({ tool: tool.name, input })
    return playServer(
      { server, instructions: instructions.text, abortWhen: played.abort_when, earlier, call },
      playerCtx,
    )
  }

  function createServer({ name, tools }: MockServer): MockedServer {
    const earlier: string[] = []
    async function call(called: string, input: Input): Promise<Answer> {
      const tool = tools.find((known) => known.name === called)
      try {
        const given = tool ? await answer(name, tool, input, earlier) : { text: NO_RESPONSE, isError: true }
        earlier.push(JSON.stringify({ tool: called, input, ...given }))
        return given
      } catch (error) {
        mocks.failure ??= error
        return { text: 'The server failed.', isError: true }
      }
    }
    const listed = tools.map(({ name, description, input_schema }) => ({
      name,
      description,
      inputSchema: input_schema ?? ANY_INPUT,
    }))
    return { name, tools: listed, call }
  }
  return mocks
}
