/** The interfaces that the files in agents/, protocols/ and scenarios/ implement. */
import type { Driver } from './driver.ts';

/** A definition together with the name of its file. */
export type Named<Definition> = Definition & { name: string };
/** Values of `--option` or `--env`. A key given without a value is `true`. */
export type Options = Record<string, string | number | boolean | undefined>;

// Protocols

export interface ModelRequest<Body = unknown> {
  method: string;
  /** The URL without its query. */
  path: string;
  body: Body;
}

export interface ResponseWriter {
  sendJson(body: unknown, status?: number, headers?: Record<string, string | number>): void;
  /** Sends one server-sent event. `data` is serialized as JSON unless it is a string. */
  sendEvent(data: unknown, eventName?: string): void;
}

/** One piece of user text, or one tool result. */
export interface HistoryItem {
  userText?: string;
  isToolResult?: boolean;
}

export interface Conversation {
  /** Oldest first, without the model's own messages. */
  history: HistoryItem[];
  toolNames: string[];
}

export interface ToolCall {
  name: string;
  namespace?: string;
  input: unknown;
}

export type Chunk = { type: 'thinking' | 'text'; text: string } | ({ type: 'call'; id: string } & ToolCall);
/** 529 means overloaded. */
export type ErrorStatus = 400 | 401 | 429 | 500 | 529;

export interface Protocol<Body = unknown> {
  /** Returns undefined if `request` is not a model call. */
  parseRequest(request: ModelRequest<Body>): Conversation | undefined;
  /** `chunks` are already paced. A tool call comes last, at most once. The mock server ends the response. */
  sendReply(writer: ResponseWriter, chunks: AsyncIterable<Chunk>, request: ModelRequest<Body>): Promise<void>;
  sendError(writer: ResponseWriter, status: ErrorStatus): void;
  /** Answers as the provider does when a plan's usage limit is reached. `resetsAt` is in Unix seconds. */
  sendUsageLimit(writer: ResponseWriter, resetsAt: number): void;
  /** JSON bodies of the other endpoints, by path suffix. Any other path gets status 404. */
  staticResponses?: Record<string, unknown>;
}

// Agents

export interface LaunchContext {
  /** The mock server's origin. */
  url: string;
  home: string;
  cwd: string;
  installDirectory: string;
  options: Options;
}

export interface LaunchConfig {
  env?: Options;
  /** By path relative to HOME. Objects are written as JSON. */
  files?: Record<string, string | object>;
  args?: string[];
  /** Replaces the package's executable. */
  command?: string[];
}

export interface Question {
  header: string;
  question: string;
  options: { label: string; description: string }[];
  multiSelect?: boolean;
}

export interface FileEdit {
  /** As written in the prompt. */
  file: string;
  /** Absolute. */
  path: string;
  /** Null for a new file. */
  oldContent: string | null;
  addedContent: string;
}

export interface ActionContext<Body = unknown> {
  cwd: string;
  toolNames: string[];
  request: ModelRequest<Body>;
}

export type ActionStep = ToolCall | { text: string };
/** An array takes one model request per tool call. Undefined means that the agent has no such tool. */
export type ActionResult = ActionStep | ActionStep[] | undefined;
export type Action<Input, Body = unknown> = (input: Input, context: ActionContext<Body>) => ActionResult;

/** A pattern for the screen text, or a predicate. It should match the part that the agent paints last. */
export type ScreenMatcher = RegExp | ((text: string, frame: { title: string }) => boolean);
export type MatcherName = 'idle' | 'working' | 'trust' | 'login' | 'run' | 'edit' | 'ask' | 'plan';
/** One key or a sequence: names such as `enter` and `ctrl-o`, or raw bytes. */
export type Keys = string | string[];
export type KeyBinding =
  'approve' | 'deny' | 'interrupt' | 'trust' | 'transcript' | 'planMode' | 'answer' | 'answerTwo';

/** `Body` is the request body of the agent's protocol. */
export interface Agent<Body = unknown> {
  package: string;
  version: string;
  /** A file name in protocols/. */
  protocol: string;
  /** The name in node_modules/.bin, if it differs from the agent's. */
  bin?: string;
  /** Replaces the package's install scripts, which are disabled. It must not start the agent. */
  completeInstall?(installDirectory: string): void;
  /** Replaces npm: installs the agent if it is missing, and returns its directory. */
  installWithoutNpm?(cacheDirectory: string): string;
  buildLaunchConfig(context: LaunchContext): LaunchConfig;

  /** Translates the standard prompt keywords into the agent's tool calls. */
  actions?: {
    run?: Action<{ command: string }, Body>;
    edit?: Action<FileEdit, Body>;
    ask?: Action<{ questions: [Question, ...Question[]] }, Body>;
    plan?: Action<{ plan: string }, Body>;
  };
  /** Additional prompt keywords. Each receives the text that follows it. */
  customActions?: Record<string, Action<string, Body>>;
  /** Returns '' for context that the agent injected. By default, `<tag>...</tag>` blocks are removed. */
  extractPrompt?(userText: string): string;
  /** Answers a request outside the turn, such as one for a title. By default, that is any request without tools. */
  getAuxiliaryReply?(conversation: Conversation, request: ModelRequest<Body>): string | undefined;

  // The remaining fields are used only by `lab record`.
  screenMatchers: Partial<Record<MatcherName, ScreenMatcher>>;
  keys?: Partial<Record<KeyBinding, Keys>>;
  /** The recording header's `agent`, if it differs from the agent's name. */
  manifest?: string;
  /** Makes `typeText` send one write instead of three characters at a time. */
  typesInOneWrite?: boolean;
  /** These override the files of the same name in scenarios/. */
  scenarios?: Record<string, Scenario>;
}

// Scenarios

export type StateLabel = 'idle' | 'working' | 'blocked' | 'any';

export interface Scenario {
  /** Restricts the scenario to these agents. */
  agents?: string[];
  options?: Options;
  env?: Options;
  args?: string[];
  run(driver: Driver): Promise<void>;
}

/** One line of the `--log` file, which also has `at`, in epoch milliseconds. */
export interface MockEvent {
  type: 'request' | 'call' | 'done' | 'failed' | 'aborted' | 'auxiliary' | 'other' | 'error';
  [field: string]: unknown;
}

/** An asciicast v2 event: output, input, resize or marker. */
export type CastEvent = [seconds: number, code: 'o' | 'i' | 'r' | 'm', data: string];
