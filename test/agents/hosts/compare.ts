// Holds what `catalog --host` and `validate --target` say against what a real CLI sends to the model.

import assert from 'node:assert/strict'
import { basename, dirname, join } from 'node:path'
import { realPath } from '../../../lib/core/files/paths.ts'
import { CLIS } from './clis.ts'

/** A host may cut an emoji in half, where we cut before it. */
const tidy = (text) =>
  text
    .replace(/\ufffd…$/, '…')
    .replace(/\s+/g, ' ')
    .trim()

const lineOf = ({ name, text }) => (tidy(text) ? `- ${tidy(name)}: ${tidy(text)}` : `- ${tidy(name)}`)

/** The items of `list` that `other` does not have as often. */
function surplus(list, other) {
  const left = [...other]
  return list.filter((item) => !left.includes(item) || left.splice(left.indexOf(item), 1).length === 0)
}

const differences = (seen, predicted) => [
  ...surplus(seen, predicted).map((item) => `only the model saw ${item}`),
  ...surplus(predicted, seen).map((item) => `only the catalog has ${item}`),
]

/** Where the catalog says that the host takes any one of several copies, each of those stands for the first. */
function settleLotteries(entries, skills) {
  const lotteries = skills.filter(({ reasons }) => reasons.some((reason) => reason.endsWith('at random')))
  return entries.map((entry) => {
    const skill = lotteries.find(({ shadows }) => shadows.some(({ path }) => path === entry.path))
    return skill ? { name: entry.name, text: skill.description, path: skill.path } : entry
  })
}

function compareWithModel(request, cli, { skills, prompt }) {
  const seen = settleLotteries(cli.entries(request), skills)
  const listed = skills.filter(({ listed }) => listed !== 'hidden' && listed !== 'over-budget')
  const lines = prompt.split('\n')
  const paths = seen.flatMap(({ path }) => path ?? [])
  const isMislabelled = ({ listed: label }, at) =>
    label === 'name-only' ? lines[at] !== `- ${listed[at].name}` : label === 'cut' && !lines[at].endsWith('…')
  return [
    ...differences(seen.map(lineOf), lines),
    ...(paths.length > 0
      ? differences(
          paths.map(realPath),
          listed.map(({ path }) => realPath(path)),
        )
      : []),
    ...listed.filter(isMislabelled).map(({ name, listed: label }) => `${name} is not ${label} in the prompt`),
  ]
}

/** The states that `validate`, which looks at one skill alone, may give a skill that the catalog lists so. */
function statesFor({ broken, listed, reasons }, { needed, budget, reserved }) {
  if (broken) return ['dropped']
  if (listed === 'hidden') return ['hidden']
  const isCrowded = budget !== null && needed > budget - reserved
  if (isCrowded && (listed === 'name-only' || listed === 'over-budget')) return ['whole', 'cut', 'misread', 'name-only']
  return listed !== 'name-only' && reasons.some((reason) => reason.startsWith('misread')) ? ['misread'] : [listed]
}

/** The two commands may come to one skill by different links. */
const identityOf = (path) => join(realPath(dirname(path)), basename(path))

function compareWithValidate({ skills, size }, results) {
  const known = new Map(skills.map((skill) => [identityOf(skill.path), skill]))
  const shadowed = new Set(skills.flatMap(({ shadows }) => shadows.map(({ path }) => path)))
  return results.flatMap(({ path, findings, hosts: [{ state, installed }] }) => {
    const skill = known.get(identityOf(path))
    const isUnseen = state === 'dropped' || !installed
    const agrees = skill ? installed && statesFor(skill, size).includes(state) : shadowed.has(path) !== isUnseen
    const isSilent = state === 'dropped' && !findings.some(({ severity }) => severity === 'error')
    return [
      ...(agrees ? [] : [`validate says ${state}, and catalog ${skill?.listed ?? 'nothing'}, of ${path}`]),
      ...(isSilent ? [`validate has no error for ${path}, which is dropped`] : []),
    ]
  })
}

/** `validate` must say the same of a skill that it finds by itself, and fail if the host drops one. */
async function compareWithSearch(box, host, named, options) {
  const { code, json } = await box.json(['validate', '--target', host, box.repo, box.home], options)
  const states = new Map(named.map(({ path, hosts }) => [identityOf(path), hosts[0].state]))
  const found = json.results.filter(({ path }) => states.has(identityOf(path)))
  assert.ok(found.length > named.length / 2, 'the search finds the skills')
  if (found.some(({ hosts }) => hosts[0].state === 'dropped')) assert.equal(code, 1)
  return found
    .filter(({ path, hosts }) => hosts[0].state !== states.get(identityOf(path)))
    .map(({ path }) => `validate says otherwise of ${path} when it searches for it`)
}

/** Runs the CLI once in `cwd`. `files` are the paths of the skills' files that were laid out for it. */
export async function compare(box, agent, files, options) {
  const cli = CLIS[agent]
  const { code, stderr } = await box.shell(cli.command, { ...options, input: 'Hello.' })
  assert.equal(code, 0, stderr)
  const request = box.model.requests.at(-1).text
  const catalog = (await box.json(['catalog', '--host', cli.host], options)).json
  const validated = await box.json(['validate', '--target', cli.host, ...files], options)
  const { results, errors } = validated.json
  assert.equal(validated.code, errors > 0 ? 1 : 0)
  assert.equal(results.length, files.length)
  const disagreements = [
    ...compareWithModel(request, cli, catalog),
    ...compareWithValidate(catalog, results),
    ...(await compareWithSearch(box, cli.host, results, options)),
  ]
  return {
    disagreements: disagreements.map((line) => line.replaceAll(box.dir, '')),
    seen: cli.entries(request),
    catalog,
  }
}
