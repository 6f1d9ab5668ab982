// A real Redis on loopback, and real workers, each with a home, a temporary folder and a config of its own.
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { Redis } from 'ioredis'
import { evalBox, SIGNED_BY_REGEX, STAND_IN, scenario } from './evals.ts'
import { checkedJson, GRANT, launch, SKILL_WRITER, until, writeFiles } from './sandbox.ts'

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return port
}

/** A program whose output so far is in `said()`. It is killed when the test ends. */
function startProgram(cleanups, words, options) {
  const { child, done } = launch(words, options)
  let said = ''
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      said += text
    })
  function stop(signal = 'SIGTERM') {
    child.kill(signal)
    return done
  }
  cleanups.push(() => stop('SIGKILL'))
  return { child, done, stop, said: () => said }
}

async function startRedis(cleanups, dir, { persists, password }) {
  mkdirSync(dir)
  const settings = ['--bind', '127.0.0.1', '--dir', dir, '--save', '', '--appendonly', persists ? 'yes' : 'no']
  if (password) settings.push('--requirepass', password)
  let port = 0
  let server = null
  async function start() {
    server = startProgram(cleanups, ['redis-server', '--port', String(port), ...settings], {
      env: { PATH: process.env.PATH },
    })
    await until(() => /Ready to accept|Address already in use/.test(server.said()), 'Redis to start')
    return server.said().includes('Ready to accept')
  }
  // Another test may take a free port first.
  do port = await freePort()
  while (!(await start()))

  async function use(work) {
    const client = new Redis({ host: '127.0.0.1', port, password })
    return work(client).finally(() => client.disconnect())
  }
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    start,
    stop: (signal) => server.stop(signal),
    use,
    /** Waits until `condition` holds of what is in Redis. */
    until: (condition, what) =>
      use(async (client) => {
        let holds = false
        const look = setInterval(
          () =>
            condition(client).then(
              (found) => (holds ||= found),
              () => {},
            ),
          20,
        )
        await until(() => holds, what).finally(() => clearInterval(look))
      }),
  }
}

/** Scenarios named s1, s2 and so on, each of whose prompts names it. A check grades them. */
export const numberedScenarios = (count, criteria = SIGNED_BY_REGEX) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `s${at + 1}.md`,
      scenario(criteria, { prompt: `Write note s${at + 1}.`, name: `s${at + 1}` }),
    ]),
  )

/** A promise that a scripted model can wait on, until `open` is called. */
export function gate() {
  let open = null
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return Object.assign(opened, { open })
}

/** An eval's sandbox with a Redis. The command itself has no way to the model, so every request is a worker's. */
export async function queueBox(t, { redis: redisOptions = {}, ...options } = {}) {
  // Before the sandbox's own, which deletes the folders that these processes write to.
  const cleanups = []
  t.after(() => Promise.all(cleanups.map((cleanup) => cleanup())))
  const box = await evalBox(t, { scenarios: numberedScenarios(1), ...options })
  const redis = await startRedis(cleanups, join(box.dir, 'redis'), redisOptions)
  const workerEnv = { ...box.env }
  box.env.ANTHROPIC_BASE_URL = 'no-model-for-the-command'

  async function startWorker(
    name,
    { machine = name, args = [], config = {}, env = {}, program = [process.execPath, SKILL_WRITER] } = {},
  ) {
    const dir = join(box.dir, 'machines', machine)
    const [home, tmp] = [join(dir, 'home'), join(dir, 'tmp')]
    writeFiles(home, { 'config.json': JSON.stringify({ plugins: options.realCli ? [] : [STAND_IN], ...config }) })
    mkdirSync(tmp, { recursive: true })
    const words = ['worker', '--json', '--config', 'config.json', '--queue', redis.url, '--name', name, ...args]
    const ownEnv = { ...workerEnv, ...box.model.env(home), PATH: workerEnv.PATH, TMPDIR: tmp, ...env }
    const worker = startProgram(cleanups, [...program, ...words], { cwd: home, env: ownEnv })
    await until(() => worker.said().includes('takes up to') || worker.child.exitCode !== null, `${name} to start`)
    const scopes = join(home, 'local/tmp/claude/skill-writer')
    const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder).filter((one) => !one.startsWith('.')) : [])
    const own = join(scopes, '.workers', hostname())
    return {
      ...worker,
      home,
      workspaces: () => namesIn(scopes),
      /** Its copies of repositories, of their histories and of jobs. */
      copies: () =>
        namesIn(own)
          .filter((one) => !one.endsWith('.lock'))
          .flatMap((one) => namesIn(join(own, one))),
      leftovers: () => [tmp, scopes, own].flatMap(namesIn),
    }
  }

  return Object.assign(box, {
    redis,
    startWorker,
    onQueue: (args = [], more) => box.evaluate(['--queue', redis.url, ...args], more),
    /** The same in a process of its own. */
    startEval(args = []) {
      const words = ['eval', `${box.dir}/notes`, '--json', '--yes', ...GRANT, '--queue', redis.url, ...args]
      const command = startProgram(cleanups, [process.execPath, SKILL_WRITER, ...words], {
        cwd: box.repo,
        env: box.env,
      })
      return {
        ...command,
        result: () => command.done.then((end) => ({ ...end, json: checkedJson(end.stdout, 'skill-writer') })),
      }
    },
  })
}

export const runsOf = ({ scenarios }) => scenarios.flatMap(({ runs }) => runs)
