/** The scripted model's HTTP server. Wire formats are in protocols/, and tool names in agents/. */
import { createServer, type Server, type ServerResponse } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildReplies, type ReplyPart } from './replies.ts';
import type {
  Agent,
  Chunk,
  Conversation,
  HistoryItem,
  MockEvent,
  ModelRequest,
  Protocol,
  ResponseWriter,
} from './types.ts';

const ERROR_DELAY_MS = 800;

const removeTaggedContext = (text: string) => text.replace(/<([\w-]+)[^>]*>[\s\S]*?<\/\1>/g, '').trim();
const getDefaultAuxiliaryReply = ({ toolNames }: Conversation) => (toolNames.length === 0 ? 'Demo session' : undefined);

/** Returns the user's latest prompt, its index in `history` and the number of tool results after it. */
function findCurrentTurn(history: HistoryItem[], extractPrompt = removeTaggedContext) {
  let turn = { prompt: '', promptIndex: -1, toolResultCount: 0 };
  for (const [index, item] of history.entries()) {
    const prompt = item.userText && extractPrompt(item.userText);
    if (prompt) turn = { prompt, promptIndex: index, toolResultCount: 0 };
    else if (item.isToolResult) turn.toolResultCount += 1;
  }
  return turn;
}

let callCount = 0;

/** Yields text word by word, spread over each part's `seconds`. */
async function* streamChunks(parts: ReplyPart[], signal: AbortSignal): AsyncGenerator<Chunk> {
  for (const part of parts) {
    if (part.type === 'delay') await sleep(part.seconds * 1000, null, { signal });
    if (part.type === 'call') yield { type: 'call', id: `call_${Date.now()}_${++callCount}`, ...part.call };
    if (part.type !== 'text' && part.type !== 'thinking') continue;
    const words = part.text.match(/\s*\S+\s*/g) ?? [];
    for (const word of words) {
      await sleep((part.seconds * 1000) / words.length, null, { signal });
      yield { type: part.type, text: word };
    }
  }
}

function createResponseWriter(response: ServerResponse): ResponseWriter {
  return {
    sendJson(body, status = 200, headers = {}) {
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    },
    sendEvent(data, eventName) {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (eventName) response.write(`event: ${eventName}\n`);
      response.write(`data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
    },
  };
}

interface MockServerSettings {
  agent: Agent;
  protocol: Protocol;
  cwd: string;
  logEvent(event: MockEvent): void;
}

export function createMockServer({ agent, protocol, cwd, logEvent }: MockServerSettings): Server {
  const attemptCounts = new Map<string, number>();
  /** In Unix seconds, by request. */
  const resetTimes = new Map<string, number>();

  function sendStaticResponse(path: string, writer: ResponseWriter): void {
    logEvent({ type: 'other', path });
    const match = Object.entries(protocol.staticResponses ?? {}).find(([suffix]) => path.endsWith(suffix));
    if (match) writer.sendJson(match[1]);
    else writer.sendJson({ error: { message: 'not mocked' } }, 404);
  }

  async function handleRequest(request: ModelRequest, writer: ResponseWriter, signal: AbortSignal): Promise<void> {
    const conversation = protocol.parseRequest(request);
    if (!conversation) return sendStaticResponse(request.path, writer);

    const text = (agent.getAuxiliaryReply ?? getDefaultAuxiliaryReply)(conversation, request);
    if (text) {
      logEvent({ type: 'auxiliary', body: request.body });
      return protocol.sendReply(writer, streamChunks([{ type: 'text', text, seconds: 0 }], signal), request);
    }

    const { prompt, promptIndex, toolResultCount } = findCurrentTurn(conversation.history, agent.extractPrompt);
    const replies = buildReplies(prompt, agent, { cwd, toolNames: conversation.toolNames, request });
    const parts = replies[Math.min(toolResultCount, replies.length - 1)] ?? [];
    logEvent({ type: 'request', prompt, step: toolResultCount, body: request.body });

    const requestKey = `${promptIndex} ${toolResultCount} ${prompt}`;
    const attempt = (attemptCounts.get(requestKey) ?? 0) + 1;
    attemptCounts.set(requestKey, attempt);
    const failure = parts.find((part) => part.type === 'failure');
    if (failure && attempt <= failure.attemptCount) {
      await sleep(ERROR_DELAY_MS, null, { signal });
      protocol.sendError(writer, failure.status);
      return logEvent({ type: 'failed', attempt });
    }
    const limit = parts.find((part) => part.type === 'limit');
    const resetsAt = limit && resetTimes.getOrInsert(requestKey, Math.ceil(Date.now() / 1000 + limit.seconds));
    if (resetsAt && Date.now() < resetsAt * 1000) {
      await sleep(ERROR_DELAY_MS, null, { signal });
      protocol.sendUsageLimit(writer, resetsAt);
      return logEvent({ type: 'failed', attempt, resetsAt });
    }
    await protocol.sendReply(writer, streamChunks(parts, signal), request);
    const last = parts.at(-1);
    logEvent(last?.type === 'call' ? { type: 'call', action: last.action, name: last.call.name } : { type: 'done' });
  }

  return createServer(async (incoming, response) => {
    // Some agents hang when they reuse a keep-alive connection that the server closed during a long dialog.
    response.setHeader('connection', 'close');
    const controller = new AbortController();
    response.on('close', () => controller.abort());
    const { method = 'GET', url = '/' } = incoming;
    const request = { method, path: url.replace(/\?.*/, ''), body: await readJson(incoming).catch(() => ({})) };
    try {
      await handleRequest(request, createResponseWriter(response), controller.signal);
    } catch (error) {
      logEvent(controller.signal.aborted ? { type: 'aborted' } : { type: 'error', message: (error as Error).stack });
      if (!response.headersSent) response.statusCode = 500;
    }
    response.end();
  });
}
