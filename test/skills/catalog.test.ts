import assert from 'node:assert/strict'
import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { PROJECT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'
import { withKeys } from '../support/skills.ts'

const under = (dir, skills) =>
  Object.fromEntries(Object.entries(skills).map(([name, text]) => [`${dir}/${name}/SKILL.md`, text]))
const keyed = (dir, skills) =>
  under(dir, Object.fromEntries(Object.entries(skills).map(([name, keys]) => [name, withKeys(keys, 'Body.', name)])))
const column = ({ skills }, field) => Object.fromEntries(skills.map((skill) => [skill.name, skill[field]]))
const theirs = ({ skills }) => ({ skills: skills.filter(({ source }) => source !== 'bundled') })
const from = (source, ...names) =>
  Object.fromEntries(names.map((name) => [name, skillText(name, `Body from ${source}.`, `From ${source}.`)]))

test('bundled, extra, managed and project skills shadow each other in that order, and show follows it', async (t) => {
  const box = await sandbox(t, {
    files: { ...under('.claude/skills', from('project', 'd')), '.skillrc': 'skills: { extraDirs: [../extra] }' },
  })
  cpSync(join(PROJECT, 'dist'), join(box.dir, 'install/dist'), { recursive: true })
  symlinkSync(join(PROJECT, 'node_modules'), join(box.dir, 'install/node_modules'))
  writeFiles(box.dir, {
    'install/package.json': '{}',
    ...under('install/skills', from('bundled', 'a', 'b', 'c', 'd')),
    ...under('extra', from('extra', 'b', 'c', 'd')),
    ...under('home/.claude/skills', from('managed', 'c', 'd')),
  })
  const options = { program: [process.execPath, join(box.dir, 'install/dist/skill-writer.cjs')] }
  const { json, stderr } = await box.json(['catalog'], options)

  assert.deepEqual(column(json, 'source'), { a: 'bundled', b: 'extra', c: 'managed', d: 'project' })
  assert.deepEqual(
    column(json, 'shadows').d.map(({ source }) => source),
    ['managed', 'extra', 'bundled'],
  )
  assert.match(stderr, /^warning: "d": Claude Code uses \S+home\/\.claude\/skills\/d\/SKILL\.md.*\n$/)
  assert.match(
    (await box.run(['catalog'], options)).stdout,
    /^d +project +ready +From project\.\n +! shadows \S+ \(managed\)/m,
  )
  assert.equal((await box.json(['show', 'd'], options)).json.content, 'Body from project.\n')
})

test('--host claude-code agrees with the real CLI on what the model is offered', async (t) => {
  const box = await sandbox(t, {
    files: {
      ...under('.claude/skills', {
        ...from('project', 'x-both'),
        'x-folder': skillText('x-folder'),
        'group/x-deep': skillText('x-deep'),
      }),
      ...keyed('.claude/skills', {
        'x-when': 'when_to_use: When asked',
        'x-manual': 'disable-model-invocation: yes',
        'x-paths': 'paths: "*.rs"',
      }),
      ...keyed('.claude/skills', {
        'x-needy': 'requires: { bins: [absent-program] }',
        'x-quiet': 'user-invocable: false',
      }),
      '.claude/skills/x-colon/SKILL.md': skillText('x-colon', 'x', 'Use when: asked'),
      '.claude/skills/x-bom/SKILL.md': `\ufeff${skillText('x-bom')}`,
      '.claude/skills/x-bare/SKILL.md': '---\nname: x-bare\n---\n\n# The title\n\nMore.',
    },
  })
  writeFiles(box.home, under('.claude/skills', from('home', 'x-both')))
  await box.test('a')
  const offered = box.model.requests[0].text.match(/^- x-.*/gm).sort()
  const { stdout, stderr } = await box.run(['catalog', '--host', 'claude-code', '--prompt'])

  assert.deepEqual(stdout.trim().split('\n'), offered)
  assert.ok(offered.includes('- x-both: From home.') && offered.length === 8)
  assert.match(stderr, /ranks home above the project/)
})

test('prerequisites are checked, and an unmet one is named with the install command for this system', async (t) => {
  const other = process.platform === 'darwin' ? 'linux' : 'macos'
  const install = `install: [{ kind: brew, formula: wrong, os: [${other}] }, { kind: node, package: "right; x", bins: [absent] }]`
  const files = keyed('.claude/skills', {
    all: `requires: { bins: [git, absent] }\n${install}`,
    any: 'requires: { anyBins: [absent, git] }',
    none: 'requires: { anyBins: [absent, lacking] }',
    env: 'requires: { env: [SET, EMPTY] }',
    key: 'requires: { env: [API_KEY] }\nprimaryEnv: API_KEY\nskillKey: k',
    os: `platforms: [${other}]`,
    config: 'requires: { config: [a.yes, a.no, constructor] }',
    always: `always: true\nrequires: { bins: [absent], os: [${other}] }`,
    lifted: 'metadata: { openclaw: { requires: { bins: [absent] } } }',
    draft: 'status: draft',
  })
  const config = { skills: { settings: { a: { yes: true, no: false } }, apiKeys: { k: 'stored' } } }
  const box = await sandbox(t, { files: { ...files, '.skillrc.json': JSON.stringify(config) } })
  const { json } = await box.json(['catalog'], { env: { SET: '1', EMPTY: '' } })

  assert.deepEqual(column(theirs(json), 'reasons'), {
    all: ["needs absent on PATH (npm install -g 'right; x')"],
    any: [],
    none: ['needs absent or lacking on PATH'],
    env: ['needs EMPTY in the environment'],
    key: [],
    os: [`runs only on ${other}`],
    config: ['needs skills.settings.a.no in the config', 'needs skills.settings.constructor in the config'],
    always: [],
    lifted: ['needs absent on PATH'],
    draft: ['its status is draft'],
  })
  assert.deepEqual(
    theirs(json)
      .skills.filter(({ eligible }) => eligible)
      .map(({ name }) => name),
    ['always', 'any', 'key'],
  )
  assert.deepEqual(json.prompt.match(/\w+(?=: Takes notes\.$)/gm), ['always', 'any', 'key'])
})

test('a broken skill is listed as broken, never dropped', async (t) => {
  const box = await sandbox(t, {
    files: under('.claude/skills', { colon: skillText('colon', 'x', 'Use when: asked'), plain: 'No frontmatter.' }),
  })
  symlinkSync('moved-away', join(box.repo, '.claude/skills/dangling'))
  const { json } = await box.json(['catalog'])

  assert.deepEqual(column(theirs(json), 'broken'), { colon: true, dangling: true, plain: true })
  assert.match(column(json, 'reasons').colon[0], /^broken: line 3: .*colon/)
  assert.doesNotMatch(json.prompt, /^- (colon|dangling|plain)/m)
})

test('40 skills with 400-character descriptions show their size against the budget, and who is cut', async (t) => {
  const names = Array.from({ length: 40 }, (_, index) => `s${String(index).padStart(2, '0')}`)
  const skills = Object.fromEntries(names.map((name) => [name, skillText(name, 'x', 'é'.repeat(400))]))
  const box = await sandbox(t, { files: { ...under('.claude/skills', skills), ...under('.agents/skills', skills) } })
  const claude = (await box.json(['catalog', '--host', 'claude-code'])).json
  const env = { SLASH_COMMAND_TOOL_CHAR_BUDGET: '8000' }
  const tight = (await box.run(['catalog', '--host', 'claude-code'], { env })).stdout
  const hope = (await box.json(['catalog', '--host', 'hope'])).json

  assert.deepEqual(claude.size, { needed: 40 * 408, budget: 30_000, reserved: 6314, unit: 'characters' })
  assert.ok(claude.skills.every(({ listed }) => listed === 'whole'))
  assert.match(
    tight,
    /s39 .*\n +! only the name.*needing 16320 characters of the 1686 that Claude Code has free; 37 cut/s,
  )
  assert.match(
    (await box.run(['catalog', '--host', 'codex'])).stdout,
    /0 cut\.\nCodex gives the model only each skill's name/,
  )
  assert.deepEqual([hope.skills[0].listed, hope.prompt.split('\n')[0]], ['cut', `- s00: ${'é'.repeat(70)}`])
})

test('other hosts have their own folders, order and reasons to leave a skill out', async (t) => {
  const box = await sandbox(t, {
    files: {
      ...keyed('.agents/skills', {
        a: 'when_to_use: When asked',
        needy: 'metadata: { openclaw: { requires: { env: [UNSET] } } }',
        shy: '',
      }),
      ...under('skills', from('the workspace', 'a')),
      '.agents/skills/bom/SKILL.md': `\ufeff${skillText('bom')}`,
      '.agents/skills/shy/agents/openai.yaml': 'policy: { allow_implicit_invocation: false }',
    },
  })
  writeFiles(box.dir, under('elsewhere', from('a link', 'linked')))
  mkdirSync(join(box.home, '.agents/skills'), { recursive: true })
  symlinkSync(join(box.dir, 'elsewhere/linked'), join(box.home, '.agents/skills/linked'))
  const promptOf = async (host) => (await box.json(['catalog', '--host', host])).json.prompt

  assert.equal(await promptOf('hope'), '- a: When asked\n- needy: Takes notes.\n- shy: Takes notes.')
  assert.deepEqual((await promptOf('codex')).match(/^- \w+/gm), ['- a', '- linked', '- needy'])
  assert.match(await promptOf('openclaw'), /^- a: From the workspace\.\n- bom: .*\n- linked: .*\n- shy: .*$/)
})

test('OpenClaw looks six folders deep, needs no name, and lets always lift all but the system', async (t) => {
  const other = process.platform === 'darwin' ? 'linux' : 'darwin'
  const box = await sandbox(t, {
    files: {
      ...under('skills', {
        'a/b/c/d/e/six': skillText('six'),
        'a/b/c/d/e/f/seven': skillText('seven'),
        nameless: '---\ndescription: Use when: asked\n---\n',
      }),
      ...keyed('skills', {
        lifted: 'metadata: { openclaw: { always: true, requires: { bins: [absent] } } }',
        foreign: `metadata: { openclaw: { always: true, os: [${other}] } }`,
        ungated: 'requires: { bins: [absent] }',
      }),
    },
  })
  writeFiles(box.dir, under('elsewhere', from('a link', 'linked')))
  symlinkSync(join(box.dir, 'elsewhere/linked'), join(box.repo, 'skills/linked'))
  const { json } = await box.json(['catalog', '--host', 'openclaw'])

  assert.deepEqual(json.prompt.match(/(?<=^- )\w+/gm), ['lifted', 'nameless', 'six', 'ungated'])
  assert.match(column(json, 'reasons').linked[0], /link that leads out/)
})

test('over 18,000 characters OpenClaw cuts every description alike, and it never lists more than 150', async (t) => {
  const box = await sandbox(t)
  const listedOf = async (count) => {
    const names = Array.from({ length: count }, (_, at) => `s${String(at).padStart(3, '0')}`)
    box.write(under('skills', Object.fromEntries(names.map((name) => [name, skillText(name, 'x', 'd'.repeat(400))]))))
    const { skills, prompt } = (await box.json(['catalog', '--host', 'openclaw'])).json
    return { states: [...new Set(skills.map(({ listed }) => listed))], lines: prompt.split('\n') }
  }
  assert.deepEqual((await listedOf(30)).states, ['whole'])
  const crowded = await listedOf(40)
  assert.deepEqual([crowded.states, crowded.lines[39]], [['cut'], `- s039: ${'d'.repeat(220)}`])
  const full = await listedOf(160)
  assert.ok(full.states.at(-1) === 'over-budget' && full.lines.length <= 150)
})

test('show gives the body or one bundled file, with the tokens of each tier, and nothing else', async (t) => {
  const dir = '.claude/skills/notes'
  const files = {
    [`${dir}/SKILL.md`]: skillText('notes', 'x'.repeat(399)),
    [`${dir}/references/a.md`]: 'y'.repeat(800),
    [`${dir}/logo.png`]: 'PNG\0\0',
    [`${dir}/.env`]: 'A=1',
  }
  const box = await sandbox(t, { files: { ...files, 'README.md': '' } })
  const { json } = await box.json(['show', 'notes', './references/a.md'])

  assert.deepEqual([json.content, json.tokens], ['y'.repeat(800), { catalog: 7, body: 100, resources: 200 }])
  assert.match(
    (await box.run(['show', 'notes'])).stdout,
    /body 100.*\n {2}logo\.png \(5 bytes\)\n {2}references\/a\.md \(200 tokens\)\n\nx+\n$/,
  )
  for (const resource of ['.env', '../../../README.md', '/etc/passwd', 'logo.png'])
    assert.equal((await box.json(['show', 'notes', resource])).code, 2)
  assert.match((await box.json(['show', 'notes', 'a.md'])).json.error.hint, /"references\/a\.md"/)
  assert.match((await box.json(['show', 'ntoes'])).json.error.hint, /"notes"/)
})
