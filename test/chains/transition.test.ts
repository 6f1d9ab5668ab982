import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { parseChain } from '../../lib/chains/file/read.ts'
import { countVisitsTo } from '../../lib/chains/run/rounds.ts'
import { MAX_DELEGATION_DEPTH, transition } from '../../lib/chains/run/transition.ts'
import { chainText, decision, delegate, step } from '../support/chains.ts'

const CHAINS = ['a', 'b', 'c']
const NODES = ['N1', 'N2', 'N3']
const NAMES = ['x', 'y']

const chainId = fc.constantFrom(...CHAINS)
const names = fc.option(fc.subarray(NAMES), { nil: undefined })
const target = fc.oneof(
  fc.constant(null),
  fc.constantFrom(...NODES),
  fc.tuple(fc.constantFrom('->', '→'), chainId).map((parts) => parts.join('')),
)
const plainNode = fc.oneof(
  fc
    .tuple(target, fc.nat(2))
    .map(([next, luck]) => step(next, 'Do it.', next === null && luck === 0 && { outcome: 'failed' })),
  fc.tuple(target, target, target).map(([One, Two, fallback]) => decision({ One, Two }, { default: fallback })),
  fc
    .tuple(chainId, fc.option(target, { nil: undefined }), names, names)
    .map(([chain, next, pass_variables, receive_variables]) =>
      delegate(chain, next, { pass_variables, receive_variables }),
    ),
)
const bound = fc.oneof(fc.constant({}), fc.record({ max_visits: fc.integer({ min: 1, max: 3 }), on_exhausted: target }))
const node = fc.tuple(plainNode, bound).map(([plain, keys]) => ({ ...plain, ...keys }))
const recordOf = (keys, value) => fc.record(Object.fromEntries(keys.map((key) => [key, value])))
const world = recordOf(CHAINS, fc.record({ nodes: recordOf(NODES, node), start: fc.nat(9) }))
const acts = fc.array(
  fc.record({ choice: fc.constantFrom('1', '2', 'two', '9'), name: fc.constantFrom(...NAMES), value: fc.nat() }),
  { minLength: 25, maxLength: 40 },
)

const only = (variables, keys) => Object.fromEntries(Object.entries(variables).filter(([key]) => keys.includes(key)))

/**
 * The model: a delegate is a call, so the stack is JavaScript's own, a count of visits is a local variable, and a
 * failure is thrown. It yields each node, and gives the last variables.
 */
function* run(chains, id, given, depth, counts = {}, skips = 0) {
  let variables = { x: chains[id].start, ...given }
  for (let at = 'N1'; at !== null; ) {
    const here = chains[id].nodes[at]
    const place = `${id}:${at}`
    counts[place] = (counts[place] ?? 0) + 1
    if (counts[place] > here.max_visits) {
      if (++skips > CHAINS.length * NODES.length) throw 'cycle'
      at = here.on_exhausted
    } else {
      skips = 0
      const { choice, name, value } = yield { place, depth, variables }
      if (here.outcome === 'failed') throw 'failure'
      variables = { ...variables, [name]: value }
      at = here.next ?? null
      if (here.type === 'decision') at = choice === '9' ? here.default : here.choices[choice === '1' ? 0 : 1].next
      if (here.type === 'delegate') {
        const result = yield* run(chains, here.chain, only(variables, here.pass_variables ?? NAMES), depth + 1)
        variables = { ...variables, ...only(result, here.receive_variables ?? []) }
      }
    }
    if (at && !NODES.includes(at)) return yield* run(chains, at.at(-1), variables, depth, counts, skips)
  }
  return variables
}

function nextOf(model, act) {
  try {
    return model.next(act)
  } catch (thrown) {
    return { thrown }
  }
}

test('the transition function agrees with a model in which a delegate is a call', () => {
  const seen = { ends: 0, returns: 0, limits: 0, exhausted: 0, failures: 0, cycles: 0 }
  const property = fc.property(world, acts, (chains, steps) => {
    const parse = (id) =>
      parseChain(
        `/s/chains/${id}.json`,
        chainText(id, chains[id].nodes, { variables: { x: { type: 'number', default: chains[id].start } } }),
      )
    const model = run(chains, 'a', {}, 0)
    const visits = []
    const placeOf = ({ chain, node, stack }) => ({ file: chain.path, node, depth: stack.length })
    const surroundings = {
      finder: { find: parse },
      countVisits: (position) => countVisitsTo(placeOf(position), visits),
    }
    let position = { chain: parse('a'), node: 'N1', variables: model.next().value.variables, stack: [] }
    for (const act of steps) {
      visits.push(placeOf(position))
      const from = { ...position, variables: { ...position.variables, [act.name]: act.value } }
      const before = structuredClone(from)
      const advance = () => transition(from, act.choice, surroundings)
      const { done, value: expected, thrown } = nextOf(model, act)
      if (thrown === 'cycle') {
        seen.cycles++
        return assert.throws(advance, { code: 'chain.exhausted-cycle' })
      }
      if (!done && expected?.depth > MAX_DELEGATION_DEPTH) {
        seen.limits++
        return assert.throws(advance, { code: 'chain.too-deep' })
      }
      const move = advance()
      position = move.position
      seen.returns += Number(move.passage.returned_from_delegate === true)
      seen.exhausted += move.exhausted.length
      if (thrown) {
        seen.failures++
        return assert.deepEqual([move.ended, move.failed, position], [true, true, before])
      }
      assert.deepEqual([move.ended, move.failed, from], [done, undefined, before])
      if (done) {
        seen.ends++
        return assert.deepEqual(position.variables, expected)
      }
      assert.deepEqual(
        { place: `${position.chain.id}:${position.node}`, depth: position.stack.length, variables: position.variables },
        expected,
      )
    }
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
  assert.ok(
    Object.values(seen).every((count) => count > 10),
    JSON.stringify(seen),
  )
})
