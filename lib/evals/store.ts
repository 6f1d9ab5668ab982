import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { RunRecord, TranscriptEntry } from '../../hooks/eval.ts'
import type { Arm } from '../../hooks/results-schema.ts'
import { UserError } from '../core/errors.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { didYouMean } from '../core/text/suggest.ts'
import {
  answersFormat,
  gradeFormat,
  type Job,
  type Plan,
  planFormat,
  runFormat,
  type StoredAnswers,
  type StoredGrade,
  type StoredRun,
  transcriptFormat,
} from './plan-schema.ts'
import { hashOf } from './skill-copy.ts'

export const PLAN_FILE = 'plan.json'

export const readPlan = (dir: string) => readRecord(join(dir, PLAN_FILE), planFormat)
export const writePlan = (dir: string, plan: Plan) => writeRecord(join(dir, PLAN_FILE), plan)

export const readAnswers = (dir: string) => readRecord(join(dir, 'answers.json'), answersFormat)?.answers ?? []
export const writeAnswers = (dir: string, answers: StoredAnswers['answers']) =>
  writeRecord(join(dir, 'answers.json'), { format_version: 1, answers })

/** The copy of the skill that an arm runs with, so that an edit cannot change an eval midway. */
export const skillCopyOf = (dir: string, arm: Arm) => join(dir, 'skills', arm)

/** The copy of an input file or folder, for the same reason. */
export const inputCopyOf = (dir: string, from: string) => join(dir, 'inputs', hashOf(from).slice(0, 12))

/** The ids of the evals under `runsDir`, oldest first. */
const runIdsIn = (runsDir: string) =>
  (existsSync(runsDir) ? readdirSync(runsDir) : []).filter((id) => existsSync(join(runsDir, id, PLAN_FILE))).sort()

/** The folder of the run with that id or, with none, of the latest. */
export function findEarlier(name: string, runsDir: string, wanted: string | undefined): string {
  const ids = runIdsIn(runsDir)
  const id = wanted ?? ids.at(-1)
  if (id !== undefined && ids.includes(id)) return join(runsDir, id)
  throw new UserError(
    'eval.missing',
    `There is no ${wanted ? `run ${wanted}` : 'earlier run'} of "${name}" in ${runsDir}`,
    {
      hint:
        ids.length > 0
          ? didYouMean(wanted ?? '', ids.slice(-5))
          : 'Start one first, without the flag that continues one.',
    },
  )
}

/** A skill's name, if it can be a folder's. */
export const folderNameOf = ({ name, skill }: { name: string; skill: { dir: string } }) =>
  /^[^./][^/]*$/.test(name) ? name : basename(skill.dir)

/** Where one run's results are kept. Each is written whole or not at all, as soon as it is known. */
export function jobStore(runDir: string, job: Job) {
  const dir = join(runDir, 'jobs', job.id)
  const write = (name: string, record: { format_version: 1 }) => {
    mkdirSync(dir, { recursive: true })
    writeRecord(join(dir, name), record)
  }
  const readRun = () => readRecord(join(dir, 'run.json'), runFormat)
  const filesDir = join(dir, 'files')
  return {
    dir,
    filesDir,
    logFile: join(dir, 'history.jsonl'),
    readRun,
    readGrade: () => readRecord(join(dir, 'grade.json'), gradeFormat),
    /** Leaves out a grade from before the latest regrade. */
    readCurrentGrade({ grading }: Plan): StoredGrade | undefined {
      const grade = this.readGrade()
      return grade?.grading === grading ? grade : undefined
    },
    readRecord: (): RunRecord => ({
      transcript: readRecord(join(dir, 'transcript.json'), transcriptFormat)?.entries ?? [],
      files: readRun()?.files ?? [],
      filesDir,
    }),
    writeRun(run: StoredRun, entries: TranscriptEntry[]): void {
      const transcript = { format_version: 1 as const, entries }
      write('transcript.json', transcript)
      // Last, since it is what marks the run as done.
      write('run.json', run)
    },
    writeGrade: (grade: StoredGrade) => write('grade.json', grade),
  }
}
