const SMALLEST = 0.9  // how far a tree shrinks to fit, or any picture to be less tall
const SLIDE = 2400, MAX_CANVAS = 16000  // pixels on a PNG's longer side

function save(blob, name) {
  const link = document.createElement("a")
  link.href = URL.createObjectURL(blob)
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60000)
}

async function asPng(svg) {
  const image = new Image(), canvas = document.createElement("canvas")
  image.src = URL.createObjectURL(svg)
  await image.decode()
  const side = Math.max(image.width, image.height)
  const scale = Math.min(Math.max(SLIDE / side, 2), MAX_CANVAS / side)
  canvas.width = image.width * scale
  canvas.height = image.height * scale
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  URL.revokeObjectURL(image.src)
  return new Promise((resolve) => canvas.toBlob(resolve))
}

// The server draws the tree for the pane's width, and again after each click on a node.
function browse(root, pane, tree, isNew, setView) {
  const svg = pane.firstElementChild, { width } = svg.viewBox.baseVal
  const change = (part) => setView({ ...tree.view, ...part })
  const fit = () => {
    const room = pane.offsetWidth
    if (!room) return
    svg.style.width = width * Math.max(Math.min((room - 2) / width, 1.1), SMALLEST) + "px"
    if (Math.abs(room - tree.view.width) > 40) change({ width: room })
  }
  pane.classList.add("tree")
  pane.style.maxHeight = tree.height * 1.1 + "px"
  fit()
  for (const node of svg.querySelectorAll("[data-node]")) {
    const number = Number(node.dataset.node), { toggled } = tree.view
    node.tabIndex = 0
    node.role = "button"
    node.onclick = () => {
      pane.clicked = number
      const others = toggled.filter((other) => other !== number)
      change({ toggled: others.length < toggled.length ? others : [...toggled, number] })
    }
    node.onkeydown = (event) => event.key === "Enter" && node.onclick()
  }
  const unfold = root.querySelector(".unfold")
  const isChanged = tree.view.whole || tree.view.toggled.length > 0
  unfold.hidden = !isChanged && !tree.isFolded
  unfold.textContent = isChanged ? "Back to the top" : "Open all"
  unfold.onclick = () => {
    pane.clicked = 0
    change({ toggled: [], whole: !isChanged })
  }
  const focus = svg.querySelector(`[data-node="${pane.clicked}"]`) ?? svg.querySelector(".lit")
  if (isNew && focus) {
    const box = focus.getBoundingClientRect(), frame = pane.getBoundingClientRect()
    pane.scrollBy(box.left - frame.left - frame.width / 4, box.top - frame.top - frame.height / 2)
    if (pane.clicked !== undefined) focus.focus({ preventScroll: true })
    pane.clicked = undefined
  }
  const watcher = new ResizeObserver(fit)
  watcher.observe(pane)
  return watcher
}

export default function ({ data, parentElement, setStateValue }) {
  const pane = parentElement.querySelector(".pane"), isNew = pane.drawn !== data.svg
  if (isNew) pane.drawn = pane.innerHTML = data.svg
  const svg = pane.firstElementChild, file = new Blob([data.svg], { type: "image/svg+xml" })
  const [asSvgButton, asPngButton] = parentElement.querySelectorAll(".save")
  asSvgButton.onclick = () => save(file, data.name + ".svg")
  asPngButton.onclick = async () => save(await asPng(file), data.name + ".png")
  pane.watcher?.disconnect()
  if (data.tree)
    pane.watcher = browse(parentElement, pane, data.tree, isNew, (v) => setStateValue("view", v))
  else {
    const { width, height } = svg.viewBox.baseVal
    const scale = Math.min((data.height ?? Infinity) / height, data.zoom)
    svg.style.maxWidth = width * Math.max(scale, SMALLEST) + "px"
  }
  return () => pane.watcher?.disconnect()
}
