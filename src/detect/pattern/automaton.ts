/** Thompson's construction, run as a lazily built DFA: one table lookup per character, and no backtracking. */
import { type CharSet, isWordCharacter } from './classes.ts';
import type { Assertion, SyntaxNode } from './syntax.ts';

/** An NFA instruction. One with neither `set` nor `assertion` is a split. Instruction 0 is the accepting state. */
interface Instruction {
  set?: CharSet;
  assertion?: Assertion;
  next: number[];
}

export interface Program {
  instructions: Instruction[];
  start: number;
}

type CharacterKind = 'edge' | 'newline' | 'word' | 'other';

interface DfaState {
  threads: number[];
  previousKind: CharacterKind;
  /** Whether a match ended just before the character that led to this state. */
  matched: boolean;
  transitions: Map<number, DfaState>;
}

const MAX_INSTRUCTIONS = 10_000;
const MAX_TRANSITIONS = 10_000;
const END_OF_TEXT = -1;
// A few patterns, such as `a.{500}b`, need a new DFA state for every character. Once the budget for building
// states is spent, the NFA is simulated instead.
const MAX_BUDGET = 3_000_000;
const BUDGET_PER_CHARACTER = 8;
/** Shared by uncached states. It stays empty, because the budget is not refilled during a match. */
const NO_TRANSITIONS = new Map<number, DfaState>();

const ASSERTION_PREDICATES: Record<Assertion, (before: CharacterKind, after: CharacterKind) => boolean> = {
  'text-start': (before) => before === 'edge',
  'text-end': (_, after) => after === 'edge',
  'line-start': (before) => before === 'edge' || before === 'newline',
  'line-end': (_, after) => after === 'edge' || after === 'newline',
  boundary: (before, after) => (before === 'word') !== (after === 'word'),
  'no-boundary': (before, after) => (before === 'word') === (after === 'word'),
  'word-start': (before, after) => before !== 'word' && after === 'word',
  'word-end': (before, after) => before === 'word' && after !== 'word',
};

function classifyCharacter(codePoint: number): CharacterKind {
  if (codePoint === END_OF_TEXT) return 'edge';
  if (codePoint === 10) return 'newline';
  return isWordCharacter(codePoint) ? 'word' : 'other';
}

export function compileProgram(syntax: SyntaxNode): Program {
  const instructions: Instruction[] = [{ next: [] }];
  const addInstruction = (instruction: Instruction): number => {
    if (instructions.length >= MAX_INSTRUCTIONS)
      throw new Error('the pattern is too large once its repetitions are counted');
    return instructions.push(instruction) - 1;
  };
  const emitNode = (node: SyntaxNode, next: number): number => {
    if (node.type === 'character') return addInstruction({ set: node.set, next: [next] });
    if (node.type === 'assertion') return addInstruction({ assertion: node.assertion, next: [next] });
    if (node.type !== 'repeat') {
      if (node.type === 'choice') return addInstruction({ next: node.parts.map((option) => emitNode(option, next)) });
      return node.parts.reduceRight((successor, item) => emitNode(item, successor), next);
    }
    let entry = next;
    if (node.max === Infinity) {
      const targets = [next];
      entry = addInstruction({ next: targets });
      targets.push(emitNode(node.body, entry));
    } else {
      for (let count = node.min; count < node.max; count++)
        entry = addInstruction({ next: [next, emitNode(node.body, entry)] });
    }
    for (let count = 0; count < node.min; count++) entry = emitNode(node.body, entry);
    return entry;
  };
  return { instructions, start: emitNode(syntax, 0) };
}

export class Automaton {
  private readonly states = new Map<string, DfaState>();
  private initialState: DfaState;
  private transitionCount = 0;
  private budget = MAX_BUDGET;
  /** For each instruction, the last `stepNumber` at which it was visited. */
  private readonly visitedSteps: Float64Array;
  private stepNumber = 0;

  constructor(
    private readonly program: Program,
    private readonly anchored: boolean,
  ) {
    this.visitedSteps = new Float64Array(program.instructions.length);
    this.initialState = this.internState([program.start], 'edge', false);
  }

  /**
   * Returns the end index of the earliest-ending match or, if `longest` is true, of the latest-ending one; -1 if there
   * is none.
   */
  findMatchEnd(text: string, longest: boolean): number {
    this.budget = Math.min(MAX_BUDGET, this.budget + text.length * BUDGET_PER_CHARACTER);
    let state = this.initialState;
    let end = -1;
    for (let index = 0; index <= text.length && state.threads.length > 0;) {
      const codePoint = index < text.length ? (text.codePointAt(index) as number) : END_OF_TEXT;
      const next = state.transitions.get(codePoint) ?? this.addTransition(state, codePoint);
      if (next.matched && !longest) return index;
      if (next.matched) end = index;
      state = next;
      index += codePoint > 0xffff ? 2 : 1;
    }
    return end;
  }

  /** Returns the state after `codePoint`, which is cached only while there is budget. */
  private addTransition(sourceState: DfaState, codePoint: number): DfaState {
    const { visitedSteps, program } = this;
    const stepNumber = ++this.stepNumber;
    const previousKind = classifyCharacter(codePoint);
    const stack = sourceState.threads.slice();
    const threads = this.anchored ? [] : [program.start];
    let visitCount = 0;
    for (let index = stack.pop(); index !== undefined; index = stack.pop()) {
      if (visitedSteps[index] === stepNumber) continue;
      visitedSteps[index] = stepNumber;
      visitCount++;
      const { set, assertion, next } = program.instructions[index] as Instruction;
      const canAdvance = set
        ? codePoint !== END_OF_TEXT && set(codePoint)
        : !assertion || ASSERTION_PREDICATES[assertion](sourceState.previousKind, previousKind);
      if (canAdvance) for (const target of next) (set ? threads : stack).push(target);
    }
    const matched = visitedSteps[0] === stepNumber;
    if (this.budget <= 0) return { threads, previousKind, matched, transitions: NO_TRANSITIONS };
    this.budget -= 20 + 4 * visitCount;
    if (++this.transitionCount > MAX_TRANSITIONS) {
      this.transitionCount = 0;
      this.states.clear();
      this.initialState = this.internState([program.start], 'edge', false);
    }
    const state = this.internState([...new Set(threads)].sort(), previousKind, matched);
    sourceState.transitions.set(codePoint, state);
    return state;
  }

  private internState(threads: number[], previousKind: CharacterKind, matched: boolean): DfaState {
    const key = `${previousKind} ${matched} ${threads}`;
    const state = this.states.get(key) ?? { threads, previousKind, matched, transitions: new Map() };
    this.states.set(key, state);
    return state;
  }
}
