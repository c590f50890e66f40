/** Compares hand-written declarations of a library's private members with the library's real objects. */
import { readFileSync } from 'node:fs';
import { parseAst } from 'vitest/node';

const PRIMITIVE_TYPES = { TSNumberKeyword: 'number', TSStringKeyword: 'string', TSBooleanKeyword: 'boolean' };

const isObject = (value) => typeof value === 'object' && value !== null;

/** Collects interfaces and ambient classes as [name, node] pairs. */
function collectDeclarations(node) {
  if (node.type === 'TSInterfaceDeclaration' || node.type === 'ClassDeclaration') return [[node.id.name, node]];
  return [node.declaration ?? node.body ?? []].flat().flatMap(collectDeclarations);
}

/**
 * Returns one message for each member declared in `sourcePath` that is missing or has another type. `samples` maps
 * declaration names to real objects; a declaration that is not reachable from any sample is reported too.
 */
export function findTypeMismatches(sourcePath, samples) {
  const source = readFileSync(new URL(`../../${sourcePath}`, import.meta.url), 'utf8');
  const declarations = new Map(collectDeclarations(parseAst(source, { lang: 'ts' })));
  const uncheckedNames = new Set(declarations.keys());
  const getText = (node) => source.slice(node.start, node.end);

  function checkDeclaration(name, value, path) {
    const declaration = declarations.get(name);
    uncheckedNames.delete(name);
    const inherited = (declaration.extends ?? []).flatMap((base) => checkDeclaration(getText(base), value, path));
    return [...inherited, ...checkMembers(declaration.body.body, value, path)];
  }

  function checkMembers(members, owner, ownerPath) {
    if (!isObject(owner)) return [`${ownerPath}: expected an object, got ${typeof owner}`];
    return members.flatMap((member) => {
      const { name } = member.key;
      const container = member.static ? owner.constructor : owner;
      const path = `${ownerPath}.${name}`;
      if (!(name in container)) return [`${path}: missing`];
      if (member.typeAnnotation) return checkType(member.typeAnnotation.typeAnnotation, container[name], path);
      return typeof container[name] === 'function' ? [] : [`${path}: expected a method, got ${typeof container[name]}`];
    });
  }

  function checkType(type, value, path) {
    const reportMismatch = (isMatch) => (isMatch ? [] : [`${path}: expected ${getText(type)}, got ${typeof value}`]);
    if (type.type in PRIMITIVE_TYPES) return reportMismatch(typeof value === PRIMITIVE_TYPES[type.type]);
    switch (type.type) {
      case 'TSUnknownKeyword':
        return [];
      case 'TSUndefinedKeyword':
        return reportMismatch(value === undefined);
      case 'TSObjectKeyword':
        return reportMismatch(isObject(value));
      case 'TSLiteralType':
        return reportMismatch(value === type.literal.value);
      case 'TSTypeLiteral':
        return checkMembers(type.members, value, path);
      case 'TSUnionType':
        return reportMismatch(type.types.some((option) => checkType(option, value, path).length === 0));
      case 'TSIntersectionType':
        return type.types.flatMap((part) => checkType(part, value, path));
      case 'TSArrayType':
        return Array.isArray(value) ? checkType(type.elementType, value[0], `${path}[0]`) : reportMismatch(false);
      case 'TSTupleType':
        return type.elementTypes.flatMap((element, index) => checkType(element, value?.[index], `${path}[${index}]`));
      case 'TSTypeReference': {
        const { name } = type.typeName;
        if (declarations.has(name)) return checkDeclaration(name, value, path);
        if (name !== 'Record') return reportMismatch(value instanceof globalThis[name]);
        if (!isObject(value)) return reportMismatch(false);
        const valueType = type.typeArguments.params[1];
        return Object.entries(value).flatMap(([key, entry]) => checkType(valueType, entry, `${path}[${key}]`));
      }
      default:
        throw new Error(`${path}: findTypeMismatches does not support ${type.type}`);
    }
  }

  const mismatches = Object.entries(samples).flatMap(([name, value]) => checkDeclaration(name, value, name));
  return [...mismatches, ...[...uncheckedNames].map((name) => `${name}: not reachable from any sample`)];
}
