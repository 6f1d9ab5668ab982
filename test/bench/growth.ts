// How the time of a command grows with its input. Linear work stays under ten times, as start-up does not grow.
import { join } from 'node:path'
import { chainFile, fileStep, SKILL, step } from '../support/chains.ts'
import { SIGNED, scenario } from '../support/evals.ts'
import { htmlPage } from '../support/pages.ts'
import { skillText, writeFiles } from '../support/sandbox.ts'
import { medians, ratio, withSandbox } from './measure.ts'

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))
const lines = (count, make) => times(count, make).join('\n')

const form = (body) => ({ 'form.html': htmlPage(`<form>\n${body}\n<button>Send</button>\n</form>`) })
const chain = (count, nodeAt) => ({
  [`${SKILL}/SKILL.md`]: skillText('work'),
  ...chainFile('main', Object.fromEntries(times(count, (at) => [`S${at}`, nodeAt(at)]))),
})

const GENERATE = { tool: 'skillgendev', args: ['generate', '--all', '--overwrite', '--analyzer', 'static'] }
const VALIDATE_CHAIN = { tool: 'chain-loader', args: ['validate'], says: /chain-(bad-target|missing-file)/ }

/** `files` makes an input of any size up to `size`. `says` is in the output only if the command did its work. */
const INPUTS = [
  {
    name: 'generate, fields with <label for>',
    size: 5000,
    ...GENERATE,
    files: (count) =>
      form(lines(count, (at) => `<label for="f${at}">Field ${at}</label><input id="f${at}" name="f${at}">`)),
    says: /00 fields/,
  },
  {
    name: 'generate, radios of one field',
    size: 5000,
    ...GENERATE,
    files: (count) =>
      form(lines(count, (at) => `<label><input type="radio" name="town" value="t${at}"> Town ${at}</label>`)),
    says: /1 field/,
  },
  {
    name: 'generate, stars in a label',
    size: 100_000,
    ...GENERATE,
    files: (count) => form(`<label>Name ${'*'.repeat(count)} here <input name="name"></label>`),
    says: /1 field/,
  },
  {
    name: 'generate, unclosed {% in a template',
    size: 100_000,
    ...GENERATE,
    files: (count) => form(`<label>Name <input name="name"></label><p>${'{% '.repeat(count)}</p>`),
    says: /1 field/,
  },
  {
    name: 'routes, Django views',
    size: 1000,
    tool: 'skillgendev',
    args: ['routes'],
    files: (count) => ({
      'urls.py': `import views\nurlpatterns = [\n${lines(count, (at) => `path('p${at}/', views.v${at}),`)}\n]\n`,
      'views.py': lines(count, (at) => `def v${at}(request):\n    return render(request, 'p${at}.html')\n`),
      ...Object.fromEntries(times(count, (at) => [`templates/p${at}.html`, '<p>A page.</p>'])),
    }),
    says: /\/p99\//,
  },
  {
    name: "eval's plan, spaces in a heading",
    size: 100_000,
    tool: 'skill-writer',
    args: ['eval', './notes'],
    files: (count) => ({
      'notes/SKILL.md': skillText('notes'),
      'notes/evals/one.md': scenario(SIGNED, { name: `A${' '.repeat(count)}note` }),
    }),
    says: /3 agent runs/,
  },
  {
    name: 'validate, spaces in a description',
    // Frontmatter past 64 KB is refused unread.
    size: 60_000,
    tool: 'skill-writer',
    args: ['validate', './notes'],
    files: (count) => ({ 'notes/SKILL.md': skillText('notes', 'Write.', `Notes: short${' '.repeat(count)}ones.`) }),
    says: /description-length/,
  },
  {
    name: 'validate, nodes with a wrong target',
    size: 1500,
    ...VALIDATE_CHAIN,
    files: (count) => chain(count, (at) => step(`missing-${at}`)),
  },
  {
    name: 'validate, nodes with a wrong file',
    size: 1500,
    ...VALIDATE_CHAIN,
    files: (count) => ({
      ...chain(count, (at) => fileStep(at + 1 < count ? `S${at + 1}` : null, `@phases/step-${at}.txt`)),
      ...Object.fromEntries(times(count, (at) => [`${SKILL}/phases/step-${at}.md`, 'Do it.'])),
    }),
  },
]

async function measure({ name, size, tool, args, files, says }, box) {
  const tasks = [size / 10, size].map((count) => {
    const cwd = join(box.dir, `input-${count}`)
    writeFiles(cwd, files(count))
    box.gitIn(cwd, 'init')
    box.commit({}, cwd)
    return async () => {
      const result = await box.run(args, { cwd, tool })
      // Most of these inputs have faults, so the exit code does not tell whether the command got through them.
      return { ...result, code: says.test(result.stdout) ? 0 : 1 }
    }
  })
  const [small, large] = await medians(3, tasks)
  return ratio(`${name}: ${size.toLocaleString('en')}`, large, small, 10)
}

/** Each command on a large input, against a tenth of that input. */
export async function linear() {
  const rows = []
  for (const input of INPUTS) rows.push(await withSandbox({}, (box) => measure(input, box)))
  return rows
}
