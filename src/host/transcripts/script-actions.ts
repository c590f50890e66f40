/** Finds the tool calls in a script that a model wrote. The script is parsed and never run. */
import { type AnyNode, parse } from 'acorn';
import type { Action } from '../../detect/request/action.ts';
import { parseAction } from './tool-actions.ts';

type Constants = Map<string, AnyNode | undefined>;

const MAX_SCRIPT_LENGTH = 2_000_000;
const MAX_EVALUATION_STEPS = 100_000;

function listNodes(root: AnyNode): AnyNode[] {
  const nodes = [root];
  for (const node of nodes) for (const child of Object.values(node).flat()) if (child?.type) nodes.push(child);
  return nodes.sort((a, b) => a.start - b.start);
}

/** Maps each name that is declared once, by `const`, to its value. A value that is assigned to is not constant. */
function collectConstants(nodes: AnyNode[]): Constants {
  const constants: Constants = new Map();
  for (const node of nodes) {
    for (const { id, init } of node.type === 'VariableDeclaration' ? node.declarations : []) {
      const isConstant = 'kind' in node && node.kind === 'const';
      if (id.type === 'Identifier')
        constants.set(id.name, isConstant && !constants.has(id.name) ? (init ?? undefined) : undefined);
    }
    const assignedNodes = node.type === 'AssignmentExpression' ? [node.left] : 'params' in node ? node.params : [];
    for (const target of assignedNodes.flatMap(listNodes))
      if (target.type === 'Identifier') constants.set(target.name, undefined);
  }
  return constants;
}

/** Throws unless the value of `root` is known without running the script. */
function evaluateConstant(root: AnyNode | undefined, constants: Constants): unknown {
  let stepCount = 0;
  const joinText = (parts: unknown[]): string => {
    const text = parts.join('');
    if (text.length > MAX_SCRIPT_LENGTH || parts.some((part) => typeof part !== 'string'))
      throw new Error('not a string');
    return text;
  };
  const evaluate = (node: AnyNode | null | undefined, isRaw = false): unknown => {
    if (++stepCount > MAX_EVALUATION_STEPS) throw new Error('too complex');
    if (node?.type === 'Literal' && !node.bigint) return node.value;
    if (node?.type === 'Identifier') return evaluate(constants.get(node.name));
    if (node?.type === 'ArrayExpression') return node.elements.map((element) => evaluate(element));
    if (node?.type === 'BinaryExpression' && node.operator === '+')
      return joinText([evaluate(node.left), evaluate(node.right)]);
    if (node?.type === 'TaggedTemplateExpression' && getMemberName(node.tag, 'String') === 'raw')
      return evaluate(node.quasi, true);
    if (node?.type === 'TemplateLiteral')
      return joinText(
        node.quasis.flatMap(({ value, tail }, index) => [
          isRaw ? value.raw : value.cooked,
          tail ? '' : evaluate(node.expressions[index]),
        ]),
      );
    if (node?.type !== 'ObjectExpression') throw new Error('not a constant');
    return Object.fromEntries(
      node.properties.map((property) => {
        if (property.type !== 'Property' || property.computed) throw new Error('not a constant');
        const { key, value } = property;
        return [key.type === 'Identifier' ? key.name : evaluate(key), evaluate(value)];
      }),
    );
  };
  return evaluate(root);
}

function getMemberName(node: AnyNode, objectName: string): string | undefined {
  if (node.type !== 'MemberExpression' || node.computed || node.property.type !== 'Identifier') return undefined;
  return node.object.type === 'Identifier' && node.object.name === objectName ? node.property.name : undefined;
}

/** Returns each call `tools.NAME(INPUT)`. If any input is computed, the script itself is the only action. */
export function parseScriptActions(toolName: string, script: string): Action[] {
  const scriptAction: Action = { kind: 'tool', name: toolName, input: script };
  if (script.length > MAX_SCRIPT_LENGTH) return [scriptAction];
  try {
    const nodes = listNodes(
      parse(script, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true }),
    );
    const constants = collectConstants(nodes);
    const actions = nodes.flatMap((node) => {
      if (node.type !== 'CallExpression') return [];
      const name = getMemberName(node.callee, 'tools');
      return name ? parseAction(name, node.arguments[0] && evaluateConstant(node.arguments[0], constants)) : [];
    });
    return actions.length > 0 ? actions : [scriptAction];
  } catch {
    return [scriptAction];
  }
}
