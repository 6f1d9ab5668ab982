import assert from 'node:assert/strict'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import matter from 'gray-matter'
import { fixSkill } from '../../lib/skills/check/fix.ts'
import { loadSkill } from '../../lib/skills/read/load.ts'
import { scratchDir } from '../support/sandbox.ts'
import { check, described, withKeys } from '../support/skills.ts'

const fix = (skill) => fixSkill(skill, () => true).skill
const saved = (skill) => readFileSync(skill.path, 'utf8')

const MISREAD = [
  ['description', 'Sorts receipts. Use when: tax time', 'error yaml-invalid', 38],
  ['description', 'Posts to #finance each Friday', 'warning yaml-comment', 23],
  ['description', '"Quick" notes, or "slow" ones', 'error yaml-invalid'],
  ['description', '`git` helper', 'error yaml-invalid'],
  ['description', '[Beta]', 'error not-text'],
  ['argument-hint', '[month] [year]', 'error yaml-invalid'],
  ['paths', '**/*.ts', 'error yaml-invalid'],
]

for (const [key, value, finding, column] of MISREAD) {
  test(`${key}: ${value} is read as meant, reported in its place, and quoted by --fix`, async (t) => {
    const { skill, summary, findings } = await check(
      t,
      key === 'description' ? described(value) : withKeys(`${key}: ${value}`),
    )

    assert.equal(skill.frontmatter[key], value)
    assert.deepEqual(summary, [finding])
    assert.equal(findings[0].line, key === 'description' ? 3 : 4)
    if (column) assert.equal(findings[0].column, column)
    assert.deepEqual(fix(skill).faults, [])
    assert.equal(matter(saved(skill), {}).data[key], value, "gray-matter's own parser agrees")
  })
}

test('wrapped, nested and badly quoted values are read as meant too', async (t) => {
  const cases = [
    [described('Sorts receipts.\n  Use when: tax time'), { description: 'Sorts receipts. Use when: tax time' }],
    [described('\n  Use when: tax time'), { description: 'Use when: tax time' }],
    [described(`'It's for notes'`), { description: "It's for notes" }],
    [described('"Use for "quick" notes"'), { description: 'Use for "quick" notes' }],
    ['---\nname:\u00a0notes\ndescription：Use when: asked\n---\n', { name: 'notes', description: 'Use when: asked' }],
    [
      withKeys('metadata:\n  short: Note: brief\n  text: |\n    a: b: c'),
      { metadata: { short: 'Note: brief', text: 'a: b: c\n' } },
    ],
  ]
  for (const [content, expected] of cases) {
    const { skill, findings } = await check(t, content)
    assert.ok(findings.length > 0 && findings.every(({ severity }) => severity === 'error'), content)
    for (const [key, value] of Object.entries(expected)) assert.deepEqual(skill.frontmatter[key], value)
    assert.deepEqual(fix(skill).faults, [], content)
    assert.deepEqual(matter(saved(skill), {}).data, skill.frontmatter)
  }
})

test('--fix keeps comments as comments, and quotes that belong to the value', async (t) => {
  const cases = [
    ['when_to_use: Use when: asked  # internal', 'when_to_use: "Use when: asked"  # internal'],
    ['when_to_use: Closes issue # 12 fast', 'when_to_use: "Closes issue # 12 fast"'],
    ['when_to_use: "Fix it"/"Repair it"', `when_to_use: '"Fix it"/"Repair it"'`],
    ['allowed-tools: Bash(a: *), Read #these', 'allowed-tools: "Bash(a: *), Read" #these'],
    ['hooks:\n  command: "$DIR"/a.sh --mode "strict"', `hooks:\n  command: '"$DIR"/a.sh --mode "strict"'`],
    ...[
      'when_to_use: Asked\n# old wording',
      'allowed-tools: "Read", "Grep"',
      'compatibility:\n  python: new',
      'when_to_use: >- Asked',
      'when_to_use: Asked\n  tags: finance',
    ].map((keys) => [keys, keys]),
  ]
  for (const [before, after] of cases)
    assert.equal(saved(fix((await check(t, withKeys(before))).skill)), withKeys(after))
})

test('what cannot be fixed without a guess is reported with its line, and left alone', async (t) => {
  for (const content of [
    '---\nname: notes\n  description: Indented.\n---\n',
    withKeys('allowed-tools: [Read, Grep'),
    withKeys('metadata:\n\ta: b'),
  ]) {
    const { skill, summary, findings } = await check(t, content)
    assert.deepEqual(summary, ['error yaml-invalid'])
    assert.ok(findings[0].line >= 3)
    assert.equal(skill.fields.name, 'notes')
    assert.equal(saved(fix(skill)), content)
  }
})

const CLEAN = described('Größe, 日本語 and عربي.')
const utf16 = Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')
const SAVED = {
  'a BOM': [`\ufeff${CLEAN}`, ['warning bom'], 'hope'],
  CRLF: [CLEAN.replaceAll('\n', '\r\n'), []],
  'UTF-16': [utf16, ['warning utf-16'], 'claude-code'],
  'big-endian UTF-16': [Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(), ['warning utf-16'], 'codex'],
  'a blank line before ---': [`\n \n${CLEAN}`, ['warning leading-blank'], 'claude-code'],
  'spaces after ---': [CLEAN.replaceAll('---', '--- \t'), ['warning delimiter', 'warning delimiter'], 'claude-upload'],
}

for (const [form, [content, expected, refuser]] of Object.entries(SAVED)) {
  test(`a file with ${form} gives the same fields as a clean one`, async (t) => {
    const clean = await check(t, CLEAN)
    const { skill, summary } = await check(t, content)

    assert.deepEqual([skill.fields, skill.body], [clean.skill.fields, clean.skill.body])
    assert.deepEqual(summary, expected)
    if (refuser) assert.match((await check(t, content, { target: refuser })).summary[0], /^error/)
    assert.equal(saved(fix(skill)).replaceAll('\r', ''), CLEAN)
  })
}

test('a file that is not UTF-8 is read, reported, and never rewritten', async (t) => {
  const content = Buffer.from(described('Größe: wichtig'), 'latin1')
  const { skill, summary } = await check(t, content)
  assert.equal(skill.fields.description, 'Größe: wichtig')
  assert.deepEqual(summary, ['warning not-utf-8', 'error yaml-invalid'])
  assert.deepEqual(readFileSync(fix(skill).path), content)
})

test('--fix keeps every other byte: mixed line ends, comments, tabs, and no last line end', async (t) => {
  const content =
    '---\r\n# A comment\nname:   notes\r\ndescription: Use when: asked\r\n\nlicense: MIT  \n---\r\n\tBody  \r\nEnd'
  const { skill } = await check(t, content)
  assert.equal(saved(fix(skill)), content.replace('Use when: asked', '"Use when: asked"'))
})

test('valid forms raise no alarm', async (t) => {
  const contents = [
    described('>-\n  Sorts receipts,\n  #1: by month.'),
    described('"Sorts --- then files"'),
    described('🙂'.repeat(600)),
    described('Writes C# and F#, see http://x.test/#top # a comment'),
    described('&text Takes notes.\nwhen_to_use: *text'),
    withKeys('argument-hint: "[file]"\nuser-invocable: no\nalways: 1\nversion: 1.0\nmodel:'),
    '---\n{"name": "notes", "description": "In flow style."}\n---\n',
  ]
  for (const content of contents) assert.deepEqual((await check(t, content)).summary, [], content)
  assert.deepEqual((await check(t, withKeys('', 'Body.', '会议-заметки'), { folder: '会议-заметки' })).summary, [])
  assert.equal((await check(t, withKeys('argument-hint: [file]'))).skill.fields.argumentHint, '[file]')
})

test('frontmatter is never executed', async (t) => {
  const proof = join(scratchDir(t), 'ran')
  const code = `require('fs').writeFileSync('${proof}', '')`
  for (const content of [
    `---js\n{ name: ${code} }\n---\n`,
    `---javascript\n${code}\n---\n`,
    withKeys(`x: !!js/function "function () { ${code} }"`),
  ]) {
    assert.match((await check(t, content)).summary[0], /^error/)
  }
  assert.ok(!existsSync(proof))
})

const awkwardText = fc
  .array(
    fc.constantFrom(
      'notes',
      'a:',
      ':',
      '#tag',
      '"q"',
      "it's",
      '[x]',
      '{y}',
      '*',
      '&',
      '!',
      '\\',
      '---',
      '|',
      '>',
      '%',
      '@',
      '`',
      'é日',
      '🙂',
      '12',
      ' ',
    ),
    { minLength: 1, maxLength: 6 },
  )
  .map((words) => words.join(' ').trim())

const form = fc.record({
  description: awkwardText,
  hint: awkwardText,
  lead: fc.constantFrom('', '\n'),
  pad: fc.constantFrom('', ' '),
  eol: fc.constantFrom('\n', '\r\n'),
  encoding: fc.constantFrom('utf8', 'bom', 'utf16le'),
})

test('--fix is idempotent, keeps the meaning and the body, and leaves nothing that it could fix', (t) => {
  const path = join(scratchDir(t), 'SKILL.md')
  const property = fc.property(form, ({ description, hint, lead, pad, eol, encoding }) => {
    const body = `${eol}--- ${description}  ${eol}`
    const text =
      `${lead}---${pad}\nname: notes\ndescription: ${description}\nargument-hint: ${hint}\n---${pad}\n`.replaceAll(
        '\n',
        eol,
      ) + body
    writeFileSync(
      path,
      encoding === 'utf8' ? text : Buffer.from(`\ufeff${text}`, encoding === 'bom' ? 'utf8' : encoding),
    )
    const before = loadSkill(path)
    const after = fix(before)
    const once = readFileSync(path)

    assert.deepEqual([after.fields, after.body], [before.fields, before.body])
    assert.ok(once.toString().endsWith(body))
    assert.deepEqual(fixSkill(after, () => true).fixed, [])
    assert.deepEqual(readFileSync(path), once)
    if (after.faults.length === 0)
      assert.equal(matter(once.toString(), {}).data.description ?? '', after.frontmatter.description ?? '')
  })
  fc.assert(property, { seed: 3, numRuns: 1500 })
})

test('text that starts with a word is always read as it was written', (t) => {
  const path = join(scratchDir(t), 'SKILL.md')
  const property = fc.property(awkwardText, (text) => {
    writeFileSync(path, described(`Does ${text}`))
    assert.equal(loadSkill(path).fields.description, `Does ${text}`.trim())
  })
  fc.assert(property, { seed: 4, numRuns: 500 })
})

const WRAPPED = [
  ['Triage bugs in #support\n  and file them.', 'Triage bugs in #support and file them.'],
  ['Triage the bugs in\n  #support and file them.', 'Triage the bugs in #support and file them.'],
  ['Adds a ## Notes section.', 'Adds a ## Notes section.'],
  ['Counts the # of rows and # more.', 'Counts the # of rows and # more.'],
  ['Counts the # of rows.', 'Counts the # of rows.'],
]

for (const [written, meant] of WRAPPED) {
  test(`${JSON.stringify(written)} is reported, and --fix keeps all of it`, async (t) => {
    const { skill, findings } = await check(t, described(written))
    assert.match(findings.map(({ rule }) => rule).join(), /^yaml-(comment|invalid)$/)
    assert.equal(matter(saved(fix(skill)), {}).data.description, meant)
  })
}

test('an argument-hint that YAML reads as a list is a warning, and --fix quotes it', async (t) => {
  const { skill, summary } = await check(t, withKeys('argument-hint: [month]'))
  assert.deepEqual([summary, saved(fix(skill))], [['warning field-type'], withKeys('argument-hint: "[month]"')])
})

test('no fix loses a word, however the values are wrapped, and none needs the read-back to stop it', (t) => {
  const path = join(scratchDir(t), 'SKILL.md')
  const joint = fc.constantFrom(
    ' ',
    ' ',
    ' #',
    ' # ',
    ' ## ',
    ': ',
    ' - ',
    ', ',
    ' "',
    "' ",
    ' [',
    '] ',
    '\n  ',
    '\n  #',
    '\n  # ',
    '\n\n  ',
    '\n',
  )
  const entry = fc.record({
    colon: fc.constantFrom(': ', ': ', ':', '：', ':\n  ', ': "', ': [', ': *'),
    joints: fc.array(joint, { maxLength: 5 }),
  })
  let fixes = 0
  const property = fc.property(fc.tuple(entry, entry, entry), fc.constantFrom('\n', '\r\n'), (entries, eol) => {
    let count = 0
    const word = () => `w${count++}x`
    const lines = ['description', 'when_to_use', 'argument-hint'].map(
      (key, at) => key + entries[at].colon + word() + entries[at].joints.map((sign) => sign + word()).join(''),
    )
    const text = `---\nname: notes\n${lines.join('\n')}\n---\n${word()}\n`.replaceAll('\n', eol)
    writeFileSync(path, text)
    const after = saved(fix(loadSkill(path)))
    if (after !== text) fixes++
    assert.deepEqual(after.match(/w\d+x/g), text.match(/w\d+x/g))
  })
  fc.assert(property, { seed: 12, numRuns: 1500 })
  assert.ok(fixes > 500, `only ${fixes} inputs were fixed`)
})

test('a fix that would lose text is stopped by the read-back, and the file stays', async (t) => {
  const { skill } = await check(t, described('Use when: asked'))
  skill.faults[0].edit.lines = ['description: "Use when"']
  assert.throws(() => fix(skill), /left as it is/)
  assert.equal(saved(skill), described('Use when: asked'))
})
