// Small helpers for the page. All text goes in as text, and never as markup.
import { linkTo, type Source } from '../link';
import type { Session } from '../session';

export type Tone = 'good' | 'warning' | 'bad' | 'shared' | 'accent' | 'quiet';

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element as Kind;
}

export const button = (id: string) => byId<HTMLButtonElement>(id);

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Someone's own words, which keep their direction of writing to themselves. */
export function words(className: string, text: string): HTMLElement {
  return make('bdi', className, text);
}

/** The server's messages begin in lower case, and have no full stop. */
export function sentence(text: string, stop = '.'): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith('.') ? '' : stop);
}

export function icon(name: string, className: string, label: string): SVGElement {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  const use = svg.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'use'));
  use.setAttribute('href', `#i-${name}`);
  svg.setAttribute('class', className);
  svg.setAttribute('aria-label', label);
  return svg;
}

/** A real link, so that it can be opened in another tab. */
export function lead(anchor: HTMLAnchorElement, session: Session, source: Source): void {
  anchor.href = linkTo(source, session.server.token);
  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    session.open(source);
  };
}

// These run for every picture, so they touch the page only for a change.

export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element: Element, name: string, value: string | boolean): void {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

export const setPressed = (element: Element, on: boolean) =>
  setAttribute(element, 'aria-pressed', on);
export const setTone = (element: Element, tone: Tone) => setAttribute(element, 'data-tone', tone);
export const setShown = (element: Element, on: boolean) =>
  void element.toggleAttribute('hidden', !on);
export const setEnabled = (element: Element, on: boolean) =>
  void element.toggleAttribute('disabled', !on);

/** Makes a function that says whether its arguments differ from those of its last call. */
export function changeDetector(): (...values: unknown[]) => boolean {
  let last: unknown[] | undefined;
  return (...values) => {
    const same = last?.length === values.length && values.every((value, i) => value === last?.[i]);
    last = values;
    return !same;
  };
}
