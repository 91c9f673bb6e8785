export const $ = (selector) => document.querySelector(selector);

/** Strings among `children` stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
