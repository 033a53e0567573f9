// The box that explains a word, beside a suggestion or under the pointer.

/**
 * @param {string} heading
 * @param {string[]} paragraphs
 */
export function helpBox(heading, ...paragraphs) {
  const box = document.createElement("div");
  box.className = "help-box";
  box.appendChild(document.createElement("code")).textContent = heading;
  for (const paragraph of paragraphs) box.appendChild(document.createElement("p")).textContent = paragraph;
  return box;
}
