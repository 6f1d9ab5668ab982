// The table of `validate --target all`: a row for each skill, and a column for each host.

import { basename, dirname } from 'node:path'
import { groupBy } from '../../core/lookups.ts'
import { columns, excerpt, printable } from '../../core/text/text.ts'
import { oneLine } from '../hosts/reading.ts'
import type { SkillResult, Verdict } from '../output-schema.ts'
import { skillFileAmong } from '../skill-file.ts'
import { shortPath } from './findings-text.ts'

const WORDS: Record<Verdict['state'], string> = {
  whole: 'loads',
  cut: 'cut',
  'name-only': 'name only',
  misread: 'MISREAD',
  hidden: 'hidden',
  dropped: 'DROPPED',
}

const cellOf = ({ state, installed }: Verdict) => WORDS[state] + (installed ? '' : '*')

/** One line for each reason, with the hosts that have it. */
function reasonsOf({ hosts }: SkillResult): string[] {
  const explained = hosts.filter(({ reason }) => reason !== null)
  return [...groupBy(explained, ({ reason }) => reason ?? '')].map(
    ([reason, group]) => `  ! ${group.map(({ host }) => host).join(', ')}: ${oneLine(reason)}`,
  )
}

/** A result has its folder's path where that could not be read. */
const folderOf = (path: string) => (skillFileAmong([basename(path)]) ? dirname(path) : path)

export function renderHostsTable(results: SkillResult[], cwd: string): string {
  const judged = results.filter(({ hosts }) => hosts.length > 0)
  const folders = groupBy(judged, ({ path }) => basename(folderOf(path)))
  const labelOf = ({ path }: SkillResult) => {
    const folder = basename(folderOf(path))
    return oneLine(folders.get(folder)?.length === 1 ? excerpt(folder, 64) : shortPath(folderOf(path), cwd))
  }
  const heading = ['SKILL', ...(judged[0]?.hosts ?? []).map(({ host }) => host)]
  const [top, ...rows] = columns([
    heading,
    ...judged.map((result) => [labelOf(result), ...result.hosts.map(cellOf)]),
  ]).split('\n')
  const lines = [top, ...judged.flatMap((result, at) => [rows[at], ...reasonsOf(result)])]
  if (judged.some(({ hosts }) => hosts.some(({ installed }) => !installed)))
    lines.push('* Once it is installed there: the host does not read the folder that the skill is in now.')
  return printable(`${lines.join('\n')}\n`)
}
