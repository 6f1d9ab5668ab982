// What `trigger` and `improve` keep in a run's folder, beside the plan and the copy of the skill.

import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { hashOf } from '../runs/content.ts'
import { proposalFormat, type Trial, type TriggerPlan, trialFormat } from './trigger-schema.ts'

/** A trial is kept by what it tested, so that none is paid for twice. */
export const trialIdOf = (description: string, query: string, number: number) =>
  `${hashOf(description, query).slice(0, 16)}-${number}`

export const readTrial = (dir: string, id: string) => readRecord(join(dir, 'runs', `${id}.json`), trialFormat)

export function writeTrial(dir: string, id: string, trial: Trial): void {
  mkdirSync(join(dir, 'runs'), { recursive: true })
  writeRecord(join(dir, 'runs', `${id}.json`), trial)
}

/** Every stored trial, by its id. */
export function readTrials(dir: string): Map<string, Trial> {
  const names = existsSync(join(dir, 'runs')) ? readdirSync(join(dir, 'runs')) : []
  const ids = names.filter((name) => /^\w{16}-\d+\.json$/.test(name)).map((name) => basename(name, '.json'))
  return new Map(ids.map((id) => [id, readTrial(dir, id) as Trial]))
}

export const proposalFileOf = (dir: string, round: number) => join(dir, `round-${round}.json`)

export const readProposals = (dir: string, { rounds }: TriggerPlan) =>
  Array.from({ length: rounds }, (_, at) => readRecord(proposalFileOf(dir, at + 1), proposalFormat) ?? []).flat()

export const choiceFileOf = (dir: string) => join(dir, 'choice.json')
