// How to start each CLI, and how to read the catalog out of the request that it sends to the model.

const XML = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }
const unescaped = (text) => text.replace(/&(amp|lt|gt|quot|apos);/g, (_, name) => XML[name])

const between = (text, start, end) => text.split(start)[1].split(end)[0]

const xmlEntries = (text) =>
  [
    ...between(text, '<available_skills>\n', '</available_skills>').matchAll(
      /<name>(.*?)<\/name>\s*<description>(.*?)<\/description>\s*<location>(.*?)<\/location>/gs,
    ),
  ].map(([, name, text, location]) => ({ name, text, location }))

/** An entry may have its frontmatter's name in brackets after its folder's. Its own skills come last. */
function claudeEntries(request) {
  const listing = between(request, 'for use with the Skill tool:\n', '\n- dataviz: ')
  return listing
    .split('\n- ')
    .slice(1)
    .map((entry) => {
      const [, name, text = ''] = /^(.*?)(?: \([^ ()]+\))?(?:: (.*))?$/s.exec(entry)
      return { name, text }
    })
}

function codexEntries(request) {
  const listing = between(request, '<skills_instructions>', '</skills_instructions>')
  const roots = Object.fromEntries([...listing.matchAll(/^- `(r\d+)` = `(.*)`$/gm)].map(([, ...pair]) => pair))
  return [...listing.matchAll(/^- (.*?): (.*?) ?\(file: (.*)\)$/gm)]
    .map(([, name, text, file]) => ({ name, text, path: file.replace(/^r\d+/, (alias) => roots[alias]) }))
    .filter(({ path }) => !path.includes('/skills/.system/'))
}

/** Copilot CLI does not say where a skill that it only names comes from. */
const COPILOTS_OWN = ['customize-cloud-agent', 'github-pr-media']

function copilotEntries(request) {
  const named =
    /^Additional skills available \(invoke by name\): (.*?)(?:\.\.\. and \d+ more)?$/m.exec(request)?.[1].split(', ') ??
    []
  return [
    ...xmlEntries(request).map(({ name, text }) => ({ name, text: unescaped(text) })),
    ...named.map((name) => ({ name, text: '' })),
  ].filter(({ name }) => !COPILOTS_OWN.includes(name))
}

const entriesWithPaths = (isOwn) => (request) =>
  xmlEntries(request)
    .filter(({ location }) => !isOwn(location))
    .map(({ name, text, location }) => ({ name, text, path: unescaped(location) }))

/** `entries` leaves out the skills that come with the CLI. `folders` are those that its manual names. */
export const CLIS = {
  claude: { host: 'claude-code', command: 'claude -p', entries: claudeEntries, folders: ['.claude/skills'] },
  codex: {
    host: 'codex',
    command: 'codex exec --json -',
    entries: codexEntries,
    folders: ['.agents/skills', '.codex/skills'],
  },
  gemini: {
    host: 'gemini',
    command: 'GEMINI_CLI_TRUST_WORKSPACE=true gemini -o stream-json',
    entries: entriesWithPaths((location) => location.includes('/@google/gemini-cli/')),
    folders: ['.agents/skills', '.gemini/skills'],
  },
  opencode: {
    host: 'opencode',
    command: 'opencode run --format json --title Test',
    entries: entriesWithPaths((location) => location.includes('built-in')),
    folders: ['.agents/skills', '.opencode/skills', '.claude/skills'],
  },
  copilot: {
    host: 'copilot',
    command: 'copilot --output-format json',
    entries: copilotEntries,
    folders: ['.agents/skills', '.github/skills', '.claude/skills', '.copilot/skills'],
  },
}
