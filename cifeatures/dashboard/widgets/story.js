export default function ({ data, parentElement, setTriggerValue }) {
  if (!parentElement.querySelector(".ci-story"))
    parentElement.insertAdjacentHTML("beforeend", '<div class="ci-story"></div>')
  const list = parentElement.querySelector(".ci-story")
  if (list.run !== data.run) list.replaceChildren()
  list.run = data.run
  const latest = list.firstChild?.number ?? -1
  for (const { number, position, html } of data.lines.filter((line) => line.number > latest))
    list.prepend(Object.assign(document.createElement("button"), { number, position, innerHTML: html }))
  while (list.children.length > data.lines.length) list.lastChild.remove()
  for (const line of list.children) {
    line.ariaCurrent = line.position === data.current ? "step" : null
    line.onclick = () => setTriggerValue("pick", { position: line.position })
  }
}
