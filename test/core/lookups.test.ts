import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { cached, countLeading, groupBy, indexBy } from '../../lib/core/lookups.ts'
import { positionAt, positionsIn } from '../../lib/core/text/text.ts'

test('a cached function runs once for each object, even when it gives nothing', () => {
  const seen = []
  const nameOf = cached((item) => {
    seen.push(item)
    return item.name
  })
  const [named, nameless] = [{ name: 'a' }, {}]
  assert.deepEqual([named, nameless, named, nameless].map(nameOf), ['a', undefined, 'a', undefined])
  assert.deepEqual(seen, [named, nameless])
})

test('an index keeps the order of its items, and lists each once under each of its keys', () => {
  assert.deepEqual(Object.fromEntries(indexBy(['ab', 'bb', ''], (word) => [...word])), { a: ['ab'], b: ['ab', 'bb'] })
  assert.deepEqual([...groupBy([3, 2, 1], (number) => number % 2).values()], [[3, 1], [2]])
})

test('countLeading counts what a filter would keep', () => {
  const property = fc.property(fc.array(fc.nat(9)), fc.nat(10), (numbers, limit) => {
    const isBelow = (number) => number < limit
    assert.equal(countLeading(numbers.toSorted(), isBelow), numbers.filter(isBelow).length)
  })
  fc.assert(property, { seed: 1 })
})

test('an offset has the line and column at which the text before it ends', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom('a', '\n') }), fc.nat(12), (text, offset) => {
    const lines = text.slice(0, offset).split('\n')
    const expected = { line: lines.length, column: lines.at(-1).length + 1 }
    assert.deepEqual([positionsIn(text)(offset), positionAt(text, offset)], [expected, expected])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
