import assert from 'node:assert/strict'
import { join, relative } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, fileStep, SKILL, step } from '../support/chains.ts'
import { check, withKeys } from '../support/skills.ts'

const FILES = { 'references/Guide.md': 'Text.', 'scripts/run.py': '', '../shared.md': '', 'evals/data.csv': '' }

const CASES = [
  ['Read `references/gone.md`.', 'dead-path'],
  ['Run `python ./scripts/gone.py --all`.', 'dead-path'],
  ['Read `{baseDir}/other/gone.md`.', 'dead-path'],
  ['Read `references/guide.md`.', 'dead-path', /differs from references\/Guide\.md in letter case/],
  ['Run `Scripts/run.py`.', 'dead-path', /letter case/],
  ['Read [it](references/guide.md).', 'dead-link', /letter case/],
  ['Read [`references/gone.md`](references/gone.md).', 'dead-link'],
  ['Read [it](../gone.md).', 'dead-link'],
  ['Read [it](../shared.md).', 'unportable-link', /leaves the skill/],
  ['Read [it](/home/me/notes.md).', 'unportable-link', /absolute/],
  ['Read [it](~/notes.md).', 'unportable-link'],
  ['Read [it](file:///c:/notes.md).', 'unportable-link'],
  ['Read [it](C:\\notes\\a.md).', 'unportable-link'],
  ['Read [it](evals/data.csv).', 'unportable-link', /left out of a package/],
  ['Run `scripts/run.py:12`, read [it](./references/Guide.md#top), [me](SKILL.md) and [all](references/).'],
  ["Edit the project's `src/app.ts`, `scripts/*.py` or `scripts/<name>.py`, at [a site](//a.example/b)."],
  ['<!-- [a](gone.md) `scripts/gone.py`\n\n[b](gone.md) -->\nAnd <!-- [c](gone.md) --> here.'],
  ['\n    [a](gone.md)\n\n- A list\n\n      [b](gone.md)\n\n> ~~~\n> [c](gone.md)\n> ~~~'],
  ['Write ``a ` b\n[a](gone.md)``, or \\[a](gone.md).\n\n[^1]: gone.md'],
  ['![A picture](<gone away.png> "Its title")', 'dead-link', /gone away\.png/],
  ['Read `{baseDir}/gone.md`.', 'dead-path', /\{baseDir\}\/gone\.md/],
  ['```sh\npython `scripts/gone.py` [a](gone.md)\n```'],
]

for (const [text, rule, words] of CASES) {
  test(`${JSON.stringify(text)} gives ${rule ?? 'no finding'}`, async (t) => {
    const { findings } = await check(t, withKeys('', `See references/ and scripts/.\n${text}`), { files: FILES })
    assert.deepEqual(
      findings.map((finding) => [finding.rule, finding.line]),
      rule ? [[rule, 7]] : [],
    )
    if (words) assert.match(findings[0].message, words)
  })
}

test("links are checked in every Markdown file, from its own folder or the skill's", async (t) => {
  const files = { 'phases/a.md': '[b](b.md) [c](c.md)\r\n[d](gone.md)', 'phases/b.md': '', 'c.md': '`phases/gone.md`' }
  const { findings } = await check(t, withKeys('', 'See phases/.'), { files })
  assert.deepEqual(findings.map(({ rule, file, line }) => `${file}:${line} ${rule}`).sort(), [
    'c.md:1 dead-path',
    'phases/a.md:2 dead-link',
  ])
})

test('a path may be of the plugin, or of a skill beside this one that the text names', async (t) => {
  const files = { '../other/references/a.md': '', '../third/references/b.md': '', '../../references/c.md': '' }
  const text = 'See `references/a.md` in `other`, `references/b.md` and `references/c.md`.'
  const { findings } = await check(t, withKeys('', text), { folder: 'plugin/skills/notes', files })
  assert.deepEqual(
    findings.map(({ message }) => message),
    ['The path references/b.md leads to nothing'],
  )
})

test("lock files, tests and what the plugin's agents name need no mention", async (t) => {
  const quiet = ['scripts/uv.lock', 'pnpm-lock.yaml', 'tests/a.txt', 'scripts/test_a.py', 'a.test.js', 'tools/audit.sh']
  const files = Object.fromEntries([...quiet, 'tools/stray.sh'].map((file) => [file, '']))
  files['../../agents/auditor.md'] = 'Run {baseDir}/tools/audit.sh.'
  const { findings } = await check(t, withKeys(''), { folder: 'plugin/skills/notes', files })
  assert.deepEqual(
    findings.map(({ rule, file }) => [rule, file]),
    [['unmentioned-file', 'tools/stray.sh']],
  )
})

test('both validators find a dead link in a step once, and the step says where its links start', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', {
      S1: fileStep('S2', '@phases/a.md'),
      S2: step('S3', 'See [it](nowhere.md).'),
      S3: step(null),
    }),
    [`${SKILL}/phases/a.md`]: '# Start\nFill in [the form](../brief.md), then see [the notes](./gone.md).',
    [`${SKILL}/brief.md`]: '# Brief',
  })
  for (const tool of ['chain-loader', 'skill-writer']) {
    const { findings } = (await box.json(['validate'], { tool })).json.results[0]
    assert.deepEqual(
      findings.map(({ file, message }) => `${relative(join(box.repo, SKILL), file)}: ${message}`).sort(),
      [
        'chains/main.json: The link to nowhere.md leads to nothing',
        'phases/a.md: The link to ./gone.md leads to nothing',
      ],
    )
  }
  const phases = join(box.repo, SKILL, 'phases')
  assert.deepEqual((await box.begin()).link_folders, [phases])
  assert.ok((await box.run(['next'])).stdout.includes(`Its links start from ${phases}\n`))
  assert.deepEqual(
    [(await box.done()).link_folders, (await box.done()).link_folders],
    [[join(box.repo, SKILL)], undefined],
  )
})

test('a path outside ASCII is read as it is written, in UTF-8 or UTF-16', async (t) => {
  const text = '[a](voilà.md) `docs/日本.md` [b](déjà.md) `docs/無.md`'
  const files = { 'docs/voilà.md': text, 'docs/日本.md': Buffer.from(`\ufeff${text}`, 'utf16le') }
  const { findings } = await check(t, withKeys('', 'See docs/.'), { files })
  const messages = ['The link to déjà.md leads to nothing', 'The path docs/無.md leads to nothing']
  assert.deepEqual(
    findings.map(({ message }) => message),
    [...messages, ...messages],
  )
})

test('a link is found on its own line, within tags, lists and quotes, and in a definition', async (t) => {
  const text = '<example>\n[a](a.md)\n</example>\n\n> - `one\n>   span` and\n>   [b](\n>   b.md)\n\n[c]: c.md "Title"'
  const { findings } = await check(t, withKeys('', 'See docs/.'), { files: { 'docs/page.md': text } })
  assert.deepEqual(
    findings.map(({ line, message }) => `${line} ${message.split(' ')[3]}`),
    ['2 a.md', '7 b.md', '10 c.md'],
  )
})
