// Follows a page's steps in one shell, and holds what it prints against what the page shows.
import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { binOf, launch, sandbox } from '../support/sandbox.ts'

const END_OF_STEP = '== end of step =='

/** What differs from one run to the next. A page shows one real value, and any other of its kind matches. */
const VARYING = [
  /\d{4}-\d\d-\d\d[T ]\d\d[-:]\d\d(?:[-:]\d\d[-.]\d{3}Z)?(?:-[0-9a-f]{4}\b)?/g, // a time, or the id of an eval
  /\b[0-9a-f]{8}(?:-[0-9a-f-]{27})?\b/g, // the id of a session or a conversation
  /(?:\b\d+ +)?\$\d+\.\d+/g, // a cost, and the tokens in the column before it
  /\b\d+(?= tokens in| out,)/g,
  /\b\d+\.\d s\b/g,
]

/** The widths of columns follow their values, so a run of spaces counts as one. */
function comparable(text) {
  const steady = VARYING.reduce((rest, pattern) => rest.replace(pattern, '#'), text)
  return steady.replace(/ +/g, ' ').trim()
}

/** On a page, `…` stands for the rest of a line or, alone on a line, for any number of lines. */
function matches(printed, shown) {
  const escaped = comparable(shown).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
  const pattern = escaped.replace(/^ ?…$/gm, '[^]*').replaceAll('…', '.*')
  return new RegExp(`^${pattern}$`).test(comparable(printed))
}

function shellFor({ command, file, content }) {
  if (file) return `mkdir -p '${dirname(file)}'; cat >'${file}' <<'END_OF_FILE'\n${content}END_OF_FILE`
  // The next command may be `echo $?`.
  return `${command}\nstatus=$?; echo '${END_OF_STEP}'; (exit $status)`
}

/** A scratch home with our three commands on PATH. `script` is what the model says. */
export async function openTerminal(t, script) {
  const box = await sandbox(t, { script })
  const bin = join(box.dir, 'bin')
  mkdirSync(bin)
  for (const tool of ['skill-writer', 'chain-loader', 'skillgendev']) symlinkSync(binOf(tool), join(bin, tool))
  const env = { ...box.env, PATH: `${bin}:${box.env.PATH}` }

  /** Takes the steps in a folder under home, and gives what each command printed. */
  async function run(steps, folder = '.') {
    const script = ['exec 2>&1', ...steps.map(shellFor)].join('\n')
    const { stdout } = await launch(['bash', '-c', script], { cwd: join(box.home, folder), env }).done
    return stdout.replaceAll(box.home, '/home/you').replaceAll(box.env.TMPDIR, '/tmp').split(`${END_OF_STEP}\n`)
  }

  /** The same, and fails at the first command that prints something other than its step shows. */
  async function follow(steps, folder) {
    const printed = await run(steps, folder)
    const commands = steps.filter((step) => step.command)
    assert.ok(commands.length > 0, 'the page has commands')
    for (const [index, { command, output }] of commands.entries()) {
      const message = `$ ${command}\n\nThe page shows:\n${output}\nThe terminal printed:\n${printed[index]}`
      assert.ok(matches(printed[index], output), message)
    }
  }

  return { ...box, run, follow }
}
