// What an eval keeps in its folder, beside the plan and the copies.

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { RunRecord, TranscriptEntry } from '../../hooks/eval.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import {
  type Answer,
  answersFormat,
  gradeFormat,
  runFormat,
  type StoredGrade,
  type StoredRun,
  transcriptFormat,
} from './plan-schema.ts'

export const readAnswers = (dir: string) => readRecord(join(dir, 'answers.json'), answersFormat)?.answers ?? []

export const writeAnswers = (dir: string, answers: Answer[]) =>
  writeRecord(join(dir, 'answers.json'), { format_version: 1, answers })

export const runStore = (evalDir: string, id: string) => runStoreAt(join(evalDir, 'jobs', id))

/** The files of one run. Each record is written whole or not at all, and `run.json` marks the run as done. */
export function runStoreAt(dir: string) {
  const filesDir = join(dir, 'files')
  function write<Stored extends { format_version: 1 }>(name: string, record: Stored): void {
    mkdirSync(dir, { recursive: true })
    writeRecord(join(dir, name), record)
  }
  const readRun = () => readRecord(join(dir, 'run.json'), runFormat)
  const readGrade = () => readRecord(join(dir, 'grade.json'), gradeFormat)
  return {
    dir,
    filesDir,
    logFile: join(dir, 'history.jsonl'),
    readRun,
    readGrade,
    /** Leaves out a grade from before the latest regrade. */
    readCurrentGrade({ grading }: { grading: number }): StoredGrade | undefined {
      const grade = readGrade()
      return grade?.grading === grading ? grade : undefined
    },
    readRecord: (): RunRecord => ({
      transcript: readRecord(join(dir, 'transcript.json'), transcriptFormat)?.entries ?? [],
      files: readRun()?.files ?? [],
      filesDir,
    }),
    writeTranscript: (entries: TranscriptEntry[]) => write('transcript.json', { format_version: 1, entries }),
    writeRun: (run: StoredRun) => write('run.json', run),
    writeGrade: (grade: StoredGrade) => write('grade.json', grade),
  }
}
