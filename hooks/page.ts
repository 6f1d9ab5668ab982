import type { Route } from './page-schema.ts'

/** A web app's files, without those that git ignores, dependencies, builds and `.env` files. */
export interface AppFiles {
  root: string
  /** Relative to the root, with forward slashes, in order. */
  files: string[]
  /** The text of one of them; `undefined` for any other file, and for one that is huge or not text. */
  read(file: string): string | undefined
  /** Whether it is one of `files`. */
  has(file: string): boolean
  /**
   * Tells the user of something that could not be read. With a `path`, it is shown for the pages that use that file, or
   * a file in that folder. With none, it is shown once for the whole app.
   */
  reportProblem(problem: string, path?: string): void
  /** What has been reported so far about a file, and about the folders that hold it. */
  problemsWith(file: string): string[]
}

export interface RouteSearch extends AppFiles {
  report(route: Route): void
}

export interface FormSearch extends AppFiles {
  route: Route
  /** The developer's choice, where a page has several forms. */
  form?: string
}

export interface ImportSearch extends AppFiles {
  file: string
  /** Names one of `files` that `file` leads to, so that a model which analyses the page sees it too. */
  report(file: string): void
}
