import { getErrorMessage } from '../../base/text.ts';

const TOAST_DURATION_MS = 6000;

/** Strings become text nodes. Nothing on this page is ever parsed as HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export const toastContainer = Object.assign(createElement('div', 'toasts'), { role: 'status' });

export function showToast(text: string, className = ''): void {
  const toastElement = createElement('p', className, text);
  toastElement.onclick = () => toastElement.remove();
  toastContainer.replaceChildren(toastElement);
  setTimeout(() => toastElement.remove(), TOAST_DURATION_MS);
}

export const showError = (error: unknown): void => showToast(getErrorMessage(error), 'error');

export function createButton(className: string, label: string, action: () => unknown): HTMLButtonElement {
  const node = Object.assign(createElement('button', className, label), { type: 'button' });
  node.onclick = () => new Promise((resolve) => resolve(action())).catch(showError);
  return node;
}

/** Skips the update if `text` is unchanged, which preserves any selection. */
export function setText(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Moves only the children that are out of order, because moving an input element removes its keyboard focus. */
export function setChildren(parent: Element, children: Element[]): void {
  const expectedChildren = new Set(children);
  for (const child of [...parent.children]) if (!expectedChildren.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}
