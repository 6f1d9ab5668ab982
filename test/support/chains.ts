import { checkedJson, sandbox, skillText } from './sandbox.ts'

export const step = (next, content_inline = 'Do it.', more = {}) => ({
  type: 'step',
  name: 'A step',
  content_inline,
  next,
  ...more,
})
export const fileStep = (next, content_ref) => ({ type: 'step', name: 'A step', content_ref, next })
export const delegate = (chain, next, more = {}) => ({ type: 'delegate', name: 'A delegate', chain, next, ...more })

/** `ways` maps each label to its target. The last one is the default. */
export const decision = (ways, more = {}) => ({
  type: 'decision',
  name: 'A decision',
  prompt: 'Which way?',
  choices: Object.entries(ways).map(([label, next]) => ({ label, description: `Go ${label}`, next })),
  default: Object.values(ways).at(-1),
  ...more,
})

export const line = (length) =>
  Object.fromEntries(
    Array.from({ length }, (_, at) => [`S${at + 1}`, step(at + 1 < length ? `S${at + 2}` : null, `Step ${at + 1}.`)]),
  )

export const chainText = (id, nodes, more = {}) =>
  JSON.stringify(
    {
      chain_id: id,
      name: id,
      description: `The ${id} chain.`,
      version: '1.0',
      entry: Object.keys(nodes)[0],
      ...more,
      nodes,
    },
    null,
    2,
  )

export const SKILL = '.claude/skills/work'
export const chainFile = (id, nodes, more, skill = SKILL) => ({
  [`${skill}/chains/${id}.json`]: chainText(id, nodes, more),
})

/** A project with the skill `work`. `call` uses the JSON argument. */
export async function chainBox(t, files = {}, options = {}) {
  const box = await sandbox(t, {
    tool: 'chain-loader',
    files: { [`${SKILL}/SKILL.md`]: skillText('work'), ...files },
    ...options,
  })
  async function call(argument, settings) {
    const { code, stdout } = await box.run([JSON.stringify(argument)], settings)
    return { code, ...checkedJson(stdout, 'chain-loader') }
  }
  return Object.assign(box, {
    call,
    begin: (chain = 'main', more = {}) => call({ cmd: 'start', chain, ...more }),
    done: (more = {}) => call({ cmd: 'done', ...more }),
  })
}

export const placeOf = (answer) =>
  answer.status === 'completed' ? 'end' : `${answer.current_chain}:${answer.current_node}`
