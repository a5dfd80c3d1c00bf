/** The result of `GET /state` on pi. */
export interface PiState {
  workflow: PiWorkflow | null;
  todos: PiTodo[];
  goal: PiGoal | null;
  plan: PiPlan;
  /** `null` without the teammate extension. */
  teammates: PiTeammate[] | null;
  swarm: PiSwarm | null;
  approvalMode: PiApprovalMode;
  sessionId: string;
}

/** pi starts with `bypassPermissions`. */
export type PiApprovalMode = "default" | "acceptEdits" | "plan" | "dontAsk" | "bypassPermissions";

export type PiTodoStatus = "pending" | "in_progress" | "completed" | "blocked";

export interface PiTodo {
  id: string;
  subject: string;
  description?: string;
  summary?: string;
  context?: string;
  goalId?: string;
  status: PiTodoStatus;
  /** The ids of the todos that must be completed first. */
  blockedBy: string[];
  skills: PiSkill[];
  createdBy: PiMember;
  assignee: PiMember;
  createdAt: number;
  updatedAt: number;
}

export interface PiSkill {
  name: string;
  role: "primary" | "guard" | "support";
}

/** The main agent or one of its teammates. */
export interface PiMember {
  kind: "root" | "teammate";
  id: string;
  label: string;
}

export interface PiGoal {
  id: string;
  text: string;
  status: "active" | "paused" | "done";
  pauseReason?: "user" | "budget" | "gate" | "stalled";
  startedAt: number;
  updatedAt: number;
  iteration: number;
  tokenBudget?: number;
  tokensUsed: number;
  timeUsedSeconds: number;
  baselineTokens: number;
  acceptance?: string[];
}

export interface PiPlan {
  mode: "act" | "plan";
  isPlanMode: boolean;
  hasPlan: boolean;
  text: string;
  handoffStatus: "none" | "todo-required" | "ready";
}

export interface PiTeammate {
  agent: string;
  name?: string;
  correlationId: string;
  parentCorrelationId?: string;
  status: "running" | "sleeping";
  phase?: string;
  /** An ISO 8601 time. In `teammate.started` it is a number. */
  startedAt: string;
  /** Changes on every read. */
  durationMs: number;
  /** Changes on every read. */
  idleMs: number;
  inboxSize: number;
  hasStdin: boolean;
  depth: number;
  treePrefix: string;
  toolCount?: number;
  tokens?: number;
}

export type PiRunStatus =
  | "running"
  | "paused"
  | "blocked"
  | "waiting_user"
  | "retrying"
  | "sealed"
  | "failed"
  | "cancelled"
  | "ready"
  | "completed"
  | "pending"
  | "unknown";

export interface PiWorkflow {
  sessionId: string;
  sessionLabel: string;
  status: PiRunStatus;
  lifecycle: "legacy" | "executing" | "blocked" | "runnable" | "idle" | "archived";
  glyph: string;
  runs: PiRun[];
  activeRun?: PiRun;
  todos: PiWorkflowTodo[];
  chain: { completed: number; running: number; pending: number; total: number };
  gates?: { passed: number; total: number };
  decisionPending: boolean;
  nextAction?: string;
}

export interface PiRun {
  id: string;
  command: string;
  status: PiRunStatus;
  glyph: string;
  artifactsCount: number;
  sequence?: number;
  verdict?: string;
  attempt?: number;
}

export interface PiWorkflowTodo {
  id: string;
  subject: string;
  status: string;
  glyph: string;
  blockedBy: string[];
}

export interface PiSwarm {
  source: "team-swarm-json";
  teamDir: string;
  runDir: string;
  outputsDir: string;
  sessionId: string;
  objective: string;
  status: "active" | "paused" | "converging" | "completed" | "failed" | "unknown";
  iteration: number;
  maxIterations: number;
  antsPerIteration: number;
  activeWorkers: string[];
  completedIterations: number[];
  nodes: string[];
  edges: { source: string; target: string; pheromone: number }[];
  metrics: { iteration: number; bestScore?: number; meanScore?: number; entropy?: number }[];
  best?: { antId: string; iteration: number; score: number; path: string[]; evidence: unknown };
  /** An ISO 8601 time. */
  updatedAt: string;
}
