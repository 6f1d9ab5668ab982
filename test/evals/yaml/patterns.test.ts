import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseYamlWithPlaces } from '../../../lib/core/text/yaml.ts'
import { Field } from '../../../lib/evals/suite/yaml/field.ts'
import { argumentPattern, readPattern, withoutFlags } from '../../../lib/evals/suite/yaml/patterns.ts'

const fieldOf = (value) => new Field({ file: 'eval.yaml', placeOf() {} }, 'pattern', value, { line: 1 })

test('a pattern from Go or .NET matches what it matches there', () => {
  for (const [written, matching, other] of [
    ['(?i)todo', 'A TODO', 'to do'],
    ['a(?i)b|c', 'aB', 'Ab'],
    ['(?i:git) Push', 'GIT Push', 'GIT push'],
    ['(?i)a(?-i)b', 'Ab', 'AB'],
    ['(?i:[^a-c]x)', 'dX', 'Bx'],
    ['(?s:a.b).', 'a\nbc', 'a\nb\n'],
    ['(?m)\\Aone$', 'one\ntwo', 'two\none'],
    ['end\\z', 'the end', 'endz!'],
    ['(?P<word>no)+', 'nono', 'n'],
    ['\\p{Han}\\-\\pL{2}', '字-ab', 'p{Han}-pLL'],
    ['[]x]y', ']y', 'y'],
    ['^[😀😁]$', '😁', '😂'],
  ]) {
    const { pattern, flags } = readPattern(fieldOf(written), 'foreign')
    const regex = new RegExp(pattern, flags)
    assert.deepEqual([regex.test(matching), regex.test(other)], [true, false], written)
  }
})

test('a pattern that JavaScript would take for something else is refused', () => {
  for (const written of ['[[:alpha:]]+', '\\Qa.b\\E', '[a-z-[aeiou]]', '(?>a)', 'a++', '(?x) a', '(a'])
    assert.throws(() => readPattern(fieldOf(written), 'foreign'), /regular expression cannot be used/, written)
})

test("without its flags, and inside a tool's input, a pattern matches the same texts", () => {
  let seed = 7
  function pick(items) {
    seed = (seed * 48_271) % 2_147_483_647
    return items[seed % items.length]
  }
  const several = (items) => Array.from({ length: pick([1, 2, 3, 4]) }, () => pick(items)).join('')
  const parts = [
    'n',
    'T',
    '"',
    '\\\\',
    '.',
    '.*',
    '\\s+',
    '\\S',
    '\\w',
    '\\b',
    '\\B',
    '^',
    '$',
    '[^n]',
    '(n|t)?',
    '(?!n)',
  ]
  for (let round = 0; round < 3000; round++) {
    const field = fieldOf(pick(['', '(?i)', '(?s)']) + several(parts))
    const given = readPattern(field, 'javascript')
    const command = several(['n', 'N', 't', ' ', '\n', '\t', '"', '\\'])
    const expected = new RegExp(given.pattern, given.flags).test(command)
    const input = JSON.stringify({ before: 'n t', command, description: 'n "T"' })
    const found = [
      new RegExp(withoutFlags(field, given)).test(command),
      new RegExp(argumentPattern(['command'], field, given)).test(input),
    ]
    assert.deepEqual(found, [expected, expected], `${field.value} on ${JSON.stringify(command)}`)
  }
})

test('each key and item has its line, and a number keeps its spelling', () => {
  const { value, placeOf } = parseYamlWithPlaces(
    '# One\na:\n\n  # Two\n  - 1.10\n  -\n  - {b: 007,\n     c: x}\nd:\ne: yes',
  )
  assert.deepEqual(
    [
      placeOf(value, 'a'),
      placeOf(value.a, '0'),
      placeOf(value.a[2], 'b'),
      placeOf(value.a[2], 'c'),
      placeOf(value, 'e'),
    ],
    [{ line: 2 }, { line: 5, written: '1.10' }, { line: 7, written: '007' }, { line: 8 }, { line: 10 }],
  )
})
