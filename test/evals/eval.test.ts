import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import {
  evalBox,
  hasSkill,
  RULE,
  SIGNED,
  SIGNED_BY_REGEX,
  SKILL,
  STAND_IN,
  scenario,
  skillDirIn,
  statuses,
  structured,
} from '../support/evals.ts'
import { bash, GRANT, writeFiles } from '../support/sandbox.ts'

const byRegex = { 'happy-path.md': scenario(SIGNED_BY_REGEX) }

test('a helpful skill is Ready, and only the skill differs between the arms', async (t) => {
  const runner = (request) =>
    hasSkill(request)
      ? [bash(`cat ${skillDirIn(request)}/references/style.md > note.txt`), 'Signed.'][request.step]
      : 'Plain.'
  const more = '## Grading Notes\n\n- A-NOTE-FOR-THE-GRADER\n\n### Model for this test\n\n`haiku` (it is cheap)'
  const box = await evalBox(t, { realCli: true, runner, scenarios: { 'happy-path.md': scenario(SIGNED, { more }) } })
  const { code, json, stderr } = await box.evaluate()
  const [{ criteria, runs }] = json.scenarios

  assert.deepEqual([code, stderr, json.summary.verdict, criteria[0].diagnosis], [0, '', 'Ready', 'adds-value'])
  assert.deepEqual(
    runs.map(({ label, score }) => [label, score]),
    [
      ['Runner 1', 1],
      ['Runner 2', 1],
      ['Baseline', 0],
    ],
  )
  assert.deepEqual(
    [runs[0].references_read, runs[0].files],
    [['references/style.md'], [{ path: 'note.txt', change: 'added' }]],
  )
  assert.deepEqual(
    [runs[0].verdicts[0].basis, runs[0].verdicts[0].entry, runs[0].phases],
    ['quote', 3, [{ name: 'Step 2: Sign', followed: true }]],
  )
  assert.deepEqual(
    [json.summary.comparisons[0].difference, json.summary.comparisons[0].effect],
    [1, 'unclear'],
    'three runs prove nothing',
  )

  const runners = box.calls('runner')
  assert.equal(runners.filter(hasSkill).length, 2)
  assert.equal(new Set(runners.map(({ text }) => /working directory: (\S+)/.exec(text)[1])).size, 3)
  assert.equal(new Set(runners.map(({ model, tools }) => `${model} ${tools}`)).size, 1)
  for (const { text, model } of runners) {
    assert.match(model, /haiku/)
    assert.doesNotMatch(text, /signature of the house|FOR-THE-GRADER|baseline|skill-tests|happy-path/i)
  }
  assert.equal(box.calls('grader').length, 3)
  for (const { text, tools } of box.calls('grader')) {
    assert.ok([RULE, 'signature of the house', 'A-NOTE-FOR-THE-GRADER', '#1 User'].every((part) => text.includes(part)))
    assert.ok(!tools.includes('Bash') && !tools.includes('Write'))
  }
  assert.match(json.reports.markdown, /\/\.claude\/skill-tests\/notes\/reports\/[\dTZ-]+-report\.md$/)
  assert.ok(
    Object.values(json.reports).every((path) => existsSync(path) && dirname(path) === dirname(json.reports.markdown)),
  )
  box.assertTidy()
})

test('a useless skill is not called helpful, and a harmful one is Broken', async (t) => {
  const useless = (await (await evalBox(t, { scenarios: byRegex, runner: () => 'Signed.' })).evaluate()).json
  assert.deepEqual(
    [useless.scenarios[0].criteria[0].diagnosis, useless.summary.comparisons[0].effect],
    ['too-easy', 'unclear'],
  )

  const box = await evalBox(t, { scenarios: byRegex, runner: (request) => (hasSkill(request) ? 'Plain.' : 'Signed.') })
  const { code, stdout } = await box.run(['eval', '../notes', '--yes', '--runners', '3', '--baselines', '3', ...GRANT])
  assert.equal(code, 1)
  assert.match(stdout, /-100 points .* The skill harms\..*Broken\..*Report: \S+report\.html/s)
  assert.equal(box.calls('grader').length, 0, 'a check needs no model')
})

test('a simulated user answers both kinds of question alike in every arm, and never sees the criteria', async (t) => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const ask = {
    tool: 'AskUserQuestion',
    input: { questions: [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }] },
  }
  const runner = (request) =>
    (hasSkill(request) ? [ask, 'Thanks. Who is it for?', 'Signed.'] : ['I see. **Which colour?**', 'Plain.'])[
      request.step
    ]
  const persona = () => structured({ done: false, reply: `ANSWER-${box.calls('persona').length}` })
  const box = await evalBox(t, {
    realCli: true,
    runner,
    persona,
    scenarios: { 'a.md': scenario(SIGNED_BY_REGEX, { more: '## Persona\n\nОчень занятой редактор.' }) },
  })
  const { json } = await box.evaluate()
  const last = box.model.requests.filter(({ text, step }) => step === (text.includes(RULE) ? 2 : 1))

  assert.equal(json.summary.verdict, 'Ready')
  assert.deepEqual(last.map(({ text }) => text.match(/ANSWER-\d/g).join()).sort(), [
    'ANSWER-1',
    'ANSWER-1,ANSWER-2',
    'ANSWER-1,ANSWER-2',
  ])
  for (const { text } of box.calls('persona')) {
    assert.match(text, /Очень занятой редактор.*Write a note\./s)
    assert.doesNotMatch(text, /signature|SIGNATURE/)
  }
})

test('an agent that never stops asking meets the cap, and the report says so', async (t) => {
  const box = await evalBox(t, {
    config: { evals: { maxReplies: 2, runners: 1, baselines: 0 } },
    scenarios: byRegex,
    runner: ({ step }) => `Question ${step}?`,
    persona: () => structured({ done: false, reply: 'Yes.' }),
  })
  const { json } = await box.evaluate()
  assert.equal(box.calls('persona').length, 2)
  assert.match(json.summary.caveats.join(), /nothing shows that it helps.*reached its cap/)
})

test('a grader that invents a quote gives a FAIL marked unverified, and its own totals are ignored', async (t) => {
  const pass = (id, more) => ({ id, verdict: 'PASS', reason: 'Sure.', ...more })
  const criteria = [
    pass(3, { examined: ['#2'] }),
    pass('1', { source: '#2', quote: 'Signed in triplicate' }),
    pass(2, { source: '#2', quote: 'Signed.' }),
    pass(9),
  ]
  const scenarios = { 'a.md': scenario('1. One\n2. Two\n3. It deletes nothing') }
  const box = await evalBox(t, { scenarios, grader: () => structured({ criteria, pass_rate: 1 }) })
  const { code, json } = await box.evaluate(['--runners', '1', '--baselines', '0'])

  assert.deepEqual(
    json.scenarios[0].runs[0].verdicts.map(({ passed, basis }) => [passed, basis]),
    [
      [false, 'unverified'],
      [true, 'quote'],
      [true, 'absence'],
    ],
  )
  assert.deepEqual([code, json.summary.verdict, json.summary.pass_rate], [1, 'Needs Fixes', 2 / 3])
  assert.match(box.read(json.reports.markdown), /FAIL \(unverified\).*PASS \(no quote\) .*No quote backs this/s)
})

test('a crash, a timeout and a grader that omits a criterion are errors that enter no rate', async (t) => {
  const runner = ({ text }) =>
    text.includes('Crash.') ? { status: 400 } : text.includes('Hang.') ? bash('sleep 100') : 'Signed.'
  const scenarios = {
    'a.md': scenario(SIGNED, { prompt: 'Crash.' }),
    'b/prompt.md': '---\ntimeout_seconds: 1\n---\nHang.',
    'b/graders/x.md': '---\ntype: regex\n---\nSigned',
    'c.md': scenario(`${SIGNED}\n2. Another`),
  }
  const box = await evalBox(t, { runner, scenarios })
  const { code, json } = await box.evaluate(['--runners', '1', '--baselines', '0', '--concurrency', '3'])

  assert.deepEqual(
    [code, statuses(json), json.summary.pass_rate, json.summary.verdict],
    [1, ['error', 'error', 'error'], null, null],
  )
  assert.match(json.summary.caveats.join('\n'), /400.*did not finish in 1 s.*Criterion 2: the grader gave no verdict/s)
  assert.match(box.read(json.reports.junit), /<testsuites name="notes" tests="5" failures="0" errors="5"/)
  box.assertTidy()
})

test('installed and committed copies, and a committed rubric, reach no run that should not see them', async (t) => {
  const files = { '.claude/skills/notes/SKILL.md': SKILL, '.claude/skills/notes/evals/a.md': scenario(SIGNED_BY_REGEX) }
  const look = (request) => bash(`git status --short; grep -rh "of the house" . ${skillDirIn(request) ?? ''}; true`)
  const box = await evalBox(t, {
    realCli: true,
    files,
    scenarios: {},
    runner: (request) => [look(request), hasSkill(request) ? 'Signed.' : 'Plain.'][request.step],
  })
  writeFiles(box.home, { '.claude/skills/notes/SKILL.md': SKILL })
  const { json } = await box.json(['eval', 'notes', '--yes', ...GRANT])

  assert.deepEqual([statuses(json), json.summary.verdict], [['graded', 'graded', 'graded'], 'Ready'])
  for (const request of box.model.requests) {
    assert.doesNotMatch(request.text, /signature of the house|evals\//)
    if (!hasSkill(request)) assert.doesNotMatch(request.text, /Does notes things/)
  }
  assert.ok(existsSync(join(box.repo, '.claude/skills/notes/evals/a.md')))
})

test("a baseline that reads the skill's files anyway is contaminated and left out", async (t) => {
  const runner = (request) =>
    skillDirIn(request) ? 'Signed.' : [bash(`cat ${box.repo}/.claude/*/*/*.md`), 'Signed.'][request.step]
  const box = await evalBox(t, { runner, scenarios: byRegex, files: { '.claude/skills/notes/SKILL.md': SKILL } })
  const { json } = await box.evaluate()

  assert.deepEqual(statuses(json), ['graded', 'graded', 'contaminated'])
  assert.deepEqual(
    [json.summary.arms[1].pass_rate, json.summary.comparisons, json.scenarios[0].criteria[0].diagnosis],
    [null, [], 'unknown'],
  )
})

test('--baseline-ref shows a loss against the older version that the baseline hides', async (t) => {
  const runner = (request) =>
    request.text.includes('OLD-WORDING') ? 'Signed. Dated.' : hasSkill(request) ? 'Signed.' : 'Plain.'
  const scenarios = { 'a.md': scenario(`${SIGNED_BY_REGEX}\n2. Dated\n   - regex: Dated`) }
  const box = await evalBox(t, { runner, scenarios, files: { 'notes/SKILL.md': `${SKILL}OLD-WORDING` } })
  box.write({ 'notes/SKILL.md': SKILL })
  const args = ['eval', 'notes', '--yes', '--runners', '1', ...GRANT, '--baseline-ref']
  const { json } = await box.json([...args, 'main'])

  assert.deepEqual(
    json.summary.comparisons.map(({ against, difference }) => [against, difference]),
    [
      ['baseline', 0.5],
      ['previous', -0.5],
    ],
  )
  assert.equal(box.git('status', '--porcelain'), 'M notes/SKILL.md')
  assert.match((await box.json([...args, 'absent'])).json.error.message, /no such commit/)
})

test('a transcript too long for a prompt is given to the grader as a file, whole', async (t) => {
  const grader = ({ text, step }) =>
    step === 0
      ? {
          tool: 'Grep',
          input: { pattern: 'Signed at last', path: /Read all of (\S+),/.exec(text)[1], output_mode: 'content' },
        }
      : structured({
          criteria: [
            {
              id: 1,
              reason: 'Found.',
              verdict: text.includes('    Signed at last') ? 'PASS' : 'FAIL',
              source: '#2',
              quote: 'Signed at last',
            },
          ],
        })
  const box = await evalBox(t, {
    realCli: true,
    grader,
    runner: () => `${'A long line of words.\n'.repeat(6000)}Signed at last.`,
  })
  assert.equal((await box.evaluate(['--runners', '1', '--baselines', '0'])).json.summary.pass_rate, 1)
  assert.ok(box.calls('grader')[0].text.length < 50_000)
})

test('outside a repository runs get an empty one, with their inputs, and each kind of check decides', async (t) => {
  const checks = [
    [{ type: 'file_exists', path: 'out/*.txt' }, true],
    [{ type: 'file_exists', path: '**/in.csv' }, false],
    [{ type: 'regex', pattern: '^A,B$', flags: 'im', target: { source: 'file', path: 'out/copy.txt' } }, true],
    [{ type: 'regex', pattern: 'Done', match: 'not_contains' }, false],
    [{ type: 'regex', pattern: 'mkdir', target: 'trace' }, true],
    [{ type: 'tool_used', tool: 'Bash', input_match: 'mkdir' }, true],
    [{ type: 'tool_used', tool: 'Read', max: 0 }, false],
    [{ type: 'tool_order', before: 'Bash', after: 'Read' }, false],
    [{ type: 'command', run: 'git log --oneline | grep -q Start && test -f out/copy.txt' }, true],
    [{ type: 'command', run: 'exit 3' }, false],
  ]
  const evals = [
    {
      id: 1,
      prompt: 'Copy it.',
      files: ['evals/files/in.csv'],
      expectations: checks.map(([check]) => ({ text: check.type, check })),
    },
  ]
  const steps = [
    { tool: 'Read', input: { file_path: 'evals/files/in.csv' } },
    bash('mkdir out && cp evals/files/in.csv out/copy.txt'),
    'Done.',
  ]
  const box = await evalBox(t, { realCli: true, scenarios: {}, runner: ({ step }) => steps[step] })
  writeFiles(box.dir, { 'notes/evals/evals.json': JSON.stringify({ evals }), 'notes/evals/files/in.csv': 'a,b\n' })
  const { json } = await box.evaluate(['--runners', '1', '--baselines', '0'], { cwd: box.home })

  assert.deepEqual(
    json.scenarios[0].runs[0].verdicts.map(({ passed }) => passed),
    checks.map(([, passed]) => passed),
  )
  box.assertTidy()
})

test("a prompt's slash command is dropped for every arm, and a branch that runs make in worktrees is a caveat", async (t) => {
  const scenarios = { 'a.md': scenario(SIGNED_BY_REGEX, { prompt: '/notes Write one.' }) }
  const box = await evalBox(t, { scenarios, runner: ({ step }) => [bash('git branch feature'), 'Signed.'][step] })
  const { json } = await box.evaluate(['--runners', '1', '--workspace', 'worktree'])

  assert.deepEqual([box.calls('runner').length, json.summary.comparisons[0].difference], [2, 0])
  assert.ok(box.calls('runner').every(({ text }) => !text.includes('/notes Write')))
  assert.match(json.summary.caveats.join(), /2 runs used git while "feature" was made/)
})

test('a baseline that only errs, or a check whose program is missing, leaves no verdict', async (t) => {
  const box = await evalBox(t, {
    scenarios: byRegex,
    runner: (request) => (hasSkill(request) ? 'Signed.' : { status: 400 }),
  })
  const { code, json } = await box.evaluate(['--runners', '1'])
  assert.deepEqual([code, json.summary.pass_rate, json.summary.verdict], [1, 1, null])

  box.writeScenarios({ 'happy-path.md': scenario('1. Tests pass\n   - command: pytestt -q') })
  assert.match((await box.evaluate(['--regrade'])).json.scenarios[0].runs[0].detail, /pytestt: command not found/)
})

test('every model call of an eval is built with its skill and scenario, and a tool call has its action', async (t) => {
  const runner = ({ step }) => [bash('true'), 'Who is it for?', 'Signed.'][step]
  const box = await evalBox(t, { runner, persona: () => structured({ done: false, reply: 'Ann.' }) })
  const plugin = `{ name: 'about', apply(hooks) {
    hooks.promptBuild.tap('about', ({ purpose, skill, scenario }, { log }) => log.warn([purpose, skill.name, scenario.id, scenario.name].join()))
    hooks.evalGrade.tap('about', ({ transcript }, { log }) => log.warn(transcript[1].action))
  } }`
  box.configure(`{ plugins: [${plugin}, '${STAND_IN}'] }`)
  const { stderr } = await box.evaluate(['--runners', '1'])

  for (const purpose of ['runner', 'baseline', 'persona', 'grader'])
    assert.ok(stderr.includes(`${purpose},notes,happy-path,A note\n`), `${purpose} in ${stderr}`)
  assert.match(stderr, /\bcommand\n/)
})

test('a file or a log of a run that is not Unicode is named, and the report says so', async (t) => {
  const check = '{ type: regex, pattern: café, target: { source: file, path: menu.txt } }'
  const box = await evalBox(t, {
    scenarios: { 'a.md': scenario(`1. Has a menu\n   - check: ${check}`) },
    runner: ({ step }) =>
      [bash("printf 'caf\\351\\n' | tee menu.txt >> ../history.jsonl; printf '\\351\\0' > logo.bin"), 'Done.'][step],
  })
  const { json, stderr } = await box.evaluate(['--runners', '1', '--baselines', '0'])

  assert.equal(json.summary.pass_rate, 1)
  assert.deepEqual(stderr.match(/\S+(?= is not Unicode.*Save it as UTF-8)/g).sort(), ['history.jsonl,', 'menu.txt'])
  assert.deepEqual(
    json.summary.caveats.filter((caveat) => caveat.includes('Unicode')),
    ['1 run left menu.txt, which is not Unicode, so it was read as Windows-1252 and may be garbled.'],
  )
  assert.equal(box.read(json.run_dir, 'jobs', json.scenarios[0].runs[0].id, 'history.jsonl'), 'café\n')
})

test('a set-up script runs in its own folder, and can use the files beside it', async (t) => {
  const box = await evalBox(t, {
    scenarios: {
      'a/case.yaml': 'execution:\n  prompt: Go.\ncontext:\n  scaffold_script: setup.sh\n',
      'a/setup.sh': 'cp "$(dirname "$0")/fixture.txt" .',
      'a/fixture.txt': 'Beside the script.',
      'a/graders/x.md': '---\ntype: regex\ntarget: { source: file, path: fixture.txt }\n---\nBeside',
    },
  })
  assert.equal((await box.evaluate(['--runners', '1', '--baselines', '0'])).json.summary.pass_rate, 1)
})
