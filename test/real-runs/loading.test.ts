import assert from 'node:assert/strict'
import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { chainText, fileStep } from '../support/chains.ts'
import { evalBox, hasSkill, helpfulRunner, RULE, SIGNED_BY_REGEX, scenario, statuses } from '../support/evals.ts'
import { bash, binOf, filesUnder, writeFiles } from '../support/sandbox.ts'
import { evaluateAt, lastResult, ONE_EACH, SKILL_ONLY } from '../support/sealed.ts'

const skillWith = (keys, body = '') =>
  `---\nname: notes\ndescription: Writes notes.\n${keys}\n---\n\n${RULE}\n${body}\n`

async function skillBox(t, text, { runner, files } = {}) {
  const box = await evalBox(t, {
    realCli: true,
    files,
    runner: runner ?? helpfulRunner,
    scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) },
  })
  writeFiles(box.dir, { 'notes/SKILL.md': text })
  return box
}

const runOf = (json, arm = 'skill') => json.scenarios[0].runs.find((run) => run.arm === arm)
const variable = (name) => `$\{${name}}`

test('eval loads the skill as the host does, and --load attach as text', async (t) => {
  const body = `In ${variable('CLAUDE_SKILL_DIR')}. Asked: $ARGUMENTS. Found: !\`cat README.md\``
  const box = await skillBox(t, skillWith('model: haiku\nuser-invocable: false', body))
  const { code, json } = await box.evaluate(ONE_EACH)
  const [loaded, baseline] = [true, false].map((has) => box.calls('runner').find((one) => hasSkill(one) === has))

  assert.match(loaded.text, /In \/\S+\/notes\. Asked: Write a note\.\. Found: A repository\./)
  assert.deepEqual([/haiku/.test(loaded.model), /haiku/.test(baseline.model)], [true, false])
  assert.deepEqual([code, json.summary.verdict, runOf(json).loading], [0, 'Ready', 'native'])
  assert.match(runOf(json).model, /haiku/)
  assert.match(json.summary.caveats.join(), /the model that the skill's frontmatter asks for/)

  const attached = await box.evaluate([...SKILL_ONLY, '--load', 'attach'])
  assert.ok(box.calls('runner').at(-1).text.includes(body))
  assert.match(box.read(attached.json.reports.markdown), /The skill was attached to the prompt as text/)
})

test('a skill loads whatever its name is made of', async (t) => {
  const box = await skillBox(t, skillWith('').replace('name: notes', 'name: Größe v1.2'))
  writeFiles(box.dir, { 'notes/evals/a.md': scenario(SIGNED_BY_REGEX) })
  assert.equal((await box.evaluate(SKILL_ONLY)).json.summary.verdict, 'Ready')
})

test('a skill that fails to load is an error and never Ready, whatever the model says', async (t) => {
  const runner = ({ step, text }) =>
    step === 0 && text.includes('Writes notes.') ? { tool: 'Skill', input: { skill: 'notes' } } : 'Signed.'
  const box = await skillBox(t, skillWith('', '```\nState: !`git frobnicate`\n```'), { runner })
  for (const load of ['native', 'auto']) {
    const { code, json } = await box.evaluate([...SKILL_ONLY, '--load', load])
    assert.deepEqual([code, json.summary.verdict, runOf(json).loading], [1, null, 'failed'], load)
    assert.match(json.summary.reason, /The skill did not load.*frobnicate/s)
    const tested = await box.test('a', ['--skill', '../notes', '--load', load, 'Go.'])
    assert.deepEqual([tested.code, /did not load/.test(tested.json.error.message)], [1, true], load)
  }
  assert.ok(!box.model.requests.some(hasSkill))
})

test('--load auto counts how often the agent chose the skill, and gives no verdict if it never did', async (t) => {
  let choices = 1
  const runner = (request) => {
    if (request.step === 0 && request.text.includes('Writes notes.') && choices-- > 0)
      return { tool: 'Skill', input: { skill: 'notes' } }
    return helpfulRunner(request)
  }
  const box = await skillBox(t, skillWith('allowed-tools: Bash(git log:*)'), { runner })
  const { json } = await box.evaluate(['--load', 'auto', '--baselines', '0'])
  assert.deepEqual([json.summary.loads, json.summary.pass_rate, runOf(json).files], [{ loaded: 1, runs: 2 }, 0.5, []])
  assert.match(box.read(json.reports.markdown), /loaded the skill in 1 of 2 runs/)
  assert.match((await box.evaluate(['--load', 'auto', ...SKILL_ONLY])).json.summary.reason, /never chose/)
})

test("a forked skill is measured, and its subagent's failure is no answer", async (t) => {
  let fails = false
  const runner = (request) => (fails ? { status: 400 } : [bash('touch made'), 'Signed.'][request.step])
  const box = await skillBox(t, skillWith('context: fork'), { runner })
  box.writeScenarios({ 'a.md': scenario(`${SIGNED_BY_REGEX}\n2. Works\n   - tool_used: Bash`) })
  const { json } = await box.evaluate(SKILL_ONLY)
  assert.deepEqual([json.summary.pass_rate, runOf(json).usage.output_tokens > 0], [1, true])
  fails = true
  assert.deepEqual(statuses((await box.evaluate(SKILL_ONLY)).json), ['error'])
})

const PLUGIN = {
  'kit/.claude-plugin/plugin.json': JSON.stringify({ name: 'kit', skills: ['./skills/notes', './skills/other'] }),
  'kit/skills/notes/SKILL.md': skillWith('', `Shared: !\`cat ${variable('CLAUDE_PLUGIN_ROOT')}/shared.txt\``),
  'kit/skills/other/SKILL.md': '---\nname: other\ndescription: A-SIBLING-SKILL\n---\nBody.\n',
  'kit/agents/checker.md': '---\nname: checker\ndescription: AN-AGENT-OF-THE-PLUGIN\n---\nCheck.\n',
  'kit/shared.txt': 'THE-COMMITTED-TEXT',
}

test("every arm has the plugin's agents and files, each in its own version", async (t) => {
  const box = await skillBox(t, '', { files: PLUGIN })
  box.write({ 'kit/shared.txt': 'THE-WORKING-TEXT' })
  const { json } = await evaluateAt(box, 'kit/skills/notes', [...ONE_EACH, '--baseline-ref', 'HEAD'])
  const texts = box.calls('runner').map((request) => request.text + JSON.stringify(request.body.tools))

  assert.deepEqual(statuses(json), ['graded', 'graded', 'graded'])
  assert.deepEqual(texts.map((text) => /Shared: (\S+)/.exec(text)?.[1]).sort(), [
    'THE-COMMITTED-TEXT',
    'THE-WORKING-TEXT',
    undefined,
  ])
  for (const text of texts)
    for (const part of ['A-SIBLING-SKILL', 'AN-AGENT-OF-THE-PLUGIN']) assert.ok(text.includes(part), part)

  box.write({ 'kit/commands/notes.md': 'Another text.' })
  assert.match((await evaluateAt(box, 'kit/skills/notes', SKILL_ONLY)).json.summary.reason, /has a command "notes" too/)
  rmSync(join(box.repo, 'kit/commands'), { recursive: true })
  box.write({ 'kit/.claude-plugin/plugin.json': '{"name": ' })
  const broken = await evaluateAt(box, 'kit/skills/notes', SKILL_ONLY)
  assert.deepEqual([broken.code, /did not load the plugin/.test(broken.json.summary.reason)], [1, true])
})

const PLACE = '.claude/skills/notes'
const CHAIN_SKILL = {
  [`${PLACE}/SKILL.md`]: skillWith(''),
  [`${PLACE}/chains/rel.json`]: chainText('rel', { FIRST: fileStep(null, 'steps/1.md') }),
  [`${PLACE}/steps/1.md`]: 'STEP-committed',
}
const LOADER = `${process.execPath} ${binOf('chain-loader')}`
const walk = (flags) => `${LOADER} start rel ${flags} && ${LOADER} complete >/dev/null`
const WAYS = [walk('--skill notes'), walk(`--skill ${PLACE}`), walk(''), `cat ${PLACE}/steps/1.md`]
const walksChain = ({ step }) => [bash(`${WAYS.join('; ')}; true`), 'Signed.'][step]
const stepsSeen = (box) =>
  box.model.requests
    .splice(0)
    .filter(({ step }) => step === 1)
    .map(
      (request) =>
        lastResult(request)
          .match(/STEP-\w+/g)
          ?.join() ?? 'none',
    )
    .sort()
const everyWay = (version) => WAYS.map(() => `STEP-${version}`).join()

test('each arm of a chain skill, and test --skill, reaches its own steps and no others', async (t) => {
  const box = await skillBox(t, '', { files: CHAIN_SKILL, runner: walksChain })
  writeFiles(box.home, { ...CHAIN_SKILL, [`${PLACE}/steps/1.md`]: 'STEP-installed' })
  box.write({ [`${PLACE}/steps/1.md`]: 'STEP-working' })

  await evaluateAt(box, `./${PLACE}`, [...ONE_EACH, '--baseline-ref', 'HEAD'])
  assert.deepEqual(stepsSeen(box), [everyWay('committed'), everyWay('working'), 'none'])
  await box.test('a', ['--skill', PLACE, 'Go.'])
  assert.deepEqual(stepsSeen(box), [everyWay('working')])
  assert.deepEqual((await box.json(['history', '--scope', 'a'])).json.files_changed, [])
})

test('a chain skill in an ignored folder is found', async (t) => {
  const box = await skillBox(t, '', { files: { '.gitignore': `${dirname(dirname(PLACE))}/\n` }, runner: walksChain })
  box.write(CHAIN_SKILL)
  await evaluateAt(box, `./${PLACE}`, SKILL_ONLY)
  await box.test('a', ['--skill', PLACE, 'Go.'])
  assert.deepEqual(stepsSeen(box), Array(2).fill(everyWay('committed')))
})

test("a plugin at the repository's root brings its packages, and no results, copies or ignored files", async (t) => {
  const files = {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'kit', mcpServers: { db: { command: 'false' } } }),
    '.gitignore': 'private/\nnode_modules/\n',
    'skills/notes/SKILL.md': skillWith(''),
    'hooks/hooks.json': '{ broken',
  }
  const runner = ({ step }) => [bash('cd ../plugin && find -L . -type f | sort'), 'Signed.'][step]
  const box = await skillBox(t, '', { files, runner })
  box.write({ 'private/a.csv': 'A', 'node_modules/dep.js': 'A', 'built/notes/SKILL.md': skillWith('') })
  await evaluateAt(box, 'skills/notes', [...SKILL_ONLY, '--out', 'earlier'])
  const { json, stderr } = await evaluateAt(box, 'skills/notes', ONE_EACH)

  const baseline = box.model.requests.findLast((request) => !hasSkill(request))
  assert.deepEqual(lastResult(baseline).match(/(?<=^\.\/)\S+/gm), [
    '.claude-plugin/plugin.json',
    '.gitignore',
    'hooks/hooks.json',
    'node_modules/dep.js',
  ])
  assert.match(stderr, /will not have what git ignores in .*private\//)
  assert.match(
    json.summary.caveats.join('\n'),
    /2 runs lacked a part of a plugin: Hook load failed.*\n2 runs .*plugin:kit:db did not start/,
  )
})

test("a skill at the repository's root is each arm's own version, whatever its folders are called", async (t) => {
  const files = { 'SKILL.md': skillWith(''), 'bin/a': 'STEP-committed\n', 'bin/gone': 'STEP-gone\n' }
  const box = await skillBox(t, '', { files, runner: ({ step }) => [bash('cat bin/*'), 'Signed.'][step] })
  box.git('rm', '-q', 'bin/gone')
  box.write({ 'bin/a': 'STEP-working\n' })
  const { stderr } = await evaluateAt(box, '.', [...SKILL_ONLY, '--baseline-ref', 'HEAD'])
  assert.deepEqual(stepsSeen(box), ['STEP-committed,STEP-gone', 'STEP-working'])
  assert.match(stderr, /The skill is the repository's root/)
})

test('a skill that is installed by a link is at that path in its own arm only', async (t) => {
  const runner = ({ step }) => [bash(`cat ${PLACE}/steps/1.md .claude/skills/*.md; true`), 'Signed.'][step]
  const box = await skillBox(t, '', { runner })
  writeFiles(box.dir, { ...CHAIN_SKILL, '.claude/skills/other.md': '\nSTEP-other' })
  mkdirSync(join(box.repo, '.claude'))
  symlinkSync(join(box.dir, '.claude/skills'), join(box.repo, '.claude/skills'))
  box.commit({})
  const before = filesUnder(join(box.dir, '.claude'))
  await evaluateAt(box, `./${PLACE}`, ONE_EACH)
  assert.deepEqual(stepsSeen(box), ['STEP-committed,STEP-other', 'STEP-other'])
  assert.deepEqual(filesUnder(join(box.dir, '.claude')), before)
})

test("under test, the agent's changes to an edited skill can be committed, and are listed", async (t) => {
  const files = { 'notes/SKILL.md': skillWith(''), 'notes/a.md': 'First\n', 'shared.md': 'Shared\n' }
  const work = 'cat notes/link.md >> notes/a.md; touch notes/new; git add -A; git commit -qm Mine'
  const box = await skillBox(t, '', { files, runner: ({ step }) => [bash(work), 'Done.'][step] })
  symlinkSync('../shared.md', join(box.repo, 'notes/link.md'))
  box.commit({})
  box.write({ 'notes/SKILL.md': skillWith('', 'Edited.') })
  await box.test('a', ['--skill', 'notes', 'Go.'])
  const { files_changed } = (await box.json(['history', '--scope', 'a'])).json
  assert.deepEqual(
    files_changed.map(({ path }) => path),
    ['notes/a.md', 'notes/new'],
  )
  assert.equal(box.git('show', 'skill-writer/a:notes/a.md'), 'First\nShared')
})
