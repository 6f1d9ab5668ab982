import type { Route } from './page-schema.ts'

/** A web app's files, without those that git ignores, dependencies, builds and `.env` files. */
export interface AppFiles {
  root: string
  /** Relative to the root, with forward slashes, in order. */
  files: string[]
  /** The text of one of them; `undefined` for any other file, and for one that is huge or not text. */
  read(file: string): string | undefined
}

export interface RouteSearch extends AppFiles {
  report(route: Route): void
}

export interface FormSearch extends AppFiles {
  route: Route
  /** The developer's choice, where a page has several forms. */
  form?: string
}
