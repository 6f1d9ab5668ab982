import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { maskTags } from '../../../plugins/source-reader/parsers/server-tags.ts'
import { replaceSpans } from '../../../plugins/source-reader/parsers/spans.ts'

test('spans are replaced as one lazy regular expression would replace them', () => {
  const kinds = [
    [/\{\{!/g, /!\}\}/g],
    [/\{\{/g, /\}\}/g],
    [/\{%/g, /%\}/g],
  ]
  const mark = (span, start) => `<${start}+${span.length}>`
  const texts = fc.string({
    unit: fc.constantFrom('{{', '}}', '{%', '%}', '{', '!', 'a', '\n'),
    maxLength: 16,
    size: 'max',
  })
  const property = fc.property(texts, (text) => {
    assert.equal(replaceSpans(text, kinds, mark), text.replace(/\{\{!.*?!\}\}|\{\{.*?\}\}|\{%.*?%\}/gs, mark))
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})

test('a server tag is known by its code, with or without spaces', () => {
  for (const [written, kind, detail] of [
    ['{%- if  user   -%}', 'if', 'if  user'],
    ['<%items.forEach((item) => {%>', 'loop', 'items.forEach((item) => {'],
    ['{{form.email}}', 'gap', 'form.email'],
    ['{{{ fields }}}', 'gap', 'fields'],
    ['{{ form.errors }}', 'value', '{{ form.errors }}'],
    ['<% content_for :side do |part| %>', 'block', 'do |part| '],
  ]) {
    const { masked, tagOf } = maskTags(written)
    assert.deepEqual(tagOf(masked), { kind, detail, start: 0 }, written)
  }
})
