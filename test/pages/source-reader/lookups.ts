import assert from 'node:assert/strict'
import { test } from 'node:test'
import { asCall, sampleOf } from '../../../lib/pages/skill/samples.ts'
import { manifest, readApp } from '../../support/apps.ts'
import { htmlPage } from '../../support/pages.ts'

const form = (body) => htmlPage(`<form>${body}<button>Send</button></form>`)
const NUMBERS = Array.from({ length: 300 }, (_, at) => at)

const FILES = {
  'package.json': manifest('astro', '@angular/core'),
  'many.html': form(
    [
      ...NUMBERS.toReversed().map((at) => `<label for="f${at}">Field ${at}</label>`),
      ...NUMBERS.map((at) => `<input id="f${at}" name="f${at}">`),
    ].join('\n'),
  ),
  'ids.html': form(`<label for="a">First</label><label for="a">Second</label><input id="a" name="a">
    <div><b id="title">Named</b><b id="title">Again</b></div><div><input name="b" aria-labelledby="title"></div>
    <div><label><input type="radio" name="size" value="s"> Small</label><label><input type="radio" name="size" value="m"> Medium</label></div>`),
  'marks.html': form(`<label>* Name ${'*'.repeat(500)} : <input name="a"></label>
    <label>Two ** stars：<input name="b"></label>`),
  'unclosed.html': form(`<p>${'{% '.repeat(500)}</p>{# <input name="gone"> #}<label>Kept <input name="kept"></label>`),
  'src/pages/blanked.astro': `---
const label = 'Town'
---
<!doctype html>
<script src="a.js" />
<!-- <input name="gone"> -->
<form><label>{label}<input name="town" title="a > b"></label><br><button>Send</button></form>
<script>if (1 < 2) {}</script>
<style>p { color: red }</style>`,
  'src/main.ts': `import { Component } from '@angular/core'
    import { provideRouter } from '@angular/router'
    @Component({ template: '<form><input name="a" aria-label="{{ word }} and {{ more"><button>Send</button></form>' })
    class Page { word = 'One' }
    provideRouter([{ path: 'braces', component: Page }])`,
}

test('labels and tags are found among many like them', async (t) => {
  const { assertFields } = await readApp(t, FILES)

  await t.test('each of many fields gets the label that is for it, wherever that stands', () => {
    assertFields(
      '/many.html',
      NUMBERS.map((at) => `f${at} "Field ${at}" text`),
    )
  })

  await t.test('of two labels or ids the first counts, and each radio keeps its own', () => {
    assertFields('/ids.html', ['a "First" text', 'b "Named" text', 'size enum [s=Small, m=Medium]'])
  })

  await t.test('marks around a label are dropped, and those within it stay', () => {
    assertFields('/marks.html', ['a "Name" text', 'b "Two ** stars" text'])
  })

  await t.test('tags that are never closed are text, and later tags still count', () => {
    assertFields('/unclosed.html', ['kept "Kept" text'])
    assertFields('/braces', ['a "One and {{ more" text'])
  })

  await t.test("Astro's comments, scripts and styles are passed over", () => {
    assertFields('/blanked', ['town "Town" text'])
  })
})

test('the samples of a group make one row, in the place of its first field', () => {
  const call = asCall({ 'items[].name': 'a', note: 'b', 'items[].__proto__': 1, 'tags[]': 'c' })
  assert.equal(JSON.stringify(call), '{"items":[{"name":"a","__proto__":1}],"note":"b","tags":["c"]}')
})

test('a pattern that is broken or never ends does not spoil the sample for the next', () => {
  const sampleFor = (pattern) =>
    sampleOf({ key: 'a', type: 'text', limits: { pattern }, options: [{ value: `${'a'.repeat(60)}!` }] })
  assert.deepEqual(['(', '(a+)+|\\d{3}', '(?i:sample)'].map(sampleFor), [undefined, '123', 'Sample'])
})
