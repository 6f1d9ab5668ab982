export type {
  AgentDefinition,
  AgentDescriptor,
  AgentEvent,
  AgentInvocation,
  AgentOptions,
  AgentOutcome,
  AgentPause,
  AgentRequest,
  AgentResponse,
  AgentResult,
  AgentUsage,
  MockedServer,
  Prompt,
  Purpose,
  ToolAction,
} from './agent.ts'
export type { ChainContent, ChainDone, ChainFinding, ChainRefusal, ChainVariables } from './chain.ts'
export { type Config, defineConfig, type UserConfig } from './config.ts'
export type {
  Criterion,
  Grading,
  PersonaAnswer,
  PersonaQuestion,
  Reporting,
  SuiteReporting,
  TranscriptEntry,
} from './eval.ts'
export type { CommandResult, DoctorCheck, PrivateHistory, Worktree } from './inventory.ts'
export type { Next } from './next-schema.ts'
export type { ImportSearch } from './page.ts'
export type { FormReading, Page, Route } from './page-schema.ts'
export { definePlugin, type HookContext, type Hooks, type Plugin, type Secrets } from './plugin.ts'
export type { ModelEndpoint, ProcessPurpose, ProcessRequest, SandboxRequest } from './process.ts'
export type { Chain, FormSearch, RouteSearch, Skill } from './public-payloads.ts'
export type { EvalResults } from './results-schema.ts'
export type { Finding, SkillFields, Target } from './skill.ts'
export type { SuiteResults } from './suite-schema.ts'
